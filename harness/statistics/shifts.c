/* Change points by circular binary segmentation, on ranks. A stretch is split if the greatest
 * standardised Wilcoxon rank sum of a window in it beats nearly all of its own shuffles: a
 * permutation test, which holds whatever the noise is like. The place is then the likeliest one,
 * given that a benchmark is now and then far slower than its level and hardly ever far faster. */
#include "statistics/shifts.h"

#include "statistics/statistics.h"

#include <varve/maths.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The risk of a false split is (MOST_BEATEN + 1) / (SHUFFLES + 1), which is 1.5%. Pruning takes
 * most of those away. */
enum { SHUFFLES = 999, MOST_BEATEN = 14, LEAST_STRETCH = 2, LEAST_WINDOW = 8 };

/* A shift must also be at least this, in logarithms, and this many of the noise's deviations. */
static const double least_shift = 0.02, least_deviations = 1.75;

/* Times are rounded, so most of a quiet series may be equal. */
static const double least_noise = 0.001;

/* A place is named as possible if it is at least this likely beside the best. */
static const double least_odds = 1.0 / 20;

typedef struct series {
    double *logs, *ranks, *scratch;
    double *despiked; /* the logarithms as the test takes them */
    double noise;     /* the standard deviation of the logarithms about their level */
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

/* The logarithm of a residual's density: normal noise, with one result in twenty slowed and one in
 * five hundred quickened, by exponential amounts whose means are 20% and 10%. */
static double log_density(double residual, double noise) {
    double z = residual / noise;
    double plain = log(0.948 / (noise * sqrt(2 * VARVE_PI))) - z * z / 2;
    double wild =
        residual > 0 ? log(0.05 / 0.2) - residual / 0.2 : log(0.002 / 0.1) + residual / 0.1;
    return varve_max(plain, wild) + log1p(exp(-fabs(plain - wild)));
}

/* Maximum likelihood, for a step between two levels. Sets the shift's three places. */
static void place_shift(const series *s, size_t first, size_t end, double before, double after,
                        statistics_shift *shift) {
    double *likelihood = s->scratch, sum = 0;
    shift->at = first + 1;
    for (size_t i = first + 1; i < end; i++) {
        double value = s->logs[i - 1];
        sum += log_density(value - before, s->noise) - log_density(value - after, s->noise);
        likelihood[i] = sum;
        shift->at = sum > likelihood[shift->at] ? i : shift->at;
    }
    shift->earliest = shift->latest = shift->at;
    for (size_t i = first + 1; i < end; i++) {
        if (likelihood[i] >= likelihood[shift->at] + log(least_odds)) {
            shift->earliest = i < shift->earliest ? i : shift->earliest;
            shift->latest = i > shift->latest ? i : shift->latest;
        }
    }
}

/* From the median difference between neighbours, which a few shifts do not move. For normal noise
 * that is 0.954 deviations. */
static double noise_of(const series *s, size_t count) {
    for (size_t i = 1; i < count; i++) {
        s->scratch[i - 1] = fabs(s->logs[i] - s->logs[i - 1]);
    }
    return statistics_median(s->scratch, count > 0 ? count - 1 : 0, 0.5).median / 0.954;
}

/* A few lone slow results would outrank a short slow stretch, and hide it. They take the level of
 * their neighbours. */
static void despike(series *s, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool inner = i > 0 && i + 1 < count;
        double left = s->logs[inner ? i - 1 : i], right = s->logs[inner ? i + 1 : i];
        bool lone = s->logs[i] > varve_max(left, right) + 3 * s->noise;
        s->despiked[i] = lone ? (left + right) / 2 : s->logs[i];
    }
}

static void segment(series *s, size_t first, size_t end) {
    size_t count = end - first;
    rank(s->despiked + first, count, s->ranks);
    window odd = best_window(s->ranks, count);
    if (odd.score == 0 || !beats_its_shuffles(s->ranks, count, odd.score)) {
        return;
    }
    /* The split is at the window's first edge; its other is found in what follows. */
    size_t at = first + (odd.first > 0 ? odd.first : odd.end),
           limit = odd.first > 0 ? first + odd.end : end;
    statistics_shift shift = {0};
    place_shift(s, first, limit, median_of(s, first, at), median_of(s, at, limit), &shift);
    segment(s, first, shift.at);
    s->shifts[s->shift_count++] = shift;
    segment(s, shift.at, end);
}

/* Drops the least shift for as long as it is within the noise, and gives the rest their levels. */
static void prune(series *s, size_t count) {
    double bound = varve_max(least_shift, least_deviations * s->noise);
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
        place_shift(s, i > 0 ? shift[-1].at : 0, i + 1 < s->shift_count ? shift[1].at : count,
                    log(shift->before), log(shift->after), shift);
    }
}

size_t statistics_find_shifts(const double *values, size_t count, statistics_shift *shifts) {
    double *room = calloc(4 * count + 1, sizeof *room);
    if (room == NULL) {
        return SIZE_MAX;
    }
    series s = {.logs = room,
                .ranks = room + count,
                .scratch = room + 2 * count,
                .despiked = room + 3 * count,
                .shifts = shifts};
    for (size_t i = 0; i < count; i++) {
        s.logs[i] = log(values[i]);
    }
    s.noise = varve_max(noise_of(&s, count), least_noise);
    despike(&s, count);
    segment(&s, 0, count);
    prune(&s, count);
    settle_places(&s, count);
    prune(&s, count);
    free(room);
    return s.shift_count;
}
