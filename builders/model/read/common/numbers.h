/* numbers.h: decimal text to the nearest number and back, whatever the locale. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each reads the number that starts at `at`, and returns its end; or NULL if there is none. One that is too large is
 * infinite. "nan" and "inf" are numbers, as are Windows's "1.#QNAN" and "-1.#IND". */
const char *snax_parse_double(double *out, const char *at, const char *end);
const char *snax_parse_float(float *out, const char *at, const char *end);

enum { SNAX_NUMBER_ROOM = 32 };
/* As printf's "%.*g" with up to 17 digits, in a quarter of the time. Returns the end, and writes no NUL there. */
char *snax_print_double(char *out, double number, int digits);

/* Reads the digits at `at`, and returns their end. None make 0, and over 10^18 counts as about that. */
static inline const char *snax_parse_digits(uint64_t *out, const char *at, const char *end)
{
    uint64_t bytes = 0, others = 0;
    if (end - at >= 8) {
        memcpy(&bytes, at, sizeof bytes);
        bytes = le64toh(bytes) ^ 0x3030303030303030;
        others = ((bytes + 0x7676767676767676) | bytes) & 0x8080808080808080;
    }
    if (others != 0 && !(others & 0x80)) { /* up to 7 at once: in pairs, then in fours */
        int count = __builtin_ctzll(others) / 8;
        bytes = (bytes << (64 - 8 * count)) * (10 * 0x100 + 1) >> 8 & 0x00FF00FF00FF00FF;
        *out = (bytes * (100 * 0x10000 + 1) >> 16 & 0x0000FFFF0000FFFF) * (10000 * 0x100000000 + 1) >> 32;
        return at + count;
    }
    for (*out = 0; at < end && *at >= '0' && *at <= '9'; at++)
        *out = *out < 1000000000000000000 ? 10 * *out + (uint64_t)(*at - '0') : *out;
    return at;
}

#ifdef __cplusplus
}
#endif
