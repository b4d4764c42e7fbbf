/* A block is two end values and a 3-bit index for each pixel. With the larger end first, the indices pick among 8
 * even steps. Otherwise they pick among 6, and 0 and 255. */
#include "bc4.h"

#include "byte_order.h"

enum { PIXELS = 16, FINE = 7, COARSE = 5 }; /* the intervals between the ends, in the two modes */

typedef struct {
    int low, high, intervals;
    int error; /* squared, in 16ths */
} ramp;

static float clamped(float value, float least, float most)
{
    value = value > least ? value : least;
    return value < most ? value : most;
}

/* The steps from the low end that come nearest to each value. */
static void find_steps(int *restrict steps, const float *restrict values, ramp ends)
{
    float low = (float)ends.low, high = (float)ends.high, scale = (float)ends.intervals / (high - low);
    for (int i = 0; i < PIXELS; i++)
        steps[i] = (int)((clamped(values[i], low, high) - low) * scale + 0.5F);
}

static void try_ends(ramp *best, const float *values, int low, int high, int intervals)
{
    if (low < 0 || high > 255 || low >= high)
        return;
    ramp ends = {low, high, intervals, 0};
    int steps[PIXELS];
    find_steps(steps, values, ends);
    float step = (float)(high - low) / (float)intervals, never = intervals == FINE ? 256 : 0;
    for (int i = 0; i < PIXELS; i++) {
        float miss = (float)low + (float)steps[i] * step - values[i];
        float to_limit = (values[i] < 255 - values[i] ? values[i] : 255 - values[i]) + never;
        float squared = miss * miss, limit_squared = to_limit * to_limit;
        ends.error += (int)(16 * (squared < limit_squared ? squared : limit_squared));
    }
    if (ends.error < best->error)
        *best = ends;
}

/* Tries the ends that suit the present steps best, by least squares. */
static void refit(ramp *best, const float *values)
{
    int steps[PIXELS], sum = 0, squares = 0, value_sum = 0, products = 0;
    find_steps(steps, values, *best);
    for (int i = 0; i < PIXELS; i++) {
        sum += steps[i];
        squares += steps[i] * steps[i];
        value_sum += (int)values[i];
        products += steps[i] * (int)values[i];
    }
    int spread = PIXELS * squares - sum * sum;
    if (spread == 0)
        return;
    float slope = (float)(PIXELS * products - sum * value_sum) / (float)spread;
    float low = ((float)value_sum - slope * (float)sum) / PIXELS + 0.5F;
    try_ends(best, values, (int)clamped(low, 0, 255), (int)clamped(low + slope * FINE, 0, 255), FINE);
}

static void search_around(ramp *best, const float *values, int reach)
{
    ramp start = *best;
    for (int down = -reach; down <= reach && best->error > 0; down++)
        for (int up = -reach; up <= reach; up++)
            try_ends(best, values, start.low + down, start.high + up, start.intervals);
}

/* Spends the coarse mode's steps on the values that its 0 and 255 do not serve. */
static void try_coarse(ramp *best, const float *values, float margin)
{
    float low = 254, high = 0;
    for (int i = 0; i < PIXELS; i++) {
        if (values[i] > margin && values[i] < 255 - margin) {
            low = values[i] < low ? values[i] : low;
            high = values[i] > high ? values[i] : high;
        }
    }
    try_ends(best, values, (int)low, (int)(high > low ? high : low + 1), COARSE);
}

static ramp choose_ends(const float *values, int low, int high, snax_quality quality)
{
    ramp best = {low, high, FINE, INT32_MAX};
    if (high - low <= FINE) /* a step for every value */
        return low + FINE <= 255 ? (ramp){low, low + FINE, FINE, 0} : (ramp){255 - FINE, 255, FINE, 0};
    if (quality == SNAX_QUALITY_FAST)
        return best;
    try_ends(&best, values, low, high, FINE);
    /* Moving an end would turn what is wholly clear or solid into what is nearly so. */
    if (low > 0 && high < 255) {
        refit(&best, values);
        try_ends(&best, values, low, high, COARSE);
        if (quality == SNAX_QUALITY_BEST)
            search_around(&best, values, 3);
        return best;
    }
    try_coarse(&best, values, 0);
    if (quality == SNAX_QUALITY_BEST)
        for (int margin = 2; margin <= 16; margin *= 2)
            try_coarse(&best, values, (float)margin);
    return best;
}

static uint64_t index_of(float value, int step, ramp ends)
{
    if (ends.intervals == FINE)
        return (uint64_t)(step == FINE ? 0 : step == 0 ? 1 : 8 - step);
    float miss = (float)ends.low + (float)(step * (ends.high - ends.low)) / COARSE - value;
    if (value * value <= miss * miss)
        return 6;
    if ((255 - value) * (255 - value) <= miss * miss)
        return 7;
    return (uint64_t)(step == 0 ? 0 : step == COARSE ? 1 : step + 1);
}

void snax_bc4_encode(unsigned char *block, const unsigned char *channel, snax_quality quality)
{
    float values[PIXELS];
    int low = 255, high = 0, steps[PIXELS];
    for (size_t i = 0; i < PIXELS; i++) {
        int value = channel[4 * i];
        values[i] = (float)value;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    ramp ends = choose_ends(values, low, high, quality);
    find_steps(steps, values, ends);
    uint64_t bits = (uint64_t)(ends.intervals == FINE ? ends.high | ends.low << 8 : ends.low | ends.high << 8);
    for (int i = 0; i < PIXELS; i++)
        bits |= index_of(values[i], steps[i], ends) << (16 + 3 * i);
    store_le32(block, (uint32_t)bits);
    store_le32(block + 4, (uint32_t)(bits >> 32));
}

void snax_bc4_decode(unsigned char *channel, const unsigned char *block, bool is_signed)
{
    int bias = is_signed ? 0x80 : 0, first = block[0] ^ bias, second = block[1] ^ bias;
    int intervals = first > second ? FINE : COARSE;
    unsigned char palette[8] = {(unsigned char)first, (unsigned char)second, [6] = 0, [7] = 255};
    for (int i = 1; i < intervals; i++)
        palette[i + 1] = (unsigned char)((first * (intervals - i) + second * i + intervals / 2) / intervals);
    uint64_t bits = load_le16(block + 2) | (uint64_t)load_le32(block + 4) << 16;
    for (size_t i = 0; i < PIXELS; i++)
        channel[4 * i] = palette[bits >> 3 * i & 7];
}
