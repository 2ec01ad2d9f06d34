/* Runs a scenario under watch. */
#include "check/trial.h"

#include "check/verify.h"
#include "no_memory.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A runaway allocation should fail one seed, and not bring the kernel's killer down on the rest. */
typedef struct allowance {
    atomic_size_t used;
    size_t limit;
} allowance;

static void *allocate(void *user, size_t bytes) {
    allowance *self = user;
    if (bytes > self->limit) {
        return NULL;
    }
    void *block =
        atomic_fetch_add(&self->used, bytes) + bytes <= self->limit ? malloc(bytes) : NULL;
    if (!block) {
        atomic_fetch_sub(&self->used, bytes);
    }
    return block;
}

static void release(void *user, void *block, size_t bytes) {
    atomic_fetch_sub(&((allowance *)user)->used, bytes);
    free(block);
}

static varve_status play(varve_run *run, job_pulse *pulse, trial_result *result,
                         varve_error *error) {
    varve_world *world = varve_run_world(run);
    for (int32_t frame = 0; frame <= varve_run_frames(run); frame++) {
        result->found.frame = frame;
        job_beat(pulse, frame);
        VARVE_TRY(varve_run_step(run, error));
        VARVE_TRY(varve_world_check(world, error));
    }
    VARVE_TRY(varve_world_hash(world, &result->hash, NULL, error));
    result->finished = true;
    for (size_t i = 0; varve_run_expectation(run, i); i++) {
        finding found;
        if (finding_of_expectation(&found, run, i) &&
            (result->found.kind == FINDING_NONE || found.frame < result->found.frame)) {
            result->found = found;
        }
    }
    return VARVE_OK;
}

static void read_metrics(const trial_plan *plan, const varve_world *world, double *values) {
    for (size_t i = 0; i < plan->metric_count; i++) {
        size_t index = 0;
        if (varve_world_find(world, VARVE_ALL_METRICS, plan->metrics[i], &index, NULL) ==
            VARVE_OK) {
            values[i] = varve_world_value(world, VARVE_ALL_METRICS, index);
        }
    }
}

void trial_give_up(const varve_error *error, FILE *out) {
    trial_result result = {0};
    finding_of_error(&result.found, -1, error);
    fwrite(&result, sizeof result, 1, out);
}

void trial_run(const trial_plan *plan, varve_scenario *scenario, job_pulse *pulse, FILE *out) {
    varve_error error;
    size_t size = sizeof(trial_result) + plan->metric_count * sizeof(double);
    trial_result *result = calloc(1, size);
    if (!result) {
        no_memory(&error);
        trial_give_up(&error, out);
        return;
    }
    allowance budget = {.limit = plan->memory_limit};
    varve_allocator allocator = {sizeof allocator, &budget, allocate, release};
    varve_options options = plan->options;
    options.allocator = &allocator;
    options.warn = NULL;
    options.progress = NULL;
    options.threads = options.threads ? options.threads : 1;

    varve_run *run = NULL;
    result->found.frame = -1;
    if (varve_run_create(scenario, &options, -1, &run, &error) != VARVE_OK ||
        play(run, pulse, result, &error) != VARVE_OK) {
        finding_of_error(&result->found, result->found.frame, &error);
    } else {
        read_metrics(plan, varve_run_world(run), result->metrics);
    }
    varve_run_destroy(run);

    if (plan->verify && result->found.kind == FINDING_NONE) {
        options.threads = plan->options.threads;
        verify_scenario(&(verify_plan){.scenario = scenario,
                                       .options = options,
                                       .frames = -1,
                                       .samples = VERIFY_SAMPLES,
                                       .pulse = pulse},
                        &result->found);
    }
    fwrite(result, size, 1, out);
    free(result);
}
