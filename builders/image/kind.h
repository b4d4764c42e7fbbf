/* kind.h: what the texture builder's `kind` comes to, which the model builders also need to know. */
#pragma once

#include <string.h>
#include <strings.h>

/* kind itself, unless it is "auto": then "normal" or "data" for a name such as wood.normal.png, else "color". */
static inline const char *snax_texture_kind(const char *kind, const char *path)
{
    static const char *const marks[] = {".normal", ".data"};
    if (strcmp(kind, "auto") != 0)
        return kind;
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : 0;
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (stem >= strlen(marks[i]) && strncasecmp(path + stem - strlen(marks[i]), marks[i], strlen(marks[i])) == 0)
            return marks[i] + 1;
    return "color";
}
