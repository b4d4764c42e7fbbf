/* glb.h: the builder that turns a model into one self-contained binary glTF 2.0 file. */
#pragma once

#include <snax/builder.h>

extern const snax_builder snax_model_to_glb_builder;
