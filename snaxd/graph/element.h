/* element.h: what every element of a graph or sidecar is checked for. */
#pragma once

#include "graph/glob.h"
#include "graph/xml.h"

/* Each list holds names separated by spaces, and may be NULL. */
typedef struct {
    const char *required; /* attributes */
    const char *optional;
    const char *children;
    bool has_text;
} snax_element_shape;

/* Refuses attributes, children and text that the shape does not have, and missing attributes. */
int snax_element_check(const snax_document *document, const snax_element *element, snax_element_shape shape);
/* Refuses a document's root unless it has one of these names. */
int snax_element_check_root(const snax_document *document, const snax_element *root, const char *names);

bool snax_element_is(const snax_element *element, const char *name);
/* NULL if it is absent. */
const snax_attribute *snax_element_attribute(const snax_element *element, const char *name);
/* The attribute with its value trimmed. If it is absent, the value is NULL and the line is the element's. */
snax_attribute snax_element_trimmed(const snax_document *document, const snax_element *element, const char *name);

/* Compile the element's glob. *out is NULL if it has none. */
int snax_element_filename(const snax_glob **out, const snax_document *document, const snax_element *element);
int snax_element_exclude(const snax_glob **out, const snax_document *document, const snax_element *element);
int snax_element_roots(const snax_glob **out, const snax_document *document, const snax_element *element);
