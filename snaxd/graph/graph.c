/* What a loaded graph is asked. */
#include "graph/graph.h"

#include "graph/params.h"
#include "lib/path.h"
#include "lib/text.h"

#include <string.h>

int snax_graph_find_target(const snax_target **out, const snax_graph *graph, const char *name, snax_error *error)
{
    SNAX_EACH (target, graph->targets) {
        *out = target;
        if (strcmp(target->name, name) == 0)
            return 0;
    }
    *out = NULL;
    snax_arena scratch = {0};
    snax_strings names = {0};
    SNAX_EACH (target, graph->targets)
        SNAX_PUSH(&scratch, names, target->name);
    name = snax_text_printable(&scratch, name);
    const char *fix = names.count ? snax_text_suggest(&scratch, name, names.items, names.count)
                                  : snax_arena_format(&scratch, "add <Target name=\"%s\"/> to the <Graph>", name);
    snax_error_set(error, "usage", "unknown target \"%s\"; %s", name, fix);
    snax_arena_free(&scratch);
    return -1;
}

const snax_node *snax_graph_find_node(const snax_graph *graph, const char *id)
{
    SNAX_EACH (node, graph->all)
        if (strcmp((*node)->id, id) == 0)
            return *node;
    return NULL;
}

bool snax_graph_is_cheap_for(const snax_graph *graph, const char *source)
{
    SNAX_EACH (node, graph->nodes)
        if ((!((*node)->builder->flags & SNAX_BUILDER_CHEAP) || (*node)->children.count) &&
            snax_node_takes(*node, source))
            return false;
    return true;
}

bool snax_graph_takes(const snax_graph *graph, const char *path)
{
    return snax_nodes_take(&graph->nodes, path) && !snax_glob_covers(graph->exclude, path, false);
}

static const snax_build_file *find_build_file(const snax_build_files *files, const char *path)
{
    SNAX_EACH (file, *files)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

const snax_script *snax_graph_find_script(const snax_graph *graph, const char *path)
{
    SNAX_EACH (script, graph->scripts)
        if (strcmp(script->ref.path, path) == 0)
            return script;
    return NULL;
}

void snax_graph_add_build_file(snax_graph *graph, snax_arena *arena, const char *path, bool in_project,
                               snax_file_role role)
{
    if (*path == '/')
        return;
    path = in_project ? snax_path_below(path, graph->source) : path;
    if (path && !find_build_file(graph->build_files, path))
        SNAX_PUSH(arena, *graph->build_files, (snax_build_file){path, role});
}

const snax_build_file *snax_graph_find_build_file(const snax_graph *graph, const char *path)
{
    return find_build_file(graph->build_files, path);
}

bool snax_path_is_gits(const char *path)
{
    return snax_text_starts_with(path, ".git") || strstr(path, "/.git");
}

/* Whether some chain of Includes leads from the main graph to the file with no exclude that covers the path. */
static bool is_let_through(const snax_graph_file *file, const char *path)
{
    if (!file->includes.count)
        return true;
    bool reached[SNAX_MAX_INCLUDES + 1] = {true};
    for (size_t left = file->includes.count; left > 0; left--) {
        const snax_include *include = file->includes.items[left - 1];
        if (reached[include->from->index] && !snax_glob_covers(include->exclude, path, false) &&
            !snax_glob_covers(include->file->exclude, path, false))
            reached[include->file->index] = true;
    }
    return reached[file->index];
}

bool snax_node_matches(const snax_node *node, const char *path)
{
    return snax_glob_matches(node->filename, path, false) && !snax_text_ends_with(path, SNAX_SIDECAR_SUFFIX) &&
           !snax_glob_covers(node->exclude, path, false) && (node->parent || is_let_through(node->file, path));
}

bool snax_node_yields_to(const snax_node *node, const snax_node *sibling)
{
    SNAX_EACH (include, sibling->file->includes)
        if ((*include)->from == node->file)
            return node->otherwise;
    return node->otherwise && !sibling->otherwise;
}

bool snax_node_takes(const snax_node *node, const char *path)
{
    if (!snax_node_matches(node, path))
        return false;
    if (!node->otherwise)
        return true;
    if (node->build_files && (snax_path_is_gits(path) || find_build_file(node->build_files, path)))
        return false;
    SNAX_EACH (sibling, *node->siblings)
        if (snax_node_yields_to(node, *sibling) && snax_node_matches(*sibling, path))
            return false;
    return true;
}

bool snax_nodes_take(const snax_nodes *nodes, const char *path)
{
    SNAX_EACH (node, *nodes)
        if (snax_node_takes(*node, path))
            return true;
    return false;
}
