/* pending.h: the pending units, taken all at once, as a first build has as many as there are sources. With
 * only_selected, just those that this run has selected count. */
#pragma once

#include "store/state/units.h"

snax_unit_ids snax_pending_units(snax_arena *arena, snax_store *store, bool only_selected);
/* Those that may have a rival: all that do, and few that do not. One may be listed more than once. */
snax_unit_ids snax_pending_contested(snax_arena *arena, snax_store *store, bool only_selected);

/* The id of the last of the first `count` that are not dirty too, or 0 if there are fewer. */
int64_t snax_pending_end_of_batch(snax_store *store, bool only_selected, size_t count);
/* Of those, up to the id `last`, has each good one publish just the claims and edges that it desires, and adds the
 * paths where that is a change. Then all are clean, and those that nothing refers to any more are gone. */
void snax_pending_promote(snax_strings *paths, snax_arena *arena, snax_store *store, bool only_selected, int64_t last);
