/* The three builders are one function that writes more or less, so their outputs cannot drift apart. */
#include "model/model.h"

#include "model/finish.h"
#include "model/import.h"
#include "model/losses.h"
#include "model/names.h"
#include "model/text.h"
#include "model/textures.h"
#include "model/write.h"

#include <assimp/version.h>
#include <libxml/parser.h>
#include <meshoptimizer.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { VERSION = 2 };

static const char *output_name(snax_job *job, const snax_input *input, const char *file)
{
    return snax_job_format(job, "%s/%s", input->name, file);
}

static const char *scene_file(snax_job *job, const snax_input *input)
{
    const char *name = snax_model_path_name(input->path), *dot = strrchr(name, '.');
    size_t stem = dot && dot != name ? (size_t)(dot - name) : strlen(name);
    return snax_job_format(job, "%.*s.scene", (int)stem, name);
}

static int name_materials(snax_model_layout *layout, snax_job *job, const snax_model_scene *scene)
{
    layout->material_files = snax_job_alloc(job, scene->material_count, sizeof *layout->material_files);
    if (!layout->material_files)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < scene->material_count; i++)
        layout->material_files[i] = scene->materials[i].name;
    return snax_model_file_names(job, layout->material_files, scene->material_count, "material");
}

static int name_meshes(snax_model_layout *layout, snax_job *job, const snax_model_scene *scene)
{
    layout->mesh_files = snax_job_alloc(job, scene->mesh_count, sizeof *layout->mesh_files);
    if (!layout->mesh_files)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < scene->mesh_count; i++)
        layout->mesh_files[i] = scene->meshes[i].name;
    return snax_model_file_names(job, layout->mesh_files, scene->mesh_count, "mesh");
}

static int write_clips(snax_job *job, const snax_input *input, const snax_model_scene *scene, snax_model_layout *layout)
{
    const char **files = layout->clip_files = snax_job_alloc(job, scene->clip_count, sizeof *files);
    if (!files)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < scene->clip_count; i++)
        files[i] = scene->clips[i].name;
    int rc = snax_model_file_names(job, files, scene->clip_count, "anim");
    for (size_t i = 0; rc == 0 && i < scene->clip_count; i++)
        rc = snax_model_write_clip(job, output_name(job, input, files[i]), scene, &scene->clips[i]);
    return rc;
}

static int write_geometry(snax_job *job, const snax_input *input, snax_model_scene *scene, snax_model_layout *layout)
{
    int rc;
    layout->scale = snax_job_param_number(job, "scale");
    layout->axes = snax_job_param(job, "axes");
    if ((rc = snax_model_finish(job, scene)) < 0 || (rc = name_meshes(layout, job, scene)) < 0 ||
        (rc = write_clips(job, input, scene, layout)) < 0)
        return rc;
    for (size_t i = 0; i < scene->mesh_count; i++)
        if ((rc = snax_model_write_mesh(job, output_name(job, input, layout->mesh_files[i]), &scene->meshes[i])) < 0)
            return rc;
    return snax_model_write_scene(job, output_name(job, input, scene_file(job, input)), scene, layout);
}

static int build_input(snax_job *job, size_t index, unsigned outputs)
{
    const snax_input *input = snax_job_input(job, index);
    snax_model_scene scene;
    snax_model_layout layout = {0};
    int rc;

    if ((rc = snax_model_import(&scene, job, index)) < 0 || (rc = name_materials(&layout, job, &scene)) < 0)
        return rc;
    if (outputs & SNAX_MODEL_SCENE && (rc = write_geometry(job, input, &scene, &layout)) < 0)
        return rc;
    if (outputs & SNAX_MODEL_MATERIALS &&
        (rc = snax_model_link_textures(job, input, &scene, layout.material_files)) < 0)
        return rc;
    for (size_t i = 0; outputs & SNAX_MODEL_MATERIALS && i < scene.material_count; i++) {
        const char *name = output_name(job, input, layout.material_files[i]);
        if ((rc = snax_model_write_material(job, name, &scene.materials[i])) < 0)
            return rc;
    }
    snax_model_warn_of_losses(job, &scene, outputs);
    return 0;
}

static int build_model(snax_job *job, size_t index)
{
    return build_input(job, index, SNAX_MODEL_MATERIALS | SNAX_MODEL_SCENE);
}

static int build_materials(snax_job *job, size_t index)
{
    return build_input(job, index, SNAX_MODEL_MATERIALS);
}

static int build_scene(snax_job *job, size_t index)
{
    return build_input(job, index, SNAX_MODEL_SCENE);
}

static int build_each_model(snax_job *job)
{
    return snax_job_each_input(job, build_model);
}

static int build_each_materials(snax_job *job)
{
    return snax_job_each_input(job, build_materials);
}

static int build_each_scene(snax_job *job)
{
    return snax_job_each_input(job, build_scene);
}

static const char *libraries(void)
{
    static char text[160];
    snprintf(text, sizeof text, "assimp %u.%u.%u, meshoptimizer %d.%d, libxml2 %s, jansson %s, utf8proc %s",
             aiGetVersionMajor(), aiGetVersionMinor(), aiGetVersionPatch(), MESHOPTIMIZER_VERSION / 1000,
             MESHOPTIMIZER_VERSION % 1000 / 10, xmlParserVersion, jansson_version_str(), utf8proc_version());
    return text;
}

static const snax_param SCENE_PARAMS[] = {
    SNAX_MODEL_PARAM_AXES, SNAX_MODEL_PARAM_SCALE, SNAX_MODEL_PARAM_MAX_TRIANGLES, SNAX_MODEL_PARAM_MAX_JOINTS, {0},
};

const snax_builder snax_model_builder = {
    .name = "model",
    .version = VERSION,
    .summary = "COLLADA, FBX, OBJ or glTF to a .scene, .mesh files and .material files",
    .params = SCENE_PARAMS,
    .output = "{name}/{stem}.scene",
    .libraries = libraries,
    .build = build_each_model,
};

const snax_builder snax_collada_to_material_builder = {
    .name = "collada_to_material",
    .version = VERSION,
    .summary = "a model's materials, each to a .material file",
    .libraries = libraries,
    .build = build_each_materials,
};

const snax_builder snax_collada_to_scene_builder = {
    .name = "collada_to_scene",
    .version = VERSION,
    .summary = "a model's hierarchy and geometry to a .scene and .mesh files",
    .params = SCENE_PARAMS,
    .output = "{name}/{stem}.scene",
    .libraries = libraries,
    .build = build_each_scene,
};
