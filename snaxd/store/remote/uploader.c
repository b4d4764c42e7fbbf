#include "store/remote/uploader.h"

#include "lib/files.h"
#include "lib/snapshot/packing.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum {
    MOST_FILES = 32,
    MOST_BYTES = 4 << 20, /* so that a slow line still ends each transfer in time */
    ABSENT_IN_A_ROW = 64, /* more than a push that was cut off leaves out */
    SAMPLED = 16,         /* from then on, one small file in so many is asked about */
    SENT_UNASKED = 16 << 10,
    PACKED_IN_PLACE = 16 << 10 /* up to here, another thread costs more than it saves */
};

typedef struct errand {
    snax_transfer transfer; /* first, so that it leads to the rest */
    snax_uploader *owner;
    struct errand *next;
    size_t weight;

    snax_upload_check check; /* of an offer */
    snax_buffer plain, stored;
    uv_work_t packing;
    bool mends;

    snax_bytes *fetched; /* of a fetch */
    snax_arena *arena;
    size_t most;
} errand;

struct snax_uploader {
    uv_loop_t *loop;
    const char *url;
    const snax_monitor *monitor;
    snax_transport *transport;
    errand *errands;
    size_t count, weight;
    size_t absent_in_a_row, offered;
    bool has_stopped, has_aborted;
    snax_error error; /* once it has stopped */
    snax_upload_counts counts;
};

int snax_uploader_open(snax_uploader **out, uv_loop_t *loop, const char *url, const snax_environment *environment,
                       const snax_monitor *monitor, snax_error *error)
{
    snax_arena scratch = {0};
    const char *folder = snax_transport_folder(&scratch, url);
    snax_transport *transport = NULL;
    if (folder && *folder == '/' && snax_make_folders(folder) < 0)
        snax_error_from_errno(error, "cannot make the store %s", folder);
    else
        transport = snax_transport_open(loop, url, "store", environment, error);
    snax_arena_free(&scratch);
    *out = transport ? snax_alloc(sizeof **out) : NULL;
    if (!transport)
        return -1;
    **out = (snax_uploader){loop, url, monitor, .transport = transport};
    return 0;
}

/* ---- One file ---- */

static void end(errand *self)
{
    snax_uploader *owner = self->owner;
    LL_DELETE(owner->errands, self);
    owner->count--;
    owner->weight -= self->weight;
    snax_buffer_free(&self->transfer.bytes);
    snax_buffer_free(&self->plain);
    snax_buffer_free(&self->stored);
    free(self);
}

static void start(errand *self, void (*on_done)(snax_transfer *transfer))
{
    self->transfer.on_done = on_done;
    if (self->owner->has_stopped)
        end(self);
    else
        self->owner->transport->start(self->owner->transport, &self->transfer);
}

/* The transport has tried again already, where that might help. */
static bool has_failed(const errand *self)
{
    const snax_transfer *transfer = &self->transfer;
    snax_uploader *owner = self->owner;
    bool failed = transfer->upload
                      ? transfer->result != SNAX_TRANSFER_DONE
                      : transfer->result == SNAX_TRANSFER_FAILED || transfer->result == SNAX_TRANSFER_STALLED;
    const char *usual_fix = transfer->upload ? "check that it is up and has room, and the credentials"
                                             : "check that it is up, and the credentials";
    if (failed && !owner->has_stopped)
        snax_error_set(&owner->error, "store", "cannot %s the store %s (%s); %s, then push again to carry on",
                       transfer->upload ? "write to" : "read", owner->url, transfer->why,
                       *transfer->fix ? transfer->fix : usual_fix);
    owner->has_stopped = owner->has_stopped || failed;
    return failed;
}

/* What came, as it was before packing. */
static bool take_download(snax_buffer *out, errand *self, size_t most)
{
    snax_bytes got = snax_buffer_bytes(&self->transfer.bytes);
    if (self->transfer.result != SNAX_TRANSFER_DONE)
        return false;
    if (self->check != SNAX_UPLOAD_PLAIN)
        return snax_unpack(out, got, most);
    snax_buffer_add(out, got.data, got.len);
    return true;
}

static void on_sent(snax_transfer *transfer)
{
    errand *self = (errand *)transfer;
    snax_upload_counts *counts = &self->owner->counts;
    if (!has_failed(self)) {
        counts->files++;
        counts->bytes += (int64_t)transfer->content.size;
        counts->mended += self->mends;
    }
    end(self);
}

static bool is_in_store(errand *self)
{
    if (self->transfer.probe)
        return self->transfer.result == SNAX_TRANSFER_DONE;
    snax_buffer theirs = {0};
    bool same = take_download(&theirs, self, self->plain.len) && theirs.len == self->plain.len &&
                memcmp(snax_buffer_text(&theirs), snax_buffer_text(&self->plain), theirs.len) == 0;
    snax_buffer_free(&theirs);
    return same;
}

static void upload(errand *self)
{
    snax_transfer *transfer = &self->transfer;
    snax_buffer_free(&transfer->bytes);
    transfer->bytes = self->stored;
    self->stored = (snax_buffer){0};
    transfer->content.size = transfer->bytes.len;
    transfer->upload = true;
    transfer->probe = false;
    start(self, on_sent);
}

static void on_checked(snax_transfer *transfer)
{
    errand *self = (errand *)transfer;
    if (has_failed(self) || is_in_store(self)) {
        self->owner->absent_in_a_row = 0;
        end(self);
        return;
    }
    self->owner->absent_in_a_row++;
    self->mends = self->check == SNAX_UPLOAD_BY_CONTENT && transfer->result != SNAX_TRANSFER_ABSENT;
    upload(self);
}

static void pack(uv_work_t *work)
{
    errand *self = work->data;
    snax_bytes plain = snax_buffer_bytes(&self->plain);
    if (self->check == SNAX_UPLOAD_PLAIN)
        snax_buffer_add(&self->stored, plain.data, plain.len);
    else
        snax_pack(&self->stored, plain);
    if (self->owner->transport->needs_hash)
        self->transfer.content.hash = snax_hash_bytes(self->stored.data, self->stored.len);
}

/* To ask about a small file costs as much as to send it. */
static bool is_likely_absent(const errand *self)
{
    return self->check == SNAX_UPLOAD_BY_SIZE && self->stored.len <= SENT_UNASKED &&
           self->owner->absent_in_a_row >= ABSENT_IN_A_ROW && self->owner->offered++ % SAMPLED != 0;
}

static void on_packed(uv_work_t *work, int status)
{
    (void)status;
    errand *self = work->data;
    if (is_likely_absent(self)) {
        upload(self);
        return;
    }
    self->transfer.probe = self->transfer.trusts_length = self->check == SNAX_UPLOAD_BY_SIZE;
    self->transfer.content.size = self->transfer.probe ? self->stored.len : snax_packed_bound(self->plain.len);
    start(self, on_checked);
}

static void on_fetched(snax_transfer *transfer)
{
    errand *self = (errand *)transfer;
    snax_buffer plain = {0};
    if (!has_failed(self) && take_download(&plain, self, self->most))
        *self->fetched = (snax_bytes){snax_arena_copy(self->arena, snax_buffer_text(&plain), plain.len), plain.len};
    snax_buffer_free(&plain);
    end(self);
}

/* ---- All of them ---- */

/* Aborting calls back, so it is kept out of callbacks. */
static bool goes_on(snax_uploader *self)
{
    if (!self->has_stopped && snax_monitor_is_cancelled(self->monitor)) {
        snax_error_set(&self->error, "cancelled", "the push was stopped; push again to carry on");
        self->has_stopped = true;
    }
    if (self->has_stopped && !self->has_aborted && self->transport->abort)
        self->transport->abort(self->transport);
    self->has_aborted = self->has_stopped;
    return !self->has_stopped;
}

static void drain(snax_uploader *self)
{
    for (goes_on(self); self->errands; goes_on(self))
        uv_run(self->loop, UV_RUN_ONCE);
}

/* Waits for room. NULL if it has stopped. */
static errand *begin(snax_uploader *owner, const snax_stored_name *name, size_t weight)
{
    while (goes_on(owner) && owner->errands && (owner->count == MOST_FILES || owner->weight + weight > MOST_BYTES))
        uv_run(owner->loop, UV_RUN_ONCE);
    if (owner->has_stopped)
        return NULL;
    errand *self = snax_alloc(sizeof *self);
    *self = (errand){.owner = owner, .weight = weight, .packing.data = self};
    _Static_assert(sizeof self->transfer.name >= sizeof name->text, "a name must fit");
    memcpy(self->transfer.name, name->text, sizeof name->text);
    LL_PREPEND(owner->errands, self);
    owner->count++;
    owner->weight += weight;
    return self;
}

void snax_uploader_offer(snax_uploader *uploader, snax_stored_name name, snax_bytes bytes, snax_upload_check check)
{
    for (const errand *other = uploader->errands; other; other = other->next)
        if (!other->fetched && strcmp(other->transfer.name, name.text) == 0)
            return;
    errand *self = begin(uploader, &name, bytes.len);
    if (!self)
        return;
    self->check = check;
    snax_buffer_add(&self->plain, bytes.data, bytes.len);
    if (bytes.len > PACKED_IN_PLACE) {
        uv_queue_work(uploader->loop, &self->packing, pack, on_packed);
    } else {
        pack(&self->packing);
        on_packed(&self->packing, 0);
    }
}

void snax_uploader_fetch(snax_bytes *out, snax_arena *arena, snax_uploader *uploader, snax_stored_name name,
                         size_t most, bool packed)
{
    errand *self = begin(uploader, &name, 0);
    *out = (snax_bytes){0};
    if (!self)
        return;
    self->check = packed ? SNAX_UPLOAD_BY_CONTENT : SNAX_UPLOAD_PLAIN;
    self->fetched = out;
    self->arena = arena;
    self->most = most;
    self->transfer.content.size = packed ? snax_packed_bound(most) : most;
    start(self, on_fetched);
}

bool snax_uploader_poll(snax_uploader *uploader)
{
    if (uploader->errands)
        uv_run(uploader->loop, UV_RUN_NOWAIT);
    return goes_on(uploader);
}

int snax_uploader_wait(snax_uploader *uploader, snax_error *error)
{
    drain(uploader);
    if (!uploader->has_stopped)
        return 0;
    *error = uploader->error;
    return -1;
}

snax_upload_counts snax_uploader_counts(const snax_uploader *uploader)
{
    return uploader->counts;
}

void snax_uploader_close(snax_uploader *uploader)
{
    if (!uploader)
        return;
    uploader->has_stopped = true;
    drain(uploader);
    uploader->transport->close(uploader->transport);
    free(uploader);
}
