/* What the commands that hunt for failures share. */
#ifndef HARNESS_CLI_FINDINGS_H
#define HARNESS_CLI_FINDINGS_H

#include "check/finding.h"
#include "cli/cli.h"
#include "suite/suite.h"

/* As cli_load, and checks the scenario without starting its world. Destroy it even on failure. */
varve_status cli_load_valid(const cli_args *args, const char *file, varve_scenario **scenario,
                            varve_error *error);

/* --timeout, which leaves *seconds alone if it was not given, and --jobs, which gives 0. */
varve_status cli_timeout(const cli_args *args, double *seconds, varve_error *error);
varve_status cli_jobs(const cli_args *args, uint32_t *width, varve_error *error);

/* Prints lines of text to stdout, indented to stand under a verdict. */
void cli_print_details(const char *text);
void cli_print_finding(const finding *found);

/* The scenarios that the operands stand for, guarded against the outputs. */
varve_status cli_find_suite(const cli_args *args, suite_files *found, varve_error *error);
void cli_print_passed_over(const suite_files *found);

int cli_finding_status(const finding *found);

#endif
