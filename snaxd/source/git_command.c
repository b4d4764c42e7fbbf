#include "source/git_command.h"

#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT = 1 << 30, MAX_ARGUMENT = 100 * 1000, POLL_MICROSECONDS = 2000 };

/* A hook's environment points at the repository that it ran for, which may be another. */
static snax_strings environment(snax_arena *arena)
{
    static const char *const dropped[] = {
        "GIT_DIR=",    "GIT_WORK_TREE=",        "GIT_INDEX_FILE=",      "GIT_COMMON_DIR=",
        "GIT_PREFIX=", "GIT_OBJECT_DIRECTORY=", "GIT_TERMINAL_PROMPT=",
    };
    snax_strings kept = {0};
    for (char **variable = environ; *variable; variable++) {
        bool drop = false;
        for (size_t i = 0; i < SNAX_COUNT(dropped); i++)
            drop = drop || snax_text_starts_with(*variable, dropped[i]);
        if (!drop)
            SNAX_PUSH(arena, kept, *variable);
    }
    SNAX_PUSH(arena, kept, "GIT_TERMINAL_PROMPT=0");
    SNAX_PUSH(arena, kept, NULL);
    return kept;
}

/* Returns an errno value. */
static int spawn(pid_t *out, const snax_repository *repository, const char *const *arguments, const int streams[3])
{
    snax_arena scratch = {0};
    snax_strings argv = {0};
    const char *folder = git_repository_path(repository->git);
    const char *work_tree = git_repository_workdir(repository->git);
    const char *common[] = {"git",
                            "-C",
                            work_tree ? work_tree : folder,
                            "--git-dir",
                            folder,
                            "-c",
                            "http.lowSpeedLimit=1",
                            "-c",
                            "http.lowSpeedTime=60"};
    for (size_t i = 0; i < SNAX_COUNT(common); i++)
        SNAX_PUSH(&scratch, argv, common[i]);
    for (; *arguments; arguments++)
        SNAX_PUSH(&scratch, argv, *arguments);
    SNAX_PUSH(&scratch, argv, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigset_t none;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    /* Without a terminal, ssh fails where it would wait for a password. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawnp(out, "git", &actions, &attributes, (char *const *)argv.items,
                               (char *const *)environment(&scratch).items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    snax_arena_free(&scratch);
    return failure;
}

static bool succeeds(pid_t git, const atomic_bool *cancelled)
{
    int status = 0;
    pid_t ended;
    while ((ended = waitpid(git, &status, WNOHANG)) == 0) {
        if (atomic_load(cancelled))
            kill(-git, SIGTERM);
        usleep(POLL_MICROSECONDS);
    }
    return ended == git && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static void keep_last_line(snax_buffer *text)
{
    size_t end = text->len;
    while (end && strchr("\r\n ", text->data[end - 1]))
        end--;
    size_t start = end;
    while (start && !strchr("\r\n", text->data[start - 1]))
        start--;
    snax_buffer_resize(text, end);
    snax_buffer_drop_front(text, start);
}

int snax_git_command(snax_buffer *output, snax_buffer *said, const snax_repository *repository,
                     const char *const *arguments, const char *input)
{
    /* Files in memory rather than pipes: nothing can fill up and block. */
    int streams[3];
    for (size_t i = 0; i < SNAX_COUNT(streams); i++)
        streams[i] = memfd_create("git", MFD_CLOEXEC);
    pid_t git = 0;
    int failure = snax_write_all(streams[0], input, strlen(input)) < 0 || lseek(streams[0], 0, SEEK_SET) < 0
                      ? errno
                      : spawn(&git, repository, arguments, streams);
    bool succeeded = failure == 0 && succeeds(git, repository->set->cancelled);
    if (succeeded && output)
        succeeded = lseek(streams[1], 0, SEEK_SET) == 0 && snax_read_all(output, streams[1], MAX_OUTPUT) == 0;
    if (!succeeded) {
        snax_buffer_resize(said, 0);
        if (failure)
            snax_buffer_format(said, "cannot run git: %s", strerror(failure));
        else if (lseek(streams[2], 0, SEEK_SET) == 0)
            snax_read_all(said, streams[2], MAX_OUTPUT);
        if (strstr(snax_buffer_text(said), "'lfs' is not a git command"))
            snax_buffer_add_text(said, "\ngit-lfs is not installed");
        keep_last_line(said);
    }
    for (size_t i = 0; i < SNAX_COUNT(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return succeeded ? 0 : -1;
}

void snax_git_fetch_objects(snax_buffer *said, const snax_repository *repository, const char *ids)
{
    const char *arguments[] = {"-c",
                               "fetch.negotiationAlgorithm=noop",
                               "-c",
                               "maintenance.auto=false",
                               "fetch",
                               "--no-tags",
                               "--no-write-fetch-head",
                               "--recurse-submodules=no",
                               "--filter=blob:none",
                               "--stdin",
                               "--",
                               repository->promisor,
                               NULL};
    if (repository->promisor)
        snax_git_command(NULL, said, repository, arguments, ids);
}

/* Patterns are separated by commas and have no sure way to escape, so special characters become wildcards. */
static void add_pattern(snax_buffer *patterns, const char *path)
{
    snax_buffer_add_text(patterns, patterns->len ? ",/" : "/");
    for (const char *c = path; *c; c++)
        snax_buffer_add(patterns, strchr(",*?[]\\ ", *c) ? "?" : c, 1);
}

void snax_git_fetch_lfs(snax_buffer *said, const snax_repository *repository, const snax_strings *paths)
{
    snax_buffer patterns = {0};
    for (size_t i = 0; i < paths->count && repository->remote && *repository->commit; i++) {
        add_pattern(&patterns, paths->items[i]);
        if (i + 1 < paths->count && patterns.len < MAX_ARGUMENT)
            continue;
        const char *arguments[] = {"lfs", "fetch", "--include",        patterns.data,      "--exclude",
                                   "",    "--",    repository->remote, repository->commit, NULL};
        snax_git_command(NULL, said, repository, arguments, "");
        snax_buffer_resize(&patterns, 0);
    }
    snax_buffer_free(&patterns);
}
