/* collada.h: a COLLADA file as an XML tree, which is mended and then written out again for assimp. */
#pragma once

#include "model/import.h"

#include <libxml/tree.h>

/* Changes the tree so that assimp reads what the artist meant. Fails on what cannot be mended. */
int snax_collada_mend(snax_model_file *file, xmlNode *root);
