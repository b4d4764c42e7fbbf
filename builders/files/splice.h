/* splice.h: takes apart ZIPs that libzip wrote, and joins their entries into the one that it would write of them all.
 */
#pragma once

#include <snax/builder.h>

typedef struct {
    snax_key key;
    snax_bytes local;  /* its header and data; NULL until it has been made */
    snax_bytes record; /* in the directory */
} snax_zip_entry;

/* Fills in those entries whose keys the job's earlier archive has. */
int snax_splice_recall(snax_zip_entry *entries, size_t count, snax_job *job);
/* Fills in the others from an archive of just those. False if any needs ZIP64, or all of them together would. */
bool snax_splice_take(snax_zip_entry *entries, size_t count, snax_bytes archive);
/* Keeps the archive for the next job. */
int snax_splice_emit(snax_job *job, const char *name, const snax_zip_entry *entries, size_t count);
