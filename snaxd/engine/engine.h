/* engine.h: the one way to have anything built or reported.
 *
 * An engine serves one request at a time, blocking, always on the same thread. Inside, it turns its own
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

/* One that lasts keeps watch on its output folders between requests. NULL if the system has no loop to give. */
snax_engine *snax_engine_new(bool lasting);
/* Ends the workers. */
void snax_engine_free(snax_engine *engine);
void snax_engine_serve(snax_engine *engine, const snax_request *request, const snax_listener *listener);
/* Stops the request being served, and any that follow until snax_engine_resume. Both are safe on any thread. */
void snax_engine_cancel(snax_engine *engine);
void snax_engine_resume(snax_engine *engine);
/* The event for an error. */
json_t *snax_error_event(const snax_error *error);
