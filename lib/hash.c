#include "lib/hash.h"

#include "lib/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DIGITS[] = "0123456789abcdef";

snax_hash snax_hash_bytes(const void *data, size_t size)
{
    snax_hasher *context = snax_hash_begin();
    snax_hash_add(context, data, size);
    return snax_hash_finish(context);
}

bool snax_hash_equal(const snax_hash *a, const snax_hash *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

bool snax_hash_is_zero(const snax_hash *hash)
{
    return snax_hash_equal(hash, &(snax_hash){{0}});
}

snax_hash snax_content_id(const snax_content *content)
{
    snax_hash id = content->hash;
    id.bytes[0] ^= content->executable;
    return id;
}

bool snax_content_equal(const snax_content *a, const snax_content *b)
{
    return snax_hash_equal(&a->hash, &b->hash) && a->executable == b->executable;
}

snax_hex snax_hash_hex(const snax_hash *hash)
{
    snax_hex hex = {{0}};
    for (size_t i = 0; i < sizeof hash->bytes; i++) {
        hex.text[2 * i] = DIGITS[hash->bytes[i] >> 4];
        hex.text[2 * i + 1] = DIGITS[hash->bytes[i] & 15];
    }
    return hex;
}

bool snax_hash_parse(snax_hash *out, const char *text)
{
    if (strspn(text, DIGITS) != 2 * sizeof out->bytes)
        return false;
    for (size_t i = 0; i < sizeof out->bytes; i++)
        out->bytes[i] =
            (unsigned char)((strchr(DIGITS, text[2 * i]) - DIGITS) << 4 | (strchr(DIGITS, text[2 * i + 1]) - DIGITS));
    return true;
}

int snax_copy_through(uint64_t *size, int from, int to, void (*see)(void *context, const void *data, size_t size),
                      void *context)
{
    unsigned char chunk[128 * 1024];
    *size = 0;
    for (ssize_t got; (got = read(from, chunk, sizeof chunk)) != 0;) {
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return SNAX_COPY_READ_FAILED;
        see(context, chunk, (size_t)got);
        *size += (uint64_t)got;
        if (to >= 0 && snax_write_all(to, chunk, (size_t)got) < 0)
            return SNAX_COPY_WRITE_FAILED;
    }
    return 0;
}

static void hash_chunk(void *hasher, const void *data, size_t size)
{
    snax_hash_add(hasher, data, size);
}

int snax_hash_copy(snax_content *out, int from, int to)
{
    snax_hasher *hasher = snax_hash_begin();
    uint64_t size;
    int rc = snax_copy_through(&size, from, to, hash_chunk, hasher), failure = errno;
    *out = (snax_content){snax_hash_finish(hasher), .size = size};
    errno = failure;
    return rc;
}

char *snax_object_path(snax_arena *arena, const char *objects, const snax_hash *hash)
{
    snax_hex hex = snax_hash_hex(hash);
    return snax_arena_format(arena, "%s/%.2s/%s", objects, hex.text, hex.text + 2);
}

bool snax_object_is_there(const char *objects, const snax_content *content)
{
    snax_arena scratch = {0};
    struct stat status;
    bool is_whole = stat(snax_object_path(&scratch, objects, &content->hash), &status) == 0 &&
                    (uint64_t)status.st_size == content->size;
    snax_arena_free(&scratch);
    return is_whole;
}
