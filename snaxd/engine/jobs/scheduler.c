#include "engine/jobs/scheduler.h"

#include "engine/inputs/sources.h"
#include "engine/jobs/check.h"

#include <utlist.h>

enum {
    WINDOW = 512,    /* units open at once, unless cores would idle */
    ADMISSIONS = 64, /* between turns of the loop */
    COMMIT_INTERVAL_NS = 1000 * 1000 * 1000,
    PATIENCE_NS = 250 * 1000 * 1000, /* that cores may idle for the sake of the units that were put off */
};

/* For finding builders whose output depends on what their worker did before. */
static void shuffle(snax_unit_ids *ids, const char *seed)
{
    uint64_t state = snax_hash_mix(1, seed);
    for (size_t left = ids->count; left > 1; left--) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL; /* Knuth's MMIX generator */
        int64_t *picked = &ids->items[(state >> 33) % left];
        int64_t last = ids->items[left - 1];
        ids->items[left - 1] = *picked;
        *picked = last;
    }
}

static bool has_room(const snax_scheduler *self)
{
    const snax_run *run = self->run;
    const snax_executor *executor = run->session->executor;
    if (self->open_units && snax_sources_are_many(run))
        return false;
    return self->open_units < WINDOW ||
           (executor->is_hungry(executor) && !snax_sources_is_busy(run) && !snax_shared_is_busy(run->shared));
}

/* Passing on one job's outputs may finish others. */
static void collect(snax_scheduler *self)
{
    for (snax_open_job *job; (job = self->finished);) {
        DL_DELETE(self->finished, job);
        snax_check_take_job(job);
    }
}

/* Uploads are seen through too, as they only move while the loop turns. */
static bool is_busy(const snax_scheduler *self)
{
    return self->open_units || snax_shared_is_busy(self->run->shared);
}

/* The units that ask how their sources are used go last, since they have to run again if a use comes after them. */
typedef struct {
    snax_unit_ids ids;
    size_t next;
    size_t put_off; /* how many; they are moved to the front of ids, for a second pass */
    bool is_second_pass;
    uint64_t busy_at; /* when the first pass last kept every core busy */
} line;

static void start_units(snax_scheduler *self, line *units)
{
    const snax_executor *executor = self->run->session->executor;
    for (int i = 0; i < ADMISSIONS && units->next < units->ids.count && has_room(self); i++) {
        int64_t id = units->ids.items[units->next++];
        if (snax_sources_are_many(self->run))
            snax_sources_empty(self->run);
        if (!snax_check_start(self, id, units->is_second_pass))
            units->ids.items[units->put_off++] = id;
        collect(self);
    }
    if (!units->put_off)
        return;
    if (units->next < units->ids.count || !units->busy_at || !executor->is_hungry(executor))
        units->busy_at = uv_hrtime();
    if (units->next == units->ids.count && (!self->open_units || uv_hrtime() - units->busy_at > PATIENCE_NS))
        *units = (line){{units->ids.items, .count = units->put_off}, .is_second_pass = true};
}

/* The one that people are most likely waiting for. */
static const char *current_source(const snax_executor *executor)
{
    const snax_open_job *job = (const snax_open_job *)executor->longest_running(executor);
    return job ? job->check->label : "";
}

int snax_scheduler_check(snax_scheduler *self, snax_unit_ids ids, snax_error *error)
{
    snax_run *run = self->run;
    snax_session *session = run->session;
    const char *seed = snax_request_getenv(run->request, "SNAX_SHUFFLE");
    size_t total = self->checked_units + ids.count;
    line units = {.ids = ids};
    int rc = 0;
    if (seed)
        shuffle(&ids, seed);
    session->phase = "build";
    self->search_path = snax_request_search_path(run->request);
    while (units.next < units.ids.count || units.put_off || is_busy(self)) {
        if (snax_session_is_cancelled(session) || rc < 0)
            units = (line){0};
        start_units(self, &units);
        if (snax_session_is_cancelled(session)) {
            snax_shared_cancel(run->shared);
            session->executor->cancel(session->executor);
        }
        session->executor->dispatch(session->executor);

        bool may_block = is_busy(self) && !self->finished && (units.next == units.ids.count || !has_room(self));
        if (may_block)
            snax_sources_fetch(run);
        snax_session_progress(session, self->checked_units, total, current_source(session->executor));
        uv_run(session->loop, may_block ? UV_RUN_ONCE : UV_RUN_NOWAIT);
        collect(self);
        if (rc == 0 && uv_hrtime() - run->last_commit > COMMIT_INTERVAL_NS)
            rc = snax_run_commit(run, error);
    }
    return rc;
}

void snax_scheduler_free(snax_scheduler *self)
{
    snax_map_free(&self->queues);
    snax_map_free(&self->programs);
}
