/* Flags and output that check, verify, sweep and shrink have in common. */
#include "cli/findings.h"

#include "output/console.h"

#include <string.h>

varve_status cli_load_valid(const cli_args *args, const char *file, varve_scenario **scenario,
                            varve_error *error) {
    VARVE_TRY(cli_load(args, file, scenario, error));
    varve_options quiet = args->options;
    quiet.warn = NULL;
    varve_run *run = NULL;
    varve_status status = varve_run_create(*scenario, &quiet, args->frames, &run, error);
    varve_run_destroy(run);
    return status == VARVE_OK ? cli_guard_scenario(args, *scenario, error) : status;
}

varve_status cli_timeout(const cli_args *args, double *seconds, varve_error *error) {
    return cli_real(args, "timeout", 0.01, 1e9, seconds, error);
}

varve_status cli_jobs(const cli_args *args, uint32_t *width, varve_error *error) {
    int64_t jobs = 0;
    VARVE_TRY(cli_integer(args, "jobs", 1, 1000, &jobs, error));
    *width = (uint32_t)jobs;
    return VARVE_OK;
}

void cli_print_details(const char *text) {
    while (*text) {
        char line[8192];
        size_t length = strcspn(text, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        fputs("     ", stdout);
        console_print_text(stdout, line);
        putchar('\n');
        text += length + (text[length] != '\0');
    }
}

void cli_print_finding(const finding *found) {
    char text[FINDING_TEXT_SIZE];
    cli_print_details(finding_text(found, text));
}

varve_status cli_find_suite(const cli_args *args, suite_files *found, varve_error *error) {
    VARVE_TRY(suite_find(args->memory, args->operands, args->operand_count, found, error));
    for (size_t i = 0; i < found->scenarios.count; i++) {
        VARVE_TRY(cli_guard_input(args, found->scenarios.items[i].path, error));
    }
    return VARVE_OK;
}

void cli_print_passed_over(const suite_files *found) {
    for (size_t i = 0; i < found->passed_over.count; i++) {
        fputs("skip ", stdout);
        console_print_text(stdout, found->passed_over.items[i].path);
        printf(": %s\n", found->passed_over.items[i].reason);
    }
}

int cli_finding_status(const finding *found) {
    if (found->kind == FINDING_ERROR) {
        return found->status == VARVE_BAD_INPUT ? EXIT_USAGE : EXIT_SYSTEM;
    }
    return found->kind == FINDING_NONE ? EXIT_PASSED : EXIT_FAILED;
}
