#include "engine/published.h"

#include "base/fold.h"
#include "base/path.h"
#include "base/placing.h"
#include "store/edges.h"
#include "store/published.h"

#include <string.h>

bool snax_published_covers(snax_read_kind kind)
{
    return kind == SNAX_READ_FILE || kind == SNAX_READ_EXISTS || kind == SNAX_READ_LIST ||
           kind == SNAX_READ_NAMESAKES || kind == SNAX_READ_PRODUCT || kind == SNAX_READ_REFERENCES;
}

static const snax_error *blocked_by(snax_arena *arena, const snax_run *run, const char *node, const char *name)
{
    snax_error error;
    snax_error_set(&error, SNAX_BLOCKED_CODE, "it waits for %s, which did not build; mend that first",
                   snax_unit_label(arena, &run->project.graph, &(snax_unit){.node = node, .name = name}));
    return snax_error_keep(arena, &error);
}

typedef struct {
    snax_arena *arena;
    const snax_glob *glob; /* or else */
    const char *stem;
    snax_strings found;
} listing;

static void consider(void *context, const char *path)
{
    listing *self = context;
    snax_arena scratch = {0};
    if (self->glob ? snax_glob_matches(self->glob, path, false)
                   : strcmp(snax_fold_stem(&scratch, path), self->stem) == 0)
        SNAX_PUSH(self->arena, self->found, snax_arena_strdup(self->arena, path));
    snax_arena_free(&scratch);
}

/* Kept until a claim changes, as every job of a node asks the same. */
static snax_sight list(snax_run *run, snax_read_kind kind, const char *name)
{
    snax_arena *arena = &run->published_lists.arena;
    const char *key = snax_arena_format(arena, "%d%s", kind, name);
    const snax_sight *kept = snax_map_get(&run->published_lists, key);
    if (kept)
        return *kept;
    listing self = {.arena = run->arena, .stem = name};
    snax_sight sight = {0};
    snax_error error;
    if (kind == SNAX_READ_LIST && snax_glob_compile(&self.glob, arena, key + 1, SNAX_GLOB_GRAPH, &error) < 0) {
        sight.error = snax_error_keep(run->arena, &error);
    } else {
        snax_published_visit(&run->store, consider, &self);
        SNAX_SORT(self.found, snax_compare_strings);
        sight = snax_sight_of_names(self.found);
    }
    snax_map_put(&run->published_lists, key, snax_arena_copy(arena, &sight, sizeof sight));
    return sight;
}

/* An edge whose file could not be foreseen stands for all that its source publishes. */
static const snax_error *add_targets(snax_map *targets, snax_arena *arena, snax_run *run, const snax_unit_edge *edge)
{
    snax_unit unit = {0};
    if (*edge->source)
        snax_unit_find(&unit, arena, &run->store, "", edge->source);
    if (unit.state == SNAX_UNIT_FAILED || unit.state == SNAX_UNIT_COLLIDED)
        return blocked_by(arena, run, "", edge->source);
    snax_claims claims = *edge->to ? (snax_claims){0} : snax_claims_of(arena, &run->store, unit.id);
    SNAX_EACH (claim, claims)
        if (claim->wanted)
            snax_map_add(targets, claim->path);
    if (*edge->to)
        snax_map_add(targets, edge->to);
    return NULL;
}

static snax_sight references_of(snax_arena *arena, snax_run *run, const snax_claim *claim)
{
    snax_edges edges = snax_edges_from(arena, &run->store, claim->unit, claim->path);
    snax_map targets = {0};
    const snax_error *error = NULL;
    SNAX_EACH (edge, edges)
        error = error ? error : add_targets(&targets, arena, run, edge);
    snax_strings names = snax_map_keys(arena, &targets);
    SNAX_EACH (name, names)
        *name = snax_arena_strdup(arena, *name);
    snax_map_free(&targets);
    return error ? (snax_sight){.error = error} : snax_sight_of_names(names);
}

static const char *path_in(snax_arena *arena, snax_read_kind kind, const char *name)
{
    return kind == SNAX_READ_PRODUCT ? snax_placing_decode(arena, name).path : name;
}

void snax_published_sight(snax_sight *out, snax_arena *arena, snax_run *run, snax_read_kind kind, const char *name)
{
    snax_published found;
    const snax_claim *claim = &found.claim;
    *out = (snax_sight){0};
    if (kind == SNAX_READ_LIST || kind == SNAX_READ_NAMESAKES) {
        *out = list(run, kind, name);
    } else if (!snax_published_find(&found, arena, &run->store, path_in(arena, kind, name))) {
        return;
    } else if (kind == SNAX_READ_EXISTS || kind == SNAX_READ_PRODUCT) {
        snax_strings place = {0};
        SNAX_PUSH(arena, place, claim->path);
        SNAX_PUSH(arena, place, "published");
        *out = snax_sight_of_names(place);
    } else if (found.stale) {
        out->error = blocked_by(arena, run, found.node, found.name);
    } else if (kind == SNAX_READ_REFERENCES) {
        *out = references_of(arena, run, claim);
    } else {
        out->seen = claim->content;
        out->file = (snax_file){claim->path, found.name, claim->content, claim->via, claim->unit};
    }
}

snax_read snax_published_index(snax_arena *arena, snax_run *run, const snax_read *read)
{
    if (read->kind != SNAX_READ_LIST && read->kind != SNAX_READ_NAMESAKES)
        return (snax_read){.name = path_in(arena, read->kind, read->name), .kind = SNAX_READ_PUBLISHED};
    snax_read indexed = {.name = read->kind == SNAX_READ_LIST ? read->name : "*", .kind = SNAX_READ_PUBLISHED_LIST};
    snax_base_add_fact(&run->store, &indexed);
    snax_sight_follow_glob(run, &indexed);
    return indexed;
}

bool snax_published_blocked(const snax_work *work, const snax_record *record)
{
    return snax_unit_follows_files(&work->unit) && record->status == SNAX_EIO &&
           strcmp(record->failure.code, SNAX_BLOCKED_CODE) == 0;
}

const char *snax_published_copy(snax_arena *arena, snax_run *run, const snax_file *file)
{
    snax_output output;
    bool there = snax_outputs_find(&output, &run->store, file->path) &&
                 snax_hash_equal(&output.content.hash, &file->content.hash);
    return there ? snax_path_join(arena, run->folder.path, file->path) : NULL;
}

void snax_published_add_members(snax_work *work)
{
    snax_arena *arena = &work->arena;
    snax_outcome *outcome = &work->outcome;
    const snax_nodes *nodes = &work->run->project.graph.outputs;
    if (!nodes->count || snax_unit_follows_files(&work->unit))
        return;
    snax_claims claims = outcome->failed ? snax_claims_of(arena, &work->run->store, work->unit.id) : outcome->claims;
    SNAX_EACH (claim, claims) {
        const char *source = *work->unit.node ? claim->path : work->unit.name;
        snax_file file = {claim->path, outcome->failed ? work->label : source, claim->content, claim->via,
                          work->unit.id};
        SNAX_EACH (node, *nodes)
            if ((claim->held || !outcome->failed) && snax_node_takes(*node, claim->path))
                SNAX_PUSH(arena, outcome->members,
                          (snax_member){file, (*node)->id, snax_group_name(arena, *node, claim->path),
                                        .blocked = outcome->failed});
    }
}

static void stir_lists(snax_run *run, const snax_claims *claims)
{
    SNAX_EACH (listed, run->published_globs) {
        bool matched = false;
        SNAX_EACH (claim, *claims)
            matched = matched || snax_glob_matches(listed->glob, claim->path, false);
        /* Once is enough, until some job lists again. */
        if (matched && (!listed->stirred || snax_map_count(&run->published_lists)))
            snax_units_owe_readers(&run->store, SNAX_READ_PUBLISHED_LIST, snax_glob_pattern(listed->glob), true);
        listed->stirred = matched || (listed->stirred && !snax_map_count(&run->published_lists));
    }
    snax_map_free(&run->published_lists);
}

void snax_published_stir(snax_run *run, const snax_unit *unit)
{
    if (!run->project.graph.outputs.count || snax_unit_follows_files(unit))
        return;
    snax_arena scratch = {0};
    snax_store *store = &run->store;
    snax_claims claims = snax_claims_of(&scratch, store, unit->id);
    snax_strings referring = *unit->node ? (snax_strings){0} : snax_edges_paths_to(&scratch, store, unit->name);
    SNAX_EACH (claim, claims)
        snax_units_owe_readers(store, SNAX_READ_PUBLISHED, claim->path, true);
    SNAX_EACH (path, referring)
        snax_units_owe_readers(store, SNAX_READ_PUBLISHED, *path, true);
    stir_lists(run, &claims);
    snax_arena_free(&scratch);
}
