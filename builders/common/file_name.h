/* file_name.h: the parts of a path whose separator is '/'. */
#pragma once

#include <snax/builder.h>
#include <string.h>
#include <strings.h>

static inline const char *snax_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* With its dot. A name such as "wood" or ".wood" has none, which gives the path's end. */
static inline const char *snax_file_extension(const char *path)
{
    const char *name = snax_file_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

/* In either case. */
static inline bool snax_file_has_extension(const char *path, const char *dotted)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, dotted) == 0;
}

/* The name less its extension. The text is the job's. */
static inline const char *snax_file_stem(snax_job *job, const char *path)
{
    const char *name = snax_file_name(path);
    return snax_job_format(job, "%.*s", (int)(snax_file_extension(name) - name), name);
}
