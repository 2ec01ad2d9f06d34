/* Applies the flags that several commands share, to the options and to a scenario. */
#include "command/command.h"
#include "measure/measure.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/embedded.h"
#include "platform/files.h"
#include "platform/library.h"
#include "scenario/keys.h"
#include "suite/document.h"
#include "text/text.h"

#include <string.h>

/* ---- The options ----------------------------------------------------------------------------- */

typedef const varve_subsystem *plugin_entry(uint32_t *version);

static varve_status load_plugin(const char *file, const varve_subsystem **plugin,
                                varve_error *error) {
    os_function *function;
    const char *failure = os_load_function(file, "varve_plugin", &function);
    if (failure) {
        return varve_error_set(error, VARVE_BAD_INPUT, "cannot load the plugin %s", failure);
    }
    if (function == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "%s is not a Varve plugin: it has no VARVE_PLUGIN(...)", file);
    }
    uint32_t version = 0;
    *plugin = ((plugin_entry *)function)(&version);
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
        return no_memory(error);
    }
    args->options.plugins = plugins;
    for (size_t i = 0; i < args->flags.count; i++) {
        if (strcmp(args->flags.items[i].name, "plugin") == 0) {
            VARVE_TRY(load_plugin(args->flags.items[i].value,
                                  &plugins[args->options.plugin_count++], error));
        }
    }
    VARVE_TRY(varve_upgrade_plugins(args->memory, plugins, args->options.plugin_count, error));
    /* A copy, because commands need to know which options were left to their defaults. */
    varve_options checked = args->options;
    return measure_settle_options(&checked, NULL, error);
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
    console_note("warning: %s", message);
}

static void show_progress(void *user, const char *task, size_t done, size_t total) {
    (void)user;
    console_progress(task, done, total);
}

varve_status cli_apply_shared(cli_args *args, varve_error *error) {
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

/* ---- The scenario ---------------------------------------------------------------------------- */

static varve_status load_demo(varve_scenario **scenario, varve_error *error) {
    const char *text = embedded_text("demo.json");
    varve_value *document;
    VARVE_TRY(varve_json_parse(text, strlen(text), "demo.json", &document, error));
    varve_status status = varve_scenario_create(document, "demo.json", scenario, error);
    varve_value_destroy(document);
    return status;
}

/* A shell's *.json takes in whatever lies beside the scenarios. */
static varve_status refuse_other_kinds(varve_scenario *scenario, varve_error *error) {
    const varve_value *root = varve_scenario_document(scenario);
    document_kind kind = document_kind_of(root);
    if (kind == DOCUMENT_SCENARIO || kind == DOCUMENT_OTHER || varve_value_find(root, "frames") ||
        varve_value_find(root, "duration")) {
        return VARVE_OK;
    }
    varve_error_set(
        error, VARVE_BAD_INPUT,
        "this is %s, not a scenario; given a folder, check, bench and validate pass over it",
        document_kind_name(kind));
    return text_blame_file(error, VARVE_BAD_INPUT, varve_scenario_path(scenario));
}

varve_status cli_load(const cli_args *args, const char *file, varve_scenario **scenario,
                      varve_error *error) {
    VARVE_TRY(file ? varve_scenario_load(file, scenario, error) : load_demo(scenario, error));
    return cli_override(args, scenario, error);
}

varve_status cli_override(const cli_args *args, varve_scenario **scenario, varve_error *error) {
    varve_value *document = varve_scenario_document(*scenario);
    varve_status status = refuse_other_kinds(*scenario, error);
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
