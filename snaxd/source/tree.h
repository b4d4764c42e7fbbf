/* tree.h: the sources as a tree of entries, whether they lie in a commit or in a folder.
 *
 * Nothing is read until it is asked for. A folder on disk can change meanwhile; reading it then gives the error
 * "changed", never bytes that do not match what was said about them.
 *
 * Threads: functions that take a const source tree are safe on any thread; the others belong to its owner. */
#pragma once

#include "graph/glob.h"
#include "lib/buffer.h"
#include "lib/hash.h"
#include "lib/layout.h"
#include "lib/stamp.h"

#include <stdatomic.h>

typedef struct snax_source_tree snax_source_tree;

/* The numbers are stored. */
typedef enum { SNAX_ENTRY_FILE, SNAX_ENTRY_LINK, SNAX_ENTRY_FOLDER } snax_entry_kind;

typedef struct {
    const char *name;
    snax_stamp stamp;             /* of a folder on disk, unknown until it is listed */
    const struct snax_home *home; /* what the source tree needs to read it */
    struct snax_source *source;   /* for the owner to hang its knowledge on */
    snax_entry_kind kind;
    bool racy;       /* the stamp must not be remembered */
    bool executable; /* a stamp need not cover this */
} snax_entry;

typedef struct {
    snax_arena arena;
    SNAX_ARRAY(snax_entry) entries; /* sorted by name */
    snax_stamp stamp;               /* covers the entries; in a commit, all below them too */
    bool is_output_folder;          /* and so has no entries */
    bool scanned;                   /* for the owner */
} snax_listing;

typedef struct {
    char id[sizeof(snax_hex)];
    const char *author, *subject;
} snax_commit;

/* What a source holds. For a Git LFS pointer, that is the content it stands for. The mode is the entry's. */
typedef struct {
    snax_content content;
    bool lfs;
} snax_identity;

typedef struct {
    const char *source;       /* the folder that becomes the top, relative to the project */
    const snax_glob *exclude; /* or NULL */
    snax_strings hidden;      /* state and output folders, relative to the project */
} snax_scope;

/* root is the project's real path. With revision NULL the source tree is of the folder, or of HEAD if that is a bare
 * repository. Waiting for git ends when *cancelled is set. */
int snax_source_tree_open(snax_source_tree **out, const char *root, const char *revision, const atomic_bool *cancelled,
                          snax_error *error);
void snax_source_tree_free(snax_source_tree *tree);
/* NULL for a folder. */
const snax_commit *snax_source_tree_commit(const snax_source_tree *tree);
/* Sets what counts as a source, once. Paths below are relative to scope->source, which must outlive the source tree. */
int snax_source_tree_narrow(snax_source_tree *tree, const snax_scope *scope, snax_error *error);

/* ---- Names ---- */

/* Whether a file of this name is an editor's backup or scratch file, and so never a source. */
bool snax_name_is_backup(const char *name);

/* Lists a folder afresh. *out is the caller's until it is freed or kept. */
int snax_source_tree_list(snax_listing **out, const snax_source_tree *tree, const char *path, const snax_entry *folder,
                          snax_error *error);
void snax_listing_free(snax_listing *listing);
/* Takes over a listing, and answers later questions about that folder from it. */
void snax_source_tree_keep(snax_source_tree *tree, const char *path, snax_listing *listing);
/* Frees the listings that it has kept, and so their entries. */
void snax_source_tree_forget(snax_source_tree *tree);
/* *out is NULL if there is no such folder, or no such entry. Links are not followed. */
int snax_source_tree_folder(snax_listing **out, snax_source_tree *tree, const char *path, snax_error *error);
int snax_source_tree_find(snax_entry **out, snax_source_tree *tree, const char *path, snax_error *error);

/* ---- Content ---- */

/* A file to read. */
typedef struct {
    const char *path;
    snax_entry *entry;
    bool in_project; /* path is relative to the project, not to the sources */
} snax_place;

/* Finds a file anywhere in the project, source or not. out->entry is NULL if there is none. */
int snax_source_tree_find_in_project(snax_place *out, snax_source_tree *tree, const char *path, snax_error *error);
/* The names in any folder of the project, unfiltered. False if there is no such folder, or it cannot be read. */
bool snax_source_tree_list_in_project(snax_strings *out, snax_arena *arena, const snax_source_tree *tree,
                                      const char *path);
enum { SNAX_MAX_LINKS = 16 }; /* in a row */

/* The path that a link names, worked out by name alone so that a commit and a folder agree. If that is absolute or
 * leads out, the error's code is "symlink". Otherwise too, *error is left ready for a path that leads to no file. */
int snax_source_tree_follow(const char **out, snax_arena *arena, const snax_source_tree *tree, const snax_place *link,
                            snax_error *error);
/* *stamp is what the file had while it was read, or unknown if that must not be remembered. Error codes:
 * "absent" (a partial clone must fetch it) and "gone" (deleted since it was listed), besides others. */
int snax_source_tree_identify(snax_identity *out, snax_stamp *stamp, const snax_source_tree *tree,
                              const snax_place *place, snax_error *error);
/* Its size, without reading more than a pointer. 0 if unknown, as all sizes are in a partial clone. */
uint64_t snax_source_tree_size(const snax_source_tree *tree, const snax_place *place);
/* Whether the bytes are on this machine. */
bool snax_source_tree_has(const snax_source_tree *tree, const snax_place *place, const snax_identity *identity);
/* A file on disk that holds them, or NULL if they must be copied out. */
char *snax_source_tree_locate(snax_arena *arena, const snax_source_tree *tree, const snax_place *place,
                              const snax_identity *identity);
/* Writes them to fd, or only checks them if that is -1. Error codes: "changed" if they cannot be read or are not
 * those of identity, and "io" if they cannot be written. */
int snax_source_tree_copy(const snax_source_tree *tree, const snax_place *place, const snax_identity *identity, int fd,
                          snax_error *error);
/* Reads a small file whole, as it is stored. */
int snax_source_tree_read(snax_buffer *out, const snax_source_tree *tree, const snax_place *place, size_t limit,
                          snax_error *error);

typedef struct {
    snax_place place;
    bool lfs; /* its LFS object is wanted, not its blob */
} snax_wanted;

/* Fetches what this clone lacks, with one git command for each repository and kind. `said` gets git's last word
 * if that fails; the caller looks for itself at what came. */
void snax_source_tree_fetch(const snax_source_tree *tree, const snax_wanted *wanted, size_t count, snax_buffer *said);
/* The error for something that is still missing after that. */
int snax_source_tree_explain_missing(const snax_source_tree *tree, bool lfs, const char *said, snax_error *error);
