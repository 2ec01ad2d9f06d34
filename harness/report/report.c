/* Lays out the page: the verdict on everything, then what failed in each input, then the parts. */
#include "no_memory.h"
#include "report/bench.h"
#include "report/history.h"
#include "report/runs.h"

#include <varve/scenario.h>

#include <string.h>

typedef struct layout {
    const report_job *job;
    page_pack pack;
    VARVE_LIST(report_run) runs;
    VARVE_LIST(runs_part) parts;
    VARVE_LIST(report_bench) benches;
    size_t history_part;
} layout;

static varve_status read_run(layout *page, trace_reader *trace, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(trace);
    if (!VARVE_PUSH(page->job->memory, &page->runs,
                    (report_run){.trace = trace, .summary = summary, .part = SIZE_MAX})) {
        return no_memory(error);
    }
    report_run *run = &page->runs.items[page->runs.count - 1];
    varve_json_parse(summary->scenario, strlen(summary->scenario), summary->path, &run->scenario,
                     NULL);
    return verdicts_read(page->job->memory, run, error);
}

/* A run is compared with the first that it is related to, and takes that one's part if it can. */
static varve_status place_run(layout *page, report_run *run, varve_error *error) {
    report_run *first = page->runs.items;
    while (first != run && !keys_related(page->job->memory, first, run)) {
        first++;
    }
    bool joins = first != run && page->parts.items[first->part].count == 1;
    run->part = joins ? first->part : page->parts.count;
    if (!joins && !VARVE_PUSH(page->job->memory, &page->parts,
                              (runs_part){.job = page->job,
                                          .pack = &page->pack,
                                          .id = run->part,
                                          .runs = {first},
                                          .count = 1,
                                          .parting = DIFF_NEVER})) {
        return no_memory(error);
    }
    if (first == run) {
        return VARVE_OK;
    }
    runs_part *part = &page->parts.items[run->part];
    part->runs[part->count++] = run;
    return parting_find(part, error);
}

static varve_status plan(layout *page, varve_error *error) {
    const report_job *job = page->job;
    for (size_t i = 0; i < job->inputs.count; i++) {
        if (job->inputs.items[i].trace != NULL) {
            VARVE_TRY(read_run(page, job->inputs.items[i].trace, error));
        }
    }
    for (size_t i = 0; i < page->runs.count; i++) {
        VARVE_TRY(place_run(page, &page->runs.items[i], error));
    }
    size_t parts = page->parts.count;
    for (size_t i = 0; i < job->inputs.count; i++) {
        if (job->inputs.items[i].results != NULL) {
            report_bench results = report_bench_read(job->memory, &job->inputs.items[i], parts);
            parts += results.scenarios.count;
            (void)VARVE_PUSH(job->memory, &page->benches, results);
        }
    }
    page->history_part = parts;
    return VARVE_OK;
}

static void write_headline(const layout *page) {
    size_t failed = 0, passed = 0, differing = 0, unknown = 0;
    for (size_t i = 0; i < page->runs.count; i++) {
        failed += page->runs.items[i].failed;
        passed += page->runs.items[i].passed;
        unknown += verdicts_unknown(&page->runs.items[i]);
    }
    for (size_t i = 0; i < page->benches.count; i++) {
        failed += page->benches.items[i].failed;
        passed += page->benches.items[i].passed;
        unknown += page->benches.items[i].undecided;
    }
    for (size_t i = 0; i < page->parts.count; i++) {
        differing +=
            page->parts.items[i].count == 2 && page->parts.items[i].diff.frame != DIFF_NEVER;
    }
    size_t shifts = report_history_shifts(&page->job->past);
    bool steady = page->job->past.runs.count > 0 && shifts == 0;
    const char *verdict = failed      ? "Failed"
                          : differing ? "The runs differ"
                          : shifts    ? "Levels shifted"
                          : unknown   ? "Not all was judged"
                          : passed    ? "Passed"
                          : steady    ? "Steady"
                                      : "Nothing was judged";
    const char *title = page->runs.count ? page->runs.items[0].summary->name : "Benchmarks";
    FILE *html = page->pack.html;
    page_begin(html, verdict, title);
    page_write(html,
               "<header class=\"$\"><h1>$</h1><p>$ &middot; Varve report</p></header>\n<main>\n",
               failed                           ? "bad"
               : differing || shifts || unknown ? "warn"
               : passed || steady               ? "good"
                                                : "dim",
               verdict, title);
}

static varve_status write_verdicts(layout *page, varve_error *error) {
    FILE *html = page->pack.html;
    size_t families = 0;
    fputs("<section id=\"verdicts\">\n", html);
    for (size_t i = 0; i < page->parts.count; i++) {
        const runs_part *part = &page->parts.items[i];
        families += part->runs[0]->part == i;
        if (part->count == 2) {
            VARVE_TRY(parting_write(part, error));
        }
    }
    for (int failing = 1; failing >= 0; failing--) {
        for (size_t i = 0; i < page->runs.count; i++) {
            if ((page->runs.items[i].failed > 0) == failing) {
                verdicts_write(html, &page->runs.items[i]);
            }
        }
        for (size_t i = 0; i < page->benches.count; i++) {
            if ((page->benches.items[i].failed > 0) == failing) {
                report_bench_write_verdicts(html, &page->benches.items[i]);
            }
        }
    }
    if (page->job->past.runs.count > 0) {
        report_history_write_shifts(html, &page->job->past, page->history_part);
    }
    fputs(families > 1 ? "<p class=\"dim\">Runs of unrelated scenarios are not compared.</p>\n"
                       : "",
          html);
    fputs("</section>\n", html);
    return VARVE_OK;
}

static varve_status write_page(layout *page, varve_error *error) {
    VARVE_TRY(plan(page, error));
    write_headline(page);
    VARVE_TRY(write_verdicts(page, error));
    for (size_t i = 0; i < page->parts.count; i++) {
        VARVE_TRY(runs_write(&page->parts.items[i], error));
    }
    for (size_t i = 0; i < page->benches.count; i++) {
        VARVE_TRY(report_bench_write(&page->pack, &page->benches.items[i], error));
    }
    if (page->job->past.runs.count > 0) {
        VARVE_TRY(report_history_write(&page->pack, &page->job->past, page->history_part, error));
    }
    fputs("</main>\n", page->pack.html);
    page_pack_flush(&page->pack);
    page_end(page->pack.html);
    return page->pack.failed || varve_memory_failed(page->job->memory) ? no_memory(error)
                                                                       : VARVE_OK;
}

varve_status report_write(const report_job *job, FILE *html, varve_error *error) {
    layout page = {.job = job, .pack = {.html = html, .memory = job->memory}};
    varve_status status = write_page(&page, error);
    for (size_t i = 0; i < page.runs.count; i++) {
        varve_value_destroy(page.runs.items[i].scenario);
    }
    return status;
}
