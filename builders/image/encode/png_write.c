#include "image/encode/png_write.h"

#include <spng.h>
#include <string.h>
#include <zlib.h>

static unsigned char *encode(size_t *len, const snax_image *image, size_t channels, uint8_t bits, bool srgb,
                             bool is_quick)
{
    enum { PERCEPTUAL_INTENT = 0 };
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    if (!png)
        return NULL;
    struct spng_ihdr header = {.width = image->width,
                               .height = image->height,
                               .bit_depth = bits,
                               .color_type = channels == 1   ? SPNG_COLOR_TYPE_GRAYSCALE
                                             : channels == 3 ? SPNG_COLOR_TYPE_TRUECOLOR
                                                             : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    int error = spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1) || spng_set_ihdr(png, &header) ||
                (is_quick && (spng_set_option(png, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_PAETH) ||
                              spng_set_option(png, SPNG_IMG_COMPRESSION_STRATEGY, Z_RLE))) ||
                (srgb && spng_set_srgb(png, PERCEPTUAL_INTENT)) ||
                spng_encode_image(png, image->pixels, channels * bits / 8 * snax_image_pixel_count(image), SPNG_FMT_PNG,
                                  SPNG_ENCODE_FINALIZE);
    unsigned char *file = error ? NULL : spng_get_png_buffer(png, len, &error);
    spng_ctx_free(png);
    return file;
}

unsigned char *snax_png_write(size_t *len, const snax_image *image, bool srgb)
{
    return encode(len, image, 4, 8, srgb, false);
}

unsigned char *snax_png_write_deep(size_t *len, const snax_image *image, bool srgb, bool is_red_only)
{
    size_t count = snax_image_pixel_count(image);
    bool is_grey = true, is_opaque = true;
    for (size_t i = 0; i < count && is_opaque && !is_red_only; i++) {
        const unsigned char *pixel = image->pixels + 8 * i;
        is_grey = is_grey && memcmp(pixel, pixel + 2, 4) == 0;
        is_opaque = (pixel[6] & pixel[7]) == 255;
    }
    size_t channels = !is_opaque ? 4 : is_grey ? 1 : 3;
    for (size_t i = 0; is_opaque && i < count; i++)
        memmove(image->pixels + 2 * channels * i, image->pixels + 8 * i, 2 * channels);
    return encode(len, image, channels, 16, srgb, false);
}

static unsigned char *encode_untagged(size_t *len, snax_image *image, bool is_quick)
{
    size_t count = snax_image_pixel_count(image);
    bool is_opaque = snax_image_alpha_is_all(image, 255);
    for (size_t i = 0; is_opaque && i < count; i++)
        memmove(image->pixels + 3 * i, image->pixels + 4 * i, 3);
    return encode(len, image, is_opaque ? 3 : 4, 8, false, is_quick);
}

unsigned char *snax_png_write_small(size_t *len, snax_image *image)
{
    return encode_untagged(len, image, false);
}

unsigned char *snax_png_write_quick(size_t *len, snax_image *image)
{
    return encode_untagged(len, image, true);
}
