/* sql.h: a SQLite connection with cached statements and one sticky error.
 *
 * After the first failure every statement does nothing and every query is empty, so callers need not check each
 * one. They must call snax_sql_check before acting on what they read; a commit refuses by itself. */
#pragma once

#include "lib/error.h"
#include "lib/hash.h"
#include "lib/stamp.h"
#include "store/db/database_files.h"

#include <sqlite3.h>

typedef struct snax_sql snax_sql;

typedef struct {
    const char *name; /* in messages */
    const char *file; /* in the state folder */
    int version;      /* its user_version */
    const char *tables;
    const char *const *upgrades; /* by the released version that each starts from; it leads to the next */
    bool durable;                /* a commit is on disk when it returns */
    int cache_kib;               /* the most of its pages that are kept in memory */
    int page_kib;                /* of a new file; 0 for SQLite's 4 */
} snax_schema;

typedef struct {
    enum { SNAX_SQL_NULL, SNAX_SQL_NUMBER, SNAX_SQL_REAL, SNAX_SQL_TEXT, SNAX_SQL_BLOB } type;
    int64_t number; /* of a blob, its size */
    double real;
    const void *data;
} snax_sql_value;

typedef struct {
    snax_hash hash;
    unsigned char executable;
} snax_stored_hash;

/* Values are not copied, and must last until the statement's rows have been read. */
/* Of a row of `folders`. The others have the runs that could not start. */
#define IS_OUTPUT_FOLDER "(path <> '' AND path NOT GLOB '//*')"

#define NUMBER(value) ((snax_sql_value){.type = SNAX_SQL_NUMBER, .number = (int64_t)(value)})
#define REAL(value) ((snax_sql_value){.type = SNAX_SQL_REAL, .real = (value)})
#define TEXT(value) ((snax_sql_value){.type = SNAX_SQL_TEXT, .data = (value)})
#define BLOB(pointer, size) ((snax_sql_value){.type = SNAX_SQL_BLOB, .number = (int64_t)(size), .data = (pointer)})
#define OBJECT(pointer) BLOB(pointer, sizeof *(pointer))
/* For a content's `hash` column. An executable's has one byte more, so it compares as another content, and sorts last.
 */
#define CONTENT(content) BLOB((&(snax_stored_hash){(content)->hash, 1}), sizeof(snax_hash) + (content)->executable)
#define NONE ((snax_sql_value){.type = SNAX_SQL_NULL})

/* The text must be a string literal: its address is what finds the prepared statement again. A statement's rows must
 * be read to their end, or dropped, before it is used again. */
#define QUERY(sql, text, ...) snax_sql_query(sql, "" text, (const snax_sql_value[]){__VA_ARGS__})
#define EXECUTE(sql, text, ...) snax_sql_finish(sql, QUERY(sql, text, __VA_ARGS__))
#define ONE_TEXT(arena, otherwise, sql, text, ...)                                                                     \
    snax_sql_one_text(arena, sql, QUERY(sql, text, __VA_ARGS__), otherwise)
#define ONE_NUMBER(sql, text, ...) snax_sql_one_number(sql, QUERY(sql, text, __VA_ARGS__))

/* A writer makes the file if it is missing, and is always inside a transaction. It renames a damaged one to
 * "<file>.damaged" and starts anew; its *notice then says so, and otherwise has an empty code. For a reader, a missing
 * file or a NULL state reads as empty. Error codes: "corrupt", "newer" (left untouched) and "database". */
int snax_sql_open(snax_sql **out, const char *state, const snax_schema *schema, snax_sql_mode mode, snax_error *notice,
                  snax_error *error);
/* Drops what was not committed. A writer that met damage sets the file aside, so that the next starts anew. */
void snax_sql_close(snax_sql *sql);
int snax_sql_check(const snax_sql *sql, snax_error *error);
/* Commits, and begins the next transaction. */
int snax_sql_commit(snax_sql *sql, snax_error *error);
/* Goes back to the last commit. */
void snax_sql_roll_back(snax_sql *sql);
/* The same after a failure, which is forgotten. */
void snax_sql_recover(snax_sql *sql);

sqlite3_stmt *snax_sql_query(snax_sql *sql, const char *text, const snax_sql_value *values);
bool snax_sql_next(snax_sql *sql, sqlite3_stmt *rows);
/* Runs to the end, and returns how many rows were changed. */
int64_t snax_sql_finish(snax_sql *sql, sqlite3_stmt *rows);
/* The first row's first column, or 0. */
int64_t snax_sql_one_number(snax_sql *sql, sqlite3_stmt *rows);
int64_t snax_sql_last_id(const snax_sql *sql);

/* Columns of the current row. Text is "" and objects are zero for NULL, unless said otherwise. */
int64_t snax_column_number(sqlite3_stmt *rows, int column);
const char *snax_column_text(sqlite3_stmt *rows, int column);
char *snax_column_copy(snax_arena *arena, sqlite3_stmt *rows, int column); /* NULL for NULL */
snax_bytes snax_column_bytes(snax_arena *arena, sqlite3_stmt *rows, int column);
snax_hash snax_column_hash(sqlite3_stmt *rows, int column);
snax_stamp snax_column_stamp(sqlite3_stmt *rows, int column);
snax_content snax_column_content(sqlite3_stmt *rows, int column); /* see CONTENT; then a size */
/* The first column of every row. */
snax_strings snax_sql_strings(snax_arena *arena, snax_sql *sql, sqlite3_stmt *rows);
const char *snax_sql_one_text(snax_arena *arena, snax_sql *sql, sqlite3_stmt *rows, const char *otherwise);
