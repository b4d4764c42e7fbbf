/* check.h: whether bytes are those that a hash stands for. Safe on any thread.
 *
 * A large file is read several times in a build, and checked each time. So its first hashing also takes a fingerprint,
 * 128 bits of XXH3 of the very same bytes, and later readings compare that, which is ten times as quick. The process
 * remembers the latest fingerprints, and stores none. They show change and damage, but not forgery: what comes from
 * another machine is checked by hash.h. */
#pragma once

#include "lib/hash.h"

enum { SNAX_WORTH_A_FINGERPRINT = 512 << 10 }; /* bytes */

/* All zero is none. */
typedef struct {
    uint64_t words[2];
} snax_fingerprint;

snax_fingerprint snax_fingerprint_find(const snax_hash *hash);
/* For one that another process has taken. Nothing is done with none. */
void snax_fingerprint_remember(const snax_hash *hash, snax_fingerprint fingerprint);

/* `expected` has a zero hash if it is not known yet. Its size only says whether a fingerprint is worth taking. */
typedef struct snax_checker snax_checker;
snax_checker *snax_checker_begin(const snax_content *expected);
void snax_checker_add(snax_checker *checker, const void *data, size_t size);
/* Frees it, and gives the bytes' hash. That may be zero instead, if it is not the expected one. */
snax_hash snax_checker_finish(snax_checker *checker);

/* As snax_hash_copy, with such a hash. */
int snax_checked_copy(snax_content *out, const snax_content *expected, int from, int to);
