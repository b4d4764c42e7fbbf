/* A shared cache over HTTP or S3: which request a transfer is, and what the reply means. */
#include "store/remote/http_client.h"

#include "lib/files.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_TIMEOUTS = 6 }; /* times the endpoint's, for the whole transfer */

typedef struct {
    snax_transport transport;
    snax_arena arena;
    snax_endpoint endpoint;
    snax_http_client *client;
} http_transport;

typedef struct {
    snax_http_request request; /* first, so that it leads to the rest */
    const snax_endpoint *endpoint;
    snax_transfer *transfer;
    int open_error; /* an errno value */
} http_transfer;

static snax_transfer_result judge(const snax_transfer *transfer, const snax_http_reply *reply)
{
    long status = reply->status;
    if (reply->too_large)
        return SNAX_TRANSFER_TOO_LARGE;
    if (reply->code == CURLE_OPERATION_TIMEDOUT)
        return SNAX_TRANSFER_STALLED;
    if (reply->code != CURLE_OK || reply->local_error)
        return SNAX_TRANSFER_FAILED;
    if (status == 404 && !transfer->upload && strcmp(reply->s3.error, "NoSuchBucket") != 0)
        return SNAX_TRANSFER_ABSENT;
    if (transfer->probe && status == 200 && reply->length >= (transfer->trusts_length ? 0 : 1) &&
        (uint64_t)reply->length != transfer->content.size)
        return SNAX_TRANSFER_ABSENT;
    bool done = status == 200 || (transfer->upload && (status == 201 || status == 204));
    return done && !*reply->s3.error ? SNAX_TRANSFER_DONE : SNAX_TRANSFER_FAILED;
}

/* S3's own message is left out, as it may repeat the key. */
static void explain_s3(snax_transfer *transfer, const snax_endpoint *endpoint, const snax_http_reply *reply)
{
    const snax_s3_reply *said = &reply->s3;
    bool refused = reply->status >= 300 && reply->status < 500 && reply->status != 404;
    if (refused && *said->region && strcmp(said->region, endpoint->region) != 0) {
        snprintf(transfer->why, sizeof transfer->why, "the bucket is in the region %s, not %.63s", said->region,
                 endpoint->region);
        snprintf(transfer->fix, sizeof transfer->fix, "set AWS_REGION=%s", said->region);
    } else if (strcmp(said->error, "NoSuchBucket") == 0) {
        snprintf(transfer->why, sizeof transfer->why, "there is no bucket named %s", endpoint->bucket);
        snprintf(transfer->fix, sizeof transfer->fix, "correct the name, or make the bucket");
    } else if (reply->code == CURLE_COULDNT_RESOLVE_HOST) { /* Amazon's host names hold the region */
        snprintf(transfer->fix, sizeof transfer->fix,
                 "check the network, AWS_ENDPOINT_URL if it is set, and that %s is a region", endpoint->region);
    } else if (snax_endpoint_s3_fix(said->error)) {
        snprintf(transfer->fix, sizeof transfer->fix, "%s", snax_endpoint_s3_fix(said->error));
    }
}

static void explain(const http_transfer *self, const snax_http_reply *reply)
{
    snax_transfer *transfer = self->transfer;
    if (reply->local_error)
        snprintf(transfer->why, sizeof transfer->why, "on this machine: %s",
                 strerror(self->open_error ? self->open_error : reply->local_error));
    else if (reply->status >= 300 || reply->code == CURLE_OK)
        snprintf(transfer->why, sizeof transfer->why, "HTTP status %ld%s%s", reply->status,
                 *reply->s3.error ? ", " : "", reply->s3.error);
    else
        snprintf(transfer->why, sizeof transfer->why, "%s", curl_easy_strerror(reply->code));
    if (self->endpoint->bucket)
        explain_s3(transfer, self->endpoint, reply);
}

static void on_answered(snax_http_request *request, const snax_http_reply *reply)
{
    http_transfer *self = (http_transfer *)request;
    snax_transfer *transfer = self->transfer;
    transfer->slow = !transfer->file && !transfer->upload && reply->seconds > (double)self->endpoint->timeout / 4;
    transfer->result = judge(transfer, reply);
    explain(self, reply);
    snax_close(request->body.fd);
    free(self);
    transfer->on_done(transfer);
}

static void start(snax_transport *transport, snax_transfer *transfer)
{
    const http_transport *owner = (http_transport *)transport;
    http_transfer *self = snax_alloc(sizeof *self);
    snax_http_request *request = &self->request;
    self->endpoint = &owner->endpoint;
    self->transfer = transfer;
    *request = (snax_http_request){.method = transfer->probe ? "HEAD" : "GET",
                                   .name = transfer->name,
                                   .body = {.fd = -1, .size = transfer->content.size},
                                   .hash = &transfer->content.hash,
                                   .on_done = on_answered};
    if (transfer->upload)
        request->method = "PUT";
    if (transfer->file) {
        /* If it cannot be opened, the first read or write fails the transfer. */
        request->body.fd =
            open(transfer->file, O_CLOEXEC | (transfer->upload ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL), 0644);
        self->open_error = request->body.fd < 0 ? errno : 0;
    } else { /* an entry, whose size is not known beforehand */
        request->body.bytes = &transfer->bytes;
        request->seconds = owner->endpoint.timeout * ENTRY_TIMEOUTS;
    }
    if (owner->endpoint.bucket && transfer->upload && transfer->file && transfer->content.size > SNAX_MULTIPART_FROM)
        snax_multipart_send(owner->client, &owner->endpoint, request);
    else
        snax_http_client_send(owner->client, request);
}

static void abort_all(snax_transport *transport)
{
    snax_http_client_abort(((http_transport *)transport)->client);
}

static void close_transport(snax_transport *transport)
{
    http_transport *owner = (http_transport *)transport;
    if (owner->client)
        snax_http_client_close(owner->client);
    snax_arena_free(&owner->arena);
    free(owner);
}

snax_transport *snax_http_transport(uv_loop_t *loop, const char *url, const char *noun,
                                    const snax_environment *environment, snax_error *error)
{
    http_transport *owner = snax_alloc(sizeof *owner);
    owner->transport = (snax_transport){start, abort_all, close_transport, false};
    if (snax_endpoint_parse(&owner->endpoint, &owner->arena, url, noun, environment, error) < 0) {
        close_transport(&owner->transport);
        return NULL;
    }
    owner->transport.needs_hash = owner->endpoint.signing != NULL;
    owner->client = snax_http_client_new(loop, &owner->endpoint);
    return &owner->transport;
}
