/* `build`, from taking the state's lock to the report. Its stages are the folders here:
 *
 *   scan/     finds what differs from the baseline
 *   dirty/    marks the units that each difference reaches
 *   inputs/   says what a job's reads see now
 *   jobs/     checks the dirty units: walks their jobs forward, answering each from the past or by running it
 *   finish/   finds collisions, makes the output follow, judges budgets, takes a snapshot, and sums up the run */
#include "engine/build.h"

#include "engine/dirty/dirty.h"
#include "engine/finish/base.h"
#include "engine/finish/finish.h"
#include "engine/finish/review.h"
#include "engine/finish/summary.h"
#include "engine/jobs/scheduler.h"
#include "engine/scan/scan.h"
#include "engine/setup.h"
#include "publish/audit.h"
#include "store/state/edges.h"
#include "store/state/pending.h"
#include "store/state/snapshot_marks.h"

#include <limits.h>
#include <string.h>

enum {
    MAX_ROUNDS = 8,                   /* of checking and publishing; more are called for only if files keep changing */
    FILE_NODES = SNAX_OUTPUT_RANK - 1 /* as a last rank: Output nodes wait, so that packing holds up no other file */
};

typedef enum { CHECK, COLLIDE, PUBLISH, RETRY, DONE } step;

typedef struct {
    snax_run *run;
    snax_scheduler scheduler;
    snax_round round;
    int rounds;
    bool is_first;      /* no outputs have to stay whole, so they may come in batches */
    bool keeps_stale;   /* or has given them up already */
    snax_map postponed; /* paths whose content is lost, until it has been made again */
} build_loop;

static step begin_round(build_loop *self, int last_rank)
{
    self->round = (snax_round){.last_rank = last_rank};
    snax_map_free(&self->postponed);
    return CHECK;
}

static int check(step *next, build_loop *self, snax_error *error)
{
    snax_arena scratch = {0};
    snax_unit_ids ids = snax_dirty_next(&scratch, self->run, &self->round);
    int rc = snax_scheduler_check(&self->scheduler, ids, error);
    snax_arena_free(&scratch);
    if (!ids.count)
        *next = self->run->output ? COLLIDE : DONE;
    return rc;
}

static int collide(step *next, snax_run *run, snax_error *error)
{
    snax_session_enter(run->session, "publish");
    snax_find_collisions(run);
    if (snax_edges_exist(&run->store))
        snax_check_references(run);
    snax_check_mentions(run);
    *next = PUBLISH;
    return snax_run_commit(run, error);
}

static int publish(step *next, build_loop *self, snax_error *error)
{
    snax_run *run = self->run;
    bool lost;
    int64_t last = self->is_first ? snax_pending_end_of_batch(&run->store, run->mode.only_selected, run->batch) : 0;
    if (snax_publish_pending(&lost, &self->postponed, run, last ? last : INT64_MAX, error) < 0)
        return -1;
    if (lost || last) /* so publish the rest */
        return 0;
    bool has_more = snax_map_count(&self->postponed) ||
                    snax_units_dirty_nodes(run->arena, &run->store, run->mode.only_selected).count;
    *next = has_more && ++self->rounds < MAX_ROUNDS ? begin_round(self, INT_MAX) : RETRY;
    return 0;
}

/* Old trouble is tried again only at the end, so that a tool that hangs does not hold up what changed. */
static step retry(build_loop *self)
{
    if (self->scheduler.defers_retries && snax_dirty_retries(self->run))
        self->scheduler.defers_retries = false;
    else if (self->keeps_stale || !snax_base_drop_stale(self->run))
        return DONE;
    else
        self->keeps_stale = true;
    self->rounds = 0;
    return begin_round(self, FILE_NODES);
}

/*     .-.                          .-.
 *     v |                          v |
 *    CHECK ----> COLLIDE ----> PUBLISH ----> RETRY ----> DONE
 *     ^                           |            |
 *     '---------------------------'------------'  if units are dirty */
static int catch_up(snax_run *run, snax_error *error)
{
    build_loop self = {run, .scheduler = {run, .defers_retries = snax_mode_retries(&run->mode)},
                       .keeps_stale = snax_mode_keeps_stale(&run->mode)};
    /* A shard has only some of each group's members, so it checks only sources. */
    step next = begin_round(&self, run->output ? FILE_NODES : 0);
    int rc = 0;
    self.is_first = run->output && snax_publish_begin(run);
    while (next != DONE && rc == 0 && !snax_session_is_cancelled(run->session)) {
        if (next == CHECK)
            rc = check(&next, &self, error);
        else if (next == COLLIDE)
            rc = collide(&next, run, error);
        else if (next == PUBLISH)
            rc = publish(&next, &self, error);
        else
            next = retry(&self);
    }
    snax_publish_end(run);
    snax_scheduler_free(&self.scheduler);
    snax_map_free(&self.postponed);
    return rc;
}

/* Finds the outputs that were edited or removed behind SNAX's back, so that they are published again. */
static int audit(snax_run *run, bool reading, snax_error *error)
{
    snax_session *session = run->session;
    if (run->output->is_imagined)
        return 0;
    snax_output_watcher *watcher =
        session->watchers ? snax_output_watchers_get(session->watchers, run->output->path) : NULL;
    snax_audit(run->output, watcher, reading);
    if (snax_run_commit(run, error) < 0)
        return -1;
    if (watcher && run->mode.kind == SNAX_RUN_REAL && !snax_session_is_cancelled(session))
        snax_output_watcher_trust(watcher, &session->monitor);
    return 0;
}

static int build_share(snax_run *run, snax_error *error)
{
    if (catch_up(run, error) < 0)
        return -1;
    /* A gather would take the very results that this was to replace, so its caller must know. */
    const char *trouble = run->mode.trust == SNAX_TRUST_NOTHING ? snax_shared_transfer_trouble(run->shared) : NULL;
    return trouble ? snax_error_set(error, "shared-cache", "%s", trouble) : 0;
}

static int run_stages(snax_run *run, snax_summary *summary, snax_error *error)
{
    if (snax_scan(run, error) < 0)
        return -1;
    if (snax_session_is_cancelled(run->session)) {
        snax_store_roll_back(&run->store); /* half a scan would stamp folders that it has not seen */
        return 0;
    }
    if (!run->output)
        return build_share(run, error);
    if (audit(run, run->mode.trust == SNAX_TRUST_NOTHING, error) < 0 || catch_up(run, error) < 0)
        return -1;
    if (!snax_session_is_cancelled(run->session)) {
        snax_summary_add_unbuilt(summary);
        summary->row.budgets = snax_check_budgets(run);
        snax_summary_gather_snapshot(summary);
    }
    if (run->request->preview && !snax_session_is_cancelled(run->session) && snax_review_lay_out(summary, error) < 0)
        return -1;
    /* The new files need their watches, and looking at them is not to be left to the next commit, however small. */
    return run->session->watchers && run->output->written ? audit(run, false, error) : 0;
}

static void announce_commit(snax_run *run, const snax_run_row *row)
{
    if (run->request->announce && row->commit)
        snax_session_emit(run->session,
                          json_pack("{sssssosososb}", "event", "commit", "commit", row->commit, "author",
                                    snax_json_text(row->author), "subject", snax_json_text(row->subject), "branch",
                                    snax_json_text(row->branch), "on_the_side", row->on_the_side));
}

static int begin(snax_run *run, snax_summary *summary, snax_buffer *changes, snax_error *error)
{
    if (run->mode.kind == SNAX_RUN_SHARD) {
        snax_summary_begin(summary, "/"); /* it starts from nothing, under a name that no output folder can have */
        return snax_limit_to_shard(run, error);
    }
    snax_summary_begin(summary, snax_project_relative(run->request, run->project.out));
    if (run->request->preview && !run->base)
        snax_snapshot_marks_base(&run->before, &run->store);
    announce_commit(run, &summary->row);
    if (snax_setup_open_output(run, changes, error) < 0 || snax_limit_run(run, error) < 0)
        return -1;
    return snax_run_commit(run, error);
}

static int build_base(snax_run *run, snax_error *error)
{
    snax_base base;
    snax_buffer changes = {0};
    snax_base_begin(&base, run);
    snax_summary summary = snax_summary_of(&base.run);
    int rc = snax_setup_open_base(&base.run, run, error);
    if (rc == 0 && (begin(&base.run, &summary, &changes, error) < 0 || run_stages(&base.run, &summary, error) < 0 ||
                    snax_summary_close(&summary, error) < 0))
        rc = -1;
    if (rc == 0 && run->request->preview)
        rc = snax_summary_need_snapshot(&summary, error);
    run->before = summary.snapshot.root;
    snax_setup_close_base(&base.run, run);
    snax_buffer_free(&changes);
    return snax_base_end(&base, run, rc, error);
}

static int build(snax_session *session, snax_buffer *changes, snax_error *error)
{
    snax_run run = {session, session->request, &session->arena, .mode = snax_mode_of(session->request)};
    snax_summary summary = snax_summary_of(&run);
    snax_locked_state state;
    snax_error later;
    int rc = snax_setup_open(&run, &state, error);
    if (rc == 0 && run.base)
        rc = build_base(&run, error);
    if (rc == 0)
        rc = begin(&run, &summary, changes, error);
    if (rc == 0) {
        rc = run_stages(&run, &summary, error);
        if (rc < 0)
            snax_summary_add_failure(&summary, "", error->code, error->message);
        if (snax_summary_close(&summary, rc < 0 ? &later : error) < 0)
            rc = -1;
        snax_base_judge_news(session->result);
    } else if (snax_session_is_cancelled(session)) {
        snax_summary_cancelled_start(&summary);
        rc = 0;
    } else {
        snax_summary_failed_start(&summary, error);
        announce_commit(&run, &summary.row);
    }
    snax_setup_close(&run, &state);
    return rc;
}

int snax_command_build(snax_session *session, snax_error *error)
{
    snax_buffer changes = {0};
    int rc = build(session, &changes, error);
    if (rc < 0 && snax_error_is(error, "corrupt")) {
        /* Damage that showed only midway. Closing the file has set it aside. */
        snax_session_notice(session, "the database was damaged, so it was set aside as %s/%s%s and started anew",
                            session->request->state,
                            strstr(error->message, SNAX_SNAPSHOTS_FILE) ? SNAX_SNAPSHOTS_FILE : SNAX_STORE_FILE,
                            SNAX_SET_ASIDE);
        rc = build(session, &changes, error);
    }
    snax_buffer_free(&changes);
    return rc;
}
