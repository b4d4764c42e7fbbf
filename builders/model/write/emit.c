#include "model/write/write.h"

#include "common/file_name.h"
#include "common/param.h"
#include "model/process/finish.h"
#include "model/process/steps.h"
#include "model/scene/text.h"
#include "model/search/search.h"

#include <string.h>

typedef struct {
    snax_job *job;
    const char *folder, *scene_name; /* as emitted */
    snax_model_scene *scene;
    snax_model_layout layout;
    /* Both are NULL unless it is compact. */
    const snax_model_grids *grids;
    const snax_model_tolerance *tolerances;
    snax_key *keys; /* to keep each mesh by, or zeros; NULL if none is kept */
} emitter;

static const char *output_name(const emitter *e, const char *file)
{
    return snax_job_format(e->job, "%s/%s", e->folder, file);
}

/* Replaces the name of the scene's neighbour by the path to where the graph puts it, if that can be told. */
static int refer(const emitter *e, const char **file, const char *sibling)
{
    snax_referent referent;
    int rc =
        snax_job_refer(&referent, e->job,
                       &(snax_reference){.from = e->scene_name, .output = output_name(e, *file), .sibling = sibling});
    if (rc == 0 && referent.path)
        *file = referent.path;
    return rc == SNAX_ENOTFOUND ? 0 : rc;
}

static int finish(emitter *e)
{
    if (!snax_model_reuses_meshes(e->job, e->scene))
        return snax_model_finish(e->job, e->scene, SNAX_MODEL_ALL_ATTRIBUTES);
    int rc = snax_model_finish_deferring(e->job, e->scene);
    return rc < 0 || (e->keys = snax_model_key_meshes(e->job, e->scene)) ? rc : SNAX_ENOMEM;
}

static int choose_precision(emitter *e)
{
    if (!snax_param_is(e->job, "precision", "compact"))
        return 0;
    if ((e->tolerances = snax_model_measure_tolerances(e->job, e->scene)))
        e->grids = snax_model_choose_grids(e->job, e->scene, e->tolerances, snax_job_param_number(e->job, "scale"));
    return e->grids ? 0 : SNAX_ENOMEM;
}

static int emit_mesh(const emitter *e, const char **file, const snax_model_mesh *mesh, bool shaded, size_t index)
{
    int rc = snax_model_write_mesh(e->job, output_name(e, *file), mesh, shaded, e->grids ? &e->grids[index] : NULL);
    if (rc == 0 && e->keys && memcmp(&e->keys[index], &(snax_key){{0}}, sizeof(snax_key)) != 0)
        snax_job_keep_output(e->job, e->keys[index]);
    return rc < 0 ? rc : refer(e, file, NULL);
}

/* Emits the deferred meshes that the last job made, and finishes the others. */
static int reuse_meshes(const emitter *e, const char *const *files)
{
    snax_model_scene *scene = e->scene;
    bool *is_done = snax_job_alloc(e->job, scene->mesh_count, sizeof *is_done);
    if (!is_done)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < scene->mesh_count; i++) {
        snax_model_mesh *mesh = &scene->meshes[i];
        int rc = mesh->is_deferred ? snax_model_emit_mesh_again(e->job, output_name(e, files[i]), mesh, e->keys[i]) : 0;
        if (rc < 0 && rc != SNAX_ENOTFOUND)
            return rc;
        is_done[i] = rc == 0;
    }
    return snax_model_finish_meshes(e->job, scene, SNAX_MODEL_ALL_ATTRIBUTES, is_done);
}

static int emit_meshes(emitter *e)
{
    snax_model_mesh *meshes = e->scene->meshes, shadow;
    size_t count = e->scene->mesh_count, shadows = snax_job_param_bool(e->job, "shadow") ? count : 0;
    const char **files = snax_job_alloc(e->job, count + shadows, sizeof *files);
    if (!files)
        return SNAX_ENOMEM;
    /* Named together, since an artist may have called a mesh "box.shadow". */
    for (size_t i = 0; i < count; i++)
        files[i] = meshes[i].name;
    for (size_t i = 0; i < shadows; i++)
        files[count + i] = snax_job_format(e->job, "%s.shadow", *files[i] ? files[i] : "mesh");
    e->layout.mesh_files = files;
    e->layout.shadow_files = shadows > 0 ? files + count : NULL;

    int rc = snax_model_file_names(e->job, files, count + shadows, "mesh");
    if (rc == 0 && e->keys)
        rc = reuse_meshes(e, files);
    for (size_t i = 0; rc == 0 && i < count; i++)
        if (meshes[i].is_deferred)
            rc = refer(e, &files[i], NULL);
        else if ((rc = snax_model_make_lods(e->job, &meshes[i], (size_t)snax_job_param_number(e->job, "lods"))) == 0)
            rc = emit_mesh(e, &files[i], &meshes[i], true, i);
    for (size_t i = 0; rc == 0 && i < shadows; i++)
        if ((rc = snax_model_make_shadow(&shadow, e->job, &meshes[i])) == 0)
            rc = emit_mesh(e, &files[count + i], &shadow, false, i);
    return rc;
}

static int write_clip(const emitter *e, const char *name, snax_model_clip *clip)
{
    return e->tolerances ? snax_model_write_compact_clip(e->job, name, e->scene, clip, e->tolerances)
                         : snax_model_write_clip(e->job, name, e->scene, clip);
}

static int emit_clips(emitter *e)
{
    const snax_model_scene *scene = e->scene;
    const char **files = e->layout.clip_files = snax_job_alloc(e->job, scene->clip_count, sizeof *files);
    if (!files)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < scene->clip_count; i++)
        files[i] = scene->clips[i].name;
    int rc = snax_model_file_names(e->job, files, scene->clip_count, "anim");
    for (size_t i = 0; rc == 0 && i < scene->clip_count; i++)
        if ((rc = write_clip(e, output_name(e, files[i]), &scene->clips[i])) == 0)
            rc = refer(e, &files[i], NULL);
    return rc;
}

static int refer_to_materials(emitter *e, const char *const *names, const char *builder)
{
    const char **files = e->layout.material_files = snax_job_alloc(e->job, e->scene->material_count, sizeof *files);
    int rc = files ? 0 : SNAX_ENOMEM;
    for (size_t i = 0; rc == 0 && i < e->scene->material_count; i++) {
        files[i] = names[i];
        rc = refer(e, &files[i], builder);
    }
    return rc;
}

int snax_model_emit_scene(snax_job *job, const snax_input *input, snax_model_scene *scene,
                          const char *const *material_files, const char *material_builder)
{
    emitter e = {
        .job = job,
        .folder = input->name,
        .scene_name = snax_job_format(job, "%s/%s.scene", input->name, snax_file_stem(job, input->path)),
        .scene = scene,
    };
    int rc;
    if ((rc = finish(&e)) < 0 || (rc = choose_precision(&e)) < 0 || (rc = emit_meshes(&e)) < 0 ||
        (rc = emit_clips(&e)) < 0 || (rc = refer_to_materials(&e, material_files, material_builder)) < 0 ||
        (rc = snax_model_refer_from_level(job, input, e.scene_name, material_builder ? "collada_to_scene" : "model",
                                          scene)) < 0)
        return rc;
    return snax_model_write_scene(job, e.scene_name, scene, &e.layout);
}
