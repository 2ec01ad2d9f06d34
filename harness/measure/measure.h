/* Measures scenarios, and makes the results, for `varve bench` and for varve_bench alike. */
#ifndef HARNESS_MEASURE_H
#define HARNESS_MEASURE_H

#include "statistics/statistics.h"

#include <varve/bench.h>

/* A timer or a counter, frame by frame from 0. A timer has each frame's minimum over the repeats:
 * the runs are identical, so whatever is above that was the machine's doing. */
typedef struct bench_series {
    const char *name;
    double *values;
    double stats[TIME_STATS]; /* from frame 1; for `setup`, of frame 0 */
    double total;             /* from frame 0 */
} bench_series;

typedef struct bench_range {
    const char *name;
    double min, max;
} bench_range;

typedef struct bench_command {
    int32_t frame;
    const char *name, *json;
} bench_command;

enum { BENCH_SETUP, BENCH_FRAME }; /* the first two timers */

/* One scenario, and once it has been measured what it cost. */
typedef struct bench_subject {
    const char *file;
    const char *name; /* with its last folders, if another scenario has the same own name */
    const char *own_name;
    const struct suite_entry *entry; /* NULL if it was measured elsewhere */
    varve_scenario *scenario;
    int32_t frames;
    VARVE_LIST(bench_series) timers, counters;
    VARVE_LIST(bench_range) metrics;
    VARVE_LIST(bench_command) commands;
    double resident_mb, allocated_mb;
    uint64_t hash;
    uint64_t looks;            /* the script's work, up to the last frame that was noted */
    double *frame_cpu;         /* each frame's least processor time over the repeats */
    double wall_ms, waited_ms; /* of all the timed frames; the second is with no thread running */
    size_t timed_runs;
} bench_subject;

typedef struct measure_plan {
    varve_memory *memory;
    varve_options options; /* with no clock, only work is counted */
    varve_bench_options bench;
    int32_t frames; /* in place of the scenarios' own, unless it is negative */
    /* Optional. Whether a metric is wanted even among very many. It gets the `user` of `bench`. */
    bool (*wants_metric)(void *user, const char *name);
    varve_value *results;
} measure_plan;

/* ---- measure.c ------------------------------------------------------------------------------- */

/* Checks the subject's scenario, and lists what there is to measure. */
varve_status measure_prepare(const measure_plan *plan, bench_subject *subject, varve_error *error);

/* Runs it, and adds all its rows to the results. */
varve_status measure_subject(const measure_plan *plan, bench_subject *subject, varve_error *error);

/* Replaces the kernel and the count of threads with those that a world would choose. Notes them in
 * `results`, unless that is NULL. */
varve_status measure_settle_options(varve_options *options, varve_value *results,
                                    varve_error *error);

/* ---- results.c ------------------------------------------------------------------------------- */

/* With empty lists, and what of the context needs no operating system. */
varve_value *measure_create_results(void);

/* Appends a row that starts with its scenario to one of the results' lists. */
varve_value *measure_add_row(varve_value *results, const char *list, const bench_subject *subject);
void measure_add_repetition(const measure_plan *plan, const bench_subject *subject, size_t timer,
                            int64_t repetition, const double stats[TIME_STATS], double cpu_ms);
void measure_add_summary(const measure_plan *plan, const bench_subject *subject);

/* ---- results_file.c -------------------------------------------------------------------------- */

enum { BENCH_RESULTS_VERSION = 2 };

/* In memory, `benchmarks` has only the repetitions' rows, in milliseconds. A file has them in
 * nanoseconds, with aggregates. The caller destroys loaded results, even if they are refused. */
varve_status bench_load_results(const char *path, varve_value **results, varve_error *error);

/* Fills an empty object with what goes into a file. With `one_row`, each timer has a single row. */
varve_status bench_results_for_file(varve_memory *memory, const varve_value *results, bool one_row,
                                    varve_value *file, varve_error *error);

/* ---- hitches.c ------------------------------------------------------------------------------- */

/* Whether other programs took a good part of the time, and whether that shows even in the quickest
 * of each frame's runs. */
bool bench_was_busy(const bench_subject *subject);
bool bench_was_disturbed(const bench_subject *subject);

/* The time in which no thread ran, less the waits that came back in every run. */
double bench_lost_ms(const bench_subject *subject);

/* Adds the worst frames that stand out to the results. */
void measure_add_hitches(const measure_plan *plan, const bench_subject *subject);

#endif
