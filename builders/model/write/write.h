/* write.h: a finished scene as the files of docs/reference/formats.md. Each writer emits one named output. */
#pragma once

#include "model/process/grid.h"
#include "model/scene/scene.h"

#include <snax/formats.h>

/* What a scene file needs beyond the scene. Files are in the scene's order, as seen from the scene file. */
typedef struct {
    const char **material_files, **mesh_files, **clip_files;
    const char **shadow_files; /* one for each mesh, or NULL */
} snax_model_layout;

/* Unless it is shaded, which a shadow is not, only positions and bindings are written. With grids it is compact. */
int snax_model_write_mesh(snax_job *job, const char *name, const snax_model_mesh *mesh, bool shaded,
                          const snax_model_grids *grids);
/* Thins the clip's keys as it goes. One that outgrows the compact fields is written with floats. */
int snax_model_write_compact_clip(snax_job *job, const char *name, const snax_model_scene *scene, snax_model_clip *clip,
                                  const snax_model_tolerance *tolerances);
int snax_model_write_clip(snax_job *job, const char *name, const snax_model_scene *scene, const snax_model_clip *clip);
int snax_model_write_scene(snax_job *job, const char *name, const snax_model_scene *scene,
                           const snax_model_layout *layout);
int snax_model_write_material(snax_job *job, const char *name, const snax_model_material *material);

/* Finishes a scene as the job's parameters ask, and emits its meshes, shadows, clips and scene file.
 * material_files are the names that the scene's materials are emitted under, within the input's folder: by this job,
 * or, if material_builder is not NULL, by the node beside it that has that builder. */
int snax_model_emit_scene(snax_job *job, const snax_input *input, snax_model_scene *scene,
                          const char *const *material_files, const char *material_builder);

/* ---- Putting a file together from sections and text. Start with `snax_container file = {.job = job}`. ---- */

enum { SNAX_CONTAINER_SECTIONS = 32 };

typedef struct {
    snax_job *job;
    snax_bounds bounds;
    struct snax_container_section {
        const char *tag;
        const void *items;
        size_t count, item_size;
    } sections[SNAX_CONTAINER_SECTIONS];
    size_t section_count;
    char *text;
    size_t text_size, text_capacity;
    snax_scene_property *properties;
    size_t property_count, property_place; /* among the sections; 0 for the last */
    bool out_of_memory;
} snax_container;

/* Adds a section, unless it is empty. Its items are not read until the file is emitted. */
void snax_container_add(snax_container *file, const char *tag, const void *items, size_t count, size_t item_size);
/* Adds a section of zeroed items to fill in. NULL when memory runs out. */
void *snax_container_reserve(snax_container *file, const char *tag, size_t count, size_t item_size);
/* NULL counts as "". Lack of memory is reported when the file is emitted. */
snax_string snax_container_text(snax_container *file, const char *text);
/* Adds to the PROP section, and returns the index of the first. */
uint32_t snax_container_properties(snax_container *file, snax_model_properties list);
int snax_container_emit(snax_container *file, const char *name, const char *magic, uint32_t version);

/* Adds the loops, events and properties of a scene's clips or of one, unless none has any. */
void snax_model_write_playbacks(snax_container *file, const snax_model_clip *clips, size_t count);
/* A step of writing a scene. */
void snax_model_write_level(snax_container *file, const snax_model_scene *scene);

/* ---- Steps of writing a compact mesh ---- */

/* A copy whose parts and levels are triangle strips, with UINT32_MAX between them. */
int snax_model_make_strips(snax_model_mesh *out, snax_job *job, const snax_model_mesh *mesh);
/* Adds ATTR, GRID, VERT and DLTA. */
void snax_model_add_compact_vertices(snax_container *file, const snax_model_mesh *mesh, bool shaded,
                                     const snax_model_grids *grids, const snax_mesh_delta *deltas, size_t delta_count);

/* ---- Meshes that have not changed: reuse.c ---- */

/* Whether it is worth keeping a scene's meshes as parts. */
bool snax_model_reuses_meshes(snax_job *job, const snax_model_scene *scene);
/* Emits a deferred mesh's file from the last job, and sets its `in_use`. Or SNAX_ENOTFOUND. */
int snax_model_emit_mesh_again(snax_job *job, const char *name, snax_model_mesh *mesh, snax_key key);
/* For each deferred mesh, and zeros for the others. NULL for lack of memory. */
snax_key *snax_model_key_meshes(snax_job *job, const snax_model_scene *scene);
