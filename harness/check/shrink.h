/* Cuts a failing scenario down while it goes on failing alike. */
#ifndef HARNESS_SHRINK_H
#define HARNESS_SHRINK_H

#include "check/trial.h"

typedef struct shrink_plan {
    trial_plan trial;
    double timeout;
    bool exact;         /* a failed expectation must meet the very same value */
    bool (*stop)(void); /* optional: true to settle for what has been cut so far */
} shrink_plan;

typedef struct shrink_result {
    finding found; /* of the scenario as it is left; none if it does not fail */
    size_t runs;
} shrink_result;

/* Edits the scenario's document. Every run is in a child process: see jobs.h. */
varve_status shrink_scenario(const shrink_plan *plan, varve_scenario *scenario,
                             shrink_result *result, varve_error *error);

#endif
