/* settings.h: the Arg, Needs, Env and Tool elements of a node that runs a command. */
#pragma once

#include "graph/graph.h"
#include "graph/xml.h"

/* The elements' names, by snax_setting_kind. */
extern const char *const snax_setting_elements[];

/* Fills node->settings from the children of its element. node->builder must be set. */
int snax_settings_read(snax_node *node, const snax_document *document, const snax_element *element);
