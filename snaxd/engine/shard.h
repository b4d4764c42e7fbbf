/* shard.h: one machine's share of the sources. Every machine works out all the shares, from the sources and the graph
 * alone, so they agree without speaking. */
#pragma once

#include "engine/run.h"

/* Limits the run to its share. */
int snax_shard_choose(snax_run *run, snax_error *error);
