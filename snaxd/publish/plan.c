#include "publish/plan.h"

#include "publish/nesting.h"

#include <errno.h>
#include <string.h>

static bool is_new(const snax_plan_step *step, const snax_output *output)
{
    return step->action == SNAX_STEP_WRITE && !step->listed && !snax_map_get(&output->removed, step->file.path);
}

static void find_trees(snax_plan *plan, snax_output *output)
{
    snax_cursor cursor = {.top = output->fd, .fd = -1};
    const snax_plan_step *first = NULL; /* of the latest tree */
    SNAX_EACH (step, plan->steps) {
        if (!is_new(step, output) || strlen(step->file.path) > SNAX_LONGEST_MIRRORED)
            continue;
        if (first && strncmp(step->file.path, first->file.path, first->staged.tree_length + 1U) == 0) {
            step->staged = first->staged;
        } else if (snax_cursor_enter(&cursor, step->file.path, false) < 0 && errno == ENOENT) {
            step->staged = (snax_staged){.number = output->staged_count++, .tree_length = (uint16_t)cursor.length};
            first = step;
        }
    }
    snax_cursor_close(&cursor);
}

/* Someone else's file may be where one of ours is new. If it has the very bytes, it serves as ours. */
static void look_at_new_paths(snax_plan *plan, const snax_output *output)
{
    snax_arena scratch = {0};
    SNAX_ARRAY(snax_probe) probes = {0};
    SNAX_EACH (step, plan->steps)
        if (is_new(step, output) && !step->staged.tree_length)
            SNAX_PUSH(&scratch, probes, (snax_probe){.path = step->file.path});
    snax_probe_all(probes.items, probes.count, output->fd);
    snax_plan_step *step = plan->steps.items;
    SNAX_EACH (probe, probes) {
        while (step->file.path != probe->path)
            step++;
        if (probe->found != SNAX_PROBE_FILE)
            continue;
        snax_output_file found = {.path = probe->path, .content.size = probe->content.size};
        if (snax_hash_equal(&probe->content.hash, &step->file.content.hash) &&
            snax_probe_has_mode(probe, &step->file.content)) {
            step->action = SNAX_STEP_KEEP;
            found = (snax_output_file){probe->path, step->file.content, probe->stamp, .borrowed = true};
        }
        step->before = snax_arena_copy(&plan->arena, &found, sizeof found);
    }
    snax_arena_free(&scratch);
}

void snax_plan_make(snax_plan *plan, snax_output *output, const snax_strings *sorted_paths)
{
    plan->steps.capacity = sorted_paths->count;
    plan->steps.items = snax_arena_alloc(&plan->arena, sorted_paths->count * sizeof(snax_plan_step));
    SNAX_EACH (path, *sorted_paths) {
        snax_plan_step step = {0};
        snax_output_file before;
        bool is_claimed = snax_claims_file(&step.file, &plan->arena, output->store, *path);
        step.action = is_claimed ? SNAX_STEP_WRITE : SNAX_STEP_REMOVE;
        step.listed = snax_outputs_find(&before, output->store, *path);
        if (step.listed)
            step.before = snax_arena_copy(&plan->arena, &before, sizeof before);
        /* Still a step: one of those who share the file has come or gone, and the manifest must name one who stays. */
        if (is_claimed && snax_content_equal(&before.content, &step.file.content))
            step.action = SNAX_STEP_KEEP;
        SNAX_PUSH(&plan->arena, plan->steps, step);
    }
    if (output->fd >= 0) {
        find_trees(plan, output);
        look_at_new_paths(plan, output);
    }
    SNAX_EACH (step, plan->steps)
        if (step->action == SNAX_STEP_WRITE && !step->staged.tree_length)
            step->staged.number = output->staged_count++;
}

int snax_plan_check(const snax_plan *plan, const snax_output *output, snax_error *error)
{
    snax_map checked = {0};
    const snax_staged *tree = NULL;
    int rc = 0;
    SNAX_EACH (step, plan->steps) {
        const snax_staged *staged = &step->staged;
        if (rc < 0 || step->listed || step->action == SNAX_STEP_REMOVE || output->fd < 0 ||
            (staged->tree_length && tree && tree->number == staged->number))
            continue;
        tree = staged->tree_length ? staged : NULL;
        rc = snax_nesting_check_below(&checked, output->path, step->file.path, error);
    }
    snax_map_free(&checked);
    return rc;
}
