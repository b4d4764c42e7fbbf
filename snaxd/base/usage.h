/* usage.h: how much memory a process takes. Mapped files never count, as the kernel can take those back. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Resident bytes of a process and its descendants. */
uint64_t snax_memory_of_tree(pid_t pid);

/* For reading one process often, at one system call a time. It reads 0 if the process cannot be seen. */
typedef struct {
    pid_t pid;
    int status, clear_refs;
} snax_gauge;

typedef struct {
    uint64_t held, peak; /* now, and since the last reset */
    uint64_t mapped;     /* the files that those leave out */
} snax_reading;

snax_gauge snax_gauge_open(pid_t pid);
snax_reading snax_gauge_read(const snax_gauge *gauge);
void snax_gauge_reset(const snax_gauge *gauge);
void snax_gauge_close(const snax_gauge *gauge);
