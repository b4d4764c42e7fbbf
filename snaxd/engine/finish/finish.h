/* finish.h: making the output follow the pending units. */
#pragma once

#include "engine/run/run.h"

/* Updates the results and problems of the pending units, of those that they collide with, and of all that collided
 * before. */
void snax_find_collisions(snax_run *run);
/* Updates the warnings of the references from and to the pending units. */
void snax_check_references(snax_run *run);
/* With roots, updates the warnings of text files that name sources which are not built. */
void snax_check_mentions(snax_run *run);

/* Whether the folder has no outputs yet. If so, files are staged as they are claimed, until the first are published or
 * snax_publish_end is called. */
bool snax_publish_begin(snax_run *run);
void snax_publish_end(snax_run *run);
/* Has each good pending unit up to that id publish what it desires, but for the paths in `postponed`. It is all or
 * nothing: if some content turns out to be lost, *lost is set, its units are marked dirty and its paths are added to
 * `postponed`. */
int snax_publish_pending(bool *lost, snax_map *postponed, snax_run *run, int64_t last_unit, snax_error *error);

/* Once all is published: updates the failures of the graph's budgets, and returns their use as JSON. */
const char *snax_check_budgets(snax_run *run);
