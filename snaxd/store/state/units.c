#include "store/state/units.h"

#include "store/db/sql.h"
#include "store/state/baseline.h"

#include <stdlib.h>
#include <string.h>

#define UNITS "SELECT id, kind, node, name, state, trust, cycles, result, cost, digest FROM units "
#define OPEN "units INDEXED BY open_units"
#define IS_DIRTY "folder = ?1 AND state <> 0 AND state & 1 AND selected >= ?2"
#define COSTLIEST_FIRST " ORDER BY cost DESC, id"

bool snax_unit_has_failed(const snax_unit *unit)
{
    return unit->result == SNAX_RESULT_FAILED || unit->result == SNAX_RESULT_TRANSIENT;
}

bool snax_unit_has_collided(const snax_unit *unit)
{
    return unit->result == SNAX_RESULT_COLLIDED || unit->result == SNAX_RESULT_OVERRUN;
}

static snax_sql_value run_if(const snax_store *store, bool condition)
{
    return NUMBER(condition ? store->run : 0);
}

snax_unit_ids snax_units_read_ids(snax_arena *arena, snax_store *store, sqlite3_stmt *rows)
{
    snax_unit_ids ids = {0};
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, ids, snax_column_number(rows, 0));
    return ids;
}

snax_units snax_units_dirty_nodes(snax_arena *arena, snax_store *store, bool only_selected)
{
    snax_units nodes = {0};
    sqlite3_stmt *rows = QUERY(store->sql, "SELECT DISTINCT kind, node FROM " OPEN " WHERE " IS_DIRTY,
                               NUMBER(store->folder), run_if(store, only_selected));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(
            arena, nodes,
            (snax_unit){.kind = (snax_unit_kind)snax_column_number(rows, 0), .node = snax_column_copy(arena, rows, 1)});
    return nodes;
}

snax_unit_ids snax_units_dirty(snax_arena *arena, snax_store *store, const char *node, bool only_selected)
{
    return snax_units_read_ids(
        arena, store,
        QUERY(store->sql, "SELECT id FROM " OPEN " WHERE " IS_DIRTY " AND (?3 IS NULL OR node = ?3)" COSTLIEST_FIRST,
              NUMBER(store->folder), run_if(store, only_selected), TEXT(node)));
}

snax_unit_ids snax_units_dirty_or_on_cycles(snax_arena *arena, snax_store *store, bool only_selected)
{
    return snax_units_read_ids(arena, store,
                               QUERY(store->sql,
                                     "SELECT id FROM " OPEN " WHERE folder = ? AND (state <> 0 OR cycles <> 0)"
                                     " AND (state | cycles) & 1 AND selected >= ?" COSTLIEST_FIRST,
                                     NUMBER(store->folder), run_if(store, only_selected)));
}

snax_unit_ids snax_units_take_cycles(snax_arena *arena, snax_store *store)
{
    return snax_units_read_ids(arena, store,
                               QUERY(store->sql,
                                     "UPDATE " OPEN " SET cycles = 0 WHERE folder = ? AND cycles <> 0 RETURNING id",
                                     NUMBER(store->folder)));
}

int64_t snax_units_count_unfinished(snax_store *store)
{
    return ONE_NUMBER(store->sql, "SELECT count(*) FROM " OPEN " WHERE folder = ? AND state <> 0",
                      NUMBER(store->folder));
}

bool snax_units_have_jobs(snax_store *store)
{
    return ONE_NUMBER(store->sql,
                      "SELECT EXISTS (SELECT 1 FROM units u WHERE folder = ?"
                      " AND (result <> 0 OR EXISTS (SELECT 1 FROM jobs WHERE unit = u.id) OR kind <> 0))",
                      NUMBER(store->folder));
}

int64_t snax_units_count_failed(snax_store *store)
{
    return ONE_NUMBER(
        store->sql,
        "SELECT count(*) FROM units INDEXED BY troubled_units WHERE folder = ? AND result <> 0 AND kind = 0",
        NUMBER(store->folder));
}

snax_unit_ids snax_units_collided(snax_arena *arena, snax_store *store)
{
    return snax_units_read_ids(
        arena, store,
        QUERY(store->sql,
              "SELECT id FROM units INDEXED BY troubled_units WHERE folder = ? AND result <> 0 AND +result IN (?, ?)",
              NUMBER(store->folder), NUMBER(SNAX_RESULT_COLLIDED), NUMBER(SNAX_RESULT_OVERRUN)));
}

static snax_unit read_unit(snax_arena *arena, sqlite3_stmt *rows)
{
    return (snax_unit){snax_column_number(rows, 0),
                       (snax_unit_kind)snax_column_number(rows, 1),
                       snax_column_copy(arena, rows, 2),
                       snax_column_copy(arena, rows, 3),
                       (snax_unit_state)snax_column_number(rows, 4),
                       (snax_trust)snax_column_number(rows, 5),
                       snax_column_number(rows, 6),
                       (snax_unit_result)snax_column_number(rows, 7),
                       snax_column_number(rows, 8),
                       snax_column_hash(rows, 9)};
}

int64_t snax_unit_id(snax_store *store, const char *node, const char *name)
{
    return ONE_NUMBER(store->sql, "SELECT id FROM units WHERE folder = ? AND node = ? AND name = ?",
                      NUMBER(store->folder), TEXT(node), TEXT(name));
}

bool snax_unit_get(snax_unit *out, snax_arena *arena, snax_store *store, int64_t id)
{
    sqlite3_stmt *rows = QUERY(store->sql, UNITS "WHERE id = ?", NUMBER(id));
    *out = (snax_unit){.node = "", .name = ""};
    while (snax_sql_next(store->sql, rows))
        *out = read_unit(arena, rows);
    return out->id != 0;
}

bool snax_unit_find(snax_unit *out, snax_arena *arena, snax_store *store, const char *node, const char *name)
{
    return snax_unit_get(out, arena, store, snax_unit_id(store, node, name));
}

void snax_unit_update(snax_store *store, const snax_unit *unit, bool tried)
{
    EXECUTE(store->sql,
            "UPDATE units SET state = ?, trust = ?, cycles = ?, selected = ?, result = ?, cost = ?, digest = ? WHERE "
            "id = ?",
            NUMBER(unit->state), NUMBER(unit->trust), NUMBER(unit->cycles), run_if(store, tried), NUMBER(unit->result),
            NUMBER(unit->cost), OBJECT(&unit->digest), NUMBER(unit->id));
}

void snax_unit_guess_cost(snax_store *store, const char *path, int64_t cost)
{
    EXECUTE(store->sql, "UPDATE units SET cost = ? WHERE folder = ? AND node = '' AND name = ? AND cost = 0",
            NUMBER(cost), NUMBER(store->folder), TEXT(path));
}

void snax_unit_forget_outcome(snax_store *store, int64_t id)
{
    static const snax_hash none = {{1}}; /* not zero, which says that it has no rows to replace */
    EXECUTE(store->sql, "UPDATE units SET digest = ? WHERE id = ? AND digest > zeroblob(32)", OBJECT(&none),
            NUMBER(id));
}

void snax_unit_set_result(snax_store *store, int64_t id, snax_unit_result result)
{
    EXECUTE(store->sql, "UPDATE units SET result = ? WHERE id = ?", NUMBER(result), NUMBER(id));
}

void snax_unit_drop_if_empty(snax_store *store, int64_t id)
{
    EXECUTE(store->sql,
            "DELETE FROM units WHERE id = ?1 AND state = 0 AND NOT cycles"
            " AND NOT EXISTS (SELECT 1 FROM jobs WHERE unit = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM members WHERE unit = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM members WHERE grouped = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM claims WHERE unit = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM edges WHERE unit = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM problems INDEXED BY open_problems"
            "  WHERE folder = ?2 AND unit = ?1 AND until IS NULL)",
            NUMBER(id), NUMBER(store->folder));
}

snax_job_rows snax_unit_jobs(snax_arena *arena, snax_store *store, int64_t id)
{
    snax_job_rows jobs = {0};
    sqlite3_stmt *rows = QUERY(store->sql,
                               "SELECT builder, input, code, params, inputs, record, node, milliseconds, failed,"
                               " run, answer, reason, differences, peak, taken FROM jobs WHERE unit = ?",
                               NUMBER(id));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, jobs,
                  (snax_job_row){
                      snax_column_copy(arena, rows, 0), snax_column_copy(arena, rows, 1), snax_column_hash(rows, 2),
                      snax_column_copy(arena, rows, 3), snax_column_hash(rows, 4), snax_column_bytes(arena, rows, 5),
                      snax_column_number(rows, 6), snax_column_number(rows, 7), snax_column_number(rows, 8),
                      (snax_provenance){snax_column_number(rows, 9), (snax_answerer)snax_column_number(rows, 10),
                                        snax_column_copy(arena, rows, 11), snax_column_copy(arena, rows, 12)},
                      (uint64_t)snax_column_number(rows, 13), snax_column_bytes(arena, rows, 14)});
    return jobs;
}

/* Of a unit or a set: see read_sets.h. */
static void clear_reads(snax_store *store, int64_t id)
{
    snax_arena scratch = {0};
    snax_strings sets = snax_sql_strings(
        &scratch, store->sql,
        QUERY(store->sql, "SELECT name FROM reads WHERE unit = ? AND +kind = ?", NUMBER(id), NUMBER(SNAX_READ_SET)));
    snax_strings read =
        snax_sql_strings(&scratch, store->sql,
                         QUERY(store->sql, "SELECT DISTINCT name FROM reads WHERE unit = ? AND +kind IN (?, ?)",
                               NUMBER(id), NUMBER(SNAX_READ_FILE), NUMBER(SNAX_READ_TOOL)));
    EXECUTE(store->sql, "DELETE FROM reads WHERE unit = ?", NUMBER(id));
    SNAX_EACH (path, read)
        snax_baseline_count_reader(store, *path, 1);
    SNAX_EACH (set, sets)
        if (!ONE_NUMBER(store->sql, "SELECT 1 FROM reads WHERE folder = ? AND name = ? AND kind = ? LIMIT 1",
                        NUMBER(store->folder), TEXT(*set), NUMBER(SNAX_READ_SET)))
            clear_reads(store, strtoll(*set, NULL, 10));
    snax_arena_free(&scratch);
}

void snax_unit_clear(snax_store *store, int64_t id)
{
    EXECUTE(store->sql, "DELETE FROM jobs WHERE unit = ?", NUMBER(id));
    clear_reads(store, id);
    EXECUTE(store->sql, "DELETE FROM members WHERE unit = ?", NUMBER(id));
}

void snax_unit_add_job(snax_store *store, int64_t id, size_t ordinal, const snax_job_row *job)
{
    EXECUTE(store->sql,
            "INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?)",
            NUMBER(id), NUMBER(ordinal), TEXT(job->builder), TEXT(job->input), OBJECT(&job->code), TEXT(job->params),
            OBJECT(&job->inputs), BLOB(job->record.data, job->record.len), NUMBER(job->node), NUMBER(job->milliseconds),
            NUMBER(job->failed), NUMBER(job->provenance.run), NUMBER(job->provenance.by), TEXT(job->provenance.reason),
            TEXT(job->provenance.differences), NUMBER(job->peak), BLOB(job->taken.data, job->taken.len));
}

void snax_unit_add_read(snax_store *store, int64_t id, const snax_read *read)
{
    if (read->kind == SNAX_READ_FILE || read->kind == SNAX_READ_TOOL)
        snax_baseline_count_reader(store, read->name, -1);
    EXECUTE(store->sql, "INSERT OR IGNORE INTO reads VALUES (?, ?, ?, ?)", NUMBER(store->folder), TEXT(read->name),
            NUMBER(read->kind), NUMBER(id));
}

void snax_unit_add_membership(snax_store *store, int64_t id, size_t ordinal, int64_t group, const snax_member *member)
{
    const snax_file *file = &member->file;
    EXECUTE(store->sql, "INSERT INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", NUMBER(group),
            TEXT(file->path ? file->path : ""), NUMBER(id), NUMBER(ordinal), TEXT(file->source),
            CONTENT(&file->content), NUMBER(file->content.size), TEXT(file->via), NUMBER(member->blocked));
}

snax_units snax_unit_groups(snax_arena *arena, snax_store *store, int64_t id)
{
    snax_units groups = {0};
    sqlite3_stmt *rows =
        QUERY(store->sql, UNITS "WHERE id IN (SELECT grouped FROM members WHERE unit = ?)", NUMBER(id));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, groups, read_unit(arena, rows));
    return groups;
}

static int compare_members(const void *left, const void *right)
{
    const snax_file *a = &((const snax_member *)left)->file, *b = &((const snax_member *)right)->file;
    int order = strcmp(a->path, b->path);
    order = order ? order : strcmp(a->source, b->source);
    order = order ? order : memcmp(&a->content.hash, &b->content.hash, sizeof a->content.hash);
    return order ? order : a->content.executable - b->content.executable;
}

snax_members snax_unit_members(snax_arena *arena, snax_store *store, int64_t id)
{
    snax_members members = {0};
    sqlite3_stmt *rows = QUERY(store->sql,
                               "SELECT path, source, hash, size, via, unit, blocked, kind <> 0, result FROM members"
                               " CROSS JOIN units ON units.id = unit WHERE grouped = ? ORDER BY path",
                               NUMBER(id));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, members,
                  (snax_member){.file = {snax_column_copy(arena, rows, 0), snax_column_copy(arena, rows, 1),
                                         snax_column_content(rows, 2), snax_column_copy(arena, rows, 4),
                                         snax_column_number(rows, 5), NULL},
                                .blocked = snax_column_number(rows, 6),
                                .from_group = snax_column_number(rows, 7),
                                .collided = snax_column_number(rows, 8) == SNAX_RESULT_COLLIDED});
    SNAX_SORT(members, compare_members); /* SQLite would set up a sorter for each path */
    return members;
}

void snax_recipe_put(snax_store *store, const snax_hash *code, const char *recipe)
{
    EXECUTE(store->sql, "INSERT OR REPLACE INTO recipes VALUES (?, ?)", OBJECT(code), TEXT(recipe));
}

const char *snax_recipe_get(snax_arena *arena, snax_store *store, const snax_hash *code)
{
    snax_strings found = snax_sql_strings(arena, store->sql,
                                          QUERY(store->sql, "SELECT recipe FROM recipes WHERE code = ?", OBJECT(code)));
    return found.count ? found.items[0] : NULL;
}
