/* Percentiles, and the interval of a sign test. */
#ifndef HARNESS_STATISTICS_H
#define HARNESS_STATISTICS_H

#include "bench/target.h"

void statistics_sort(double *values, size_t count);

/* The mean and the nearest-rank percentiles, by bench_stat; all 0 if there are no values. Sorts
 * the values. */
void statistics_summarise(double *values, size_t count, double stats[TIME_STATS]);

typedef struct statistics_interval {
    double low, median, high;
} statistics_interval;

/* The median of independent values, and bounds that the true one lies beyond, on either side, with
 * a chance of at most `risk`. With too few values the bounds are infinite. Sorts the values. */
statistics_interval statistics_median(double *values, size_t count, double risk);

#endif
