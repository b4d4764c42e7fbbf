#include "store/databases.h"

#include "base/path.h"
#include "store/cache.h"
#include "store/inventory.h"
#include "store/pages.h"
#include "store/schema.h"
#include "store/sql.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const FILES[] = {SNAX_STORE_FILE, SNAX_CACHE_INDEX, "queue.db"};
static const char *const PARTS[] = {"-wal", "-shm", ""};

/* On a connection of its own, which upgrades nothing and knows no schema. */
static const char *find_fault(snax_arena *arena, const char *path)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *rows = NULL;
    const char *fault = NULL;
    int code = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, snax_pages_vfs());
    if (code == SQLITE_OK) {
        sqlite3_busy_timeout(db, 30000);
        code = sqlite3_prepare_v2(db, "PRAGMA integrity_check(1)", -1, &rows, NULL);
    }
    if (code == SQLITE_OK)
        code = sqlite3_step(rows);
    if (code == SQLITE_ROW && strcmp(snax_column_text(rows, 0), "ok") != 0) {
        const char *said = snax_column_text(rows, 0);
        const char *last_line = strrchr(said, '\n');
        fault = snax_arena_strdup(arena, last_line ? last_line + 1 : said);
    } else if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        fault = snax_arena_strdup(arena, sqlite3_errmsg(db));
    }
    sqlite3_finalize(rows);
    sqlite3_close(db);
    return fault;
}

snax_damaged_databases snax_databases_check(snax_arena *arena, const char *state)
{
    snax_damaged_databases damaged = {0};
    for (size_t i = 0; i < SNAX_COUNT(FILES); i++) {
        const char *path = snax_path_join(arena, state, FILES[i]);
        const char *fault = find_fault(arena, path);
        if (fault)
            SNAX_PUSH(arena, damaged, (snax_damaged_database){path, fault});
    }
    return damaged;
}

void snax_database_set_aside(const char *path)
{
    snax_arena scratch = {0};
    for (size_t i = 0; i < SNAX_COUNT(PARTS); i++) {
        const char *aside = snax_arena_format(&scratch, "%s.damaged%s", path, PARTS[i]);
        if (rename(snax_arena_format(&scratch, "%s%s", path, PARTS[i]), aside) < 0)
            unlink(aside);
    }
    snax_arena_free(&scratch);
}

static snax_strings existing_files(snax_arena *arena, const char *state, const char *suffix)
{
    snax_strings paths = {0};
    for (size_t file = 0; file < SNAX_COUNT(FILES); file++) {
        for (size_t part = 0; part < SNAX_COUNT(PARTS); part++) {
            const char *path = snax_arena_format(arena, "%s/%s%s%s", state, FILES[file], suffix, PARTS[part]);
            if (access(path, F_OK) == 0)
                SNAX_PUSH(arena, paths, path);
        }
    }
    return paths;
}

snax_strings snax_databases_damaged_files(snax_arena *arena, const char *state)
{
    return existing_files(arena, state, ".damaged");
}

int64_t snax_databases_bytes(const char *state)
{
    snax_arena scratch = {0};
    snax_strings paths = existing_files(&scratch, state, "");
    int64_t bytes = 0;
    SNAX_EACH (path, paths)
        bytes += snax_inventory_bytes(*path);
    snax_arena_free(&scratch);
    return bytes;
}

int64_t snax_database_slack(snax_sql *sql)
{
    return ONE_NUMBER(sql, "PRAGMA freelist_count", NONE) * ONE_NUMBER(sql, "PRAGMA page_size", NONE);
}

int snax_database_compact(snax_sql *sql, snax_error *error)
{
    bool has_slack = snax_database_slack(sql) > 0;
    EXECUTE(sql, "COMMIT", NONE);
    if (has_slack)
        EXECUTE(sql, "VACUUM", NONE);
    EXECUTE(sql, "PRAGMA wal_checkpoint(TRUNCATE)", NONE);
    EXECUTE(sql, "BEGIN IMMEDIATE", NONE);
    return snax_sql_check(sql, error);
}

int snax_store_open_empty(snax_store *out, snax_error *error)
{
    *out = (snax_store){0};
    return snax_sql_open(&out->sql, "", &snax_state_schema, SNAX_SQL_READ, error);
}
