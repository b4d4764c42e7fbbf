/* http.h: the web page and the HTTP API, on the front loop. */
#pragma once

#include "service/service.h"

#define SNAX_DEFAULT_LISTEN "127.0.0.1:7629"

typedef struct snax_http snax_http;

typedef struct {
    const char *listen; /* HOST:PORT; port 0 picks one */
    snax_strings hosts; /* --allow-host: names that it may be reached by, besides those of the address */
} snax_http_options;

/* Reads or makes the tokens, and starts listening. */
int snax_http_start(snax_http **out, uv_loop_t *loop, snax_service *service, const snax_http_options *options,
                    snax_error *error);
/* The page's address, with the token that may build or the one that may only read. */
const char *snax_http_link(const snax_http *http, bool read_only);
/* Closes every connection, and frees all when the loop next runs. */
void snax_http_stop(snax_http *http);
