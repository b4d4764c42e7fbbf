#include "store/history.h"

#include "base/map.h"
#include "store/sql.h"

#define PROBLEMS "SELECT " SNAX_PROBLEM_COLUMNS " FROM problems "
#define OPEN_PROBLEMS PROBLEMS "INDEXED BY open_problems WHERE folder = ?1 AND until IS NULL "

const char *const snax_problem_kind_names[SNAX_PROBLEM_KINDS] = {[SNAX_FAILURE] = "failures",
                                                                 [SNAX_WARNING] = "warnings",
                                                                 [SNAX_BLOCKED] = "blocked",
                                                                 [SNAX_STALE] = "stale",
                                                                 [SNAX_SILENCED] = "silenced"};

bool snax_problem_is_warning(const snax_problem *problem)
{
    return problem->kind == SNAX_WARNING || problem->kind == SNAX_SILENCED;
}

void snax_history_begin(snax_store *store, const snax_run_row *run)
{
    EXECUTE(store->sql, "UPDATE runs SET status = 'cancelled' WHERE status = 'running'", NONE);
    EXECUTE(store->sql, "UPDATE runs SET number = NULL WHERE number = ?", NUMBER(run->number));
    EXECUTE(store->sql,
            "INSERT INTO runs (folder, status, target, named_out, full, commit_id, author, subject, started, number,"
            " origin, branch, revision, head, limited)"
            " VALUES (?, 'running', ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?)",
            NUMBER(store->folder), TEXT(run->target), NUMBER(run->named_out), NUMBER(run->full), TEXT(run->commit),
            TEXT(run->author), TEXT(run->subject), NUMBER(run->started), NUMBER(run->number), TEXT(run->origin),
            TEXT(run->branch), TEXT(run->revision), TEXT(run->head), NUMBER(run->limited));
    store->run = snax_sql_last_id(store->sql);
}

bool snax_history_drop_if_idle(snax_store *store)
{
    return EXECUTE(store->sql,
                   "DELETE FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM run_jobs WHERE run = ?1)"
                   " AND NOT EXISTS (SELECT 1 FROM run_changes WHERE run = ?1)"
                   " AND NOT EXISTS (SELECT 1 FROM problems WHERE folder = ?2 AND until = ?1)"
                   " AND NOT EXISTS (SELECT 1 FROM problems WHERE folder = ?2 AND until IS NULL AND since = ?1)",
                   NUMBER(store->run), NUMBER(store->folder)) > 0;
}

int64_t snax_history_last_number(snax_store *store)
{
    return ONE_NUMBER(store->sql, "SELECT max(number) FROM runs", NONE);
}

int64_t snax_history_end(snax_store *store, const snax_run_row *run)
{
    EXECUTE(store->sql,
            "UPDATE runs SET status = ?1, seconds = ?2, ran = ?3, cached = ?4, pending = ?9, unmatched = ?10,"
            " phases = ?11,"
            " (failed, blocked) = (SELECT total(kind = ?7), total(kind = ?8) FROM problems INDEXED BY open_problems"
            "  WHERE folder = ?6 AND until IS NULL),"
            " (added, changed, removed, size_change) = (SELECT total(old_hash IS NULL AND new_hash NOT NULL),"
            "  total(old_hash <> new_hash), total(old_hash NOT NULL AND new_hash IS NULL), total(new_size - old_size)"
            "  FROM run_changes WHERE run = ?5)"
            " WHERE id = ?5",
            TEXT(run->status), REAL(run->seconds), NUMBER(run->ran), NUMBER(run->cached), NUMBER(store->run),
            NUMBER(store->folder), NUMBER(SNAX_FAILURE), NUMBER(SNAX_BLOCKED), NUMBER(run->pending),
            TEXT(run->unmatched), TEXT(run->phases));
    return ONE_NUMBER(store->sql, "SELECT size_change FROM runs WHERE id = ?", NUMBER(store->run));
}

void snax_history_add_job(snax_store *store, int64_t ordinal, const snax_run_job *job)
{
    EXECUTE(store->sql, "INSERT INTO run_jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", NUMBER(store->run),
            NUMBER(ordinal), TEXT(job->source), TEXT(job->input), TEXT(job->builder), TEXT(job->outcome),
            TEXT(job->reason), REAL(job->seconds), TEXT(job->reads), TEXT(job->log), REAL(job->start),
            NUMBER(job->lane), NUMBER(job->peak));
}

void snax_history_add_change(snax_store *store, const char *path, const snax_content *before, const snax_content *after)
{
    EXECUTE(store->sql,
            "INSERT INTO run_changes VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET new_hash = ?5, new_size "
            "= ?6",
            NUMBER(store->run), TEXT(path), before ? OBJECT(&before->hash) : NONE, NUMBER(before ? before->size : 0),
            after ? OBJECT(&after->hash) : NONE, NUMBER(after ? after->size : 0));
}

snax_problem_row snax_history_read_problem(snax_arena *arena, sqlite3_stmt *rows)
{
    return (snax_problem_row){{(snax_problem_kind)snax_column_number(rows, 0), snax_column_copy(arena, rows, 1),
                               snax_column_copy(arena, rows, 2), snax_column_copy(arena, rows, 3),
                               snax_column_copy(arena, rows, 4), snax_column_copy(arena, rows, 5)},
                              snax_column_number(rows, 6),
                              snax_column_number(rows, 7),
                              snax_column_number(rows, 8),
                              snax_column_copy(arena, rows, 9),
                              snax_column_copy(arena, rows, 10),
                              snax_column_copy(arena, rows, 11)};
}

static snax_problem_rows read_problems(snax_arena *arena, snax_store *store, sqlite3_stmt *rows)
{
    snax_problem_rows problems = {0};
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, problems, snax_history_read_problem(arena, rows));
    return problems;
}

static snax_problems bare(snax_arena *arena, snax_problem_rows rows)
{
    snax_problems problems = {0};
    SNAX_EACH (row, rows)
        SNAX_PUSH(arena, problems, row->problem);
    return problems;
}

static snax_problem_rows open_rows(snax_arena *arena, snax_store *store, int64_t unit, snax_problem_origin origin)
{
    return read_problems(arena, store,
                         QUERY(store->sql, OPEN_PROBLEMS "AND unit = ?2 AND origin = ?3", NUMBER(store->folder),
                               NUMBER(unit), NUMBER(origin)));
}

snax_problems snax_history_open_problems(snax_arena *arena, snax_store *store, int64_t unit, snax_problem_origin origin)
{
    return bare(arena, open_rows(arena, store, unit, origin));
}

snax_problem_rows snax_history_problems_of(snax_arena *arena, snax_store *store, int64_t unit)
{
    return read_problems(
        arena, store,
        QUERY(store->sql, OPEN_PROBLEMS "AND unit = ?2 ORDER BY source, id", NUMBER(store->folder), NUMBER(unit)));
}

snax_problem_rows snax_history_unblamed(snax_arena *arena, snax_store *store)
{
    return read_problems(arena, store,
                         QUERY(store->sql, OPEN_PROBLEMS "AND kind = ?2 AND blame IS NULL", NUMBER(store->folder),
                               NUMBER(SNAX_FAILURE)));
}

void snax_history_change_kind(snax_store *store, const snax_problem_row *row, snax_problem_kind kind)
{
    if (row->since != store->run)
        EXECUTE(store->sql,
                "INSERT INTO problems (folder, unit, origin, kind, source, builder, code, message, log, since, until)"
                " SELECT folder, unit, origin, kind, source, builder, code, message, log, since, ? FROM problems"
                " WHERE id = ?",
                NUMBER(store->run), NUMBER(row->id));
    EXECUTE(store->sql, "UPDATE problems SET kind = ?, since = ? WHERE id = ?", NUMBER(kind), NUMBER(store->run),
            NUMBER(row->id));
}

void snax_history_set_blame(snax_store *store, const snax_problem_row *failure)
{
    EXECUTE(store->sql, "UPDATE problems SET last_good = ?, blame = ? WHERE id = ?", TEXT(failure->last_good),
            TEXT(failure->blame), NUMBER(failure->id));
}

static char *identity_of(snax_arena *arena, const snax_problem_row *row)
{
    const snax_problem *problem = &row->problem;
    snax_problem_kind kind = snax_problem_is_warning(problem) ? SNAX_WARNING : problem->kind;
    return snax_arena_format(arena, "%d\n%s\n%s\n%s\n%s\n%s", kind, problem->source, problem->builder, problem->code,
                             problem->message, row->causes ? row->causes : "");
}

/* A group that now fails on another member has been broken all along, but maybe not by the same commit. */
static void inherit(snax_problem_row *failure, const snax_map *failing, const snax_problem_row *of_unit)
{
    const snax_problem_row *same = snax_map_get(failing, failure->problem.source);
    const snax_problem_row *earlier = same ? same : of_unit;
    failure->last_good = earlier ? earlier->last_good : NULL;
    failure->blame = same ? same->blame : NULL;
}

static void replace_problems(snax_store *store, int64_t unit, snax_problem_origin origin, const snax_problems *problems,
                             const char *causes)
{
    snax_arena scratch = {0};
    snax_map known = {0};
    snax_map failing = {0}; /* by source */
    snax_map staying = {0};
    const snax_problem_row *of_unit = NULL;
    snax_problem_rows were_open = open_rows(&scratch, store, unit, origin);
    SNAX_EACH (open, were_open) {
        snax_map_put(&known, identity_of(&scratch, open), open);
        if (open->problem.kind == SNAX_FAILURE) {
            snax_map_put(&failing, open->problem.source, open);
            of_unit = unit ? open : NULL;
        }
    }
    SNAX_EACH (problem, *problems) {
        snax_problem_row row = {*problem, .causes = problem->kind == SNAX_BLOCKED ? causes : NULL};
        const char *identity = identity_of(&scratch, &row);
        const snax_problem_row *open = snax_map_get(&known, identity);
        if (!snax_map_add(&staying, identity))
            continue;
        if (problem->kind == SNAX_FAILURE)
            inherit(&row, &failing, of_unit);
        if (!open)
            EXECUTE(store->sql, "INSERT INTO problems VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)",
                    NUMBER(store->folder), NUMBER(unit), NUMBER(origin), NUMBER(problem->kind), TEXT(problem->source),
                    TEXT(problem->builder), TEXT(problem->code), TEXT(problem->message), TEXT(problem->log),
                    NUMBER(store->run), TEXT(row.causes), TEXT(row.last_good), TEXT(row.blame));
        else if (problem->log)
            EXECUTE(store->sql, "UPDATE problems SET log = ? WHERE id = ?", TEXT(problem->log), NUMBER(open->id));
    }
    SNAX_EACH (open, were_open)
        if (!snax_map_get(&staying, identity_of(&scratch, open)))
            EXECUTE(store->sql, "UPDATE problems SET until = ? WHERE id = ?", NUMBER(store->run), NUMBER(open->id));
    snax_map_free(&known);
    snax_map_free(&failing);
    snax_map_free(&staying);
    snax_arena_free(&scratch);
}

void snax_history_set_problems(snax_store *store, int64_t unit, snax_problem_origin origin,
                               const snax_problems *problems)
{
    replace_problems(store, unit, origin, problems, NULL);
}

void snax_history_set_findings(snax_store *store, int64_t unit, const snax_problems *problems, const char *causes)
{
    replace_problems(store, unit, SNAX_FROM_CHECK, problems, causes);
}

#define RUNS                                                                                                           \
    "SELECT seconds, named_out, full, limited,"                                                                        \
    " r.id, number, started, ran, cached, failed, blocked, added, changed, removed, size_change, pending,"             \
    " status, f.path, target, commit_id, author, subject, origin, branch, unmatched, revision, head, phases"           \
    " FROM runs r JOIN folders f ON f.id = r.folder "

static snax_run_row read_run(snax_arena *arena, sqlite3_stmt *rows)
{
    snax_run_row run = {.seconds = sqlite3_column_double(rows, 0),
                        .named_out = snax_column_number(rows, 1),
                        .full = snax_column_number(rows, 2),
                        .limited = snax_column_number(rows, 3)};
    int64_t *numbers[] = {&run.id,      &run.number, &run.started, &run.ran,     &run.cached,      &run.failed,
                          &run.blocked, &run.added,  &run.changed, &run.removed, &run.size_change, &run.pending};
    const char **texts[] = {&run.status, &run.out,    &run.target,    &run.commit,   &run.author, &run.subject,
                            &run.origin, &run.branch, &run.unmatched, &run.revision, &run.head,   &run.phases};
    int column = 4;
    for (size_t i = 0; i < SNAX_COUNT(numbers); i++)
        *numbers[i] = snax_column_number(rows, column++);
    for (size_t i = 0; i < SNAX_COUNT(texts); i++)
        *texts[i] = snax_column_copy(arena, rows, column++);
    return run;
}

snax_run_rows snax_history_runs(snax_arena *arena, snax_store *store, int64_t newest, int64_t most)
{
    snax_run_rows runs = {0};
    sqlite3_stmt *rows = QUERY(store->sql, RUNS "WHERE number <= ? ORDER BY number DESC LIMIT ?",
                               NUMBER(newest ? newest : INT64_MAX), NUMBER(most));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, runs, read_run(arena, rows));
    return runs;
}

bool snax_history_run(snax_run_row *out, snax_arena *arena, snax_store *store, int64_t id)
{
    sqlite3_stmt *rows = QUERY(store->sql, RUNS "WHERE r.id = ?", NUMBER(id));
    *out = (snax_run_row){0};
    while (snax_sql_next(store->sql, rows))
        *out = read_run(arena, rows);
    return out->id != 0;
}

int64_t snax_history_run_before(snax_store *store, int64_t id)
{
    return ONE_NUMBER(store->sql,
                      "SELECT id FROM runs WHERE folder = ? AND id < ? AND status IN ('ok', 'failed')"
                      " AND pending = 0 AND limited IS NOT 1 ORDER BY id DESC LIMIT 1",
                      NUMBER(store->folder), NUMBER(id));
}

int64_t snax_history_latest_run(snax_store *store)
{
    return ONE_NUMBER(store->sql, "SELECT id FROM runs WHERE folder = ? ORDER BY id DESC LIMIT 1",
                      NUMBER(store->folder));
}

snax_problem_rows snax_history_problem_rows(snax_arena *arena, snax_store *store)
{
    return read_problems(arena, store,
                         QUERY(store->sql,
                               OPEN_PROBLEMS
                               "AND since <= ?2 UNION ALL " PROBLEMS
                               "INDEXED BY closed_problems WHERE folder = ?1 AND until > ?2 AND since <= ?2"
                               " ORDER BY source, builder, code, message",
                               NUMBER(store->folder), NUMBER(store->run ? store->run : INT64_MAX)));
}

snax_changes snax_history_changes(snax_arena *arena, snax_store *store)
{
    snax_changes changes = {0};
    sqlite3_stmt *rows = QUERY(store->sql,
                               "SELECT path, old_hash IS NULL, new_hash IS NULL FROM run_changes"
                               " WHERE run = ? AND old_hash IS NOT new_hash ORDER BY path",
                               NUMBER(store->run));
    while (snax_sql_next(store->sql, rows)) {
        snax_strings *list = &changes.changed;
        if (snax_column_number(rows, 1))
            list = &changes.added;
        else if (snax_column_number(rows, 2))
            list = &changes.removed;
        SNAX_PUSH(arena, *list, snax_column_copy(arena, rows, 0));
    }
    return changes;
}

snax_run_job snax_history_read_job(snax_arena *arena, sqlite3_stmt *rows)
{
    return (snax_run_job){
        snax_column_copy(arena, rows, 0), snax_column_copy(arena, rows, 1), snax_column_copy(arena, rows, 2),
        snax_column_copy(arena, rows, 3), snax_column_copy(arena, rows, 4), sqlite3_column_double(rows, 5),
        snax_column_copy(arena, rows, 6), snax_column_copy(arena, rows, 7), sqlite3_column_double(rows, 8),
        snax_column_number(rows, 9),      snax_column_number(rows, 10)};
}

static snax_run_jobs read_jobs(snax_arena *arena, snax_store *store, sqlite3_stmt *rows)
{
    snax_run_jobs jobs = {0};
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, jobs, snax_history_read_job(arena, rows));
    return jobs;
}

#define JOBS "SELECT " SNAX_RUN_JOB_COLUMNS " FROM run_jobs WHERE run = ? "

snax_run_jobs snax_history_jobs(snax_arena *arena, snax_store *store)
{
    return read_jobs(arena, store, QUERY(store->sql, JOBS "ORDER BY source, ordinal", NUMBER(store->run)));
}

snax_run_jobs snax_history_slowest_jobs(snax_arena *arena, snax_store *store, int most)
{
    return read_jobs(arena, store,
                     QUERY(store->sql, JOBS "AND outcome <> 'cached' ORDER BY seconds DESC, ordinal LIMIT ?",
                           NUMBER(store->run), NUMBER(most)));
}

bool snax_history_is_trimmed(snax_store *store)
{
    return ONE_NUMBER(store->sql,
                      "SELECT (ran + cached AND NOT EXISTS (SELECT 1 FROM run_jobs WHERE run = ?1))"
                      " OR (added + changed + removed AND NOT EXISTS (SELECT 1 FROM run_changes WHERE run = ?1))"
                      " FROM runs WHERE id = ?1",
                      NUMBER(store->run));
}
