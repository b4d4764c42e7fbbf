/* engine.h: the one way to have anything built or reported.
 *
 * An engine belongs to the thread that made it, and serves one request at a time, blocking. Inside, it turns its own
 * libuv loop for as long as jobs are open, and keeps its workers warm between requests. */
#pragma once

#include "engine/request.h"

typedef struct snax_engine snax_engine;

/* Gets the events of base/protocol.h, the last being a result or an error, and owns each. Called on the engine's
 * thread. */
typedef struct {
    void (*on_event)(void *context, json_t *event);
    void *context;
} snax_listener;

snax_engine *snax_engine_new(void);
/* Ends the workers. */
void snax_engine_free(snax_engine *engine);
void snax_engine_serve(snax_engine *engine, const snax_request *request, const snax_listener *listener);
/* Stops the request being served, or else the next. Safe on any thread and in a signal handler. */
void snax_engine_cancel(snax_engine *engine);
/* The event for an error. */
json_t *snax_error_event(const snax_error *error);
