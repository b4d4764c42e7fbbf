/* step.h: one path that may have to change, and what is there now. */
#pragma once

#include "pull/folder/record.h"

#define PULL_STAGING PULL_STATE("new")

typedef enum {
    PULL_FOUND_NOTHING,
    PULL_FOUND_WANTED,
    PULL_FOUND_OURS,   /* as it was pulled */
    PULL_FOUND_THEIRS, /* a plain file that must not be lost */
    PULL_FOUND_ODD,    /* a folder, a link or a device */
} pull_finding;

typedef struct pull_step {
    pull_file file;        /* what is wanted. The stamp is that of the staged file, or of the one that was found */
    const pull_file *ours; /* in the record, or NULL */
    pull_finding found;
    snax_stamp seen; /* for as long as the file has this, that finding holds */

    const struct pull_step *twin; /* an earlier one that is staged with the same bytes */
    const char *copy;             /* a file in the folder that should have those */
    const char *similar;          /* one that may have many of them */
    bool was_begun;               /* an earlier pull has left something in the staging */
    bool is_staged, is_done;
} pull_step;

/* Sorted by path. */
typedef SNAX_ARRAY(pull_step) pull_steps;

static inline bool pull_step_removes(const pull_step *step)
{
    return snax_hash_is_zero(&step->file.content.hash);
}

static inline bool pull_step_writes(const pull_step *step)
{
    return step->found != PULL_FOUND_WANTED && !pull_step_removes(step);
}

/* Sets `found` and `seen`. With `rereads`, the record's stamp is not trusted. */
int pull_step_examine(pull_step *step, snax_folder *folder, bool rereads, snax_error *error);
/* Where its file waits, in the buffer. */
const char *pull_step_staged_path(snax_buffer *room, const pull_step *step);
/* Gives the staged file, which is whole and verified, its stamp; and closes it. */
int pull_step_seal(pull_step *step, int fd);
/* The same for one that may have the other mode. */
int pull_step_seal_in_mode(pull_step *step, int fd);
/* Whether what is in the staging has the right bytes. If so it is sealed. */
bool pull_step_verify_staged(pull_step *step, snax_folder *folder);
