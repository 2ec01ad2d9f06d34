/* Makes the run that a trace records again, from the trace alone. */
#ifndef HARNESS_RERUN_H
#define HARNESS_RERUN_H

#include "trace/reader.h"

#include <varve/scenario.h>

typedef struct rerun {
    varve_options options; /* with the trace's world file */
    varve_scenario *scenario;
    varve_run *run; /* not yet stepped */
    char store[4200];
} rerun;

/* `self` must not move, and must be closed even on failure. Closing takes one that is all zeros. */
varve_status rerun_open(rerun *self, trace_reader *trace, const varve_options *options,
                        varve_error *error);
void rerun_close(rerun *self);

/* Computes the next frame, and tells whether its hash is the trace's. */
varve_status rerun_step(rerun *self, trace_reader *trace, bool *same, varve_error *error);

/* Makes an empty file in the folder for temporary ones. The caller removes it. */
varve_status rerun_temporary_file(char *path, size_t capacity, varve_error *error);

#endif
