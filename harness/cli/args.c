/* Parses a command line by its command's descriptor, and applies the flags that commands share. */
#include "cli/cli.h"

#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/keys.h"
#include "scenario/text.h"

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

static varve_status load_demo(varve_scenario **scenario, varve_error *error) {
    const char *text = cli_embedded("demo.json");
    varve_value *document;
    VARVE_TRY(varve_json_parse(text, strlen(text), "demo.json", &document, error));
    varve_status status = varve_scenario_create(document, "demo.json", scenario, error);
    varve_value_destroy(document);
    return status;
}

varve_status cli_load(const cli_args *args, const char *file, varve_scenario **scenario,
                      varve_error *error) {
    VARVE_TRY(file ? varve_scenario_load(file, scenario, error) : load_demo(scenario, error));
    return cli_override(args, scenario, error);
}

varve_status cli_override(const cli_args *args, varve_scenario **scenario, varve_error *error) {
    varve_value *document = varve_scenario_document(*scenario);
    varve_status status = VARVE_OK;
    for (size_t i = 0; i < args->flags.count && status == VARVE_OK; i++) {
        const cli_flag *flag = &args->flags.items[i];
        if (strcmp(flag->name, "set") == 0) {
            status = varve_scenario_set(*scenario, flag->value, error);
        } else if (strcmp(flag->name, "seed") == 0 && varve_value_kind(document) == VARVE_OBJECT) {
            varve_value_set_position(varve_set_text(document, "seed", flag->value), 0, 0);
        }
    }
    if (status != VARVE_OK) {
        varve_scenario_destroy(*scenario);
        *scenario = NULL;
    }
    return status;
}

/* ---- The shared flags ---- */

static varve_status load_plugin(const char *file, const varve_subsystem **plugin,
                                varve_error *error) {
    /* Without a slash, dlopen would search the system's folders and not this one. */
    char path[4096];
    snprintf(path, sizeof path, "%s%s", strchr(file, '/') ? "" : "./", file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT, "cannot load the plugin %s", dlerror());
    }
    const varve_subsystem *(*entry)(uint32_t *);
    void *symbol = dlsym(library, "varve_plugin");
    if (symbol == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "%s is not a Varve plugin: it has no VARVE_PLUGIN(...)", file);
    }
    memcpy(&entry, &symbol, sizeof entry);
    uint32_t version = 0;
    *plugin = entry(&version);
    if (version != VARVE_PLUGIN_VERSION) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "%s is a plugin of version %u, and Varve %s loads version %d: "
                               "build it again with this Varve's headers",
                               file, version, varve_version(), VARVE_PLUGIN_VERSION);
    }
    return VARVE_OK;
}

static varve_status load_plugins(cli_args *args, varve_error *error) {
    const varve_subsystem **plugins = varve_alloc(args->memory, args->flags.count, sizeof(void *));
    if (plugins == NULL) {
        return varve_value_status(NULL, error);
    }
    args->options.plugins = plugins;
    for (size_t i = 0; i < args->flags.count; i++) {
        if (strcmp(args->flags.items[i].name, "plugin") == 0) {
            VARVE_TRY(load_plugin(args->flags.items[i].value,
                                  &plugins[args->options.plugin_count++], error));
        }
    }
    /* An empty world has the library check the options, before anything else relies on them. */
    varve_value *nothing = varve_value_create(NULL);
    varve_world *world;
    varve_status status = varve_world_create(nothing, &args->options, &world, error);
    varve_world_destroy(world);
    varve_value_destroy(nothing);
    return status;
}

const varve_subsystem *cli_subsystem(const cli_args *args, size_t index) {
    size_t builtin = 0;
    while (varve_builtin(builtin)) {
        builtin++;
    }
    if (index < builtin) {
        return varve_builtin(index);
    }
    return index - builtin < args->options.plugin_count ? args->options.plugins[index - builtin]
                                                        : NULL;
}

static varve_status find_kernel(const char *name, varve_kernel *kernel, varve_error *error) {
    for (*kernel = 0; varve_kernel_name(*kernel); ++*kernel) {
        if (strcmp(varve_kernel_name(*kernel), name) == 0) {
            return VARVE_OK;
        }
    }
    return varve_error_set(
        error, VARVE_BAD_INPUT,
        "unknown kernel \"%s\": choose auto, reference, scalar, avx2, avx512 or neon", name);
}

static void print_warning(void *user, const char *message) {
    (void)user;
    cli_note("warning: %s", message);
}

static void show_progress(void *user, const char *task, size_t done, size_t total) {
    (void)user;
    cli_progress(task, done, total);
}

/* A slip of the shell's completion must not cost anyone a scenario, a trace or a world. */
static varve_status protect_inputs(const cli_args *args, varve_error *error) {
    static const char *const outputs[] = {"out", "trace", "junit", "profile", "suggest"};
    for (size_t i = 0; i < VARVE_COUNT(outputs); i++) {
        const char *path = cli_value(args, outputs[i]);
        bool input = cli_same_file(path, cli_value(args, "world"));
        for (size_t k = 0; k < args->operand_count; k++) {
            input = input || cli_same_file(path, args->operands[k]);
        }
        if (input) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--%s would overwrite %s, which is an input", outputs[i], path);
        }
    }
    return VARVE_OK;
}

static varve_status apply_shared(cli_args *args, varve_error *error) {
    VARVE_TRY(protect_inputs(args, error));
    int64_t frames = -1, threads = 0;
    VARVE_TRY(cli_integer(args, "frames", 0, KEYS_MOST_FRAMES, &frames, error));
    VARVE_TRY(cli_integer(args, "threads", 1, 1024, &threads, error));
    args->frames = (int32_t)frames;
    args->options = (varve_options){.size = sizeof args->options,
                                    .threads = (uint32_t)threads,
                                    .warn = print_warning,
                                    .progress = show_progress,
                                    .store = cli_value(args, "world")};
    const char *kernel = cli_value(args, "kernel");
    VARVE_TRY(find_kernel(kernel ? kernel : "auto", &args->options.kernel, error));
    return load_plugins(args, error);
}

/* ---- Parsing ---- */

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
        return varve_value_status(NULL, error);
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
    return apply_shared(args, &error) == VARVE_OK ? command->main(args) : cli_fail(&error);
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
