/* published.h: what jobs under an Output node see in place of the sources, and how changes to it reach them. */
#pragma once

#include "engine/sight.h"
#include "engine/work.h"

/* The code of the error that a stale file gives to whoever reads it. */
#define SNAX_BLOCKED_CODE "blocked"

/* Whether an Output job's read of this kind is of published files. */
bool snax_published_covers(snax_read_kind kind);
/* What *out points to lasts as long as the arena. */
void snax_published_sight(snax_sight *out, snax_arena *arena, snax_run *run, snax_read_kind kind, const char *name);
/* Such a read, as the store indexes it. */
snax_read snax_published_index(snax_arena *arena, snax_run *run, const snax_read *read);
/* Whether a job got no further than a stale file. */
bool snax_published_blocked(const snax_work *work, const snax_record *record);
/* Adds the units of the stale files that it came to to the work's causes. */
void snax_published_add_causes(snax_work *work, const snax_record *record);
/* Where the output folder has a copy of this very file, or NULL. */
const char *snax_published_copy(snax_arena *arena, snax_run *run, const snax_file *file);

/* Makes the files that a File node's unit wants members of the Output nodes that take them. If it has failed, the
 * files that it holds, or is foreseen to make, block those nodes instead. */
void snax_published_add_members(snax_work *work);
/* Owes a check on the Output jobs that have looked at a unit's files. Call before and after its claims change. */
void snax_published_stir(snax_run *run, const snax_unit *unit);
