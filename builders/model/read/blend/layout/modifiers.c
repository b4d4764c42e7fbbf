/* The modifiers that SNAX applies itself, and an object's mesh after them. */
#include "model/read/blend/layout/plan.h"

#include <string.h>

enum { MAX_MODIFIERS = 64, MAX_PARENTS = 1000, OLDEST_VERSION = 250 };
enum { MODIFIER_IN_RENDERS = 1 << 1 };
enum { MIRROR_U = 1 << 1, MIRROR_X = 1 << 3, MIRROR_GROUPS = 1 << 6, MIRROR_APART = 1 << 7 };
enum { MIRROR_BISECTS_X = 1 << 8, MIRROR_UDIM = 1 << 14, MIRROR_FLAGS = (1 << 15) - 1 };
enum { FIT_COUNT = 0, FIT_CURVE = 2, BY_CONSTANT = 1, BY_SIZE = 2, BY_OBJECT = 4, MERGES = 1, MERGES_ENDS = 2 };
enum { KEEPS_NORMALS = 1 << 1, NGON_BEAUTY = 0, NGON_CLIP = 1 };

typedef struct {
    snax_blend_links *links;
    snax_blend_struct object;
    snax_blend_modifier modifiers[MAX_MODIFIERS + 3];
    size_t count;
    bool is_skinned; /* so far */
} stack_reader;

static snax_blend_modifier *add(stack_reader *r, snax_blend_modifier_kind kind)
{
    snax_blend_modifier *added = memset(&r->modifiers[r->count++], 0, sizeof *added);
    added->kind = kind;
    return added;
}

static snax_blend_struct parent_of(snax_blend_links *links, snax_blend_struct object)
{
    return snax_blend_follow(links, object, "parent", "Object");
}

static size_t depth_of(snax_blend_links *links, snax_blend_struct object)
{
    size_t depth = 0;
    for (; object.data && depth <= MAX_PARENTS && snax_blend_step(links); depth++)
        object = parent_of(links, object);
    return depth;
}

/* Whether an object's own channels are all that places it in its parent, at any time. */
static bool is_still(snax_blend_links *links, snax_blend_struct object)
{
    snax_blend_struct animation = snax_blend_get(object, "adt");
    const snax_blend_animation *taken = /* an armature may be given an action that is on nothing */
        snax_blend_parts_of(links, object)->count > 0 ? snax_blend_animation_in(links, object) : NULL;
    return !(taken && taken->played_count > 0) && !snax_blend_is_set(animation, "action") &&
           !snax_blend_is_set(animation, "nla_tracks.first") && !snax_blend_is_set(animation, "drivers.first") &&
           !snax_blend_is_set(object, "constraints.first") && !snax_blend_is_set(object, "rigidbody_object") &&
           !snax_blend_is_set(object, "proxy") && !snax_blend_is_override(object) &&
           (!snax_blend_is_set(object, "parent") ||
            ((snax_blend_int(object, "partype", 0) & SNAX_BLEND_PARENT_MASK) == 0 &&
             snax_blend_int(parent_of(links, object), "type", 0) != SNAX_BLEND_CURVE));
}

/* From another object's space into the modified one's. False if that may change, or either is flattened. */
static bool relate(snax_affine *out, const stack_reader *r, snax_blend_struct other)
{
    snax_blend_struct objects[] = {r->object, other};
    snax_affine up[] = {SNAX_AFFINE_IDENTITY, SNAX_AFFINE_IDENTITY}; /* into the nearest parent of both */
    size_t depths[] = {depth_of(r->links, r->object), depth_of(r->links, other)};
    while (objects[0].data != objects[1].data) {
        size_t side = depths[1] > depths[0];
        if (depths[side] == 0 || depths[side]-- > MAX_PARENTS || !is_still(r->links, objects[side]))
            return false;
        snax_blend_struct parent = parent_of(r->links, objects[side]);
        snax_affine own = snax_blend_object_transform(r->links, objects[side], parent);
        up[side] = snax_affine_multiply(&own, &up[side]);
        objects[side] = parent;
    }
    if (!isnormal(snax_affine_determinant(&up[0])) || !isnormal(snax_affine_determinant(&up[1])))
        return false;
    snax_affine down = snax_affine_inverse(&up[0]);
    *out = snax_affine_multiply(&down, &up[1]);
    return true;
}

static const char *read_mirror(stack_reader *r, snax_blend_struct s)
{
    int64_t flags = snax_blend_int(s, "flag", 0);
    snax_blend_struct other = snax_blend_follow(r->links, s, "mirror_ob", "Object");
    snax_affine space = SNAX_AFFINE_IDENTITY;
    if (flags & ~MIRROR_FLAGS)
        return "a Mirror modifier with settings that SNAX does not know";
    if (other.data && !relate(&space, r, other))
        return "a Mirror modifier whose Mirror Object may move";
    for (int axis = 0; axis < 3; axis++) {
        if (!(flags & MIRROR_X << axis))
            continue;
        if (flags & MIRROR_BISECTS_X << axis)
            return "a Mirror modifier with Bisect";
        snax_blend_mirror *mirror = &add(r, SNAX_BLEND_MIRROR)->mirror;
        snax_affine into = snax_affine_inverse(&space);
        for (int i = 0; i < 4; i++)
            into.m[axis][i] = -into.m[axis][i];
        mirror->reflection = snax_affine_multiply(&space, &into);
        mirror->has_object = other.data;
        mirror->merge_distance = flags & MIRROR_APART ? 0 : (float)fabs(snax_blend_real(s, "tolerance", 0));
        snax_blend_floats(mirror->flip_offset, 2, s, "uv_offset");
        snax_blend_floats(mirror->uv_offset, 2, s, "uv_offset_copy");
        mirror->flips_uv[0] = flags & MIRROR_U;
        mirror->flips_uv[1] = flags & MIRROR_U << 1;
        mirror->flips_in_tile = flags & MIRROR_UDIM;
        mirror->flips_groups = flags & MIRROR_GROUPS;
        mirror->keeps_copy = !snax_blend_int(s, "use_correct_order_on_merge", 0);
    }
    return NULL;
}

static const char *read_array(stack_reader *r, snax_blend_struct s)
{
    int64_t fit = snax_blend_int(s, "fit_type", 0), by = snax_blend_int(s, "offset_type", 0);
    int64_t flags = snax_blend_int(s, "flags", 0), count = snax_blend_int(s, "count", 1);
    if (fit < FIT_COUNT || fit > FIT_CURVE || by & ~(BY_CONSTANT | BY_SIZE | BY_OBJECT) ||
        flags & ~(MERGES | MERGES_ENDS))
        return "an Array modifier with settings that SNAX does not know";
    if (snax_blend_is_set(s, "start_cap") || snax_blend_is_set(s, "end_cap"))
        return "an Array modifier with caps";
    if (fit == FIT_CURVE && snax_blend_is_set(s, "curve_ob"))
        return "an Array modifier that fits a curve";
    snax_blend_array *array = &add(r, SNAX_BLEND_ARRAY)->array;
    array->step = SNAX_AFFINE_IDENTITY;
    array->has_object = by & BY_OBJECT && snax_blend_is_set(s, "offset_ob");
    if (array->has_object && !relate(&array->step, r, snax_blend_follow(r->links, s, "offset_ob", "Object")))
        return "an Array modifier whose offset object may move";
    snax_blend_floats(array->offset, by & BY_CONSTANT ? 3 : 0, s, "offset");
    snax_blend_floats(array->relative, by & BY_SIZE ? 3 : 0, s, "scale");
    snax_blend_floats(array->uv_offset, 2, s, "uv_offset");
    array->count = fit != FIT_COUNT ? 0 : count > 1 ? (uint32_t)(count < INT32_MAX ? count : INT32_MAX) : 1;
    array->length = (float)snax_blend_real(s, "length", 0);
    array->merge_distance = (float)snax_blend_real(s, "merge_dist", 0);
    array->merges = flags & MERGES;
    array->merges_ends = flags & MERGES_ENDS;
    return NULL;
}

static const char *read_triangulate(stack_reader *r, snax_blend_struct s)
{
    int64_t quads = snax_blend_int(s, "quad_method", -1), larger = snax_blend_int(s, "ngon_method", -1);
    int64_t fewest = snax_blend_int(s, "min_vertices", 4), flags = snax_blend_int(s, "flag", 0);
    if (quads < 0 || quads > SNAX_BLEND_QUAD_LONGEST || (larger != NGON_BEAUTY && larger != NGON_CLIP) || flags >> 2)
        return "a Triangulate modifier with settings that SNAX does not know";
    snax_blend_triangulate *settings = &add(r, SNAX_BLEND_TRIANGULATE)->triangulate;
    settings->quads = (snax_blend_quad_method)quads;
    settings->fewest_corners = fewest > 4 ? (uint32_t)(fewest < INT32_MAX ? fewest : INT32_MAX) : 4;
    settings->beautifies = larger == NGON_BEAUTY;
    settings->keeps_normals = flags & KEEPS_NORMALS;
    return NULL;
}

static const char *read_nodes(stack_reader *r, snax_blend_struct s)
{
    return snax_blend_read_smooth(&add(r, SNAX_BLEND_SMOOTH)->smooth, r->links, s) ? NULL : "a Geometry Nodes modifier";
}

static const struct {
    const char *type;
    const char *(*read)(stack_reader *, snax_blend_struct);
    const char *after_skinning; /* NULL if it gives much the same before */
} KINDS[] = {
    {"MirrorModifierData", read_mirror, "a Mirror modifier after its Armature modifier"},
    {"ArrayModifierData", read_array, "an Array modifier after its Armature modifier"},
    {"TriangulateModifierData", read_triangulate, NULL},
    {"NodesModifierData", read_nodes, NULL},
};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

static size_t kind_of(snax_blend_struct modifier)
{
    size_t kind = 0;
    while (kind < KIND_COUNT && !snax_blend_is(modifier, KINDS[kind].type))
        kind++;
    return kind;
}

bool snax_blend_is_rendered(snax_blend_struct modifier)
{
    return snax_blend_int(snax_blend_cast(modifier, "ModifierData"), "mode", 0) & MODIFIER_IN_RENDERS;
}

bool snax_blend_applies(const snax_blend_layout *layout, snax_blend_struct modifier)
{
    return !layout->is_base_only && kind_of(modifier) < KIND_COUNT && modifier.file->version >= OLDEST_VERSION;
}

static bool is_deformed_by_parent(snax_blend_struct object)
{
    return (snax_blend_int(object, "partype", 0) & SNAX_BLEND_PARENT_MASK) == SNAX_BLEND_PARENT_DEFORMS &&
           snax_blend_is_set(object, "parent");
}

/* Returns what only Blender can evaluate about those that SNAX applies, or NULL. */
static const char *read_stack(stack_reader *r, const snax_blend_layout *layout)
{
    r->is_skinned = is_deformed_by_parent(r->object);
    snax_blend_struct modifier;
    SNAX_BLEND_EACH (modifier, r->links, r->object, "modifiers") {
        if (!snax_blend_is_rendered(modifier))
            continue;
        r->is_skinned |= snax_blend_is(modifier, "ArmatureModifierData") && snax_blend_is_set(modifier, "object");
        if (!snax_blend_applies(layout, modifier))
            continue;
        size_t kind = kind_of(modifier);
        const char *feature = r->count >= MAX_MODIFIERS ? "dozens of modifiers" : KINDS[kind].read(r, modifier);
        if (feature || (r->is_skinned && (feature = KINDS[kind].after_skinning)))
            return feature;
    }
    return NULL;
}

typedef struct {
    snax_blend_shared_mesh shared;
    snax_blend_stack stack;
    const void *owner; /* the object, if it has a skin; only then are vertex groups read */
} mesh_note;

static mesh_note *note_of(stack_reader *r, snax_blend_struct mesh)
{
    size_t size = r->count * sizeof *r->modifiers;
    const void *owner = r->is_skinned ? r->object.data : NULL;
    for (uintptr_t detail = snax_table_digest((const char *)r->modifiers, size) + (uintptr_t)owner;; detail++) {
        mesh_note *note = snax_blend_note(r->links, mesh, SNAX_NOTE_MESH, detail, sizeof *note + size);
        if (!note)
            return NULL;
        if (!note->stack.modifiers) {
            note->stack = (snax_blend_stack){memcpy(note + 1, r->modifiers, size), r->count};
            note->owner = owner;
        }
        if (note->owner == owner && note->stack.count == r->count && memcmp(note + 1, r->modifiers, size) == 0)
            return note;
    }
}

static snax_blend_shared_mesh *share(stack_reader *r, snax_blend_struct mesh)
{
    mesh_note *note = note_of(r, mesh);
    if (!note)
        return NULL;
    if (!note->shared.is_read &&
        snax_blend_read_mesh(&note->shared.read, mesh, note->owner ? r->object : (snax_blend_struct){0}, note->stack) <
            0)
        snax_blend_links_check(r->links);
    note->shared.is_read = true;
    return r->links->problem.error ? NULL : &note->shared;
}

const char *snax_blend_stack_need(snax_blend_links *links, const snax_blend_layout *layout, snax_blend_struct object)
{
    stack_reader r = {.links = links, .object = object};
    const char *feature = read_stack(&r, layout);
    snax_blend_struct mesh = snax_blend_follow(links, object, "data", "Mesh");
    if (feature || r.count == 0 || !mesh.data || snax_blend_mesh_needs_tool(mesh))
        return feature;
    const snax_blend_shared_mesh *shared = share(&r, mesh);
    return shared ? shared->read.needs_tool : NULL;
}

snax_blend_shared_mesh *snax_blend_mesh_of(snax_blend_links *links, const snax_blend_layout *layout,
                                           snax_blend_struct object)
{
    snax_blend_struct mesh = snax_blend_follow(links, object, "data", "Mesh");
    if (!mesh.data)
        return NULL;
    stack_reader r; /* not cleared, as it is large and this is asked for each instance */
    r.links = links;
    r.object = object;
    r.count = 0;
    read_stack(&r, layout);
    return share(&r, mesh);
}

snax_blend_shared_mesh *snax_blend_plain_mesh_of(snax_blend_struct *mesh, snax_blend_links *links,
                                                 snax_blend_struct object)
{
    if (snax_blend_is_set(object, "modifiers.first") || is_deformed_by_parent(object) ||
        !(*mesh = snax_blend_follow(links, object, "data", "Mesh")).data)
        return NULL;
    stack_reader r;
    r.links = links;
    r.count = 0;
    r.is_skinned = false;
    mesh_note *note = note_of(&r, *mesh);
    return note ? &note->shared : NULL;
}
