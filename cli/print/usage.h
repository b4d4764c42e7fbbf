/* usage.h: `snax uses` and `snax unused`, for people. */
#pragma once

#include "cli/ask/options.h"

void cli_print_uses(const cli_options *options, const json_t *result);
void cli_print_unused(const cli_options *options, const json_t *result);
