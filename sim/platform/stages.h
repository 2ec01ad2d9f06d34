/* Many short stages in one parallel loop, with no thread woken between them. Every task runs
 * through the same list of stages, each as
 *
 *     for (uint32_t share; platform_next_share(stages, worker, &share);) { ... }
 *
 * A task does its own share of a stage, and then any that nobody has begun. So it never waits for a
 * task that has not started, and the tasks may as well run one after another. */
#ifndef PLATFORM_STAGES_H
#define PLATFORM_STAGES_H

#include "platform/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { PLATFORM_MOST_SHARES = 16 };

/* Start with all zeros, and set `shares`. */
typedef struct platform_stages {
    struct {
        _Alignas(CACHE_LINE) atomic_uint ticks; /* twice the stages done, and 1 if one is begun */
    } progress[PLATFORM_MOST_SHARES];
    uint32_t shares;
} platform_stages;

/* Start with all zeros, and set `own` to the task's index. */
typedef struct platform_stage_worker {
    uint32_t own;
    uint32_t stage, turn; /* `turn` counts the shares of this stage that it has looked at */
    bool working;
    bool alone; /* it did another's share last time, and will not wait for that one to come */
} platform_stage_worker;

/* False once all the shares of the stage are done, by whichever tasks. */
bool platform_next_share(platform_stages *stages, platform_stage_worker *worker, uint32_t *share);

#endif
