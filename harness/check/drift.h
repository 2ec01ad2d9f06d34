/* Holds a run to a golden record: makes the run's own, and says how the two differ. */
#ifndef HARNESS_DRIFT_H
#define HARNESS_DRIFT_H

#include "check/golden.h"
#include "check/jobs.h"

/* Runs to the end, and checks the invariants there. The record borrows the run's names. */
varve_status drift_record(varve_memory *memory, varve_run *run, job_pulse *pulse, golden *record,
                          varve_error *error);

/* False if the records agree. If not, writes lines that say how, and sets *frame to the first that
 * is wrong. With `cut_short`, `now` is allowed to end early. */
bool drift_report(FILE *report, const golden *old, const golden *now, bool cut_short,
                  int32_t *frame);

#endif
