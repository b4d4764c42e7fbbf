#include "engine/finish/base.h"

#include "engine/dirty/dirty.h"
#include "store/state/edges.h"

#include <limits.h>
#include <string.h>

/* Its jobs are not the run's, and must stay out of a JUnit report. */
static void pass_on(void *context, json_t *event)
{
    snax_session *outer = context;
    const char *kind = snax_json_string(event, "event");
    if (strcmp(kind, "notice") == 0)
        snax_session_notice(outer, "in the base: %s", snax_json_string(event, "message"));
    if (strcmp(kind, "progress") == 0)
        snax_session_emit(outer, event);
    else
        json_decref(event);
}

void snax_base_begin(snax_base *base, const snax_run *run)
{
    snax_request *request = &base->request;
    *base = (snax_base){*run->request, {pass_on, run->session}, .run = {0}};
    request->commit = run->base;
    request->out = run->project.out; /* whichever its own graph names */
    request->base = request->preview = request->revision = request->author = request->subject = NULL;
    request->limited = request->changed = request->full = request->refresh = request->routed = false;
    request->paths = (snax_strings){0};
    request->number = 0;
    request->cache_size = INT64_MAX; /* the run has yet to use what it made */

    snax_session *session = &base->session;
    snax_session_nest(session, run->session, request);
    session->listener = &base->listener;
    base->run = (snax_run){session, request, &session->arena, .mode = snax_mode_of(request)};
    base->run.mode.is_base = true;
}

bool snax_base_drop_stale(snax_run *base)
{
    snax_store *store = &base->store;
    snax_map units = {0};
    snax_strings paths = snax_claims_stale_paths(base->arena, store);
    SNAX_EACH (path, paths) {
        snax_claims claims = snax_claims_published(base->arena, store, *path, INT_MAX);
        SNAX_EACH (claim, claims) {
            snax_unit unit;
            snax_unit_get(&unit, base->arena, store, claim->unit);
            if (unit.result == SNAX_RESULT_GOOD)
                continue;
            if (snax_map_add_number(&units, unit.id)) {
                snax_dirty_stale_leaves(base, &unit);
                snax_edges_drop_stale(store, unit.id);
            }
            snax_claims_release(store, claim);
        }
        snax_outputs_add_unpublished(store, *path);
    }
    snax_map_free(&units);
    return paths.count;
}

static json_t *describe(const json_t *result)
{
    return json_pack("{sOsOsOsOsO}", "commit", json_object_get(result, "commit"), "author",
                     json_object_get(result, "author"), "subject", json_object_get(result, "subject"), "jobs",
                     json_object_get(result, "jobs"), "failures", json_object_get(result, "failures"));
}

int snax_base_end(snax_base *base, snax_run *run, int rc, snax_error *error)
{
    if (rc == 0) {
        json_object_set_new(run->session->result, "base", describe(base->session.result));
    } else if (!snax_error_is(error, "corrupt")) {
        snax_error cause = *error;
        snax_error_set(error, cause.code, "the base, commit %.12s, cannot be built: %s", run->base, cause.message);
    }
    json_decref(base->session.result);
    snax_arena_free(&base->session.arena);
    return snax_session_is_cancelled(run->session) ? snax_error_set(error, "cancelled", "the build was cancelled") : rc;
}

static void add_sources(snax_map *sources, const json_t *problems, bool of_budgets)
{
    for (size_t i = 0; i < json_array_size(problems); i++) {
        const json_t *problem = json_array_get(problems, i);
        bool is_of_budget = strcmp(snax_json_string(problem, "code"), SNAX_OVER_BUDGET_CODE) == 0 &&
                            !*snax_json_string(problem, "builder");
        if (is_of_budget == of_budgets)
            snax_map_add(sources, snax_json_string(problem, "source"));
    }
}

void snax_base_judge_news(json_t *result)
{
    snax_map over = {0};
    snax_map otherwise = {0};
    add_sources(&over, json_object_get(json_object_get(result, "base"), "failures"), true);
    if (!snax_map_count(&over))
        return;
    add_sources(&otherwise, json_object_get(result, "failures"), false);
    json_t *news = json_object_get(result, "newly_troubled");
    json_t *left = json_array();
    for (size_t i = 0; i < json_array_size(news); i++) {
        const char *source = json_string_value(json_array_get(news, i));
        if (!snax_map_get(&over, source) || snax_map_get(&otherwise, source))
            json_array_append(left, json_array_get(news, i));
    }
    json_object_set_new(result, "newly_troubled", left);
    snax_map_free(&over);
    snax_map_free(&otherwise);
}
