/* hashing.h: finding what sources hold, on other threads. Small ones go many at a time, as waking a thread costs about
 * as much as reading one. */
#pragma once

#include "session/session.h"
#include "source/tree.h"

typedef struct {
    const snax_place *place;
    void *owner;
    snax_identity identity;
    snax_stamp stamp;
    snax_error *error; /* or NULL; see snax_source_tree_identify */
} snax_hashed;

/* Called on the loop. */
typedef void snax_hashing_done(void *context, const snax_hashed *result);

typedef struct {
    snax_session *session;
    const snax_source_tree *tree;
    snax_hashing_done *done;
    void *context;
    size_t cores;

    SNAX_ARRAY(snax_hashed) waiting; /* on the heap */
    size_t at_work;                  /* parcels; never 0 while any source waits */
} snax_hashing;

void snax_hashing_add(snax_hashing *hashing, const snax_place *place, void *owner);
