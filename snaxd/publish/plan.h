/* plan.h: making paths of an output match their published claims.
 *
 * First every new file is staged whole, with its hash checked; only then does anything in the folder change, by
 * rename. So the caller can still back out when some content turns out to be lost. A folder that does not exist yet is
 * staged as a tree, and takes one rename with all that is in it. */
#pragma once

#include "publish/disk.h"
#include "publish/output.h"

/* Of a path that is staged under all or some of its own folders. */
enum { SNAX_LONGEST_MIRRORED = SNAX_MAX_PATH - sizeof SNAX_STAGING_FOLDER - 16 };

/* Where a file waits. */
typedef struct {
    snax_stamp stamp;     /* known once it is there */
    uint32_t number;      /* of the file, or of its tree */
    uint16_t tree_length; /* of the path of the tree's top folder; 0 for a file on its own */
    uint8_t lane;
    bool is_mirrored; /* it waits under its whole path; see early.h */
} snax_staged;

/* KEEP: the right bytes are there already. */
typedef enum { SNAX_STEP_WRITE, SNAX_STEP_KEEP, SNAX_STEP_REMOVE } snax_step_action;

typedef struct {
    snax_claimed_file file;         /* only its path, for a removal */
    const snax_output_file *before; /* NULL if nothing is there; the hash is zero if it is not SNAX's */
    void *origin;                   /* for the caller: where the bytes come from */
    snax_staged staged;
    snax_step_action action;
    bool listed; /* the manifest names it */
    bool moved;  /* to its place, but not yet recorded */
    bool lost;   /* after staging: its content could not be had */
} snax_plan_step;

/* Writes a step's content to fd, or only checks it if that is -1. Called on any thread. The error code "io" ends the
 * run; any other means that the content is lost. */
typedef int snax_plan_fill(void *context, const snax_plan_step *step, int fd, snax_error *error);

typedef struct snax_plan {
    snax_arena arena;
    SNAX_ARRAY(snax_plan_step) steps; /* sorted by path */
    snax_plan_fill *fill;             /* the caller's */
    void *context;
} snax_plan;

/* Adds the steps that make these paths match. They must outlast the plan. */
void snax_plan_make(snax_plan *plan, snax_output *output, const snax_strings *sorted_paths);
/* Refuses a plan that would reach into another output folder. */
int snax_plan_check(const snax_plan *plan, const snax_output *output, snax_error *error);
