/* TGA files. */
#include "tests/fuzz/harness/image.h"

bool fuzz_target(snax_arena *arena, snax_bytes input)
{
    (void)arena;
    return input.len > 0 && snax_tga_decoder.recognises(input) && fuzz_decode(input);
}
