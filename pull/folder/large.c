/* The file is written in batches, roughly from front to back, and read back and hashed as far as it is whole. So its
 * verification takes no time of its own. */
#include "pull/folder/large.h"

#include "lib/files.h"
#include "lib/os/program.h"
#include "lib/snapshot/chunks.h"
#include "lib/snapshot/packing.h"
#include "pull/folder/disk.h"
#include "pull/source/request.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HASHED_AT_ONCE = 128 << 10, HASHED_IN_ONE_TURN = 16 << 20 };

/* All the chunks of the file that have the same bytes. */
typedef struct {
    const snax_chunk *chunks; /* in order */
    size_t count;
    const snax_chunk *similar; /* the same in the similar file, or NULL */
} piece;

typedef struct {
    size_t first;    /* among the pieces */
    uint64_t offset; /* neither this batch nor a later one writes before it */
    atomic_bool is_done;
} batch_start;

typedef struct {
    const pull_large_file *large;
    const snax_content *content;
    snax_buffer path;
    int fd, similar_fd;
    snax_arena arena;
    snax_chunks chunks, similar_chunks;
    atomic_bool has_no_list;
    SNAX_ARRAY(piece) pieces;
    SNAX_ARRAY(batch_start) batches; /* and then their end */

    atomic_bool is_hashing; /* the lane that sets this has the rest */
    snax_hasher *hasher;
    uint64_t hashed;
    size_t next_undone;
    unsigned char *room;
} assembly;

static int write_at(const assembly *self, snax_bytes bytes, uint64_t offset, unsigned lane, snax_error *error)
{
    if (pull_disk_write_at(self->fd, bytes, offset) < 0)
        return pull_disk_fail(self->large->folder, "write", self->path.data, error);
    self->large->on_written(self->large->context, bytes.len, lane);
    return 0;
}

static int write_piece(const assembly *self, const piece *each, snax_bytes bytes, unsigned lane, snax_error *error)
{
    for (size_t i = 0; i < each->count; i++)
        if (write_at(self, bytes, each->chunks[i].offset, lane, error) < 0)
            return -1;
    return 0;
}

static int run(assembly *self, size_t count, pull_lane_work *work, snax_error *error)
{
    return pull_lanes_run(self->large->has_all_lanes ? self->large->source->lanes : 1, count, work, self, error);
}

static void hash_until(assembly *self, uint64_t end)
{
    for (size_t size; self->hashed < end && !snax_is_interrupted(); self->hashed += size) {
        size = end - self->hashed < HASHED_AT_ONCE ? (size_t)(end - self->hashed) : HASHED_AT_ONCE;
        if (!pull_disk_read_at(self->fd, self->room, size, self->hashed))
            return;
        snax_hash_add(self->hasher, self->room, size);
    }
}

static int end_batch(assembly *self, size_t item, int rc)
{
    self->batches.items[item].is_done = rc == 0;
    if (rc < 0 || atomic_exchange(&self->is_hashing, true))
        return rc;
    while (self->batches.items[self->next_undone].is_done)
        self->next_undone++;
    uint64_t whole = self->batches.items[self->next_undone].offset;
    hash_until(self, whole - self->hashed < HASHED_IN_ONE_TURN ? whole : self->hashed + HASHED_IN_ONE_TURN);
    self->is_hashing = false;
    return 0;
}

typedef struct {
    assembly *all;
    unsigned lane;
    pull_object *objects;
    piece *pieces;
} batch;

static int fetch(batch *self, size_t count, int (*on_object)(void *, size_t, snax_bytes, snax_error *),
                 snax_error *error)
{
    pull_source *source = self->all->large->source;
    return source->kind->fetch(&source->lines[self->lane], &(pull_wanted){self->objects, count, false, on_object, self},
                               error);
}

/* ---- With nothing to start from, a daemon need not cut the file ---- */

static int take_range(void *context, size_t index, snax_bytes bytes, snax_error *error)
{
    const batch *self = context;
    return write_at(self->all, bytes, self->objects[index].range.offset, self->lane, error);
}

static int fetch_ranges(void *context, size_t item, unsigned lane, snax_error *error)
{
    assembly *all = context;
    pull_object objects[SNAX_BATCH_BYTES / SNAX_PACKED_FRAME];
    size_t count = 0;
    for (uint64_t at = (uint64_t)item * SNAX_BATCH_BYTES; at < all->content->size && count < SNAX_COUNT(objects);
         at += SNAX_PACKED_FRAME) {
        uint64_t left = all->content->size - at;
        objects[count++] =
            (pull_object){.range = {all->content->hash, at, left < SNAX_PACKED_FRAME ? left : SNAX_PACKED_FRAME}};
    }
    return end_batch(all, item, fetch(&(batch){all, all->large->lane + lane, objects, NULL}, count, take_range, error));
}

/* ---- By chunks ---- */

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_hashes(const void *left, const void *right)
{
    return memcmp(&((const snax_chunk *)left)->hash, &((const snax_chunk *)right)->hash, sizeof(snax_hash));
}

static int compare_chunks(const void *left, const void *right)
{
    int order = compare_hashes(left, right);
    return order ? order : compare_numbers(((const snax_chunk *)left)->offset, ((const snax_chunk *)right)->offset);
}

/* Those that must be fetched come first. */
static int compare_pieces(const void *left, const void *right)
{
    const piece *a = left;
    const piece *b = right;
    return !a->similar != !b->similar ? compare_numbers(!b->similar, !a->similar)
                                      : compare_numbers(a->chunks->offset, b->chunks->offset);
}

static bool has_hash(snax_bytes bytes, const snax_hash *hash)
{
    snax_hash found = snax_hash_bytes(bytes.data, bytes.len);
    return snax_hash_equal(&found, hash);
}

static void drop_staged(assembly *self, snax_chunks *chunks)
{
    snax_buffer room = {0};
    size_t lacking = 0;
    SNAX_EACH (chunk, *chunks) {
        unsigned char *bytes = (unsigned char *)snax_buffer_reserve(&room, chunk->size);
        if (!snax_is_interrupted() && pull_disk_read_at(self->fd, bytes, chunk->size, chunk->offset) &&
            has_hash((snax_bytes){bytes, chunk->size}, &chunk->hash))
            self->large->on_written(self->large->context, chunk->size, self->large->lane);
        else
            chunks->items[lacking++] = *chunk;
    }
    chunks->count = lacking;
    snax_buffer_free(&room);
}

static int64_t read_similar(void *context, void *out, size_t size, uint64_t offset)
{
    return pread(((assembly *)context)->similar_fd, out, size, (off_t)offset);
}

static bool add_similar(void *context, const snax_chunk *chunk, snax_bytes bytes)
{
    (void)bytes;
    assembly *self = context;
    SNAX_PUSH(NULL, self->similar_chunks, *chunk);
    return !self->has_no_list && !snax_is_interrupted();
}

/* The source lists the file's chunks while the similar file is cut here. */
static int list_either(void *context, size_t item, unsigned lane, snax_error *error)
{
    (void)lane;
    assembly *self = context;
    const pull_large_file *large = self->large;
    pull_line *line = &large->source->lines[large->lane];
    if (item == 1) { /* what cannot be read of it is fetched */
        snax_chunks_cut(&(snax_cutting){self->content->size, 0, read_similar, add_similar, self, NULL});
        SNAX_SORT(self->similar_chunks, compare_chunks);
        return 0;
    }
    int rc = large->source->kind->list_chunks(line, self->content, error);
    if (rc == 0 && snax_chunks_get(&self->chunks, &self->arena, snax_buffer_bytes(&line->unpacked),
                                   self->content->size) != (int64_t)self->content->size)
        rc = pull_report_damage(large->source, large->step->file.path, error);
    self->has_no_list = rc < 0;
    return rc;
}

static void list_pieces(assembly *self)
{
    const snax_chunks *similar = &self->similar_chunks;
    if (self->large->step->was_begun)
        drop_staged(self, &self->chunks);
    SNAX_SORT(self->chunks, compare_chunks);
    SNAX_EACH (chunk, self->chunks) {
        const snax_chunk *same =
            similar->count ? bsearch(chunk, similar->items, similar->count, sizeof *chunk, compare_hashes) : NULL;
        if (chunk > self->chunks.items && snax_hash_equal(&chunk->hash, &chunk[-1].hash))
            self->pieces.items[self->pieces.count - 1].count++;
        else
            SNAX_PUSH(&self->arena, self->pieces, (piece){chunk, 1, same});
    }
    SNAX_SORT(self->pieces, compare_pieces);
}

static int take_piece(void *context, size_t index, snax_bytes bytes, snax_error *error)
{
    const batch *self = context;
    const pull_large_file *large = self->all->large;
    return has_hash(bytes, &self->pieces[index].chunks->hash)
               ? write_piece(self->all, &self->pieces[index], bytes, self->lane, error)
               : pull_report_damage(large->source, large->step->file.path, error);
}

static int fetch_pieces(batch *self, size_t count, snax_error *error)
{
    self->objects = snax_alloc(count * sizeof(pull_object));
    for (size_t i = 0; i < count; i++) {
        const snax_chunk *chunk = self->pieces[i].chunks;
        self->objects[i] = (pull_object){chunk->hash, {self->all->content->hash, chunk->offset, chunk->size}};
    }
    int rc = fetch(self, count, take_piece, error);
    free(self->objects);
    return rc;
}

/* If the similar file has changed since it was cut, the hash of the whole shows that. */
static int copy_pieces(const batch *self, size_t count, snax_error *error)
{
    snax_buffer room = {0};
    int rc = 0;
    for (const piece *each = self->pieces; each < self->pieces + count && rc == 0; each++) {
        size_t size = each->chunks->size;
        unsigned char *bytes = (unsigned char *)snax_buffer_reserve(&room, size);
        if (pull_disk_read_at(self->all->similar_fd, bytes, size, each->similar->offset))
            rc = write_piece(self->all, each, (snax_bytes){bytes, size}, self->lane, error);
    }
    snax_buffer_free(&room);
    return rc;
}

static int get_pieces(void *context, size_t item, unsigned lane, snax_error *error)
{
    assembly *all = context;
    size_t count = all->batches.items[item + 1].first - all->batches.items[item].first;
    batch self = {all, all->large->lane + lane, NULL, all->pieces.items + all->batches.items[item].first};
    return end_batch(all, item,
                     self.pieces->similar ? copy_pieces(&self, count, error) : fetch_pieces(&self, count, error));
}

static void start_batch(assembly *self, size_t first, uint64_t offset)
{
    SNAX_PUSH(&self->arena, self->batches, (batch_start){first, offset, false});
}

static void batch_pieces(assembly *self)
{
    const piece *pieces = self->pieces.items;
    uint64_t bytes = 0;
    for (size_t i = 0, first = 0; i < self->pieces.count; i++) {
        bytes += pieces[i].chunks->size;
        if (!i || bytes > SNAX_BATCH_BYTES || i - first == self->large->source->kind->batch ||
            !pieces[i].similar != !pieces[first].similar) {
            start_batch(self, i, pieces[i].chunks->offset);
            first = i;
            bytes = pieces[i].chunks->size;
        }
    }
    for (size_t i = self->batches.count; i-- > 1;)
        if (self->batches.items[i].offset < self->batches.items[i - 1].offset)
            self->batches.items[i - 1].offset = self->batches.items[i].offset;
}

static int assemble(assembly *self, snax_error *error)
{
    const pull_large_file *large = self->large;
    bool by_ranges = self->similar_fd < 0 && !large->step->was_begun && large->source->kind->has_ranges;
    if (by_ranges) {
        for (uint64_t at = 0; at < self->content->size; at += SNAX_BATCH_BYTES)
            start_batch(self, 0, at);
    } else if (run(self, self->similar_fd < 0 ? 1 : 2, list_either, error) < 0) {
        return -1;
    } else {
        list_pieces(self);
        batch_pieces(self);
    }
    start_batch(self, self->pieces.count, self->content->size);
    if (run(self, self->batches.count - 1, by_ranges ? fetch_ranges : get_pieces, error) < 0)
        return -1;
    if (ftruncate(self->fd, (off_t)self->content->size) < 0)
        return pull_disk_fail(large->folder, "write", self->path.data, error);
    hash_until(self, self->content->size);
    return pull_check_interruption(error);
}

/* 1 if the result is not the file. */
static int try_to_stage(const pull_large_file *large, snax_error *error)
{
    pull_step *step = large->step;
    assembly self = {large, &step->file.content, .hasher = snax_hash_begin(),
                     .room = snax_realloc(NULL, HASHED_AT_ONCE)};
    const char *path = pull_step_staged_path(&self.path, step);
    self.similar_fd = step->similar ? snax_folder_open_file(large->folder, step->similar, SNAX_OPEN_READ) : -1;
    self.fd = snax_folder_open_file(large->folder, path, step->was_begun ? SNAX_OPEN_UPDATE : SNAX_OPEN_EMPTY);
    int rc = self.fd < 0 ? pull_disk_fail(large->folder, "write", path, error) : assemble(&self, error);
    snax_hash found = snax_hash_finish(self.hasher);
    if (rc == 0 && (self.hashed != self.content->size || !snax_hash_equal(&found, &self.content->hash)))
        rc = 1;
    if (rc != 0)
        snax_close(self.fd);
    else if (pull_step_seal_in_mode(step, self.fd) < 0)
        rc = pull_disk_fail(large->folder, "write", path, error);
    snax_close(self.similar_fd);
    free(self.room);
    free(self.similar_chunks.items);
    snax_buffer_free(&self.path);
    snax_arena_free(&self.arena);
    return rc;
}

int pull_large_file_stage(const pull_large_file *large, snax_error *error)
{
    pull_step *step = large->step;
    int rc = try_to_stage(large, error);
    if (rc == 1 && step->similar) { /* keeps the chunks that are right, and fetches the rest */
        step->similar = NULL;
        step->was_begun = true;
        rc = try_to_stage(large, error);
    }
    return rc == 1 ? pull_report_damage(large->source, step->file.path, error) : rc;
}
