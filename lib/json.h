/* json.h: jansson values for text that may not be UTF-8. */
#pragma once

#include "lib/buffer.h"
#include "lib/memory.h"

#include <jansson.h>

/* For every dump: fifteen digits print 0.1 as it was meant. */
#define SNAX_JSON_DIGITS JSON_REAL_PRECISION(15)

/* A string for people: stray bytes become \xNN. JSON null for NULL. */
json_t *snax_json_text(const char *text);
/* A path, exactly: a string, or an array of bytes when it is not UTF-8. JSON null for NULL. */
json_t *snax_json_path(const char *path);
/* The reverse of snax_json_path. NULL for any other value. */
char *snax_json_to_path(snax_arena *arena, const json_t *value);
/* A member's string, or "" if it is absent or not a string. */
const char *snax_json_string(const json_t *object, const char *key);
/* A value as text. Takes the value over. */
char *snax_json_dump(snax_arena *arena, json_t *value);
/* As snax_json_text would be written, but ten times sooner if nothing needs escaping. */
void snax_json_add_text(snax_buffer *out, const char *text);
/* The same of text that may hold NULs, and is followed by one. */
void snax_json_add_string(snax_buffer *out, const char *text, size_t length);
void snax_json_add_line(snax_buffer *lines, const json_t *value);
/* Writes a value as one line. 0, or -1 with errno set. */
int snax_json_write_line(int fd, const json_t *value);
