#include "image/decode/png_quick.h"

#include "common/bytes.h"
#include "common/prefault.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK = 8, CHUNK_FRAME = 12 };

static bool says_nothing_of_pixels(const unsigned char *type)
{
    static const char *const types[] = {"tEXt", "zTXt", "iTXt", "tIME"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (memcmp(type, types[i], 4) == 0)
            return true;
    return false;
}

/* Returns the length of the joined IDAT chunks, or 0 if they or what follows them is at all unusual. */
static size_t join_data(unsigned char *out, snax_bytes file)
{
    size_t joined = 0;
    bool began = false, ended = false;
    for (size_t at = FIRST_CHUNK, len; file.len - at >= CHUNK_FRAME; at += CHUNK_FRAME + len) {
        const unsigned char *type = file.data + at + 4;
        bool is_data = memcmp(type, "IDAT", 4) == 0;
        if ((len = load_be32(file.data + at)) > file.len - at - CHUNK_FRAME)
            break;
        if (!(began |= is_data))
            continue;
        if (libdeflate_crc32(0, type, 4 + len) != load_be32(type + 4 + len))
            break;
        if (memcmp(type, "IEND", 4) == 0)
            return len == 0 ? joined : 0;
        if (is_data ? ended : !says_nothing_of_pixels(type))
            break;
        ended = !is_data;
        if (is_data) {
            memcpy(out + joined, type + 4, len);
            joined += len;
        }
    }
    return 0;
}

static bool inflate_rows(unsigned char *rows, size_t size, snax_bytes file)
{
    unsigned char *packed = malloc(file.len);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    size_t len = packed && inflater ? join_data(packed, file) : 0, used = 0;
    bool done = len > 0 && libdeflate_zlib_decompress_ex(inflater, packed, len, rows, size, &used, NULL) == 0;
    libdeflate_free_decompressor(inflater);
    free(packed);
    return done && used == len;
}

/* Each pixel's red holds its index. */
static bool apply_palette(const snax_image *image, spng_ctx *png, const struct spng_trns *clear)
{
    struct spng_plte palette;
    if (spng_get_plte(png, &palette) != 0)
        return false;
    unsigned char colors[256][4];
    for (size_t i = 0; i < palette.n_entries; i++) {
        const struct spng_plte_entry *entry = &palette.entries[i];
        unsigned char alpha = i < clear->n_type3_entries ? clear->type3_alpha[i] : 255;
        memcpy(colors[i], (unsigned char[]){entry->red, entry->green, entry->blue, alpha}, 4);
    }
    unsigned char *end = image->pixels + 4 * snax_image_pixel_count(image);
    for (unsigned char *pixel = image->pixels; pixel < end; pixel += 4) {
        if (*pixel >= palette.n_entries)
            return false;
        memcpy(pixel, colors[*pixel], 4);
    }
    return true;
}

/* The floats' memory holds the rows first, and in its last quarter the low bytes, of which they overtake none unread.
 */
static bool read_deep(const snax_image *image, unsigned channels, snax_bytes file)
{
    size_t count = snax_image_pixel_count(image);
    unsigned char *data = (unsigned char *)image->precise, *high = image->pixels, *low = data + 12 * count;
    snax_png_rows rows = {data, channels, 2};
    if (!inflate_rows(data, 2 * count * channels + image->height, file) || !snax_png_unfilter(image, rows, 0) ||
        !snax_png_unfilter(&(snax_image){.width = image->width, .height = image->height, .pixels = low}, rows, 1))
        return false;
    float *precise = image->precise;
    for (size_t i = 0; i < 4 * count; i += 4) {
        uint16_t pixel[4];
        for (size_t c = 0; c < 4; c++)
            pixel[c] = (uint16_t)(high[i + c] << 8 | low[i + c]);
        snax_png_store_deep(high + i, precise + i, pixel);
    }
    return true;
}

bool snax_png_read_quickly(const snax_image *image, spng_ctx *png, snax_bytes file)
{
    struct spng_ihdr header;
    struct spng_trns clear = {0};
    if (spng_get_ihdr(png, &header) != 0 || header.bit_depth < 8 || header.interlace_method != 0)
        return false;
    bool is_indexed = header.color_type == SPNG_COLOR_TYPE_INDEXED;
    int status = spng_get_trns(png, &clear);
    if (status != SPNG_ECHUNKAVAIL && !(status == 0 && is_indexed))
        return false;

    unsigned channels = snax_png_channels(&header);
    if (image->precise)
        return read_deep(image, channels, file);
    size_t count = snax_image_pixel_count(image);
    unsigned char *data = image->pixels + (4 - channels) * count;
    snax_prefault prefault;
    snax_prefault_begin(&prefault, image->pixels, 4 * count);
    bool is_inflated = inflate_rows(data, channels * count + image->height, file);
    snax_prefault_end(&prefault);
    return is_inflated && snax_png_unfilter(image, (snax_png_rows){data, channels, 1}, 0) &&
           (!is_indexed || apply_palette(image, png, &clear));
}

unsigned snax_png_channels(const struct spng_ihdr *header)
{
    static const unsigned char channels[] = {
        [SPNG_COLOR_TYPE_GRAYSCALE] = 1,       [SPNG_COLOR_TYPE_TRUECOLOR] = 3,       [SPNG_COLOR_TYPE_INDEXED] = 1,
        [SPNG_COLOR_TYPE_GRAYSCALE_ALPHA] = 2, [SPNG_COLOR_TYPE_TRUECOLOR_ALPHA] = 4,
    };
    return channels[header->color_type];
}
