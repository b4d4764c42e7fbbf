/* depfile.h: the Make rules in which a compiler lists what it read, as `gcc -MD` writes them. */
#pragma once

#include <stdbool.h>

/* Calls found with each prerequisite of each rule, unescaped and with "." and "dir/.." resolved. A path lasts
 * for that call only, and text is overwritten. False if the text names none or has a line that is not a rule; what was
 * found until then must not be trusted. */
bool snax_depfile_parse(char *text, void (*found)(void *context, const char *path), void *context);
