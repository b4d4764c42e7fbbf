/* srgb.h: the sRGB transfer function (IEC 61966-2-1), with the same results on every machine. */
#pragma once

/* Finer than the closest two codes, 1/3295 apart in linear light, so a bucket holds at most one step. */
enum { SNAX_SRGB_BUCKETS = 4096 };

typedef struct {
    float linear[256];                                /* the light of each code */
    float next_from[256];                             /* where the code after this one becomes the nearest */
    unsigned char lowest_code[SNAX_SRGB_BUCKETS + 1]; /* in each bucket of linear light */
} snax_srgb_tables;

/* Both ends are 0 to 1. */
double snax_srgb_to_linear(double encoded);

const snax_srgb_tables *snax_srgb(void);

/* snax_srgb_to_linear at even steps, for snax_srgb_decode. */
const float *snax_srgb_curve(void);

/* Within a ten-millionth. encoded is 0 to 1. */
static inline float snax_srgb_decode(const float *curve, float encoded)
{
    float place = encoded * SNAX_SRGB_BUCKETS;
    int step = (int)place;
    return curve[step] + (curve[step + 1] - curve[step]) * (place - (float)step);
}

/* The nearest code. linear is not negative. */
static inline unsigned char snax_srgb_encode(const snax_srgb_tables *tables, float linear)
{
    if (linear >= 1)
        return 255;
    unsigned char code = tables->lowest_code[(int)(linear * SNAX_SRGB_BUCKETS)];
    return (unsigned char)(code + (linear >= tables->next_from[code]));
}
