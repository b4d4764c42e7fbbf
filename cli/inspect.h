/* inspect.h: the client's half of `snax inspect`. A worker reads the file, as only workers parse assets. */
#pragma once

#include "options.h"
#include "place.h"

/* The absolute path of the file that the command line names. */
int cli_find_inspected(const char **out, const cli_options *options, const cli_place *place, snax_error *error);
/* Shows an object of any shape as an outline, on stdout. */
void cli_print_inspection(const cli_options *options, const json_t *result);
