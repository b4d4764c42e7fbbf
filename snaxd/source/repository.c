#include "source/repository.h"

#include "lib/files.h"
#include "lib/layout.h"
#include "lib/path.h"
#include "source/git_command.h"
#include "source/objects.h"
#include "source/quarantine.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Late, as it takes milliseconds that a project outside git need not pay. */
static void start_libgit2(void)
{
    /* Those that leave its objects and settings readable. With refstorage, git is asked about refs. */
    const char *extensions[] = {"worktreeconfig", "partialclone", "preciousobjects", "relativeworktrees", "refstorage"};
    git_libgit2_init();
    snax_small_objects_start();
    /* Left to itself, it maps packs a gigabyte at a time. */
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, (size_t)8 << 20);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, (size_t)48 << 20);
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, SNAX_COUNT(extensions));
    git_libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
    /* As git itself does when it checks files out: zlib's checksum catches damage at a tenth of the cost. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
}

snax_repositories *snax_repositories_new(const atomic_bool *cancelled)
{
    snax_repositories *set = snax_alloc(sizeof *set);
    pthread_mutex_init(&set->lock, NULL);
    set->cancelled = cancelled;
    set->quarantine = snax_quarantine_get();
    return set;
}

void snax_repositories_free(snax_repositories *set)
{
    SNAX_EACH (repository, set->all) {
        git_odb_free((*repository)->odb);
        snax_map_free(&(*repository)->listed);
        if ((*repository)->git)
            snax_handle_leave((*repository)->git, (*repository)->location, &(*repository)->fingerprint);
    }
    snax_arena_free(&set->arena);
    pthread_mutex_destroy(&set->lock);
    free(set);
}

void *snax_repositories_keep(snax_repositories *set, const void *data, size_t size)
{
    pthread_mutex_lock(&set->lock);
    void *copy = snax_arena_copy(&set->arena, data, size);
    pthread_mutex_unlock(&set->lock);
    return copy;
}

static bool exists(snax_arena *scratch, const char *folder, const char *name)
{
    return access(snax_path_join(scratch, folder, name), F_OK) == 0;
}

static bool belongs_to_another(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid != geteuid();
}

static int check_trust(const snax_repository *repository, snax_error *error)
{
    if (snax_configuration_trusts(repository->set, repository->location))
        return 0;
    return snax_error_set(error, "git",
                          "the repository %s belongs to another user, so git does not trust it; build as its "
                          "owner, or run: git config --global --add safe.directory '%s'",
                          repository->location, repository->location);
}

/* Returns libgit2's code. */
static int open_with_libgit2(snax_repository *self, snax_arena *arena, bool trusted)
{
    /* A removed submodule's git folder still names its work tree, and opens only if that is disregarded. */
    unsigned flags = GIT_REPOSITORY_OPEN_NO_SEARCH | (self->bare ? GIT_REPOSITORY_OPEN_BARE : 0);
    if (!(self->git = snax_handle_take(&self->fingerprint, self->location))) {
        if (trusted)
            git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
        int rc = git_repository_open_ext(&self->git, self->location, flags, NULL);
        if (trusted)
            git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 1);
        if (rc < 0)
            return rc;
        self->fingerprint = snax_handle_fingerprint(self->git, self->location);
    }
    self->bare = git_repository_is_bare(self->git);
    self->git_folder = snax_path_clean(arena, git_repository_path(self->git));
    self->common_folder = snax_path_clean(arena, git_repository_commondir(self->git));
    self->work_tree = self->bare ? NULL : snax_path_clean(arena, git_repository_workdir(self->git));
    return git_repository_odb(&self->odb, self->git);
}

/* A linked work tree's git folder names the shared one in a file. */
static const char *common_folder_of(snax_arena *arena, const char *git_folder)
{
    char *named = snax_file_text(arena, snax_path_join(arena, git_folder, "commondir"), PATH_MAX);
    named[strcspn(named, "\r\n")] = '\0';
    return snax_resolve_path(arena, snax_path_against(arena, git_folder, named));
}

static int open_with_git(snax_repository *self, snax_arena *arena, snax_error *error)
{
    const char *arguments[] = {SNAX_GIT_ANY_WORK_TREE, "rev-parse",          "--show-object-format",
                               "--is-bare-repository", "--absolute-git-dir", NULL};
    snax_buffer output = {0};
    self->git_folder = self->bare ? self->location : snax_path_join(arena, self->location, ".git");
    int rc = snax_git_ask(&output, self, self->bare ? arguments : arguments + 1, error);
    char *rest = snax_arena_copy(arena, snax_buffer_text(&output), output.len - (output.len > 0));
    snax_buffer_free(&output);
    const char *format = strsep(&rest, "\n");
    const char *bare = strsep(&rest, "\n");
    if (rc < 0)
        return -1;
    if (!rest || (strcmp(format, "sha1") != 0 && strcmp(format, "sha256") != 0))
        return snax_error_set(error, "git", "the repository %s names its objects by \"%s\"; use SHA-1 or SHA-256",
                              self->location, format);
    self->bare = self->bare || strcmp(bare, "true") == 0;
    self->git_folder = rest;
    self->common_folder = common_folder_of(arena, rest);
    self->work_tree = self->bare ? NULL : self->location;
    if (strcmp(format, "sha256") == 0)
        self->id_size = sizeof(snax_oid);
    else if (git_odb_open(&self->odb, snax_path_join(arena, self->common_folder, "objects")) < 0)
        return snax_error_from_git(error, self->location);
    return 0;
}

/* Leaves git_folder NULL if there is no repository. */
static int open_either_way(snax_repository *self, snax_arena *arena, bool trusted, snax_error *error)
{
    if (snax_handle_was_refused(self->location) && open_with_git(self, arena, error) == 0)
        return 0;
    int rc = open_with_libgit2(self, arena, trusted);
    if (self->git)
        return rc < 0 ? snax_error_from_git(error, self->location) : 0;
    /* libgit2 1.5 says the same of a .git file that leads to another user's folder. */
    bool is_absent = rc == GIT_ENOTFOUND && (self->bare || exists(arena, self->location, ".git/."));
    if (!is_absent && open_with_git(self, arena, error) == 0) {
        snax_handle_note_refusal(self->location);
        return 0;
    }
    self->git_folder = NULL;
    return rc == GIT_ENOTFOUND ? 0 : -1;
}

static int open_repository(snax_repository *self, snax_arena *arena, snax_error *error)
{
    const char *dot_git = snax_path_join(arena, self->location, ".git");
    bool foreign = belongs_to_another(self->location) || belongs_to_another(dot_git);
    self->bare = snax_layout_is_bare(self->location);
    if (!self->bare && access(dot_git, F_OK) < 0)
        return 0;
    if (foreign && check_trust(self, error) < 0)
        return -1;
    if (open_either_way(self, arena, foreign, error) < 0)
        return -1;
    if (!self->git_folder)
        return 0;
    if (!foreign && belongs_to_another(self->git_folder) && check_trust(self, error) < 0)
        return -1;
    SNAX_EACH (folder, self->set->quarantine)
        if (self->odb && git_odb_add_disk_alternate(self->odb, *folder) < 0)
            return snax_error_from_git(error, *folder);
    return snax_configuration_read(self, error);
}

int snax_repository_open(snax_repository **out, snax_repositories *set, const char *location, const char *mount,
                         snax_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libgit2);
    pthread_mutex_lock(&set->lock);
    snax_repository *repository = snax_arena_alloc(&set->arena, sizeof *repository);
    *repository = (snax_repository){.set = set,
                                    .id_size = SNAX_SHA1_SIZE,
                                    .location = snax_arena_strdup(&set->arena, location),
                                    .mount = snax_arena_strdup(&set->arena, mount),
                                    .above = ""};
    SNAX_PUSH(&set->arena, set->all, repository);
    int rc = open_repository(repository, &set->arena, error);
    pthread_mutex_unlock(&set->lock);
    *out = rc == 0 && repository->git_folder ? repository : NULL;
    return rc;
}

int snax_repository_discover(snax_repository **out, snax_repositories *set, const char *root, snax_error *error)
{
    snax_arena scratch = {0};
    int rc = 0;
    *out = NULL;
    for (const char *folder = root;; folder = snax_path_folder(&scratch, folder)) {
        if (exists(&scratch, folder, ".git") || (folder == root && snax_layout_is_bare(root)))
            rc = snax_repository_open(out, set, folder, "", error);
        if (*out) {
            const char *above = snax_path_below(root, folder);
            (*out)->above = snax_repositories_keep(set, above, strlen(above));
        }
        if (*out || rc < 0 || strcmp(folder, "/") == 0)
            break;
    }
    snax_arena_free(&scratch);
    return rc;
}

char *snax_repository_path(snax_arena *arena, const snax_repository *repository, const char *path)
{
    return snax_path_join(arena, repository->above, snax_path_below(path, repository->mount));
}
