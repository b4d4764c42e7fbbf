#include "engine/inputs/hashing.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FILES = 64,        /* in a parcel */
    MOST_BYTES = 256 << 10, /* after which its other files are shared out again */
};

typedef struct {
    uv_work_t request;
    snax_hashing *hashing;
    size_t count, done;
    snax_hashed files[];
} parcel;

static void hash_off_loop(uv_work_t *request)
{
    parcel *self = (parcel *)request;
    for (uint64_t bytes = 0; self->done < self->count && bytes < MOST_BYTES; self->done++) {
        snax_hashed *file = &self->files[self->done];
        snax_error error;
        int rc =
            snax_session_is_cancelled(self->hashing->session)
                ? snax_error_set(&error, "cancelled", "the build was cancelled")
                : snax_source_tree_identify(&file->identity, &file->stamp, self->hashing->tree, file->place, &error);
        if (rc < 0)
            file->error = memcpy(snax_alloc(sizeof error), &error, sizeof error);
        bytes += file->identity.content.size;
    }
}

static void on_hashed(uv_work_t *request, int status);

static void send_parcel(snax_hashing *hashing, const snax_hashed *files, size_t count)
{
    parcel *self = snax_alloc(sizeof *self + count * sizeof *files);
    self->hashing = hashing;
    self->count = count;
    memcpy(self->files, files, count * sizeof *files);
    hashing->at_work++;
    uv_queue_work(hashing->session->loop, &self->request, hash_off_loop, on_hashed);
}

static void send_waiting(snax_hashing *hashing)
{
    size_t share = 1 + hashing->waiting.count / hashing->cores;
    share = share < MOST_FILES ? share : MOST_FILES;
    for (size_t first = 0, count = hashing->waiting.count; first < count; first += share)
        send_parcel(hashing, hashing->waiting.items + first, count - first < share ? count - first : share);
    hashing->waiting.count = 0;
}

static void on_hashed(uv_work_t *request, int status)
{
    (void)status;
    parcel *self = (parcel *)request;
    snax_hashing *hashing = self->hashing;
    hashing->at_work--;
    for (size_t i = self->done; i < self->count; i++)
        send_parcel(hashing, &self->files[i], 1);
    send_waiting(hashing);
    for (size_t i = 0; i < self->done; i++) {
        hashing->done(hashing->context, &self->files[i]);
        free(self->files[i].error);
    }
    free(self);
}

void snax_hashing_add(snax_hashing *hashing, const snax_place *place, void *owner)
{
    SNAX_PUSH(NULL, hashing->waiting, (snax_hashed){place, .owner = owner});
    if (hashing->at_work <= hashing->cores || hashing->waiting.count >= MOST_FILES * hashing->cores)
        send_waiting(hashing);
}
