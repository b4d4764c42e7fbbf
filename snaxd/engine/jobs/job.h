/* job.h: a job being answered. */
#pragma once

#include "engine/inputs/sources.h"
#include "engine/jobs/outcome.h"
#include "engine/jobs/reason.h"

/* Lives in its check's arena. */
typedef struct snax_open_job {
    snax_task task; /* first, so that a task leads to its job */
    snax_check *check;
    snax_job_site site;
    struct snax_open_job *prev, *next; /* among those that wait for their node, and later those that are finished */
    snax_order order;
    snax_job_row row;
    snax_hash key;
    const snax_job_row *before; /* of that builder and input, or NULL */
    snax_explanation explanation;

    /* Looking for a record that answers it. */
    snax_bytes own; /* its own from last time, if the key is the same */
    snax_cached_records cached;
    bool asked_cache;
    bool asked_shared; /* so `cached` is the shared cache's */
    bool fetched;      /* or probed: the files of the record being tested */
    bool shared_has_files;
    size_t tried;       /* of cached */
    snax_record record; /* the one being tested, if row.record is set */
    size_t at;          /* the read to test, and later the input to get */
    snax_record filed;  /* the same as the caches have it */
    snax_bytes filed_bytes;

    const snax_error *blocker; /* that one of the reads tested so far met */

    /* Running. */
    snax_ask ask;
    SNAX_ARRAY(snax_read) answered; /* its reads, should it die before it can say */
    snax_file asked;                /* the input or published file that the question is about; no path for any other */
    snax_content promised;          /* in the last answer */
    snax_answer list;               /* while its contents are being gathered */
    const char *copy;               /* the scratch file that git blobs are written to for it */
    snax_content parts;             /* the object that is filed as holding them */
    bool has_sought_parts;
} snax_open_job;

/* Whether its unit's outcome is going to be thrown away. */
static inline bool snax_job_is_pointless(const snax_open_job *job)
{
    return snax_check_is_void(job->check) || snax_session_is_cancelled(job->site.run->session);
}

static inline bool snax_job_is_cheap(const snax_open_job *job)
{
    return job->site.node->builder->flags & SNAX_BUILDER_CHEAP;
}

/* key.c */

/* Fills in order, key, and all of row that is known before it runs. */
void snax_job_describe(snax_open_job *job);

/* nameless.c */

/* Makes `filed` of its record and row.record, and fills in the names there. False if it is for other names. */
bool snax_job_fill_in_names(snax_open_job *job);
/* The same for the name of one read. */
const char *snax_job_fill_in_read(const snax_open_job *job, snax_read_kind kind, const char *name);

/* parts.c */

/* The object that it may reuse parts of; of no size if there is none. */
snax_content snax_job_earlier_parts(snax_open_job *job);
/* Files the object that it has kept, and drops the earlier one. */
void snax_job_replace_parts(snax_open_job *job, const snax_content *kept);

/* lookup.c */

/* Answers a job, now or later. dir is {dir}. The inputs must last as the check does. */
void snax_job_start(snax_check *check, const snax_node *node, const char *dir, snax_files inputs);

/* execute.c */

/* Gets its inputs from `at` on, then has its builder run. context is the job, so that this can be a waker. */
void snax_job_run(void *context);

/* answer.c */

/* A task's on_ask. */
void snax_job_on_ask(snax_task *task, const snax_ask *ask);
/* Adds to its order the answers that it is likely to want. Its inputs must have been got. */
void snax_job_prefetch(snax_open_job *job);
/* Whether an input's bytes are known to be on this machine. */
bool snax_job_has_input(const snax_open_job *job, const snax_file *file);
/* For a job that has its record. Makes its check void if an input that it emits has to be made again first. */
void snax_job_check_passed_on(snax_open_job *job);
/* Gets an input's bytes; see snax_waker. If they are no longer what the job was keyed on, its check is made void.
 * out->source is NULL if they are in the cache or the output folder. */
bool snax_job_get_input(snax_observation *out, snax_open_job *job, const snax_file *file, snax_waker waker);

/* result.c */

/* Makes row.record the encoding of its record. */
void snax_job_encode(snax_open_job *job);
/* Gives it the record of a failure. input counts from 1, and 0 is none. */
void snax_job_fail_with(snax_open_job *job, const snax_error *error, size_t input);
/* Whether its record says that it got no further than a stale file. */
bool snax_job_is_blocked(const snax_open_job *job);
/* Enters its record in its row's provenance and in the run's history. `done` is NULL unless its builder was run. */
void snax_job_log(snax_open_job *job, snax_answerer by, const snax_task_outcome *done, const char *log);
/* Puts its record in the caches. `fresh` says that its builder has just run. */
void snax_job_remember(snax_open_job *job, bool fresh);
/* Queues it for the scheduler, with its record unless it is pointless. */
void snax_job_finish(snax_open_job *job);
