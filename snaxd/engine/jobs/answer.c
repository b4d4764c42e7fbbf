/* Answers to a running job's questions. */
#include "engine/jobs/job.h"

#include "engine/dirty/dirty.h"
#include "engine/inputs/facts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    uv_work_t request;
    snax_open_job *job;
    snax_place place;
    snax_identity identity;
    int rc;
    snax_error error;
} copying;

/* The input is not what the job's key says. Whoever made it must look again, and then this unit. */
static void lose_input(snax_open_job *job, const snax_file *file)
{
    snax_check *check = job->check;
    snax_run *run = check->run;
    if (file->via)
        snax_sources_forget(run, snax_sources_find(run, file->via), &file->content.hash);
    else
        snax_cache_discard_object(run->cache, &file->content.hash);
    if (file->maker == check->unit.id) {
        if (check->unit.trust == SNAX_TRUST_RECORDS)
            check->unit.trust = SNAX_TRUST_CACHED_FILES;
        snax_check_raise(check, SNAX_OUTCOME_RESTART);
        return;
    }
    snax_check_raise(check, SNAX_OUTCOME_ABANDON);
    snax_dirty_lost(run, file->maker);
    /* All makers, since a group would otherwise learn of its lost members one run of its builder at a time. */
    SNAX_EACH (input, job->site.inputs)
        snax_dirty_lost(run, input->maker);
}

/* Where the bytes of a file that is no source lie, or NULL. */
static const char *locate(const snax_open_job *job, const snax_file *file)
{
    snax_check *check = job->check;
    if (snax_cache_has_object(check->run->cache, &file->content))
        return snax_object_path(&check->arena, job->order.objects, &file->content.hash);
    return check->files->locate(&check->arena, check->run, file);
}

bool snax_job_has_input(const snax_open_job *job, const snax_file *file)
{
    snax_run *run = job->site.run;
    if (!file->via)
        return locate(job, file) != NULL;
    const snax_source *source = snax_sources_find(run, file->via);
    return source && source->identified && !source->missing &&
           snax_hash_equal(&source->identity.content.hash, &file->content.hash) &&
           snax_source_tree_has(run->project.tree, &source->place, &source->identity);
}

/* A job may read a trimmed input from the output folder, but one that it passes on is published from the cache. */
void snax_job_check_passed_on(snax_open_job *job)
{
    const snax_check *check = job->check;
    SNAX_EACH (output, job->record.outputs) {
        const snax_file *input = output->input ? &job->site.inputs.items[output->input - 1] : NULL;
        if (input && !input->via && input->maker != check->unit.id && check->unit.trust == SNAX_TRUST_CACHED_FILES &&
            !snax_check_is_void(check) && !snax_cache_has_object(check->run->cache, &input->content))
            lose_input(job, input);
    }
}

bool snax_job_get_input(snax_observation *out, snax_open_job *job, const snax_file *file, snax_waker waker)
{
    snax_run *run = job->site.run;
    if (!snax_sources_observe(out, run, file->via ? snax_sources_find(run, file->via) : NULL, SNAX_NEED_BYTES, waker))
        return false;
    if (file->via ? !out->error && !snax_hash_equal(&out->seen.hash, &file->content.hash)
                  : !snax_job_has_input(job, file))
        lose_input(job, file);
    return true;
}

static void reply(snax_open_job *job, const snax_answer *answer)
{
    job->site.run->session->executor->answer(&job->task, answer);
}

static void refuse(snax_open_job *job, const snax_error *error)
{
    const char *text =
        job->ask.input || snax_read_is_traced(job->ask.kind) || snax_error_is(error, SNAX_BLOCKED_CODE)
            ? error->message
            : snax_arena_format(&job->check->arena, "it needs %s, and %s", job->ask.name, error->message);
    reply(job, &(snax_answer){.code = error->code, .text = text});
}

/* The file that it was given did not have the promised content. */
static void note_mismatch(snax_open_job *job)
{
    snax_run *run = job->site.run;
    snax_read read = {job->ask.name, .kind = job->ask.kind};
    if (job->asked.path) {
        lose_input(job, &job->asked);
        return;
    }
    if (read.kind == SNAX_READ_FILE || read.kind == SNAX_READ_TOOL)
        snax_sources_forget(run, snax_sources_find_read(run, &read), &job->promised.hash);
    if (read.kind == SNAX_READ_TOOL)
        snax_fact_invalidate(run, &read);
    snax_check_raise(job->check, SNAX_OUTCOME_RESTART);
}

static void copy_off_loop(uv_work_t *request)
{
    copying *copy = (copying *)request;
    const char *path = copy->job->copy;
    unlink(path); /* truncating it instead would make ext4 write it to disk */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    copy->rc = fd < 0 ? snax_error_from_errno(&copy->error, "cannot write %s", path)
                      : snax_source_tree_copy(copy->job->site.run->project.tree, &copy->place, &copy->identity, fd,
                                              &copy->error);
    if (fd >= 0)
        close(fd);
}

static void on_copied(uv_work_t *request, int status)
{
    (void)status;
    copying *copy = (copying *)request;
    snax_open_job *job = copy->job;
    if (copy->rc < 0 && snax_error_is(&copy->error, "changed"))
        note_mismatch(job);
    if (copy->rc < 0)
        refuse(job, &copy->error);
    else
        reply(job, &(snax_answer){.seen = job->promised, .text = job->copy});
    free(copy);
}

static void hand_over(snax_open_job *job, const snax_source *source)
{
    snax_check *check = job->check;
    const char *path =
        snax_source_tree_locate(&check->arena, check->run->project.tree, &source->place, &source->identity);
    if (path) {
        reply(job, &(snax_answer){.seen = job->promised, .text = path});
        return;
    }
    if (!job->copy)
        job->copy = snax_arena_format(&check->arena, "%s/blob-%llu", check->run->scratch, ++check->scheduler->copies);
    copying *copy = snax_alloc(sizeof *copy);
    copy->job = job;
    copy->place = source->place;
    copy->identity = source->identity;
    uv_queue_work(check->run->session->loop, &copy->request, copy_off_loop, on_copied);
}

static void answer_with_file(void *context)
{
    snax_open_job *job = context;
    const snax_file *file = &job->asked;
    snax_observation input;
    if (!snax_job_get_input(&input, job, file, (snax_waker){answer_with_file, job}))
        return;
    job->promised = file->content;
    const char *path = input.error || input.source ? NULL : locate(job, file);
    if (input.error)
        refuse(job, input.error);
    else if (snax_check_is_void(job->check) || (!input.source && !path))
        refuse(job, &(snax_error){"changed", "it changed during the build"});
    else if (input.source)
        hand_over(job, input.source);
    else
        reply(job, &(snax_answer){.seen = file->content, .text = path});
}

/* They spare the worker a question for each file that it has a copy of. */
static void answer_with_contents(void *context)
{
    snax_open_job *job = context;
    snax_answer *list = &job->list;
    while (list->contents.count < list->names.count) {
        snax_read read = {list->names.items[list->contents.count], .kind = SNAX_READ_FILE};
        snax_observation observed;
        if (!snax_observe(&observed, &job->site, job->check->files, &read, SNAX_NEED_IDENTITY,
                          (snax_waker){answer_with_contents, job}))
            return;
        read.seen = snax_content_id(&observed.seen);
        SNAX_PUSH(&job->check->arena, job->answered, read);
        SNAX_PUSH(&job->check->arena, list->contents, observed.seen);
    }
    reply(job, list);
}

static void answer_for_read(void *context)
{
    snax_open_job *job = context;
    snax_read read = {.name = job->ask.name, .kind = job->ask.kind};
    snax_observation observed;
    if (!snax_observe(&observed, &job->site, job->check->files, &read, SNAX_NEED_BYTES,
                      (snax_waker){answer_for_read, job}))
        return;
    job->promised = observed.seen;
    job->asked = observed.file;
    read.seen = snax_content_id(&observed.seen);
    SNAX_PUSH(&job->check->arena, job->answered, read);
    job->list = (snax_answer){.seen = observed.seen, .text = observed.text, .names = observed.names};
    if (observed.error)
        refuse(job, observed.error);
    else if (job->ask.contents)
        answer_with_contents(job);
    else if (observed.file.path)
        answer_with_file(job);
    else if (observed.source && job->ask.kind != SNAX_READ_EXISTS)
        hand_over(job, observed.source);
    else
        reply(job, &job->list);
}

void snax_job_prefetch(snax_open_job *job)
{
    snax_check *check = job->check;
    snax_run *run = check->run;
    const snax_file *first = job->site.inputs.items;
    const snax_source *source = job->site.inputs.count && first->via ? snax_sources_find(run, first->via) : NULL;
    if (source && source->identified)
        job->order.first_input =
            snax_source_tree_locate(&check->arena, run->project.tree, &source->place, &source->identity);

    snax_read read = {.name = snax_map_get(&job->check->scheduler->programs, job->site.node->id),
                      .kind = SNAX_READ_PROGRAM};
    snax_observation observed;
    /* It has been seen before, so there is nothing to wait for. */
    if (!read.name || !snax_fact_observe(&observed, run, &read, SNAX_NEED_BYTES, (snax_waker){0}) || observed.error)
        return;
    job->order.program.name = read.name;
    job->order.program.path = observed.text;
    job->order.program.content = observed.seen;
    read.seen = observed.seen.hash;
    SNAX_PUSH(&check->arena, job->answered, read);
}

void snax_job_on_ask(snax_task *task, const snax_ask *ask)
{
    snax_open_job *job = (snax_open_job *)task;
    if (ask->about == SNAX_ASK_TO_KEEP_PARTS)
        snax_job_replace_parts(job, &ask->object);
    if (ask->about) {
        reply(job, &(snax_answer){.seen = snax_job_earlier_parts(job)});
        return;
    }
    job->ask = *ask;
    job->ask.name = snax_arena_strdup(&job->check->arena, snax_job_fill_in_read(job, ask->kind, ask->name));
    snax_run *run = job->site.run;
    if (ask->kind == SNAX_READ_PROGRAM && !snax_map_get(&job->check->scheduler->programs, job->site.node->id))
        snax_map_put(&job->check->scheduler->programs, job->site.node->id, snax_arena_strdup(run->arena, ask->name));
    /* The worker pairs the answer with the file as it is now. */
    if (snax_read_is_traced(ask->kind) || ask->kind == SNAX_READ_PROGRAM)
        snax_fact_refresh(run, &(snax_read){ask->name, .kind = ask->kind});
    if (ask->input)
        job->asked = job->site.inputs.items[ask->input - 1];
    if (ask->mismatch) {
        note_mismatch(job);
        reply(job, &(snax_answer){0});
    } else if (ask->input) {
        answer_with_file(job);
    } else {
        answer_for_read(job);
    }
}
