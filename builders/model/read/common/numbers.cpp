#include "model/read/common/numbers.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fast_float/fast_float.h>

static const char *take_digits(uint64_t *number, const char *at, const char *end)
{
    for (unsigned digit; at < end && (digit = static_cast<unsigned char>(*at) - unsigned{'0'}) < 10; at++)
        *number = 10 * *number + digit;
    return at;
}

/* Nearly all numbers in models are short and have no exponent. Their digits and their power of ten are then both exact,
 * so one division rounds correctly (Clinger, 1990). NULL for any other. */
template <typename Number> static const char *parse_plain(Number *out, const char *at, const char *end)
{
    static const double POWERS[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const uint64_t below_float = (1 << 29) - 1, halfway = 1 << 28;
    uint64_t digits = 0, is_negative = at < end && *at == '-', bits;
    const char *start = at + is_negative, *point = take_digits(&digits, start, end);
    at = point < end && *point == '.' ? take_digits(&digits, point + 1, end) : point;
    if (point == start || at - start > 15 || (at < end && (*at == '#' || (*at | ' ') == 'e')))
        return nullptr;
    double value = static_cast<double>(static_cast<int64_t>(digits)) / POWERS[at - point - (at > point)];
    std::memcpy(&bits, &value, sizeof bits);
    bits |= is_negative << 63;
    std::memcpy(&value, &bits, sizeof bits);
    *out = static_cast<Number>(value);
    return sizeof *out < sizeof value && (bits & below_float) == halfway ? nullptr : at; /* it would round twice */
}

template <typename Number> [[gnu::noinline]] static const char *parse_any(Number *out, const char *at, const char *end)
{
    fast_float::from_chars_result result = fast_float::from_chars(at + (at < end && *at == '+'), end, *out);
    if (result.ec == std::errc::invalid_argument)
        return nullptr;
    at = result.ptr;
    if (end - at > 1 && *at == '#' && at[-1] == '.' && (at[1] == 'I' || at[1] == 'Q' || at[1] == 'S')) {
        *out = NAN;
        for (at++; at < end && std::isalnum(static_cast<unsigned char>(*at));)
            at++;
    }
    return at;
}

template <typename Number> static const char *parse(Number *out, const char *at, const char *end)
{
    const char *after = parse_plain(out, at, end);
    return after ? after : parse_any(out, at, end);
}

const char *snax_parse_double(double *out, const char *at, const char *end)
{
    return parse(out, at, end);
}

char *snax_print_double(char *out, double number, int digits)
{
    return std::to_chars(out, out + SNAX_NUMBER_ROOM - 1, number, std::chars_format::general, digits).ptr;
}

const char *snax_parse_float(float *out, const char *at, const char *end)
{
    return parse(out, at, end);
}
