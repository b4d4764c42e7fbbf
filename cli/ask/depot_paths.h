/* depot_paths.h: paths as a version control server lists them, turned into paths in the workspace. */
#pragma once

#include "cli/ask/options.h"

/* Applies --perforce, then --strip, to a --changed list. What lies under none of the prefixes is left out, with a
 * remark on stderr if that leaves nothing. */
int cli_localise_paths(snax_strings *paths, const cli_options *options, snax_error *error);
