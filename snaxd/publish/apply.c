#include "publish/apply.h"

#include "lib/layout.h"
#include "lib/os/parallel.h"
#include "lib/wire.h"
#include "publish/staging.h"
#include "publish/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    const snax_plan *plan;
    snax_output *output;
    snax_cursor cursor;
    const snax_staged *tree; /* the latest */
    bool tree_has_moved;
} applying;

static int save(snax_output *output, int parent, const char *path, const snax_plan_step *step, snax_error *error)
{
    enum { MAX_COPIES = 100 };
    snax_arena *arena = &output->arena;
    const char *destination = snax_path_join(arena, output->saved, path);
    const char *draft = snax_path_join(arena, snax_path_folder(arena, output->saved), SNAX_SAVING_DRAFT);
    struct stat unused;
    int copy = 1;
    while ((lstat(destination, &unused) == 0 || errno == ENOTDIR) && ++copy < MAX_COPIES)
        destination = snax_arena_format(arena, "%s-%d/%s", output->saved, copy, path);
    if (copy == MAX_COPIES || snax_move_away(parent, snax_path_name(path), destination, draft) < 0)
        return snax_error_from_errno(error, "cannot save %s/%s, which is in the way, as %s", output->path, path,
                                     destination);
    snax_step_warn_of_saving(output, path, step, destination);
    return 0;
}

/* Saves what is at the step's path unless it is SNAX's own, unedited. Looked at now, as a build can take long. */
static int save_if_foreign(snax_output *output, int parent, const snax_plan_step *step, snax_error *error)
{
    struct stat status;
    if (fstatat(parent, snax_path_name(step->file.path), &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? 0
                               : snax_error_from_errno(error, "cannot look at %s/%s", output->path, step->file.path);
    snax_stamp stamp = snax_stamp_of(&status);
    snax_output_file before = step->before && !step->before->borrowed ? *step->before : (snax_output_file){0};
    if (snax_stamp_matches(&stamp, &before.stamp))
        return 0;
    snax_probe probe = {.path = step->file.path};
    snax_probe_all(&probe, 1, output->fd);
    if (probe.found == SNAX_PROBE_FILE && snax_hash_equal(&probe.content.hash, &before.content.hash))
        return 0;
    return save(output, parent, step->file.path, step, error);
}

static int remove_file(snax_output *output, snax_cursor *cursor, const snax_plan_step *step, snax_error *error)
{
    int parent = step->listed ? snax_cursor_enter(cursor, step->file.path, false) : -1;
    if (parent >= 0 && save_if_foreign(output, parent, step, error) < 0)
        return -1;
    bool gone = !step->listed || (parent >= 0 && unlinkat(parent, snax_path_name(step->file.path), 0) == 0) ||
                snax_errno_means_absent();
    if (!gone || snax_cursor_prune(cursor, step->file.path) < 0)
        return snax_error_from_errno(error, "cannot remove %s/%s", output->path, step->file.path);
    return 0;
}

/* Before the store and the manifest forget them: a file that came back after a power cut would stay for ever. */
static int sync_removals(const snax_plan *plan, const snax_output *output, snax_cursor *cursor, snax_error *error)
{
    snax_map synced = {0};
    int rc = 0;
    SNAX_EACH (step, plan->steps)
        if (rc == 0 && step->action == SNAX_STEP_REMOVE && step->listed &&
            snax_map_add(&synced, snax_path_folder(&synced.arena, step->file.path)) &&
            snax_cursor_sync(cursor, step->file.path) < 0)
            rc = snax_error_from_errno(error, "cannot remove %s/%s", output->path, step->file.path);
    snax_map_free(&synced);
    return rc;
}

/* A new file that outlasted a power cut, when its line did not, would be taken for someone else's. */
static int sync_new_names(const snax_plan *plan, const snax_output *output, snax_error *error)
{
    bool any = false;
    SNAX_EACH (step, plan->steps)
        any = any || (step->action == SNAX_STEP_WRITE && !step->listed);
    if (any && fdatasync(output->manifest.fd) < 0)
        return snax_error_from_errno(error, "cannot write %s/%s", output->path, SNAX_MANIFEST_FILE);
    return 0;
}

static int make_parent(int *out, snax_output *output, snax_cursor *cursor, const char *path, snax_error *error)
{
    *out = snax_cursor_enter(cursor, path, true);
    if (*out < 0 && errno == ENOTDIR) {
        const char *obstacle = snax_arena_copy(&output->arena, path, cursor->length);
        if (save(output, snax_cursor_enter(cursor, obstacle, false), obstacle, NULL, error) < 0)
            return -1;
        *out = snax_cursor_enter(cursor, path, true);
    }
    return *out < 0 ? snax_error_from_errno(error, "cannot make the folder of %s/%s", output->path, path) : 0;
}

/* Whether the step's file has come to its place with its tree. If something is there after all, each goes alone. */
static bool move_tree(applying *self, const snax_plan_step *step)
{
    const snax_staged *staged = &step->staged;
    if (!staged->tree_length)
        return false;
    if (!self->tree || self->tree->number != staged->number) {
        snax_arena scratch = {0};
        snax_staged_name name;
        const char *top = snax_arena_copy(&scratch, step->file.path, staged->tree_length);
        int parent = snax_cursor_enter(&self->cursor, top, true);
        self->tree = staged;
        self->tree_has_moved = parent >= 0 && renameat(self->output->fd, snax_name_staged(&name, step, true), parent,
                                                       snax_path_name(top)) == 0;
        snax_arena_free(&scratch);
    }
    return self->tree_has_moved;
}

/* *stamp stays unknown if someone has written to the file already. */
static int move_file(snax_stamp *stamp, int top, int parent, const snax_plan_step *step)
{
    const char *name = snax_path_name(step->file.path);
    snax_staged_name staged;
    struct stat status = {0};
    if (renameat(top, snax_name_staged(&staged, step, false), parent, name) < 0)
        return -1;
    fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW); /* a rename changes the stamp */
    snax_stamp moved = snax_stamp_of(&status);
    *stamp = snax_stamp_is_same_write(&moved, &step->staged.stamp) ? moved : (snax_stamp){0};
    return 0;
}

/* Replacing a file waits for the disk, so the plain cases go on all cores. Any other is left to write_file. */
static void replace_slice(void *context, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const applying *self = context;
    snax_cursor cursor = {.top = self->output->fd, .fd = -1};
    for (snax_plan_step *step = self->plan->steps.items + first; step < self->plan->steps.items + end; step++) {
        struct stat status;
        bool is_plain = step->action == SNAX_STEP_WRITE && step->listed && !step->before->borrowed;
        int parent = is_plain ? snax_cursor_enter(&cursor, step->file.path, false) : -1;
        if (parent < 0 || fstatat(parent, snax_path_name(step->file.path), &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        snax_stamp stamp = snax_stamp_of(&status);
        step->moved =
            snax_stamp_matches(&stamp, &step->before->stamp) && move_file(&stamp, cursor.top, parent, step) == 0;
        if (step->moved)
            step->staged.stamp = stamp;
    }
    snax_cursor_close(&cursor);
}

static int write_file(snax_stamp *stamp, applying *self, const snax_plan_step *step, snax_error *error)
{
    if (step->moved || move_tree(self, step)) {
        *stamp = step->staged.stamp;
        return 0;
    }
    snax_output *output = self->output;
    int parent;
    if (make_parent(&parent, output, &self->cursor, step->file.path, error) < 0 ||
        save_if_foreign(output, parent, step, error) < 0)
        return -1;
    if (move_file(stamp, output->fd, parent, step) < 0)
        return snax_error_from_errno(error, "cannot write %s/%s", output->path, step->file.path);
    return 0;
}

static void remember_change(snax_buffer *changes, const snax_plan_step *step)
{
    enum { MOST_KEPT = 16 << 20 }; /* bytes: about 100,000 files */
    if (step->action == SNAX_STEP_KEEP || changes->len > MOST_KEPT)
        return;
    snax_put_text(changes, step->file.path);
    snax_put_content(changes, step->before ? &step->before->content : &(snax_content){0});
    snax_put_number(changes, step->before != NULL);
    snax_put_content(changes, &step->file.content);
    snax_put_number(changes, step->action == SNAX_STEP_WRITE);
}

void snax_apply_recall_changes(snax_output *output)
{
    snax_reader reader = {.rest = snax_buffer_bytes(output->changes)};
    while (reader.rest.len > 0 && !reader.broken) {
        const char *path = snax_get_text(&reader);
        snax_content before = snax_get_content(&reader);
        bool was_there = snax_get_number(&reader);
        snax_content after = snax_get_content(&reader);
        bool is_there = snax_get_number(&reader);
        snax_history_add_change(output->store, path, was_there ? &before : NULL, is_there ? &after : NULL);
    }
}

static int carry_out(applying *self, const snax_plan_step *step, snax_error *error)
{
    snax_output *output = self->output;
    snax_stamp stamp = {0};
    if (step->action == SNAX_STEP_REMOVE && remove_file(output, &self->cursor, step, error) < 0)
        return -1;
    if (step->action == SNAX_STEP_WRITE && write_file(&stamp, self, step, error) < 0)
        return -1;
    output->written += step->action == SNAX_STEP_WRITE;
    snax_step_record(output, step, &stamp);
    remember_change(output->changes, step);
    return 0;
}

static int note_steps(const snax_plan *plan, snax_output *output, bool removals, snax_error *error)
{
    enum { AT_ONCE = 1 << 20 }; /* bytes */
    snax_buffer lines = {0};
    int64_t count = 0;
    int64_t dead = 0;
    int rc = snax_store_check(output->store, error);
    SNAX_EACH (step, plan->steps) {
        const snax_claimed_file *file = &step->file;
        if ((step->action == SNAX_STEP_REMOVE) != removals || rc < 0)
            continue;
        if (removals)
            snax_manifest_add_removal(&lines, file->path);
        else
            snax_manifest_add_file(&lines, file->path, &file->content, file->node, file->name,
                                   step->action == SNAX_STEP_KEEP && step->before->borrowed);
        count++;
        dead += removals + step->listed;
        if (lines.len >= AT_ONCE) {
            rc = output->kind->append_manifest(output, &lines, count, dead, error);
            snax_buffer_resize(&lines, 0);
            count = dead = 0;
        }
    }
    if (rc == 0)
        rc = output->kind->append_manifest(output, &lines, count, dead, error);
    snax_buffer_free(&lines);
    return rc;
}

int snax_apply(snax_output *output, const snax_plan *plan, snax_error *error)
{
    enum { SLICE = 32 };
    applying self = {.plan = plan, .output = output, .cursor = {.top = output->fd, .fd = -1}};
    int rc = note_steps(plan, output, false, error);
    if (rc == 0)
        rc = sync_new_names(plan, output, error);
    /* Removals first: they may free a name for a folder, or for another spelling. */
    SNAX_EACH (step, plan->steps)
        if (rc == 0 && step->action == SNAX_STEP_REMOVE)
            rc = carry_out(&self, step, error);
    if (rc == 0)
        snax_parallel(plan->steps.count, SLICE, replace_slice, &self);
    SNAX_EACH (step, plan->steps)
        if (step->action != SNAX_STEP_REMOVE && (rc == 0 || step->moved) && carry_out(&self, step, error) < 0)
            rc = -1;
    if (rc == 0)
        rc = sync_removals(plan, output, &self.cursor, error);
    snax_cursor_close(&self.cursor);
    if (rc == 0)
        rc = note_steps(plan, output, true, error);
    for (size_t i = 0; rc < 0 && i < plan->steps.count; i++)
        snax_outputs_add_unpublished(output->store, plan->steps.items[i].file.path);
    return rc;
}
