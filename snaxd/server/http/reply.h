/* reply.h: making an exchange's reply. A later reply replaces an earlier one. Those that return a number return 0,
 * for a handler to end with. */
#pragma once

#include "server/http/exchange.h"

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

/* A page's "next". */
json_t *snax_reply_cursor(const snax_page *page);
