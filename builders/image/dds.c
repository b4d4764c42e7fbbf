#include "dds.h"

#include "byte_order.h"
#include "mips.h"

#include <string.h>

#define FOURCC(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)
#define MAGIC FOURCC('D', 'D', 'S', ' ')
#define OUR_MARK FOURCC('S', 'N', 'A', 'X')

/* The header as 32-bit words. Those not named are zero. */
enum {
    WORD_MAGIC,
    WORD_SIZE,
    WORD_FLAGS,
    WORD_HEIGHT,
    WORD_WIDTH,
    WORD_PITCH,
    WORD_MIP_COUNT = 7,
    WORD_MARK, /* the first of the reserved words */
    WORD_CONTENT,
    WORD_FORMAT_SIZE = 19,
    WORD_FORMAT,
    WORD_CAPS = 27,
    WORD_CAPS2,
    WORD_COUNT = 32,
};
enum { HEADER_SIZE = 4 * WORD_COUNT, FORMAT_SIZE = 32 };
enum { FLAGS_REQUIRED = 0x1007, FLAG_PITCH = 0x8, FLAG_MIP_COUNT = 0x20000, FLAG_LINEAR_SIZE = 0x80000 };
enum { FORMAT_ALPHA = 0x1, FORMAT_FOURCC = 0x4, FORMAT_RGB = 0x40 };
enum { CAPS_COMPLEX = 0x8, CAPS_TEXTURE = 0x1000, CAPS_MIPMAP = 0x400000, CAPS2_CUBE_OR_VOLUME = 0x200200 };
enum { CONTENT_SRGB = 1, CONTENT_NORMALS = 2 };

/* From WORD_FORMAT on: flags, four-letter code, bits a pixel, and the masks of R, G, B and A. */
static const uint32_t format_words[SNAX_PIXELS_COUNT][7] = {
    [SNAX_PIXELS_BC1] = {FORMAT_FOURCC, FOURCC('D', 'X', 'T', '1')},
    [SNAX_PIXELS_BC3] = {FORMAT_FOURCC, FOURCC('D', 'X', 'T', '5')},
    [SNAX_PIXELS_RGBA8] = {FORMAT_RGB | FORMAT_ALPHA, 0, 32, 0xff, 0xff00, 0xff0000, 0xff000000},
};

static const uint32_t content_words[] = {
    [SNAX_CONTENT_COLOR] = CONTENT_SRGB,
    [SNAX_CONTENT_NORMALS] = CONTENT_NORMALS,
    [SNAX_CONTENT_DATA] = 0,
};

size_t snax_dds_level_offset(const snax_dds *dds, unsigned level)
{
    size_t offset = HEADER_SIZE;
    for (unsigned i = 0; i < level; i++)
        offset += snax_compress_size(dds->format, snax_mips_extent(dds->size, i));
    return offset;
}

void snax_dds_write_header(unsigned char *file, const snax_dds *dds)
{
    bool in_blocks = snax_pixel_layouts[dds->format].block_side > 1;
    snax_extent first_row = {dds->size.width, 1};
    uint32_t words[WORD_COUNT] = {
        [WORD_MAGIC] = MAGIC,
        [WORD_SIZE] = HEADER_SIZE - 4,
        [WORD_FLAGS] = FLAGS_REQUIRED | FLAG_MIP_COUNT | (in_blocks ? FLAG_LINEAR_SIZE : FLAG_PITCH),
        [WORD_HEIGHT] = dds->size.height,
        [WORD_WIDTH] = dds->size.width,
        [WORD_PITCH] = (uint32_t)snax_compress_size(dds->format, in_blocks ? dds->size : first_row),
        [WORD_MIP_COUNT] = dds->mip_count,
        [WORD_MARK] = dds->marked ? OUR_MARK : 0,
        [WORD_CONTENT] = dds->marked ? content_words[dds->content] : 0,
        [WORD_FORMAT_SIZE] = FORMAT_SIZE,
        [WORD_CAPS] = CAPS_TEXTURE | (dds->mip_count > 1 ? CAPS_COMPLEX | CAPS_MIPMAP : 0),
    };
    memcpy(words + WORD_FORMAT, format_words[dds->format], sizeof *format_words);
    for (size_t i = 0; i < WORD_COUNT; i++)
        store_le32(file + 4 * i, words[i]);
}

static bool find_format(snax_pixel_format *out, const uint32_t *stated)
{
    for (snax_pixel_format format = 0; format < SNAX_PIXELS_COUNT; format++) {
        const uint32_t *ours = format_words[format];
        /* Beside a four-letter code, other programs leave all sorts in the remaining words. */
        if (stated[0] & FORMAT_FOURCC ? ours[1] && stated[1] == ours[1] : !memcmp(stated, ours, sizeof *format_words)) {
            *out = format;
            return true;
        }
    }
    return false;
}

const char *snax_dds_read_header(snax_dds *out, snax_bytes file)
{
    static const char truncated[] = "the DDS file is truncated; build or copy it again";

    if (file.len < 4 || load_le32(file.data) != MAGIC)
        return "this is not a DDS file; name one that the texture builder wrote";
    if (file.len < HEADER_SIZE)
        return truncated;
    uint32_t words[WORD_COUNT];
    for (size_t i = 0; i < WORD_COUNT; i++)
        words[i] = load_le32(file.data + 4 * i);

    *out = (snax_dds){
        .size = {words[WORD_WIDTH], words[WORD_HEIGHT]},
        .mip_count = words[WORD_MIP_COUNT] ? words[WORD_MIP_COUNT] : 1,
        .marked = words[WORD_MARK] == OUR_MARK,
        .content = words[WORD_CONTENT] & CONTENT_SRGB      ? SNAX_CONTENT_COLOR
                   : words[WORD_CONTENT] & CONTENT_NORMALS ? SNAX_CONTENT_NORMALS
                                                           : SNAX_CONTENT_DATA,
    };
    if (words[WORD_SIZE] != HEADER_SIZE - 4 || out->size.width == 0 || out->size.width > SNAX_IMAGE_MAX_SIDE ||
        out->size.height == 0 || out->size.height > SNAX_IMAGE_MAX_SIDE ||
        out->mip_count > snax_mips_full_count(out->size))
        return "the DDS header is damaged: its size or mip count is impossible; build or copy the file again";
    if (!find_format(&out->format, words + WORD_FORMAT) || words[WORD_CAPS2] & CAPS2_CUBE_OR_VOLUME)
        return "this kind of DDS is not one that SNAX writes (2D; DXT1, DXT5 or RGBA8); try `oiiotool --info -v`";
    return file.len < snax_dds_level_offset(out, out->mip_count) ? truncated : NULL;
}
