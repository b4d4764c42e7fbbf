/* registry.h: what is compiled into snax-worker. */
#pragma once

#include <jansson.h>
#include <snax/builder.h>

/* Describes one kind of built file for `snax inspect`. */
typedef struct {
    const char *extension; /* lower case, without the dot */
    /* Returns a new JSON object, or NULL with the cause and the fix in error. bytes, the file's content, is
     * untrusted, aligned for any type and followed by a NUL; path is where it lies on disk. */
    json_t *(*inspect)(const char *path, snax_bytes bytes, char *error, size_t error_size);
} snax_inspector;

/* Both lists end with NULL. */
extern const snax_builder *const snax_builtin_builders[];
extern const snax_inspector *const snax_builtin_inspectors[];
