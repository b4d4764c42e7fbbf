#include "png_write.h"

#include <spng.h>

unsigned char *snax_png_write(size_t *len, const snax_image *image, bool srgb)
{
    enum { PERCEPTUAL_INTENT = 0 };
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    if (!png)
        return NULL;
    struct spng_ihdr header = {
        .width = image->width, .height = image->height, .bit_depth = 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    int error =
        spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1) || spng_set_ihdr(png, &header) ||
        (srgb && spng_set_srgb(png, PERCEPTUAL_INTENT)) ||
        spng_encode_image(png, image->pixels, 4 * snax_image_pixel_count(image), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    unsigned char *file = error ? NULL : spng_get_png_buffer(png, len, &error);
    spng_ctx_free(png);
    return file;
}
