/* inspected.h: the file that `snax inspect` has a worker read, as only workers parse assets. */
#pragma once

#include "cli/ask/place.h"

/* The absolute path of the file that the command line names. */
int cli_find_inspected(const char **out, const cli_options *options, const cli_place *place, snax_error *error);
