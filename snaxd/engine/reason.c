#include "engine/reason.h"

#include <stdlib.h>
#include <string.h>

/* Twin nodes may give one input to one builder. */
typedef struct twin {
    const snax_job_row *job;
    const struct twin *next;
} twin;

static char *name_of(const snax_job_row *job)
{
    return snax_format("%s\n%s", job->builder, job->input);
}

void snax_previous_load(snax_map *out, snax_arena *arena, snax_store *store, int64_t unit)
{
    snax_job_rows jobs = snax_unit_jobs(arena, store, unit);
    SNAX_EACH (job, jobs) {
        char *name = name_of(job);
        twin first = {job, snax_map_get(out, name)};
        snax_map_put(out, name, snax_arena_copy(arena, &first, sizeof first));
        free(name);
    }
}

const snax_job_row *snax_previous_find(const snax_map *previous, const snax_job_row *job)
{
    if (snax_map_count(previous) == 0)
        return NULL;
    char *name = name_of(job);
    const snax_job_row *best = NULL;
    for (const twin *candidate = snax_map_get(previous, name); candidate; candidate = candidate->next) {
        const snax_job_row *row = candidate->job;
        if (!best || snax_job_rows_share_key(row, job) ||
            (snax_hash_equal(&row->code, &job->code) && !snax_hash_equal(&best->code, &job->code)))
            best = row;
    }
    free(name);
    return best;
}

bool snax_job_rows_share_key(const snax_job_row *a, const snax_job_row *b)
{
    return snax_hash_equal(&a->code, &b->code) && snax_hash_equal(&a->inputs, &b->inputs) &&
           strcmp(a->params, b->params) == 0;
}

const char *snax_reason_for_key(snax_arena *arena, const snax_job_row *before, const snax_job_row *now)
{
    if (!before)
        return "new";
    if (!snax_hash_equal(&before->inputs, &now->inputs))
        return "input changed";
    if (!snax_hash_equal(&before->code, &now->code))
        return "builder, version or command changed";
    const char *line = now->params;
    for (size_t at = 0; now->params[at] && now->params[at] == before->params[at]; at++)
        if (now->params[at] == '\n')
            line = now->params + at + 1;
    return snax_arena_format(arena, "parameter %.*s changed", (int)strcspn(line, "="), line);
}

const char *snax_reason_for_read(snax_arena *arena, const snax_read *read, const snax_hash *now)
{
    const char *change = "changed";
    if (snax_hash_is_zero(&read->seen))
        change = "appeared";
    else if (snax_hash_is_zero(now))
        change = "is gone";
    return snax_arena_format(arena, "%s %s", snax_read_describe(arena, read), change);
}
