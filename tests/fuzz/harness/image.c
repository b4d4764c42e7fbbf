#include "tests/fuzz/harness/image.h"

#include <string.h>

int __real_snax_decoder_allocate(snax_decoded *out, uint32_t width, uint32_t height);
int __wrap_snax_decoder_allocate(snax_decoded *out, uint32_t width, uint32_t height);

enum { MOST_PIXELS = 1 << 18 };

/* A few bytes may rightly stand for a huge picture, which is slow and shows nothing new. */
int __wrap_snax_decoder_allocate(snax_decoded *out, uint32_t width, uint32_t height)
{
    if (width <= SNAX_IMAGE_MAX_SIDE && height <= SNAX_IMAGE_MAX_SIDE && width * height > MOST_PIXELS)
        return snax_decoder_out_of_memory(out);
    return __real_snax_decoder_allocate(out, width, height);
}

bool fuzz_decode(snax_bytes file)
{
    snax_decoded decoded;
    const snax_image *image = &decoded.image;
    int rc = snax_image_decode(&decoded, file);
    if (rc == 0) {
        FUZZ_CHECK(image->width > 0 && image->height > 0 && image->pixels);
        fuzz_touch(image->pixels, 4 * snax_image_pixel_count(image));
        fuzz_touch(image->precise, image->precise ? 4 * sizeof(float) * snax_image_pixel_count(image) : 0);
        fuzz_touch(decoded.color.profile, decoded.color.profile_len);
        rc = snax_image_to_srgb(&decoded);
    }
    FUZZ_CHECK(rc == 0 || (decoded.error.code && strchr(decoded.error.message, ';')));
    snax_decoded_free(&decoded);
    return rc == 0;
}
