#include "server/http/readers.h"

#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/http/server.h"

#include <stdlib.h>
#include <utlist.h>

enum { READER_COUNT = 3 };

struct snax_readers {
    snax_http *http;
    uv_thread_t threads[READER_COUNT];
    uv_async_t on_answered;
    uv_mutex_t lock; /* for all below */
    uv_cond_t changed;
    snax_exchange *waiting, *answered;
    bool stopping;
};

static void answer(snax_exchange *exchange)
{
    snax_store store;
    snax_error error;
    int rc = snax_store_open(&store, exchange->http->project->state, false, NULL, &error);
    if (rc == 0) {
        rc = exchange->route->in_store(exchange, &store, &error);
        if (snax_store_check(&store, &error) < 0)
            rc = -1;
        snax_store_close(&store);
    }
    if (rc < 0)
        snax_reply_error(exchange, &error);
}

static void work(void *context)
{
    snax_readers *self = context;
    uv_mutex_lock(&self->lock);
    while (!self->stopping) {
        snax_exchange *exchange = self->waiting;
        if (!exchange) {
            uv_cond_wait(&self->changed, &self->lock);
            continue;
        }
        DL_DELETE(self->waiting, exchange);
        uv_mutex_unlock(&self->lock);
        answer(exchange);
        uv_mutex_lock(&self->lock);
        DL_APPEND(self->answered, exchange);
        uv_async_send(&self->on_answered);
    }
    uv_mutex_unlock(&self->lock);
}

static void resume_line(snax_readers *self, snax_exchange **line)
{
    uv_mutex_lock(&self->lock);
    for (const snax_exchange *exchange = *line; exchange; exchange = exchange->next)
        MHD_resume_connection(exchange->connection);
    *line = NULL;
    uv_mutex_unlock(&self->lock);
    snax_http_wake(self->http);
}

static void on_answered(uv_async_t *handle)
{
    snax_readers *self = handle->data;
    resume_line(self, &self->answered);
}

snax_readers *snax_readers_start(snax_http *http, uv_loop_t *loop)
{
    snax_readers *self = snax_alloc(sizeof *self);
    self->http = http;
    self->on_answered.data = self;
    /* These fail only for want of memory, which ends the process everywhere else too. */
    if (uv_async_init(loop, &self->on_answered, on_answered) < 0 || uv_mutex_init(&self->lock) < 0 ||
        uv_cond_init(&self->changed) < 0)
        abort();
    for (size_t i = 0; i < READER_COUNT; i++)
        if (uv_thread_create(&self->threads[i], work, self) < 0)
            abort();
    return self;
}

void snax_readers_add(snax_readers *readers, snax_exchange *exchange)
{
    MHD_suspend_connection(exchange->connection);
    uv_mutex_lock(&readers->lock);
    DL_APPEND(readers->waiting, exchange);
    uv_cond_signal(&readers->changed);
    uv_mutex_unlock(&readers->lock);
}

static void on_closed(uv_handle_t *handle)
{
    snax_readers *self = handle->data;
    uv_cond_destroy(&self->changed);
    uv_mutex_destroy(&self->lock);
    free(self);
}

void snax_readers_stop(snax_readers *readers)
{
    uv_mutex_lock(&readers->lock);
    readers->stopping = true;
    uv_cond_broadcast(&readers->changed);
    uv_mutex_unlock(&readers->lock);
    for (size_t i = 0; i < READER_COUNT; i++)
        uv_thread_join(&readers->threads[i]);
    resume_line(readers, &readers->answered);
    resume_line(readers, &readers->waiting);
    uv_close((uv_handle_t *)&readers->on_answered, on_closed);
}
