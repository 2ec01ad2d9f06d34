/* The report's section on benchmark results: each scenario's frame times against its budgets. */
#include "report/page.h"
#include "text/text.h"

#include <string.h>

#define EACH_ROW(row, results, list)                                                               \
    for (const varve_value *(row) = varve_value_first(varve_value_find(results, list));            \
         (row) != NULL; (row) = varve_value_next(row))

static double number_of(const varve_value *row, const char *key) {
    const varve_value *value = varve_value_find(row, key);
    return varve_value_kind(value) == VARVE_NUMBER ? varve_value_number(value) : NAN;
}

static bool has(const varve_value *row, const char *key, const char *text) {
    return strcmp(text_at(row, key), text) == 0;
}

static bool is_budget_of(const varve_value *budget, const char *scenario, const char *timer) {
    return has(budget, "scenario", scenario) && has(budget, "kind", "timer") &&
           has(budget, "name", timer);
}

static void write_context(FILE *html, const varve_value *results) {
    fputs("<details><summary>The machine and the build</summary>\n<table>\n", html);
    EACH_ROW(entry, results, "context") {
        const char *key = varve_value_key(entry);
        varve_kind kind = varve_value_kind(entry);
        if (kind == VARVE_NUMBER) {
            page_write(html, "<tr><td>$<td>^\n", key, varve_value_number(entry));
        } else if (kind == VARVE_STRING) {
            page_write(html, "<tr><td>$<td>$\n", key, varve_value_text(entry));
        } else if (kind == VARVE_FLAG) {
            page_write(html, "<tr><td>$<td>$\n", key, varve_value_flag(entry) ? "yes" : "no");
        }
    }
    fputs("</table></details>\n", html);
}

static void write_budgets(FILE *html, const varve_value *results) {
    if (varve_value_count(varve_value_find(results, "budgets")) == 0) {
        return;
    }
    fputs("<h3>Budgets</h3>\n<table><tr><th>Scenario<th>Budget<th class=\"n\">Measured"
          "<th class=\"n\">Limit<th>Verdict\n",
          html);
    EACH_ROW(budget, results, "budgets") {
        const char *unit = has(budget, "kind", "timer")    ? "ms"
                           : has(budget, "kind", "memory") ? "MiB"
                                                           : "";
        bool passed = varve_value_flag(varve_value_find(budget, "passed"));
        page_write(html,
                   "<tr><td>$<td>$ <small>$ $</small><td class=\"n\">^ $<td class=\"n\">^ $<td "
                   "class=\"$\">$\n",
                   text_at(budget, "scenario"), text_at(budget, "name"), text_at(budget, "kind"),
                   text_at(budget, "stat"), number_of(budget, "measured"), unit,
                   number_of(budget, "limit"), unit, passed ? "good" : "bad",
                   passed ? "within" : "over");
    }
    fputs("</table>\n", html);
}

/* ---- One scenario --------------------------------------------------------------------------- */

/* The frame and the subsystems are plotted, and a phase if it has a budget. */
static bool is_plotted(const varve_value *results, const varve_value *row, const char *scenario) {
    const char *timer = text_at(row, "timer");
    bool plotted = strchr(timer, '.') == NULL;
    EACH_ROW(budget, results, "budgets") {
        plotted = plotted || is_budget_of(budget, scenario, timer);
    }
    return plotted && has(row, "scenario", scenario) && !has(row, "timer", "setup");
}

static void outline_times(const varve_value *row, export_outline *outline) {
    size_t frame = 1;
    export_outline_start(outline, varve_value_count(varve_value_find(row, "ms")) + 1,
                         EXPORT_MOST_SPANS);
    EACH_ROW(time, row, "ms") {
        export_outline_add(outline, frame++, number_of(time, ""));
    }
}

static void measure_plot(const varve_value *results, const char *scenario, page_plot *plot) {
    EACH_ROW(row, results, "frames") {
        if (is_plotted(results, row, scenario)) {
            export_outline outline;
            outline_times(row, &outline);
            plot->last_frame = varve_max(plot->last_frame, (double)(outline.frames - 1));
            plot->most = fmax(plot->most, outline.most);
        }
    }
    /* A budget far above every frame would flatten them, so it is only in the table. */
    double slowest = plot->most;
    EACH_ROW(budget, results, "budgets") {
        double limit = number_of(budget, "limit");
        if (is_budget_of(budget, scenario, text_at(budget, "name")) && limit < 20 * slowest) {
            plot->most = fmax(plot->most, limit);
        }
    }
    plot->most *= 1.08;
}

static void plot_timer(const page_plot *plot, const varve_value *results, const varve_value *row,
                       size_t colour) {
    const char *timer = text_at(row, "timer");
    export_outline outline;
    outline_times(row, &outline);
    plot_line(plot, &outline, colour, timer);
    EACH_ROW(budget, results, "budgets") {
        double limit = number_of(budget, "limit");
        if (is_budget_of(budget, text_at(row, "scenario"), timer) && limit <= plot->most) {
            char label[256];
            snprintf(label, sizeof(label), "budget: %.100s %.20s %g ms", timer,
                     text_at(budget, "stat"), limit);
            plot_level(plot, limit, colour, label);
        }
    }
}

static void write_plot(FILE *html, const varve_value *results, const char *scenario) {
    page_plot plot = {.html = html, .width = PLOT_WIDE};
    measure_plot(results, scenario, &plot);
    if (plot.last_frame == 0) {
        return;
    }
    fputs("<p class=\"dim\">Milliseconds by frame, each the least of the repeats.</p>\n", html);
    plot_open(&plot, scenario);
    size_t colour = 0;
    EACH_ROW(row, results, "frames") {
        if (is_plotted(results, row, scenario)) {
            plot_timer(&plot, results, row, colour++);
        }
    }
    plot_close(&plot);
    colour = 0;
    EACH_ROW(row, results, "frames") {
        if (is_plotted(results, row, scenario)) {
            page_write(html, "<span class=\"key c~\">$</span>\n", (double)(colour++ % PLOT_COLOURS),
                       text_at(row, "timer"));
        }
    }
}

static bool is_repeat_of(const varve_value *row, const char *scenario) {
    return has(row, "scenario", scenario) && !has(row, "run_type", "aggregate");
}

/* Whether a row is the first of its timer's repeats; if so, *best is the quickest of them. */
static bool leads_its_timer(const varve_value *results, const varve_value *row,
                            const varve_value **best) {
    *best = NULL;
    EACH_ROW(other, results, "benchmarks") {
        if (is_repeat_of(other, text_at(row, "scenario")) &&
            has(other, "timer", text_at(row, "timer"))) {
            if (*best == NULL && other != row) {
                return false;
            }
            if (*best == NULL || number_of(other, "real_time") < number_of(*best, "real_time")) {
                *best = other;
            }
        }
    }
    return *best != NULL;
}

static void write_timers(FILE *html, const varve_value *results, const char *scenario) {
    static const char *const columns[][2] = {{"real_time", "Mean"}, {"cpu_time", "Processor"},
                                             {"p50", "p50"},        {"p95", "p95"},
                                             {"p99", "p99"},        {"max", "Most"}};
    fputs("<table><tr><th>Timer <small>ms, in its quickest repeat</small>", html);
    for (size_t i = 0; i < VARVE_COUNT(columns); i++) {
        page_write(html, "<th class=\"n\">$", columns[i][1]);
    }
    EACH_ROW(row, results, "benchmarks") {
        const varve_value *best = NULL;
        if (is_repeat_of(row, scenario) && leads_its_timer(results, row, &best)) {
            page_write(html, "\n<tr><td>$", text_at(row, "timer"));
            for (size_t i = 0; i < VARVE_COUNT(columns); i++) {
                page_write(html, "<td class=\"n\">^",
                           rint(number_of(best, columns[i][0]) * 1e4) / 1e4);
            }
        }
    }
    fputs("\n</table>\n", html);
}

static bool leads_its_scenario(const varve_value *results, const varve_value *row) {
    EACH_ROW(other, results, "benchmarks") {
        if (has(other, "scenario", text_at(row, "scenario"))) {
            return other == row && !has(row, "scenario", "");
        }
    }
    return false;
}

void page_bench(FILE *html, const varve_value *results, const char *file, size_t id) {
    page_write(html, "<section id=\"part-~\">\n<h2>Benchmarks</h2>\n<p class=\"dim\">$</p>\n",
               (double)id, file);
    write_context(html, results);
    write_budgets(html, results);
    EACH_ROW(row, results, "benchmarks") {
        if (leads_its_scenario(results, row)) {
            const char *scenario = text_at(row, "scenario");
            page_write(html, "<h3>$</h3>\n", scenario);
            write_plot(html, results, scenario);
            write_timers(html, results, scenario);
        }
    }
    fputs("</section>\n", html);
}
