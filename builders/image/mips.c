/* Each level is made from the one above before that is rounded to bytes, so errors do not add up. The arithmetic is
 * + - * / and sqrtf in a fixed order, which IEEE 754 makes the same on every CPU. */
#include "mips.h"

#include "coverage.h"
#include "texel.h"

#include <snax/builder.h>
#include <stdlib.h>
#include <string.h>

/* The source pixels under one smaller pixel, along one axis, and each one's share of it. */
typedef struct {
    uint32_t first, last;
    float first_weight, inner_weight, last_weight;
} span;

typedef struct {
    const snax_mips_recipe *recipe;
    const snax_image *source;
    double coverage;
    snax_extent size; /* of the level above */
    bool reduced;     /* whether that is in texels; until then it is source */
    snax_texel *texels;
    snax_texel *loaded, *summed; /* a row each */
    span *columns;
} reducer;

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

static const snax_texel *row_above(reducer *r, uint32_t y)
{
    if (r->reduced)
        return r->texels + (size_t)y * r->size.width;
    snax_texels_load(r->loaded, r->source, y, r->recipe->content);
    return r->loaded;
}

static void sum_rows(reducer *r, span rows)
{
    size_t width = r->size.width;
    snax_texel *summed = memset(r->summed, 0, width * sizeof *summed);
    for (uint32_t y = rows.first; y <= rows.last; y++) {
        const snax_texel *row = row_above(r, y);
        float weight = weight_of(&rows, y);
        for (size_t x = 0; x < width; x++)
            summed[x] += row[x] * weight;
    }
}

static snax_texel sum_columns(const snax_texel *row, const span *columns)
{
    snax_texel sum = {0};
    for (uint32_t x = columns->first; x <= columns->last; x++)
        sum += row[x] * weight_of(columns, x);
    return sum;
}

static void reduce_row(snax_texel *out, reducer *r, const snax_image *level, uint32_t y)
{
    sum_rows(r, span_under(y, r->size.height, level->height));
    for (uint32_t x = 0; x < level->width; x++)
        out[x] = sum_columns(r->summed, &r->columns[x]);
}

/* reduce_row for the usual case, where each pixel covers two by two. */
static void halve_row(snax_texel *out, reducer *r, const snax_image *level, uint32_t y)
{
    const snax_texel *row = row_above(r, 2 * y);
    snax_texel *summed = r->summed;
    size_t width = level->width;
    for (size_t x = 0; x < width; x++)
        summed[x] = row[2 * x] + row[2 * x + 1];
    row = row_above(r, 2 * y + 1);
    for (size_t x = 0; x < width; x++)
        out[x] = (summed[x] + (row[2 * x] + row[2 * x + 1])) * 0.25F;
}

static size_t pixel_bytes(const snax_mips_recipe *recipe)
{
    return recipe->halves ? 8 : 4;
}

/* Spoils row. */
static void store_row(const snax_image *level, uint32_t y, snax_texel *row, const snax_mips_recipe *recipe)
{
    if (recipe->premultiply)
        snax_texels_premultiply(row, level->width);
    unsigned char *out = level->pixels + pixel_bytes(recipe) * level->width * y;
    (recipe->halves ? snax_texels_store_halves : snax_texels_store_bytes)(out, row, level->width, recipe->content);
}

static void convert(const snax_image *level, reducer *r)
{
    for (uint32_t y = 0; y < level->height; y++) {
        snax_texels_load(r->loaded, r->source, y, r->recipe->content);
        snax_texels_settle(r->summed, r->loaded, level->width,
                           /* the artist's own normals keep their length */
                           r->recipe->content == SNAX_CONTENT_COLOR ? SNAX_CONTENT_COLOR : SNAX_CONTENT_DATA);
        store_row(level, y, r->summed, r->recipe);
    }
}

static void store_level(const snax_image *level, reducer *r)
{
    const snax_mips_recipe *recipe = r->recipe;
    snax_coverage coverage;
    if (recipe->alpha_cutoff > 0)
        snax_coverage_plan(&coverage, r->texels, snax_image_pixel_count(level), recipe->alpha_cutoff, r->coverage);
    for (uint32_t y = 0; y < level->height; y++) {
        snax_texels_settle(r->summed, r->texels + (size_t)y * level->width, level->width, recipe->content);
        if (recipe->alpha_cutoff > 0)
            snax_coverage_apply(&coverage, r->summed, level->width);
        store_row(level, y, r->summed, recipe);
    }
}

/* Works in place: a row is written only over rows that no later one reads. */
static void reduce(const snax_image *level, reducer *r)
{
    bool is_halved = 2 * level->width == r->size.width && 2 * level->height == r->size.height;
    for (uint32_t x = 0; x < level->width; x++)
        r->columns[x] = span_under(x, r->size.width, level->width);
    for (uint32_t y = 0; y < level->height; y++)
        (is_halved ? halve_row : reduce_row)(r->texels + (size_t)y * level->width, r, level, y);
    r->size = (snax_extent){level->width, level->height};
    r->reduced = true;
}

/* Makes the levels from first on. Those from first_smaller on are smaller than the source. */
static int fill_levels(snax_mips *mips, unsigned first, unsigned first_smaller, const snax_image *source,
                       const snax_mips_recipe *recipe)
{
    size_t most_texels = first_smaller < mips->count ? snax_image_pixel_count(&mips->levels[first_smaller]) : 1;
    reducer r = {
        .recipe = recipe,
        .source = source,
        .coverage = recipe->alpha_cutoff > 0 ? snax_coverage_of(source, recipe->alpha_cutoff) : 0,
        .size = {source->width, source->height},
        .texels = calloc(most_texels, sizeof(snax_texel)),
        .loaded = calloc(source->width, sizeof(snax_texel)),
        .summed = calloc(source->width, sizeof(snax_texel)),
        .columns = calloc(source->width, sizeof(span)),
    };
    int rc = r.texels && r.loaded && r.summed && r.columns ? 0 : SNAX_ENOMEM;
    if (rc == 0 && first < first_smaller)
        convert(&mips->levels[0], &r);
    for (unsigned i = first_smaller; rc == 0 && i < mips->count; i++) {
        reduce(&mips->levels[i], &r);
        store_level(&mips->levels[i], &r);
    }
    free(r.texels);
    free(r.loaded);
    free(r.summed);
    free(r.columns);
    return rc;
}

int snax_mips_make(snax_mips *out, const snax_image *source, const snax_mips_recipe *recipe)
{
    *out = (snax_mips){.levels = {*source}, .count = recipe->count};
    unsigned first_smaller = recipe->top.width == source->width && recipe->top.height == source->height ? 1 : 0;
    unsigned first = recipe->halves || recipe->premultiply ? 0 : first_smaller;
    size_t pixel_count = 0;
    for (unsigned i = first; i < out->count; i++) {
        snax_extent size = snax_mips_extent(recipe->top, i);
        out->levels[i] = (snax_image){.width = size.width, .height = size.height};
        pixel_count += snax_image_pixel_count(&out->levels[i]);
    }
    if (pixel_count == 0)
        return 0;

    unsigned char *unused = out->storage = calloc(pixel_count, pixel_bytes(recipe));
    if (!unused)
        return SNAX_ENOMEM;
    for (unsigned i = first; i < out->count; i++) {
        out->levels[i].pixels = unused;
        unused += pixel_bytes(recipe) * snax_image_pixel_count(&out->levels[i]);
    }
    return fill_levels(out, first, first_smaller, source, recipe);
}

void snax_mips_free(snax_mips *mips)
{
    free(mips->storage);
    *mips = (snax_mips){0};
}
