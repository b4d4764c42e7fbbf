#include "image.h"

size_t snax_image_pixel_count(const snax_image *image)
{
    return (size_t)image->width * image->height;
}

bool snax_image_alpha_is_all(const snax_image *image, unsigned char alpha)
{
    size_t count = snax_image_pixel_count(image);
    for (size_t i = 0; i < count; i++)
        if (image->pixels[4 * i + 3] != alpha)
            return false;
    return true;
}

void snax_image_make_opaque(snax_image *image)
{
    size_t count = snax_image_pixel_count(image);
    for (size_t i = 0; i < count; i++)
        image->pixels[4 * i + 3] = 255;
}
