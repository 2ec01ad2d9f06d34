/* Records what has one number a frame: the hashes, the metrics and the counters. */
#ifndef HARNESS_TRACE_SERIES_H
#define HARNESS_TRACE_SERIES_H

#include "trace/file.h"

#include <varve/scenario.h>

typedef struct trace_line {
    char *path;
    hid_t type;
    varve_catalogue catalogue; /* with `index`, what it records, unless that is a hash */
    size_t index;
    size_t written; /* the frame of the first value that waits */
    VARVE_LIST(uint64_t) waiting;
} trace_line;

typedef struct trace_series {
    trace_file *file;
    varve_world *world;
    const varve_run *run; /* NULL unless its counters are recorded */
    uint64_t looks;       /* the script's work so far */
    size_t planned;       /* frames, frame 0 included */
    size_t frames;
    uint64_t *hashes; /* the world's, then each subsystem's */
    size_t hash_count, metric_count;
    VARVE_LIST(trace_line) lines; /* the hashes, then the rest */
} trace_series;

void trace_series_open(trace_series *series, trace_file *file, varve_world *world, size_t planned);
void trace_series_add_counters(trace_series *series, const varve_run *run);
void trace_series_frame(trace_series *series);
void trace_series_flush(trace_series *series);

#endif
