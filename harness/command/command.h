/* What the commands of the varve program share. A command is one constant descriptor, from which
 * come its parsing, its --help, the man page and the shell completion. */
#ifndef HARNESS_COMMAND_COMMAND_H
#define HARNESS_COMMAND_COMMAND_H

#include <varve/scenario.h>

#include <stdio.h>

enum { EXIT_PASSED = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_SYSTEM = 3, EXIT_INTERRUPTED = 130 };

typedef struct cli_option {
    const char *name;     /* without the dashes */
    const char *argument; /* as in "FILE"; NULL for a switch */
    const char *help;
} cli_option;

/* The flags that several commands take. */
enum {
    CLI_SEED = 1,
    CLI_FRAMES = 2,
    CLI_SET = 4,
    CLI_THREADS = 8,
    CLI_KERNEL = 16,
    CLI_PLUGIN = 32,
    CLI_WORLD = 64, /* --world FILE, never written unless the command sets store_writable */
    CLI_SIMULATES = CLI_SEED | CLI_FRAMES | CLI_SET | CLI_THREADS | CLI_KERNEL | CLI_PLUGIN,
};

typedef struct cli_flag {
    const char *name;
    const char *value; /* "" for a switch */
} cli_flag;

/* A parsed command line. */
typedef struct cli_args {
    varve_memory *memory; /* lasts as long as the command */
    char *const *operands;
    size_t operand_count;
    VARVE_LIST(cli_flag) flags; /* all of them, in order */
    varve_options options; /* with the threads, the kernel, the plugins, and warnings printed */
    int32_t frames;        /* -1 unless given */
} cli_args;

typedef struct cli_command {
    const char *name;
    const char *operands; /* as in "SCENARIO..." */
    size_t min_operands, max_operands;
    const char *summary;     /* one line, with no full stop */
    const char *description; /* paragraphs, wrapped at 80 columns */
    const char *examples;    /* command lines, each ending in "\n" */
    unsigned shared;
    const cli_option *options;
    size_t option_count;
    int (*main)(cli_args *args); /* returns the exit status */
} cli_command;

#define CLI_OPTIONS(rows) .options = (rows), .option_count = VARVE_COUNT(rows)

/* ---- help.c ---------------------------------------------------------------------------------- */

/* `commands` end in NULL. */
void cli_print_overview(FILE *stream, const cli_command *const *commands);
void cli_print_help(FILE *stream, const cli_command *command);

/* ---- args.c ---------------------------------------------------------------------------------- */

/* A command's own options and then the shared ones that it takes; NULL past the last. */
const cli_option *cli_option_at(const cli_command *command, size_t index);

/* Parses the words from the command's name on, runs it, and returns its exit status. */
int cli_execute(const cli_command *command, int argc, char **argv);

/* Prints the error to stderr and returns its exit status. */
int cli_fail(const varve_error *error);

/* The last value given for a flag, or NULL. */
const char *cli_value(const cli_args *args, const char *name);

/* The values of a flag that may be repeated, in order; NULL past the last. */
const char *cli_nth_value(const cli_args *args, const char *name, size_t index);

/* These leave *number alone if the flag was not given. */
varve_status cli_integer(const cli_args *args, const char *name, int64_t min, int64_t max,
                         int64_t *number, varve_error *error);
varve_status cli_real(const cli_args *args, const char *name, double min, double max,
                      double *number, varve_error *error);

/* --shard K/N, which is 1/1 if it was not given. */
varve_status cli_shard(const cli_args *args, int32_t *shard, int32_t *shards, varve_error *error);

/* ---- guard.c --------------------------------------------------------------------------------- */

/* The description of a scenario that `shrink` wrote, and so may write again. */
#define CLI_SHRUNK_DESCRIPTION "Written by varve shrink"

/* Guards the operands and the flags' inputs, and checks each file that a flag names as an output.
 */
varve_status cli_guard_flags(const cli_command *command, const cli_args *args, varve_error *error);

/* Fails if a flag names the file as an output. To guard it is to keep all other output off it too.
 */
varve_status cli_refuse_as_output(const cli_args *args, const char *input, varve_error *error);
varve_status cli_guard_input(const cli_args *args, const char *input, varve_error *error);

/* Guards the files that a scenario has read, which is all of them once a run has been made. */
varve_status cli_guard_scenario(const cli_args *args, const varve_scenario *scenario,
                                varve_error *error);

/* ---- shared_flags.c -------------------------------------------------------------------------- */

/* Fills in `options` and `frames` from the parsed flags, and loads the plugins. */
varve_status cli_apply_shared(cli_args *args, varve_error *error);

/* Loads a scenario, or the built-in demo for a NULL file, and applies --seed and --set. */
varve_status cli_load(const cli_args *args, const char *file, varve_scenario **scenario,
                      varve_error *error);

/* Only applies them. On failure the scenario is destroyed and set to NULL. */
varve_status cli_override(const cli_args *args, varve_scenario **scenario, varve_error *error);

#endif
