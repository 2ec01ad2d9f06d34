/* The HTML report: one file, with the verdicts as plain markup and the rest drawn by its script. */
#ifndef HARNESS_REPORT_H
#define HARNESS_REPORT_H

#include "export/export.h"
#include "history/history.h"

#include <varve/varve.h>

/* A trace, or else the results of `bench`. */
typedef struct report_input {
    const char *path;
    trace_reader *trace;
    varve_value *results;
} report_input;

typedef struct report_job {
    varve_memory *memory;
    VARVE_LIST(report_input) inputs;
    history past; /* of the folders among the operands; it has no runs if there are none */
    export_filter filter;
    export_lens lens;
    size_t most_states;           /* of each trace */
    const varve_options *options; /* for simulating again, to find where two runs part */
} report_job;

varve_status report_write(const report_job *job, FILE *html, varve_error *error);

#endif
