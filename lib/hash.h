/* hash.h: SHA-256, the identity of all content. Safe on any thread. */
#pragma once

#include "lib/memory.h"

#include <stdint.h>

/* All zero stands for "nothing": a missing file, an unset variable. */
typedef struct {
    unsigned char bytes[32];
} snax_hash;

typedef struct {
    snax_hash hash;
    uint64_t size;
    bool executable; /* all that counts of a file's mode. The cache's objects are bytes alone */
} snax_content;

typedef struct {
    char text[2 * sizeof(snax_hash) + 1];
} snax_hex;

snax_hash snax_hash_bytes(const void *data, size_t size);
/* The same in pieces. Finishing frees the hasher. */
typedef struct SHA256state_st snax_hasher;
snax_hasher *snax_hash_begin(void);
void snax_hash_add(snax_hasher *hasher, const void *data, size_t size);
snax_hash snax_hash_finish(snax_hasher *hasher);

bool snax_hash_equal(const snax_hash *a, const snax_hash *b);
bool snax_hash_is_zero(const snax_hash *hash);
/* Tells contents apart: the hash, with one bit inverted for an executable. */
snax_hash snax_content_id(const snax_content *content);
bool snax_content_equal(const snax_content *a, const snax_content *b);
snax_hex snax_hash_hex(const snax_hash *hash);
/* Reads the 64 lower-case hex digits that text starts with. */
bool snax_hash_parse(snax_hash *out, const char *text);

/* Hashes what is left of `from`, and writes it to `to` unless that is -1. Returns 0, or with errno set, one of: */
enum { SNAX_COPY_READ_FAILED = -1, SNAX_COPY_WRITE_FAILED = -2 };
int snax_hash_copy(snax_content *out, int from, int to);
/* The same, but shows each chunk to `see`, and only counts. */
int snax_copy_through(uint64_t *size, int from, int to, void (*see)(void *context, const void *data, size_t size),
                      void *context);

/* Mixes text into a number (FNV-1a). Quick, and no defence against anyone. Inline, as the client
 * does not link libcrypto. */
static inline uint64_t snax_hash_mix(uint64_t number, const char *text)
{
    for (; *text; text++)
        number = (number ^ (unsigned char)*text) * 0x100000001B3ULL;
    return number;
}

/* Where content lies in a folder of objects. */
char *snax_object_path(snax_arena *arena, const char *objects, const snax_hash *hash);
/* Goes by its size, and reads nothing. */
bool snax_object_is_there(const char *objects, const snax_content *content);
