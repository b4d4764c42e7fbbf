/* usage.h: how much memory there is, and how much a process takes. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Resident bytes, not counting mapped files, of a process and its descendants. */
uint64_t snax_usage_of_tree(pid_t pid);
/* What workers may use when no limit is given: three quarters of the machine, or of its control group. */
uint64_t snax_usage_default_limit(void);
