#include "engine/dirty/state.h"

#include "engine/dirty/roots.h"
#include "lib/fold.h"
#include "store/state/mentions.h"
#include "store/state/uses.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct snax_dirty *snax_dirty_new(void)
{
    return snax_alloc(sizeof(struct snax_dirty));
}

void snax_dirty_free(struct snax_dirty *dirty)
{
    snax_map_free(&dirty->listed);
    snax_map_free(&dirty->source_globs);
    snax_map_free(&dirty->changed);
    snax_map_free(&dirty->folders);
    snax_map_free(&dirty->reached);
    free(dirty);
}

void snax_dirty_requested(snax_run *run)
{
    snax_mark mark = {SNAX_UNIT_DIRTY, run->mode.trust, .selects = run->mode.limited};
    if (run->mode.limited) {
        SNAX_EACH (path, run->mode.paths) {
            snax_mark_source(&run->store, *path, mark);
            snax_mark_below(&run->store, *path, mark);
        }
    } else if (mark.trust == SNAX_TRUST_NOTHING) {
        snax_mark_all(&run->store, mark);
    }
}

void snax_dirty_fact(snax_run *run, const snax_read *fact)
{
    snax_baseline_set_fact(&run->store, fact);
    snax_mark_readers(&run->store, fact->kind, fact->name, SNAX_DIRTY_LATER);
}

static void adopt(snax_run *run, const snax_claimed_file *file)
{
    snax_store *store = &run->store;
    snax_arena scratch = {0};
    snax_claims known = snax_claims_published(&scratch, store, file->path, 1);
    if (!known.count || !snax_content_equal(&known.items[0].content, &file->content)) {
        known = snax_claims_published(&scratch, store, file->path, INT_MAX);
        SNAX_EACH (claim, known) {
            snax_claims_release(store, claim);
            snax_mark_unit(store, claim->unit, (snax_mark){SNAX_UNIT_PENDING_DIRTY, .selects = true});
        }
        int64_t unit = snax_mark_or_add(store, snax_unit_kind_of(file->node), file->node, file->name,
                                        (snax_mark){.state = SNAX_UNIT_PENDING_DIRTY});
        snax_claims_add(store, &(snax_claim){file->path, snax_fold(&scratch, file->path), file->content, NULL, "", unit,
                                             .published = true});
        snax_dirty_published(run, file->path);
    }
    snax_arena_free(&scratch);
}

void snax_dirty_adopted(snax_run *run, const snax_claimed_files *files)
{
    SNAX_EACH (file, *files)
        adopt(run, file);
}

void snax_dirty_disproved(snax_arena *arena, snax_store *store, const snax_unit *named)
{
    snax_unit unit;
    snax_mark mark = {SNAX_UNIT_DIRTY, .trust = SNAX_TRUST_NOTHING};
    snax_unit_get(&unit, arena, store, snax_mark_or_add(store, named->kind, named->node, named->name, mark));
    unit.digest = (snax_hash){{1}}; /* which no outcome has, so the next check replaces all its rows */
    snax_unit_update(store, &unit, false);
}

void snax_dirty_lost(snax_run *run, int64_t unit)
{
    snax_mark_unit(&run->store, unit, (snax_mark){SNAX_UNIT_DIRTY, SNAX_TRUST_CACHED_FILES, .selects = true});
}

bool snax_dirty_retries(snax_run *run)
{
    return snax_mark_transient(&run->store, SNAX_DIRTY) > 0;
}

void snax_dirty_outcome_leaves(snax_run *run, const snax_unit *unit, const snax_edges *edges)
{
    snax_roots_release(run, unit->id, edges);
    snax_mark_groups_of(&run->store, unit->id, SNAX_DIRTY);
}

void snax_dirty_uses(snax_run *run, const snax_unit *unit, const snax_reads *reads)
{
    snax_store *store = &run->store;
    snax_arena scratch = {0};
    snax_map kept = {0};
    snax_source_uses before =
        snax_hash_is_zero(&unit->digest) ? (snax_source_uses){0} : snax_uses_by(&scratch, store, unit->id);
    SNAX_EACH (read, *reads) {
        if (read->kind != SNAX_READ_USED_AS || unit->kind == SNAX_UNIT_OUTPUT || !snax_map_add(&kept, read->name))
            continue;
        snax_source_use use = snax_source_use_decode(&scratch, read->name);
        bool is_own = unit->kind == SNAX_UNIT_SOURCE && strcmp(use.source, unit->name) == 0;
        if (!is_own && snax_uses_add(store, unit->id, &use))
            snax_mark_readers(store, SNAX_READ_USES, use.source, SNAX_DIRTY);
    }
    SNAX_EACH (use, before)
        if (!snax_map_get(&kept, snax_source_use_encode(&scratch, *use)) && snax_uses_remove(store, unit->id, use))
            snax_mark_readers(store, SNAX_READ_USES, use->source, SNAX_DIRTY);
    snax_map_free(&kept);
    snax_arena_free(&scratch);
}

int64_t snax_dirty_group(snax_run *run, const snax_member *member)
{
    return snax_mark_or_add(&run->store, member->kind, member->node, member->name, SNAX_DIRTY);
}

void snax_dirty_checked(snax_run *run, const snax_unit *unit, const snax_edges *edges)
{
    if (unit->trust == SNAX_TRUST_NOTHING)
        snax_mark_groups_of(&run->store, unit->id, (snax_mark){SNAX_UNIT_DIRTY, unit->trust, .selects = true});
    snax_roots_spread(run, unit, edges);
}

void snax_dirty_mentions(snax_run *run, const char *source)
{
    snax_arena scratch = {0};
    if (run->project.graph.roots)
        snax_mentions_invalidate(&run->store, snax_fold_stem(&scratch, source));
    snax_arena_free(&scratch);
}

void snax_dirty_stale_leaves(snax_run *run, const snax_unit *unit)
{
    snax_roots_release(run, unit->id, NULL);
    snax_dirty_claims(run, unit);
}

/* Its files turn stale, or good again, which matters to Output nodes and to what its old references keep built. */
void snax_dirty_collision(snax_run *run, const snax_unit *unit, snax_unit_result result)
{
    if (result == unit->result)
        return;
    snax_unit_set_result(&run->store, unit->id, result);
    snax_roots_release(run, unit->id, NULL);
    snax_dirty_claims(run, unit);
    if (run->project.graph.outputs.count && unit->kind != SNAX_UNIT_OUTPUT)
        snax_mark_groups_of(&run->store, unit->id, SNAX_DIRTY);
    if (result == SNAX_RESULT_GOOD)
        snax_mark_unit(&run->store, unit->id, (snax_mark){SNAX_UNIT_PENDING, .selects = true});
}
