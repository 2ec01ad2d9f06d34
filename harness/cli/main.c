/* The varve program: picks the command, and turns its outcome into an exit status. */
#include "cli/cli.h"
#include "output/console.h"
#include "platform/files.h"
#include "platform/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const cli_command *find_command(const char *name) {
    varve_nearest nearest = {.wanted = name};
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
        varve_nearest_offer(&nearest, (*command)->name);
    }
    if (os_exists(name) && strchr(name, '.')) {
        console_note("\"%s\" is not a command; did you mean \"varve run %s\"?", name, name);
    } else {
        char hint[VARVE_HINT_SIZE];
        varve_nearest_hint(&nearest, hint);
        console_note("unknown command \"%s\"%s See varve --help.", name, hint[0] ? hint : ".");
    }
    return NULL;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        cli_print_overview(stderr, cli_commands);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("varve %s\n", varve_version());
        return EXIT_PASSED;
    }
    bool help = varve_kinds_include("help --help -h", argv[1]);
    if (help && argc == 2) {
        cli_print_overview(stdout, cli_commands);
        return EXIT_PASSED;
    }
    const cli_command *command = find_command(argv[help ? 2 : 1]);
    if (command == NULL) {
        return EXIT_USAGE;
    }
    if (help) {
        cli_print_help(stdout, command);
        return EXIT_PASSED;
    }
    return cli_execute(command, argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    if (!os_start_program(&argc, &argv)) {
        console_note("out of memory");
        return EXIT_SYSTEM;
    }
    os_survive_size_limit();
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        console_note("cannot write the results: %s", strerror(errno));
        return EXIT_SYSTEM;
    }
    return status;
}
