/* A plug-in whose builder does what its input says, good or bad. The input is a verb, then a space and its object. */
#include "snax/builder.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef GREETING
#define GREETING "hello"
#endif

static int answer(snax_job *job, const char *text)
{
    const char *name = snax_job_format(job, "%s.done", snax_job_input(job, 0)->name);
    return snax_job_emit(job, name, (snax_bytes){(const unsigned char *)text, strlen(text)});
}

static int read_other(snax_job *job, const char *path)
{
    snax_bytes bytes;
    int rc = snax_job_read(&bytes, job, path);
    if (rc == SNAX_ENOTFOUND)
        return answer(job, "not found");
    return rc < 0 ? rc : answer(job, (const char *)bytes.data);
}

static int list_others(snax_job *job, const char *glob)
{
    snax_names names;
    const char *text = "";
    int rc = snax_job_list(&names, job, glob);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        text = snax_job_format(job, "%s[%s]", text, names.items[i]);
    return rc < 0 ? rc : answer(job, text);
}

_Noreturn static void hang(void)
{
    for (;;)
        pause();
}

/* Stops far above any limit that a test sets, so that a limit that does not work cannot take the machine down. */
static int hog(snax_job *job)
{
    enum { MIB = 1 << 20, MOST = 600 };
    for (int i = 0; i < MOST; i++) {
        void *block = snax_job_alloc(job, 1, MIB);
        if (!block)
            return SNAX_ENOMEM;
        memset(block, 1, MIB);
    }
    hang();
}

typedef struct {
    pthread_t own;
    atomic_bool helped;
    atomic_int done;
    bool insists;
} spreading;

/* With insists, pieces go on being slow until a second thread has done one. */
static void do_piece(void *context, size_t index)
{
    spreading *all = context;
    if (!pthread_equal(pthread_self(), all->own))
        all->helped = true;
    if (!all->helped && (all->insists || index < 50))
        usleep(1000);
    all->done++;
}

static int spread(snax_job *job, const char *manner)
{
    spreading all = {.own = pthread_self(), .insists = strcmp(manner, "insisting") == 0};
    snax_job_parallel(job, 30000, do_piece, &all);
    return answer(job, snax_job_format(job, "%d %s", all.done, all.helped ? "helped" : "alone"));
}

/* The tool replies with its process id and how many requests it has had. */
static int ask_resident(snax_job *job, const char *request)
{
    static const char script[] = "while read -r -d '' folder && read -r -d '' request; do count=$((count + 1));"
                                 " case $request in die) echo 'error: dying'; exit 7;; hang) sleep 1000;; esac;"
                                 " printf '%s %s\\0' $$ $count >&3; [ $request != leave ] || exit; done <&3";
    const char *program;
    snax_tool_result result;
    snax_bytes reply;
    int rc = snax_job_use_program(&program, job, "bash");
    if (rc < 0 || (rc = snax_job_ask_tool(&result, &reply, job, program, (const char *[]){"bash", "-c", script, NULL},
                                          NULL, request)) < 0)
        return rc;
    if (result.status)
        return snax_job_fail(job, SNAX_ETOOL, "tool-failed", "status %d, %s", result.status, result.last_line);
    return answer(job, (const char *)reply.data);
}

static int build(snax_job *job)
{
    snax_bytes input;
    int rc = snax_job_read_input(&input, job, 0);
    if (rc < 0)
        return rc;
    const char *text = (const char *)input.data;
    const char *space = strchr(text, ' ');
    const char *object = space ? space + 1 : "";
    const char *verb = snax_job_format(job, "%.*s", (int)strcspn(text, " "), text);

    if (strcmp(verb, "read") == 0)
        return read_other(job, object);
    if (strcmp(verb, "exists") == 0)
        return answer(job, snax_job_exists(job, object) == 0 ? "yes" : "no");
    if (strcmp(verb, "list") == 0)
        return list_others(job, object);
    if (strcmp(verb, "emit") == 0)
        return snax_job_emit(job, object, input);
    if (strcmp(verb, "refuse") == 0)
        return snax_job_fail(job, SNAX_EINPUT, "refused", "%s", object);
    if (strcmp(verb, "spread") == 0)
        return spread(job, object);
    if (strcmp(verb, "ask") == 0)
        return ask_resident(job, object);
    if (strcmp(verb, "hog") == 0)
        return hog(job);
    if (strcmp(verb, "hang") == 0)
        hang();
    if (strcmp(verb, "segfault") == 0)
        raise(SIGSEGV);
    if (strcmp(verb, "quit") == 0)
        _exit(0);
    if (strcmp(verb, "warn") == 0)
        snax_job_warn(job, "doubtful", "%s", object);
    if (strcmp(verb, "print") == 0) {
        puts(object);
        fflush(stdout);
    }
    return answer(job, GREETING);
}

static const snax_builder puppet = {.name = "puppet", .version = 1, .summary = "Does as it is told", .build = build};
static const snax_builder cheap_puppet = {
    .name = "cheap_puppet", .version = 1, .flags = SNAX_BUILDER_CHEAP, .summary = "The same, batched", .build = build};

#ifdef CLAIMED_ABI
#undef SNAX_ABI_VERSION
#define SNAX_ABI_VERSION CLAIMED_ABI
#endif

SNAX_PLUGIN(&puppet, &cheap_puppet);
