#include "store/cache/cache.h"

#include "lib/files.h"
#include "lib/path.h"
#include "store/cache/index.h"
#include "store/db/redaction.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *const UPGRADES[] = {[1] = SNAX_REDACT("results", "record")};

/* `used` counts the times that the cache was opened, so that no clock matters. */
static const snax_schema SCHEMA = {
    .name = "cache index",
    .file = SNAX_CACHE_INDEX,
    .version = 2,
    .upgrades = UPGRADES,
    .cache_kib = 64 << 10,
    .tables = "CREATE TABLE totals (clock INT NOT NULL, bytes INT NOT NULL);"
              "INSERT INTO totals VALUES (0, 0);"
              "CREATE TABLE results (key BLOB, reads BLOB, record BLOB, used INT, PRIMARY KEY (key, reads));"
              "CREATE TABLE objects (hash BLOB PRIMARY KEY, size INT, used INT) WITHOUT ROWID;"
              "CREATE TABLE hashes (stamp BLOB PRIMARY KEY, hash BLOB, size INT, lfs INT, used INT) WITHOUT ROWID;"};

int snax_cache_open(snax_cache **out, const char *state, snax_sql_mode mode, snax_error *notice, snax_error *error)
{
    snax_cache *cache = snax_alloc(sizeof *cache);
    cache->objects = snax_path_join(&cache->arena, state, SNAX_CACHE_OBJECTS);
    int rc = mode == SNAX_SQL_WRITE && snax_make_folders(cache->objects) < 0
                 ? snax_error_from_errno(error, "cannot make the cache %s", cache->objects)
                 : snax_sql_open(&cache->sql, state, &SCHEMA, mode, notice, error);
    if (rc < 0) {
        snax_cache_close(cache);
        *out = NULL;
        return rc;
    }
    cache->clock = ONE_NUMBER(cache->sql, "SELECT clock + 1 FROM totals", NONE);
    cache->bytes = ONE_NUMBER(cache->sql, "SELECT bytes FROM totals", NONE);
    if (cache->clock == 1)
        snax_cache_take_stock(cache);
    *out = cache;
    return 0;
}

void snax_cache_close(snax_cache *cache)
{
    if (!cache)
        return;
    if (cache->sql) /* its pages are in order of hash, so a daemon's next run would need few of the same */
        EXECUTE(cache->sql, "PRAGMA shrink_memory", NONE);
    snax_sql_close(cache->sql);
    snax_arena_free(&cache->arena);
    free(cache);
}

int snax_cache_commit(snax_cache *cache, snax_error *error)
{
    if (cache->changed)
        EXECUTE(cache->sql, "UPDATE totals SET clock = ?, bytes = ?", NUMBER(cache->clock), NUMBER(cache->bytes));
    cache->changed = false;
    return snax_sql_commit(cache->sql, error);
}

const char *snax_cache_objects(const snax_cache *cache)
{
    return cache->objects;
}

bool snax_cache_has_object(const snax_cache *cache, const snax_content *content)
{
    return snax_object_is_there(cache->objects, content);
}

void snax_cache_discard_object(snax_cache *cache, const snax_hash *hash)
{
    snax_arena scratch = {0};
    if (!cache->keeps_files)
        snax_remove_tree(snax_object_path(&scratch, cache->objects, hash));
    snax_arena_free(&scratch);
}

void snax_cache_drop_object(snax_cache *cache, const snax_content *content)
{
    snax_cache_discard_object(cache, &content->hash);
    if (EXECUTE(cache->sql, "DELETE FROM objects WHERE hash = ?", OBJECT(&content->hash)))
        cache->bytes -= (int64_t)content->size + ROW_BYTES;
    cache->changed = true;
}

snax_cached_records snax_cache_results(snax_arena *arena, snax_cache *cache, const snax_hash *key)
{
    snax_cached_records records = {0};
    sqlite3_stmt *rows = QUERY(cache->sql, "SELECT record FROM results WHERE key = ? ORDER BY used DESC LIMIT ?",
                               OBJECT(key), NUMBER(RESULTS_PER_KEY));
    while (snax_sql_next(cache->sql, rows))
        SNAX_PUSH(arena, records, snax_column_bytes(arena, rows, 0));
    return records;
}

void snax_cache_put_result(snax_cache *cache, const snax_hash *key, const snax_record *record, snax_bytes encoded)
{
    snax_hash reads = snax_record_reads_digest(record);
    snax_sql_value bytes = BLOB(encoded.data, encoded.len);
    snax_sql_value now = NUMBER(cache->clock);
    cache->changed = true;
    if (EXECUTE(cache->sql, "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?)", OBJECT(key), OBJECT(&reads), bytes,
                now))
        cache->bytes += (int64_t)encoded.len + ROW_BYTES;
    else
        EXECUTE(cache->sql, "UPDATE results SET record = ?, used = ? WHERE key = ? AND reads = ?", bytes, now,
                OBJECT(key), OBJECT(&reads));
    snax_cache_use_objects(cache, record);
}

static bool add_object(snax_cache *cache, const snax_content *content, int64_t used)
{
    bool added = EXECUTE(cache->sql, "INSERT OR IGNORE INTO objects VALUES (?, ?, ?)", OBJECT(&content->hash),
                         NUMBER(content->size), NUMBER(used));
    cache->bytes += added ? (int64_t)content->size + ROW_BYTES : 0;
    cache->changed = true;
    return added;
}

void snax_cache_use_objects(snax_cache *cache, const snax_record *record)
{
    /* Their rows lie all over the index, so each save of a level would write most of it. */
    enum { MANY_OUTPUTS = 64, RECENT_RUNS = 32 };
    bool has_many = record->outputs.count >= MANY_OUTPUTS;
    SNAX_EACH (output, record->outputs) {
        snax_sql_value hash = OBJECT(&output->content.hash);
        if (output->input || (has_many && ONE_NUMBER(cache->sql, "SELECT used > max(?, 0) FROM objects WHERE hash = ?",
                                                     NUMBER(cache->clock - RECENT_RUNS), hash)))
            continue;
        if (!add_object(cache, &output->content, cache->clock))
            EXECUTE(cache->sql, "UPDATE objects SET used = ? WHERE hash = ?", NUMBER(cache->clock), hash);
    }
}

static void take_stock_of(snax_cache *cache, const char *prefix)
{
    snax_arena scratch = {0};
    const char *folder = snax_path_join(&scratch, cache->objects, prefix);
    snax_strings names;
    snax_list_folder(&names, &scratch, folder);
    SNAX_EACH (name, names) {
        snax_hash hash;
        struct stat status;
        if (snax_hash_parse(&hash, snax_arena_format(&scratch, "%s%s", prefix, *name)) &&
            !ONE_NUMBER(cache->sql, "SELECT 1 FROM objects WHERE hash = ?", OBJECT(&hash)) &&
            stat(snax_path_join(&scratch, folder, *name), &status) == 0)
            add_object(cache, &(snax_content){hash, .size = (uint64_t)status.st_size}, 0);
    }
    snax_arena_free(&scratch);
}

void snax_cache_take_stock(snax_cache *cache)
{
    snax_strings prefixes;
    snax_list_folder(&prefixes, &cache->arena, cache->objects);
    SNAX_EACH (prefix, prefixes)
        take_stock_of(cache, *prefix);
}

/* Some network file systems give many files one inode number, so a stat alone does not tell files apart. */
snax_stamp snax_cache_hash_key(const snax_stamp *stamp, const char *path)
{
    snax_stamp mixed = *stamp;
    mixed.words[1] = snax_hash_mix(mixed.words[1], path ? path : "");
    return mixed;
}

bool snax_cache_find_hash(snax_content *content, bool *lfs, snax_cache *cache, const snax_stamp *stamp,
                          const char *path)
{
    snax_stamp key = snax_cache_hash_key(stamp, path);
    bool found = false;
    sqlite3_stmt *rows = QUERY(cache->sql, "SELECT hash, size, lfs FROM hashes WHERE stamp = ?", OBJECT(&key));
    while (snax_sql_next(cache->sql, rows)) {
        *content = snax_column_content(rows, 0);
        *lfs = snax_column_number(rows, 2);
        found = !snax_hash_is_zero(&content->hash);
    }
    return found;
}

void snax_cache_put_hash(snax_cache *cache, const snax_stamp *stamp, const char *path, const snax_content *content,
                         bool lfs)
{
    snax_stamp key = snax_cache_hash_key(stamp, path);
    EXECUTE(cache->sql, "INSERT OR REPLACE INTO hashes VALUES (?, ?, ?, ?, ?)", OBJECT(&key), OBJECT(&content->hash),
            NUMBER(content->size), NUMBER(lfs), NUMBER(cache->clock));
    cache->bytes += ROW_BYTES;
    cache->changed = true;
}

void snax_cache_forget_hashes(snax_cache *cache)
{
    cache->bytes -= ROW_BYTES * EXECUTE(cache->sql, "DELETE FROM hashes", NONE);
    cache->changed = true;
}
