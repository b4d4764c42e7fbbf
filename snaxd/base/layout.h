/* layout.h: the names of what lies in a project's folder. */
#pragma once

#include <stdbool.h>

#define SNAX_GRAPH_FILE "snax.xml"
#define SNAX_STATE_FOLDER ".snax"
#define SNAX_DEFAULT_OUT_FOLDER "build/assets"
/* The file that marks a folder as an output folder. */
#define SNAX_MANIFEST_FILE ".snax-manifest"

/* By git's own test: HEAD, and the folders objects and refs. */
bool snax_layout_is_bare(const char *folder);
/* Has git ignore all that is in a folder, unless it has rules of its own. A failure is not reported. */
void snax_layout_hide_from_git(const char *folder);
