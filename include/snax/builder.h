/* builder.h: all that a builder or plug-in sees.
 *
 * A builder turns a job's inputs into named outputs. Whatever it reads, lists or runs passes through the job, so
 * each becomes a recorded dependency, including what it looked for and did not find. It must give the same bytes
 * for the same reads, whatever the time, user, folder, locale or CPU.
 *
 * Threads: a job is used by the thread that called build(), until build() returns; but see snax_job_parallel.
 * Memory:  the job owns everything it hands out, and frees it when build() returns.
 * Errors:  functions return 0 or a negative SNAX_E*. Except for SNAX_ENOTFOUND, the reason is already recorded and
 *          the job has failed: pass the code up.
 * Paths:   UTF-8, separated by '/', relative to the graph's source folder. Under an Output node, what the File nodes
 *          publish takes the place of the sources, and paths are relative to the output folder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SNAX_ABI_VERSION 3 /* a plug-in built for another is refused */
#ifndef SNAX_PRINTF
#define SNAX_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif

enum {
    SNAX_EINPUT = -1,    /* a verdict on the input: remembered until something the job read changes */
    SNAX_ENOTFOUND = -2, /* no such file: not a failure until the builder makes it one */
    SNAX_ENOMEM = -3,    /* this and the codes below may be passing trouble: every run tries the job again */
    SNAX_ETOOL = -4,
    SNAX_EIO = -5,
};

typedef struct snax_job snax_job;

/* Bytes that a job hands out are followed by a NUL, which len does not count. */
typedef struct {
    const unsigned char *data;
    size_t len;
} snax_bytes;

typedef struct {
    const char *const *items;
    size_t count;
} snax_names;

/* ---- Declaring a builder ---- */

typedef enum { SNAX_PARAM_TEXT, SNAX_PARAM_BOOL, SNAX_PARAM_INT, SNAX_PARAM_REAL, SNAX_PARAM_CHOICE } snax_param_type;

/* Values are checked against their declaration before any job runs. */
typedef struct {
    const char *name;
    snax_param_type type;
    const char *fallback; /* the value when no Param applies */
    const char *choices;  /* SNAX_PARAM_CHOICE: "a|b|c" */
    double min, max;      /* numbers: the range, ends included; unbounded when both are 0 */
    const char *help;
} snax_param;

enum {
    SNAX_BUILDER_CHEAP = 1,     /* quicker to run than to look up: its jobs are batched and not cached */
    SNAX_BUILDER_COMMAND = 2,   /* its node takes Arg, Needs, Env and Tool elements */
    SNAX_BUILDER_OMITS = 4,     /* it leaves its inputs out, so the game is not expected to name them */
    SNAX_BUILDER_ASKS_USES = 8, /* it calls snax_job_uses, so its jobs had best run after the others */
    SNAX_BUILDER_NAMELESS = 16, /* it seldom calls snax_job_input, so its results may serve a moved or copied file */
    SNAX_BUILDER_READS_CHANGES = 32, /* once it has parts, it reads only those of a group's inputs that changed */
    SNAX_BUILDER_COPIES = 64,        /* it only emits each input as its local_path, so a job of one needs no worker */
};

typedef struct {
    const char *name; /* as written in a graph */
    unsigned version; /* in the cache key: raise it when output changes */
    unsigned flags;
    const char *summary;
    const snax_param *params;       /* ends with an entry whose name is NULL; may be NULL */
    const char *(*libraries)(void); /* versions of the libraries that shape its output, for the key; may be NULL */
    int (*build)(snax_job *job);
    /* The name that it emits an input's main output under, so that others can refer to that before it is built; NULL
     * if there is no telling. {name} and {path} stand for the input's name and local_path, {stem} for its file name
     * less the extension, and {x} for parameter x. */
    const char *output;
} snax_builder;

typedef struct {
    unsigned abi_version;
    const snax_builder *const *builders; /* ends with NULL */
} snax_plugin;

/* Write once in a plug-in, at file scope: SNAX_PLUGIN(&my_builder, &my_other_builder); */
#define SNAX_PLUGIN(...)                                                                                               \
    static const snax_builder *const snax_plugin_builders[] = {__VA_ARGS__, NULL};                                     \
    __attribute__((visibility("default")))                                                                             \
    const snax_plugin snax_plugin_entry = {SNAX_ABI_VERSION, snax_plugin_builders}
extern const snax_plugin snax_plugin_entry;

/* ---- Inputs and parameters ---- */

typedef struct {
    const char *path;   /* of this file: a source, or an intermediate that the parent node emitted */
    const char *source; /* of the original source that it came from */
    /* What to call outputs so that no other source's collide with them. It holds the original source's whole name:
     * emit "<name>.dds", or "<name>/wood.material". */
    const char *name;
    const char *local_path; /* path, seen from the folder that outputs go to: emitting under it keeps the path */
} snax_input;

/* Inputs are sorted by path. There is at least one, and more only when the node has a group. */
size_t snax_job_input_count(const snax_job *job);
bool snax_job_is_grouped(const snax_job *job);
const snax_input *snax_job_input(const snax_job *job, size_t index);
/* For a builder that does without those names: an input's file name from its first dot on, such as ".normal.png", and
 * what stands for its `name` at the start of an output's: snax_job_emit(job, SNAX_INPUT_NAME ".dds", bytes). In a
 * group, that is the name of the input whose turn it is. */
const char *snax_job_input_ending(const snax_job *job, size_t index);
#define SNAX_INPUT_NAME "\001"
/* In bytes, without reading it; 0 past the last. */
size_t snax_job_input_size(const snax_job *job, size_t index);
int snax_job_read_input(snax_bytes *out, snax_job *job, size_t index);

/* Reads an input piece by piece, so that it need not be in memory: calls use() once, and returns what that does. */
typedef struct snax_stream snax_stream;
int snax_job_stream_input(snax_job *job, size_t index, int (*use)(void *context, snax_stream *stream), void *context);
/* Reads the next bytes into room. *count is less than size only at the end of the file. */
int snax_job_read_stream(size_t *count, snax_stream *stream, void *room, size_t size);

/* Calls build_one for each input until one fails. Meanwhile warnings and failures name that input's source, and
 * memory from the job lasts only until build_one returns. */
int snax_job_each_input(snax_job *job, int (*build_one)(snax_job *job, size_t index));

/* The value of a declared parameter; NULL, false or 0 for any other name. */
const char *snax_job_param(const snax_job *job, const char *name);
bool snax_job_param_bool(const snax_job *job, const char *name);
double snax_job_param_number(const snax_job *job, const char *name);

/* ---- Other sources ---- */

/* Reads a source. "." and ".." are resolved; a path that leaves the sources is SNAX_ENOTFOUND. */
int snax_job_read(snax_bytes *out, snax_job *job, const char *path);
/* Whether a source exists: 0 or SNAX_ENOTFOUND. The job does not come to depend on its content. */
int snax_job_exists(snax_job *job, const char *path);
/* The sources that match a glob, sorted. The job depends on their names only. */
int snax_job_list(snax_names *out, snax_job *job, const char *glob);

/* The sources, in any folder, whose file name less its extension is stem, whatever the case or Unicode form. Sorted.
 * The job depends on their names only. Unlike a glob for each asset, this costs the same in a project of any size. */
int snax_job_find(snax_names *out, snax_job *job, const char *stem);
/* The same for a path that was written in the source `holder`, and does not lead to its file. Of more than 8, it gives
 * only the likeliest of each file name: those in the folder that the path names from holder's; or else those whose
 * folders end most like the path's, then that lie the fewest steps up from holder, then down. Of equals it gives 8. */
int snax_job_find_nearest(snax_names *out, snax_job *job, const char *written, const char *holder);

/* ---- References ---- */

/* One output's need of another file. Give source or output. */
typedef struct {
    const char *from;    /* the name that this job emits the referring output under, now or later */
    const char *source;  /* refers to what the graph makes of this source */
    const char *output;  /* refers to what it makes of a file that this job emits under this name */
    const char *sibling; /* with output, optional: that file is emitted by the node beside this one with this builder */
    const char *builder; /* optional: where the graph makes several things of it, prefers this builder's */
    const char *param;   /* optional: a parameter whose value is wanted, or "*" for all, one on each line */
    size_t input;        /* in a group, the input that holds the reference; ignored within snax_job_each_input */
} snax_reference;

typedef struct {
    const char *path;    /* the published file, from the folder that `from` is published in; may start with "../" */
    const char *builder; /* that makes it */
    const char *value;   /* of the parameter in that builder's job; NULL if it has no such parameter */
} snax_referent;

/* Declares a reference, which `roots`, `package` and `snax uses` follow, and asks where the graph puts the file. The
 * job depends on the answer, not on the file's content. All of *out is NULL if the file is built under a name that
 * cannot be predicted. SNAX_ENOTFOUND if there is no such sibling; or if the source is missing or no node takes it,
 * which has then been warned of. */
int snax_job_refer(snax_referent *out, snax_job *job, const snax_reference *reference);
/* Only asks: it declares nothing and warns of nothing. */
int snax_job_predict(snax_referent *out, snax_job *job, const snax_reference *reference);
/* Under an Output node: the published files that a published file refers to, sorted. SNAX_ENOTFOUND
 * for any other file, and under any other node. */
int snax_job_references(snax_names *out, snax_job *job, const char *path);

/* Says what this job uses a source as, in a word of letters such as "normal". It holds for as long as all the jobs of
 * this one's source succeed, and is no reference. */
int snax_job_declare_use(snax_job *job, const char *source, const char *use);
/* All that the jobs of other sources use an input's source as, sorted. None if that is only `expected`, so that the job
 * runs again only when it was wrong. A word may follow a topic, as in "profile:ignored". It is then given, less the
 * topic, only to those who expect a word of that topic. */
int snax_job_uses(snax_names *out, snax_job *job, size_t index, const char *expected);

/* ---- Paths as people write them ---- */

typedef enum {
    SNAX_FOUND_NOTHING,
    SNAX_FOUND_MISSING,     /* nothing, though a node builds files by this extension */
    SNAX_FOUND_BUILT,       /* a source and its published path; rival is another, if several nodes build it */
    SNAX_FOUND_UNPREDICTED, /* a source that is built under a name that cannot be predicted */
    SNAX_FOUND_UNTAKEN,     /* a source that no node takes */
    SNAX_FOUND_SEVERAL,     /* source and rival, and nothing to choose between them */
} snax_finding;

/* Strings that do not apply are NULL. */
typedef struct {
    snax_finding finding;
    size_t folder; /* the index of the one that it was found from */
    const char *source, *rival;
    const char *published; /* from the output folder */
} snax_sought;

/* Fills out[i] with what paths.items[i] names from the first of the folders that has it, whatever the case. Failing
 * that, it may name the file that a source of the same stem is built into. The job depends on these answers alone.
 * Many paths in one call cost far less than a call for each. */
int snax_job_seek(snax_sought *out, snax_job *job, snax_names paths, snax_names folders);
/* Declares the reference from the output of that name to a source that was found. It warns of nothing. */
int snax_job_refer_to_found(snax_job *job, const char *from, const snax_sought *found);
/* Where the output of that name is published, from the output folder. SNAX_ENOTFOUND if that lies outside it. */
int snax_job_place(const char **out, snax_job *job, const char *name);

/* ---- Results ---- */

/* Copies bytes to an output, published only if all of the source's jobs succeed. name may hold folders. */
int snax_job_emit(snax_job *job, const char *name, snax_bytes bytes);
/* The same for bytes that lie in several places, one piece after another. */
int snax_job_emit_pieces(snax_job *job, const char *name, const snax_bytes *pieces, size_t count);
/* The same for an edited copy of an input, which is executable if that is. */
int snax_job_emit_edited(snax_job *job, const char *name, snax_bytes bytes, size_t index);
/* Emits an input unchanged, without reading it or storing it again. */
int snax_job_emit_input(snax_job *job, const char *name, size_t index);

/* code is a short stable word such as "truncated". The message gives the cause and then the fix, in one line and in
 * an artist's words; SNAX puts the source's path before it. */
void snax_job_warn(snax_job *job, const char *code, const char *format, ...) SNAX_PRINTF(3);
/* Fails the job and returns error, one of SNAX_E*. Only the first failure is kept. */
int snax_job_fail(snax_job *job, int error, const char *code, const char *format, ...) SNAX_PRINTF(4);

/* ---- Parts of earlier results ----
 * A job may keep parts of its work, each under a key, for the next job with the same builder, parameters and input path
 * or group. A key must cover all that shapes its part, except those and the job's tools and variables. So a job gives
 * the same with parts as without, and any of them may be missing. One that is neither kept nor used again is dropped.
 */

typedef struct {
    unsigned char bytes[16];
} snax_key;

/* The key of some bytes; a piece may be another key. Never all zeros. Quick, and safe on any thread. */
snax_key snax_job_key(const snax_bytes *pieces, size_t count);
/* That of an input's content, without reading it. */
snax_key snax_job_input_key(const snax_job *job, size_t index);
/* The same for any source, on whose content the job comes to depend. Results are as from snax_job_read. */
int snax_job_source_key(snax_key *out, snax_job *job, const char *path);

/* Keeps a copy of any bytes. */
void snax_job_keep(snax_job *job, snax_key key, snax_bytes bytes);
/* Keeps the output that was emitted last, without a copy. */
void snax_job_keep_output(snax_job *job, snax_key key);
/* As snax_job_emit_pieces, and keeps each piece whose key is not zeros, without a copy. */
int snax_job_emit_parts(snax_job *job, const char *name, const snax_bytes *pieces, const snax_key *keys, size_t count);

/* A part of the earlier job's: 0 or SNAX_ENOTFOUND. It lasts as long as the job, and has no alignment and no NUL. */
int snax_job_reuse(snax_bytes *out, snax_job *job, snax_key key);
/* Emits a kept output without reading, hashing or storing it. SNAX_ENOTFOUND if there is none. */
int snax_job_emit_again(snax_job *job, const char *name, snax_key key);

/* ---- Memory ---- */

/* Says that the job and its tools are about to take up to this many bytes more than they hold now, and waits until
 * --memory has room for them; the wait does not count toward the timeout. Call it as soon as the size is known, and
 * again if more turns out to be needed. It refuses nothing, and has no bearing on keys or outputs. */
void snax_job_reserve(snax_job *job, size_t bytes);
/* count * size zeroed bytes, aligned for any type. NULL, with SNAX_ENOMEM recorded, when they cannot be had. */
void *snax_job_alloc(snax_job *job, size_t count, size_t size);
/* Gives back early what snax_job_alloc, a read or the next function gave, or NULL. size may be less than was given. */
void snax_job_free(snax_job *job, const void *memory, size_t size);
/* Changes such memory, of which count items are in use, to hold new_count. Those added are not zeroed. It may move,
 * but a large one is not copied. NULL as from snax_job_alloc, and the memory then stays. */
void *snax_job_resize(snax_job *job, void *memory, size_t count, size_t new_count, size_t size);
/* A formatted string. Never NULL. */
char *snax_job_format(snax_job *job, const char *format, ...) SNAX_PRINTF(2);

/* ---- Idle cores ---- */

/* Calls work(context, i) for each i below count, in any order, on this thread and on any cores that the build leaves
 * idle meanwhile, and returns when all are done. Of the job, work may use only snax_job_alloc, _free, _resize,
 * _fail and _parallel, which there takes no more cores. It must give the same whichever thread calls it. Pieces of a
 * millisecond or a few suit best. */
void snax_job_parallel(snax_job *job, size_t count, void (*work)(void *context, size_t index), void *context);

/* ---- External tools ----
 * A tool runs in a scratch folder that holds only what the job staged, each file at its own path. */

/* Places for a tool to write, as seen from the folder it runs in. */
#define SNAX_TOOL_OUT "../out"       /* a folder: see snax_job_emit_tool_outputs */
#define SNAX_TOOL_REPORT "../report" /* a file: see snax_job_read_tool_report */

typedef enum { SNAX_SETTING_ARG, SNAX_SETTING_NEEDS, SNAX_SETTING_ENV, SNAX_SETTING_TOOL } snax_setting_kind;

/* One of a node's Arg, Needs, Env and Tool elements. */
typedef struct {
    snax_setting_kind kind;
    const char *text;  /* the argument, glob, variable name or path */
    const char *value; /* Env only: NULL passes the variable on */
} snax_setting;

typedef struct {
    int status;            /* exit status, or minus the signal that ended it */
    const char *last_line; /* the most telling line of what it printed; all of that is in the job's log */
} snax_tool_result;

/* The node's settings in the graph's order; NULL past the last. */
const snax_setting *snax_job_setting(const snax_job *job, size_t index);
/* A variable of SNAX's environment. *out is NULL when it is not set. */
int snax_job_getenv(const char **out, snax_job *job, const char *name);

int snax_job_stage_input(snax_job *job, size_t index);
int snax_job_stage(snax_job *job, const char *path);
/* Where a path that a tool would use lies on disk, for a library that needs real files. It must not shape outputs. */
const char *snax_job_tool_path(snax_job *job, const char *path);
/* Withdraws the dependency on a staged source, when the tool itself reports that it did not read it. */
void snax_job_unread(snax_job *job, const char *path);

/* Makes the job depend on a tool's content, and gives the path to run it by. path is absolute, or names a file in
 * the project, which is staged. */
int snax_job_use_tool(const char **out, snax_job *job, const char *path);
/* The same for a program on PATH. */
int snax_job_use_program(const char **out, snax_job *job, const char *name);
/* The same for a name on PATH or an absolute path, but one that is missing is SNAX_ENOTFOUND, for the caller to word.
 */
int snax_job_find_program(const char **out, snax_job *job, const char *name);

/* Runs program with no shell and no stdin. argv and env ("NAME=value", added to a minimal environment) end with
 * NULL. Returns 0 once it has run, however it ended; no process it started is left. */
int snax_job_run_tool(snax_tool_result *out, snax_job *job, const char *program, const char *const *argv,
                      const char *const *env);
/* For a tool that is slow to start: it stays running for later jobs with the same program, argv and env. On its
 * descriptor 3 it reads the folder to work in and then request, each ended by a NUL, and writes its reply and a NUL.
 * It must carry nothing over from one request to the next, and may exit between them. out->status is 0 if it replied;
 * otherwise it has ended, and that says how. */
int snax_job_ask_tool(snax_tool_result *out, snax_bytes *reply, snax_job *job, const char *program,
                      const char *const *argv, const char *const *env, const char *request);
/* Emits every file under SNAX_TOOL_OUT, and counts them. */
int snax_job_emit_tool_outputs(size_t *count, snax_job *job);
/* Reads SNAX_TOOL_REPORT. The scratch folder's absolute path is taken out of it, leaving paths relative. */
int snax_job_read_tool_report(snax_bytes *out, snax_job *job);

#ifdef __cplusplus
}
#endif
