/* Each level is made from the one above before that is rounded to bytes, so errors do not add up. The arithmetic is
 * + - * / and sqrtf in a fixed order, which IEEE 754 makes the same on every CPU. */
#include "mips.h"

#include "srgb.h"

#include <math.h>
#include <snax/builder.h>
#include <stdlib.h>
#include <string.h>

/* A pixel in the form in which it can be averaged. Colour is linear light times alpha, from 0 to 1. Normals and data
 * are their bytes' values. */
typedef struct {
    float c[4];
} texel;

/* The source pixels under one smaller pixel, along one axis, and each one's share of it. */
typedef struct {
    uint32_t first, last;
    float first_weight, inner_weight, last_weight;
} span;

typedef struct {
    snax_image_content content;
    const snax_image *source;
    snax_extent size; /* of the level above */
    bool reduced;     /* whether that is in texels; until then it is source */
    texel *texels;
    texel *loaded, *summed; /* a row each */
    span *columns;
} reducer;

/* Stands in for an alpha of 0: too small to tint anything visible, yet an area that is all transparent keeps its
 * own colour, which a graphics card blends in at the edge, rather than turning black. */
static const float least_alpha = 0x1p-30F;

static uint32_t at_least(uint32_t value, uint32_t least)
{
    return value > least ? value : least;
}

snax_extent snax_mips_extent(snax_extent top, unsigned level)
{
    return (snax_extent){at_least(top.width >> level, 1), at_least(top.height >> level, 1)};
}

unsigned snax_mips_full_count(snax_extent top)
{
    unsigned count = 0;
    for (uint32_t side = at_least(top.width, top.height); side > 0; side >>= 1)
        count++;
    return count;
}

snax_extent snax_mips_fit(snax_extent size, uint32_t max_side, uint32_t step)
{
    uint32_t longest = at_least(size.width, size.height);
    if (longest <= max_side)
        return size;
    if (step > max_side)
        step = 1;
    uint32_t steps = max_side / step;
    return (snax_extent){step * at_least((size.width * steps + longest / 2) / longest, 1),
                         step * at_least((size.height * steps + longest / 2) / longest, 1)};
}

static void load_colors(texel *restrict out, const unsigned char *restrict in, size_t count)
{
    const float *linear = snax_srgb()->linear;
    for (size_t i = 0; i < count; i++, in += 4) {
        float alpha = (float)in[3] * (1.0F / 255) + least_alpha;
        out[i] = (texel){{linear[in[0]] * alpha, linear[in[1]] * alpha, linear[in[2]] * alpha, alpha}};
    }
}

static void load_numbers(texel *restrict out, const unsigned char *restrict in, size_t count)
{
    for (size_t i = 0; i < count; i++, in += 4)
        out[i] = (texel){{in[0], in[1], in[2], in[3]}};
}

static unsigned char nearest_byte(float value)
{
    return (unsigned char)(value >= 255 ? 255 : value + 0.5F);
}

static void store_color(unsigned char *out, texel in, const snax_srgb_tables *srgb)
{
    float unweight = 1 / in.c[3];
    for (int c = 0; c < 3; c++)
        out[c] = snax_srgb_encode(srgb, in.c[c] * unweight);
    out[3] = nearest_byte(in.c[3] * 255);
}

static void store_numbers(unsigned char *out, texel in)
{
    for (int c = 0; c < 4; c++)
        out[c] = nearest_byte(in.c[c]);
}

static texel renormalised(texel in)
{
    const float half = 127.5F;
    float x = in.c[0] - half, y = in.c[1] - half, z = in.c[2] - half;
    float length = sqrtf(x * x + y * y + z * z);
    if (length < 1) /* opposite normals cancelled, and only rounding is left: face straight out */
        return (texel){{half, half, 255, in.c[3]}};
    float scale = half / length;
    return (texel){{x * scale + half, y * scale + half, z * scale + half, in.c[3]}};
}

static void store_row(unsigned char *out, const texel *in, size_t count, snax_image_content content)
{
    const snax_srgb_tables *srgb = snax_srgb();
    for (size_t i = 0; i < count; i++, out += 4) {
        if (content == SNAX_CONTENT_COLOR)
            store_color(out, in[i], srgb);
        else
            store_numbers(out, content == SNAX_CONTENT_NORMALS ? renormalised(in[i]) : in[i]);
    }
}

/* Measured in units that make every edge a whole number: a source pixel is `to` long, a smaller one `from`. */
static span span_under(uint32_t index, uint32_t from, uint32_t to)
{
    uint32_t start = index * from, end = start + from;
    uint32_t first = start / to, last = (end - 1) / to;
    float whole = (float)from;
    return (span){first, last, (float)((first + 1) * to - start) / whole, (float)to / whole,
                  (float)(end - last * to) / whole};
}

static float weight_of(const span *under, uint32_t index)
{
    return index == under->first  ? under->first_weight
           : index == under->last ? under->last_weight
                                  : under->inner_weight;
}

static texel add_weighted(texel sum, texel more, float weight)
{
    for (int c = 0; c < 4; c++)
        sum.c[c] += more.c[c] * weight;
    return sum;
}

static const texel *row_above(reducer *r, uint32_t y)
{
    size_t width = r->size.width;
    if (r->reduced)
        return r->texels + y * width;
    const unsigned char *bytes = r->source->pixels + 4 * width * y;
    if (r->content == SNAX_CONTENT_COLOR)
        load_colors(r->loaded, bytes, width);
    else
        load_numbers(r->loaded, bytes, width);
    return r->loaded;
}

static void sum_rows(reducer *r, span rows)
{
    size_t width = r->size.width;
    texel *summed = memset(r->summed, 0, width * sizeof *summed);
    for (uint32_t y = rows.first; y <= rows.last; y++) {
        const texel *row = row_above(r, y);
        float weight = weight_of(&rows, y);
        for (size_t x = 0; x < width; x++)
            summed[x] = add_weighted(summed[x], row[x], weight);
    }
}

static texel sum_columns(const texel *row, const span *columns)
{
    texel sum = {{0}};
    for (uint32_t x = columns->first; x <= columns->last; x++)
        sum = add_weighted(sum, row[x], weight_of(columns, x));
    return sum;
}

/* Works in place: a row is written only over rows that no later one reads. */
static void reduce(const snax_image *level, reducer *r)
{
    for (uint32_t x = 0; x < level->width; x++)
        r->columns[x] = span_under(x, r->size.width, level->width);
    for (uint32_t y = 0; y < level->height; y++) {
        size_t start = (size_t)y * level->width;
        sum_rows(r, span_under(y, r->size.height, level->height));
        for (uint32_t x = 0; x < level->width; x++)
            r->texels[start + x] = sum_columns(r->summed, &r->columns[x]);
        store_row(level->pixels + 4 * start, r->texels + start, level->width, r->content);
    }
    r->size = (snax_extent){level->width, level->height};
    r->reduced = true;
}

static int fill_levels(snax_mips *mips, unsigned first, const snax_image *source, snax_image_content content)
{
    const snax_image *largest = &mips->levels[first];
    reducer r = {
        .content = content,
        .source = source,
        .size = {source->width, source->height},
        .texels = calloc(snax_image_pixel_count(largest), sizeof(texel)),
        .loaded = calloc(source->width, sizeof(texel)),
        .summed = calloc(source->width, sizeof(texel)),
        .columns = calloc(largest->width, sizeof(span)),
    };
    int rc = r.texels && r.loaded && r.summed && r.columns ? 0 : SNAX_ENOMEM;
    for (unsigned i = first; rc == 0 && i < mips->count; i++)
        reduce(&mips->levels[i], &r);
    free(r.texels);
    free(r.loaded);
    free(r.summed);
    free(r.columns);
    return rc;
}

int snax_mips_make(snax_mips *out, const snax_image *source, snax_image_content content, snax_extent top,
                   unsigned count)
{
    *out = (snax_mips){.levels = {*source}, .count = count};
    unsigned first = top.width == source->width && top.height == source->height ? 1 : 0;
    size_t pixel_count = 0;
    for (unsigned i = first; i < count; i++) {
        snax_extent size = snax_mips_extent(top, i);
        out->levels[i] = (snax_image){.width = size.width, .height = size.height, .pixels = NULL};
        pixel_count += snax_image_pixel_count(&out->levels[i]);
    }
    if (pixel_count == 0)
        return 0;

    unsigned char *unused = out->storage = calloc(pixel_count, 4);
    if (!unused)
        return SNAX_ENOMEM;
    for (unsigned i = first; i < count; i++) {
        out->levels[i].pixels = unused;
        unused += 4 * snax_image_pixel_count(&out->levels[i]);
    }
    return fill_levels(out, first, source, content);
}

void snax_mips_free(snax_mips *mips)
{
    free(mips->storage);
    *mips = (snax_mips){0};
}
