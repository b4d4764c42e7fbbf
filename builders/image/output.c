#include "image/output.h"

#include "common/param.h"
#include "image/container/packed.h"
#include "image/encode/compress.h"
#include "image/pixels/half.h"
#include "image/pixels/srgb.h"
#include "image/plain.h"
#include "image/process/cube.h"

#include <stdlib.h>
#include <string.h>

enum { MEGABYTE = 1000000, COSTLY_PIXELS = 1024 * 1024 };

static snax_picture prepare(snax_job *job, snax_image *image, unsigned faces, const char *kind)
{
    snax_picture out = {
        .image = image, .faces = faces, .content = snax_output_content(kind), .is_ui = strcmp(kind, "ui") == 0};
    const snax_pixel_format *format = snax_output_format(job);
    if (out.content == SNAX_CONTENT_COLOR && format && format->channels < 3) {
        snax_job_warn(job, "not-color",
                      "format %s holds plain numbers, so graphics cards will not read the image as colour; set kind "
                      "to data, or use auto",
                      format->name);
        out.content = SNAX_CONTENT_DATA;
    }
    if (snax_job_param_bool(job, "flip-green"))
        snax_image_flip_green(image);

    /* Floats that are not light are numbers, which must not be bent to sRGB. */
    bool is_numbers = image->radiant && out.content != SNAX_CONTENT_COLOR;
    if (is_numbers) {
        image->radiant = false;
        snax_light_round(image->pixels, image->precise, snax_image_pixel_count(image), false);
    }
    out.survey = snax_survey_image(image);
    out.wants_floats = is_numbers || out.survey.most > SNAX_NEARLY_WHITE;

    if (out.content == SNAX_CONTENT_NORMALS) {
        if (out.survey.no_blue && !out.survey.no_green)
            snax_image_derive_blue(image);
        out.normals = snax_survey_normals(image);
    }
    return out;
}

/* Whether a format of so many channels keeps the picture's red, green and blue. */
static bool keeps_colors(const snax_picture *source, unsigned channels)
{
    const snax_survey *survey = &source->survey;
    if (channels == 1)
        return survey->grey || (survey->no_green && survey->no_blue);
    if (channels > 2 || survey->grey || survey->no_blue)
        return true;
    return (source->content == SNAX_CONTENT_NORMALS ? source->normals : snax_survey_normals(source->image)) ==
           SNAX_NORMALS_TANGENT;
}

static void warn_of_losses(snax_job *job, const snax_picture *source, const snax_pixel_format *format)
{
    const snax_survey *survey = &source->survey;
    if (source->normals == SNAX_NORMALS_NONE)
        snax_job_warn(job, "not-a-normal-map",
                      "the image is built as a normal map but %s; convert it to one, or set kind to %s",
                      survey->grey ? "is grey, like a bump map" : "does not have the colours of one",
                      survey->grey ? "data" : "color or data");
    if (!survey->opaque && format->channels < 4)
        snax_job_warn(job, "alpha-dropped",
                      "the image has transparency, which format %s drops; use auto or bc7, or save it without alpha",
                      format->name);
    if (!keeps_colors(source, format->channels))
        snax_job_warn(job, "channels-dropped", "the image uses %s, which format %s drops; use auto or bc7",
                      format->channels == 1 ? "green or blue" : "blue", format->name);
    if (survey->has_nan)
        snax_job_warn(job, "range-clipped",
                      "the image has values that are not numbers (NaN), which become 0; render it again");
    if (snax_pixel_format_has_halves(format)) {
        bool is_signed = format->coding == SNAX_CODING_HALF;
        if (survey->most > SNAX_HALF_MAX || (is_signed && survey->least < -SNAX_HALF_MAX))
            snax_job_warn(job, "range-clipped",
                          "the image has values past 65504, the most that %s holds; lower its exposure", format->name);
        /* Lossy OpenEXR files and sharpening leave light a little below zero, which is no loss. */
        else if (!is_signed && survey->least < (source->content == SNAX_CONTENT_COLOR ? -0.01F * survey->most : 0))
            snax_job_warn(job, "range-clipped",
                          "the image has values down to %.3g, which format bc6h makes 0; use rgba16f",
                          (double)survey->least);
    } else if (source->wants_floats && (survey->most > SNAX_NEARLY_WHITE || survey->least < 0)) {
        snax_job_warn(job, "range-clipped",
                      "the image has values brighter than white or below zero, which format %s clips; use rgba16f, in "
                      "dds or ktx2",
                      format->name);
    }
}

static void warn_of_size(snax_job *job, const snax_choice *choice)
{
    const snax_texture_file *texture = &choice->texture;
    snax_extent size = texture->size;
    if (texture->format.coding == SNAX_CODING_UASTC && !snax_pixel_format_suits(&texture->format, size))
        snax_job_warn(
            job, "not-whole-blocks",
            "the texture is %ux%u pixels, and glTF and WebGL take uastc only with sides that are multiples of "
            "4; resize it, or set fit to scale or pad",
            size.width, size.height);
    if (!choice->is_unfit || (size_t)size.width * size.height * texture->faces <= COSTLY_PIXELS)
        return;
    double costs[2] = {0};
    for (unsigned i = 0; i < texture->mip_count; i++) {
        costs[0] += (double)snax_texture_level_size(texture, i) * texture->faces / MEGABYTE;
        costs[1] +=
            (double)snax_pixel_format_size(choice->compression, snax_mips_extent(size, i)) * texture->faces / MEGABYTE;
    }
    snax_job_warn(
        job, "not-whole-blocks",
        "the texture is %ux%u pixels, and a side that is no multiple of 4 leaves it uncompressed: %.1f MB of %s, "
        "not %.1f MB of %s; resize it, or set fit to scale or pad",
        size.width, size.height, costs[0], texture->format.name, costs[1], choice->compression->name);
}

static int out_of_memory(snax_job *job)
{
    return snax_job_fail(job, SNAX_ENOMEM, "memory",
                         "not enough memory to build the texture; allow more, or scale the image down");
}

static snax_quality quality_of(const snax_job *job)
{
    return snax_quality_named(snax_job_param(job, "quality"));
}

/* Puts levels of twice and four times the size before those that there are. */
static int enlarge(snax_mips *mips, snax_image larger[2], unsigned count)
{
    snax_image top = {
        .width = mips->levels[0].width, .height = mips->levels[0].height, .pixels = mips->levels[0].pixels};
    memmove(mips->levels + 2, mips->levels, mips->count * sizeof *mips->levels);
    mips->count = count;
    for (unsigned i = 0; i < 2; i++) {
        uint32_t times = SNAX_ENLARGEMENT >> i;
        if (snax_image_extend(&larger[i], &top, (snax_extent){times * top.width, times * top.height}, times) < 0)
            return SNAX_ENOMEM;
        mips->levels[i] = larger[i];
    }
    return 0;
}

/* Tries auto's choice on each face, and changes it if that would spoil one. */
static int keep_colors(snax_choice *choice, snax_job *job, const char *name, const snax_mips *faces)
{
    snax_texture_file *texture = &choice->texture;
    snax_paint paint = SNAX_PAINT_PIXELS;
    int spoiled = choice->is_exact;
    for (unsigned i = 0; i < texture->faces && spoiled == 0 && texture->format.block_width > 1; i++) {
        paint = snax_choice_paint(job, choice, &faces[i].levels[0]);
        if (paint == SNAX_PAINT_BLENDED)
            continue;
        snax_tiles tiles;
        snax_tiles_open(&tiles, job, name, texture);
        spoiled = snax_is_spoiled(job, &faces[i].levels[0], &tiles, i, quality_of(job));
        snax_tiles_close(&tiles);
    }
    /* The insides of swatches survive anyway. */
    if (spoiled > 0 && !snax_choose_exact(choice, job) && paint == SNAX_PAINT_PIXELS && texture->format.block_width > 1)
        snax_job_warn(job, "colors-changed",
                      "the image looks like pixel art, whose colours %s changes, and is too large to enlarge; set "
                      "exact to rgba8 to keep them, or to off",
                      texture->format.name);
    return spoiled < 0 ? spoiled : 0;
}

static int compress_face(unsigned char *file, snax_job *job, const snax_texture_file *texture, unsigned face,
                         snax_mips mips, snax_tiles *tiles)
{
    snax_texture_file part = *texture;
    for (unsigned i = 0; i < part.mip_count; i++)
        part.offsets[i] = snax_texture_face_offset(texture, i, face);
    snax_image larger[2] = {{0}};
    int rc = texture->size.width > mips.levels[0].width ? enlarge(&mips, larger, part.mip_count) : 0;
    if (rc == 0)
        rc = snax_compress(file, job, &part, &mips, quality_of(job), tiles, face);
    free(larger[0].pixels);
    free(larger[1].pixels);
    return rc;
}

static int emit_levels(snax_job *job, const char *name, snax_texture_file *texture, snax_mips *faces)
{
    const snax_texture_container *container = snax_container_named(snax_job_param(job, "container"));
    container->lay_out(texture);
    unsigned char *file = calloc(texture->len, 1);
    int rc = file ? 0 : SNAX_ENOMEM;
    snax_tiles tiles;
    snax_tiles_open(&tiles, job, name, texture);
    for (unsigned i = 0; rc == 0 && i < texture->faces; i++) {
        rc = compress_face(file, job, texture, i, faces[i], &tiles);
        free(faces[i].storage); /* its pages can then serve the file */
        faces[i].storage = NULL;
    }
    if (rc == 0 && texture->format.coding == SNAX_CODING_UASTC)
        rc = snax_texture_pack(&file, job, texture, quality_of(job));
    if (rc == 0)
        container->write_header(file, texture);
    rc = rc == 0 ? snax_job_emit(job, name, (snax_bytes){file, texture->len}) : out_of_memory(job);
    if (rc == 0)
        snax_tiles_keep(&tiles, job, name);
    snax_tiles_close(&tiles);
    free(file);
    return rc;
}

static int emit_faces(snax_job *job, const char *name, snax_choice *choice, const snax_image *image,
                      const snax_mips_recipe *recipe)
{
    snax_mips faces[SNAX_CUBE_FACES] = {0};
    snax_image padded = {0};
    unsigned count = choice->texture.faces;
    int rc = choice->is_padded ? snax_image_extend(&padded, image, recipe->top, 1) : 0;
    for (unsigned i = 0; rc == 0 && i < count; i++) {
        snax_image face = choice->is_padded ? padded : snax_image_part(image, i, count);
        rc = snax_mips_make(&faces[i], &face, recipe);
    }
    if (rc == 0)
        rc = keep_colors(choice, job, name, faces);
    rc = rc < 0 ? out_of_memory(job) : emit_levels(job, name, &choice->texture, faces);
    for (unsigned i = 0; i < count; i++)
        free(faces[i].storage);
    free(padded.pixels);
    free(padded.precise);
    return rc;
}

int snax_output_texture(snax_job *job, const char *name, snax_image *image, unsigned faces, const char *kind,
                        unsigned most_levels, snax_bytes original)
{
    int rc = snax_output_check_params(job, snax_output_content(kind));
    if (rc < 0)
        return rc;
    snax_picture source = prepare(job, image, faces, kind);
    snax_choice choice = snax_choose(job, &source);
    snax_texture_file *texture = &choice.texture;
    if (texture->mip_count > most_levels)
        texture->mip_count = most_levels;
    if ((rc = snax_plain_check_picture(job, &source.survey, texture->size)) < 0)
        return rc;
    warn_of_losses(job, &source, &texture->format);
    warn_of_size(job, &choice);

    snax_mips_recipe recipe = {
        .content = texture->content,
        .top = texture->size,
        .count = texture->mip_count,
        .job = job,
        .alpha_cutoff = source.survey.opaque ? 0 : (float)snax_job_param_number(job, "alpha-coverage"),
        .premultiply = texture->premultiplied && !source.survey.opaque,
        .halves = snax_pixel_format_has_halves(&texture->format),
        .shorts = texture->format.coding == SNAX_CODING_UNORM16,
    };
    bool has_fringe = texture->content == SNAX_CONTENT_COLOR && !source.survey.opaque && !recipe.premultiply;
    bool removes_matte = texture->format.channels == 4 && !snax_job_param_bool(job, "keep-matte");
    for (unsigned i = 0; i < faces && has_fringe; i++) {
        snax_image face = snax_image_part(image, i, faces);
        if ((snax_job_param_bool(job, "bleed") && snax_image_bleed(&face) < 0) ||
            (removes_matte && snax_image_remove_matte(&face) < 0))
            return out_of_memory(job);
    }
    /* First, so that the mips show what the top level shows. Premultiplied colour is meant to be seen on black. */
    if (!source.survey.opaque && texture->format.channels < 4 && !recipe.premultiply)
        snax_image_make_opaque(image);

    name = snax_job_format(job, "%s.%s", name, snax_job_param(job, "container"));
    if (!snax_plain_is_wanted(job))
        return emit_faces(job, name, &choice, image, &recipe);
    if (snax_job_param_bool(job, "flip-green") || (source.content == SNAX_CONTENT_NORMALS && source.survey.no_blue))
        original.len = 0;
    rc = snax_plain_emit(job, name, image, recipe, source.is_ui, original);
    return rc == SNAX_ENOMEM ? out_of_memory(job) : rc;
}

void snax_output_reserve(snax_job *job, snax_image_outline outline)
{
    enum { USUAL = 8, IN_FLOATS = 23 }; /* bytes a pixel */
    const snax_pixel_format *format = snax_output_format(job);
    double most = snax_job_param_number(job, "max-size");
    bool is_scaled = most > 0 && (outline.size.width > most || outline.size.height > most);
    bool gives_halves =
        format ? snax_pixel_format_has_halves(format) || format->coding == SNAX_CODING_UNORM16 : outline.bits > 16;
    is_scaled = is_scaled || (snax_output_scales_to_blocks(job) && (outline.size.width | outline.size.height) % 4 != 0);
    size_t pixels = (size_t)outline.size.width * outline.size.height;
    size_t each = (is_scaled || gives_halves ? IN_FLOATS : USUAL) + snax_plain_pixel_need(job, outline.bits);
    /* Padding makes a copy. */
    size_t copies = snax_param_is(job, "fit", "pad") && (outline.size.width | outline.size.height) % 4 != 0 ? 2 : 1;
    snax_job_reserve(job, copies * snax_image_decoding_need(outline) + pixels * each);
}
