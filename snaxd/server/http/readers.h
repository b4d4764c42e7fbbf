/* readers.h: the threads that answer requests from the store. They are not libuv's pool, which a build can fill. */
#pragma once

#include "server/http/exchange.h"

typedef struct snax_readers snax_readers;

snax_readers *snax_readers_start(snax_http *http, uv_loop_t *loop);
/* Suspends the connection, runs its route's in_store handler, and resumes it with a reply made. */
void snax_readers_add(snax_readers *readers, snax_exchange *exchange);
/* Waits for the handlers under way, resumes every connection, and frees the readers when the loop next runs. */
void snax_readers_stop(snax_readers *readers);
