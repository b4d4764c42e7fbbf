#include "source/tracked.h"

#include "base/path.h"
#include "base/text.h"
#include "source/git_command.h"

#include <stdlib.h>
#include <string.h>

static int read_tracked(snax_repository *repository, snax_error *error)
{
    snax_arena *arena = &repository->set->arena;
    git_index *index = NULL;
    snax_buffer listed = {0};
    snax_buffer said = {0};
    int rc = 0;
    if (git_index_open(&index, snax_path_join(arena, git_repository_path(repository->git), "index")) == 0) {
        for (size_t i = 0; i < git_index_entrycount(index); i++)
            SNAX_PUSH(arena, repository->tracked, snax_arena_strdup(arena, git_index_get_byindex(index, i)->path));
    } else if (snax_git_command(&listed, &said, repository, (const char *[]){"ls-files", "-z", NULL}, "") == 0) {
        /* libgit2 reads neither split nor sparse indexes. */
        for (size_t at = 0; at < listed.len; at += strlen(listed.data + at) + 1)
            SNAX_PUSH(arena, repository->tracked, snax_arena_strdup(arena, listed.data + at));
    } else {
        rc = snax_error_set(error, "git", "cannot read git's index (%s); check that `git status` works",
                            snax_buffer_text(&said));
    }
    repository->knows_tracked = rc == 0;
    git_index_free(index);
    snax_buffer_free(&listed);
    snax_buffer_free(&said);
    return rc;
}

/* The first tracked path that does not sort before `path`, or "". The index is in bytewise order. */
static const char *first_from(const snax_strings *tracked, const char *path)
{
    size_t low = 0;
    for (size_t high = tracked->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(tracked->items[middle], path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < tracked->count ? tracked->items[low] : "";
}

int snax_repository_tracks(bool *out, snax_repository *repository, const char *path, snax_error *error)
{
    pthread_mutex_lock(&repository->set->lock);
    int rc = repository->knows_tracked ? 0 : read_tracked(repository, error);
    pthread_mutex_unlock(&repository->set->lock);
    char *folder = snax_format("%s/", path);
    *out = rc == 0 && (strcmp(first_from(&repository->tracked, path), path) == 0 ||
                       snax_text_starts_with(first_from(&repository->tracked, folder), folder));
    free(folder);
    return rc;
}
