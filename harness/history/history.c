/* Gathers every figure of every run, sorts them into lines, and looks for shifts in each. */
#include "history/history.h"

#include "no_memory.h"
#include "output/console.h"
#include "text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Times below this are more the clock's than the code's. */
static const double least_ms = 0.002;

typedef struct sample {
    const char *scenario, *name;
    bool counter;
    size_t machine, run;
    double value;
} sample;

typedef VARVE_LIST(sample) samples;

static int order_of(size_t a, size_t b) {
    return (a > b) - (a < b);
}

/* ---- Runs ------------------------------------------------------------------------------------ */

/* Not by its host's name, which on CI is new each time. */
static size_t machine_of(varve_memory *memory, history *past, const varve_value *results) {
    const varve_value *context = varve_value_find(results, "context");
    const char *board = text_at(context, "board");
    double threads = number_at(context, "threads");
    char text[768];
    snprintf(text, sizeof text, "%s%s%s, %.0f processors, %s, %.0f thread%s%s", board,
             board[0] ? ", " : "", text_at(context, "cpu"), number_at(context, "num_cpus"),
             text_at(context, "kernel"), threads, threads == 1 ? "" : "s",
             varve_value_flag(varve_value_find(context, "paced")) ? ", paced" : "");
    size_t index = 0;
    while (index < past->machines.count && strcmp(past->machines.items[index], text) != 0) {
        index++;
    }
    const char *kept = index == past->machines.count ? varve_alloc_text(memory, text) : NULL;
    (void)(kept && VARVE_PUSH(memory, &past->machines, kept));
    return index;
}

static int by_place_and_date(const void *left, const void *right) {
    const history_run *a = left, *b = right;
    int order = order_of(a->place, b->place);
    order = order ? order : strcmp(a->date, b->date);
    /* By length first, so that run-9 comes before run-10. */
    order = order ? order : order_of(strlen(a->file), strlen(b->file));
    return order ? order : strcmp(a->file, b->file);
}

/* Runs of one commit share a place, unless they are one machine's: then something else changed. */
static void place_runs(history *past) {
    history_run *runs = past->runs.items;
    qsort(runs, past->runs.count, sizeof *runs, by_place_and_date);
    for (size_t i = 0; i < past->runs.count; i++) {
        size_t place = SIZE_MAX;
        for (size_t k = 0; k < i && runs[i].commit[0]; k++) {
            if (strcmp(runs[k].commit, runs[i].commit) == 0) {
                place = runs[k].place;
                if (runs[k].machine == runs[i].machine) {
                    place = SIZE_MAX;
                    break;
                }
            }
        }
        runs[i].place = place != SIZE_MAX ? place : past->place_count++;
    }
    qsort(runs, past->runs.count, sizeof *runs, by_place_and_date);
}

/* ---- Lines ----------------------------------------------------------------------------------- */

static void gather(varve_memory *memory, const history *past, size_t run, bool counter,
                   samples *all) {
    const history_run *from = &past->runs.items[run];
    for (const varve_value *row = varve_value_first(
             varve_value_find(from->results, counter ? "counters" : "benchmarks"));
         row; row = varve_value_next(row)) {
        sample figure = {text_at(row, "scenario"),
                         text_at(row, counter ? "counter" : "timer"),
                         counter,
                         from->machine,
                         run,
                         number_at(row, counter ? "total" : "real_time")};
        (void)(isfinite(figure.value) && VARVE_PUSH(memory, all, figure));
    }
}

static int by_line(const sample *a, const sample *b) {
    int order = strcmp(a->scenario, b->scenario);
    order = order ? order : a->counter - b->counter;
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : order_of(a->machine, b->machine);
}

static int by_line_and_run(const void *left, const void *right) {
    const sample *a = left, *b = right;
    int order = by_line(a, b);
    order = order ? order : order_of(a->run, b->run);
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

/* A counter has no noise, so its every change is a shift. */
static bool find_shifts(varve_memory *memory, history_line *line) {
    const double *values = line->values.items;
    size_t count = line->values.count;
    double *floored = varve_alloc(memory, count, sizeof *floored);
    if (!floored || !VARVE_RESERVE(memory, &line->shifts, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        floored[i] = fmax(values[i], least_ms);
        if (line->counter && i > 0 && values[i] != values[i - 1]) {
            line->shifts.items[line->shifts.count++] =
                (statistics_shift){i, values[i - 1], values[i], i, i};
        }
    }
    if (!line->counter) {
        line->shifts.count = statistics_find_shifts(floored, count, line->shifts.items);
    }
    varve_free(floored);
    return line->shifts.count != SIZE_MAX;
}

static bool draw_lines(varve_memory *memory, const samples *all, history *past) {
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        const sample *start = &all->items[first];
        history_line line = {.scenario = start->scenario,
                             .name = start->name,
                             .counter = start->counter,
                             .machine = start->machine};
        bool nothing = true;
        for (; end < all->count && by_line(start, &all->items[end]) == 0; end++) {
            const sample *figure = &all->items[end];
            nothing = nothing && figure->value == 0;
            if ((end == first || figure->run != figure[-1].run) &&
                !(VARVE_PUSH(memory, &line.runs, figure->run) &&
                  VARVE_PUSH(memory, &line.values, figure->value))) {
                return false;
            }
        }
        if (!nothing && !(find_shifts(memory, &line) && VARVE_PUSH(memory, &past->lines, line))) {
            return false;
        }
    }
    return true;
}

varve_status history_build(varve_memory *memory, const varve_value *const *results,
                           const char *const *files, size_t count, history *past,
                           varve_error *error) {
    *past = (history){0};
    for (size_t i = 0; i < count; i++) {
        history_run run = {.file = files[i],
                           .results = results[i],
                           .date = text_at(results[i], "context.date"),
                           .commit = text_at(results[i], "context.commit"),
                           .label = text_at(results[i], "context.label"),
                           .machine = machine_of(memory, past, results[i])};
        (void)VARVE_PUSH(memory, &past->runs, run);
    }
    if (past->runs.count > 0) {
        place_runs(past);
    }
    samples all = {0};
    for (size_t i = 0; i < past->runs.count; i++) {
        gather(memory, past, i, false, &all);
        gather(memory, past, i, true, &all);
    }
    if (all.count > 0) {
        qsort(all.items, all.count, sizeof *all.items, by_line_and_run);
    }
    bool drawn = !varve_memory_failed(memory) && draw_lines(memory, &all, past);
    varve_list_free(&all);
    return drawn ? VARVE_OK : no_memory(error);
}

/* ---- Words ----------------------------------------------------------------------------------- */

const char *history_title(const history_run *run, char text[HISTORY_TITLE_SIZE]) {
    bool both = run->commit[0] && run->label[0];
    snprintf(text, HISTORY_TITLE_SIZE, "%.10s%s%s", run->commit, both ? " " : "",
             run->commit[0] || run->label[0] ? run->label : run->file);
    return text;
}

const char *history_doubt(const history *past, const history_line *line, statistics_shift shift,
                          char text[HISTORY_DOUBT_SIZE]) {
    char first[HISTORY_TITLE_SIZE], last[HISTORY_TITLE_SIZE];
    text[0] = '\0';
    if (shift.earliest < shift.latest) {
        snprintf(text, HISTORY_DOUBT_SIZE, "it may be at any of %s to %s",
                 history_title(&past->runs.items[line->runs.items[shift.earliest]], first),
                 history_title(&past->runs.items[line->runs.items[shift.latest]], last));
    }
    return text;
}

void history_print_shifts(const history *past) {
    size_t total = 0;
    for (size_t i = 0; i < past->lines.count; i++) {
        const history_line *line = &past->lines.items[i];
        for (size_t k = 0; k < line->shifts.count; k++, total++) {
            statistics_shift shift = line->shifts.items[k];
            char title[HISTORY_TITLE_SIZE], change[32] = "", text[2048];
            if (shift.before > 0) {
                snprintf(change, sizeof change, " (%+.1f%%)",
                         100 * (shift.after / shift.before - 1));
            }
            int digits = line->counter ? 15 : 4;
            snprintf(text, sizeof text, "shift at %s: %s/%s %.*g -> %.*g%s%s on %s",
                     history_title(&past->runs.items[line->runs.items[shift.at]], title),
                     line->scenario, line->name, digits, shift.before, digits, shift.after,
                     line->counter ? "" : " ms", change, past->machines.items[line->machine]);
            console_print_text(stdout, text);
            fputs(history_doubt(past, line, shift, text)[0] ? "\n      " : "", stdout);
            console_print_text(stdout, text);
            putchar('\n');
        }
    }
    printf("%zu shift%s in %zu results\n", total, total == 1 ? "" : "s", past->runs.count);
}
