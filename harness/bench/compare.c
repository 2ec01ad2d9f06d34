/* Verdicts on how timers and counters have changed from a baseline. */
#include "bench/compare.h"

#include "no_memory.h"
#include "output/console.h"
#include "platform/process.h"
#include "text/text.h"

#include <string.h>

/* How far unchanged code drifts between runs that are not interleaved, on a shared machine. */
static const double drift = 1.25;

static varve_status check_context(const bench *suite, const varve_value *results,
                                  varve_error *error) {
    static const char *const keys[] = {"kernel", "cpu", "board", "num_cpus", "threads"};
    const varve_value *then = varve_value_find(results, "context");
    const varve_value *now = varve_value_find(suite->results, "context");
    if (!suite->work_only && varve_value_flag(varve_value_find(then, "paced")) !=
                                 varve_value_flag(varve_value_find(now, "paced"))) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "only one side was run with --pace, so their times cannot be compared");
    }
    /* Counters depend on the kernel alone. A host's name says nothing: CI's are new each time. */
    for (size_t i = 0; i < (suite->work_only ? 1 : VARVE_COUNT(keys)); i++) {
        if (strcmp(text_at(then, keys[i]), text_at(now, keys[i])) != 0 ||
            number_at(then, keys[i]) != number_at(now, keys[i])) {
            return varve_error_set(
                error, VARVE_BAD_INPUT, "its %s is %s, and this run's is %s: %s", keys[i],
                varve_json_text(suite->memory, varve_value_find(then, keys[i]), false),
                varve_json_text(suite->memory, varve_value_find(now, keys[i]), false),
                i == 0                       ? "choose the same with --kernel"
                : i + 1 == VARVE_COUNT(keys) ? "choose the same with --threads"
                                             : "times from another machine cannot be compared; "
                                               "--work-only compares the counters");
        }
    }
    return VARVE_OK;
}

static varve_status check_plugins(const cli_args *args, varve_error *error) {
    size_t i = 0;
    for (const char *plugin; (plugin = cli_nth_value(args, "plugin", i)); i++) {
        const char *old = cli_nth_value(args, "against-plugin", i);
        if (old && !os_exists(old)) {
            return varve_error_set(error, VARVE_BAD_INPUT, "--against-plugin: there is no file %s",
                                   old);
        }
        if (old == NULL || os_same_file(old, plugin)) {
            console_note("warning: both sides load %s, so no change in it can show: give its "
                         "earlier build with --against-plugin",
                         plugin);
        }
    }
    if (cli_nth_value(args, "against-plugin", i)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "each --against-plugin needs a --plugin to be compared with");
    }
    return VARVE_OK;
}

static bool is_named_as_plugin(const char *path) {
    return text_has_extension(path, ".so") || text_has_extension(path, ".dll") ||
           text_has_extension(path, ".dylib");
}

varve_status compare_open(const bench *suite, baseline *other, varve_error *error) {
    if (is_named_as_plugin(other->path)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--against takes a program or results: give a plugin's earlier "
                               "build with --against-plugin");
    }
    if (os_is_program(other->path)) {
        if (cli_value(suite->args, "judge")) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--judge runs nothing, so its baseline must be results too");
        }
        return os_may_run(other->path)
                   ? check_plugins(suite->args, error)
                   : varve_error_set(error, VARVE_BAD_INPUT, "%s is not executable", other->path);
    }
    VARVE_TRY(bench_load_results(other->path, &other->results, error));
    if (cli_value(suite->args, "against-plugin")) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "--against-plugin needs a program as the baseline, and %s is results", other->path);
    }
    return text_blame_file(error, check_context(suite, other->results, error), other->path);
}

const varve_value *compare_next_row(const varve_value *results, const char *list,
                                    const varve_value *row, const bench_subject *subject,
                                    const char *key, const char *name) {
    row = row ? varve_value_next(row) : varve_value_first(varve_value_find(results, list));
    while (row && (strcmp(text_at(row, "scenario"), subject->name) != 0 ||
                   (key && strcmp(text_at(row, key), name) != 0))) {
        row = varve_value_next(row);
    }
    return row;
}

bool compare_matters(const bench_subject *subject, size_t timer) {
    double ms = subject->timers.items[timer].stats[STAT_MEAN];
    if (timer == BENCH_SETUP) {
        return ms >= 1;
    }
    return ms > 0 &&
           (timer == BENCH_FRAME ||
            ms >= varve_max(0.002, 0.02 * subject->timers.items[BENCH_FRAME].stats[STAT_MEAN]));
}

bool compare_is_settled(statistics_interval change, double tolerance) {
    return change.low > log1p(tolerance) || change.high <= log1p(tolerance);
}

/* The quickest and the slowest repetition, and the geometric mean of all. Time in which no thread
 * ran may have gone to other programs, so the lower bound leaves it out. */
static statistics_interval log_times(const varve_value *results, const bench_subject *subject,
                                     size_t timer) {
    statistics_interval times = {INFINITY, 0, -INFINITY};
    double count = 0;
    for (const varve_value *row = NULL;
         (row = compare_next_row(results, "benchmarks", row, subject, "timer",
                                 subject->timers.items[timer].name));) {
        double time = log(varve_max(number_at(row, "real_time"), 1e-6));
        double least = varve_min(time, log(varve_max(number_at(row, "cpu_time"), 1e-6)));
        times = (statistics_interval){varve_min(times.low, least), times.median + time,
                                      varve_max(times.high, time)};
        count++;
    }
    times.median = count > 0 ? times.median / count : NAN;
    return times;
}

/* Stored times were not paired with these, so the bounds take in both spreads and the drift. */
static statistics_interval change_from_stored(const bench *suite, const bench_subject *subject,
                                              const varve_value *results, size_t timer) {
    statistics_interval now = log_times(suite->results, subject, timer);
    statistics_interval then = log_times(results, subject, timer);
    return (statistics_interval){now.low - then.high - log(drift),
                                 compare_matters(subject, timer) ? now.median - then.median : NAN,
                                 now.high - then.low + log(drift)};
}

static varve_status report(bench *suite, const bench_subject *subject, const char *kind,
                           const char *name, statistics_interval change, double tolerance,
                           varve_error *error) {
    bool worse = change.low > log1p(tolerance), settled = compare_is_settled(change, tolerance);
    const char *verdict = worse                             ? "worse"
                          : !settled                        ? "inconclusive"
                          : change.high < -log1p(tolerance) ? "better"
                                                            : "within tolerance";
    char percent[32] = "from 0", bounds[64] = "", message[512];
    if (change.median < INFINITY) {
        snprintf(percent, sizeof percent, "%+.1f%%", 100 * expm1(change.median));
    }
    if (change.low < change.high) {
        snprintf(bounds, sizeof bounds, "%+.1f%% to %+.1f%%", 100 * expm1(change.low),
                 100 * expm1(change.high));
    }
    printf("  %s %-30s %9s %22s  %s\n", settled ? console_verdict(!worse) : "?   ", name, percent,
           bounds, verdict);
    varve_value *row = bench_add_row(suite, "comparisons", subject);
    varve_set_text(row, "kind", kind);
    varve_set_text(row, "name", name);
    varve_set_number(row, "ratio", exp(change.median));
    varve_set_number(row, "low", exp(change.low));
    varve_set_number(row, "high", exp(change.high));
    varve_set_text(row, "verdict", verdict);
    snprintf(message, sizeof message, "%s changed %s%s: %s", name,
             change.median < INFINITY ? "by " : "", percent, verdict);
    char label[320];
    snprintf(label, sizeof label, "%s against the baseline", name);
    return bench_add_verdict(suite, subject, label,
                             worse     ? JUNIT_FAILED
                             : settled ? JUNIT_PASSED
                                       : JUNIT_SKIPPED,
                             message, error);
}

static varve_status report_all(bench *suite, const bench_subject *subject, const baseline *other,
                               const varve_value *results, const statistics_interval *changes,
                               varve_error *error) {
    const varve_value *then = compare_next_row(results, "scenarios", NULL, subject, NULL, NULL);
    const varve_value *now =
        compare_next_row(suite->results, "scenarios", NULL, subject, NULL, NULL);
    if (then == NULL || number_at(then, "frames") != subject->frames) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s has no results for %d frames of \"%s\"",
                               other->path, subject->frames, subject->name);
    }
    if (strcmp(text_at(then, "hash"), text_at(now, "hash")) != 0) {
        console_note("warning: %s ends with another hash in the baseline, so the work differs",
                     subject->name);
    }
    printf("  %-35s %9s %22s\n",
           other->results ? "against stored results (unpaired)" : "against the other build",
           "change", "bounds");
    for (size_t i = 0; i < subject->timers.count; i++) {
        if (!isnan(changes[i].median)) {
            VARVE_TRY(report(suite, subject, "timer", subject->timers.items[i].name, changes[i],
                             other->tolerance, error));
        }
    }
    for (size_t i = 0; i < subject->counters.count; i++) {
        const bench_series *counter = &subject->counters.items[i];
        const varve_value *row =
            compare_next_row(results, "counters", NULL, subject, "counter", counter->name);
        if (row && counter->total + number_at(row, "total") > 0) {
            double change = log(counter->total / number_at(row, "total"));
            VARVE_TRY(report(suite, subject, "counter", counter->name,
                             (statistics_interval){change, change, change}, other->tolerance,
                             error));
        }
    }
    return VARVE_OK;
}

varve_status compare_subject(bench *suite, const bench_subject *subject, const baseline *other,
                             varve_error *error) {
    statistics_interval *changes =
        varve_alloc(suite->memory, subject->timers.count, sizeof *changes);
    if (changes == NULL) {
        return no_memory(error);
    }
    for (size_t i = 0; other->results && i < subject->timers.count; i++) {
        changes[i] = change_from_stored(suite, subject, other->results, i);
    }
    varve_value *fresh = NULL;
    varve_status status =
        other->results ? VARVE_OK : paired_measure(suite, subject, other, changes, &fresh, error);
    if (status == VARVE_OK) {
        status = report_all(suite, subject, other, fresh ? fresh : other->results, changes, error);
    }
    varve_value_destroy(fresh);
    return status;
}
