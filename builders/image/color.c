/* From a file's own colours to sRGB. */
#include "decoder.h"
#include "icc.h"

int snax_image_to_srgb(snax_decoded *decoded)
{
    const snax_color_tags *color = &decoded->color;
    if (color->profile && !snax_icc_is_srgb((snax_bytes){color->profile, color->profile_len}))
        snax_decoder_warn(decoded, "color-profile", "the image's colour profile is not applied; convert it to sRGB");
    return 0;
}
