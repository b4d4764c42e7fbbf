#include "publish/publish.h"

#include "base/parallel.h"
#include "source/snapshot.h"
#include "store/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct snax_staged {
    snax_hash hash; /* zero until it is whole, and again once it is renamed */
    size_t number;
    unsigned lane;
    struct timespec modified;
    bool previewed;
} staged_file;

typedef struct {
    char text[sizeof SNAX_STAGING_FOLDER + 48];
} staged_name;

/* A folder for each thread, as making files in one folder takes turns. */
static staged_name name_of(const staged_file *file)
{
    staged_name name;
    snprintf(name.text, sizeof name.text, SNAX_STAGING_FOLDER "/%u/%zu", file->lane, file->number);
    return name;
}

/* Someone else's file may be where one of ours is new. If it has the very bytes, it may as well stay. */
static void look_at_new_paths(snax_plan *plan, const snax_output_folder *folder)
{
    SNAX_ARRAY(snax_probe) probes = {0};
    SNAX_EACH (step, plan->steps)
        if (step->action == SNAX_STEP_WRITE && !step->listed && !snax_map_get(&folder->removed, step->path))
            SNAX_PUSH(&plan->arena, probes, (snax_probe){.path = step->path});
    snax_probe_all(probes.items, probes.count, folder->fd);
    snax_step *step = plan->steps.items;
    SNAX_EACH (probe, probes) {
        while (step->path != probe->path)
            step++;
        if (probe->found != SNAX_PROBE_FILE)
            continue;
        step->before = (snax_output){.path = step->path, .content.size = probe->content.size};
        if (snax_hash_equal(&probe->content.hash, &step->claim.content.hash)) {
            step->action = SNAX_STEP_KEEP;
            step->before = (snax_output){step->path, probe->content, probe->stamp};
        }
    }
}

void snax_publish_plan(snax_plan *out, snax_output_folder *folder, const snax_strings *sorted_paths)
{
    *out = (snax_plan){.steps.capacity = sorted_paths->count};
    out->steps.items = snax_arena_alloc(&out->arena, sorted_paths->count * sizeof(snax_step));
    SNAX_EACH (path, *sorted_paths) {
        snax_claims held = snax_claims_held(&out->arena, folder->store, *path, 1);
        snax_step step = {.action = held.count ? SNAX_STEP_WRITE : SNAX_STEP_REMOVE, .path = *path};
        step.listed = snax_outputs_find(&step.before, folder->store, *path);
        if (held.count)
            step.claim = held.items[0];
        /* Still a step: one of those who share the file has come or gone, and the manifest must name one who stays. */
        if (held.count && snax_hash_equal(&step.before.content.hash, &step.claim.content.hash))
            step.action = SNAX_STEP_KEEP;
        SNAX_PUSH(&out->arena, out->steps, step);
    }
    look_at_new_paths(out, folder);
}

typedef struct {
    snax_plan *plan;
    snax_output_folder *folder;
    snax_fill *fill;
    void *context;
    atomic_size_t done;
    atomic_bool failed;
    snax_error *error; /* written by whoever sets `failed` first */
} staging;

/* Dated just before the clock's present tick, so that even an edit within that tick changes its stamp. */
static int backdate(staged_file *file, int fd)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    struct stat status;
    clock_gettime(CLOCK_REALTIME_COARSE, &times[1]);
    times[1].tv_nsec -= times[1].tv_nsec < 1000 ? times[1].tv_nsec : 1000;
    futimens(fd, times); /* not every file system allows it */
    int rc = fstat(fd, &status);
    file->modified = status.st_mtim;
    return rc;
}

static int create(const snax_output_folder *folder, const staged_file *file)
{
    staged_name name = name_of(file);
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    int fd = openat(folder->fd, name.text, flags, 0666);
    if (fd < 0 && errno == ENOENT) {
        snax_cursor cursor = {.top = folder->fd, .fd = -1};
        if (snax_cursor_enter(&cursor, name.text, true) >= 0)
            fd = openat(folder->fd, name.text, flags, 0666);
        snax_cursor_close(&cursor);
    }
    return fd;
}

static int preview_one(staging *all, snax_step *step, snax_error *error)
{
    const snax_preview *preview = &all->folder->preview;
    int fd = snax_preview_create(preview, step->path, step->staged->previewed);
    step->staged->previewed = fd >= 0;
    int rc = fd < 0 ? 0 : all->fill(all->context, step, fd, error);
    if ((fd < 0 || close(fd) < 0) && rc == 0)
        rc = snax_error_from_errno(error, "cannot write %s in %s", step->path, preview->path);
    return rc;
}

static int stage_one(staging *all, snax_step *step, unsigned lane, snax_error *error)
{
    const snax_output_folder *folder = all->folder;
    if (folder->rehearsal)
        return folder->preview.path ? preview_one(all, step, error) : all->fill(all->context, step, -1, error);
    step->staged->lane = lane;
    int fd = create(folder, step->staged);
    if (fd < 0)
        return snax_error_from_errno(error, "cannot write %s in %s", step->path, folder->path);
    int rc = all->fill(all->context, step, fd, error);
    bool dated = rc == 0 && backdate(step->staged, fd) == 0;
    if ((close(fd) < 0 || !dated) && rc == 0)
        rc = snax_error_from_errno(error, "cannot write %s in %s", step->path, folder->path);
    return rc;
}

static void stage_slice(void *context, size_t first, size_t end, unsigned lane)
{
    staging *all = context;
    const snax_monitor *monitor = all->folder->monitor;
    for (size_t i = first; i < end && !atomic_load(&all->failed) && !snax_monitor_is_cancelled(monitor); i++) {
        snax_step *step = &all->plan->steps.items[i];
        snax_error error;
        if (step->action != SNAX_STEP_WRITE || snax_hash_equal(&step->staged->hash, &step->claim.content.hash))
            continue;
        step->lost = stage_one(all, step, lane, &error) < 0;
        step->staged->hash = step->lost ? (snax_hash){{0}} : step->claim.content.hash;
        if (step->lost && snax_error_is(&error, "io") && !atomic_exchange(&all->failed, true))
            *all->error = error;
    }
    size_t done = atomic_fetch_add(&all->done, end - first) + end - first;
    if (lane == 0)
        monitor->progress(monitor->context, done, all->plan->steps.count);
}

int snax_publish_stage(snax_plan *plan, snax_output_folder *folder, snax_fill *fill, void *context, snax_error *error)
{
    enum { SLICE = 8 };
    SNAX_EACH (step, plan->steps) {
        if (step->action != SNAX_STEP_WRITE || (step->staged = snax_map_get(&folder->staged, step->path)))
            continue;
        if (folder->preview.path && snax_preview_note(&folder->preview, step->path, &step->claim.content) < 0)
            return snax_error_from_errno(error, "cannot write in %s", folder->preview.path);
        step->staged = snax_arena_alloc(&folder->arena, sizeof *step->staged);
        step->staged->number = folder->staged_count++;
        snax_map_put(&folder->staged, step->path, step->staged);
    }
    staging all = {.plan = plan, .folder = folder, .fill = fill, .context = context, .error = error};
    snax_parallel(plan->steps.count, SLICE, stage_slice, &all);
    return atomic_load(&all.failed) ? -1 : 0;
}

static void warn_of_saving(snax_output_folder *folder, const char *path, bool was_ours, const char *destination)
{
    snax_arena *arena = &folder->arena;
    const char *fate = destination ? snax_arena_format(arena, "is now saved as %s", destination)
                                   : "would be saved in the state folder";
    const char *message =
        was_ours ? snax_arena_format(
                       arena, "this output was edited by hand or damaged, and %s; make any change in its source", fate)
                 : snax_arena_format(
                       arena, "this was in the way of an output, and %s; keep it outside the output folder", fate);
    SNAX_PUSH(arena, folder->warnings,
              (snax_problem){SNAX_WARNING, snax_arena_strdup(arena, path), "",
                             was_ours ? "edited-output" : "in-the-way", message, NULL});
}

static int save(snax_output_folder *folder, int parent, const char *path, bool was_ours, snax_error *error)
{
    enum { MAX_COPIES = 100 };
    snax_arena *arena = &folder->arena;
    const char *destination = snax_path_join(arena, folder->saved, path);
    struct stat unused;
    int copy = 1;
    while ((lstat(destination, &unused) == 0 || errno == ENOTDIR) && ++copy < MAX_COPIES)
        destination = snax_arena_format(arena, "%s-%d/%s", folder->saved, copy, path);
    if (copy == MAX_COPIES || snax_move_away(parent, snax_path_name(path), destination) < 0)
        return snax_error_from_errno(error, "cannot save %s/%s, which is in the way, as %s", folder->path, path,
                                     destination);
    warn_of_saving(folder, path, was_ours, destination);
    return 0;
}

/* Saves what is at the step's path unless it is SNAX's own, unedited. Looked at now, as a build can take long. */
static int save_if_foreign(snax_output_folder *folder, int parent, const snax_step *step, snax_error *error)
{
    struct stat status;
    if (fstatat(parent, snax_path_name(step->path), &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? 0 : snax_error_from_errno(error, "cannot look at %s/%s", folder->path, step->path);
    snax_stamp stamp = snax_stamp_of(&status);
    if (snax_stamp_matches(&stamp, &step->before.stamp))
        return 0;
    snax_probe probe = {.path = step->path};
    snax_probe_all(&probe, 1, folder->fd);
    if (probe.found == SNAX_PROBE_FILE && snax_hash_equal(&probe.content.hash, &step->before.content.hash))
        return 0;
    return save(folder, parent, step->path, step->listed, error);
}

static int remove_file(snax_output_folder *folder, snax_cursor *cursor, const snax_step *step, snax_error *error)
{
    int parent = step->listed ? snax_cursor_enter(cursor, step->path, false) : -1;
    if (parent >= 0 && save_if_foreign(folder, parent, step, error) < 0)
        return -1;
    bool gone = !step->listed || (parent >= 0 && unlinkat(parent, snax_path_name(step->path), 0) == 0) ||
                snax_errno_means_absent();
    if (!gone || snax_cursor_prune(cursor, step->path) < 0)
        return snax_error_from_errno(error, "cannot remove %s/%s", folder->path, step->path);
    return 0;
}

/* Before the store and the manifest forget them: a file that came back after a power cut would stay for ever. */
static int sync_removals(const snax_plan *plan, const snax_output_folder *folder, snax_cursor *cursor,
                         snax_error *error)
{
    snax_map synced = {0};
    int rc = 0;
    SNAX_EACH (step, plan->steps)
        if (rc == 0 && step->action == SNAX_STEP_REMOVE && step->listed &&
            snax_map_add(&synced, snax_path_folder(&synced.arena, step->path)) &&
            snax_cursor_sync(cursor, step->path) < 0)
            rc = snax_error_from_errno(error, "cannot remove %s/%s", folder->path, step->path);
    snax_map_free(&synced);
    return rc;
}

/* A new file that outlasted a power cut, when its line did not, would be taken for someone else's. */
static int sync_new_names(const snax_plan *plan, const snax_output_folder *folder, snax_error *error)
{
    bool any = false;
    SNAX_EACH (step, plan->steps)
        any = any || (step->action == SNAX_STEP_WRITE && !step->listed);
    if (any && fdatasync(folder->manifest.fd) < 0)
        return snax_error_from_errno(error, "cannot write %s/%s", folder->path, SNAX_MANIFEST_FILE);
    return 0;
}

static int make_parent(int *out, snax_output_folder *folder, snax_cursor *cursor, const char *path, snax_error *error)
{
    *out = snax_cursor_enter(cursor, path, true);
    if (*out < 0 && errno == ENOTDIR) {
        const char *obstacle = snax_arena_copy(&folder->arena, path, cursor->length);
        if (save(folder, snax_cursor_enter(cursor, obstacle, false), obstacle, false, error) < 0)
            return -1;
        *out = snax_cursor_enter(cursor, path, true);
    }
    return *out < 0 ? snax_error_from_errno(error, "cannot make the folder of %s/%s", folder->path, path) : 0;
}

static int write_file(snax_stamp *stamp, snax_output_folder *folder, snax_cursor *cursor, const snax_step *step,
                      snax_error *error)
{
    const char *name = snax_path_name(step->path);
    staged_file *staged = step->staged;
    struct stat status;
    int parent;
    if (make_parent(&parent, folder, cursor, step->path, error) < 0 || save_if_foreign(folder, parent, step, error) < 0)
        return -1;
    if (renameat(folder->fd, name_of(staged).text, parent, name) < 0)
        return snax_error_from_errno(error, "cannot write %s/%s", folder->path, step->path);
    staged->hash = (snax_hash){{0}};
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_mtim.tv_sec == staged->modified.tv_sec &&
        status.st_mtim.tv_nsec == staged->modified.tv_nsec)
        *stamp = snax_stamp_of(&status);
    return 0;
}

static int carry_out(snax_output_folder *folder, snax_cursor *cursor, const snax_step *step, snax_error *error)
{
    const snax_content *before = step->before.path ? &step->before.content : NULL;
    snax_output after = {.path = step->path, .content = step->claim.content};
    if (folder->rehearsal && before && snax_hash_is_zero(&before->hash))
        warn_of_saving(folder, step->path, step->listed, NULL);
    if (step->action == SNAX_STEP_REMOVE) {
        if (!folder->rehearsal && remove_file(folder, cursor, step, error) < 0)
            return -1;
        if (folder->rehearsal && step->listed)
            snax_map_add(&folder->removed, step->path);
        snax_outputs_remove(folder->store, step->path);
        snax_history_add_change(folder->store, step->path, before, NULL);
    } else if (step->action == SNAX_STEP_KEEP) {
        snax_outputs_put(folder->store, &step->before);
    } else {
        if (!folder->rehearsal && write_file(&after.stamp, folder, cursor, step, error) < 0)
            return -1;
        snax_outputs_put(folder->store, &after);
        snax_history_add_change(folder->store, step->path, before, &after.content);
    }
    return 0;
}

static int note_steps(const snax_plan *plan, snax_output_folder *folder, bool removals, snax_error *error)
{
    snax_buffer lines = {0};
    int64_t count = 0;
    int64_t dead = 0;
    SNAX_EACH (step, plan->steps) {
        if ((step->action == SNAX_STEP_REMOVE) != removals || folder->rehearsal)
            continue;
        snax_arena scratch = {0};
        snax_unit unit;
        if (removals)
            snax_manifest_add_removal(&lines, step->path);
        else if (snax_unit_get(&unit, &scratch, folder->store, step->claim.unit))
            snax_manifest_add_file(&lines, step->path, &step->claim.content, unit.node, unit.name);
        count++;
        dead += removals + step->listed;
        snax_arena_free(&scratch);
    }
    int rc =
        snax_store_check(folder->store, error) < 0 ? -1 : snax_output_folder_note(folder, &lines, count, dead, error);
    snax_buffer_free(&lines);
    return rc;
}

int snax_publish_apply(const snax_plan *plan, snax_output_folder *folder, snax_error *error)
{
    snax_cursor cursor = {.top = folder->fd, .fd = -1};
    int rc = note_steps(plan, folder, false, error);
    if (rc == 0 && !folder->rehearsal)
        rc = sync_new_names(plan, folder, error);
    /* Removals first: they may free a name for a folder, or for another spelling. */
    for (int removals = 1; removals >= 0; removals--)
        SNAX_EACH (step, plan->steps)
            if (rc == 0 && (step->action == SNAX_STEP_REMOVE) == removals)
                rc = carry_out(folder, &cursor, step, error);
    if (rc == 0 && !folder->rehearsal)
        rc = sync_removals(plan, folder, &cursor, error);
    snax_cursor_close(&cursor);
    if (rc == 0)
        rc = note_steps(plan, folder, true, error);
    for (size_t i = 0; rc < 0 && i < plan->steps.count; i++)
        snax_outputs_add_unpublished(folder->store, plan->steps.items[i].path);
    return rc;
}
