#include "publish/staging.h"

#include "lib/os/folder.h"
#include "publish/steps.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Each thread has folders of its own, as making files in one takes turns, and a full one is slow to search. */
const char *snax_name_staged(snax_staged_name *out, const snax_plan_step *step, bool tree)
{
    enum { FOLDER_FULL = 256 };
    const snax_staged *file = &step->staged;
    if (file->is_mirrored)
        snprintf(out->text, sizeof out->text, SNAX_MIRROR_FOLDER "/%.*s",
                 tree ? file->tree_length : SNAX_LONGEST_MIRRORED, step->file.path);
    else if (file->tree_length)
        snprintf(out->text, sizeof out->text, SNAX_STAGING_FOLDER "/%u%s", file->number,
                 tree ? "" : step->file.path + file->tree_length);
    else if (file->lane || file->number >= FOLDER_FULL)
        snprintf(out->text, sizeof out->text, SNAX_STAGING_FOLDER "/%u-%u/%u", file->lane, file->number / FOLDER_FULL,
                 file->number);
    else
        snprintf(out->text, sizeof out->text, SNAX_STAGING_FOLDER "/%u", file->number);
    return out->text;
}

static int backdate(snax_staged *file, int fd)
{
    struct stat status;
    snax_file_backdate(fd);
    if (fstat(fd, &status) < 0)
        return -1;
    file->stamp = snax_stamp_of(&status);
    return 0;
}

int snax_stage_file(const snax_output *folder, const snax_plan *plan, snax_plan_step *step, snax_cursor *cursor,
                    snax_error *error)
{
    snax_staged_name name;
    int parent = snax_cursor_enter(cursor, snax_name_staged(&name, step, false), true);
    int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = parent < 0 ? -1 : openat(parent, snax_path_name(name.text), flags, snax_step_mode(step));
    if (fd < 0)
        return snax_error_from_errno(error, "cannot write %s in %s", step->file.path, folder->path);
    int rc = plan->fill(plan->context, step, fd, error);
    bool dated = rc == 0 && backdate(&step->staged, fd) == 0;
    if ((close(fd) < 0 || !dated) && rc == 0)
        rc = snax_error_from_errno(error, "cannot write %s in %s", step->file.path, folder->path);
    return rc;
}
