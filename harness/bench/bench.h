/* What the parts of `varve bench` share. */
#ifndef HARNESS_BENCH_H
#define HARNESS_BENCH_H

#include "bench/target.h"
#include "command/command.h"
#include "output/junit.h"
#include "suite/suite.h"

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
    const suite_entry *entry; /* NULL if it was measured elsewhere */
    varve_scenario *scenario;
    int32_t frames;
    VARVE_LIST(bench_series) timers, counters;
    VARVE_LIST(bench_range) metrics;
    VARVE_LIST(bench_command) commands;
    double resident_mb, allocated_mb;
    uint64_t hash;
    double *frame_cpu;         /* each frame's least processor time over the repeats */
    double wall_ms, waited_ms; /* of all the timed frames; the second is with no thread running */
    size_t timed_runs;
} bench_subject;

typedef struct bench {
    const cli_args *args;
    varve_memory *memory;
    varve_options options;
    bench_target target;
    bool work_only;
    bool paced, strict;
    double soak_seconds;
    int64_t repeats;
    bool *budget_applied; /* by the target's budgets */
    VARVE_LIST(bench_subject) subjects;
    varve_value *results; /* the document that --out writes */
    VARVE_LIST(junit_case) verdicts;
    bool failed;
} bench;

/* ---- measure.c ------------------------------------------------------------------------------- */

/* Reads and checks a scenario, and lists what there is to measure. */
varve_status bench_prepare(bench *suite, bench_subject *subject, varve_error *error);
varve_status bench_measure(bench *suite, bench_subject *subject, varve_error *error);

/* Runs the scenario once and keeps nothing of it, but the mean time of a frame. */
varve_status bench_run_once(bench *suite, bench_subject *subject, double *mean_ms,
                            varve_error *error);

/* ---- soak.c ---------------------------------------------------------------------------------- */

/* Runs the scenario for the suite's seconds, and adds how its frames' time drifted to the results.
 */
varve_status bench_soak(bench *suite, bench_subject *subject, varve_error *error);
void bench_print_soak(const bench *suite, const bench_subject *subject);

/* ---- commit.c -------------------------------------------------------------------------------- */

/* The Git commit that the working folder is at. False if there is none. */
enum { BENCH_COMMIT_SIZE = 65 };
bool bench_find_commit(char commit[BENCH_COMMIT_SIZE]);

/* ---- stored.c -------------------------------------------------------------------------------- */

/* Makes the suite's subjects from its results, as if it had measured them. */
varve_status bench_adopt_results(bench *suite, const char *path, varve_error *error);

/* ---- results_file.c -------------------------------------------------------------------------- */

enum { BENCH_RESULTS_VERSION = 2 };

/* In memory, `benchmarks` has only the repetitions' rows, in milliseconds. A file has them in
 * nanoseconds, with aggregates. The caller destroys loaded results, even if they are refused. */
varve_status bench_load_results(const char *path, varve_value **results, varve_error *error);

/* Fills an empty object with what goes into a file. With `one_row`, each timer has a single row. */
varve_status bench_results_for_file(varve_memory *memory, const varve_value *results, bool one_row,
                                    varve_value *file, varve_error *error);

/* ---- results.c ------------------------------------------------------------------------------- */

/* Appends a row that starts with its scenario to one of the results' lists. */
varve_value *bench_add_row(bench *suite, const char *list, const bench_subject *subject);
void bench_add_repetition(bench *suite, const bench_subject *subject, size_t timer,
                          int64_t repetition, const double stats[TIME_STATS], double cpu_ms);
void bench_add_subject(bench *suite, const bench_subject *subject);

/* Notes a verdict for the exit status and for JUnit. With no subject, it is on the target. */
varve_status bench_add_verdict(bench *suite, const bench_subject *subject, const char *name,
                               junit_outcome outcome, const char *message, varve_error *error);

/* ---- print.c --------------------------------------------------------------------------------- */

void bench_print_subject(const bench *suite, const bench_subject *subject);

/* ---- hitches.c ------------------------------------------------------------------------------- */

/* Whether other programs took a good part of the time, and whether that shows even in the quickest
 * of each frame's runs. */
bool bench_was_busy(const bench_subject *subject);
bool bench_was_disturbed(const bench_subject *subject);

/* Prints the worst frames that stand out, and adds them to the results. */
void bench_report_hitches(bench *suite, const bench_subject *subject);

/* ---- budgets.c ------------------------------------------------------------------------------- */

/* Refuses a budget whose name no scenario and no subsystem has. */
varve_status bench_check_budgets(const bench *suite, varve_error *error);
varve_status bench_judge_budgets(bench *suite, const bench_subject *subject, varve_error *error);

/* Names each budget that applied to nothing, which fails it if the suite is strict. */
varve_status bench_judge_unused_budgets(bench *suite, varve_error *error);

/* ---- suggest.c, profile.c -------------------------------------------------------------------- */

varve_status bench_write_target(const bench *suite, const char *path, double headroom,
                                varve_error *error);
varve_status bench_write_profile(const bench *suite, const char *path, varve_error *error);

#endif
