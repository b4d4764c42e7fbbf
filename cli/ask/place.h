/* place.h: where a command runs, and which project that belongs to. */
#pragma once

#include "cli/ask/options.h"

typedef struct {
    const char *start; /* the working folder after every -C: absolute, with no link in it */
    const char *root;  /* the project: start or a folder above it */
    const char *state; /* the state folder: absolute, and need not exist */
} cli_place;

cli_place cli_place_at(const char *start, const char *root, const cli_options *options);
/* Changes the working folder as the options say, having noted the caller's in them. */
int cli_place_enter(cli_place *out, cli_options *options, snax_error *error);
/* path made absolute and clean. Links in it stay, and it need not exist. */
const char *cli_place_resolve(const cli_place *place, snax_arena *arena, const char *path);
