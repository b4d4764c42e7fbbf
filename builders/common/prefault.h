/* prefault.h: has another thread fault in fresh memory while this one fills it. That is work that would be done anyway,
 * and in a virtual machine whose host has taken its free pages back, it takes longer than decoding a picture does. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *memory;
    size_t size;
    pthread_t thread;
    bool is_running;
} snax_prefault;

/* Changes no byte, and does nothing for a small size. End it before the memory is freed. */
void snax_prefault_begin(snax_prefault *out, void *memory, size_t size);
void snax_prefault_end(const snax_prefault *prefault);
