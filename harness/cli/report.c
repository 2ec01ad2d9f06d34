/* varve report: traces and benchmark results as one HTML page. */
#include "bench/bench.h"
#include "cli/pictures.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/file.h"
#include "platform/files.h"
#include "report/page.h"

#include <string.h>

/* Each file is a trace or else results, at the same index of the two lists. */
typedef struct report {
    const cli_args *args;
    trace_reader **traces;
    varve_value **results;
    size_t trace_count;
    page_pictures pictures;
} report;

static varve_status load_files(report *page, varve_error *error) {
    const cli_args *args = page->args;
    trace_reader **opened = varve_alloc(args->memory, args->operand_count, sizeof(trace_reader *));
    if (opened == NULL || page->traces == NULL || page->results == NULL) {
        return no_memory(error);
    }
    for (size_t i = 0; i < args->operand_count; i++) {
        if (cli_looks_like_json(args->operands[i])) {
            VARVE_TRY(bench_load_results(args->operands[i], &page->results[i], error));
        } else {
            VARVE_TRY(trace_reader_open(args->operands[i], &page->traces[i], error));
            opened[page->trace_count++] = page->traces[i];
        }
    }
    return cli_check_filter(&page->pictures.filter, opened, page->trace_count, error);
}

/* Two traces are compared. Among more, each is compared with the first that has its name. */
static varve_status write_partings(const report *page, FILE *html, varve_error *error) {
    for (size_t i = 0; i < page->args->operand_count; i++) {
        for (size_t j = 0; j < i && page->traces[i] != NULL; j++) {
            if (page->traces[j] != NULL &&
                (page->trace_count == 2 ||
                 strcmp(trace_reader_summary(page->traces[i])->name,
                        trace_reader_summary(page->traces[j])->name) == 0)) {
                VARVE_TRY(page_parting(html, page->traces[j], page->traces[i], i, error));
                break;
            }
        }
    }
    return VARVE_OK;
}

static varve_status write_page(const report *page, FILE *html, varve_error *error) {
    const cli_args *args = page->args;
    page_begin(html, page->traces[0] != NULL ? trace_reader_summary(page->traces[0])->name
                                             : "Benchmarks");
    fputs("<nav>", html);
    for (size_t i = 0; i < args->operand_count && args->operand_count > 1; i++) {
        page_write(html, "<a href=\"#part-~\">$</a> ", (double)i, args->operands[i]);
    }
    fputs("</nav>\n", html);
    VARVE_TRY(write_partings(page, html, error));
    for (size_t i = 0; i < args->operand_count; i++) {
        if (page->traces[i] != NULL) {
            VARVE_TRY(page_trace(html, args->memory, page->traces[i], i, &page->pictures, error));
        } else {
            page_bench(html, page->results[i], args->operands[i], i);
        }
    }
    page_end(html);
    return VARVE_OK;
}

static varve_status make_report(report *page, varve_error *error) {
    const cli_args *args = page->args;
    const char *path = cli_value(args, "out") != NULL ? cli_value(args, "out") : "report.html";
    int64_t pictures = 16;
    VARVE_TRY(cli_integer(args, "pictures", 0, 1000, &pictures, error));
    page->pictures.most = (size_t)pictures;
    VARVE_TRY(cli_read_picture_flags(args, &page->pictures.filter, &page->pictures.lens, error));
    VARVE_TRY(load_files(page, error));
    output_file output;
    VARVE_TRY(output_open(&output, path, error));
    varve_status status = write_page(page, output.stream, error);
    if (status != VARVE_OK) {
        output_discard(&output);
        return status;
    }
    VARVE_TRY(output_close(&output, error));
    fputs("wrote ", stdout);
    console_print_text(stdout, path);
    putchar('\n');
    return VARVE_OK;
}

static int report_main(cli_args *args) {
    report page = {.args = args,
                   .traces = varve_alloc(args->memory, args->operand_count, sizeof(trace_reader *)),
                   .results =
                       varve_alloc(args->memory, args->operand_count, sizeof(varve_value *))};
    varve_error error;
    varve_status status = make_report(&page, &error);
    for (size_t i = 0; i < args->operand_count && page.traces != NULL && page.results != NULL;
         i++) {
        trace_reader_close(page.traces[i]);
        varve_value_destroy(page.results[i]);
    }
    return status == VARVE_OK ? EXIT_PASSED : cli_fail(&error);
}

static const cli_option options[] = {
    {"out", "FILE", "The page to write (default: report.html)"},
    {"pictures", "N", "The most pictures of each trace (default: 16)"},
    CLI_PICTURE_OPTIONS,
};

const cli_command cli_report_command = {
    .name = "report",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Make one HTML page from traces and benchmark results",
    .description = "A trace gives pictures with a frame slider, and plots of its metrics with the\n"
                   "commands and events marked. Two traces also give the frame where they part.\n"
                   "Results from bench --out give frame times by subsystem against their budgets.\n"
                   "The page needs no other file and no network.\n",
    .examples = "varve report run.h5 --out run.html\n"
                "varve report before.h5 after.h5 bench.json --out change.html\n",
    CLI_OPTIONS(options),
    .main = report_main,
};
