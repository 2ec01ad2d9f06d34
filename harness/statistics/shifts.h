/* Finds where the level of a noisy series has shifted. */
#ifndef HARNESS_STATISTICS_SHIFTS_H
#define HARNESS_STATISTICS_SHIFTS_H

#include <varve/base.h>

typedef struct statistics_shift {
    size_t at;               /* the first value of the new level */
    double before, after;    /* the medians of the stretches on either side */
    size_t earliest, latest; /* where else `at` may be, for all that the noise lets one tell */
} statistics_shift;

/* Takes positive values, such as times. Fills `shifts`, which has room for `count`, in order.
 * Returns how many there are, or SIZE_MAX if memory has run out. */
size_t statistics_find_shifts(const double *values, size_t count, statistics_shift *shifts);

#endif
