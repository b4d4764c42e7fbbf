#include "common/prefault.h"

#include <stdint.h>
#include <sys/mman.h>

enum { LARGE_PAGE = 2 << 20, WORTH_A_THREAD = 16 << 20 };

/* From the end, since two threads that fault on one page both clear one. */
static void *fault_in(void *context)
{
#ifdef MADV_POPULATE_WRITE
    const snax_prefault *self = context;
    size_t end = self->size - (uintptr_t)(self->memory + self->size) % LARGE_PAGE;
    while (end >= LARGE_PAGE && madvise(self->memory + end - LARGE_PAGE, LARGE_PAGE, MADV_POPULATE_WRITE) == 0)
        end -= LARGE_PAGE;
#endif
    return context;
}

void snax_prefault_begin(snax_prefault *out, void *memory, size_t size)
{
    *out = (snax_prefault){.memory = memory, .size = size};
    out->is_running = size >= WORTH_A_THREAD && pthread_create(&out->thread, NULL, fault_in, out) == 0;
}

void snax_prefault_end(const snax_prefault *prefault)
{
    if (prefault->is_running)
        pthread_join(prefault->thread, NULL);
}
