/* outline.h: a graph as the store keeps it for drawing, so that the web page needs no graph of its own. */
#pragma once

#include "base/hash.h"
#include "base/json.h"
#include "graph/graph.h"
#include "store/store.h"

/* A short stand-in for the node's id, which ties jobs to the outline. */
int64_t snax_node_number(const snax_node *node);
/* JSON: {"file", "source", "exclude", "roots", "targets": [names], "nodes": [{"id", "parent", "filename", "exclude",
 * "builder", "group", "line", "output", "place", "keep", "params"}]}, parents first. An id is the node's number as
 * text, since JavaScript would round it. */
char *snax_graph_outline(snax_arena *arena, const snax_graph *graph);
/* Gives each node the "jobs", "failed" and "seconds" that store->folder has of it. A pass over all jobs. */
void snax_outline_add_totals(json_t *outline, snax_arena *arena, snax_store *store);
/* The part of a job's key that its node and builder decide. */
snax_hash snax_node_code(const snax_node *node);
/* What went into that, and the parameters' defaults. JSON: {"builder", "version", "settings": [text], "defaults"}. */
char *snax_node_recipe(snax_arena *arena, const snax_node *node);
