#include "engine/inputs/sources.h"

#include "engine/dirty/baseline.h"
#include "engine/inputs/hashing.h"
#include "engine/inputs/state.h"
#include "lib/os/cgroup.h"
#include "lib/path.h"
#include "publish/early.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef SNAX_ARRAY(snax_source *) source_list;

struct snax_source_table {
    snax_run *run;
    snax_source_tree *tree;
    snax_arena arena;
    snax_map project_files;
    snax_source_tree *checkout, *head; /* opened only if a tool reads the work tree */
    size_t count;
    snax_hashing hashing;
    size_t hashed;      /* in this run */
    source_list wanted; /* for the next fetch */

    uv_work_t fetch; /* the rest describes the one under way */
    source_list fetching;
    snax_wanted *places;
    snax_buffer saying;

    snax_buffer said; /* by git, in the last fetch */
};

static snax_hashing_done on_hashed;

snax_source_table *snax_source_table_new(snax_run *run)
{
    snax_source_table *table = snax_alloc(sizeof *table);
    table->run = run;
    table->tree = run->project.tree;
    table->hashing = (snax_hashing){run->session, table->tree, on_hashed, table, .cores = snax_core_count()};
    return table;
}

void snax_source_table_free(snax_source_table *table)
{
    snax_map_free(&table->project_files);
    snax_source_tree_free(table->checkout);
    snax_source_tree_free(table->head);
    snax_buffer_free(&table->said);
    free(table->hashing.waiting.items);
    snax_arena_free(&table->arena);
    free(table);
}

bool snax_sources_are_many(const snax_run *run)
{
    return run->inputs->sources->count >= run->batch;
}

void snax_sources_empty(snax_run *run)
{
    snax_source_table *table = run->inputs->sources;
    snax_early_stop(run->early);
    snax_source_tree_forget(table->tree);
    snax_map_free(&table->project_files);
    snax_arena_free(&table->arena);
    table->wanted = (source_list){0};
    table->count = 0;
}

static snax_source *new_source(snax_source_table *table, snax_place place, const snax_error *error)
{
    snax_source *source = snax_arena_alloc(&table->arena, sizeof *source);
    table->count++;
    source->place = place;
    source->place.path = snax_arena_strdup(&table->arena, place.path);
    source->error = error ? snax_error_keep(&table->arena, error) : NULL;
    return source;
}

/* A limited scan has not compared most paths, and a folder on disk may have changed since any scan. */
static void compare_with_baseline(snax_source_table *table, const char *path, const snax_entry *file)
{
    snax_run *run = table->run;
    if (!run->mode.limited && snax_source_tree_commit(table->tree))
        return;
    snax_arena scratch = {0};
    const char *dir = snax_path_folder(&scratch, path);
    snax_listing *listing = NULL;
    snax_error unused;
    snax_baseline_entry old;
    snax_source_tree_folder(&listing, table->tree, dir, &unused);
    if (!listing || !listing->scanned) {
        bool known =
            snax_baseline_find(&old, &scratch, &run->store, dir, snax_path_name(path)) && old.kind != SNAX_ENTRY_FOLDER;
        if (file ? !known || !snax_baseline_matches_entry(&old, file) : known)
            snax_dirty_invalidate(run, path);
    }
    snax_arena_free(&scratch);
}

static snax_source *find(snax_source_table *table, const char *path, int links_left);

static snax_source *follow(snax_source_table *table, snax_place link, int links_left)
{
    snax_error error;
    const char *path;
    snax_source *found = NULL;
    if (snax_source_tree_follow(&path, &table->arena, table->tree, &link, &error) == 0 && links_left > 0)
        found = find(table, path, links_left - 1);
    return found ? found : new_source(table, link, &error);
}

static snax_source *find(snax_source_table *table, const char *path, int links_left)
{
    snax_place place = {.path = path};
    snax_error error;
    if (snax_source_tree_find(&place.entry, table->tree, path, &error) < 0)
        return new_source(table, place, &error);
    snax_entry *file = place.entry && place.entry->kind != SNAX_ENTRY_FOLDER ? place.entry : NULL;
    if (!file || !file->source)
        compare_with_baseline(table, path, file);
    if (!file)
        return NULL;
    if (!file->source)
        file->source =
            file->kind == SNAX_ENTRY_LINK ? follow(table, place, links_left) : new_source(table, place, NULL);
    return file->source->gone ? NULL : file->source;
}

snax_source *snax_sources_find(snax_run *run, const char *path)
{
    return find(run->inputs->sources, path, SNAX_MAX_LINKS);
}

snax_source *snax_sources_origin(snax_run *run, const char *via)
{
    snax_source *source = via ? snax_sources_find(run, via) : NULL;
    return source && !source->error ? source : NULL;
}

snax_source *snax_sources_find_in_project(snax_run *run, const char *path)
{
    snax_source_table *table = run->inputs->sources;
    snax_source *source = snax_map_get(&table->project_files, path);
    if (!source) {
        snax_place place;
        snax_error error;
        int rc = snax_source_tree_find_in_project(&place, table->tree, path, &error);
        if (place.entry) /* a tool is staged as an executable, whatever its mode */
            place.entry->executable = false;
        source = new_source(table, place, rc < 0 ? &error : NULL);
        source->gone = rc == 0 && !place.entry;
        snax_map_put(&table->project_files, path, source);
    }
    return source->gone ? NULL : source;
}

snax_source *snax_sources_find_read(snax_run *run, const snax_read *read)
{
    if (!snax_path_is_clean(read->name))
        return NULL;
    if (read->kind != SNAX_READ_TOOL)
        return snax_sources_find(run, read->name);
    snax_arena scratch = {0};
    snax_source *near =
        snax_sources_find_in_project(run, snax_path_join(&scratch, run->project.scope.source, read->name));
    snax_arena_free(&scratch);
    return near ? near : snax_sources_find_in_project(run, read->name);
}

snax_identity snax_sources_identity(const snax_run *run, const snax_source *source, const snax_content *content)
{
    snax_error unused;
    snax_identity identity = {*content, source->identified && source->identity.lfs};
    if (!source->identified) /* only trying tells whether it is a pointer */
        identity.lfs = snax_source_tree_copy(run->project.tree, &source->place, &identity, -1, &unused) < 0;
    return identity;
}

int snax_sources_copy(const snax_run *run, const snax_source *source, const snax_content *content, int fd,
                      snax_error *error)
{
    const snax_source_tree *tree = run->project.tree;
    if (snax_source_tree_copy(tree, &source->place, &(snax_identity){*content, false}, fd, error) == 0)
        return 0;
    if (!snax_error_is(error, "changed"))
        return -1;
    /* It may be a pointer, of which the file now has the few bytes. */
    if (fd >= 0 && (ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0))
        return snax_error_from_errno(error, "cannot write a copy of %s", source->place.path);
    return snax_source_tree_copy(tree, &source->place, &(snax_identity){*content, true}, fd, error);
}

static snax_source_tree *open_other(const snax_source_table *table, const char *revision)
{
    snax_source_tree *other;
    snax_error unused;
    snax_source_tree_open(&other, table->run->request->root, revision, table->run->session->monitor.cancelled, &unused);
    return other;
}

bool snax_sources_has_work_tree(snax_run *run)
{
    snax_source_table *table = run->inputs->sources;
    if (!table->checkout)
        table->checkout = open_other(table, NULL);
    return !table->checkout || !snax_source_tree_commit(table->checkout);
}

snax_source_tree *snax_sources_other_head(snax_run *run)
{
    snax_source_table *table = run->inputs->sources;
    if (!table->head)
        table->head = open_other(table, "HEAD");
    bool differs =
        table->head && strcmp(snax_source_tree_commit(table->head)->id, snax_source_tree_commit(table->tree)->id) != 0;
    return differs ? table->head : NULL;
}

static void wake_waiters(snax_source *source)
{
    snax_waker *waiters = source->waiters.items;
    size_t count = source->waiters.count;
    source->busy = false;
    memset(&source->waiters, 0, sizeof source->waiters);
    for (size_t i = 0; i < count; i++)
        waiters[i].wake(waiters[i].context);
    free(waiters);
}

static const char *memo_path(const snax_source_table *table, const snax_source *source)
{
    return snax_source_tree_commit(table->tree) ? NULL : source->place.path;
}

static void invalidate(snax_source_table *table, const snax_source *source)
{
    if (!source->place.in_project)
        snax_dirty_invalidate(table->run, source->place.path);
}

static void want(snax_source_table *table, snax_source *source, bool *asked)
{
    *asked = source->busy = true;
    SNAX_PUSH(&table->arena, table->wanted, source);
}

static const snax_error *explain_missing(snax_source_table *table, bool lfs)
{
    snax_error error;
    snax_source_tree_explain_missing(table->tree, lfs, snax_buffer_text(&table->said), &error);
    return snax_error_keep(&table->arena, &error);
}

/* Past the first of a great many, a small file that is only copied costs less to read again than to remember. */
static bool is_worth_remembering(snax_source_table *table, const snax_source *source)
{
    enum { MANY = 4096, SMALL = 4096 };
    return ++table->hashed < MANY || !source->is_unknown || source->identity.content.size > SMALL ||
           source->place.in_project || !snax_graph_is_cheap_for(&table->run->project.graph, source->place.path);
}

static void on_hashed(void *context, const snax_hashed *work)
{
    snax_source_table *table = context;
    snax_source *source = work->owner;
    const snax_entry *entry = source->place.entry;
    source->busy = false;
    if (!work->error) {
        source->identity = work->identity;
        source->identity.content.executable = entry->executable;
        source->identified = true;
        if (snax_stamp_is_known(&work->stamp) && is_worth_remembering(table, source))
            snax_cache_put_hash(table->run->cache, &work->stamp, memo_path(table, source), &work->identity.content,
                                work->identity.lfs);
        if (!entry->racy && !snax_stamp_matches(&work->stamp, &entry->stamp))
            invalidate(table, source);
    } else if (snax_error_is(work->error, "gone")) {
        source->gone = true;
        invalidate(table, source);
    } else if (!snax_error_is(work->error, "absent")) {
        source->error = snax_error_keep(&table->arena, work->error);
    } else if (source->asked_for_blob) {
        source->error = explain_missing(table, false);
    } else {
        want(table, source, &source->asked_for_blob);
    }
    if (!source->busy)
        wake_waiters(source);
}

static void identify(snax_source_table *table, snax_source *source)
{
    const snax_entry *entry = source->place.entry;
    bool distrusts_stamp =
        source->changed || entry->racy || (table->run->mode.trust == SNAX_TRUST_NOTHING && memo_path(table, source));
    source->identified =
        !distrusts_stamp && snax_cache_find_hash(&source->identity.content, &source->identity.lfs, table->run->cache,
                                                 &entry->stamp, memo_path(table, source));
    source->identity.content.executable = entry->executable;
    if (source->identified)
        return;
    source->is_unknown = !distrusts_stamp;
    source->busy = true;
    snax_hashing_add(&table->hashing, &source->place, source);
}

static void obtain(snax_source_table *table, snax_source *source)
{
    bool *asked = source->identity.lfs ? &source->asked_for_lfs : &source->asked_for_blob;
    if (source->missing || snax_source_tree_has(table->tree, &source->place, &source->identity))
        return;
    if (*asked)
        source->missing = explain_missing(table, source->identity.lfs);
    else
        want(table, source, asked);
}

static bool prepare(snax_source_table *table, snax_source *source, snax_need need, snax_waker waker)
{
    if (need == SNAX_NEED_NAME || source->error || (need == SNAX_NEED_IDENTITY && source->identified))
        return true;
    if (!source->busy && !source->identified)
        identify(table, source);
    if (!source->busy && need == SNAX_NEED_BYTES)
        obtain(table, source);
    if (source->busy)
        SNAX_PUSH(NULL, source->waiters, waker);
    return !source->busy;
}

bool snax_sources_observe(snax_observation *out, snax_run *run, snax_source *source, snax_need need, snax_waker waker)
{
    *out = (snax_observation){.source = source};
    if (!source)
        return true;
    if (!prepare(run->inputs->sources, source, need, waker))
        return false;
    out->error = source->error || need != SNAX_NEED_BYTES ? source->error : source->missing;
    if (!out->error)
        out->seen = need == SNAX_NEED_NAME ? (snax_content){.hash = SNAX_SEEN_PRESENT} : source->identity.content;
    return true;
}

void snax_sources_forget(snax_run *run, snax_source *source, const snax_hash *expected)
{
    snax_source_table *table = run->inputs->sources;
    if (!source || !source->identified || source->busy || !snax_hash_equal(&source->identity.content.hash, expected))
        return; /* someone else noticed first */
    if (source->identity.lfs) {
        snax_error error;
        const char *object = snax_source_tree_locate(&table->arena, table->tree, &source->place, &source->identity);
        snax_error_set(&error, "lfs-damaged",
                       "its Git LFS object %s is damaged; delete that file, then run `git lfs fetch`",
                       object ? object : "");
        if (!source->missing && snax_source_tree_has(table->tree, &source->place, &source->identity))
            source->missing = snax_error_keep(&table->arena, &error);
        return;
    }
    source->identified = false;
    source->changed = true;
    invalidate(table, source);
}

bool snax_sources_is_busy(const snax_run *run)
{
    const snax_source_table *table = run->inputs->sources;
    return table->hashing.at_work || table->fetching.count;
}

static void fetch_off_loop(uv_work_t *request)
{
    snax_source_table *table = request->data;
    if (!snax_session_is_cancelled(table->run->session))
        snax_source_tree_fetch(table->tree, table->places, table->fetching.count, &table->saying);
}

static void on_fetched(uv_work_t *request, int status)
{
    (void)status;
    snax_source_table *table = request->data;
    source_list fetched = table->fetching;
    table->fetching = (source_list){0};
    snax_buffer_free(&table->said);
    table->said = table->saying;
    table->saying = (snax_buffer){0};
    SNAX_EACH (source, fetched)
        wake_waiters(*source);
}

void snax_sources_fetch(snax_run *run)
{
    snax_source_table *table = run->inputs->sources;
    if (!table->wanted.count || snax_sources_is_busy(run))
        return;
    table->fetching = table->wanted;
    table->wanted = (source_list){0};
    table->places = snax_arena_alloc(&table->arena, table->fetching.count * sizeof *table->places);
    for (size_t i = 0; i < table->fetching.count; i++) {
        const snax_source *source = table->fetching.items[i];
        table->places[i] = (snax_wanted){source->place, source->identified && source->identity.lfs};
    }
    table->fetch.data = table;
    uv_queue_work(table->run->session->loop, &table->fetch, fetch_off_loop, on_fetched);
}
