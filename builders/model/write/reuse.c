/* A mesh that is as it was in the last job is not finished or written again. Its file is kept as a part, under a key of
 * all that the deferred steps, snax_model_make_lods and snax_model_write_mesh read of it. */
#include "model/write/write.h"

#include "common/param.h"

#include <string.h>

bool snax_model_reuses_meshes(snax_job *job, const snax_model_scene *scene)
{
    enum { MANY_MESHES = 16, MANY_CORNERS = 30000 }; /* with fewer, keeping parts costs about what it could save */
    size_t corners = 0;
    SNAX_EACH_OF (mesh, scene->meshes, scene->mesh_count)
        corners += mesh->index_count;
    /* A compact mesh's grid depends on its finished neighbours, and a shadow is made of a finished mesh. */
    return (scene->mesh_count >= MANY_MESHES || corners >= MANY_CORNERS) &&
           !snax_param_is(job, "precision", "compact") && !snax_job_param_bool(job, "shadow");
}

static snax_bytes block(const void *items, size_t count, size_t size)
{
    return (snax_bytes){items, items ? count * size : 0};
}

static snax_bytes text(const char *text)
{
    return block(text, text ? strlen(text) + 1 : 0, 1);
}

static snax_key extend(snax_key key, snax_bytes a, snax_bytes b, snax_bytes c)
{
    return snax_job_key((snax_bytes[]){block(&key, 1, sizeof key), a, b, c}, 4);
}

static snax_key key_of(const snax_model_mesh *mesh)
{
    const size_t count = mesh->vertex_count;
    const size_t kind[] = {mesh->uv_sets, mesh->color_sets, mesh->faceted, mesh->is_textured, mesh->morph_count};
    const snax_bytes pieces[] = {
        block(kind, 1, sizeof kind),
        block(mesh->vertices, count, snax_model_vertex_size(mesh)),
        block(mesh->indices, mesh->index_count, sizeof *mesh->indices),
        block(mesh->quads, mesh->index_count / 3, sizeof *mesh->quads),
        block(mesh->parts, mesh->part_count, sizeof *mesh->parts),
        block(mesh->tangent_sets, mesh->part_count, sizeof *mesh->tangent_sets),
        block(mesh->bindings, count, sizeof *mesh->bindings),
    };
    snax_key key = snax_job_key(pieces, sizeof pieces / sizeof *pieces);
    SNAX_EACH_OF (morph, mesh->morphs, mesh->morph_count)
        key = extend(key, text(morph->name), block(morph->positions, count, 3 * sizeof(float)),
                     block(morph->normals, count, 3 * sizeof(float)));
    SNAX_EACH_OF (property, mesh->properties.items, mesh->properties.count)
        key = extend(key, text(property->name), block(&property->type, 1, sizeof property->type),
                     property->type == SNAX_MODEL_TEXT
                         ? text(property->text)
                         : block(property->numbers, property->type == SNAX_MODEL_BOOL ? 1 : property->count,
                                 sizeof *property->numbers));
    return key;
}

typedef struct {
    snax_key *keys;
    const snax_model_mesh *meshes;
} keying;

static void make_key(void *context, size_t index)
{
    const keying *all = context;
    if (all->meshes[index].is_deferred)
        all->keys[index] = key_of(&all->meshes[index]);
}

snax_key *snax_model_key_meshes(snax_job *job, const snax_model_scene *scene)
{
    keying all = {snax_job_alloc(job, scene->mesh_count, sizeof *all.keys), scene->meshes};
    if (all.keys)
        snax_job_parallel(job, scene->mesh_count, make_key, &all);
    return all.keys;
}

int snax_model_emit_mesh_again(snax_job *job, const char *name, snax_model_mesh *mesh, snax_key key)
{
    int rc = snax_job_emit_again(job, name, key);
    if (rc < 0)
        return rc;
    bool *in_use = snax_job_alloc(job, mesh->vertex_count, sizeof *in_use);
    for (size_t i = 0, count = mesh->index_count; in_use && i < count; i++)
        in_use[mesh->indices[i]] = true;
    mesh->in_use = in_use;
    return in_use ? 0 : SNAX_ENOMEM;
}
