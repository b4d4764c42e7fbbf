/* PSD files, and the colour conversions that they ask for. */
#include "tests/fuzz/harness/image.h"

bool fuzz_target(snax_arena *arena, snax_bytes input)
{
    (void)arena;
    return input.len > 0 && snax_psd_decoder.recognises(input) && fuzz_decode(input);
}
