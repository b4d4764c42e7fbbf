/* The steps that change only how vertices are shared and ordered, never what is drawn. */
#include "model/steps.h"

#include <meshoptimizer.h>
#include <string.h>

int snax_model_unweld(snax_job *job, snax_model_mesh *mesh)
{
    size_t size = snax_model_vertex_size(mesh);
    if (mesh->index_count >= UINT32_MAX)
        return snax_job_fail(job, SNAX_EINPUT, "too-large", "mesh \"%s\" has too many triangles; split it", mesh->name);
    float *vertices = snax_job_alloc(job, mesh->index_count, size);
    if (!vertices)
        return SNAX_ENOMEM;
    for (size_t i = 0; i < mesh->index_count; i++) {
        memcpy(vertices + i * snax_model_vertex_floats(mesh), snax_model_corner(mesh, i), size);
        mesh->indices[i] = (uint32_t)i;
    }
    mesh->vertices = vertices;
    mesh->vertex_count = mesh->index_count;
    return 0;
}

int snax_model_weld(snax_job *job, snax_model_mesh *mesh)
{
    size_t size = snax_model_vertex_size(mesh);
    uint32_t *remap = snax_job_alloc(job, mesh->vertex_count, sizeof *remap);
    if (!remap)
        return SNAX_ENOMEM;
    size_t count =
        meshopt_generateVertexRemap(remap, mesh->indices, mesh->index_count, mesh->vertices, mesh->vertex_count, size);
    float *vertices = snax_job_alloc(job, count, size);
    if (!vertices)
        return SNAX_ENOMEM;
    meshopt_remapVertexBuffer(vertices, mesh->vertices, mesh->vertex_count, size, remap);
    meshopt_remapIndexBuffer(mesh->indices, mesh->indices, mesh->index_count, remap);
    mesh->vertices = vertices;
    mesh->vertex_count = count;
    return 0;
}

void snax_model_order_for_gpu(snax_model_mesh *mesh)
{
    for (size_t i = 0; i < mesh->part_count; i++) {
        uint32_t *indices = mesh->indices + mesh->parts[i].first_index;
        meshopt_optimizeVertexCache(indices, indices, mesh->parts[i].index_count, mesh->vertex_count);
    }
    mesh->vertex_count = meshopt_optimizeVertexFetch(mesh->vertices, mesh->indices, mesh->index_count, mesh->vertices,
                                                     mesh->vertex_count, snax_model_vertex_size(mesh));
}
