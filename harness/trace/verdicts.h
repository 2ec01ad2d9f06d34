/* Records how a run was judged. */
#ifndef HARNESS_TRACE_VERDICTS_H
#define HARNESS_TRACE_VERDICTS_H

#include "trace/file.h"

#include <varve/scenario.h>

typedef struct trace_verdict_row {
    int64_t frame;
    const char *subject, *test, *verdict;
    double found, min, max;
    int64_t line;
} trace_verdict_row;

typedef VARVE_LIST(trace_verdict_row) trace_verdicts;

/* A failure that no expectation stands for. */
void trace_verdicts_fail(trace_verdicts *verdicts, trace_file *file, int32_t frame,
                         const char *text);

/* Writes /verdicts, once: those failures, then each of the run's expectations as it stands. */
void trace_verdicts_write(trace_verdicts *verdicts, trace_file *file, const varve_run *run);

#endif
