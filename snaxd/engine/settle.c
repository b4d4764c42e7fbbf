/* Makes each good unit hold what it wants, and the output folder follow. Nothing is published until all of it is
 * staged, so when some content is lost, the claims are put back and its unit sits out until it has been made again. */
#include "engine/sight.h"

#include "publish/publish.h"
#include "store/edges.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    snax_run *run;
    snax_map postponed; /* paths whose content is lost for now */
    bool has_edges;
} settlement;

static void promote(snax_map *paths, const settlement *self, int64_t id)
{
    snax_run *run = self->run;
    snax_store *store = &run->store;
    snax_arena scratch = {0};
    snax_unit unit;
    if (snax_unit_get(&unit, &scratch, store, id) && !(unit.owed & SNAX_OWED_CHECK)) {
        /* An edit to its node makes a group a new unit. If that fails, the old one's files are its stale ones. */
        if (*unit.node && !snax_graph_find_node(&run->project.graph, unit.node))
            snax_claims_bequeath(store, id, unit.name);
        snax_claims claims = unit.state == SNAX_UNIT_GOOD ? snax_claims_of(&scratch, store, id) : (snax_claims){0};
        bool differs = false;
        bool wants = false;
        SNAX_EACH (claim, claims) {
            if (claim->wanted != claim->held)
                snax_map_add(paths, claim->path);
            differs = differs || claim->wanted != claim->held;
            wants = wants || claim->wanted;
        }
        if (differs)
            snax_claims_promote(store, id);
        if (self->has_edges && unit.state == SNAX_UNIT_GOOD)
            snax_edges_promote(store, id);
        snax_unit_mark_settled(store, id);
        if (!wants)
            snax_unit_drop_if_empty(store, id);
    }
    snax_arena_free(&scratch);
}

/* A stale file gives way to a good one, as it would not be there after a clean build. */
static void displace_stale(snax_map *paths, snax_arena *scratch, snax_store *store)
{
    snax_claims leftover = snax_claims_leftover(scratch, store);
    snax_rival_search search = {.only_held = true};
    SNAX_EACH (claim, leftover) {
        if (snax_claims_find_rival(&search, store, claim)) {
            snax_claims_release(store, claim);
            snax_map_add(paths, claim->path);
        }
    }
    snax_map_free(&search.answers);
    snax_arena_free(&search.arena);
}

/* Updates the claims, and returns the paths that may no longer match them. */
static snax_strings update_claims(snax_arena *arena, snax_map *paths, settlement *self)
{
    snax_store *store = &self->run->store;
    snax_unit_ids unsettled = snax_units_owing(arena, store, SNAX_OWED_SETTLE, NULL, self->run->only_due);
    SNAX_EACH (unit, unsettled)
        promote(paths, self, *unit);
    if (snax_map_count(paths))
        displace_stale(paths, arena, store);
    snax_strings unpublished = snax_outputs_take_unpublished(arena, store);
    SNAX_EACH (path, unpublished)
        snax_map_add(paths, *path);

    snax_strings sorted = snax_map_keys(arena, paths);
    size_t kept = 0;
    SNAX_EACH (path, sorted) {
        if (snax_map_get(&self->postponed, *path))
            snax_outputs_add_unpublished(store, *path);
        else
            sorted.items[kept++] = *path;
    }
    sorted.count = kept;
    return sorted;
}

static int fill_from_cache(const snax_run *run, const snax_step *step, int fd, snax_error *error)
{
    snax_arena scratch = {0};
    snax_content copied = {0};
    int object = open(snax_object_path(&scratch, snax_cache_objects(run->cache), &step->claim.content.hash),
                      O_RDONLY | O_CLOEXEC);
    int rc = object < 0 ? SNAX_COPY_READ_FAILED : snax_hash_copy(&copied, object, fd);
    if (rc == SNAX_COPY_WRITE_FAILED)
        rc = snax_error_from_errno(error, "cannot write %s in %s", step->path, run->folder.path);
    else if (rc < 0 || !snax_hash_equal(&copied.hash, &step->claim.content.hash))
        rc = snax_error_set(error, "changed", "the cache's copy of %s is missing or damaged", step->path);
    if (object >= 0)
        close(object);
    snax_arena_free(&scratch);
    return rc;
}

static int fill(void *context, const snax_step *step, int fd, snax_error *error)
{
    const snax_run *run = context;
    const snax_source *source = step->origin;
    if (!source)
        return fill_from_cache(run, step, fd, error);
    /* If it was not identified in this run, only trying tells whether it is a pointer. */
    snax_identity identity = {step->claim.content, source->identified && source->identity.lfs};
    if (!source->identified)
        identity.lfs = snax_snapshot_copy(run->project.snapshot, &source->place, &identity, -1, error) < 0;
    return snax_snapshot_copy(run->project.snapshot, &source->place, &identity, fd, error);
}

static void find_origins(snax_plan *plan, snax_run *run)
{
    SNAX_EACH (step, plan->steps) {
        snax_source *source =
            step->action == SNAX_STEP_WRITE && step->claim.via ? snax_view_find(run->view, step->claim.via) : NULL;
        step->origin = source && !source->error ? source : NULL;
    }
}

static void handle_loss(settlement *self, snax_arena *scratch, const snax_step *step)
{
    snax_run *run = self->run;
    const snax_claim *claim = &step->claim;
    snax_unit unit;
    if (step->origin)
        snax_view_forget(run->view, step->origin, &claim->content.hash);
    else
        snax_cache_discard_object(run->cache, &claim->content.hash);
    snax_unit_get(&unit, scratch, &run->store, claim->unit);
    if (claim->wanted || (unit.owed & SNAX_OWED_CHECK)) {
        snax_units_owe_id(&run->store, claim->unit, SNAX_OWED_CHECK | SNAX_OWED_VERIFY);
        snax_map_add(&self->postponed, step->path);
    } else { /* a stale file, which nothing can make again */
        snax_claims_release(&run->store, claim);
    }
}

static void announce(const snax_run *run, const snax_plan *plan)
{
    json_t *added = json_array();
    json_t *changed = json_array();
    json_t *removed = json_array();
    SNAX_EACH (step, plan->steps) {
        if (step->action == SNAX_STEP_WRITE)
            json_array_append_new(step->before.path ? changed : added, snax_json_text(step->path));
        else if (step->action == SNAX_STEP_REMOVE && step->before.path)
            json_array_append_new(removed, snax_json_text(step->path));
    }
    bool any = json_array_size(added) + json_array_size(changed) + json_array_size(removed) > 0;
    json_t *event = json_pack("{sssIsososososo}", "event", "published", "run", (json_int_t)run->number, "out",
                              snax_json_text(run->folder.path), "target", snax_json_text(run->request->target), "added",
                              added, "changed", changed, "removed", removed);
    if (any)
        snax_session_emit(run->session, event);
    else
        json_decref(event);
}

/* *done is false if it must be tried again without what was lost. */
static int try_to_publish(bool *done, settlement *self, snax_error *error)
{
    snax_run *run = self->run;
    snax_arena scratch = {0};
    snax_map paths = {0};
    snax_plan plan;
    snax_store_try(&run->store);
    snax_strings sorted = update_claims(&scratch, &paths, self);
    snax_publish_plan(&plan, &run->folder, &sorted);
    find_origins(&plan, run);
    int rc = snax_store_check(&run->store, error);
    if (rc == 0)
        rc = snax_publish_stage(&plan, &run->folder, fill, run, error);

    bool stopped = rc < 0 || snax_session_is_cancelled(run->session);
    bool whole = !stopped;
    SNAX_EACH (step, plan.steps)
        whole = whole && !step->lost;
    snax_store_decide(&run->store, whole);
    if (whole)
        rc = snax_publish_apply(&plan, &run->folder, error);
    if (whole && rc == 0 && run->request->announce && !run->request->dry_run)
        announce(run, &plan);
    SNAX_EACH (step, plan.steps)
        if (step->lost && !stopped)
            handle_loss(self, &scratch, step);
    if (whole && rc == 0 && plan.steps.count && !snax_map_count(&self->postponed))
        rc = snax_output_folder_compact(&run->folder, error);
    *done = whole || stopped;
    snax_arena_free(&plan.arena);
    snax_map_free(&paths);
    snax_arena_free(&scratch);
    return rc;
}

int snax_settle(bool *again, snax_run *run, snax_error *error)
{
    settlement self = {.run = run, .has_edges = snax_edges_exist(&run->store)};
    snax_arena scratch = {0};
    run->session->phase = "publish";
    snax_unit_ids unsettled = snax_units_owing(&scratch, &run->store, SNAX_OWED_SETTLE, NULL, run->only_due);
    snax_find_collisions(run, &unsettled);
    if (self.has_edges)
        snax_check_references(run);
    snax_arena_free(&scratch);

    int rc = snax_run_commit(run, error);
    for (bool done = false; !done && rc == 0;)
        rc = try_to_publish(&done, &self, error);
    *again = snax_map_count(&self.postponed) > 0;
    snax_map_free(&self.postponed);
    return rc < 0 ? rc : snax_run_commit(run, error);
}
