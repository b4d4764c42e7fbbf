#include "store/remote/http_client.h"

#include "base/stream.h"
#include "lib/files.h"
#include "lib/remote/backoff.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

enum {
    UPLOAD_TIMEOUTS = 3, /* times a download's: a server may take long to store what it has been sent */
    LONGEST_EXCUSE = 1 << 20,
    SENT_AT_ONCE = 16 << 10,
    MS = 1000,
};

/* A request, through all its attempts. */
typedef struct attempt {
    struct attempt *next;
    snax_http_request *request;
    snax_backoff backoff;
    uint64_t due; /* of the next attempt, while easy is NULL */

    CURL *easy;
    struct curl_slist *headers;
    uint64_t sent, received;
    snax_buffer error_body; /* any answer but the file that was asked for */
    snax_http_reply reply;
} attempt;

struct snax_http_client {
    const snax_endpoint *endpoint;
    CURLM *multi;
    uv_timer_t timer, retry_timer;
    attempt *attempts;
    snax_server_health health[2]; /* for reading, for writing */
};

typedef struct {
    uv_poll_t poll;
    snax_http_client *owner;
    curl_socket_t socket;
} watched_socket;

/* Passed from each run of a daemon to the next, so that a watch does not wait for a dead server at every save. */
static _Thread_local struct {
    snax_hash base;
    uint64_t down_until[2];
} last_server;

static bool is_method(const snax_http_request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

static bool has_body(const snax_http_request *request)
{
    return is_method(request, "PUT") || is_method(request, "POST");
}

/* ---- One attempt ---- */

static size_t on_received(char *data, size_t size, size_t count, void *context)
{
    attempt *self = context;
    const snax_http_body *body = &self->request->body;
    curl_easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &self->reply.status);
    bool wanted = self->reply.status == 200 && is_method(self->request, "GET");
    size *= count;
    self->received += size;
    if (self->received > (wanted ? body->size : LONGEST_EXCUSE)) {
        self->reply.too_large = wanted;
        return 0;
    }
    if (!wanted || body->bytes)
        snax_buffer_add(wanted ? body->bytes : &self->error_body, data, size);
    else if (snax_write_all(body->fd, data, size) < 0)
        self->reply.local_error = errno;
    return self->reply.local_error ? 0 : size;
}

static size_t on_sending(char *data, size_t size, size_t count, void *context)
{
    attempt *self = context;
    const snax_http_body *body = &self->request->body;
    uint64_t left = body->size - self->sent;
    size = size * count < left ? size * count : (size_t)left;
    errno = ENODATA;
    if (body->bytes) {
        memcpy(data, snax_buffer_text(body->bytes) + self->sent, size);
    } else if (size && pread(body->fd, data, size, (off_t)(body->offset + self->sent)) != (ssize_t)size) {
        self->reply.local_error = errno;
        return CURL_READFUNC_ABORT;
    }
    self->sent += size;
    return size;
}

/* libcurl sends again from the start when a kept connection turns out to be closed. */
static int on_seek(void *context, curl_off_t offset, int origin)
{
    attempt *self = context;
    if (origin != SEEK_SET || offset < 0 || (uint64_t)offset > self->request->body.size)
        return CURL_SEEKFUNC_CANTSEEK;
    self->sent = (uint64_t)offset;
    return CURL_SEEKFUNC_OK;
}

/* Workers and git may be started meanwhile, and must not inherit it. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)context;
    (void)purpose;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static void add_credentials(attempt *self, const snax_endpoint *endpoint)
{
    if (endpoint->header)
        self->headers = curl_slist_append(self->headers, endpoint->header);
    if (endpoint->user) {
        curl_easy_setopt(self->easy, CURLOPT_USERNAME, endpoint->user);
        curl_easy_setopt(self->easy, CURLOPT_PASSWORD, endpoint->password);
    }
    if (endpoint->signing) {
        /* Amazon demands this header, and libcurl 7.88 does not send it. */
        snax_hash nothing = snax_hash_bytes("", 0);
        const snax_hash *hash = has_body(self->request) ? self->request->hash : &nothing;
        char *header = snax_format("x-amz-content-sha256: %s", hash ? snax_hash_hex(hash).text : "UNSIGNED-PAYLOAD");
        self->headers = curl_slist_append(self->headers, header);
        curl_easy_setopt(self->easy, CURLOPT_AWS_SIGV4, endpoint->signing);
        free(header);
    }
}

static void add_body(attempt *self, const snax_endpoint *endpoint)
{
    curl_easy_setopt(self->easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(self->easy, CURLOPT_INFILESIZE_LARGE, (curl_off_t)self->request->body.size);
    curl_easy_setopt(self->easy, CURLOPT_READFUNCTION, on_sending);
    curl_easy_setopt(self->easy, CURLOPT_READDATA, self);
    curl_easy_setopt(self->easy, CURLOPT_SEEKFUNCTION, on_seek);
    curl_easy_setopt(self->easy, CURLOPT_SEEKDATA, self);
    /* No wait for a go-ahead. For S3 the header must stay, as libcurl 7.88 would still sign it. */
    curl_easy_setopt(self->easy, CURLOPT_EXPECT_100_TIMEOUT_MS, 1L);
    if (!endpoint->signing && self->request->body.size <= SENT_AT_ONCE)
        self->headers = curl_slist_append(self->headers, "Expect:");
}

static void begin_attempt(snax_http_client *owner, attempt *self)
{
    const snax_endpoint *endpoint = owner->endpoint;
    const snax_http_request *request = self->request;
    char *url = snax_format("%s/%s", endpoint->base, request->name);
    CURL *easy = self->easy = curl_easy_init();
    self->sent = self->received = 0;
    self->reply = (snax_http_reply){0};
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, self);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)is_method(request, "HEAD"));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* or giving up would wait for a name server that hangs */
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, endpoint->timeout);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, request->may_idle ? 0L : (long)SNAX_SLOWEST_BYTES_A_SECOND);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, endpoint->timeout * (has_body(request) ? UPLOAD_TIMEOUTS : 1));
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, request->seconds);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_received);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, self);
    if (has_body(request))
        add_body(self, endpoint);
    for (const char *const *header = request->headers; header && *header; header++)
        self->headers = curl_slist_append(self->headers, *header);
    add_credentials(self, endpoint);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, self->headers);
    curl_multi_add_handle(owner->multi, easy);
    free(url);
}

static const char *header_of(const attempt *self, const char *name)
{
    struct curl_header *header;
    return curl_easy_header(self->easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value : NULL;
}

static void read_reply(attempt *self, CURLcode code)
{
    snax_http_reply *reply = &self->reply;
    const char *etag = header_of(self, "ETag");
    curl_off_t retry_after = 0;
    reply->code = code;
    curl_easy_getinfo(self->easy, CURLINFO_RETRY_AFTER, &retry_after);
    if (retry_after > 0)
        reply->retry_after = (uint64_t)(retry_after < INT32_MAX ? retry_after : INT32_MAX) * MS;
    curl_easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(self->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &reply->length);
    curl_easy_getinfo(self->easy, CURLINFO_TOTAL_TIME, &reply->seconds);
    snprintf(reply->etag, sizeof reply->etag, "%s", etag ? etag : "");
    snax_s3_reply_read(&reply->s3, &self->error_body, header_of(self, "x-amz-bucket-region"));
}

static void drop_attempt(snax_http_client *owner, attempt *self)
{
    if (self->easy)
        curl_multi_remove_handle(owner->multi, self->easy);
    curl_easy_cleanup(self->easy);
    curl_slist_free_all(self->headers);
    snax_buffer_free(&self->error_body);
    self->easy = NULL;
    self->headers = NULL;
}

/* ---- Trying again ---- */

/* A stall is not among these: it has cost its wait already, and each further try would cost as much. */
static bool may_pass(const snax_http_reply *reply)
{
    static const long statuses[] = {408, 429, 500, 502, 503, 504};
    /* S3 sends the first with status 400, and may send the others with 200, when it has begun to answer. */
    static const char *const errors[] = {"RequestTimeout", "InternalError", "SlowDown", "ServiceUnavailable"};
    static const CURLcode drops[] = {CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR, CURLE_SEND_ERROR,
                                     CURLE_RECV_ERROR,      CURLE_GOT_NOTHING,       CURLE_PARTIAL_FILE,
                                     CURLE_HTTP2,           CURLE_HTTP2_STREAM};
    bool passing = false;
    for (size_t i = 0; i < SNAX_COUNT(statuses); i++)
        passing = passing || reply->status == statuses[i];
    for (size_t i = 0; i < SNAX_COUNT(errors); i++)
        passing = passing || strcmp(reply->s3.error, errors[i]) == 0;
    bool refused = reply->status >= 300 && reply->status != 404; /* and then it may hang up on the rest of an upload */
    for (size_t i = 0; i < SNAX_COUNT(drops); i++)
        passing = passing || (reply->code == drops[i] && !refused);
    return passing && reply->code != CURLE_OPERATION_TIMEDOUT && !reply->local_error;
}

static snax_failed_attempt describe_failure(const snax_http_client *owner, const attempt *self)
{
    bool has_answered = owner->health[false].successes || owner->health[true].successes;
    uint64_t took = (uint64_t)(self->reply.seconds * (double)MS);
    uint64_t moving = (self->sent + self->received) * MS / SNAX_SLOWEST_BYTES_A_SECOND;
    snax_failed_attempt failure = {.now = uv_now(owner->timer.loop),
                                   .lost = took > moving ? took - moving : 0,
                                   .retry_after = self->reply.retry_after,
                                   .absent = self->reply.code == CURLE_COULDNT_CONNECT && !has_answered};
    uv_random(NULL, NULL, &failure.random, sizeof failure.random, 0, NULL);
    return failure;
}

static bool discard_download(const snax_http_request *request)
{
    if (!is_method(request, "GET"))
        return true;
    if (request->body.bytes)
        snax_buffer_free(request->body.bytes);
    return request->body.bytes || (ftruncate(request->body.fd, 0) == 0 && lseek(request->body.fd, 0, SEEK_SET) == 0);
}

static void start_what_is_due(uv_timer_t *timer)
{
    snax_http_client *owner = timer->data;
    uint64_t now = uv_now(timer->loop);
    uint64_t next = UINT64_MAX;
    for (attempt *each = owner->attempts; each; each = each->next) {
        if (!each->easy && each->due <= now)
            begin_attempt(owner, each);
        else if (!each->easy && each->due < next)
            next = each->due;
    }
    if (next != UINT64_MAX)
        uv_timer_start(timer, start_what_is_due, next - now, 0);
}

static void finish(snax_http_client *owner, attempt *self)
{
    drop_attempt(owner, self);
    self->request->on_done(self->request, &self->reply);
    free(self);
}

static void end_attempt(snax_http_client *owner, attempt *self, CURLcode code)
{
    const snax_http_request *request = self->request;
    snax_server_health *health = &owner->health[has_body(request)];
    read_reply(self, code);
    if (may_pass(&self->reply)) {
        uint64_t wait;
        uv_update_time(owner->timer.loop);
        snax_failed_attempt failure = describe_failure(owner, self);
        if (!request->once && snax_backoff_next(&wait, &self->backoff, health, &failure) && discard_download(request)) {
            drop_attempt(owner, self);
            self->due = failure.now + wait;
            start_what_is_due(&owner->retry_timer);
            return;
        }
    } else if (code == CURLE_OK) {
        snax_backoff_succeed(health);
    }
    LL_DELETE(owner->attempts, self);
    finish(owner, self);
}

/* ---- The loop ---- */

static void act(snax_http_client *owner, curl_socket_t socket, int events)
{
    int unused;
    curl_multi_socket_action(owner->multi, socket, events, &unused);
    for (const CURLMsg *message; (message = curl_multi_info_read(owner->multi, &unused));) {
        void *ended = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &ended);
        if (ended && message->msg == CURLMSG_DONE)
            end_attempt(owner, ended, message->data.result);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    const watched_socket *watched = (watched_socket *)poll;
    act(watched->owner, watched->socket,
        (status < 0 ? CURL_CSELECT_ERR : 0) | (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static int on_socket(CURL *easy, curl_socket_t socket, int wanted, void *context, void *known)
{
    (void)easy;
    snax_http_client *owner = context;
    watched_socket *watched = known;
    if (wanted == CURL_POLL_REMOVE) {
        if (watched)
            uv_close((uv_handle_t *)&watched->poll, snax_free_handle_data);
        return 0;
    }
    if (!watched) {
        watched = snax_alloc(sizeof *watched);
        watched->poll.data = watched;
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
    snax_http_client *owner = context;
    if (milliseconds < 0)
        uv_timer_stop(&owner->timer);
    else
        uv_timer_start(&owner->timer, on_time, (uint64_t)milliseconds, 0);
    return 0;
}

void snax_http_client_send(snax_http_client *client, snax_http_request *request)
{
    attempt *self = snax_alloc(sizeof *self);
    self->request = request;
    LL_PREPEND(client->attempts, self);
    begin_attempt(client, self);
}

void snax_http_client_abort(snax_http_client *client)
{
    attempt *ending = client->attempts;
    client->attempts = NULL;
    uv_timer_stop(&client->retry_timer);
    for (attempt *next; ending; ending = next) {
        next = ending->next;
        ending->reply = (snax_http_reply){.code = CURLE_ABORTED_BY_CALLBACK};
        finish(client, ending);
    }
}

static void start_libcurl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

snax_http_client *snax_http_client_new(uv_loop_t *loop, const snax_endpoint *endpoint)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, start_libcurl);
    snax_http_client *client = snax_alloc(sizeof *client);
    snax_hash base = snax_hash_bytes(endpoint->base, strlen(endpoint->base));
    for (size_t i = 0; i < SNAX_COUNT(client->health); i++)
        client->health[i] = (snax_server_health){
            .budget = (uint64_t)endpoint->timeout * MS,
            .down_until = snax_hash_equal(&base, &last_server.base) ? last_server.down_until[i] : 0};
    last_server.base = base;
    client->endpoint = endpoint;
    client->multi = curl_multi_init();
    uv_timer_init(loop, &client->timer);
    uv_timer_init(loop, &client->retry_timer);
    client->timer.data = client->retry_timer.data = client;
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, on_timer_wanted);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    return client;
}

static void on_retry_timer_closed(uv_handle_t *handle)
{
    snax_http_client *client = handle->data;
    uv_close((uv_handle_t *)&client->timer, snax_free_handle_data);
}

void snax_http_client_close(snax_http_client *client)
{
    for (size_t i = 0; i < SNAX_COUNT(client->health); i++)
        last_server.down_until[i] = client->health[i].down_until;
    curl_multi_cleanup(client->multi);
    uv_timer_stop(&client->timer);
    uv_close((uv_handle_t *)&client->retry_timer, on_retry_timer_closed);
}
