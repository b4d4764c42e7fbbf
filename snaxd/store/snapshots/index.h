/* index.h: what the files of this folder share. */
#pragma once

#include "store/db/sql.h"
#include "store/snapshots/snapshots.h"

#include <pthread.h>

struct snax_snapshots {
    snax_sql *sql;
    snax_arena arena;
    const char *objects;
    int64_t added; /* bytes, since the last commit */
    pthread_mutex_t adding;
    pthread_t flusher;
    bool is_flushing;
};
