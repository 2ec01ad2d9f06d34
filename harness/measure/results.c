/* The results document: Google Benchmark's JSON, with Varve's own lists beside `benchmarks`. */
#include "measure/measure.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

/* To the nanosecond, which keeps the file short. */
static double rounded(double ms) {
    return rint(ms * 1e6) / 1e6;
}

varve_value *measure_create_results(void) {
    static const char *const lists[] = {"benchmarks", "budgets", "unused_budgets", "comparisons",
                                        "scenarios",  "timers",  "counters",       "metrics",
                                        "soaks",      "hitches", "frames"};
    char date[64];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S+00:00", gmtime(&(time_t){time(NULL)}));
    varve_value *results = varve_value_create(NULL);
    varve_set_text(results, "context.date", date);
    varve_set_text(results, "context.varve_version", varve_version());
    varve_set_number(results, "context.format_version", BENCH_RESULTS_VERSION);
    for (size_t i = 0; i < VARVE_COUNT(lists); i++) {
        varve_set_kind(results, lists[i], VARVE_SEQUENCE);
    }
    return results;
}

varve_value *measure_add_row(varve_value *results, const char *list, const bench_subject *subject) {
    varve_value *row = varve_value_append(varve_value_find(results, list), NULL);
    varve_set_text(row, "scenario", subject->name);
    return row;
}

void measure_add_repetition(const measure_plan *plan, const bench_subject *subject, size_t timer,
                            int64_t repetition, const double stats[TIME_STATS], double cpu_ms) {
    if (timer != BENCH_SETUP && subject->frames == 0) {
        return;
    }
    char name[1024];
    snprintf(name, sizeof name, "%s/%s", subject->name, subject->timers.items[timer].name);
    varve_value *row = measure_add_row(plan->results, "benchmarks", subject);
    varve_set_text(row, "timer", subject->timers.items[timer].name);
    varve_set_text(row, "name", name);
    varve_set_text(row, "run_name", name);
    varve_set_text(row, "run_type", "iteration");
    varve_set_number(row, "repetitions", (double)plan->bench.repeats);
    varve_set_number(row, "repetition_index", (double)repetition);
    varve_set_number(row, "threads", plan->options.threads);
    varve_set_number(row, "iterations", timer == BENCH_SETUP ? 1 : subject->frames);
    varve_set_number(row, "real_time", rounded(stats[STAT_MEAN]));
    varve_set_number(row, "cpu_time", rounded(cpu_ms));
    varve_set_text(row, "time_unit", "ms");
    for (int stat = STAT_P50; stat < TIME_STATS; stat++) {
        varve_set_number(row, bench_stat_names[stat], rounded(stats[stat]));
    }
}

void measure_add_summary(const measure_plan *plan, const bench_subject *subject) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, subject->hash);
    varve_value *row = measure_add_row(plan->results, "scenarios", subject);
    varve_set_number(row, "frames", subject->frames);
    varve_set_text(row, "hash", hash);
    varve_set_flag(row, "busy", bench_was_busy(subject));
    varve_set_number(row, "resident_mb", rounded(subject->resident_mb));
    varve_set_number(row, "allocated_mb", rounded(subject->allocated_mb));
    for (size_t i = 0; i < subject->counters.count; i++) {
        const bench_series *counter = &subject->counters.items[i];
        row = measure_add_row(plan->results, "counters", subject);
        varve_set_text(row, "counter", counter->name);
        varve_set_number(row, "total", counter->total);
        varve_set_number(row, "max", counter->stats[STAT_MAX]);
    }
    for (size_t i = 0; i < subject->metrics.count; i++) {
        row = measure_add_row(plan->results, "metrics", subject);
        varve_set_text(row, "metric", subject->metrics.items[i].name);
        varve_set_number(row, "min", subject->metrics.items[i].min);
        varve_set_number(row, "max", subject->metrics.items[i].max);
    }
    for (size_t i = 0; i < subject->timers.count; i++) {
        row = measure_add_row(plan->results, "timers", subject);
        varve_set_text(row, "timer", subject->timers.items[i].name);
        for (int stat = 0; stat < TIME_STATS; stat++) {
            varve_set_number(row, bench_stat_names[stat],
                             rounded(subject->timers.items[i].stats[stat]));
        }
    }
    for (size_t i = BENCH_FRAME; i < subject->timers.count && !plan->bench.brief; i++) {
        row = measure_add_row(plan->results, "frames", subject);
        varve_set_text(row, "timer", subject->timers.items[i].name);
        varve_value *list = varve_set_kind(row, "ms", VARVE_SEQUENCE);
        for (int32_t frame = 1; frame <= subject->frames; frame++) {
            varve_set_number(list, "[]", rounded(subject->timers.items[i].values[frame]));
        }
    }
}
