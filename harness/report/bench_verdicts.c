/* How benchmarks were judged: budgets with their headroom, and changes beside their baseline. */
#include "report/bench.h"
#include "statistics/statistics.h"
#include "text/text.h"

#include <string.h>

double row_round_ms(double ms) {
    double scale = ms > 0 ? pow(10, 3 - floor(log10(ms))) : 1;
    return rint(ms * scale) / scale;
}

bool row_has(const varve_value *row, const char *key, const char *text) {
    return strcmp(text_at(row, key), text) == 0;
}

const varve_value *row_find(const varve_value *list, const char *scenario, const char *key,
                            const char *text) {
    EACH_VALUE(row, list) {
        if (row_has(row, "scenario", scenario) && row_has(row, key, text)) {
            return row;
        }
    }
    return NULL;
}

static size_t scenario_index(const report_bench *bench, const varve_value *row) {
    size_t index = 0;
    while (index < bench->scenarios.count &&
           !row_has(row, "scenario", bench->scenarios.items[index])) {
        index++;
    }
    return index;
}

static bool has_failed(const varve_value *row) {
    const varve_value *passed = varve_value_find(row, "passed");
    return passed != NULL ? !varve_value_flag(passed) : row_has(row, "verdict", "worse");
}

report_bench report_bench_read(varve_memory *memory, const report_input *input, size_t first_part) {
    static const char *const lists[] = {"budgets", "comparisons", "scenarios", "benchmarks"};
    report_bench bench = {memory, input->path, input->results, .first_part = first_part};
    for (size_t i = VARVE_COUNT(lists); i-- > 0;) {
        EACH_ROW(row, bench.results, lists[i]) {
            if (scenario_index(&bench, row) == bench.scenarios.count) {
                (void)VARVE_PUSH(memory, &bench.scenarios, text_at(row, "scenario"));
            }
            if (i < 2) {
                ++*(has_failed(row)                           ? &bench.failed
                    : row_has(row, "verdict", "inconclusive") ? &bench.undecided
                                                              : &bench.passed);
            }
        }
    }
    EACH_ROW(row, bench.results, "unused_budgets") {
        bench.failed += varve_value_flag(varve_value_find(row, "failed"));
    }
    return bench;
}

static void write_subject(FILE *html, const report_bench *bench, const varve_value *row,
                          const char *verdict) {
    page_write(
        html,
        "<tr><td class=\"$\">$<td class=\"wide\"><a href=\"#part-~\">$</a>: $ <small>$ $</small>",
        has_failed(row)                           ? "bad"
        : row_has(row, "verdict", "inconclusive") ? "warn"
                                                  : "good",
        verdict, (double)(bench->first_part + scenario_index(bench, row)), text_at(row, "scenario"),
        text_at(row, "name"), text_at(row, "kind"), text_at(row, "stat"));
}

/* A link to a timer's slowest frame, if the results have its frames. */
static void write_slowest(FILE *html, const report_bench *bench, const varve_value *row) {
    const varve_value *times =
        row_has(row, "kind", "timer")
            ? row_find(varve_value_find(bench->results, "frames"), text_at(row, "scenario"),
                       "timer", text_at(row, "name"))
            : NULL;
    double frame = 0, slowest = 0, most = -1;
    EACH_ROW(time, times, "ms") {
        frame++;
        slowest = varve_value_number(time) > most ? frame : slowest;
        most = varve_max(most, varve_value_number(time));
    }
    fputs(slowest > 0 ? "<td data-label=\"Slowest\">" : "<td>", html);
    if (slowest > 0) {
        page_write_link(html, bench->first_part + scenario_index(bench, row), slowest, NULL, NULL);
    }
    fputc('\n', html);
}

static double shown(const varve_value *row, double value) {
    return row_has(row, "kind", "timer") ? row_round_ms(value) : value;
}

static void write_budget(FILE *html, const report_bench *bench, const varve_value *row) {
    const char *unit = row_has(row, "kind", "timer")    ? " ms"
                       : row_has(row, "kind", "memory") ? " MiB"
                                                        : "";
    double measured = number_or_nan_at(row, "measured"), limit = number_or_nan_at(row, "limit");
    double spare = row_has(row, "stat", "min") ? measured - limit : limit - measured;
    write_subject(html, bench, row, has_failed(row) ? "over" : "within");
    page_write_cell(html, "Measured", shown(row, measured), unit);
    page_write_cell(html, "Limit", limit, unit);
    page_write_cell(html, "Headroom", rint(1000 * spare / fabs(limit)) / 10, "%");
    write_slowest(html, bench, row);
}

/* Only the ratio is stored, and two noisy times might contradict it. So the baseline that is shown
 * is this build's figure over that ratio, which for a counter is exact. */
static void write_comparison(FILE *html, const report_bench *bench, const varve_value *row) {
    const char *scenario = text_at(row, "scenario"), *name = text_at(row, "name");
    bool timer = row_has(row, "kind", "timer");
    double stats[TIME_STATS], ratio = number_or_nan_at(row, "ratio");
    if (timer) {
        report_bench_statistics(bench->memory, bench->results, scenario, name, stats);
    } else {
        ratio = isnan(ratio) ? INFINITY : ratio; /* which JSON has as null */
        stats[STAT_MEAN] = number_or_nan_at(
            row_find(varve_value_find(bench->results, "counters"), scenario, "counter", name),
            "total");
    }
    write_subject(html, bench, row, text_at(row, "verdict"));
    page_write_cell(html, "Baseline",
                    timer ? shown(row, stats[STAT_MEAN] / ratio) : rint(stats[STAT_MEAN] / ratio),
                    timer ? " ms" : "");
    page_write_cell(html, "Now", shown(row, stats[STAT_MEAN]), timer ? " ms" : "");
    page_write(html, "<td class=\"n $\" data-label=\"Change\">", has_failed(row) ? "bad" : "");
    page_write_change(html, ratio);
    if (number_or_nan_at(row, "low") < number_or_nan_at(row, "high")) {
        page_write(html, " <small>^% to ^%</small>", rint(100 * (number_or_nan_at(row, "low") - 1)),
                   rint(100 * (number_or_nan_at(row, "high") - 1)));
    }
    write_slowest(html, bench, row);
}

static void write_table(FILE *html, const report_bench *bench, bool budgets, bool failures) {
    size_t rows = 0;
    EACH_ROW(row, bench->results, budgets ? "budgets" : "comparisons") {
        if (has_failed(row) != failures) {
            continue;
        }
        if (rows++ == 0) {
            page_write(html,
                       "<table class=\"cards\"><thead><tr><th>Verdict<th>$<th class=\"n\">$<th "
                       "class=\"n\">$<th class=\"n\">$<th>Slowest<tbody>\n",
                       budgets ? "Budget" : "Against the baseline",
                       budgets ? "Measured" : "Baseline", budgets ? "Limit" : "Now",
                       budgets ? "Headroom" : "Change");
        }
        (budgets ? write_budget : write_comparison)(html, bench, row);
    }
    fputs(rows > 0 ? "</table>\n" : "", html);
}

static void write_unused(FILE *html, const report_bench *bench) {
    EACH_ROW(row, bench->results, "unused_budgets") {
        bool failed = varve_value_flag(varve_value_find(row, "failed"));
        page_write(html, "<p><span class=\"$\">$</span>: $</p>\n", failed ? "bad" : "warn",
                   failed ? "failed under --strict" : "skipped", text_at(row, "message"));
    }
}

void report_bench_write_verdicts(FILE *html, const report_bench *bench) {
    size_t rest = bench->passed + bench->undecided;
    double all = (double)(bench->failed + rest);
    page_write(
        html,
        bench->failed ? "<h2 class=\"bad\">~ of ~ benchmark checks failed"
        : bench->undecided
            ? "<h2 class=\"warn\">~ of ~ benchmark checks held, and the rest are too noisy to call"
        : rest ? "<h2 class=\"good\">~ of ~ benchmark checks held"
               : "<h2 class=\"dim\">No budget or baseline was judged",
        (double)(bench->failed ? bench->failed : bench->passed), all);
    page_write(html, " <small>$</small></h2>\n", bench->path);
    write_table(html, bench, true, true);
    write_table(html, bench, false, true);
    write_unused(html, bench);
    if (rest > 0) {
        page_write(html,
                   bench->failed || rest > 12
                       ? "<details><summary>The ~ that did not fail</summary>\n"
                       : "<details open><summary>The ~ that did not fail</summary>\n",
                   (double)rest);
        write_table(html, bench, true, false);
        write_table(html, bench, false, false);
        fputs("</details>\n", html);
    }
    if (varve_value_count(varve_value_find(bench->results, "comparisons")) > 0) {
        fputs("<p class=\"dim\">A timer is shown as its mean for a frame, and a counter as its "
              "total. The baseline is that figure over the measured ratio.</p>\n",
              html);
    }
}
