#include "session/session.h"

#include "lib/redact.h"

#include <stdarg.h>
#include <string.h>

bool snax_session_is_cancelled(const snax_session *session)
{
    return snax_monitor_is_cancelled(&session->monitor);
}

void snax_session_emit(snax_session *session, json_t *event)
{
    session->listener->on_event(session->listener->context, event);
}

static void on_notice(void *session, const char *message)
{
    snax_arena scratch = {0};
    snax_session_emit(session, snax_notice_event(snax_redacted(&scratch, message)));
    snax_arena_free(&scratch);
}

void snax_session_notice(snax_session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    on_notice(session, snax_arena_vformat(&session->arena, format, args));
    va_end(args);
}

double snax_session_clock(const snax_session *session)
{
    uint64_t microseconds = (uv_hrtime() - session->began) / 1000;
    return (double)microseconds / 1e6;
}

void snax_session_enter(snax_session *session, const char *phase)
{
    size_t count = session->phases.count;
    session->phase = phase;
    if (!count || strcmp(session->phases.items[count - 1].name, phase) != 0)
        SNAX_PUSH(&session->arena, session->phases, (snax_phase){phase, snax_session_clock(session)});
}

void snax_session_progress(snax_session *session, size_t done, size_t total, const char *current)
{
    enum { INTERVAL_NS = 50 * 1000 * 1000 };
    uint64_t now = uv_hrtime();
    snax_session_enter(session, session->phase);
    if (now - session->last_progress < INTERVAL_NS)
        return;
    session->last_progress = now;
    snax_session_emit(session,
                      json_pack("{sssssIsIso}", "event", "progress", "phase", session->phase, "done", (json_int_t)done,
                                "total", (json_int_t)total, "current", snax_json_text(current)));
}

static void on_progress(void *session, size_t done, size_t total)
{
    snax_session_progress(session, done, total, "");
}

snax_monitor snax_session_monitor(snax_session *session, const atomic_bool *cancelled)
{
    return (snax_monitor){cancelled, on_notice, on_progress, session};
}

void snax_session_nest(snax_session *out, const snax_session *outer, const snax_request *request)
{
    *out = *outer;
    out->request = request;
    out->monitor.context = out;
    out->arena = (snax_arena){0};
    out->phase = "scan";
    out->began = uv_hrtime();
    memset(&out->phases, 0, sizeof out->phases);
    out->result = json_pack("{si}", "schema", SNAX_JSON_SCHEMA);
}
