/* The change of units and axes goes into every vertex and transform, rather than into a node above them all, so
 * that a mesh or a branch of the scene is right when a game uses it alone. */
#include "model/steps.h"

static int fail_not_finite(snax_job *job, const char *what, const char *name)
{
    return snax_job_fail(job, SNAX_EINPUT, "not-finite",
                         "%s \"%s\" is infinite or not a number; repair or delete it, and export again", what, name);
}

static void reverse_winding(snax_model_mesh *mesh)
{
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        uint32_t second = mesh->indices[i + 1];
        mesh->indices[i + 1] = mesh->indices[i + 2];
        mesh->indices[i + 2] = second;
    }
}

/* Returns how many it replaced. */
static size_t zero_non_finite(float *values, size_t count)
{
    size_t replaced = 0;
    for (size_t i = 0; i < count; i++) {
        replaced += isfinite(values[i]) ? 0 : 1;
        values[i] = isfinite(values[i]) ? values[i] + 0.0F : 0;
    }
    return replaced;
}

static int convert_mesh(snax_job *job, snax_model_mesh *mesh, const snax_affine *change)
{
    bool mirrors = snax_affine_determinant(change) < 0;
    size_t replaced = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        float *position = snax_model_vertex(mesh, i);
        float *normal = position + SNAX_VERTEX_NORMAL, *tangent = position + SNAX_VERTEX_TANGENT;
        snax_vec3_store(position, snax_affine_point(change, snax_vec3_load(position)));
        if (zero_non_finite(position, 3) > 0)
            return fail_not_finite(job, "a vertex position in mesh", mesh->name);
        /* The change scales all axes alike, so normals turn as any direction does. */
        snax_vec3_store(normal, snax_vec3_unit(snax_affine_direction(change, snax_vec3_load(normal))));
        snax_vec3_store(tangent, snax_vec3_unit(snax_affine_direction(change, snax_vec3_load(tangent))));
        tangent[3] = (tangent[3] < 0) != mirrors ? -1 : 1;
        replaced += zero_non_finite(position + SNAX_VERTEX_UV, snax_model_vertex_floats(mesh) - SNAX_VERTEX_UV);
    }
    if (replaced > 0)
        snax_job_warn(job, "not-finite", "mesh \"%s\" has UVs or colours that are not numbers, built as 0; redo them",
                      mesh->name);
    if (mirrors)
        reverse_winding(mesh);
    return 0;
}

/* Rounds as the scene file will, so that the bounds are those of what a game loads. */
static bool round_to_floats(snax_affine *transform)
{
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            transform->m[row][column] = (float)transform->m[row][column];
            if (!isfinite(transform->m[row][column]))
                return false;
        }
    }
    return true;
}

int snax_model_convert(snax_job *job, snax_model_scene *scene, double scale)
{
    const snax_affine scaling = {{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}};
    snax_affine change = snax_affine_multiply(&scaling, &scene->to_standard);
    if (!isnormal(snax_affine_determinant(&change)))
        return snax_job_fail(job, SNAX_EINPUT, "damaged",
                             "its unit or axes are not valid; set the scene's unit and up axis, and export again");
    snax_affine undo = snax_affine_inverse(&change);

    for (snax_model_node *node = scene->nodes; node < scene->nodes + scene->node_count; node++) {
        node->transform = snax_affine_multiply(&node->transform, &undo);
        node->transform = snax_affine_multiply(&change, &node->transform);
        if (!round_to_floats(&node->transform))
            return fail_not_finite(job, "the transform of object", node->name);
    }
    for (size_t i = 0; i < scene->mesh_count; i++) {
        int rc = convert_mesh(job, &scene->meshes[i], &change);
        if (rc < 0)
            return rc;
    }
    scene->to_standard = snax_affine_inverse(&scaling);
    return 0;
}
