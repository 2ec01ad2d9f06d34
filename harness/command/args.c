/* Parses a command line by its command's descriptor. */
#include "command/command.h"
#include "no_memory.h"
#include "output/console.h"
#include "text/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

const char *cli_nth_value(const cli_args *args, const char *name, size_t index) {
    for (size_t i = 0; i < args->flags.count; i++) {
        if (strcmp(args->flags.items[i].name, name) == 0 && index-- == 0) {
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

int cli_fail(const varve_error *error) {
    console_error(error);
    return error->status == VARVE_BROKEN      ? EXIT_FAILED
           : error->status == VARVE_BAD_INPUT ? EXIT_USAGE
                                              : EXIT_SYSTEM;
}

varve_status cli_shard(const cli_args *args, int32_t *shard, int32_t *shards, varve_error *error) {
    enum { MOST_SHARDS = 1000000 };
    const char *text = cli_value(args, "shard") ? cli_value(args, "shard") : "1/1";
    char *slash, *end = NULL;
    int64_t k = strtoll(text, &slash, 10), n = *slash == '/' ? strtoll(slash + 1, &end, 10) : 0;
    if (text[strspn(text, "0123456789/")] || !end || *end || k < 1 || k > n || n > MOST_SHARDS) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--shard takes K/N with K from 1 to N, as in 3/8, not \"%s\"", text);
    }
    *shard = (int32_t)k;
    *shards = (int32_t)n;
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
    char hint[VARVE_HINT_SIZE];
    if (varve_nearest_hint(&nearest, hint)[0]) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s has no option %s; did you mean --%s?",
                               command->name, word, nearest.best);
    }
    return varve_error_set(error, VARVE_BAD_INPUT, "%s has no option %s; see varve %s --help",
                           command->name, word, command->name);
}

/* The option that --NAME or --NAME=VALUE names in full. A prefix will not do, since a flag added
 * later could make it ambiguous. */
static const cli_option *find_option(const cli_command *command, const char *word) {
    if (strncmp(word, "--", 2) != 0) {
        return NULL;
    }
    size_t length = strcspn(word + 2, "=");
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
        if (strlen(option->name) == length && strncmp(option->name, word + 2, length) == 0) {
            break;
        }
    }
    return option;
}

/* Reads the flag at argv[*at], and steps onto its value if that is the next word. */
static varve_status parse_flag(const cli_command *command, int argc, char **argv, int *at,
                               cli_flag *flag, varve_error *error) {
    const char *word = argv[*at], *equals = strchr(word, '=');
    const cli_option *option = find_option(command, word);
    if (option && !option->argument && !equals) {
        *flag = (cli_flag){option->name, ""};
        return VARVE_OK;
    }
    if (!option || !option->argument || (!equals && *at + 1 == argc)) {
        return refuse_flag(command, word, error);
    }
    *flag = (cli_flag){option->name, equals ? equals + 1 : argv[++*at]};
    if (flag->value[0] == 0) {
        /* Usually a shell variable that is not set; as a folder it would mean the root. */
        return varve_error_set(error, VARVE_BAD_INPUT, "--%s was given an empty value", flag->name);
    }
    return VARVE_OK;
}

/* GNU's conventions: flags and operands mix, and all that follows "--" is an operand. */
static varve_status parse(const cli_command *command, int argc, char **argv, cli_args *args,
                          varve_error *error) {
    char **operands = varve_alloc(args->memory, (size_t)argc, sizeof *operands);
    if (!operands || !VARVE_RESERVE(args->memory, &args->flags, (size_t)argc)) {
        return no_memory(error);
    }
    args->operands = operands;
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        char *word = argv[at];
        if (flags_ended || word[0] != '-' || word[1] == 0) {
            operands[args->operand_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (word[1] == 'h') {
            args->flags.items[args->flags.count++] = (cli_flag){"help", ""};
            break;
        } else {
            cli_flag *flag = &args->flags.items[args->flags.count++];
            VARVE_TRY(parse_flag(command, argc, argv, &at, flag, error));
        }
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
        console_note("usage: varve %s [OPTIONS] %s (see varve %s --help)", command->name,
                     command->operands ? command->operands : "", command->name);
        return EXIT_USAGE;
    }
    if (cli_guard_flags(command, args, &error) || cli_apply_shared(args, &error)) {
        return cli_fail(&error);
    }
    return command->main(args);
}

int cli_execute(const cli_command *command, int argc, char **argv) {
    cli_args args = {.memory = varve_memory_create(NULL)};
    if (args.memory == NULL) {
        console_note("out of memory");
        return EXIT_SYSTEM;
    }
    int status = execute(command, argc, argv, &args);
    varve_memory_destroy(args.memory);
    return status;
}
