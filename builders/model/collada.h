/* collada.h: a COLLADA file as an XML tree, which is mended and then written out again for assimp. */
#pragma once

#include "model/import.h"

#include <libxml/tree.h>

/* Refuses the faults on which assimp would abort or exhaust memory. Text must be trimmed first. */
int snax_collada_check(const snax_model_file *file, xmlNode *root);

/* Changes the tree so that assimp reads what the artist meant. Fails on what cannot be mended. */
int snax_collada_mend(snax_model_file *file, xmlNode *root);
