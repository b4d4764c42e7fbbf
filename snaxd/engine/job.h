/* job.h: a job being answered. key.c names it, lookup.c looks for a record of it, job.c runs it,
 * and answer.c serves it meanwhile. */
#pragma once

#include "engine/reason.h"
#include "engine/sight.h"
#include "engine/work.h"

/* Lives in its work's arena. */
typedef struct snax_open_job {
    snax_task task; /* first, so that a task leads to its job */
    snax_work *work;
    const snax_node *node;
    const char *dir;
    snax_files inputs;
    snax_order order;
    snax_job_row row;
    snax_hash key;
    const snax_job_row *before; /* of that builder and input, or NULL */
    snax_suspicion suspicion;

    /* Looking for a record that answers it. */
    snax_bytes own; /* its own from last time, if the key is the same */
    snax_cached_records cached;
    bool asked_cache;
    bool asked_shared; /* so `cached` is the shared cache's */
    bool fetched;      /* or probed: the files of the record being tested */
    bool shared_has_files;
    size_t tried;       /* of cached */
    snax_record record; /* the one being tested, if row.record is set */
    size_t next;        /* the read to test, and later the input to get */

    const snax_error *blocker; /* that one of the reads tested so far met */

    struct snax_open_job *next_for_seat;

    /* Running. */
    snax_ask ask;
    SNAX_ARRAY(snax_read) answered; /* its reads, should it die before it can say */
    snax_file asked;                /* the input or published file that the question is about; no path for any other */
    snax_content promised;          /* in the last answer */
    const char *copy;               /* the scratch file that git blobs are written to for it */
} snax_open_job;

/* A file as a node's builder is told of it, in a job whose {dir} is dir. */
snax_input snax_input_of(snax_arena *arena, const snax_node *node, const snax_file *file, const char *dir);
/* Fills in order, key, and all of row that is known before it runs. */
void snax_job_describe(snax_open_job *job);
bool snax_job_is_cheap(const snax_open_job *job);
/* Whether its unit's outcome is going to be thrown away. */
bool snax_job_is_pointless(const snax_open_job *job);
/* Gets its inputs from `next` on, then has a worker run it. context is the job, so that this can be a waker. */
void snax_job_run(void *context);
/* Adds to its order the answers that it is likely to want. Its inputs must have been got. */
void snax_job_foretell(snax_open_job *job);
/* Enters its record in its row's story and in the run's history. `done` is NULL unless a worker had it. */
void snax_job_log(snax_open_job *job, snax_answerer by, const snax_task_outcome *done, const char *log);
/* Puts its record in the caches. `fresh` says that its builder has just run. */
void snax_job_remember(snax_open_job *job, bool fresh);
/* Concludes it as blocked, keeping the reads of the record being tested. */
void snax_job_block(snax_open_job *job);
/* Hands its record to its unit, which may end the job's life. */
void snax_job_conclude(snax_open_job *job);

/* As snax_sight_of, but as this job sees things. What *out points to lasts as long as the job. */
bool snax_job_sight(snax_sight *out, snax_open_job *job, const snax_read *read, snax_need need, snax_waker waker);
/* A task's on_ask. */
void snax_job_on_ask(snax_task *task, const snax_ask *ask);
/* Whether an input's bytes are known to be on this machine. */
bool snax_job_has_input(const snax_open_job *job, const snax_file *file);
/* As snax_view_prepare, for the bytes of an input. *error is set if they cannot be had. If they are no longer what
 * the job was keyed on, the work is marked to restart or be abandoned. *source is NULL if they are in the cache or the
 * output folder. */
bool snax_job_prepare_input(snax_source **source, const snax_error **error, snax_open_job *job, const snax_file *file,
                            snax_waker waker);
