/* Answers to a running job's questions. */
#include "engine/job.h"

#include "engine/sight.h"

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
    snax_work *work = job->work;
    snax_run *run = work->run;
    if (file->via)
        snax_sight_forget(run, SNAX_READ_FILE, file->via, &file->content.hash);
    else
        snax_cache_discard_object(run->cache, &file->content.hash);
    if (file->maker == work->unit.id) {
        work->unit.owed |= SNAX_OWED_VERIFY;
        work->outcome.restart = true;
        return;
    }
    work->outcome.abandon = true;
    /* All makers, since a group would otherwise learn of its lost members one run of its builder at a time. */
    SNAX_EACH (input, job->inputs)
        snax_units_owe_id(&run->store, input->maker, SNAX_OWED_CHECK | SNAX_OWED_VERIFY);
}

bool snax_job_has_input(const snax_open_job *job, size_t index)
{
    const snax_file *file = &job->inputs.items[index];
    snax_run *run = job->work->run;
    if (!file->via)
        return snax_cache_has_object(run->cache, &file->content);
    const snax_source *source = snax_view_find(run->view, file->via);
    return source && source->identified && !source->missing &&
           snax_hash_equal(&source->identity.content.hash, &file->content.hash) &&
           snax_snapshot_has(run->project.snapshot, &source->place, &source->identity);
}

bool snax_job_prepare_input(snax_source **source, const snax_error **error, snax_open_job *job, size_t index,
                            snax_waker waker)
{
    const snax_file *file = &job->inputs.items[index];
    snax_sight sight = {0};
    if (file->via && !snax_sight_of(&sight, job->work->run, SNAX_READ_FILE, file->via, SNAX_NEED_BYTES, waker))
        return false;
    *source = sight.source;
    *error = sight.error;
    if (file->via ? !sight.error && !snax_hash_equal(&sight.seen.hash, &file->content.hash)
                  : !snax_job_has_input(job, index))
        lose_input(job, file);
    return true;
}

static void refuse(snax_open_job *job, const snax_error *error)
{
    const char *text = job->ask.input
                           ? error->message
                           : snax_arena_format(&job->work->arena, "it needs %s, and %s", job->ask.name, error->message);
    snax_pool_answer(&job->task, &(snax_answer){.code = error->code, .text = text});
}

static void note_mismatch(snax_open_job *job)
{
    if (job->ask.input) {
        lose_input(job, &job->inputs.items[job->ask.input - 1]);
    } else {
        snax_sight_forget(job->work->run, job->ask.kind, job->ask.name, &job->promised.hash);
        job->work->outcome.restart = true;
    }
}

static void copy_off_loop(uv_work_t *request)
{
    copying *copy = (copying *)request;
    const char *path = copy->job->copy;
    unlink(path); /* truncating it instead would make ext4 write it to disk */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    copy->rc = fd < 0 ? snax_error_from_errno(&copy->error, "cannot write %s", path)
                      : snax_snapshot_copy(copy->job->work->run->project.snapshot, &copy->place, &copy->identity, fd,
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
        snax_pool_answer(&job->task, &(snax_answer){.seen = job->promised, .text = job->copy});
    free(copy);
}

static void hand_over(snax_open_job *job, const snax_source *source)
{
    snax_work *work = job->work;
    const char *path =
        snax_snapshot_locate(&work->arena, work->run->project.snapshot, &source->place, &source->identity);
    if (path) {
        snax_pool_answer(&job->task, &(snax_answer){.seen = job->promised, .text = path});
        return;
    }
    if (!job->copy)
        job->copy = snax_arena_format(&work->arena, "%s/blob-%llu", work->run->scratch, ++work->run->copies);
    copying *copy = snax_alloc(sizeof *copy);
    copy->job = job;
    copy->place = source->place;
    copy->identity = source->identity;
    uv_queue_work(work->run->session->loop, &copy->request, copy_off_loop, on_copied);
}

static void answer_for_input(void *context)
{
    snax_open_job *job = context;
    snax_work *work = job->work;
    const snax_file *file = &job->inputs.items[job->ask.input - 1];
    snax_source *source;
    const snax_error *error;
    if (!snax_job_prepare_input(&source, &error, job, job->ask.input - 1, (snax_waker){answer_for_input, job}))
        return;
    job->promised = file->content;
    if (error)
        refuse(job, error);
    else if (work->outcome.restart || work->outcome.abandon)
        refuse(job, &(snax_error){"changed", "it changed during the build"});
    else if (source)
        hand_over(job, source);
    else
        snax_pool_answer(&job->task, &(snax_answer){.seen = file->content,
                                                    .text = snax_object_path(&work->arena, job->order.objects,
                                                                             &file->content.hash)});
}

static void answer_for_read(void *context)
{
    snax_open_job *job = context;
    snax_sight sight;
    if (!snax_sight_of(&sight, job->work->run, job->ask.kind, job->ask.name, SNAX_NEED_BYTES,
                       (snax_waker){answer_for_read, job}))
        return;
    job->promised = sight.seen;
    SNAX_PUSH(&job->work->arena, job->answered, (snax_read){job->ask.name, job->ask.kind, sight.seen.hash});
    if (sight.error)
        refuse(job, sight.error);
    else if (sight.source && job->ask.kind != SNAX_READ_EXISTS)
        hand_over(job, sight.source);
    else
        snax_pool_answer(&job->task, &(snax_answer){.seen = sight.seen, .text = sight.text, .names = sight.names});
}

void snax_job_on_ask(snax_task *task, const snax_ask *ask)
{
    snax_open_job *job = (snax_open_job *)task;
    job->ask = *ask;
    job->ask.name = snax_arena_strdup(&job->work->arena, ask->name);
    if (ask->mismatch) {
        note_mismatch(job);
        snax_pool_answer(task, &(snax_answer){0});
    } else if (ask->input) {
        answer_for_input(job);
    } else {
        answer_for_read(job);
    }
}
