/* formats.h: a game's reader for .mesh files. Header only, C99 or C++; it allocates nothing and copies nothing.
 *
 * A .mesh is a header, a table of sections, and the sections, each laid out as the GPU or a C struct wants it. So
 * loading is mapping the file and checking it. New kinds of data arrive as new sections and attributes, which an
 * older reader passes over. docs/formats.md is the specification.
 *
 *     snax_mesh mesh;
 *     if (snax_mesh_open(&mesh, data, size) == SNAX_MESH_OK)
 *         upload(mesh.vertices, (size_t)mesh.vertex_count * mesh.vertex_size);
 *
 * Memory: every pointer handed out points into the caller's data, and lasts as long as that does.
 * Errors: data may be any bytes. Once it has opened, every range and index in it is known to be in bounds. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "SNAX's binary formats are little-endian and are used in place"
#endif

/* A version rises only for a change that an older reader would misread. Additions keep it. */
enum { SNAX_MESH_VERSION = 1, SNAX_SCENE_VERSION = 1, SNAX_MATERIAL_VERSION = 1 };

#define SNAX_MESH_MAGIC "SNXM"
#define SNAX_MESH_TAG_ATTRIBUTES "ATTR"
#define SNAX_MESH_TAG_PARTS "PART"
#define SNAX_MESH_TAG_VERTICES "VERT"
#define SNAX_MESH_TAG_INDICES "INDX"
enum { SNAX_MESH_ALIGNMENT = 16 }; /* of each section within the file */

/* ---- As stored ---- */

typedef struct {
    float min[3], max[3];
} snax_bounds;

typedef struct {
    char magic[4];
    uint32_t version;
    uint32_t file_size;
    uint32_t section_count; /* their table follows this header */
    snax_bounds bounds;
    uint32_t reserved[2];
} snax_mesh_header;

typedef struct {
    char tag[4];
    uint32_t offset; /* from the start of the file */
    uint32_t count;
    uint32_t item_size;
} snax_mesh_section;

typedef enum {
    SNAX_MESH_POSITION = 1,
    SNAX_MESH_NORMAL = 2,
    SNAX_MESH_TANGENT = 3, /* bitangent = cross(normal, tangent.xyz) * tangent.w */
    SNAX_MESH_UV = 4,      /* (0, 0) is the image's top left corner */
    SNAX_MESH_COLOR = 5
} snax_mesh_semantic;

typedef enum {
    SNAX_MESH_FLOAT32 = 1,
    SNAX_MESH_UINT8 = 2,
    SNAX_MESH_UINT16 = 3,
    SNAX_MESH_UNORM8 = 4,
    SNAX_MESH_UNORM16 = 5
} snax_mesh_type;

typedef struct {
    uint8_t semantic;   /* a snax_mesh_semantic, or a later one to pass over */
    uint8_t set;        /* tells apart attributes of one semantic, from 0 */
    uint8_t type;       /* a snax_mesh_type */
    uint8_t components; /* 1 to 4 */
    uint32_t offset;    /* within a vertex */
} snax_mesh_attribute;

/* Triangles drawn with one material. The scene's node says which. */
typedef struct {
    uint32_t first_index, index_count;
    snax_bounds bounds;
} snax_mesh_part;

/* ---- Reading ---- */

typedef struct {
    const snax_mesh_header *header;
    const snax_mesh_attribute *attributes;
    const snax_mesh_part *parts;
    const void *vertices; /* interleaved */
    const void *indices;  /* a triangle list, counter-clockwise from the front */
    uint32_t attribute_count, part_count, vertex_count, index_count;
    uint32_t vertex_size; /* in bytes */
    uint32_t index_size;  /* 2 or 4 */
} snax_mesh;

typedef enum {
    SNAX_MESH_OK = 0,
    SNAX_MESH_MISALIGNED,
    SNAX_MESH_NOT_A_MESH,
    SNAX_MESH_OTHER_VERSION,
    SNAX_MESH_TRUNCATED,
    SNAX_MESH_DAMAGED
} snax_mesh_status;

static inline const char *snax_mesh_status_text(snax_mesh_status status)
{
    switch (status) {
    case SNAX_MESH_OK:
        return "a valid mesh";
    case SNAX_MESH_MISALIGNED:
        return "the mesh's address is not a multiple of 4; map the file, or read it into memory from malloc";
    case SNAX_MESH_NOT_A_MESH:
        return "not a SNAX mesh; name a .mesh file that SNAX built";
    case SNAX_MESH_OTHER_VERSION:
        return "the mesh is in another version of the format; read it with the SNAX that built it";
    case SNAX_MESH_TRUNCATED:
        return "the mesh is cut short; build it again";
    default:
        return "the mesh is damaged; build it again";
    }
}

/* Bytes in one component; 0 for a type that this reader does not know. */
static inline uint32_t snax_mesh_type_size(unsigned type)
{
    switch (type) {
    case SNAX_MESH_FLOAT32:
        return 4;
    case SNAX_MESH_UINT16:
    case SNAX_MESH_UNORM16:
        return 2;
    case SNAX_MESH_UINT8:
    case SNAX_MESH_UNORM8:
        return 1;
    default:
        return 0;
    }
}

/* The first section with a four-letter tag, or NULL. */
static inline const snax_mesh_section *snax_mesh_find_section(const snax_mesh *mesh, const char *tag)
{
    const snax_mesh_section *sections = (const snax_mesh_section *)(mesh->header + 1);
    for (uint32_t i = 0; i < mesh->header->section_count; i++)
        if (memcmp(sections[i].tag, tag, sizeof sections[i].tag) == 0)
            return &sections[i];
    return NULL;
}

static inline const void *snax_mesh_section_data(const snax_mesh *mesh, const snax_mesh_section *section)
{
    return (const unsigned char *)mesh->header + section->offset;
}

/* NULL if the mesh has no such attribute, or has it in a type that this reader does not know. */
static inline const snax_mesh_attribute *snax_mesh_find_attribute(const snax_mesh *mesh, snax_mesh_semantic semantic,
                                                                  unsigned set)
{
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const snax_mesh_attribute *attribute = &mesh->attributes[i];
        if (attribute->semantic == semantic && attribute->set == set && snax_mesh_type_size(attribute->type) != 0)
            return attribute;
    }
    return NULL;
}

/* One vertex's value of an attribute, aligned for its type. vertex must be below vertex_count. */
static inline const void *snax_mesh_value(const snax_mesh *mesh, const snax_mesh_attribute *attribute, uint32_t vertex)
{
    return (const unsigned char *)mesh->vertices + (size_t)vertex * mesh->vertex_size + attribute->offset;
}

/* One index, whatever their size. position must be below index_count. */
static inline uint32_t snax_mesh_index(const snax_mesh *mesh, uint32_t position)
{
    if (mesh->index_size == 2)
        return ((const uint16_t *)mesh->indices)[position];
    return ((const uint32_t *)mesh->indices)[position];
}

/* The next three are steps of snax_mesh_open. */

static inline int snax_mesh_sections_fit(const snax_mesh_header *header)
{
    const snax_mesh_section *sections = (const snax_mesh_section *)(header + 1);
    uint64_t table_end = sizeof *header + (uint64_t)header->section_count * sizeof *sections;
    if (table_end > header->file_size)
        return 0;
    for (uint32_t i = 0; i < header->section_count; i++) {
        uint64_t end = sections[i].offset + (uint64_t)sections[i].count * sections[i].item_size;
        if (sections[i].offset < table_end || sections[i].offset % SNAX_MESH_ALIGNMENT != 0 || end > header->file_size)
            return 0;
    }
    return 1;
}

static inline int snax_mesh_attributes_fit(const snax_mesh *mesh)
{
    const snax_mesh_attribute *position = snax_mesh_find_attribute(mesh, SNAX_MESH_POSITION, 0);
    if (!position || position->type != SNAX_MESH_FLOAT32 || position->components != 3 || mesh->vertex_size % 4 != 0)
        return 0;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const snax_mesh_attribute *attribute = &mesh->attributes[i];
        uint64_t end = attribute->offset + (uint64_t)attribute->components * snax_mesh_type_size(attribute->type);
        if (attribute->components < 1 || attribute->components > 4 || attribute->offset % 4 != 0 ||
            end > mesh->vertex_size)
            return 0;
    }
    return 1;
}

static inline int snax_mesh_triangles_fit(const snax_mesh *mesh)
{
    if ((mesh->index_size != 2 && mesh->index_size != 4) || mesh->index_count % 3 != 0)
        return 0;
    for (uint32_t i = 0; i < mesh->part_count; i++) {
        const snax_mesh_part *part = &mesh->parts[i];
        if (part->first_index % 3 != 0 || part->index_count % 3 != 0 ||
            (uint64_t)part->first_index + part->index_count > mesh->index_count)
            return 0;
    }
    for (uint32_t i = 0; i < mesh->index_count; i++)
        if (snax_mesh_index(mesh, i) >= mesh->vertex_count)
            return 0;
    return 1;
}

/* Checks size bytes at data and points *out into them; on failure *out is zeroed. It reads the tables and the
 * indices once, and no vertex. Bytes past the mesh's own end are ignored, as in an archive. */
static inline snax_mesh_status snax_mesh_open(snax_mesh *out, const void *data, size_t size)
{
    snax_mesh mesh;

    memset(out, 0, sizeof *out);
    if ((uintptr_t)data % 4 != 0)
        return SNAX_MESH_MISALIGNED;
    if (size >= 4 && memcmp(data, SNAX_MESH_MAGIC, 4) != 0)
        return SNAX_MESH_NOT_A_MESH;
    if (size < sizeof *mesh.header)
        return SNAX_MESH_TRUNCATED;
    mesh.header = (const snax_mesh_header *)data;
    if (mesh.header->version != SNAX_MESH_VERSION)
        return SNAX_MESH_OTHER_VERSION;
    if (mesh.header->file_size > size)
        return SNAX_MESH_TRUNCATED;
    if (!snax_mesh_sections_fit(mesh.header))
        return SNAX_MESH_DAMAGED;

    const snax_mesh_section *attributes = snax_mesh_find_section(&mesh, SNAX_MESH_TAG_ATTRIBUTES);
    const snax_mesh_section *parts = snax_mesh_find_section(&mesh, SNAX_MESH_TAG_PARTS);
    const snax_mesh_section *vertices = snax_mesh_find_section(&mesh, SNAX_MESH_TAG_VERTICES);
    const snax_mesh_section *indices = snax_mesh_find_section(&mesh, SNAX_MESH_TAG_INDICES);
    if (!attributes || !parts || !vertices || !indices || attributes->item_size != sizeof *mesh.attributes ||
        parts->item_size != sizeof *mesh.parts)
        return SNAX_MESH_DAMAGED;
    mesh.attributes = (const snax_mesh_attribute *)snax_mesh_section_data(&mesh, attributes);
    mesh.attribute_count = attributes->count;
    mesh.parts = (const snax_mesh_part *)snax_mesh_section_data(&mesh, parts);
    mesh.part_count = parts->count;
    mesh.vertices = snax_mesh_section_data(&mesh, vertices);
    mesh.vertex_count = vertices->count;
    mesh.vertex_size = vertices->item_size;
    mesh.indices = snax_mesh_section_data(&mesh, indices);
    mesh.index_count = indices->count;
    mesh.index_size = indices->item_size;
    if (!snax_mesh_attributes_fit(&mesh) || !snax_mesh_triangles_fit(&mesh))
        return SNAX_MESH_DAMAGED;
    *out = mesh;
    return SNAX_MESH_OK;
}
