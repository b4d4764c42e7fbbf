/* png_write.h: pixels to the bytes of a PNG file. */
#pragma once

#include "image/pixels/image.h"

/* 8-bit RGBA, marked as sRGB or with no colour tags. The caller frees the result, which is NULL if memory ran out. */
unsigned char *snax_png_write(size_t *len, const snax_image *image, bool srgb);
/* The same with no tags, and with no alpha channel if the image is opaque. It spoils the pixels. */
unsigned char *snax_png_write_small(size_t *len, snax_image *image);
/* The same for a picture that someone waits for: several times as fast, and a little larger. */
unsigned char *snax_png_write_quick(size_t *len, snax_image *image);
/* From RGBA of uint16_t, which it spoils, to 16 bits in as few channels as keep them all, or in red's alone. */
unsigned char *snax_png_write_deep(size_t *len, const snax_image *image, bool srgb, bool is_red_only);
