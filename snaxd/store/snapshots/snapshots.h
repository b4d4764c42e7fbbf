/* snapshots.h: the snapshots of a state, with their tags and the content of their files.
 *
 * They have a database of their own, so that they outlast snax.db, and so that a build on the side can leave one while
 * snax.db is rolled back. A writer holds the state's lock. A reader needs none, and sees the database as it was when it
 * was opened, though a large file may be trimmed meanwhile. Errors are sticky. For one thread. */
#pragma once

#include "lib/snapshot/file_tree.h"
#include "lib/snapshot/snapshot.h"
#include "store/db/database_files.h"
#include "store/history/history.h"

/* In the state folder: the content that is too large for the database. */
#define SNAX_SNAPSHOT_OBJECTS "snapshots/objects"

typedef struct snax_snapshots snax_snapshots;

/* *notice is as in snax_store_open. */
int snax_snapshots_open(snax_snapshots **out, const char *state, snax_sql_mode mode, snax_error *notice,
                        snax_error *error);
/* For a writer whose commits are on disk when they return. */
int snax_snapshots_open_durable(snax_snapshots **out, const char *state, snax_error *notice, snax_error *error);
/* Drops what was not committed. Takes NULL too. */
void snax_snapshots_close(snax_snapshots *snapshots);
int snax_snapshots_check(const snax_snapshots *snapshots, snax_error *error);
int snax_snapshots_commit(snax_snapshots *snapshots, snax_error *error);
/* If much has been added, commits it on another thread. Call nothing else between the two. Both take NULL. */
void snax_snapshots_begin_flush(snax_snapshots *snapshots);
void snax_snapshots_end_flush(snax_snapshots *snapshots);

typedef struct {
    int64_t id; /* in the order that they were taken */
    snax_snapshot snapshot;
    const char *out;     /* its folder, as the store names it; NULL if it was built on the side */
    bool named_out;      /* as in snax_run_row */
    bool partial;        /* its run looked at some sources only, so it does not stand for its commit */
    bool trimmed;        /* its list of files is still there, but perhaps not their content */
    bool dry_run;        /* it has no folder, and only its run's number finds it */
    int64_t base;        /* the run of its folder's latest snapshot when it was taken; 0 for none */
    const char *budgets; /* as in snax_run_row */
} snax_snapshot_row;

typedef SNAX_ARRAY(snax_snapshot_row) snax_snapshot_rows;

enum { SNAX_KEPT_DRY_RUNS = 20 };

/* A dry run's takes the place of the oldest such. */
void snax_snapshots_add(snax_snapshots *snapshots, const snax_snapshot_row *row);
/* A commit must be given by its id, or the start of that: session/which.h takes any name. `out` may name the folder
 * whose latest or green is meant. False if there is none. */
bool snax_snapshots_find(snax_snapshot_row *row, snax_arena *arena, snax_snapshots *snapshots, const snax_which *which,
                         const char *out);
/* Up to `most`, newest first, from below this id; 0 for the newest. No dry run is listed. */
snax_snapshot_rows snax_snapshots_list(snax_arena *arena, snax_snapshots *snapshots, const snax_run_filter *filter,
                                       int64_t before, int64_t most);
/* The tree of a snapshot with this root that is known to be whole. False if there is none. */
bool snax_snapshots_find_tree(snax_file_tree *out, snax_snapshots *snapshots, const snax_hash *root);
/* For lib/snapshot/file_tree.h. A node that is not there has the code "not-found". */
snax_tree_nodes snax_snapshots_nodes(snax_snapshots *snapshots);

/* Each target has its own tags. */
typedef struct {
    const char *name;
    snax_snapshot_row row;
} snax_tag;

typedef SNAX_ARRAY(snax_tag) snax_tags;

/* With row 0, removes it. Returns whether anything was done. */
bool snax_tags_set(snax_snapshots *snapshots, const char *name, const char *target, int64_t row);
/* Sorted by name. */
snax_tags snax_tags_list(snax_arena *arena, snax_snapshots *snapshots);
