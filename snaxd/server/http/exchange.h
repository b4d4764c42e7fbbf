/* exchange.h: one request and its reply. It is used by one thread at a time, and lasts until the reply is sent. */
#pragma once

#include "lib/json.h"
#include "lib/map.h"
#include "server/http/http.h"
#include "store/history/browse.h"
#include "store/snapshots/snapshots.h"

#include <microhttpd.h>

typedef enum { SNAX_ROLE_NONE, SNAX_ROLE_READ, SNAX_ROLE_BUILD } snax_role;

struct snax_exchange;
typedef int snax_snapshots_handler(struct snax_exchange *exchange, snax_snapshots *snapshots, snax_error *error);

typedef struct {
    const char *name, *value;
} snax_query_pair;

typedef struct snax_exchange {
    snax_http *http;
    struct MHD_Connection *connection;
    snax_arena arena;
    const char *method, *path;
    snax_map headers;                  /* by their names in lower case */
    snax_map parameters;               /* of the query */
    SNAX_ARRAY(snax_query_pair) query; /* the same in order, with those that are repeated */
    snax_buffer body;
    uint64_t received; /* bytes of body, kept or not */

    const struct snax_http_route *route;
    snax_role role;
    int64_t run;                          /* the number in the path */
    json_t *found;                        /* what a route's first handler leaves for its second */
    snax_buffer written;                  /* likewise */
    snax_snapshots_handler *in_snapshots; /* set by the first handler: the second, for the threads of delivery */
    struct snax_looking *looking;         /* with it, in_snapshots runs on a thread that has a worker */
    bool is_waiting;                      /* for `run` to end; its handlers are then run again */

    unsigned status; /* 0 until there is a reply */
    struct MHD_Response *response;
    struct snax_exchange *prev, *next; /* in the readers' lists, or among those that wait */
} snax_exchange;

/* A handler replies, or returns an error that becomes the reply; snax_reply_error says how. */
typedef int snax_handler(snax_exchange *exchange, snax_error *error);
typedef int snax_store_handler(snax_exchange *exchange, snax_store *store, snax_error *error);

snax_exchange *snax_exchange_new(snax_http *http, struct MHD_Connection *connection, const char *method,
                                 const char *path);
void snax_exchange_free(snax_exchange *exchange);
/* Both give NULL for one that is absent. A header's name must be in lower case. */
const char *snax_exchange_header(const snax_exchange *exchange, const char *name);
const char *snax_exchange_parameter(const snax_exchange *exchange, const char *name);
/* Every value of one that may be repeated. */
snax_strings snax_exchange_parameters(snax_exchange *exchange, const char *name);
/* Both leave *out alone if the parameter is absent. */
int snax_exchange_number(int64_t *out, const snax_exchange *exchange, const char *name, int64_t least, int64_t most,
                         snax_error *error);
int snax_exchange_choice(size_t *out, snax_exchange *exchange, const char *name, const char *const *choices,
                         size_t count, snax_error *error);
/* 0, 1, false or true; false if it is absent. */
int snax_exchange_flag(bool *out, snax_exchange *exchange, const char *name, snax_error *error);
/* From `limit` and `cursor`. */
int snax_exchange_page(snax_page *out, snax_exchange *exchange, snax_error *error);
/* context.c. Chooses what `branch` and `target`, or `folder`, name. *path, if wanted, is NULL before its first build.
 */
int snax_exchange_folder(const char **path, snax_exchange *exchange, snax_store *store, snax_error *error);

/* ---- The reply. A later one replaces an earlier. Those that return a number return 0, for a handler to end with. */

/* Takes the response over, and adds the headers that every reply has. */
int snax_reply(snax_exchange *exchange, unsigned status, const char *type, struct MHD_Response *response);
/* Takes the buffer's bytes over. */
int snax_reply_buffer(snax_exchange *exchange, unsigned status, const char *type, snax_buffer *body);
/* Takes the object over, and sends it with "schema". */
int snax_reply_json(snax_exchange *exchange, unsigned status, json_t *object);
/* 202, for a run that was queued or is being cancelled. */
int snax_reply_accepted(snax_exchange *exchange, int64_t run);
/* The error's code decides the status. */
void snax_reply_error(snax_exchange *exchange, const snax_error *error);
/* Adds to the reply that has been made. */
void snax_reply_header(snax_exchange *exchange, const char *name, const char *value);
/* By a browser, which asks again before each use unless it is fixed. */
void snax_reply_may_be_kept(snax_exchange *exchange, bool is_fixed);
/* Has a browser save the reply under this name. */
void snax_reply_attachment(snax_exchange *exchange, const char *name);

/* A page's "next". */
json_t *snax_reply_cursor(const snax_page *page);
