/* varve diff: the first place in which two traces differ. */
#include "cli/differences.h"

static int diff_main(cli_args *args) {
    const char *const paths[] = {args->operands[0], args->operands[1]};
    return cli_report_differences(args, paths, paths);
}

static const cli_option options[] = {
    {"json", NULL, "Print the difference as one JSON object"},
};

const cli_command cli_diff_command = {
    .name = "diff",
    .operands = "A.h5 B.h5",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Find the first frame, array and cell in which two traces differ",
    .description =
        "Prints the first frame that differs; in it the entity, the array (authoritative\n"
        "ones first) and the cell or event row, with both values; how many cells differ;\n"
        "and the last command before it. If no array differs, it names the entity and the\n"
        "field of the visited state. Where that frame's state was not recorded, the trace\n"
        "is simulated again, if this build reproduces it.\n"
        "\n"
        "The exit status is 0 if the traces agree, and 1 if they do not.\n",
    .examples = "varve diff good.h5 failed/shelf.h5\n",
    .shared = CLI_THREADS | CLI_KERNEL | CLI_PLUGIN,
    CLI_OPTIONS(options),
    .main = diff_main,
};
