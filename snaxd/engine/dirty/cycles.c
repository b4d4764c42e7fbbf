#include "engine/dirty/cycles.h"

#include "engine/dirty/roots.h"
#include "engine/dirty/state.h"

typedef struct {
    snax_run *run;
    snax_arena arena;
    snax_map reached, unreached; /* without the help of groups */
} analysis;

/* A group's edge to a source that would not be built without some group's. */
typedef struct {
    int64_t group;
    const char *source;
} group_edge;

typedef SNAX_ARRAY(group_edge) group_edges;

static snax_unit_ids supporters_of(snax_arena *arena, analysis *self, const snax_unit *unit)
{
    snax_store *store = &self->run->store;
    snax_unit_ids ids = {0};
    if (unit->kind != SNAX_UNIT_SOURCE) {
        snax_members members = snax_unit_members(arena, store, unit->id);
        SNAX_EACH (member, members)
            SNAX_PUSH(arena, ids, member->file.maker);
    } else if (!snax_roots_search(self->run, unit, &self->reached, &self->unreached)) {
        for (int64_t id = 0; (id = snax_edges_next_supporter(store, unit, id));)
            SNAX_PUSH(arena, ids, id);
    }
    return ids;
}

/* What some units rest on, however indirectly. */
typedef struct {
    group_edges edges;
    snax_unit_ids sources; /* that would not be built without some group's edge */
} support;

static support support_of(snax_arena *arena, analysis *self, const snax_unit_ids *units)
{
    snax_store *store = &self->run->store;
    support found = {0};
    snax_map seen = {0};
    snax_unit_ids waiting = {0};
    SNAX_EACH (id, *units)
        SNAX_PUSH(arena, waiting, *id);
    while (waiting.count) {
        int64_t id = waiting.items[--waiting.count];
        snax_unit unit;
        if (!snax_map_add_number(&seen, id) || !snax_unit_get(&unit, arena, store, id))
            continue;
        snax_unit_ids supporters = supporters_of(arena, self, &unit);
        if (unit.kind == SNAX_UNIT_SOURCE && supporters.count)
            SNAX_PUSH(arena, found.sources, id);
        SNAX_EACH (supporter, supporters) {
            snax_unit other;
            SNAX_PUSH(arena, waiting, *supporter);
            if (unit.kind == SNAX_UNIT_SOURCE && snax_unit_get(&other, arena, store, *supporter) &&
                other.kind != SNAX_UNIT_SOURCE)
                SNAX_PUSH(arena, found.edges, (group_edge){other.id, unit.name});
        }
    }
    snax_map_free(&seen);
    return found;
}

static bool rests_on_itself(analysis *self, int64_t group)
{
    snax_arena scratch = {0};
    support found = support_of(&scratch, self, &(snax_unit_ids){&group, 1, 1});
    bool does = false;
    SNAX_EACH (edge, found.edges)
        does = does || edge->group == group;
    snax_arena_free(&scratch);
    return does;
}

/* While it is in trouble, what it has published is in force. If it has cause to be, its check will say so again. */
static void start_over(snax_run *run, int64_t group)
{
    snax_store *store = &run->store;
    if (snax_edges_any_provisional(store, group))
        snax_roots_release(run, group, NULL);
    snax_edges_drop_provisional(store, group);
    snax_history_set_problems(store, group, SNAX_FROM_COLLISION, &(snax_problems){0});
    snax_unit_set_result(store, group, SNAX_RESULT_GOOD);
    snax_unit_forget_outcome(store, group);
    snax_mark_unit(store, group, SNAX_DIRTY);
    snax_map_free(&run->dirty->reached);
    run->dirty->spreads++;
}

/* Withdraws those of the groups' edges that `found` has. All its sources are checked before any group runs again: a
 * member that had yet to fall would bring the cycle back. */
static void cut(snax_run *run, const support *found, const snax_unit_ids *groups)
{
    snax_map chosen = {0};
    SNAX_EACH (group, *groups)
        if (snax_map_add_number(&chosen, *group))
            start_over(run, *group);
    SNAX_EACH (edge, found->edges)
        if (snax_map_has_number(&chosen, edge->group))
            snax_edges_withdraw_to(&run->store, edge->group, edge->source);
    SNAX_EACH (source, found->sources)
        snax_mark_unit(&run->store, *source, SNAX_DIRTY);
    snax_map_free(&chosen);
}

static void end_analysis(analysis *self)
{
    snax_map_free(&self->reached);
    snax_map_free(&self->unreached);
    snax_arena_free(&self->arena);
}

static snax_unit_ids groups_to_replay(analysis *self, const snax_unit_ids *suspects)
{
    snax_unit_ids groups = {0};
    snax_map judged = {0};
    support found = support_of(&self->arena, self, suspects);
    SNAX_EACH (id, *suspects)
        if (snax_edges_any_provisional(&self->run->store, *id) && snax_map_add_number(&judged, *id))
            SNAX_PUSH(&self->arena, groups, *id);
    SNAX_EACH (edge, found.edges)
        if (snax_map_add_number(&judged, edge->group) && rests_on_itself(self, edge->group))
            SNAX_PUSH(&self->arena, groups, edge->group);
    snax_map_free(&judged);
    return groups;
}

/* Returns whether any had not been replayed. */
static bool note_replayed(snax_run *run, const snax_unit_ids *groups)
{
    snax_map known = {0};
    size_t before = run->dirty->replayed.count;
    SNAX_EACH (group, run->dirty->replayed)
        snax_map_add_number(&known, *group);
    SNAX_EACH (group, *groups)
        if (snax_map_add_number(&known, *group))
            SNAX_PUSH(run->arena, run->dirty->replayed, *group);
    snax_map_free(&known);
    return run->dirty->replayed.count > before;
}

void snax_cycles_replay(snax_run *run)
{
    analysis self = {.run = run};
    if (run->dirty->replayed.count)
        snax_history_rejoin_problems(&run->store);
    snax_unit_ids suspects = snax_units_take_cycles(&self.arena, &run->store);
    snax_unit_ids groups = groups_to_replay(&self, &suspects);
    if (note_replayed(run, &groups)) {
        support found = support_of(&self.arena, &self, &groups);
        cut(run, &found, &groups);
    }
    SNAX_EACH (id, suspects)
        snax_unit_drop_if_empty(&run->store, *id);
    end_analysis(&self);
}

void snax_cycles_spoil(snax_run *run)
{
    enum { MOST = 3 }; /* as the trouble may not pass after all */
    if (run->dirty->replayed.count && run->dirty->spoiled_replays++ < MOST)
        run->dirty->replayed.count = 0;
}

void snax_cycles_cut_all(snax_run *run)
{
    analysis self = {.run = run};
    snax_unit_ids suspects = snax_units_dirty_or_on_cycles(&self.arena, &run->store, run->mode.only_selected);
    support found = support_of(&self.arena, &self, &suspects);
    snax_unit_ids groups = {0};
    SNAX_EACH (edge, found.edges)
        SNAX_PUSH(&self.arena, groups, edge->group);
    cut(run, &found, &groups);
    end_analysis(&self);
}

/* A group is replayed for its own sake once in a round. If one has collided since, another replay would only have it
 * collide again. */
void snax_cycles_begin(snax_run *run)
{
    SNAX_EACH (group, run->dirty->replayed) {
        snax_unit unit;
        if (snax_unit_get(&unit, run->arena, &run->store, *group) && snax_unit_has_collided(&unit))
            return;
    }
    run->dirty->replayed.count = 0;
}
