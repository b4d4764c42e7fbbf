/* Pulling from a daemon, by the routes of snaxd/server/http/delivery/pulling.c. */
#include "pull/source/reply.h"
#include "pull/source/request.h"

#include "lib/os/program.h"
#include "lib/remote/url.h"
#include "lib/snapshot/chunks.h"
#include "lib/snapshot/file_tree.h"
#include "lib/snapshot/packing.h"
#include "lib/snapshot/store.h"
#include "lib/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    SILENCE_SECONDS = 45 /* three heartbeats */,
    LONGEST_PAUSE_MS = 500,
    LIST_PAUSE_MS = 10,
    LONGEST_RUN = 64 << 20
};

/* Succeeds with status 200 or 202. */
static int ask(pull_request *request, pull_line *line, snax_error *error)
{
    if (pull_request_send(request, line, error) < 0)
        return -1;
    if (request->status == 200 || request->status == 202)
        return 0;
    snax_arena scratch = {0};
    const char *name = line->source->name;
    const char *code = pull_reply_member(&scratch, snax_buffer_text(&line->body), "code");
    const char *message = pull_reply_member(&scratch, snax_buffer_text(&line->body), "message");
    if (request->status == 401)
        snax_error_set(error, "unauthorized", "%s does not take that token; ask for the link that `snax links` prints",
                       name);
    else if (code && message)
        snax_error_set(error, code, "%s: %s", name, message);
    else
        snax_error_set(error, "network", "%s answered with HTTP status %ld, as no daemon does; check the address", name,
                       request->status);
    snax_arena_free(&scratch);
    return -1;
}

static int find(snax_snapshot *out, snax_arena *arena, pull_line *line, const snax_which *which, snax_error *error)
{
    pull_request request = {.name = snax_arena_format(arena, "api/v1/pull/snapshot?at=%s&branch=%s&target=%s",
                                                      snax_url_encode(arena, which->at ? which->at : ""),
                                                      snax_url_encode(arena, which->branch ? which->branch : ""),
                                                      snax_url_encode(arena, which->target ? which->target : "")),
                            .most = snax_packed_bound(SNAX_MAX_SNAPSHOT_BYTES)};
    if (ask(&request, line, error) < 0 || pull_line_unpack(line, SNAX_MAX_SNAPSHOT_BYTES, error) < 0)
        return -1;
    snax_bytes bytes = {snax_arena_copy(arena, snax_buffer_text(&line->unpacked), line->unpacked.len),
                        line->unpacked.len};
    return snax_snapshot_get(out, arena, bytes, line->source->name, error);
}

static int await_run(const char *run, snax_arena *arena, pull_line *line, snax_error *error)
{
    const char *name = snax_arena_format(arena, "api/v1/builds/%s?brief=1", snax_url_encode(arena, run));
    for (uint64_t pause = 20;; pause = pause < LONGEST_PAUSE_MS ? pause + 20 : pause) {
        snax_sleep_ms(pause);
        if (ask(&(pull_request){.name = name, .most = LONGEST_RUN}, line, error) < 0)
            return -1;
        const char *status = pull_reply_member(arena, snax_buffer_text(&line->body), "status");
        if (!status || (strcmp(status, "queued") != 0 && strcmp(status, "running") != 0))
            return 0;
    }
}

static int build_aside(snax_snapshot *out, snax_arena *arena, pull_line *line, const snax_which *which,
                       snax_error *error)
{
    snax_buffer body = {0};
    snax_buffer_add_text(&body, "{\"publish\": false, \"commit\": ");
    snax_text_add_json(&body, which->at);
    snax_buffer_add_text(&body, ", \"target\": ");
    snax_text_add_json(&body, which->target);
    snax_buffer_add_text(&body, "}");
    pull_request request = {"api/v1/builds", snax_buffer_bytes(&body), "application/json", .most = PULL_LONGEST_EXCUSE};
    int rc = ask(&request, line, error);
    snax_buffer_free(&body);
    if (rc < 0 && snax_error_is(error, "forbidden"))
        return snax_error_set(error, "no-snapshot",
                              "%s has no snapshot of the commit %s, and the read-only token cannot have one built; "
                              "pull with the token that may build, or ask for a tag",
                              line->source->name, which->at);
    if (rc < 0)
        return -1;
    const char *run = pull_reply_member(arena, snax_buffer_text(&line->body), "run");
    if (!run)
        return pull_report_damage(line->source, NULL, error);
    line->source->on_notice(
        snax_arena_format(arena, "%s has no snapshot yet; waiting for run %s to build it", which->at, run));
    if (await_run(run, arena, line, error) < 0)
        return -1;
    const char *why = pull_reply_member(arena, snax_buffer_text(&line->body), "message");
    rc = find(out, arena, line, which, error);
    if (rc < 0 && snax_error_is(error, "no-snapshot"))
        snax_error_set(error, "no-snapshot", "run %s did not finish building %s: %s", run, which->at,
                       why ? why : "it was cancelled; pull again");
    return rc;
}

static int resolve(snax_snapshot *out, snax_arena *arena, pull_line *line, const snax_which *which, snax_error *error)
{
    if (find(out, arena, line, which, error) == 0)
        return 0;
    return which->at && snax_error_is(error, "no-snapshot") ? build_aside(out, arena, line, which, error) : -1;
}

/* Asks for the objects from this one on, and leaves what came of them in line->unpacked. */
static int request_objects(pull_line *line, const pull_wanted *wanted, size_t first, snax_error *error)
{
    snax_buffer body = {0};
    size_t most = wanted->are_nodes ? SNAX_MAX_TREE_NODE + 2 * SNAX_BATCH_BYTES : 0;
    for (const pull_object *object = wanted->objects + first; object < wanted->objects + wanted->count; object++) {
        if (wanted->are_nodes)
            snax_put_hash(&body, &object->hash);
        else
            snax_range_put(&body, &object->range);
        most += object->range.size;
    }
    /* Whole frames of an answer that was cut are used, if they hold the first object. */
    size_t frames = (wanted->objects[first].range.size + SNAX_PACKED_FRAME - 1) / SNAX_PACKED_FRAME;
    pull_request request = {wanted->are_nodes ? "api/v1/pull/nodes" : "api/v1/pull/contents", snax_buffer_bytes(&body),
                            .most = snax_packed_bound(most),
                            .enough = wanted->are_nodes ? 0 : snax_packed_bound(frames * SNAX_PACKED_FRAME)};
    int rc = ask(&request, line, error);
    snax_buffer_free(&body);
    return rc < 0 || (pull_line_unpack(line, most, error) < 0 && !request.was_cut) ? -1 : 0;
}

static int fetch(pull_line *line, const pull_wanted *wanted, snax_error *error)
{
    for (size_t next = 0; next < wanted->count;) {
        size_t first = next;
        if (request_objects(line, wanted, first, error) < 0)
            return -1;
        snax_reader reader = {.rest = snax_buffer_bytes(&line->unpacked)};
        for (; next < wanted->count; next++) {
            snax_bytes bytes =
                wanted->are_nodes ? snax_get_bytes(&reader) : snax_get_raw(&reader, wanted->objects[next].range.size);
            if (reader.broken)
                break;
            if (wanted->on_object(wanted->context, next, bytes, error) < 0)
                return -1;
        }
        if (next == first)
            return pull_report_damage(line->source, NULL, error);
    }
    return 0;
}

static int list_chunks(pull_line *line, const snax_content *file, snax_error *error)
{
    size_t most = snax_chunks_longest_list(file->size);
    char *name = snax_format("api/v1/pull/chunks?sha256=%s", snax_hash_hex(&file->hash).text);
    pull_request request = {.name = name, .most = snax_packed_bound(most)};
    /* The daemon lists tens of megabytes at each request, or while another client's is under way. */
    uint64_t deadline = snax_clock_ms() + (uint64_t)line->source->endpoint.timeout * 1000 * (2 + (file->size >> 26));
    int rc;
    for (uint64_t asked = snax_clock_ms();
         (rc = ask(&request, line, error)) == 0 && request.status == 202 && asked < deadline; asked = snax_clock_ms())
        if (snax_clock_ms() < asked + LIST_PAUSE_MS)
            snax_sleep_ms(LIST_PAUSE_MS);
    free(name);
    if (rc == 0 && request.status == 202)
        return snax_error_set(error, "network", "%s takes too long over a large file; pull again", line->source->name);
    return rc < 0 ? -1 : pull_line_unpack(line, most, error);
}

typedef struct {
    bool (*on_news)(void *context);
    void *context;
} listener;

/* Events and heartbeats alike are a reason to look, as a tag moves without a run. */
static bool on_stream_data(void *context, long status, snax_bytes data)
{
    (void)data;
    const listener *self = context;
    return status == 200 && self->on_news(self->context);
}

static void listen_to(pull_source *source, bool (*on_news)(void *context), void *context)
{
    snax_fetcher *fetcher = snax_fetcher_new();
    char *url = snax_format("%s/api/v1/pull/events", source->endpoint.base);
    snax_fetch(fetcher, &(snax_fetch_request){.url = url,
                                              .header = source->endpoint.header,
                                              .timeout = SILENCE_SECONDS,
                                              .on_data = on_stream_data,
                                              .context = &(listener){on_news, context}});
    free(url);
    snax_fetcher_free(fetcher);
}

const pull_source_kind pull_from_daemon = {resolve, fetch, list_chunks, listen_to, true, SNAX_BATCH_ITEMS};
