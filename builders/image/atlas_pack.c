/* Lays cells out on pages, tallest first, with stb_rect_pack's skyline. That gets one cell at a time, as its own sort
 * leaves the order of equal cells to the C library. It counts in steps, which keeps every cell aligned. */
#include "image/atlas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STBRP_STATIC
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>

/* Older pages take no more cells: trying every page would be quadratic. */
enum { OPEN_PAGES = 16 };

typedef struct {
    stbrp_context context;
    stbrp_node *nodes; /* one for each step of the widest page */
} skyline;

static uint32_t round_up(uint32_t value, uint32_t step)
{
    return (value + step - 1) / step * step;
}

snax_extent snax_atlas_cell_size(const snax_atlas_rules *rules, const snax_image *image)
{
    return (snax_extent){round_up(image->width + 2 * rules->padding, rules->step),
                         round_up(image->height + 2 * rules->padding, rules->step)};
}

static int compare_pictures(const void *left, const void *right)
{
    const snax_image *a = &(*(snax_sprite *const *)left)->image, *b = &(*(snax_sprite *const *)right)->image;
    if (a->height != b->height)
        return a->height > b->height ? -1 : 1;
    if (a->width != b->width)
        return a->width > b->width ? -1 : 1;
    return memcmp(a->pixels, b->pixels, 4 * snax_image_pixel_count(a));
}

/* One for each different picture, in packing order. Returns how many, or 0 without memory. */
static size_t make_cells(snax_atlas_cell *cells, snax_atlas *atlas, snax_job *job)
{
    snax_sprite **sorted = snax_job_alloc(job, atlas->sprite_count, sizeof(snax_sprite *));
    if (!sorted)
        return 0;
    for (size_t i = 0; i < atlas->sprite_count; i++)
        sorted[i] = &atlas->sprites[i];
    qsort(sorted, atlas->sprite_count, sizeof(snax_sprite *), compare_pictures);
    size_t count = 0;
    for (size_t i = 0; i < atlas->sprite_count; i++) {
        const snax_image *image = &sorted[i]->image;
        if (i == 0 || compare_pictures(&sorted[i - 1], &sorted[i]) != 0)
            cells[count++] = (snax_atlas_cell){.image = image, .size = snax_atlas_cell_size(&atlas->rules, image)};
        sorted[i]->cell = &cells[count - 1];
    }
    return count;
}

static void clear(skyline *line, const snax_atlas_rules *rules, uint32_t width)
{
    int across = (int)(width / rules->step);
    stbrp_init_target(&line->context, across, (int)(rules->page_side / rules->step), line->nodes, across);
}

static bool place(skyline *line, uint32_t step, snax_atlas_cell *cell)
{
    stbrp_rect rect = {.w = (stbrp_coord)(cell->size.width / step), .h = (stbrp_coord)(cell->size.height / step)};
    if (!stbrp_pack_rects(&line->context, &rect, 1))
        return false;
    cell->x = (uint32_t)rect.x * step;
    cell->y = (uint32_t)rect.y * step;
    return true;
}

/* Puts the cell on the first open page that has room, or on a new one. */
static void choose_page(snax_atlas *atlas, skyline *open, snax_atlas_cell *cell)
{
    size_t page = atlas->page_count > OPEN_PAGES ? atlas->page_count - OPEN_PAGES : 0;
    while (page < atlas->page_count && !place(&open[page % OPEN_PAGES], atlas->rules.step, cell))
        page++;
    if (page == atlas->page_count) {
        atlas->page_count++;
        clear(&open[page % OPEN_PAGES], &atlas->rules, atlas->rules.page_side);
        place(&open[page % OPEN_PAGES], atlas->rules.step, cell);
    }
    cell->page = (uint32_t)page;
    atlas->pages[page].cell_count++;
}

static uint32_t page_side_for(const snax_atlas_rules *rules, uint32_t used)
{
    uint32_t side = 1;
    while (side < used)
        side *= 2;
    return rules->power_of_two ? side : used;
}

/* Packs a page again within a width, and sets its size. Returns whether all its cells fit. */
static bool repack(snax_atlas_page *page, skyline *line, const snax_atlas_rules *rules, uint32_t width)
{
    snax_extent used = {0, 0};
    clear(line, rules, width);
    for (size_t i = 0; i < page->cell_count; i++) {
        snax_atlas_cell *cell = page->cells[i];
        if (cell->size.width > width || !place(line, rules->step, cell))
            return false;
        used.width = cell->x + cell->size.width > used.width ? cell->x + cell->size.width : used.width;
        used.height = cell->y + cell->size.height > used.height ? cell->y + cell->size.height : used.height;
    }
    page->size = (snax_extent){page_side_for(rules, used.width), page_side_for(rules, used.height)};
    return true;
}

/* Its area, and a little more the further it is from a square. */
static int64_t cost(snax_extent size)
{
    int64_t difference = (int64_t)size.width - size.height;
    return 16 * (int64_t)size.width * size.height + difference * difference;
}

/* Tries widths from half to twice that of a square with no gaps. The full width is known to fit. */
static void shrink(snax_atlas_page *page, skyline *line, const snax_atlas_rules *rules)
{
    enum { PARTS = 24 };
    uint64_t area = 0;
    for (size_t i = 0; i < page->cell_count; i++)
        area += (uint64_t)page->cells[i]->size.width * page->cells[i]->size.height;
    uint32_t square = (uint32_t)sqrt((double)area), best = rules->page_side, tried = 0;
    repack(page, line, rules, best);
    int64_t least = cost(page->size);
    for (uint32_t part = PARTS / 2; part <= 2 * PARTS; part++) {
        uint32_t width = page_side_for(rules, round_up(square * part / PARTS, rules->step));
        if (width != tried && width < rules->page_side && repack(page, line, rules, width) &&
            cost(page->size) < least) {
            least = cost(page->size);
            best = width;
        }
        tried = width;
    }
    repack(page, line, rules, best);
}

int snax_atlas_pack(snax_atlas *atlas, snax_job *job)
{
    size_t across = atlas->rules.page_side / atlas->rules.step;
    snax_atlas_cell *cells = snax_job_alloc(job, atlas->sprite_count, sizeof *cells);
    snax_atlas_cell **by_page = snax_job_alloc(job, atlas->sprite_count, sizeof(snax_atlas_cell *));
    stbrp_node *nodes = snax_job_alloc(job, OPEN_PAGES * across, sizeof *nodes);
    atlas->pages = snax_job_alloc(job, atlas->sprite_count, sizeof *atlas->pages);
    size_t count = cells && by_page && nodes && atlas->pages ? make_cells(cells, atlas, job) : 0;
    if (!count)
        return SNAX_ENOMEM;

    skyline open[OPEN_PAGES];
    for (size_t i = 0; i < OPEN_PAGES; i++)
        open[i].nodes = nodes + i * across;
    for (size_t i = 0; i < count; i++)
        choose_page(atlas, open, &cells[i]);

    for (snax_atlas_page *page = atlas->pages; page < atlas->pages + atlas->page_count; page++) {
        page->cells = by_page;
        by_page += page->cell_count;
        page->cell_count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        snax_atlas_page *page = &atlas->pages[cells[i].page];
        page->cells[page->cell_count++] = &cells[i];
    }
    for (size_t i = 0; i < atlas->page_count; i++)
        shrink(&atlas->pages[i], open, &atlas->rules);
    return 0;
}
