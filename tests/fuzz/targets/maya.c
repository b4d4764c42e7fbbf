/* A .ma or .mb and the scenes that it refers to, as far as the COLLADA that is written for them. */
#include "maya/maya.h"
#include "tests/fuzz/harness/job.h"

bool fuzz_target(snax_arena *arena, snax_bytes input)
{
    static const char *const settings[] = {"reader", "native", NULL};
    const char *path = input.len > 0 && input.data[0] == 'F' ? "level.mb" : "level.ma";
    return fuzz_build(arena, &snax_maya_to_collada_builder, fuzz_split(arena, input, path), settings);
}
