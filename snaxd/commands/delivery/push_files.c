/* A large file's list is sent only once its chunks have arrived and its hash is known to be right. So a list in the
 * store stands for all of its file, and the list of the file's former version names chunks that need not be asked
 * about. */
#include "commands/delivery/push_files.h"

#include "lib/files.h"
#include "lib/map.h"
#include "lib/snapshot/chunks.h"
#include "store/snapshots/contents.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Large files go in batches, so that a distant store is waited for a few times a batch, not a file. */
enum { BATCH_FILES = 256, BATCH_BYTES = 256 << 20 };

typedef struct {
    snax_file_change change;
    snax_bytes stored, former; /* the store's lists, of this and of the file before it */
    snax_buffer list;          /* to be sent */
} large_file;

typedef struct {
    const snax_push *push;
    SNAX_ARRAY(large_file) batch;
    uint64_t batch_bytes;
    snax_arena batch_arena;
    size_t done, total;
} sending;

typedef struct {
    const sending *sending;
    large_file *file;
    int fd;
    snax_chunks known; /* sorted by hash */
} cutting;

void snax_push_offer(const snax_push *push, snax_stored_name name, snax_bytes bytes)
{
    snax_uploader_offer(push->uploader, name, bytes, push->full ? SNAX_UPLOAD_BY_CONTENT : SNAX_UPLOAD_BY_SIZE);
}

static int explain_loss(const snax_snapshot_file *file, snax_error *error)
{
    return snax_error_set(error, "damaged",
                          "%s: the snapshot's copy of it is missing or damaged, so nothing was published; run `snax "
                          "verify --repair`, and push again",
                          file->path);
}

static int open_kept(const snax_kept_content *kept)
{
    return kept->file ? open(kept->file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
}

static int send_whole(const snax_push *push, const snax_snapshot_file *file, snax_error *error)
{
    snax_arena scratch = {0};
    snax_buffer read = {0};
    snax_kept_content kept = {0};
    bool found = snax_contents_find(&kept, &scratch, push->snapshots, &file->content.hash);
    int fd = open_kept(&kept);
    if (kept.file) {
        found = snax_read_all(&read, fd, file->content.size) == 0;
        kept.bytes = snax_buffer_bytes(&read);
    }
    snax_hash hash = found ? snax_hash_bytes(kept.bytes.data, kept.bytes.len) : (snax_hash){{0}};
    int rc = snax_hash_equal(&hash, &file->content.hash) ? 0 : explain_loss(file, error);
    if (rc == 0)
        snax_push_offer(push, snax_stored_object(&hash), kept.bytes);
    snax_close(fd);
    snax_buffer_free(&read);
    snax_arena_free(&scratch);
    return rc;
}

/* ---- Large files ---- */

static int by_hash(const void *left, const void *right)
{
    return memcmp(&((const snax_chunk *)left)->hash, &((const snax_chunk *)right)->hash, sizeof(snax_hash));
}

static int64_t read_part(void *context, void *out, size_t size, uint64_t offset)
{
    return pread(((cutting *)context)->fd, out, size, (off_t)offset);
}

static bool send_chunk(void *context, const snax_chunk *chunk, snax_bytes bytes)
{
    cutting *self = context;
    const snax_push *push = self->sending->push;
    snax_chunk_put(&self->file->list, chunk);
    if (!self->known.count || !bsearch(chunk, self->known.items, self->known.count, sizeof *chunk, by_hash))
        snax_push_offer(push, snax_stored_object(&chunk->hash), bytes);
    snax_session_progress(push->session, self->sending->done, self->sending->total, self->file->change.after->path);
    return snax_uploader_poll(push->uploader);
}

static bool read_list(snax_chunks *out, snax_arena *arena, snax_bytes list, const snax_snapshot_file *file)
{
    return list.data && snax_chunks_get(out, arena, list, file->content.size) == (int64_t)file->content.size;
}

static int send_chunks(const sending *self, large_file *file, snax_error *error)
{
    const snax_content *content = &file->change.after->content;
    snax_arena scratch = {0};
    snax_kept_content kept = {0};
    snax_chunks unused;
    int rc = 0;
    if (!read_list(&unused, &scratch, file->stored, file->change.after)) {
        snax_contents_find(&kept, &scratch, self->push->snapshots, &content->hash);
        cutting cut = {self, file, open_kept(&kept), .known = {0}};
        snax_hasher *whole = snax_hash_begin();
        if (!read_list(&cut.known, &scratch, file->former, file->change.before))
            cut.known.count = 0;
        SNAX_SORT(cut.known, by_hash);
        snax_chunks_cut(&(snax_cutting){content->size, 0, read_part, send_chunk, &cut, whole});
        snax_hash hash = snax_hash_finish(whole);
        snax_close(cut.fd);
        if (!snax_uploader_poll(self->push->uploader))
            rc = snax_uploader_wait(self->push->uploader, error);
        else if (!snax_hash_equal(&hash, &content->hash))
            rc = explain_loss(file->change.after, error);
    }
    snax_arena_free(&scratch);
    return rc;
}

static bool is_large(const snax_snapshot_file *file)
{
    return file && file->content.size > SNAX_LARGEST_WHOLE_FILE;
}

static void fetch_list(snax_bytes *out, sending *self, const snax_snapshot_file *file)
{
    if (!self->push->full && is_large(file))
        snax_uploader_fetch(out, &self->batch_arena, self->push->uploader, snax_stored_chunks(&file->content.hash),
                            snax_chunks_longest_list(file->content.size), true);
}

static int send_batch(sending *self, snax_error *error)
{
    const snax_push *push = self->push;
    SNAX_EACH (file, self->batch) {
        fetch_list(&file->stored, self, file->change.after);
        fetch_list(&file->former, self, file->change.before);
    }
    int rc = snax_uploader_wait(push->uploader, error);
    for (size_t i = 0; i < self->batch.count && rc == 0; i++, self->done++)
        rc = send_chunks(self, &self->batch.items[i], error);
    if (rc == 0)
        rc = snax_uploader_wait(push->uploader, error);
    SNAX_EACH (file, self->batch) {
        if (rc == 0 && file->list.len)
            snax_uploader_offer(push->uploader, snax_stored_chunks(&file->change.after->content.hash),
                                snax_buffer_bytes(&file->list), SNAX_UPLOAD_BY_CONTENT);
        snax_buffer_free(&file->list);
    }
    self->batch.count = self->batch_bytes = 0;
    snax_arena_free(&self->batch_arena);
    return rc;
}

static int add_to_batch(sending *self, const snax_file_change *change, snax_error *error)
{
    SNAX_PUSH(&self->push->session->arena, self->batch, (large_file){.change = *change});
    self->batch_bytes += change->after->content.size;
    return self->batch.count < BATCH_FILES && self->batch_bytes < BATCH_BYTES ? 0 : send_batch(self, error);
}

/* Those with content that no other has, before or after: a copied or moved file costs nothing. */
static snax_file_changes with_new_content(snax_arena *arena, const snax_file_changes *changes)
{
    snax_map seen = {0};
    snax_file_changes fresh = {0};
    SNAX_EACH (change, *changes)
        if (change->before)
            snax_map_add(&seen, snax_hash_hex(&change->before->content.hash).text);
    SNAX_EACH (change, *changes)
        if (change->after && snax_map_add(&seen, snax_hash_hex(&change->after->content.hash).text))
            SNAX_PUSH(arena, fresh, *change);
    snax_map_free(&seen);
    return fresh;
}

int snax_push_files(const snax_push *push, const snax_file_changes *changes, snax_error *error)
{
    snax_file_changes fresh = with_new_content(&push->session->arena, changes);
    sending self = {push, .total = fresh.count};
    int rc = 0;
    for (size_t i = 0; i < fresh.count && rc == 0 && snax_uploader_poll(push->uploader); i++) {
        const snax_snapshot_file *file = fresh.items[i].after;
        snax_session_progress(push->session, self.done, self.total, file->path);
        self.done += !is_large(file);
        rc = is_large(file) ? add_to_batch(&self, &fresh.items[i], error) : send_whole(push, file, error);
    }
    return rc < 0 || send_batch(&self, error) < 0 ? -1 : snax_uploader_wait(push->uploader, error);
}
