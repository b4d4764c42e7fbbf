/* history.h: past runs, on stdout. */
#pragma once

#include "cli/ask/options.h"

void cli_print_log(const cli_options *options, const json_t *result);
void cli_print_show(const cli_options *options, const json_t *result);
