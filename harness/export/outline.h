/* A run of any length, reduced to what a sparkline can show. */
#ifndef HARNESS_EXPORT_OUTLINE_H
#define HARNESS_EXPORT_OUTLINE_H

#include "trace/reader.h"

enum { EXPORT_MOST_SPANS = 360 };

/* Frames are cut into spans, and each keeps its extremes, so no spike is lost. What no finite value
 * reached is NaN. */
typedef struct export_outline {
    size_t frames, spans;
    double first, last, least, most;
    double low[EXPORT_MOST_SPANS], high[EXPORT_MOST_SPANS];
} export_outline;

varve_status export_outline_metric(trace_reader *reader, const char *name, size_t spans,
                                   export_outline *outline, varve_error *error);

/* When one type of event or of command happened: `high` has the count in each span. */
typedef struct export_tally {
    const char *name;
    bool is_command;
    size_t total;
    export_outline outline;
} export_tally;

typedef VARVE_LIST(export_tally) export_tallies;

/* The commands that ran, in the order of their first use, and then every type of event. */
varve_status export_tally_trace(varve_memory *memory, trace_reader *reader, size_t spans,
                                export_tallies *tallies, varve_error *error);

#endif
