#include "pull/folder/step.h"

#include "lib/files.h"
#include "pull/folder/disk.h"

#include <errno.h>

/* One that cannot be read gets the hash of zeros. Fails only if a program keeps others from reading it. */
static int read_hash(snax_hash *out, snax_stamp *stamp, snax_folder *folder, const char *path)
{
    snax_content content = {0};
    snax_file_status status;
    int fd = snax_folder_open_file(folder, path, SNAX_OPEN_READ);
    if (fd < 0 && errno == EBUSY)
        return -1;
    bool holds = fd >= 0 && snax_file_stamp_will_hold(fd) && snax_file_status_of(&status, fd) == 0;
    bool is_read = fd >= 0 && snax_hash_copy(&content, fd, -1) == 0;
    *stamp = holds && is_read ? status.stamp : (snax_stamp){0};
    snax_close(fd);
    *out = is_read ? content.hash : (snax_hash){0};
    return 0;
}

static pull_finding judge(const pull_step *step, const snax_content *found)
{
    const snax_content *wanted = &step->file.content;
    if (snax_hash_is_zero(&found->hash))
        return PULL_FOUND_THEIRS;
    if (snax_hash_equal(&found->hash, &wanted->hash) && found->size == wanted->size)
        return !SNAX_FILES_HAVE_MODES || found->executable == wanted->executable ? PULL_FOUND_WANTED : PULL_FOUND_OURS;
    return step->ours && !step->ours->is_borrowed && snax_hash_equal(&found->hash, &step->ours->content.hash)
               ? PULL_FOUND_OURS
               : PULL_FOUND_THEIRS;
}

int pull_step_examine(pull_step *step, snax_folder *folder, bool rereads, snax_error *error)
{
    const pull_file *ours = step->ours;
    snax_file_status status;
    if (snax_folder_status(&status, folder, step->file.path) < 0) {
        step->found = PULL_FOUND_NOTHING;
        return errno == ENOENT || errno == ENOTDIR ? 0 : pull_disk_fail(folder, "read", step->file.path, error);
    }
    if (status.kind != SNAX_IS_FILE) {
        step->found = PULL_FOUND_ODD;
        return 0;
    }
    if (step->found != PULL_FOUND_NOTHING && snax_stamp_matches(&step->seen, &status.stamp))
        return 0;
    snax_content found = {.size = status.size, .executable = status.executable};
    step->seen = status.stamp;
    if (ours && !rereads && snax_stamp_matches(&ours->stamp, &status.stamp))
        found = ours->content;
    else if (((ours && status.size == ours->content.size) || status.size == step->file.content.size) &&
             read_hash(&found.hash, &step->seen, folder, step->file.path) < 0)
        return pull_disk_fail(folder, "read", step->file.path, error);
    step->found = judge(step, &found);
    return 0;
}

const char *pull_step_staged_path(snax_buffer *room, const pull_step *step)
{
    snax_buffer_resize(room, 0);
    snax_buffer_add_text(room, PULL_STAGING "/");
    snax_buffer_add_text(room, step->file.path);
    return room->data;
}

int pull_step_seal(pull_step *step, int fd)
{
    snax_file_status status = {0};
    snax_file_backdate(fd);
    step->is_staged = snax_close_after(fd, snax_file_status_of(&status, fd)) == 0;
    step->file.stamp = status.stamp;
    return step->is_staged ? 0 : -1;
}

int pull_step_seal_in_mode(pull_step *step, int fd)
{
    snax_file_status status;
    if (snax_file_status_of(&status, fd) == 0 && status.executable != step->file.content.executable)
        snax_file_set_executable(fd, step->file.content.executable); /* not every file system has the bit */
    return pull_step_seal(step, fd);
}

bool pull_step_verify_staged(pull_step *step, snax_folder *folder)
{
    const snax_content *wanted = &step->file.content;
    snax_buffer path = {0};
    snax_file_status status;
    snax_content found;
    pull_step_staged_path(&path, step);
    bool may_be = snax_folder_status(&status, folder, path.data) == 0 && status.kind == SNAX_IS_FILE &&
                  status.size == wanted->size;
    int fd = may_be ? snax_folder_open_file(folder, path.data, SNAX_OPEN_UPDATE) : -1;
    snax_buffer_free(&path);
    if (fd < 0 || snax_hash_copy(&found, fd, -1) < 0 || !snax_hash_equal(&found.hash, &wanted->hash)) {
        snax_close(fd);
        return false;
    }
    return pull_step_seal_in_mode(step, fd) == 0;
}
