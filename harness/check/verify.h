/* Runs a scenario in every way that must give the same bits, and compares every frame. */
#ifndef HARNESS_VERIFY_H
#define HARNESS_VERIFY_H

#include "check/jobs.h"

enum { VERIFY_SAMPLES = 16, VERIFY_WAY_SIZE = 48 };

typedef struct verify_plan {
    varve_scenario *scenario;
    /* A kernel other than AUTO is the only one tried, and a thread count the only one besides 1. */
    varve_options options;
    int32_t frames;  /* as for varve_run_create */
    int32_t samples; /* about how many frames to resume at, and to rebuild at */
    job_pulse *pulse;
    /* If set, every way is tried and told of here. If not, the first failure ends the work. */
    void (*report)(void *user, const char *way, const finding *found);
    /* Optional: a way is left out, because a subsystem says that it cannot be run so. */
    void (*skip)(void *user, const char *way, const char *subsystem);
    void *user;
} verify_plan;

/* Sets `first` to the first failure, or to none. Expectations are not judged. */
void verify_scenario(const verify_plan *plan, finding *first);

#endif
