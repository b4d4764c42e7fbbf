/* In a commit, a folder whose tree id is the baseline's is not even listed. On disk every folder is listed, on all
 * cores, but one whose digest is the baseline's costs a single lookup. */
#include "engine/scan/scan.h"

#include "engine/dirty/baseline.h"
#include "engine/dirty/dirty.h"
#include "engine/dirty/graph.h"
#include "engine/dirty/listings.h"
#include "engine/inputs/facts.h"
#include "engine/scan/node_changes.h"
#include "lib/os/parallel.h"
#include "lib/path.h"

#include <stdlib.h>
#include <string.h>

enum { FOLDERS_AT_ONCE = 512 };

typedef struct {
    const char *path;
    snax_entry entry;
    snax_listing *listing;
    snax_error *error;
} folder_visit;

typedef struct {
    snax_run *run;
    snax_arena arena;
    SNAX_ARRAY(folder_visit) waiting;
    snax_problems problems;
    size_t entries_seen, entries_kept;
} scan;

static void visit_later(scan *self, const char *dir, const snax_entry *folder)
{
    folder_visit visit = {.path = snax_path_join(&self->arena, dir, folder->name), .entry = *folder};
    visit.entry.name = snax_path_name(visit.path);
    SNAX_PUSH(NULL, self->waiting, visit);
}

static void compare(scan *self, const char *dir, const snax_entry *entry, const snax_baseline_entry *old)
{
    if (entry && old && snax_baseline_matches_entry(old, entry))
        return;
    if (entry && entry->kind == SNAX_ENTRY_FOLDER)
        visit_later(self, dir, entry);
    else if (entry || old)
        snax_dirty_source_changed(self->run, dir, entry, old);
}

static void compare_entries(scan *self, snax_arena *scratch, const char *dir, const snax_listing *listing)
{
    snax_baseline_entries base = snax_baseline_list(scratch, &self->run->store, dir);
    size_t n = 0;
    size_t o = 0;
    if (listing->is_output_folder && base.count)
        SNAX_PUSH(&self->arena, self->problems,
                  (snax_problem){SNAX_WARNING, dir, "", "hidden-sources",
                                 "this folder had sources, but has since been used as an output folder, so nothing in "
                                 "it is built; if that was a slip, delete " SNAX_MANIFEST_FILE
                                 " and the outputs from it",
                                 NULL});
    while (n < listing->entries.count || o < base.count) {
        int order = n == listing->entries.count ? 1 : -1;
        if (n < listing->entries.count && o < base.count)
            order = strcmp(listing->entries.items[n].name, base.items[o].name);
        const snax_entry *entry = order <= 0 ? &listing->entries.items[n++] : NULL;
        compare(self, dir, entry, order >= 0 ? &base.items[o++] : NULL);
    }
}

/* What lay below stays in the baseline, and published, until it can be read again. */
static void report_unreadable(scan *self, const char *path, const snax_error *error)
{
    snax_arena *arena = &self->arena;
    snax_dirty_invalidate_folder(self->run, path);
    SNAX_PUSH(arena, self->problems,
              (snax_problem){SNAX_FAILURE, *path ? path : ".", "", snax_arena_strdup(arena, error->code),
                             snax_arena_strdup(arena, error->message), NULL});
}

static void take_listing(scan *self, folder_visit *visit)
{
    snax_arena scratch = {0};
    snax_listing *listing = visit->listing;
    const char *dir = snax_path_folder(&scratch, visit->path);
    snax_baseline_entry old;
    bool known = snax_baseline_find(&old, &scratch, &self->run->store, dir, visit->entry.name);
    self->entries_seen += listing->entries.count;
    if (known && old.kind == SNAX_ENTRY_FOLDER && snax_stamp_matches(&listing->stamp, &old.stamp)) {
        SNAX_EACH (entry, listing->entries)
            if (entry->kind == SNAX_ENTRY_FOLDER)
                visit_later(self, visit->path, entry);
    } else {
        visit->entry.stamp = listing->stamp;
        snax_dirty_source_changed(self->run, dir, &visit->entry, known ? &old : NULL);
        compare_entries(self, &scratch, visit->path, listing);
        listing->scanned = true;
    }
    if (listing->scanned && self->entries_kept < self->run->batch) {
        self->entries_kept += listing->entries.count;
        snax_source_tree_keep(self->run->project.tree, visit->path, listing);
    } else {
        snax_listing_free(listing);
    }
    snax_arena_free(&scratch);
}

typedef struct {
    const snax_source_tree *tree;
    folder_visit visits[FOLDERS_AT_ONCE];
} batch;

static void list_slice(void *context, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    batch *all = context;
    for (folder_visit *visit = all->visits + first; visit < all->visits + end; visit++) {
        snax_error error;
        if (snax_source_tree_list(&visit->listing, all->tree, visit->path, &visit->entry, &error) < 0) {
            visit->error = snax_alloc(sizeof error);
            *visit->error = error;
        }
    }
}

static void visit_folders(scan *self)
{
    enum { SLICE = 8 };
    batch all = {.tree = self->run->project.tree};
    for (size_t next = 0; next < self->waiting.count && !snax_session_is_cancelled(self->run->session);) {
        size_t count = self->waiting.count - next < FOLDERS_AT_ONCE ? self->waiting.count - next : FOLDERS_AT_ONCE;
        memcpy(all.visits, self->waiting.items + next, count * sizeof all.visits[0]);
        next += count;
        snax_parallel(count, SLICE, list_slice, &all);
        for (folder_visit *visit = all.visits; visit < all.visits + count; visit++) {
            if (visit->listing)
                take_listing(self, visit);
            else
                report_unreadable(self, visit->path, visit->error);
            free(visit->error);
        }
        snax_session_progress(self->run->session, self->entries_seen, 0, "");
    }
    self->waiting.count = 0;
}

static void scan_path(scan *self, const char *path)
{
    snax_run *run = self->run;
    snax_arena scratch = {0};
    const char *dir = snax_path_folder(&scratch, path);
    snax_entry *entry;
    snax_error error;
    snax_baseline_entry old;
    bool known = snax_baseline_find(&old, &scratch, &run->store, dir, snax_path_name(path));
    if (snax_source_tree_find(&entry, run->project.tree, path, &error) < 0) {
        report_unreadable(self, path, &error);
    } else if (entry || known) {
        compare(self, dir, entry, known ? &old : NULL);
        if (*path)
            snax_dirty_invalidate_folder(run, dir);
    } else if (run->mode.origin == SNAX_PATHS_NAMED) {
        snax_session_notice(run->session,
                            "%s is not a source, and never was built here; check its spelling, and that "
                            "it is not ignored, excluded or uncommitted",
                            path);
    }
    snax_arena_free(&scratch);
}

static bool is_covered(const snax_map *paths, const char *path)
{
    snax_arena scratch = {0};
    while (*path && !snax_map_get(paths, path))
        path = snax_path_folder(&scratch, path);
    bool covered = *path != '\0';
    snax_arena_free(&scratch);
    return covered;
}

/* What changes in a folder that could not be read may have mended it, as when a submodule is checked out. */
static snax_strings with_failed_folders(scan *self, const snax_problems *earlier)
{
    const snax_run *run = self->run;
    snax_strings paths = {0};
    SNAX_EACH (path, run->mode.paths)
        SNAX_PUSH(&self->arena, paths, *path);
    SNAX_EACH (problem, *earlier) {
        bool is_touched = false;
        for (size_t i = 0; run->mode.origin != SNAX_PATHS_NAMED && !is_touched && i < run->mode.paths.count; i++)
            is_touched = problem->kind == SNAX_FAILURE && snax_path_below(run->mode.paths.items[i], problem->source);
        if (is_touched)
            SNAX_PUSH(&self->arena, paths, problem->source);
    }
    SNAX_SORT(paths, snax_compare_strings);
    return paths;
}

static void scan_paths(scan *self)
{
    snax_run *run = self->run;
    snax_map done = {0};
    snax_problems earlier = snax_history_open_problems(&self->arena, &run->store, 0, SNAX_FROM_SCAN);
    snax_strings paths = with_failed_folders(self, &earlier);
    SNAX_EACH (path, paths) { /* sorted, so a folder comes before what is in it */
        if (!is_covered(&done, *path))
            scan_path(self, *path);
        snax_map_add(&done, *path);
    }
    visit_folders(self);
    SNAX_EACH (problem, earlier)
        if (!is_covered(&done, problem->source))
            SNAX_PUSH(&self->arena, self->problems, *problem);
    snax_map_free(&done);
}

static void check_fact(snax_run *run, const snax_read *fact)
{
    snax_read now = *fact;
    if (snax_read_is_fact(fact->kind))
        now.seen = snax_fact_wait(run, fact);
    if (!snax_hash_equal(&now.seen, &fact->seen))
        snax_dirty_fact(run, &now);
}

int snax_scan(snax_run *run, snax_error *error)
{
    scan self = {.run = run};
    bool has_renamed = false;
    if (run->output && snax_follow_grouped_nodes(&has_renamed, run, error) < 0)
        return -1;
    snax_dirty_graph(run, has_renamed);
    snax_facts facts = snax_baseline_facts(run->arena, &run->store);
    snax_listings_load(run, &facts);
    SNAX_EACH (fact, facts)
        check_fact(run, fact);
    if (run->mode.limited) {
        scan_paths(&self);
    } else {
        scan_path(&self, "");
        visit_folders(&self);
    }
    snax_dirty_requested(run);
    snax_listings_mark_readers(run);
    snax_history_set_problems(&run->store, 0, SNAX_FROM_SCAN, &self.problems);
    free(self.waiting.items);
    snax_arena_free(&self.arena);
    return snax_store_check(&run->store, error);
}
