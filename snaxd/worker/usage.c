#include "worker/usage.h"

#include "base/files.h"

#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum { MAX_PROC_FILE = 1 << 20 };

static uint64_t own_usage(snax_arena *scratch, pid_t pid)
{
    snax_buffer text = {0};
    uint64_t pages[3] = {0}; /* size, resident, shared */
    snax_read_file(&text, snax_arena_format(scratch, "/proc/%d/statm", pid), MAX_PROC_FILE);
    char *at = text.data;
    for (size_t i = 0; at && i < SNAX_COUNT(pages); i++)
        pages[i] = strtoull(at, &at, 10);
    snax_buffer_free(&text);
    return pages[1] > pages[2] ? (pages[1] - pages[2]) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

uint64_t snax_usage_of_tree(pid_t pid)
{
    snax_arena scratch = {0};
    snax_buffer children = {0};
    snax_strings threads;
    uint64_t total = own_usage(&scratch, pid);
    snax_list_folder(&threads, &scratch, snax_arena_format(&scratch, "/proc/%d/task", pid));
    SNAX_EACH (thread, threads)
        snax_read_file(&children, snax_arena_format(&scratch, "/proc/%d/task/%s/children", pid, *thread),
                       MAX_PROC_FILE);
    long child;
    for (char *at = children.data; at && (child = strtol(at, &at, 10)) > 0;)
        total += snax_usage_of_tree((pid_t)child);
    snax_buffer_free(&children);
    snax_arena_free(&scratch);
    return total;
}

uint64_t snax_usage_default_limit(void)
{
    uint64_t total = uv_get_total_memory();
    uint64_t constrained = uv_get_constrained_memory();
    if (!constrained) { /* libuv before 1.45 does not know version 2 of control groups */
        snax_buffer text = {0};
        if (snax_read_file(&text, "/sys/fs/cgroup/memory.max", MAX_PROC_FILE) == 0)
            constrained = strtoull(snax_buffer_text(&text), NULL, 10);
        snax_buffer_free(&text);
    }
    return (constrained && constrained < total ? constrained : total) / 4 * 3;
}
