/* state.h: the state folder itself. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#define SNAX_STATE_LOCK "snax.lock"

/* Makes the folder if need be, hidden from git, and opens one of its lock files, for the caller to lock and close. */
int snax_state_open_lock(int *out, const char *state, const char *name, snax_error *error);
/* Makes a state folder inside another, and holds its lock. *path is set only on success; the caller removes it. */
int snax_state_open_temporary(int *lock, const char **path, snax_arena *arena, const char *state, snax_error *error);
/* Removes the temporary ones whose owners were killed. */
void snax_state_sweep(const char *state);
