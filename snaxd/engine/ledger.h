/* ledger.h: changes to the base, each entered together with the work that it calls for.
 *
 * What keeps promise 1: no unit rests on a view of a source that differs from the base's, unless the unit is owed a
 * check or the base's entry is in doubt. An entry in doubt counts as changed at the next scan that covers it. */
#pragma once

#include "engine/run.h"

/* If the graph, or what counts as a source, differs from the last run's: owes all that this calls for. */
void snax_ledger_follow_graph(snax_run *run);
/* Makes the base say that `entry` (NULL: nothing) is in dir, where it had `old` (NULL: nothing). A folder is entered
 * with the stamp given, and without its entries. */
void snax_ledger_advance(snax_run *run, const char *dir, const snax_entry *entry, const snax_base_entry *old);
/* Call after a scan: owes checks on the readers of the globs whose matches it changed. */
void snax_ledger_close_scan(snax_run *run);

/* For a file that was seen to differ from the base outside a scan, be it there or not. */
void snax_ledger_doubt(snax_run *run, const char *path);
/* Makes the next scan look into this folder and all above it. */
void snax_ledger_doubt_folder(snax_run *run, const char *path);
/* The base's files that match a glob, sorted. From now on they are kept up to date, so as not to be searched for. */
snax_strings snax_ledger_matches(snax_arena *arena, snax_run *run, const snax_glob *glob);
/* The same for the files that have a folded stem. */
snax_strings snax_ledger_namesakes(snax_arena *arena, snax_run *run, const char *stem);
