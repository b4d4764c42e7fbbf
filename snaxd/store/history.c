#include "store/history.h"

#include "base/map.h"
#include "store/sql.h"

#define PROBLEMS "SELECT kind, source, builder, code, message, log, id FROM problems "
#define OPEN_PROBLEMS PROBLEMS "INDEXED BY open_problems WHERE folder = ?1 AND until IS NULL "

const char *const snax_problem_kind_names[SNAX_PROBLEM_KINDS] = {
    [SNAX_FAILURE] = "failures", [SNAX_WARNING] = "warnings", [SNAX_BLOCKED] = "blocked", [SNAX_STALE] = "stale"};

void snax_history_begin(snax_store *store, const snax_run_row *run)
{
    EXECUTE(store->sql, "UPDATE runs SET status = 'cancelled' WHERE status = 'running'", NONE);
    EXECUTE(store->sql, "UPDATE runs SET number = NULL WHERE number = ?", NUMBER(run->number));
    EXECUTE(store->sql,
            "INSERT INTO runs (folder, status, target, named_out, full, commit_id, author, subject, started, number,"
            " origin, branch, revision) VALUES (?, 'running', ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?)",
            NUMBER(store->folder), TEXT(run->target), NUMBER(run->named_out), NUMBER(run->full), TEXT(run->commit),
            TEXT(run->author), TEXT(run->subject), NUMBER(run->started), NUMBER(run->number), TEXT(run->origin),
            TEXT(run->branch), TEXT(run->revision));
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
            " (failed, blocked) = (SELECT total(kind = ?7), total(kind = ?8) FROM problems INDEXED BY open_problems"
            "  WHERE folder = ?6 AND until IS NULL),"
            " (added, changed, removed, size_change) = (SELECT total(old_hash IS NULL AND new_hash NOT NULL),"
            "  total(old_hash <> new_hash), total(old_hash NOT NULL AND new_hash IS NULL), total(new_size - old_size)"
            "  FROM run_changes WHERE run = ?5)"
            " WHERE id = ?5",
            TEXT(run->status), REAL(run->seconds), NUMBER(run->ran), NUMBER(run->cached), NUMBER(store->run),
            NUMBER(store->folder), NUMBER(SNAX_FAILURE), NUMBER(SNAX_BLOCKED), NUMBER(run->pending),
            TEXT(run->unmatched));
    return ONE_NUMBER(store->sql, "SELECT size_change FROM runs WHERE id = ?", NUMBER(store->run));
}

void snax_history_add_job(snax_store *store, int64_t ordinal, const snax_run_job *job)
{
    EXECUTE(store->sql, "INSERT INTO run_jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", NUMBER(store->run),
            NUMBER(ordinal), TEXT(job->source), TEXT(job->input), TEXT(job->builder), TEXT(job->outcome),
            TEXT(job->reason), REAL(job->seconds), TEXT(job->reads), TEXT(job->log));
}

void snax_history_add_change(snax_store *store, const char *path, const snax_content *before, const snax_content *after)
{
    EXECUTE(store->sql,
            "INSERT INTO run_changes VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET new_hash = ?5, new_size "
            "= ?6",
            NUMBER(store->run), TEXT(path), before ? OBJECT(&before->hash) : NONE, NUMBER(before ? before->size : 0),
            after ? OBJECT(&after->hash) : NONE, NUMBER(after ? after->size : 0));
}

static snax_problem read_problem(snax_arena *arena, sqlite3_stmt *rows)
{
    return (snax_problem){(snax_problem_kind)snax_column_number(rows, 0),
                          snax_column_copy(arena, rows, 1),
                          snax_column_copy(arena, rows, 2),
                          snax_column_copy(arena, rows, 3),
                          snax_column_copy(arena, rows, 4),
                          snax_column_copy(arena, rows, 5)};
}

static snax_problems read_problems(snax_arena *arena, snax_store *store, sqlite3_stmt *rows)
{
    snax_problems problems = {0};
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, problems, read_problem(arena, rows));
    return problems;
}

#define QUERY_OPEN(store, unit, origin)                                                                                \
    QUERY((store)->sql, OPEN_PROBLEMS "AND unit = ?2 AND origin = ?3", NUMBER((store)->folder), NUMBER(unit),          \
          NUMBER(origin))

snax_problems snax_history_open_problems(snax_arena *arena, snax_store *store, int64_t unit, snax_problem_origin origin)
{
    return read_problems(arena, store, QUERY_OPEN(store, unit, origin));
}

static char *identity_of(snax_arena *arena, const snax_problem *problem)
{
    return snax_arena_format(arena, "%d\n%s\n%s\n%s\n%s", problem->kind, problem->source, problem->builder,
                             problem->code, problem->message);
}

typedef struct {
    int64_t id;
    bool stays;
} open_problem;

void snax_history_set_problems(snax_store *store, int64_t unit, snax_problem_origin origin,
                               const snax_problems *problems)
{
    snax_arena scratch = {0};
    snax_map known = {0};
    SNAX_ARRAY(open_problem *) were_open = {0};
    sqlite3_stmt *rows = QUERY_OPEN(store, unit, origin);
    while (snax_sql_next(store->sql, rows)) {
        snax_problem problem = read_problem(&scratch, rows);
        open_problem *open = snax_arena_alloc(&scratch, sizeof *open);
        open->id = snax_column_number(rows, 6);
        snax_map_put(&known, identity_of(&scratch, &problem), open);
        SNAX_PUSH(&scratch, were_open, open);
    }
    SNAX_EACH (problem, *problems) {
        const char *identity = identity_of(&scratch, problem);
        open_problem *open = snax_map_get(&known, identity);
        if (!open) {
            EXECUTE(store->sql, "INSERT INTO problems VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                    NUMBER(store->folder), NUMBER(unit), NUMBER(origin), NUMBER(problem->kind), TEXT(problem->source),
                    TEXT(problem->builder), TEXT(problem->code), TEXT(problem->message), TEXT(problem->log),
                    NUMBER(store->run));
            open = snax_arena_alloc(&scratch, sizeof *open);
            snax_map_put(&known, identity, open);
        } else if (problem->log) {
            EXECUTE(store->sql, "UPDATE problems SET log = ? WHERE id = ?", TEXT(problem->log), NUMBER(open->id));
        }
        open->stays = true;
    }
    SNAX_EACH (open, were_open)
        if (!(*open)->stays)
            EXECUTE(store->sql, "UPDATE problems SET until = ? WHERE id = ?", NUMBER(store->run), NUMBER((*open)->id));
    snax_map_free(&known);
    snax_arena_free(&scratch);
}

static snax_run_row read_run(snax_arena *arena, sqlite3_stmt *rows)
{
    snax_run_row run = {.seconds = sqlite3_column_double(rows, 0),
                        .named_out = snax_column_number(rows, 1),
                        .full = snax_column_number(rows, 2)};
    int64_t *numbers[] = {&run.id,      &run.number, &run.started, &run.ran,     &run.cached,      &run.failed,
                          &run.blocked, &run.added,  &run.changed, &run.removed, &run.size_change, &run.pending};
    const char **texts[] = {&run.status,  &run.out,    &run.target, &run.commit,    &run.author,
                            &run.subject, &run.origin, &run.branch, &run.unmatched, &run.revision};
    int column = 3;
    for (size_t i = 0; i < SNAX_COUNT(numbers); i++)
        *numbers[i] = snax_column_number(rows, column++);
    for (size_t i = 0; i < SNAX_COUNT(texts); i++)
        *texts[i] = snax_column_copy(arena, rows, column++);
    return run;
}

snax_run_rows snax_history_runs(snax_arena *arena, snax_store *store, int64_t newest, int64_t most)
{
    snax_run_rows runs = {0};
    sqlite3_stmt *rows = QUERY(store->sql,
                               "SELECT seconds, named_out, full,"
                               " r.id, number, started, ran, cached, failed, blocked, added, changed, removed,"
                               " size_change, pending,"
                               " status, f.path, target, commit_id, author, subject, origin, branch, unmatched,"
                               " revision"
                               " FROM runs r JOIN folders f ON f.id = r.folder"
                               " WHERE number <= ? ORDER BY number DESC LIMIT ?",
                               NUMBER(newest ? newest : INT64_MAX), NUMBER(most));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, runs, read_run(arena, rows));
    return runs;
}

snax_problems snax_history_problems(snax_arena *arena, snax_store *store)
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

snax_run_jobs snax_history_jobs(snax_arena *arena, snax_store *store)
{
    snax_run_jobs jobs = {0};
    sqlite3_stmt *rows = QUERY(store->sql,
                               "SELECT source, input, builder, outcome, reason, seconds, reads, log FROM run_jobs"
                               " WHERE run = ? ORDER BY source, ordinal",
                               NUMBER(store->run));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, jobs,
                  (snax_run_job){snax_column_copy(arena, rows, 0), snax_column_copy(arena, rows, 1),
                                 snax_column_copy(arena, rows, 2), snax_column_copy(arena, rows, 3),
                                 snax_column_copy(arena, rows, 4), sqlite3_column_double(rows, 5),
                                 snax_column_copy(arena, rows, 6), snax_column_copy(arena, rows, 7)});
    return jobs;
}
