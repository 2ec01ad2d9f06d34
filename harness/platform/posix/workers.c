/* Workers as forked children, on POSIX. It never calls exec, which a program under qemu-user
 * cannot. */
#include "platform/workers.h"

#include "platform/posix/await.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <libproc.h>
#include <mach/mach_time.h>
#include <pthread.h>
#else
#include <sys/prctl.h>

/* Null unless the program is built with a leak sanitizer. */
extern void __lsan_do_leak_check(void) __attribute__((weak));
#endif

struct os_workers {
    size_t slots, shared_size;
    pid_t *children; /* 0 in a free slot */
    struct pollfd *pipes;
    uint8_t *shared;
};

os_workers *os_workers_create(varve_memory *memory, size_t slots, size_t shared_size) {
    os_workers *workers = varve_alloc(memory, 1, sizeof *workers);
    pid_t *children = varve_alloc(memory, slots, sizeof *children);
    struct pollfd *pipes = varve_alloc(memory, slots, sizeof *pipes);
    if (!workers || !children || !pipes) {
        return NULL;
    }
    void *shared =
        mmap(NULL, slots * shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return NULL;
    }
    for (size_t slot = 0; slot < slots; slot++) {
        pipes[slot].fd = -1;
    }
    /* A parent that ignored this signal would have its children reaped with their verdicts. */
    signal(SIGCHLD, SIG_DFL);
    *workers = (os_workers){slots, shared_size, children, pipes, shared};
    return workers;
}

void os_workers_destroy(os_workers *workers) {
    if (workers == NULL) {
        return;
    }
    munmap(workers->shared, workers->slots * workers->shared_size);
}

void *os_worker_shared(const os_workers *workers, size_t slot) {
    assert(slot < workers->slots);
    return workers->shared + slot * workers->shared_size;
}

#ifdef __APPLE__
static void *await_orphaning(void *parent) {
    while (getppid() == (pid_t)(intptr_t)parent) {
        sleep(1);
    }
    _exit(EXIT_FAILURE);
}

static void end_with(pid_t parent) {
    pthread_create(&(pthread_t){0}, NULL, await_orphaning, (void *)(intptr_t)parent);
}

static void check_for_leaks(void) {
}

double os_worker_seconds(const os_workers *workers, size_t slot) {
    struct proc_taskinfo task = {0};
    mach_timebase_info_data_t tick;
    mach_timebase_info(&tick);
    proc_pidinfo(workers->children[slot], PROC_PIDTASKINFO, 0, &task, sizeof task);
    return (double)(task.pti_total_user + task.pti_total_system) * tick.numer / tick.denom * 1e-9;
}
#else
static void end_with(pid_t parent) {
    (void)parent;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void check_for_leaks(void) {
    if (__lsan_do_leak_check) {
        __lsan_do_leak_check();
    }
}

double os_worker_seconds(const os_workers *workers, size_t slot) {
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(workers->children[slot], &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}
#endif

void os_worker_take_over(os_work *work, void *user) {
    (void)work, (void)user;
}

static _Noreturn void be_child(pid_t parent, int descriptor, os_work *work, void *user,
                               const void *orders, void *shared) {
    end_with(parent);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    /* A sweep or a shrink may crash thousands of times, and each crash can be had again. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FILE *out = fdopen(descriptor, "w");
    if (!out || getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
    work(user, orders, shared, out);
    bool written = fflush(out) == 0;
    fflush(NULL);
    check_for_leaks();
    /* The libraries' exit handlers would cost as much as a small run. The pipe stays open to the
     * last, so the parent never waits on a child that still runs. */
    _exit(written ? EXIT_SUCCESS : EXIT_FAILURE);
}

varve_status os_worker_start(os_workers *workers, size_t slot, os_work *work, void *user,
                             const void *orders, size_t size, varve_error *error) {
    (void)size;
    assert(!os_worker_is_busy(workers, slot));
    int ends[2];
    if (pipe(ends) != 0) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    }
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        be_child(parent, ends[1], work, user, orders, os_worker_shared(workers, slot));
    }
    int cause = errno;
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return varve_error_set(error, VARVE_SYSTEM, "cannot start a process: %s", strerror(cause));
    }
    workers->children[slot] = child;
    workers->pipes[slot] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    return VARVE_OK;
}

bool os_worker_is_busy(const os_workers *workers, size_t slot) {
    assert(slot < workers->slots);
    return workers->children[slot] != 0;
}

void os_workers_wait(os_workers *workers, int ms) {
    if (poll(workers->pipes, (nfds_t)workers->slots, ms) < 0) {
        for (size_t slot = 0; slot < workers->slots; slot++) {
            workers->pipes[slot].revents = 0;
        }
    }
}

bool os_worker_has_news(const os_workers *workers, size_t slot) {
    return workers->pipes[slot].revents != 0;
}

bool os_worker_read(os_workers *workers, size_t slot, void *bytes, size_t capacity, size_t *size) {
    ssize_t got = read(workers->pipes[slot].fd, bytes, capacity);
    *size = got > 0 ? (size_t)got : 0;
    return got > 0 || (got < 0 && errno == EINTR);
}

void os_worker_kill(os_workers *workers, size_t slot) {
    assert(os_worker_is_busy(workers, slot)); /* to kill 0 is to kill the whole process group */
    kill(workers->children[slot], SIGKILL);
}

os_ending os_worker_reap(os_workers *workers, size_t slot) {
    assert(os_worker_is_busy(workers, slot));
    os_ending ending;
    posix_await(workers->children[slot], &ending);
    close(workers->pipes[slot].fd);
    workers->pipes[slot] = (struct pollfd){.fd = -1};
    workers->children[slot] = 0;
    return ending;
}
