/* Writes a target whose budgets are what a run measured, with headroom. */
#include "bench/bench.h"
#include "output/console.h"
#include "output/file.h"

#include <stdlib.h>
#include <string.h>

/* Times below this are more the clock's than the code's. */
static const double least_ms = 0.01;

/* Up to three significant digits. */
static double round_up(double value) {
    double unit = value > 0 ? pow(10, floor(log10(value)) - 2) : 1;
    char digits[32];
    snprintf(digits, sizeof digits, "%.3g", ceil(value / unit) * unit);
    return strtod(digits, NULL);
}

static varve_value *add_budget(varve_value *target, const bench_subject *subject) {
    varve_value *budget = varve_set_kind(target, "budgets[]", VARVE_OBJECT);
    varve_set_text(budget, "scenario", subject->name);
    return budget;
}

static void suggest_time(varve_value *target, const bench_subject *subject, size_t timer,
                         statistic stat, double factor) {
    varve_value *budget = add_budget(target, subject);
    varve_set_text(budget, "timer", subject->timers.items[timer].name);
    varve_set_text(budget, "stat", bench_stat_names[stat]);
    varve_set_number(
        budget, "max_ms",
        round_up(varve_max(subject->timers.items[timer].stats[stat] * factor, least_ms)));
}

static void suggest_for(varve_value *target, const bench_subject *subject, double factor) {
    bool disturbed = bench_was_disturbed(subject);
    if (disturbed) {
        console_note("warning: the machine was too busy to suggest times for %s, so it has budgets "
                     "for work alone",
                     subject->name);
    }
    for (size_t i = 0; i < subject->timers.count && !disturbed; i++) {
        if (!strchr(subject->timers.items[i].name, '.')) {
            suggest_time(target, subject, i, STAT_MEAN, factor);
        }
        if (i == BENCH_FRAME) {
            suggest_time(target, subject, i, STAT_P99, factor);
        }
    }
    for (size_t i = 0; i < subject->counters.count; i++) {
        const bench_series *counter = &subject->counters.items[i];
        bool only_in_setup = counter->stats[STAT_MAX] == 0;
        if (counter->total == 0) {
            continue;
        }
        varve_value *budget = add_budget(target, subject);
        varve_set_text(budget, "counter", counter->name);
        if (only_in_setup) {
            varve_set_text(budget, "stat", "total");
        }
        varve_set_number(
            budget, "max",
            ceil(round_up((only_in_setup ? counter->total : counter->stats[STAT_MAX]) * factor)));
    }
    varve_set_number(add_budget(target, subject), "memory_mb",
                     ceil(varve_max(subject->resident_mb, subject->allocated_mb) * factor));
}

varve_status bench_write_target(const bench *suite, const char *path, double headroom,
                                varve_error *error) {
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    char text[256];
    varve_value *target = varve_value_create(NULL);
    snprintf(text, sizeof text, "%.*s", (int)strcspn(file, "."), file);
    varve_set_text(target, "name", text);
    snprintf(text, sizeof text, "Budgets of one measured run plus %g%%", headroom);
    varve_set_text(target, "description", text);
    if (!suite->work_only) {
        const varve_value *board = varve_value_find(suite->results, "context.board");
        bool named = varve_value_text(board) && varve_value_text(board)[0];
        varve_set_copy(target, "cpu",
                       named ? board : varve_value_find(suite->results, "context.cpu"));
    }
    varve_set_number(target, "threads", suite->options.threads);
    varve_set_text(target, "kernel", varve_kernel_name(suite->options.kernel));
    for (size_t i = 0; i < suite->target.keys.cores.count; i++) {
        varve_set_number(target, "cores[]", suite->target.keys.cores.items[i]);
    }
    for (size_t i = 0; i < suite->subjects.count; i++) {
        suggest_for(target, &suite->subjects.items[i], 1 + headroom / 100);
    }
    varve_status status = output_write_json(path, target, error);
    varve_value_destroy(target);
    return status;
}
