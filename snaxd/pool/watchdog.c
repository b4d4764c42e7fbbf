/* The limits that are kept by watching tasks as they run: time, memory, and what they print and ask. */
#include "pool/slot.h"

#include <string.h>

enum { TICK_MS = 50, TICKS_A_SWEEP = 20, MAX_LOG = 64 * SNAX_MIB, MAX_READS = 1000000, MAX_NAME = 64 * 1024 };

bool snax_watchdog_check_log(snax_slot *self)
{
    if (snax_worker_printed(self->worker) <= MAX_LOG)
        return true;
    snax_error_set(&self->trouble, "log-too-large",
                   "the %s builder printed more than the limit of %d MiB; see `snax failures` for what it repeats, or "
                   "make its tool quieter",
                   self->tasks.first->order->builder, MAX_LOG / SNAX_MIB);
    snax_slot_stop(self, SNAX_FATE_BLAME);
    return false;
}

/* Counted on this side, since snaxd keeps each question until the job is done. */
bool snax_watchdog_check_ask(snax_slot *self, const snax_ask *ask)
{
    if (ask->cores || ask->memory || ask->about == SNAX_ASK_FINGERPRINT)
        return true;
    size_t length = strlen(ask->name);
    self->doing.bytes_asked += length;
    if (length <= MAX_NAME && ++self->doing.reads <= MAX_READS && self->doing.bytes_asked <= SNAX_MAX_REPLY)
        return true;
    snax_error_set(&self->trouble, "too-many-reads",
                   "one job reads or looks for more than the limit of %d files, with names of %d KiB each and "
                   "%d MiB in all; split it up",
                   MAX_READS, MAX_NAME / 1024, SNAX_MAX_REPLY / SNAX_MIB);
    snax_slot_stop(self, SNAX_FATE_BLAME);
    return false;
}

static void check_time(snax_slot *self)
{
    const snax_task *task = self->tasks.first;
    if (task->timeout <= 0 || snax_slot_seconds(self) <= task->timeout)
        return;
    snax_error_set(&self->trouble, "timeout",
                   "the %s builder timed out: it was stopped after %g s; check the file, or raise the node's timeout",
                   task->order->builder, task->timeout);
    snax_slot_stop(self, SNAX_FATE_BLAME);
}

static void sample(snax_slot *self)
{
    const snax_task *task = self->tasks.first;
    self->held = snax_worker_memory(self->worker);
    if (!task) {
        self->warm = self->warm < self->held ? self->warm : 0; /* a tool may leave when it has been idle */
        return;
    }
    uint64_t own = snax_excess(self->held, self->warm);
    self->doing.peak = snax_larger(self->doing.peak, own);
    if (task->peers && !task->past_peak && !self->doing.announced)
        task->peers->running = snax_larger(task->peers->running, self->doing.peak);
    if (own <= self->pool->limits.memory)
        return;
    snax_error_set(&self->trouble, "out-of-memory",
                   "the %s builder took more than the %llu MiB of memory allowed; make the asset smaller, or raise "
                   "--memory",
                   task->order->builder, (unsigned long long)(self->pool->limits.memory / SNAX_MIB));
    snax_slot_stop(self, SNAX_FATE_BLAME);
}

/* The last resort, when needs were misjudged: the largest task goes, and is done again with nothing beside it. */
static void keep_budget(snax_pool *pool)
{
    for (;;) {
        uint64_t total = 0;
        snax_slot *largest = NULL;
        for (snax_slot *self = pool->slots; self; self = self->next) {
            total += self->state == SNAX_SLOT_READY ? self->held : 0;
            if (snax_slot_is_busy(self) && (!largest || self->held > largest->held))
                largest = self;
        }
        if (!largest || !snax_pool_make_room(pool, snax_excess(total, pool->limits.memory), largest, true))
            return;
        if (largest->tasks.first->least_need == pool->limits.memory && !largest->warm) {
            sample(largest); /* it is alone already, so it fits or is to blame */
            return;
        }
        snax_slot_postpone(largest, pool->limits.memory);
    }
}

/* While we were suspended or stalled, no worker could be heard or answered, so that time is not theirs. */
static void excuse_stall(snax_pool *pool)
{
    uint64_t now = uv_hrtime();
    for (snax_slot *self = pool->slots; self && now - pool->last_tick > 10ULL * TICK_MS * 1000 * 1000;
         self = self->next)
        if (self->tasks.first && !self->doing.asked)
            self->doing.began = self->doing.began > pool->last_tick ? now : self->doing.began + (now - pool->last_tick);
    pool->last_tick = now;
}

static void on_tick(uv_timer_t *timer)
{
    snax_pool *pool = timer->data;
    bool busy = false;
    /* Workers that are idle or doing short tasks change slowly, so they are seldom looked at. */
    bool sweeps = ++pool->ticks % TICKS_A_SWEEP == 0;
    excuse_stall(pool);
    for (snax_slot *self = pool->slots; self; self = self->next) {
        busy = busy || self->tasks.first;
        if (snax_slot_is_busy(self) && snax_watchdog_check_log(self))
            check_time(self);
        if (self->state == SNAX_SLOT_READY &&
            (sweeps || (self->tasks.first && snax_slot_seconds(self) >= (double)TICK_MS / 1e3)))
            sample(self);
    }
    keep_budget(pool);
    if (!busy)
        uv_timer_stop(timer);
}

void snax_watchdog_wake(snax_pool *pool)
{
    if (uv_is_active((uv_handle_t *)&pool->tick))
        return;
    pool->last_tick = uv_hrtime();
    uv_timer_start(&pool->tick, on_tick, TICK_MS, TICK_MS);
}
