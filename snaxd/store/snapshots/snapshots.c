#include "store/snapshots/index.h"

#include "lib/number.h"
#include "lib/path.h"

#include <stdlib.h>
#include <string.h>

enum { MUCH = 4 << 20 }; /* bytes added in one commit */

static const snax_schema SCHEMA = {
    .name = "database of snapshots",
    .file = SNAX_SNAPSHOTS_FILE,
    .version = 1,
    .cache_kib = 64 << 10, /* room for the index of a million contents, which is written at random */
    .page_kib = 16,
    .tables = "CREATE TABLE totals (bytes INT, bytes_after_trim INT, last_trimmed INT, boot TEXT, last_checked INT);"
              "INSERT INTO totals VALUES (0, 0, 0, '', 0);"
              /* No target is ''. A folder that is `retired` has gone, so its last snapshots need not stay.
               * A `suspect` snapshot may have had content that was damaged. */
              "CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, run INT, out TEXT, named_out INT,"
              " branch TEXT, target TEXT, commit_id TEXT, green INT, partial INT, root BLOB, snapshot BLOB,"
              " trimmed INT DEFAULT 0, suspect INT DEFAULT 0, retired INT DEFAULT 0,"
              " dry_run INT DEFAULT 0, base INT, budgets TEXT);"
              "CREATE TABLE tags (name TEXT, target TEXT, snapshot INT, PRIMARY KEY (name, target)) WITHOUT ROWID;"
              "CREATE TABLE nodes (hash BLOB UNIQUE, data BLOB);"
              "CREATE TABLE contents (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB UNIQUE, size INT, data BLOB);"};

#define ROW "s.id, s.snapshot, s.out, s.named_out, s.partial, s.trimmed, s.dry_run, s.base, s.budgets"
#define ROWS "SELECT " ROW " FROM snapshots s "
#define NEWEST " ORDER BY s.id DESC LIMIT 1"

static int open_as(snax_snapshots **out, const char *state, const snax_schema *schema, snax_sql_mode mode,
                   snax_error *notice, snax_error *error)
{
    snax_snapshots *self = snax_alloc(sizeof *self);
    self->adding = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->objects = snax_path_join(&self->arena, state, SNAX_SNAPSHOT_OBJECTS);
    int rc = snax_sql_open(&self->sql, state, schema, mode, notice, error);
    if (rc < 0)
        snax_snapshots_close(self);
    *out = rc < 0 ? NULL : self;
    return rc;
}

int snax_snapshots_open(snax_snapshots **out, const char *state, snax_sql_mode mode, snax_error *notice,
                        snax_error *error)
{
    return open_as(out, state, &SCHEMA, mode, notice, error);
}

int snax_snapshots_open_durable(snax_snapshots **out, const char *state, snax_error *notice, snax_error *error)
{
    snax_schema durable = SCHEMA;
    durable.durable = true;
    return open_as(out, state, &durable, SNAX_SQL_WRITE, notice, error);
}

void snax_snapshots_close(snax_snapshots *snapshots)
{
    if (!snapshots)
        return;
    snax_sql_close(snapshots->sql);
    snax_arena_free(&snapshots->arena);
    free(snapshots);
}

int snax_snapshots_check(const snax_snapshots *snapshots, snax_error *error)
{
    return snax_sql_check(snapshots->sql, error);
}

int snax_snapshots_commit(snax_snapshots *snapshots, snax_error *error)
{
    int64_t added = snapshots->added;
    if (added)
        EXECUTE(snapshots->sql, "UPDATE totals SET bytes = bytes + ?", NUMBER(added));
    snapshots->added = 0;
    int rc = snax_sql_commit(snapshots->sql, error);
    if (added > MUCH) /* the next run has no use for these pages */
        EXECUTE(snapshots->sql, "PRAGMA shrink_memory", NONE);
    return rc;
}

static void *commit_contents(void *snapshots)
{
    snax_error unused; /* the connection keeps it */
    snax_snapshots_commit(snapshots, &unused);
    return NULL;
}

void snax_snapshots_begin_flush(snax_snapshots *snapshots)
{
    if (snapshots && snapshots->added > MUCH)
        snapshots->is_flushing = pthread_create(&snapshots->flusher, NULL, commit_contents, snapshots) == 0;
}

void snax_snapshots_end_flush(snax_snapshots *snapshots)
{
    if (snapshots && snapshots->is_flushing) {
        pthread_join(snapshots->flusher, NULL);
        snapshots->is_flushing = false;
    }
}

static snax_sql_value target_of(const char *target)
{
    return TEXT(target ? target : "");
}

void snax_snapshots_add(snax_snapshots *snapshots, const snax_snapshot_row *row)
{
    const snax_snapshot *snapshot = &row->snapshot;
    snax_buffer bytes = {0};
    snax_snapshot_put(&bytes, snapshot);
    EXECUTE(snapshots->sql,
            "INSERT INTO snapshots (run, out, named_out, branch, target, commit_id, green, partial, root, snapshot,"
            " dry_run, base, budgets) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            NUMBER(snapshot->run), TEXT(row->out), NUMBER(row->named_out), TEXT(snapshot->branch),
            target_of(snapshot->target), TEXT(row->dry_run ? NULL : snapshot->commit), NUMBER(!snapshot->failures),
            NUMBER(row->partial), OBJECT(&snapshot->root), BLOB(bytes.data, bytes.len), NUMBER(row->dry_run),
            NUMBER(row->base), TEXT(row->budgets));
    if (row->dry_run)
        EXECUTE(snapshots->sql,
                "DELETE FROM snapshots WHERE id IN (SELECT id FROM snapshots WHERE dry_run ORDER BY id DESC"
                " LIMIT -1 OFFSET ?)",
                NUMBER(SNAX_KEPT_DRY_RUNS));
    snax_buffer_free(&bytes);
}

static bool read_row(snax_snapshot_row *out, snax_arena *arena, sqlite3_stmt *rows)
{
    snax_error unused; /* each page has a checksum */
    *out = (snax_snapshot_row){.id = snax_column_number(rows, 0),
                               .out = snax_column_copy(arena, rows, 2),
                               .named_out = snax_column_number(rows, 3),
                               .partial = snax_column_number(rows, 4),
                               .trimmed = snax_column_number(rows, 5),
                               .dry_run = snax_column_number(rows, 6),
                               .base = snax_column_number(rows, 7),
                               .budgets = snax_column_copy(arena, rows, 8)};
    return snax_snapshot_get(&out->snapshot, arena, snax_column_bytes(arena, rows, 1), "", &unused) == 0;
}

static bool read_one(snax_snapshot_row *out, snax_arena *arena, snax_sql *sql, sqlite3_stmt *rows)
{
    bool found = false;
    while (snax_sql_next(sql, rows))
        found = read_row(out, arena, rows);
    return found;
}

/* Of an --out of the user's own, which may have had another graph. A branch's folder, OUT@BRANCH, is none. */
#define TRIAL "(named_out AND coalesce(out, '') NOT LIKE '%@%')"

/* The folder that a plain build uses, or else the one last built. */
static const char *usual_folder(snax_arena *arena, snax_sql *sql, const char *target)
{
    return ONE_TEXT(
        arena, "", sql,
        "SELECT coalesce((SELECT out FROM snapshots s WHERE target = ?1 AND out NOT NULL AND NOT named_out" NEWEST
        "), (SELECT out FROM snapshots s WHERE target = ?1 AND out NOT NULL" NEWEST "), '')",
        target_of(target));
}

bool snax_snapshots_find(snax_snapshot_row *row, snax_arena *arena, snax_snapshots *snapshots, const snax_which *which,
                         const char *out)
{
    snax_sql *sql = snapshots->sql;
    const char *at = which->at ? which->at : SNAX_LATEST;
    snax_sql_value target = target_of(which->target);
    bool green = strcmp(at, SNAX_GREEN) == 0;
    int64_t run;
    if (green || strcmp(at, SNAX_LATEST) == 0) {
        out = out || which->branch ? out : usual_folder(arena, sql, which->target);
        return read_one(row, arena, sql,
                        QUERY(sql,
                              ROWS "WHERE target = ?1 AND (green AND NOT partial) >= ?2 AND out = coalesce(?3, out)"
                                   " AND (?4 IS NULL OR branch = ?4) ORDER BY ?3 IS NULL AND " TRIAL
                                   ", s.id DESC LIMIT 1",
                              target, NUMBER(green), TEXT(out), TEXT(which->branch)));
    }
    if (snax_parse_digits(&run, at) && read_one(row, arena, sql, QUERY(sql, ROWS "WHERE run = ?" NEWEST, NUMBER(run))))
        return true;
    if (!snax_which_is_commit_id(at))
        return read_one(
            row, arena, sql,
            QUERY(sql, ROWS "JOIN tags t ON t.snapshot = s.id WHERE t.name = ? AND t.target = ?", TEXT(at), target));
    return read_one(row, arena, sql,
                    QUERY(sql,
                          ROWS
                          "WHERE commit_id LIKE ?1 || '%' AND target = ?2 AND NOT partial"
                          " AND (SELECT count(DISTINCT commit_id) FROM snapshots WHERE commit_id LIKE ?1 || '%') = 1"
                          " ORDER BY trimmed, coalesce(out <> ?3, " TRIAL "), s.id DESC LIMIT 1",
                          TEXT(at), target, TEXT(out)));
}

snax_snapshot_rows snax_snapshots_list(snax_arena *arena, snax_snapshots *snapshots, const snax_run_filter *filter,
                                       int64_t before, int64_t most)
{
    snax_snapshot_rows list = {0};
    snax_snapshot_row row;
    sqlite3_stmt *rows =
        QUERY(snapshots->sql,
              ROWS "WHERE id < ?1 AND NOT dry_run AND (?3 IS NULL OR coalesce(nullif(branch, 'HEAD'), ?4) = ?3)"
                   " AND target = coalesce(?5, target) ORDER BY id DESC LIMIT ?2",
              NUMBER(before ? before : INT64_MAX), NUMBER(most), TEXT(filter->branch), TEXT(filter->usual),
              TEXT(filter->target));
    while (snax_sql_next(snapshots->sql, rows))
        if (read_row(&row, arena, rows))
            SNAX_PUSH(arena, list, row);
    return list;
}

bool snax_snapshots_find_tree(snax_file_tree *out, snax_snapshots *snapshots, const snax_hash *root)
{
    snax_arena scratch = {0};
    snax_snapshot_row row;
    bool found =
        read_one(&row, &scratch, snapshots->sql,
                 QUERY(snapshots->sql, ROWS "WHERE root = ? AND NOT trimmed AND NOT suspect" NEWEST, OBJECT(root)));
    *out = found ? (snax_file_tree){*root, row.snapshot.files, row.snapshot.bytes} : (snax_file_tree){0};
    snax_arena_free(&scratch);
    return found;
}

static int load_nodes(void *context, snax_bytes *out, snax_arena *arena, const snax_hash *hashes, size_t count,
                      snax_error *error)
{
    snax_sql *sql = ((snax_snapshots *)context)->sql;
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        sqlite3_stmt *rows = QUERY(sql, "SELECT data FROM nodes WHERE hash = ?", OBJECT(&hashes[i]));
        out[i] = (snax_bytes){0};
        while (snax_sql_next(sql, rows))
            out[i] = snax_column_bytes(arena, rows, 0);
        is_whole = is_whole && out[i].len;
    }
    if (snax_sql_check(sql, error) < 0)
        return -1;
    return is_whole ? 0 : snax_error_set(error, "not-found", "that snapshot is no longer kept; choose a newer one");
}

static void save_node(void *context, const snax_hash *hash, snax_bytes node)
{
    snax_snapshots *self = context;
    if (EXECUTE(self->sql, "INSERT OR IGNORE INTO nodes VALUES (?, ?)", OBJECT(hash), BLOB(node.data, node.len)))
        self->added += (int64_t)node.len;
}

snax_tree_nodes snax_snapshots_nodes(snax_snapshots *snapshots)
{
    return (snax_tree_nodes){load_nodes, save_node, .context = snapshots};
}

bool snax_tags_set(snax_snapshots *snapshots, const char *name, const char *target, int64_t row)
{
    if (!row)
        return EXECUTE(snapshots->sql, "DELETE FROM tags WHERE name = ? AND target = ?", TEXT(name), target_of(target));
    return EXECUTE(snapshots->sql, "REPLACE INTO tags VALUES (?, ?, ?)", TEXT(name), target_of(target), NUMBER(row));
}

snax_tags snax_tags_list(snax_arena *arena, snax_snapshots *snapshots)
{
    snax_tags tags = {0};
    snax_snapshot_row row;
    sqlite3_stmt *rows = QUERY(
        snapshots->sql,
        "SELECT " ROW ", t.name FROM tags t JOIN snapshots s ON s.id = t.snapshot ORDER BY t.name, t.target", NONE);
    while (snax_sql_next(snapshots->sql, rows))
        if (read_row(&row, arena, rows))
            SNAX_PUSH(arena, tags, (snax_tag){snax_column_copy(arena, rows, 9), row});
    return tags;
}
