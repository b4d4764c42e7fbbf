#include "store/state/pending.h"

#include "lib/path.h"
#include "store/db/sql.h"
#include "store/state/edges.h"

#include <string.h>

#define UNITS "units u INDEXED BY open_units "
#define CLAIMS "CROSS JOIN claims c INDEXED BY claims_by_unit ON c.unit = u.id "
#define IS_PENDING "u.folder = ?1 AND u.state <> 0 AND u.state & ?3 AND u.selected >= ?2"
#define IS_READY IS_PENDING " AND NOT u.state & ?4 AND u.id <= ?5"
#define IS_GOOD IS_READY " AND u.result = 0"
#define GOOD_UNITS "(SELECT id FROM " UNITS "WHERE " IS_GOOD ")"

static sqlite3_stmt *query(snax_store *store, bool only_selected, int64_t number, const char *text)
{
    const snax_sql_value values[] = {NUMBER(store->folder), NUMBER(only_selected ? store->run : 0),
                                     NUMBER(SNAX_UNIT_PENDING), NUMBER(SNAX_UNIT_DIRTY), NUMBER(number)};
    return snax_sql_query(store->sql, text, values);
}

static void execute(snax_store *store, bool only_selected, int64_t last, const char *text)
{
    snax_sql_finish(store->sql, query(store, only_selected, last, text));
}

snax_unit_ids snax_pending_units(snax_arena *arena, snax_store *store, bool only_selected)
{
    return snax_units_read_ids(arena, store,
                               query(store, only_selected, 0, "SELECT id FROM " UNITS "WHERE " IS_PENDING));
}

static bool is_claimed_as_file(snax_store *store, const char *folder)
{
    snax_arena scratch = {0};
    while (*folder && !ONE_NUMBER(store->sql, "SELECT 1 FROM claims WHERE folder = ? AND fold = ?",
                                  NUMBER(store->folder), TEXT(folder)))
        folder = snax_path_folder(&scratch, folder);
    bool claimed = *folder != '\0';
    snax_arena_free(&scratch);
    return claimed;
}

/* The rival of a published claim is a new one, and is found from its own side, unless the run leaves that out. */
snax_unit_ids snax_pending_contested(snax_arena *arena, snax_store *store, bool only_selected)
{
    snax_unit_ids ids = {0};
    snax_buffer folder = {0}; /* of the claim before, which is most often this one's too */
    bool is_folder_contested = false;
    sqlite3_stmt *rows =
        query(store, only_selected, 0,
              "SELECT u.id, c.fold, EXISTS (SELECT 1 FROM claims r WHERE r.folder = ?1 AND r.fold = c.fold"
              "  AND (r.unit <> c.unit OR r.desired AND (r.path, r.hash) <> (c.path, c.hash)))"
              " OR EXISTS (SELECT 1 FROM claims r WHERE r.folder = ?1"
              "  AND r.fold > c.fold || '/' AND r.fold < c.fold || '0')"
              " FROM " UNITS CLAIMS "WHERE " IS_PENDING " AND c.desired AND (NOT c.published OR ?2)");
    while (snax_sql_next(store->sql, rows)) {
        const char *fold = snax_column_text(rows, 1);
        const char *slash = strrchr(fold, '/');
        size_t length = slash ? (size_t)(slash - fold) : 0;
        if (length != folder.len || memcmp(snax_buffer_text(&folder), fold, length) != 0) {
            snax_buffer_resize(&folder, 0);
            snax_buffer_add(&folder, fold, length);
            is_folder_contested = is_claimed_as_file(store, snax_buffer_text(&folder));
        }
        int64_t id = snax_column_number(rows, 0);
        if ((is_folder_contested || snax_column_number(rows, 2)) && (!ids.count || ids.items[ids.count - 1] != id))
            SNAX_PUSH(arena, ids, id);
    }
    snax_buffer_free(&folder);
    return ids;
}

int64_t snax_pending_end_of_batch(snax_store *store, bool only_selected, size_t count)
{
    return snax_sql_one_number(store->sql, query(store, only_selected, (int64_t)count - 1,
                                                 "SELECT id FROM " UNITS "WHERE " IS_PENDING
                                                 " AND NOT u.state & ?4 ORDER BY id LIMIT 1 OFFSET ?5"));
}

void snax_pending_promote(snax_strings *paths, snax_arena *arena, snax_store *store, bool only_selected, int64_t last)
{
    snax_arena scratch = {0};
    snax_unit_ids idle = {0}; /* that may desire nothing */
    int64_t desiring = 0;
    sqlite3_stmt *rows = query(store, only_selected, last,
                               "SELECT u.id, c.desired, c.published, c.path FROM " UNITS
                               "LEFT JOIN claims c INDEXED BY claims_by_unit ON c.unit = u.id AND u.result = 0"
                               " WHERE " IS_READY);
    while (snax_sql_next(store->sql, rows)) {
        int64_t id = snax_column_number(rows, 0);
        int64_t desired = snax_column_number(rows, 1);
        if (desired != snax_column_number(rows, 2))
            SNAX_PUSH(arena, *paths, snax_column_copy(arena, rows, 3));
        if (desired)
            desiring = id;
        else if (id != desiring && (!idle.count || idle.items[idle.count - 1] != id))
            SNAX_PUSH(&scratch, idle, id);
    }

    execute(store, only_selected, last,
            "DELETE FROM claims INDEXED BY leftover_claims WHERE folder = ?1 AND desired = 0"
            " AND EXISTS (SELECT 1 FROM units u WHERE u.id = unit AND " IS_GOOD ")");
    /* OR FAIL spares SQLite a journal for one statement. */
    execute(store, only_selected, last,
            "UPDATE OR FAIL claims SET published = 1 WHERE unit IN " GOOD_UNITS " AND NOT published");
    if (snax_edges_exist(store)) {
        execute(store, only_selected, last, "DELETE FROM edges WHERE unit IN " GOOD_UNITS " AND NOT desired");
        execute(store, only_selected, last,
                "UPDATE OR FAIL edges SET published = 1 WHERE unit IN " GOOD_UNITS " AND published <> 1");
    }
    execute(store, only_selected, last,
            "UPDATE OR FAIL units AS u INDEXED BY open_units SET state = state & ~?3 WHERE " IS_READY);
    SNAX_EACH (id, idle)
        snax_unit_drop_if_empty(store, *id);
    snax_arena_free(&scratch);
}
