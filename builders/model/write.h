/* write.h: a finished scene as the files of docs/formats.md. Each writer emits one output, under the given name. */
#pragma once

#include "model/scene.h"

#include <jansson.h>
#include <snax/formats.h>

#define SNAX_SCENE_FORMAT "snax-scene"
#define SNAX_MATERIAL_FORMAT "snax-material"

/* What a scene file needs beyond the scene. */
typedef struct {
    const char **material_files, **mesh_files; /* in the scene's order, as seen from the scene file */
    double scale;                              /* units in a metre */
} snax_model_layout;

int snax_model_write_mesh(snax_job *job, const char *name, const snax_model_mesh *mesh);
int snax_model_write_material(snax_job *job, const char *name, const snax_model_material *material);
int snax_model_write_scene(snax_job *job, const char *name, const snax_model_scene *scene,
                           const snax_model_layout *layout);

/* ---- Shared by the writers and inspectors ---- */

#define SNAX_BOUNDS_EMPTY ((snax_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void snax_bounds_include(snax_bounds *bounds, const float point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (point[axis] < bounds->min[axis])
            bounds->min[axis] = point[axis];
        if (point[axis] > bounds->max[axis])
            bounds->max[axis] = point[axis];
    }
}

/* These return NULL when memory runs out or a number is not finite; jansson passes that up through any container. */

/* The shortest decimal that reads back as the same float. */
json_t *snax_model_json_float(float value);
json_t *snax_model_json_floats(const float *values, size_t count);
json_t *snax_model_json_bounds(const snax_bounds *bounds);
/* Both take over their arguments, and return the container. */
json_t *snax_model_json_append(json_t *array, json_t *value);
json_t *snax_model_json_set(json_t *object, const char *key, json_t *value);

/* Emits an object and frees it. NULL is taken for lack of memory. */
int snax_model_emit_json(snax_job *job, const char *name, json_t *document);
