/* writer.h: a GLB file in the making, and the parts of a finished scene that go into it.
 *
 * Running out of memory in jansson or in the binary chunk is remembered and reported once, by snax_glb_emit.
 * Functions take over the json_t that they are given as `value`, which may be NULL for lack of memory. */
#pragma once

#include "lib/buffer.h"
#include "model/scene/kept.h"

#include <jansson.h>

/* Where a node of the scene went. It keeps its own index; nodes that glTF needs besides come after. */
typedef struct {
    size_t mesh_holder; /* the node that draws its mesh */
    size_t stretcher;   /* a parent that takes part of a sheared transform, or SNAX_MODEL_NONE */
} snax_glb_place;

/* A published file that a GLB shows. */
typedef struct {
    const char *uri;        /* NULL for none */
    const char *media_type; /* NULL for PNG and JPEG, whose names may lie */
    bool stays_inside;      /* since the graph builds what glTF cannot name, which has been warned of */
} snax_glb_link;

/* An image that a material shows. */
typedef struct {
    const char *name;
    const snax_model_texture *texture; /* the first that shows it */
    bool is_sought, is_read;
    bool is_color;          /* in some material */
    snax_glb_link link;     /* what the graph makes of its source, once sought */
    snax_bytes bytes;       /* once read; empty if they cannot be decoded */
    const char *media_type; /* NULL unless glTF takes them as they are */
    bool has_own_colors;    /* as colour, it must be converted: glTF ignores profiles */
} snax_glb_picture;

typedef struct {
    snax_job *job;
    snax_model_scene *scene;
    const char *name, *folder; /* that it is emitted under, and its images in */
    bool refers;               /* to its images */
    json_t *root;
    json_t *known;      /* what has been written, under keys that the writers make up */
    snax_bytes *pieces; /* of the binary chunk, after room for those that go before it */
    size_t piece_count, length;
    unsigned char *spare, *spare_end; /* where the next copy goes */
    size_t view_start;
    bool lacks_memory;
    unsigned digits; /* of the numbers in its JSON; 0 for all */
    snax_glb_place *places;
    json_t *geometries; /* for each of the scene's meshes, what all its primitives share */
    snax_glb_picture **pictures;
    size_t picture_count;
} snax_glb;

/* ---- The file ---- */

/* Close *out either way. */
int snax_glb_open(snax_glb *out, snax_job *job, snax_model_scene *scene);
int snax_glb_emit(snax_glb *glb, const char *name);
void snax_glb_close(snax_glb *glb);

/* Empties the binary chunk, and returns the pieces that it had. */
snax_bytes *snax_glb_take_binary(size_t *count, snax_glb *glb);

/* ---- Its JSON ---- */

/* The caller frees it. */
snax_buffer snax_glb_text(json_t *root, unsigned digits);

json_t *snax_glb_index(size_t index);
json_t *snax_glb_number(double number);
json_t *snax_glb_numbers(const float *numbers, size_t count);
/* An object that holds its name, unless that is "". */
json_t *snax_glb_named(const char *name);

void snax_glb_set(snax_glb *glb, json_t *object, const char *key, json_t *value);
/* As its extras, unless there are none. */
void snax_glb_set_properties(snax_glb *glb, json_t *object, snax_model_properties list);
/* Appends to a list, which is made on first use since glTF allows no empty one. Returns the value's index. */
size_t snax_glb_add(snax_glb *glb, json_t *object, const char *list, json_t *value);
/* Removes a list, and returns it for the caller to release. NULL if there is none. */
json_t *snax_glb_take_list(json_t *holder, const char *list);
/* Adds an extension's name to "extensionsUsed" or "extensionsRequired", once. */
void snax_glb_declare(snax_glb *glb, const char *list, const char *name);
/* Declares an extension, and returns an object's part for it. Borrowed. */
json_t *snax_glb_extension(snax_glb *glb, json_t *object, const char *name);

/* Whether an index was remembered under a key, which may hold any bytes. */
bool snax_glb_recall(size_t *out, const snax_glb *glb, const char *topic, const void *key, size_t size);
void snax_glb_remember(snax_glb *glb, const char *topic, const void *key, size_t size, size_t index);

/* ---- Its binary chunk ---- */

typedef enum { SNAX_GLB_OTHER = 0, SNAX_GLB_VERTICES = 34962, SNAX_GLB_INDICES = 34963 } snax_glb_target;
typedef enum { SNAX_GLB_U8 = 5121, SNAX_GLB_U16 = 5123, SNAX_GLB_U32 = 5125, SNAX_GLB_FLOAT = 5126 } snax_glb_component;

static inline size_t snax_glb_size_of(snax_glb_component component)
{
    return component == SNAX_GLB_U8 ? 1 : component == SNAX_GLB_U16 ? 2 : 4;
}

/* Starts a buffer view, which must not stay empty, and returns its index. stride is 0 except for vertices. */
size_t snax_glb_start_view(snax_glb *glb, snax_glb_target target, size_t stride);
/* Adds to the latest view, and returns where in it the data went. */
size_t snax_glb_append(snax_glb *glb, const void *data, size_t size);
/* The same without a copy, for data that stays as it is until the file is emitted. */
size_t snax_glb_lend(snax_glb *glb, const void *data, size_t size);
const char *snax_glb_type(size_t components);
/* Adds an accessor into the latest view, and returns its index. An element has 1 to 4 components, 9 or 16. */
size_t snax_glb_accessor(snax_glb *glb, size_t offset, snax_glb_component component, size_t components, size_t count);
/* States the bounds of an accessor's count elements, of `components` floats and `stride` floats apart. */
void snax_glb_bound(snax_glb *glb, size_t accessor, const float *values, size_t components, size_t stride,
                    size_t count);

/* ---- The scene's parts, in this order ---- */

int snax_glb_write_materials(snax_glb *glb, bool with_textures);
int snax_glb_write_nodes(snax_glb *glb);
int snax_glb_write_meshes(snax_glb *glb); /* uses up the vertices */
void snax_glb_write_cameras_and_lights(snax_glb *glb);
void snax_glb_write_clips(snax_glb *glb);
/* For a scene that has `kept`. */
int snax_glb_write_kept(snax_glb *glb);
int snax_glb_write_level(snax_glb *glb);
/* For the meshes that have levels of detail. */
int snax_glb_write_lods(snax_glb *glb);

/* A new primitive over the vertices of a node's mesh, which have been written, for one of its parts. */
json_t *snax_glb_primitive(snax_glb *glb, const snax_model_node *node, size_t part, size_t indices);
/* Makes a view of some indices into a mesh's vertices, and returns their type. */
snax_glb_component snax_glb_write_indices(snax_glb *glb, const snax_model_mesh *mesh, const uint32_t *indices,
                                          size_t count);
/* Leaves out what is as usual. */
void snax_glb_set_pose(snax_glb *glb, size_t node, const snax_affine *transform);
/* Adds a node that is named for one of the scene's, and has no parent yet. */
size_t snax_glb_add_helper(snax_glb *glb, size_t served, const char *role);
/* A node that the writer has made. Borrowed. */
json_t *snax_glb_node(const snax_glb *glb, size_t index);
/* The node itself if its -Z is forward and its +Y up; otherwise a new child that is so. up may be zero for any. */
json_t *snax_glb_aimed_node(snax_glb *glb, size_t node, const char *role, snax_vec3 forward, snax_vec3 up);

/* ---- Pieces of what is kept of a glTF ---- */

/* Gives an object the name, extras and extensions of the one that it was made from. */
void snax_glb_keep(snax_glb *glb, json_t *object, const json_t *source);
/* What a kept attribute or property is multiplied by: the builder's `scale` if it is a length. */
double snax_glb_kept_scale(const snax_glb *glb, const char *name);
/* Replaces the number of a kept array, if holder has one under key, by its accessor's. */
void snax_glb_write_kept_array(snax_glb *glb, json_t *holder, const char *key);
void snax_glb_keep_mesh(snax_glb *glb, json_t *node, const json_t *source_node);
void snax_glb_keep_instances(snax_glb *glb, json_t *node, const json_t *source_node);

#define SNAX_GLB_UNSEEN (0.5F / 255) /* a change of colour too small to warn of */

/* ---- The images of materials, as the files that glTF allows ---- */

typedef enum {
    SNAX_GLB_RED,
    SNAX_GLB_GREEN,
    SNAX_GLB_BLUE,
    SNAX_GLB_ALPHA,
    SNAX_GLB_COLOR,    /* all four channels, each to its own place */
    SNAX_GLB_COVERAGE, /* alpha, or red if the picture is opaque */
} snax_glb_channel;

/* A picture's part in an image that starts out white: one of its channels multiplies the image's channel `to`. */
typedef struct {
    const snax_glb_picture *picture; /* NULL for no part */
    snax_glb_channel from;
    int to;
    bool is_srgb; /* glTF takes it for colour, not numbers */
    bool is_inverted;
} snax_glb_layer;

/* Whether the layers make no more than their first picture. */
static inline bool snax_glb_is_whole(const snax_glb_layer layers[2])
{
    return layers[0].picture && !layers[1].picture && layers[0].from == SNAX_GLB_COLOR;
}

/* The image that a slot shows, which is the same for all that show it. NULL if the slot is empty or the image missing.
 */
int snax_glb_find_picture(snax_glb_picture **out, snax_glb *glb, const snax_model_texture *texture);
/* Makes a picture, or NULL, fit for a layer. One that is shown whole is not read if it can be referred to. One that
 * cannot be decoded is warned of, and becomes NULL. */
int snax_glb_prepare_picture(snax_glb_picture **picture, snax_glb *glb, snax_model_slot slot, bool is_whole);

/* The index of a texture that shows what the layers make, sampled as a slot's is. */
int snax_glb_write_texture(size_t *out, snax_glb *glb, const snax_model_texture *texture, snax_model_slot slot,
                           const snax_glb_layer layers[2]);

/* Gives the index of the glTF image that the layers make, writing it on first use, and the extension that a texture
 * must name it by, or NULL. At least one layer has a picture. */
int snax_glb_write_image(size_t *out, const char **extension, snax_glb *glb, snax_model_slot slot,
                         const snax_glb_layer layers[2]);

/* ---- Images outside the file. Where glTF cannot name what the graph makes, these warn and give no uri ---- */

int snax_glb_link_source(snax_glb_link *out, snax_glb *glb, const char *source, snax_model_slot slot);
/* Emits a PNG, JPEG, WebP or KTX2 file, for the node's children to build. */
int snax_glb_link_bytes(snax_glb_link *out, snax_glb *glb, const char *name, snax_model_slot slot, snax_bytes file);
/* The extension that a texture must name a file of that media type by, or NULL. */
const char *snax_glb_image_extension(const char *media_type);
