/* reason.h: a job beside its former self, and the words for what differs. */
#pragma once

#include "base/map.h"
#include "store/units.h"

/* Fills a map for snax_previous_find with a unit's stored jobs. */
void snax_previous_load(snax_map *out, snax_arena *arena, snax_store *store, int64_t unit);
/* The stored job of that builder and input: one with the same key if there is one. NULL if there is none. */
const snax_job_row *snax_previous_find(const snax_map *previous, const snax_job_row *job);

bool snax_job_rows_share_key(const snax_job_row *a, const snax_job_row *b);
/* For two jobs whose keys differ. before may be NULL. */
const char *snax_reason_for_key(snax_arena *arena, const snax_job_row *before, const snax_job_row *now);
const char *snax_reason_for_read(snax_arena *arena, const snax_read *read, const snax_hash *now);
