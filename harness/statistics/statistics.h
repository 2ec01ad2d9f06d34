/* Percentiles, and the interval of a sign test. */
#ifndef HARNESS_STATISTICS_H
#define HARNESS_STATISTICS_H

#include <varve/base.h>

typedef enum statistic { STAT_MEAN, STAT_P50, STAT_P95, STAT_P99, STAT_MAX, STAT_TOTAL } statistic;
enum { TIME_STATS = STAT_TOTAL };

/* By statistic, ending in NULL. */
extern const char *const bench_stat_names[];

void statistics_sort(double *values, size_t count);

/* The nearest-rank percentile of n values in order, of which there is at least one: number
 * ceil(n p / 100), or the first if that is 0. */
double statistics_percentile(const double *sorted, size_t count, size_t percent);

/* The mean and the percentiles, by statistic; all 0 if there are no values. Sorts the values. */
void statistics_summarise(double *values, size_t count, double stats[TIME_STATS]);

typedef struct statistics_interval {
    double low, median, high;
} statistics_interval;

/* The median of independent values, and bounds that the true one lies beyond, on either side, with
 * a chance of at most `risk`. With too few values the bounds are infinite. Sorts the values. */
statistics_interval statistics_median(double *values, size_t count, double risk);

#endif
