/* Chooses between threads for the chunks and threads within one. No result depends on that. */
#include "sediment/spread.h"

/* Less than this is not worth waking a thread for, nor making a task of. */
enum { LEAST_TO_SHARE = 4096, LEAST_IN_A_TASK = 512 };

typedef struct loop {
    const sediment_state *state;
    sediment_phase *phase;
    size_t chunks_per_task;
} loop;

static void run_task(void *user, size_t index, uint32_t worker) {
    (void)worker;
    const loop *l = user;
    size_t first = index * l->chunks_per_task;
    for (size_t i = first; i < first + l->chunks_per_task && i < l->state->tasks.count; i++) {
        sediment_chunk *chunk = l->state->tasks.items[i];
        chunk->in_task = true;
        if (l->phase(l->state, chunk) != VARVE_OK) {
            chunk->failed = true;
        }
        chunk->in_task = false;
    }
}

varve_status sediment_spread(sediment_state *state, sediment_phase *phase, sediment_load *load,
                             bool splits) {
    varve_context *context = state->context;
    size_t total = 0;
    for (size_t i = 0; i < state->chunks.count; i++) {
        total += load(state->chunks.items[i]);
    }
    bool shares = context->workers > 1 && total >= LEAST_TO_SHARE;
    state->tasks.count = 0;
    for (size_t i = 0; i < state->chunks.count && total > 0; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        size_t own = load(chunk);
        if (own > 0 && (!shares || (splits && own > total / context->workers))) {
            VARVE_TRY(phase(state, chunk));
        } else if (own > 0 && !VARVE_PUSH(context->memory, &state->tasks, chunk)) {
            return VARVE_NO_MEMORY;
        }
    }
    size_t count = state->tasks.count;
    if (count == 0) {
        return VARVE_OK;
    }
    loop l = {state, phase, count * LEAST_IN_A_TASK / total + 1};
    varve_parallel(context, (count - 1) / l.chunks_per_task + 1, run_task, &l);
    for (size_t i = 0; i < count; i++) {
        if (state->tasks.items[i]->failed) {
            return VARVE_NO_MEMORY;
        }
    }
    return VARVE_OK;
}
