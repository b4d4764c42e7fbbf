/* setup.h: opening all that a run needs, and closing it. */
#pragma once

#include "engine/run/run.h"

/* The state folder, locked. */
typedef struct {
    const char *path; /* the request's, or a shard's temporary one */
    bool is_temporary;
    int lock;
    const char *all_scratch;
    bool follows_kill;
} snax_locked_state;

/* Opens the databases, the project and the shared cache. The run needs only its session, request, arena and mode; it
 * may come back with another request. Close it after a failure too. */
int snax_setup_open(snax_run *run, snax_locked_state *state, snax_error *error);
/* Gives a run's base its own project, and lends it the run's databases. Close it after a failure too. */
int snax_setup_open_base(snax_run *base, snax_run *run, snax_error *error);
void snax_setup_close_base(snax_run *base, snax_run *run);
/* Once the run has its number. changes is as in snax_output. */
int snax_setup_open_output(snax_run *run, snax_buffer *changes, snax_error *error);
void snax_setup_close(snax_run *run, const snax_locked_state *state);
