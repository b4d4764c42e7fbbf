#include "tests/fuzz/harness/target.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define SEPARATOR "\n\f\f"

/* Of CPU. libFuzzer's own limit is by the clock, which a busy machine or a pause would trip. */
enum { MOST_SECONDS = 10 };

static void give_up(int signal_number)
{
    static const char message[] = "\nFINDING: too slow\n";
    (void)signal_number;
    if (write(STDERR_FILENO, message, sizeof message - 1) < 0)
        _exit(EXIT_FAILURE);
    abort();
}

bool fuzz_run(snax_bytes input)
{
    static bool is_watching;
    if (!is_watching)
        is_watching = sigaction(SIGPROF, &(struct sigaction){.sa_handler = give_up}, NULL) == 0;
    snax_arena arena = {0};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_SECONDS}, NULL);
    bool taken = fuzz_target(&arena, input);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    snax_arena_free(&arena);
    return taken;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run((snax_bytes){data, size});
    return 0;
}

void fuzz_fail(const char *what)
{
    fprintf(stderr, "\nFINDING: %s\n", what);
    abort();
}

void fuzz_touch(const void *data, size_t size)
{
    static volatile bool sink;
    if (size > 0)
        sink = sink != (memrchr(data, 0, size) == data);
}

void fuzz_touch_text(const char *text)
{
    fuzz_touch(text, text ? strlen(text) + 1 : 0);
}

bool fuzz_same(const snax_buffer *a, const snax_buffer *b)
{
    return a->len == b->len && memcmp(snax_buffer_text(a), snax_buffer_text(b), a->len) == 0;
}

fuzz_files fuzz_split(snax_arena *arena, snax_bytes input, const char *first_path)
{
    fuzz_files files = {0};
    const unsigned char *at = input.data, *end = at + input.len;
    for (const char *path = first_path;;) {
        const unsigned char *next = memmem(at, (size_t)(end - at), SEPARATOR, strlen(SEPARATOR));
        size_t size = (size_t)((next ? next : end) - at);
        SNAX_PUSH(arena, files, (fuzz_file){path, {snax_arena_copy(arena, at, size), size}});
        if (!next)
            return files;
        next += strlen(SEPARATOR);
        if (!(at = memchr(next, '\n', (size_t)(end - next))))
            return files;
        path = snax_arena_copy(arena, next, (size_t)(at++ - next));
    }
}
