/* The varve program: picks the command, and turns its outcome into an exit status. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An idle OpenMP thread spins for milliseconds, which ruins any other process on its core. The
 * runtimes read their limits before main, so the only way to set them is to start again. Where that
 * cannot be done, as under an emulator, the run is merely less polite. */
static void bound_spinning(char **argv) {
    if (getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY")) {
        return;
    }
    char self[4096];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self - 1);
    if (length > 0 && setenv("GOMP_SPINCOUNT", "1000", 1) == 0 &&
        setenv("KMP_BLOCKTIME", "0", 0) == 0) {
        self[length] = 0;
        execv(self, argv);
    }
}

static const cli_command *find_command(const char *name) {
    varve_nearest nearest = {.wanted = name};
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
        varve_nearest_offer(&nearest, (*command)->name);
    }
    if (access(name, F_OK) == 0 && strchr(name, '.')) {
        cli_note("\"%s\" is not a command; did you mean \"varve run %s\"?", name, name);
    } else {
        cli_note("unknown command \"%s\"; did you mean \"%s\"? See varve --help.", name,
                 nearest.best);
    }
    return NULL;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        cli_print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("varve %s\n", varve_version());
        return EXIT_PASSED;
    }
    bool help = varve_kinds_include("help --help -h", argv[1]);
    if (help && argc == 2) {
        cli_print_overview(stdout);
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
    if (command->shared & CLI_THREADS) {
        bound_spinning(argv);
    }
    return cli_execute(command, argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_note("cannot write the results: %s", strerror(errno));
        return EXIT_SYSTEM;
    }
    return status;
}
