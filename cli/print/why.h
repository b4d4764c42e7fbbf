/* why.h: `snax why`, for a person. */
#pragma once

#include "cli/ask/options.h"

void cli_print_why(const cli_options *options, const json_t *result);
