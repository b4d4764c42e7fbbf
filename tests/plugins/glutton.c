/* A plug-in whose builder takes too much of something. The input is a verb, a number and, for some, a third word. */
#include "snax/builder.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MIB = 1 << 20, WORKER_FD = 3 };

static void write_line(const char *journal, char sign, size_t mib)
{
    int fd = open(journal, O_WRONLY | O_CREAT | O_APPEND, 0644);
    dprintf(fd, "%c%zu\n", sign, mib);
    close(fd);
}

/* Notes in a journal when it takes the memory and when it has let go. */
static int hold(snax_job *job, size_t mib, const char *journal)
{
    write_line(journal, '+', mib);
    volatile char *memory = malloc(mib * MIB);
    if (!memory)
        return snax_job_fail(job, SNAX_ENOMEM, "memory", "no memory");
    for (size_t at = 0; at < mib * MIB; at += 4096)
        memory[at] = 1;
    usleep(60000); /* so that jobs which may overlap do */
    free((void *)memory);
    write_line(journal, '-', mib);
    return 0;
}

/* Small pieces, which the C library keeps after they are freed because the last one stays. */
static int litter(size_t mib)
{
    enum { PIECE = 1024 };
    static void **pieces;
    void **chain = NULL;
    for (size_t i = 0; i <= mib * MIB / PIECE && (pieces = malloc(PIECE)); i++) {
        *pieces = chain;
        chain = pieces;
    }
    for (void **piece = chain ? *chain : NULL; piece; piece = chain) {
        chain = *piece;
        free(piece);
    }
    return 0;
}

static int report_held(snax_job *job)
{
    char text[4096];
    int fd = open("/proc/self/status", O_RDONLY);
    ssize_t got = read(fd, text, sizeof text);
    close(fd);
    return snax_job_emit(job, "status", (snax_bytes){(unsigned char *)text, got > 0 ? (size_t)got : 0});
}

/* The verbs that are done `count` times, with names padded to `width`. */
static int repeat(snax_job *job, const char *verb, size_t count, int width)
{
    static char name[MIB];
    int rc = 0;
    for (size_t i = 0; i < count && (rc == 0 || rc == SNAX_ENOTFOUND); i++) {
        snprintf(name, sizeof name, "%0*zu.x", width, i);
        const char *value;
        snax_referent referent;
        if (strcmp(verb, "emit") == 0)
            rc = snax_job_emit_input(job, name, 0);
        else if (strcmp(verb, "getenv") == 0)
            rc = snax_job_getenv(&value, job, name);
        else if (strcmp(verb, "refer") == 0)
            rc = snax_job_refer(&referent, job, &(snax_reference){.from = "a.x", .output = name});
        else
            snax_job_warn(job, name, "warning %zu", i);
    }
    return rc == SNAX_ENOTFOUND ? 0 : rc;
}

/* Starts a frame of that size on the worker's own socket, and goes on filling it. */
static int babble(size_t mib)
{
    static const char zeros[MIB];
    unsigned length = (unsigned)(mib * MIB);
    for (ssize_t sent = write(WORKER_FD, &length, sizeof length); sent > 0;)
        sent = write(WORKER_FD, zeros, sizeof zeros);
    return 0;
}

static int build(snax_job *job)
{
    snax_bytes input;
    int rc = snax_job_read_input(&input, job, 0);
    if (rc < 0)
        return rc;
    const char *text = (const char *)input.data;
    const char *verb = snax_job_format(job, "%.*s", (int)strcspn(text, " "), text);
    char *word;
    size_t count = strtoul(text + strlen(verb), &word, 10);
    word += *word == ' ';

    if (strcmp(verb, "reserve") == 0) {
        snax_job_reserve(job, count * MIB);
        return hold(job, count, word);
    }
    if (strcmp(verb, "promise") == 0) {
        snax_job_reserve(job, count * MIB);
        return hold(job, 1, word);
    }
    if (strcmp(verb, "grow") == 0) { /* holds a third, then waits for the rest */
        snax_job_reserve(job, count / 3 * MIB);
        void *first = snax_job_alloc(job, count / 3, MIB);
        if (first)
            memset(first, 1, count / 3 * MIB);
        snax_job_reserve(job, (count - count / 3) * MIB);
        return hold(job, count - count / 3, word);
    }
    if (strcmp(verb, "hold") == 0)
        return hold(job, count, word);
    if (strcmp(verb, "litter") == 0)
        return litter(count);
    if (strcmp(verb, "status") == 0)
        return report_held(job);
    if (strcmp(verb, "babble") == 0)
        return babble(count);
    return repeat(job, verb, count, (int)strtol(word, NULL, 10));
}

static const snax_builder glutton = {.name = "glutton", .version = 1, .summary = "Takes too much", .build = build};

SNAX_PLUGIN(&glutton);
