/* A benchmarked scenario's part of the page: its frame times, its hitches and its timers. */
#include "report/bench.h"

#include "statistics/statistics.h"
#include "text/text.h"

#include <string.h>

enum { MOST_SAMPLES = 8000, SKETCH_SPANS = 400 };

static bool is_repeat_of(const varve_value *row, const char *scenario) {
    return row_has(row, "scenario", scenario) && !row_has(row, "run_type", "aggregate");
}

void report_bench_statistics(varve_memory *memory, const varve_value *results, const char *scenario,
                             const char *timer, double *stats) {
    VARVE_LIST(double) times = {0};
    EACH_ROW(time, row_find(varve_value_find(results, "frames"), scenario, "timer", timer), "ms") {
        (void)VARVE_PUSH(memory, &times, varve_value_number(time));
    }
    statistics_summarise(times.items, times.count, stats);
    for (int stat = 0; stat < TIME_STATS && times.count == 0; stat++) {
        stats[stat] = NAN;
    }
    EACH_ROW(row, times.count == 0 ? results : NULL, "benchmarks") {
        if (is_repeat_of(row, scenario) && row_has(row, "timer", timer)) {
            stats[STAT_MEAN] = fmin(stats[STAT_MEAN], number_or_nan_at(row, "real_time"));
        }
    }
    varve_list_free(&times);
    /* One statistic has one value: where a budget was judged on it, that is the one. */
    for (int stat = 0; stat < TIME_STATS; stat++) {
        EACH_ROW(row, results, "budgets") {
            if (row_has(row, "scenario", scenario) && row_has(row, "kind", "timer") &&
                row_has(row, "name", timer) && row_has(row, "stat", bench_stat_names[stat])) {
                stats[stat] = number_or_nan_at(row, "measured");
            }
        }
    }
}

static void write_timers(FILE *html, const report_bench *bench, const char *scenario) {
    const varve_value *rows = varve_value_find(bench->results, "benchmarks");
    bool brief =
        row_find(varve_value_find(bench->results, "frames"), scenario, "timer", "frame") == NULL;
    fputs(brief ? "<details open>" : "<details>", html);
    fputs("<summary>Timers, in ms, over each frame's quickest repeat</summary>\n<table "
          "class=\"cards timers\"><thead><tr><th>Timer",
          html);
    for (int stat = 0; stat < TIME_STATS; stat++) {
        page_write(html, "<th class=\"n\">$", bench_stat_names[stat]);
    }
    fputs("<tbody>", html);
    EACH_VALUE(row, rows) {
        const char *timer = text_at(row, "timer");
        if (row_has(row, "scenario", scenario) && row == row_find(rows, scenario, "timer", timer)) {
            double stats[TIME_STATS];
            report_bench_statistics(bench->memory, bench->results, scenario, timer, stats);
            page_write(html, "\n<tr><td class=\"wide\">$", timer);
            for (int stat = 0; stat < TIME_STATS; stat++) {
                page_write_cell(html, bench_stat_names[stat], row_round_ms(stats[stat]), "");
            }
        }
    }
    fputs("\n</table>\n", html);
    if (brief) {
        fputs("<p class=\"dim\">These results hold no frames, so a mean is that of the quickest "
              "repeat, and a percentile is known only if it has a budget.</p>\n",
              html);
    }
    fputs("</details>\n", html);
}

static void write_hitches(FILE *html, const report_bench *bench, const char *scenario,
                          size_t part) {
    size_t count = 0;
    EACH_ROW(row, bench->results, "hitches") {
        if (!row_has(row, "scenario", scenario)) {
            continue;
        }
        fputs(count++ == 0 ? "<table class=\"cards hitches\"><thead><tr><th>Hitch<th "
                             "class=\"n\">Took<th>Grew most<th>Causes<tbody>\n<tr><td>"
                           : "<tr><td>",
              html);
        page_write_link(html, part, number_or_nan_at(row, "frame"), NULL, NULL);
        page_write(html,
                   "<td class=\"n\">^ ms <small>^ &times; the median</small><td data-label=\"Grew "
                   "most\">$<td class=\"wide\">",
                   row_round_ms(number_or_nan_at(row, "ms")),
                   rint(10 * number_or_nan_at(row, "ms") / number_or_nan_at(row, "median_ms")) / 10,
                   text_at(row, "phase"));
        size_t commands = 0;
        EACH_ROW(command, row, "commands") {
            page_write(html,
                       commands++ < 3 ? "<span class=\"cause command\">command $</span> " : "",
                       varve_value_text(command));
        }
        page_write(html, commands > 3 ? "<span class=\"cause command\">and ~ more</span> " : "",
                   (double)commands - 3);
        EACH_ROW(counter, row, "counters") {
            page_write(html, "<span class=\"cause\">$ ^</span> ", varve_value_key(counter),
                       varve_value_number(counter));
        }
        fputc('\n', html);
    }
    fputs(count > 0 ? "</table>\n" : "", html);
}

static void write_soak(FILE *html, const report_bench *bench, const char *scenario) {
    const varve_value *row =
        row_find(varve_value_find(bench->results, "soaks"), scenario, "scenario", scenario);
    if (row == NULL) {
        return;
    }
    page_write(html, "<p>In a soak of ~ runs and ^ s, a frame's time drifted by ",
               number_at(row, "runs"), number_at(row, "seconds"));
    page_write_change(html, 1 + number_at(row, "drift"));
    fputs(": <small>", html);
    EACH_ROW(ms, row, "frame_ms") {
        page_write(html, "^ ", row_round_ms(varve_value_number(ms)));
    }
    fputs("ms</small></p>\n", html);
}

/* For readers with no scripts: the slowest frame of each span. */
static void write_sketch(FILE *html, const varve_value *times) {
    double tops[SKETCH_SPANS] = {0}, most = 0;
    size_t count = varve_value_count(times), spans = count < SKETCH_SPANS ? count : SKETCH_SPANS,
           frame = 0;
    EACH_VALUE(time, times) {
        double *top = &tops[(uint64_t)frame++ * spans / count];
        *top = varve_max(*top, varve_value_number(time));
        most = varve_max(most, *top);
    }
    if (!(most > 0)) {
        return;
    }
    page_write(
        html,
        "<figure class=\"still\"><svg class=\"sketch\" viewBox=\"0 0 ~ 100\" "
        "preserveAspectRatio=\"none\" role=\"img\" aria-label=\"Frame times\"><path d=\"M0 100",
        (double)spans);
    for (size_t i = 0; i < spans; i++) {
        page_write(html, "V~h1", 100 - 100 * tops[i] / most);
    }
    page_write(html,
               "V100z\"/></svg><figcaption>The times of frames 1 to ~, from 0 to ^ "
               "ms</figcaption></figure>\n",
               (double)count, row_round_ms(most));
}

static varve_value *describe(page_pack *pack, const report_bench *bench, const char *scenario,
                             size_t id) {
    varve_value *part = varve_value_create(NULL);
    varve_set_text(part, "kind", "bench");
    varve_set_number(part, "id", (double)id);
    varve_value *timers = varve_set_kind(part, "timers", VARVE_SEQUENCE);
    EACH_ROW(row, bench->results, "frames") {
        if (!row_has(row, "scenario", scenario)) {
            continue;
        }
        page_series series;
        double frame = 0;
        page_series_start(&series, pack->memory,
                          (double)varve_value_count(varve_value_find(row, "ms")), MOST_SAMPLES);
        EACH_ROW(time, row, "ms") {
            page_series_add(&series, ++frame, varve_value_number(time));
        }
        varve_value *timer = varve_set_kind(timers, "[]", VARVE_OBJECT);
        varve_set_text(timer, "name", text_at(row, "timer"));
        page_series_finish(&series, pack, varve_set_kind(timer, "line", VARVE_OBJECT));
    }
    static const char *const lists[] = {"budgets", "comparisons", "hitches"};
    for (size_t i = 0; i < VARVE_COUNT(lists); i++) {
        varve_value *list = varve_set_kind(part, lists[i], VARVE_SEQUENCE);
        EACH_ROW(row, bench->results, lists[i]) {
            if (row_has(row, "scenario", scenario)) {
                varve_set_copy(list, "[]", row);
            }
        }
    }
    return part;
}

static void write_context(FILE *html, const report_bench *bench) {
    page_write(html, "<details><summary>The machine and the build of $</summary>\n<table>\n",
               bench->path);
    EACH_ROW(entry, bench->results, "context") {
        const char *key = varve_value_key(entry);
        varve_kind kind = varve_value_kind(entry);
        if (kind == VARVE_NUMBER) {
            page_write(html, "<tr><td>$<td>^\n", key, varve_value_number(entry));
        } else if (kind == VARVE_STRING || kind == VARVE_FLAG) {
            page_write(html, "<tr><td>$<td class=\"wide\">$\n", key,
                       kind == VARVE_STRING      ? varve_value_text(entry)
                       : varve_value_flag(entry) ? "yes"
                                                 : "no");
        }
    }
    fputs("</table></details>\n", html);
}

varve_status report_bench_write(page_pack *pack, const report_bench *bench, varve_error *error) {
    FILE *html = pack->html;
    for (size_t i = 0; i < bench->scenarios.count; i++) {
        const char *scenario = bench->scenarios.items[i];
        size_t id = bench->first_part + i;
        page_write(
            html,
            "<section class=\"part\" id=\"part-~\">\n<h2>$ <small>benchmarked in $</small></h2>\n",
            (double)id, scenario, bench->path);
        write_sketch(html, varve_value_find(row_find(varve_value_find(bench->results, "frames"),
                                                     scenario, "timer", "frame"),
                                            "ms"));
        VARVE_TRY(page_write_part(html, pack->memory, describe(pack, bench, scenario, id), error));
        write_hitches(html, bench, scenario, id);
        write_soak(html, bench, scenario);
        write_timers(html, bench, scenario);
        fputs("</section>\n", html);
    }
    write_context(html, bench);
    return VARVE_OK;
}
