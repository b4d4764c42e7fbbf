#include "texel.h"

#include "half.h"
#include "srgb.h"

#include <math.h>

/* Stands in for an alpha of 0: too small to tint anything visible, yet an area that is all transparent keeps its
 * own colour, which a graphics card blends in at the edge, rather than turning black. */
static const float least_alpha = 0x1p-24F;

/* NaN becomes 0. */
static float clamped(float value, float least, float most)
{
    return value > most ? most : value >= least ? value : value < least ? least : 0;
}

static void load_colors(snax_texel *out, const unsigned char *in, size_t count)
{
    const float *linear = snax_srgb()->linear;
    for (size_t i = 0; i < count; i++, in += 4)
        out[i] = (snax_texel){linear[in[0]], linear[in[1]], linear[in[2]], 1} * ((float)in[3] + least_alpha);
}

static void load_numbers(snax_texel *out, const unsigned char *in, size_t count)
{
    for (size_t i = 0; i < count; i++, in += 4)
        out[i] = (snax_texel){in[0], in[1], in[2], in[3]};
}

static void load_precise_colors(snax_texel *out, const float *in, size_t count, bool radiant)
{
    const float *curve = snax_srgb_curve();
    for (size_t i = 0; i < count; i++, in += 4) {
        snax_texel light = {0, 0, 0, 1};
        for (int c = 0; c < 3; c++)
            light[c] = radiant ? clamped(in[c], 0, SNAX_HALF_MAX) : snax_srgb_decode(curve, clamped(in[c], 0, 1));
        out[i] = light * (255 * clamped(in[3], 0, 1) + least_alpha);
    }
}

static void load_precise_numbers(snax_texel *out, const float *in, size_t count)
{
    for (size_t i = 0; i < count; i++, in += 4)
        for (int c = 0; c < 4; c++)
            out[i][c] = 255 * clamped(in[c], -SNAX_HALF_MAX, SNAX_HALF_MAX);
}

void snax_texels_load(snax_texel *out, const snax_image *image, uint32_t y, snax_image_content content)
{
    size_t start = 4 * (size_t)image->width * y;
    if (!image->precise)
        (content == SNAX_CONTENT_COLOR ? load_colors : load_numbers)(out, image->pixels + start, image->width);
    else if (content == SNAX_CONTENT_COLOR)
        load_precise_colors(out, image->precise + start, image->width, image->radiant);
    else
        load_precise_numbers(out, image->precise + start, image->width);
}

static snax_texel unweighted(snax_texel in)
{
    return in / (snax_texel){in[3], in[3], in[3], 1};
}

static snax_texel renormalised(snax_texel in)
{
    const float half = 127.5F;
    float x = in[0] - half, y = in[1] - half, z = in[2] - half;
    float length = sqrtf(x * x + y * y + z * z);
    if (length < 1) /* opposite normals cancelled, and only rounding is left: face straight out */
        return (snax_texel){half, half, 255, in[3]};
    float scale = half / length;
    return (snax_texel){x * scale + half, y * scale + half, z * scale + half, in[3]};
}

void snax_texels_settle(snax_texel *out, const snax_texel *in, size_t count, snax_image_content content)
{
    for (size_t i = 0; i < count; i++)
        out[i] = content == SNAX_CONTENT_COLOR     ? unweighted(in[i])
                 : content == SNAX_CONTENT_NORMALS ? renormalised(in[i])
                                                   : in[i];
}

void snax_texels_premultiply(snax_texel *row, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float alpha = row[i][3] > 2 * least_alpha ? row[i][3] / 255 : 0;
        row[i] *= (snax_texel){alpha, alpha, alpha, 1};
    }
}

static unsigned char nearest_byte(float value)
{
    int nearest = (int)(value + 0.5F);
    return (unsigned char)(nearest < 0 ? 0 : nearest > 255 ? 255 : nearest);
}

void snax_texels_store_bytes(unsigned char *out, const snax_texel *in, size_t count, snax_image_content content)
{
    const snax_srgb_tables *srgb = snax_srgb();
    for (size_t i = 0; i < count; i++, out += 4) {
        snax_texel texel = in[i];
        if (content == SNAX_CONTENT_COLOR) {
            out[0] = snax_srgb_encode(srgb, texel[0]);
            out[1] = snax_srgb_encode(srgb, texel[1]);
            out[2] = snax_srgb_encode(srgb, texel[2]);
        } else {
            out[0] = nearest_byte(texel[0]);
            out[1] = nearest_byte(texel[1]);
            out[2] = nearest_byte(texel[2]);
        }
        out[3] = nearest_byte(texel[3]);
    }
}

void snax_texels_store_halves(unsigned char *out, const snax_texel *in, size_t count, snax_image_content content)
{
    float white = content == SNAX_CONTENT_COLOR ? 1 : 255;
    for (size_t i = 0; i < count; i++) {
        snax_texel texel = in[i] / (snax_texel){white, white, white, 255};
        for (int c = 0; c < 4; c++) {
            uint16_t half = snax_half_from_float(texel[c]);
            *out++ = (unsigned char)half;
            *out++ = (unsigned char)(half >> 8);
        }
    }
}
