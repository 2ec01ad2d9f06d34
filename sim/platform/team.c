/* Threads that spin for a moment and then sleep. Spinning catches the next loop of a frame with no
 * system call, and its bound leaves the processor to others between frames. Jobs are claimed, not
 * assigned, so a loop never waits for a thread that is asleep, descheduled or could not start. */
#include "platform/team.h"

#include "platform/compiler.h"
#include "platform/threads.h"

#include <varve/varve.h>

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

/* About a tenth of a millisecond, which is what it can cost to sleep and be woken. */
enum { SPINS = 6000 };

/* Where threads sleep until a counter changes. Both the counter and `sleepers` are sequentially
 * consistent, so either a sleeper sees the change or the changer sees the sleeper. */
typedef struct waiting_room {
    atomic_uint sleepers;
    platform_mutex lock;
    platform_condition changed;
} waiting_room;

struct team {
    /* Set before `unclaimed`, and left alone until `unfinished` is 0. NULL ends the threads. */
    team_job *job;
    void *data;
    atomic_uint unclaimed; /* the jobs from 1 to this */
    char apart[CACHE_LINE];
    atomic_uint unfinished;
    atomic_bool running;
    waiting_room for_work, for_finish;
    uint32_t most_helpers, helper_count;
    platform_thread helpers[];
};

static void await(waiting_room *room, atomic_uint *counter, bool zero) {
    for (int spin = 0; spin < SPINS; spin++) {
        if ((*counter == 0) == zero) {
            return;
        }
        SPIN_PAUSE();
    }
    platform_mutex_lock(&room->lock);
    room->sleepers++;
    if ((*counter == 0) != zero) {
        platform_condition_wait(&room->changed, &room->lock);
    }
    room->sleepers--;
    platform_mutex_unlock(&room->lock);
}

static void wake(waiting_room *room, uint32_t most) {
    uint32_t sleepers = room->sleepers;
    if (sleepers == 0) {
        return;
    }
    /* Whoever was counted is waiting by the time that the lock is free. */
    platform_mutex_lock(&room->lock);
    platform_mutex_unlock(&room->lock);
    if (most >= sleepers) {
        platform_condition_broadcast(&room->changed);
    }
    for (uint32_t i = 0; most < sleepers && i < most; i++) {
        platform_condition_signal(&room->changed);
    }
}

/* A job's index, or 0 if all are taken. */
static uint32_t claim(team *self) {
    unsigned index = self->unclaimed;
    while (index > 0 && !atomic_compare_exchange_weak(&self->unclaimed, &index, index - 1)) {
    }
    return index;
}

static void help(void *data) {
    team *self = data;
    for (;;) {
        uint32_t index = claim(self);
        if (index == 0) {
            await(&self->for_work, &self->unclaimed, false);
            continue;
        }
        if (self->job == NULL) {
            return;
        }
        self->job(self->data, index);
        if (--self->unfinished == 0) {
            wake(&self->for_finish, 1);
        }
    }
}

static void start_helpers(team *self, uint32_t wanted) {
    while (self->helper_count < wanted && self->helper_count < self->most_helpers) {
        if (platform_thread_start(&self->helpers[self->helper_count], help, self) == 0) {
            self->helper_count++;
        } else {
            self->most_helpers = self->helper_count;
        }
    }
}

void team_run(team *self, uint32_t count, team_job *job, void *data) {
    assert(count > 0 && job != NULL);
    if (atomic_exchange(&self->running, true)) {
        for (uint32_t index = 0; index < count; index++) {
            job(data, index);
        }
        return;
    }
    start_helpers(self, count - 1);
    self->job = job;
    self->data = data;
    self->unfinished = count - 1;
    self->unclaimed = count - 1;
    wake(&self->for_work, count - 1);
    job(data, 0);
    for (uint32_t index; (index = claim(self)) != 0; self->unfinished--) {
        job(data, index);
    }
    while (self->unfinished != 0) {
        await(&self->for_finish, &self->unfinished, true);
    }
    self->running = false;
}

team *team_create(varve_memory *memory, uint32_t size) {
    assert(size > 0);
    team *self = varve_alloc(memory, 1, sizeof *self + (size - 1) * sizeof *self->helpers);
    if (self) {
        self->most_helpers = size - 1;
        platform_mutex_init(&self->for_work.lock);
        platform_mutex_init(&self->for_finish.lock);
        platform_condition_init(&self->for_work.changed);
        platform_condition_init(&self->for_finish.changed);
    }
    return self;
}

void team_destroy(team *self) {
    if (self == NULL) {
        return;
    }
    assert(!self->running);
    self->job = NULL;
    self->unclaimed = self->helper_count;
    wake(&self->for_work, self->helper_count);
    for (uint32_t i = 0; i < self->helper_count; i++) {
        platform_thread_join(&self->helpers[i]);
    }
    platform_condition_destroy(&self->for_work.changed);
    platform_condition_destroy(&self->for_finish.changed);
    platform_mutex_destroy(&self->for_work.lock);
    platform_mutex_destroy(&self->for_finish.lock);
    varve_free(self);
}

/* The count that a variable starts with, as "4,2" does with 4; or 0. */
static uint32_t count_in(const char *variable) {
    const char *text = getenv(variable);
    long count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 ? (uint32_t)varve_min((double)count, INT32_MAX) : 0;
}

uint32_t varve_default_threads(void) {
    uint32_t count = count_in("OMP_NUM_THREADS"), limit = count_in("OMP_THREAD_LIMIT");
    count = count ? count : platform_usable_processors();
    return limit && limit < count ? limit : count;
}
