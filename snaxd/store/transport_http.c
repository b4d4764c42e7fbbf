/* A shared cache over HTTP GET and PUT, signed for S3 if need be: libcurl's multi interface on the libuv loop. */
#include "store/endpoint.h"

#include "base/files.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

enum {
    SLOWEST_BYTES_A_SECOND = 4096,
    ENTRY_PATIENCE = 6,  /* times the endpoint's, for the whole transfer */
    UPLOAD_PATIENCE = 3, /* times a download's: a server may take long to store what it has been sent */
};

typedef struct request {
    struct request *next;
    snax_transfer *transfer;
    CURL *easy;
    struct curl_slist *headers;
    int fd;
    uint64_t offset, received;
    bool too_large;
    int local_error; /* an errno value */
} request;

typedef struct {
    snax_transport transport;
    snax_arena arena;
    snax_endpoint endpoint;
    CURLM *multi;
    uv_timer_t timer;
    request *requests;
} http_transport;

typedef struct {
    uv_poll_t poll;
    http_transport *owner;
    curl_socket_t socket;
} watched_socket;

static long status_of(const request *self)
{
    long status = 0;
    curl_easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_received(char *data, size_t size, size_t count, void *context)
{
    enum { LONGEST_EXCUSE = 1 << 20 };
    request *self = context;
    snax_transfer *transfer = self->transfer;
    bool wanted = !transfer->upload && status_of(self) == 200;
    size *= count;
    self->received += size;
    if (self->received > (wanted ? transfer->content.size : LONGEST_EXCUSE)) {
        self->too_large = wanted;
        return 0;
    }
    if (wanted && !transfer->file)
        snax_buffer_add(&transfer->bytes, data, size);
    else if (wanted && snax_write_all(self->fd, data, size) < 0)
        self->local_error = errno;
    return self->local_error ? 0 : size;
}

static size_t on_sending(char *data, size_t size, size_t count, void *context)
{
    request *self = context;
    const snax_transfer *transfer = self->transfer;
    uint64_t left = transfer->content.size - self->offset;
    size = size * count < left ? size * count : (size_t)left;
    if (!transfer->file)
        memcpy(data, snax_buffer_text(&transfer->bytes) + self->offset, size);
    else if (pread(self->fd, data, size, (off_t)self->offset) != (ssize_t)size)
        return CURL_READFUNC_ABORT;
    self->offset += size;
    return size;
}

/* libcurl sends again from the start when a kept connection turns out to be closed. */
static int on_seek(void *context, curl_off_t offset, int origin)
{
    request *self = context;
    if (origin != SEEK_SET || offset < 0 || (uint64_t)offset > self->transfer->content.size)
        return CURL_SEEKFUNC_CANTSEEK;
    self->offset = (uint64_t)offset;
    return CURL_SEEKFUNC_OK;
}

static snax_transfer_result judge(const request *self, CURLcode code)
{
    snax_transfer *transfer = self->transfer;
    long status = status_of(self);
    if (self->local_error)
        snprintf(transfer->why, sizeof transfer->why, "on this machine: %s", strerror(self->local_error));
    else if (status >= 300 || code == CURLE_OK)
        snprintf(transfer->why, sizeof transfer->why, "HTTP status %ld", status);
    else
        snprintf(transfer->why, sizeof transfer->why, "%s", curl_easy_strerror(code));
    if (self->too_large)
        return SNAX_TRANSFER_TOO_LARGE;
    if (code == CURLE_OPERATION_TIMEDOUT)
        return SNAX_TRANSFER_STALLED;
    if (code != CURLE_OK || self->local_error)
        return SNAX_TRANSFER_FAILED;
    curl_off_t length = -1;
    curl_easy_getinfo(self->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (transfer->probe && status == 200 && length > 0 && (uint64_t)length != transfer->content.size)
        return SNAX_TRANSFER_ABSENT;
    if (status == 200 || (transfer->upload && (status == 201 || status == 204)))
        return SNAX_TRANSFER_DONE;
    return status == 404 && !transfer->upload ? SNAX_TRANSFER_ABSENT : SNAX_TRANSFER_FAILED;
}

static void finish(http_transport *owner, request *self, CURLcode code)
{
    snax_transfer *transfer = self->transfer;
    LL_DELETE(owner->requests, self);
    double seconds = 0;
    curl_easy_getinfo(self->easy, CURLINFO_TOTAL_TIME, &seconds);
    transfer->sluggish = !transfer->file && !transfer->upload && seconds > (double)owner->endpoint.patience / 4;
    transfer->result = judge(self, code);
    curl_multi_remove_handle(owner->multi, self->easy);
    curl_easy_cleanup(self->easy);
    curl_slist_free_all(self->headers);
    if (self->fd >= 0)
        close(self->fd);
    free(self);
    transfer->on_done(transfer);
}

static void act(http_transport *owner, curl_socket_t socket, int events)
{
    int unused;
    curl_multi_socket_action(owner->multi, socket, events, &unused);
    for (const CURLMsg *message; (message = curl_multi_info_read(owner->multi, &unused));) {
        request *ended;
        LL_SEARCH_SCALAR(owner->requests, ended, easy, message->easy_handle);
        if (ended && message->msg == CURLMSG_DONE)
            finish(owner, ended, message->data.result);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    const watched_socket *watched = (watched_socket *)poll;
    act(watched->owner, watched->socket,
        (status < 0 ? CURL_CSELECT_ERR : 0) | (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_socket_closed(uv_handle_t *handle)
{
    free(handle);
}

static int on_socket(CURL *easy, curl_socket_t socket, int wanted, void *context, void *known)
{
    (void)easy;
    http_transport *owner = context;
    watched_socket *watched = known;
    if (wanted == CURL_POLL_REMOVE) {
        if (watched)
            uv_close((uv_handle_t *)&watched->poll, on_socket_closed);
        return 0;
    }
    if (!watched) {
        watched = snax_alloc(sizeof *watched);
        watched->owner = owner;
        watched->socket = socket;
        uv_poll_init_socket(owner->timer.loop, &watched->poll, socket);
        curl_multi_assign(owner->multi, socket, watched);
    }
    uv_poll_start(&watched->poll,
                  (wanted & CURL_POLL_IN ? UV_READABLE : 0) | (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0), on_ready);
    return 0;
}

static void on_time(uv_timer_t *timer)
{
    act(timer->data, CURL_SOCKET_TIMEOUT, 0);
    /* Timers run before the loop sleeps, and what a transfer's end has made ready is started only between turns. */
    uv_stop(timer->loop);
}

static int on_timer_wanted(CURLM *multi, long milliseconds, void *context)
{
    (void)multi;
    http_transport *owner = context;
    if (milliseconds < 0)
        uv_timer_stop(&owner->timer);
    else
        uv_timer_start(&owner->timer, on_time, (uint64_t)milliseconds, 0);
    return 0;
}

static void add_credentials(request *self, const snax_endpoint *endpoint)
{
    const snax_transfer *transfer = self->transfer;
    if (endpoint->header)
        self->headers = curl_slist_append(self->headers, endpoint->header);
    if (endpoint->user) {
        curl_easy_setopt(self->easy, CURLOPT_USERNAME, endpoint->user);
        curl_easy_setopt(self->easy, CURLOPT_PASSWORD, endpoint->password);
    }
    if (endpoint->signing) {
        /* Amazon demands this header, and libcurl 7.88 does not send it. */
        snax_hash body = transfer->upload ? transfer->content.hash : snax_hash_bytes("", 0);
        char *header = snax_format("x-amz-content-sha256: %s", snax_hash_hex(&body).text);
        self->headers = curl_slist_append(self->headers, header);
        curl_easy_setopt(self->easy, CURLOPT_AWS_SIGV4, endpoint->signing);
        free(header);
    }
}

static void start(snax_transport *transport, snax_transfer *transfer)
{
    http_transport *owner = (http_transport *)transport;
    const snax_endpoint *endpoint = &owner->endpoint;
    request *self = snax_alloc(sizeof *self);
    CURL *easy = curl_easy_init();
    char *url = snax_format("%s/%s", endpoint->base, transfer->name);
    *self = (request){.transfer = transfer, .easy = easy, .fd = -1};
    LL_PREPEND(owner->requests, self);
    /* If it cannot be opened, the first read or write fails the transfer. */
    if (transfer->file)
        self->fd = open(transfer->file, O_CLOEXEC | (transfer->upload ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL), 0644);

    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)transfer->probe);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, endpoint->patience);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, (long)SLOWEST_BYTES_A_SECOND);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, endpoint->patience * (transfer->upload ? UPLOAD_PATIENCE : 1));
    if (!transfer->file) /* an entry, whose size is not known beforehand */
        curl_easy_setopt(easy, CURLOPT_TIMEOUT, endpoint->patience * ENTRY_PATIENCE);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_received);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, self);
    if (transfer->upload) {
        curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(easy, CURLOPT_INFILESIZE_LARGE, (curl_off_t)transfer->content.size);
        curl_easy_setopt(easy, CURLOPT_READFUNCTION, on_sending);
        curl_easy_setopt(easy, CURLOPT_READDATA, self);
        curl_easy_setopt(easy, CURLOPT_SEEKFUNCTION, on_seek);
        curl_easy_setopt(easy, CURLOPT_SEEKDATA, self);
        /* No wait for a go-ahead. The header cannot be taken out instead: libcurl 7.88 would still sign it. */
        curl_easy_setopt(easy, CURLOPT_EXPECT_100_TIMEOUT_MS, 1L);
    }
    add_credentials(self, endpoint);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, self->headers);
    curl_multi_add_handle(owner->multi, easy);
    free(url);
}

static void abort_all(snax_transport *transport)
{
    http_transport *owner = (http_transport *)transport;
    while (owner->requests)
        finish(owner, owner->requests, CURLE_ABORTED_BY_CALLBACK);
}

static void on_closed(uv_handle_t *handle)
{
    http_transport *owner = handle->data;
    snax_arena_free(&owner->arena);
    free(owner);
}

static void close_transport(snax_transport *transport)
{
    http_transport *owner = (http_transport *)transport;
    curl_multi_cleanup(owner->multi);
    uv_close((uv_handle_t *)&owner->timer, on_closed);
}

static void start_libcurl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

snax_transport *snax_http_transport(uv_loop_t *loop, const char *url, const snax_environment *environment,
                                    snax_error *error)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, start_libcurl);
    http_transport *owner = snax_alloc(sizeof *owner);
    owner->transport = (snax_transport){start, abort_all, close_transport};
    owner->multi = curl_multi_init();
    uv_timer_init(loop, &owner->timer);
    owner->timer.data = owner;
    curl_multi_setopt(owner->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(owner->multi, CURLMOPT_SOCKETDATA, owner);
    curl_multi_setopt(owner->multi, CURLMOPT_TIMERFUNCTION, on_timer_wanted);
    curl_multi_setopt(owner->multi, CURLMOPT_TIMERDATA, owner);
    if (snax_endpoint_parse(&owner->endpoint, &owner->arena, url, environment, error) == 0)
        return &owner->transport;
    close_transport(&owner->transport);
    return NULL;
}
