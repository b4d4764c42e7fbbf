/* upkeep.h: the results of `verify` and `gc`, for a person. */
#pragma once

#include "cli/ask/options.h"

void cli_print_verification(const cli_options *options, const json_t *result);
void cli_print_collection(const cli_options *options, const json_t *result);
