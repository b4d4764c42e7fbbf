/* printers.h: which function shows which command's result to a person. */
#pragma once

#include "cli/ask/options.h"

#include <jansson.h>

/* Not for `watch` or `help`, which have no result. */
void cli_print_result(const cli_options *options, const json_t *result);
