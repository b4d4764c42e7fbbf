#include "store/snapshots/contents.h"

#include "lib/files.h"
#include "lib/integrity/check.h"
#include "lib/os/parallel.h"
#include "lib/path.h"
#include "store/snapshots/index.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool snax_contents_find(snax_kept_content *out, snax_arena *arena, snax_snapshots *snapshots, const snax_hash *hash)
{
    bool found = false;
    sqlite3_stmt *rows = QUERY(snapshots->sql, "SELECT size, data FROM contents WHERE hash = ?", OBJECT(hash));
    for (; snax_sql_next(snapshots->sql, rows); found = true) {
        *out = (snax_kept_content){.size = (uint64_t)snax_column_number(rows, 0)};
        if (out->size > SNAX_SMALL_CONTENT)
            out->file = snax_object_path(arena, snapshots->objects, hash);
        else
            out->bytes = snax_column_bytes(arena, rows, 1);
    }
    return found;
}

void snax_contents_read_once(snax_snapshots *snapshots)
{
    EXECUTE(snapshots->sql, "PRAGMA cache_size = 64", NONE);
}

bool snax_contents_have(snax_snapshots *snapshots, const snax_hash *hash)
{
    snax_arena scratch = {0};
    int64_t size = ONE_NUMBER(snapshots->sql, "SELECT size + 1 FROM contents WHERE hash = ?", OBJECT(hash)) - 1;
    bool has =
        size > SNAX_SMALL_CONTENT ? access(snax_object_path(&scratch, snapshots->objects, hash), F_OK) == 0 : size >= 0;
    snax_arena_free(&scratch);
    return has;
}

/* Someone may have put a pipe in its place. */
static int open_plain(const char *file)
{
    return open(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

static bool read_small(snax_new_content *item, int from)
{
    if (read(from, item->bytes, item->content.size) != (ssize_t)item->content.size)
        return false;
    snax_hash found = snax_hash_bytes(item->bytes, item->content.size);
    return snax_hash_equal(&found, &item->content.hash);
}

/* Copies it to `draft` unless that is NULL. */
static bool read_large(snax_new_content *item, int from, const char *draft)
{
    snax_content found = {0};
    int to = draft ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444) : -1;
    int rc = draft && to < 0 ? SNAX_COPY_WRITE_FAILED : snax_checked_copy(&found, &item->content, from, to);
    if (rc == SNAX_COPY_WRITE_FAILED)
        item->write_error = errno;
    if (to >= 0 && close(to) < 0 && rc == 0)
        item->write_error = errno;
    return rc == 0 && !item->write_error && snax_hash_equal(&found.hash, &item->content.hash);
}

/* What is there already is not in the database, so nothing is known of it. */
static int put_in_place(const snax_snapshots *snapshots, const snax_hash *hash, const char *file, bool moves)
{
    snax_arena scratch = {0};
    const char *place = snax_object_path(&scratch, snapshots->objects, hash);
    int (*put)(const char *, const char *) = moves ? rename : link;
    int rc = put(file, place);
    if (rc < 0 && (errno == EEXIST ? unlink(place) : snax_make_folders(snax_path_folder(&scratch, place))) == 0)
        rc = put(file, place);
    int failure = errno;
    snax_arena_free(&scratch);
    errno = failure;
    return rc;
}

void snax_contents_take(snax_new_content *item, const snax_snapshots *snapshots, const char *file, const char *draft)
{
    int from = open_plain(file);
    if (from < 0)
        return;
    if (item->content.size <= SNAX_SMALL_CONTENT) {
        item->is_taken = read_small(item, from);
    } else if (read_large(item, from, draft)) {
        item->is_taken = put_in_place(snapshots, &item->content.hash, draft ? draft : file, draft != NULL) == 0;
        item->write_error = draft && !item->is_taken ? errno : 0; /* not every file can be linked to */
    }
    if (draft && !item->is_taken)
        unlink(draft);
    close(from);
}

void snax_contents_add(snax_snapshots *snapshots, const snax_new_content *item)
{
    const snax_content *content = &item->content;
    if (EXECUTE(snapshots->sql, "INSERT OR IGNORE INTO contents (hash, size, data) VALUES (?, ?, ?)",
                OBJECT(&content->hash), NUMBER(content->size),
                content->size > SNAX_SMALL_CONTENT ? NONE : BLOB(item->bytes, content->size)))
        snapshots->added += (int64_t)content->size;
}

void snax_contents_add_written(snax_snapshots *snapshots, const snax_content *content, int fd)
{
    unsigned char bytes[SNAX_SMALL_CONTENT];
    if (content->size > sizeof bytes || pread(fd, bytes, content->size, 0) != (ssize_t)content->size)
        return;
    pthread_mutex_lock(&snapshots->adding);
    snax_contents_add(snapshots, &(snax_new_content){*content, .bytes = bytes});
    pthread_mutex_unlock(&snapshots->adding);
}

typedef struct {
    const snax_snapshots *snapshots;
    const snax_monitor *monitor;
    SNAX_ARRAY(snax_new_content) items; /* is_taken: it is sound */
} checking;

static bool is_sound(snax_arena *arena, const snax_snapshots *snapshots, const snax_hash *hash)
{
    int from = open_plain(snax_object_path(arena, snapshots->objects, hash));
    bool sound = from >= 0 && read_large(&(snax_new_content){.content.hash = *hash}, from, NULL);
    snax_close(from);
    return sound;
}

static void check_slice(void *context, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const checking *self = context;
    snax_arena scratch = {0};
    for (snax_new_content *item = self->items.items + first; item < self->items.items + end; item++)
        item->is_taken = (self->monitor && snax_monitor_is_cancelled(self->monitor)) ||
                         is_sound(&scratch, self->snapshots, &item->content.hash);
    snax_arena_free(&scratch);
}

snax_hashes snax_contents_check(snax_arena *arena, snax_snapshots *snapshots, int64_t after,
                                const snax_monitor *monitor)
{
    snax_arena scratch = {0};
    snax_hashes damaged = {0};
    checking self = {snapshots, .monitor = monitor};
    sqlite3_stmt *rows = QUERY(snapshots->sql, "SELECT hash FROM contents WHERE id > ? AND size > ?", NUMBER(after),
                               NUMBER(SNAX_SMALL_CONTENT));
    while (snax_sql_next(snapshots->sql, rows))
        SNAX_PUSH(&scratch, self.items, (snax_new_content){.content.hash = snax_column_hash(rows, 0)});
    snax_parallel(self.items.count, 4, check_slice, &self);
    SNAX_EACH (item, self.items)
        if (!item->is_taken)
            SNAX_PUSH(arena, damaged, item->content.hash);
    snax_arena_free(&scratch);
    return damaged;
}

void snax_contents_discard(snax_snapshots *snapshots, const snax_hashes *hashes)
{
    SNAX_EACH (hash, *hashes)
        EXECUTE(snapshots->sql, "DELETE FROM contents WHERE hash = ?", OBJECT(hash));
    if (hashes->count)
        EXECUTE(snapshots->sql, "UPDATE snapshots SET suspect = 1", NONE);
}

void snax_contents_check_one(snax_snapshots *snapshots, const snax_hash *hash)
{
    snax_arena scratch = {0};
    snax_kept_content kept;
    snax_hashes damaged = {0};
    if (snax_contents_find(&kept, &scratch, snapshots, hash) && kept.file && !is_sound(&scratch, snapshots, hash))
        SNAX_PUSH(&scratch, damaged, *hash);
    snax_contents_discard(snapshots, &damaged);
    snax_arena_free(&scratch);
}

static bool sync_content(snax_snapshots *snapshots, const snax_hash *hash)
{
    snax_arena scratch = {0};
    snax_kept_content kept;
    bool is_there = snax_contents_find(&kept, &scratch, snapshots, hash);
    if (is_there && kept.file) {
        int fd = open_plain(kept.file);
        is_there = fd >= 0 && snax_close_after(fd, fsync(fd)) == 0;
    }
    snax_arena_free(&scratch);
    return is_there;
}

int snax_contents_sync(snax_snapshots *snapshots, const snax_snapshot *snapshot, snax_error *error)
{
    snax_arena scratch = {0};
    snax_snapshot_files files;
    snax_tree_nodes nodes = snax_snapshots_nodes(snapshots);
    int rc = snax_file_tree_list(&files, &scratch, &nodes, &snapshot->root, error);
    for (size_t i = 0; rc == 0 && i < files.count; i++)
        if (!sync_content(snapshots, &files.items[i].content.hash))
            rc = snax_error_set(error, "damaged", "the snapshot of run %lld has lost %s; run `snax verify --repair`",
                                (long long)snapshot->run, files.items[i].path);
    snax_arena_free(&scratch);
    return rc;
}

void snax_contents_check_after_boot(snax_snapshots *snapshots, const char *boot)
{
    if (ONE_NUMBER(snapshots->sql, "SELECT boot = ? FROM totals", TEXT(boot)))
        return;
    snax_arena scratch = {0};
    snax_hashes damaged = snax_contents_check(
        &scratch, snapshots, ONE_NUMBER(snapshots->sql, "SELECT last_checked FROM totals", NONE), NULL);
    snax_contents_discard(snapshots, &damaged);
    EXECUTE(snapshots->sql, "UPDATE totals SET boot = ?, last_checked = (SELECT coalesce(max(id), 0) FROM contents)",
            TEXT(boot));
    snax_arena_free(&scratch);
}
