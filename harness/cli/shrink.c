/* varve shrink: cuts a failing scenario to a minimal one that fails alike. */
#include "check/shrink.h"
#include "cli/trials.h"
#include "output/console.h"
#include "platform/terminal.h"

static size_t commands_in(const varve_value *document) {
    return varve_value_count(varve_value_find(document, "script"));
}

static void tell(FILE *stream, const shrink_result *result, size_t before,
                 const varve_value *document) {
    fprintf(stream, "%s after %zu runs, with %zu of %zu commands left. It still fails:\n",
            os_interrupted() ? "Interrupted" : "Shrunk", result->runs, commands_in(document),
            before);
    char text[FINDING_TEXT_SIZE];
    if (stream == stdout) {
        cli_print_finding(&result->found);
    } else {
        console_note("%s", finding_text(&result->found, text));
    }
}

static varve_status shrink(cli_args *args, varve_scenario **scenario, varve_error *error) {
    shrink_plan plan = {.exact = cli_value(args, "exact") != NULL, .stop = os_interrupted};
    VARVE_TRY(cli_load_for_trials(args, scenario, &plan.trial, &plan.timeout, error));
    varve_value *document = varve_scenario_document(*scenario);
    size_t before = commands_in(document);
    shrink_result result;
    os_catch_interrupts();
    VARVE_TRY(shrink_scenario(&plan, *scenario, &result, error));
    if (result.found.kind == FINDING_NONE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s: %s", args->operands[0],
                               os_interrupted()
                                   ? "interrupted before it had failed"
                                   : "it does not fail, so there is nothing to shrink");
    }
    const char *out = cli_value(args, "out");
    if (out) {
        varve_set_text(document, "description", CLI_SHRUNK_DESCRIPTION);
    }
    VARVE_TRY(out ? cli_save_scenario(*scenario, document, out, error)
                  : console_print_json(document, error));
    tell(out ? stdout : stderr, &result, before, document);
    return VARVE_OK;
}

static int shrink_main(cli_args *args) {
    varve_scenario *scenario = NULL;
    varve_error error;
    varve_status status = shrink(args, &scenario, &error);
    varve_scenario_destroy(scenario);
    return status == VARVE_OK ? EXIT_PASSED : cli_fail(&error);
}

static const cli_option options[] = {
    {"out", "FILE", "Write the small scenario there, and not to standard output"},
    {"exact", NULL, "Keep the very value that a failed expectation met"},
    CLI_TRIAL_OPTIONS,
};

const cli_command cli_shrink_command = {
    .name = "shrink",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Cut a failing scenario to a minimal one that fails alike",
    .description =
        "Drops commands, entities and frames for as long as the same failure stays: an\n"
        "expectation that is missed on the same side, an invariant, a crash, a hang, or a\n"
        "mismatch that `verify` finds. Ctrl-C keeps what has been cut so far.\n"
        "\n"
        "The exit status is 0 once the small scenario is written, and 2 if the scenario\n"
        "does not fail.\n",
    .examples = "varve shrink failures/shelf-seed-17.json --out small.json\n",
    .shared = CLI_SIMULATES,
    CLI_OPTIONS(options),
    .main = shrink_main,
};
