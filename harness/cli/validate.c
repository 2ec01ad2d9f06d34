/* varve validate: checks scenarios without running them. */
#include "cli/findings.h"
#include "output/console.h"
#include "platform/files.h"

static int validate_file(const cli_args *args, const char *file) {
    varve_scenario *scenario = NULL;
    varve_run *run = NULL;
    varve_error error;
    int status = EXIT_PASSED;
    if (cli_load(args, file, &scenario, &error) ||
        varve_run_create(scenario, &args->options, args->frames, &run, &error) ||
        varve_run_step(run, &error)) {
        status = cli_fail(&error);
    } else {
        printf("%s ", console_verdict(true));
        console_print_text(stdout, file);
        putchar('\n');
    }
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
    return status;
}

static int validate_folder(const cli_args *args, char *folder) {
    suite_files found;
    varve_error error;
    if (suite_find(args->memory, &folder, 1, &found, &error) != VARVE_OK) {
        return cli_fail(&error);
    }
    int worst = EXIT_PASSED;
    for (size_t i = 0; i < found.scenarios.count; i++) {
        int status = validate_file(args, found.scenarios.items[i].path);
        worst = status > worst ? status : worst;
    }
    cli_print_passed_over(&found);
    return worst;
}

static int validate_main(cli_args *args) {
    int worst = EXIT_PASSED;
    for (size_t i = 0; i < args->operand_count; i++) {
        char *path = args->operands[i];
        int status = os_examine(path).kind == OS_FOLDER ? validate_folder(args, path)
                                                        : validate_file(args, path);
        worst = status > worst ? status : worst;
    }
    return worst;
}

const cli_command cli_validate_command = {
    .name = "validate",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Check scenarios without running them",
    .description =
        "It reads each scenario and its files and sets up its world, so it finds whatever\n"
        "run would refuse. Nothing is stepped, and expectations are not judged.\n"
        "A folder stands for its scenarios, as in `check`.\n",
    .examples = "varve validate scenarios\n",
    .shared = CLI_SIMULATES | CLI_WORLD,
    .main = validate_main,
};
