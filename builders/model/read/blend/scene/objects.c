/* The native reader's scene: a node for each placement. */
#include "model/read/blend/scene/reader.h"

#include "model/read/blend/mesh/mesh.h"
#include "model/scene/text.h"

#include <stdatomic.h>

/* Each slot says whether its material is the object's or the mesh's. */
static snax_blend_struct material_in(snax_blend_links *links, snax_blend_struct object, snax_blend_struct mesh,
                                     unsigned slot)
{
    enum { OLD_SLOTS = 16 };
    snax_bytes choices = snax_blend_bytes(object, "matbits");
    bool is_objects = snax_blend_has(object, "matbits")
                          ? slot < choices.len && choices.data[slot]
                          : slot < OLD_SLOTS && (uint64_t)snax_blend_int(object, "colbits", 0) >> slot & 1;
    snax_blend_struct owner = is_objects && slot < snax_blend_int(object, "totcol", 0) ? object : mesh;
    if (slot >= snax_blend_int(owner, "totcol", 0))
        return (snax_blend_struct){0};
    return snax_blend_resolve(links, snax_blend_get_nth(owner, "mat", slot));
}

static void attach_mesh(snax_blend_reader *reader, snax_model_node *node, const snax_blend_placement *placement)
{
    snax_model_scene *scene = reader->scene;
    snax_blend_struct object = placement->object->id, none = {0};
    snax_blend_struct id = snax_blend_follow(&reader->links, object, "data", "Mesh");
    snax_blend_shared_mesh *note = snax_blend_mesh_of(&reader->links, &reader->layout, object);
    if (!note)
        return;
    const snax_blend_mesh *read = &note->read;
    snax_blend_drop_if(reader, read->has_loose_parts && !placement->object->role.is_path, "points and lines", object);
    snax_blend_drop_if(reader, read->has_more_uv_sets, "UV sets after the eighth", object);
    snax_blend_drop_if(reader, read->has_more_color_sets, "colour sets after the fourth", object);
    if (read->mesh.index_count == 0)
        return;
    if (!note->place) {
        snax_model_mesh *mesh = &scene->meshes[scene->mesh_count];
        *mesh = read->mesh;
        mesh->name = snax_model_clean_name(reader->job, mesh->name);
        for (size_t i = 0; i < mesh->morph_count; i++)
            mesh->morphs[i].name = snax_model_clean_name(reader->job, mesh->morphs[i].name);
        note->place = ++scene->mesh_count;
    }
    node->mesh = note->place - 1;
    node->morph_weights = read->morph_weights;
    node->materials = snax_blend_links_alloc(&reader->links, read->mesh.part_count, sizeof *node->materials);
    for (size_t i = 0; i < read->mesh.part_count && snax_blend_step(&reader->links); i++)
        node->materials[i] = snax_blend_use_material(
            reader, placement->is_drawn ? material_in(&reader->links, object, id, read->slots[i]) : none, &read->uvs);
}

typedef struct {
    snax_blend_struct id;
    snax_blend_shared_mesh *note;
} early_mesh;

typedef struct {
    snax_job *job;
    early_mesh *meshes;
    atomic_bool has_failed;
} early_reading;

/* From a copy of the file's handle, so that a problem is left for the mesh's own turn to find. */
static void read_early(void *context, size_t index)
{
    early_reading *all = context;
    snax_blend_struct id = all->meshes[index].id;
    snax_blend_shared_mesh *note = all->meshes[index].note;
    snax_blend_file own = *id.file;
    own.allocator = snax_allocator_of_job(all->job);
    id.file = &own;
    note->is_read =
        !all->has_failed && snax_blend_read_mesh(&note->read, id, (snax_blend_struct){0}, (snax_blend_stack){0}) == 0;
    if (!note->is_read)
        all->has_failed = true;
}

/* Most of a level's meshes are small and plain, and idle cores can read those. Shape keys would lead back to the copy.
 */
static void read_plain_meshes(snax_blend_reader *reader)
{
    enum { MOST_TRIANGLES = 1 << 16 };
    const snax_blend_layout *layout = &reader->layout;
    early_reading all = {.job = reader->job,
                         .meshes = snax_blend_links_alloc(&reader->links, layout->object_count, sizeof *all.meshes)};
    size_t count = 0;
    for (size_t i = 0; i < layout->object_count && !reader->links.problem.error; i++) {
        snax_blend_struct id;
        snax_blend_shared_mesh *note =
            layout->objects[i]->is_built ? snax_blend_plain_mesh_of(&id, &reader->links, layout->objects[i]->id) : NULL;
        if (note && !note->is_read && !snax_blend_is_set(id, "key") &&
            snax_blend_count_triangles(id) <= MOST_TRIANGLES) {
            note->is_read = true; /* so that it is listed once */
            all.meshes[count++] = (early_mesh){id, note};
        }
    }
    snax_job_parallel(reader->job, count, read_early, &all);
}

void snax_blend_read_objects(snax_blend_reader *reader)
{
    const snax_blend_layout *layout = &reader->layout;
    snax_model_scene *scene = reader->scene;
    snax_blend_drop_if(reader, layout->hidden_by_keys.data, "animation of visibility", layout->hidden_by_keys);
    scene->nodes = snax_blend_links_alloc(&reader->links, layout->placement_count, sizeof *scene->nodes);
    scene->meshes = snax_blend_links_alloc(&reader->links, layout->object_count, sizeof *scene->meshes);
    read_plain_meshes(reader);
    for (size_t i = 0; i < layout->placement_count && !reader->links.problem.error; i++) {
        const snax_blend_placement *placement = &layout->placements[i];
        snax_blend_struct object = placement->object->id;
        snax_model_node *node = &scene->nodes[scene->node_count++];
        *node = (snax_model_node){.name = snax_model_clean_name(reader->job, snax_blend_name(object)),
                                  .parent = placement->parent,
                                  .transform = snax_blend_placement_transform(placement),
                                  .mesh = SNAX_MODEL_NONE};
        if (placement->is_built) {
            attach_mesh(reader, node, placement);
            snax_blend_attach(reader, node, object);
        }
    }
}
