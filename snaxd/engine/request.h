/* request.h: what is asked of the engine, whoever asks. base/protocol.h says what the fields mean. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <stdint.h>

/* Paths are absolute, with links resolved. What was not given is NULL or 0, except state. */
typedef struct {
    const char *command;
    const char *root, *state, *out, *graph;
    const char *target, *commit;
    snax_strings plugins;
    snax_strings paths;
    bool limited; /* to paths */
    bool changed;
    bool full, dry_run, strict;
    unsigned jobs;
    uint64_t memory, cache_size;
    int64_t run, limit;
} snax_request;

int snax_request_parse(snax_request *out, snax_arena *arena, const json_t *message, snax_error *error);
