/* sources.h: the table of sources, as one run sees them. Each is hashed once, off the loop, and only if a job needs it;
 * what a clone lacks is fetched in batches; whatever is seen to differ from the baseline is invalidated there. */
#pragma once

#include "engine/inputs/observation.h"

typedef struct snax_source_table snax_source_table;

/* Lasts until the table is emptied. */
typedef struct snax_source {
    snax_place place;       /* links are resolved */
    snax_identity identity; /* once it has been needed */

    const snax_error *error;   /* it cannot be identified */
    const snax_error *missing; /* its bytes cannot be had */
    bool identified, gone, busy, changed, asked_for_blob, asked_for_lfs;
    bool is_unknown; /* to the cache */
    SNAX_ARRAY(snax_waker) waiters;
} snax_source;

snax_source_table *snax_source_table_new(snax_run *run);
/* Nothing may be waiting. */
void snax_source_table_free(snax_source_table *table);
/* Whether it has a batch of sources, and had best be emptied before more are found. */
bool snax_sources_are_many(const snax_run *run);
/* Forgets all sources, and the listings that they are in. No unit may be open. */
void snax_sources_empty(snax_run *run);

/* NULL if there is no such file. One that cannot be reached, such as a bad link, is a source with an error. */
snax_source *snax_sources_find(snax_run *run, const char *path);
/* The source that a claim's file is a copy of, given its `via`. NULL if there is none that can be read. */
snax_source *snax_sources_origin(snax_run *run, const char *via);
/* As snax_sources_find, for a read of a source, or of a tool in the project: that is looked for from the source folder,
 * then from the project's root. */
snax_source *snax_sources_find_read(snax_run *run, const snax_read *read);
/* A file by its path from the project's top, source or not. */
snax_source *snax_sources_find_in_project(snax_run *run, const char *path);
/* While a commit is being built: whether the project has a work tree, and the commit that it has checked
 * out, or NULL if that is the same one. */
bool snax_sources_has_work_tree(snax_run *run);
snax_source_tree *snax_sources_other_head(snax_run *run);
/* source may be NULL. The waker should start again by finding the source, which may have gone. */
bool snax_sources_observe(snax_observation *out, snax_run *run, snax_source *source, snax_need need, snax_waker waker);
/* Of a source that should have this content, which this run may not have looked at. */
snax_identity snax_sources_identity(const snax_run *run, const snax_source *source, const snax_content *content);
/* As snax_source_tree_copy, for the same. Safe on any thread. fd is -1 or an empty file. */
int snax_sources_copy(const snax_run *run, const snax_source *source, const snax_content *content, int fd,
                      snax_error *error);
/* For a source whose bytes were found not to have that hash. source may be NULL. */
void snax_sources_forget(snax_run *run, snax_source *source, const snax_hash *expected);

/* Whether hashing or fetching is under way. */
bool snax_sources_is_busy(const snax_run *run);
/* Starts fetching all that is wanted, once no hashing could add to it. Call before the loop blocks. */
void snax_sources_fetch(snax_run *run);
