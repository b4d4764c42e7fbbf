/* The real output folder. */
#include "publish/apply.h"

#include "lib/files.h"
#include "lib/layout.h"
#include "publish/staging.h"
#include "publish/steps.h"
#include "store/state/grouped_nodes.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* What a killed run, or a plan that was given up, left there would take room, or be published with a later tree. */
static int remove_staging(snax_output *folder, snax_error *error)
{
    if (snax_remove_tree(snax_path_join(&folder->arena, folder->path, SNAX_STAGING_FOLDER)) < 0)
        return snax_error_from_errno(error, "cannot remove %s/%s", folder->path, SNAX_STAGING_FOLDER);
    return 0;
}

static int open_folder(snax_output *folder, snax_error *error)
{
    snax_make_folders(folder->path);
    int making = errno;
    folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->fd < 0) {
        errno = errno == ENOENT ? making : errno;
        return snax_error_from_errno(error, "cannot use %s as the output folder", folder->path);
    }
    if (snax_manifest_open(&folder->manifest, folder->fd, folder->path, true, folder->monitor, error) < 0) {
        snax_manifest_close(&folder->manifest);
        return -1;
    }
    snax_apply_recall_changes(folder);
    return remove_staging(folder, error);
}

static void close_folder(snax_output *folder)
{
    snax_error unused;
    if (folder->manifest.fd >= 0)
        remove_staging(folder, &unused);
}

static int stage(snax_output *folder, snax_plan *plan, snax_error *error)
{
    int rc = snax_steps_stage(folder, plan, snax_stage_file, error);
    bool is_whole = true;
    SNAX_EACH (step, plan->steps)
        is_whole = is_whole && !step->lost;
    return rc < 0 || is_whole ? rc : remove_staging(folder, error);
}

typedef struct {
    snax_buffer text;
    int64_t count;
} listed_lines;

static void list_file(void *context, const snax_claimed_file *file, const char *builder, bool stale)
{
    (void)builder, (void)stale;
    listed_lines *lines = context;
    snax_manifest_add_file(&lines->text, file->path, &file->content, file->node, file->name, file->borrowed);
    lines->count++;
}

static void remember_manifest(snax_output *folder, int64_t lines, int64_t dead)
{
    snax_folder_facts facts = snax_store_folder_facts(folder->store);
    bool same = snax_hash_equal(&facts.manifest_id, &folder->manifest.id);
    facts.manifest_id = folder->manifest.id;
    facts.manifest_size = folder->manifest.size;
    facts.manifest_lines = lines + (same ? facts.manifest_lines : 0);
    facts.manifest_dead_lines = dead + (same ? facts.manifest_dead_lines : 0);
    snax_store_set_folder_facts(folder->store, &facts);
}

static int write_manifest(snax_output *folder, snax_error *error)
{
    listed_lines lines = {0};
    const char *nodes = snax_grouped_nodes_get(&folder->arena, folder->store);
    if (nodes)
        snax_manifest_add_nodes(&lines.text, nodes);
    if (folder->is_adopted) {
        json_decref(folder->manifest.project);
        folder->manifest.project = snax_owner_describe(&folder->arena, &folder->applicant);
    }
    snax_outputs_visit(folder->store, list_file, &lines);
    int rc = snax_store_check(folder->store, error);
    if (rc == 0 &&
        ((mkdirat(folder->fd, SNAX_STAGING_FOLDER, 0777) < 0 && errno != EEXIST) ||
         snax_manifest_replace(&folder->manifest, folder->fd, SNAX_STAGING_FOLDER "/manifest", &lines.text) < 0))
        rc = snax_error_from_errno(error, "cannot write %s/%s", folder->path, SNAX_MANIFEST_FILE);
    if (rc == 0)
        remember_manifest(folder, lines.count, 0);
    snax_buffer_free(&lines.text);
    return rc;
}

static int append_manifest(snax_output *folder, const snax_buffer *lines, int64_t count, int64_t dead,
                           snax_error *error)
{
    if (count == 0)
        return 0;
    if (snax_manifest_append(&folder->manifest, lines) < 0)
        return snax_error_from_errno(error, "cannot write %s/%s", folder->path, SNAX_MANIFEST_FILE);
    remember_manifest(folder, count, dead);
    return 0;
}

const snax_output_kind snax_real_folder = {open_folder,     stage,          snax_apply,
                                           append_manifest, write_manifest, close_folder};
