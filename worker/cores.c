/* snax_job_parallel. The job's own thread does pieces, and between them asks snaxd how many cores are idle; helpers
 * start and stop to match. So the last huge texture of a build takes all cores, and takes none from other jobs. */
#include "worker/job.h"

#include "lib/os/thread.h"
#include "worker/channel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { MAX_HELPERS = 31 };
/* In microseconds. It first asks once a sample of the work shows that all of it is worth helpers. */
enum { SAMPLE = 200, WORTH_HELP = 2000, ASK_EVERY = 25000 };

typedef struct team team;

typedef struct {
    team *team;
    pthread_t thread;
    atomic_bool dismissed;
} helper;

struct team {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
    helper helpers[MAX_HELPERS];
    size_t helping;
};

static _Thread_local unsigned depth; /* of pieces under way that have others beside them */

static bool do_piece(team *all)
{
    size_t index = atomic_fetch_add(&all->next, 1);
    depth += all->count > 1;
    if (index < all->count)
        all->work(all->context, index);
    depth -= all->count > 1;
    return index < all->count;
}

static void *help(void *argument)
{
    helper *self = argument;
    while (!atomic_load(&self->dismissed) && do_piece(self->team))
        continue;
    return NULL;
}

static void resize(team *all, size_t wanted)
{
    for (size_t i = wanted; i < all->helping; i++)
        atomic_store(&all->helpers[i].dismissed, true);
    while (all->helping > wanted)
        pthread_join(all->helpers[--all->helping].thread, NULL);
    for (; all->helping < wanted && all->helping < SNAX_COUNT(all->helpers); all->helping++) {
        helper *added = &all->helpers[all->helping];
        added->team = all;
        atomic_store(&added->dismissed, false);
        if (snax_os_start_thread_elsewhere(&added->thread, help, added) != 0)
            return;
    }
}

static int64_t microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static size_t ask_for_cores(void)
{
    snax_arena scratch = {0};
    size_t lent = (size_t)snax_channel_ask(&scratch, &(snax_ask){.name = "", .cores = true}).cores;
    snax_arena_free(&scratch);
    return lent;
}

void snax_job_parallel(snax_job *job, size_t count, void (*work)(void *context, size_t index), void *context)
{
    team all = {.count = count, .work = work, .context = context};
    int64_t began = microseconds(), next_ask = began + SAMPLE;
    while (do_piece(&all)) {
        size_t taken = atomic_load(&all.next);
        if (!job->order || depth > 0 || taken + 1 >= count) /* a job with no order has no snaxd to ask */
            continue;
        int64_t now = microseconds();
        if (now >= next_ask && (double)(now - began) * (double)count >= WORTH_HELP * (double)taken) {
            resize(&all, ask_for_cores());
            next_ask = microseconds() + ASK_EVERY;
        }
    }
    resize(&all, 0);
}
