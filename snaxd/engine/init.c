/* `init`: gives a project the default graph to edit, and has git ignore what SNAX writes. */
#include "engine/project.h"

#include "base/files.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_IGNORE_FILE = 16 << 20 };

static int write_with(int flags, const char *path, snax_bytes bytes)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    int rc = fd < 0 ? -1 : snax_write_all(fd, bytes.data, bytes.len);
    return fd >= 0 && close(fd) < 0 ? -1 : rc;
}

static bool has_line(const char *text, const char *line)
{
    for (const char *at = text; (at = strstr(at, line)); at++)
        if ((at == text || at[-1] == '\n') && strchr("\r\n", at[strlen(line)]))
            return true;
    return false;
}

static int ignore_outputs(json_t *added, const char *path, snax_error *error)
{
    static const char *const lines[] = {"/" SNAX_STATE_FOLDER "/", "/build/assets/", "/build/assets[-@]*/"};
    snax_buffer old = {0};
    snax_buffer more = {0};
    int rc = snax_read_file(&old, path, MAX_IGNORE_FILE) < 0 && errno != ENOENT ? -1 : 0;
    for (size_t i = 0; i < SNAX_COUNT(lines); i++) {
        if (has_line(snax_buffer_text(&old), lines[i]))
            continue;
        bool unfinished = !more.len && old.len && old.data[old.len - 1] != '\n';
        snax_buffer_format(&more, "%s%s\n", unfinished ? "\n" : "", lines[i]);
        json_array_append_new(added, json_string(lines[i]));
    }
    if (rc < 0 || (more.len && write_with(O_APPEND, path, snax_buffer_bytes(&more)) < 0))
        rc = snax_error_from_errno(error, "cannot update %s", path);
    snax_buffer_free(&old);
    snax_buffer_free(&more);
    return rc;
}

static bool is_in_git(snax_arena *arena, const char *folder)
{
    return access(snax_path_join(arena, folder, ".git"), F_OK) == 0 ||
           (strcmp(folder, "/") != 0 && is_in_git(arena, snax_path_folder(arena, folder)));
}

int snax_command_init(snax_session *session, snax_error *error)
{
    const char *root = session->request->root;
    const char *graph = snax_path_join(&session->arena, root, SNAX_GRAPH_FILE);
    bool created = write_with(O_EXCL, graph, snax_graph_default()) == 0;
    if (!created && errno != EEXIST)
        return snax_error_from_errno(error, "cannot write %s", graph);
    json_t *ignored = json_array();
    json_object_update_new(
        session->result, json_pack("{sosbso}", "graph", snax_json_text(graph), "created", created, "ignored", ignored));
    if (!is_in_git(&session->arena, root)) {
        snax_session_notice(
            session,
            "this folder is not in git; if you put it there, run `snax init` again to have git ignore the outputs");
        return 0;
    }
    return ignore_outputs(ignored, snax_path_join(&session->arena, root, ".gitignore"), error);
}
