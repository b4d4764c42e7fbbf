/* layout.h: the names of what lies in a project's folder. */
#pragma once

#define SNAX_GRAPH_FILE "snax.xml"
#define SNAX_STATE_FOLDER ".snax"
#define SNAX_DEFAULT_OUT_FOLDER "build/assets"
/* The file that marks a folder as an output folder. */
#define SNAX_MANIFEST_FILE ".snax-manifest"
