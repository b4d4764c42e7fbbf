#include "engine/outline.h"

#include "base/message.h"
#include "graph/params.h"
#include "store/browse.h"

#include <stdlib.h>
#include <string.h>

int64_t snax_node_number(const snax_node *node)
{
    return (int64_t)(snax_hash_mix(0, node->id) >> 1);
}

static json_t *pattern_of(const snax_glob *glob)
{
    return snax_json_text(glob ? snax_glob_pattern(glob) : NULL);
}

static json_t *params_of(const snax_node *node)
{
    json_t *list = json_array();
    SNAX_EACH (rule, node->params)
        json_array_append_new(list, json_pack("{sosososo}", "name", snax_json_text(rule->name), "value",
                                              snax_json_text(rule->value), "filename", pattern_of(rule->filename),
                                              "target", snax_json_text(rule->target)));
    return list;
}

static void add_nodes(json_t *list, const snax_nodes *nodes, json_t *parent)
{
    static const char *const groups[] = {
        [SNAX_GROUP_FILE] = "file", [SNAX_GROUP_FOLDER] = "folder", [SNAX_GROUP_ALL] = "all"};
    SNAX_EACH (item, *nodes) {
        const snax_node *node = *item;
        json_t *id = json_sprintf("%lld", (long long)snax_node_number(node));
        json_array_append_new(list,
                              json_pack("{sOsO?sososssisbsososbso}", "id", id, "parent", parent, "filename",
                                        pattern_of(node->filename), "builder", snax_json_text(node->builder->name),
                                        "group", groups[node->group], "line", node->line, "output",
                                        node->takes_published, "exclude", pattern_of(node->exclude), "place",
                                        snax_json_text(node->output), "keep", node->keep, "params", params_of(node)));
        add_nodes(list, &node->children, id);
        json_decref(id);
    }
}

char *snax_graph_outline(snax_arena *arena, const snax_graph *graph)
{
    json_t *nodes = json_array();
    json_t *targets = json_array();
    add_nodes(nodes, &graph->nodes, NULL);
    add_nodes(nodes, &graph->outputs, NULL);
    SNAX_EACH (target, graph->targets)
        json_array_append_new(targets, snax_json_text(target->name));
    return snax_json_dump(arena, json_pack("{sosososososo}", "roots", pattern_of(graph->roots), "source",
                                           snax_json_text(graph->source), "exclude", pattern_of(graph->exclude), "file",
                                           snax_json_text(graph->file), "targets", targets, "nodes", nodes));
}

snax_hash snax_node_code(const snax_node *node)
{
    snax_buffer parts = {0};
    snax_put_text(&parts, node->builder->identity);
    snax_put_text(&parts, node->version);
    SNAX_EACH (setting, node->settings)
        snax_setting_put(&parts, setting);
    return snax_put_digest(&parts);
}

/* A variable's value may be a secret, and whoever can read the history can read this. */
static json_t *setting_text(snax_arena *arena, const snax_setting *setting)
{
    static const char *const elements[] = {[SNAX_SETTING_ARG] = "Arg",
                                           [SNAX_SETTING_NEEDS] = "Needs",
                                           [SNAX_SETTING_ENV] = "Env",
                                           [SNAX_SETTING_TOOL] = "Tool"};
    const char *text = snax_arena_format(arena, "%s %s", elements[setting->kind], setting->text);
    if (setting->value) {
        snax_hash hash = snax_hash_bytes(setting->value, strlen(setting->value));
        text = snax_arena_format(arena, "%s (value #%.4s)", text, snax_hash_hex(&hash).text);
    }
    return snax_json_text(text);
}

char *snax_node_recipe(snax_arena *arena, const snax_node *node)
{
    json_t *settings = json_array();
    json_t *defaults = json_object();
    snax_strings values =
        snax_params_resolve(arena, &(snax_node){.builder = node->builder}, NULL, &(snax_strings){0}, NULL);
    SNAX_EACH (setting, node->settings)
        json_array_append_new(settings, setting_text(arena, setting));
    for (size_t i = 0; i < values.count; i++)
        json_object_set_new(defaults, node->builder->params.items[i].name, snax_json_text(values.items[i]));
    char *identity = snax_arena_strdup(arena, node->builder->identity);
    for (size_t end = strlen(identity); end && identity[end - 1] == ' '; end--)
        identity[end - 1] = '\0';
    return snax_json_dump(arena, json_pack("{sosososo}", "builder", snax_json_text(identity), "version",
                                           snax_json_text(node->version), "settings", settings, "defaults", defaults));
}

static void add_totals(json_t *node, const snax_nodes_totals *all)
{
    snax_node_totals own = {0};
    int64_t id = strtoll(snax_json_string(node, "id"), NULL, 10);
    SNAX_EACH (totals, *all)
        if (totals->node == id)
            own = *totals;
    json_object_update_new(node, json_pack("{sIsIsf}", "jobs", (json_int_t)own.jobs, "failed", (json_int_t)own.failed,
                                           "seconds", (double)own.milliseconds / 1000));
}

void snax_outline_add_totals(json_t *outline, snax_arena *arena, snax_store *store)
{
    snax_nodes_totals totals = snax_browse_nodes(arena, store);
    json_t *nodes = json_object_get(outline, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++)
        add_totals(json_array_get(nodes, i), &totals);
}
