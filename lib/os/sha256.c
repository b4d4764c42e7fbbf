/* libcrypto's plain functions, which it calls deprecated. Its EVP runs the same code, but first reads its configuration
 * and loads providers, which is a twentieth of a small build. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "lib/hash.h"

#include "lib/memory.h"

#include <openssl/sha.h>
#include <stdlib.h>

snax_hasher *snax_hash_begin(void)
{
    SHA256_CTX *context = snax_alloc(sizeof *context);
    SHA256_Init(context);
    return context;
}

void snax_hash_add(snax_hasher *hasher, const void *data, size_t size)
{
    SHA256_Update(hasher, data, size);
}

snax_hash snax_hash_finish(snax_hasher *hasher)
{
    snax_hash hash;
    SHA256_Final(hash.bytes, hasher);
    free(hasher);
    return hash;
}
