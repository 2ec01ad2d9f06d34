/* The tuned melt: a job for each block that light may reach, run on all threads. */
#include "sediment/fill.h"
#include "sediment/melt/job.h"
#include "sediment/melt/melt.h"

/* Fewer jobs than this are not worth waking a thread for. */
enum { LEAST_TO_SHARE = 24, JOBS_PER_TASK = 4 };

typedef struct sediment_melter {
    const sediment_kernel *kernel;
    sediment_jobs jobs;
    sediment_rays *rays; /* one for each worker */

    void (*work)(const sediment_kernel *kernel, sediment_job *job, sediment_rays *rays);
    size_t jobs_per_task;
} sediment_melter;

static void run_task(void *user, size_t index, uint32_t worker) {
    const sediment_melter *melter = user;
    size_t first = index * melter->jobs_per_task;
    for (size_t i = first; i < first + melter->jobs_per_task && i < melter->jobs.count; i++) {
        melter->work(melter->kernel, &melter->jobs.items[i], &melter->rays[worker]);
    }
}

static void run_jobs(varve_context *context, sediment_melter *melter) {
    size_t count = melter->jobs.count;
    melter->jobs_per_task = count < LEAST_TO_SHARE ? count : JOBS_PER_TASK;
    varve_parallel(context, (count - 1) / melter->jobs_per_task + 1, run_task, melter);
}

static varve_status plan(sediment_state *state) {
    varve_context *context = state->context;
    if (!state->melter) {
        state->melter = varve_alloc(context->memory, 1, sizeof *state->melter);
        if (!state->melter) {
            return VARVE_NO_MEMORY;
        }
        state->melter->kernel = sediment_kernel_for(context->kernel);
    }
    sediment_melter *melter = state->melter;
    melter->jobs.count = 0;
    for (size_t i = 0; i < state->chunks.count; i++) {
        VARVE_TRY(sediment_plan_jobs(state, state->chunks.items[i], &melter->jobs));
    }
    if (melter->jobs.count > 0 && !melter->rays) {
        melter->rays = varve_alloc(context->memory, context->workers, sizeof *melter->rays);
    }
    return melter->jobs.count == 0 || melter->rays ? VARVE_OK : VARVE_NO_MEMORY;
}

/* Gives each job its stretch of the chunk's list of changes. */
static varve_status share_out_changes(varve_context *context, sediment_jobs *jobs) {
    uint64_t rays = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        sediment_job *job = &jobs->items[i];
        sediment_chunk *chunk = job->chunk;
        if (job->needs_world) {
            sediment_shade_job(context, job);
        }
        job->first_change = chunk->changes.count;
        if (!VARVE_RESERVE(chunk->memory, &chunk->changes,
                           job->first_change + job->melting_count)) {
            return VARVE_NO_MEMORY;
        }
        chunk->changes.count += job->melting_count;
        rays += job->rays;
    }
    varve_count(context, SEDIMENT_COUNTER_RAYS, rays);
    return VARVE_OK;
}

varve_status sediment_melt_tuned(sediment_state *state) {
    VARVE_TRY(plan(state));
    varve_context *context = state->context;
    sediment_melter *melter = state->melter;
    if (melter->jobs.count == 0) {
        return VARVE_OK;
    }
    /* Every light sees the same fill, so the order of the lights cannot matter. */
    melter->work = sediment_light_job;
    run_jobs(context, melter);
    VARVE_TRY(share_out_changes(context, &melter->jobs));
    melter->work = sediment_drain_job;
    run_jobs(context, melter);
    for (size_t i = 0; i < melter->jobs.count; i++) {
        const sediment_job *job = &melter->jobs.items[i];
        sediment_chunk_account(context, job->chunk, job->block, -(int64_t)job->fill_lost,
                               -(int32_t)job->emptied);
    }
    return VARVE_OK;
}
