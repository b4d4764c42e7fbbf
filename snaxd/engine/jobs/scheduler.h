/* scheduler.h: checks dirty units, many at a time. A unit's way through this folder:
 *
 *   check.c     walks it through the graph, and starts a job wherever a node takes a file
 *   key.c       names each job
 *   lookup.c    looks for a record that answers it
 *   execute.c   otherwise has the executor run its builder, whose questions answer.c serves
 *   outcome.c   stores what the unit came to, once its last job is done */
#pragma once

#include "engine/run/run.h"

typedef struct {
    snax_run *run;
    bool defers_retries; /* a job that failed for a passing reason in an earlier run is not tried again yet */

    /* The rest is this folder's. */
    struct snax_open_job *finished; /* answered or dropped, and yet to be passed on to their units; oldest first */
    size_t open_units, checked_units;
    const char *search_path;
    snax_map queues;           /* by node id, for those with max-jobs */
    snax_map programs;         /* by node id, the first that one of its jobs asked for */
    unsigned long long copies; /* of blobs into the scratch folder */
    int64_t logged_jobs;
    int64_t told_jobs; /* that ran and succeeded, in a brief run */
    double told_at;
} snax_scheduler;

/* Starts them in the order given, but for those that ask for uses, and runs the loop until all are done or the run is
 * cancelled. */
int snax_scheduler_check(snax_scheduler *self, snax_unit_ids ids, snax_error *error);
void snax_scheduler_free(snax_scheduler *self);
