/* The tuned melt: a job for each block that light may reach, run on all threads. */
#include "sediment/fill.h"
#include "sediment/melt/job.h"
#include "sediment/melt/melt.h"

/* Fewer jobs than this are not worth waking a thread for. */
enum { LEAST_TO_SHARE = 24, JOBS_PER_TASK = 4 };

typedef struct sediment_melter {
    sediment_jobs jobs;
    sediment_worker *workers;
} sediment_melter;

typedef void job_phase(sediment_worker *worker, sediment_job *job);

typedef struct loop {
    const sediment_melter *melter;
    job_phase *phase;
    size_t jobs_per_task;
} loop;

static void run_task(void *user, size_t index, uint32_t worker) {
    const loop *l = user;
    const sediment_jobs *jobs = &l->melter->jobs;
    size_t first = index * l->jobs_per_task;
    for (size_t i = first; i < first + l->jobs_per_task && i < jobs->used; i++) {
        l->phase(&l->melter->workers[worker], &jobs->list.items[i]);
    }
}

static void run_jobs(varve_context *context, const sediment_melter *melter, job_phase *phase) {
    size_t count = melter->jobs.used;
    loop l = {melter, phase, count < LEAST_TO_SHARE ? count : JOBS_PER_TASK};
    varve_parallel(context, (count - 1) / l.jobs_per_task + 1, run_task, &l);
}

static varve_status create_workers(varve_context *context, sediment_melter *melter) {
    melter->workers = varve_alloc(context->memory, context->workers, sizeof *melter->workers);
    if (!melter->workers) {
        return VARVE_NO_MEMORY;
    }
    for (uint32_t i = 0; i < context->workers; i++) {
        melter->workers[i].world.context = context;
        melter->workers[i].memory = context->memory;
        melter->workers[i].kernel = sediment_kernel_for(context->kernel);
    }
    return VARVE_OK;
}

static varve_status plan(sediment_state *state) {
    varve_context *context = state->context;
    if (!state->melter) {
        state->melter = varve_alloc(context->memory, 1, sizeof *state->melter);
    }
    sediment_melter *melter = state->melter;
    if (!melter) {
        return VARVE_NO_MEMORY;
    }
    melter->jobs.used = 0;
    for (size_t i = 0; i < state->chunks.count; i++) {
        VARVE_TRY(sediment_plan_jobs(state, state->chunks.items[i], &melter->jobs));
    }
    return melter->jobs.used == 0 || melter->workers ? VARVE_OK : create_workers(context, melter);
}

/* Finishes the jobs that are unanswered, and gives each its stretch of its chunk's changes. */
static varve_status allot_changes(varve_context *context, const sediment_melter *melter) {
    uint64_t rays = 0;
    for (size_t i = 0; i < melter->jobs.used; i++) {
        sediment_job *job = &melter->jobs.list.items[i];
        sediment_chunk *chunk = job->chunk;
        if (job->unanswered) {
            melter->workers->world.alone = true;
            sediment_list_losses(melter->workers, job);
            melter->workers->world.alone = false;
        }
        job->first_change = chunk->changes.count;
        if (job->failed ||
            !VARVE_RESERVE(chunk->memory, &chunk->changes, job->first_change + job->losses.count)) {
            return VARVE_NO_MEMORY;
        }
        chunk->changes.count += job->losses.count;
        rays += job->rays;
    }
    varve_count(context, SEDIMENT_COUNTER_RAYS, rays);
    return VARVE_OK;
}

varve_status sediment_melt_tuned(sediment_state *state) {
    VARVE_TRY(plan(state));
    varve_context *context = state->context;
    const sediment_melter *melter = state->melter;
    if (melter->jobs.used == 0) {
        return VARVE_OK;
    }
    /* Every light sees the same fill, so the order of the lights cannot matter. */
    run_jobs(context, melter, sediment_light_job);
    VARVE_TRY(allot_changes(context, melter));
    run_jobs(context, melter, sediment_drain_job);
    for (size_t i = 0; i < melter->jobs.used; i++) {
        const sediment_job *job = &melter->jobs.list.items[i];
        sediment_chunk_account(context, job->chunk, job->block, -(int64_t)job->fill_lost,
                               -(int32_t)job->emptied);
    }
    return VARVE_OK;
}
