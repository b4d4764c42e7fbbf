/* What a job emits. Outputs wait in the scratch folder, and enter the object cache only if the job succeeds. */
#include "worker/job.h"

#include "common/lone_job.h"
#include "lib/files.h"
#include "lib/os/thread.h"
#include "lib/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int snax_job_check_name(snax_job *job, const char *name)
{
    enum { SHOWN = 300 }; /* so that the message has room for the cause */
    const char *fault = snax_name_fault(name);
    if (fault)
        return snax_job_fail(job, SNAX_EINPUT, "bad-name", "the name of its output \"%.*s%s\" %s; rename it", SHOWN,
                             name, strlen(name) > SHOWN ? "..." : "", fault);
    return 0;
}

int snax_job_check_count(snax_job *job, size_t count)
{
    if (count > SNAX_MAX_OUTPUTS)
        return snax_job_fail(job, SNAX_EINPUT, "too-many-outputs", "one job gives more than %d outputs; split it up",
                             SNAX_MAX_OUTPUTS);
    return 0;
}

static const char *in_full(snax_job *job, const char *name)
{
    const snax_order *order = job->order;
    size_t index = job->current ? job->current - 1 : 0;
    return order && order->inputs.count ? snax_output_name(&job->arena, name, order->inputs.items[index].names.name)
                                        : name;
}

static int check_name(snax_job *job, const char *name)
{
    name = in_full(job, name);
    int rc = snax_job_check_name(job, name);
    if (rc < 0)
        return rc;
    if (snax_map_get(&job->emitted, name))
        return snax_job_fail(job, SNAX_EINPUT, "duplicate-output",
                             "one job gives two outputs named \"%s\"; rename one of the things they are named after",
                             name);
    return snax_job_check_count(job, job->record.outputs.count + 1);
}

/* Paths are made when they are needed: kept, they would outweigh all else in a job with many outputs. */
static char *scratch_file(snax_arena *arena, const snax_job *job, const char *file)
{
    return snax_path_join(arena, job->order->scratch, file);
}

static int add(snax_job *job, snax_emitted output, char *file)
{
    const char *name = in_full(job, output.name);
    output.name = snax_arena_strdup(&job->arena, job->order->nameless ? output.name : name);
    SNAX_PUSH(&job->arena, job->record.outputs, output);
    snax_map_put(&job->emitted, name, file);
    return 0;
}

static char *next_file(snax_job *job)
{
    if (!job->has_scratch)
        snax_job_scratch(job, "");
    return snax_arena_format(&job->arena, "%zu", job->record.outputs.count);
}

static bool comes_next(int fd, snax_bytes bytes)
{
    unsigned char room[1 << 16];
    for (size_t at = 0; at < bytes.len;) {
        ssize_t got = read(fd, room, bytes.len - at < sizeof room ? bytes.len - at : sizeof room);
        if (got <= 0 || memcmp(room, bytes.data + at, (size_t)got) != 0)
            return false;
        at += (size_t)got;
    }
    return true;
}

/* Whether the file holds exactly these bytes. */
static bool holds(const char *path, const snax_bytes *pieces, size_t count)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0)
        return false;
    size_t same = 0;
    while (same < count && comes_next(fd, pieces[same]))
        same++;
    bool is_all = same == count && read(fd, &(char){0}, 1) == 0;
    close(fd);
    return is_all;
}

/* Small pieces are gathered, since each write costs as much as copying several pages. Large ones are cut up, or the
 * kernel would take whole fresh large pages for them, which are slow to come by. */
static int write_pieces(const char *path, const snax_bytes *pieces, size_t count)
{
    unsigned char room[1 << 16];
    size_t held = 0;
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), rc = 0;
    if (fd < 0)
        return -1;
    for (const snax_bytes *piece = pieces; piece < pieces + count; piece++) {
        for (size_t at = 0, length; rc == 0 && at < piece->len; at += length) {
            length = piece->len - at < sizeof room - held ? piece->len - at : sizeof room - held;
            const void *start = length == sizeof room ? piece->data + at : room;
            if (start == room)
                memcpy(room + held, piece->data + at, length);
            held = (held + length) % sizeof room;
            rc = held ? 0 : snax_write_all(fd, start, sizeof room);
        }
    }
    return snax_close_after(fd, rc < 0 ? rc : snax_write_all(fd, room, held)) < 0 ? snax_discard_file(path) : 0;
}

void snax_job_emit_to(snax_job *job, FILE *stream)
{
    job->stream = stream;
}

/* Whoever opened the stream looks for errors. */
static int stream_pieces(FILE *stream, const char *name, const snax_bytes *pieces, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].len;
    fprintf(stream, "%zu %s\n", size, name);
    for (size_t i = 0; i < count; i++)
        fwrite(pieces[i].data, 1, pieces[i].len, stream);
    return 0;
}

typedef struct {
    const snax_bytes *pieces;
    size_t count;
    snax_content content;
} hashing;

static hashing hashing_of(const snax_bytes *pieces, size_t count)
{
    hashing work = {.pieces = pieces, .count = count};
    for (size_t i = 0; i < count; i++)
        work.content.size += pieces[i].len;
    return work;
}

static void *hash_pieces(void *context)
{
    hashing *work = context;
    snax_checker *checker = snax_checker_begin(&work->content);
    for (size_t i = 0; i < work->count; i++)
        snax_checker_add(checker, work->pieces[i].data, work->pieces[i].len);
    work->content.hash = snax_checker_finish(checker);
    return NULL;
}

/* Returns the scratch file that it has written them to, or "" if the cache has them; or NULL, with errno set. */
static char *take_pieces(snax_content *out, snax_job *job, const snax_bytes *pieces, size_t count)
{
    enum { WORTH_A_THREAD = 4 << 20 }; /* to hash them meanwhile */
    hashing work = hashing_of(pieces, count);
    pthread_t thread;
    snax_arena paths = {0};
    bool is_shared =
        work.content.size >= WORTH_A_THREAD && snax_os_start_thread_elsewhere(&thread, hash_pieces, &work) == 0;
    if (!is_shared)
        hash_pieces(&work);
    /* Most outputs of an edited scene are as they were, and reading one is far cheaper than writing it again. */
    bool is_held =
        !is_shared && holds(snax_object_path(&paths, job->order->objects, &work.content.hash), pieces, count);
    char *file = is_held ? "" : next_file(job);
    if (!is_held && write_pieces(scratch_file(&paths, job, file), pieces, count) < 0)
        file = NULL;
    int cause = errno;
    if (is_shared)
        pthread_join(thread, NULL);
    *out = work.content;
    snax_job_share_fingerprint(job, out);
    snax_arena_free(&paths);
    errno = cause;
    return file;
}

int snax_job_emit_pieces(snax_job *job, const char *name, const snax_bytes *pieces, size_t count)
{
    if (job->stream)
        return stream_pieces(job->stream, name, pieces, count);
    int rc = check_name(job, name);
    if (rc < 0)
        return rc;
    snax_emitted output = {.name = name};
    char *file = take_pieces(&output.content, job, pieces, count);
    return file ? add(job, output, file) : snax_job_fail_errno(job, "write to the cache", in_full(job, name));
}

int snax_job_emit(snax_job *job, const char *name, snax_bytes bytes)
{
    return snax_job_emit_pieces(job, name, &bytes, 1);
}

int snax_job_emit_edited(snax_job *job, const char *name, snax_bytes bytes, size_t index)
{
    snax_ask ask;
    int rc = snax_job_ask_for_input(&ask, job, index);
    if (rc == 0 && (rc = snax_job_emit(job, name, bytes)) == 0 && job->record.outputs.count)
        job->record.outputs.items[job->record.outputs.count - 1].content.executable =
            job->order->inputs.items[index].content.executable;
    return rc;
}

int snax_job_emit_input(snax_job *job, const char *name, size_t index)
{
    snax_ask ask;
    int rc = snax_job_ask_for_input(&ask, job, index);
    if (rc == 0)
        rc = check_name(job, name);
    return rc < 0 ? rc : add(job, (snax_emitted){name, job->order->inputs.items[index].content, ask.input}, "");
}

int snax_job_emit_object(snax_job *job, const char *name, const snax_content *content)
{
    int rc = check_name(job, name);
    return rc < 0 ? rc : add(job, (snax_emitted){name, *content, 0}, "");
}

int snax_job_emit_file(snax_job *job, const char *name, const char *path)
{
    int rc = check_name(job, name);
    if (rc < 0)
        return rc;
    snax_emitted output = {.name = name};
    snax_arena paths = {0};
    char *file = next_file(job);
    const char *kept = scratch_file(&paths, job, file);
    struct stat status;
    int to = -1;
    int from = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    bool done = from >= 0 && fstat(from, &status) == 0;
    /* A hard link is copied, since whoever holds its other name could change the cache through it. */
    if (done && status.st_nlink > 1)
        done = (to = open(kept, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644)) >= 0;
    else if (done)
        done = fchmod(from, 0644) == 0 && rename(path, kept) == 0;
    done = done && snax_checked_copy(&output.content, &(snax_content){.size = (uint64_t)status.st_size}, from, to) == 0;
    if (done)
        snax_job_share_fingerprint(job, &output.content);
    output.content.executable = done && (status.st_mode & S_IXUSR);
    rc = done ? add(job, output, file) : snax_job_fail_errno(job, "write to the cache", name);
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    snax_arena_free(&paths);
    return rc;
}

/* As open as the folder above it: a worker's umask is fixed for its tools, and says nothing of who shares the cache. */
static int make_object_folder(const char *objects, const char *folder)
{
    struct stat above;
    if (snax_make_folders(objects) < 0 || stat(objects, &above) < 0)
        return -1;
    mode_t usual = umask(0);
    int rc = mkdir(folder, above.st_mode & ACCESSPERMS);
    umask(usual);
    return rc < 0 && errno != EEXIST ? -1 : 0;
}

/* An object that is there already is replaced: it may be the damaged one that this job was run to mend. */
static bool store(snax_job *job, const snax_content *content, const char *file)
{
    snax_arena paths = {0};
    const char *kept = scratch_file(&paths, job, file);
    const char *object = snax_object_path(&paths, job->order->objects, &content->hash);
    bool moved = rename(kept, object) == 0 ||
                 (errno == ENOENT && make_object_folder(job->order->objects, snax_path_folder(&paths, object)) == 0 &&
                  rename(kept, object) == 0);
    int cause = errno;
    snax_arena_free(&paths);
    errno = cause;
    return moved;
}

void snax_job_store_outputs(snax_job *job)
{
    SNAX_SORT(job->record.outputs, snax_compare_strings);
    SNAX_EACH (output, job->record.outputs) {
        const char *name = in_full(job, output->name);
        const char *file = snax_map_get(&job->emitted, name);
        if (*file && !store(job, &output->content, file)) {
            snax_job_fail_errno(job, "write to the cache", name);
            return;
        }
    }
}

int snax_job_store_object(snax_content *out, snax_job *job, const snax_bytes *pieces, size_t count)
{
    const char *file = take_pieces(out, job, pieces, count);
    return file && (!*file || store(job, out, file)) ? 0 : -1;
}
