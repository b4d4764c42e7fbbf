/* finish.h: from a scene as read to one fit for a GPU, the same for every writer. */
#pragma once

#include "model/scene.h"

/* Applies the steps of steps.h, and checks the budgets. It follows those of the parameters `scale`, `axes`,
 * `max-triangles` and `max-joints` that the job's builder declares. Afterwards meshes are welded triangles with
 * normals, tangents and at least one UV set, and skinned ones have bindings. */
int snax_model_finish(snax_job *job, snax_model_scene *scene);
