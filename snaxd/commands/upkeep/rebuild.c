#include "commands/upkeep/rebuild.h"

#include "engine/build.h"
#include "lib/files.h"
#include "lib/path.h"
#include "store/history/browse.h"
#include "store/state/verify_queries.h"
#include "store/state_folder.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int open_project(snax_rebuild *self, const char *graph, snax_error *error)
{
    snax_session *session = self->session;
    const snax_request *own = session->request;
    snax_project_close(&self->project);
    self->request.graph = graph;
    session->request = &self->request;
    int rc = snax_project_open(&self->project, session, error);
    session->request = own;
    return rc;
}

const char *snax_recorded_graph(snax_arena *arena, const snax_request *request, snax_store *store)
{
    json_t *outline = json_loads(snax_browse_outline(arena, store), 0, NULL);
    const char *name = snax_arena_strdup(arena, snax_json_string(outline, "file"));
    const char *path = snax_path_against(arena, request->root, name);
    json_decref(outline);
    return *name && access(path, F_OK) == 0 ? path : NULL;
}

static bool gives_graph(snax_rebuild *self, const char *graph, const snax_hash *digest)
{
    snax_error unused;
    return open_project(self, graph, &unused) == 0 && snax_hash_equal(&self->project.graph_digest, digest);
}

static int choose_graph(snax_rebuild *self, snax_store *store, snax_error *error)
{
    snax_arena *arena = &self->session->arena;
    const snax_request *request = self->session->request;
    const char *recorded = request->graph ? NULL : snax_recorded_graph(arena, request, store);
    if (!recorded)
        return open_project(self, request->graph, error);
    if (strcmp(recorded, snax_path_join(arena, request->root, SNAX_GRAPH_FILE)) != 0)
        return open_project(self, recorded, error);
    /* That name stands for a commit's own file, and for the one on disk if --graph named it. */
    snax_folder_facts facts = snax_store_folder_facts(store);
    if (self->request.commit && (gives_graph(self, NULL, &facts.graph) || gives_graph(self, recorded, &facts.graph)))
        return 0;
    return open_project(self, NULL, error);
}

int snax_rebuild_open(snax_rebuild *out, snax_session *session, snax_store *store, const char *folder,
                      snax_error *error)
{
    const snax_request *request = session->request;
    snax_last_build last = {.target = request->target, .named_out = request->out != NULL};
    if (!snax_verify_last_build(&last, &session->arena, store))
        snax_session_notice(session, "the history does not say what %s last got, so the files on disk are built",
                            folder);
    *out = (snax_rebuild){.session = session, .request = *request, .out = folder};
    out->request.command = "build";
    out->request.commit = last.commit;
    out->request.target = last.target;
    out->request.out = folder;
    out->request.usual_out = last.named_out ? NULL : folder;
    out->request.cache_size = INT64_MAX; /* how much the user's builds keep is not known here */
    return choose_graph(out, store, error);
}

void snax_rebuild_close(snax_rebuild *rebuild)
{
    snax_store_close(&rebuild->clean);
    snax_project_close(&rebuild->project);
    if (!rebuild->side)
        return;
    snax_remove_tree(snax_path_join(&rebuild->session->arena, rebuild->side, "state")); /* its lock goes last */
    snax_remove_tree(snax_path_join(&rebuild->session->arena, rebuild->side, "out"));
    close(rebuild->side_lock);
    snax_state_sweep(rebuild->request.state);
}

int snax_run_inner_build(json_t **result, const snax_session *outer, const snax_request *request, snax_error *error)
{
    snax_session session;
    snax_session_nest(&session, outer, request);
    *result = session.result;
    int rc = snax_command_build(&session, error);
    snax_arena_free(&session.arena);
    return rc;
}

int snax_rebuild_on_the_side(json_t **result, snax_rebuild *rebuild, snax_error *error)
{
    snax_arena *arena = &rebuild->session->arena;
    snax_request request = rebuild->request;
    snax_state_sweep(request.state);
    if (snax_state_open_temporary(&rebuild->side_lock, &rebuild->side, arena, request.state, error) < 0)
        return -1;
    if (snax_path_below(request.state, request.root) && !snax_state_hide(request.state))
        return snax_error_from_errno(error, "cannot hide the state folder %s from the clean build", request.state);
    request.state = snax_path_join(arena, rebuild->side, "state");
    request.out = snax_path_join(arena, rebuild->side, "out");
    request.takes_no_snapshot = true;
    if (snax_run_inner_build(result, rebuild->session, &request, error) < 0 ||
        snax_store_open(&rebuild->clean, request.state, SNAX_SQL_READ, NULL, error) < 0)
        return -1;
    snax_store_choose_folder(&rebuild->clean, snax_project_relative(&request, request.out), false);
    return 0;
}

/* A file that cannot be read is left out: it is reported as missing or damaged. */
static int keep_copy(snax_arena *scratch, const char *from, const char *to, snax_error *error)
{
    snax_content unused;
    int source = open(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (source < 0)
        return 0;
    int copy = snax_make_folders(snax_path_folder(scratch, to)) < 0
                   ? -1
                   : open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int rc = copy < 0 || snax_hash_copy(&unused, source, copy) == SNAX_COPY_WRITE_FAILED
                 ? snax_error_from_errno(error, "cannot write %s", to)
                 : 0;
    snax_close(copy);
    close(source);
    return rc < 0 ? snax_discard_file(to) : 0;
}

int snax_rebuild_keep_differences(const char **folder, snax_rebuild *rebuild, const snax_comparison *comparison,
                                  snax_error *error)
{
    const char *top = snax_path_join(&rebuild->session->arena, rebuild->request.state, SNAX_DIFFERENCES_FOLDER);
    int rc = 0;
    snax_remove_tree(top);
    *folder = comparison->differences.count ? top : NULL;
    SNAX_EACH (difference, comparison->differences) {
        snax_arena scratch = {0};
        const char *path = difference->path;
        if (rc == 0 && difference->in_folder)
            rc = keep_copy(&scratch, snax_path_join(&scratch, rebuild->out, path),
                           snax_arena_format(&scratch, "%s/yours/%s", top, path), error);
        if (rc == 0 && difference->in_clean)
            rc = keep_copy(&scratch, snax_arena_format(&scratch, "%s/out/%s", rebuild->side, path),
                           snax_arena_format(&scratch, "%s/clean/%s", top, path), error);
        snax_arena_free(&scratch);
    }
    return rc;
}
