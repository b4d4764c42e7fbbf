#include "graph/spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *snax_spelling_trim(snax_arena *arena, const char *text)
{
    text += strspn(text, SNAX_SPACES);
    size_t length = strlen(text);
    while (length > 0 && strchr(SNAX_SPACES, text[length - 1]))
        length--;
    return snax_arena_copy(arena, text, length);
}

char *snax_spelling_path(snax_arena *arena, const char *text)
{
    char *path = snax_spelling_trim(arena, text);
    for (char *backslash = strchr(path, '\\'); backslash; backslash = strchr(backslash, '\\'))
        *backslash = '/';
    return path;
}

bool snax_spelling_has_drive(const char *path)
{
    bool letter = (*path >= 'a' && *path <= 'z') || (*path >= 'A' && *path <= 'Z');
    return letter && path[1] == ':' && path[2] == '/';
}

bool snax_spelling_bool(bool *out, const char *text)
{
    static const char *const pairs[][2] = {{"false", "true"}, {"no", "yes"}, {"off", "on"}, {"0", "1"}};
    for (size_t i = 0; i < SNAX_COUNT(pairs); i++) {
        *out = strcasecmp(text, pairs[i][1]) == 0;
        if (*out || strcasecmp(text, pairs[i][0]) == 0)
            return true;
    }
    return false;
}

bool snax_spelling_number(double *out, const char *text)
{
    char *end = NULL;
    *out = strtod(text, &end) + 0.0; /* the sum turns -0 into 0 */
    return end != text && !*end && !text[strspn(text, "0123456789+-.eE")] && isfinite(*out);
}

bool snax_spelling_whole_number(double *out, const char *text)
{
    /* "1.024" and "1.000" are thousands to half the world, so a dot is refused rather than guessed at. */
    return snax_spelling_number(out, text) && !strpbrk(text, ".eE") && fabs(*out) < 1e15;
}
