#include "engine/inputs/file_set.h"

#include "engine/dirty/listings.h"
#include "engine/inputs/references.h"
#include "engine/inputs/state.h"
#include "lib/fold.h"
#include "lib/path.h"
#include "lib/placing.h"
#include "store/state/published.h"

#include <string.h>

static snax_observation blocked_by(snax_arena *arena, snax_run *run, snax_unit_ids stale)
{
    snax_unit first;
    snax_error error;
    snax_unit_get(&first, arena, &run->store, stale.items[0]);
    snax_error_set(&error, SNAX_BLOCKED_CODE, "it waits for %s, which did not build; mend that first",
                   snax_unit_label(arena, &run->project.graph, &first));
    return (snax_observation){.error = snax_error_keep(arena, &error), .blockers = stale};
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
static snax_observation list(snax_run *run, snax_read_kind kind, const char *name)
{
    struct snax_inputs *inputs = run->inputs;
    uint64_t version = snax_listings_published_version(run);
    if (version != inputs->published_version)
        snax_map_free(&inputs->published_lists);
    inputs->published_version = version;
    snax_arena *arena = &inputs->published_lists.arena;
    const char *key = snax_read_key(arena, kind, name);
    const snax_observation *kept = snax_map_get(&inputs->published_lists, key);
    if (kept)
        return *kept;
    listing self = {.arena = run->arena, .stem = snax_namesakes_decode(arena, name).stem};
    snax_observation observed = {0};
    snax_error error;
    if (kind == SNAX_READ_LIST &&
        snax_glob_compile(&self.glob, arena, snax_arena_strdup(arena, name), SNAX_GLOB_GRAPH, &error) < 0) {
        observed.error = snax_error_keep(run->arena, &error);
    } else {
        snax_published_visit(&run->store, consider, &self);
        SNAX_SORT(self.found, snax_compare_strings);
        observed = snax_observation_of_names(self.found);
    }
    snax_map_put(&inputs->published_lists, key, snax_arena_copy(arena, &observed, sizeof observed));
    return observed;
}

static snax_observation references_of(snax_arena *arena, snax_run *run, const snax_claim *claim)
{
    snax_references found = snax_references_of(arena, &run->store, claim, SNAX_VIEW_DESIRED);
    return found.stale.count ? blocked_by(arena, run, found.stale) : snax_observation_of_names(found.paths);
}

static const char *path_in(snax_arena *arena, snax_read_kind kind, const char *name)
{
    return kind == SNAX_READ_PRODUCT ? snax_placing_decode(arena, name).path : name;
}

static snax_observation observe_path(snax_arena *arena, snax_run *run, snax_read_kind kind, const char *path)
{
    snax_published found;
    const snax_claim *claim = &found.claim;
    if (!snax_published_find(&found, arena, &run->store, path, SNAX_VIEW_DESIRED))
        return (snax_observation){0};
    if (kind == SNAX_READ_EXISTS || kind == SNAX_READ_PRODUCT) {
        snax_strings place = {0};
        SNAX_PUSH(arena, place, claim->path);
        SNAX_PUSH(arena, place, "published");
        return snax_observation_of_names(place);
    }
    if (found.stale) {
        snax_unit_ids stale = {0};
        SNAX_PUSH(arena, stale, claim->unit);
        return blocked_by(arena, run, stale);
    }
    if (kind == SNAX_READ_REFERENCES)
        return references_of(arena, run, claim);
    return (snax_observation){claim->content,
                              .file = {claim->path, found.name, claim->content, claim->via, claim->unit, NULL}};
}

static bool is_listing(const snax_read *read)
{
    return read->kind == SNAX_READ_LIST || read->kind == SNAX_READ_NAMESAKES;
}

static bool observe(snax_observation *out, snax_arena *arena, snax_run *run, const snax_read *read, snax_need need,
                    snax_waker waker)
{
    (void)need, (void)waker; /* the store knows all of it */
    *out = is_listing(read) ? list(run, read->kind, read->name)
                            : observe_path(arena, run, read->kind, path_in(arena, read->kind, read->name));
    return true;
}

static snax_read index_read(snax_arena *arena, snax_run *run, const snax_read *read)
{
    if (!is_listing(read))
        return (snax_read){.name = path_in(arena, read->kind, read->name), .kind = SNAX_READ_PUBLISHED};
    snax_read indexed = {.name = read->kind == SNAX_READ_LIST ? read->name : "*", .kind = SNAX_READ_PUBLISHED_LIST};
    snax_listings_add_published(run, &indexed);
    return indexed;
}

/* The cache may have trimmed what is published. */
static const char *locate(snax_arena *arena, snax_run *run, const snax_file *file)
{
    snax_output_file output;
    bool there = snax_outputs_find(&output, &run->store, file->path) &&
                 snax_hash_equal(&output.content.hash, &file->content.hash);
    return there ? snax_path_join(arena, run->output->path, file->path) : NULL;
}

/* Published files are not indexed by stem. So a search counts as listing them all, and must hear of the next change. */
static bool may_have(snax_arena *arena, snax_run *run, const char *stem)
{
    (void)arena, (void)stem;
    snax_listings_published_version(run);
    return true;
}

static snax_strings spellings(snax_arena *arena, snax_run *run, const char *path)
{
    return snax_published_spellings(arena, &run->store, path);
}

/* A published file is its own product. */
static snax_strings products(bool *is_taken, snax_arena *arena, snax_run *run, const char *path)
{
    (void)run;
    snax_strings itself = {0};
    SNAX_PUSH(arena, itself, path);
    *is_taken = true;
    return itself;
}

const snax_file_set snax_published_set = {observe,   index_read, locate,   may_have,
                                          spellings, spellings,  products, .may_be_stale = true};
