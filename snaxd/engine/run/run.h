/* run.h: what all stages of one build share. It is all on the engine's thread; only hashing and copying leave that. */
#pragma once

#include "engine/run/mode.h"
#include "publish/output.h"
#include "session/project.h"
#include "store/cache/cache.h"
#include "store/remote/shared.h"
#include "store/snapshots/snapshots.h"
#include "store/state/baseline.h"

typedef struct {
    snax_session *session;
    const snax_request *request;
    snax_arena *arena;
    snax_mode mode;
    int64_t number;      /* as people see it; 0 for a dry run that nobody numbered */
    const char *scratch; /* a folder of this run's own */
    const char *base;    /* the id of the commit that a dry run is compared with, or NULL */
    snax_hash before;    /* for a preview: the root of the files that it is compared with, or zeros */

    snax_project project;
    bool has_new_graph; /* it is not the one that this folder was last built by */
    snax_store store;
    uint64_t last_commit;
    snax_cache *cache;
    snax_shared *shared;       /* or NULL */
    snax_snapshots *snapshots; /* NULL if it takes none */
    snax_output *output;       /* NULL in a shard */
    struct snax_early *early;  /* NULL unless a first build has yet to publish */
    size_t batch;              /* about the most sources, and new units' files, that are in memory at once */

    struct snax_dirty *dirty;   /* private to engine/dirty/ */
    struct snax_inputs *inputs; /* and to engine/inputs/ */
    int64_t ran, cached;        /* jobs */
} snax_run;

/* Commits, if this is a real run. Safe at any point between changes to whole units. */
int snax_run_commit(snax_run *run, snax_error *error);

/* Of the units that a node starts. For ids from a manifest or an earlier graph; "" gives a source. */
snax_unit_kind snax_unit_kind_of(const char *node_id);
/* How messages name a unit: by its source, or by a group's folder and glob. */
const char *snax_unit_label(snax_arena *arena, const snax_graph *graph, const snax_unit *unit);
