#include "engine/jobs/outcome.h"

#include "engine/dirty/cycles.h"
#include "engine/dirty/dirty.h"
#include "engine/inputs/sources.h"
#include "engine/jobs/changed_paths.h"
#include "engine/jobs/edges.h"
#include "engine/jobs/group.h"
#include "engine/jobs/windows_names.h"
#include "publish/early.h"

/* Jobs finish in any order, so the parts of a digest are added up. */
static void add_part(snax_hash *sum, snax_buffer *part)
{
    snax_hash hash = snax_put_digest(part);
    for (size_t i = 0; i < sizeof sum->bytes; i++)
        sum->bytes[i] += hash.bytes[i];
}

/* As snax_problem_row has them. */
static const char *causes_of(snax_check *check)
{
    snax_map ids = {0};
    snax_buffer joined = {0};
    SNAX_EACH (id, check->outcome.causes)
        snax_map_add(&ids, snax_arena_format(&check->arena, "%lld", (long long)*id));
    snax_strings sorted = snax_map_keys(&check->arena, &ids);
    SNAX_EACH (id, sorted)
        snax_buffer_format(&joined, "%s%s", joined.len ? " " : "", *id);
    const char *causes = snax_arena_strdup(&check->arena, joined.data);
    snax_buffer_free(&joined);
    snax_map_free(&ids);
    return causes;
}

static snax_hash digest_of(const snax_check *check, const char *causes)
{
    const snax_outcome *outcome = &check->outcome;
    snax_hash sum = {{0}};
    snax_buffer part = {0};
    snax_put_hash(&part, &outcome->sidecar_hash);                 /* groups downstream read it too */
    if (check->run->project.graph.roots && outcome->claims.count) /* its files are then searched for names */
        snax_put_text(&part, "roots");
    if (causes)
        snax_put_text(&part, causes);
    add_part(&sum, &part);
    SNAX_EACH (job, outcome->jobs) {
        snax_put_number(&part, (uint64_t)job->node);
        snax_put_hash(&part, &job->code);
        snax_put_text(&part, job->params);
        snax_put_hash(&part, &job->inputs);
        snax_buffer_add(&part, job->record.data, job->record.len);
        add_part(&sum, &part);
    }
    SNAX_EACH (claim, outcome->claims) {
        snax_put_text(&part, claim->path);
        snax_put_content(&part, &claim->content);
        snax_put_text(&part, claim->via);
        add_part(&sum, &part);
    }
    SNAX_EACH (member, outcome->members) {
        snax_put_text(&part, member->node);
        snax_put_text(&part, member->name);
        snax_put_text(&part, member->file.path);
        snax_put_text(&part, member->file.source);
        snax_put_content(&part, &member->file.content);
        snax_put_text(&part, member->file.via);
        add_part(&sum, &part);
    }
    SNAX_EACH (edge, outcome->edges) {
        snax_put_text(&part, edge->from);
        snax_put_text(&part, edge->source);
        snax_put_text(&part, edge->to);
        snax_put_text(&part, edge->holder);
        add_part(&sum, &part);
    }
    SNAX_EACH (problem, outcome->problems) {
        snax_put_number(&part, problem->kind);
        snax_put_text(&part, problem->source);
        snax_put_text(&part, problem->builder);
        snax_put_text(&part, problem->message);
        add_part(&sum, &part);
    }
    return sum;
}

static bool has_claims(snax_check *check)
{
    return snax_claims_of(&check->arena, &check->run->store, check->unit.id).count > 0;
}

static void put_jobs(snax_check *check)
{
    for (size_t i = 0; i < check->outcome.jobs.count; i++)
        snax_unit_add_job(&check->run->store, check->unit.id, i, &check->outcome.jobs.items[i]);
}

static void withdraw_all(snax_check *check, bool failed)
{
    snax_store *store = &check->run->store;
    snax_claims_withdraw(store, check->unit.id);
    /* What a group has just drawn in may be what broke it. Letting that go would mend it, and so on for ever. */
    if (failed && check->unit.kind != SNAX_UNIT_SOURCE)
        snax_edges_keep_desired(store, check->unit.id);
    snax_edges_withdraw(store, check->unit.id);
}

/* Returns their paths. */
static snax_strings withdraw_changed(snax_check *check, const snax_changed_paths *changed)
{
    snax_strings paths = snax_map_keys(&check->arena, &changed->claims);
    snax_strings referrers = snax_map_keys(&check->arena, &changed->edges);
    SNAX_EACH (path, paths)
        snax_claims_withdraw_at(&check->run->store, check->unit.id, *path);
    SNAX_EACH (path, referrers) {
        snax_edges_withdraw_from(&check->run->store, check->unit.id, *path);
        SNAX_PUSH(&check->arena, paths, *path);
    }
    return paths;
}

static void replace_files(snax_check *check, bool is_new, bool failed)
{
    snax_run *run = check->run;
    snax_changed_paths changed = snax_outcome_changed_paths(check);
    snax_strings paths = withdraw_changed(check, &changed);
    if (!is_new && !changed.is_partial) {
        snax_dirty_claims(run, &check->unit);
        withdraw_all(check, failed);
    }
    SNAX_EACH (claim, check->outcome.claims)
        if (!changed.is_partial || snax_map_get(&changed.claims, claim->path))
            snax_claims_add(&run->store, claim);
    SNAX_EACH (edge, check->outcome.edges)
        if (!changed.is_partial || snax_map_get(&changed.edges, edge->from))
            snax_edges_add(&run->store, check->unit.id, edge);
    if (changed.is_partial)
        snax_dirty_claims_at(run, &check->unit, &paths);
    else
        snax_dirty_claims(run, &check->unit);
    snax_changed_paths_free(&changed);
}

static void replace_rows(snax_check *check, const char *causes)
{
    snax_store *store = &check->run->store;
    const snax_outcome *outcome = &check->outcome;
    int64_t id = check->unit.id;
    bool failed = outcome->status >= SNAX_OUTCOME_FAILED;
    bool is_new = snax_hash_is_zero(&check->unit.digest);
    if (!is_new) {
        snax_dirty_outcome_leaves(check->run, &check->unit, &outcome->edges);
        snax_unit_clear(store, id);
        snax_history_set_problems(store, id, SNAX_FROM_REFERENCE, &(snax_problems){0});
    } else if (failed && check->run->project.graph.roots && has_claims(check)) {
        snax_edges_keep_all(store, id);
    }
    put_jobs(check);
    snax_inputs_index(&check->arena, check->run, &check->unit, &outcome->reads);
    snax_dirty_uses(check->run, &check->unit, failed ? &(snax_reads){0} : &outcome->reads);
    for (size_t i = 0; i < outcome->members.count; i++)
        snax_unit_add_membership(store, id, i, snax_dirty_group(check->run, &outcome->members.items[i]),
                                 &outcome->members.items[i]);
    replace_files(check, is_new, failed);
    if (!is_new || outcome->problems.count)
        snax_history_set_findings(store, id, &outcome->problems, causes);
}

/* Whether a job was answered in this run, by something other than its own record. */
static bool has_fresh_answers(const snax_check *check)
{
    SNAX_EACH (job, check->outcome.jobs)
        if (job->provenance.run == check->run->store.run && job->provenance.by != SNAX_BY_NOTHING)
            return true;
    return false;
}

/* A source gets the mark `cycles` from the loss of an edge. A blocked group comes to the same, whatever its members
 * have become. */
static bool may_rest_on_cycle(const snax_check *check, bool changed)
{
    const snax_unit *unit = &check->unit;
    if (!check->run->project.graph.roots || unit->kind == SNAX_UNIT_OUTPUT ||
        check->outcome.status == SNAX_OUTCOME_UNREACHED)
        return false;
    return unit->cycles || (unit->kind == SNAX_UNIT_GROUP && (changed || !check->outcome.jobs.count));
}

void snax_outcome_store(snax_check *check)
{
    snax_store *store = &check->run->store;
    snax_outcome *outcome = &check->outcome;
    snax_unit unit = check->unit;
    if (outcome->status >= SNAX_OUTCOME_FAILED) {
        outcome->claims.count = outcome->edges.count = 0;
        snax_members_block_groups(check);
        if (snax_unit_has_collided(&unit))
            snax_history_set_problems(store, unit.id, SNAX_FROM_COLLISION, &(snax_problems){0});
        if (outcome->status == SNAX_OUTCOME_TRANSIENT)
            snax_cycles_spoil(check->run);
        unit.result = outcome->status == SNAX_OUTCOME_FAILED ? SNAX_RESULT_FAILED : SNAX_RESULT_TRANSIENT;
    } else if (snax_unit_has_failed(&unit)) {
        unit.result = SNAX_RESULT_GOOD;
    }

    snax_outcome_check_edges(check);
    snax_outcome_check_windows_names(check);
    snax_members_add_outputs(check);
    const char *causes = outcome->causes.count ? causes_of(check) : NULL;
    unit.digest = digest_of(check, causes);
    bool changed = !snax_hash_equal(&unit.digest, &check->unit.digest);
    for (size_t i = 0; changed && check->run->early && i < outcome->claims.count; i++)
        snax_early_add(check->run->early, outcome->claims.items[i].path, &outcome->claims.items[i].content,
                       snax_sources_origin(check->run, outcome->claims.items[i].via));
    if (changed)
        replace_rows(check, causes);
    else if (has_fresh_answers(check))
        put_jobs(check);

    bool unreached = outcome->status == SNAX_OUTCOME_UNREACHED;
    unit.state = changed || unit.state == SNAX_UNIT_PENDING_DIRTY ? SNAX_UNIT_PENDING : SNAX_UNIT_CLEAN;
    unit.trust = SNAX_TRUST_RECORDS;
    unit.cycles = may_rest_on_cycle(check, changed);
    /* Files of a lost state have unknown edges, which must not be forgotten if a root leads here after all. */
    if (unreached && snax_hash_is_zero(&check->unit.digest))
        unit.digest = check->unit.digest;
    if (check->milliseconds)
        unit.cost = check->milliseconds;
    snax_unit_update(store, &unit, outcome->status != SNAX_OUTCOME_DEFERRED);
    snax_dirty_checked(check->run, &check->unit, unreached ? NULL : &outcome->edges);
    if (unit.kind == SNAX_UNIT_SOURCE && (!outcome->jobs.count || !snax_map_count(&check->previous)))
        snax_dirty_mentions(check->run, unit.name);
    if (!outcome->jobs.count)
        snax_unit_drop_if_empty(store, unit.id);
}
