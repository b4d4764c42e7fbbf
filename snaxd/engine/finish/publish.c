/* Nothing is published until all of it is staged. So when some content is lost, the claims can be put back, and its
 * unit sits out until it has been made again. */
#include "engine/finish/finish.h"

#include "engine/dirty/dirty.h"
#include "engine/inputs/sources.h"
#include "lib/integrity/check.h"
#include "publish/early.h"
#include "store/snapshots/contents.h"
#include "store/state/pending.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A stale file gives way to a good one, as it would not be there after a clean build. */
static void displace_stale(snax_strings *paths, snax_arena *arena, snax_store *store)
{
    snax_claims leftover = snax_claims_leftover(arena, store);
    snax_rival_search search = {.only_published = true};
    SNAX_EACH (claim, leftover) {
        if (snax_claims_find_rival(&search, store, claim)) {
            snax_claims_release(store, claim);
            SNAX_PUSH(arena, *paths, claim->path);
        }
    }
    snax_map_free(&search.answers);
    snax_arena_free(&search.arena);
}

/* Updates the claims, and returns the paths that may no longer match them, sorted. */
static snax_strings update_claims(snax_arena *arena, snax_run *run, const snax_map *postponed, int64_t last_unit)
{
    snax_store *store = &run->store;
    snax_strings paths = snax_outputs_take_unpublished(arena, store);
    size_t unpublished = paths.count;
    snax_pending_promote(&paths, arena, store, run->mode.only_selected, last_unit);
    if (paths.count > unpublished)
        displace_stale(&paths, arena, store);

    SNAX_SORT(paths, snax_compare_strings);
    size_t kept = 0;
    SNAX_EACH (path, paths) {
        snax_dirty_published(run, *path);
        if (snax_map_get(postponed, *path))
            snax_outputs_add_unpublished(store, *path);
        else if (!kept || strcmp(paths.items[kept - 1], *path) != 0)
            paths.items[kept++] = *path;
    }
    paths.count = kept;
    return paths;
}

static int fill_from_cache(const snax_run *run, const snax_plan_step *step, int fd, snax_error *error)
{
    snax_arena scratch = {0};
    snax_content copied = {0};
    int object = open(snax_object_path(&scratch, snax_cache_objects(run->cache), &step->file.content.hash),
                      O_RDONLY | O_CLOEXEC);
    int rc = object < 0 ? SNAX_COPY_READ_FAILED : snax_checked_copy(&copied, &step->file.content, object, fd);
    if (rc == SNAX_COPY_WRITE_FAILED)
        rc = snax_error_from_errno(error, "cannot write %s in %s", step->file.path, run->output->path);
    else if (rc < 0 || !snax_hash_equal(&copied.hash, &step->file.content.hash))
        rc = snax_error_set(error, "changed", "the cache's copy of %s is missing or damaged", step->file.path);
    if (object >= 0)
        close(object);
    snax_arena_free(&scratch);
    return rc;
}

static int fill(void *context, const snax_plan_step *step, int fd, snax_error *error)
{
    const snax_run *run = context;
    int rc = step->origin ? snax_sources_copy(run, step->origin, &step->file.content, fd, error)
                          : fill_from_cache(run, step, fd, error);
    if (rc == 0 && run->snapshots && run->output->kind == &snax_real_folder)
        snax_contents_add_written(run->snapshots, &step->file.content, fd);
    return rc;
}

bool snax_publish_begin(snax_run *run)
{
    bool is_first = !snax_outputs_between(run->arena, &run->store, "", NULL, 1).count;
    if (is_first && run->output->kind == &snax_real_folder)
        run->early = snax_early_new(run->output, run->batch, fill, run);
    return is_first;
}

void snax_publish_end(snax_run *run)
{
    snax_early_free(run->early);
    run->early = NULL;
}

/* Who claimed the lost content, which can be known only until the claims are put back. */
static snax_claims find_losers(snax_arena *arena, snax_run *run, const snax_plan *plan)
{
    snax_claims losers = {0};
    SNAX_EACH (step, plan->steps) {
        snax_claims claims =
            step->lost ? snax_claims_published(arena, &run->store, step->file.path, 1) : (snax_claims){0};
        if (claims.count)
            SNAX_PUSH(arena, losers, claims.items[0]);
    }
    return losers;
}

/* `remade` has the hashes of the lost content that some unit is going to make again. */
static void handle_loss(snax_map *postponed, snax_arena *scratch, snax_run *run, const snax_claim *claim,
                        const snax_map *remade)
{
    snax_source *origin = snax_sources_origin(run, claim->via);
    snax_unit unit;
    if (origin)
        snax_sources_forget(run, origin, &claim->content.hash);
    else
        snax_cache_discard_object(run->cache, &claim->content.hash);
    if (run->snapshots)
        snax_contents_check_one(run->snapshots, &claim->content.hash);
    snax_unit_get(&unit, scratch, &run->store, claim->unit);
    if (claim->desired || (unit.state & SNAX_UNIT_DIRTY)) {
        snax_dirty_lost(run, claim->unit);
        snax_map_add(postponed, claim->path);
    } else if (snax_map_get(remade, snax_hash_hex(&claim->content.hash).text)) {
        snax_map_add(postponed, claim->path);
    } else { /* a stale file, which nothing can make again */
        snax_claims_release(&run->store, claim);
        snax_dirty_published(run, claim->path);
    }
}

static void handle_losses(snax_map *postponed, snax_arena *scratch, snax_run *run, const snax_claims *losers)
{
    snax_map remade = {0};
    SNAX_EACH (claim, *losers)
        if (claim->desired && !claim->via)
            snax_map_add(&remade, snax_hash_hex(&claim->content.hash).text);
    SNAX_EACH (claim, *losers)
        handle_loss(postponed, scratch, run, claim, &remade);
    snax_map_free(&remade);
}

static void announce(const snax_run *run, const snax_plan *plan)
{
    json_t *added = json_array();
    json_t *changed = json_array();
    json_t *removed = json_array();
    SNAX_EACH (step, plan->steps) {
        if (step->action == SNAX_STEP_WRITE)
            json_array_append_new(step->before ? changed : added, snax_json_text(step->file.path));
        else if (step->action == SNAX_STEP_REMOVE && step->before)
            json_array_append_new(removed, snax_json_text(step->file.path));
    }
    bool any = json_array_size(added) + json_array_size(changed) + json_array_size(removed) > 0;
    json_t *event = json_pack("{sssIsososososo}", "event", "published", "run", (json_int_t)run->number, "out",
                              snax_json_text(run->output->path), "target", snax_json_text(run->request->target),
                              "added", added, "changed", changed, "removed", removed);
    if (any)
        snax_session_emit(run->session, event);
    else
        json_decref(event);
}

static int carry_out(snax_run *run, const snax_plan *plan, bool matches_claims, snax_error *error)
{
    snax_snapshots *snapshots = run->mode.kind == SNAX_RUN_REAL ? run->snapshots : NULL;
    snax_snapshots_begin_flush(snapshots);
    int rc = run->output->kind->apply(run->output, plan, error);
    /* Damage to the store does not stop the files, and the build that follows it will find them in place. */
    if ((rc == 0 || snax_error_is(error, "corrupt")) && run->mode.announces)
        announce(run, plan);
    if (rc == 0 && plan->steps.count && matches_claims)
        rc = snax_output_tidy(run->output, true, error);
    if (rc == 0)
        rc = snax_run_commit(run, error);
    snax_snapshots_end_flush(snapshots);
    return rc;
}

int snax_publish_pending(bool *lost, snax_map *postponed, snax_run *run, int64_t last_unit, snax_error *error)
{
    snax_output *output = run->output;
    snax_arena scratch = {0};
    snax_plan plan = {.fill = fill, .context = run};
    if (snax_sources_are_many(run))
        snax_sources_empty(run);
    snax_store_try(&run->store);
    snax_strings paths = update_claims(&scratch, run, postponed, last_unit);
    snax_plan_make(&plan, output, &paths);
    SNAX_EACH (step, plan.steps)
        step->origin = step->action == SNAX_STEP_WRITE ? snax_sources_origin(run, step->file.via) : NULL;
    int rc = snax_store_check(&run->store, error);
    if (rc == 0)
        rc = snax_plan_check(&plan, output, error);
    if (rc == 0)
        rc = snax_early_hand_over(run->early, &plan, error);
    snax_publish_end(run);
    if (rc == 0)
        rc = output->kind->stage(output, &plan, error);

    snax_claims losers = find_losers(&scratch, run, &plan);
    if (rc == 0)
        rc = snax_store_check(&run->store, error);
    bool stopped = rc < 0 || snax_session_is_cancelled(run->session);
    bool whole = !stopped && !losers.count;
    *lost = !stopped && losers.count;
    snax_store_decide(&run->store, whole);
    if (*lost)
        handle_losses(postponed, &scratch, run, &losers);
    else if (rc == 0)
        rc = whole ? carry_out(run, &plan, !snax_map_count(postponed), error) : snax_run_commit(run, error);
    snax_arena_free(&plan.arena);
    snax_arena_free(&scratch);
    return rc;
}
