/* transport.h: moving named files to and from a shared cache or a store, without knowing what is in them. On the
 * engine's loop. */
#pragma once

#include "lib/buffer.h"
#include "lib/hash.h"
#include "lib/remote/endpoint.h"

#include <uv.h>

typedef enum {
    SNAX_TRANSFER_DONE,
    SNAX_TRANSFER_ABSENT,
    SNAX_TRANSFER_TOO_LARGE,
    SNAX_TRANSFER_FAILED,
    SNAX_TRANSFER_STALLED,
} snax_transfer_result;

/* The caller's until on_done, which is called once, and never from inside start. */
typedef struct snax_transfer {
    char name[80]; /* "ac/<hex>" or "cas/<hex>" */
    bool upload;
    bool probe;         /* instead of a download: only ask whether it is there, with that size */
    bool trusts_length; /* of a probe: even one of 0, which some caches give for any file */
    char *file;         /* the local end; if NULL, `bytes` is */
    snax_buffer bytes;
    snax_content content; /* of an upload, what it is; of a download, the most that it may be */
    void (*on_done)(struct snax_transfer *transfer);

    snax_transfer_result result;
    bool slow;     /* an entry took long to come, though not so long as to stall */
    char why[256]; /* never holds a credential */
    char fix[160]; /* if more can be said than for any failure */
} snax_transfer;

typedef struct snax_transport {
    void (*start)(struct snax_transport *self, snax_transfer *transfer);
    /* Ends what it can of the transfers under way now, as failed. The rest end by themselves. NULL for a folder:
     * a call into the file system cannot be taken back. */
    void (*abort)(struct snax_transport *self);
    /* With no transfer under way. Its memory goes when the loop next runs. */
    void (*close)(struct snax_transport *self);
    bool needs_hash; /* of an upload */
} snax_transport;

/* For an absolute path or any URL. `noun` is as for snax_endpoint_parse. NULL with the error set. */
snax_transport *snax_transport_open(uv_loop_t *loop, const char *url, const char *noun,
                                    const snax_environment *environment, snax_error *error);
/* The path, or that of a file:// URL; NULL for a server. */
const char *snax_transport_folder(snax_arena *arena, const char *url);

snax_transport *snax_folder_transport(uv_loop_t *loop, const char *folder);
/* For http://, https:// and s3://. NULL with the error set. */
snax_transport *snax_http_transport(uv_loop_t *loop, const char *url, const char *noun,
                                    const snax_environment *environment, snax_error *error);
