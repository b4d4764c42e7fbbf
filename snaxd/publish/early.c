#include "publish/early.h"

#include "lib/files.h"
#include "publish/staging.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

enum {
    LARGEST = 1 << 20, /* bytes; whoever stops it waits for one file */
    PARCELS = 512,     /* files are passed to the thread in so many, so a small build starts none */
};

typedef struct {
    const char *path;
    snax_content content;
    void *origin;
    snax_stamp stamp; /* known once it is staged */
} early_file;

struct snax_early {
    const snax_output *folder;
    snax_plan plan; /* has no steps */
    early_file *files;
    size_t count, most, parcel;
    uv_thread_t thread;
    uv_sem_t parcels; /* that are ready */
    bool is_running;
    atomic_bool is_stopped;
    bool has_failed;
};

snax_early *snax_early_new(const snax_output *folder, size_t most, snax_plan_fill *fill, void *context)
{
    snax_early *early = snax_alloc(sizeof *early);
    *early = (snax_early){folder, {.fill = fill, .context = context}, .most = most, .parcel = 1 + most / PARCELS};
    return early;
}

/* A path that is taken keeps its first file. Any other trouble is for the plan to meet again, and report. */
static bool stage(snax_early *early, early_file *file, snax_cursor *cursor)
{
    snax_error error;
    snax_plan_step step = {
        .file = {file->path, .content = file->content}, .origin = file->origin, .staged.is_mirrored = true};
    if (snax_stage_file(early->folder, &early->plan, &step, cursor, &error) < 0)
        return errno == EEXIST && snax_error_is(&error, "io");
    file->stamp = step.staged.stamp;
    return true;
}

static void stage_parcels(void *context)
{
    snax_early *early = context;
    snax_cursor cursor = {.top = early->folder->fd, .fd = -1};
    for (size_t next = 0; !early->has_failed; next++) {
        if (next % early->parcel == 0)
            uv_sem_wait(&early->parcels);
        if (atomic_load(&early->is_stopped))
            break;
        early->has_failed = !stage(early, &early->files[next], &cursor);
    }
    snax_cursor_close(&cursor);
    if (early->has_failed) { /* it may be for want of room */
        char *mirror = snax_format("%s/" SNAX_MIRROR_FOLDER, early->folder->path);
        snax_remove_tree(mirror);
        free(mirror);
    }
}

void snax_early_add(snax_early *early, const char *path, const snax_content *content, void *origin)
{
    if (!early || atomic_load(&early->is_stopped) || early->count == early->most || content->size > LARGEST ||
        strlen(path) > SNAX_LONGEST_MIRRORED)
        return;
    if (!early->files) {
        early->files = snax_realloc(NULL, early->most * sizeof *early->files);
        uv_sem_init(&early->parcels, 0);
    }
    early->files[early->count++] =
        (early_file){snax_arena_strdup(&early->plan.arena, path), *content, .origin = origin};
    if (early->count % early->parcel)
        return;
    uv_sem_post(&early->parcels);
    if (!early->is_running)
        early->is_running = uv_thread_create(&early->thread, stage_parcels, early) == 0;
}

void snax_early_stop(snax_early *early)
{
    if (!early || atomic_exchange(&early->is_stopped, true) || !early->is_running)
        return;
    uv_sem_post(&early->parcels);
    uv_thread_join(&early->thread);
}

static snax_plan_step *step_for(const snax_plan *plan, const early_file *file)
{
    snax_plan_step *step = plan->steps.count ? bsearch(&file->path, plan->steps.items, plan->steps.count, sizeof *step,
                                                       snax_compare_strings)
                                             : NULL;
    return step && step->action == SNAX_STEP_WRITE && snax_content_equal(&step->file.content, &file->content) ? step
                                                                                                              : NULL;
}

static int remove_file(snax_cursor *cursor, const early_file *file)
{
    snax_staged_name name;
    snax_name_staged(&name, &(snax_plan_step){.file.path = file->path, .staged.is_mirrored = true}, false);
    return unlinkat(cursor->top, name.text, 0) < 0 ? -1 : snax_cursor_prune(cursor, name.text);
}

int snax_early_hand_over(snax_early *early, snax_plan *plan, snax_error *error)
{
    snax_early_stop(early);
    if (!early || !early->is_running || early->has_failed)
        return 0;
    snax_cursor cursor = {.top = early->folder->fd, .fd = -1};
    for (const early_file *file = early->files; file < early->files + early->count; file++) {
        if (!snax_stamp_is_known(&file->stamp))
            continue;
        snax_plan_step *step = step_for(plan, file);
        if (step) {
            step->staged.stamp = file->stamp;
            step->staged.is_mirrored = true;
        } else if (remove_file(&cursor, file) < 0) {
            return snax_error_from_errno(error, "cannot remove %s from %s/%s", file->path, early->folder->path,
                                         SNAX_STAGING_FOLDER);
        }
    }
    SNAX_EACH (step, plan->steps)
        step->staged.is_mirrored = step->staged.is_mirrored || step->staged.tree_length;
    return 0;
}

void snax_early_free(snax_early *early)
{
    if (!early)
        return;
    snax_early_stop(early);
    if (early->files)
        uv_sem_destroy(&early->parcels);
    free(early->files);
    snax_arena_free(&early->plan.arena);
    free(early);
}
