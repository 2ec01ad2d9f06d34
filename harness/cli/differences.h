/* The report that diff and replay share. */
#ifndef HARNESS_CLI_DIFFERENCES_H
#define HARNESS_CLI_DIFFERENCES_H

#include "cli/cli.h"

/* Compares two traces, prints the result as text or obeys --json, and returns the exit status.
 * `labels` stand for the two in the text. */
int cli_report_differences(const cli_args *args, const char *const paths[2],
                           const char *const labels[2]);

#endif
