#include "model/write.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(snax_mesh_header) == 48 && sizeof(snax_mesh_section) == 16 && sizeof(snax_mesh_attribute) == 8 &&
                  sizeof(snax_mesh_part) == 32,
              "the structs of formats.h are the file's layout, without padding");

enum { ATTRIBUTES, PARTS, VERTICES, INDICES, SECTION_COUNT };
enum { MAX_ATTRIBUTES = 3 + SNAX_MODEL_MAX_UV_SETS + SNAX_MODEL_MAX_COLOR_SETS };

typedef struct {
    snax_mesh_attribute attributes[MAX_ATTRIBUTES];
    size_t sources[MAX_ATTRIBUTES]; /* where each lies in the scene's vertex, in floats */
    size_t count;
    uint32_t size;
} vertex_layout;

static void add_attribute(vertex_layout *layout, snax_mesh_semantic semantic, size_t set, uint8_t components,
                          size_t first_source)
{
    layout->attributes[layout->count] =
        (snax_mesh_attribute){(uint8_t)semantic, (uint8_t)set, SNAX_MESH_FLOAT32, components, layout->size};
    layout->sources[layout->count++] = first_source + set * components;
    layout->size += components * snax_mesh_type_size(SNAX_MESH_FLOAT32);
}

static vertex_layout lay_out_vertex(const snax_model_mesh *mesh)
{
    vertex_layout layout = {0};
    add_attribute(&layout, SNAX_MESH_POSITION, 0, 3, SNAX_VERTEX_POSITION);
    add_attribute(&layout, SNAX_MESH_NORMAL, 0, 3, SNAX_VERTEX_NORMAL);
    if (mesh->uv_sets > 0)
        add_attribute(&layout, SNAX_MESH_TANGENT, 0, 4, SNAX_VERTEX_TANGENT);
    for (size_t set = 0; set < mesh->uv_sets; set++)
        add_attribute(&layout, SNAX_MESH_UV, set, 2, SNAX_VERTEX_UV);
    for (size_t set = 0; set < mesh->color_sets; set++)
        add_attribute(&layout, SNAX_MESH_COLOR, set, 4, snax_model_color_offset(mesh));
    return layout;
}

/* Puts a section at the end of the file so far, and moves that end past it and its padding. */
static snax_mesh_section place(uint64_t *end, const char *tag, size_t count, size_t item_size)
{
    snax_mesh_section section = {.offset = (uint32_t)*end, .count = (uint32_t)count, .item_size = (uint32_t)item_size};
    memcpy(section.tag, tag, sizeof section.tag);
    *end += ((uint64_t)count * item_size + SNAX_MESH_ALIGNMENT - 1) / SNAX_MESH_ALIGNMENT * SNAX_MESH_ALIGNMENT;
    return section;
}

/* Returns the bounds of them all. */
static snax_bounds write_parts(snax_mesh_part *out, const snax_model_mesh *mesh)
{
    snax_bounds all = SNAX_BOUNDS_EMPTY;
    for (size_t i = 0; i < mesh->part_count; i++) {
        const snax_model_part *part = &mesh->parts[i];
        out[i] = (snax_mesh_part){(uint32_t)part->first_index, (uint32_t)part->index_count, SNAX_BOUNDS_EMPTY};
        for (size_t corner = 0; corner < part->index_count; corner++)
            snax_bounds_include(&out[i].bounds, snax_model_corner(mesh, part->first_index + corner));
        snax_bounds_include(&all, out[i].bounds.min);
        snax_bounds_include(&all, out[i].bounds.max);
    }
    return all;
}

static void write_vertices(unsigned char *out, const snax_model_mesh *mesh, const vertex_layout *layout)
{
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++, out += layout->size)
        for (size_t i = 0; i < layout->count; i++)
            memcpy(out + layout->attributes[i].offset, snax_model_vertex(mesh, vertex) + layout->sources[i],
                   layout->attributes[i].components * sizeof(float));
}

static void write_indices(void *out, const snax_model_mesh *mesh, size_t index_size)
{
    if (index_size == sizeof(uint32_t)) {
        memcpy(out, mesh->indices, mesh->index_count * index_size);
        return;
    }
    for (size_t i = 0; i < mesh->index_count; i++)
        ((uint16_t *)out)[i] = (uint16_t)mesh->indices[i];
}

int snax_model_write_mesh(snax_job *job, const char *name, const snax_model_mesh *mesh)
{
    vertex_layout layout = lay_out_vertex(mesh);
    /* Index 65535 is never used: graphics APIs take it for the end of a strip. */
    size_t index_size = mesh->vertex_count <= UINT16_MAX ? sizeof(uint16_t) : sizeof(uint32_t);

    snax_mesh_section sections[SECTION_COUNT];
    uint64_t size = sizeof(snax_mesh_header) + sizeof sections;
    sections[ATTRIBUTES] = place(&size, SNAX_MESH_TAG_ATTRIBUTES, layout.count, sizeof(snax_mesh_attribute));
    sections[PARTS] = place(&size, SNAX_MESH_TAG_PARTS, mesh->part_count, sizeof(snax_mesh_part));
    sections[VERTICES] = place(&size, SNAX_MESH_TAG_VERTICES, mesh->vertex_count, layout.size);
    sections[INDICES] = place(&size, SNAX_MESH_TAG_INDICES, mesh->index_count, index_size);
    if (size > UINT32_MAX)
        return snax_job_fail(job, SNAX_EINPUT, "too-large", "mesh \"%s\" would be over 4 GiB; split it", mesh->name);
    unsigned char *file = snax_job_alloc(job, (size_t)size, 1);
    if (!file)
        return SNAX_ENOMEM;

    snax_mesh_header header = {
        .version = SNAX_MESH_VERSION,
        .file_size = (uint32_t)size,
        .section_count = SECTION_COUNT,
        .bounds = write_parts((snax_mesh_part *)(file + sections[PARTS].offset), mesh),
    };
    memcpy(header.magic, SNAX_MESH_MAGIC, sizeof header.magic);
    memcpy(file, &header, sizeof header);
    memcpy(file + sizeof header, sections, sizeof sections);
    memcpy(file + sections[ATTRIBUTES].offset, layout.attributes, layout.count * sizeof *layout.attributes);
    write_vertices(file + sections[VERTICES].offset, mesh, &layout);
    write_indices(file + sections[INDICES].offset, mesh, index_size);
    return snax_job_emit(job, name, (snax_bytes){file, (size_t)size});
}
