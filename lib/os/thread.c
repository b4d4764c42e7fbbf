#include "lib/os/thread.h"

#include <sched.h>

int snax_os_start_thread_elsewhere(pthread_t *out, void *(*run)(void *context), void *context)
{
    cpu_set_t allowed, others;
    pthread_attr_t attributes;
    int here = sched_getcpu(), rc = -1;
    if (here >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 && pthread_attr_init(&attributes) == 0) {
        others = allowed;
        CPU_CLR((size_t)here, &others);
        if (pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
            (rc = pthread_create(out, &attributes, run, context)) == 0)
            pthread_setaffinity_np(*out, sizeof allowed, &allowed);
        pthread_attr_destroy(&attributes);
    }
    return rc == 0 ? 0 : pthread_create(out, NULL, run, context);
}
