/* Every command of the program, in the order that --help lists them. X(name) stands for the
 * descriptor cli_name_command. */
#include "cli/cli.h"

/* clang-format off */
#define COMMANDS(X) \
    X(init) \
    X(run) \
    X(inspect) \
    X(export) \
    X(report) \
    X(check) \
    X(verify) \
    X(diff) \
    X(replay) \
    X(sweep) \
    X(merge) \
    X(shrink) \
    X(bench) \
    X(fracture) \
    X(validate) \
    X(schema) \
    X(list)
/* clang-format on */

#define DECLARE(name) extern const cli_command cli_##name##_command;
#define ADDRESS(name) &cli_##name##_command,

COMMANDS(DECLARE)

const cli_command *const cli_commands[] = {COMMANDS(ADDRESS) NULL};
