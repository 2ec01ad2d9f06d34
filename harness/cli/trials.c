/* Loads and saves the scenarios of sweep and shrink, and reports sweeps. */
#include "cli/trials.h"

#include "check/rehome.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/file.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_FAILURES_SHOWN = 20 };

static varve_status settle_frames(const cli_args *args, varve_scenario **scenario,
                                  varve_error *error) {
    varve_run *run = NULL;
    varve_scenario *settled = NULL;
    VARVE_TRY(varve_run_create(*scenario, &args->options, args->frames, &run, error));
    varve_status status = varve_scenario_create(varve_run_resolved(run),
                                                varve_scenario_path(*scenario), &settled, error);
    varve_run_destroy(run);
    varve_scenario_destroy(*scenario);
    *scenario = settled;
    return status;
}

varve_status cli_load_for_trials(const cli_args *args, varve_scenario **scenario, trial_plan *trial,
                                 double *timeout, varve_error *error) {
    int64_t megabytes = 8192;
    *timeout = 60;
    VARVE_TRY(cli_timeout(args, timeout, error));
    VARVE_TRY(cli_integer(args, "memory", 1, 1 << 30, &megabytes, error));
    *trial = (trial_plan){.options = args->options, .memory_limit = (size_t)megabytes << 20};
    VARVE_TRY(cli_load_valid(args, args->operands[0], scenario, error));
    return args->frames >= 0 ? settle_frames(args, scenario, error) : VARVE_OK;
}

varve_status cli_save_scenario(const varve_scenario *scenario, varve_value *document,
                               const char *path, varve_error *error) {
    VARVE_TRY(output_make_folders_for(path, error));
    varve_value_remove(varve_value_find(document, "$schema"));
    VARVE_TRY(rehome_files(scenario, document, path, error));
    return output_write_json(path, document, error);
}

static void print_cell(const sweep_results *results, size_t cell) {
    for (size_t axis = 0; axis < results->axes.count; axis++) {
        putchar(' ');
        console_print_text(stdout, results->axes.items[axis].key);
        putchar('=');
        console_print_text(stdout, sweep_value(results, cell, axis));
    }
}

static void print_failures(const sweep_results *results, const char *folder) {
    size_t failures = 0;
    for (size_t i = 0; i < results->runs.count; i++) {
        const sweep_run *run = &results->runs.items[i];
        if (run->failure == FINDING_NONE || ++failures > MOST_FAILURES_SHOWN) {
            continue;
        }
        printf("%s seed %" PRIu64, console_verdict(false), run->seed);
        print_cell(results, run->cell);
        fputs(": ", stdout);
        console_print_text(stdout, folder ? folder : "");
        fputs(folder ? "/" : "", stdout);
        console_print_text(stdout, run->file);
        putchar('\n');
        finding found;
        finding_set(&found, run->failure, run->frame, "%s", run->message);
        cli_print_finding(&found);
    }
    if (failures > MOST_FAILURES_SHOWN) {
        printf("and %zu more failures\n", failures - MOST_FAILURES_SHOWN);
    }
}

/* Leaves out the metrics that are `alike`, which may be NULL. */
static void print_spread(const sweep_results *results, const bool *alike) {
    size_t width = strlen("metric"), shown = 0;
    for (size_t i = 0; i < results->metrics.count; i++) {
        size_t length = strlen(results->metrics.items[i]);
        width = length > width ? length : width;
        shown += alike == NULL || !alike[i];
    }
    if (shown == 0) {
        return;
    }
    printf("%-*s", (int)width, "metric");
    for (size_t j = 0; j < SWEEP_STATS; j++) {
        printf(" %11s", sweep_stat_names[j]);
    }
    for (size_t i = 0; i < results->metrics.count; i++) {
        if (alike != NULL && alike[i]) {
            continue;
        }
        double stats[SWEEP_STATS];
        bool known = sweep_spread(results, i, stats);
        putchar('\n');
        console_print_text(stdout, results->metrics.items[i]);
        printf("%*s", (int)(width - strlen(results->metrics.items[i])), "");
        for (size_t j = 0; known && j < SWEEP_STATS; j++) {
            printf(" %11.6g", stats[j]);
        }
    }
    putchar('\n');
}

static bool is_alike_in_all_cells(const sweep_results *results, size_t metric) {
    double firsts[SWEEP_STATS] = {0};
    bool alike = true;
    for (size_t first = 0; first < results->runs.count && alike;) {
        sweep_results cell = sweep_cell_from(results, first);
        double stats[SWEEP_STATS] = {0};
        sweep_spread(&cell, metric, first == 0 ? firsts : stats);
        for (size_t j = 0; j < SWEEP_STATS && first > 0; j++) {
            alike = alike && stats[j] == firsts[j];
        }
        first += cell.runs.count;
    }
    return alike;
}

/* A table for each cell, of the metrics that the varied values made any difference to. */
static void print_grid(varve_memory *memory, const sweep_results *results) {
    bool *alike = varve_alloc(memory, results->metrics.count, sizeof *alike);
    for (size_t i = 0; alike != NULL && i < results->metrics.count; i++) {
        alike[i] = is_alike_in_all_cells(results, i);
    }
    for (size_t first = 0; first < results->runs.count;) {
        sweep_results cell = sweep_cell_from(results, first);
        fputs("\nWith", stdout);
        print_cell(results, cell.runs.items->cell);
        printf(": %zu of %zu failed\n", sweep_failures(&cell), cell.runs.count);
        print_spread(&cell, alike);
        first += cell.runs.count;
    }
    varve_free(alike);
}

int cli_report_sweep(const cli_args *args, const sweep_results *results, const char *folder) {
    size_t failures = sweep_failures(results);
    const char *out = cli_value(args, "out");
    bool json = cli_value(args, "json") != NULL;
    if (!json) {
        print_spread(results, NULL);
        if (results->axes.count > 0) {
            print_grid(args->memory, results);
        }
        print_failures(results, folder);
        printf("%zu %s: %zu passed, %zu failed\n", results->runs.count,
               results->axes.count > 0 ? "runs" : "seeds", results->runs.count - failures,
               failures);
    }
    varve_error error;
    varve_value *root = varve_value_create(NULL);
    varve_status status = root ? VARVE_OK : no_memory(&error);
    if (out || json) {
        sweep_write(results, root);
    }
    status = status == VARVE_OK && json ? console_print_json(root, &error) : status;
    status = status == VARVE_OK && out ? output_write_json(out, root, &error) : status;
    varve_value_destroy(root);
    if (status != VARVE_OK) {
        return cli_fail(&error);
    }
    return failures > 0 ? EXIT_FAILED : EXIT_PASSED;
}
