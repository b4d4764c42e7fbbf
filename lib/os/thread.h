/* thread.h: starting a helper for a short while. */
#pragma once

#include <pthread.h>

/* As pthread_create, but it begins on another core than the caller's. In a virtual machine, Linux takes an idle core
 * for one that the host has withdrawn, and would leave both threads on one for some milliseconds. */
int snax_os_start_thread_elsewhere(pthread_t *out, void *(*run)(void *context), void *context);
