/* glob.h: patterns that read like .gitignore's. A compiled glob is immutable, so any thread may match with it.
 * Matching takes time proportional to pattern length times path length, whatever the pattern. */
#pragma once

#include "lib/error.h"
#include "lib/memory.h"

typedef struct snax_glob snax_glob;

typedef enum {
    SNAX_GLOB_GRAPH,          /* ignores case and Unicode form, has {a,b}, and takes \ for / */
    SNAX_GLOB_GITIGNORE,      /* exactly git's: case counts, \ escapes, braces are plain. Without a leading ! */
    SNAX_GLOB_GITIGNORE_FOLD, /* the same under core.ignoreCase */
} snax_glob_dialect;

/* The glob lives in arena. The error's message gives the cause and the fix, but no file or line. */
int snax_glob_compile(const snax_glob **out, snax_arena *arena, const char *pattern, snax_glob_dialect dialect,
                      snax_error *error);
/* NULL for NULL. */
const char *snax_glob_pattern(const snax_glob *glob);

/* Whether the glob matches this very path. A pattern that ends in / matches folders only. */
bool snax_glob_matches(const snax_glob *glob, const char *path, bool is_folder);
/* Whether it matches this path or a folder above it, as `exclude` does. False for a NULL glob. */
bool snax_glob_covers(const snax_glob *glob, const char *path, bool is_folder);
/* False only if no path below folder can match, so that a search may skip it. */
bool snax_glob_may_match_below(const snax_glob *glob, const char *folder);
/* What every match starts with, folded: its path, if this starts with a slash, or else its name. May be "". */
const char *snax_glob_start(snax_arena *arena, const snax_glob *glob);
/* A path, folded as that is. */
const char *snax_glob_spell(snax_arena *arena, const char *path);
/* Whether one of its choices ends in a dot and this extension, in any case. */
bool snax_glob_names_extension(const snax_glob *glob, const char *extension);
