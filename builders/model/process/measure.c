#include "model/process/finish.h"

#include "model/process/grid.h"

size_t snax_model_count_triangles(const snax_model_scene *scene)
{
    size_t triangles = 0;
    for (size_t i = 0; i < scene->node_count; i++)
        if (scene->nodes[i].mesh != SNAX_MODEL_NONE)
            triangles += scene->meshes[scene->nodes[i].mesh].index_count / 3 * (1 + scene->nodes[i].more_instances);
    return triangles;
}

snax_vec3 snax_model_place_vertex(const snax_model_scene *scene, const snax_affine *world, size_t index, size_t vertex,
                                  float step)
{
    const snax_model_node *node = &scene->nodes[index];
    const snax_model_mesh *mesh = &scene->meshes[node->mesh];
    const float *at = snax_model_vertex(mesh, vertex);
    snax_vec3 local = {snax_grid_round(at[0], step), snax_grid_round(at[1], step), snax_grid_round(at[2], step)},
              sum = {0};
    for (size_t i = 0; node->morph_weights && i < mesh->morph_count; i++)
        local = snax_vec3_add(
            local, snax_vec3_scale(snax_vec3_load(mesh->morphs[i].positions + 3 * vertex), node->morph_weights[i]));
    if (!node->skin)
        return snax_affine_point(&world[index], local);
    const snax_model_binding *binding = &mesh->bindings[vertex];
    for (size_t i = 0; i < SNAX_MODEL_INFLUENCES && binding->weights[i] > 0; i++) {
        const snax_model_joint *joint = &node->skin->joints[binding->joints[i]];
        snax_vec3 placed = snax_affine_point(&world[joint->node], snax_affine_point(&joint->inverse_bind, local));
        sum = snax_vec3_add(sum, snax_vec3_scale(placed, binding->weights[i]));
    }
    return sum;
}

snax_vec3 snax_model_place_normal(const snax_model_scene *scene, const snax_affine *world, size_t index, size_t vertex)
{
    const snax_model_node *node = &scene->nodes[index];
    const snax_model_mesh *mesh = &scene->meshes[node->mesh];
    snax_vec3 normal = snax_vec3_load(snax_model_vertex(mesh, vertex) + SNAX_VERTEX_NORMAL), sum = {0};
    for (size_t i = 0; node->morph_weights && i < mesh->morph_count; i++)
        if (mesh->morphs[i].normals)
            normal = snax_vec3_add(
                normal, snax_vec3_scale(snax_vec3_load(mesh->morphs[i].normals + 3 * vertex), node->morph_weights[i]));
    if (!node->skin)
        return snax_affine_normal(&world[index], normal);
    const snax_model_binding *binding = &mesh->bindings[vertex];
    for (size_t i = 0; i < SNAX_MODEL_INFLUENCES && binding->weights[i] > 0; i++) {
        const snax_model_joint *joint = &node->skin->joints[binding->joints[i]];
        snax_affine moved = snax_affine_multiply(&world[joint->node], &joint->inverse_bind);
        sum = snax_vec3_add(sum, snax_vec3_scale(snax_affine_normal(&moved, normal), binding->weights[i]));
    }
    return snax_vec3_unit(sum);
}

snax_affine *snax_model_place_nodes(snax_job *job, const snax_model_scene *scene)
{
    snax_affine *world = snax_job_alloc(job, scene->node_count, sizeof *world);
    for (size_t i = 0; world && i < scene->node_count; i++) {
        const snax_model_node *node = &scene->nodes[i];
        world[i] = node->parent == SNAX_MODEL_NONE ? node->transform
                                                   : snax_affine_multiply(&world[node->parent], &node->transform);
    }
    return world;
}

typedef struct {
    const snax_model_mesh *meshes;
    snax_bounds *boxes;
} boxing;

/* A number that is not finite spoils the box, as it must. */
static void measure_box(void *context, size_t index)
{
    const boxing *all = context;
    const snax_model_mesh *mesh = &all->meshes[index];
    snax_bounds box = SNAX_BOUNDS_EMPTY;
    float spoiled = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *at = snax_model_vertex(mesh, i);
        snax_bounds_include(&box, at);
        spoiled += (at[0] + at[1] + at[2]) * 0;
    }
    box.min[0] += spoiled;
    all->boxes[index] = box;
}

/* Rounding keeps order, so no point of a box is placed further out than one of its corners. */
static bool lies_within(const snax_bounds *bounds, const snax_bounds *box, const snax_affine *world)
{
    for (unsigned corner = 0; corner < 8; corner++) {
        float point[3];
        for (unsigned axis = 0; axis < 3; axis++)
            point[axis] = corner >> axis & 1 ? box->max[axis] : box->min[axis];
        snax_vec3_store(point, snax_affine_point(world, snax_vec3_load(point)));
        for (unsigned axis = 0; axis < 3; axis++)
            if (!(point[axis] >= bounds->min[axis] && point[axis] <= bounds->max[axis]))
                return false;
    }
    return true;
}

/* Places each vertex of an instance that may reach further than the others, as the box around a turned box is too
 * large. */
int snax_model_measure_bounds(snax_bounds *out, snax_job *job, const snax_model_scene *scene)
{
    const snax_affine *world = snax_model_place_nodes(job, scene);
    boxing all = {scene->meshes, snax_job_alloc(job, scene->mesh_count, sizeof *all.boxes)};
    if (!world || !all.boxes)
        return SNAX_ENOMEM;
    snax_job_parallel(job, scene->mesh_count, measure_box, &all);
    *out = scene->mesh_count > 0 ? SNAX_BOUNDS_EMPTY : (snax_bounds){0};
    for (size_t i = 0; i < scene->node_count; i++) {
        const snax_model_node *node = &scene->nodes[i];
        size_t mesh = node->mesh;
        if (mesh == SNAX_MODEL_NONE ||
            (!node->skin && !node->morph_weights && lies_within(out, &all.boxes[mesh], &world[i])))
            continue;
        for (size_t vertex = 0; vertex < scene->meshes[mesh].vertex_count; vertex++) {
            float point[3];
            if (scene->meshes[mesh].in_use && !scene->meshes[mesh].in_use[vertex])
                continue;
            snax_vec3_store(point, snax_model_place_vertex(scene, world, i, vertex, 0));
            if (!isfinite(point[0]) || !isfinite(point[1]) || !isfinite(point[2]))
                return snax_job_fail(job, SNAX_EINPUT, "not-finite",
                                     "object \"%s\" is too large or too far away; reset its and its parents' scale",
                                     node->name);
            snax_bounds_include(out, point);
        }
    }
    for (int axis = 0; axis < 3; axis++) { /* whether 0 or -0 came first depends on the order of the vertices */
        out->min[axis] += 0.0F;
        out->max[axis] += 0.0F;
    }
    return 0;
}
