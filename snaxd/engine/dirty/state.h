/* state.h: what the files of this folder share during a run. */
#pragma once

#include "engine/dirty/dirty.h"
#include "store/state/marks.h"

/* The usual mark. The second leaves it to a run that is not limited to other paths. */
#define SNAX_DIRTY ((snax_mark){SNAX_UNIT_DIRTY, .selects = true})
#define SNAX_DIRTY_LATER ((snax_mark){.state = SNAX_UNIT_DIRTY})

/* A glob that some job has listed. */
typedef struct {
    const snax_glob *glob;
    bool changed; /* a match has come or gone */
} snax_listed_glob;

typedef SNAX_ARRAY(snax_listed_glob) snax_listed_globs;

struct snax_dirty {
    snax_map listed;       /* the patterns below, by snax_read_key */
    snax_strings unfiled;  /* those of source globs that no file has been tried against yet */
    snax_map source_globs; /* the others, as snax_listed_globs by snax_glob_start; the store keeps matches */
    snax_map changed;      /* the patterns of those whose matches have come or gone */
    snax_map folders;      /* the baseline's, sorted for searches, until a file comes or goes */
    snax_listed_globs published_globs;
    uint64_t claims_version;
    bool has_stems;                             /* see snax_baseline_has_stems */
    bool knows_budgets, has_budgets, has_reach; /* of those that the store has measured */
    bool knows_snapshot, has_snapshot;          /* one that the next is made from */

    snax_map reached;       /* by unit id, those known to be reached from a root */
    snax_unit_ids replayed; /* see cycles.h */
    int spoiled_replays;
    size_t spreads; /* marks made for the sake of references */
};
