#include "bc7.h"
#include "bc7_format.h"

/* Mode 6, along the line between the two pixels that are furthest apart. */
static void encode_block(unsigned char *out, const unsigned char *pixels)
{
    const unsigned char *ends[2] = {pixels, pixels};
    int longest = 1;
    for (size_t i = 0; i < 64; i += 4)
        for (size_t j = 0; j < i; j += 4) {
            int length = 0;
            for (size_t c = 0; c < 4; c++)
                length += (pixels[i + c] - pixels[j + c]) * (pixels[i + c] - pixels[j + c]);
            if (length > longest)
                longest = length, ends[0] = pixels + i, ends[1] = pixels + j;
        }
    snax_bc7_block block = {.mode = 6};
    for (size_t e = 0; e < 2; e++)
        for (size_t c = 0; c < 4; c++)
            block.ends[0][e] |= ((ends[e][c] & 0xfeU) | (ends[e][3] & 1U)) << 8 * c;
    for (size_t i = 0; i < 16; i++) {
        int along = 0;
        for (size_t c = 0; c < 4; c++)
            along += (pixels[4 * i + c] - ends[0][c]) * (ends[1][c] - ends[0][c]);
        block.indices[0] |= (uint64_t)((15 * along + longest / 2) / longest) << 4 * i;
    }
    snax_bc7_pack(out, &block);
}

void snax_bc7_encode(unsigned char *out, const unsigned char *pixels, size_t count, snax_bc7_quality quality)
{
    (void)quality;
    for (size_t i = 0; i < count; i++)
        encode_block(out + i * SNAX_BC7_BLOCK_BYTES, pixels + i * SNAX_BC7_PIXEL_BYTES);
}
