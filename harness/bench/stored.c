/* Turns results that were made elsewhere back into measurements, to be judged. A number that is
 * missing becomes NaN, which meets no budget. */
#include "bench/compare.h"
#include "no_memory.h"
#include "text/text.h"

#include <string.h>

#define EACH_SUBJECT_ROW(row, list)                                                                \
    for (const varve_value *(row) = NULL;                                                          \
         ((row) = compare_next_row(suite->results, list, row, subject, NULL, NULL));)

static bench_series *timer_named(bench *suite, bench_subject *subject, const char *name) {
    for (size_t i = 0; i < subject->timers.count; i++) {
        if (strcmp(subject->timers.items[i].name, name) == 0) {
            return &subject->timers.items[i];
        }
    }
    bench_series timer = {.name = name, .stats = {NAN, NAN, NAN, NAN, NAN}};
    return VARVE_PUSH(suite->memory, &subject->timers, timer)
               ? &subject->timers.items[subject->timers.count - 1]
               : NULL;
}

/* From the least exact source to the most: the best of the repetitions' figures, each frame's
 * quickest time, and the figures that were made from those. Earlier results lack the last. */
static void adopt_timers(bench *suite, bench_subject *subject) {
    bench_series *timer;
    EACH_SUBJECT_ROW(row, "benchmarks") {
        timer = timer_named(suite, subject, text_at(row, "timer"));
        for (int stat = 0; timer && stat < TIME_STATS; stat++) {
            double ms =
                number_or_nan_at(row, stat == STAT_MEAN ? "real_time" : bench_stat_names[stat]);
            timer->stats[stat] = fmin(timer->stats[stat], ms);
        }
    }
    EACH_SUBJECT_ROW(row, "frames") {
        const varve_value *list = varve_value_find(row, "ms");
        double *times = varve_alloc(suite->memory, varve_value_count(list) + 1, sizeof *times);
        size_t count = 0;
        for (const varve_value *ms = varve_value_first(list); times && ms;
             ms = varve_value_next(ms)) {
            times[count++] = number_or_nan_at(ms, "");
        }
        timer = timer_named(suite, subject, text_at(row, "timer"));
        if (timer && count > 0) {
            statistics_summarise(times, count, timer->stats);
        }
        varve_free(times);
    }
    EACH_SUBJECT_ROW(row, "timers") {
        timer = timer_named(suite, subject, text_at(row, "timer"));
        for (int stat = 0; timer && stat < TIME_STATS; stat++) {
            timer->stats[stat] = number_or_nan_at(row, bench_stat_names[stat]);
        }
    }
}

static void adopt_work(bench *suite, bench_subject *subject) {
    EACH_SUBJECT_ROW(row, "counters") {
        bench_series counter = {.name = text_at(row, "counter"),
                                .total = number_or_nan_at(row, "total")};
        counter.stats[STAT_MAX] = number_or_nan_at(row, "max");
        (void)VARVE_PUSH(suite->memory, &subject->counters, counter);
    }
    EACH_SUBJECT_ROW(row, "metrics") {
        bench_range range = {text_at(row, "metric"), number_or_nan_at(row, "min"),
                             number_or_nan_at(row, "max")};
        (void)VARVE_PUSH(suite->memory, &subject->metrics, range);
    }
}

varve_status bench_adopt_results(bench *suite, const char *path, varve_error *error) {
    for (const varve_value *row = varve_value_first(varve_value_find(suite->results, "scenarios"));
         row; row = varve_value_next(row)) {
        const char *name = text_at(row, "scenario"), *slash = strrchr(name, '/');
        double frames = number_or_nan_at(row, "frames");
        bench_subject subject = {.file = path,
                                 .name = name,
                                 .own_name = slash ? slash + 1 : name,
                                 .frames = frames >= 0 && frames <= INT32_MAX ? (int32_t)frames : 0,
                                 /* A devkit may not know what is resident. */
                                 .resident_mb = fmax(number_or_nan_at(row, "resident_mb"), 0),
                                 .allocated_mb = number_or_nan_at(row, "allocated_mb")};
        if (!suite->work_only) {
            adopt_timers(suite, &subject);
            if (subject.timers.count == 0) {
                return varve_error_set(error, VARVE_BAD_INPUT,
                                       "%s holds no times for %s: --work-only judges the rest",
                                       path, name);
            }
        }
        adopt_work(suite, &subject);
        (void)VARVE_PUSH(suite->memory, &suite->subjects, subject);
    }
    if (varve_memory_failed(suite->memory)) {
        return no_memory(error);
    }
    return suite->subjects.count
               ? VARVE_OK
               : varve_error_set(error, VARVE_BAD_INPUT, "%s holds no scenario's results", path);
}
