#include "worker/pool.h"

#include "base/files.h"
#include "base/parallel.h"
#include "base/protocol.h"
#include "base/stamp.h"
#include "worker/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { TICK_MS = 50, BATCH = 64, MIB = 1 << 20 };

typedef struct {
    snax_task *first, *last;
    size_t count;
} task_queue;

typedef enum { STARTING, READY, STOPPING, GONE } slot_state;

/* What becomes of the task that a worker was doing when it ends. */
typedef enum { BLAME, CANCEL, REPEAT_ALONE } task_fate;

typedef struct snax_slot {
    snax_pool *pool;
    snax_worker *worker;
    slot_state state;
    task_queue tasks; /* sent to it; the first is being done */
    uint64_t began;   /* when the first was, in nanoseconds, moved on by its waits for answers */
    uint64_t asked;   /* when it asked, or 0 if no answer is owed */
    bool borrows;     /* the first has asked for idle cores */
    task_fate fate;
    snax_error trouble; /* why we ended it, if we did */
    unsigned serial;
    struct snax_slot *next;
} slot;

struct snax_pool {
    uv_loop_t *loop;
    uv_timer_t tick;
    uint64_t last_tick; /* in nanoseconds */
    snax_pool_limits limits;
    task_queue waiting;
    slot *slots;
    unsigned started;

    snax_arena arena; /* of the fields below, which last from one warm-up to the next that changes them */
    snax_strings argv;
    snax_hash programs; /* of the stamps of the worker's and plug-ins' files */
    snax_bytes greeting;
    snax_hello hello;
    bool broken; /* workers cannot start */
    snax_error error;
};

static void enqueue(task_queue *queue, snax_task *task)
{
    task->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static snax_task *dequeue(task_queue *queue)
{
    snax_task *task = queue->first;
    if (task) {
        queue->first = task->next;
        queue->count--;
    }
    return task;
}

static double seconds_at_work(const slot *self)
{
    return (double)((self->asked ? self->asked : uv_hrtime()) - self->began) / 1e9;
}

static void finish_first(slot *self, snax_task_outcome outcome)
{
    snax_buffer log = {0};
    snax_worker_take_log(self->worker, &log);
    outcome.log = snax_buffer_bytes(&log);
    outcome.seconds = seconds_at_work(self);
    self->began = uv_hrtime();
    self->borrows = false;
    snax_task *task = dequeue(&self->tasks);
    task->on_done(task, &outcome);
    snax_buffer_free(&log);
}

static void stop(slot *self, task_fate fate)
{
    self->fate = fate;
    if (self->state < STOPPING) {
        self->state = STOPPING;
        snax_worker_stop(self->worker);
    }
}

static void break_down(snax_pool *pool, const char *code, const char *message)
{
    if (!pool->broken)
        snax_error_set(&pool->error, code, "%s", message);
    pool->broken = true;
}

static bool on_hello(slot *self, snax_bytes body)
{
    snax_pool *pool = self->pool;
    if (!pool->greeting.data) {
        pool->greeting = (snax_bytes){snax_arena_copy(&pool->arena, body.data, body.len), body.len};
        bool understood = snax_hello_get(&pool->hello, &pool->arena, pool->greeting);
        if (!understood || strcmp(pool->hello.version, SNAX_VERSION) != 0)
            break_down(pool, "worker",
                       SNAX_WORKER_PROGRAM " is not of this version of SNAX (" SNAX_VERSION "); reinstall SNAX");
        else if (pool->hello.error)
            break_down(pool, "plugin", pool->hello.error);
    } else if (body.len != pool->greeting.len || memcmp(body.data, pool->greeting.data, body.len) != 0) {
        break_down(pool, "plugin", "a plug-in or SNAX itself was replaced during the build; build again");
    }
    if (pool->broken)
        stop(self, BLAME);
    else
        self->state = READY;
    return true;
}

/* An equal share, among those that ask, of the cores that no task has. */
static unsigned lend_cores(slot *self)
{
    const snax_pool *pool = self->pool;
    unsigned cores = pool->limits.workers < snax_core_count() ? pool->limits.workers : snax_core_count();
    unsigned busy = 0;
    unsigned borrowers = 1;
    unsigned ahead = 0;
    self->borrows = true;
    for (const slot *other = pool->slots; other; other = other->next) {
        busy += other->tasks.count > 0;
        borrowers += other != self && other->borrows;
        ahead += other->borrows && other->serial < self->serial;
    }
    unsigned idle = cores > busy ? cores - busy : 0;
    return idle / borrowers + (ahead < idle % borrowers);
}

static bool on_message(snax_worker *worker, snax_message_type type, snax_bytes body)
{
    slot *self = snax_worker_owner(worker);
    snax_task *task = self->tasks.first;
    snax_ask ask;
    if (self->state == STOPPING)
        return true;
    if (self->state == STARTING)
        return type == SNAX_MESSAGE_HELLO && on_hello(self, body);
    if (!task || self->asked)
        return false;
    if (type == SNAX_MESSAGE_DONE) {
        finish_first(self, (snax_task_outcome){.record = body});
        return true;
    }
    if (type != SNAX_MESSAGE_ASK || !snax_ask_get(&ask, body) || ask.input > task->order->inputs.count)
        return false;
    self->asked = uv_hrtime();
    if (ask.cores)
        snax_pool_answer(task, &(snax_answer){.cores = lend_cores(self)});
    else
        task->on_ask(task, &ask);
    return true;
}

static void explain_crash(slot *self, const char *builder)
{
    int status;
    int signal = snax_worker_end_signal(self->worker, &status);
    if (signal == SIGKILL)
        snax_error_set(&self->trouble, "killed",
                       "the %s builder was killed, most likely for want of memory; make the asset smaller, or lower -j",
                       builder);
    else if (signal)
        snax_error_set(&self->trouble, "crash",
                       "the %s builder crashed on it (%s); the file may be damaged, so save or export it again",
                       builder, strsignal(signal));
    else
        snax_error_set(&self->trouble, "crash",
                       "the %s builder quit on it with status %d; the file may be damaged, so save or export it again",
                       builder, status);
}

static void explain_false_start(slot *self)
{
    snax_buffer message = {0};
    snax_buffer_add_text(&message,
                         "a worker ended as it started; check the plug-ins given, or reinstall SNAX. It said: ");
    snax_worker_take_log(self->worker, &message);
    break_down(self->pool, "worker", snax_buffer_text(&message));
    snax_buffer_free(&message);
}

/* Once the process is gone and no answer is owed. */
static void retire(slot *self)
{
    snax_pool *pool = self->pool;
    snax_task *doing = self->tasks.first;
    if (doing && self->fate == BLAME) {
        if (!*self->trouble.code)
            explain_crash(self, doing->order->builder);
        finish_first(self, (snax_task_outcome){.trouble = &self->trouble});
    } else if (doing && self->fate == REPEAT_ALONE) {
        doing->alone = true;
    }
    while (self->tasks.first && self->fate == CANCEL)
        finish_first(self, (snax_task_outcome){.cancelled = true});
    while (self->tasks.first)
        enqueue(&pool->waiting, dequeue(&self->tasks));

    slot **link = &pool->slots;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    snax_worker_free(self->worker);
    free(self);
}

static void on_worker_exit(snax_worker *worker)
{
    slot *self = snax_worker_owner(worker);
    if (self->state == STARTING)
        explain_false_start(self);
    self->state = GONE;
    if (!self->asked)
        retire(self);
}

static void start_worker(snax_pool *pool)
{
    static const snax_worker_events events = {on_message, on_worker_exit};
    slot *self = snax_alloc(sizeof *self);
    snax_error error;
    self->worker = snax_worker_start(pool->loop, &pool->argv, &events, self, &error);
    if (!self->worker) {
        break_down(pool, error.code, error.message);
        free(self);
        return;
    }
    self->pool = pool;
    self->serial = ++pool->started;
    self->next = pool->slots;
    pool->slots = self;
}

/* Over the limit, the largest job goes. If it might fit by itself, it gets one more try with nothing beside it. */
static void keep_memory_limit(snax_pool *pool)
{
    uint64_t total = 0;
    uint64_t most = 0;
    slot *largest = NULL;
    for (slot *self = pool->slots; self; self = self->next) {
        if (self->state != READY || !self->tasks.first || seconds_at_work(self) < TICK_MS / 1e3)
            continue;
        uint64_t used = snax_worker_memory(self->worker);
        total += used;
        if (used > most) {
            most = used;
            largest = self;
        }
    }
    if (!largest || total <= pool->limits.memory)
        return;
    snax_error_set(&largest->trouble, "out-of-memory",
                   "the %s builder took more than the %llu MiB of memory allowed; make the asset smaller, or raise "
                   "--memory",
                   largest->tasks.first->order->builder, (unsigned long long)(pool->limits.memory / MIB));
    stop(largest, most > pool->limits.memory ? BLAME : REPEAT_ALONE);
}

/* While we were suspended or stalled, no worker could be heard or answered, so that time is not theirs. */
static void excuse_stall(snax_pool *pool)
{
    uint64_t now = uv_hrtime();
    for (slot *self = pool->slots; self && now - pool->last_tick > 10ULL * TICK_MS * 1000 * 1000; self = self->next)
        if (self->tasks.first && !self->asked)
            self->began = self->began > pool->last_tick ? now : self->began + (now - pool->last_tick);
    pool->last_tick = now;
}

static void on_tick(uv_timer_t *timer)
{
    snax_pool *pool = timer->data;
    bool busy = false;
    excuse_stall(pool);
    for (slot *self = pool->slots; self; self = self->next) {
        const snax_task *task = self->tasks.first;
        busy = busy || task;
        if (self->state == READY && task && task->timeout > 0 && seconds_at_work(self) > task->timeout) {
            snax_error_set(&self->trouble, "timeout",
                           "the %s builder timed out: it was stopped after %g s; check the file, or raise the node's "
                           "timeout",
                           task->order->builder, task->timeout);
            stop(self, BLAME);
        }
    }
    keep_memory_limit(pool);
    if (!busy)
        uv_timer_stop(timer);
}

snax_pool *snax_pool_new(uv_loop_t *loop)
{
    snax_pool *pool = snax_alloc(sizeof *pool);
    pool->loop = loop;
    uv_timer_init(loop, &pool->tick);
    pool->tick.data = pool;
    return pool;
}

static void dismiss_all(snax_pool *pool)
{
    for (slot *self = pool->slots; self; self = self->next) {
        if (self->state == READY)
            snax_worker_dismiss(self->worker);
        else
            snax_worker_stop(self->worker);
        self->state = STOPPING;
    }
    while (pool->slots)
        uv_run(pool->loop, UV_RUN_ONCE);
    snax_arena_free(&pool->arena);
}

static void on_tick_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void snax_pool_free(snax_pool *pool)
{
    dismiss_all(pool);
    uv_close((uv_handle_t *)&pool->tick, on_tick_closed);
}

static void put_file_stamp(snax_buffer *buffer, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    snax_stamp stamp = snax_stamp_of(&status);
    snax_put_text(buffer, path);
    snax_buffer_add(buffer, &stamp, sizeof stamp);
}

void snax_pool_warm_up(snax_pool *pool, const snax_strings *plugins)
{
    snax_arena arena = {0};
    snax_buffer stamps = {0};
    const char *program = snax_sibling_program(&arena, SNAX_WORKER_PROGRAM);
    put_file_stamp(&stamps, program ? program : "");
    SNAX_EACH (plugin, *plugins)
        put_file_stamp(&stamps, *plugin);
    snax_hash programs = snax_put_digest(&stamps);
    if (!pool->broken && snax_hash_equal(&programs, &pool->programs)) {
        snax_arena_free(&arena);
        return;
    }

    dismiss_all(pool);
    pool->arena = arena;
    pool->programs = programs;
    pool->greeting = (snax_bytes){0};
    pool->broken = false;
    pool->argv = (snax_strings){0};
    SNAX_PUSH(&pool->arena, pool->argv, program);
    SNAX_PUSH(&pool->arena, pool->argv, "--serve");
    SNAX_EACH (plugin, *plugins)
        SNAX_PUSH(&pool->arena, pool->argv, snax_arena_strdup(&pool->arena, *plugin));
    SNAX_PUSH(&pool->arena, pool->argv, NULL);
    if (program)
        start_worker(pool);
    else
        break_down(pool, "worker",
                   SNAX_WORKER_PROGRAM " is not in the same folder as snaxd; run make, or reinstall SNAX");
}

int snax_pool_catalog(const snax_catalog **out, snax_pool *pool, const atomic_bool *cancelled, snax_error *error)
{
    while (!pool->greeting.data && !pool->broken) {
        if (atomic_load(cancelled))
            break_down(pool, "cancelled", "cancelled while a worker was starting");
        else
            uv_run(pool->loop, UV_RUN_ONCE);
    }
    *out = &pool->hello.catalog;
    return pool->broken ? snax_error_set(error, pool->error.code, "%s", pool->error.message) : 0;
}

void snax_pool_set_limits(snax_pool *pool, const snax_pool_limits *limits)
{
    pool->limits = *limits;
}

void snax_pool_submit(snax_pool *pool, snax_task *task)
{
    task->alone = false;
    enqueue(&pool->waiting, task);
}

void snax_pool_answer(snax_task *task, const snax_answer *answer)
{
    slot *self = task->slot;
    self->began += uv_hrtime() - self->asked;
    self->asked = 0;
    if (self->state == READY) {
        snax_buffer frame = {0};
        snax_answer_put(&frame, answer);
        snax_worker_send(self->worker, &frame);
    } else if (self->state == GONE) {
        retire(self);
    }
}

typedef struct {
    unsigned busy, starting;
    bool exclusive; /* a task that must run alone is running */
} census;

static census take_census(const snax_pool *pool)
{
    census count = {0};
    for (const slot *self = pool->slots; self; self = self->next) {
        count.busy += self->tasks.count > 0;
        count.starting += self->state == STARTING;
        count.exclusive = count.exclusive || (self->tasks.first && self->tasks.first->alone);
    }
    return count;
}

static bool may_begin(const snax_pool *pool, const census *count)
{
    const snax_task *task = pool->waiting.first;
    return task && !count->exclusive && count->busy < (task->alone ? 1 : pool->limits.workers);
}

static bool may_join_batch(const slot *self)
{
    const snax_task *task = self->pool->waiting.first;
    return task && task->cheap && self->tasks.count && self->tasks.last->cheap && self->tasks.count < BATCH;
}

static void fill(slot *self)
{
    snax_pool *pool = self->pool;
    snax_buffer frames = {0};
    char *scratch = snax_format("%s/worker-%u", pool->limits.scratch, self->serial);
    if (!self->tasks.count)
        self->began = uv_hrtime();
    do {
        snax_task *task = dequeue(&pool->waiting);
        snax_order order = *task->order;
        order.scratch = scratch;
        snax_order_put(&frames, &order);
        task->slot = self;
        enqueue(&self->tasks, task);
    } while (may_join_batch(self));
    free(scratch);
    snax_worker_send(self->worker, &frames);
    if (!uv_is_active((uv_handle_t *)&pool->tick)) {
        pool->last_tick = uv_hrtime();
        uv_timer_start(&pool->tick, on_tick, TICK_MS, TICK_MS);
    }
}

void snax_pool_dispatch(snax_pool *pool)
{
    if (!pool->waiting.first)
        return;
    census count = take_census(pool);
    for (slot *self = pool->slots; self; self = self->next) {
        bool idle = !self->tasks.count;
        if (self->state != READY || !(idle ? may_begin(pool, &count) : may_join_batch(self)))
            continue;
        fill(self);
        count.busy += idle;
        count.exclusive = count.exclusive || self->tasks.first->alone;
    }
    for (; !pool->broken && may_begin(pool, &count) && count.starting < pool->waiting.count &&
           count.busy + count.starting < pool->limits.workers;
         count.starting++)
        start_worker(pool);
    while (pool->broken && !pool->slots && pool->waiting.first) {
        snax_task *task = dequeue(&pool->waiting);
        task->on_done(task, &(snax_task_outcome){.trouble = &pool->error});
    }
}

bool snax_pool_is_hungry(const snax_pool *pool)
{
    return !pool->waiting.first && take_census(pool).busy < pool->limits.workers;
}

void snax_pool_cancel(snax_pool *pool)
{
    for (slot *self = pool->slots; self; self = self->next)
        if (self->tasks.first)
            stop(self, CANCEL);
    for (snax_task *task; (task = dequeue(&pool->waiting));)
        task->on_done(task, &(snax_task_outcome){.cancelled = true});
}
