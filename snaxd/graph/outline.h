/* outline.h: a graph as the store keeps it for drawing, so that the web page needs no graph of its own. */
#pragma once

#include "graph/graph.h"

#include <stdint.h>

/* A short stand-in for the node's id, which ties jobs to the outline. */
int64_t snax_node_number(const snax_node *node);
/* JSON: {"file", "source", "exclude", "roots", "targets": [names], "nodes": [{"id", "parent", "filename", "exclude",
 * "builder", "group", "line", "output", "place", "keep", "params"}]}, parents first. An id is the node's number as
 * text, since JavaScript would round it. */
char *snax_graph_outline(snax_arena *arena, const snax_graph *graph);
