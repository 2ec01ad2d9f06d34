/* A slip of the shell must not cost anyone a file: no output may replace what the command reads,
 * nor a file of a kind that it does not write. And hours of work must not end at a file that
 * cannot be written. */
#include "command/command.h"
#include "no_memory.h"
#include "output/file.h"
#include "platform/files.h"
#include "scenario/scenario.h"
#include "suite/document.h"
#include "text/text.h"

#include <string.h>

static const char *const output_flags[] = {"out", "trace", "junit", "profile", "suggest"};
static const char input_flags[] = "world plugin target against against-plugin judge";

varve_status cli_refuse_as_output(const cli_args *args, const char *input, varve_error *error) {
    for (size_t i = 0; i < VARVE_COUNT(output_flags); i++) {
        const char *path = cli_value(args, output_flags[i]);
        if (os_same_file(path, input) && os_examine(input).kind != OS_FOLDER) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--%s would overwrite %s, which is an input", output_flags[i],
                                   path);
        }
    }
    return VARVE_OK;
}

varve_status cli_guard_input(const cli_args *args, const char *input, varve_error *error) {
    VARVE_TRY(cli_refuse_as_output(args, input, error));
    return output_protect(args->memory, input, error);
}

varve_status cli_guard_scenario(const cli_args *args, const varve_scenario *scenario,
                                varve_error *error) {
    const char *name;
    for (size_t i = 0; (name = varve_scenario_included(scenario, i)); i++) {
        VARVE_TRY(cli_guard_input(args, name, error));
    }
    const void *bytes;
    size_t size;
    for (size_t i = 0; varve_scenario_file(scenario, i, &name, &bytes, &size); i++) {
        char *path = scenario_locate(args->memory, varve_scenario_path(scenario), name);
        varve_status status = path ? cli_guard_input(args, path, error) : no_memory(error);
        varve_free(path);
        VARVE_TRY(status);
    }
    return VARVE_OK;
}

static bool may_replace(const cli_command *command, const char *flag, document_kind kind,
                        const varve_value *root) {
    switch (kind) {
    case DOCUMENT_SCENARIO:
        return strcmp(command->name, "shrink") == 0 &&
               strcmp(text_at(root, "description"), CLI_SHRUNK_DESCRIPTION) == 0;
    case DOCUMENT_TARGET:
        return strcmp(flag, "suggest") == 0;
    case DOCUMENT_RESULTS:
        return strcmp(command->name, "report") != 0;
    case DOCUMENT_TRACE:
        return strcmp(flag, "trace") == 0;
    case DOCUMENT_WORLD:
        return false;
    default:
        return true;
    }
}

static varve_status refuse_users_file(const cli_command *command, const char *flag,
                                      const char *path, varve_error *error) {
    /* A scenario that is refused has not said what it would have read. */
    static const char *const assets[] = {".obj", ".stl", ".gltf", ".glb",   ".vox",
                                         ".png", ".r16", ".raw",  ".golden"};
    for (size_t i = 0; i < VARVE_COUNT(assets); i++) {
        if (text_has_extension(path, assets[i]) && os_examine(path).kind == OS_PLAIN_FILE) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--%s would overwrite %s, which is an input or may be", flag,
                                   path);
        }
    }
    varve_value *root;
    document_kind kind = document_examine(path, &root);
    bool replaceable = may_replace(command, flag, kind, root);
    varve_value_destroy(root);
    if (!replaceable) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "--%s would overwrite %s, which is %s: remove it first, if that is meant", flag, path,
            document_kind_name(kind));
    }
    return VARVE_OK;
}

static bool names_a_file(const cli_command *command, const char *flag) {
    for (size_t i = 0; i < command->option_count; i++) {
        if (strcmp(command->options[i].name, flag) == 0) {
            return strncmp(command->options[i].argument, "FILE", 4) == 0;
        }
    }
    return false;
}

varve_status cli_guard_flags(const cli_command *command, const cli_args *args, varve_error *error) {
    for (size_t i = 0; i < args->operand_count; i++) {
        VARVE_TRY(cli_guard_input(args, args->operands[i], error));
    }
    for (size_t i = 0; i < args->flags.count; i++) {
        if (varve_kinds_include(input_flags, args->flags.items[i].name)) {
            VARVE_TRY(cli_guard_input(args, args->flags.items[i].value, error));
        }
    }
    for (size_t i = 0; i < VARVE_COUNT(output_flags); i++) {
        const char *flag = output_flags[i], *path = cli_value(args, flag);
        if (path == NULL || !names_a_file(command, flag)) {
            continue;
        }
        for (size_t k = 0; k < i; k++) {
            if (os_same_file(path, cli_value(args, output_flags[k])) && !os_is_irregular(path)) {
                return varve_error_set(error, VARVE_BAD_INPUT, "--%s and --%s both name %s",
                                       output_flags[k], flag, path);
            }
        }
        VARVE_TRY(refuse_users_file(command, flag, path, error));
        /* A trace is opened before the first frame, and has rules of its own. */
        VARVE_TRY(strcmp(flag, "trace") != 0 ? output_probe(path, error) : VARVE_OK);
    }
    return VARVE_OK;
}
