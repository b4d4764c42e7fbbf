#include "model/model.h"

#include "model/write.h"

#include <stdio.h>

/* One of our JSON files, if it is in the given format and version. */
static json_t *load(snax_bytes bytes, const char *format, int version, char *error, size_t error_size)
{
    json_error_t problem;
    json_t *document = json_loadb((const char *)bytes.data, bytes.len, 0, &problem);
    json_t *expected = json_string(format);
    bool is_ours = json_equal(json_object_get(document, "format"), expected);
    json_decref(expected);

    if (!document)
        snprintf(error, error_size, "not valid JSON at line %d; build it again", problem.line);
    else if (!is_ours)
        snprintf(error, error_size, "not a %s file; name one that SNAX built", format);
    else if (json_integer_value(json_object_get(document, "version")) != version)
        snprintf(error, error_size, "not version %d of the %s format; use the SNAX that built it", version, format);
    else
        return document;
    json_decref(document);
    return NULL;
}

/* NULL unless list is an array of objects with names. */
static json_t *names_of(const json_t *list)
{
    json_t *names = json_is_array(list) ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(list); i++)
        names = snax_model_json_append(
            names, json_string(json_string_value(json_object_get(json_array_get(list, i), "name"))));
    return names;
}

static json_t *inspect_scene(const char *path, snax_bytes bytes, char *error, size_t error_size)
{
    (void)path;
    json_t *scene = load(bytes, SNAX_SCENE_FORMAT, SNAX_SCENE_VERSION, error, error_size);
    if (!scene)
        return NULL;

    json_t *report = NULL, *bounds, *nodes;
    json_int_t triangles;
    double scale;
    if (json_unpack(scene, "{sF sI so so}", "scale", &scale, "triangles", &triangles, "bounds", &bounds, "nodes",
                    &nodes) == 0 &&
        json_is_object(bounds) && json_is_array(nodes)) {
        report =
            json_pack("{ss si sf sI sO sI}", "format", SNAX_SCENE_FORMAT, "version", SNAX_SCENE_VERSION, "scale", scale,
                      "triangles", triangles, "bounds", bounds, "nodes", (json_int_t)json_array_size(nodes));
        report = snax_model_json_set(report, "meshes", names_of(json_object_get(scene, "meshes")));
        report = snax_model_json_set(report, "materials", names_of(json_object_get(scene, "materials")));
        /* A static scene has neither. */
        report = snax_model_json_set(report, "joints", json_array());
        report = snax_model_json_set(report, "animations", json_array());
    }
    if (!report)
        snprintf(error, error_size, "the scene is damaged; build it again");
    json_decref(scene);
    return report;
}

static json_t *inspect_material(const char *path, snax_bytes bytes, char *error, size_t error_size)
{
    (void)path;
    return load(bytes, SNAX_MATERIAL_FORMAT, SNAX_MATERIAL_VERSION, error, error_size);
}

static json_t *attribute_json(const snax_mesh_attribute *attribute)
{
    static const char *const semantics[] = {"unknown", "position", "normal", "tangent", "uv", "color"};
    static const char *const types[] = {"unknown", "float32", "uint8", "uint16", "unorm8", "unorm16"};
    const char *semantic = semantics[attribute->semantic <= SNAX_MESH_COLOR ? attribute->semantic : 0];
    const char *type = types[attribute->type <= SNAX_MESH_UNORM16 ? attribute->type : 0];
    return json_pack("{ss si ss si sI}", "semantic", semantic, "set", attribute->set, "type", type, "components",
                     attribute->components, "offset", (json_int_t)attribute->offset);
}

static json_t *part_json(const snax_mesh_part *part)
{
    return json_pack("{sI so}", "triangles", (json_int_t)(part->index_count / 3), "bounds",
                     snax_model_json_bounds(&part->bounds));
}

static json_t *inspect_mesh(const char *path, snax_bytes bytes, char *error, size_t error_size)
{
    (void)path;
    snax_mesh mesh;
    snax_mesh_status status = snax_mesh_open(&mesh, bytes.data, bytes.len);
    if (status != SNAX_MESH_OK) {
        snprintf(error, error_size, "%s", snax_mesh_status_text(status));
        return NULL;
    }

    json_t *attributes = json_array(), *parts = json_array();
    for (uint32_t i = 0; i < mesh.attribute_count; i++)
        attributes = snax_model_json_append(attributes, attribute_json(&mesh.attributes[i]));
    for (uint32_t i = 0; i < mesh.part_count; i++)
        parts = snax_model_json_append(parts, part_json(&mesh.parts[i]));

    json_t *report = json_pack("{ss si}", "format", "snax-mesh", "version", SNAX_MESH_VERSION);
    report = snax_model_json_set(report, "triangles", json_integer(mesh.index_count / 3));
    report = snax_model_json_set(report, "vertices", json_integer(mesh.vertex_count));
    report = snax_model_json_set(report, "vertex_size", json_integer(mesh.vertex_size));
    report = snax_model_json_set(report, "index_size", json_integer(mesh.index_size));
    report = snax_model_json_set(report, "bounds", snax_model_json_bounds(&mesh.header->bounds));
    report = snax_model_json_set(report, "attributes", attributes);
    report = snax_model_json_set(report, "parts", parts);
    if (!report) /* bounds that are not numbers */
        snprintf(error, error_size, "%s", snax_mesh_status_text(SNAX_MESH_DAMAGED));
    return report;
}

const snax_inspector snax_scene_inspector = {"scene", inspect_scene};
const snax_inspector snax_mesh_inspector = {"mesh", inspect_mesh};
const snax_inspector snax_material_inspector = {"material", inspect_material};
