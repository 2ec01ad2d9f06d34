/* varve report: traces and benchmark results as one HTML page. */
#include "report/report.h"
#include "bench/bench.h"
#include "cli/pictures.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/file.h"
#include "platform/folders.h"
#include "text/text.h"

#include <errno.h>
#include <string.h>

/* The results that were found in folders. */
typedef struct archive {
    VARVE_LIST(varve_value *) results;
    VARVE_LIST(const char *) files;
} archive;

/* JSON of another kind, such as a target, may lie among results, and is passed over. */
static varve_status load_stored(const cli_args *args, const char *path, archive *found,
                                varve_error *error) {
    VARVE_TRY(cli_guard_input(args, path, error));
    varve_value *results = NULL;
    varve_status status = bench_load_results(path, &results, error);
    if (status == VARVE_BAD_INPUT && results != NULL &&
        varve_value_find(results, "benchmarks") == NULL) {
        console_note("warning: %s is not results of bench, and is left out", path);
        varve_value_destroy(results);
        return VARVE_OK;
    }
    const char *file = varve_alloc_text(args->memory, path);
    if (file == NULL || !VARVE_PUSH(args->memory, &found->files, file) ||
        !VARVE_PUSH(args->memory, &found->results, results)) {
        varve_value_destroy(results);
        return no_memory(error);
    }
    return status;
}

static varve_status load_folder(const cli_args *args, const char *folder, archive *found,
                                varve_error *error) {
    os_names names = {0};
    size_t before = found->files.count;
    if (!os_list_folder(args->memory, folder, &names)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "cannot read %s: %s", folder,
                               strerror(errno));
    }
    for (size_t i = 0; i < names.count; i++) {
        char path[OS_PATH_SIZE];
        snprintf(path, sizeof path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 names.items[i]);
        if (text_has_extension(path, ".json")) {
            VARVE_TRY(load_stored(args, path, found, error));
        }
    }
    return found->files.count > before
               ? VARVE_OK
               : varve_error_set(error, VARVE_BAD_INPUT, "%s holds no results of varve bench --out",
                                 folder);
}

static varve_status load_files(const cli_args *args, report_job *job, archive *found,
                               varve_error *error) {
    VARVE_LIST(trace_reader *) traces = {0};
    if (!VARVE_RESIZE(args->memory, &job->inputs, args->operand_count) ||
        !VARVE_RESERVE(args->memory, &traces, args->operand_count)) {
        return no_memory(error);
    }
    for (size_t i = 0; i < args->operand_count; i++) {
        report_input *input = &job->inputs.items[i];
        input->path = args->operands[i];
        if (os_examine(input->path).kind == OS_FOLDER) {
            VARVE_TRY(load_folder(args, input->path, found, error));
        } else if (cli_looks_like_json(input->path)) {
            VARVE_TRY(bench_load_results(input->path, &input->results, error));
        } else {
            VARVE_TRY(trace_reader_open(input->path, &input->trace, error));
            traces.items[traces.count++] = input->trace;
        }
    }
    if (found->files.count > 0) {
        VARVE_TRY(history_build(args->memory, (const varve_value *const *)found->results.items,
                                found->files.items, found->files.count, &job->past, error));
    }
    return cli_check_filter(&job->filter, traces.items, traces.count, error);
}

static varve_status make_report(const cli_args *args, report_job *job, archive *found,
                                varve_error *error) {
    const char *path = cli_value(args, "out") != NULL ? cli_value(args, "out") : "report.html";
    int64_t states = 100;
    VARVE_TRY(cli_integer(args, "pictures", 0, 1000, &states, error));
    job->most_states = (size_t)states;
    VARVE_TRY(cli_read_picture_flags(args, &job->filter, &job->lens, error));
    VARVE_TRY(load_files(args, job, found, error));
    output_file output;
    VARVE_TRY(output_open(&output, path, error));
    varve_status status = report_write(job, output.stream, error);
    if (status != VARVE_OK) {
        output_discard(&output);
        return status;
    }
    VARVE_TRY(output_close(&output, error));
    if (job->past.runs.count > 0) {
        history_print_shifts(&job->past);
    }
    fputs("wrote ", stdout);
    console_print_text(stdout, path);
    putchar('\n');
    return VARVE_OK;
}

static int report_main(cli_args *args) {
    report_job job = {.memory = args->memory, .options = &args->options};
    varve_error error;
    archive found = {0};
    varve_status status = make_report(args, &job, &found, &error);
    for (size_t i = 0; i < found.results.count; i++) {
        varve_value_destroy(found.results.items[i]);
    }
    for (size_t i = 0; i < job.inputs.count; i++) {
        trace_reader_close(job.inputs.items[i].trace);
        varve_value_destroy(job.inputs.items[i].results);
    }
    return status == VARVE_OK ? EXIT_PASSED : cli_fail(&error);
}

static const cli_option options[] = {
    {"out", "FILE", "The page to write (default: report.html)"},
    {"pictures", "N", "The most recorded states to keep of each trace (default: 100)"},
    CLI_PICTURE_OPTIONS,
};

const cli_command cli_report_command = {
    .name = "report",
    .operands = "FILE_OR_FOLDER...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Make one HTML page from traces and benchmark results",
    .description =
        "The page starts with what failed, where and by how much. A trace gives its world\n"
        "in 3D, plots, commands and events, under one frame cursor. Two runs of one\n"
        "scenario are shown side by side, with the first place where they differ. Results\n"
        "from bench --out give budgets, comparisons, hitches and frame times.\n"
        "A folder of such results gives each timer and counter over the commits, and the\n"
        "places where a level shifted, which are printed too.\n"
        "The page needs no other file and no network.\n",
    .examples = "varve report run.h5 --out run.html\n"
                "varve report before.h5 after.h5 bench.json --out change.html\n"
                "varve report history --out history.html\n",
    .shared = CLI_THREADS | CLI_KERNEL | CLI_PLUGIN,
    CLI_OPTIONS(options),
    .main = report_main,
};
