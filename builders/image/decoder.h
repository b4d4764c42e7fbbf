/* decoder.h: what the reader of one file format provides, and what the readers share. */
#pragma once

#include "decode.h"

typedef struct {
    /* Whether the file starts as this format does, even if it is cut off or damaged. file is not empty. */
    bool (*recognises)(snax_bytes file);
    /* As snax_image_decode, for a file that it recognises. *out starts zeroed. */
    int (*decode)(snax_decoded *out, snax_bytes file);
} snax_decoder;

extern const snax_decoder snax_png_decoder, snax_jpeg_decoder, snax_tga_decoder;

const char *snax_png_library_version(void);
const char *snax_jpeg_library_version(void);

/* Whether file starts with signature, or ends partway through it. */
bool snax_decoder_matches(snax_bytes file, const char *signature);

/* Refuses a size of nothing or past the limit. */
int snax_decoder_check_size(snax_decoded *out, uint32_t width, uint32_t height);
/* Checks the size, then gives out->image zeroed pixels. */
int snax_decoder_allocate(snax_decoded *out, uint32_t width, uint32_t height);
/* Adds to the ICC profile, which a file may hold in pieces. */
int snax_decoder_append_profile(snax_decoded *out, snax_bytes piece);

void snax_decoder_warn(snax_decoded *out, const char *code, const char *format, ...) SNAX_PRINTF(3);

/* These set out->error and return the status to pass up. type is the format's name, such as "PNG". */
int snax_decoder_refuse(snax_decoded *out, const char *code, const char *format, ...) SNAX_PRINTF(3);
int snax_decoder_truncated(snax_decoded *out, const char *type);
int snax_decoder_damaged(snax_decoded *out, const char *type, const char *detail);
int snax_decoder_out_of_memory(snax_decoded *out);
