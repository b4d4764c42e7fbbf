/* A shared cache in a folder. Files arrive by rename, so machines may write it at the same time. */
#include "store/remote/transport.h"

#include "lib/files.h"
#include "lib/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    snax_transport transport;
    uv_loop_t *loop;
    char *folder;
} folder_transport;

typedef struct {
    uv_work_t request;
    const char *folder;
    snax_transfer *transfer;
} folder_work;

static int copy_between(const char *from_path, int to)
{
    snax_content unused;
    int from = open(from_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int rc = from < 0 || snax_hash_copy(&unused, from, to) < 0 ? -1 : 0;
    snax_close(from);
    return rc;
}

/* From a file, or if that is NULL, from bytes. */
static int create(const char *path, const char *file, const snax_buffer *bytes)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return -1;
    return snax_close_after(fd, file ? copy_between(file, fd) : snax_write_all(fd, bytes->data, bytes->len));
}

static snax_transfer_result download(snax_transfer *transfer, const char *folder, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT && stat(folder, &status) == 0 ? SNAX_TRANSFER_ABSENT : SNAX_TRANSFER_FAILED;
    if (transfer->probe)
        return (uint64_t)status.st_size == transfer->content.size ? SNAX_TRANSFER_DONE : SNAX_TRANSFER_ABSENT;
    if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > transfer->content.size)
        return SNAX_TRANSFER_TOO_LARGE;
    int rc = transfer->file ? create(transfer->file, path, &transfer->bytes)
                            : snax_read_file(&transfer->bytes, path, transfer->content.size);
    return rc < 0 ? SNAX_TRANSFER_FAILED : SNAX_TRANSFER_DONE;
}

static snax_transfer_result upload(const snax_transfer *transfer, snax_arena *scratch, const char *path)
{
    unsigned long long unique = 0; /* among machines, where a process id is not */
    if (getentropy(&unique, sizeof unique) < 0)
        return SNAX_TRANSFER_FAILED;
    const char *unfinished = snax_arena_format(scratch, "%s.%llx.tmp", path, unique);
    int rc = create(unfinished, transfer->file, &transfer->bytes);
    if (rc < 0 && errno == ENOENT && snax_make_folders(snax_path_folder(scratch, path)) == 0)
        rc = create(unfinished, transfer->file, &transfer->bytes);
    if (rc == 0 && rename(unfinished, path) == 0)
        return SNAX_TRANSFER_DONE;
    snax_discard_file(unfinished);
    return SNAX_TRANSFER_FAILED;
}

static void transfer_off_loop(uv_work_t *request)
{
    const folder_work *work = (folder_work *)request;
    snax_transfer *transfer = work->transfer;
    snax_arena scratch = {0};
    const char *path = snax_path_join(&scratch, work->folder, transfer->name);
    transfer->result = transfer->upload ? upload(transfer, &scratch, path) : download(transfer, work->folder, path);
    snprintf(transfer->why, sizeof transfer->why, "%s", strerror(errno));
    snax_arena_free(&scratch);
}

static void on_transferred(uv_work_t *request, int status)
{
    (void)status;
    snax_transfer *transfer = ((folder_work *)request)->transfer;
    free(request);
    transfer->on_done(transfer);
}

static void start(snax_transport *transport, snax_transfer *transfer)
{
    const folder_transport *self = (folder_transport *)transport;
    folder_work *work = snax_alloc(sizeof *work);
    work->folder = self->folder;
    work->transfer = transfer;
    uv_queue_work(self->loop, &work->request, transfer_off_loop, on_transferred);
}

static void close_transport(snax_transport *transport)
{
    free(((folder_transport *)transport)->folder);
    free(transport);
}

snax_transport *snax_folder_transport(uv_loop_t *loop, const char *folder)
{
    folder_transport *self = snax_alloc(sizeof *self);
    *self = (folder_transport){{start, NULL, close_transport, false}, loop, snax_strdup(folder)};
    return &self->transport;
}
