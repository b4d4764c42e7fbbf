/* `diff`, and its patch. */
#include "commands/delivery/commands.h"

#include "commands/delivery/archive.h"
#include "commands/delivery/diff.h"
#include "lib/files.h"
#include "lib/layout.h"
#include "lib/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    snax_session *session;
    int fd;
    uint64_t size;
} patch_file;

static int refuse_write(const snax_session *session, snax_error *error)
{
    return snax_error_from_errno(error, "cannot write %s", session->request->patch);
}

static int write_bytes(void *context, snax_bytes bytes, snax_error *error)
{
    patch_file *self = context;
    if (snax_session_is_cancelled(self->session))
        return snax_error_set(error, "cancelled", "stopped before the patch was written");
    self->size += bytes.len;
    return snax_write_all(self->fd, bytes.data, bytes.len) < 0 ? refuse_write(self->session, error) : 0;
}

/* No output has a line break in its path. */
static int add_removals(snax_zip *zip, const snax_strings *removed, snax_error *error)
{
    snax_buffer list = {0};
    SNAX_EACH (path, *removed)
        snax_buffer_format(&list, "%s\n", *path);
    snax_zip_begin(zip, SNAX_REMOVED_FILE, list.len, false);
    int rc = snax_zip_add(zip, snax_buffer_bytes(&list), error);
    snax_buffer_free(&list);
    return rc;
}

static int fill(patch_file *file, snax_snapshots *snapshots, const snax_diff *diff, snax_error *error)
{
    /* A patch is made once, and fetched many times. */
    snax_zip *zip = snax_zip_new((snax_zip_sink){write_bytes, file}, SNAX_ZIP_SMALL, diff->to.snapshot.started);
    int rc = diff->removed.count ? add_removals(zip, &diff->removed, error) : 0;
    if (rc == 0)
        rc = snax_archive_write(zip, snapshots, &diff->files, error);
    snax_zip_free(zip);
    return rc;
}

static int write_patch(snax_session *session, snax_snapshots *snapshots, const snax_diff *diff, snax_error *error)
{
    snax_arena *arena = &session->arena;
    const char *path = snax_resolve_path(arena, session->request->patch);
    const char *draft = snax_arena_format(arena, "%s/.snax-patch-%d", snax_path_folder(arena, path), getpid());
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return snax_error_set(error, "usage", "%s is not a plain file; give --patch a name such as patch.zip",
                              session->request->patch);
    unlink(draft);
    patch_file file = {session, open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), 0};
    if (file.fd < 0)
        return refuse_write(session, error);
    int rc = fill(&file, snapshots, diff, error);
    if (rc == 0 && (fsync(file.fd) < 0 || rename(draft, path) < 0))
        rc = refuse_write(session, error);
    close(file.fd);
    if (rc < 0)
        return snax_discard_file(draft);
    json_object_set_new(session->result, "patch", snax_json_text(session->request->patch));
    return json_object_set_new(session->result, "patch_size", json_integer((json_int_t)file.size));
}

static int compare(snax_session *session, snax_diff *diff, snax_error *error)
{
    snax_snapshots *snapshots;
    if (snax_snapshots_open(&snapshots, session->request->state, SNAX_SQL_READ, NULL, error) < 0)
        return -1;
    int rc = snax_diff_compare(diff, &session->arena, snapshots, error);
    if (rc == 0)
        json_object_update_new(session->result, snax_diff_report(diff));
    if (rc == 0 && session->request->patch)
        rc = write_patch(session, snapshots, diff, error);
    snax_snapshots_close(snapshots);
    return rc;
}

int snax_command_diff(snax_session *session, snax_error *error)
{
    const snax_strings *words = &session->request->words;
    snax_diff diff;
    if (words->count != 2)
        return snax_error_set(error, "usage", "name two snapshots, the older first, as in `snax diff v1.0 latest`");
    if (snax_delivery_find(&diff.from, session, words->items[0], false, error) < 0 ||
        snax_delivery_find(&diff.to, session, words->items[1], false, error) < 0)
        return -1;
    if (compare(session, &diff, error) == 0)
        return 0;
    /* What the patch needs of a trimmed snapshot is often still kept for a later one, which is why it was tried. */
    if (!diff.to.trimmed || !snax_error_is(error, "not-found") ||
        snax_delivery_find(&diff.to, session, words->items[1], true, error) < 0)
        return -1;
    return compare(session, &diff, error);
}
