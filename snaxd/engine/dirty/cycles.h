/* cycles.h: with roots, a group may draw in members by its own references.
 *
 * A reference made below a group, or kept by one that fails, belongs to no one member, so no search can tell whether it
 * is there only because of the members that it draws in. When something on such a cycle changes, the cycle is cut and
 * *replayed*: the group runs without those members, and draws in again the ones that a clean build would. */
#pragma once

#include "engine/run/run.h"

/* Call at the start of each round. */
void snax_cycles_begin(snax_run *run);
/* Call when no File node's unit is open or dirty. Makes the marks that a replay consists of, if one is called for. */
void snax_cycles_replay(snax_run *run);
/* Call when a unit fails for a reason that may pass. That puts a group's stale references back in force, which can draw
 * in again what a replay has just cut; so the replays of this round no longer count. */
void snax_cycles_spoil(snax_run *run);
/* For groups that do not come to rest: members that nothing else keeps may draw each other in by turns, each leaving as
 * the next arrives. Withdraws every such edge that the changed groups rest on. Call when no source is dirty. */
void snax_cycles_cut_all(snax_run *run);
