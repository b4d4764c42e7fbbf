/* Having the executor run a job's builder. */
#include "engine/jobs/job.h"

#include "engine/inputs/facts.h"
#include "lib/redact.h"
#include "lib/text.h"

#include <unistd.h>
#include <utlist.h>

/* The jobs of a node with max-jobs. */
typedef struct {
    int running;
    snax_open_job *waiting;
} node_queue;

static void submit(snax_open_job *job)
{
    snax_check *check = job->check;
    snax_executor *executor = check->run->session->executor;
    if (!job->task.cheap) {
        job->task.ticket = check->ticket;
        check->ticket = 0;
    }
    executor->submit(executor, &job->task);
}

static node_queue *queue_of(const snax_open_job *job)
{
    snax_map *queues = &job->check->scheduler->queues;
    node_queue *queue = snax_map_get(queues, job->site.node->id);
    if (!queue)
        snax_map_put(queues, job->site.node->id, queue = snax_arena_alloc(&queues->arena, sizeof *queue));
    return queue;
}

static void submit_waiting(node_queue *queue, int max_jobs)
{
    for (snax_open_job *job; queue->running < max_jobs && (job = queue->waiting);) {
        DL_DELETE(queue->waiting, job);
        if (snax_job_is_pointless(job)) {
            snax_job_finish(job);
        } else {
            queue->running++;
            submit(job);
        }
    }
}

/* A job that was stopped says nothing of what its interpreter had read, and an edit to that may be the cure. */
static void add_script_reads(snax_open_job *job)
{
    const char *path = job->order.script.path;
    const snax_script *script = path ? snax_graph_find_script(&job->site.run->project.graph, path) : NULL;
    if (!script)
        return;
    SNAX_PUSH(&job->check->arena, job->record.reads, (snax_read){path, SNAX_READ_IMPORTS, script->imports_digest});
    SNAX_EACH (read, script->own_reads)
        if (read->kind == SNAX_READ_TOOL)
            SNAX_PUSH(&job->check->arena, job->record.reads, *read);
}

static void fail_as_garbled(snax_open_job *job)
{
    snax_error garbled;
    snax_error_set(&garbled, "crash", "the %s builder damaged its worker; tell its author", job->row.builder);
    snax_job_fail_with(job, &garbled, 0);
}

static void read_outcome(snax_open_job *job, const snax_task_outcome *outcome, const char *log)
{
    snax_check *check = job->check;
    snax_bytes record = {snax_arena_copy(&check->arena, outcome->record.data, outcome->record.len),
                         outcome->record.len};
    if (outcome->trouble) {
        snax_job_fail_with(job, outcome->trouble, 0);
        SNAX_EACH (read, job->answered)
            SNAX_PUSH(&check->arena, job->record.reads, *read);
        add_script_reads(job);
    } else if (!snax_record_get(&job->record, &check->arena, record, job->site.inputs.count)) {
        fail_as_garbled(job);
    }
    snax_record_redact(&job->record, &check->arena);
    job->record.log = job->record.status ? log : NULL;
    snax_job_encode(job);
    if (snax_job_fill_in_names(job))
        return;
    fail_as_garbled(job); /* a sound worker has checked the names */
    snax_job_encode(job);
}

/* A tool may read a file that never rests, such as a log, so its second result is used all the same. */
static bool facts_hold(snax_open_job *job)
{
    snax_check *check = job->check;
    const snax_read *restless = NULL;
    SNAX_EACH (read, job->record.reads) {
        if (snax_fact_holds(check->run, read))
            continue;
        restless = read;
        if (!check->attempts || !snax_read_is_traced(read->kind))
            snax_check_raise(check, SNAX_OUTCOME_RESTART);
    }
    if (restless && !snax_check_is_void(check))
        snax_session_notice(check->run->session,
                            "%s changed while the tool for %s was using it; the next build runs that again",
                            snax_read_describe(&check->arena, restless), check->label);
    return !restless;
}

static void on_done(snax_task *task, const snax_task_outcome *outcome)
{
    snax_open_job *job = (snax_open_job *)task;
    snax_check *check = job->check;
    snax_run *run = check->run;
    if (job->copy)
        unlink(job->copy);
    if (job->site.node->max_jobs) {
        queue_of(job)->running--;
        submit_waiting(queue_of(job), job->site.node->max_jobs);
    }
    if (outcome->cancelled) {
        snax_check_raise(check, SNAX_OUTCOME_ABANDON);
        snax_job_finish(job);
        return;
    }
    char *log =
        outcome->log.len ? snax_text_repair(&check->arena, (const char *)outcome->log.data, outcome->log.len) : NULL;
    if (log)
        snax_redact(log);
    read_outcome(job, outcome, log);
    bool holds = facts_hold(job);
    if (snax_check_is_void(check)) {
        snax_cache_use_objects(run->cache, &job->record);
        snax_job_finish(job);
        return;
    }
    run->ran++;
    job->row.milliseconds = (int64_t)(outcome->seconds * 1000);
    check->milliseconds += job->row.milliseconds;
    job->row.peak = outcome->peak ? outcome->peak : job->row.peak;
    snax_job_log(job, SNAX_BY_BUILDER, outcome, log);
    if (holds && snax_record_is_final(&job->record) && !snax_job_is_cheap(job))
        snax_job_remember(job, true);
    else
        snax_cache_use_objects(run->cache, &job->record);
    snax_job_finish(job);
}

/* Published files have been fetched already, so such a job loses nothing by getting each only if it asks. */
static bool reads_few_inputs(snax_open_job *job)
{
    return job->site.node->builder->flags & SNAX_BUILDER_READS_CHANGES && job->site.node->takes_published &&
           snax_job_earlier_parts(job).size;
}

/* Telling a worker would cost more than all else that such a job does. */
static void pass_on(snax_open_job *job)
{
    const snax_order_input *input = job->order.inputs.items;
    job->record = (snax_record){0};
    SNAX_PUSH(&job->check->arena, job->record.outputs, (snax_emitted){input->names.local_path, input->content, 1});
    job->site.run->ran++;
    snax_job_encode(job);
    snax_job_log(job, SNAX_BY_BUILDER, NULL, NULL);
    snax_job_finish(job);
}

/* Inputs are fetched before a worker is taken up, so that many jobs' fetches go together. */
void snax_job_run(void *context)
{
    snax_open_job *job = context;
    const snax_error *error = NULL;
    if (job->at == 0 && reads_few_inputs(job))
        job->at = job->site.inputs.count;
    for (; job->at < job->site.inputs.count && !error && !snax_job_is_pointless(job); job->at++) {
        snax_observation input;
        if (!snax_job_get_input(&input, job, &job->site.inputs.items[job->at], (snax_waker){snax_job_run, job}))
            return;
        error = input.error;
    }
    if (snax_job_is_pointless(job)) {
        snax_job_finish(job);
    } else if (error) {
        snax_job_fail_with(job, error, job->at);
        snax_job_encode(job);
        snax_job_log(job, SNAX_BY_BUILDER, NULL, NULL);
        snax_job_finish(job);
    } else if (job->site.node->builder->flags & SNAX_BUILDER_COPIES && !job->order.grouped) {
        pass_on(job);
    } else {
        job->task = (snax_task){.order = &job->order,
                                .cheap = snax_job_is_cheap(job),
                                .timeout = job->site.node->timeout,
                                .kind = job->site.node->id,
                                .past_peak = job->row.peak,
                                .on_ask = snax_job_on_ask,
                                .on_done = on_done};
        if (!job->task.cheap)
            snax_job_prefetch(job);
        if (job->site.node->max_jobs) {
            node_queue *queue = queue_of(job);
            DL_APPEND(queue->waiting, job);
            submit_waiting(queue, job->site.node->max_jobs);
        } else {
            submit(job);
        }
    }
}
