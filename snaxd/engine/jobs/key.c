/* A job's order and its key. The key covers all of the order that a builder can see, so equal keys are equal jobs;
 * but see nameless.c. */
#include "engine/jobs/job.h"

#include "graph/outline.h"
#include "graph/recipe.h"

#include <string.h>

/* Kept in a group, where working them out takes a look at every member, and the group may have as many children. */
static snax_strings values_for(snax_check *check, const snax_node *node)
{
    const snax_strings *kept = snax_map_get(&check->values, node->id);
    if (kept)
        return *kept;
    snax_strings values = snax_params_resolve(&check->arena, node, check->run->request->target, &check->outcome.sources,
                                              &check->outcome.sidecar);
    if (check->unit.kind != SNAX_UNIT_SOURCE)
        snax_map_put(&check->values, node->id, snax_arena_copy(&check->arena, &values, sizeof values));
    return values;
}

void snax_job_describe(snax_open_job *job)
{
    snax_check *check = job->check;
    snax_arena *arena = &check->arena;
    const snax_node *node = job->site.node;
    snax_order *order = &job->order;
    snax_buffer part = {0};

    order->builder = job->row.builder = node->builder->name;
    order->script = node->builder->script;
    order->objects = snax_cache_objects(check->run->cache);
    order->search_path = check->scheduler->search_path;
    order->tools =
        (snax_tool_context){.root = check->run->request->root,
                            .state = check->run->request->state,
                            .run = check->run->session->began,
                            .versions = check->run->project.versions,
                            .full = check->run->mode.trust == SNAX_TRUST_NOTHING && !check->run->mode.limited,
                            .again = check->attempts > 0};
    job->row.node = snax_node_number(node->id);
    SNAX_EACH (setting, node->settings)
        SNAX_PUSH(arena, order->settings, *setting);
    job->row.code = snax_node_code(node);

    order->grouped = node->group != SNAX_GROUP_FILE;
    snax_put_number(&part, order->grouped);
    job->row.input = order->grouped ? check->label : job->site.inputs.items[0].path;
    SNAX_EACH (file, job->site.inputs) {
        snax_order_input input = {snax_input_of(arena, node, file, job->site.dir), file->content};
        SNAX_PUSH(arena, order->inputs, input);
        snax_order_input_put(&part, &input);
    }
    job->row.inputs = snax_put_digest(&part);
    job->row.taken = snax_taken_encode(arena, job->row.input, job->site.inputs.items, job->site.inputs.count);

    order->values = values_for(check, node);
    for (size_t i = 0; i < order->values.count; i++) {
        const char *value = order->values.items[i];
        snax_buffer_format(&part, "%s=%zu:%s\n", node->builder->params.items[i].name, strlen(value), value);
    }
    job->row.params = snax_arena_strdup(arena, snax_buffer_text(&part));
    snax_put_hash(&part, &job->row.code);
    order->nameless = node->builder->flags & SNAX_BUILDER_NAMELESS && !order->grouped;
    if (order->nameless) {
        snax_put_text(&part, snax_order_input_ending(order->inputs.items));
        snax_put_content(&part, &order->inputs.items[0].content);
    } else {
        snax_put_hash(&part, &job->row.inputs);
    }
    job->key = snax_put_digest(&part);
}
