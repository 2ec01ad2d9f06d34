/* Results as Google Benchmark's tools want them. Its compare.py prints whole units, so times go out
 * in nanoseconds; and with -a it reads only the aggregate rows. */
#include "measure/measure.h"
#include "no_memory.h"
#include "text/text.h"

#include <stdio.h>
#include <string.h>

static const char *const time_keys[] = {"real_time", "cpu_time", "p50", "p95", "p99", "max"};

/* ---- Reading --------------------------------------------------------------------------------- */

/* How many of a unit make a millisecond; 0 for an unknown one. */
static double per_millisecond(const char *unit) {
    return strcmp(unit, "ns") == 0               ? 1e6
           : strcmp(unit, "us") == 0             ? 1e3
           : strcmp(unit, "s") == 0              ? 1e-3
           : !unit[0] || strcmp(unit, "ms") == 0 ? 1
                                                 : 0;
}

static bool to_milliseconds(varve_value *rows) {
    for (varve_value *row = varve_value_first(rows), *next; row; row = next) {
        next = varve_value_next(row);
        double scale = per_millisecond(text_at(row, "time_unit"));
        if (scale == 0) {
            return false;
        }
        if (strcmp(text_at(row, "run_type"), "aggregate") == 0) {
            varve_value_remove(row);
        } else if (scale != 1) {
            for (size_t i = 0; i < VARVE_COUNT(time_keys); i++) {
                if (varve_value_find(row, time_keys[i])) {
                    varve_set_number(row, time_keys[i], number_at(row, time_keys[i]) / scale);
                }
            }
            varve_set_text(row, "time_unit", "ms");
        }
    }
    return true;
}

varve_status bench_load_results(const char *path, varve_value **results, varve_error *error) {
    VARVE_TRY(varve_json_load(path, results, error));
    varve_value *rows = varve_value_find(*results, "benchmarks");
    const char *fault = NULL;
    if (number_at(*results, "context.format_version") > BENCH_RESULTS_VERSION) {
        fault = "these results were written by a later version of Varve";
    } else if (varve_value_kind(rows) != VARVE_SEQUENCE ||
               (varve_value_count(rows) && !varve_value_find(rows, "[0].scenario"))) {
        fault = "these are not results from varve bench --out";
    } else if (!to_milliseconds(rows)) {
        fault = "a row's time_unit is none of ns, us, ms and s";
    }
    return fault
               ? text_blame_file(error, varve_error_set(error, VARVE_BAD_INPUT, "%s", fault), path)
               : VARVE_OK;
}

/* ---- Writing --------------------------------------------------------------------------------- */

static varve_value *add_row(varve_value *rows, const varve_value *like) {
    varve_value *row = varve_value_append(rows, NULL);
    varve_set_copy(row, "", like);
    for (size_t i = 0; i < VARVE_COUNT(time_keys); i++) {
        varve_set_number(row, time_keys[i], rint(number_at(like, time_keys[i]) * 1e6));
    }
    varve_set_text(row, "time_unit", "ns");
    return row;
}

/* The mean, the median and the sample standard deviation of one key. */
static void aggregate(const varve_value *const *group, size_t count, const char *key,
                      double *scratch, double results[3]) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += scratch[i] = number_at(group[i], key) * 1e6;
    }
    results[0] = sum / (double)count;
    for (size_t i = 0; i < count; i++) {
        squares += (scratch[i] - results[0]) * (scratch[i] - results[0]);
    }
    results[1] = statistics_median(scratch, count, 0.5).median;
    results[2] = sqrt(squares / (double)(count - 1));
}

static void add_aggregates(varve_value *rows, const varve_value *const *group, size_t count,
                           double *scratch) {
    static const char *const names[] = {"mean", "median", "stddev"};
    varve_value *added[VARVE_COUNT(names)];
    for (size_t k = 0; k < VARVE_COUNT(names); k++) {
        char name[1100];
        snprintf(name, sizeof name, "%s_%s", text_at(group[0], "name"), names[k]);
        added[k] = add_row(rows, group[0]);
        varve_value_remove(varve_value_find(added[k], "repetition_index"));
        varve_set_text(added[k], "name", name);
        varve_set_text(added[k], "run_type", "aggregate");
        varve_set_text(added[k], "aggregate_name", names[k]);
        varve_set_text(added[k], "aggregate_unit", "time");
        varve_set_number(added[k], "iterations", (double)count);
    }
    for (size_t i = 0; i < VARVE_COUNT(time_keys); i++) {
        double results[VARVE_COUNT(names)];
        aggregate(group, count, time_keys[i], scratch, results);
        for (size_t k = 0; k < VARVE_COUNT(names); k++) {
            varve_set_number(added[k], time_keys[i], rint(results[k]));
        }
    }
}

static void add_quickest(varve_value *rows, const varve_value *const *group, size_t count) {
    const varve_value *best = group[0];
    for (size_t i = 1; i < count; i++) {
        best = number_at(group[i], "real_time") < number_at(best, "real_time") ? group[i] : best;
    }
    varve_value *row = add_row(rows, best);
    varve_set_number(row, "repetitions", 1);
    varve_set_number(row, "repetition_index", 0);
}

/* `all` holds one scenario's rows, which come a repetition at a time. They go out a timer at a
 * time, and `group` and `scratch` have room for as many. */
static void add_scenario(varve_value *rows, const varve_value **all, size_t count, bool one_row,
                         const varve_value **group, double *scratch) {
    for (size_t first = 0; first < count; first++) {
        if (all[first] == NULL) {
            continue;
        }
        const char *timer = text_at(all[first], "timer");
        size_t size = 0;
        for (size_t i = first; i < count; i++) {
            if (all[i] && strcmp(text_at(all[i], "timer"), timer) == 0) {
                group[size++] = all[i];
                all[i] = NULL;
            }
        }
        for (size_t i = 0; i < size && !one_row; i++) {
            add_row(rows, group[i]);
        }
        if (one_row) {
            add_quickest(rows, group, size);
        } else if (size > 1) {
            add_aggregates(rows, group, size, scratch);
        }
    }
}

varve_status bench_results_for_file(varve_memory *memory, const varve_value *results, bool one_row,
                                    varve_value *file, varve_error *error) {
    const varve_value *measured = varve_value_find(results, "benchmarks");
    size_t most = varve_value_count(measured) + 1, count = 0;
    const varve_value **all = varve_alloc(memory, 2 * most, sizeof(varve_value *));
    double *scratch = varve_alloc(memory, most, sizeof *scratch);
    if (!all || !scratch) {
        return no_memory(error);
    }
    varve_set_copy(file, "", results);
    varve_set_number(file, "context.format_version", BENCH_RESULTS_VERSION);
    varve_value *rows = varve_value_find(file, "benchmarks");
    while (varve_value_first(rows)) {
        varve_value_remove(varve_value_first(rows));
    }
    for (const varve_value *row = varve_value_first(measured); row; row = varve_value_next(row)) {
        all[count++] = row;
        if (!varve_value_next(row) ||
            strcmp(text_at(row, "scenario"), text_at(varve_value_next(row), "scenario")) != 0) {
            add_scenario(rows, all, count, one_row, all + most, scratch);
            count = 0;
        }
    }
    varve_free(all);
    varve_free(scratch);
    return varve_value_status(file, error);
}
