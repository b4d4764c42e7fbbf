/* trigger.h: `snax hook NAME`, which is what git's hook of that name runs. */
#pragma once

#include "cli/ask/place.h"

/* Asks for the builds, and waits for none. For post-receive, stdin has the pushed refs. */
int cli_hook_trigger(const cli_options *options, const cli_place *place, const char *hook, snax_error *error);
