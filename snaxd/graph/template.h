/* template.h: text with {placeholders}, as in `output` and <Arg>. "{{" and "}}" are braces. */
#pragma once

#include "graph/xml.h"

#define SNAX_DEFAULT_OUTPUT "{dir}/{path}"

/* Refuses a placeholder that is not one of known, which are written with their braces. */
int snax_template_check(const snax_document *document, int line, const char *text, const char *const *known,
                        size_t count);
bool snax_template_has_placeholder(const char *text);

/* Checks a node's `output`, and gives it the one spelling that snax_node_place takes. */
int snax_template_read_output(const char **out, const snax_document *document, snax_attribute output);
