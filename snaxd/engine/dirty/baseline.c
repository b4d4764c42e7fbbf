#include "engine/dirty/baseline.h"

#include "engine/dirty/listings.h"
#include "engine/dirty/state.h"
#include "lib/fold.h"
#include "lib/path.h"

static void mark_source(snax_run *run, snax_arena *scratch, const char *path, bool is_link)
{
    const char *owner = snax_sidecar_owner(scratch, path);
    if (owner)
        path = owner;
    /* A link gets a unit even if no node takes it: one that stands for a folder deserves a warning. */
    if ((is_link && !owner) || snax_graph_takes(&run->project.graph, path))
        snax_mark_or_add(&run->store, SNAX_UNIT_SOURCE, "", path, SNAX_DIRTY);
    else
        snax_mark_source(&run->store, path, SNAX_DIRTY);
}

/* A link changes whenever what it leads to does. */
static void mark_users(snax_run *run, snax_arena *scratch, const char *path, bool is_link, bool came_or_went,
                       int links_left)
{
    const char *owner = snax_sidecar_owner(scratch, path);
    if (owner) { /* its parameters have a say in where the source goes */
        snax_mark_readers(&run->store, SNAX_READ_PRODUCT, owner, SNAX_DIRTY);
        snax_mark_readers(&run->store, SNAX_READ_NAMESAKES, snax_fold_stem(scratch, owner), SNAX_DIRTY);
    }
    mark_source(run, scratch, path, is_link);
    snax_mark_readers(&run->store, SNAX_READ_FILE, path, SNAX_DIRTY);
    if (came_or_went)
        snax_mark_readers(&run->store, SNAX_READ_EXISTS, path, SNAX_DIRTY);
    snax_strings links = links_left ? snax_baseline_links_to(scratch, &run->store, path) : (snax_strings){0};
    SNAX_EACH (link, links)
        mark_users(run, scratch, *link, true, true, links_left - 1);
}

static const char *link_target(snax_run *run, snax_arena *scratch, const char *path, const snax_entry *entry)
{
    snax_entry link = *entry;
    const char *target = NULL;
    snax_error unused; /* its unit reports that */
    snax_source_tree_follow(&target, scratch, run->project.tree, &(snax_place){.path = path, .entry = &link}, &unused);
    return target;
}

/* The longest jobs start first, and until a source has been built, its size is all there is to go by. */
static void guess_cost(snax_run *run, const char *path, const snax_entry *entry)
{
    enum { BYTES_A_MILLISECOND = 16 << 10 };
    bool is_cheap = snax_graph_is_cheap_for(&run->project.graph, path);
    snax_entry file = *entry;
    uint64_t size =
        is_cheap ? 0 : snax_source_tree_size(run->project.tree, &(snax_place){.path = path, .entry = &file});
    if (size >= BYTES_A_MILLISECOND)
        snax_unit_guess_cost(&run->store, path, (int64_t)(size / BYTES_A_MILLISECOND));
}

/* From a commit to the disk, or back, every stamp differs, though hardly any file does. */
static bool has_same_bytes(snax_run *run, const char *path, const snax_entry *entry, const snax_baseline_entry *old)
{
    bool is_on_disk = !snax_source_tree_commit(run->project.tree);
    snax_content was;
    snax_content now;
    bool lfs;
    return entry && old && entry->kind == SNAX_ENTRY_FILE && old->kind == SNAX_ENTRY_FILE && !entry->racy &&
           entry->executable == old->executable && snax_stamp_is_known(&old->stamp) &&
           run->mode.trust != SNAX_TRUST_NOTHING &&
           snax_cache_find_hash(&was, &lfs, run->cache, &old->stamp, is_on_disk ? NULL : path) &&
           snax_cache_find_hash(&now, &lfs, run->cache, &entry->stamp, is_on_disk ? path : NULL) &&
           snax_hash_equal(&was.hash, &now.hash);
}

static void remove_entries(snax_run *run, snax_arena *scratch, const char *dir)
{
    snax_baseline_entries entries = snax_baseline_list(scratch, &run->store, dir);
    SNAX_EACH (entry, entries)
        snax_dirty_source_changed(run, dir, NULL, entry);
}

void snax_dirty_source_changed(snax_run *run, const char *dir, const snax_entry *entry, const snax_baseline_entry *old)
{
    snax_arena scratch = {0};
    const char *path = snax_path_join(&scratch, dir, entry ? entry->name : old->name);
    bool is_file = entry && entry->kind != SNAX_ENTRY_FOLDER;
    bool is_folder = entry && !is_file;
    /* An invalid entry may have been seen as a file, as a folder or as nothing, whatever its kind says. */
    bool was_invalid = old && !snax_stamp_is_known(&old->stamp);
    bool was_file = old && old->kind != SNAX_ENTRY_FOLDER;
    bool was_folder = old && !was_file;

    if (!is_folder && (was_folder || was_invalid))
        remove_entries(run, &scratch, path);
    if (entry)
        snax_baseline_put(
            &run->store,
            &(snax_baseline_entry){entry->name, dir, (int)entry->kind, entry->racy ? (snax_stamp){{0}} : entry->stamp,
                                   is_file ? snax_project_unmatched_kind(&scratch, &run->project, path) : NULL,
                                   entry->executable},
            old);
    else
        snax_baseline_remove(&run->store, old);

    bool came_or_went = is_file != was_file || was_invalid;
    bool is_link = is_file && entry->kind == SNAX_ENTRY_LINK;
    if (is_link || (was_file && old->kind == SNAX_ENTRY_LINK))
        snax_baseline_set_link(&run->store, path, is_link ? link_target(run, &scratch, path, entry) : NULL);
    if (is_file || was_file) {
        if (!has_same_bytes(run, path, entry, old))
            mark_users(run, &scratch, path, is_link, came_or_went, SNAX_MAX_LINKS);
    } else if (was_invalid) {
        snax_mark_source(&run->store, path, SNAX_DIRTY);
        snax_mark_readers(&run->store, SNAX_READ_FILE, path, SNAX_DIRTY);
        snax_mark_readers(&run->store, SNAX_READ_EXISTS, path, SNAX_DIRTY);
    }
    if (is_file && !was_file)
        guess_cost(run, path, entry);
    if (came_or_went && (is_file || was_file))
        snax_listings_update(run, path, is_file, true);
    snax_arena_free(&scratch);
}

static void invalidate(snax_run *run, snax_arena *scratch, const char *path, snax_entry_kind kind_if_new)
{
    const char *dir = snax_path_folder(scratch, path);
    snax_baseline_entry old;
    bool known = snax_baseline_find(&old, scratch, &run->store, dir, snax_path_name(path));
    snax_baseline_entry invalid =
        known ? old : (snax_baseline_entry){.name = snax_path_name(path), .dir = dir, .kind = (int)kind_if_new};
    invalid.stamp = (snax_stamp){0};
    if (!known || snax_stamp_is_known(&old.stamp))
        snax_baseline_put(&run->store, &invalid, known ? &old : NULL);
    if (!known && kind_if_new == SNAX_ENTRY_FILE)
        snax_listings_update(run, path, true, false);
    if (*path)
        invalidate(run, scratch, dir, SNAX_ENTRY_FOLDER);
}

void snax_dirty_invalidate(snax_run *run, const char *path)
{
    snax_arena scratch = {0};
    invalidate(run, &scratch, path, SNAX_ENTRY_FILE);
    snax_arena_free(&scratch);
}

void snax_dirty_invalidate_folder(snax_run *run, const char *path)
{
    snax_arena scratch = {0};
    invalidate(run, &scratch, path, SNAX_ENTRY_FOLDER);
    snax_arena_free(&scratch);
}
