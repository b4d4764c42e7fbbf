/* walk.h: uses a .scene, .mesh, .material or .anim as a game would, trusting all that formats.h promises. */
#pragma once

#include <snax/builder.h>

/* False if it opens as none of them. */
bool fuzz_walk(snax_bytes file);
