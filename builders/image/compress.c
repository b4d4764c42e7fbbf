#include "compress.h"

#include <string.h>

/* Compiled here rather than linked, so that our floating-point flags apply to it. */
#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>

enum { SIDE = 4 };

typedef struct {
    uint32_t pixels[SIDE][SIDE]; /* RGBA bytes, which stb_dxt also reads as words */
} block;

const snax_pixel_layout snax_pixel_layouts[SNAX_PIXELS_COUNT] = {
    [SNAX_PIXELS_BC1] = {"bc1", SIDE, 8, false},
    [SNAX_PIXELS_BC3] = {"bc3", SIDE, 16, true},
    [SNAX_PIXELS_RGBA8] = {"rgba8", 1, 4, true},
};

size_t snax_compress_size(snax_pixel_format format, snax_extent size)
{
    const snax_pixel_layout *layout = &snax_pixel_layouts[format];
    size_t side = layout->block_side;
    return (size.width + side - 1) / side * ((size.height + side - 1) / side) * layout->block_bytes;
}

static void gather(block *out, const snax_image *image, size_t left, size_t top)
{
    size_t pitch = 4 * (size_t)image->width, columns = image->width - left, rows = image->height - top;
    const unsigned char *corner = image->pixels + top * pitch + 4 * left;
    if (columns >= SIDE && rows >= SIDE) {
        for (size_t y = 0; y < SIDE; y++)
            memcpy(out->pixels[y], corner + y * pitch, sizeof out->pixels[y]);
        return;
    }
    /* Tiling, unlike repeating the edge, gives the pixels of a 2x2 mip equal say in the block's colours. */
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            memcpy(&out->pixels[y][x], corner + y % rows * pitch + x % columns * 4, 4);
}

static void compress_blocks(unsigned char *out, const snax_pixel_layout *layout, const snax_image *image)
{
    for (size_t top = 0; top < image->height; top += SIDE) {
        for (size_t left = 0; left < image->width; left += SIDE, out += layout->block_bytes) {
            block pixels;
            gather(&pixels, image, left, top);
            stb_compress_dxt_block(out, (const unsigned char *)&pixels, layout->has_alpha, STB_DXT_HIGHQUAL);
        }
    }
}

void snax_compress(unsigned char *out, snax_pixel_format format, const snax_image *image)
{
    if (format == SNAX_PIXELS_RGBA8)
        memcpy(out, image->pixels, 4 * snax_image_pixel_count(image));
    else
        compress_blocks(out, &snax_pixel_layouts[format], image);
}

uint32_t snax_compress_fingerprint(void)
{
    /* One block for each byte value, with noise that ranges from full to none. */
    uint32_t hash = 2166136261U, noise = 1;
    for (uint32_t level = 0; level < 256; level++) {
        block pattern;
        unsigned char *bytes = (unsigned char *)&pattern, packed[16];
        for (size_t i = 0; i < sizeof pattern; i++) {
            noise = noise * 1664525 + 1013904223;
            bytes[i] = (unsigned char)(level ^ (noise >> 24 >> level % 9));
        }
        stb_compress_dxt_block(packed, bytes, true, STB_DXT_HIGHQUAL);
        for (size_t i = 0; i < sizeof packed; i++)
            hash = (hash ^ packed[i]) * 16777619; /* FNV-1a */
    }
    return hash;
}
