/* The tables of a scenario's times and work. */
#include "bench/compare.h"
#include "output/console.h"
#include "text/text.h"

#include <string.h>

static void print_timers(const bench_subject *subject) {
    printf("  %-30s", "timer (ms)");
    for (int stat = 0; stat < TIME_STATS; stat++) {
        printf(" %9s", bench_stat_names[stat]);
    }
    printf(" %10s\n", "in set-up");
    for (size_t i = BENCH_FRAME; i < subject->timers.count; i++) {
        const bench_series *timer = &subject->timers.items[i];
        int indent = i == BENCH_FRAME ? 0 : strchr(timer->name, '.') ? 4 : 2;
        if (timer->total == 0 && i != BENCH_FRAME) {
            continue;
        }
        printf("  %*s%-*s", indent, "", 30 - indent, timer->name);
        for (int stat = 0; stat < TIME_STATS; stat++) {
            printf(" %9.4f", timer->stats[stat]);
        }
        printf(" %10.3f\n", subject->timers.items[i == BENCH_FRAME ? BENCH_SETUP : i].values[0]);
    }
}

static void print_counters(const bench_subject *subject) {
    bool any = false;
    for (size_t i = 0; i < subject->counters.count; i++) {
        const bench_series *counter = &subject->counters.items[i];
        if (counter->total > 0 && !any) {
            printf("  %-30s %14s %14s %14s\n", "counter", "mean", "max", "total");
            any = true;
        }
        if (counter->total > 0) {
            printf("  %-30s %14.1f %14.0f %14.0f\n", counter->name, counter->stats[STAT_MEAN],
                   counter->stats[STAT_MAX], counter->total);
        }
    }
}

void bench_print_subject(const bench *suite, const bench_subject *subject) {
    putchar('\n');
    console_print_text(stdout, subject->name);
    printf(": %d frames", subject->frames);
    if (suite->repeats > 1) {
        printf(", each at its best of %d runs", (int)suite->repeats);
    }
    putchar('\n');
    if (subject->timers.count) {
        print_timers(subject);
    }
    print_counters(subject);
    printf("  peak memory: %.1f MiB allocated by the world, %.1f MiB resident\n",
           subject->allocated_mb, subject->resident_mb);
}

static void print_hitch(const bench_subject *subject, const varve_value *row) {
    enum { MOST_COMMANDS = 3 };
    printf("  hitch in frame %.0f: %.3f ms against a median of %.3f, with %.3f ms more in %s\n",
           number_at(row, "frame"), number_at(row, "ms"), number_at(row, "median_ms"),
           number_at(row, "phase_excess_ms"), text_at(row, "phase"));
    const varve_value *risen = varve_value_first(varve_value_find(row, "counters"));
    for (size_t i = 0; risen && i < subject->counters.count; i++) {
        const bench_series *counter = &subject->counters.items[i];
        if (strcmp(counter->name, varve_value_key(risen)) == 0) {
            printf("      %s %.0f (median %.0f)\n", counter->name, varve_value_number(risen),
                   counter->stats[STAT_P50]);
            risen = varve_value_next(risen);
        }
    }
    const varve_value *command = varve_value_first(varve_value_find(row, "commands"));
    for (int i = 0; command && i < MOST_COMMANDS; i++, command = varve_value_next(command)) {
        printf("      command %s\n", text_at(command, ""));
    }
}

void bench_print_hitches(const bench *suite, const bench_subject *subject) {
    if (bench_was_busy(subject)) {
        console_note("warning: the machine is too busy for exact times: %s had no processor for "
                     "%.0f%% of its run",
                     subject->name, 100 * bench_lost_ms(subject) / subject->wall_ms);
    }
    for (const varve_value *row = NULL;
         (row = compare_next_row(suite->results, "hitches", row, subject, NULL, NULL));) {
        print_hitch(subject, row);
    }
}
