#include "model/finish.h"

#include "model/steps.h"

int snax_model_finish(snax_job *job, snax_model_scene *scene)
{
    double scale = snax_job_param_number(job, "scale");
    int rc;
    for (size_t i = 0; i < scene->mesh_count; i++)
        if ((rc = snax_model_triangulate(job, &scene->meshes[i])) < 0)
            return rc;
    if ((rc = snax_model_convert(job, scene, scale)) < 0 || (rc = snax_model_share_meshes(job, scene)) < 0)
        return rc;
    for (size_t i = 0; i < scene->mesh_count; i++) {
        snax_model_mesh *mesh = &scene->meshes[i];
        if ((rc = snax_model_unweld(job, mesh)) < 0 || (rc = snax_model_complete_normals(job, mesh)) < 0 ||
            (rc = snax_model_complete_tangents(job, mesh)) < 0)
            return rc;
        snax_model_order_for_gpu(mesh);
    }
    return 0;
}
