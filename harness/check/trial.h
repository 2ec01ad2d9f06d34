/* One run of a scenario in search of a failure, as sweeps and shrinking make by the thousand. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "check/jobs.h"

typedef struct trial_plan {
    varve_options options;
    size_t memory_limit; /* bytes that the worlds may hold at once */
    bool verify;         /* if the run itself passes, verify it too */
    const char *const *metrics;
    size_t metric_count;
} trial_plan;

typedef struct trial_result {
    finding found;
    bool finished; /* it reached the last frame, so the hash and the metrics are set */
    uint64_t hash;
    double metrics[]; /* the last value of each of the plan's */
} trial_result;

/* The work of a job. Checks the invariants in every frame and judges the expectations, and writes a
 * trial_result to `out`. */
void trial_run(const trial_plan *plan, varve_scenario *scenario, job_pulse *pulse, FILE *out);

/* What a job writes in place of that when it cannot get as far. */
void trial_give_up(const varve_error *error, FILE *out);

#endif
