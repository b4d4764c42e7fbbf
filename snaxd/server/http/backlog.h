/* backlog.h: the latest events in the server-sent format, and each client's place among them.
 *
 * An event is kept once however many clients there are. Its id is the backlog's epoch and its own number, so that an
 * id from before a restart is not taken for a later one. */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum {
    SNAX_BACKLOG_EVENTS = 16384,
    SNAX_BACKLOG_BYTES = 32 << 20,
    SNAX_BACKLOG_LEAST = 8, /* kept whatever their size */
};

typedef struct snax_event_text snax_event_text;

typedef struct {
    uint64_t epoch;
    uint64_t first, end; /* the events kept have the numbers from first to end - 1 */
    size_t bytes;
    snax_event_text *ring[SNAX_BACKLOG_EVENTS];
} snax_backlog;

typedef struct {
    uint64_t next;
    snax_event_text *message; /* the one partly read, which stays even if the backlog drops it */
    size_t offset;
} snax_follower;

void snax_backlog_init(snax_backlog *backlog, uint64_t epoch);
/* The event's name is its "event" member. */
void snax_backlog_add(snax_backlog *backlog, const json_t *event);
void snax_backlog_free(snax_backlog *backlog);

/* Starts after the event with that id; with "ready" if it is NULL; or with "resync" if it is not known. */
snax_follower snax_follower_start(const snax_backlog *backlog, const char *last_id);
/* Returns how many bytes were copied: 0 when it has had everything. One that was left behind gets "resync". */
size_t snax_follower_read(char *out, size_t room, snax_follower *follower, const snax_backlog *backlog);
void snax_follower_free(snax_follower *follower);
