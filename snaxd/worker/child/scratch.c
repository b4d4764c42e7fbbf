/* The job's scratch folder, which a tool may leave in any state. */
#include "worker/child/job.h"

#include "base/files.h"
#include "base/path.h"

#include <stdio.h>
#include <string.h>

char *snax_job_scratch(snax_job *job, const char *name)
{
    if (!job->has_scratch)
        snax_make_folders(job->order->scratch); /* a failure shows when the path is used */
    job->has_scratch = true;
    return snax_path_join(&job->arena, job->order->scratch, name);
}

/* Moves a folder from far down in the tree up to its top. False if the tree is not that deep. */
static bool hoist(const char *top, unsigned number)
{
    enum { FAR_DOWN = 512 }; /* bytes of path */
    snax_arena arena = {0};
    const char *path = top;
    snax_strings names;
    while (strlen(path) < strlen(top) + FAR_DOWN && snax_list_folder(&names, &arena, path) == 0 && names.count)
        path = snax_path_join(&arena, path, names.items[0]);
    bool moved = strlen(path) >= strlen(top) + FAR_DOWN &&
                 rename(path, snax_arena_format(&arena, "%s/deep-%u", top, number)) == 0;
    snax_arena_free(&arena);
    return moved;
}

/* A tree can be deeper than there are descriptors, and what was left of it would pass for the next job's outputs. */
void snax_job_remove_scratch(const snax_job *job)
{
    const char *top = job->order->scratch;
    for (unsigned number = 0; job->has_scratch && snax_remove_tree(top) < 0 && hoist(top, number);)
        number++;
}
