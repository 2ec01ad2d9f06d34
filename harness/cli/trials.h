/* What sweep, merge and shrink share: they edit scenarios, run them under watch, and save them. */
#ifndef HARNESS_CLI_TRIALS_H
#define HARNESS_CLI_TRIALS_H

#include "check/sweep.h"
#include "check/trial.h"
#include "cli/findings.h"

/* clang-format off */
#define CLI_TRIAL_OPTIONS                                                                          \
    {"timeout", "SECONDS", "Call it a hang when one frame takes this long (default: 60)"},         \
    {"memory", "MB", "Call it a failure when a run needs more than this (default: 8192)"}
/* clang-format on */

/* Reads those flags and loads the first operand, with every override, --frames too, written into
 * its document. Destroy the scenario even on failure. */
varve_status cli_load_for_trials(const cli_args *args, varve_scenario **scenario, trial_plan *trial,
                                 double *timeout, varve_error *error);

/* Saves a document made from `scenario`, after rewriting the names of its files to suit `path`. */
varve_status cli_save_scenario(const varve_scenario *scenario, varve_value *document,
                               const char *path, varve_error *error);

/* Prints the failures and the spread of the metrics, or obeys --json; obeys --out; and returns the
 * exit status. `folder`, which may be NULL, is where the failures' scenarios are. */
int cli_report_sweep(const cli_args *args, const sweep_results *results, const char *folder);

#endif
