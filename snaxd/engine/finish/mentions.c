/* Roots follow only the references that builders declare. A file that is just copied may name sources too. */
#include "engine/finish/finish.h"

#include "engine/dirty/listings.h"
#include "engine/dirty/roots.h"
#include "engine/inputs/file_set.h"
#include "engine/inputs/mentions.h"
#include "engine/inputs/sources.h"
#include "lib/path.h"
#include "store/state/mentions.h"
#include "store/state/pending.h"

#include <string.h>

static void read_from_source(snax_buffer *out, snax_run *run, const snax_claim *claim)
{
    const snax_source *source = snax_sources_origin(run, claim->via);
    if (!source)
        return;
    snax_identity identity = snax_sources_identity(run, source, &claim->content);
    snax_mentions_read_source(out, run->project.tree, &source->place, &identity);
}

/* A published copy has been audited. If there is none, publishing will check the cache's, and have it made again if it
 * is missing or damaged. */
static void read_claim(snax_buffer *out, snax_arena *arena, snax_run *run, const snax_claim *claim)
{
    const char *copy = snax_published_set.locate(arena, run, &(snax_file){claim->path, .content = claim->content});
    if (copy && snax_mentions_read(out, copy))
        return;
    if (claim->via)
        read_from_source(out, run, claim);
    else
        snax_mentions_read(out, snax_object_path(arena, snax_cache_objects(run->cache), &claim->content.hash));
}

/* Returns how many mentions it has. */
static size_t search_claim(snax_run *run, const snax_claim *claim)
{
    snax_arena scratch = {0};
    snax_buffer bytes = {0};
    snax_map found = {0};
    read_claim(&bytes, &scratch, run, claim);
    snax_mentions_find(&found, snax_buffer_bytes(&bytes));
    snax_strings mentions = snax_map_keys(&scratch, &found);
    SNAX_EACH (mention, mentions) {
        snax_strings stems = snax_mention_stems(&scratch, *mention);
        SNAX_EACH (stem, stems)
            snax_mentions_add(&run->store, claim->unit, &(snax_mention){claim->path, *mention}, *stem);
    }
    snax_map_free(&found);
    snax_buffer_free(&bytes);
    snax_arena_free(&scratch);
    return mentions.count;
}

static void search_unit(snax_run *run, int64_t id)
{
    snax_arena scratch = {0};
    bool had_any = snax_mentions_clear(&run->store, id);
    size_t count = 0;
    snax_claims claims = run->project.graph.roots ? snax_claims_of(&scratch, &run->store, id) : (snax_claims){0};
    SNAX_EACH (claim, claims)
        if (claim->desired && claim->content.size && claim->content.size <= SNAX_MAX_MENTIONING_BYTES)
            count += search_claim(run, claim);
    if (had_any && !count) /* else it is judged, and a warning that stands keeps its age */
        snax_history_set_problems(&run->store, id, SNAX_FROM_MENTION, &(snax_problems){0});
    snax_arena_free(&scratch);
}

static bool is_dropped(snax_arena *arena, snax_run *run, const char *source)
{
    snax_unit unit;
    return !snax_roots_include(&run->project.graph, source) &&
           !(snax_unit_find(&unit, arena, &run->store, "", source) && snax_roots_reach(run, &unit));
}

typedef struct {
    snax_run *run;
    snax_map index, stems; /* of the sources that a node takes, and the stems that it covers */
} judging;

static void index_stem(judging *self, snax_arena *scratch, const char *stem)
{
    snax_strings namesakes =
        snax_map_add(&self->stems, stem) ? snax_listings_namesakes(scratch, self->run, stem) : (snax_strings){0};
    SNAX_EACH (source, namesakes)
        if (snax_graph_takes(&self->run->project.graph, *source))
            snax_mentions_index(&self->index, *source);
}

static bool are_all_dropped(snax_arena *scratch, snax_run *run, snax_named *named)
{
    enum { ALL = 1, NOT_ALL };
    for (size_t i = 0; !named->verdict && i < named->sources.count; i++)
        named->verdict = is_dropped(scratch, run, named->sources.items[i]) ? 0 : NOT_ALL;
    named->verdict = named->verdict ? named->verdict : ALL;
    return named->verdict == ALL;
}

/* Where a name fits several sources, it is content with any one of them. */
static void add_dropped(snax_map *dropped, judging *self, const char *mention, const char *dir)
{
    snax_arena scratch = {0};
    snax_strings stems = snax_mention_stems(&scratch, mention);
    SNAX_EACH (stem, stems)
        index_stem(self, &scratch, *stem);
    snax_named_lists lists = snax_mention_resolve(&scratch, &self->index, mention, dir);
    bool all = lists.count > 0;
    SNAX_EACH (named, lists)
        all = all && are_all_dropped(&scratch, self->run, *named);
    if (all)
        snax_map_add(dropped, lists.items[0]->sources.items[0]);
    snax_arena_free(&scratch);
}

static snax_problem warning_of(snax_arena *arena, const char *label, const snax_claim *claim, const snax_map *dropped)
{
    snax_strings sources = snax_map_keys(arena, dropped);
    const char *more = sources.count > 1 ? snax_arena_format(arena, " and %zu more", sources.count - 1) : "";
    const char *fix = strcmp(claim->builder, "relink") == 0
                          ? "give `relink` the `search`, `prefix` or `extensions` that it needs to find that"
                          : "send this file through the builder `relink`";
    const char *message = snax_arena_format(
        arena, "%s names %s%s, which the graph's roots leave out; %s, or add to `roots`",
        strcmp(label, claim->path) == 0 ? "it" : snax_arena_format(arena, "its output %s", claim->path),
        sources.items[0], more, fix);
    return (snax_problem){SNAX_WARNING, label, claim->builder, "dropped-source", message, NULL};
}

static void judge_unit(judging *self, int64_t id)
{
    snax_run *run = self->run;
    snax_arena scratch = {0};
    snax_unit unit;
    snax_problems problems = {0};
    snax_unit_get(&unit, &scratch, &run->store, id);
    snax_mentions mentions = snax_mentions_take(&scratch, &run->store, id);
    snax_claims claims = snax_claims_of(&scratch, &run->store, id);
    size_t next = 0; /* both are sorted by path */
    SNAX_EACH (claim, claims) {
        snax_map dropped = {0};
        const char *source = unit.kind == SNAX_UNIT_SOURCE ? unit.name : claim->path;
        const char *dir = snax_path_folder(&scratch, claim->via ? claim->via : source);
        for (; claim->desired && next < mentions.count && strcmp(mentions.items[next].file, claim->path) <= 0; next++)
            add_dropped(&dropped, self, mentions.items[next].mention, dir);
        if (snax_map_count(&dropped))
            SNAX_PUSH(&scratch, problems,
                      warning_of(&scratch, snax_unit_label(&scratch, &run->project.graph, &unit), claim, &dropped));
        snax_map_free(&dropped);
    }
    snax_history_set_problems(&run->store, id, SNAX_FROM_MENTION, &problems);
    snax_arena_free(&scratch);
}

void snax_check_mentions(snax_run *run)
{
    if (!run->project.graph.roots && !snax_mentions_exist(&run->store))
        return;
    snax_arena scratch = {0};
    snax_unit_ids units = snax_pending_units(&scratch, &run->store, run->mode.only_selected);
    SNAX_EACH (unit, units)
        search_unit(run, *unit);
    judging self = {.run = run};
    units = snax_mentions_unjudged(&scratch, &run->store);
    SNAX_EACH (unit, units)
        judge_unit(&self, *unit);
    snax_map_free(&self.index);
    snax_map_free(&self.stems);
    snax_arena_free(&scratch);
}
