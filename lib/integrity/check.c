#include "lib/integrity/check.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    snax_hash hash;
    snax_fingerprint fingerprint;
} memory;

static memory remembered[1024];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct snax_checker {
    snax_hash expected;
    snax_fingerprint known;
    snax_hasher *hasher;  /* NULL if the fingerprint is known */
    XXH3_state_t *taking; /* NULL if the file is small */
};

static bool is_none(snax_fingerprint fingerprint)
{
    return (fingerprint.words[0] | fingerprint.words[1]) == 0;
}

static memory *place_of(const snax_hash *hash)
{
    return &remembered[((size_t)hash->bytes[0] << 8 | hash->bytes[1]) % SNAX_COUNT(remembered)];
}

snax_fingerprint snax_fingerprint_find(const snax_hash *hash)
{
    pthread_mutex_lock(&lock);
    memory found = *place_of(hash);
    pthread_mutex_unlock(&lock);
    return snax_hash_equal(&found.hash, hash) ? found.fingerprint : (snax_fingerprint){{0}};
}

void snax_fingerprint_remember(const snax_hash *hash, snax_fingerprint fingerprint)
{
    if (is_none(fingerprint) || snax_hash_is_zero(hash))
        return;
    pthread_mutex_lock(&lock);
    *place_of(hash) = (memory){*hash, fingerprint};
    pthread_mutex_unlock(&lock);
}

snax_checker *snax_checker_begin(const snax_content *expected)
{
    snax_checker *checker = snax_alloc(sizeof *checker);
    if (expected->size >= SNAX_WORTH_A_FINGERPRINT && (checker->taking = XXH3_createState())) {
        XXH3_128bits_reset(checker->taking);
        checker->expected = expected->hash;
        checker->known = snax_fingerprint_find(&expected->hash);
    }
    checker->hasher = is_none(checker->known) ? snax_hash_begin() : NULL;
    return checker;
}

void snax_checker_add(snax_checker *checker, const void *data, size_t size)
{
    enum { PIECE = 128 << 10 }; /* fetched from memory once for both */
    for (size_t at = 0; at < size; at += PIECE) {
        size_t length = size - at < PIECE ? size - at : PIECE;
        if (checker->hasher)
            snax_hash_add(checker->hasher, (const char *)data + at, length);
        if (checker->taking)
            XXH3_128bits_update(checker->taking, (const char *)data + at, length);
    }
}

snax_hash snax_checker_finish(snax_checker *checker)
{
    snax_hash hash = {{0}};
    XXH128_hash_t taken = checker->taking ? XXH3_128bits_digest(checker->taking) : (XXH128_hash_t){0};
    if (checker->hasher) {
        hash = snax_hash_finish(checker->hasher);
        snax_fingerprint_remember(&hash, (snax_fingerprint){{taken.low64, taken.high64}});
    } else if (taken.low64 == checker->known.words[0] && taken.high64 == checker->known.words[1]) {
        hash = checker->expected;
    }
    XXH3_freeState(checker->taking);
    free(checker);
    return hash;
}

static void add_chunk(void *checker, const void *data, size_t size)
{
    snax_checker_add(checker, data, size);
}

int snax_checked_copy(snax_content *out, const snax_content *expected, int from, int to)
{
    snax_checker *checker = snax_checker_begin(expected);
    uint64_t size;
    int rc = snax_copy_through(&size, from, to, add_chunk, checker), failure = errno;
    *out = (snax_content){snax_checker_finish(checker), .size = size};
    errno = failure;
    return rc;
}
