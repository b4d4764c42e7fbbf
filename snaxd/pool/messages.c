/* What a worker says. */
#include "pool/slot.h"

#include "lib/os/cgroup.h"
#include "lib/protocol.h"

#include <string.h>

/* Whether a worker that says this hello can be used. */
static bool greet(snax_pool *pool, snax_bytes hello)
{
    if (!pool->greeting.data) {
        pool->greeting = (snax_bytes){snax_arena_copy(&pool->arena, hello.data, hello.len), hello.len};
        bool understood = snax_hello_get(&pool->hello, &pool->arena, pool->greeting);
        if (!understood || strcmp(pool->hello.version, SNAX_VERSION) != 0)
            snax_pool_break_down(pool, "worker",
                                 SNAX_WORKER_PROGRAM " is not of this version of SNAX (" SNAX_VERSION
                                                     "); reinstall SNAX");
        else if (pool->hello.error)
            snax_pool_break_down(pool, "plugin", pool->hello.error);
    } else if (hello.len != pool->greeting.len || memcmp(hello.data, pool->greeting.data, hello.len) != 0) {
        snax_pool_break_down(pool, "plugin", "a plug-in or SNAX itself was replaced during the build; build again");
    }
    return !pool->broken;
}

/* An equal share, among those that ask, of the cores that no task has. */
static unsigned lend_cores(snax_slot *self)
{
    const snax_pool *pool = self->pool;
    unsigned cores = pool->limits.workers < snax_core_count() ? pool->limits.workers : snax_core_count();
    unsigned busy = 0;
    unsigned borrowers = 1;
    unsigned ahead = 0;
    self->doing.borrows = true;
    for (const snax_slot *other = pool->slots; other; other = other->next) {
        busy += other->tasks.count > 0;
        borrowers += other != self && other->doing.borrows;
        ahead += other->doing.borrows && other->serial < self->serial;
    }
    unsigned idle = cores > busy ? cores - busy : 0;
    return idle / borrowers + (ahead < idle % borrowers);
}

/* A builder's first word replaces our guess. After that, a reservation only grows. */
static void reserve(snax_slot *self, const snax_ask *ask)
{
    const snax_task *task = self->tasks.first;
    snax_progress *doing = &self->doing;
    uint64_t budget = self->pool->limits.memory;
    uint64_t asked = ask->memory < budget ? ask->memory : budget;
    uint64_t least =
        ask->announces && !doing->announced ? snax_larger(task->past_peak, task->least_need) : doing->reserved;
    if (ask->announces) {
        doing->announced = snax_larger(doing->announced, asked);
        asked += task->peers ? task->peers->largest : 0;
    }
    doing->wanted = snax_larger(asked, least);
    doing->wanted = doing->wanted < budget ? doing->wanted : budget;
    self->held = self->warm + (ask->held < budget ? ask->held : budget);
    if (doing->wanted <= doing->reserved)
        snax_slot_grant(self);
    else
        doing->reserved = 0; /* while it waits, it claims only what it holds */
}

static void share_fingerprint(snax_task *task, const snax_ask *ask)
{
    snax_fingerprint_remember(&ask->object.hash, ask->fingerprint);
    snax_pool_answer(task, &(snax_answer){.fingerprint = snax_fingerprint_find(&ask->object.hash)});
}

static bool on_ask(snax_slot *self, snax_bytes body)
{
    snax_task *task = self->tasks.first;
    snax_ask ask;
    if (!snax_ask_get(&ask, body) || ask.input > task->order->inputs.count)
        return false;
    if (!snax_watchdog_check_ask(self, &ask))
        return true;
    self->doing.asked = uv_hrtime();
    if (ask.cores)
        snax_pool_answer(task, &(snax_answer){.cores = lend_cores(self)});
    else if (ask.memory)
        reserve(self, &ask);
    else if (ask.about == SNAX_ASK_FINGERPRINT)
        share_fingerprint(task, &ask);
    else
        task->on_ask(task, &ask);
    return true;
}

static void take_footprint(snax_slot *self)
{
    const snax_task *task = self->tasks.first;
    const snax_footprint *footprint = &self->footprint;
    self->doing.peak = snax_larger(self->doing.peak, footprint->peak);
    self->held = footprint->kept + footprint->warm;
    self->warm_kinds = self->warm ? self->warm_kinds : 0;
    self->warm = footprint->warm;
    if (footprint->used_warm)
        self->warm_kinds |= snax_task_kind_bit(task);
    snax_kind_learn(task->peers, snax_excess(self->doing.peak, self->doing.announced));
    self->footprint = (snax_footprint){0};
}

bool snax_slot_take_message(bool *ends_task, snax_slot *self, snax_message_type type, snax_bytes body)
{
    *ends_task = false;
    if (self->state == SNAX_SLOT_STOPPING)
        return true;
    if (self->state == SNAX_SLOT_STARTING && type == SNAX_MESSAGE_HELLO) {
        self->state = SNAX_SLOT_READY;
        self->held = snax_worker_memory(self->worker);
        if (!greet(self->pool, body))
            snax_slot_stop(self, SNAX_FATE_BLAME);
        return true;
    }
    if (!self->tasks.first || self->doing.asked)
        return false;
    if (type == SNAX_MESSAGE_FOOTPRINT)
        return snax_footprint_get(&self->footprint, body);
    if (type != SNAX_MESSAGE_DONE)
        return type == SNAX_MESSAGE_ASK && on_ask(self, body);
    if (!snax_watchdog_check_log(self))
        return true;
    if (self->tasks.first->peers)
        take_footprint(self);
    *ends_task = true;
    return true;
}
