/* The results document: Google Benchmark's JSON, with Varve's own lists beside `benchmarks`. */
#include "bench/bench.h"
#include "no_memory.h"

#include <inttypes.h>

#include "output/junit.h"

/* To the nanosecond, which keeps the file short. */
static double rounded(double ms) {
    return rint(ms * 1e6) / 1e6;
}

varve_value *bench_add_row(bench *suite, const char *list, const bench_subject *subject) {
    varve_value *row = varve_value_append(varve_value_find(suite->results, list), NULL);
    varve_set_text(row, "scenario", subject->name);
    return row;
}

void bench_add_repetition(bench *suite, const bench_subject *subject, size_t timer,
                          int64_t repetition, const double stats[TIME_STATS], double cpu_ms) {
    if (timer != BENCH_SETUP && subject->frames == 0) {
        return;
    }
    char name[1024];
    snprintf(name, sizeof name, "%s/%s", subject->name, subject->timers.items[timer].name);
    varve_value *row = bench_add_row(suite, "benchmarks", subject);
    varve_set_text(row, "timer", subject->timers.items[timer].name);
    varve_set_text(row, "name", name);
    varve_set_text(row, "run_name", name);
    varve_set_text(row, "run_type", "iteration");
    varve_set_number(row, "repetitions", (double)suite->repeats);
    varve_set_number(row, "repetition_index", (double)repetition);
    varve_set_number(row, "threads", suite->options.threads);
    varve_set_number(row, "iterations", timer == BENCH_SETUP ? 1 : subject->frames);
    varve_set_number(row, "real_time", rounded(stats[STAT_MEAN]));
    varve_set_number(row, "cpu_time", rounded(cpu_ms));
    varve_set_text(row, "time_unit", "ms");
    for (int stat = STAT_P50; stat < TIME_STATS; stat++) {
        varve_set_number(row, bench_stat_names[stat], rounded(stats[stat]));
    }
}

void bench_add_subject(bench *suite, const bench_subject *subject) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, subject->hash);
    varve_value *row = bench_add_row(suite, "scenarios", subject);
    varve_set_number(row, "frames", subject->frames);
    varve_set_text(row, "hash", hash);
    varve_set_flag(row, "busy", bench_was_busy(subject));
    varve_set_number(row, "resident_mb", rounded(subject->resident_mb));
    varve_set_number(row, "allocated_mb", rounded(subject->allocated_mb));
    for (size_t i = 0; i < subject->counters.count; i++) {
        const bench_series *counter = &subject->counters.items[i];
        row = bench_add_row(suite, "counters", subject);
        varve_set_text(row, "counter", counter->name);
        varve_set_number(row, "total", counter->total);
        varve_set_number(row, "max", counter->stats[STAT_MAX]);
    }
    for (size_t i = 0; i < subject->metrics.count; i++) {
        row = bench_add_row(suite, "metrics", subject);
        varve_set_text(row, "metric", subject->metrics.items[i].name);
        varve_set_number(row, "min", subject->metrics.items[i].min);
        varve_set_number(row, "max", subject->metrics.items[i].max);
    }
    for (size_t i = 0; i < subject->timers.count; i++) {
        row = bench_add_row(suite, "timers", subject);
        varve_set_text(row, "timer", subject->timers.items[i].name);
        for (int stat = 0; stat < TIME_STATS; stat++) {
            varve_set_number(row, bench_stat_names[stat],
                             rounded(subject->timers.items[i].stats[stat]));
        }
    }
    for (size_t i = BENCH_FRAME; i < subject->timers.count && !cli_value(suite->args, "brief");
         i++) {
        row = bench_add_row(suite, "frames", subject);
        varve_set_text(row, "timer", subject->timers.items[i].name);
        varve_value *list = varve_set_kind(row, "ms", VARVE_SEQUENCE);
        for (int32_t frame = 1; frame <= subject->frames; frame++) {
            varve_set_number(list, "[]", rounded(subject->timers.items[i].values[frame]));
        }
    }
}

varve_status bench_add_verdict(bench *suite, const bench_subject *subject, const char *name,
                               junit_outcome outcome, const char *message, varve_error *error) {
    junit_case verdict = {.name = varve_alloc_text(suite->memory, name),
                          .group = subject ? subject->name : suite->target.keys.name,
                          .outcome = outcome,
                          .message = varve_alloc_text(suite->memory, message)};
    suite->failed = suite->failed || outcome == JUNIT_FAILED;
    return verdict.name && verdict.message && VARVE_PUSH(suite->memory, &suite->verdicts, verdict)
               ? VARVE_OK
               : no_memory(error);
}
