/* What `run` prints when a run has ended. */
#ifndef HARNESS_SUMMARY_H
#define HARNESS_SUMMARY_H

#include <varve/scenario.h>

varve_status summary_print(varve_run *run, bool json, varve_error *error);

#endif
