/* `build`, from taking the state's lock to the report. A dry run is the same, in a transaction that is never
 * committed and with an output folder that only pretends; a shard is that with no output folder at all. */
#include "engine/view.h"

#include "base/files.h"
#include "base/parallel.h"
#include "base/path.h"
#include "engine/limit.h"
#include "engine/report.h"
#include "engine/shard.h"
#include "store/numbers.h"
#include "store/state.h"
#include "worker/usage.h"

#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ROUNDS = 5 }; /* of making lost content again */

typedef struct {
    snax_run run;
    snax_run_row row;
    uint64_t began;
    const char *state; /* the request's, or a shard's temporary one */
    int lock;
    const char *all_scratch;
    bool follows_kill;
    snax_problems problems; /* of this run alone */
} build;

int snax_run_commit(snax_run *run, snax_error *error)
{
    snax_error lesser;
    run->last_commit = uv_hrtime();
    snax_cache_commit(run->cache, &lesser); /* a cache that fails only misses; it is reported at the end */
    return run->rehearsal ? snax_store_check(&run->store, error) : snax_store_commit(&run->store, error);
}

static int lock_state(build *self, snax_error *error)
{
    snax_run *run = &self->run;
    const char *state = run->request->state;
    if (snax_state_open_lock(&self->lock, state, "snax.lock", error) < 0)
        return -1;
    /* A shard keeps nothing that others need, so several on one machine do not wait for each other. */
    if (run->request->shard && flock(self->lock, LOCK_EX | LOCK_NB) < 0)
        self->state = state = snax_arena_format(run->arena, "%s/shard-%d", state, getpid());
    else if (snax_monitor_lock(&run->session->monitor, self->lock, LOCK_EX, state) < 0)
        return snax_error_from_errno(error, "cannot lock the state folder %s", state);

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
    if (snax_store_open(&run->store, state, true, &notices[0], error) < 0 ||
        snax_cache_open(&run->cache, state, &notices[1], error) < 0)
        return -1;
    for (size_t i = 0; i < SNAX_COUNT(notices); i++)
        if (*notices[i].code)
            snax_session_notice(run->session, "%s", notices[i].message);
    return 0;
}

static void begin_history(build *self, const char *out)
{
    snax_run *run = &self->run;
    const snax_request *request = run->request;
    const snax_commit *commit = run->project.snapshot ? snax_snapshot_commit(run->project.snapshot) : NULL;
    if (commit) {
        self->row.commit = commit->id;
        self->row.author = commit->author;
        self->row.subject = commit->subject;
    }
    run->number = request->number;
    if (!run->number && !run->rehearsal)
        run->number = snax_number_take(request->state, snax_history_last_number(&run->store));
    self->row.number = run->number;
    self->row.branch = run->project.route.branch;
    self->row.named_out = (request->out && request->out != request->usual_out) || !*out ||
                          (self->row.branch && !run->project.route.current);
    self->row.out = out;
    snax_store_choose_folder(&run->store, out, true);
    snax_history_begin(&run->store, &self->row);
}

static const char *get_variable(const void *request, const char *name)
{
    return snax_request_getenv(request, name);
}

static int open_shared_cache(snax_run *run, snax_error *error)
{
    const snax_request *request = run->request;
    snax_shared_options options = {request->cache,
                                   request->cache_write && !request->dry_run,
                                   {get_variable, request},
                                   snax_cache_objects(run->cache),
                                   run->scratch};
    return request->cache ? snax_shared_open(&run->shared, run->session->loop, &options, error) : 0;
}

static int prepare(build *self, snax_error *error)
{
    snax_run *run = &self->run;
    const snax_request *request = run->request;
    snax_pool_warm_up(run->session->pool, &request->plugins); /* it loads while we open things */
    /* The lock comes first, so that a branch name means what it does when the run really starts. */
    if (lock_state(self, error) < 0 || open_databases(run, self->state, error) < 0 ||
        snax_project_open(&run->project, run->session, error) < 0)
        return -1;
    snax_pool_set_limits(run->session->pool,
                         &(snax_pool_limits){request->jobs ? request->jobs : snax_core_count(),
                                             request->memory ? request->memory : snax_usage_default_limit(),
                                             run->scratch});
    run->view = snax_view_new(run);
    if (self->follows_kill)
        snax_cache_take_stock(run->cache);

    if (open_shared_cache(run, error) < 0)
        return -1;

    /* A shard starts from nothing, under a name that no output folder can have. */
    begin_history(self, request->shard ? "/" : snax_project_relative(request, run->project.out));
    if (request->shard)
        return snax_shard_choose(run, error);
    if (request->announce && self->row.commit)
        snax_session_emit(run->session,
                          json_pack("{sssssoso}", "event", "commit", "commit", self->row.commit, "author",
                                    snax_json_text(self->row.author), "subject", snax_json_text(self->row.subject)));
    run->folder.path = run->project.out;
    run->folder.saved = snax_arena_format(run->arena, "%s/saved/run-%lld", request->state, (long long)run->number);
    if (snax_output_folder_open(&run->folder, error) < 0 || snax_limit_run(run, error) < 0)
        return -1;
    return snax_run_commit(run, error);
}

static void add_failure(build *self, const char *source, const char *code, const char *message)
{
    snax_arena *arena = self->run.arena;
    SNAX_PUSH(arena, self->problems,
              (snax_problem){SNAX_FAILURE, source, "", snax_arena_strdup(arena, code),
                             snax_arena_strdup(arena, message), NULL});
}

static int catch_up(snax_run *run, snax_error *error)
{
    bool again = true;
    for (int round = 0; round < MAX_ROUNDS && again; round++) {
        if (snax_traverse(run, error) < 0)
            return -1;
        if (snax_session_is_cancelled(run->session))
            break;
        if (snax_settle(&again, run, error) < 0)
            return -1;
    }
    return 0;
}

static void fail_unfinished(build *self)
{
    snax_run *run = &self->run;
    snax_unit_ids unfinished = snax_units_owing(run->arena, &run->store, SNAX_OWED_CHECK, NULL, run->only_due);
    SNAX_EACH (id, unfinished) {
        snax_unit unit;
        snax_unit_get(&unit, run->arena, &run->store, *id);
        add_failure(self, snax_unit_label(run->arena, &run->project.graph, &unit), "changing",
                    "it, or its copy in the cache, kept changing during the build; build again once it is saved");
    }
}

static int audit(snax_run *run, snax_error *error)
{
    snax_sentry *sentry = run->session->sentries ? snax_sentries_get(run->session->sentries, run->folder.path) : NULL;
    snax_output_folder_audit(&run->folder, sentry ? snax_sentry_suspects(sentry, &run->session->monitor) : NULL);
    if (snax_run_commit(run, error) < 0)
        return -1;
    if (sentry && !run->request->dry_run && !snax_session_is_cancelled(run->session))
        snax_sentry_vouch(sentry);
    return 0;
}

static int work(build *self, snax_error *error)
{
    snax_run *run = &self->run;
    if (snax_scan(run, error) < 0)
        return -1;
    if (snax_session_is_cancelled(run->session)) {
        snax_store_roll_back(&run->store); /* half a scan would vouch for folders that it has not seen */
        return 0;
    }
    if (run->request->shard)
        return snax_traverse(run, error);
    bool retrying = !run->only_due && !run->request->watched;
    run->retries_later = retrying;
    if (audit(run, error) < 0 || catch_up(run, error) < 0)
        return -1;
    /* Old trouble is tried again only now, so that a tool that hangs does not hold up what changed. */
    run->retries_later = false;
    if (retrying && !snax_session_is_cancelled(run->session) && snax_units_owe_retries(&run->store) &&
        catch_up(run, error) < 0)
        return -1;
    if (!snax_session_is_cancelled(run->session))
        fail_unfinished(self);
    return 0;
}

static void record_problems(build *self)
{
    snax_run *run = &self->run;
    snax_problems stale = {0};
    snax_strings paths = snax_claims_stale_paths(run->arena, &run->store);
    SNAX_EACH (path, paths)
        SNAX_PUSH(run->arena, stale, (snax_problem){SNAX_STALE, *path, "", "", "", NULL});
    SNAX_EACH (warning, run->folder.warnings)
        SNAX_PUSH(run->arena, self->problems, *warning);
    snax_strings troubles = run->shared ? snax_shared_warnings(run->arena, run->shared) : (snax_strings){0};
    SNAX_EACH (message, troubles)
        SNAX_PUSH(run->arena, self->problems, (snax_problem){SNAX_WARNING, "", "", "shared-cache", *message, NULL});
    snax_history_set_problems(&run->store, 0, SNAX_FROM_STALENESS, &stale);
    snax_history_set_problems(&run->store, 0, SNAX_FROM_RUN, &self->problems);
}

static void judge(build *self, bool cancelled)
{
    snax_run *run = &self->run;
    snax_problems problems = snax_history_problems(run->arena, &run->store);
    bool failed = false;
    self->row.failed = self->row.blocked = 0;
    SNAX_EACH (problem, problems) {
        self->row.failed += problem->kind == SNAX_FAILURE;
        self->row.blocked += problem->kind == SNAX_BLOCKED;
        failed = failed || problem->kind != SNAX_WARNING || run->request->strict;
    }
    self->row.status = failed ? "failed" : "ok";
    run->session->exit = failed ? SNAX_EXIT_FAILED : SNAX_EXIT_OK;
    if (cancelled) {
        self->row.status = "cancelled";
        run->session->exit = SNAX_EXIT_INTERRUPTED;
    }
}

static double seconds_since(uint64_t began)
{
    return round((double)(uv_hrtime() - began) / 1e5) / 1e4;
}

static int conclude(build *self, snax_error *error)
{
    snax_run *run = &self->run;
    snax_error lesser;
    record_problems(self);
    judge(self, snax_session_is_cancelled(run->session));
    snax_cache_trim(run->cache, run->request->cache_size ? run->request->cache_size : SNAX_DEFAULT_CACHE_SIZE);
    if (snax_cache_commit(run->cache, &lesser) < 0)
        snax_session_notice(run->session, "the cache could not be used: %s", lesser.message);
    self->row.ran = run->ran;
    self->row.cached = run->cached;
    self->row.seconds = seconds_since(self->began);
    snax_kind_counts unmatched = snax_base_unmatched(run->arena, &run->store);
    self->row.unmatched = snax_json_dump(run->arena, snax_report_unmatched(&unmatched));
    self->row.pending = snax_units_count_pending(&run->store);
    self->row.size_change = snax_history_end(&run->store, &self->row);
    if (run->request->watched && snax_history_drop_if_idle(&run->store)) {
        snax_number_give_back(run->request->state, self->row.number);
        self->row.number = 0;
    }
    if (run->request->shard) {
        self->row.out = NULL;
        self->row.pending = 0;
        json_object_set_new(run->session->result, "shard",
                            json_pack("{sisisI}", "index", run->request->shard, "count", run->request->shards,
                                      "sources", (json_int_t)run->paths.count));
    }
    snax_report_run(run->session->result, run->request, &run->store, &self->row);
    return snax_run_commit(run, error);
}

/* Nobody is waiting to read the error of a hook's or a daemon's build, so it goes into the history. */
static void record_false_start(build *self, const snax_error *error)
{
    snax_run *run = &self->run;
    snax_error later;
    bool unattended = run->request->number ? strcmp(run->request->origin, "cli") != 0
                                           : run->request->hook && !snax_error_is(error, "forbidden");
    if (!unattended || !run->cache)
        return;
    snax_store_roll_back(&run->store);
    add_failure(self, snax_error_is(error, "graph") ? SNAX_GRAPH_FILE : "", error->code, error->message);
    begin_history(self, "");
    /* The usual folder is now behind its branch, and says so until its next run. */
    snax_store usual = run->store;
    bool is_usual = !run->request->dry_run && (!run->request->routed || run->project.route.current);
    if (is_usual && snax_store_choose_usual_folder(run->arena, &usual, run->request->target))
        snax_history_set_problems(&usual, 0, SNAX_FROM_RUN, &self->problems);
    conclude(self, &later);
}

static void clean_up(build *self)
{
    snax_run *run = &self->run;
    snax_output_folder_close(&run->folder);
    snax_shared_close(run->shared);
    snax_view_free(run->view);
    snax_project_close(&run->project);
    snax_cache_close(run->cache);
    snax_store_close(&run->store);
    snax_map_free(&run->sights);
    snax_map_free(&run->seats);
    snax_buffer_free(&run->current);
    if (self->all_scratch)
        snax_remove_tree(self->all_scratch);
    if (self->state != run->request->state)
        snax_remove_tree(self->state);
    if (self->lock >= 0)
        close(self->lock);
}

int snax_command_build(snax_session *session, snax_error *error)
{
    const snax_request *request = session->request;
    build self = {
        .run = {.session = session,
                .request = request,
                .arena = &session->arena,
                .rehearsal = request->dry_run || request->shard},
        .row = {.target = request->target,
                .origin = request->origin,
                .revision = request->revision,
                .author = request->author,
                .subject = request->subject,
                .number = request->number,
                .full = request->full,
                .started = time(NULL)},
        .began = uv_hrtime(),
        .state = request->state,
        .lock = -1,
    };
    self.run.folder = (snax_output_folder){.store = &self.run.store,
                                           .monitor = &session->monitor,
                                           .rehearsal = request->dry_run,
                                           .fd = -1,
                                           .manifest.fd = -1};

    snax_error later;
    int rc = prepare(&self, error);
    if (rc == 0) {
        rc = work(&self, error);
        if (rc < 0)
            add_failure(&self, "", error->code, error->message);
        if (conclude(&self, rc < 0 ? &later : error) < 0)
            rc = -1;
    } else if (snax_session_is_cancelled(session)) {
        self.row.status = "cancelled";
        self.row.seconds = seconds_since(self.began);
        session->exit = SNAX_EXIT_INTERRUPTED;
        snax_report_run(session->result, request, NULL, &self.row);
        rc = 0;
    } else {
        record_false_start(&self, error);
    }
    clean_up(&self);
    return rc;
}
