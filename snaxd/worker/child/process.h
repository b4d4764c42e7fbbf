/* process.h: running a tool so that nothing it starts outlives it, or the worker. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *program; /* absolute, or relative to folder */
    const char *const *argv;
    const char *const *env;
    const char *folder;
} snax_process;

/* Call once at start. From then on the worker adopts orphans, and SIGTERM or snaxd's death ends them all and it. */
void snax_process_supervise(void);

/* Runs a tool to its end. What it prints goes to the worker's stderr, and the last of that to `printed` as well.
 * status is as in snax_tool_result. Returns -1 with errno set if it could not be started. */
int snax_process_run(int *status, snax_buffer *printed, const snax_process *process);
