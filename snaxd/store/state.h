/* state.h: the state folder itself. */
#pragma once

#include "base/error.h"

/* Makes the folder if need be, hidden from git, and opens one of its lock files, for the caller to lock and close. */
int snax_state_open_lock(int *out, const char *state, const char *name, snax_error *error);
