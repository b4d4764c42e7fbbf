/* why.h: how a file was built, or why it was not; docs/explain.md describes the answer.
 *
 * The graph is the outline of the folder's last run, so no worker is needed and a broken snax.xml does no harm. */
#pragma once

#include "engine/request.h"
#include "source/snapshot.h"
#include "store/history.h"

typedef struct {
    const char *root;
    const char *out;  /* as the store names it */
    const char *path; /* clean; relative to the project if it lies inside */
    bool brief;
} snax_question;

/* Adds the answer, for store->folder, to an object. Safe on any thread. */
int snax_why(json_t *object, snax_store *store, const snax_question *question, snax_error *error);

/* ---- Between why.c and unbuilt.c ---- */

typedef struct {
    snax_arena arena;
    snax_store *store;
    const snax_question *question;
    snax_run_row run; /* the folder's latest */
    json_t *outline;
    snax_scope scope;
    snax_snapshot *now; /* the sources as they are; NULL if they cannot be read */

    const char *verdict, *message;
    snax_strings hints;
} snax_inquiry;

void snax_inquiry_conclude(snax_inquiry *self, const char *verdict, const char *format, ...) SNAX_PRINTF(3);
void snax_inquiry_hint(snax_inquiry *self, const char *format, ...) SNAX_PRINTF(2);
/* The outline's glob of that name, or a node's. NULL if there is none. */
const snax_glob *snax_inquiry_glob(snax_inquiry *self, const json_t *owner, const char *key);
/* Whether anything is at that path of the project or of the output folder. No link is followed out of either. */
bool snax_inquiry_stat(struct stat *out, snax_inquiry *self, const char *path);

/* For a source of the last build that has no jobs. */
void snax_why_unbuilt(snax_inquiry *self, const char *source, bool has_readers);
/* For a path that the last build did not know. source is NULL if it is outside the source folder. */
void snax_why_unknown(snax_inquiry *self, const char *source);
