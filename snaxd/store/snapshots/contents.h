/* contents.h: the bytes of snapshots' files, by their hash. Small ones lie in the database, in the order that they
 * came. A large one is a file of its own, and shares its room with the cache's copy if there is one. */
#pragma once

#include "base/monitor.h"
#include "store/snapshots/snapshots.h"

enum { SNAX_SMALL_CONTENT = 16 << 10 };

/* ---- Reading. Nothing is verified: whoever receives the bytes does that. ---- */

typedef struct {
    uint64_t size;
    snax_bytes bytes; /* of a small one */
    const char *file; /* of a large one, else NULL. Never write to it */
} snax_kept_content;

/* False if it is not kept. */
bool snax_contents_find(snax_kept_content *out, snax_arena *arena, snax_snapshots *snapshots, const snax_hash *hash);

/* For a reader that will not come back to what it has read: it then reuses a few pages instead of taking new ones. */
void snax_contents_read_once(snax_snapshots *snapshots);

/* ---- Adding ---- */

typedef struct {
    snax_content content;
    unsigned char *bytes; /* the caller's room for a small one */
    bool is_taken;
    int write_error; /* an errno value */
} snax_new_content;

bool snax_contents_have(snax_snapshots *snapshots, const snax_hash *hash);
/* Takes it from this file, if that has the right bytes. With `draft`, a path of the caller's own in the state folder,
 * a large one is copied; without, the file must never change. Safe on any thread. */
void snax_contents_take(snax_new_content *item, const snax_snapshots *snapshots, const char *file, const char *draft);
/* For one that was taken. */
void snax_contents_add(snax_snapshots *snapshots, const snax_new_content *item);
/* Adds a small one from the file that the caller has just written, checked, and let nobody else at; which spares
 * opening and hashing it again. Any threads may call this together, while none calls anything else. */
void snax_contents_add_written(snax_snapshots *snapshots, const snax_content *content, int fd);

/* ---- Checking ---- */

typedef SNAX_ARRAY(snax_hash) snax_hashes;

/* Hashes the large ones that came after this many, and returns those that are missing or damaged. The database's pages
 * have checksums. The monitor may be NULL. */
snax_hashes snax_contents_check(snax_arena *arena, snax_snapshots *snapshots, int64_t after,
                                const snax_monitor *monitor);
/* Forgets damaged ones, so that the next snapshot of each folder takes what it lacks again. */
void snax_contents_discard(snax_snapshots *snapshots, const snax_hashes *hashes);
/* For content whose copy in the cache was found wanting: discards it if it is damaged here too. */
void snax_contents_check_one(snax_snapshots *snapshots, const snax_hash *hash);
/* Makes a snapshot's content outlast a power cut. It is an error if some is missing. */
int snax_contents_sync(snax_snapshots *snapshots, const snax_snapshot *snapshot, snax_error *error);
/* Other files are not synced. So once the machine has been started again, this checks those that it last wrote. */
void snax_contents_check_after_boot(snax_snapshots *snapshots, const char *boot);
