/* xml.h: a small XML file as a plain tree with line numbers. Nothing but the given bytes is ever read: there is no
 * DOCTYPE, so no entity of the file's own. Comments and namespace attributes are dropped. */
#pragma once

#include "graph/document.h"

enum { SNAX_MAX_XML_ELEMENTS = 20000 };

typedef struct {
    const char *name;
    const char *value;
    int line;
} snax_attribute;

typedef struct snax_element snax_element;
struct snax_element {
    const char *name;
    int line;
    SNAX_ARRAY(snax_attribute) attributes;
    SNAX_ARRAY(const snax_element *) children;
    const char *text; /* all that lies directly in it */
    int text_line;    /* where the first of that is more than spaces; 0 if none is */
    bool spans_lines; /* its end tag is on a later line than its content's start */
};

int snax_xml_read(const snax_element **root, const snax_document *document, snax_bytes bytes);
