/* Hands out the shares of a stage, and waits for them by spinning. */
#include "platform/stages.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sched.h>
#endif

/* Spins before a share is taken from its own task, and before the processor is given up. */
enum { GRACE = 64, PATIENCE = 2048 };

static void wait_a_moment(uint32_t spins) {
    if (spins >= PATIENCE) {
#ifdef _WIN32
        SwitchToThread();
#else
        sched_yield();
#endif
    }
    SPIN_PAUSE();
}

/* Waits until a share is done, or else takes it. */
static bool take_or_wait(atomic_uint *ticks, uint32_t stage, uint32_t grace) {
    for (uint32_t spins = 0;; spins += spins < PATIENCE) {
        unsigned seen = atomic_load_explicit(ticks, memory_order_acquire);
        if (seen >= 2 * stage + 2) {
            return false;
        }
        if (seen == 2 * stage && spins >= grace &&
            atomic_compare_exchange_strong(ticks, &seen, seen + 1)) {
            return true;
        }
        wait_a_moment(spins);
    }
}

bool platform_next_share(platform_stages *stages, platform_stage_worker *worker, uint32_t *share) {
    if (worker->working) {
        uint32_t last = (worker->own + worker->turn - 1) % stages->shares;
        atomic_store_explicit(&stages->progress[last].ticks, 2 * worker->stage + 2,
                              memory_order_release);
    }
    while (worker->turn < stages->shares) {
        bool own = worker->turn == 0;
        *share = (worker->own + worker->turn++) % stages->shares;
        worker->working = take_or_wait(&stages->progress[*share].ticks, worker->stage,
                                       own || worker->alone ? 0 : GRACE);
        worker->alone = own ? worker->alone : worker->working;
        if (worker->working) {
            return true;
        }
    }
    worker->working = false;
    worker->turn = 0;
    worker->stage++;
    return false;
}
