/* Where two textures differ, in numbers and in pictures. */
#include "image/view/viewed.h"

#include "image/encode/png_write.h"
#include "image/pixels/srgb.h"

#include <stdlib.h>
#include <string.h>

enum { CELL = 8, NEAREST = 16, FARTHEST = 64 }; /* sides in pixels: of what is searched, and of a close look */

typedef struct {
    uint32_t x, y, width, height;
} area;

typedef struct {
    snax_viewed viewed;
    snax_decoded shown;
    snax_extent size; /* before it was shrunk to the other's */
} side;

typedef struct {
    side before, after;
    snax_extent size;       /* at which they are compared */
    unsigned char *amounts; /* by which each pixel changed; at least 1 if it did */
    size_t changed;
    unsigned largest;
} comparison;

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t most(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* ---- Numbers ---- */

/* Bytes miss what is finer than they are, or brighter than white. */
static unsigned precise_amount(float a, float b)
{
    if (snax_float_bits(a) == snax_float_bits(b))
        return 0;
    a = snax_finite(a);
    b = snax_finite(b);
    return most(1, snax_to_byte(snax_clamp(fabsf(a - b) / fmaxf(1, fmaxf(fabsf(a), fabsf(b))), 1)));
}

static void measure(comparison *self)
{
    const snax_image *a = &self->before.shown.image, *b = &self->after.shown.image;
    bool is_precise = a->precise && b->precise;
    bool is_color = snax_viewed_is_color(&self->before.viewed) && snax_viewed_is_color(&self->after.viewed);
    for (size_t i = 0, count = snax_image_pixel_count(b); i < count; i++) {
        unsigned amount = 0;
        for (size_t at = 4 * i; at < 4 * i + 4; at++) {
            amount = most(amount, (unsigned)abs(a->pixels[at] - b->pixels[at]));
            if (is_precise)
                amount = most(amount, precise_amount(a->precise[at], b->precise[at]));
        }
        /* What is hardly seen hardly counts, or the close look would show an edge's hidden colours. */
        unsigned was = a->pixels[4 * i + 3], is = b->pixels[4 * i + 3];
        if (is_color && amount)
            amount = most(most(1, most(was, is) - least(was, is)), amount * most(was, is) / 255);
        self->amounts[i] = (unsigned char)amount;
        self->changed += amount > 0;
        self->largest = most(self->largest, amount);
    }
}

/* Of the pixels that changed by at least so much, of which there must be one. */
static area bounds_of(const comparison *self, unsigned amount)
{
    uint32_t left = UINT32_MAX, top = UINT32_MAX, right = 0, bottom = 0;
    const unsigned char *next = self->amounts;
    for (uint32_t y = 0; y < self->size.height; y++) {
        for (uint32_t x = 0; x < self->size.width; x++) {
            if (*next++ >= amount) {
                left = least(left, x);
                right = most(right, x);
                top = least(top, y);
                bottom = y;
            }
        }
    }
    return (area){left, top, right - left + 1, bottom - top + 1};
}

/* By squares, so that a few plain changes outweigh the noise of compression. */
static area most_changed_cell(const comparison *self)
{
    area best = {0, 0, CELL, CELL};
    uint32_t best_sum = 0;
    for (uint32_t top = 0; top < self->size.height; top += CELL) {
        for (uint32_t left = 0; left < self->size.width; left += CELL) {
            uint32_t sum = 0;
            for (size_t y = top; y < least(top + CELL, self->size.height); y++) {
                const unsigned char *row = self->amounts + y * self->size.width;
                for (size_t x = left; x < least(left + CELL, self->size.width); x++)
                    sum += (uint32_t)row[x] * row[x];
            }
            if (sum > best_sum) {
                best_sum = sum;
                best = (area){left, top, CELL, CELL};
            }
        }
    }
    return best;
}

static uint32_t start_around(uint32_t middle, uint32_t length, uint32_t whole)
{
    return least(middle - least(middle, length / 2), whole - length);
}

/* All the strong changes with a margin, if they lie together; or else the surroundings of the strongest. */
static area choose_close_look(const comparison *self, unsigned picture_size)
{
    area subject = bounds_of(self, (self->largest + 1) / 2);
    uint32_t length = most(NEAREST, 2 * most(subject.width, subject.height));
    if (length > 2 * FARTHEST) {
        subject = most_changed_cell(self);
        length = FARTHEST;
    }
    length = least(length, picture_size);
    uint32_t width = least(length, self->size.width), height = least(length, self->size.height);
    return (area){start_around(subject.x + subject.width / 2, width, self->size.width),
                  start_around(subject.y + subject.height / 2, height, self->size.height), width, height};
}

/* The pixels of a picture of size `to` that cover an area of one of size `from`. */
static area scale_area(area part, snax_extent from, snax_extent to)
{
    uint64_t left = (uint64_t)part.x * to.width / from.width, top = (uint64_t)part.y * to.height / from.height;
    uint64_t right = ((uint64_t)(part.x + part.width) * to.width + from.width - 1) / from.width;
    uint64_t bottom = ((uint64_t)(part.y + part.height) * to.height + from.height - 1) / from.height;
    return (area){(uint32_t)left, (uint32_t)top, (uint32_t)(right - left), (uint32_t)(bottom - top)};
}

static json_t *describe_area(const comparison *self, area part)
{
    part = scale_area(part, self->size, self->after.size);
    return json_pack("{sisisisi}", "x", (int)part.x, "y", (int)part.y, "width", (int)part.width, "height",
                     (int)part.height);
}

/* ---- Pictures ---- */

/* Over a dim grey copy, from pink for the faintest change to yellow for the largest. The largest in `under` counts,
 * so that no change is lost in a small picture. */
static void paint_difference(unsigned char *out, const comparison *self, area under)
{
    unsigned amount = 0;
    uint64_t light = 0;
    for (size_t y = under.y; y < under.y + under.height; y++) {
        for (size_t at = y * self->size.width + under.x, end = at + under.width; at < end; at++) {
            const unsigned char *pixel = self->after.shown.image.pixels + 4 * at;
            amount = most(amount, self->amounts[at]);
            light += (uint64_t)(pixel[0] + 2 * pixel[1] + pixel[2]) * pixel[3];
        }
    }
    unsigned grey = 24 + (unsigned)(light / most(1, under.width * under.height) / 4 / 255 * 90 / 255);
    unsigned strength = amount ? 255 * amount / self->largest : 0;
    unsigned cover = amount ? least(255, 70 + 3 * strength) : 0;
    unsigned char color[3] = {255, (unsigned char)(30 + strength * strength / 310),
                              (unsigned char)(170 - strength / 2)};
    for (size_t c = 0; c < 3; c++)
        out[c] = (unsigned char)((color[c] * cover + grey * (255 - cover)) / 255);
    out[3] = 255;
}

static void draw_frame(const snax_image *picture, area around)
{
    enum { GAP = 5, THICKNESS = 2 };
    static const unsigned char cyan[4] = {60, 225, 255, 255};
    for (uint32_t y = 0; y < picture->height; y++) {
        for (uint32_t x = 0; x < picture->width; x++) {
            uint32_t across = x < around.x ? around.x - x : x + 1 - least(x + 1, around.x + around.width);
            uint32_t down = y < around.y ? around.y - y : y + 1 - least(y + 1, around.y + around.height);
            if (most(across, down) > GAP && most(across, down) <= GAP + THICKNESS)
                memcpy(picture->pixels + 4 * ((size_t)y * picture->width + x), cyan, sizeof cyan);
        }
    }
}

/* A part of one side, or with NULL of the difference. What is small is magnified a whole number of times. */
static json_t *draw(const comparison *self, const side *of, area part, unsigned longest, const area *framed)
{
    snax_extent from = {part.width, part.height}, size = snax_mips_fit(from, longest, 1);
    uint32_t times = longest / most(size.width, size.height);
    size = (snax_extent){times * size.width, times * size.height};
    snax_image picture = {.width = size.width, .height = size.height};
    unsigned char *out = picture.pixels = snax_alloc(4 * snax_image_pixel_count(&picture));
    for (uint32_t y = 0; y < size.height; y++) {
        for (uint32_t x = 0; x < size.width; x++, out += 4) {
            area under = scale_area((area){x, y, 1, 1}, size, from);
            under.x += part.x;
            under.y += part.y;
            if (of)
                memcpy(out, of->shown.image.pixels + 4 * ((size_t)under.y * self->size.width + under.x), 4);
            else
                paint_difference(out, self, under);
        }
    }
    if (framed)
        draw_frame(&picture, scale_area(*framed, from, size));
    size_t len = 0;
    unsigned char *png = snax_png_write_quick(&len, &picture);
    json_t *text = png ? snax_look_base64((snax_bytes){png, len}) : NULL;
    free(png);
    free(picture.pixels);
    return text;
}

/* ---- The answer ---- */

static json_t *describe_side(const side *one)
{
    return json_pack("{sisi}", "width", (int)one->size.width, "height", (int)one->size.height);
}

static json_t *describe(const comparison *self, unsigned size)
{
    area whole = {0, 0, self->size.width, self->size.height}, near = {0};
    json_t *box = NULL, *close = NULL;
    if (self->changed) {
        near = choose_close_look(self, size);
        box = describe_area(self, bounds_of(self, 1));
        close = describe_area(self, near);
        json_object_set_new(close, "before", draw(self, &self->before, near, size, NULL));
        json_object_set_new(close, "after", draw(self, &self->after, near, size, NULL));
        json_object_set_new(close, "difference", draw(self, NULL, near, size, NULL));
    }
    bool is_resized = memcmp(&self->before.size, &self->after.size, sizeof(snax_extent)) != 0;
    return json_pack("{so so sb sI sI si so? so so?}", "before", describe_side(&self->before), "after",
                     describe_side(&self->after), "resized", is_resized, "pixels",
                     (json_int_t)whole.width * whole.height, "changed", (json_int_t)self->changed, "largest",
                     (int)self->largest, "box", box, "picture",
                     draw(self, NULL, whole, size, self->changed ? &near : NULL), "close", close);
}

static int load(side *out, snax_look *look, snax_bytes file)
{
    int rc = snax_viewed_open(&out->viewed, look, file);
    if (rc == 0)
        rc = snax_viewed_show(&out->shown, look, &out->viewed, snax_look_number(look, "mip", 0));
    out->size = (snax_extent){out->shown.image.width, out->shown.image.height};
    return rc;
}

static int compare(comparison *self, snax_look *look)
{
    side *sides[] = {&self->before, &self->after};
    self->size = (snax_extent){least(self->before.size.width, self->after.size.width),
                               least(self->before.size.height, self->after.size.height)};
    for (size_t i = 0; i < 2; i++)
        if (snax_viewed_shrink(&sides[i]->shown.image, look, &sides[i]->viewed, self->size) < 0)
            return SNAX_ENOMEM;
    if (!(self->amounts = malloc(snax_image_pixel_count(&self->after.shown.image))))
        return snax_look_out_of_memory(look);
    measure(self);
    for (size_t i = 0; i < 2; i++)
        if (!snax_viewed_is_color(&sides[i]->viewed))
            snax_image_make_opaque(&sides[i]->shown.image);
    return json_object_update_new(look->answer, describe(self, look->size)) < 0 ? snax_look_out_of_memory(look) : 0;
}

int snax_look_texture_difference(snax_look *look)
{
    comparison self = {0};
    snax_bytes before;
    const char *path;
    int rc;
    if ((rc = snax_look_open(&before, &path, look, "before")) == 0 && (rc = load(&self.before, look, before)) == 0 &&
        (rc = load(&self.after, look, look->bytes)) == 0)
        rc = compare(&self, look);
    snax_decoded_free(&self.before.shown);
    snax_decoded_free(&self.after.shown);
    free(self.amounts);
    return rc;
}
