/* Each model of thousands may list a glob of its own. So globs and files find each other by how they start. */
#include "engine/dirty/listings.h"

#include "engine/dirty/state.h"
#include "lib/fold.h"
#include "lib/path.h"

#include <string.h>

typedef struct {
    const char *spelled, *name;
    bool is_folder;
} child;

typedef SNAX_ARRAY(child) children;

/* NULL if it is malformed. */
static const snax_glob *compile(snax_run *run, const char *pattern)
{
    const snax_glob *glob;
    snax_error unused;
    snax_glob_compile(&glob, run->arena, pattern, SNAX_GLOB_GRAPH, &unused);
    return glob;
}

/* False if it is kept up to date already. */
static bool add_glob(snax_run *run, snax_read_kind kind, const char *pattern)
{
    snax_arena scratch = {0};
    bool is_new = snax_map_add(&run->dirty->listed, snax_read_key(&scratch, kind, pattern));
    const snax_glob *glob;
    if (is_new && kind == SNAX_READ_LIST)
        SNAX_PUSH(run->arena, run->dirty->unfiled, snax_arena_strdup(run->arena, pattern));
    else if (is_new && (glob = compile(run, pattern)))
        SNAX_PUSH(run->arena, run->dirty->published_globs, (snax_listed_glob){.glob = glob});
    snax_arena_free(&scratch);
    return is_new;
}

static void file_globs(snax_run *run)
{
    SNAX_EACH (pattern, run->dirty->unfiled) {
        const snax_glob *glob = compile(run, *pattern);
        if (!glob)
            continue;
        const char *start = snax_glob_start(run->arena, glob);
        snax_listed_globs *alike = snax_map_get(&run->dirty->source_globs, start);
        if (!alike)
            snax_map_put(&run->dirty->source_globs, start, alike = snax_arena_alloc(run->arena, sizeof *alike));
        SNAX_PUSH(run->arena, *alike, (snax_listed_glob){.glob = glob});
    }
    run->dirty->unfiled.count = 0;
}

void snax_listings_load(snax_run *run, const snax_facts *facts)
{
    run->dirty->has_stems = snax_baseline_has_stems(&run->store);
    SNAX_EACH (fact, *facts)
        if (fact->kind == SNAX_READ_LIST || fact->kind == SNAX_READ_PUBLISHED_LIST)
            add_glob(run, fact->kind, fact->name);
}

static void set_stem(snax_run *run, const char *path, bool exists, bool marks)
{
    snax_arena scratch = {0};
    const char *stem = snax_fold_stem(&scratch, path);
    snax_baseline_set_stem(&run->store, stem, path, exists);
    if (marks)
        snax_mark_readers(&run->store, SNAX_READ_NAMESAKES, stem, SNAX_DIRTY);
    snax_arena_free(&scratch);
}

/* Tries the globs that are filed under a start of the text, of at least `least` bytes. The text is used up. */
static void update_globs(snax_run *run, char *text, size_t least, const char *path, bool exists, bool marks)
{
    for (size_t end = strlen(text) + 1; end-- > least;) {
        text[end] = '\0';
        const snax_listed_globs *alike = snax_map_get(&run->dirty->source_globs, text);
        for (size_t i = 0; alike && i < alike->count; i++) {
            if (!snax_glob_matches(alike->items[i].glob, path, false))
                continue;
            const char *pattern = snax_glob_pattern(alike->items[i].glob);
            snax_baseline_set_match(&run->store, pattern, path, exists);
            if (marks)
                snax_map_add(&run->dirty->changed, pattern);
        }
    }
}

void snax_listings_update(snax_run *run, const char *path, bool exists, bool marks)
{
    snax_map_free(&run->dirty->folders);
    if (run->dirty->has_stems)
        set_stem(run, path, exists, marks);
    file_globs(run);
    if (!snax_map_count(&run->dirty->source_globs))
        return;
    snax_arena scratch = {0};
    const char *spelled = snax_glob_spell(&scratch, path);
    update_globs(run, snax_arena_format(&scratch, "/%s", spelled), 1, path, exists, marks);
    update_globs(run, snax_arena_strdup(&scratch, snax_path_name(spelled)), 0, path, exists, marks);
    snax_arena_free(&scratch);
}

void snax_listings_mark_readers(snax_run *run)
{
    snax_strings changed = snax_map_keys(run->arena, &run->dirty->changed);
    SNAX_EACH (pattern, changed)
        snax_mark_readers(&run->store, SNAX_READ_LIST, *pattern, SNAX_DIRTY);
    snax_map_free(&run->dirty->changed);
}

static int compare_children(const void *a, const void *b)
{
    return strcmp(((const child *)a)->spelled, ((const child *)b)->spelled);
}

static children *list_children(snax_arena *arena, snax_run *run, const char *dir)
{
    children *all = snax_arena_alloc(arena, sizeof *all);
    snax_baseline_entries entries = snax_baseline_list(arena, &run->store, dir);
    SNAX_EACH (entry, entries)
        SNAX_PUSH(arena, *all, {.name = entry->name, .is_folder = entry->kind == SNAX_ENTRY_FOLDER});
    return all;
}

/* Those whose folded names start with the first `length` bytes of `start`. */
static children children_from(snax_run *run, const char *dir, const char *start, size_t length)
{
    snax_map *folders = &run->dirty->folders;
    children *all = snax_map_get(folders, dir);
    if (!all) {
        snax_map_put(folders, dir, all = list_children(&folders->arena, run, dir));
        SNAX_EACH (each, *all)
            each->spelled = snax_glob_spell(&folders->arena, each->name);
        SNAX_SORT(*all, compare_children);
    }
    size_t first = 0, end = all->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (strncmp(all->items[middle].spelled, start, length) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < all->count && strncmp(all->items[end].spelled, start, length) == 0)
        end++;
    return first < end ? (children){all->items + first, .count = end - first} : (children){0};
}

static void enter_if_match(snax_run *run, const snax_glob *glob, const char *path)
{
    if (snax_glob_matches(glob, path, false))
        snax_baseline_set_match(&run->store, snax_glob_pattern(glob), path, true);
}

/* Enters the matches of a glob, which go on from dir with `start`; or, for NULL, the stems of all files. */
static void search(snax_run *run, const snax_glob *glob, const char *dir, const char *start)
{
    snax_arena scratch = {0};
    size_t length = strcspn(start, "/");
    children some = length ? children_from(run, dir, start, length) : *list_children(&scratch, run, dir);
    SNAX_EACH (each, some) {
        const char *path = snax_path_join(&scratch, dir, each->name);
        if (!each->is_folder && !glob)
            set_stem(run, path, true, false);
        else if (!each->is_folder)
            enter_if_match(run, glob, path);
        else if (!glob || snax_glob_may_match_below(glob, path))
            search(run, glob, path, start[length] ? start + length + 1 : "");
    }
    snax_arena_free(&scratch);
}

static void need_stems(snax_run *run)
{
    if (!run->dirty->has_stems)
        search(run, NULL, "", "");
    run->dirty->has_stems = true;
}

static void enter_matches(snax_run *run, const snax_glob *glob)
{
    snax_arena scratch = {0};
    const char *start = snax_glob_start(&scratch, glob);
    size_t in_stem = *start == '/' ? 0 : strcspn(start, ".");
    if (in_stem) {
        need_stems(run);
        snax_strings paths = snax_baseline_stems_from(&scratch, &run->store, snax_arena_copy(&scratch, start, in_stem));
        SNAX_EACH (path, paths)
            enter_if_match(run, glob, *path);
    } else {
        search(run, glob, "", *start == '/' ? start + 1 : "");
    }
    snax_arena_free(&scratch);
}

snax_strings snax_listings_matches(snax_arena *arena, snax_run *run, const snax_glob *glob)
{
    const char *pattern = snax_glob_pattern(glob);
    if (add_glob(run, SNAX_READ_LIST, pattern)) {
        snax_baseline_add_fact(&run->store, &(snax_read){.name = pattern, .kind = SNAX_READ_LIST});
        enter_matches(run, glob);
    }
    return snax_baseline_matches(arena, &run->store, pattern);
}

snax_strings snax_listings_namesakes(snax_arena *arena, snax_run *run, const char *stem)
{
    need_stems(run);
    return snax_baseline_namesakes(arena, &run->store, stem);
}

void snax_listings_add_published(snax_run *run, const snax_read *list)
{
    snax_baseline_add_fact(&run->store, list);
    add_glob(run, SNAX_READ_PUBLISHED_LIST, list->name);
}

uint64_t snax_listings_published_version(snax_run *run)
{
    SNAX_EACH (listed, run->dirty->published_globs)
        listed->changed = false;
    return run->dirty->claims_version;
}

void snax_listings_update_published(snax_run *run, const snax_strings *paths)
{
    SNAX_EACH (listed, run->dirty->published_globs) {
        /* Marking once is enough, until some job lists again. */
        for (size_t i = 0; i < paths->count && !listed->changed; i++)
            if ((listed->changed = snax_glob_matches(listed->glob, paths->items[i], false)))
                snax_mark_readers(&run->store, SNAX_READ_PUBLISHED_LIST, snax_glob_pattern(listed->glob), SNAX_DIRTY);
    }
    run->dirty->claims_version++;
}
