#include "engine/inputs/sidecar.h"

#include "lib/path.h"
#include "lib/text.h"
#include "store/state/baseline.h"

#include <string.h>
#include <strings.h>

/* The suffix may be in any case. All names that begin with the source's follow it in its folder's listing. */
static const char *sidecar_path(snax_arena *arena, snax_run *run, const char *source)
{
    snax_source_tree *tree = run->project.tree;
    snax_listing *listing = NULL;
    snax_entry *entry = NULL;
    snax_error unused;
    const char *name = snax_path_name(source);
    const char *suffix = SNAX_SIDECAR_SUFFIX;
    snax_source_tree_folder(&listing, tree, snax_path_folder(arena, source), &unused);
    snax_source_tree_find(&entry, tree, source, &unused);
    for (; listing && entry && entry < listing->entries.items + listing->entries.count &&
           snax_text_starts_with(entry->name, name);
         entry++)
        if (strcasecmp(entry->name + strlen(name), SNAX_SIDECAR_SUFFIX) == 0)
            suffix = entry->name + strlen(name);
    return snax_arena_format(arena, "%s%s", source, suffix);
}

snax_source *snax_sidecar_find(const char **path, snax_arena *arena, snax_run *run, const char *source)
{
    *path = sidecar_path(arena, run, source);
    return snax_sources_find(run, *path);
}

int snax_sidecar_read(snax_param_rules *rules, snax_hash *hash, snax_arena *arena, snax_run *run, const char *source,
                      snax_error *error)
{
    const snax_project *project = &run->project;
    const char *path;
    const snax_source *sidecar = snax_sidecar_find(&path, arena, run, source);
    if (!sidecar)
        return 0;
    if (sidecar->error) {
        *error = *sidecar->error;
        return -1;
    }
    snax_buffer xml = {0};
    int rc = snax_source_tree_read(&xml, project->tree, &sidecar->place, SNAX_MAX_GRAPH_BYTES, error);
    if (rc == 0)
        rc = snax_sidecar_load(rules, arena, &project->graph, source, path, snax_buffer_bytes(&xml), error);
    *hash = snax_put_digest(&xml);
    return rc;
}

static bool are_neighbours(const char *a, const char *b)
{
    size_t length = (size_t)(snax_path_name(a) - a);
    return strncmp(a, b, length) == 0 && !strchr(b + length, '/');
}

snax_strings snax_sidecar_likely_owners(snax_arena *arena, snax_run *run, snax_strings sources)
{
    snax_strings likely = {0};
    for (size_t first = 0, end; first < sources.count; first = end) {
        const char *path = sources.items[first], *last = path; /* whose sidecar would sort last */
        for (end = first + 1; end < sources.count && are_neighbours(path, sources.items[end]); end++)
            if (!snax_text_starts_with(sources.items[end], last) ||
                (unsigned char)sources.items[end][strlen(last)] > '.')
                last = sources.items[end];
        if (!snax_baseline_has_ending(&run->store, snax_path_folder(arena, path), snax_path_name(path),
                                      snax_arena_format(arena, "%s/", snax_path_name(last)), SNAX_SIDECAR_SUFFIX))
            continue;
        for (size_t i = first; i < end; i++)
            SNAX_PUSH(arena, likely, sources.items[i]);
    }
    return likely;
}
