/* sidecar.h: finding and reading the sidecar of a source, as a run sees it. */
#pragma once

#include "engine/inputs/sources.h"
#include "graph/params.h"

/* NULL if there is none. *path is where it is, or would be. */
snax_source *snax_sidecar_find(const char **path, snax_arena *arena, snax_run *run, const char *source);
/* If there is one, adds its rules and sets *hash. */
int snax_sidecar_read(snax_param_rules *rules, snax_hash *hash, snax_arena *arena, snax_run *run, const char *source,
                      snax_error *error);
/* Of a group's sources, which are sorted: leaves out most of those that the baseline has no sidecar for, without
 * listing their folders. One that it lacks is news to the next scan, which reaches the group through its source. */
snax_strings snax_sidecar_likely_owners(snax_arena *arena, snax_run *run, snax_strings sources);
