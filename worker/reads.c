/* What a job reads. snaxd says where each file is and what it must hash to; the bytes are checked as they are read,
 * so a result is never filed under content that it was not made from. */
#include "worker/job.h"

#include "lib/fold.h"
#include "lib/os/trace/tracer.h"
#include "lib/path.h"
#include "worker/channel.h"
#include "worker/footprint.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    snax_read read;
    bool withdrawn;
} read_note;

static snax_answer answer_to(snax_job *job, const snax_ask *ask)
{
    const snax_order *order = job->order;
    if (ask->input == 1 && order->first_input)
        return (snax_answer){.seen = order->inputs.items[0].content, .text = order->first_input};
    if (ask->kind == SNAX_READ_PROGRAM && order->program.name && strcmp(ask->name, order->program.name) == 0)
        return (snax_answer){.seen = order->program.content, .text = order->program.path};
    return snax_channel_ask(&job->arena, ask);
}

void snax_job_share_fingerprint(snax_job *job, const snax_content *content)
{
    if (content->size < SNAX_WORTH_A_FINGERPRINT)
        return;
    snax_ask ask = {.name = "",
                    .about = SNAX_ASK_FINGERPRINT,
                    .object = *content,
                    .fingerprint = snax_fingerprint_find(&content->hash)};
    snax_fingerprint_remember(&content->hash, snax_channel_ask(&job->arena, &ask).fingerprint);
}

static void put_note(snax_job *job, const char *key, snax_read read)
{
    read.name = snax_arena_strdup(&job->reads.arena, read.name);
    snax_map_put(&job->reads, key, snax_arena_copy(&job->reads.arena, &(read_note){.read = read}, sizeof(read_note)));
}

void snax_job_note_read(snax_job *job, const snax_read *read)
{
    const char *key = snax_read_key(&job->arena, read->kind, read->name);
    read_note *note = snax_map_get(&job->reads, key);
    if (!note)
        put_note(job, key, *read);
    else if (!snax_hash_equal(&note->read.seen, &read->seen))
        note->read.seen = SNAX_SEEN_CHANGING;
}

void snax_job_note_tracing(snax_job *job)
{
    snax_job_note_read(job, &(snax_read){"", SNAX_READ_TRACING, snax_tracing_mark(!snax_tracing_refusal())});
}

void snax_job_note_answer(snax_job *job, const snax_ask *ask, const snax_content *seen)
{
    snax_read read = {ask->name, ask->kind, snax_content_id(seen)};
    if (snax_read_is_tool(ask->kind) || snax_read_is_traced(ask->kind))
        snax_job_note_read(job, &read);
    else if (!ask->input)
        put_note(job, snax_read_key(&job->arena, ask->kind, ask->name), read);
    if (snax_read_is_tool(ask->kind) && !snax_hash_is_zero(&read.seen))
        snax_job_note_tracing(job);
}

int snax_job_ask(snax_answer *out, snax_job *job, const snax_ask *ask)
{
    *out = answer_to(job, ask);
    snax_job_note_answer(job, ask, &out->seen);
    if (out->code)
        return snax_job_fail(job, SNAX_EIO, out->code, "%s", out->text);
    return snax_hash_is_zero(&out->seen.hash) ? SNAX_ENOTFOUND : 0;
}

void snax_job_unread(snax_job *job, const char *path)
{
    const char *clean = snax_path_clean(&job->arena, path);
    read_note *note = clean ? snax_map_get(&job->reads, snax_read_key(&job->arena, SNAX_READ_FILE, clean)) : NULL;
    if (note)
        note->withdrawn = true;
}

snax_reads snax_job_reads_in(snax_arena *arena, const snax_map *notes)
{
    snax_reads reads = {0};
    snax_strings keys = snax_map_keys(arena, notes);
    SNAX_EACH (key, keys) {
        const read_note *note = snax_map_get(notes, *key);
        if (!note->withdrawn)
            SNAX_PUSH(arena, reads, note->read);
    }
    return reads;
}

int snax_job_ask_for_input(snax_ask *out, snax_job *job, size_t index)
{
    const snax_input *input = index < snax_job_input_count(job) ? &job->order->inputs.items[index].names : NULL;
    *out = (snax_ask){.input = index + 1, .name = input ? input->path : ""};
    if (!input)
        return snax_job_fail(job, SNAX_EINPUT, "builder", "the %s builder asked for input %zu of %zu; tell its author",
                             job->builder->name, index + 1, snax_job_input_count(job));
    return 0;
}

int snax_job_ask_for_source(snax_ask *out, snax_job *job, const char *path)
{
    *out = (snax_ask){.kind = SNAX_READ_FILE, .name = snax_path_clean(&job->arena, path)};
    return out->name && !snax_name_fault(out->name) ? 0 : SNAX_ENOTFOUND;
}

/* snaxd throws this job's result away, and starts again from what is there now. */
static int report_mismatch(snax_job *job, const snax_ask *ask)
{
    snax_ask report = *ask;
    report.mismatch = true;
    snax_channel_ask(&job->arena, &report);
    return snax_job_fail(job, SNAX_EIO, "changed", "%s changed while it was being read", ask->name);
}

static int open_answer(int *out, snax_job *job, const snax_ask *ask, const snax_answer *answer)
{
    snax_job_share_fingerprint(job, &answer->seen);
    *out = open(answer->text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*out >= 0)
        return 0;
    return errno == ENOENT || errno == ENOTDIR ? report_mismatch(job, ask)
                                               : snax_job_fail_errno(job, "read", ask->name);
}

int snax_job_copy_to(snax_job *job, const snax_ask *ask, const snax_answer *answer, int fd)
{
    int from;
    int rc = open_answer(&from, job, ask, answer);
    if (rc < 0)
        return rc;
    snax_content copied;
    if (snax_checked_copy(&copied, &answer->seen, from, fd) < 0)
        rc = snax_job_fail_errno(job, "make a scratch copy of", ask->name);
    else if (!snax_hash_equal(&copied.hash, &answer->seen.hash))
        rc = report_mismatch(job, ask);
    close(from);
    return rc;
}

struct snax_stream {
    snax_job *job;
    const snax_ask *ask;
    snax_content promised;
    snax_checker *checker;
    uint64_t left; /* one more than was promised, to notice a file that grew */
    int fd;
};

int snax_job_read_stream(size_t *count, snax_stream *stream, void *room, size_t size)
{
    enum { PIECE = 256 << 10 }; /* hashed while it is in the cache */
    size = size < stream->left ? size : stream->left;
    for (*count = 0; *count < size;) {
        unsigned char *piece = (unsigned char *)room + *count;
        ssize_t got = read(stream->fd, piece, size - *count < PIECE ? size - *count : PIECE);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            stream->left = 0;
            return got < 0 ? snax_job_fail_errno(stream->job, "read", stream->ask->name) : 0;
        }
        snax_checker_add(stream->checker, piece, (size_t)got);
        stream->left -= (size_t)got;
        *count += (size_t)got;
    }
    return 0;
}

static bool will_run_again(const snax_job *job)
{
    return job->record.status < 0 && job->record.status != SNAX_EINPUT;
}

/* The rest is read even after a failure, which is a verdict on the promised bytes only if these are they. */
static int stream_file(snax_job *job, const snax_ask *ask, int (*use)(void *context, snax_stream *stream),
                       void *context)
{
    enum { MAX_FILE_GIB = 8 };
    snax_answer answer;
    snax_stream stream = {.job = job, .ask = ask};
    int rc = snax_job_ask(&answer, job, ask);
    if (rc == 0 && answer.seen.size > (uint64_t)MAX_FILE_GIB << 30)
        rc = snax_job_fail(job, SNAX_EINPUT, "too-large",
                           "%s is over the limit of %d GiB for a file that the %s builder reads; split it up, or "
                           "give it to copy or command, which have no limit",
                           ask->name, MAX_FILE_GIB, job->builder->name);
    if (rc < 0 || (rc = open_answer(&stream.fd, job, ask, &answer)) < 0)
        return rc;
    stream.promised = answer.seen;
    stream.left = answer.seen.size + 1;
    stream.checker = snax_checker_begin(&answer.seen);
    rc = use(context, &stream);

    unsigned char rest[16 << 10];
    for (size_t count; !will_run_again(job) && stream.left > 0;)
        rc = snax_job_read_stream(&count, &stream, rest, sizeof rest) < 0 ? SNAX_EIO : rc;
    close(stream.fd);
    snax_hash hash = snax_checker_finish(stream.checker);
    if (will_run_again(job))
        return job->record.status;
    return snax_hash_equal(&hash, &stream.promised.hash) ? rc : report_mismatch(job, ask);
}

int snax_job_stream_input(snax_job *job, size_t index, int (*use)(void *context, snax_stream *stream), void *context)
{
    snax_ask ask;
    int rc = snax_job_ask_for_input(&ask, job, index);
    return rc < 0 ? rc : stream_file(job, &ask, use, context);
}

static int load_whole(void *out, snax_stream *stream)
{
    snax_job *job = stream->job;
    snax_bytes *bytes = out;
    uint64_t size = stream->promised.size;
    if (size > job->order->memory)
        return snax_job_fail(
            job, SNAX_ENOMEM, "out-of-memory",
            "%s is larger than the %llu MiB of memory allowed, and the %s builder reads it whole; make "
            "it smaller, or raise --memory",
            stream->ask->name, (unsigned long long)(job->order->memory >> 20), job->builder->name);
    snax_footprint_expect(job, size);
    unsigned char *data = snax_job_alloc(job, size + 1, 1);
    bytes->data = data;
    return data ? snax_job_read_stream(&bytes->len, stream, data, size + 1) : SNAX_ENOMEM;
}

int snax_job_load(snax_bytes *out, snax_job *job, const snax_ask *ask)
{
    snax_bytes bytes = {0};
    int rc = stream_file(job, ask, load_whole, &bytes);
    if (rc == 0)
        *out = bytes;
    return rc;
}

int snax_job_read_input(snax_bytes *out, snax_job *job, size_t index)
{
    snax_ask ask;
    int rc = snax_job_ask_for_input(&ask, job, index);
    *out = (snax_bytes){0};
    return rc < 0 ? rc : snax_job_load(out, job, &ask);
}

int snax_job_read(snax_bytes *out, snax_job *job, const char *path)
{
    snax_ask ask;
    int rc = snax_job_ask_for_source(&ask, job, path);
    *out = (snax_bytes){0};
    return rc < 0 ? rc : snax_job_load(out, job, &ask);
}

int snax_job_exists(snax_job *job, const char *path)
{
    snax_ask ask;
    snax_answer answer;
    int rc = snax_job_ask_for_source(&ask, job, path);
    ask.kind = SNAX_READ_EXISTS;
    return rc < 0 ? rc : snax_job_ask(&answer, job, &ask);
}

static bool is_of_needs(const snax_job *job, const char *glob)
{
    const snax_setting *setting = NULL;
    for (size_t i = 0; job->order && (setting = snax_job_setting(job, i)); i++)
        if (setting->kind == SNAX_SETTING_NEEDS && strcmp(setting->text, glob) == 0)
            return true;
    return false;
}

int snax_job_ask_for_names(snax_names *out, snax_job *job, snax_read_kind kind, const char *name)
{
    snax_answer answer;
    bool lists_needs = kind == SNAX_READ_LIST && is_of_needs(job, name);
    int rc = snax_job_ask(&answer, job,
                          &(snax_ask){.kind = kind, .name = name, .contents = lists_needs && snax_needs_has_below("")});
    job->has_needs = job->has_needs || lists_needs;
    snax_needs_confirm(&answer);
    *out = (snax_names){answer.names.items, answer.names.count};
    return rc;
}

int snax_job_list(snax_names *out, snax_job *job, const char *glob)
{
    return snax_job_ask_for_names(out, job, SNAX_READ_LIST, glob);
}

int snax_job_find(snax_names *out, snax_job *job, const char *stem)
{
    *out = (snax_names){0};
    return snax_name_fault(stem) ? 0
                                 : snax_job_ask_for_names(out, job, SNAX_READ_NAMESAKES, snax_fold(&job->arena, stem));
}

int snax_job_find_nearest(snax_names *out, snax_job *job, const char *written, const char *holder)
{
    const char *stem = snax_path_stem(&job->arena, written);
    if (snax_name_fault(stem) || snax_name_fault(holder) || strlen(written) > SNAX_MAX_PATH)
        return snax_job_find(out, job, stem);
    const char *beside = snax_path_beside(&job->arena, holder, written);
    return snax_job_ask_for_names(out, job, SNAX_READ_NAMESAKES,
                                  snax_arena_format(&job->arena, "%s\n%s\n%s\n%s", snax_fold(&job->arena, stem), holder,
                                                    beside && !snax_name_fault(beside) ? beside : "", written));
}

int snax_job_getenv(const char **out, snax_job *job, const char *name)
{
    snax_answer answer;
    int rc = snax_job_ask(&answer, job, &(snax_ask){.kind = SNAX_READ_ENV, .name = name});
    *out = rc == 0 ? answer.text : NULL;
    return rc == SNAX_ENOTFOUND ? 0 : rc;
}
