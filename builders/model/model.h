/* model.h: the builders that turn model files into .scene, .material and .mesh files, and their inspectors.
 *
 * A reader (import.h) fills a plain scene (scene.h), steps refine it (steps.h), and writers emit it (write.h). */
#pragma once

#include "registry.h"

extern const snax_builder snax_model_builder;
extern const snax_builder snax_collada_to_material_builder;
extern const snax_builder snax_collada_to_scene_builder;

extern const snax_inspector snax_scene_inspector;
extern const snax_inspector snax_mesh_inspector;
extern const snax_inspector snax_material_inspector;
extern const snax_inspector snax_clip_inspector;
