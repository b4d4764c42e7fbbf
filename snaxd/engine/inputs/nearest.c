/* Each stem's sources are filed once a run, so that a question costs the same however many there are. */
#include "engine/inputs/nearest.h"

#include "engine/inputs/state.h"
#include "lib/fold.h"
#include "lib/path.h"
#include "lib/text.h"

#include <string.h>

enum { FEW = 8 };

static snax_strings *list_at(snax_run *run, const char *key)
{
    snax_map *lists = &run->inputs->nearest;
    snax_strings *list = snax_map_get(lists, key);
    if (!list)
        snax_map_put(lists, key, list = snax_arena_alloc(&lists->arena, sizeof *list));
    return list;
}

/* The same folders less the first; NULL after the last. */
static const char *shorter(const char *tail)
{
    const char *slash = strchr(tail, '/');
    return slash ? slash + 1 : *tail ? "" : NULL;
}

/* kind is '=' for those in a folder, and '~' for those whose folder ends so. */
static const char *key_of(snax_arena *arena, char kind, const char *name, const char *folder)
{
    return snax_arena_format(arena, "%c%s/%s", kind, name, folder);
}

/* Gives their distinct file names. */
static const snax_strings *file_all(snax_run *run, snax_strings all, const char *stem_key)
{
    snax_arena *arena = &run->inputs->nearest.arena;
    snax_strings *names = list_at(run, stem_key);
    for (size_t i = names->count ? all.count : 0; i < all.count; i++) {
        snax_arena scratch = {0};
        const char *path = all.items[i], *name = snax_path_name(path);
        const char *folder = snax_fold(&scratch, snax_path_folder(&scratch, path));
        if (!list_at(run, key_of(&scratch, '~', name, ""))->count)
            SNAX_PUSH(arena, *names, name);
        snax_strings *list = list_at(run, key_of(&scratch, '=', name, folder));
        SNAX_PUSH(arena, *list, path);
        for (const char *tail = folder; tail; tail = shorter(tail)) {
            list = list_at(run, key_of(&scratch, '~', name, tail));
            SNAX_PUSH(arena, *list, path);
        }
        snax_arena_free(&scratch);
    }
    return names;
}

/* Of the sorted paths that start so, the first few of the least deep. */
static const snax_strings *highest_below(snax_run *run, const snax_strings *paths, const char *start, const char *key)
{
    snax_strings *best = list_at(run, key);
    size_t first = 0;
    for (size_t end = best->count ? 0 : paths->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(paths->items[middle], start) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t least = SIZE_MAX;
    for (size_t i = best->count ? paths->count : first;
         i < paths->count && snax_text_starts_with(paths->items[i], start); i++) {
        size_t depth = snax_path_depth(paths->items[i]);
        if (depth < least) {
            least = depth;
            best->count = 0;
        }
        if (depth == least && best->count < FEW)
            SNAX_PUSH(&run->inputs->nearest.arena, *best, paths->items[i]);
    }
    return best;
}

static const snax_strings *nearest_called(snax_arena *arena, snax_run *run, const char *name,
                                          const snax_namesakes *asked)
{
    const snax_map *lists = &run->inputs->nearest;
    const snax_strings *paths = NULL;
    const char *key = NULL;
    const char *beside = *asked->beside ? snax_fold(arena, snax_path_folder(arena, asked->beside)) : NULL;
    if (beside && (paths = snax_map_get(lists, key_of(arena, '=', name, beside))))
        return paths;
    for (const char *tail = snax_fold(arena, snax_path_folder(arena, asked->written)); !paths; tail = shorter(tail))
        paths = snax_map_get(lists, key = key_of(arena, '~', name, tail));
    for (const char *folder = asked->holder;;) {
        folder = snax_path_folder(arena, folder);
        const char *start = *folder ? snax_arena_format(arena, "%s/", folder) : "";
        const snax_strings *best = highest_below(run, paths, start, snax_arena_format(arena, "%s\n%s", key, start));
        if (best->count)
            return best;
    }
}

snax_strings snax_nearest_namesakes(snax_arena *arena, snax_run *run, snax_strings all, const snax_namesakes *asked)
{
    if (all.count <= FEW)
        return all;
    snax_strings found = {0};
    const snax_strings *names = file_all(run, all, snax_arena_format(arena, "/%s", asked->stem));
    SNAX_EACH (name, *names) {
        const snax_strings *best = nearest_called(arena, run, *name, asked);
        SNAX_EACH (path, *best)
            SNAX_PUSH(arena, found, *path);
    }
    SNAX_SORT(found, snax_compare_strings);
    return found;
}
