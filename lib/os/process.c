#include "lib/os/process.h"

#include "lib/files.h"
#include "lib/path.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char children_file[64];

char *snax_sibling_file(snax_arena *arena, const char *name, int use)
{
    char self[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self - 1);
    if (length < 0)
        return NULL;
    self[length] = '\0';
    char *path = snax_path_join(arena, snax_path_folder(arena, self), name);
    return access(path, use) == 0 ? path : NULL;
}

char *snax_sibling_program(snax_arena *arena, const char *name)
{
    return snax_sibling_file(arena, name, X_OK);
}

int snax_os_boot_id(snax_buffer *out)
{
    enum { MAX_ID = 256 };
    return snax_read_file(out, "/proc/sys/kernel/random/boot_id", MAX_ID);
}

int snax_os_signal_descriptor(const sigset_t *signals)
{
    pthread_sigmask(SIG_BLOCK, signals, NULL);
    return signalfd(-1, signals, SFD_CLOEXEC);
}

void snax_os_close_others(int kept, int also_kept)
{
    snax_arena scratch = {0};
    snax_strings descriptors;
    snax_list_folder(&descriptors, &scratch, "/proc/self/fd");
    SNAX_EACH (name, descriptors) {
        int fd = (int)strtol(*name, NULL, 10);
        if (fd > STDERR_FILENO && fd != kept && fd != also_kept)
            close(fd);
    }
    snax_arena_free(&scratch);
}

void snax_os_be_killed_first(void)
{
    snax_write_file("/proc/self/oom_score_adj", (snax_bytes){(const unsigned char *)"1000", 4});
}

void snax_os_heap_tune(int kept, int largest)
{
    mallopt(M_MMAP_THRESHOLD, largest);
    mallopt(M_MXFAST, 0); /* or the blocks of a large JSON tree are all visited again, to join them */
    mallopt(M_TRIM_THRESHOLD, kept);
}

bool snax_os_heap_trim(void)
{
    return malloc_trim(0);
}

void snax_os_adopt_orphans(void)
{
    snprintf(children_file, sizeof children_file, "/proc/self/task/%d/children", getpid());
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int snax_os_child_descriptor(pid_t child)
{
    return (int)syscall(SYS_pidfd_open, child, 0);
}

bool snax_os_child_has_ended(int *status, uint64_t *peak, pid_t child)
{
    siginfo_t report = {0};
    struct rusage usage = {0}; /* which the C library's waitid does not pass on */
    long rc = syscall(SYS_waitid, P_PID, child, &report, WEXITED | WNOHANG | WNOWAIT, &usage);
    *status = report.si_code == CLD_EXITED ? report.si_status : -report.si_status;
    *peak = (uint64_t)usage.ru_maxrss * 1024;
    return rc < 0 || (report.si_pid != 0 && report.si_code != CLD_TRAPPED);
}

int snax_os_die_with_parent(int signal_number)
{
    return prctl(PR_SET_PDEATHSIG, signal_number);
}

/* One that is followed with ptrace reports its stops too. */
int snax_os_kill_child(pid_t child)
{
    int status = 0;
    kill(child, SIGKILL);
    while (waitpid(child, &status, __WALL) > 0 && WIFSTOPPED(status))
        continue;
    return status;
}

/* The kernel does not list a traced tool, which another thread started. */
static bool is_among(pid_t pid, const volatile sig_atomic_t *pids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pids[i] == pid)
            return true;
    return false;
}

int snax_os_kill_children(const volatile sig_atomic_t *spared, size_t spared_count)
{
    char list[4096];
    int fd = open(children_file, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, list, sizeof list);
    close(fd);
    int count = 0;
    pid_t child = 0;
    for (ssize_t i = 0; i < length; i++) {
        if (list[i] == ' ' && child > 0 && !is_among(child, spared, spared_count)) {
            snax_os_kill_child(child);
            count++;
        }
        child = list[i] == ' ' ? 0 : child * 10 + (list[i] - '0');
    }
    return count;
}

/* On Linux each thread has its own. */
void snax_os_lower_thread_priority(void)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);
}
