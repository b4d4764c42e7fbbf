#include "publish/steps.h"

#include "lib/os/parallel.h"

typedef struct {
    snax_output *output;
    snax_plan *plan;
    snax_step_stager *stage;
    atomic_size_t done;
    atomic_bool failed;
    snax_error *error; /* written by whoever sets `failed` first */
} staging;

static void stage_slice(void *context, size_t first, size_t end, unsigned lane)
{
    staging *all = context;
    const snax_monitor *monitor = all->output->monitor;
    snax_cursor cursor = {.top = all->output->fd, .fd = -1};
    for (size_t i = first; i < end && !atomic_load(&all->failed) && !snax_monitor_is_cancelled(monitor); i++) {
        snax_plan_step *step = &all->plan->steps.items[i];
        snax_error error;
        if (step->action != SNAX_STEP_WRITE || snax_stamp_is_known(&step->staged.stamp))
            continue;
        step->staged.lane = (uint8_t)lane;
        step->lost = all->stage(all->output, all->plan, step, &cursor, &error) < 0;
        if (step->lost && snax_error_is(&error, "io") && !atomic_exchange(&all->failed, true))
            *all->error = error;
    }
    snax_cursor_close(&cursor);
    size_t done = atomic_fetch_add(&all->done, end - first) + end - first;
    if (lane == 0)
        monitor->progress(monitor->context, done, all->plan->steps.count);
}

/* About a mebibyte of work, so that large files are shared out and small ones keep threads in different folders. */
static size_t slice_for(const snax_plan *plan)
{
    enum { WORK = 1 << 20, EACH_FILE = 8 << 10 };
    uint64_t bytes = 0;
    SNAX_EACH (step, plan->steps)
        bytes += step->action == SNAX_STEP_WRITE ? step->file.content.size : 0;
    return 1 + WORK / (EACH_FILE + bytes / (plan->steps.count + 1));
}

int snax_steps_stage(snax_output *output, snax_plan *plan, snax_step_stager *stage, snax_error *error)
{
    staging all = {output, plan, stage, .error = error};
    snax_parallel(plan->steps.count, slice_for(plan), stage_slice, &all);
    return atomic_load(&all.failed) ? -1 : 0;
}

mode_t snax_step_mode(const snax_plan_step *step)
{
    return step->file.content.executable ? 0777 : 0666;
}

void snax_step_record(snax_output *output, const snax_plan_step *step, const snax_stamp *stamp)
{
    const char *path = step->file.path;
    const snax_content *before = step->before ? &step->before->content : NULL;
    if (step->action == SNAX_STEP_REMOVE) {
        snax_outputs_remove(output->store, path);
        snax_history_add_change(output->store, path, before, NULL);
    } else if (step->action == SNAX_STEP_KEEP) {
        snax_outputs_put(output->store, step->before);
    } else {
        snax_outputs_put(output->store, &(snax_output_file){path, step->file.content, .stamp = *stamp});
        snax_history_add_change(output->store, path, before, &step->file.content);
    }
    if (step->before && step->before->borrowed)
        snax_outputs_set_borrowed(output->store, path, step->action == SNAX_STEP_KEEP);
}

typedef enum { FOREIGN, EDITED, BORROWED } ownership;

static ownership ownership_of(const snax_plan_step *step)
{
    if (!step || !step->listed || !step->before)
        return FOREIGN;
    return step->before->borrowed && !snax_hash_is_zero(&step->before->content.hash) ? BORROWED : EDITED;
}

void snax_step_warn_of_saving(snax_output *output, const char *path, const snax_plan_step *step,
                              const char *destination)
{
    static const struct {
        const char *code, *cause, *fix;
    } warnings[] = {
        [FOREIGN] = {"in-the-way", "this was in the way of an output", "keep it outside the output folder"},
        [EDITED] = {"edited-output", "this output was edited by hand or damaged", "make any change in its source"},
        [BORROWED] = {"in-the-way", "this served as an output, but may be someone else's file",
                      "keep it outside the output folder if it is wanted"},
    };
    ownership whose = ownership_of(step);
    snax_arena *arena = &output->arena;
    const char *fate = destination ? snax_arena_format(arena, "is now saved as %s", destination)
                                   : "would be saved in the state folder";
    const char *message = snax_arena_format(arena, "%s, and %s; %s", warnings[whose].cause, fate, warnings[whose].fix);
    SNAX_PUSH(arena, output->warnings,
              (snax_problem){SNAX_WARNING, snax_arena_strdup(arena, path), "", warnings[whose].code, message, NULL});
}
