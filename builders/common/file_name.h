/* file_name.h: what builders need of a path besides lib/path.h. */
#pragma once

#include "lib/path.h"

#include <string.h>
#include <strings.h>

/* With its dot. A name such as "wood" or ".wood" has none, which gives the path's end. */
static inline const char *snax_file_extension(const char *path)
{
    const char *name = snax_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

/* In either case. */
static inline bool snax_file_has_extension(const char *path, const char *dotted)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, dotted) == 0;
}

/* The list ends in NULL. */
static inline bool snax_file_has_extension_among(const char *path, const char *const *dotted)
{
    while (*dotted && strcasecmp(snax_file_extension(path), *dotted) != 0)
        dotted++;
    return *dotted;
}

/* The name less its extension. The text is the job's. */
static inline const char *snax_file_stem(snax_job *job, const char *path)
{
    const char *name = snax_path_name(path);
    return snax_job_format(job, "%.*s", (int)(snax_file_extension(name) - name), name);
}
