/* baseline.h: the sources as this output folder last got them, and what its jobs saw besides sources. */
#pragma once

#include "lib/record.h"
#include "lib/stamp.h"
#include "source/tree.h"
#include "store/db/store.h"

typedef struct {
    const char *name;
    const char *dir;
    int kind;              /* a snax_entry_kind */
    snax_stamp stamp;      /* unknown: the next scan must take it for changed */
    const char *unmatched; /* the kind of file it is counted as, if no node takes it; else NULL */
    bool executable;
} snax_baseline_entry;

typedef SNAX_ARRAY(snax_baseline_entry) snax_baseline_entries;

typedef struct {
    const char *kind;
    int64_t count;
} snax_kind_count;

typedef SNAX_ARRAY(snax_kind_count) snax_kind_counts;
typedef SNAX_ARRAY(snax_read) snax_facts;

/* The top folder is the entry with dir "" and name "". */
bool snax_baseline_find(snax_baseline_entry *out, snax_arena *arena, snax_store *store, const char *dir,
                        const char *name);
/* Whether the baseline has an entry as it is now. */
bool snax_baseline_matches_entry(const snax_baseline_entry *old, const snax_entry *entry);
/* A folder's entries, sorted by name. */
snax_baseline_entries snax_baseline_list(snax_arena *arena, snax_store *store, const char *dir);
/* Whether one of a folder's names between two ends so, in any case. */
bool snax_baseline_has_ending(snax_store *store, const char *dir, const char *least, const char *most,
                              const char *ending);
/* `old` is what the baseline has under that name, or NULL. */
void snax_baseline_put(snax_store *store, const snax_baseline_entry *entry, const snax_baseline_entry *old);
void snax_baseline_remove(snax_store *store, const snax_baseline_entry *old);
/* Makes the next scan look into every folder. */
void snax_baseline_invalidate_folders(snax_store *store);
/* target is NULL if path is no link, or one that leads out of the sources. */
void snax_baseline_set_link(snax_store *store, const char *path, const char *target);
/* NULL if path is no link into the sources. */
const char *snax_baseline_link_target(snax_arena *arena, snax_store *store, const char *path);
snax_strings snax_baseline_links_to(snax_arena *arena, snax_store *store, const char *target);
/* Whether a job reads this source, or runs it. */
bool snax_baseline_is_read(snax_store *store, const char *path);
/* The files that no node takes and no job reads, by kind. Most common first. */
snax_kind_counts snax_baseline_unmatched(snax_arena *arena, snax_store *store);
/* Keeps those counts true. Call it with -1 before a path's first reader is added, and with 1 after its last has gone;
 * at other times it does nothing. */
void snax_baseline_count_reader(snax_store *store, const char *path, int change);

/* Tools, programs, variables and globs that some job has read. Those that none reads any more are dropped first. */
snax_facts snax_baseline_facts(snax_arena *arena, snax_store *store);
void snax_baseline_set_fact(snax_store *store, const snax_read *fact);
/* The same, unless it is there already: then it has readers that saw the stored value. */
void snax_baseline_add_fact(snax_store *store, const snax_read *fact);
/* The baseline's sources that match a glob, kept for each glob among the facts. Sorted. */
snax_strings snax_baseline_matches(snax_arena *arena, snax_store *store, const char *glob);
void snax_baseline_set_match(snax_store *store, const char *glob, const char *path, bool matches);

/* The baseline's files by folded stem. The index is kept only from the first time that it is needed. */
bool snax_baseline_has_stems(snax_store *store);
void snax_baseline_set_stem(snax_store *store, const char *stem, const char *path, bool exists);
/* The files whose stems start so, in no order. */
snax_strings snax_baseline_stems_from(snax_arena *arena, snax_store *store, const char *start);
snax_strings snax_baseline_namesakes(snax_arena *arena, snax_store *store, const char *stem);
