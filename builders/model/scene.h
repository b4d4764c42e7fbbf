/* scene.h: a model as plain data, between the readers that fill it and the writers that emit it.
 *
 * A reader gives what the file holds, in the file's own units and axes, with polygons of any size and with zeros
 * for normals and tangents that it lacks. It checks every index. All memory is the job's; all text is UTF-8. */
#pragma once

#include "model/algebra.h"

#include <snax/builder.h>
#include <stdint.h>

#define SNAX_MODEL_NONE SIZE_MAX /* in place of an index */

/* ---- Meshes ---- */

/* A vertex is a row of floats: these, then two for each UV set, then four for each colour set. */
enum { SNAX_VERTEX_POSITION = 0, SNAX_VERTEX_NORMAL = 3, SNAX_VERTEX_TANGENT = 6, SNAX_VERTEX_UV = 10 };
/* meshoptimizer takes vertices of up to 256 bytes. */
enum { SNAX_MODEL_MAX_UV_SETS = 8, SNAX_MODEL_MAX_COLOR_SETS = 4 };

/* A run of a mesh's indices that one material covers. Parts follow each other without gaps, and none is empty. */
typedef struct {
    size_t first_index, index_count;
} snax_model_part;

typedef struct {
    const char *name;
    float *vertices; /* UVs start at the image's top left corner */
    size_t vertex_count;
    unsigned uv_sets, color_sets;
    uint32_t *indices; /* polygon after polygon, counter-clockwise from the front */
    size_t index_count;
    uint32_t *polygon_sizes; /* corners in each, at least 3; NULL when all are triangles */
    snax_model_part *parts;
    size_t part_count;
    bool faceted; /* normals that are missing must not be smoothed */
} snax_model_mesh;

/* Where a vertex's colours start, in floats. */
static inline size_t snax_model_color_offset(const snax_model_mesh *mesh)
{
    return SNAX_VERTEX_UV + 2 * (size_t)mesh->uv_sets;
}

static inline size_t snax_model_vertex_floats(const snax_model_mesh *mesh)
{
    return snax_model_color_offset(mesh) + 4 * (size_t)mesh->color_sets;
}

static inline size_t snax_model_vertex_size(const snax_model_mesh *mesh)
{
    return snax_model_vertex_floats(mesh) * sizeof(float);
}

static inline float *snax_model_vertex(const snax_model_mesh *mesh, size_t vertex)
{
    return mesh->vertices + vertex * snax_model_vertex_floats(mesh);
}

/* The vertex that the index at a given place refers to. */
static inline float *snax_model_corner(const snax_model_mesh *mesh, size_t corner)
{
    return snax_model_vertex(mesh, mesh->indices[corner]);
}

/* ---- Materials ---- */

typedef enum {
    SNAX_SLOT_BASE_COLOR,
    SNAX_SLOT_OPACITY,
    SNAX_SLOT_NORMAL,
    SNAX_SLOT_HEIGHT,
    SNAX_SLOT_METALLIC,
    SNAX_SLOT_ROUGHNESS,
    SNAX_SLOT_SPECULAR,
    SNAX_SLOT_OCCLUSION,
    SNAX_SLOT_EMISSIVE,
    SNAX_SLOT_COUNT
} snax_model_slot;

typedef enum { SNAX_WRAP_REPEAT, SNAX_WRAP_CLAMP, SNAX_WRAP_MIRROR } snax_model_wrap;
typedef enum { SNAX_ALPHA_OPAQUE, SNAX_ALPHA_MASK, SNAX_ALPHA_BLEND } snax_model_alpha;

typedef struct {
    const char *path;    /* as the artist wrote it, tidied; NULL for an empty slot */
    const char *channel; /* "r", "g" or "b" where the file says which holds the value; else NULL */
    unsigned uv_set;
    snax_model_wrap wrap[2];
    float scale[2], offset[2]; /* sampled at uv * scale + offset */
    float strength;
} snax_model_texture;

/* Metallic-roughness values, all finite. Each is multiplied by its texture. */
typedef struct {
    const char *name;
    float base_color[4], emissive[3];
    float metallic, roughness;
    snax_model_alpha alpha_mode;
    float alpha_cutoff;
    bool double_sided, unlit;
    snax_model_texture textures[SNAX_SLOT_COUNT];
} snax_model_material;

/* ---- The scene ---- */

typedef struct {
    const char *name;
    size_t parent;         /* an earlier node, or SNAX_MODEL_NONE */
    snax_affine transform; /* into the parent's space */
    size_t mesh;           /* or SNAX_MODEL_NONE */
    size_t *materials;     /* one for each of the mesh's parts */
} snax_model_node;

/* What a file holds and the scene does not. */
enum {
    SNAX_DROPPED_SKINS = 1 << 0,
    SNAX_DROPPED_ANIMATION = 1 << 1,
    SNAX_DROPPED_MORPHS = 1 << 2,
    SNAX_DROPPED_CAMERAS = 1 << 3,
    SNAX_DROPPED_LIGHTS = 1 << 4,
    SNAX_DROPPED_POINTS_AND_LINES = 1 << 5,
    SNAX_DROPPED_CURVES = 1 << 6,
    SNAX_DROPPED_HOLES = 1 << 7,
    SNAX_DROPPED_COLOR_SETS = 1 << 8,
    SNAX_DROPPED_OTHER_SCENES = 1 << 9,
    SNAX_DROPPED_EMBEDDED_TEXTURES = 1 << 10,
    SNAX_DROPPED_TEXTURE_MAPS = 1 << 11,
    SNAX_DROPPED_TEXTURE_ROTATION = 1 << 12,
    SNAX_DROPPED_MATERIAL_EXTENSIONS = 1 << 13,
    SNAX_DROPPED_FROM_MATERIALS = SNAX_DROPPED_MATERIAL_EXTENSIONS | SNAX_DROPPED_EMBEDDED_TEXTURES |
                                  SNAX_DROPPED_TEXTURE_MAPS | SNAX_DROPPED_TEXTURE_ROTATION,
};

typedef struct {
    snax_model_node *nodes;
    snax_model_mesh *meshes; /* each is used by a node, and has a polygon */
    snax_model_material *materials;
    size_t node_count, mesh_count, material_count;
    snax_affine to_standard; /* from the scene's units and axes to metres, Y up, right-handed */
    unsigned dropped;        /* SNAX_DROPPED_* */
} snax_model_scene;

/* For memory that a library, rather than the job, failed to get. Returns SNAX_ENOMEM. */
static inline int snax_model_fail_memory(snax_job *job)
{
    snax_job_fail(job, SNAX_ENOMEM, "out-of-memory", "ran out of memory; split the model into smaller files");
    return SNAX_ENOMEM;
}
