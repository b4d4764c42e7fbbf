/* A small model is mostly JSON. Numbers lose the digits that say nothing, and defaults are left out. */
#include "model/write/glb/pack/pack.h"

#include "model/read/common/numbers.h"

enum { FLOAT_DIGITS = 9, DOUBLE_DIGITS = 15 };
static const double POSE_TOLERANCE = 5e-7;  /* of a vector's largest component: what taking a matrix apart leaves */
static const double COLOR_TOLERANCE = 5e-4; /* of the value */

json_t *snax_pack_short_number(float number, double tolerance)
{
    double shorter = 0;
    for (int digits = 1; digits <= FLOAT_DIGITS && (float)shorter != number && fabs(shorter - number) > tolerance;
         digits++) {
        char text[SNAX_NUMBER_ROOM];
        snax_parse_double(&shorter, text, snax_print_double(text, number, digits));
    }
    return snax_glb_number(shorter);
}

static json_t *shorter(const json_t *number, double tolerance)
{
    return snax_pack_short_number((float)json_number_value(number), tolerance);
}

/* Of a number or a list of them. `usual` has a digit for each, and they go if they are all that. */
static void shorten(snax_glb *glb, json_t *object, const char *key, double tolerance, const char *usual)
{
    json_t *value = json_object_get(object, key), *item;
    size_t i;
    double largest = fabs(json_number_value(value));
    bool is_usual = true;
    json_array_foreach (value, i, item)
        largest = fmax(largest, fabs(json_number_value(item)));
    if (json_is_number(value)) {
        snax_glb_set(glb, object, key, shorter(value, tolerance * largest));
        is_usual = json_number_value(json_object_get(object, key)) == *usual - '0';
    }
    json_array_foreach (value, i, item) {
        glb->lacks_memory |= json_array_set_new(value, i, shorter(item, tolerance * largest)) < 0;
        is_usual = is_usual && i < strlen(usual) && json_number_value(json_array_get(value, i)) == usual[i] - '0';
    }
    if (is_usual)
        json_object_del(object, key);
}

static void drop_number(json_t *object, const char *key, size_t usual)
{
    if (snax_gltf_size_at(object, key) == usual)
        json_object_del(object, key);
}

/* The writer's other numbers are floats, and come out short at DOUBLE_DIGITS once they are the nearest decimal. */
static void shorten_floats(json_t *value)
{
    const char *key;
    json_t *member;
    size_t i;
    if (json_is_real(value) && (float)json_real_value(value) == json_real_value(value)) {
        json_t *number = shorter(value, 0);
        json_real_set(value, json_number_value(number ? number : value));
        json_decref(number);
    }
    json_object_foreach (value, key, member)
        if (strcmp(key, "extras") != 0)
            shorten_floats(member);
    json_array_foreach (value, i, member)
        shorten_floats(member);
}

/* Extras may hold a double that needs all its digits. */
static bool needs_all_digits(json_t *value)
{
    const char *key;
    json_t *member;
    size_t i;
    json_object_foreach (value, key, member)
        if (needs_all_digits(member))
            return true;
    json_array_foreach (value, i, member)
        if (needs_all_digits(member))
            return true;
    if (!json_is_real(value))
        return false;
    char text[32];
    snprintf(text, sizeof text, "%.*g", DOUBLE_DIGITS, json_real_value(value));
    return strtod(text, NULL) != json_real_value(value);
}

void snax_pack_shorten_json(snax_glb *glb)
{
    json_t *item, *primitive;
    size_t i, j;
    json_object_del(json_object_get(glb->root, "asset"), "generator");
    bool is_rig = json_object_get(glb->root, "skins") || json_object_get(glb->root, "animations");
    json_array_foreach (json_object_get(glb->root, "nodes"), i, item) {
        shorten(glb, item, "translation", POSE_TOLERANCE / 8, "000");
        shorten(glb, item, "rotation", POSE_TOLERANCE / (is_rig ? 1 : 8), "0001"); /* a level's parts lie far out */
        shorten(glb, item, "scale", POSE_TOLERANCE, "111");
    }
    json_array_foreach (json_object_get(glb->root, "materials"), i, item) {
        json_t *pbr = json_object_get(item, "pbrMetallicRoughness");
        shorten(glb, pbr, "baseColorFactor", COLOR_TOLERANCE / 10, "1111");
        shorten(glb, pbr, "metallicFactor", COLOR_TOLERANCE, "1");
        shorten(glb, pbr, "roughnessFactor", COLOR_TOLERANCE, "1");
    }
    json_array_foreach (json_object_get(glb->root, "meshes"), i, item)
        json_array_foreach (json_object_get(item, "primitives"), j, primitive)
            drop_number(primitive, "mode", 4);
    json_array_foreach (json_object_get(glb->root, "samplers"), i, item) {
        drop_number(item, "wrapS", 10497);
        drop_number(item, "wrapT", 10497);
    }
    json_array_foreach (json_object_get(glb->root, "bufferViews"), i, item) {
        drop_number(item, "byteOffset", 0);
        drop_number(snax_gltf_extension(item, SNAX_GLTF_MESHOPT), "byteOffset", 0);
    }
    shorten_floats(glb->root);
    glb->digits = needs_all_digits(glb->root) ? 0 : DOUBLE_DIGITS;
}
