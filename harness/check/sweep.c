/* Shares seeds among shards, sums up results, and joins shards again. */
#include "check/sweep.h"

#include "no_memory.h"
#include "statistics/statistics.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *const sweep_stat_names[SWEEP_STATS] = {"min", "p5",   "median", "p95",
                                                   "max", "mean", "stddev"};

size_t sweep_share(const sweep_results *results) {
    size_t seeds = (size_t)(results->last_seed - results->first_seed) + 1;
    return (seeds + (size_t)(results->shards - results->shard)) / (size_t)results->shards;
}

uint64_t sweep_seed(const sweep_results *results, size_t index) {
    return results->first_seed + (uint64_t)(results->shard - 1) + index * (uint64_t)results->shards;
}

size_t sweep_failures(const sweep_results *results) {
    size_t failures = 0;
    for (size_t i = 0; i < results->runs.count; i++) {
        failures += results->runs.items[i].failure != FINDING_NONE;
    }
    return failures;
}

const char *sweep_parse_seed(const char *text, uint64_t *seed) {
    if (!text || *text < '0' || *text > '9') {
        return NULL;
    }
    char *end = NULL;
    errno = 0;
    *seed = strtoull(text, &end, 10);
    return errno == 0 ? end : NULL;
}

bool sweep_spread(const sweep_results *results, size_t metric, double stats[SWEEP_STATS]) {
    double *values = malloc((results->runs.count + 1) * sizeof *values);
    size_t count = 0;
    for (size_t i = 0; values && i < results->runs.count; i++) {
        const double *row = results->runs.items[i].values;
        if (row && isfinite(row[metric])) {
            values[count++] = row[metric] + 0.0;
        }
    }
    if (count > 0) {
        statistics_sort(values, count);
        /* The two-pass variance, over n - 1 (Bessel's correction). The mean is summed about the
         * least value, so a metric that never varies has exactly no spread. */
        double excess = 0, squares = 0;
        for (size_t i = 0; i < count; i++) {
            excess += values[i] - values[0];
        }
        double mean = values[0] + excess / (double)count;
        for (size_t i = 0; i < count; i++) {
            squares += (values[i] - mean) * (values[i] - mean);
        }
        static const size_t percents[] = {0, 5, 50, 95, 100};
        for (size_t i = 0; i < VARVE_COUNT(percents); i++) {
            stats[i] = statistics_percentile(values, count, percents[i]);
        }
        stats[SWEEP_STATS - 2] = mean;
        stats[SWEEP_STATS - 1] = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
    }
    free(values);
    return count > 0;
}

static bool same_metrics(const sweep_results *a, const sweep_results *b) {
    bool same = a->metrics.count == b->metrics.count;
    for (size_t i = 0; same && i < a->metrics.count; i++) {
        same = strcmp(a->metrics.items[i], b->metrics.items[i]) == 0;
    }
    return same;
}

/* What shows that two shards are not of one sweep, or NULL. */
static const char *disagreement(const sweep_results *a, const sweep_results *b) {
    if (a->frames != b->frames) {
        return "frames";
    }
    if (a->scenario != b->scenario || strcmp(a->name, b->name) != 0) {
        return "scenarios or behaviour versions";
    }
    if (a->first_seed != b->first_seed || a->last_seed != b->last_seed) {
        return "seeds";
    }
    if (a->chaos != b->chaos || a->verify != b->verify) {
        return "--chaos, --commands or --verify";
    }
    if (a->shards != b->shards) {
        return "numbers of shards";
    }
    return same_metrics(a, b) ? NULL : "metrics";
}

/* Sets holders[k] to one more than the index of shard k + 1. */
static varve_status account_for(const sweep_results *shards, char *const *files, size_t count,
                                size_t *holders, varve_error *error) {
    int32_t all = shards[0].shards;
    for (size_t i = 0; i < count; i++) {
        const char *what = disagreement(&shards[0], &shards[i]);
        if (what) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "%s and %s are not of one sweep: their %s differ", files[0],
                                   files[i], what);
        }
        size_t *holder = &holders[shards[i].shard - 1];
        if (*holder) {
            return varve_error_set(error, VARVE_BAD_INPUT, "shard %d/%d is repeated: in %s and %s",
                                   shards[i].shard, all, files[*holder - 1], files[i]);
        }
        *holder = i + 1;
    }
    for (int32_t k = 0; k < all; k++) {
        if (!holders[k]) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "shard %d/%d is missing: only %zu of the %d were given", k + 1,
                                   all, count, all);
        }
    }
    return VARVE_OK;
}

varve_status sweep_merge(varve_memory *memory, const sweep_results *shards, char *const *files,
                         size_t count, sweep_results *whole, varve_error *error) {
    size_t *holders = varve_alloc(memory, (size_t)shards[0].shards, sizeof *holders);
    *whole = shards[0];
    whole->shard = whole->shards = 1;
    memset(&whole->runs, 0, sizeof whole->runs);
    if (!holders || !VARVE_RESIZE(memory, &whole->runs, sweep_share(whole))) {
        return no_memory(error);
    }
    VARVE_TRY(account_for(shards, files, count, holders, error));
    for (size_t i = 0; i < whole->runs.count; i++) {
        whole->runs.items[i] = shards[holders[i % count] - 1].runs.items[i / count];
    }
    return VARVE_OK;
}
