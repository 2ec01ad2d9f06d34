/* Static scheduling with work stealing, on top of the core's loop. */
#include "physics/runs.h"

#include "platform/compiler.h"

#include <stdatomic.h>

enum { MOST_RUNS = 32 };

typedef struct run {
    _Alignas(CACHE_LINE) atomic_size_t next;
    size_t end;
} run;

typedef struct loop {
    varve_task *task;
    void *user;
    size_t run_count;
    run runs[MOST_RUNS];
} loop;

static void work(void *data, size_t unused, uint32_t worker) {
    (void)unused;
    loop *shared = data;
    for (size_t turn = 0; turn < shared->run_count; turn++) {
        run *own = &shared->runs[(worker + turn) % shared->run_count];
        size_t index;
        while ((index = atomic_fetch_add_explicit(&own->next, 1, memory_order_relaxed)) <
               own->end) {
            shared->task(shared->user, index, worker);
        }
    }
}

void physics_parallel_runs(varve_context *context, size_t count, varve_task *task, void *user) {
    size_t workers = count < context->workers ? count : context->workers;
    if (workers <= 1) {
        varve_parallel(context, count, task, user);
        return;
    }
    loop shared = {task, user, .run_count = workers < MOST_RUNS ? workers : MOST_RUNS};
    for (size_t i = 0; i < shared.run_count; i++) {
        atomic_init(&shared.runs[i].next, count * i / shared.run_count);
        shared.runs[i].end = count * (i + 1) / shared.run_count;
    }
    varve_parallel(context, workers, work, &shared);
}
