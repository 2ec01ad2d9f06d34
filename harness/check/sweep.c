/* Lays out a sweep's runs, shares them among shards, sums up results, and joins shards again. */
#include "check/sweep.h"

#include "no_memory.h"
#include "statistics/statistics.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *const sweep_stat_names[SWEEP_STATS] = {"min", "p5",   "median", "p95",
                                                   "max", "mean", "stddev"};

/* ---- The grid that --vary asks for, whose last key changes fastest ----------------------------
 */

size_t sweep_cell_count(const sweep_results *results) {
    size_t cells = 1;
    for (size_t i = 0; i < results->axes.count; i++) {
        cells *= results->axes.items[i].values.count;
    }
    return cells;
}

bool sweep_is_within_limit(const sweep_results *results) {
    double runs = (double)(results->last_seed - results->first_seed) + 1;
    for (size_t i = 0; i < results->axes.count; i++) {
        runs *= (double)results->axes.items[i].values.count;
    }
    return runs >= 1 && runs <= SWEEP_MAX_SEEDS;
}

const char *sweep_value(const sweep_results *results, size_t cell, size_t axis) {
    for (size_t later = axis + 1; later < results->axes.count; later++) {
        cell /= results->axes.items[later].values.count;
    }
    const sweep_axis *own = &results->axes.items[axis];
    return own->values.items[cell % own->values.count];
}

bool sweep_value_number(const char *value, double *number) {
    char *end = NULL;
    *number = strtod(value, &end);
    return end != value && *end == '\0' && value[strspn(value, "0123456789+-.eE")] == '\0' &&
           isfinite(*number);
}

sweep_results sweep_cell_from(const sweep_results *results, size_t first) {
    sweep_results part = *results;
    part.runs.items += first;
    part.runs.count = 1;
    while (first + part.runs.count < results->runs.count &&
           part.runs.items[part.runs.count].cell == part.runs.items->cell) {
        part.runs.count++;
    }
    return part;
}

/* The comma or the end after a value. One inside brackets or quotes is the value's own. */
static char *end_of_value(char *text) {
    bool quoted = false;
    for (int depth = 0; *text != '\0' && (*text != ',' || depth > 0 || quoted); text++) {
        if (quoted && *text == '\\' && text[1] != '\0') {
            text++;
        } else if (*text == '"') {
            quoted = !quoted;
        } else if (!quoted) {
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        }
    }
    return text;
}

varve_status sweep_add_axis(varve_memory *memory, sweep_results *results, const char *text,
                            varve_error *error) {
    char *key = varve_alloc_text(memory, text);
    if (key == NULL) {
        return no_memory(error);
    }
    char *end = key + strcspn(key, "=");
    sweep_axis axis = {.key = key};
    bool sound = *end == '=';
    for (bool more = sound; more;) {
        *end = '\0';
        char *value = end + 1;
        end = end_of_value(value);
        more = *end == ',';
        sound = sound && end > value;
        if (!VARVE_PUSH(memory, &axis.values, value)) {
            return no_memory(error);
        }
    }
    if (!sound || strchr(key, '.') == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--vary takes ID.KEY=A,B,C, as in lamp.rate=5,20, not \"%s\"", text);
    }
    if (strcmp(key, "world.seed") == 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--seeds varies the seed, and not --vary");
    }
    for (size_t i = 0; i < results->axes.count; i++) {
        if (strcmp(results->axes.items[i].key, key) == 0) {
            return varve_error_set(error, VARVE_BAD_INPUT, "--vary names %s twice", key);
        }
    }
    return VARVE_PUSH(memory, &results->axes, axis) ? VARVE_OK : no_memory(error);
}

varve_status sweep_set_cell(varve_memory *memory, const sweep_results *results, size_t cell,
                            varve_scenario *scenario, varve_error *error) {
    for (size_t i = 0; i < results->axes.count; i++) {
        const char *key = results->axes.items[i].key, *value = sweep_value(results, cell, i);
        size_t size = strlen(key) + strlen(value) + 2;
        char *assignment = varve_alloc(memory, size, 1);
        if (assignment == NULL) {
            return no_memory(error);
        }
        snprintf(assignment, size, "%s=%s", key, value);
        varve_status status = varve_scenario_set(scenario, assignment, error);
        varve_free(assignment);
        VARVE_TRY(status);
    }
    return VARVE_OK;
}

/* ---- Runs and shards ------------------------------------------------------------------------- */

static size_t seed_count(const sweep_results *results) {
    return (size_t)(results->last_seed - results->first_seed) + 1;
}

size_t sweep_share(const sweep_results *results) {
    size_t runs = seed_count(results) * sweep_cell_count(results);
    return (runs + (size_t)(results->shards - results->shard)) / (size_t)results->shards;
}

sweep_run sweep_run_at(const sweep_results *results, size_t index) {
    size_t number = (size_t)(results->shard - 1) + index * (size_t)results->shards;
    return (sweep_run){.seed = results->first_seed + number % seed_count(results),
                       .cell = number / seed_count(results)};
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

static bool same_axes(const sweep_results *a, const sweep_results *b) {
    bool same = a->axes.count == b->axes.count;
    for (size_t i = 0; same && i < a->axes.count; i++) {
        const sweep_axis *first = &a->axes.items[i], *second = &b->axes.items[i];
        same = strcmp(first->key, second->key) == 0 && first->values.count == second->values.count;
        for (size_t j = 0; same && j < first->values.count; j++) {
            same = strcmp(first->values.items[j], second->values.items[j]) == 0;
        }
    }
    return same;
}

/* What shows that two shards are not of one sweep, or NULL. */
static const char *disagreement(const sweep_results *a, const sweep_results *b) {
    if (!same_axes(a, b)) {
        return "--vary flags";
    }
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
