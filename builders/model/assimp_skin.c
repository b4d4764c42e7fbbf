/* A skinned mesh is built as a static one, in its rest pose. FBX stores that where the mesh's node puts it. The other
 * formats ignore the node: COLLADA has a bind shape matrix, and in glTF only the joints say where the mesh is. */
#include "model/assimp.h"

#include <string.h>

typedef struct {
    snax_affine sum;
    double weight;
} blend;

static snax_affine world_of(const struct aiNode *node)
{
    snax_affine world = snax_assimp_affine(&node->mTransformation);
    while ((node = node->mParent)) {
        snax_affine above = snax_assimp_affine(&node->mTransformation);
        world = snax_affine_multiply(&above, &world);
    }
    return world;
}

/* Counts the nodes with a name, and points *found at one of them. */
static size_t find_nodes(const struct aiNode **found, const struct aiNode *node, const char *name)
{
    size_t count = strcmp(node->mName.data, name) == 0;
    if (count > 0)
        *found = node;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        count += find_nodes(found, node->mChildren[i], name);
    return count;
}

static void add_influence(blend *blends, const struct aiMesh *piece, const struct aiBone *bone, const snax_affine *move)
{
    for (unsigned i = 0; i < bone->mNumWeights; i++) {
        struct aiVertexWeight influence = bone->mWeights[i];
        if (influence.mVertexId >= piece->mNumVertices || !(influence.mWeight > 0))
            continue;
        blends[influence.mVertexId].weight += influence.mWeight;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                blends[influence.mVertexId].sum.m[row][column] += influence.mWeight * move->m[row][column];
    }
}

static void move_vertex(float *vertex, const blend *by)
{
    float *normal = vertex + SNAX_VERTEX_NORMAL, *tangent = vertex + SNAX_VERTEX_TANGENT;
    snax_vec3_store(vertex, snax_vec3_scale(snax_affine_point(&by->sum, snax_vec3_load(vertex)), 1 / by->weight));
    snax_vec3_store(normal, snax_affine_normal(&by->sum, snax_vec3_load(normal)));
    snax_vec3_store(tangent, snax_affine_direction(&by->sum, snax_vec3_load(tangent)));
}

static int apply_joints(const snax_model_mesh *mesh, size_t first_vertex, const snax_assimp_reader *reader,
                        const struct aiMesh *piece, const snax_affine *into_node)
{
    blend *blends = snax_job_alloc(reader->job, piece->mNumVertices, sizeof *blends);
    if (!blends)
        return SNAX_ENOMEM;
    for (unsigned i = 0; i < piece->mNumBones; i++) {
        const struct aiBone *bone = piece->mBones[i];
        const struct aiNode *joint = NULL;
        if (find_nodes(&joint, reader->source->mRootNode, bone->mName.data) != 1)
            return 0; /* assimp links joints by name, so the stored shape is all that is certain */
        snax_affine joint_world = world_of(joint), move = snax_assimp_affine(&bone->mOffsetMatrix);
        move = snax_affine_multiply(&joint_world, &move);
        move = snax_affine_multiply(into_node, &move);
        add_influence(blends, piece, bone, &move);
    }
    for (size_t i = 0; i < piece->mNumVertices; i++)
        if (blends[i].weight > 0)
            move_vertex(snax_model_vertex(mesh, first_vertex + i), &blends[i]);
    return 0;
}

/* From the stored vertices to the world. */
static snax_affine bind_shape(const snax_assimp_reader *reader, const struct aiNode *node, const struct aiMesh *piece)
{
    const char *name = snax_job_format(reader->job, SNAX_BIND_SHAPE_NODE "%s", piece->mName.data);
    const struct aiNode *carrier = NULL;
    if (find_nodes(&carrier, node, name) == 0)
        return world_of(node);
    snax_affine root = world_of(reader->source->mRootNode), shape = snax_assimp_affine(&carrier->mTransformation);
    return snax_affine_multiply(&root, &shape);
}

int snax_assimp_apply_skin(const snax_model_mesh *mesh, size_t first_vertex, const snax_assimp_reader *reader,
                           const struct aiNode *node, const struct aiMesh *piece)
{
    snax_affine world = world_of(node);
    if (reader->file->format == SNAX_FORMAT_FBX || !isnormal(snax_affine_determinant(&world)))
        return 0;
    snax_affine into_node = snax_affine_inverse(&world);
    if (reader->file->format == SNAX_FORMAT_GLTF)
        return apply_joints(mesh, first_vertex, reader, piece, &into_node);

    snax_affine shape = bind_shape(reader, node, piece);
    const blend rigid = {snax_affine_multiply(&into_node, &shape), 1};
    for (size_t i = 0; i < piece->mNumVertices; i++)
        move_vertex(snax_model_vertex(mesh, first_vertex + i), &rigid);
    return 0;
}
