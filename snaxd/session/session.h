/* session.h: one request being served: what each command gets from the engine. */
#pragma once

#include "base/monitor.h"
#include "lib/event.h"
#include "lib/protocol.h"
#include "pool/executor.h"
#include "publish/watcher.h"
#include "session/request.h"
#include "store/cache/cache.h"

#include <uv.h>

typedef struct {
    const char *name;
    double start; /* as snax_session_clock gives it */
} snax_phase;

typedef struct {
    const snax_request *request;
    const snax_listener *listener;
    uv_loop_t *loop;
    snax_executor *executor;
    snax_output_watchers *watchers; /* NULL in an engine that does not last */
    snax_monitor monitor;
    snax_arena arena;
    snax_cache *cache;   /* while a build opens its project; else NULL */
    const char *scratch; /* with that */

    const char *phase; /* for progress events */
    uint64_t last_progress;
    uint64_t began; /* workers tell runs apart by it, so each build in a session of its own needs its own */
    SNAX_ARRAY(snax_phase) phases;

    json_t *result; /* set by the command: starts as {"schema": ...} */
    snax_exit exit;
} snax_session;

bool snax_session_is_cancelled(const snax_session *session);
void snax_session_emit(snax_session *session, json_t *event);
void snax_session_notice(snax_session *session, const char *format, ...) SNAX_PRINTF(2);
/* Seconds since the request began to be served. */
double snax_session_clock(const snax_session *session);
/* Sets the phase, and notes when it began unless the session was in it already. */
void snax_session_enter(snax_session *session, const char *phase);
/* Sent at most twenty times a second. */
void snax_session_progress(snax_session *session, size_t done, size_t total, const char *current);
/* One that reports to this session, which it does not touch until then. */
snax_monitor snax_session_monitor(snax_session *session, const atomic_bool *cancelled);

/* One for a build inside the outer's command. The caller frees its arena and its result. */
void snax_session_nest(snax_session *out, const snax_session *outer, const snax_request *request);

/* Fills in the session's result and exit, or returns -1. */
typedef int snax_command(snax_session *session, snax_error *error);
