/* What the parts of `varve bench` share. */
#ifndef HARNESS_BENCH_H
#define HARNESS_BENCH_H

#include "bench/target.h"
#include "command/command.h"
#include "measure/measure.h"
#include "output/junit.h"
#include "suite/suite.h"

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

/* ---- subject.c ------------------------------------------------------------------------------- */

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

/* ---- verdicts.c ------------------------------------------------------------------------------ */

static inline varve_value *bench_add_row(bench *suite, const char *list,
                                         const bench_subject *subject) {
    return measure_add_row(suite->results, list, subject);
}

/* Notes a verdict for the exit status and for JUnit. With no subject, it is on the target. */
varve_status bench_add_verdict(bench *suite, const bench_subject *subject, const char *name,
                               junit_outcome outcome, const char *message, varve_error *error);

/* ---- print.c --------------------------------------------------------------------------------- */

void bench_print_subject(const bench *suite, const bench_subject *subject);
void bench_print_hitches(const bench *suite, const bench_subject *subject);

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
