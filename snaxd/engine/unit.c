/* The forward walk: a file goes to every node that takes it, and what a job emits goes to the node's children. */
#include "engine/work.h"

#include "base/fold.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/reason.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ATTEMPTS = 4 };

static void begin(snax_work *work);

const char *snax_unit_label(snax_arena *arena, const snax_graph *graph, const snax_unit *unit)
{
    const snax_node *node = *unit->node ? snax_graph_find_node(graph, unit->node) : NULL;
    if (!node)
        return unit->name;
    const char *pattern = snax_glob_pattern(node->filename);
    return *unit->name ? snax_path_join(arena, unit->name, snax_path_name(pattern)) : pattern;
}

void snax_work_add_problem(snax_work *work, snax_problem problem)
{
    work->outcome.failed = work->outcome.failed || problem.kind != SNAX_WARNING;
    SNAX_PUSH(&work->arena, work->outcome.problems, problem);
}

/* For trouble before any job: it is put down to the first builder that would have had the source. */
static void report(snax_work *work, snax_problem_kind kind, const char *code, const char *message)
{
    const snax_nodes *nodes = &work->run->project.graph.nodes;
    const char *builder = "";
    SNAX_EACH (node, *nodes)
        if (!*builder && snax_node_takes(*node, work->unit.name))
            builder = (*node)->builder->name;
    snax_work_add_problem(work, (snax_problem){kind, work->label, builder, snax_arena_strdup(&work->arena, code),
                                               snax_arena_strdup(&work->arena, message), NULL});
    if (kind == SNAX_FAILURE && !*work->unit.node)
        SNAX_PUSH(&work->arena, work->outcome.dead_ends,
                  (snax_dead_end){nodes, snax_path_folder(&work->arena, work->unit.name), work->unit.name});
}

static void close_one(snax_work *work)
{
    snax_outcome *outcome = &work->outcome;
    if (--work->open > 0)
        return;
    outcome->abandon = outcome->abandon || snax_session_is_cancelled(work->run->session);
    if (outcome->restart && !outcome->abandon) {
        *outcome = (snax_outcome){0};
        snax_map_free(&work->values);
        if (++work->attempts < MAX_ATTEMPTS) {
            begin(work);
            return;
        }
        outcome->retry = true;
        report(work, SNAX_FAILURE, "changing",
               "it, or a file that it needs, kept changing during the build; build again once it is saved");
    }
    if (!outcome->abandon)
        snax_outcome_store(work);
    work->run->open_units--;
    work->run->checked_units++;
    snax_map_free(&work->previous);
    snax_map_free(&work->values);
    snax_arena_free(&work->arena);
    free(work);
}

/* Returns whether any node took it. */
static bool hand_on(snax_work *work, const snax_nodes *nodes, const snax_file *file)
{
    snax_arena *arena = &work->arena;
    bool taken = false;
    SNAX_EACH (item, *nodes) {
        const snax_node *node = *item;
        if (!snax_node_takes(node, file->path))
            continue;
        taken = true;
        if (node->group == SNAX_GROUP_FILE)
            snax_job_start(work, node, snax_path_folder(arena, file->path),
                           (snax_files){snax_arena_copy(arena, file, sizeof *file), 1, 1});
        else
            SNAX_PUSH(arena, work->outcome.members,
                      (snax_member){.file = *file, .node = node->id, .name = snax_group_name(arena, node, file->path)});
    }
    return taken;
}

static void add_remark(snax_work *work, snax_problem_kind kind, const snax_node *node, const snax_files *inputs,
                       const snax_remark *remark, const char *log)
{
    const char *source = *work->unit.node && remark->input ? inputs->items[remark->input - 1].source : work->label;
    snax_work_add_problem(work, (snax_problem){kind, source, node->builder->name, remark->code, remark->message, log});
}

static void take_output(snax_work *work, const snax_node *node, const char *dir, const snax_files *inputs,
                        const snax_emitted *output)
{
    snax_arena *arena = &work->arena;
    const char *path = snax_node_place(arena, node, dir, output->name);
    const char *fault = path ? snax_name_fault(path) : "would not be inside the output folder";
    if (!fault && snax_output_path_is_reserved(path))
        fault = "is one that SNAX keeps for itself";
    if (fault) {
        snax_remark remark = {.code = "bad-name"};
        remark.message =
            snax_arena_format(arena, "the path of its output \"%s\" %s; rename it, or change the node's `output`",
                              path ? path : output->name, fault);
        add_remark(work, SNAX_FAILURE, node, inputs, &remark, NULL);
        return;
    }
    /* What a group emits has no one source, so it counts as its own. */
    const char *source = node->group == SNAX_GROUP_FILE ? inputs->items[0].source : path;
    const snax_file *passed_on = output->input ? &inputs->items[output->input - 1] : NULL;
    snax_file file = {path, source, output->content, NULL, work->unit.id};
    if (passed_on) {
        file.via = passed_on->via;
        file.maker = passed_on->maker;
    }
    if (!hand_on(work, &node->children, &file) || node->keep)
        SNAX_PUSH(arena, work->outcome.claims,
                  (snax_claim){path, snax_fold(arena, path), file.content, file.via, node->builder->name, work->unit.id,
                               .wanted = true});
}

void snax_work_take_result(snax_work *work, const snax_node *node, const char *dir, const snax_files *inputs,
                           const snax_record *record)
{
    if (record) {
        SNAX_EACH (read, record->reads)
            SNAX_PUSH(&work->arena, work->outcome.reads, *read);
        SNAX_EACH (warning, record->warnings)
            add_remark(work, SNAX_WARNING, node, inputs, warning, NULL);
        SNAX_EACH (output, record->outputs)
            take_output(work, node, dir, inputs, output);
    }
    if (record && record->status) {
        add_remark(work, SNAX_FAILURE, node, inputs, &record->failure, record->log);
        work->outcome.retry = work->outcome.retry || !snax_record_is_final(record);
        SNAX_PUSH(&work->arena, work->outcome.dead_ends, (snax_dead_end){&node->children, dir, NULL});
    }
    close_one(work);
}

/* The suffix may be in any case. All names that begin with the source's follow it in its folder's listing. */
static const char *sidecar_path(snax_work *work, const char *source)
{
    snax_snapshot *snapshot = work->run->project.snapshot;
    snax_listing *listing = NULL;
    snax_entry *entry = NULL;
    snax_error unused;
    const char *name = snax_path_name(source);
    const char *suffix = SNAX_SIDECAR_SUFFIX;
    snax_snapshot_folder(&listing, snapshot, snax_path_folder(&work->arena, source), &unused);
    snax_snapshot_find(&entry, snapshot, source, &unused);
    for (; listing && entry && entry < listing->entries.items + listing->entries.count &&
           snax_text_starts_with(entry->name, name);
         entry++)
        if (strcasecmp(entry->name + strlen(name), SNAX_SIDECAR_SUFFIX) == 0)
            suffix = entry->name + strlen(name);
    return snax_arena_format(&work->arena, "%s%s", source, suffix);
}

static snax_source *find_sidecar(const char **path, snax_work *work, const char *source)
{
    *path = sidecar_path(work, source);
    return snax_view_find(work->run->view, *path);
}

int snax_work_load_sidecar(snax_work *work, const char *source, snax_error *error)
{
    const snax_project *project = &work->run->project;
    const char *path;
    const snax_source *sidecar = find_sidecar(&path, work, source);
    if (!sidecar)
        return 0;
    if (sidecar->error) {
        *error = *sidecar->error;
        return -1;
    }
    snax_buffer xml = {0};
    int rc = snax_snapshot_read(&xml, project->snapshot, &sidecar->place, SNAX_MAX_GRAPH_BYTES, error);
    if (rc == 0)
        rc = snax_sidecar_load(&work->outcome.sidecar, &work->arena, &project->graph, source, path,
                               snax_buffer_bytes(&xml), error);
    work->outcome.sidecar_hash = snax_put_digest(&xml);
    return rc;
}

/* A source that is gone, or that no node takes, has no jobs. It may still deserve a word. */
static void remark_on_unbuilt(snax_work *work, const snax_source *source)
{
    const snax_graph *graph = &work->run->project.graph;
    const char *name = work->unit.name;
    const char *sidecar;
    if (source && source->error && snax_error_is(source->error, "symlink") && !*snax_path_extension(name))
        report(work, SNAX_WARNING, source->error->code, source->error->message);
    else if (!source && snax_graph_takes(graph, name) && !snax_glob_covers(graph->exclude, name, false) &&
             find_sidecar(&sidecar, work, name))
        report(work, SNAX_WARNING, "orphan-sidecar",
               snax_arena_format(&work->arena,
                                 "there is no such source for the sidecar %s; rename or delete the sidecar too",
                                 sidecar));
}

static void walk_source(snax_work *work, const snax_source *source)
{
    const char *name = work->unit.name;
    const char *fault = snax_name_fault(name);
    snax_error error;
    if (fault) {
        report(work, SNAX_FAILURE, "bad-name", snax_arena_format(&work->arena, "its name %s; rename it", fault));
    } else if (source->error || snax_work_load_sidecar(work, name, &error) < 0) {
        const snax_error *cause = source->error ? source->error : &error;
        work->outcome.retry = !snax_error_is(cause, "sidecar");
        report(work, SNAX_FAILURE, cause->code, cause->message);
    } else {
        SNAX_PUSH(&work->arena, work->outcome.sources, name);
        hand_on(work, &work->run->project.graph.nodes,
                &(snax_file){name, name, source->identity.content, source->place.path, work->unit.id});
    }
}

static void begin_source(void *context)
{
    snax_work *work = context;
    snax_source *source = snax_view_find(work->run->view, work->unit.name);
    if (!source || !snax_graph_takes(&work->run->project.graph, work->unit.name))
        remark_on_unbuilt(work, source);
    else if (snax_view_prepare(work->run->view, source, SNAX_NEED_IDENTITY, (snax_waker){begin_source, work}))
        walk_source(work, source);
    else
        return;
    close_one(work);
}

static void begin(snax_work *work)
{
    work->open = 1;
    if (*work->unit.node) {
        snax_group_start(work);
        close_one(work);
    } else {
        begin_source(work);
    }
}

void snax_work_start(snax_run *run, int64_t unit)
{
    snax_work *work = snax_alloc(sizeof *work);
    work->run = run;
    run->open_units++;
    snax_unit_get(&work->unit, &work->arena, &run->store, unit);
    work->label = snax_unit_label(&work->arena, &run->project.graph, &work->unit);
    if (!snax_hash_is_zero(&work->unit.digest))
        snax_previous_load(&work->previous, &work->arena, &run->store, unit);
    begin(work);
}
