/* inspect.h: what a worker said of a file, for a person. */
#pragma once

#include "cli/ask/options.h"

/* Shows an object of any shape as an outline, on stdout. */
void cli_print_inspection(const cli_options *options, const json_t *result);
