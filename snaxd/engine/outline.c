#include "engine/outline.h"

#include "base/hash.h"
#include "base/json.h"

#include <string.h>

int64_t snax_node_number(const snax_node *node)
{
    return (int64_t)(snax_hash_mix(0, node->id) >> 1);
}

static void add_nodes(json_t *list, const snax_nodes *nodes, json_t *parent)
{
    static const char *const groups[] = {
        [SNAX_GROUP_FILE] = "file", [SNAX_GROUP_FOLDER] = "folder", [SNAX_GROUP_ALL] = "all"};
    SNAX_EACH (item, *nodes) {
        const snax_node *node = *item;
        json_t *id = json_sprintf("%lld", (long long)snax_node_number(node));
        json_array_append_new(list, json_pack("{sOsO?sososssisb}", "id", id, "parent", parent, "filename",
                                              snax_json_text(snax_glob_pattern(node->filename)), "builder",
                                              snax_json_text(node->builder->name), "group", groups[node->group], "line",
                                              node->line, "output", node->takes_published));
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
    return snax_json_dump(arena, json_pack("{sosososo}", "roots",
                                           snax_json_text(graph->roots ? snax_glob_pattern(graph->roots) : NULL),
                                           "file", snax_json_text(graph->file), "targets", targets, "nodes", nodes));
}
