/* `bench --against`: this build beside another, or beside results from earlier. */
#ifndef HARNESS_COMPARE_H
#define HARNESS_COMPARE_H

#include "bench/bench.h"
#include "platform/files.h"
#include "statistics/statistics.h"

typedef struct baseline {
    const char *path;
    varve_value *results; /* NULL if it is a program; the caller destroys it */
    char own_program[OS_PATH_SIZE];
    double tolerance; /* as a fraction */
} baseline;

/* ---- compare.c ------------------------------------------------------------------------------- */

/* Refuses stored results whose times are another machine's, unless only work is to be compared. */
varve_status compare_open(const bench *suite, baseline *other, varve_error *error);
varve_status compare_subject(bench *suite, const bench_subject *subject, const baseline *other,
                             varve_error *error);

/* The next row of a results list, after `row` or from the start, that is of a scenario and, if
 * `key` is not NULL, has that name there. */
const varve_value *compare_next_row(const varve_value *results, const char *list,
                                    const varve_value *row, const bench_subject *subject,
                                    const char *key, const char *name);

/* Whether a timer takes enough of the time to be worth a verdict. */
bool compare_matters(const bench_subject *subject, size_t timer);

/* `change` is of the logarithm of this build's time over the other's. */
bool compare_is_settled(statistics_interval change, double tolerance);

/* ---- paired.c -------------------------------------------------------------------------------- */

/* Runs both programs in turns. Fills a change for each timer that matters and that both have,
 * leaves the rest NaN, and gives the results of one of the other's runs. */
varve_status paired_measure(const bench *suite, const bench_subject *subject, const baseline *other,
                            statistics_interval *changes, varve_value **results,
                            varve_error *error);

#endif
