/* The walk is our own, as libgit2 1.5's fails at the edge of a shallow clone. */
#include "source/commits.h"

#include "source/backend.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WALK = 2000, BUDGET = 200000, STATUS_COST = 200 }; /* in comparisons of one path between two commits */

typedef struct {
    snax_commit commit; /* first, so that it leads to the rest */
    git_commit *git;    /* NULL if the clone lacks it */
} known_commit;

struct snax_commits {
    snax_arena arena;
    snax_repository *repository;
    snax_map by_id, ranges;
    SNAX_ARRAY(git_commit *) opened;
    long budget;
};

static snax_repository *repository_of(const snax_snapshot *snapshot)
{
    return snapshot && snapshot->project.home ? snapshot->project.home->repository : NULL;
}

const char *snax_snapshot_head(snax_arena *arena, const snax_snapshot *snapshot)
{
    const snax_repository *repository = repository_of(snapshot);
    git_oid id;
    if (!repository || git_reference_name_to_id(&id, repository->git, "HEAD") < 0)
        return NULL;
    return snax_arena_strdup(arena, git_oid_tostr_s(&id));
}

bool snax_snapshot_has_name(const snax_snapshot *snapshot, const char *path)
{
    snax_entry entry;
    snax_error unused;
    return snax_snapshot_walk(&entry, snapshot, path, &unused) == 0 && entry.name;
}

snax_commits *snax_commits_new(const snax_snapshot *snapshot)
{
    if (!repository_of(snapshot))
        return NULL;
    snax_commits *commits = snax_alloc(sizeof *commits);
    commits->repository = repository_of(snapshot);
    commits->budget = BUDGET;
    return commits;
}

void snax_commits_free(snax_commits *commits)
{
    if (!commits)
        return;
    SNAX_EACH (commit, commits->opened)
        git_commit_free(*commit);
    snax_map_free(&commits->by_id);
    snax_map_free(&commits->ranges);
    snax_arena_free(&commits->arena);
    free(commits);
}

static const known_commit *look_up(snax_commits *self, const char *id)
{
    known_commit *known = snax_map_get(&self->by_id, id);
    git_oid oid;
    if (known)
        return known;
    known = snax_arena_alloc(&self->arena, sizeof *known);
    snax_map_put(&self->by_id, id, known);
    if (git_oid_fromstrp(&oid, id) < 0 || git_commit_lookup(&known->git, self->repository->git, &oid) < 0)
        return known;
    SNAX_PUSH(&self->arena, self->opened, known->git);
    const git_signature *author = git_commit_author(known->git);
    const char *subject = git_commit_summary(known->git);
    git_oid_tostr(known->commit.id, sizeof known->commit.id, &oid);
    known->commit.author = snax_arena_format(&self->arena, "%s <%s>", author->name, author->email);
    known->commit.subject = subject ? subject : "";
    return known;
}

static const known_commit *parent_of(snax_commits *self, const known_commit *child, unsigned index)
{
    char id[GIT_OID_HEXSZ + 1];
    return look_up(self, git_oid_tostr(id, sizeof id, git_commit_parent_id(child->git, index)));
}

typedef struct {
    const known_commit *known;
    bool old; /* the range's start leads to it */
} visit;

typedef struct {
    snax_arena arena;
    snax_map visits;
    SNAX_ARRAY(visit *) waiting;
} walk;

static void reach(walk *self, const known_commit *known, bool old)
{
    visit *next = snax_map_get(&self->visits, known->commit.id);
    if (!next) {
        next = snax_arena_copy(&self->arena, &(visit){known, old}, sizeof *next);
        snax_map_put(&self->visits, known->commit.id, next);
        SNAX_PUSH(&self->arena, self->waiting, next);
    }
    next->old = next->old || old;
}

/* The newest, and of equals an old one, so that a commit is known to be old by its turn. NULL once all are old. */
static const visit *take_next(walk *self)
{
    visit **best = NULL;
    bool any_new = false;
    SNAX_EACH (item, self->waiting) {
        git_time_t lead = best ? git_commit_time((*item)->known->git) - git_commit_time((*best)->known->git) : 1;
        if (lead > 0 || (lead == 0 && (*item)->old))
            best = item;
        any_new = any_new || !(*item)->old;
    }
    if (!best || !any_new)
        return NULL;
    const visit *taken = *best;
    *best = self->waiting.items[--self->waiting.count];
    return taken;
}

static void walk_range(snax_commit_range *out, snax_commits *self, const known_commit *start, const known_commit *last)
{
    walk way = {0};
    bool descends = !start || start == last;
    out->bounded = start && start->git;
    if (out->bounded)
        reach(&way, start, true);
    reach(&way, last, false);
    int steps = 0;
    for (const visit *next; steps < MAX_WALK && (next = take_next(&way)); steps++) {
        if (!next->old)
            SNAX_PUSH(&self->arena, out->commits, &next->known->commit);
        for (unsigned i = 0; i < git_commit_parentcount(next->known->git); i++) {
            const known_commit *parent = parent_of(self, next->known, i);
            bool is_start = start && parent == start;
            descends = descends || is_start;
            out->bounded = out->bounded || (is_start && !next->old);
            if (parent->git)
                reach(&way, parent, next->old);
            else if (!next->old)
                out->gap = SNAX_GAP_SHALLOW;
        }
    }
    if (steps == MAX_WALK)
        out->gap = SNAX_GAP_LONG;
    else if (!descends && !out->gap)
        out->gap = SNAX_GAP_REWRITTEN;
    snax_map_free(&way.visits);
    snax_arena_free(&way.arena);
}

const snax_commit_range *snax_commits_between(snax_commits *commits, const char *after, const char *last)
{
    const char *name = snax_arena_format(&commits->arena, "%s..%s", after ? after : "", last);
    snax_commit_range *range = snax_map_get(&commits->ranges, name);
    if (range)
        return range;
    range = snax_arena_alloc(&commits->arena, sizeof *range);
    snax_map_put(&commits->ranges, name, range);
    const known_commit *end = look_up(commits, last);
    if (end->git)
        walk_range(range, commits, after ? look_up(commits, after) : NULL, end);
    else
        range->gap = SNAX_GAP_REWRITTEN;
    return range;
}

/* Replaces a tree's id by that of an entry, or by zero. A submodule stands for all that is in it. */
static void descend(git_oid *id, bool *is_tree, git_repository *git, const char *name)
{
    git_tree *tree = NULL;
    if (!*is_tree)
        return;
    const git_tree_entry *entry = git_tree_lookup(&tree, git, id) == 0 ? git_tree_entry_byname(tree, name) : NULL;
    *id = entry ? *git_tree_entry_id(entry) : (git_oid){{0}};
    *is_tree = entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
    git_tree_free(tree);
}

/* Stops at the first folder that the two share. parent is NULL for the first commit. */
static bool differs(snax_commits *self, const git_commit *commit, const git_commit *parent, const char *path)
{
    snax_arena scratch = {0};
    git_oid ids[] = {*git_commit_tree_id(commit), parent ? *git_commit_tree_id(parent) : (git_oid){{0}}};
    bool is_tree[] = {true, parent != NULL};
    char *rest = snax_repository_path(&scratch, self->repository, path);
    for (const char *name; !git_oid_equal(&ids[0], &ids[1]) && (name = strsep(&rest, "/"));)
        for (size_t i = 0; i < SNAX_COUNT(ids); i++)
            descend(&ids[i], &is_tree[i], self->repository->git, name);
    snax_arena_free(&scratch);
    self->budget--;
    return !git_oid_equal(&ids[0], &ids[1]);
}

/* A merge has changed only what it took from none of its parents. */
static bool touches(snax_commits *self, const known_commit *commit, const char *path)
{
    unsigned count = git_commit_parentcount(commit->git);
    for (unsigned i = 0; i < count; i++) {
        const git_commit *parent = parent_of(self, commit, i)->git;
        if (!parent || !differs(self, commit->git, parent, path))
            return false;
    }
    return count || differs(self, commit->git, NULL, path);
}

snax_commit_list snax_commits_touching(snax_commits *commits, const snax_commit_range *range, const snax_strings *paths)
{
    snax_commit_list found = {0};
    for (size_t i = 0; i < range->commits.count && (range->bounded || !found.count); i++) {
        bool touched = false;
        if (commits->budget < (long)paths->count)
            return (snax_commit_list){0};
        SNAX_EACH (path, *paths)
            touched = touched || touches(commits, (const known_commit *)range->commits.items[i], *path);
        if (touched)
            SNAX_PUSH(&commits->arena, found, range->commits.items[i]);
    }
    return found;
}

int snax_commits_uncommitted(snax_commits *commits, const snax_strings *paths)
{
    SNAX_EACH (path, *paths) {
        unsigned status = 0;
        if (commits->budget < STATUS_COST)
            return -1;
        commits->budget -= STATUS_COST;
        const char *inside = snax_repository_path(&commits->arena, commits->repository, *path);
        if (git_status_file(&status, commits->repository->git, inside) == 0 && (status & ~(unsigned)GIT_STATUS_IGNORED))
            return 1;
    }
    return 0;
}
