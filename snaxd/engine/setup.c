#include "engine/setup.h"

#include "engine/dirty/dirty.h"
#include "engine/finish/snapshot.h"
#include "engine/inputs/inputs.h"
#include "lib/files.h"
#include "lib/number.h"
#include "lib/os/cgroup.h"
#include "lib/path.h"
#include "pool/usage.h"
#include "store/state_folder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static int lock_state(snax_locked_state *self, snax_run *run, snax_error *error)
{
    const char *state = run->request->state;
    if (snax_state_open_lock(&self->lock, state, SNAX_STATE_LOCK, error) < 0)
        return -1;
    /* A shard keeps nothing that others need, so several on one machine do not wait for each other. */
    if (run->mode.kind == SNAX_RUN_SHARD && flock(self->lock, LOCK_EX | LOCK_NB) < 0) {
        close(self->lock);
        if (snax_state_open_temporary(&self->lock, &self->path, run->arena, state, error) < 0)
            return -1;
        state = self->path;
        self->is_temporary = true;
    } else if (snax_monitor_lock(&run->session->monitor, self->lock, LOCK_EX, state) < 0) {
        return snax_error_from_errno(error, "cannot lock the state folder %s", state);
    } else {
        snax_state_sweep(state);
    }

    /* Under a name of this process's own, as the workers of a killed run may still be writing. */
    self->all_scratch = snax_path_join(run->arena, state, "snax.tmp");
    run->scratch = snax_arena_format(run->arena, "%s/%d", self->all_scratch, getpid());
    self->follows_kill = access(self->all_scratch, F_OK) == 0;
    snax_remove_tree(self->all_scratch);
    return snax_make_folders(run->scratch) < 0 ? snax_error_from_errno(error, "cannot make %s", run->scratch) : 0;
}

static int open_databases(snax_run *run, const char *state, snax_error *error)
{
    snax_error notices[2];
    if (snax_store_open(&run->store, state, SNAX_SQL_WRITE, &notices[0], error) < 0 ||
        snax_cache_open(&run->cache, state, SNAX_SQL_WRITE, &notices[1], error) < 0)
        return -1;
    for (size_t i = 0; i < SNAX_COUNT(notices); i++)
        if (*notices[i].code)
            snax_session_notice(run->session, "%s", notices[i].message);
    return 0;
}

static const char *get_variable(const void *context, const char *name)
{
    const snax_request *request = context;
    return request->usual_cache ? getenv(name) : snax_request_getenv(request, name);
}

static int open_shared_cache(snax_run *run, snax_error *error)
{
    const snax_request *request = run->request;
    snax_shared_options options = {request->cache,
                                   request->cache_write && run->mode.kind != SNAX_RUN_DRY,
                                   {get_variable, request},
                                   snax_cache_objects(run->cache),
                                   run->scratch};
    return request->cache ? snax_shared_open(&run->shared, run->session->loop, &options, error) : 0;
}

/* Only the graph can say which folder a request comes to, and so whether a watch has it. */
static int open_project(snax_run *run, snax_error *error)
{
    if (snax_project_open(&run->project, run->session, error) < 0)
        return -1;
    SNAX_EACH (folder, run->request->watched_folders) {
        if (strcmp(folder->out, run->project.out) != 0)
            continue;
        if (!folder->request) {
            run->base = snax_refs_resolve(run->arena, run->request->root, "HEAD");
            if (run->base)
                snax_session_notice(run->session,
                                    "a watch has built your changes already, so they are compared with HEAD; --base "
                                    "names another commit");
            return 0;
        }
        snax_session_notice(run->session, "%s is being watched, so the files on disk are built in place of the commit",
                            folder->out);
        snax_project_close(&run->project);
        run->request = run->session->request = folder->request;
        run->mode = snax_mode_of(run->request);
        return snax_project_open(&run->project, run->session, error);
    }
    return 0;
}

/* Asking for an old commit must not take the team's folder back. This is known even if the graph cannot be read. */
static void move_aside_if_behind(snax_run *run)
{
    const snax_request *request = run->request;
    const snax_route *route = &run->project.route;
    if (!route->commit || route->at_tip || request->publish != SNAX_PUBLISH_UNLESS_BEHIND)
        return;
    const char *built =
        snax_history_last_commit(run->arena, &run->store, route->branch, route->current, request->target);
    if (built && snax_refs_precedes(request->root, route->commit, built))
        snax_mode_move_aside(&run->mode);
}

static int find_base(snax_run *run, snax_error *error)
{
    const snax_request *request = run->request;
    if (!request->base || (run->base = snax_refs_resolve(run->arena, request->root, request->base)))
        return 0;
    return snax_error_set(
        error, "not-found",
        "--base \"%s\" is no commit of %s; check its spelling, and that a shallow clone has fetched it", request->base,
        request->root);
}

static void set_limits(snax_run *run)
{
    enum { USUAL_BATCH = 1 << 17 };
    const snax_request *request = run->request;
    const char *asked = snax_request_getenv(request, "SNAX_BATCH");
    long long batch = asked ? snax_parse_number(asked) : 0;
    run->batch = batch > 0 && batch < USUAL_BATCH ? (size_t)batch : USUAL_BATCH;
    snax_executor *executor = run->session->executor;
    executor->set_limits(executor, &(snax_executor_limits){
                                       request->jobs ? request->jobs : snax_core_count(),
                                       request->memory ? request->memory : snax_usage_default_limit(), run->scratch});
}

static int open_snapshots(snax_run *run, snax_error *error)
{
    snax_error notice;
    if (!snax_mode_takes_snapshot(&run->mode, run->request) && !run->request->preview)
        return 0;
    if (snax_snapshots_open(&run->snapshots, run->request->state, SNAX_SQL_WRITE, &notice, error) < 0)
        return -1;
    if (*notice.code)
        snax_session_notice(run->session, "%s", notice.message);
    return 0;
}

int snax_setup_open(snax_run *run, snax_locked_state *state, snax_error *error)
{
    snax_executor *executor = run->session->executor;
    *state = (snax_locked_state){.path = run->request->state, .lock = -1};
    run->dirty = snax_dirty_new();
    executor->warm_up(executor, &run->request->plugins); /* it loads while we open things */
    /* The lock comes first, so that a branch name means what it does when the run really starts. */
    if (lock_state(state, run, error) < 0 || open_databases(run, state->path, error) < 0)
        return -1;
    run->session->cache = run->cache;
    run->session->scratch = run->scratch;
    int rc = open_project(run, error);
    run->session->cache = NULL;
    move_aside_if_behind(run);
    if (rc < 0 || find_base(run, error) < 0 || open_snapshots(run, error) < 0)
        return -1;
    set_limits(run);
    snax_inputs_open(run);
    if (state->follows_kill)
        snax_cache_take_stock(run->cache);
    return open_shared_cache(run, error);
}

int snax_setup_open_base(snax_run *base, snax_run *run, snax_error *error)
{
    base->store = run->store;
    base->session->cache = base->cache = run->cache;
    base->shared = run->shared;
    base->snapshots = run->request->preview ? run->snapshots : NULL;
    base->session->scratch = base->scratch = snax_path_join(base->arena, run->scratch, "base");
    base->dirty = snax_dirty_new();
    int rc = snax_make_folders(base->scratch) < 0 ? snax_error_from_errno(error, "cannot make %s", base->scratch)
                                                  : snax_project_open(&base->project, base->session, error);
    base->session->cache = NULL;
    set_limits(run);
    base->batch = run->batch;
    if (rc == 0)
        snax_inputs_open(base);
    return rc;
}

static snax_applicant applicant_of(snax_run *run)
{
    const snax_request *request = run->request;
    const snax_project *project = &run->project;
    const char *branch = project->route.branch && !project->route.current ? project->route.branch : "";
    return (snax_applicant){{request->root, snax_project_relative(request, project->out),
                             snax_project_relative(request, project->graph_path), project->graph.source, branch,
                             snax_lineage_of(run->arena, project->tree)},
                            project->tree,
                            &project->graph};
}

static int choose_output_kind(const snax_output_kind **out, snax_run *run, snax_error *error)
{
    const char *preview = run->request->preview;
    *out = run->mode.kind == SNAX_RUN_DRY ? &snax_dry_run : &snax_real_folder;
    if (*out == &snax_real_folder || !preview)
        return 0;
    if (snax_path_below(preview, run->project.out) || snax_path_below(run->project.out, preview) ||
        snax_path_below(preview, run->request->state))
        return snax_error_set(error, "usage",
                              "%s overlaps the output or state folder; give --preview a folder of its own", preview);
    json_object_set_new(run->session->result, "preview", snax_json_path(preview));
    *out = &snax_preview;
    return 0;
}

int snax_setup_open_output(snax_run *run, snax_buffer *changes, snax_error *error)
{
    snax_output output = {
        .path = run->project.out,
        .saved = snax_arena_format(run->arena, "%s/saved/run-%lld", run->request->state, (long long)run->number),
        .preview = run->request->preview,
        .is_imagined = run->base != NULL,
        .applicant = applicant_of(run),
        .store = &run->store,
        .monitor = &run->session->monitor,
        .changes = changes};
    if (choose_output_kind(&output.kind, run, error) < 0)
        return -1;
    run->output = snax_arena_copy(run->arena, &output, sizeof output);
    snax_arena scratch = {0};
    snax_claimed_files found;
    int rc = snax_output_open(&found, &scratch, run->output, error);
    snax_snapshot_begin(run);
    snax_dirty_adopted(run, &found);
    snax_arena_free(&scratch);
    return rc < 0 ? rc : snax_output_tidy(run->output, false, error);
}

static void close_own(snax_run *run)
{
    snax_output_close(run->output);
    snax_inputs_close(run);
    snax_dirty_free(run->dirty);
    snax_project_close(&run->project);
}

void snax_setup_close_base(snax_run *base, snax_run *run)
{
    close_own(base);
    if (run->request->preview)
        run->snapshots = base->snapshots; /* which may have been started anew */
}

void snax_setup_close(snax_run *run, const snax_locked_state *state)
{
    snax_shared_close(run->shared);
    close_own(run);
    snax_snapshots_close(run->snapshots);
    snax_cache_close(run->cache);
    snax_store_close(&run->store);
    if (state->all_scratch)
        snax_remove_tree(state->all_scratch);
    if (state->is_temporary)
        snax_remove_tree(state->path);
    if (state->lock >= 0)
        close(state->lock);
}
