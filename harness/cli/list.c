/* varve list: the kernels, targets and subsystems that this program has. */
#include "cli/cli.h"

#include "bench/target.h"
#include "output/console.h"

static void print_row(const char *name, const char *text) {
    printf("  %-11s ", name);
    console_print_text(stdout, text ? text : "");
    putchar('\n');
}

static int list_main(cli_args *args) {
    puts("Kernels");
    for (varve_kernel kernel = VARVE_KERNEL_REFERENCE; varve_kernel_name(kernel); kernel++) {
        print_row(varve_kernel_name(kernel),
                  varve_kernel_available(kernel) ? "available" : "not on this processor");
    }
    puts("\nTargets");
    for (const char *const *name = target_shipped; *name; name++) {
        bench_target target;
        varve_error error;
        varve_status status = target_load(args->memory, *name, &target, &error);
        varve_value_destroy(target.document);
        if (status != VARVE_OK) {
            return cli_fail(&error);
        }
        print_row(*name, target.keys.description);
    }
    puts("\nSubsystems");
    for (size_t i = 0; varve_options_subsystem(&args->options, i); i++) {
        print_row(varve_options_subsystem(&args->options, i)->name,
                  varve_options_subsystem(&args->options, i)->help);
    }
    return EXIT_PASSED;
}

const cli_command cli_list_command = {
    .name = "list",
    .summary = "List the kernels, targets and subsystems",
    .description = "Kernels are marked by whether this processor can run them.\n",
    .examples = "varve list\n"
                "varve list --plugin rope.so\n",
    .shared = CLI_PLUGIN,
    .main = list_main,
};
