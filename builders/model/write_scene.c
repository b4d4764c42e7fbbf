#include "model/write.h"

typedef struct {
    size_t triangles;
    snax_bounds bounds;
} totals;

/* Places every vertex of every instance, because the box around a turned box is too large. */
static int measure(totals *out, snax_job *job, const snax_model_scene *scene)
{
    *out = (totals){0};
    snax_affine *world = snax_job_alloc(job, scene->node_count, sizeof *world);
    if (!world)
        return SNAX_ENOMEM;
    snax_bounds bounds = SNAX_BOUNDS_EMPTY;
    for (size_t i = 0; i < scene->node_count; i++) {
        const snax_model_node *node = &scene->nodes[i];
        world[i] = node->parent == SNAX_MODEL_NONE ? node->transform
                                                   : snax_affine_multiply(&world[node->parent], &node->transform);
        if (node->mesh == SNAX_MODEL_NONE)
            continue;
        const snax_model_mesh *mesh = &scene->meshes[node->mesh];
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            float point[3];
            snax_vec3_store(point, snax_affine_point(&world[i], snax_vec3_load(snax_model_vertex(mesh, vertex))));
            if (!isfinite(point[0]) || !isfinite(point[1]) || !isfinite(point[2]))
                return snax_job_fail(job, SNAX_EINPUT, "not-finite",
                                     "object \"%s\" is too large or too far away; reset its and its parents' scale",
                                     node->name);
            snax_bounds_include(&bounds, point);
        }
        out->triangles += mesh->index_count / 3;
        out->bounds = bounds;
    }
    return 0;
}

static json_t *matrix_json(const snax_affine *transform)
{
    float columns[16] = {[15] = 1};
    for (size_t column = 0; column < 4; column++)
        snax_vec3_store(&columns[4 * column], snax_affine_column(transform, (int)column));
    return snax_model_json_floats(columns, 16);
}

static json_t *node_json(const snax_model_scene *scene, const snax_model_node *node)
{
    json_t *json = json_pack("{ss}", "name", node->name);
    if (node->parent != SNAX_MODEL_NONE)
        json = snax_model_json_set(json, "parent", json_integer((json_int_t)node->parent));
    if (node->mesh != SNAX_MODEL_NONE) {
        json_t *materials = json_array();
        for (size_t part = 0; part < scene->meshes[node->mesh].part_count; part++)
            materials = snax_model_json_append(materials, json_integer((json_int_t)node->materials[part]));
        json = snax_model_json_set(json, "mesh", json_integer((json_int_t)node->mesh));
        json = snax_model_json_set(json, "materials", materials);
    }
    return snax_model_json_set(json, "matrix", matrix_json(&node->transform));
}

static json_t *file_json(const char *name, const char *file)
{
    return json_pack("{ss ss}", "name", name, "file", file);
}

int snax_model_write_scene(snax_job *job, const char *name, const snax_model_scene *scene,
                           const snax_model_layout *layout)
{
    totals total;
    int rc = measure(&total, job, scene);
    if (rc < 0)
        return rc;

    json_t *materials = json_array(), *meshes = json_array(), *nodes = json_array();
    for (size_t i = 0; i < scene->material_count; i++)
        materials = snax_model_json_append(materials, file_json(scene->materials[i].name, layout->material_files[i]));
    for (size_t i = 0; i < scene->mesh_count; i++)
        meshes = snax_model_json_append(meshes, file_json(scene->meshes[i].name, layout->mesh_files[i]));
    for (size_t i = 0; i < scene->node_count; i++)
        nodes = snax_model_json_append(nodes, node_json(scene, &scene->nodes[i]));

    json_t *json = json_pack("{ss si}", "format", SNAX_SCENE_FORMAT, "version", SNAX_SCENE_VERSION);
    json = snax_model_json_set(json, "scale", snax_model_json_float((float)layout->scale));
    json = snax_model_json_set(json, "triangles", json_integer((json_int_t)total.triangles));
    json = snax_model_json_set(json, "bounds", snax_model_json_bounds(&total.bounds));
    json = snax_model_json_set(json, "materials", materials);
    json = snax_model_json_set(json, "meshes", meshes);
    json = snax_model_json_set(json, "nodes", nodes);
    return snax_model_emit_json(job, name, json);
}
