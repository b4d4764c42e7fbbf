/* From assimp's properties, which mean different things in each format, to metallic-roughness materials. */
#include "model/assimp.h"

#include "model/text.h"

#include <assimp/GltfMaterial.h>
#include <assimp/material.h>
#include <string.h>

typedef struct {
    const snax_assimp_reader *reader;
    const struct aiMaterial *source;
    snax_model_format format;
    unsigned uv_sets; /* the fewest in any mesh that uses it */
} origin;

/* Where assimp may put each slot's texture, best first. */
static const enum aiTextureType SLOT_TYPES[SNAX_SLOT_COUNT][2] = {
    [SNAX_SLOT_BASE_COLOR] = {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
    [SNAX_SLOT_OPACITY] = {aiTextureType_OPACITY},
    [SNAX_SLOT_NORMAL] = {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA},
    [SNAX_SLOT_HEIGHT] = {aiTextureType_HEIGHT, aiTextureType_DISPLACEMENT},
    [SNAX_SLOT_METALLIC] = {aiTextureType_METALNESS},
    [SNAX_SLOT_ROUGHNESS] = {aiTextureType_DIFFUSE_ROUGHNESS},
    [SNAX_SLOT_SPECULAR] = {aiTextureType_SPECULAR},
    [SNAX_SLOT_OCCLUSION] = {aiTextureType_AMBIENT_OCCLUSION, aiTextureType_LIGHTMAP},
    [SNAX_SLOT_EMISSIVE] = {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE},
};

/* ---- Properties. key, type and index are what an AI_MATKEY_* expands to. ---- */

/* Overwrites as many of up to five values as the material has finite numbers for. */
static bool get_floats(float *out, unsigned count, const origin *from, const char *key, unsigned type, unsigned index)
{
    float values[5];
    if (aiGetMaterialFloatArray(from->source, key, type, index, values, &count) != aiReturn_SUCCESS)
        return false;
    for (unsigned i = 0; i < count; i++)
        if (isfinite(values[i]))
            out[i] = values[i];
    return true;
}

/* 0 if it is absent. */
static int get_int(const origin *from, const char *key, unsigned type, unsigned index)
{
    int value = 0;
    aiGetMaterialIntegerArray(from->source, key, type, index, &value, NULL);
    return value;
}

/* "" if it is absent. */
static const char *get_text(const origin *from, const char *key, unsigned type, unsigned index)
{
    struct aiString text;
    bool found = aiGetMaterialString(from->source, key, type, index, &text) == aiReturn_SUCCESS;
    return found ? snax_job_format(from->reader->job, "%s", text.data) : "";
}

static float clamp(float value)
{
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

/* ---- Textures ---- */

static snax_model_wrap wrap_mode(int mode)
{
    if (mode == aiTextureMapMode_Mirror)
        return SNAX_WRAP_MIRROR;
    return mode == aiTextureMapMode_Wrap ? SNAX_WRAP_REPEAT : SNAX_WRAP_CLAMP;
}

static void copy_texture(snax_model_texture *out, const origin *from, enum aiTextureType type)
{
    snax_job *job = from->reader->job;
    const char *path = get_text(from, AI_MATKEY_TEXTURE(type, 0));
    if (from->format == SNAX_FORMAT_GLTF)
        path = snax_model_decode_uri(job, path);
    path = snax_model_tidy_path(job, snax_model_clean_name(job, path));
    if (!*path || *path == '*') /* "*3" is an embedded texture */
        return;

    enum { OFFSET_U, OFFSET_V, SCALE_U, SCALE_V, ROTATION }; /* the fields of an aiUVTransform */
    float placement[] = {0, 0, 1, 1, 0};
    get_floats(placement, 5, from, AI_MATKEY_UVTRANSFORM(type, 0));
    if (placement[ROTATION] != 0)
        from->reader->scene->dropped |= SNAX_DROPPED_TEXTURE_ROTATION;
    float flipped_offset = 1 - placement[SCALE_V] - placement[OFFSET_V]; /* assimp's V starts at the bottom */

    /* When a file does not say, assimp guesses the set from a digit in its name. */
    unsigned uv_set = (unsigned)get_int(from, AI_MATKEY_UVWSRC(type, 0));
    *out = (snax_model_texture){
        .path = path,
        .uv_set = uv_set < from->uv_sets ? uv_set : 0,
        .wrap = {wrap_mode(get_int(from, AI_MATKEY_MAPPINGMODE_U(type, 0))),
                 wrap_mode(get_int(from, AI_MATKEY_MAPPINGMODE_V(type, 0)))},
        .scale = {placement[SCALE_U], placement[SCALE_V]},
        .offset = {placement[OFFSET_U], isfinite(flipped_offset) ? flipped_offset : 0},
        .strength = 1,
    };
    get_floats(&out->strength, 1, from, AI_MATKEY_GLTF_TEXTURE_SCALE(type, 0));
    get_floats(&out->strength, 1, from, AI_MATKEY_GLTF_TEXTURE_STRENGTH(type, 0));
}

/* Whether the material uses an image that no slot took. assimp lists some images under several types. */
static bool has_unplaced_texture(const origin *from, const char *const placed[SNAX_SLOT_COUNT])
{
    for (unsigned i = 0; i < from->source->mNumProperties; i++) {
        const struct aiMaterialProperty *property = from->source->mProperties[i];
        if (strcmp(property->mKey.data, _AI_MATKEY_TEXTURE_BASE) != 0)
            continue;
        const char *path = get_text(from, AI_MATKEY_TEXTURE(property->mSemantic, property->mIndex));
        bool is_placed = !*path;
        for (int slot = 0; slot < SNAX_SLOT_COUNT; slot++)
            is_placed |= strcmp(path, placed[slot]) == 0;
        if (!is_placed)
            return true;
    }
    return false;
}

static void copy_textures(snax_model_texture *out, const origin *from)
{
    const char *placed[SNAX_SLOT_COUNT];
    for (int slot = 0; slot < SNAX_SLOT_COUNT; slot++) {
        enum aiTextureType type = SLOT_TYPES[slot][aiGetMaterialTextureCount(from->source, SLOT_TYPES[slot][0]) == 0];
        placed[slot] = get_text(from, AI_MATKEY_TEXTURE(type, 0));
        copy_texture(&out[slot], from, type);
    }
    if (from->format == SNAX_FORMAT_GLTF) {
        out[SNAX_SLOT_OCCLUSION].channel = "r";
        out[SNAX_SLOT_ROUGHNESS].channel = "g";
        out[SNAX_SLOT_METALLIC].channel = "b";
    }
    if (has_unplaced_texture(from, placed))
        from->reader->scene->dropped |= SNAX_DROPPED_TEXTURE_MAPS;
}

/* ---- Values ---- */

static float roughness_of(const origin *from)
{
    float value = 0;
    if (get_floats(&value, 1, from, AI_MATKEY_GLOSSINESS_FACTOR))
        return 1 - value;
    if (get_floats(&value, 1, from, AI_MATKEY_ROUGHNESS_FACTOR))
        return value;
    get_floats(&value, 1, from, AI_MATKEY_SHININESS);
    if (from->format == SNAX_FORMAT_OBJ) /* Ns runs from 0 to 1000; this undoes Blender's export */
        return 1 - sqrtf(clamp(value / 1000));
    int shading = get_int(from, AI_MATKEY_SHADING_MODEL);
    bool has_highlight = shading == aiShadingMode_Phong || shading == aiShadingMode_Blinn;
    /* Walter et al., "Microfacet Models for Refraction through Rough Surfaces", 2007, section 5.2 */
    return has_highlight && value > 0 ? sqrtf(sqrtf(2 / (value + 2))) : 1;
}

static void finish_gltf(snax_model_material *out, const origin *from)
{
    const char *mode = get_text(from, AI_MATKEY_GLTF_ALPHAMODE);
    if (strcmp(mode, "MASK") == 0)
        out->alpha_mode = SNAX_ALPHA_MASK;
    else if (strcmp(mode, "BLEND") == 0)
        out->alpha_mode = SNAX_ALPHA_BLEND;
    get_floats(&out->alpha_cutoff, 1, from, AI_MATKEY_GLTF_ALPHACUTOFF);
    out->unlit = get_int(from, AI_MATKEY_SHADING_MODEL) == aiShadingMode_Unlit;
    float glossiness;
    if (get_floats(&glossiness, 1, from, AI_MATKEY_GLOSSINESS_FACTOR))
        out->metallic = 0; /* a specular-glossiness material leaves it at glTF's default, 1 */
}

/* In the older formats a texture replaces its value, where ours multiplies it. */
static void finish_classic(snax_model_material *out, const origin *from)
{
    const snax_model_texture *textures = out->textures;
    bool only_glows =
        from->format == SNAX_FORMAT_COLLADA && get_int(from, AI_MATKEY_SHADING_MODEL) == aiShadingMode_NoShading;
    for (int i = 0; i < 3; i++) {
        if (textures[SNAX_SLOT_BASE_COLOR].path || only_glows)
            out->base_color[i] = textures[SNAX_SLOT_BASE_COLOR].path ? 1 : 0;
        if (textures[SNAX_SLOT_EMISSIVE].path)
            out->emissive[i] = 1;
    }
    if (textures[SNAX_SLOT_METALLIC].path)
        out->metallic = 1;
    if (textures[SNAX_SLOT_ROUGHNESS].path)
        out->roughness = 1;

    float *alpha = &out->base_color[3];
    *alpha = 1;
    if (!textures[SNAX_SLOT_OPACITY].path)
        get_floats(alpha, 1, from, AI_MATKEY_OPACITY);
    if (*alpha < 1 || textures[SNAX_SLOT_OPACITY].path)
        out->alpha_mode = SNAX_ALPHA_BLEND;
}

static void copy_material(snax_model_material *out, const origin *from)
{
    *out = (snax_model_material){
        .name = snax_model_clean_name(from->reader->job, get_text(from, AI_MATKEY_NAME)),
        .base_color = {1, 1, 1, 1},
        .roughness = clamp(roughness_of(from)),
        .alpha_cutoff = 0.5F,
        .double_sided = get_int(from, AI_MATKEY_TWOSIDED) != 0,
    };
    /* For glTF the diffuse colour is the base colour, or else the specular-glossiness extension's. */
    get_floats(out->base_color, 4, from, AI_MATKEY_COLOR_DIFFUSE);
    if (from->format != SNAX_FORMAT_GLTF)
        get_floats(out->base_color, 3, from, AI_MATKEY_BASE_COLOR);
    get_floats(out->emissive, 3, from, AI_MATKEY_COLOR_EMISSIVE);
    get_floats(&out->metallic, 1, from, AI_MATKEY_METALLIC_FACTOR);
    copy_textures(out->textures, from);
    if (from->format == SNAX_FORMAT_GLTF)
        finish_gltf(out, from);
    else
        finish_classic(out, from);
    out->metallic = clamp(out->metallic);
    out->base_color[3] = clamp(out->base_color[3]);
}

/* COLLADA exporters disagree on which way transparency runs, and an invisible material is the rarer wish. */
static void reveal_invisible(snax_job *job, const snax_model_scene *scene)
{
    const char *first = NULL;
    size_t count = 0;
    for (snax_model_material *material = scene->materials; material < scene->materials + scene->material_count;
         material++) {
        if (material->base_color[3] > 0)
            continue;
        material->base_color[3] = 1;
        material->alpha_mode = SNAX_ALPHA_OPAQUE;
        if (count++ == 0)
            first = material->name;
    }
    if (count > 0)
        snax_job_warn(job, "transparency",
                      "material \"%s\"%s is wholly transparent, as some exporters write for opaque, and is built "
                      "opaque; export it without transparency, or with a little opacity",
                      first, count > 1 ? snax_job_format(job, " (like %zu more)", count - 1) : "");
}

/* ---- Which materials there are ---- */

typedef struct {
    bool is_used;
    unsigned uv_sets;
    size_t index; /* in our scene */
} usage;

static size_t part_count(const snax_model_scene *scene, const snax_model_node *node)
{
    return node->mesh == SNAX_MODEL_NONE ? 0 : scene->meshes[node->mesh].part_count;
}

int snax_assimp_copy_materials(const snax_assimp_reader *reader)
{
    snax_model_scene *scene = reader->scene;
    unsigned count = reader->source->mNumMaterials;
    usage *usages = snax_job_alloc(reader->job, count, sizeof *usages);
    scene->materials = snax_job_alloc(reader->job, count, sizeof *scene->materials);
    if (!usages || !scene->materials)
        return SNAX_ENOMEM;

    for (size_t i = 0; i < scene->node_count; i++) {
        const snax_model_node *node = &scene->nodes[i];
        for (size_t part = 0; part < part_count(scene, node); part++) {
            usage *use = &usages[node->materials[part]];
            if (!use->is_used || scene->meshes[node->mesh].uv_sets < use->uv_sets)
                *use = (usage){.is_used = true, .uv_sets = scene->meshes[node->mesh].uv_sets};
        }
    }
    for (unsigned i = 0; i < count; i++) {
        origin from = {reader, reader->source->mMaterials[i], reader->file->format, usages[i].uv_sets};
        /* A COLLADA file may be a library of materials, so all count but the default that we put first. An .mtl is
         * often shared by many models, so only what is used counts. */
        if (!usages[i].is_used && (from.format != SNAX_FORMAT_COLLADA || i == 0))
            continue;
        usages[i].index = scene->material_count++;
        copy_material(&scene->materials[usages[i].index], &from);
    }
    for (size_t i = 0; i < scene->node_count; i++)
        for (size_t part = 0; part < part_count(scene, &scene->nodes[i]); part++)
            scene->nodes[i].materials[part] = usages[scene->nodes[i].materials[part]].index;
    if (reader->file->format == SNAX_FORMAT_COLLADA)
        reveal_invisible(reader->job, scene);
    return 0;
}
