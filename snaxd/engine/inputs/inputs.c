#include "engine/inputs/inputs.h"

#include "engine/inputs/facts.h"
#include "engine/inputs/search.h"
#include "engine/inputs/sources.h"
#include "engine/inputs/state.h"
#include "store/state/edges.h"
#include "store/state/read_sets.h"

void snax_inputs_open(snax_run *run)
{
    run->inputs = snax_arena_alloc(run->arena, sizeof *run->inputs);
    run->inputs->sources = snax_source_table_new(run);
}

void snax_inputs_close(snax_run *run)
{
    struct snax_inputs *inputs = run->inputs;
    if (!inputs)
        return;
    snax_source_table_free(inputs->sources);
    snax_map_free(&inputs->facts);
    snax_map_free(&inputs->stored_facts);
    snax_map_free(&inputs->work_tree);
    snax_map_free(&inputs->source_lists);
    snax_map_free(&inputs->stems);
    snax_map_free(&inputs->spellings);
    snax_map_free(&inputs->makers);
    snax_map_free(&inputs->nearest);
    snax_map_free(&inputs->published_lists);
}

const snax_file_set *snax_files_read_by(snax_unit_kind kind)
{
    return kind == SNAX_UNIT_OUTPUT ? &snax_published_set : &snax_source_set;
}

/* Only sources have uses. */
static bool sees_nothing(const snax_file_set *files, const snax_read *read)
{
    return read->kind == SNAX_READ_USED_AS || read->kind == SNAX_READ_NAMES ||
           (read->kind == SNAX_READ_USES && files != &snax_source_set);
}

static snax_observation referrers_among(const snax_job_site *job)
{
    if (!job->node->takes_published || job->node->group == SNAX_GROUP_FILE)
        return (snax_observation){0};
    snax_store *store = &job->run->store;
    if (!snax_edges_exist(store))
        return snax_observation_of_names((snax_strings){0});
    int64_t group = snax_unit_id(store, job->node->id, job->dir);
    return snax_observation_of_names(snax_edges_referring_members(job->arena, store, group));
}

bool snax_observe(snax_observation *out, const snax_job_site *job, const snax_file_set *files, const snax_read *read,
                  snax_need need, snax_waker waker)
{
    if (snax_read_is_fact(read->kind))
        return snax_fact_observe(out, job->run, read, need, waker);
    if (sees_nothing(files, read))
        *out = (snax_observation){0};
    else if (read->kind == SNAX_READ_SEARCH)
        *out = snax_search_observe(job->arena, job->run, files, read->name);
    else if (read->kind == SNAX_READ_PLACE)
        *out = snax_predict_output(job, read->name);
    else if (read->kind == SNAX_READ_REFERRERS)
        *out = referrers_among(job);
    else
        return files->observe(out, job->arena, job->run, read, need, waker);
    return true;
}

static void index_read(snax_reads *of_files, snax_arena *arena, snax_run *run, const snax_unit *unit,
                       const snax_read *read)
{
    snax_read indexed = *read;
    /* Only the graph and its own sidecars decide a place, and a member whose edges change marks its groups. */
    if (read->kind == SNAX_READ_PLACE || read->kind == SNAX_READ_REFERRERS ||
        sees_nothing(snax_files_read_by(unit->kind), read))
        return;
    if (read->kind == SNAX_READ_SEARCH) {
        snax_search_index(run, snax_files_read_by(unit->kind), unit->id, read->name);
        return;
    }
    if (snax_read_is_fact(read->kind))
        snax_fact_store(run, read);
    else
        indexed = snax_files_read_by(unit->kind)->index(arena, run, read);
    if (indexed.kind == SNAX_READ_FILE || indexed.kind == SNAX_READ_PUBLISHED)
        SNAX_PUSH(arena, *of_files, indexed);
    else
        snax_unit_add_read(&run->store, unit->id, &indexed);
}

void snax_inputs_index(snax_arena *arena, snax_run *run, const snax_unit *unit, const snax_reads *reads)
{
    snax_reads of_files = {0};
    SNAX_EACH (read, *reads)
        index_read(&of_files, arena, run, unit, read);
    snax_unit_add_file_reads(&run->store, unit->id, &of_files);
}
