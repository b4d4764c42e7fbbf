#include "store/state/baseline.h"

#include "lib/path.h"
#include "store/db/sql.h"

static snax_baseline_entries read_entries(snax_arena *arena, snax_store *store, const char *dir, sqlite3_stmt *rows)
{
    snax_baseline_entries entries = {0};
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, entries,
                  (snax_baseline_entry){snax_column_copy(arena, rows, 0), dir, (int)snax_column_number(rows, 1),
                                        snax_column_stamp(rows, 2), snax_column_copy(arena, rows, 3),
                                        snax_column_number(rows, 4)});
    return entries;
}

bool snax_baseline_find(snax_baseline_entry *out, snax_arena *arena, snax_store *store, const char *dir,
                        const char *name)
{
    snax_baseline_entries found = read_entries(
        arena, store, dir,
        QUERY(store->sql,
              "SELECT name, kind, stamp, unmatched, executable FROM sources WHERE folder = ? AND dir = ? AND name = ?",
              NUMBER(store->folder), TEXT(dir), TEXT(name)));
    *out = found.count ? found.items[0] : (snax_baseline_entry){0};
    return found.count > 0;
}

bool snax_baseline_matches_entry(const snax_baseline_entry *old, const snax_entry *entry)
{
    return (int)entry->kind == old->kind && entry->executable == old->executable &&
           snax_stamp_matches(&entry->stamp, &old->stamp);
}

snax_baseline_entries snax_baseline_list(snax_arena *arena, snax_store *store, const char *dir)
{
    return read_entries(arena, store, dir,
                        QUERY(store->sql,
                              "SELECT name, kind, stamp, unmatched, executable FROM sources"
                              " WHERE folder = ? AND dir = ? AND name > '' ORDER BY name",
                              NUMBER(store->folder), TEXT(dir)));
}

bool snax_baseline_has_ending(snax_store *store, const char *dir, const char *least, const char *most,
                              const char *ending)
{
    return ONE_NUMBER(
        store->sql,
        "SELECT 1 FROM sources WHERE folder = ? AND dir = ? AND name BETWEEN ? AND ? AND name LIKE '%' || ? LIMIT 1",
        NUMBER(store->folder), TEXT(dir), TEXT(least), TEXT(most), TEXT(ending));
}

bool snax_baseline_is_read(snax_store *store, const char *path)
{
    return ONE_NUMBER(store->sql, "SELECT 1 FROM reads WHERE folder = ? AND name = ? AND kind IN (?, ?) LIMIT 1",
                      NUMBER(store->folder), TEXT(path), NUMBER(SNAX_READ_FILE), NUMBER(SNAX_READ_TOOL));
}

static void count_unmatched(snax_store *store, const snax_baseline_entry *entry, int change)
{
    snax_arena scratch = {0};
    if (entry && entry->unmatched && !snax_baseline_is_read(store, snax_path_join(&scratch, entry->dir, entry->name)))
        EXECUTE(store->sql, "INSERT INTO unmatched VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET count = count + ?3",
                NUMBER(store->folder), TEXT(entry->unmatched), NUMBER(change));
    snax_arena_free(&scratch);
}

void snax_baseline_count_reader(snax_store *store, const char *path, int change)
{
    snax_arena scratch = {0};
    snax_baseline_entry entry;
    if (!snax_baseline_is_read(store, path) &&
        snax_baseline_find(&entry, &scratch, store, snax_path_folder(&scratch, path), snax_path_name(path)))
        count_unmatched(store, &entry, change);
    snax_arena_free(&scratch);
}

void snax_baseline_put(snax_store *store, const snax_baseline_entry *entry, const snax_baseline_entry *old)
{
    EXECUTE(store->sql, "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?)", NUMBER(store->folder),
            TEXT(entry->dir), TEXT(entry->name), NUMBER(entry->kind), OBJECT(&entry->stamp), TEXT(entry->unmatched),
            NUMBER(entry->executable));
    count_unmatched(store, old, -1);
    count_unmatched(store, entry, 1);
}

void snax_baseline_remove(snax_store *store, const snax_baseline_entry *old)
{
    EXECUTE(store->sql, "DELETE FROM sources WHERE folder = ? AND dir = ? AND name = ?", NUMBER(store->folder),
            TEXT(old->dir), TEXT(old->name));
    count_unmatched(store, old, -1);
}

void snax_baseline_invalidate_folders(snax_store *store)
{
    EXECUTE(store->sql, "UPDATE sources SET stamp = NULL WHERE folder = ? AND kind = ?", NUMBER(store->folder),
            NUMBER(SNAX_ENTRY_FOLDER));
}

void snax_baseline_set_link(snax_store *store, const char *path, const char *target)
{
    if (target)
        EXECUTE(store->sql, "INSERT OR REPLACE INTO links VALUES (?, ?, ?)", NUMBER(store->folder), TEXT(path),
                TEXT(target));
    else
        EXECUTE(store->sql, "DELETE FROM links WHERE folder = ? AND path = ?", NUMBER(store->folder), TEXT(path));
}

const char *snax_baseline_link_target(snax_arena *arena, snax_store *store, const char *path)
{
    snax_strings found = snax_sql_strings(
        arena, store->sql,
        QUERY(store->sql, "SELECT target FROM links WHERE folder = ? AND path = ?", NUMBER(store->folder), TEXT(path)));
    return found.count ? found.items[0] : NULL;
}

snax_strings snax_baseline_links_to(snax_arena *arena, snax_store *store, const char *target)
{
    return snax_sql_strings(arena, store->sql,
                            QUERY(store->sql,
                                  "SELECT path FROM links INDEXED BY links_by_target WHERE folder = ? AND target = ?",
                                  NUMBER(store->folder), TEXT(target)));
}

snax_kind_counts snax_baseline_unmatched(snax_arena *arena, snax_store *store)
{
    snax_kind_counts counts = {0};
    sqlite3_stmt *rows =
        QUERY(store->sql, "SELECT kind, count FROM unmatched WHERE folder = ? AND count > 0 ORDER BY count DESC, kind",
              NUMBER(store->folder));
    while (snax_sql_next(store->sql, rows))
        SNAX_PUSH(arena, counts, (snax_kind_count){snax_column_copy(arena, rows, 0), snax_column_number(rows, 1)});
    return counts;
}

static void drop_fact(snax_store *store, const snax_read *fact)
{
    EXECUTE(store->sql, "DELETE FROM facts WHERE folder = ? AND kind = ? AND name = ?", NUMBER(store->folder),
            NUMBER(fact->kind), TEXT(fact->name));
    if (fact->kind == SNAX_READ_LIST)
        EXECUTE(store->sql, "DELETE FROM matches WHERE folder = ? AND glob = ?", NUMBER(store->folder),
                TEXT(fact->name));
}

snax_facts snax_baseline_facts(snax_arena *arena, snax_store *store)
{
    snax_facts read = {0};
    snax_facts unread = {0};
    sqlite3_stmt *rows = QUERY(store->sql,
                               "SELECT name, kind, seen, EXISTS (SELECT 1 FROM reads r"
                               " WHERE r.folder = f.folder AND r.name = f.name AND r.kind = f.kind)"
                               " FROM facts f WHERE folder = ?",
                               NUMBER(store->folder));
    while (snax_sql_next(store->sql, rows)) {
        snax_facts *facts = snax_column_number(rows, 3) ? &read : &unread;
        SNAX_PUSH(arena, *facts,
                  (snax_read){snax_column_copy(arena, rows, 0), (snax_read_kind)snax_column_number(rows, 1),
                              snax_column_hash(rows, 2)});
    }
    SNAX_EACH (fact, unread)
        drop_fact(store, fact);
    return read;
}

void snax_baseline_set_fact(snax_store *store, const snax_read *fact)
{
    EXECUTE(store->sql, "INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", NUMBER(store->folder), NUMBER(fact->kind),
            TEXT(fact->name), OBJECT(&fact->seen));
}

void snax_baseline_add_fact(snax_store *store, const snax_read *fact)
{
    EXECUTE(store->sql, "INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", NUMBER(store->folder), NUMBER(fact->kind),
            TEXT(fact->name), OBJECT(&fact->seen));
}

snax_strings snax_baseline_matches(snax_arena *arena, snax_store *store, const char *glob)
{
    return snax_sql_strings(arena, store->sql,
                            QUERY(store->sql, "SELECT path FROM matches WHERE folder = ? AND glob = ? ORDER BY path",
                                  NUMBER(store->folder), TEXT(glob)));
}

void snax_baseline_set_match(snax_store *store, const char *glob, const char *path, bool matches)
{
    if (matches)
        EXECUTE(store->sql, "INSERT OR IGNORE INTO matches VALUES (?, ?, ?)", NUMBER(store->folder), TEXT(glob),
                TEXT(path));
    else
        EXECUTE(store->sql, "DELETE FROM matches WHERE folder = ? AND glob = ? AND path = ?", NUMBER(store->folder),
                TEXT(glob), TEXT(path));
}

bool snax_baseline_has_stems(snax_store *store)
{
    return ONE_NUMBER(store->sql, "SELECT EXISTS (SELECT 1 FROM stems WHERE folder = ?)", NUMBER(store->folder));
}

void snax_baseline_set_stem(snax_store *store, const char *stem, const char *path, bool exists)
{
    if (exists)
        EXECUTE(store->sql, "INSERT OR IGNORE INTO stems VALUES (?, ?, ?)", NUMBER(store->folder), TEXT(stem),
                TEXT(path));
    else
        EXECUTE(store->sql, "DELETE FROM stems WHERE folder = ? AND stem = ? AND path = ?", NUMBER(store->folder),
                TEXT(stem), TEXT(path));
}

snax_strings snax_baseline_stems_from(snax_arena *arena, snax_store *store, const char *start)
{
    const char *end = snax_arena_format(arena, "%s\xff", start); /* a byte that UTF-8 lacks */
    return snax_sql_strings(arena, store->sql,
                            QUERY(store->sql, "SELECT path FROM stems WHERE folder = ? AND stem >= ? AND stem < ?",
                                  NUMBER(store->folder), TEXT(start), TEXT(end)));
}

snax_strings snax_baseline_namesakes(snax_arena *arena, snax_store *store, const char *stem)
{
    return snax_sql_strings(arena, store->sql,
                            QUERY(store->sql, "SELECT path FROM stems WHERE folder = ? AND stem = ? ORDER BY path",
                                  NUMBER(store->folder), TEXT(stem)));
}
