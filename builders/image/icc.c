/* Layouts are those of ICC.1, versions 2 and 4. Nothing here shapes output bytes, so pow() is safe to use. */
#include "icc.h"

#include "byte_order.h"
#include "srgb.h"

#include <math.h>
#include <string.h>

enum { TAG_COUNT = 128, TAG_TABLE = 132, TAG_ENTRY_SIZE = 12, TAG_HEADER_SIZE = 12, CURVE_SAMPLES = 16 };

/* In linear light. Gamma 2.2 strays from the sRGB curve by 0.009 at most, and gamma 2.4 by 0.026. */
static const double tolerance = 0.012;

/* A tag's data, at least TAG_HEADER_SIZE bytes of it; or nothing. */
static snax_bytes find_tag(snax_bytes profile, const char *name)
{
    uint32_t left = profile.len >= TAG_TABLE ? load_be32(profile.data + TAG_COUNT) : 0;
    for (size_t at = TAG_TABLE; left > 0 && profile.len - at >= TAG_ENTRY_SIZE; left--, at += TAG_ENTRY_SIZE) {
        size_t offset = load_be32(profile.data + at + 4), len = load_be32(profile.data + at + 8);
        if (memcmp(profile.data + at, name, 4) == 0 && offset <= profile.len && len <= profile.len - offset &&
            len >= TAG_HEADER_SIZE)
            return (snax_bytes){profile.data + offset, len};
    }
    return (snax_bytes){0};
}

static bool has_type(snax_bytes tag, const char *type)
{
    return tag.data && memcmp(tag.data, type, 4) == 0;
}

static double load_fixed(const unsigned char *at)
{
    return (int32_t)load_be32(at) / 65536.0;
}

/* The curves give the light for x, from 0 to just under 1; NAN if they are damaged. */
static double sampled_curve(snax_bytes tag, double x)
{
    size_t count = load_be32(tag.data + 8);
    const unsigned char *samples = tag.data + TAG_HEADER_SIZE;
    if (count > (tag.len - TAG_HEADER_SIZE) / 2)
        return NAN;
    if (count <= 1)
        return count == 0 ? x : pow(x, load_be16(samples) / 256.0);
    double position = x * (double)(count - 1);
    size_t index = (size_t)position;
    double below = load_be16(samples + 2 * index), above = load_be16(samples + 2 * index + 2);
    return (below + (above - below) * (position - (double)index)) / 65535;
}

static double parametric_curve(snax_bytes tag, double x)
{
    static const size_t parameter_counts[] = {1, 3, 4, 5, 7};
    enum { G, A, B, C, D, E, F };
    double p[7] = {[A] = 1};

    uint32_t function = load_be16(tag.data + 8);
    if (function > 4 || tag.len < TAG_HEADER_SIZE + 4 * parameter_counts[function])
        return NAN;
    for (size_t i = 0; i < parameter_counts[function]; i++)
        p[i] = load_fixed(tag.data + TAG_HEADER_SIZE + 4 * i);
    double power = pow(fmax(p[A] * x + p[B], 0), p[G]);
    if (function <= 2)
        return power + p[C];
    return x >= p[D] ? power + p[E] : p[C] * x + p[F];
}

static bool is_srgb_curve(snax_bytes tag)
{
    if (!has_type(tag, "curv") && !has_type(tag, "para"))
        return false;
    for (int i = 0; i < CURVE_SAMPLES; i++) {
        double x = (double)i / CURVE_SAMPLES;
        double light = has_type(tag, "curv") ? sampled_curve(tag, x) : parametric_curve(tag, x);
        if (isnan(light) || fabs(light - snax_srgb_to_linear(x)) > tolerance)
            return false;
    }
    return true;
}

static bool is_primary(snax_bytes tag, const double xyz[3])
{
    if (!has_type(tag, "XYZ ") || tag.len < 20)
        return false;
    for (size_t i = 0; i < 3; i++)
        if (fabs(load_fixed(tag.data + 8 + 4 * i) - xyz[i]) > tolerance)
            return false;
    return true;
}

bool snax_icc_is_srgb(snax_bytes profile)
{
    static const struct {
        const char *primary, *curve;
        double xyz[3]; /* adapted to D50, as profiles store them */
    } channels[] = {
        {"rXYZ", "rTRC", {0.4361, 0.2225, 0.0139}},
        {"gXYZ", "gTRC", {0.3851, 0.7169, 0.0971}},
        {"bXYZ", "bTRC", {0.1431, 0.0606, 0.7141}},
    };

    snax_bytes grey_curve = find_tag(profile, "kTRC");
    if (grey_curve.data)
        return is_srgb_curve(grey_curve);
    if (!find_tag(profile, "rXYZ").data) { /* made of look-up tables: only the name is left to go by */
        char name[sizeof "sRGB"];
        snax_icc_name(name, sizeof name, profile);
        return strcmp(name, "sRGB") == 0;
    }
    for (size_t i = 0; i < 3; i++)
        if (!is_primary(find_tag(profile, channels[i].primary), channels[i].xyz) ||
            !is_srgb_curve(find_tag(profile, channels[i].curve)))
            return false;
    return true;
}

void snax_icc_name(char *out, size_t size, snax_bytes profile)
{
    snax_bytes tag = find_tag(profile, "desc");
    size_t at = TAG_HEADER_SIZE, left = 0, unit = 1, used = 0;
    if (has_type(tag, "desc")) {
        left = load_be32(tag.data + 8);
    } else if (has_type(tag, "mluc") && tag.len >= 28) { /* UTF-16, in the first of its languages */
        unit = 2;
        left = load_be32(tag.data + 20) / unit;
        at = load_be32(tag.data + 24);
    }
    for (; left > 0 && at <= tag.len - unit && used + 1 < size; left--, at += unit) {
        uint32_t letter = unit == 2 ? load_be16(tag.data + at) : tag.data[at];
        if (letter == 0)
            break;
        out[used++] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    }
    out[used] = '\0';
}
