/* streams.h: the clients of /api/v1/events. One with nothing to read is suspended, and costs no time. */
#pragma once

#include "server/http/http.h"

typedef struct snax_streams snax_streams;

snax_streams *snax_streams_start(snax_http *http, uv_loop_t *loop);
void snax_streams_send(snax_streams *streams, const json_t *event);
unsigned snax_streams_count(const snax_streams *streams);
/* Resumes every client, to end when it has read all. Frees the streams when the loop next runs, by which time their
 * connections must be closed. */
void snax_streams_stop(snax_streams *streams);
