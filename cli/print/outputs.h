/* outputs.h: an output folder as it stands, on stdout. */
#pragma once

#include "cli/ask/options.h"

void cli_print_ls(const cli_options *options, const json_t *result);
void cli_print_failures(const cli_options *options, const json_t *result);
