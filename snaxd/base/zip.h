/* zip.h: writes a ZIP from front to back, never seeking, so that it can be sent as it is made. Its bytes depend only on
 * what it is given. libzip must seek; libarchive takes names and times from the locale, and slows every start. */
#pragma once

#include "lib/error.h"

#include <stdint.h>

typedef struct {
    /* Gets the ZIP's bytes, and is called at least once for each few MiB that are put in. */
    int (*write)(void *context, snax_bytes bytes, snax_error *error);
    void *context;
} snax_zip_sink;

typedef struct snax_zip snax_zip;

typedef enum {
    SNAX_ZIP_QUICK, /* its bytes may differ with the version of libdeflate */
    SNAX_ZIP_SMALL,
} snax_zip_effort;

/* `time` is the Unix time of every member. It compresses on all cores, with the priority of the caller's thread. */
snax_zip *snax_zip_new(snax_zip_sink sink, snax_zip_effort effort, int64_t time);
/* Begins a member, whose path is UTF-8 and must last until the ZIP is finished. */
void snax_zip_begin(snax_zip *zip, const char *path, uint64_t size, bool executable);
/* The member's next bytes, under 2 GiB; an empty member takes one call too. Each block is compressed on its own. */
int snax_zip_add(snax_zip *zip, snax_bytes bytes, snax_error *error);
/* Until this, no reader takes what was written for a whole ZIP. */
int snax_zip_finish(snax_zip *zip, snax_error *error);
void snax_zip_free(snax_zip *zip);
