#include "pull/folder/stage.h"

#include "lib/files.h"
#include "lib/snapshot/chunks.h"
#include "pull/folder/disk.h"
#include "pull/folder/large.h"
#include "pull/source/request.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_IN_ONE_LANE = 16 << 20 };

typedef SNAX_ARRAY(pull_step *) step_list;

typedef struct {
    pull_plan *plan;
    pull_source *source;
    pull_progress *on_progress;
    atomic_ullong done;
    uint64_t total;
    step_list steps;            /* that are being worked on */
    SNAX_ARRAY(size_t) batches; /* where each starts among them, and then their end */
    bool has_all_lanes;
} staging;

static void count_bytes(void *context, uint64_t bytes, unsigned lane)
{
    staging *self = context;
    uint64_t done = atomic_fetch_add(&self->done, bytes) + bytes;
    if (lane == 0)
        self->on_progress(done < self->total ? done : self->total, self->total); /* a large file may be tried twice */
}

/* ---- What is here already ---- */

static bool is_of_use(void *context, const char *staged)
{
    const pull_steps *steps = context;
    const char *path = staged + strlen(PULL_STAGING);
    path += *path == '/';
    pull_step *step =
        steps->count ? bsearch(&path, steps->items, steps->count, sizeof *step, snax_compare_strings) : NULL;
    if (step)
        step->was_begun = pull_step_writes(step);
    return step && step->was_begun;
}

/* The slot of a table whose size is a power of two, and which is never full. */
static pull_step **slot_for(const step_list *table, const snax_content *content)
{
    uint64_t words[4];
    memcpy(words, &content->hash, sizeof words);
    for (uint64_t at = words[0] ^ words[1] ^ words[2] ^ words[3];; at++) {
        pull_step **slot = &table->items[at & (table->count - 1)];
        if (!*slot || (snax_hash_equal(&(*slot)->file.content.hash, &content->hash) &&
                       (*slot)->file.content.size == content->size))
            return slot;
    }
}

static void find_copies(const pull_plan *plan)
{
    step_list table = {.count = 1024};
    while (table.count < 2 * plan->steps.count)
        table.count *= 2;
    table.items = snax_arena_alloc(plan->arena, table.count * sizeof(pull_step *));
    SNAX_EACH (step, plan->steps) {
        pull_step **slot = pull_step_writes(step) ? slot_for(&table, &step->file.content) : NULL;
        if (slot && *slot)
            step->twin = *slot;
        else if (slot)
            *slot = step;
    }
    SNAX_EACH (file, plan->record->files) {
        pull_step *step = *slot_for(&table, &file->content);
        if (step && (step->ours != file || step->found == PULL_FOUND_OURS))
            step->copy = file->path;
    }
}

/* The file that a large one replaces, or else the nearest in size of those that go, which may be its old name. */
static void find_similar(const pull_plan *plan)
{
    step_list going = {0};
    SNAX_EACH (step, plan->steps)
        if (pull_step_removes(step) && step->ours->content.size > SNAX_LARGEST_WHOLE_FILE)
            SNAX_PUSH(plan->arena, going, step);
    SNAX_EACH (step, plan->steps) {
        uint64_t size = step->file.content.size;
        uint64_t nearest = size / 4;
        if (step->found == PULL_FOUND_OURS || step->found == PULL_FOUND_THEIRS) {
            step->similar = step->file.path;
            continue;
        }
        for (size_t i = 0; i < going.count && size > SNAX_LARGEST_WHOLE_FILE; i++) {
            uint64_t other = going.items[i]->ours->content.size;
            uint64_t distance = other > size ? other - size : size - other;
            if (distance < nearest) {
                nearest = distance;
                step->similar = going.items[i]->file.path;
            }
        }
    }
}

/* ---- A batch ---- */

typedef struct {
    staging *all;
    unsigned lane;
    snax_folder *folder;
    snax_buffer path;
    step_list lacking;
    SNAX_ARRAY(pull_object) objects;
} batch;

static int create(batch *self, const pull_step *step)
{
    const char *path = pull_step_staged_path(&self->path, step);
    if (step->was_begun) /* it may have the other mode */
        snax_folder_remove(self->folder, path);
    return snax_folder_open_file(self->folder, path,
                                 step->file.content.executable ? SNAX_OPEN_EMPTY_EXECUTABLE : SNAX_OPEN_EMPTY);
}

static bool copy_from(batch *self, pull_step *step, const char *path)
{
    snax_file_status status;
    snax_content copied;
    int from = snax_folder_open_file(self->folder, path, SNAX_OPEN_READ);
    bool may_be = from >= 0 && snax_file_status_of(&status, from) == 0 && status.size == step->file.content.size;
    int to = may_be ? create(self, step) : -1;
    bool is_right =
        to >= 0 && snax_hash_copy(&copied, from, to) == 0 && snax_hash_equal(&copied.hash, &step->file.content.hash);
    step->was_begun = step->was_begun || to >= 0;
    snax_close(from);
    if (!is_right)
        snax_close(to);
    return is_right && pull_step_seal(step, to) == 0;
}

static bool take_from_here(batch *self, pull_step *step)
{
    if (step->was_begun && pull_step_verify_staged(step, self->folder))
        return true;
    snax_buffer room = {0};
    const char *copy = step->twin ? pull_step_staged_path(&room, step->twin) : step->copy;
    bool is_taken = copy && copy_from(self, step, copy);
    snax_buffer_free(&room);
    return is_taken;
}

static int take_file(void *context, size_t index, snax_bytes bytes, snax_error *error)
{
    batch *self = context;
    pull_step *step = self->lacking.items[index];
    snax_hash found = snax_hash_bytes(bytes.data, bytes.len);
    if (!snax_hash_equal(&found, &step->file.content.hash))
        return pull_report_damage(self->all->source, step->file.path, error);
    int fd = create(self, step);
    if (fd < 0 ||
        (snax_write_all(fd, bytes.data, bytes.len) < 0 ? snax_close_after(fd, -1) : pull_step_seal(step, fd)) < 0)
        return pull_disk_fail(self->folder, "write", self->path.data, error);
    count_bytes(self->all, bytes.len, self->lane);
    return 0;
}

static int stage_batch(void *context, size_t item, unsigned lane, snax_error *error)
{
    staging *all = context;
    pull_source *source = all->source;
    batch self = {all, lane, snax_folder_share(all->plan->folder), .path = {0}};
    int rc = 0;
    for (size_t i = all->batches.items[item]; rc == 0 && i < all->batches.items[item + 1]; i++) {
        pull_step *step = all->steps.items[i];
        const snax_content *content = &step->file.content;
        if (take_from_here(&self, step)) {
            count_bytes(all, content->size, lane);
        } else if (content->size > SNAX_LARGEST_WHOLE_FILE) {
            rc = pull_large_file_stage(
                &(pull_large_file){step, self.folder, source, lane, all->has_all_lanes, count_bytes, all}, error);
        } else {
            SNAX_PUSH(NULL, self.lacking, step);
            SNAX_PUSH(NULL, self.objects, (pull_object){content->hash, {content->hash, 0, content->size}});
        }
    }
    if (rc == 0 && self.objects.count)
        rc =
            source->kind->fetch(&source->lines[lane],
                                &(pull_wanted){self.objects.items, self.objects.count, false, take_file, &self}, error);
    free(self.lacking.items);
    free(self.objects.items);
    snax_buffer_free(&self.path);
    snax_folder_close(self.folder);
    return rc;
}

/* ---- All of them ---- */

typedef enum { SIDE_BY_SIDE, ONE_AT_A_TIME, TWINS, ROUNDS } staging_round;

static staging_round round_of(const pull_step *step)
{
    if (step->twin)
        return TWINS;
    return step->file.content.size > LARGEST_IN_ONE_LANE ? ONE_AT_A_TIME : SIDE_BY_SIDE;
}

static int stage_round(staging *self, staging_round which, snax_error *error)
{
    snax_arena *arena = self->plan->arena;
    uint64_t bytes = 0;
    size_t first = 0;
    self->steps.count = self->batches.count = 0;
    SNAX_EACH (step, self->plan->steps) {
        if (!pull_step_writes(step) || round_of(step) != which)
            continue;
        bytes += step->file.content.size;
        if (!self->steps.count || bytes > SNAX_BATCH_BYTES || self->steps.count - first == self->source->kind->batch) {
            first = self->steps.count;
            bytes = step->file.content.size;
            SNAX_PUSH(arena, self->batches, first);
        }
        SNAX_PUSH(arena, self->steps, step);
    }
    SNAX_PUSH(arena, self->batches, self->steps.count);
    self->has_all_lanes = which == ONE_AT_A_TIME;
    return pull_lanes_run(self->has_all_lanes ? 1 : self->source->lanes, self->batches.count - 1, stage_batch, self,
                          error);
}

int pull_stage(pull_plan *plan, pull_source *source, pull_progress *on_progress, snax_error *error)
{
    staging self = {plan, source, on_progress, .total = 0};
    bool writes = false;
    SNAX_EACH (step, plan->steps) {
        writes = writes || pull_step_writes(step);
        self.total += pull_step_writes(step) ? step->file.content.size : 0;
    }
    int rc = pull_disk_clear(plan->folder, PULL_STAGING, is_of_use, &plan->steps, error);
    if (rc < 0 || !writes)
        return rc;
    find_copies(plan);
    find_similar(plan);
    for (staging_round which = 0; rc == 0 && which < ROUNDS; which++)
        rc = stage_round(&self, which, error);
    return rc;
}
