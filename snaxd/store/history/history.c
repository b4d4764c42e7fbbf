#include "store/history/history.h"

#include "lib/text.h"
#include "store/db/sql.h"

void snax_history_begin(snax_store *store, const snax_run_row *run)
{
    EXECUTE(store->sql, "UPDATE runs SET status = 'cancelled' WHERE status = 'running'", NONE);
    EXECUTE(store->sql, "UPDATE runs SET number = NULL WHERE number = ?", NUMBER(run->number));
    EXECUTE(store->sql,
            "INSERT INTO runs (folder, status, target, named_out, full, commit_id, author, subject, started, number,"
            " origin, branch, revision, head, limited, checked_out)"
            " VALUES (?, 'running', ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?)",
            NUMBER(store->folder), TEXT(run->target), NUMBER(run->named_out), NUMBER(run->full), TEXT(run->commit),
            TEXT(run->author), TEXT(run->subject), NUMBER(run->started), NUMBER(run->number), TEXT(run->origin),
            TEXT(run->branch), TEXT(run->revision), TEXT(run->head), NUMBER(run->limited), TEXT(run->checked_out));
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
            " phases = ?11, budgets = ?12,"
            " (failed, blocked) = (SELECT total(kind = ?7), total(kind = ?8) FROM problems INDEXED BY open_problems"
            "  WHERE folder = ?6 AND until IS NULL),"
            " (added, changed, removed, size_change) = (SELECT total(old_hash IS NULL AND new_hash NOT NULL),"
            "  total(old_hash <> new_hash), total(old_hash NOT NULL AND new_hash IS NULL), total(new_size - old_size)"
            "  FROM run_changes WHERE run = ?5)"
            " WHERE id = ?5",
            TEXT(run->status), REAL(run->seconds), NUMBER(run->ran), NUMBER(run->cached), NUMBER(store->run),
            NUMBER(store->folder), NUMBER(SNAX_FAILURE), NUMBER(SNAX_BLOCKED), NUMBER(run->pending),
            TEXT(run->unmatched), TEXT(run->phases), TEXT(run->budgets));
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
            NUMBER(store->run), TEXT(path), before ? CONTENT(before) : NONE, NUMBER(before ? before->size : 0),
            after ? CONTENT(after) : NONE, NUMBER(after ? after->size : 0));
}

#define RUNS                                                                                                           \
    "SELECT seconds, named_out, full, limited,"                                                                        \
    " r.id, number, started, ran, cached, failed, blocked, added, changed, removed, size_change, pending, folder,"     \
    " status, iif(" IS_OUTPUT_FOLDER ", path, ''), target, commit_id, author, subject, origin, branch, unmatched,"     \
    " revision, head, phases, budgets, checked_out"                                                                    \
    " FROM runs r JOIN folders f ON f.id = r.folder "

static snax_run_row read_run(snax_arena *arena, sqlite3_stmt *rows)
{
    snax_run_row run = {.seconds = sqlite3_column_double(rows, 0),
                        .named_out = snax_column_number(rows, 1),
                        .full = snax_column_number(rows, 2),
                        .limited = snax_column_number(rows, 3)};
    int64_t *numbers[] = {&run.id,          &run.number,  &run.started, &run.ran,     &run.cached,
                          &run.failed,      &run.blocked, &run.added,   &run.changed, &run.removed,
                          &run.size_change, &run.pending, &run.folder};
    const char **texts[] = {&run.status,  &run.out,    &run.target,  &run.commit,     &run.author,
                            &run.subject, &run.origin, &run.branch,  &run.unmatched,  &run.revision,
                            &run.head,    &run.phases, &run.budgets, &run.checked_out};
    int column = 4;
    for (size_t i = 0; i < SNAX_COUNT(numbers); i++)
        *numbers[i] = snax_column_number(rows, column++);
    for (size_t i = 0; i < SNAX_COUNT(texts); i++)
        *texts[i] = snax_column_copy(arena, rows, column++);
    return run;
}

#define BRANCH "nullif(coalesce(branch, checked_out), 'HEAD')"

const char *snax_run_branch(const snax_run_row *run)
{
    const char *branch = run->branch ? run->branch : run->checked_out;
    return snax_text_equal(branch, "HEAD") ? NULL : branch;
}

snax_run_rows snax_history_some_runs(snax_arena *arena, snax_store *store, const snax_run_filter *filter,
                                     int64_t newest, int64_t most)
{
    snax_run_rows runs = {0};
    sqlite3_stmt *rows = QUERY(store->sql,
                               RUNS "WHERE number <= ?1 AND (?3 IS NULL OR coalesce(" BRANCH ", ?4) = ?3)"
                                    " AND (?5 IS NULL OR coalesce(target, '') = ?5) ORDER BY number DESC LIMIT ?2",
                               NUMBER(newest ? newest : INT64_MAX), NUMBER(most), TEXT(filter->branch),
                               TEXT(filter->usual), TEXT(filter->target));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, runs, read_run(arena, rows));
    return runs;
}

snax_run_rows snax_history_runs(snax_arena *arena, snax_store *store, int64_t newest, int64_t most)
{
    return snax_history_some_runs(arena, store, &(snax_run_filter){0}, newest, most);
}

bool snax_history_run(snax_run_row *out, snax_arena *arena, snax_store *store, int64_t id)
{
    sqlite3_stmt *rows = QUERY(store->sql, RUNS "WHERE r.id = ?", NUMBER(id));
    *out = (snax_run_row){0};
    while (snax_sql_next(store->sql, rows))
        *out = read_run(arena, rows);
    return out->id != 0;
}

#define LAST_WHOLE " AND status IN ('ok', 'failed') AND pending = 0 AND limited IS NOT 1 ORDER BY id DESC LIMIT 1"

int64_t snax_history_run_before(snax_store *store, int64_t id)
{
    return ONE_NUMBER(store->sql, "SELECT id FROM runs WHERE folder = ? AND id < ?" LAST_WHOLE, NUMBER(store->folder),
                      NUMBER(id));
}

int64_t snax_history_run_before_on_branch(snax_store *store, const snax_run_row *run)
{
    return ONE_NUMBER(store->sql,
                      "SELECT id FROM runs WHERE id < ? AND " BRANCH
                      " = ? AND target IS ? AND (branch NOT NULL OR NOT named_out)"
                      " AND folder IN (SELECT id FROM folders WHERE " IS_OUTPUT_FOLDER ")" LAST_WHOLE,
                      NUMBER(run->id), TEXT(snax_run_branch(run)), TEXT(run->target));
}

int64_t snax_history_later_run_on_branch(snax_store *store, int64_t id, const char *branch, const char *target)
{
    return ONE_NUMBER(store->sql,
                      "SELECT id FROM runs WHERE id > ? AND " BRANCH " = ? AND target IS ? AND NOT named_out"
                      " AND folder IN (SELECT id FROM folders WHERE " IS_OUTPUT_FOLDER ") ORDER BY id DESC LIMIT 1",
                      NUMBER(id), TEXT(branch), TEXT(target));
}

int64_t snax_history_previous_run(snax_store *store)
{
    return ONE_NUMBER(store->sql, "SELECT id FROM runs WHERE folder = ? AND id < ? ORDER BY id DESC LIMIT 1",
                      NUMBER(store->folder), NUMBER(store->run));
}

int64_t snax_history_latest_run(snax_store *store)
{
    return ONE_NUMBER(store->sql, "SELECT id FROM runs WHERE folder = ? ORDER BY id DESC LIMIT 1",
                      NUMBER(store->folder));
}

void snax_history_visit_changes(snax_store *store, snax_change_visitor *visit, void *context)
{
    sqlite3_stmt *rows = QUERY(store->sql,
                               "SELECT path, (old_hash NOT NULL) + (new_hash IS NULL) FROM run_changes"
                               " WHERE run = ? AND old_hash IS NOT new_hash ORDER BY path",
                               NUMBER(store->run));
    while (snax_sql_next(store->sql, rows))
        visit(context, (snax_change_kind)snax_column_number(rows, 1), snax_column_text(rows, 0));
}

typedef struct {
    snax_arena *arena;
    snax_changes changes;
} listed_changes;

static void list_change(void *context, snax_change_kind kind, const char *path)
{
    listed_changes *all = context;
    snax_strings *lists[] = {&all->changes.added, &all->changes.changed, &all->changes.removed};
    SNAX_PUSH(all->arena, *lists[kind], snax_arena_strdup(all->arena, path));
}

snax_changes snax_history_changes(snax_arena *arena, snax_store *store)
{
    listed_changes all = {.arena = arena};
    snax_history_visit_changes(store, list_change, &all);
    return all.changes;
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

const char *snax_history_last_commit(snax_arena *arena, snax_store *store, const char *branch, bool is_current,
                                     const char *target)
{
    return ONE_TEXT(
        arena, NULL, store->sql,
        "SELECT coalesce(commit_id, head) FROM runs WHERE target IS ?3 AND iif(?2, NOT named_out, branch = ?1)"
        " AND coalesce(commit_id, head) NOT NULL ORDER BY id DESC LIMIT 1",
        TEXT(branch), NUMBER(is_current), TEXT(target));
}
