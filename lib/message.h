/* message.h: what snaxd and a worker say to each other. The two are always of one version, which HELLO checks.
 *
 * A frame is a 32-bit length in the machine's byte order, then a type byte and a body in wire.h's encoding. The
 * worker says HELLO once, then takes JOBs in order. During one it may ASK, and waits for each ANSWER; it ends the
 * job with DONE, whose body is a record, after a FOOTPRINT unless the job is cheap. Decoded messages point into their
 * frame. */
#pragma once

#include "lib/catalog.h"
#include "lib/integrity/check.h"
#include "lib/record.h"

#define SNAX_WORKER_PROGRAM "snax-worker"
enum { SNAX_WORKER_FD = 3, SNAX_MAX_FRAME = 1 << 30, SNAX_MAX_REPLY = 64 << 20 /* a frame from a worker */ };

typedef enum {
    SNAX_MESSAGE_HELLO,
    SNAX_MESSAGE_JOB,
    SNAX_MESSAGE_ASK,
    SNAX_MESSAGE_ANSWER,
    SNAX_MESSAGE_TOOL, /* a number: the process group of the tool now running, or 0 when it has ended */
    SNAX_MESSAGE_FOOTPRINT,
    SNAX_MESSAGE_DONE,
} snax_message_type;

/* Put the body between the two calls. */
size_t snax_frame_begin(snax_buffer *buffer, snax_message_type type);
void snax_frame_end(snax_buffer *buffer, size_t begun);
/* Takes the first frame off `pending`: 1, or 0 if it is not whole yet, or -1 if it is no frame. */
int snax_frame_take(snax_message_type *type, snax_bytes *body, snax_bytes *pending);

typedef struct {
    const char *version;
    const char *error;    /* why the worker cannot serve, or NULL */
    const char *untraced; /* why it cannot trace tools, or NULL */
    snax_catalog catalog;
    const char *package; /* stands for the Python package that scripts get */
} snax_hello;

typedef struct {
    snax_input names;
    snax_content content;
} snax_order_input;

/* What bears on tracing a job's tools, and on keeping one warm. None of it is in the job's key. */
typedef struct {
    const char *root;  /* the project's folder */
    const char *state; /* SNAX's own folder, in which the scratch folders lie */
    uint64_t run;      /* differs from one run to the next */
    uint64_t versions; /* stands for the `version` of every node */
    bool full;         /* the run is of everything, and trusts nothing from before it */
    bool again;        /* the job's last result was thrown away, as something had changed */
} snax_tool_context;

typedef struct {
    const char *builder;
    snax_script_ref script;  /* that has the builder, if it has a path */
    const char *objects;     /* the folder that outputs go to */
    const char *scratch;     /* a folder that the job may make and must empty */
    const char *search_path; /* PATH, for tools */
    snax_strings values;     /* one for each of the builder's parameters */
    SNAX_ARRAY(snax_setting) settings;
    SNAX_ARRAY(snax_order_input) inputs;
    bool grouped;
    bool nameless;   /* its key has only the ending of its one input's names */
    uint64_t memory; /* the whole budget */
    snax_tool_context tools;

    /* Answers that the job is likely to want, each of which spares it a wait. A NULL text means that it must ask. */
    const char *first_input; /* where its bytes lie */
    struct {
        const char *name, *path;
        snax_content content;
    } program;
} snax_order;

typedef enum {
    SNAX_ASK_EARLIER_PARTS = 1, /* which object holds the parts of the job before it */
    SNAX_ASK_TO_KEEP_PARTS,     /* `object` holds its own */
    SNAX_ASK_FINGERPRINT,       /* what that of `object` is; or it says so */
} snax_object_ask;

typedef struct {
    size_t input; /* from 1; if 0, kind and name say what is wanted */
    snax_read_kind kind;
    const char *name;
    bool mismatch; /* not a question: the file given for this did not have the promised content */
    bool contents; /* of a list's files too */
    bool cores;    /* asks only how many idle cores it may use, until it asks again or is done */
    /* Not 0: asks only to hold that many bytes in all, and is answered when they fit. */
    uint64_t memory;
    uint64_t held;  /* with memory: what it holds meanwhile */
    bool announces; /* with memory: that is the builder's estimate, and not just a file that is about to be read */
    snax_object_ask about; /* not 0: asks only that */
    snax_content object;
    snax_fingerprint fingerprint;
} snax_ask;

/* A job's memory, in bytes. */
typedef struct {
    uint64_t peak; /* with the tools that it used */
    uint64_t kept; /* by the worker afterwards */
    uint64_t warm; /* and by its resident tools */
    bool used_warm;
} snax_footprint;

typedef struct {
    snax_content seen; /* zero if it is not there */
    const char *code;  /* not NULL: it cannot be had, and text says why */
    const char *text;  /* where the file is on disk, or the variable's value */
    snax_strings names;
    uint64_t cores;
    SNAX_ARRAY(snax_content) contents; /* if asked for, one for each name; zero if it cannot be had */
    snax_fingerprint fingerprint;
} snax_answer;

/* Each put adds a whole frame. Each get takes a body, and returns false if it is malformed. */
void snax_hello_put(snax_buffer *buffer, const snax_hello *hello);
bool snax_hello_get(snax_hello *out, snax_arena *arena, snax_bytes body);
void snax_order_put(snax_buffer *buffer, const snax_order *order);
bool snax_order_get(snax_order *out, snax_arena *arena, snax_bytes body);
void snax_ask_put(snax_buffer *buffer, const snax_ask *ask);
bool snax_ask_get(snax_ask *out, snax_bytes body);
void snax_answer_put(snax_buffer *buffer, const snax_answer *answer);
bool snax_answer_get(snax_answer *out, snax_arena *arena, snax_bytes body);
void snax_footprint_put(snax_buffer *buffer, const snax_footprint *footprint);
bool snax_footprint_get(snax_footprint *out, snax_bytes body);

/* Parts of an order, which cache keys are made of as well. */
void snax_setting_put(snax_buffer *buffer, const snax_setting *setting);
void snax_order_input_put(snax_buffer *buffer, const snax_order_input *input);
snax_hash snax_order_input_digest(const snax_order_input *input);
/* Its file name from the first dot on. */
const char *snax_order_input_ending(const snax_order_input *input);
