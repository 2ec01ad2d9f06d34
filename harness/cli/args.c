/* Parses a command line by its command's descriptor. */
#include "cli/cli.h"
#include "no_memory.h"
#include "scenario/text.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_OPTION = 256 };

/* In the order of the bits of `shared`; every command has the last two. */
static const cli_option shared_options[] = {
    {"seed", "N", "Use this seed in place of the scenario's"},
    {"frames", "N", "Run this many frames; entries past them are skipped"},
    {"set", "ID.KEY=VALUE", "Change a key of an entity, a subsystem or \"world\"; may be repeated"},
    {"threads", "N", "How many threads to use (default: one for each processor)"},
    {"kernel", "NAME", "auto, reference, scalar, avx2, avx512 or neon"},
    {"plugin", "FILE.so", "Load a subsystem of your own; may be repeated"},
    {"world", "FILE", "The terrain's world file; only run writes to it"},
    {"help", NULL, "Show this help"},
    {"version", NULL, "Show the version"},
};

const cli_option *cli_option_at(const cli_command *command, size_t index) {
    if (index < command->option_count) {
        return &command->options[index];
    }
    index -= command->option_count;
    for (size_t i = 0; i < VARVE_COUNT(shared_options); i++) {
        bool taken = command->shared >> i & 1 || i + 2 >= VARVE_COUNT(shared_options);
        if (taken && index-- == 0) {
            return &shared_options[i];
        }
    }
    return NULL;
}

const char *cli_value(const cli_args *args, const char *name) {
    for (size_t i = args->flags.count; i-- > 0;) {
        if (strcmp(args->flags.items[i].name, name) == 0) {
            return args->flags.items[i].value;
        }
    }
    return NULL;
}

varve_status cli_integer(const cli_args *args, const char *name, int64_t min, int64_t max,
                         int64_t *number, varve_error *error) {
    const char *text = cli_value(args, name);
    if (text == NULL) {
        return VARVE_OK;
    }
    char *end;
    errno = 0;
    int64_t given = strtoll(text, &end, 10);
    if (errno || end == text || *end || given < min || given > max) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--%s takes a whole number from %" PRId64 " to %" PRId64
                               ", not \"%s\"",
                               name, min, max, text);
    }
    *number = given;
    return VARVE_OK;
}

varve_status cli_real(const cli_args *args, const char *name, double min, double max,
                      double *number, varve_error *error) {
    const char *text = cli_value(args, name), *end;
    if (text == NULL) {
        return VARVE_OK;
    }
    double given = text_to_number(text, &end);
    if (end == text || *end || !(given >= min && given <= max)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--%s takes a number from %g to %g, not \"%s\"", name, min, max,
                               text);
    }
    *number = given;
    return VARVE_OK;
}

/* ---- Parsing --------------------------------------------------------------------------------- */

static varve_status refuse_flag(const cli_command *command, const char *word, varve_error *error) {
    char name[64];
    const char *bare = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    varve_nearest nearest = {.wanted = name};
    for (size_t i = 0; cli_option_at(command, i); i++) {
        const cli_option *option = cli_option_at(command, i);
        if (strcmp(option->name, name) == 0 && bare == word + 2) {
            return varve_error_set(error, VARVE_BAD_INPUT, "--%s takes %s", name,
                                   option->argument ? option->argument : "no value");
        }
        varve_nearest_offer(&nearest, option->name);
    }
    return varve_error_set(error, VARVE_BAD_INPUT, "%s has no option %s; did you mean --%s?",
                           command->name, word, nearest.best);
}

static varve_status parse(const cli_command *command, int argc, char **argv, cli_args *args,
                          varve_error *error) {
    size_t most = command->option_count + VARVE_COUNT(shared_options) + 1;
    struct option *options = varve_alloc(args->memory, most, sizeof *options);
    char **operands = varve_alloc(args->memory, (size_t)argc, sizeof *operands);
    if (!options || !operands || !VARVE_RESERVE(args->memory, &args->flags, (size_t)argc)) {
        return no_memory(error);
    }
    for (int i = 0; cli_option_at(command, (size_t)i); i++) {
        const cli_option *option = cli_option_at(command, (size_t)i);
        options[i] =
            (struct option){option->name, option->argument != NULL, NULL, FIRST_OPTION + i};
    }
    args->operands = operands;
    opterr = 0;
    for (int code, word = 1; (code = getopt_long(argc, argv, "-h", options, NULL)) != -1;
         word = optind) {
        const char *name = code >= FIRST_OPTION ? options[code - FIRST_OPTION].name : "help";
        /* getopt takes any prefix, which a flag added later could make ambiguous. */
        bool in_full = code >= FIRST_OPTION && strcspn(argv[word] + 2, "=") == strlen(name);
        if (code == 1) {
            operands[args->operand_count++] = optarg;
        } else if (in_full && optarg && !optarg[0]) {
            /* Usually a shell variable that is not set; as a folder it would mean the root. */
            return varve_error_set(error, VARVE_BAD_INPUT, "--%s was given an empty value", name);
        } else if (code == 'h' || in_full) {
            args->flags.items[args->flags.count++] = (cli_flag){name, optarg ? optarg : ""};
        } else {
            return refuse_flag(command, argv[word], error);
        }
        if (code == 'h') {
            return VARVE_OK;
        }
    }
    while (optind < argc) {
        operands[args->operand_count++] = argv[optind++];
    }
    return VARVE_OK;
}

static int execute(const cli_command *command, int argc, char **argv, cli_args *args) {
    varve_error error;
    if (parse(command, argc, argv, args, &error) != VARVE_OK) {
        return cli_fail(&error);
    }
    if (cli_value(args, "help")) {
        cli_print_help(stdout, command);
        return EXIT_PASSED;
    }
    if (cli_value(args, "version")) {
        printf("varve %s\n", varve_version());
        return EXIT_PASSED;
    }
    if (args->operand_count < command->min_operands ||
        args->operand_count > command->max_operands) {
        cli_note("usage: varve %s [OPTIONS] %s (see varve %s --help)", command->name,
                 command->operands ? command->operands : "", command->name);
        return EXIT_USAGE;
    }
    return cli_apply_shared(args, &error) == VARVE_OK ? command->main(args) : cli_fail(&error);
}

int cli_execute(const cli_command *command, int argc, char **argv) {
    cli_args args = {.memory = varve_memory_create(NULL)};
    if (args.memory == NULL) {
        cli_note("out of memory");
        return EXIT_SYSTEM;
    }
    int status = execute(command, argc, argv, &args);
    varve_memory_destroy(args.memory);
    return status;
}
