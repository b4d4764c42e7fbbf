/* Each level is made from the one above before that is rounded to bytes, so errors do not add up. The arithmetic is
 * + - * / and sqrtf in a fixed order, which IEEE 754 makes the same on every CPU. */
#include "image/process/mips.h"

#include "image/process/texel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The source pixels under one smaller pixel, along one axis, and each one's share of it. */
typedef struct {
    uint32_t first, last;
    float first_weight, inner_weight, last_weight;
} span;

/* Makes one level from the one above, a row at a time and only as it is asked, so that the rows stay in the CPU's
 * cache. */
typedef struct reducer {
    const snax_mips_recipe *recipe;
    const snax_image *source, *level;
    struct reducer *above; /* NULL if that is source */
    snax_extent from;      /* its size */
    snax_texel *texels;    /* the latest row; or all, if pitch is not 0 */
    size_t pitch;
    uint32_t rows_made;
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
    if (first == last)
        return (span){first, last, 1, 1, 1};
    return (span){first, last, (float)((first + 1) * to - start) / whole, (float)to / whole,
                  (float)(end - last * to) / whole};
}

static float weight_of(const span *under, uint32_t index)
{
    return index == under->first  ? under->first_weight
           : index == under->last ? under->last_weight
                                  : under->inner_weight;
}

static bool keeps_coverage(const snax_mips_recipe *recipe)
{
    return recipe->alpha_cutoff > 0;
}

static const snax_texel *row_of(reducer *r, uint32_t y);

static const snax_texel *row_above(reducer *r, uint32_t y)
{
    if (r->above)
        return row_of(r->above, y);
    snax_texels_load(r->loaded, r->source, y, r->recipe->content);
    return r->loaded;
}

static void sum_rows(reducer *r, span rows)
{
    size_t width = r->from.width;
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
    sum_rows(r, span_under(y, r->from.height, level->height));
    for (uint32_t x = 0; x < level->width; x++)
        out[x] = sum_columns(r->summed, &r->columns[x]);
}

/* reduce_row for the usual case, where each pixel covers two by two. */
static void halve_row(snax_texel *out, reducer *r, const snax_image *level, uint32_t y)
{
    if (!r->above && !r->source->precise) {
        snax_texels_load_halved(out, r->source, y, r->recipe->content);
        return;
    }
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
    return recipe->halves || recipe->shorts ? 8 : 4;
}

/* Spoils row. */
static void store_row(const snax_image *level, uint32_t y, snax_texel *row, const snax_mips_recipe *recipe)
{
    if (recipe->premultiply)
        snax_texels_premultiply(row, level->width);
    unsigned char *out = level->pixels + pixel_bytes(recipe) * level->width * y;
    (recipe->halves   ? snax_texels_store_halves
     : recipe->shorts ? snax_texels_store_shorts
                      : snax_texels_store_bytes)(out, row, level->width, recipe->content);
}

static int convert(const snax_image *level, const snax_image *source, const snax_mips_recipe *recipe)
{
    snax_texel *row = calloc(level->width, sizeof *row);
    if (!row)
        return SNAX_ENOMEM;
    for (uint32_t y = 0; y < level->height; y++) {
        snax_texels_load(row, source, y, recipe->content);
        snax_texels_normalise(row, row, level->width,
                              /* the artist's own normals keep their length */
                              recipe->content == SNAX_CONTENT_COLOR ? SNAX_CONTENT_COLOR : SNAX_CONTENT_DATA);
        store_row(level, y, row, recipe);
    }
    free(row);
    return 0;
}

/* Makes the rows up to y. Unless all are kept, y must never go back. */
static const snax_texel *row_of(reducer *r, uint32_t y)
{
    const snax_image *level = r->level;
    bool is_halved = 2 * level->width == r->from.width && 2 * level->height == r->from.height;
    for (; r->rows_made <= y; r->rows_made++) {
        (is_halved ? halve_row : reduce_row)(r->texels + r->rows_made * r->pitch, r, level, r->rows_made);
        if (!keeps_coverage(r->recipe)) {
            snax_texels_normalise(r->summed, r->texels, level->width, r->recipe->content);
            store_row(level, r->rows_made, r->summed, r->recipe);
        }
    }
    return r->texels + y * r->pitch;
}

static void store_with_coverage(reducer *r, double share)
{
    const snax_image *level = r->level;
    snax_coverage coverage;
    row_of(r, level->height - 1);
    snax_coverage_plan(&coverage, r->texels, snax_image_pixel_count(level), r->recipe->alpha_cutoff, share);
    for (uint32_t y = 0; y < level->height; y++) {
        snax_texels_normalise(r->summed, row_of(r, y), level->width, r->recipe->content);
        snax_coverage_apply(&coverage, r->summed, level->width);
        store_row(level, y, r->summed, r->recipe);
    }
}

/* Levels that are kept whole share their texels: a row is written only over rows that no later one reads. */
static bool open_reducer(reducer *r, snax_texel *shared)
{
    const snax_image *from = r->above ? r->above->level : r->source;
    size_t width = r->level->width, widest = at_least(from->width, r->level->width);
    r->from = (snax_extent){from->width, from->height};
    r->loaded = calloc(2 * widest + width, sizeof(snax_texel));
    r->columns = calloc(width, sizeof(span));
    if (!r->loaded || !r->columns)
        return false;
    r->summed = r->loaded + widest;
    r->texels = shared ? shared : r->summed + widest;
    r->pitch = shared ? width : 0;
    for (uint32_t x = 0; x < width; x++)
        r->columns[x] = span_under(x, from->width, r->level->width);
    return true;
}

/* Of `first` and the levels that follow its own. Close it even if this fails. */
static bool open_chain(reducer *chain, reducer first, unsigned count, snax_texel *shared)
{
    bool is_open = true;
    for (unsigned i = 0; i < count; i++) {
        chain[i] = (reducer){.recipe = first.recipe,
                             .source = first.source,
                             .level = first.level + i,
                             .above = i ? &chain[i - 1] : first.above};
        is_open = is_open && open_reducer(&chain[i], shared);
    }
    return is_open;
}

static void close_chain(reducer *chain, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        free(chain[i].loaded);
        free(chain[i].columns);
    }
}

/* Fills levels that are each smaller than the one before. */
static int reduce(reducer first, unsigned count)
{
    const snax_mips_recipe *recipe = first.recipe;
    reducer chain[SNAX_MIPS_MAX];
    snax_texel *shared = keeps_coverage(recipe) ? calloc(snax_image_pixel_count(first.level), sizeof *shared) : NULL;
    if (keeps_coverage(recipe) && !shared)
        return SNAX_ENOMEM;
    bool is_open = open_chain(chain, first, count, shared);
    if (is_open && keeps_coverage(recipe)) {
        double share = snax_coverage_of(first.source, recipe->alpha_cutoff);
        for (unsigned i = 0; i < count; i++)
            store_with_coverage(&chain[i], share);
    } else if (is_open) {
        row_of(&chain[count - 1], first.level[count - 1].height - 1);
    }
    close_chain(chain, count);
    free(shared);
    return is_open ? 0 : SNAX_ENOMEM;
}

enum { BANDED_LEVELS = 3, BAND = 128 /* rows of the source */, WORTH_BANDS = 1 << 20 /* pixels */ };

typedef struct {
    reducer first;
    reducer last; /* of the banded levels, with all its rows */
    atomic_bool failed;
} banding;

static void reduce_band(void *context, size_t index)
{
    banding *all = context;
    reducer chain[BANDED_LEVELS];
    uint32_t top = (uint32_t)index * BAND, end = (top + BAND) >> BANDED_LEVELS;
    bool is_open = open_chain(chain, all->first, BANDED_LEVELS, NULL);
    for (unsigned i = 0; i < BANDED_LEVELS; i++)
        chain[i].rows_made = top >> (i + 1);
    for (uint32_t y = top >> BANDED_LEVELS; is_open && y < end && y < all->last.rows_made; y++)
        memcpy(all->last.texels + y * all->last.pitch, row_of(&chain[BANDED_LEVELS - 1], y),
               all->last.pitch * sizeof(snax_texel));
    close_chain(chain, BANDED_LEVELS);
    if (!is_open)
        all->failed = true;
}

/* As long as each level is exactly half the last, a band of rows needs nothing from the others. */
static int reduce_in_bands(const snax_image *levels, unsigned count, const snax_image *source,
                           const snax_mips_recipe *recipe)
{
    banding all = {.first = {.recipe = recipe, .source = source, .level = levels}};
    if (!recipe->job || keeps_coverage(recipe) || count <= BANDED_LEVELS ||
        snax_image_pixel_count(source) < WORTH_BANDS || (source->width | source->height) % (1U << BANDED_LEVELS) ||
        2 * levels->width != source->width || 2 * levels->height != source->height)
        return reduce(all.first, count);
    const snax_image *last = &levels[BANDED_LEVELS - 1];
    all.last = (reducer){.recipe = recipe,
                         .level = last,
                         .texels = malloc(snax_image_pixel_count(last) * sizeof(snax_texel)),
                         .pitch = last->width,
                         .rows_made = last->height};
    if (!all.last.texels)
        return SNAX_ENOMEM;
    snax_job_parallel(recipe->job, (source->height + BAND - 1) / BAND, reduce_band, &all);
    reducer rest = {.recipe = recipe, .source = source, .level = last + 1, .above = &all.last};
    int rc = all.failed ? SNAX_ENOMEM : reduce(rest, count - BANDED_LEVELS);
    free(all.last.texels);
    return rc;
}

int snax_mips_make(snax_mips *out, const snax_image *source, const snax_mips_recipe *recipe)
{
    *out = (snax_mips){.levels = {*source}, .count = recipe->count};
    unsigned first_smaller = recipe->top.width == source->width && recipe->top.height == source->height ? 1 : 0;
    unsigned first = pixel_bytes(recipe) > 4 || recipe->premultiply ? 0 : first_smaller;
    size_t pixel_count = 0;
    for (unsigned i = first; i < out->count; i++) {
        snax_extent size = snax_mips_extent(recipe->top, i);
        out->levels[i] = (snax_image){.width = size.width, .height = size.height};
        pixel_count += snax_image_pixel_count(&out->levels[i]);
    }
    if (pixel_count == 0)
        return 0;

    unsigned char *unused = out->storage = malloc(pixel_count * pixel_bytes(recipe));
    if (!unused)
        return SNAX_ENOMEM;
    for (unsigned i = first; i < out->count; i++) {
        out->levels[i].pixels = unused;
        unused += pixel_bytes(recipe) * snax_image_pixel_count(&out->levels[i]);
    }
    int rc = first < first_smaller ? convert(&out->levels[0], source, recipe) : 0;
    if (rc == 0 && first_smaller < out->count)
        rc = reduce_in_bands(out->levels + first_smaller, out->count - first_smaller, source, recipe);
    return rc;
}
