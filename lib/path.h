/* path.h: paths as text; nothing here touches the disk. A clean relative path has no empty, "." or ".." part, and
 * "" is the top folder. */
#pragma once

#include "lib/memory.h"

enum { SNAX_MAX_NAME = 255, SNAX_MAX_PATH = 2048 }; /* bytes in one part, and in a whole source or output path */

const char *snax_path_name(const char *path);
/* What follows the name's last dot; "" if there is none, or only a leading one. */
const char *snax_path_extension(const char *path);
/* How many slashes it has. */
size_t snax_path_depth(const char *path);
char *snax_path_stem(snax_arena *arena, const char *path);
char *snax_path_folder(snax_arena *arena, const char *path);
/* Where a path leads from the folder of a file, cleaned. NULL if it is absolute, has a drive or leaves the top. */
char *snax_path_beside(snax_arena *arena, const char *file, const char *path);
char *snax_path_join(snax_arena *arena, const char *folder, const char *rest);

/* path itself if it is absolute, or else joined to folder. */
const char *snax_path_against(snax_arena *arena, const char *folder, const char *path);
/* Resolves ".", ".." and repeated slashes. NULL if a relative path climbs above its top. */
char *snax_path_clean(snax_arena *arena, const char *path);
/* Whether path is clean, relative and not "". */
bool snax_path_is_clean(const char *path);
/* Whether one of its parts is this one, which must not be "". */
bool snax_path_has_part(const char *path, const char *part);
/* Whether an output may not have this path, as SNAX keeps it for itself. */
bool snax_path_is_reserved(const char *path);
/* The rest of path below folder, "" for the folder itself, or NULL if it lies elsewhere. Both must be clean. */
const char *snax_path_below(const char *path, const char *folder);
/* The path that leads from a file's folder to another file. Both must be clean. */
char *snax_path_from(snax_arena *arena, const char *file, const char *other);
