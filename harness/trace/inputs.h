/* Records what a run starts from, which is all that it takes to run it again. */
#ifndef HARNESS_TRACE_INPUTS_H
#define HARNESS_TRACE_INPUTS_H

#include "trace/file.h"

#include <varve/scenario.h>

/* The root's attributes and groups, the scenario, its files and the world file. */
void trace_inputs_write(trace_file *file, varve_run *run, const varve_options *options);

#endif
