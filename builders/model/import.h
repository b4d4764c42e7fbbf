/* import.h: from a model file to a scene. A new format needs a reader that fills scene.h, and a case in import.c. */
#pragma once

#include "model/scene.h"

/* Reads one of the job's inputs, telling its format by content. */
int snax_model_import(snax_model_scene *out, snax_job *job, size_t index);

/* ---- For readers ---- */

typedef enum { SNAX_FORMAT_COLLADA, SNAX_FORMAT_FBX, SNAX_FORMAT_GLTF, SNAX_FORMAT_OBJ } snax_model_format;

/* A file on its way to assimp. */
typedef struct {
    snax_job *job;
    const snax_input *input;
    snax_model_format format;
    snax_bytes bytes;     /* as they are on disk, then as mended */
    snax_bytes text;      /* the same as UTF-8; empty for a binary format */
    snax_bytes materials; /* OBJ: all of its .mtl files, which the mended text calls SNAX_MODEL_MTL_NAME */
    bool lacks_materials; /* OBJ: a missing .mtl has been warned of */
    bool has_rgb_colors;  /* glTF: some vertex colours have no alpha */
    unsigned dropped;     /* SNAX_DROPPED_*, for what assimp will not show */
} snax_model_file;

#define SNAX_MODEL_MTL_NAME "snax-materials.mtl"
#define SNAX_MODEL_DEFAULT_MATERIAL "DefaultMaterial" /* what assimp calls the one it adds */
#define SNAX_BIND_SHAPE_NODE "_$BindShape$_" /* then a mesh's name: a node added to carry its bind shape matrix */
#define SNAX_FBX_MAGIC "Kaydara FBX Binary"
#define SNAX_GLB_MAGIC "glTF"

/* Each finds the faults that assimp would explain badly or not notice, and mends those that lose nothing. */
int snax_model_prepare_collada(snax_model_file *file);
int snax_model_prepare_fbx(snax_model_file *file);
int snax_model_prepare_gltf(snax_model_file *file);
int snax_model_prepare_obj(snax_model_file *file);

/* Reads a source that the file names, relative to its own folder. An absolute path is from the artist's machine, so
 * only its last part counts. SNAX_ENOTFOUND is recorded as a read, and is not yet a failure. */
int snax_model_read_beside(snax_bytes *out, const snax_model_file *file, const char *name);

/* Both return SNAX_EINPUT. */
int snax_model_fail_truncated(const snax_model_file *file, const char *evidence);
int snax_model_fail_damaged(const snax_model_file *file, const char *evidence);

/* A little-endian unsigned integer of up to 8 bytes. */
static inline uint64_t snax_model_load_unsigned(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}
