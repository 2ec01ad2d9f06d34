/* varve list: the kernels, targets and subsystems that this program has. */
#include "cli/cli.h"

static int list_main(cli_args *args) {
    puts("Kernels");
    for (varve_kernel kernel = VARVE_KERNEL_REFERENCE; varve_kernel_name(kernel); kernel++) {
        printf("  %-12s%s\n", varve_kernel_name(kernel),
               varve_kernel_available(kernel) ? "available" : "not on this processor");
    }
    puts("\nSubsystems");
    for (size_t i = 0; varve_builtin(i); i++) {
        printf("  %-12s%s\n", varve_builtin(i)->name, varve_builtin(i)->help);
    }
    (void)args;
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
