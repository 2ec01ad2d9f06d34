/* Parallel loops. Each worker takes the next index until none is left, on the world's team or on
 * the host's threads. */
#include "core/world.h"
#include "platform/compiler.h"
#include "platform/processor.h"
#include "platform/team.h"

typedef struct loop {
    varve_task *task;
    void *user;
    size_t count;
    _Alignas(CACHE_LINE) atomic_size_t next;
} loop;

static void work(void *data, uint32_t worker) {
    loop *shared = data;
    uint64_t mode = platform_float_enter();
    size_t index;
    while ((index = atomic_fetch_add_explicit(&shared->next, 1, memory_order_relaxed)) <
           shared->count) {
        shared->task(shared->user, index, worker);
    }
    platform_float_leave(mode);
}

void varve_parallel(varve_context *context, size_t count, varve_task *task, void *user) {
    const varve_world *world = core_instance_of(context)->world;
    const varve_options *options = &world->options;
    uint32_t workers = count < context->workers ? (uint32_t)count : context->workers;
    loop shared = {.task = task, .user = user, .count = count};
    if (workers <= 1) {
        for (size_t i = 0; i < count; i++) {
            task(user, i, 0);
        }
    } else if (options->parallel_for) {
        options->parallel_for(options->user, workers, work, &shared);
    } else {
        team_run(world->team, workers, work, &shared);
    }
}
