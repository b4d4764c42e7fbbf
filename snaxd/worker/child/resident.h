/* resident.h: the one tool that a worker keeps running between jobs, because it is slow to start. */
#pragma once

#include "worker/child/process.h"

/* Sends the request as snax_job_ask_tool describes, starting the tool unless that very one is running. *status is 0
 * with the reply in `reply`, or says how the tool ended without one, as in snax_tool_result but never 0. Returns -1
 * with errno set if it could not be started. */
int snax_resident_ask(int *status, snax_buffer *reply, snax_buffer *printed, const snax_process *process,
                      const char *request);
