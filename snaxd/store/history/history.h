/* history.h: runs, and the jobs and changes of each. */
#pragma once

#include "store/history/problems.h"

typedef struct {
    int64_t id;     /* in the order that runs began: what store->run and other tables use */
    int64_t number; /* the one that people see; 0 for none */
    const char *status;
    int64_t folder;
    const char *out; /* as given to snax_store_choose_folder; "" if it could not start */
    const char *target;
    bool named_out; /* not the folder that a plain build uses */
    bool full;
    const char *commit, *author, *subject;
    int64_t started; /* Unix time */
    double seconds;
    int64_t ran, cached, failed, blocked;
    int64_t added, changed, removed, size_change;
    const char *origin, *branch; /* who asked; the branch of a daemon's or a hook's build */
    const char *checked_out;     /* of any other build, the branch whose files it read, or NULL */
    const char *revision;        /* a label from another version control system */
    int64_t pending;
    const char *unmatched; /* JSON */
    const char *budgets;   /* JSON, or NULL if they were not measured */
    const char *head;      /* the commit that a built work tree had checked out, or NULL */
    bool limited;          /* it looked at some sources only */
    const char *phases;    /* JSON, or NULL */
    bool on_the_side;      /* it only made a snapshot; the history has no such runs */
} snax_run_row;

typedef SNAX_ARRAY(snax_run_row) snax_run_rows;

typedef struct {
    const char *source, *input, *builder, *outcome, *reason;
    double seconds;
    const char *reads; /* one a line, or NULL */
    const char *log;   /* or NULL */
    double start;      /* seconds into the run; negative if that is not known */
    int64_t lane;      /* of the worker, from 1; 0 for none */
    int64_t peak;      /* bytes of memory, or 0 */
} snax_run_job;

typedef SNAX_ARRAY(snax_run_job) snax_run_jobs;

typedef struct {
    snax_strings added, changed, removed;
} snax_changes;

/* ---- Recording store->run ---- */

/* Sets store->run. Runs that were killed while "running" become "cancelled"; an earlier attempt at the same number
 * gives it up. */
void snax_history_begin(snax_store *store, const snax_run_row *run);
/* Forgets the run, and returns true, if it did no job and changed no file and no problem. */
bool snax_history_drop_if_idle(snax_store *store);
/* Stores status, seconds, ran, cached, pending, unmatched, budgets and phases, and counts the rest. Returns
 * size_change. */
int64_t snax_history_end(snax_store *store, const snax_run_row *run);
void snax_history_add_job(snax_store *store, int64_t ordinal, const snax_run_job *job);
/* NULL is no file. A path that changes twice counts once, from its first state to its last. */
void snax_history_add_change(snax_store *store, const char *path, const snax_content *before,
                             const snax_content *after);

/* ---- Reading ---- */

int64_t snax_history_last_number(snax_store *store);
/* Up to `most` runs, from number `newest` (0: the highest) down. */
snax_run_rows snax_history_runs(snax_arena *arena, snax_store *store, int64_t newest, int64_t most);

/* NULL is any. */
typedef struct {
    const char *branch;
    const char *usual;  /* the branch that runs on none count for */
    const char *target; /* "" is the default one */
} snax_run_filter;

snax_run_rows snax_history_some_runs(snax_arena *arena, snax_store *store, const snax_run_filter *filter,
                                     int64_t newest, int64_t most);
/* The branch that it is known to be of, or NULL. */
const char *snax_run_branch(const snax_run_row *run);
bool snax_history_run(snax_run_row *out, snax_arena *arena, snax_store *store, int64_t id);
/* The id of store->folder's last run before that one that left no source unchecked, or 0. */
int64_t snax_history_run_before(snax_store *store, int64_t id);
/* The same among the runs of its branch and target, in whichever folder they went to by themselves. */
int64_t snax_history_run_before_on_branch(snax_store *store, const snax_run_row *run);
/* The branch's last run in the usual folder, if that came after the run `id`; else 0. */
int64_t snax_history_later_run_on_branch(snax_store *store, int64_t id, const char *branch, const char *target);
/* The id of store->folder's run before store->run, or 0. */
int64_t snax_history_previous_run(snax_store *store);
/* The commit that a branch's output folder was last built from, or NULL. */
const char *snax_history_last_commit(snax_arena *arena, snax_store *store, const char *branch, bool is_current,
                                     const char *target);
/* The id of store->folder's latest run, or 0. */
int64_t snax_history_latest_run(snax_store *store);
snax_changes snax_history_changes(snax_arena *arena, snax_store *store);
/* The same one at a time, in order of path. */
typedef enum { SNAX_CHANGE_ADDED, SNAX_CHANGE_CHANGED, SNAX_CHANGE_REMOVED } snax_change_kind;
typedef void snax_change_visitor(void *context, snax_change_kind kind, const char *path);
void snax_history_visit_changes(snax_store *store, snax_change_visitor *visit, void *context);
snax_run_jobs snax_history_jobs(snax_arena *arena, snax_store *store);
/* Whether store->run's jobs or changes have been deleted. */
bool snax_history_is_trimmed(snax_store *store);
/* Up to `most` of those that a builder did, slowest first. */
snax_run_jobs snax_history_slowest_jobs(snax_arena *arena, snax_store *store, int most);

/* ---- For the store's own files ---- */

#define SNAX_RUN_JOB_COLUMNS                                                                                           \
    "source, input, builder, outcome, reason, seconds, reads, log, coalesce(start, -1), lane, peak"
struct sqlite3_stmt;
snax_run_job snax_history_read_job(snax_arena *arena, struct sqlite3_stmt *rows);
