/* Order statistics, which the odd wild measurement cannot move. */
#include "statistics/statistics.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void statistics_sort(double *values, size_t count) {
    if (count > 1) {
        qsort(values, count, sizeof *values, ascending);
    }
}

double statistics_percentile(const double *sorted, size_t count, size_t percent) {
    assert(count > 0 && percent <= 100);
    size_t rank = (count * percent + 99) / 100;
    return sorted[rank > 0 ? rank - 1 : 0];
}

void statistics_summarise(double *values, size_t count, double stats[TIME_STATS]) {
    static const size_t percent[TIME_STATS] = {[STAT_P50] = 50, 95, 99, 100};
    statistics_sort(values, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    stats[STAT_MEAN] = count ? sum / (double)count : 0;
    for (int stat = STAT_P50; stat < TIME_STATS; stat++) {
        stats[stat] = count ? statistics_percentile(values, count, percent[stat]) : 0;
    }
}

/* The distribution-free interval that inverts the sign test. Of n values in order, counted from 0,
 * it runs from number k to number n - 1 - k, for the largest k at which the binomial tail
 * P(B <= k) = 2^-n (C(n, 0) + ... + C(n, k)) is at most the risk. */
statistics_interval statistics_median(double *values, size_t count, double risk) {
    assert(risk > 0 && risk < 1);
    statistics_sort(values, count);
    statistics_interval interval = {-INFINITY, 0, INFINITY};
    if (count) {
        interval.median = (values[(count - 1) / 2] + values[count / 2]) / 2;
    }
    /* The median is below value k only if at most k of `count` fair coins came up heads. */
    double exactly = ldexp(1, -(int)count), at_most = exactly;
    for (size_t k = 0; 2 * k + 1 < count && at_most <= risk; k++) {
        interval.low = values[k];
        interval.high = values[count - 1 - k];
        exactly *= (double)(count - k) / (double)(k + 1);
        at_most += exactly;
    }
    return interval;
}

const char *const bench_stat_names[] = {"mean", "p50", "p95", "p99", "max", "total", NULL};
