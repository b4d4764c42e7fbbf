/* A job is answered by the first of these that can: its own record from last time, the local cache, the shared one,
 * its builder. */
#include "engine/job.h"

#include "base/text.h"
#include "engine/reason.h"
#include "engine/sight.h"

#include <unistd.h>

/* A node's max-jobs. */
typedef struct {
    int taken;
    snax_open_job *first, *last; /* waiting */
} seats;

static bool is_cheap(const snax_open_job *job)
{
    return job->node->builder->flags & SNAX_BUILDER_CHEAP;
}

static bool is_pointless(const snax_open_job *job)
{
    const snax_work *work = job->work;
    return work->outcome.restart || work->outcome.abandon || snax_session_is_cancelled(work->run->session);
}

static void give_up(snax_open_job *job)
{
    snax_work_take_result(job->work, job->node, job->dir, &job->inputs, NULL);
}

static void conclude(snax_open_job *job)
{
    job->row.failed = job->record.status != 0;
    SNAX_PUSH(&job->work->arena, job->work->outcome.jobs, job->row);
    snax_work_take_result(job->work, job->node, job->dir, &job->inputs, &job->record);
}

static void log_job(snax_open_job *job, const char *outcome, double seconds, const char *log)
{
    snax_work *work = job->work;
    snax_run *run = work->run;
    snax_buffer reads = {0};
    SNAX_EACH (read, job->record.reads)
        snax_buffer_format(&reads, "%s%s\n", snax_read_describe(&work->arena, read),
                           snax_hash_is_zero(&read->seen) ? " (not there)" : "");
    snax_history_add_job(
        &run->store, run->logged_jobs++,
        &(snax_run_job){work->label, job->row.input, job->row.builder, outcome, job->reason, seconds, reads.data, log});
    snax_session_emit(run->session, json_pack("{sssososssosf}", "event", "job", "source", snax_json_text(work->label),
                                              "builder", snax_json_text(job->row.builder), "outcome", outcome, "reason",
                                              snax_json_text(job->reason), "seconds", seconds));
    snax_buffer_free(&reads);
}

static void encode_record(snax_open_job *job)
{
    snax_buffer encoded = {0};
    snax_record_put(&encoded, &job->record);
    job->row.record = (snax_bytes){snax_arena_copy(&job->work->arena, encoded.data, encoded.len), encoded.len};
    snax_buffer_free(&encoded);
}

static void fail_with(snax_open_job *job, const snax_error *error, size_t input)
{
    snax_arena *arena = &job->work->arena;
    job->record = (snax_record){
        .status = SNAX_EIO,
        .failure = {snax_arena_strdup(arena, error->code), snax_arena_strdup(arena, error->message), input}};
}

/* ---- Running ---- */

static void submit(snax_open_job *job)
{
    snax_run *run = job->work->run;
    snax_buffer_resize(&run->current, 0);
    snax_buffer_add_text(&run->current, job->work->label);
    snax_pool_submit(run->session->pool, &job->task);
}

static seats *seats_of(const snax_open_job *job)
{
    snax_run *run = job->work->run;
    seats *all = job->node->max_jobs ? snax_map_get(&run->seats, job->node->id) : NULL;
    if (!all && job->node->max_jobs)
        snax_map_put(&run->seats, job->node->id, all = snax_arena_alloc(run->arena, sizeof *all));
    return all;
}

static void take_seat(snax_open_job *job)
{
    seats *all = seats_of(job);
    if (all && all->taken == job->node->max_jobs) {
        *(all->first ? &all->last->next_for_seat : &all->first) = job;
        all->last = job;
        return;
    }
    if (all)
        all->taken++;
    submit(job);
}

static void leave_seat(seats *all)
{
    for (snax_open_job *waiting; (waiting = all->first);) {
        all->first = waiting->next_for_seat;
        if (!is_pointless(waiting)) {
            submit(waiting);
            return;
        }
        give_up(waiting);
    }
    all->taken--;
}

static void read_outcome(snax_open_job *job, const snax_task_outcome *outcome, const char *log)
{
    snax_work *work = job->work;
    snax_bytes record = {snax_arena_copy(&work->arena, outcome->record.data, outcome->record.len), outcome->record.len};
    snax_error garbled;
    if (outcome->trouble) {
        fail_with(job, outcome->trouble, 0);
        SNAX_EACH (read, job->answered)
            SNAX_PUSH(&work->arena, job->record.reads, *read);
    } else if (!snax_record_get(&job->record, &work->arena, record, job->inputs.count)) {
        snax_error_set(&garbled, "crash", "the %s builder damaged its worker; tell its author", job->row.builder);
        fail_with(job, &garbled, 0);
    }
    job->record.log = job->record.status ? log : NULL;
    encode_record(job);
    SNAX_EACH (read, job->record.reads)
        if (!snax_sight_held(work->run, read))
            work->outcome.restart = true;
}

/* `fresh` says that its builder has just run. */
static void remember(snax_open_job *job, bool fresh)
{
    snax_run *run = job->work->run;
    snax_cache_put_result(run->cache, &job->key, &job->record, job->row.record);
    if (run->shared && (fresh || !job->asked_shared))
        snax_shared_offer(run->shared, &job->key, &job->record, job->row.record, fresh);
}

static void on_done(snax_task *task, const snax_task_outcome *outcome)
{
    snax_open_job *job = (snax_open_job *)task;
    snax_work *work = job->work;
    snax_run *run = work->run;
    if (job->copy)
        unlink(job->copy);
    if (job->node->max_jobs)
        leave_seat(seats_of(job));
    if (outcome->cancelled) {
        give_up(job);
        return;
    }
    const char *log =
        outcome->log.len ? snax_text_repair(&work->arena, (const char *)outcome->log.data, outcome->log.len) : NULL;
    read_outcome(job, outcome, log);
    if (work->outcome.restart || work->outcome.abandon) {
        snax_cache_use_objects(run->cache, &job->record);
        give_up(job);
        return;
    }
    run->ran++;
    job->row.milliseconds = (int64_t)(outcome->seconds * 1000);
    work->milliseconds += job->row.milliseconds;
    log_job(job, job->record.status ? "failed" : "ran", outcome->seconds, log);
    if (snax_record_is_final(&job->record) && !is_cheap(job))
        remember(job, true);
    else
        snax_cache_use_objects(run->cache, &job->record);
    conclude(job);
}

/* Inputs are fetched before a worker is taken up, so that many jobs' fetches go together. */
static void get_inputs(void *context)
{
    snax_open_job *job = context;
    const snax_error *error = NULL;
    for (; job->next < job->inputs.count && !error && !is_pointless(job); job->next++) {
        snax_source *source;
        if (!snax_job_prepare_input(&source, &error, job, job->next, (snax_waker){get_inputs, job}))
            return;
    }
    if (is_pointless(job)) {
        give_up(job);
    } else if (error) {
        fail_with(job, error, job->next);
        encode_record(job);
        log_job(job, "failed", 0, NULL);
        conclude(job);
    } else {
        take_seat(job);
    }
}

/* ---- Looking for a record ---- */

static bool take_up(snax_open_job *job, snax_bytes record, bool even_if_passing)
{
    job->next = 0;
    job->fetched = false;
    bool usable = snax_record_get(&job->record, &job->work->arena, record, job->inputs.count) &&
                  (even_if_passing || snax_record_is_final(&job->record));
    SNAX_EACH (output, job->record.outputs)
        if (usable && output->input)
            usable = snax_hash_equal(&output->content.hash, &job->inputs.items[output->input - 1].content.hash);
    job->row.record = usable ? record : (snax_bytes){0};
    return usable;
}

static bool take_up_cached(snax_open_job *job)
{
    if (!job->asked_cache && !is_cheap(job))
        job->cached = snax_cache_results(&job->work->arena, job->work->run->cache, &job->key);
    job->asked_cache = true;
    while (job->tried < job->cached.count)
        if (take_up(job, job->cached.items[job->tried++], false))
            return true;
    return false;
}

static bool is_own(const snax_open_job *job)
{
    return job->row.record.data == job->own.data;
}

/* A shard publishes nothing, so it has no use for files that are shared already, but to feed other jobs. */
static bool needs_files(const snax_open_job *job)
{
    return !job->work->run->request->shard || !job->asked_shared || job->node->children.count;
}

/* Its own record is good without its files, which may well have been trimmed, until they turn out to be needed. */
static bool has_its_files(const snax_open_job *job)
{
    const snax_work *work = job->work;
    if (is_own(job) && !(work->unit.owed & SNAX_OWED_VERIFY))
        return true;
    SNAX_EACH (output, job->record.outputs)
        if (output->input ? !snax_job_has_input(job, output->input - 1)
                          : !snax_cache_has_object(work->run->cache, &output->content))
            return false;
    return true;
}

typedef enum { HOLDS, DIFFERS, WAITING } verdict;

static void look_up(void *context);

static verdict test_record(snax_open_job *job)
{
    for (; job->next < job->record.reads.count; job->next++) {
        const snax_read *read = &job->record.reads.items[job->next];
        snax_sight sight;
        if (!snax_sight_of(&sight, job->work->run, read->kind, read->name, SNAX_NEED_IDENTITY,
                           (snax_waker){look_up, job}))
            return WAITING;
        if (sight.error || !snax_hash_equal(&sight.seen.hash, &read->seen)) {
            if (is_own(job))
                job->reason = snax_reason_for_read(&job->work->arena, read, &sight.seen.hash);
            return DIFFERS;
        }
    }
    if (!needs_files(job))
        return HOLDS;
    if (job->asked_shared && !job->fetched) {
        job->fetched = true;
        if (snax_shared_fetch(job->work->run->shared, job->work->run->cache, &job->record, look_up, job))
            return WAITING;
    }
    if (has_its_files(job))
        return HOLDS;
    if (is_own(job))
        job->reason = "output is needed, and no longer in the cache";
    return DIFFERS;
}

/* True if look_up will be called again with its answer. */
static bool ask_shared(snax_open_job *job)
{
    snax_work *work = job->work;
    snax_run *run = work->run;
    bool distrusted = (work->unit.owed & SNAX_OWED_FULL) && !run->request->refresh;
    if (!run->shared || job->asked_shared || distrusted || is_cheap(job) || is_pointless(job))
        return false;
    job->asked_shared = true;
    job->tried = 0;
    return snax_shared_look_up(&job->cached, &work->arena, run->shared, &job->key, look_up, job);
}

static void look_up(void *context)
{
    snax_open_job *job = context;
    snax_run *run = job->work->run;
    while (!is_pointless(job) && (job->row.record.data || take_up_cached(job))) {
        verdict found = test_record(job);
        if (found == WAITING)
            return;
        if (found == HOLDS) {
            job->work->outcome.postponed |= !snax_record_is_final(&job->record);
            if (!is_own(job)) {
                run->cached++;
                log_job(job, "cached", 0, NULL);
                if (needs_files(job))
                    remember(job, false);
            }
            conclude(job);
            return;
        }
        job->row.record = (snax_bytes){0};
    }
    job->next = 0;
    if (!ask_shared(job))
        get_inputs(job);
}

void snax_job_start(snax_work *work, const snax_node *node, const char *dir, snax_files inputs)
{
    snax_open_job *job = snax_arena_alloc(&work->arena, sizeof *job);
    *job = (snax_open_job){.work = work, .node = node, .dir = dir, .inputs = inputs};
    job->task = (snax_task){.order = &job->order,
                            .cheap = is_cheap(job),
                            .timeout = node->timeout,
                            .on_ask = snax_job_on_ask,
                            .on_done = on_done};
    work->open++;
    snax_job_describe(job);

    const snax_job_row *before = snax_previous_find(&work->previous, &job->row);
    job->row.milliseconds = before ? before->milliseconds : 0;
    if (work->unit.owed & SNAX_OWED_FULL) {
        job->reason = "full rebuild";
        job->asked_cache = true;
    } else if (before && snax_job_rows_share_key(before, &job->row)) {
        job->reason = "failed last time";
        job->own = before->record;
        take_up(job, job->own, work->run->retries_later);
    } else {
        job->reason = snax_reason_for_key(&work->arena, before, &job->row);
    }
    look_up(job);
}
