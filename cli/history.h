/* history.h: past runs, on stdout. */
#pragma once

#include "options.h"

void cli_print_log(const cli_options *options, const json_t *result);
void cli_print_show(const cli_options *options, const json_t *result);
/* Moves a result's "trace" into a file, and leaves the file's path in its place. */
int cli_write_trace(json_t *result, snax_arena *arena, const char *path, snax_error *error);
/* A run's commit or revision, with its subject and author. */
const char *cli_sources_text(snax_arena *arena, const json_t *run);
