/* ignore.h: git's ignore rules, on our own globs. libgit2 drops a "!name" that re-includes what a parent folder's
 * file ignores, which would lose a source, and it looks at the disk again for every path. */
#pragma once

#include "source/repository.h"

typedef struct snax_ignore snax_ignore;

/* The rules of `outer` (or NULL), overridden by those of `file`, which apply below the repository's `folder`. A file
 * that cannot be read adds none. */
const snax_ignore *snax_ignore_add(const snax_ignore *outer, snax_repository *repository, const char *folder,
                                   const char *file);
/* The rules that hold before any .gitignore: the user's, and the repository's info/exclude. */
const snax_ignore *snax_ignore_begin(snax_repository *repository);
bool snax_ignore_matches(const snax_ignore *rules, const char *path, bool is_folder);
