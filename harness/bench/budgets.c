/* Holds measurements to a target's budgets. */
#include "bench/bench.h"

#include <string.h>

#include "output/console.h"
#include "text/text.h"

/* A scenario goes by its own name, with or without its last folders before that. */
static bool is_for(const target_budget *budget, const bench_subject *subject) {
    const char *wanted = budget->scenario, *folders;
    if (wanted == NULL || strcmp(wanted, subject->name) == 0 ||
        strcmp(wanted, subject->own_name) == 0) {
        return true;
    }
    for (size_t depth = 1; subject->entry && (folders = suite_qualifier(subject->entry, depth));
         depth++) {
        if (strncmp(wanted, folders, strlen(folders)) == 0 &&
            strcmp(wanted + strlen(folders), subject->own_name) == 0) {
            return true;
        }
    }
    return false;
}

static const char *quantity_of(const target_budget *budget) {
    return budget->timer     ? budget->timer
           : budget->counter ? budget->counter
           : budget->metric  ? budget->metric
                             : "memory";
}

/* ---- Names ----------------------------------------------------------------------------------- */

typedef struct search {
    varve_nearest nearest;
    char best[256];
    bool found;
} search;

static void offer(search *names, const char *owner, const char *name) {
    char whole[sizeof names->best];
    snprintf(whole, sizeof whole, "%s%s%s", owner, name ? "." : "", name ? name : "");
    names->found = names->found || strcmp(whole, names->nearest.wanted) == 0;
    varve_nearest_offer(&names->nearest, whole);
    if (names->nearest.best == whole) {
        names->nearest.best = memcpy(names->best, whole, sizeof whole);
    }
}

static void offer_subsystem(search *names, const target_budget *budget,
                            const varve_subsystem *subsystem) {
    const varve_quantity *rows = budget->timer     ? subsystem->timers
                                 : budget->counter ? subsystem->counters
                                                   : subsystem->metrics;
    size_t count = budget->timer     ? subsystem->timer_count
                   : budget->counter ? subsystem->counter_count
                                     : subsystem->metric_count;
    if (budget->timer) {
        offer(names, subsystem->name, NULL);
    }
    for (size_t i = 0; i < count; i++) {
        if (rows[i].of == NULL) {
            offer(names, subsystem->name, rows[i].name);
        }
    }
}

/* A target serves many scenarios, so a subsystem's own names are known even where it does not run.
 * An entity's metric is known only from the scenarios at hand. */
static bool is_known(const bench *suite, const target_budget *budget, search *names) {
    if (budget->timer) {
        offer(names, "frame", NULL);
        offer(names, "setup", NULL);
    }
    for (size_t i = 0; varve_options_subsystem(&suite->args->options, i); i++) {
        offer_subsystem(names, budget, varve_options_subsystem(&suite->args->options, i));
    }
    bool at_hand = false;
    for (size_t i = 0; i < suite->subjects.count; i++) {
        const bench_subject *subject = &suite->subjects.items[i];
        at_hand = at_hand || is_for(budget, subject);
        for (size_t j = 0; budget->metric && is_for(budget, subject) && j < subject->metrics.count;
             j++) {
            offer(names, subject->metrics.items[j].name, NULL);
        }
        /* Results from elsewhere may be of a plugin that is not loaded here. */
        for (size_t j = 0; budget->timer && j < subject->timers.count; j++) {
            offer(names, subject->timers.items[j].name, NULL);
        }
        for (size_t j = 0; budget->counter && j < subject->counters.count; j++) {
            offer(names, subject->counters.items[j].name, NULL);
        }
    }
    return names->found || (budget->metric && !at_hand);
}

varve_status bench_check_budgets(const bench *suite, varve_error *error) {
    const bench_target *target = &suite->target;
    const varve_value *written = varve_value_first(varve_value_find(target->document, "budgets"));
    for (size_t i = 0; i < target->keys.budgets.count; i++, written = varve_value_next(written)) {
        const target_budget *budget = &target->keys.budgets.items[i];
        const char *kind = budget->timer ? "timer" : budget->counter ? "counter" : "metric";
        const varve_value *name = varve_value_find(written, kind);
        search names = {.nearest.wanted = varve_value_text(name)};
        if (name && !is_known(suite, budget, &names)) {
            char hint[VARVE_HINT_SIZE];
            varve_value_refuse(name, error, "unknown %s \"%s\"%s", kind, names.nearest.wanted,
                               varve_nearest_hint(&names.nearest, hint));
            return text_blame_file(error, VARVE_BAD_INPUT, target->file);
        }
    }
    return VARVE_OK;
}

/* ---- Verdicts -------------------------------------------------------------------------------- */

typedef struct reading {
    const char *kind, *name, *stat, *unit;
    double measured, limit;
    bool lower; /* the limit is a least value */
} reading;

static const bench_series *find_series(const bench_series *all, size_t count, const char *name) {
    for (size_t i = 0; name && i < count; i++) {
        if (strcmp(all[i].name, name) == 0) {
            return &all[i];
        }
    }
    return NULL;
}

/* What a budget bounds in a scenario: none, one or, for a metric, two things. */
static size_t take_readings(const target_budget *budget, const bench_subject *subject,
                            reading out[2]) {
    const bench_series *timer =
        find_series(subject->timers.items, subject->timers.count, budget->timer);
    const bench_series *counter =
        find_series(subject->counters.items, subject->counters.count, budget->counter);
    size_t count = 0;
    if (timer) {
        int stat = budget->stat < 0 ? STAT_MEAN : budget->stat;
        out[count++] = (reading){"timer", timer->name,        bench_stat_names[stat],
                                 " ms",   timer->stats[stat], budget->max_ms,
                                 false};
    } else if (counter) {
        bool total = budget->stat == STAT_TOTAL;
        out[count++] = (reading){"counter",
                                 counter->name,
                                 total ? "total" : "max",
                                 "",
                                 total ? counter->total : counter->stats[STAT_MAX],
                                 budget->max,
                                 false};
    } else if (budget->memory_mb != TARGET_NO_LIMIT) {
        /* Pages that are allocated and not yet touched are not resident, but may become so. */
        out[count++] =
            (reading){"memory",
                      "memory",
                      "max",
                      " MiB",
                      subject->resident_mb > subject->allocated_mb ? subject->resident_mb
                                                                   : subject->allocated_mb,
                      budget->memory_mb,
                      false};
    }
    for (size_t i = 0; budget->metric && count == 0 && i < subject->metrics.count; i++) {
        const bench_range *range = &subject->metrics.items[i];
        bool named = strcmp(range->name, budget->metric) == 0;
        if (named && budget->max != TARGET_NO_LIMIT) {
            out[count++] =
                (reading){"metric", range->name, "max", "", range->max, budget->max, false};
        }
        if (named && budget->min != TARGET_NO_LIMIT) {
            out[count++] =
                (reading){"metric", range->name, "min", "", range->min, budget->min, true};
        }
    }
    return count;
}

static varve_status judge(bench *suite, const bench_subject *subject, const reading *read,
                          varve_error *error) {
    double spare = read->lower ? read->measured - read->limit : read->limit - read->measured;
    bool passed = spare >= 0;
    char name[320], measured[48], limit[48], headroom[32] = "-", message[512];
    snprintf(name, sizeof name, "%s %s", read->name, read->stat);
    snprintf(measured, sizeof measured, "%.*g%s", read->unit[0] ? 4 : 10, read->measured,
             read->unit);
    snprintf(limit, sizeof limit, "%.10g%s", read->limit, read->unit);
    if (read->limit != 0) {
        snprintf(headroom, sizeof headroom, "%.0f%%", 100 * spare / fabs(read->limit));
    }
    printf("  %s %-32s %14s %14s %9s\n", console_verdict(passed), name, measured, limit, headroom);

    varve_value *row = bench_add_row(suite, "budgets", subject);
    varve_set_text(row, "kind", read->kind);
    varve_set_text(row, "name", read->name);
    varve_set_text(row, "stat", read->stat);
    varve_set_number(row, "limit", read->limit);
    varve_set_number(row, "measured", read->measured);
    varve_set_flag(row, "passed", passed);
    snprintf(message, sizeof message, "%s is %s, and its budget is %s", name, measured, limit);
    return bench_add_verdict(suite, subject, name, passed ? JUNIT_PASSED : JUNIT_FAILED, message,
                             error);
}

varve_status bench_judge_budgets(bench *suite, const bench_subject *subject, varve_error *error) {
    bool any = false;
    for (size_t i = 0; i < suite->target.keys.budgets.count; i++) {
        const target_budget *budget = &suite->target.keys.budgets.items[i];
        reading readings[2];
        size_t count = is_for(budget, subject) ? take_readings(budget, subject, readings) : 0;
        if (count == 0 && budget->scenario && is_for(budget, subject) &&
            !(budget->timer && suite->work_only)) {
            return varve_error_set(error, VARVE_BAD_INPUT, "%s has a budget for %s in %s, which %s",
                                   suite->target.file, quantity_of(budget), subject->name,
                                   subject->entry ? "does not run that subsystem"
                                                  : "has no such result");
        }
        /* Times that the user has asked to leave out are not missed. */
        suite->budget_applied[i] |=
            count > 0 || (budget->timer && suite->work_only && is_for(budget, subject));
        if (count && !any) {
            printf("  %-37s %14s %14s %9s\n", "budget", "measured", "limit", "headroom");
            any = true;
        }
        for (size_t j = 0; j < count; j++) {
            VARVE_TRY(judge(suite, subject, &readings[j], error));
        }
    }
    if (!any && suite->target.keys.budgets.count) {
        console_note("warning: none of the target's budgets applies to %s", subject->name);
    }
    return VARVE_OK;
}

static void explain_unused(const bench *suite, const target_budget *budget, char *text,
                           size_t size) {
    bool at_hand = false;
    for (size_t i = 0; i < suite->subjects.count; i++) {
        at_hand = at_hand || is_for(budget, &suite->subjects.items[i]);
    }
    if (at_hand) {
        snprintf(text, size, "the budget for %s applied to nothing: no scenario here has that",
                 quantity_of(budget));
    } else {
        snprintf(text, size,
                 "the budget for %s applied to nothing: no scenario here is named \"%s\"",
                 quantity_of(budget), budget->scenario);
    }
}

varve_status bench_judge_unused_budgets(bench *suite, varve_error *error) {
    for (size_t i = 0; i < suite->target.keys.budgets.count; i++) {
        const target_budget *budget = &suite->target.keys.budgets.items[i];
        if (suite->budget_applied[i]) {
            continue;
        }
        char name[640], message[768];
        snprintf(name, sizeof name, "%s in %s", quantity_of(budget),
                 budget->scenario ? budget->scenario : "any scenario");
        explain_unused(suite, budget, message, sizeof message);
        varve_value *row = varve_set_kind(suite->results, "unused_budgets[]", VARVE_OBJECT);
        varve_set_text(row, "message", message);
        varve_set_flag(row, "failed", suite->strict);
        console_note("%s%s", suite->strict ? "" : "warning: ", message);
        VARVE_TRY(bench_add_verdict(suite, NULL, name, suite->strict ? JUNIT_FAILED : JUNIT_SKIPPED,
                                    message, error));
    }
    return VARVE_OK;
}
