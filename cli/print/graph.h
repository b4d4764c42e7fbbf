/* graph.h: `snax graph`, as a tree of text or for Graphviz. */
#pragma once

#include "cli/ask/options.h"

void cli_print_graph(const cli_options *options, const json_t *result);
