/* snaxd: the engine. */
#include "base/parallel.h"
#include "base/protocol.h"
#include "server/private.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* libuv's threads do the hashing; it has four unless told otherwise before their first use. */
static void size_thread_pool(void)
{
    char count[16];
    unsigned cores = snax_core_count();
    snprintf(count, sizeof count, "%u", (cores < SNAX_MAX_LANES ? cores : SNAX_MAX_LANES) + 1);
    setenv("UV_THREADPOOL_SIZE", count, 0);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    size_thread_pool();
    if (argc == 2 && strcmp(argv[1], SNAX_PRIVATE_FLAG) == 0)
        return snax_serve_private(SNAX_PRIVATE_FD);
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts("snaxd " SNAX_VERSION) < 0;
    fputs("snaxd is started by snax, once for each command; try `snax --help`.\n", stderr);
    return SNAX_EXIT_USAGE;
}
