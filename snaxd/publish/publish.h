/* publish.h: making paths of the output folder match their held claims.
 *
 * First every new file is staged whole, with its hash checked; only then does anything in the folder change, by
 * rename. So the caller can still back out when some content turns out to be lost. */
#pragma once

#include "publish/disk.h"
#include "publish/folder.h"

typedef struct {
    enum { SNAX_STEP_WRITE, SNAX_STEP_KEEP, SNAX_STEP_REMOVE } action; /* KEEP: the right bytes are there already */
    const char *path;
    snax_claim claim;
    snax_output before; /* path is NULL if nothing is there; the hash is zero if it is not SNAX's */
    bool listed;        /* the manifest names it */
    void *origin;       /* for the caller: where the bytes come from */
    struct snax_staged *staged;
    bool lost; /* after staging: its content could not be had */
} snax_step;

typedef struct {
    snax_arena arena;
    SNAX_ARRAY(snax_step) steps; /* sorted by path */
} snax_plan;

/* Writes a step's content to fd, or only checks it if that is -1. Called on any thread. The error code "io" ends
 * the run; any other means that the content is lost. */
typedef int snax_fill(void *context, const snax_step *step, int fd, snax_error *error);

/* What it takes to make these paths match. */
void snax_publish_plan(snax_plan *out, snax_output_folder *folder, const snax_strings *sorted_paths);
/* Stops early, without an error, if the run is cancelled. Files staged for an earlier plan are used again. */
int snax_publish_stage(snax_plan *plan, snax_output_folder *folder, snax_fill *fill, void *context, snax_error *error);
/* Carries out a wholly staged plan and records it. After an error, what was not done is noted as unpublished. */
int snax_publish_apply(const snax_plan *plan, snax_output_folder *folder, snax_error *error);
