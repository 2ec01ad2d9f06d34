/* varve validate: checks scenarios without running them. */
#include "cli/cli.h"
#include "output/console.h"

static int validate_main(cli_args *args) {
    int worst = EXIT_PASSED;
    for (size_t i = 0; i < args->operand_count; i++) {
        varve_scenario *scenario = NULL;
        varve_run *run = NULL;
        varve_error error;
        if (cli_load(args, args->operands[i], &scenario, &error) ||
            varve_run_create(scenario, &args->options, args->frames, &run, &error) ||
            varve_run_step(run, &error)) {
            int status = cli_fail(&error);
            worst = status > worst ? status : worst;
        } else {
            printf("%s ", console_verdict(true));
            console_print_text(stdout, args->operands[i]);
            putchar('\n');
        }
        varve_run_destroy(run);
        varve_scenario_destroy(scenario);
    }
    return worst;
}

const cli_command cli_validate_command = {
    .name = "validate",
    .operands = "SCENARIO...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Check scenarios without running them",
    .description =
        "It reads each scenario and its files and sets up its world, so it finds whatever\n"
        "run would refuse. Nothing is stepped, and expectations are not judged.\n",
    .examples = "varve validate scenarios/*/*.json\n",
    .shared = CLI_SIMULATES | CLI_WORLD,
    .main = validate_main,
};
