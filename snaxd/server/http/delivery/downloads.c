/* /api/v1/archive. A reader finds the files, so that a wrong path gets an error; a producer then sends them. */
#include "server/http/routes.h"

#include "commands/delivery/archive.h"
#include "lib/path.h"
#include "server/http/delivery/producers.h"
#include "server/http/delivery/side_builds.h"
#include "server/http/delivery/which.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    snax_arena arena;
    snax_snapshots *snapshots; /* as they were when it began */
    snax_snapshot_files files;
    int64_t time;
} download;

static int produce(void *context, snax_zip_sink sink, snax_error *error)
{
    download *self = context;
    snax_zip *zip = snax_zip_new(sink, SNAX_ZIP_QUICK, self->time);
    int rc = snax_archive_write(zip, self->snapshots, &self->files, error);
    snax_zip_free(zip);
    return rc;
}

static void release(void *context)
{
    download *self = context;
    snax_snapshots_close(self->snapshots);
    snax_arena_free(&self->arena);
    free(self);
}

/* Such as crate-run-12.zip for one path, or game-mobile-v1.0.zip. */
static const char *name_of(snax_exchange *exchange, const download *self, const snax_snapshot *snapshot)
{
    snax_arena *arena = &exchange->arena;
    snax_strings paths = snax_exchange_parameters(exchange, "path");
    const char *path = paths.count == 1 ? snax_path_clean(arena, paths.items[0]) : "";
    const char *what = snax_path_name(*path ? path : exchange->http->project->root);
    const char *at = snax_exchange_parameter(exchange, "at");
    const char *when = snax_arena_format(arena, "run-%lld", (long long)snapshot->run);
    snax_tags tags = snax_tags_list(arena, self->snapshots);
    SNAX_EACH (tag, tags)
        if (at && strcmp(tag->name, at) == 0)
            when = at;
    char *name = snax_arena_format(arena, "%s%s%s-%s.zip",
                                   snax_snapshot_files_find(&self->files, path) ? snax_path_stem(arena, what) : what,
                                   snapshot->target ? "-" : "", snapshot->target ? snapshot->target : "", when);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '-';
    return name;
}

int snax_api_get_archive(snax_exchange *exchange, snax_store *store, snax_error *error)
{
    (void)store;
    download *self = snax_alloc(sizeof *self);
    snax_snapshot_row row;
    if (snax_snapshots_open(&self->snapshots, exchange->http->project->state, SNAX_SQL_READ, NULL, error) < 0 ||
        snax_exchange_snapshot(&row, exchange, self->snapshots, snax_exchange_parameter(exchange, "at"), true, error) <
            0 ||
        snax_exchange_files(&self->files, &self->arena, exchange, self->snapshots, &row.snapshot, error) < 0) {
        release(self);
        return snax_side_builds_ask(exchange, &row, error);
    }
    self->time = row.snapshot.started;
    const char *name = name_of(exchange, self, &row.snapshot);
    if (snax_reply_produced(exchange, "application/zip", (snax_producer){produce, release, self}, error) < 0)
        return -1;
    snax_reply_attachment(exchange, name);
    snax_reply_header(exchange, "Snax-Run", snax_arena_format(&exchange->arena, "%lld", (long long)row.snapshot.run));
    return 0;
}
