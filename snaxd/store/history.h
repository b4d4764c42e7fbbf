/* history.h: runs, the jobs and changes of each, and the problems that stood after it. */
#pragma once

#include "store/store.h"

/* The numbers of both enums are stored. */
typedef enum { SNAX_FAILURE, SNAX_WARNING, SNAX_BLOCKED, SNAX_STALE } snax_problem_kind;

enum { SNAX_PROBLEM_KINDS = SNAX_STALE + 1 };

/* As in `failures --json`. */
extern const char *const snax_problem_kind_names[SNAX_PROBLEM_KINDS];

/* Who found a problem. Each replaces only its own findings. */
typedef enum {
    SNAX_FROM_CHECK,     /* of a unit */
    SNAX_FROM_COLLISION, /* of a unit */
    SNAX_FROM_SCAN,      /* folders that cannot be read */
    SNAX_FROM_STALENESS,
    SNAX_FROM_RUN,       /* holds for one run only */
    SNAX_FROM_REFERENCE, /* of a unit: a file did not go where it was foreseen to */
} snax_problem_origin;

typedef struct {
    snax_problem_kind kind;
    const char *source; /* for SNAX_STALE, the published path, and the rest is "" */
    const char *builder, *code, *message;
    const char *log; /* or NULL */
} snax_problem;

typedef SNAX_ARRAY(snax_problem) snax_problems;

typedef struct {
    int64_t id;     /* in the order that runs began: what store->run and other tables use */
    int64_t number; /* the one that people see; 0 for none */
    const char *status;
    const char *out; /* as given to snax_store_choose_folder */
    const char *target;
    bool named_out; /* not the folder that a plain build uses */
    bool full;
    const char *commit, *author, *subject;
    int64_t started; /* Unix time */
    double seconds;
    int64_t ran, cached, failed, blocked;
    int64_t added, changed, removed, size_change;
    const char *origin, *branch; /* who asked; the branch of a daemon's or a hook's build */
    const char *revision;        /* a label from another version control system */
    int64_t pending;
    const char *unmatched; /* JSON */
} snax_run_row;

typedef SNAX_ARRAY(snax_run_row) snax_run_rows;

typedef struct {
    const char *source, *input, *builder, *outcome, *reason;
    double seconds;
    const char *reads; /* one a line, or NULL */
    const char *log;   /* or NULL */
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
/* Stores status, seconds, ran, cached, pending and unmatched, and counts the rest. Returns size_change. */
int64_t snax_history_end(snax_store *store, const snax_run_row *run);
void snax_history_add_job(snax_store *store, int64_t ordinal, const snax_run_job *job);
/* NULL is no file. A path that changes twice counts once, from its first state to its last. */
void snax_history_add_change(snax_store *store, const char *path, const snax_content *before,
                             const snax_content *after);
/* Makes these the open problems of a unit (or 0) and origin. Those that were open already keep their first run. */
void snax_history_set_problems(snax_store *store, int64_t unit, snax_problem_origin origin,
                               const snax_problems *problems);
snax_problems snax_history_open_problems(snax_arena *arena, snax_store *store, int64_t unit,
                                         snax_problem_origin origin);

/* ---- Reading ---- */

int64_t snax_history_last_number(snax_store *store);
/* Up to `most` runs, from number `newest` (0: the highest) down. */
snax_run_rows snax_history_runs(snax_arena *arena, snax_store *store, int64_t newest, int64_t most);
/* What stood after store->run, or now if that is 0, in store->folder. Sorted by source. */
snax_problems snax_history_problems(snax_arena *arena, snax_store *store);
snax_changes snax_history_changes(snax_arena *arena, snax_store *store);
snax_run_jobs snax_history_jobs(snax_arena *arena, snax_store *store);
