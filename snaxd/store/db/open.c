/* open.c: opening and closing a database: making its tables, upgrading them, and setting a damaged file aside. */
#include "lib/record.h"
#include "lib/redact.h"
#include "store/db/connection.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* To read a database, SQLite makes two files beside it. A full disk has no room for them; and a user who may not write
 * the database must not make them, as they would be left behind, and lock its owner out. */

static int try_to_read(sqlite3 **db, const char *name, int flags, const char *setting)
{
    sqlite3_close(*db);
    int code = sqlite3_open_v2(name, db, flags | SQLITE_OPEN_NOMUTEX, snax_pages_vfs());
    if (code == SQLITE_OK)
        code = sqlite3_busy_timeout(*db, SNAX_SQL_BUSY_MS);
    if (code == SQLITE_OK)
        code = sqlite3_exec(*db, setting, NULL, NULL, NULL);
    return code == SQLITE_OK ? sqlite3_exec(*db, "PRAGMA user_version", NULL, NULL, NULL) : code;
}

/* With no log, nobody has it open, and the file is all there is. */
static int read_file_alone(sqlite3 **db, const char *path)
{
    snax_buffer uri = {0};
    snax_buffer_add_text(&uri, "file:");
    for (const char *c = path; *c; c++)
        snax_buffer_format(&uri, strchr("%?#", *c) ? "%%%02X" : "%c", *c);
    snax_buffer_add_text(&uri, "?immutable=1");
    int code = try_to_read(db, uri.data, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, "");
    snax_buffer_free(&uri);
    return code;
}

int snax_reading_open(sqlite3 **db, const char *path)
{
    struct stat log = {0};
    char *log_path = snax_format("%s-wal", path);
    bool has_log = stat(log_path, &log) == 0;
    free(log_path);
    *db = NULL;
    int code = has_log || access(path, W_OK) == 0 ? try_to_read(db, path, SQLITE_OPEN_READWRITE, "") : SQLITE_READONLY;
    if (code != SQLITE_FULL && code != SQLITE_IOERR && code != SQLITE_CANTOPEN && code != SQLITE_READONLY)
        return code;
    /* A connection that has the database to itself keeps the log's index in memory. */
    return log.st_size ? try_to_read(db, path, SQLITE_OPEN_READWRITE, "PRAGMA locking_mode = EXCLUSIVE")
                       : read_file_alone(db, path);
}

/* Replaces a connection by one to a copy in memory. */
static int copy_to_memory(sqlite3 **db)
{
    sqlite3 *copy = NULL;
    int code = sqlite3_open_v2(":memory:", &copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, snax_pages_vfs());
    sqlite3_backup *backup = code == SQLITE_OK ? sqlite3_backup_init(copy, "main", *db, "main") : NULL;
    if (backup)
        sqlite3_backup_step(backup, -1);
    code = backup ? sqlite3_backup_finish(backup) : sqlite3_errcode(copy);
    sqlite3_close(*db);
    *db = copy;
    return code;
}

static void connect_to(snax_sql *sql, const char *path, int flags)
{
    snax_sql_note(sql, sqlite3_open_v2(path, &sql->db, flags | SQLITE_OPEN_NOMUTEX, snax_pages_vfs()));
    if (!sql->failed)
        sqlite3_busy_timeout(sql->db, SNAX_SQL_BUSY_MS);
}

static void connect_to_read(snax_sql *sql)
{
    snax_sql_note(sql, snax_reading_open(&sql->db, sql->path));
    snax_sql_run_script(sql, "PRAGMA temp_store = MEMORY");
}

static void move_to_memory(snax_sql *sql)
{
    snax_sql_drop_statements(sql);
    if (!sql->failed)
        snax_sql_note(sql, copy_to_memory(&sql->db));
    snax_sql_run_script(sql, "PRAGMA temp_store = MEMORY");
}

/* 0 if there are no tables yet. A number that no release wrote counts as damage. */
static int64_t read_version(snax_sql *sql, const snax_schema *schema)
{
    int64_t version = sql->db ? ONE_NUMBER(sql, "PRAGMA user_version", NONE) : 0;
    if (version > schema->version && !sql->failed) {
        sql->failed = true;
        snax_error_set(&sql->error, "newer",
                       "%s is a version %lld %s from a newer SNAX, and this one reads version %d; upgrade SNAX, or "
                       "use another --state",
                       sql->path, (long long)version, schema->name, schema->version);
    } else if (version < 0 || (version > 0 && version < schema->version && !schema->upgrades[version])) {
        snax_sql_note(sql, SQLITE_CORRUPT);
    }
    return version;
}

/* Tables that are not those of the version that the file names mean that the number is damaged. */
static void change_tables(snax_sql *sql, const char *script)
{
    int code = sql->failed ? SQLITE_OK : sqlite3_exec(sql->db, script, NULL, NULL, NULL);
    snax_sql_note(sql, code == SQLITE_ERROR ? SQLITE_CORRUPT : code);
}

static void create_tables(snax_sql *sql, const snax_schema *schema)
{
    /* With nothing in it yet there is nothing to keep safe, and each sync or journal costs milliseconds. */
    snax_pages_reserve(sql->db);
    char *script = snax_format("PRAGMA page_size = %d; PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;"
                               " PRAGMA journal_mode = WAL",
                               schema->page_kib << 10);
    snax_sql_run_script(sql, script);
    free(script);
    script = snax_format("BEGIN; %s PRAGMA user_version = %d; COMMIT;", schema->tables, schema->version);
    change_tables(sql, script);
    free(script);
}

/* See redaction.h. */
static void redact(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    snax_arena scratch = {0};
    int type = sqlite3_value_type(values[0]);
    if (type == SQLITE_TEXT) {
        sqlite3_result_text(context, snax_redacted(&scratch, (const char *)sqlite3_value_text(values[0])), -1,
                            SQLITE_TRANSIENT);
    } else if (type == SQLITE_BLOB) {
        const void *data = sqlite3_value_blob(values[0]);
        snax_bytes record = snax_record_redacted(&scratch, (snax_bytes){data, (size_t)sqlite3_value_bytes(values[0])});
        sqlite3_result_blob64(context, record.data, record.len, SQLITE_TRANSIENT);
    }
    snax_arena_free(&scratch);
}

/* Readers upgrade too, so the version is read again under the lock. */
static void upgrade(snax_sql *sql, const snax_schema *schema)
{
    snax_sql_note(
        sql, sqlite3_create_function(sql->db, "redact", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, redact, NULL, NULL));
    /* What is redacted must stay neither in a free page nor, till a checkpoint, in the file under the log. */
    snax_sql_run_script(sql, "PRAGMA secure_delete = ON; BEGIN IMMEDIATE");
    for (int64_t from = read_version(sql, schema); !sql->failed && from > 0 && from < schema->version; from++) {
        char *script = snax_format("%s PRAGMA user_version = %lld;", schema->upgrades[from], (long long)from + 1);
        change_tables(sql, script);
        free(script);
    }
    snax_sql_run_script(sql, "COMMIT");
    if (!sql->failed)
        sqlite3_wal_checkpoint_v2(sql->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
}

/* For a reader that has no room, or no right, to upgrade the file. */
static void upgrade_a_copy(snax_sql *sql, const snax_schema *schema)
{
    sql->failed = false;
    snax_sql_disconnect(sql);
    connect_to_read(sql);
    move_to_memory(sql);
    upgrade(sql, schema);
}

static snax_sql *new_connection(const char *path, bool writing)
{
    snax_sql *sql = snax_alloc(sizeof *sql);
    sql->path = snax_strdup(path);
    if (writing) {
        snax_database_create(path);
        connect_to(sql, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    } else if (access(path, F_OK) == 0) {
        connect_to_read(sql);
    }
    return sql;
}

/* NORMAL: a power cut may undo the last commits, but cannot damage the file. temp_store stays on disk: in memory, each
 * statement inside a savepoint costs as much as all before it. */
static void configure(snax_sql *sql, const snax_schema *schema)
{
    char *script = snax_format("PRAGMA synchronous = %s; PRAGMA cache_size = -%d", schema->durable ? "FULL" : "NORMAL",
                               schema->cache_kib);
    snax_sql_run_script(sql, script);
    free(script);
}

static int open_file(snax_sql **out, const char *path, const snax_schema *schema, snax_sql_mode mode, snax_error *error)
{
    bool writing = mode == SNAX_SQL_WRITE;
    bool suspect = false;
    snax_sql *sql = writing ? snax_connection_cache_take(&suspect, path) : NULL;
    if (!sql)
        sql = new_connection(path, writing);
    int64_t version = read_version(sql, schema);
    /* The log can hide damage to the first pages, which would otherwise show at once. */
    if (suspect && !ONE_NUMBER(sql, "SELECT quick_check = 'ok' FROM pragma_quick_check", NONE))
        snax_sql_note(sql, SQLITE_CORRUPT);
    if (!writing && version == 0 && !sql->failed) {
        snax_sql_disconnect(sql);
        connect_to(sql, ":memory:", SQLITE_OPEN_READWRITE);
    } else if (mode == SNAX_SQL_COPY) {
        move_to_memory(sql);
    }
    if (version == 0 && !sql->failed)
        create_tables(sql, schema);
    configure(sql, schema);
    if (version > 0 && version < schema->version && !sql->failed) {
        upgrade(sql, schema);
        if (mode == SNAX_SQL_READ && sql->failed && snax_error_is(&sql->error, "database"))
            upgrade_a_copy(sql, schema);
    }
    snax_sql_run_script(sql, writing ? "BEGIN IMMEDIATE" : "BEGIN");
    ONE_NUMBER(sql, "SELECT count(*) FROM sqlite_master", NONE);
    int rc = snax_sql_check(sql, error);
    sql->is_writer = writing;
    if (rc < 0)
        snax_sql_free(sql);
    *out = rc < 0 ? NULL : sql;
    return rc;
}

int snax_sql_open(snax_sql **out, const char *state, const snax_schema *schema, snax_sql_mode mode, snax_error *notice,
                  snax_error *error)
{
    char *path = state ? snax_format("%s/%s", state, schema->file) : snax_strdup("");
    int rc = open_file(out, path, schema, mode, error);
    if (mode == SNAX_SQL_WRITE)
        *notice->code = '\0';
    if (mode == SNAX_SQL_WRITE && rc < 0 && snax_error_is(error, "corrupt")) {
        snax_database_set_aside(path);
        snax_error_set(notice, "corrupt", "the %s was damaged, so it was set aside as %s.damaged and started anew",
                       schema->name, path);
        rc = open_file(out, path, schema, mode, error);
    }
    free(path);
    return rc;
}

void snax_sql_close(snax_sql *sql)
{
    if (!sql || (sql->is_writer && snax_connection_cache_put(sql)))
        return;
    snax_sql_disconnect(sql);
    if (sql->is_writer && sql->failed && snax_error_is(&sql->error, "corrupt"))
        snax_database_set_aside(sql->path);
    snax_sql_free(sql);
}
