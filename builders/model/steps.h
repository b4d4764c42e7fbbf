/* steps.h: what happens to a scene between reading and writing, in this order. None depends on the file's format.
 * Each returns 0, or a negative SNAX_E* with the reason recorded on the job. */
#pragma once

#include "model/scene.h"

/* Splits polygons, concave ones too. One with n corners always gives n - 2 triangles. */
int snax_model_triangulate(snax_job *job, snax_model_mesh *mesh);

/* Rewrites vertices and transforms in metres times scale, Y up, right-handed. Every number is finite afterwards,
 * and every normal and tangent has length 1 or 0. */
int snax_model_convert(snax_job *job, snax_model_scene *scene, double scale);

/* Keeps one of each set of meshes with the same name and content, which files repeat to vary the material. */
int snax_model_share_meshes(snax_job *job, snax_model_scene *scene);

/* Gives every corner a vertex of its own, as the next two steps need. */
int snax_model_unweld(snax_job *job, snax_model_mesh *mesh);
/* Fills in the normals that are zero. */
int snax_model_complete_normals(snax_job *job, snax_model_mesh *mesh);
/* Welds, and fills in the tangents that are zero from the first UV set. Without UVs they stay zero. */
int snax_model_complete_tangents(snax_job *job, snax_model_mesh *mesh);
/* Merges equal vertices. */
int snax_model_weld(snax_job *job, snax_model_mesh *mesh);

/* Orders each part's triangles for the vertex cache, and the vertices by first use. */
void snax_model_order_for_gpu(snax_model_mesh *mesh);
