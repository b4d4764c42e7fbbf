/* compress.h: pixels to the formats that a graphics card samples. */
#pragma once

#include "image.h"

typedef enum { SNAX_PIXELS_BC1, SNAX_PIXELS_BC3, SNAX_PIXELS_RGBA8, SNAX_PIXELS_COUNT } snax_pixel_format;

typedef struct {
    const char *name;    /* as the format parameter has it */
    uint32_t block_side; /* in pixels */
    uint32_t block_bytes;
    bool has_alpha;
} snax_pixel_layout;

extern const snax_pixel_layout snax_pixel_layouts[SNAX_PIXELS_COUNT];

size_t snax_compress_size(snax_pixel_format format, snax_extent size);
/* Writes snax_compress_size bytes. A block that overhangs the image is filled out with pixels from inside it. */
void snax_compress(unsigned char *out, snax_pixel_format format, const snax_image *image);

/* Stands in for the version that stb_dxt does not state: a hash of what it makes of a fixed pattern. */
uint32_t snax_compress_fingerprint(void);
