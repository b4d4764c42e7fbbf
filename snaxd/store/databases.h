/* databases.h: the state's databases as files: whether they are whole, and how much room they take. */
#pragma once

#include "store/store.h"

#define SNAX_STORE_FILE "snax.db"

typedef struct {
    const char *path;
    const char *fault; /* in SQLite's words */
} snax_damaged_database;

typedef SNAX_ARRAY(snax_damaged_database) snax_damaged_databases;

/* Reads every page of each, and compares tables with their indexes. One that is not there is not damaged. */
snax_damaged_databases snax_databases_check(snax_arena *arena, const char *state);
/* Renames it to "<path>.damaged", so that the next writer starts anew. */
void snax_database_set_aside(const char *path);
/* The files of those that were set aside. */
snax_strings snax_databases_damaged_files(snax_arena *arena, const char *state);
/* With their logs. */
int64_t snax_databases_bytes(const char *state);

/* The free pages of an open database, as of its transaction. */
int64_t snax_database_slack(struct snax_sql *sql);
/* Commits, and gives free pages and the log back to the file system. */
int snax_database_compact(struct snax_sql *sql, snax_error *error);
/* A store to read that knows nothing, in place of one that is damaged. */
int snax_store_open_empty(snax_store *out, snax_error *error);
