#include "report/report.h"

#include "lib/path.h"
#include "report/blame.h"
#include "report/troubles.h"

#include <math.h>
#include <string.h>

json_t *snax_report_folder(const snax_request *request, const char *stored)
{
    snax_arena scratch = {0};
    stored = stored && *stored ? stored : NULL;
    json_t *path = snax_json_text(stored ? snax_path_against(&scratch, request->root, stored) : NULL);
    snax_arena_free(&scratch);
    return path;
}

static json_t *heading_of(const snax_request *request, const snax_run_row *run)
{
    json_t *jobs = json_pack("{sIsIsIsI}", "ran", (json_int_t)run->ran, "cached", (json_int_t)run->cached, "failed",
                             (json_int_t)run->failed, "blocked", (json_int_t)run->blocked);
    json_t *heading = json_object();
    json_object_set_new(heading, "run", snax_report_count(run->number));
    json_object_set_new(heading, "status", snax_json_text(run->status));
    json_object_set_new(heading, "commit", snax_json_text(run->commit));
    json_object_set_new(heading, "revision", snax_json_text(run->revision));
    json_object_set_new(heading, "author", snax_json_text(run->author));
    json_object_set_new(heading, "subject", snax_json_text(run->subject));
    json_object_set_new(heading, "started", snax_report_time(run->started));
    json_object_set_new(heading, "seconds", json_real(run->seconds));
    json_object_set_new(heading, "out", snax_report_folder(request, run->on_the_side ? NULL : run->out));
    json_object_set_new(heading, "target", snax_json_text(run->target));
    json_object_set_new(heading, "branch", snax_json_text(run->branch));
    json_object_set_new(heading, "checked_out", snax_json_text(run->checked_out));
    json_object_set_new(heading, "origin", snax_json_text(run->origin));
    json_object_set_new(heading, "on_the_side", json_boolean(run->on_the_side));
    json_object_set_new(heading, "full", json_boolean(run->full));
    json_object_set_new(heading, "jobs", jobs);
    json_object_set_new(heading, "size_change", json_integer(run->on_the_side ? 0 : run->size_change));
    return heading;
}

json_t *snax_report_summary(const snax_request *request, const snax_run_row *run)
{
    json_t *summary = heading_of(request, run);
    json_object_set_new(summary, "dry_run", json_boolean(request->dry_run));
    json_object_set_new(summary, "outputs",
                        json_pack("{sIsIsI}", "added", (json_int_t)run->added, "changed", (json_int_t)run->changed,
                                  "removed", (json_int_t)run->removed));
    return summary;
}

json_t *snax_report_job(snax_arena *arena, const snax_run_job *job)
{
    json_t *reads = json_array();
    char *rest = snax_arena_strdup(arena, job->reads);
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        json_array_append_new(reads, snax_json_text(line));
    return json_pack("{sosososososfsososososo*}", "source", snax_json_text(job->source), "input",
                     snax_json_text(job->input), "builder", snax_json_text(job->builder), "outcome",
                     snax_json_text(job->outcome), "reason", snax_json_text(job->reason), "seconds", job->seconds,
                     "start", job->start < 0 ? json_null() : json_real(round(job->start * 1e6) / 1e6), "lane",
                     snax_report_count(job->lane), "peak", snax_report_count(job->peak), "reads", reads, "log",
                     job->log ? snax_json_text(job->log) : NULL);
}

/* A budget's failure gives the size, so its words change with each commit while it lasts. */
static bool is_new(const snax_store *store, const snax_run_row *run, const snax_problem_row *row)
{
    return row->since == store->run && (!snax_problem_is_of_budget(row) || snax_blame_run_number(row) == run->number);
}

static json_t *newly_troubled(const snax_store *store, const snax_run_row *run, const snax_problem_rows *rows)
{
    json_t *sources = json_array();
    const char *last = NULL;
    SNAX_EACH (row, *rows) {
        bool is_shown = row->problem.kind == SNAX_FAILURE || row->problem.kind == SNAX_WARNING;
        if (!is_shown || !is_new(store, run, row) || (last && strcmp(last, row->problem.source) == 0))
            continue;
        last = row->problem.source;
        json_array_append_new(sources, snax_json_text(last));
    }
    return sources;
}

typedef struct {
    json_t *paths[3]; /* by kind */
    size_t totals[3];
    size_t most;
} first_changes;

static void take_change(void *context, snax_change_kind kind, const char *path)
{
    first_changes *changes = context;
    if (changes->totals[kind]++ < changes->most)
        json_array_append_new(changes->paths[kind], snax_json_text(path));
}

static void report_run(json_t *object, const snax_request *request, snax_store *store, const snax_run_row *run,
                       size_t most)
{
    snax_arena scratch = {0};
    first_changes changes = {{json_array(), json_array(), json_array()}, .most = most};
    const size_t *totals = changes.totals;
    if (store && !run->on_the_side)
        snax_history_visit_changes(store, take_change, &changes);
    if (most != SIZE_MAX)
        json_object_set_new(object, "totals",
                            json_pack("{sIsIsI}", "added", (json_int_t)totals[0], "changed", (json_int_t)totals[1],
                                      "removed", (json_int_t)totals[2]));
    snax_problem_rows problems = store ? snax_history_problem_rows(&scratch, store) : (snax_problem_rows){0};
    json_object_update_new(object, heading_of(request, run));
    json_object_set_new(object, "dry_run", json_boolean(request->dry_run));
    json_object_set_new(object, "added", changes.paths[SNAX_CHANGE_ADDED]);
    json_object_set_new(object, "changed", changes.paths[SNAX_CHANGE_CHANGED]);
    json_object_set_new(object, "removed", changes.paths[SNAX_CHANGE_REMOVED]);
    snax_troubles_report(object, store, &problems);
    json_object_set_new(object, "newly_troubled", newly_troubled(store, run, &problems));
    json_t *budgets = run->budgets ? json_loads(run->budgets, 0, NULL) : NULL;
    json_object_set_new(object, "budgets", budgets ? budgets : json_array());
    json_t *unmatched = run->unmatched ? json_loads(run->unmatched, 0, NULL) : NULL;
    json_object_set_new(object, "unmatched", unmatched ? unmatched : json_array());
    json_object_set_new(object, "pending", json_integer(run->pending));
    snax_arena_free(&scratch);
}

void snax_report_run(json_t *object, const snax_request *request, snax_store *store, const snax_run_row *run)
{
    report_run(object, request, store, run, SIZE_MAX);
}

bool snax_report_stored_run(json_t *object, const snax_request *request, snax_store *store, int64_t number)
{
    return snax_report_first_changes(object, request, store, number, SIZE_MAX);
}

bool snax_report_first_changes(json_t *object, const snax_request *request, snax_store *store, int64_t number,
                               size_t most)
{
    snax_arena scratch = {0};
    snax_run_rows runs = snax_history_runs(&scratch, store, number, 1);
    bool found = runs.count && (!number || runs.items[0].number == number);
    if (found) {
        store->run = runs.items[0].id;
        store->folder = runs.items[0].folder;
        report_run(object, request, store, &runs.items[0], most);
    }
    snax_arena_free(&scratch);
    return found;
}

json_t *snax_report_unmatched(const snax_kind_counts *kinds)
{
    json_t *list = json_array();
    SNAX_EACH (kind, *kinds)
        json_array_append_new(
            list, json_pack("{sosI}", "kind", snax_json_text(kind->kind), "count", (json_int_t)kind->count));
    return list;
}

json_t *snax_report_change(const snax_change_row *row, const char *change)
{
    if (!change && row->old_size < 0)
        change = "added";
    else if (!change)
        change = row->new_size < 0 ? "removed" : "changed";
    return json_pack("{sosssoso}", "path", snax_json_text(row->path), "change", change, "old_size",
                     row->old_size < 0 ? json_null() : json_integer(row->old_size), "size",
                     row->new_size < 0 ? json_null() : json_integer(row->new_size));
}

void snax_report_highlights(json_t *object, snax_store *store)
{
    enum { MOST = 10 };
    snax_arena scratch = {0};
    snax_run_row run;
    json_t *slowest = json_array();
    json_t *largest = json_array();
    snax_history_run(&run, &scratch, store, store->run);
    snax_run_jobs jobs = snax_history_slowest_jobs(&scratch, store, MOST);
    snax_change_rows changes = snax_browse_largest_changes(&scratch, store, MOST);
    SNAX_EACH (job, jobs)
        json_array_append_new(slowest, snax_report_job(&scratch, job));
    SNAX_EACH (change, changes)
        json_array_append_new(largest, snax_report_change(change, NULL));
    json_object_update_new(object, json_pack("{sosososb}", "slowest", slowest, "largest", largest, "phases",
                                             json_loads(run.phases ? run.phases : "[]", 0, NULL), "trimmed",
                                             snax_history_is_trimmed(store)));
    snax_arena_free(&scratch);
}

static void add_totals(json_t *node, const snax_nodes_totals *all)
{
    snax_node_totals own = {0};
    int64_t id = strtoll(snax_json_string(node, "id"), NULL, 10);
    SNAX_EACH (totals, *all)
        if (totals->node == id)
            own = *totals;
    json_object_update_new(node,
                           json_pack("{sIsIsIsf}", "jobs", (json_int_t)own.jobs, "failed", (json_int_t)own.failed,
                                     "blocked", (json_int_t)own.blocked, "seconds", (double)own.milliseconds / 1000));
}

void snax_report_node_totals(json_t *outline, snax_arena *arena, snax_store *store)
{
    snax_nodes_totals totals = snax_browse_nodes(arena, store);
    json_t *nodes = json_object_get(outline, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++)
        add_totals(json_array_get(nodes, i), &totals);
}

json_t *snax_report_snapshot(const snax_snapshot_row *row)
{
    const snax_snapshot *snapshot = &row->snapshot;
    return json_pack("{sIsososososbsIsIsosb}", "run", (json_int_t)snapshot->run, "commit",
                     snax_json_text(snapshot->commit), "branch", snax_json_text(snapshot->branch), "target",
                     snax_json_text(snapshot->target), "started", snax_report_time(snapshot->started), "green",
                     !snapshot->failures, "files", (json_int_t)snapshot->files, "bytes", (json_int_t)snapshot->bytes,
                     "stale", snax_report_texts(&snapshot->stale), "trimmed", row->trimmed);
}

json_t *snax_report_tag(const char *name, const snax_snapshot_row *row)
{
    json_t *tag = json_pack("{so}", "name", snax_json_text(name));
    json_object_update_new(tag, snax_report_snapshot(row));
    return tag;
}

json_t *snax_report_tags(const snax_tags *tags)
{
    json_t *list = json_array();
    SNAX_EACH (tag, *tags)
        json_array_append_new(list, snax_report_tag(tag->name, &tag->row));
    return list;
}
