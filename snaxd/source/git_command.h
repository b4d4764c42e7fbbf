/* git_command.h: the git program, for what libgit2 cannot do. Calls block, and are safe on any thread. */
#pragma once

#include "source/repository.h"

/* Runs git on the repository, never prompting. arguments end with NULL. Returns -1 if it fails or is cancelled,
 * with its last line in `said`. output may be NULL. */
int snax_git_command(snax_buffer *output, snax_buffer *said, const snax_repository *repository,
                     const char *const *arguments, const char *input);
/* Has a partial clone fetch objects, given as hex ids, one a line. Does nothing in any other clone. */
void snax_git_fetch_objects(snax_buffer *said, const snax_repository *repository, const char *ids);
/* Fetches the LFS objects of these paths of the repository's commit, if it has a remote. */
void snax_git_fetch_lfs(snax_buffer *said, const snax_repository *repository, const snax_strings *paths);
