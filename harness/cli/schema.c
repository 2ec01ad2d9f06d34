/* varve schema: prints what can be written from the descriptors. */
#include "cli/cli.h"
#include "manual/manual.h"
#include "output/console.h"

#include <string.h>

static varve_status print(const cli_args *args, const char *format, varve_error *error) {
    if (strcmp(format, "markdown") == 0) {
        return manual_print_reference(args, error);
    }
    if (varve_kinds_include("man bash", format)) {
        (format[0] == 'm' ? manual_print_man_page : manual_print_completion)(cli_commands);
        return VARVE_OK;
    }
    if (!varve_kinds_include("scenario target", format)) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "unknown format \"%s\": choose scenario, target, markdown, man or bash", format);
    }
    varve_value *schema = varve_value_create(NULL);
    if (format[0] == 's') {
        manual_scenario_schema(args, schema);
    } else {
        manual_target_schema(schema);
    }
    varve_status status = console_print_json(schema, error);
    varve_value_destroy(schema);
    return status;
}

static int schema_main(cli_args *args) {
    const char *format = cli_value(args, "format");
    varve_error error;
    return print(args, format ? format : "scenario", &error) ? cli_fail(&error) : EXIT_PASSED;
}

static const cli_option options[] = {
    {"format", "NAME",
     "scenario (the default) or target for a JSON Schema; markdown for the reference; man for the "
     "man page; bash for the completion"},
};

const cli_command cli_schema_command = {
    .name = "schema",
    .summary = "Print the JSON Schema of scenarios, for editors",
    .description =
        "Save it, and name it in a scenario's \"$schema\" key: an editor then completes and\n"
        "checks the keys as you type. Plugins that are loaded are included.\n",
    .examples = "varve schema > varve.schema.json\n"
                "varve schema --plugin rope.so --format markdown\n",
    .shared = CLI_PLUGIN,
    CLI_OPTIONS(options),
    .main = schema_main,
};
