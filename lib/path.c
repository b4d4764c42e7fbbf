#include "lib/path.h"

#include "lib/layout.h"

#include <string.h>
#include <strings.h>

const char *snax_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *snax_path_extension(const char *path)
{
    const char *name = snax_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : "";
}

size_t snax_path_depth(const char *path)
{
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

char *snax_path_stem(snax_arena *arena, const char *path)
{
    const char *name = snax_path_name(path);
    size_t extension = strlen(snax_path_extension(name));
    return snax_arena_copy(arena, name, strlen(name) - (extension ? extension + 1 : 0));
}

char *snax_path_folder(snax_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash == path)
        return snax_arena_strdup(arena, "/");
    return snax_arena_copy(arena, path, slash ? (size_t)(slash - path) : 0);
}

char *snax_path_join(snax_arena *arena, const char *folder, const char *rest)
{
    size_t length = strlen(folder);
    char *path = snax_arena_alloc(arena, length + strlen(rest) + 2);
    char *end = stpcpy(path, folder);
    if (length && *rest && end[-1] != '/')
        *end++ = '/';
    stpcpy(end, rest);
    return path;
}

const char *snax_path_against(snax_arena *arena, const char *folder, const char *path)
{
    return *path == '/' ? path : snax_path_join(arena, folder, path);
}

static bool is_dots(const char *part, size_t length, size_t dots)
{
    return length == dots && strncmp(part, "..", dots) == 0;
}

char *snax_path_clean(snax_arena *arena, const char *path)
{
    char *clean = snax_arena_alloc(arena, strlen(path) + 1);
    size_t top = *path == '/';
    size_t used = top;
    clean[0] = '/';
    for (const char *part = path; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (is_dots(part, length, 2)) {
            if (used == 0)
                return NULL;
            while (used > top && clean[--used] != '/')
                continue;
        } else if (length && !is_dots(part, length, 1)) {
            if (used > top)
                clean[used++] = '/';
            memcpy(clean + used, part, length);
            used += length;
        }
        part += length;
    }
    clean[used] = '\0';
    return clean;
}

bool snax_path_is_clean(const char *path)
{
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        if (length == 0 || is_dots(part, length, 1) || is_dots(part, length, 2))
            return false;
        part += length;
        if (!*part)
            return true;
    }
}

const char *snax_path_below(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) != 0)
        return NULL;
    if (length == 0 || folder[length - 1] == '/' || path[length] == '\0')
        return path + length;
    return path[length] == '/' ? path + length + 1 : NULL;
}

char *snax_path_from(snax_arena *arena, const char *file, const char *other)
{
    size_t shared = 0;
    for (size_t at = 0; file[at] && file[at] == other[at]; at++)
        if (file[at] == '/')
            shared = at + 1;
    size_t climbs = 0;
    for (const char *at = file + shared; *at; at++)
        climbs += *at == '/';
    char *path = snax_arena_alloc(arena, climbs * strlen("../") + strlen(other + shared) + 1);
    char *end = path;
    while (climbs-- > 0)
        end = stpcpy(end, "../");
    stpcpy(end, other + shared);
    return path;
}

bool snax_path_has_part(const char *path, const char *part)
{
    size_t length = strlen(part);
    for (const char *at = strstr(path, part); at; at = strstr(at + 1, part))
        if ((at == path || at[-1] == '/') && (!at[length] || at[length] == '/'))
            return true;
    return false;
}

static bool starts_with_part(const char *path, const char *part)
{
    return *path == '.' && strcspn(path, "/") == strlen(part) && strncasecmp(path, part, strlen(part)) == 0;
}

bool snax_path_is_reserved(const char *path)
{
    return starts_with_part(snax_path_name(path), SNAX_MANIFEST_FILE) || starts_with_part(path, SNAX_MANIFEST_FILE) ||
           starts_with_part(path, SNAX_STAGING_FOLDER) || starts_with_part(path, SNAX_PULL_FOLDER) ||
           starts_with_part(path, SNAX_REMOVED_FILE);
}

char *snax_path_beside(snax_arena *arena, const char *file, const char *path)
{
    if (!path[0] || path[0] == '/' || path[1] == ':')
        return NULL;
    char *clean = snax_path_clean(arena, snax_path_join(arena, snax_path_folder(arena, file), path));
    return clean && *clean ? clean : NULL;
}
