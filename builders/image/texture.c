/* The texture builder: decode, plan, make mips, compress, emit. Only this file knows about jobs. */
#include "texture.h"

#include "compress.h"
#include "dds.h"
#include "decoder.h"
#include "kind.h"
#include "mips.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const snax_param params[] = {
    {.name = "kind",
     .type = SNAX_PARAM_CHOICE,
     .fallback = "auto",
     .choices = "auto|color|normal|data|ui",
     .help = "what the pixels are: sRGB colour, a normal map, plain numbers, or interface art that must stay crisp; "
             "auto is color, unless the name is like a.normal.png or a.data.png"},
    {.name = "format",
     .type = SNAX_PARAM_CHOICE,
     .fallback = "auto",
     .choices = "auto|bc1|bc3|rgba8",
     .help = "auto is bc1 if opaque, else bc3; but rgba8 for ui, or when a side is not a multiple of 4"},
    {.name = "max-size",
     .type = SNAX_PARAM_INT,
     .fallback = "16384",
     .min = 1,
     .max = SNAX_IMAGE_MAX_SIDE,
     .help = "scale down until no side is longer than this many pixels"},
    {.name = "mips", .type = SNAX_PARAM_BOOL, .fallback = "true", .help = "write every mip level, down to 1x1"},
    {0},
};

static bool param_is(const snax_job *job, const char *name, const char *value)
{
    return strcmp(snax_job_param(job, name), value) == 0;
}

static snax_image_content choose_content(const snax_job *job, const snax_input *input)
{
    const char *kind = snax_texture_kind(snax_job_param(job, "kind"), input->path);
    if (strcmp(kind, "normal") == 0)
        return SNAX_CONTENT_NORMALS;
    return strcmp(kind, "data") == 0 ? SNAX_CONTENT_DATA : SNAX_CONTENT_COLOR;
}

static bool fills_blocks(snax_extent size, snax_pixel_format format)
{
    uint32_t side = snax_pixel_layouts[format].block_side;
    return size.width % side == 0 && size.height % side == 0;
}

static snax_pixel_format choose_format(const snax_job *job, snax_extent size, bool opaque)
{
    for (snax_pixel_format format = 0; format < SNAX_PIXELS_COUNT; format++)
        if (param_is(job, "format", snax_pixel_layouts[format].name))
            return format;
    snax_pixel_format compressed = opaque ? SNAX_PIXELS_BC1 : SNAX_PIXELS_BC3;
    /* Direct3D 11 refuses a compressed texture whose top level is not whole blocks. */
    return fills_blocks(size, compressed) && !param_is(job, "kind", "ui") ? compressed : SNAX_PIXELS_RGBA8;
}

static snax_dds plan_texture(const snax_job *job, const snax_input *input, snax_extent source, bool opaque)
{
    /* Scaling keeps to whole blocks, or max-size could cost a texture its compression and make it bigger. */
    snax_pixel_format unscaled = choose_format(job, source, opaque);
    uint32_t step = fills_blocks(source, unscaled) ? snax_pixel_layouts[unscaled].block_side : 1;
    snax_extent size = snax_mips_fit(source, (uint32_t)snax_job_param_number(job, "max-size"), step);
    return (snax_dds){
        .size = size,
        .mip_count = snax_job_param_bool(job, "mips") ? snax_mips_full_count(size) : 1,
        .format = choose_format(job, size, opaque),
        .marked = true,
        .content = choose_content(job, input),
    };
}

static int emit_dds(snax_job *job, const char *name, const snax_dds *dds, const snax_mips *mips)
{
    size_t size = snax_dds_level_offset(dds, dds->mip_count);
    unsigned char *file = snax_job_alloc(job, size, 1);
    if (!file)
        return SNAX_ENOMEM;
    snax_dds_write_header(file, dds);
    for (unsigned i = 0; i < mips->count; i++)
        snax_compress(file + snax_dds_level_offset(dds, i), dds->format, &mips->levels[i]);
    return snax_job_emit(job, snax_job_format(job, "%s.dds", name), (snax_bytes){file, size});
}

static int convert(snax_job *job, const snax_input *input, snax_decoded *decoded)
{
    snax_image *image = &decoded->image;
    bool opaque = snax_image_alpha_is_all(image, 255);
    snax_dds dds = plan_texture(job, input, (snax_extent){image->width, image->height}, opaque);

    if (dds.content == SNAX_CONTENT_COLOR && snax_image_to_srgb(decoded) < 0)
        return snax_job_fail(job, SNAX_ENOMEM, decoded->error.code, "%s", decoded->error.message);
    for (unsigned i = 0; i < decoded->warning_count; i++)
        snax_job_warn(job, decoded->warnings[i].code, "%s", decoded->warnings[i].message);
    if (!opaque && !snax_pixel_layouts[dds.format].has_alpha) {
        snax_job_warn(job, "alpha-dropped",
                      "the image has transparency, which format %s drops; use auto or bc3, or save it without alpha",
                      snax_pixel_layouts[dds.format].name);
        snax_image_make_opaque(image); /* first, so that the mips show what the top level shows */
    }

    snax_mips mips;
    int rc = snax_mips_make(&mips, image, dds.content, dds.size, dds.mip_count);
    if (rc < 0)
        snax_job_fail(job, rc, "memory", "not enough memory to make the mips; allow more, or scale the image down");
    else
        rc = emit_dds(job, input->name, &dds, &mips);
    snax_mips_free(&mips);
    return rc;
}

static int build_one(snax_job *job, size_t index)
{
    snax_bytes file;
    int rc = snax_job_read_input(&file, job, index);
    if (rc < 0)
        return rc;

    snax_decoded decoded;
    if ((rc = snax_image_decode(&decoded, file)) < 0)
        snax_job_fail(job, rc, decoded.error.code, "%s", decoded.error.message);
    else
        rc = convert(job, snax_job_input(job, index), &decoded);
    snax_decoded_free(&decoded);
    return rc;
}

static int build(snax_job *job)
{
    return snax_job_each_input(job, build_one);
}

static const char *libraries(void)
{
    static char versions[96];
    if (!*versions)
        snprintf(versions, sizeof versions, "libspng %s, libjpeg-turbo %s, stb_dxt %08x", snax_png_library_version(),
                 snax_jpeg_library_version(), snax_compress_fingerprint());
    return versions;
}

const snax_builder snax_texture_builder = {
    .name = "texture",
    .version = 1,
    .summary = "PNG, JPEG and TGA images to DDS textures with mips",
    .params = params,
    .libraries = libraries,
    .build = build,
    .output = "{name}.dds",
};
