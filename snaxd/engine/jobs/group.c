#include "engine/jobs/group.h"

#include "engine/dirty/roots.h"
#include "engine/inputs/sidecar.h"
#include "engine/jobs/edges.h"
#include "engine/jobs/job.h"
#include "lib/path.h"

#include <string.h>

static const char *dir_of(snax_check *check, const snax_node *node)
{
    return node->group == SNAX_GROUP_FILE ? snax_path_folder(&check->arena, check->unit.name) : check->unit.name;
}

/* Intermediates never collide: where several have one path, each moves into a folder named after its source. */
static void separate_namesakes(snax_arena *arena, snax_files *inputs)
{
    size_t distinct = 1; /* they are sorted */
    while (distinct < inputs->count && strcmp(inputs->items[distinct - 1].path, inputs->items[distinct].path) != 0)
        distinct++;
    if (distinct == inputs->count)
        return;
    snax_map uses = {0};
    snax_map taken = {0};
    SNAX_EACH (file, *inputs)
        if (!snax_map_add(&taken, file->path))
            snax_map_add(&uses, file->path);
    SNAX_EACH (file, *inputs) {
        if (!snax_map_get(&uses, file->path))
            continue;
        const char *folder = snax_path_join(arena, snax_path_folder(arena, file->path), snax_path_name(file->source));
        const char *name = snax_path_name(file->path);
        file->path = snax_path_join(arena, folder, name);
        for (int copy = 2; !snax_map_add(&taken, file->path); copy++)
            file->path = snax_arena_format(arena, "%s-%d/%s", folder, copy, name);
    }
    SNAX_SORT(*inputs, snax_compare_strings);
    snax_map_free(&uses);
    snax_map_free(&taken);
}

typedef struct {
    const char *path; /* first, for snax_compare_strings */
    size_t place;
    bool from_group;
} member_source;

static int compare_sources(const void *left, const void *right)
{
    const member_source *a = left, *b = right;
    int order = snax_compare_strings(a, b);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static int load_sidecars(snax_check *check, const snax_members *members, snax_error *error)
{
    snax_arena *arena = &check->arena;
    size_t count = members->count;
    member_source *sorted = snax_arena_alloc(arena, count * sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (member_source){members->items[i].file.source, i, members->items[i].from_group};
    snax_array_sort(sorted, count, sizeof *sorted, compare_sources);
    snax_strings owners = {0};
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && strcmp(sorted[i].path, sorted[i + 1].path) == 0)
            continue;
        SNAX_PUSH(arena, check->outcome.sources, sorted[i].path);
        if (!sorted[i].from_group)
            SNAX_PUSH(arena, owners, sorted[i].path);
    }
    owners = snax_sidecar_likely_owners(arena, check->run, owners);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < owners.count; i++)
        rc = snax_sidecar_read(&check->outcome.sidecar, &check->outcome.sidecar_hash, arena, check->run,
                               owners.items[i], error);
    return rc;
}

static void stop(snax_check *check, const snax_node *node, snax_problem_kind kind, const char *code,
                 const char *message)
{
    snax_check_add_problem(check, (snax_problem){kind, check->label, node->builder->name,
                                                 snax_arena_strdup(&check->arena, code),
                                                 snax_arena_strdup(&check->arena, message), NULL});
    SNAX_PUSH(&check->arena, check->outcome.dead_ends, (snax_dead_end){&node->children, dir_of(check, node), NULL});
}

/* causes are the sources that hold it up, each once. */
static void sort_members(snax_files *inputs, snax_strings *causes, snax_check *check, const snax_node *node,
                         const snax_members *members)
{
    snax_arena *arena = &check->arena;
    snax_map named = {0};
    SNAX_EACH (member, *members) {
        const snax_file *file = &member->file;
        bool is_shared =
            node->takes_published && inputs->count && strcmp(inputs->items[inputs->count - 1].path, file->path) == 0;
        if (member->blocked || (member->collided && node->takes_published)) {
            SNAX_PUSH(arena, check->outcome.causes, file->maker);
            if (snax_map_add(&named, file->source))
                SNAX_PUSH(arena, *causes, file->source);
        } else if (!is_shared) {
            SNAX_PUSH(arena, *inputs, *file);
        } else if (file->content.executable) {
            inputs->items[inputs->count - 1].content.executable = true;
        }
    }
    snax_map_free(&named);
}

void snax_group_start(snax_check *check)
{
    snax_arena *arena = &check->arena;
    const snax_node *node = snax_graph_find_node(&check->run->project.graph, check->unit.node);
    snax_members members = node ? snax_unit_members(arena, &check->run->store, check->unit.id) : (snax_members){0};
    snax_files inputs = {0};
    snax_strings causes = {0};
    snax_error error;
    if (members.count && !snax_roots_reach(check->run, &check->unit)) {
        snax_roots_disband(check->run, &members);
        snax_check_raise(check, SNAX_OUTCOME_ABANDON);
        return;
    }
    sort_members(&inputs, &causes, check, node, &members);
    if (causes.count) {
        const char *others = causes.count > 1 ? snax_arena_format(arena, " and %zu more", causes.count - 1) : "";
        stop(check, node, SNAX_BLOCKED, SNAX_BLOCKED_CODE,
             snax_arena_format(arena, "it waits for %s%s, which did not build; mend that first", causes.items[0],
                               others));
    } else if (inputs.count && load_sidecars(check, &members, &error) < 0) {
        snax_check_raise(check, SNAX_OUTCOME_TRANSIENT);
        stop(check, node, SNAX_FAILURE, error.code, error.message);
    } else if (inputs.count) {
        bool has_edges = !node->takes_published && snax_edges_exist(&check->run->store);
        for (size_t i = 0; has_edges && i < inputs.count; i++)
            snax_member_edges_load(check, &inputs.items[i]);
        separate_namesakes(arena, &inputs);
        snax_job_start(check, node, dir_of(check, node), inputs);
    }
}
