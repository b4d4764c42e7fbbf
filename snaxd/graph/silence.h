/* silence.h: the Silence element, and the warning codes that it may name. */
#pragma once

#include "graph/graph.h"
#include "graph/xml.h"

/* Adds it to the graph, whose nodes must have been read. */
int snax_silence_read(snax_graph *graph, const snax_document *document, const snax_element *element);
/* Whether SNAX itself, or a built-in builder, has a warning with this code. */
bool snax_silence_code_is_built_in(const char *code);
/* Whether the graph silences a warning about this source, which is "" for one about the whole build. */
bool snax_graph_silences(const snax_graph *graph, const char *code, const char *source);
