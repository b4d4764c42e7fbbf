/* Which names are sources, and finding them. */
#include "source/backend.h"

#include "lib/files.h"
#include "lib/path.h"
#include "lib/text.h"
#include "lib/wire.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_NESTING = 256 }; /* folders, each in the one before */

int snax_source_tree_open(snax_source_tree **out, const char *root, const char *revision, const atomic_bool *cancelled,
                          snax_error *error)
{
    snax_source_tree *tree = snax_alloc(sizeof *tree);
    snax_repository *repository = NULL;
    tree->root = snax_arena_strdup(&tree->arena, root);
    tree->repositories = snax_repositories_new(cancelled);
    tree->root_fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int rc = tree->root_fd < 0 ? snax_error_from_errno(error, "cannot open the project %s", root)
                               : snax_repository_discover(&repository, tree->repositories, root, error);
    if (rc < 0)
        goto done;
    if (!revision && repository && repository->bare)
        revision = "HEAD";
    if (!revision)
        rc = snax_folder_open_tree(tree, repository, error);
    else if (repository)
        rc = snax_commit_open(tree, repository, revision, error);
    else
        rc =
            snax_error_set(error, "git", "%s is not in a git repository; leave out --commit to build the folder", root);
done:
    if (rc < 0)
        snax_source_tree_free(tree);
    *out = rc < 0 ? NULL : tree;
    return rc;
}

void snax_listing_free(snax_listing *listing)
{
    if (listing)
        snax_arena_free(&listing->arena);
    free(listing);
}

void snax_source_tree_forget(snax_source_tree *tree)
{
    SNAX_EACH (listing, tree->kept)
        snax_listing_free(*listing);
    tree->kept.count = 0;
    snax_map_free(&tree->folders);
}

void snax_source_tree_free(snax_source_tree *tree)
{
    if (!tree)
        return;
    snax_source_tree_forget(tree);
    snax_close(tree->root_fd);
    snax_repositories_free(tree->repositories);
    snax_arena_free(&tree->arena);
    free(tree);
}

int snax_source_tree_narrow(snax_source_tree *tree, const snax_scope *scope, snax_error *error)
{
    tree->scope = scope;
    if (snax_source_tree_walk(&tree->top, tree, scope->source, error) < 0)
        return -1;
    if (tree->top.name && tree->top.kind == SNAX_ENTRY_FOLDER)
        return 0;
    const char *cause = "is not in the commit";
    if (tree->top.name)
        cause = "is a link or a file";
    else if (!snax_source_tree_commit(tree))
        cause = "does not exist, or git ignores it";
    return snax_error_set(error, "graph", "the source folder \"%s\" %s; correct the graph's `source`", scope->source,
                          cause);
}

bool snax_name_is_backup(const char *name)
{
    const char *extension = snax_path_extension(name);
    if (strncasecmp(extension, "blend", 5) == 0 && extension[5]) /* Blender's .blend1, and .blend@ while it saves */
        return extension[5 + strspn(extension + 5, "0123456789@")] == '\0';
    return snax_text_ends_with(name, "~") || strcasecmp(extension, "bak") == 0 ||
           (name[0] == '#' && snax_text_ends_with(name, "#")) ||
           (name[0] == '.' && (name[1] == '#' || (strlen(extension) == 3 && snax_text_starts_with(extension, "sw"))));
}

static bool is_litter(const snax_entry *entry)
{
    static const char *const names[] = {
        ".git",      ".svn",        ".hg",           SNAX_STATE_FOLDER,  ".DS_Store",
        "Thumbs.db", "desktop.ini", ".mayaSwatches", SNAX_MANIFEST_FILE, SNAX_PULL_FOLDER};
    for (size_t i = 0; i < SNAX_COUNT(names); i++)
        if (strcasecmp(entry->name, names[i]) == 0)
            return true;
    return snax_text_starts_with(entry->name, "._") ||
           (entry->kind != SNAX_ENTRY_FOLDER && snax_name_is_backup(entry->name));
}

static bool is_source(snax_arena *scratch, const snax_scope *scope, const char *folder, const snax_entry *entry)
{
    bool is_folder = entry->kind == SNAX_ENTRY_FOLDER;
    if (is_litter(entry))
        return false;
    if (!scope->exclude && entry->kind == SNAX_ENTRY_FILE)
        return true;
    const char *path = snax_path_join(scratch, folder, entry->name);
    SNAX_EACH (hidden, scope->hidden) {
        const char *below = snax_path_below(*hidden, scope->source);
        if (below && strcmp(below, path) == 0)
            return false;
    }
    return !scope->exclude || !snax_glob_matches(scope->exclude, path, is_folder);
}

static void keep_only_sources(snax_listing *listing, snax_arena *scratch, const snax_scope *scope, const char *path)
{
    size_t kept = 0;
    SNAX_EACH (entry, listing->entries) {
        if (*path && strcmp(entry->name, SNAX_MANIFEST_FILE) == 0)
            listing->is_output_folder = true;
        if (is_source(scratch, scope, path, entry))
            listing->entries.items[kept++] = *entry;
    }
    listing->entries.count = listing->is_output_folder ? 0 : kept;
}

/* Unknown if any entry's is racy. */
static snax_stamp digest_entries(const snax_listing *listing)
{
    snax_buffer all = {0};
    snax_stamp stamp = {0};
    bool racy = false;
    SNAX_EACH (entry, listing->entries) {
        snax_put_text(&all, entry->name);
        snax_put_number(&all, entry->kind * 2U + entry->executable);
        snax_buffer_add(&all, &entry->stamp, sizeof entry->stamp);
        racy = racy || entry->racy;
    }
    snax_hash digest = snax_put_digest(&all);
    if (!racy)
        memcpy(&stamp, &digest, sizeof stamp);
    return stamp;
}

/* The length of the path of the first folder on the way that lies too deep, or 0. */
static size_t too_deep_at(const char *folder)
{
    size_t end = 0;
    for (int depth = 0; depth <= MAX_NESTING; depth++) {
        if (!folder[end])
            return 0;
        end += 1 + strcspn(folder + end + 1, "/");
    }
    return end;
}

static int check_limits(const char *folder, snax_error *error)
{
    if (strlen(folder) > SNAX_MAX_PATH)
        return snax_error_set(error, "bad-name", "its path is longer than %d bytes; move it up", SNAX_MAX_PATH);
    if (too_deep_at(folder))
        return snax_error_set(error, "bad-name", "folders are nested more than %d deep here; move it up", MAX_NESTING);
    return 0;
}

int snax_source_tree_list(snax_listing **out, const snax_source_tree *tree, const char *path, const snax_entry *folder,
                          snax_error *error)
{
    snax_arena scratch = {0};
    snax_listing *listing = snax_alloc(sizeof *listing);
    int rc =
        check_limits(path, error) < 0
            ? -1
            : tree->backend->list(listing, tree, snax_path_join(&scratch, tree->scope->source, path), folder, error);
    if (rc == 0) {
        keep_only_sources(listing, &scratch, tree->scope, path);
        SNAX_SORT(listing->entries, snax_compare_strings);
        if (!snax_stamp_is_known(&listing->stamp))
            listing->stamp = digest_entries(listing);
    } else {
        snax_listing_free(listing);
    }
    snax_arena_free(&scratch);
    *out = rc == 0 ? listing : NULL;
    return *out ? 0 : -1;
}

void snax_source_tree_keep(snax_source_tree *tree, const char *path, snax_listing *listing)
{
    SNAX_PUSH(&tree->arena, tree->kept, listing);
    snax_map_put(&tree->folders, path, listing);
}

int snax_source_tree_folder(snax_listing **out, snax_source_tree *tree, const char *path, snax_error *error)
{
    snax_entry *folder;
    *out = snax_map_get(&tree->folders, path);
    if (*out)
        return 0;
    if (snax_source_tree_find(&folder, tree, path, error) < 0)
        return -1;
    if (!folder || folder->kind != SNAX_ENTRY_FOLDER)
        return 0;
    if (snax_source_tree_list(out, tree, path, folder, error) < 0)
        return -1;
    snax_source_tree_keep(tree, path, *out);
    return 0;
}

int snax_source_tree_find(snax_entry **out, snax_source_tree *tree, const char *path, snax_error *error)
{
    *out = *path ? NULL : &tree->top;
    if (!*path)
        return 0;
    const char *name = snax_path_name(path);
    char *folder = snax_strdup(path);
    folder[name == path ? 0 : name - path - 1] = '\0';
    /* That folder is absent or refused, so what lies below it need not be recursed through. */
    size_t limit = too_deep_at(folder);
    if (limit)
        folder[limit] = '\0';
    snax_listing *listing;
    int rc = snax_source_tree_folder(&listing, tree, folder, error);
    if (rc == 0 && listing && listing->entries.count)
        *out = bsearch(&name, listing->entries.items, listing->entries.count, sizeof **out, snax_compare_strings);
    free(folder);
    return rc;
}

int snax_source_tree_find_in_project(snax_place *out, snax_source_tree *tree, const char *path, snax_error *error)
{
    snax_entry entry = {0};
    *out = (snax_place){.path = snax_arena_strdup(&tree->arena, path), .in_project = true};
    if (tree->backend->find_file(&entry, tree, out->path, error) < 0)
        return -1;
    if (entry.name && entry.kind == SNAX_ENTRY_FILE)
        out->entry = snax_arena_copy(&tree->arena, &entry, sizeof entry);
    return 0;
}

bool snax_source_tree_list_in_project(snax_strings *out, snax_arena *arena, const snax_source_tree *tree,
                                      const char *path)
{
    snax_entry folder;
    snax_listing listing = {0};
    snax_error unused;
    bool listed = snax_source_tree_walk(&folder, tree, path, &unused) == 0 && folder.name &&
                  folder.kind == SNAX_ENTRY_FOLDER && tree->backend->list(&listing, tree, path, &folder, &unused) == 0;
    *out = (snax_strings){0};
    SNAX_EACH (entry, listing.entries)
        SNAX_PUSH(arena, *out, snax_arena_strdup(arena, entry->name));
    snax_arena_free(&listing.arena);
    return listed;
}
