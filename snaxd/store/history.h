/* history.h: runs, the jobs and changes of each, and the problems that stood after it. */
#pragma once

#include "store/store.h"

/* The numbers of both enums are stored. SNAX_SILENCED is a warning that the graph silences. */
typedef enum { SNAX_FAILURE, SNAX_WARNING, SNAX_BLOCKED, SNAX_STALE, SNAX_SILENCED } snax_problem_kind;

enum { SNAX_PROBLEM_KINDS = SNAX_SILENCED + 1 };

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

/* Silenced or not. */
bool snax_problem_is_warning(const snax_problem *problem);

/* A problem, with what the history knows about it. */
typedef struct {
    snax_problem problem;
    int64_t id, unit;
    int64_t since;         /* the id of the run that first had it in these words */
    const char *causes;    /* of a blocked one, the ids of the units that it waits for, with spaces between; or NULL */
    const char *last_good; /* JSON, or NULL; see report/blame.h */
    const char *blame;     /* likewise */
} snax_problem_row;

typedef SNAX_ARRAY(snax_problem_row) snax_problem_rows;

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
    const char *head;      /* the commit that a built work tree had checked out, or NULL */
    bool limited;          /* it looked at some sources only */
    const char *phases;    /* JSON, or NULL */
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
/* Stores status, seconds, ran, cached, pending, unmatched and phases, and counts the rest. Returns size_change. */
int64_t snax_history_end(snax_store *store, const snax_run_row *run);
void snax_history_add_job(snax_store *store, int64_t ordinal, const snax_run_job *job);
/* NULL is no file. A path that changes twice counts once, from its first state to its last. */
void snax_history_add_change(snax_store *store, const char *path, const snax_content *before,
                             const snax_content *after);
/* Makes these the open problems of a unit (or 0) and origin. Those that were open already keep their first run,
 * and a failure that takes the place of another keeps its blame. */
void snax_history_set_problems(snax_store *store, int64_t unit, snax_problem_origin origin,
                               const snax_problems *problems);
/* The same for SNAX_FROM_CHECK. causes is as in snax_problem_row. */
void snax_history_set_findings(snax_store *store, int64_t unit, const snax_problems *problems, const char *causes);
/* From this run on: earlier runs keep the kind that they had. */
void snax_history_change_kind(snax_store *store, const snax_problem_row *row, snax_problem_kind kind);
void snax_history_set_blame(snax_store *store, const snax_problem_row *failure);
snax_problems snax_history_open_problems(snax_arena *arena, snax_store *store, int64_t unit,
                                         snax_problem_origin origin);

/* ---- Reading ---- */

int64_t snax_history_last_number(snax_store *store);
/* Up to `most` runs, from number `newest` (0: the highest) down. */
snax_run_rows snax_history_runs(snax_arena *arena, snax_store *store, int64_t newest, int64_t most);
bool snax_history_run(snax_run_row *out, snax_arena *arena, snax_store *store, int64_t id);
/* The id of store->folder's last run before that one that left no source unchecked, or 0. */
int64_t snax_history_run_before(snax_store *store, int64_t id);
/* The id of its latest run, or 0. */
int64_t snax_history_latest_run(snax_store *store);
/* What stood after store->run, or now if that is 0, in store->folder. Sorted by source. */
snax_problem_rows snax_history_problem_rows(snax_arena *arena, snax_store *store);
/* Those that are open for one unit, or for 0. */
snax_problem_rows snax_history_problems_of(snax_arena *arena, snax_store *store, int64_t unit);
/* The open failures of store->folder that have no blame yet. */
snax_problem_rows snax_history_unblamed(snax_arena *arena, snax_store *store);
snax_changes snax_history_changes(snax_arena *arena, snax_store *store);
snax_run_jobs snax_history_jobs(snax_arena *arena, snax_store *store);
/* Whether store->run's jobs or changes have been deleted. */
bool snax_history_is_trimmed(snax_store *store);
/* Up to `most` of those that a builder did, slowest first. */
snax_run_jobs snax_history_slowest_jobs(snax_arena *arena, snax_store *store, int most);

/* ---- For the store's own files ---- */

#define SNAX_PROBLEM_COLUMNS "kind, source, builder, code, message, log, id, unit, since, causes, last_good, blame"
#define SNAX_RUN_JOB_COLUMNS                                                                                           \
    "source, input, builder, outcome, reason, seconds, reads, log, coalesce(start, -1), lane, peak"
struct sqlite3_stmt;
snax_problem_row snax_history_read_problem(snax_arena *arena, struct sqlite3_stmt *rows);
snax_run_job snax_history_read_job(snax_arena *arena, struct sqlite3_stmt *rows);
