/* decode.h: the bytes of an image file, in any format we read, to pixels. The bytes are untrusted. */
#pragma once

#include "image.h"

#include <snax/builder.h>

typedef struct {
    const char *code;  /* NULL when there is no problem */
    char message[320]; /* the cause, then the fix */
} snax_image_problem;

/* What a file says about its own colours. Decoders record this and apply none of it. */
typedef struct {
    unsigned char *profile; /* ICC, or NULL; overrides the next two */
    size_t profile_len;
    double gamma;         /* the exponent that gives linear light; 0 when not stated */
    bool other_primaries; /* stated, and not those of sRGB */
    bool cmyk;            /* the pixels were inks, turned to RGB by plain arithmetic */
} snax_color_tags;

typedef struct {
    snax_image image;
    snax_color_tags color;
    bool turned;                /* an Exif tag asks viewers to rotate or mirror the pixels */
    snax_image_problem warning; /* the decoder had to guess */
    snax_image_problem error;
} snax_decoded;

/* Returns 0, or SNAX_EINPUT or SNAX_ENOMEM with out->error set. Free *out either way. */
int snax_image_decode(snax_decoded *out, snax_bytes file);
void snax_decoded_free(snax_decoded *decoded);
