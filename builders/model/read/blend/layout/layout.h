/* layout.h: the objects that a file's active scene renders, with instances expanded.
 *
 * Both readers build these. Left out are objects that are disabled in renders, and those that
 * only collections hold which are disabled in renders or excluded from the active view layer (before 2.8: those on no
 * visible layer). Hiding in the viewport plays no part, and a modifier counts if it is on in renders. The parent of a
 * built object stays, as an empty, even if it is left out itself, and so does its armature. A hidden object is built
 * all the same if its role asks for that, and an omitted one never is. */
#pragma once

#include "model/read/blend/file/links.h"
#include "model/read/blend/mesh/mesh.h"
#include "model/scene/role.h"

/* Object.type */
enum {
    SNAX_BLEND_MESH = 1,
    SNAX_BLEND_CURVE = 2,
    SNAX_BLEND_SURFACE = 3,
    SNAX_BLEND_TEXT = 4,
    SNAX_BLEND_METABALL = 5,
    SNAX_BLEND_LIGHT = 10,
    SNAX_BLEND_CAMERA = 11,
    SNAX_BLEND_ARMATURE = 25,
    SNAX_BLEND_OLD_GREASE_PENCIL = 26,
    SNAX_BLEND_HAIR = 27,
    SNAX_BLEND_POINT_CLOUD = 28,
    SNAX_BLEND_VOLUME = 29,
    SNAX_BLEND_GREASE_PENCIL = 30,
};

/* Object.partype */
enum { SNAX_BLEND_PARENT_MASK = 15, SNAX_BLEND_PARENT_DEFORMS = 4, SNAX_BLEND_PARENT_BONE = 7 };

enum { SNAX_BLEND_MAX_NESTING = 100 }; /* of collections, and of instances */

/* One for each object, however often it is placed. */
typedef struct snax_blend_object {
    snax_blend_struct id;
    struct snax_blend_object *parent;
    struct snax_blend_object *armature; /* that deforms its mesh; or NULL */
    snax_affine transform;              /* into its parent's space */
    bool is_built;                      /* somewhere; else it is only ever a parent */
    bool is_in_override;                /* of a collection */
    snax_model_role role;               /* its instancers' aside */
    bool is_drawn;                      /* somewhere, so its materials count */
    bool is_in_scene;                   /* built other than through an instance */
    bool is_shown;                      /* that, and not hidden there */
    bool is_expanded;                   /* the objects of its collection are placed below it */
    snax_model_link *link;              /* that stands for them instead; or NULL */

    /* While laying out. */
    bool is_read, has_role, is_link_sought;
    size_t listed_in, listed_at, member_of, placed_in, place;
} snax_blend_object;

typedef struct {
    snax_blend_object *object;
    bool is_hidden;
} snax_blend_member;

/* The objects that are built of the scene, or of an instance of a collection. */
typedef struct snax_blend_set {
    snax_blend_struct id; /* the collection */
    snax_blend_member *members;
    size_t count;
    snax_vec3 offset;
    bool is_in_scene; /* the scene holds the collection */
    bool is_shown;    /* and renders it */

    /* While laying out. */
    bool is_met, is_copied;
    size_t total;        /* with all that their instances show; 0 until it is counted */
    size_t number;       /* from 1; 0 until it is filled */
    size_t listed_in[2]; /* the last set that this collection's objects were added to: as they are, and as hidden */
} snax_blend_set;

typedef struct {
    snax_blend_object *object;
    size_t parent;                    /* an earlier placement, or SNAX_MODEL_NONE */
    size_t instancer;                 /* the placement whose collection this is part of, or SNAX_MODEL_NONE */
    const struct snax_blend_set *set; /* that collection's objects, or the scene's */
    size_t armature;                  /* the placement of its object's, if it is built and has one */
    unsigned depth;
    bool is_built;  /* else only an empty that holds its children */
    bool is_hidden; /* and built for its role */
    bool is_drawn;  /* so its materials count */
    bool collides;  /* with all that it is an instance of */
    bool is_level;  /* of detail, or in one */
    size_t node;    /* in the scene, once there is one */
} snax_blend_placement;

/* What the graph asks for; all zeros without a job. */
typedef struct {
    snax_model_rules rules;
    /* The link that stands for an instance of a collection, given as its file names it; or NULL to place its objects.
     */
    snax_model_link *(*refer)(void *context, snax_blend_struct collection);
    void *context;
} snax_blend_choices;

typedef struct {
    snax_blend_struct scene;          /* absent if the file has none */
    size_t view_layer;                /* the active one's place among the scene's */
    snax_blend_struct hidden_by_keys; /* an object that is left out, but has keys that may show it; or absent */
    snax_blend_placement *placements;
    size_t placement_count;
    snax_blend_object **objects; /* that are placed, each once */
    size_t object_count;
    snax_blend_choices choices;
    bool is_base_only; /* set afterwards, for evaluate="false" */
    snax_blend_object **omitted;
    snax_blend_set *top;          /* the scene's */
    snax_blend_set **collections; /* that the scene or its instances hold; not all are filled */
    size_t omitted_count, collection_count, set_count;
} snax_blend_layout;

/* Returns snax_blend_links_check's verdict. */
int snax_blend_lay_out(snax_blend_layout *out, snax_blend_links *links, snax_blend_choices choices);
/* Into the space of the placement's parent. */
snax_affine snax_blend_placement_transform(const snax_blend_placement *placement);
double snax_blend_metres_per_unit(snax_blend_struct scene);
bool snax_blend_is_instancer(snax_blend_struct object);
/* The armature object by which a modifier deforms in renders; absent for any other modifier. */
snax_blend_struct snax_blend_armature_in(snax_blend_links *links, snax_blend_struct modifier);

/* ---- sets.c ---- */

/* NULL for anything but an object. */
snax_blend_object *snax_blend_object_of(snax_blend_links *links, snax_blend_struct id);
bool snax_blend_is_built_hidden(const snax_blend_object *object);
/* Chooses the layout's scene, and fills its top. */
void snax_blend_list_scene(snax_blend_layout *layout, snax_blend_links *links);
/* NULL for anything but a collection. What a missing library holds is a failure only if it is needed. */
snax_blend_set *snax_blend_list_collection(snax_blend_layout *layout, snax_blend_links *links,
                                           snax_blend_struct collection, bool is_needed);

/* ---- transform.c ---- */

enum { SNAX_BLEND_BY_AXIS_ANGLE = -1, SNAX_BLEND_BY_QUATERNION = 0 }; /* rotmode; the rest are orders of Euler angles */

const char *snax_blend_euler_order(int64_t mode);
/* A field of 4 by 4; the identity if it is absent. */
snax_affine snax_blend_matrix(snax_blend_struct s, const char *field);
/* An object's delta rotation; that with its rotation; and all its channels. */
snax_affine snax_blend_delta_turn(snax_blend_struct object);
snax_affine snax_blend_own_turn(snax_blend_struct object);
snax_affine snax_blend_own_transform(snax_blend_struct object);
/* Into the space of its parent, which may be absent. */
snax_affine snax_blend_object_transform(snax_blend_links *links, snax_blend_struct object, snax_blend_struct parent);

/* ---- modifiers.c ---- */

typedef struct {
    snax_blend_mesh read;
    bool is_read;
    size_t place; /* among the scene's meshes, plus 1; for the scene's reader to set */
} snax_blend_shared_mesh;

bool snax_blend_is_rendered(snax_blend_struct modifier);
/* Whether SNAX applies modifiers of this kind. Some of their settings, and some meshes, still need Blender. */
bool snax_blend_applies(const snax_blend_layout *layout, snax_blend_struct modifier);
/* Which, worded as a feature; or NULL. This applies them, to see. */
const char *snax_blend_stack_need(snax_blend_links *links, const snax_blend_layout *layout, snax_blend_struct object);
/* An object's mesh after those, which objects share if it is the same and has no skin. NULL if it has none, and on
 * failure. */
snax_blend_shared_mesh *snax_blend_mesh_of(snax_blend_links *links, const snax_blend_layout *layout,
                                           snax_blend_struct object);
/* The same for an object with no modifier and no skin, and NULL for any other; but it may not be read yet. */
snax_blend_shared_mesh *snax_blend_plain_mesh_of(snax_blend_struct *mesh, snax_blend_links *links,
                                                 snax_blend_struct object);

/* ---- smooth.c ---- */

/* False unless a Geometry Nodes modifier is Smooth by Angle. */
bool snax_blend_read_smooth(snax_blend_smooth *out, snax_blend_links *links, snax_blend_struct modifier);

/* ---- needs.c ---- */

typedef struct {
    /* The first thing that only Blender can evaluate, to be worded as `object "<object>" has <feature>`; or NULL. */
    const char *object, *feature;
    size_t count; /* of objects that need Blender */
} snax_blend_needs;

/* What an object of a type holds, worded as a feature; NULL for a mesh, armature, camera, light or empty. */
const char *snax_blend_content_of(int64_t type);
/* Whether a Curve has no surface of its own. */
bool snax_blend_is_bare_curve(snax_blend_struct curve);
/* Whether an object is a rigid body that the scene simulates. */
bool snax_blend_falls(const snax_blend_layout *layout, snax_blend_struct object);
/* Comes after the plan, unless the layout is for base meshes. */
snax_blend_needs snax_blend_find_needs(snax_blend_links *links, const snax_blend_layout *layout);

/* ---- animation.c ---- */

/* What animates or drives a data-block, worded as a feature; or NULL. */
const char *snax_blend_animation_of(snax_blend_links *links, snax_blend_struct id);
bool snax_blend_keys_visibility(snax_blend_links *links, snax_blend_struct object);
