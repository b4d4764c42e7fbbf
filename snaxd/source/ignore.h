/* ignore.h: git's ignore rules, on our own globs. libgit2 drops a "!name" that re-includes what a parent folder's
 * file ignores, which would lose a source, and it looks at the disk again for every path. */
#pragma once

#include "source/repository.h"

typedef struct snax_ignore snax_ignore;

/* Overrides *rules (or NULL) with those of `file`, which apply below the repository's `folder`. A file that is not
 * there adds none. One that cannot be read is an error, as going on would publish what it keeps out. */
int snax_ignore_add(const snax_ignore **rules, snax_repository *repository, const char *folder, const char *file,
                    snax_error *error);
/* The rules that hold before any .gitignore: the user's, and the repository's info/exclude. */
int snax_ignore_begin(const snax_ignore **out, snax_repository *repository, snax_error *error);
bool snax_ignore_matches(const snax_ignore *rules, const char *path, bool is_folder);
