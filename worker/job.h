/* job.h: a job from the inside. The files beside it implement snax/builder.h on it. */
#pragma once

#include "lib/map.h"
#include "lib/message.h"
#include "lib/os/trace/trace.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

/* A program on PATH, or a tool at an absolute path. */
typedef struct {
    const char *name, *path;
} snax_found_tool;

typedef SNAX_ARRAY(snax_found_tool) snax_found_tools;
typedef snax_reads snax_side_files;

struct snax_job {
    const snax_builder *builder;
    const snax_order *order;
    snax_arena arena;  /* the record, and all else that lasts as long as the job */
    snax_arena *lent;  /* where the builder's memory comes from: `arena`, or a shorter-lived one */
    size_t current;    /* the input that remarks concern, from 1 */
    const char *aside; /* the further source that they concern, or NULL */
    snax_record record;
    FILE *stream;     /* takes a lone job's outputs */
    snax_map reads;   /* by kind and name: a snax_job_read_note */
    snax_map emitted; /* by name: that of the scratch file that holds it, or "" if it needs none */
    snax_map staged;  /* paths that it has copied to the tool's folder */
    snax_map placed;  /* the answers to placings */
    snax_map edges;   /* those in the record */
    struct snax_parts *parts;
    snax_names referrers; /* among its inputs */
    size_t next_referrer; /* the input that is likeliest to be asked about */
    bool has_asked_for_referrers, knows_referrers;
    atomic_bool knows_names; /* of an input */
    snax_found_tools found_tools;
    snax_side_files side_files; /* those staged, other than inputs */
    bool goes_untraced;         /* tracing got in its tool's way */
    bool has_warned_of_tracing;
    bool has_needs; /* it has listed some */
    bool has_scratch;
    bool has_tool_folders;
};

/* Fails the job with errno's meaning. */
int snax_job_fail_errno(snax_job *job, const char *action, const char *path);

/* execute.c */

/* Runs the builder and appends the DONE frame to reply. */
void snax_job_execute(snax_buffer *reply, const snax_builder *builder, const snax_order *order);

/* scratch.c */

/* In the scratch folder. A tool starts in the first, and knows the second as SNAX_TOOL_OUT. */
#define SNAX_WORK_FOLDER "in"
#define SNAX_OUT_FOLDER "out"
#define SNAX_TEMPORARY_FOLDER "tmp"

/* Once for each job. `first` is the path of the file that is about to be staged, or "". */
void snax_job_make_tool_folders(snax_job *job, const char *first);
/* A path in the job's scratch folder, which is made on first use. */
char *snax_job_scratch(snax_job *job, const char *name);
void snax_job_remove_scratch(const snax_job *job);

/* needs.c. Paths are from the tool's folder. */

/* Of every staged file, as for futimens. */
extern const struct timespec snax_staged_times[2];

/* These two go round each job's use of the tool's folder, `top`. */
void snax_needs_begin(const char *top);
void snax_needs_end(void);
/* Keeps a file that the job has just staged. */
void snax_needs_keep(snax_job *job, const char *path, const snax_content *content, int fd);
bool snax_needs_has_file(const char *path);
bool snax_needs_has_below(const char *folder);
/* Notes which of the kept files still have their source's content. */
void snax_needs_confirm(const snax_answer *list);
/* Unless the job has staged the file already: its content if a kept copy will do. Any other copy is removed. */
const snax_content *snax_needs_take(bool *is_staged, snax_job *job, const snax_ask *ask);
/* Removes those that the job has not staged. False if there were none. */
bool snax_needs_drop_rest(snax_job *job);

/* reads.c */

/* Asks snaxd, and records the read unless it is an input's. 0, SNAX_ENOTFOUND or a recorded failure. */
int snax_job_ask(snax_answer *out, snax_job *job, const snax_ask *ask);
/* Before or after hashing a large file: tells snaxd its fingerprint, or learns it from there. */
void snax_job_share_fingerprint(snax_job *job, const snax_content *content);
/* Records the answer to a question that it had no need to ask. */
void snax_job_note_answer(snax_job *job, const snax_ask *ask, const snax_content *seen);
/* Records a read without asking. */
void snax_job_note_read(snax_job *job, const snax_read *read);
/* Records whether this machine traces tools, so that the two kinds of result never mix. */
void snax_job_note_tracing(snax_job *job);
int snax_job_ask_for_names(snax_names *out, snax_job *job, snax_read_kind kind, const char *name);
/* Asks for a file and copies it to fd, checking that it is what snaxd promised. */
int snax_job_copy_to(snax_job *job, const snax_ask *ask, const snax_answer *answer, int fd);
/* Both fill in a question, or return the code to pass on. */
int snax_job_ask_for_input(snax_ask *out, snax_job *job, size_t index);
int snax_job_ask_for_source(snax_ask *out, snax_job *job, const char *path);
/* Asks for a file and reads it into the builder's memory. */
int snax_job_load(snax_bytes *out, snax_job *job, const snax_ask *ask);
/* Those in a job's `reads` that have not been withdrawn, sorted. They point into the map. */
snax_reads snax_job_reads_in(snax_arena *arena, const snax_map *notes);

/* traced_reads.c */

/* has_our_path: the tool's PATH was the order's. */
int snax_job_add_traced_reads(snax_job *job, const snax_trace *trace, bool has_our_path);

/* outputs.c */

/* Fails the job unless an output may have this name. */
int snax_job_check_name(snax_job *job, const char *name);
/* Fails the job if it may not have that many outputs. */
int snax_job_check_count(snax_job *job, size_t count);
/* Emits a file of the scratch folder, which is taken over. */
int snax_job_emit_file(snax_job *job, const char *name, const char *path);
/* Emits what is in the object cache already. */
int snax_job_emit_object(snax_job *job, const char *name, const snax_content *content);
/* Moves what was emitted into the object cache. */
void snax_job_store_outputs(snax_job *job);
/* Puts bytes there that are no output. -1 if it cannot, which does not fail the job. */
int snax_job_store_object(snax_content *out, snax_job *job, const snax_bytes *pieces, size_t count);

/* parts.c */

/* Frees them. First, if it `keeps` them, stores them with the facts in the job's record. */
void snax_job_close_parts(snax_job *job, bool keeps);
