#include "model/write.h"

static const char *const SLOT_NAMES[SNAX_SLOT_COUNT] = {
    [SNAX_SLOT_BASE_COLOR] = "base_color", [SNAX_SLOT_OPACITY] = "opacity",     [SNAX_SLOT_NORMAL] = "normal",
    [SNAX_SLOT_HEIGHT] = "height",         [SNAX_SLOT_METALLIC] = "metallic",   [SNAX_SLOT_ROUGHNESS] = "roughness",
    [SNAX_SLOT_SPECULAR] = "specular",     [SNAX_SLOT_OCCLUSION] = "occlusion", [SNAX_SLOT_EMISSIVE] = "emissive",
};
static const char *const WRAP_NAMES[] = {
    [SNAX_WRAP_REPEAT] = "repeat", [SNAX_WRAP_CLAMP] = "clamp", [SNAX_WRAP_MIRROR] = "mirror"};
static const char *const ALPHA_NAMES[] = {
    [SNAX_ALPHA_OPAQUE] = "opaque", [SNAX_ALPHA_MASK] = "mask", [SNAX_ALPHA_BLEND] = "blend"};

static json_t *texture_json(const snax_model_texture *texture)
{
    json_t *json =
        json_pack("{ss ss* sI s[ss]}", "path", texture->path, "channel", texture->channel, "uv_set",
                  (json_int_t)texture->uv_set, "wrap", WRAP_NAMES[texture->wrap[0]], WRAP_NAMES[texture->wrap[1]]);
    json = snax_model_json_set(json, "scale", snax_model_json_floats(texture->scale, 2));
    json = snax_model_json_set(json, "offset", snax_model_json_floats(texture->offset, 2));
    return snax_model_json_set(json, "strength", snax_model_json_float(texture->strength));
}

int snax_model_write_material(snax_job *job, const char *name, const snax_model_material *material)
{
    json_t *textures = json_object();
    for (int slot = 0; slot < SNAX_SLOT_COUNT; slot++)
        if (material->textures[slot].path)
            textures = snax_model_json_set(textures, SLOT_NAMES[slot], texture_json(&material->textures[slot]));

    json_t *json = json_pack("{ss si}", "format", SNAX_MATERIAL_FORMAT, "version", SNAX_MATERIAL_VERSION);
    json = snax_model_json_set(json, "name", json_string(material->name));
    json = snax_model_json_set(json, "base_color", snax_model_json_floats(material->base_color, 4));
    json = snax_model_json_set(json, "metallic", snax_model_json_float(material->metallic));
    json = snax_model_json_set(json, "roughness", snax_model_json_float(material->roughness));
    json = snax_model_json_set(json, "emissive", snax_model_json_floats(material->emissive, 3));
    json = snax_model_json_set(json, "alpha_mode", json_string(ALPHA_NAMES[material->alpha_mode]));
    json = snax_model_json_set(json, "alpha_cutoff", snax_model_json_float(material->alpha_cutoff));
    json = snax_model_json_set(json, "double_sided", json_boolean(material->double_sided));
    json = snax_model_json_set(json, "unlit", json_boolean(material->unlit));
    json = snax_model_json_set(json, "textures", textures);
    return snax_model_emit_json(job, name, json);
}
