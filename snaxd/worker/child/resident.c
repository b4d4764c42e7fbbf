#include "worker/child/resident.h"

#include "base/files.h"
#include "base/stamp.h"
#include "base/wire.h"
#include "worker/child/footprint.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_REPLY = 64 << 20, READ_STEP = 64 * 1024 };

static struct {
    pid_t pid; /* 0 if there is none */
    int channel, output;
    snax_hash identity;
} resident;

static snax_hash identity_of(const snax_process *process)
{
    snax_buffer all = {0};
    struct stat status = {0};
    stat(process->program, &status);
    snax_stamp stamp = snax_stamp_of(&status);
    snax_buffer_add(&all, &stamp, sizeof stamp);
    for (const char *const *arg = process->argv; *arg; arg++)
        snax_put_text(&all, *arg);
    snax_put_text(&all, NULL);
    for (const char *const *variable = process->env; *variable; variable++)
        snax_put_text(&all, *variable);
    return snax_put_digest(&all);
}

static int start(const snax_process *process)
{
    int channel[2] = {-1, -1};
    int output[2] = {-1, -1};
    int rc = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0 || pipe2(output, O_CLOEXEC) < 0
                 ? -1
                 : snax_process_start_resident(&resident.pid, process, output[1], channel[1]);
    int failure = errno;
    int unwanted[] = {channel[1], output[1], rc < 0 ? channel[0] : -1, rc < 0 ? output[0] : -1};
    for (size_t i = 0; i < SNAX_COUNT(unwanted); i++)
        if (unwanted[i] >= 0)
            close(unwanted[i]);
    resident.channel = channel[0];
    resident.output = output[0];
    resident.identity = identity_of(process);
    if (rc == 0)
        fcntl(resident.output, F_SETFL, O_NONBLOCK);
    errno = failure;
    return rc;
}

/* Returns how it ended. */
static int stop(snax_buffer *printed)
{
    int status = snax_process_end_resident();
    while (printed && snax_process_relay(printed, resident.output) > 0)
        continue;
    close(resident.channel);
    close(resident.output);
    resident.pid = 0;
    snax_footprint_note_resident(0);
    return status ? status : 1;
}

/* False once the tool has hung up or ended. A child of it may hold both its descriptors open, so it is watched too. */
static bool receive(snax_buffer *reply, snax_buffer *printed)
{
    enum { WATCH_MS = 100 };
    struct pollfd watched[] = {{resident.channel, POLLIN, 0}, {resident.output, POLLIN, 0}};
    while (!reply->len || reply->data[reply->len - 1]) {
        poll(watched, SNAX_COUNT(watched), WATCH_MS);
        if (watched[1].revents && snax_process_relay(printed, resident.output) == 0)
            watched[1].fd = -1;
        if (!watched[0].revents && snax_process_has_ended(resident.pid))
            return false;
        if (!watched[0].revents)
            continue;
        ssize_t got = read(resident.channel, snax_buffer_reserve(reply, READ_STEP), READ_STEP);
        if (got <= 0 || reply->len > MAX_REPLY)
            return false;
        snax_buffer_resize(reply, reply->len + (size_t)got);
    }
    snax_buffer_resize(reply, reply->len - 1);
    while (snax_process_relay(printed, resident.output) > 0)
        continue;
    snax_footprint_note_resident(resident.pid);
    return true;
}

static bool exchange(snax_buffer *reply, snax_buffer *printed, const char *folder, const char *request)
{
    snax_buffer_resize(reply, 0);
    return snax_write_all(resident.channel, folder, strlen(folder) + 1) == 0 &&
           snax_write_all(resident.channel, request, strlen(request) + 1) == 0 && receive(reply, printed);
}

int snax_resident_ask(int *status, snax_buffer *reply, snax_buffer *printed, const snax_process *process,
                      const char *request)
{
    snax_hash identity = identity_of(process);
    *status = 0;
    /* If a warm one fails, it may have left for being idle, or been spoilt by an earlier file: a fresh one decides. */
    if (resident.pid && snax_hash_equal(&identity, &resident.identity) &&
        exchange(reply, printed, process->folder, request))
        return 0;
    if (resident.pid)
        stop(NULL);
    snax_buffer_resize(printed, 0);
    if (start(process) < 0)
        return -1;
    if (!exchange(reply, printed, process->folder, request))
        *status = stop(printed);
    return 0;
}
