/* Change points by circular binary segmentation, on ranks. A stretch is split if the greatest
 * standardised Wilcoxon rank sum of a window in it beats nearly all of its own shuffles: a
 * permutation test, which holds whatever the noise is like. The place is then the one that fits the
 * two medians best. */
#include "statistics/shifts.h"

#include "statistics/statistics.h"

#include <varve/maths.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The risk of a false split is (MOST_BEATEN + 1) / (SHUFFLES + 1), which is 2%. Pruning takes most
 * of those away. */
enum { SHUFFLES = 999, MOST_BEATEN = 19, LEAST_STRETCH = 2, LEAST_WINDOW = 8 };

/* A shift must also be at least this, in logarithms, and this many of the noise's deviations. */
static const double least_shift = 0.02, least_deviations = 1.75;

typedef struct series {
    double *logs, *ranks, *scratch;
    statistics_shift *shifts;
    size_t shift_count;
} series;

static double median_of(const series *s, size_t first, size_t end) {
    memcpy(s->scratch, s->logs + first, (end - first) * sizeof(double));
    return statistics_median(s->scratch, end - first, 0.5).median;
}

/* About their mean, with ties sharing a rank. */
static void rank(const double *values, size_t count, double *ranks) {
    for (size_t i = 0; i < count; i++) {
        int64_t balance = 0;
        for (size_t k = 0; k < count; k++) {
            balance += (values[i] > values[k]) - (values[i] < values[k]);
        }
        ranks[i] = (double)balance / 2;
    }
}

typedef struct window {
    size_t first, end;
    double score; /* S^2 / (k (n - k)), where S is the sum of its k ranks */
} window;

static void offer(window *best, size_t first, size_t end, double sum, size_t count) {
    double score = sum * sum / ((double)(end - first) * (double)(count - (end - first)));
    *best = score > best->score ? (window){first, end, score} : *best;
}

/* Tries every window that starts the stretch, and inner ones of lengths that grow by halves, which
 * find a regression that was mended later. That is n log n in all. */
static window best_window(const double *ranks, size_t count) {
    window best = {0};
    double sum = 0;
    for (size_t end = 1; end + LEAST_STRETCH <= count; end++) {
        sum += ranks[end - 1];
        if (end >= LEAST_STRETCH) {
            offer(&best, 0, end, sum, count);
        }
    }
    for (size_t length = LEAST_WINDOW; length + LEAST_STRETCH < count; length += length / 2) {
        sum = 0;
        for (size_t end = 1; end < count; end++) {
            sum += ranks[end - 1] - (end > length ? ranks[end - 1 - length] : 0);
            if (end > length) {
                offer(&best, end - length, end, sum, count);
            }
        }
    }
    return best;
}

/* Shuffles the ranks, by Fisher and Yates. */
static bool beats_its_shuffles(double *ranks, size_t count, double score) {
    size_t beaten = 0;
    for (uint64_t round = 0; round < SHUFFLES && beaten <= MOST_BEATEN; round++) {
        for (size_t i = count - 1; i > 0; i--) {
            size_t k = (size_t)(varve_random(varve_mix(round, count), i) % (i + 1));
            double kept = ranks[i];
            ranks[i] = ranks[k];
            ranks[k] = kept;
        }
        beaten += best_window(ranks, count).score >= score;
    }
    return beaten <= MOST_BEATEN;
}

/* Least absolute deviations, so that a wild value pulls no harder than a plain one. */
static size_t best_place(const series *s, size_t first, size_t end, double before, double after) {
    double cost = 0, least = INFINITY;
    size_t place = first + 1;
    for (size_t i = first; i + 1 < end; i++) {
        cost += fabs(s->logs[i] - before) - fabs(s->logs[i] - after);
        if (cost < least) {
            least = cost;
            place = i + 1;
        }
    }
    return place;
}

/* From the median difference between neighbours, which a few shifts do not move. For normal noise
 * that is 0.954 deviations. */
static double noise_of(const series *s, size_t first, size_t end) {
    for (size_t i = first + 1; i < end; i++) {
        s->scratch[i - first - 1] = fabs(s->logs[i] - s->logs[i - 1]);
    }
    return statistics_median(s->scratch, end - first - 1, 0.5).median / 0.954;
}

static void segment(series *s, size_t first, size_t end) {
    size_t count = end - first;
    rank(s->logs + first, count, s->ranks);
    window odd = best_window(s->ranks, count);
    if (odd.score == 0 || !beats_its_shuffles(s->ranks, count, odd.score)) {
        return;
    }
    /* The split is at the window's first edge; its other is found in what follows. */
    size_t at = first + (odd.first > 0 ? odd.first : odd.end),
           limit = odd.first > 0 ? first + odd.end : end;
    at = best_place(s, first, limit, median_of(s, first, at), median_of(s, at, limit));
    segment(s, first, at);
    s->shifts[s->shift_count++].at = at;
    segment(s, at, end);
}

/* Drops the least shift for as long as it is within the noise, and gives the rest their levels. */
static void prune(series *s, size_t count) {
    double bound =
        s->shift_count ? varve_max(least_shift, least_deviations * noise_of(s, 0, count)) : 0;
    while (s->shift_count > 0) {
        size_t weakest = 0;
        double least = INFINITY;
        for (size_t i = 0; i < s->shift_count; i++) {
            statistics_shift *shift = &s->shifts[i];
            double before = median_of(s, i > 0 ? shift[-1].at : 0, shift->at);
            double after = median_of(s, shift->at, i + 1 < s->shift_count ? shift[1].at : count);
            shift->before = exp(before);
            shift->after = exp(after);
            weakest = fabs(after - before) < least ? i : weakest;
            least = varve_min(least, fabs(after - before));
        }
        if (least > bound) {
            return;
        }
        memmove(s->shifts + weakest, s->shifts + weakest + 1,
                (--s->shift_count - weakest) * sizeof *s->shifts);
    }
}

/* A place was chosen while other shifts, or false ones, still bounded its stretches. */
static void settle_places(series *s, size_t count) {
    for (size_t i = 0; i < s->shift_count; i++) {
        statistics_shift *shift = &s->shifts[i];
        shift->at =
            best_place(s, i > 0 ? shift[-1].at : 0, i + 1 < s->shift_count ? shift[1].at : count,
                       log(shift->before), log(shift->after));
    }
}

size_t statistics_find_shifts(const double *values, size_t count, statistics_shift *shifts) {
    double *room = calloc(3 * count + 1, sizeof *room);
    if (room == NULL) {
        return SIZE_MAX;
    }
    series s = {room, room + count, room + 2 * count, shifts, 0};
    for (size_t i = 0; i < count; i++) {
        s.logs[i] = log(values[i]);
    }
    segment(&s, 0, count);
    prune(&s, count);
    settle_places(&s, count);
    prune(&s, count);
    free(room);
    return s.shift_count;
}
