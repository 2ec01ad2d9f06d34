/* A pool of forked children. It never calls exec, which a program under qemu-user cannot. */
#include "check/jobs.h"

#include "cli/cli.h"
#include "no_memory.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WATCH_MS = 50, READ_SIZE = 16384 };

/* Null unless the program is built with a leak sanitizer. */
extern void __lsan_do_leak_check(void) __attribute__((weak));

/* In memory that a child shares with its parent. */
struct job_pulse {
    _Atomic uint64_t beats;
    int32_t frame;
    char stage[96];
};

typedef struct child {
    pid_t pid; /* 0 while the slot is free */
    size_t index;
    VARVE_LIST(char) output;
    double started;
    uint64_t beats;
    double cpu_at_beat;
    double cpu, watched; /* the processor time last seen, and when */
    double idle;         /* the seconds for which that has stood still */
    bool hung;
} child;

typedef struct pool {
    const job_plan *plan;
    varve_memory *memory;
    child *children;
    struct pollfd *pipes;
    job_pulse *pulses;
    job_result **waiting; /* by index: finished before their turn */
    size_t launched, delivered;
} pool;

void job_beat(job_pulse *pulse, int32_t frame) {
    if (pulse) {
        pulse->frame = frame;
        atomic_fetch_add_explicit(&pulse->beats, 1, memory_order_relaxed);
    }
}

void job_stage(job_pulse *pulse, const char *stage) {
    if (pulse) {
        snprintf(pulse->stage, sizeof pulse->stage, "%s", stage);
    }
}

void jobs_share(size_t count, uint32_t *width, uint32_t *threads) {
    cpu_set_t allowed;
    uint32_t processors = 1;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        processors = (uint32_t)CPU_COUNT(&allowed);
    }
    if (*width == 0) {
        *width = *threads ? processors / *threads : processors;
    }
    *width = *width > count ? (uint32_t)count : *width;
    *width = *width ? *width : 1;
    if (*threads == 0) {
        *threads = processors > *width ? processors / *width : 1;
    }
}

static _Noreturn void be_child(const pool *self, size_t slot, pid_t parent, int descriptor) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    /* A sweep or a shrink may crash thousands of times, and each crash can be had again. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FILE *out = fdopen(descriptor, "w");
    if (!out || getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
    self->plan->work(self->plan->user, self->launched, &self->pulses[slot], out);
    bool written = fflush(out) == 0;
    fflush(NULL);
    if (__lsan_do_leak_check) {
        __lsan_do_leak_check();
    }
    /* The libraries' exit handlers would cost as much as a small run. The pipe stays open to the
     * last, so the parent never waits on a child that still runs. */
    _exit(written ? EXIT_SUCCESS : EXIT_FAILURE);
}

static varve_status launch(pool *self, size_t slot, varve_error *error) {
    int ends[2];
    if (pipe(ends) != 0) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    }
    job_beat(&self->pulses[slot], -1);
    job_stage(&self->pulses[slot], "");
    fflush(NULL);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        be_child(self, slot, parent, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return varve_error_set(error, VARVE_SYSTEM, "cannot start a process: %s", strerror(cause));
    }
    double now = cli_seconds(CLOCK_MONOTONIC);
    self->children[slot] =
        (child){.pid = pid, .index = self->launched++, .started = now, .watched = now};
    self->pipes[slot] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    return VARVE_OK;
}

/* Going by processor time, a busy machine cannot make a healthy child look hung. */
static void watch(pool *self, size_t slot) {
    child *c = &self->children[slot];
    clockid_t clock;
    double cpu = clock_getcpuclockid(c->pid, &clock) == 0 ? cli_seconds(clock) : 0;
    double now = cli_seconds(CLOCK_MONOTONIC);
    uint64_t beats = atomic_load_explicit(&self->pulses[slot].beats, memory_order_relaxed);
    /* A long gap between two looks means that the whole job was suspended. */
    double gap = varve_min(now - c->watched, 2e-3 * WATCH_MS);
    c->idle = beats == c->beats && cpu == c->cpu ? c->idle + gap : 0;
    c->watched = now;
    if (beats != c->beats) {
        c->cpu_at_beat = cpu;
    }
    c->beats = beats;
    c->cpu = cpu;
    if (cpu - c->cpu_at_beat > self->plan->timeout || c->idle > self->plan->timeout) {
        c->hung = true;
        kill(c->pid, SIGKILL);
    }
}

static int reap(pool *self, size_t slot) {
    int status = 0;
    while (waitpid(self->children[slot].pid, &status, 0) < 0 && errno == EINTR) {
    }
    close(self->pipes[slot].fd);
    self->pipes[slot].fd = -1;
    self->children[slot].pid = 0;
    return status;
}

static void explain_death(const pool *self, size_t slot, int status, finding *death) {
    const child *c = &self->children[slot];
    const job_pulse *pulse = &self->pulses[slot];
    if (c->hung) {
        finding_set(death, FINDING_HANG, pulse->frame, "hung: a frame took more than %g s",
                    self->plan->timeout);
    } else if (WIFSIGNALED(status)) {
        finding_set(death, FINDING_CRASH, pulse->frame, "crashed: %s", strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) != 0 || c->output.count == 0) {
        finding_set(death, FINDING_CRASH, pulse->frame, "crashed: it exited with status %d",
                    WEXITSTATUS(status));
    }
    if (death->kind != FINDING_NONE && pulse->stage[0]) {
        finding_append(death, " (%.*s)", (int)sizeof pulse->stage, pulse->stage);
    }
}

static varve_status collect(pool *self, size_t slot) {
    child *c = &self->children[slot];
    if (!VARVE_RESERVE(self->memory, &c->output, c->output.count + READ_SIZE + 1)) {
        return VARVE_NO_MEMORY;
    }
    ssize_t got = read(self->pipes[slot].fd, c->output.items + c->output.count, READ_SIZE);
    if (got > 0 || (got < 0 && errno == EINTR)) {
        c->output.count += got > 0 ? (size_t)got : 0;
        return VARVE_OK;
    }
    int status = reap(self, slot);
    job_result *result = varve_alloc(self->memory, 1, sizeof *result);
    if (!result) {
        return VARVE_NO_MEMORY;
    }
    c->output.items[c->output.count] = '\0';
    result->bytes = c->output.items;
    result->size = c->output.count;
    result->seconds = cli_seconds(CLOCK_MONOTONIC) - c->started;
    explain_death(self, slot, status, &result->death);
    self->waiting[c->index] = result;
    return VARVE_OK;
}

static varve_status deliver(pool *self, varve_error *error) {
    while (self->delivered < self->plan->count && self->waiting[self->delivered]) {
        size_t index = self->delivered++;
        const job_result *result = self->waiting[index];
        VARVE_TRY(self->plan->done(self->plan->user, index, result, error));
        varve_free(result->bytes);
        varve_free(result);
    }
    return VARVE_OK;
}

static varve_status supervise(pool *self, varve_error *error) {
    const job_plan *plan = self->plan;
    while (self->delivered < plan->count) {
        for (size_t slot = 0; slot < plan->width && self->launched < plan->count; slot++) {
            if (self->children[slot].pid == 0) {
                VARVE_TRY(launch(self, slot, error));
            }
        }
        bool ready = poll(self->pipes, plan->width, WATCH_MS) > 0;
        for (size_t slot = 0; slot < plan->width; slot++) {
            if (ready && self->pipes[slot].revents) {
                if (collect(self, slot) != VARVE_OK) {
                    return no_memory(error);
                }
            } else if (self->children[slot].pid != 0) {
                watch(self, slot);
            }
        }
        VARVE_TRY(deliver(self, error));
    }
    return VARVE_OK;
}

static varve_status run_pool(pool *self, varve_error *error) {
    size_t width = self->plan->width;
    for (size_t slot = 0; slot < width; slot++) {
        self->pipes[slot].fd = -1;
    }
    /* A parent that ignored this signal would have its children reaped with their verdicts. */
    signal(SIGCHLD, SIG_DFL);
    varve_status status = supervise(self, error);
    for (size_t slot = 0; slot < width; slot++) {
        if (self->children[slot].pid != 0) {
            kill(self->children[slot].pid, SIGKILL);
            reap(self, slot);
        }
    }
    return status;
}

varve_status jobs_run(const job_plan *plan, varve_error *error) {
    pool self = {.plan = plan, .memory = varve_memory_create(NULL)};
    if (self.memory) {
        self.children = varve_alloc(self.memory, plan->width, sizeof *self.children);
        self.pipes = varve_alloc(self.memory, plan->width, sizeof *self.pipes);
        self.waiting = varve_alloc(self.memory, plan->count, sizeof(job_result *));
    }
    size_t shared = plan->width * sizeof *self.pulses;
    self.pulses = mmap(NULL, shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bool ready = self.memory && !varve_memory_failed(self.memory) && self.pulses != MAP_FAILED;
    varve_status status = ready ? run_pool(&self, error) : no_memory(error);
    if (self.pulses != MAP_FAILED) {
        munmap(self.pulses, shared);
    }
    varve_memory_destroy(self.memory);
    return status;
}
