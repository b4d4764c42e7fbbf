#include "model/import.h"

#include "blend/blend.h"
#include "blend/file.h"
#include "model/archive.h"
#include "model/assimp.h"
#include "model/find_texture.h"
#include "model/text.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    int (*prepare)(snax_model_file *file);
} FORMATS[] = {
    [SNAX_FORMAT_COLLADA] = {"COLLADA", snax_model_prepare_collada},
    [SNAX_FORMAT_FBX] = {"FBX", snax_model_prepare_fbx},
    [SNAX_FORMAT_GLTF] = {"glTF", snax_model_prepare_gltf},
    [SNAX_FORMAT_OBJ] = {"OBJ", snax_model_prepare_obj},
    [SNAX_FORMAT_BLEND] = {"Blender", NULL},
};

static const char *title(const snax_model_file *file)
{
    const char *format = FORMATS[file->format].name;
    return file->part ? snax_job_format(file->job, "%s file that it refers to, \"%s\",", format, file->part)
                      : snax_job_format(file->job, "%s file", format);
}

int snax_model_fail_truncated(const snax_model_file *file, const char *evidence)
{
    snax_job_fail(file->job, SNAX_EINPUT, "truncated", "the %s is cut short: %s; copy or export it again", title(file),
                  evidence);
    return SNAX_EINPUT;
}

int snax_model_fail_damaged(const snax_model_file *file, const char *evidence)
{
    snax_job_fail(file->job, SNAX_EINPUT, "damaged", "the %s is damaged: %s; export it again", title(file),
                  snax_model_clean_name(file->job, evidence));
    return SNAX_EINPUT;
}

/* Whether this is the first time. */
static bool note_guess(const snax_model_file *file, const char *source)
{
    for (const snax_model_guess *guess = *file->guesses; guess; guess = guess->next)
        if (strcmp(guess->source, source) == 0)
            return false;
    snax_model_guess *added = snax_job_alloc(file->job, 1, sizeof *added);
    if (added) {
        *added = (snax_model_guess){source, *file->guesses};
        *file->guesses = added;
    }
    return true;
}

int snax_model_find_side_file(const char **out, const snax_model_file *file, const char *holder, const char *name)
{
    snax_job *job = file->job;
    snax_model_sought sought = {.path = snax_model_tidy_path(job, snax_model_clean_name(job, name)),
                                .holder = holder,
                                .model = file->input->source,
                                .is_uri = file->format == SNAX_FORMAT_COLLADA || file->format == SNAX_FORMAT_FBX ||
                                          file->format == SNAX_FORMAT_GLTF};
    snax_model_found found;
    int rc = snax_model_search(&found, job, &sought);
    if (rc < 0)
        return rc;
    if (found.tie)
        snax_job_warn(job, "ambiguous-file", "\"%s\" could be %s, so none is used; put the right one where it says",
                      sought.path, found.tie);
    else if (found.is_guess && note_guess(file, found.path))
        snax_job_warn(job, "guessed-file", "\"%s\" is not there, so \"%s\" is used; move it there, or export again",
                      sought.path, found.path);
    *out = found.path;
    return found.path ? 0 : SNAX_ENOTFOUND;
}

int snax_model_read_beside(snax_bytes *out, const snax_model_file *file, const char *name)
{
    const char *source;
    int rc = snax_model_find_side_file(&source, file, file->input->source, name);
    return rc < 0 ? rc : snax_job_read(out, file->job, source);
}

static bool has_extension(const snax_model_file *file, const char *extension)
{
    const char *dot = strrchr(file->input->path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

/* True as well for a file that ends partway through the magic. */
static bool has_magic(snax_bytes bytes, const char *magic)
{
    return bytes.len > 0 && memcmp(bytes.data, magic, bytes.len < strlen(magic) ? bytes.len : strlen(magic)) == 0;
}

/* Content decides, because files get renamed. Only OBJ and a compressed .blend have nothing to be known by. */
static int identify(snax_model_file *file)
{
    if (has_magic(file->bytes, SNAX_FBX_MAGIC) || has_magic(file->bytes, SNAX_GLB_MAGIC)) {
        file->format = file->bytes.data[0] == SNAX_GLB_MAGIC[0] ? SNAX_FORMAT_GLTF : SNAX_FORMAT_FBX;
        return 0;
    }
    if (snax_model_starts_with(file->bytes, "BLENDER") ||
        (has_extension(file, "blend") && snax_blend_has_magic(file->bytes))) {
        file->format = SNAX_FORMAT_BLEND;
        return 0;
    }
    snax_bytes text;
    int rc = snax_model_decode_text(&text, file->job, file->bytes);
    if (rc < 0)
        return rc;
    const char *start = (const char *)text.data + strspn((const char *)text.data, " \t\r\n");
    if (start == (const char *)text.data + text.len)
        return snax_job_fail(file->job, SNAX_EINPUT, "empty", "the file is empty; export it again, or delete it");

    file->text = text;
    if (*start == '<')
        file->format = SNAX_FORMAT_COLLADA;
    else if (*start == '{')
        file->format = SNAX_FORMAT_GLTF;
    else if (strncmp(start, "; FBX", strlen("; FBX")) == 0 || strstr(start, "FBXHeaderExtension:"))
        file->format = SNAX_FORMAT_FBX;
    else if (has_extension(file, "obj"))
        file->format = SNAX_FORMAT_OBJ;
    else
        return snax_job_fail(
            file->job, SNAX_EINPUT, "not-a-model",
            "is not a COLLADA, FBX, OBJ, glTF or Blender file; export it as one, or exclude it in the graph");
    return 0;
}

int snax_model_import(snax_model_scene *out, snax_job *job, size_t index, unsigned outputs)
{
    snax_model_guess *guesses = NULL;
    snax_model_file file = {.job = job, .outputs = outputs, .input = snax_job_input(job, index), .guesses = &guesses};
    int rc;

    *out = (snax_model_scene){.to_standard = SNAX_AFFINE_IDENTITY};
    if ((rc = snax_job_read_input(&file.bytes, job, index)) < 0 ||
        (snax_model_starts_with(file.bytes, SNAX_ZIP_MAGIC) && (rc = snax_model_open_archive(&file)) < 0) ||
        (rc = identify(&file)) < 0)
        return rc;
    if (file.format == SNAX_FORMAT_BLEND)
        return snax_blend_read(out, &file);
    return (rc = FORMATS[file.format].prepare(&file)) < 0 ? rc : snax_assimp_read(out, &file);
}
