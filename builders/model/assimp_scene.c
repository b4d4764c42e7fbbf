/* Copies assimp's hierarchy, and works out the file's units and axes. */
#include "model/assimp.h"

#include "model/text.h"

#include <assimp/cimport.h>
#include <string.h>

/* The mesh made from one node's pieces, remembered under the first of them for the nodes that share it. */
typedef struct {
    const struct aiNode *node;
    size_t mesh;
    size_t *materials;
} known_mesh;

static size_t count_nodes(const struct aiNode *node)
{
    size_t count = 1;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        count += count_nodes(node->mChildren[i]);
    return count;
}

static bool same_pieces(const struct aiNode *a, const struct aiNode *b)
{
    return a->mNumMeshes == b->mNumMeshes && memcmp(a->mMeshes, b->mMeshes, a->mNumMeshes * sizeof *a->mMeshes) == 0;
}

static int attach_mesh(snax_model_node *out, const snax_assimp_reader *reader, known_mesh *known,
                       const struct aiNode *node)
{
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (node->mMeshes[i] >= reader->source->mNumMeshes)
            return snax_model_fail_damaged(reader->file, "an object uses a mesh that is not there");
    out->materials = snax_job_alloc(reader->job, node->mNumMeshes, sizeof *out->materials);
    if (!out->materials)
        return SNAX_ENOMEM;

    known += node->mMeshes[0];
    if (known->node && same_pieces(known->node, node)) {
        out->mesh = known->mesh;
        memcpy(out->materials, known->materials, node->mNumMeshes * sizeof *out->materials);
        return 0;
    }
    snax_model_scene *scene = reader->scene;
    int rc = snax_assimp_copy_mesh(&scene->meshes[scene->mesh_count], out->materials, reader, node);
    if (rc < 0)
        return rc;
    if (scene->meshes[scene->mesh_count].part_count > 0)
        out->mesh = scene->mesh_count++;
    if (reader->source->mMeshes[node->mMeshes[0]]->mNumBones == 0) /* a skin's shape depends on its node */
        *known = (known_mesh){node, out->mesh, out->materials};
    return 0;
}

/* A node that is not the artist's: assimp spells out each FBX pivot and offset as one. */
static bool is_helper(const struct aiNode *node)
{
    const char *name = node->mName.data;
    return node->mNumMeshes == 0 && (strstr(name, "_$AssimpFbx$_") || strstr(name, SNAX_BIND_SHAPE_NODE));
}

/* pending is the product of the helpers between parent and this node. */
static int copy_node(const snax_assimp_reader *reader, known_mesh *known, const struct aiNode *node, size_t parent,
                     snax_affine pending)
{
    snax_affine own = snax_assimp_affine(&node->mTransformation);
    pending = snax_affine_multiply(&pending, &own);
    int rc = 0;
    if (!is_helper(node)) {
        bool is_unnamed = strstr(node->mName.data, "$ColladaAutoName$");
        snax_model_node *copy = &reader->scene->nodes[reader->scene->node_count];
        *copy = (snax_model_node){
            .name = is_unnamed ? "" : snax_model_clean_name(reader->job, node->mName.data),
            .parent = parent,
            .transform = pending,
            .mesh = SNAX_MODEL_NONE,
        };
        parent = reader->scene->node_count++;
        pending = SNAX_AFFINE_IDENTITY;
        if (node->mNumMeshes > 0)
            rc = attach_mesh(copy, reader, known, node);
    }
    for (unsigned i = 0; rc == 0 && i < node->mNumChildren; i++)
        rc = copy_node(reader, known, node->mChildren[i], parent, pending);
    return rc;
}

/* Whether the root is the artist's. assimp adds one, except to a glTF scene that has exactly one. */
static bool has_own_root(const snax_assimp_reader *reader)
{
    const struct aiNode *root = reader->source->mRootNode;
    if (reader->file->format != SNAX_FORMAT_GLTF)
        return false;
    return strcmp(root->mName.data, "ROOT") != 0 || root->mNumMeshes > 0 || root->mNumChildren == 1 ||
           !aiMatrix4AreEqual(&root->mTransformation, &(struct aiMatrix4x4){.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1});
}

static int copy_hierarchy(const snax_assimp_reader *reader)
{
    const struct aiNode *root = reader->source->mRootNode;
    if (!root)
        return 0;
    size_t most = count_nodes(root);
    snax_model_scene *scene = reader->scene;
    scene->nodes = snax_job_alloc(reader->job, most, sizeof *scene->nodes);
    scene->meshes = snax_job_alloc(reader->job, most, sizeof *scene->meshes);
    known_mesh *known = snax_job_alloc(reader->job, reader->source->mNumMeshes, sizeof *known);
    if (!scene->nodes || !scene->meshes || !known)
        return SNAX_ENOMEM;
    if (has_own_root(reader))
        return copy_node(reader, known, root, SNAX_MODEL_NONE, SNAX_AFFINE_IDENTITY);

    int rc = 0;
    if (root->mNumMeshes > 0) {
        scene->nodes[scene->node_count++] = (snax_model_node){
            .name = "", .parent = SNAX_MODEL_NONE, .transform = SNAX_AFFINE_IDENTITY, .mesh = SNAX_MODEL_NONE};
        rc = attach_mesh(&scene->nodes[0], reader, known, root);
    }
    for (unsigned i = 0; rc == 0 && i < root->mNumChildren; i++)
        rc = copy_node(reader, known, root->mChildren[i], SNAX_MODEL_NONE, SNAX_AFFINE_IDENTITY);
    return rc;
}

static double setting(const struct aiScene *source, const char *key, double fallback)
{
    const struct aiMetadata *settings = source->mMetaData;
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return fallback;
}

/* FBX says which of its axes point right, up and to the viewer, and how many centimetres its unit is. */
static snax_affine fbx_to_standard(const struct aiScene *source)
{
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double metres = fabs(setting(source, "UnitScaleFactor", 1)) / 100;
    snax_affine change = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (setting(source, keys[row][0], row) == column)
                change.m[row][column] = setting(source, keys[row][1], 1) < 0 ? -metres : metres;
    return change;
}

static unsigned dropped_objects(const struct aiScene *source)
{
    return (source->mNumAnimations > 0 ? SNAX_DROPPED_ANIMATION : 0U) |
           (source->mNumCameras > 0 ? SNAX_DROPPED_CAMERAS : 0U) | (source->mNumLights > 0 ? SNAX_DROPPED_LIGHTS : 0U);
}

int snax_assimp_read(snax_model_scene *out, const snax_model_file *file)
{
    snax_assimp_reader reader = {.job = file->job, .file = file, .scene = out};
    int rc = snax_assimp_parse(&reader.source, file);
    if (rc < 0)
        goto done;

    out->dropped = file->dropped | dropped_objects(reader.source);
    if (file->format == SNAX_FORMAT_FBX)
        out->to_standard = fbx_to_standard(reader.source);
    else if (file->format == SNAX_FORMAT_COLLADA) /* assimp's root holds the unit and the up axis */
        out->to_standard = snax_assimp_affine(&reader.source->mRootNode->mTransformation);
    rc = copy_hierarchy(&reader);
    if (rc == 0)
        rc = snax_assimp_copy_materials(&reader);
done:
    aiReleaseImport(reader.source);
    return rc;
}
