/* maya.h: Maya's scene files, .ma and .mb. */
#pragma once

#include "common/inspector.h"

extern const snax_builder snax_maya_to_collada_builder;
extern const snax_inspector snax_maya_ascii_inspector, snax_maya_binary_inspector;
