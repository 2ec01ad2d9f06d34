/* A pool of workers, with a watchdog for each. Results are delivered in the order of the jobs. */
#include "check/jobs.h"

#include "no_memory.h"
#include "platform/clock.h"
#include "platform/machine.h"
#include "platform/process.h"
#include "platform/workers.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

enum { WATCH_MS = 50, READ_SIZE = 16384 };

/* In memory that a child shares with its parent. */
struct job_pulse {
    _Atomic uint64_t beats;
    int32_t frame;
    char stage[96];
    const void *notes; /* the child's */
};

/* What a child is told. A spawned one may have its code at another address, so `work` is counted
 * from jobs_run. */
typedef struct job_orders {
    size_t index;
    uintptr_t work;
    uint64_t notes[];
} job_orders;

typedef struct child {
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
    os_workers *workers;
    job_result **waiting; /* by index: finished before their turn */
    size_t launched, delivered;
    job_orders *orders;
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

const void *job_notes(const job_pulse *pulse) {
    return pulse->notes;
}

void jobs_share(size_t count, uint32_t *width, uint32_t *threads) {
    uint32_t processors = os_usable_processors();
    if (*width == 0) {
        *width = *threads ? processors / *threads : processors;
    }
    *width = *width > count ? (uint32_t)count : *width;
    *width = *width ? *width : 1;
    if (*threads == 0) {
        *threads = processors > *width ? processors / *width : 1;
    }
}

static job_pulse *pulse_of(const pool *self, size_t slot) {
    return os_worker_shared(self->workers, slot);
}

static void work_in_child(void *user, const void *bytes, void *shared, FILE *out) {
    const job_orders *orders = bytes;
    job_pulse *pulse = shared;
    pulse->notes = orders->notes;
    ((job_work *)((uintptr_t)jobs_run + orders->work))(user, orders->index, pulse, out);
}

static varve_status launch(pool *self, size_t slot, varve_error *error) {
    job_beat(pulse_of(self, slot), -1);
    job_stage(pulse_of(self, slot), "");
    self->orders->index = self->launched;
    VARVE_TRY(os_worker_start(self->workers, slot, work_in_child, self->plan->user, self->orders,
                              sizeof *self->orders + self->plan->notes_size, error));
    double now = os_seconds();
    self->children[slot] = (child){.index = self->launched++, .started = now, .watched = now};
    return VARVE_OK;
}

/* Going by processor time, a busy machine cannot make a healthy child look hung. */
static void watch(pool *self, size_t slot) {
    child *c = &self->children[slot];
    double cpu = os_worker_seconds(self->workers, slot);
    double now = os_seconds();
    uint64_t beats = atomic_load_explicit(&pulse_of(self, slot)->beats, memory_order_relaxed);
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
        os_worker_kill(self->workers, slot);
    }
}

static void explain_death(const pool *self, size_t slot, os_ending ending, finding *death) {
    const child *c = &self->children[slot];
    const job_pulse *pulse = pulse_of(self, slot);
    if (c->hung) {
        finding_set(death, FINDING_HANG, pulse->frame, "hung: a frame took more than %g s",
                    self->plan->timeout);
    } else if (ending.crash) {
        finding_set(death, FINDING_CRASH, pulse->frame, "crashed: %s", ending.crash);
    } else if (ending.status != 0 || c->output.count == 0) {
        finding_set(death, FINDING_CRASH, pulse->frame, "crashed: it exited with status %d",
                    ending.status);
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
    size_t got;
    if (os_worker_read(self->workers, slot, c->output.items + c->output.count, READ_SIZE, &got)) {
        c->output.count += got;
        return VARVE_OK;
    }
    os_ending ending = os_worker_reap(self->workers, slot);
    job_result *result = varve_alloc(self->memory, 1, sizeof *result);
    if (!result) {
        return VARVE_NO_MEMORY;
    }
    c->output.items[c->output.count] = '\0';
    result->bytes = c->output.items;
    result->size = c->output.count;
    result->seconds = os_seconds() - c->started;
    explain_death(self, slot, ending, &result->death);
    assert(self->waiting[c->index] == NULL);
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
    self->orders->work = (uintptr_t)plan->work - (uintptr_t)jobs_run;
    if (plan->notes_size > 0) {
        memcpy(self->orders->notes, plan->notes, plan->notes_size);
    }
    while (self->delivered < plan->count) {
        for (size_t slot = 0; slot < plan->width && self->launched < plan->count; slot++) {
            if (!os_worker_is_busy(self->workers, slot)) {
                VARVE_TRY(launch(self, slot, error));
            }
        }
        os_workers_wait(self->workers, WATCH_MS);
        for (size_t slot = 0; slot < plan->width; slot++) {
            if (os_worker_has_news(self->workers, slot)) {
                if (collect(self, slot) != VARVE_OK) {
                    return no_memory(error);
                }
            } else if (os_worker_is_busy(self->workers, slot)) {
                watch(self, slot);
            }
        }
        VARVE_TRY(deliver(self, error));
    }
    return VARVE_OK;
}

static void kill_the_rest(pool *self) {
    for (size_t slot = 0; self->workers && slot < self->plan->width; slot++) {
        if (os_worker_is_busy(self->workers, slot)) {
            os_worker_kill(self->workers, slot);
            os_worker_reap(self->workers, slot);
        }
    }
}

varve_status jobs_run(const job_plan *plan, varve_error *error) {
    assert(plan->width > 0);
    os_worker_take_over(work_in_child, plan->user);
    pool self = {.plan = plan, .memory = varve_memory_create(NULL)};
    if (self.memory) {
        self.children = varve_alloc(self.memory, plan->width, sizeof *self.children);
        self.workers = os_workers_create(self.memory, plan->width, sizeof(job_pulse));
        self.orders = varve_alloc(self.memory, 1, sizeof *self.orders + plan->notes_size);
        self.waiting = varve_alloc(self.memory, plan->count, sizeof(job_result *));
    }
    bool ready = self.workers && !varve_memory_failed(self.memory);
    varve_status status = ready ? supervise(&self, error) : no_memory(error);
    kill_the_rest(&self);
    os_workers_destroy(self.workers);
    varve_memory_destroy(self.memory);
    return status;
}
