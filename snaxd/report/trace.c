#include "report/trace.h"

#include "report/report.h"

#include <math.h>

/* The engine is thread 1, and a worker's lane follows it. */
enum { PROCESS = 1, ENGINE = 1 };

typedef struct {
    const snax_run_job *job;
    json_int_t start, end; /* in microseconds */
} slice;

typedef SNAX_ARRAY(slice) slices;

static json_int_t microseconds(double seconds)
{
    return llround(seconds * 1e6);
}

/* Takes over name and args, and returns the event, which stays the list's. */
static json_t *add_event(json_t *events, const char *type, int64_t thread, json_t *name, json_int_t time, json_t *args)
{
    json_t *event = json_pack("{sssisIsosIso}", "ph", type, "pid", PROCESS, "tid", (json_int_t)thread, "name", name,
                              "ts", time, "args", args);
    json_array_append_new(events, event);
    return event;
}

static void name_thread(json_t *events, int64_t thread, json_t *name)
{
    add_event(events, "M", thread, json_string("thread_name"), 0, json_pack("{so}", "name", name));
}

static void add_phases(json_t *events, const char *stored)
{
    json_t *phases = json_loads(stored, 0, NULL);
    name_thread(events, ENGINE, json_string("engine"));
    for (size_t i = 0; i < json_array_size(phases); i++) {
        const json_t *phase = json_array_get(phases, i);
        json_int_t start = microseconds(json_number_value(json_object_get(phase, "start")));
        json_int_t length = microseconds(json_number_value(json_object_get(phase, "seconds")));
        json_t *event =
            add_event(events, "X", ENGINE, json_string(snax_json_string(phase, "name")), start, json_object());
        json_object_update_new(event, json_pack("{sssI}", "cat", "phase", "dur", length));
    }
    json_decref(phases);
}

static int compare_slices(const void *left, const void *right)
{
    const slice *a = left;
    const slice *b = right;
    if (a->job->lane != b->job->lane)
        return a->job->lane < b->job->lane ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* A job ends when its result is heard of, and quick ones are heard of in batches: those are put one before another. */
static slices lay_out(snax_arena *arena, const snax_run_jobs *jobs)
{
    slices all = {0};
    SNAX_EACH (job, *jobs)
        SNAX_PUSH(arena, all, (slice){job, microseconds(job->start), microseconds(job->start + job->seconds)});
    SNAX_SORT(all, compare_slices);
    for (size_t i = all.count; i > 1; i--) {
        slice *earlier = &all.items[i - 2];
        json_int_t overlap = earlier->job->lane == earlier[1].job->lane ? earlier->end - earlier[1].start : 0;
        if (overlap > 0) {
            earlier->start -= overlap;
            earlier->end -= overlap;
        }
    }
    return all;
}

static void add_memory(json_t *events, int64_t lane, json_int_t time, int64_t bytes)
{
    add_event(events, "C", ENGINE + lane, json_sprintf("worker %lld", (long long)lane), time,
              json_pack("{sI}", "peak bytes", (json_int_t)bytes));
}

static void add_job(json_t *events, const slice *span)
{
    const snax_run_job *job = span->job;
    json_t *args = json_pack("{sososososo}", "source", snax_json_text(job->source), "builder",
                             snax_json_text(job->builder), "outcome", snax_json_text(job->outcome), "reason",
                             snax_json_text(job->reason), "peak", snax_report_count(job->peak));
    json_t *event =
        add_event(events, job->lane ? "X" : "i", ENGINE + job->lane, snax_json_text(job->input), span->start, args);
    json_object_set_new(event, "cat", snax_json_text(job->builder));
    if (job->lane)
        json_object_set_new(event, "dur", json_integer(span->end - span->start));
    if (job->peak) {
        add_memory(events, job->lane, span->start, job->peak);
        add_memory(events, job->lane, span->end, 0);
    }
}

static json_t *events_of(snax_arena *arena, snax_store *store, const snax_run_row *run)
{
    json_t *events = json_array();
    snax_run_jobs jobs = snax_history_jobs(arena, store);
    slices spans = lay_out(arena, &jobs);
    add_event(events, "M", ENGINE, json_string("process_name"), 0,
              json_pack("{so}", "name", json_sprintf("SNAX run %lld", (long long)run->number)));
    add_phases(events, run->phases);
    int64_t lane = 0;
    SNAX_EACH (span, spans) {
        if (span->job->lane != lane)
            name_thread(events, ENGINE + span->job->lane, json_sprintf("worker %lld", (long long)span->job->lane));
        lane = span->job->lane;
        add_job(events, span);
    }
    return events;
}

int snax_trace(json_t **out, snax_store *store, snax_error *error)
{
    snax_arena scratch = {0};
    snax_run_row run;
    int rc = 0;
    snax_history_run(&run, &scratch, store, store->run);
    if (!run.phases)
        rc = snax_error_set(error, "not-found",
                            "this run has no timeline, as it has not ended, was a dry run or killed, or is an older "
                            "SNAX's; choose another");
    else if (snax_history_is_trimmed(store))
        rc = snax_error_set(error, "not-found", "the jobs of run %lld were trimmed by `snax gc`; choose a later run",
                            (long long)run.number);
    else
        *out = json_pack("{ssso}", "displayTimeUnit", "ms", "traceEvents", events_of(&scratch, store, &run));
    snax_arena_free(&scratch);
    return rc;
}
