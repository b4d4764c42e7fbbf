/* The change of units and axes goes into every vertex and transform, rather than into a node above them all, so
 * that a mesh or a branch of the scene is right when a game uses it alone. */
#include "model/process/steps.h"

#include <stdatomic.h>

typedef struct {
    snax_affine change, undo;
    snax_affine turn; /* the change without its scaling */
    double scale;
    bool mirrors;
} conversion;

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

static int convert_morph(snax_job *job, snax_model_morph *morph, size_t vertex_count, const conversion *by)
{
    for (size_t i = 0; i < 3 * vertex_count; i += 3) {
        snax_vec3_store(morph->positions + i, snax_affine_direction(&by->change, snax_vec3_load(morph->positions + i)));
        if (morph->normals)
            snax_vec3_store(morph->normals + i, snax_affine_direction(&by->turn, snax_vec3_load(morph->normals + i)));
    }
    if (morph->normals && zero_non_finite(morph->normals, 3 * vertex_count) > 0)
        morph->normals = NULL; /* to be generated */
    if (zero_non_finite(morph->positions, 3 * vertex_count) > 0)
        return snax_model_fail_not_finite(job, "a vertex position in morph", morph->name);
    return 0;
}

enum { PIECE = 1 << 16 };

typedef struct {
    const snax_model_mesh *mesh;
    const conversion *by;
    atomic_bool has_bad_position, has_bad_value;
} vertex_conversion;

/* One that has length 1 already keeps its last digits, by which MikkTSpace tells corners apart. */
static inline void turn_direction(float *values, const snax_affine *turn)
{
    snax_vec3 v = snax_vec3_load(values);
    if (!snax_vec3_is_zero(v)) {
        v = snax_affine_direction(turn, v);
        v = fabs(snax_vec3_dot(v, v) - 1) < 1e-6 ? v : snax_vec3_unit(v);
    }
    snax_vec3_store(values, v);
}

static void convert_vertices(void *context, size_t piece)
{
    vertex_conversion *all = context;
    const snax_affine change = all->by->change, turn = all->by->turn;
    size_t floats = snax_model_vertex_floats(all->mesh), bad_positions = 0, bad_values = 0;
    float *end = snax_model_vertex(all->mesh, snax_model_piece_end(piece, PIECE, all->mesh->vertex_count));
    for (float *position = snax_model_vertex(all->mesh, piece * PIECE); position < end; position += floats) {
        float *normal = position + SNAX_VERTEX_NORMAL, *tangent = position + SNAX_VERTEX_TANGENT;
        snax_vec3_store(position, snax_affine_point(&change, snax_vec3_load(position)));
        bad_positions += !isfinite(position[0]) || !isfinite(position[1]) || !isfinite(position[2]);
        /* The change scales all axes alike, so normals turn as any direction does. */
        turn_direction(normal, &turn);
        turn_direction(tangent, &turn);
        tangent[3] = (tangent[3] < 0) != all->by->mirrors ? -1 : 1;
        bad_values += zero_non_finite(position + SNAX_VERTEX_UV, floats - SNAX_VERTEX_UV);
    }
    if (bad_positions > 0)
        atomic_store(&all->has_bad_position, true);
    if (bad_values > 0)
        atomic_store(&all->has_bad_value, true);
}

static void convert_if_small(void *each, size_t index)
{
    vertex_conversion *all = (vertex_conversion *)each + index;
    if (snax_model_pieces(all->mesh->vertex_count, PIECE) == 1)
        convert_vertices(all, 0);
}

static int convert_mesh(snax_job *job, snax_model_mesh *mesh, vertex_conversion *all)
{
    const conversion *by = all->by;
    if (mesh->vertex_count > PIECE)
        snax_job_parallel(job, snax_model_pieces(mesh->vertex_count, PIECE), convert_vertices, all);
    if (atomic_load(&all->has_bad_position))
        return snax_model_fail_not_finite(job, "a vertex position in mesh", mesh->name);
    if (atomic_load(&all->has_bad_value))
        snax_job_warn(job, "not-finite", "mesh \"%s\" has UVs or colours that are not numbers, built as 0; redo them",
                      mesh->name);
    if (by->mirrors)
        snax_model_reverse_winding(mesh);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < mesh->morph_count; i++)
        rc = convert_morph(job, &mesh->morphs[i], mesh->vertex_count, by);
    return rc;
}

static int convert_meshes(snax_job *job, snax_model_scene *scene, const conversion *by)
{
    vertex_conversion *each = snax_job_alloc(job, scene->mesh_count, sizeof *each);
    if (!each)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < scene->mesh_count; i++)
        each[i] = (vertex_conversion){.mesh = &scene->meshes[i], .by = by};
    snax_job_parallel(job, scene->mesh_count, convert_if_small, each);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < scene->mesh_count; i++)
        rc = convert_mesh(job, &scene->meshes[i], &each[i]);
    return rc;
}

/* Rounds as the scene file will, so that the bounds are those of what a game loads. False if it is not finite. */
static bool convert_transform(snax_affine *transform, const conversion *by)
{
    *transform = snax_affine_multiply(transform, &by->undo);
    *transform = snax_affine_multiply(&by->change, transform);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            transform->m[row][column] = (float)transform->m[row][column];
            if (!isfinite(transform->m[row][column]))
                return false;
        }
    }
    return true;
}

static int convert_node(snax_job *job, snax_model_node *node, const conversion *by)
{
    if (!convert_transform(&node->transform, by))
        return snax_model_fail_not_finite(job, "the transform of object", node->name);
    snax_model_camera *camera = node->camera;
    if (camera) {
        camera->forward = snax_affine_direction(&by->turn, camera->forward);
        camera->up = snax_affine_direction(&by->turn, camera->up);
        camera->near = (float)(camera->near * by->scale);
        camera->far = (float)(camera->far * by->scale);
        if (camera->orthographic)
            camera->vertical_view = (float)(camera->vertical_view * by->scale);
        if (!isfinite(camera->near) || !isfinite(camera->vertical_view))
            return snax_model_fail_not_finite(job, "the view of camera", node->name);
        zero_non_finite(&camera->far, 1); /* no limit */
    }
    if (node->light) {
        node->light->forward = snax_affine_direction(&by->turn, node->light->forward);
        node->light->range = (float)(node->light->range * by->scale);
        zero_non_finite(&node->light->range, 1);
    }
    return 0;
}

static int convert_skin(snax_job *job, const snax_model_scene *scene, snax_model_skin *skin, const conversion *by)
{
    for (size_t i = 0; i < skin->joint_count; i++)
        if (!convert_transform(&skin->joints[i].inverse_bind, by))
            return snax_model_fail_not_finite(job, "the bind pose of joint", scene->nodes[skin->joints[i].node].name);
    return 0;
}

static snax_vec3 convert_key(snax_model_animated what, snax_vec3 value, const conversion *by)
{
    if (what == SNAX_ANIMATE_TRANSLATION)
        return snax_affine_direction(&by->change, value);
    /* In a mirror, a turn goes the other way about its mirrored axis. */
    if (what == SNAX_ANIMATE_ROTATION)
        return snax_vec3_scale(snax_affine_direction(&by->turn, value), by->mirrors ? -1 : 1);
    /* A scale follows its axis, whichever way that now points. */
    snax_affine swap = by->turn;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            swap.m[row][column] *= swap.m[row][column];
    return snax_affine_direction(&swap, value);
}

/* ---- What makes a level ---- */

static bool move(snax_vec3 *place, const snax_affine *by)
{
    float stored[3];
    snax_vec3_store(stored, *place = snax_affine_direction(by, *place));
    return zero_non_finite(stored, 3) == 0;
}

/* A box's axes change as a node's do, so one that was not turned is still not. A capsule stays along its own Y. */
static bool convert_collider(snax_model_collider *collider, const conversion *by)
{
    snax_vec3 axis = snax_affine_direction(&by->turn, snax_affine_column(&collider->frame, 1));
    bool is_finite = convert_transform(&collider->frame, by);
    if (collider->solid == SNAX_MODEL_CAPSULE)
        collider->frame = snax_affine_placed(snax_affine_with_y(axis), snax_affine_column(&collider->frame, 3));
    else
        collider->half = convert_key(SNAX_ANIMATE_SCALE, collider->half, by);
    collider->half = snax_vec3_scale(collider->half, by->scale);
    for (size_t i = 0; i < 3 * collider->point_count; i += 3)
        snax_vec3_store(collider->points + i, snax_affine_point(&by->change, snax_vec3_load(collider->points + i)));
    if (by->mirrors)
        snax_model_reverse_winding(
            &(snax_model_mesh){.indices = collider->indices, .index_count = collider->index_count});
    return is_finite && isfinite((float)(2 * sqrt(snax_vec3_dot(collider->half, collider->half)))) &&
           zero_non_finite(collider->points, 3 * collider->point_count) == 0;
}

static int convert_level_node(snax_job *job, snax_model_node *node, const conversion *by)
{
    bool is_finite = true;
    SNAX_EACH_OF (path, node->paths, node->path_count) {
        SNAX_EACH_OF (point, path->points, path->point_count) {
            point->tilt = by->mirrors ? 0 - point->tilt : point->tilt;
            is_finite = is_finite && move(&point->at, &by->change) && move(&point->in, &by->change) &&
                        move(&point->out, &by->change) && isfinite((float)point->tilt) &&
                        isfinite((float)point->radius);
        }
    }
    if (node->empty) {
        if (!(node->empty = snax_model_copy(job, node->empty, 1, sizeof *node->empty)))
            return SNAX_ENOMEM;
        node->empty->size *= by->scale;
        is_finite = is_finite && move(&node->empty->axis, &by->turn) && isfinite((float)node->empty->size);
    }
    return is_finite ? 0 : snax_model_fail_not_finite(job, "a point or size of object", node->name);
}

static int convert_level(snax_job *job, snax_model_scene *scene, const conversion *by)
{
    SNAX_EACH_OF (collection, scene->collections, scene->collection_count)
        if (!move(&collection->origin, &by->change))
            return snax_model_fail_not_finite(job, "the origin of collection", collection->name);
    const snax_model_collider *bad = NULL;
    SNAX_EACH_OF (collider, scene->colliders, scene->collider_count)
        bad = convert_collider(collider, by) ? bad : collider;
    int rc = 0;
    for (snax_model_node *node = scene->nodes; rc == 0 && node && node < scene->nodes + scene->node_count; node++)
        rc = bad && node->collider == bad ? snax_model_fail_not_finite(job, "the size of collider", node->name)
                                          : convert_level_node(job, node, by);
    return rc;
}

/* ---- The whole ---- */

static int convert_clip(snax_job *job, const snax_model_scene *scene, const snax_model_clip *clip, const conversion *by)
{
    SNAX_EACH_OF (channel, clip->channels, clip->channel_count) {
        size_t width = snax_model_key_floats(scene, channel);
        for (size_t key = 0; channel->what != SNAX_ANIMATE_MORPHS && key < channel->key_count; key++) {
            float *value = channel->values + key * width;
            snax_vec3_store(value, convert_key(channel->what, snax_vec3_load(value), by));
        }
        if (zero_non_finite(channel->values, channel->key_count * width) > 0)
            return snax_model_fail_not_finite(job, "an animation key of object", scene->nodes[channel->node].name);
    }
    return 0;
}

int snax_model_convert(snax_job *job, snax_model_scene *scene, const snax_affine *from_standard)
{
    conversion by = {.change = snax_affine_multiply(from_standard, &scene->to_standard)};
    double determinant = snax_affine_determinant(&by.change);
    if (!isnormal(determinant))
        return snax_job_fail(job, SNAX_EINPUT, "damaged",
                             "its unit or axes are not valid; set the scene's unit and up axis, and export again");
    by.undo = snax_affine_inverse(&by.change);
    by.mirrors = determinant < 0;
    by.scale = sqrt(snax_vec3_dot(snax_affine_column(&by.change, 0), snax_affine_column(&by.change, 0)));
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            by.turn.m[row][column] = by.change.m[row][column] / by.scale;

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < scene->node_count; i++)
        rc = convert_node(job, &scene->nodes[i], &by);
    rc = rc < 0 ? rc : convert_meshes(job, scene, &by);
    for (size_t i = 0; rc == 0 && i < scene->skin_count; i++)
        rc = convert_skin(job, scene, &scene->skins[i], &by);
    for (size_t i = 0; rc == 0 && i < scene->clip_count; i++)
        rc = convert_clip(job, scene, &scene->clips[i], &by);
    scene->to_standard = snax_affine_inverse(from_standard);
    return rc < 0 ? rc : convert_level(job, scene, &by);
}
