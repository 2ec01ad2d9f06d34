/* varve init: writes a small suite to start from. Its files are those of harness/starter. */
#include "cli/cli.h"
#include "manual/manual.h"
#include "output/console.h"
#include "output/embedded.h"
#include "output/file.h"

static const struct {
    const char *path, *source; /* the schema has no source */
} files[] = {
    {"scenarios/level.obj", "starter/level.obj"},
    {"scenarios/level.json", "starter/level.json"},
    {"scenarios/walk.json", "starter/walk.json"},
    {"scenarios/drop.json", "starter/drop.json"},
    {"scenarios/target.json", "starter/target.json"},
    {"scenarios/varve.schema.json", NULL},
    {".github/workflows/varve.yml", "starter/varve.yml"},
};

enum { PATH_SIZE = OS_PATH_SIZE + 64 };

static const char *path_of(const cli_args *args, size_t index, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%s%s%s", args->operand_count ? args->operands[0] : "",
             args->operand_count ? "/" : "", files[index].path);
    return path;
}

static varve_status put_schema(const cli_args *args, FILE *stream, varve_error *error) {
    varve_value *schema = varve_value_create(NULL);
    manual_scenario_schema(args, schema);
    varve_status status = output_put_json(stream, schema, error);
    varve_value_destroy(schema);
    return status;
}

static varve_status write_files(const cli_args *args, output_batch *batch, varve_error *error) {
    char path[PATH_SIZE];
    if (args->operand_count && !args->operands[0][0]) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the folder's name is empty");
    }
    for (size_t i = 0; i < VARVE_COUNT(files); i++) {
        if (os_exists(path_of(args, i, path))) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "%s exists already, so nothing has been written", path);
        }
    }
    for (size_t i = 0; i < VARVE_COUNT(files); i++) {
        output_file output;
        VARVE_TRY(output_batch_open(batch, &output, path_of(args, i, path), error));
        if (files[i].source) {
            fputs(embedded_text(files[i].source), output.stream);
        } else if (put_schema(args, output.stream, error) != VARVE_OK) {
            output_discard(&output);
            return error->status;
        }
        VARVE_TRY(output_close(&output, error));
    }
    return output_batch_commit(batch, error);
}

static int init_main(cli_args *args) {
    output_batch batch = {.memory = args->memory};
    varve_error error;
    varve_status status = write_files(args, &batch, &error);
    output_batch_discard(&batch);
    if (status != VARVE_OK) {
        return cli_fail(&error);
    }
    for (size_t i = 0; i < VARVE_COUNT(files); i++) {
        char path[PATH_SIZE];
        fputs("wrote ", stdout);
        console_print_text(stdout, path_of(args, i, path));
        putchar('\n');
    }
    printf("\nNext%s:\n"
           "  varve check scenarios --update    # writes results/golden; commit it with the rest\n"
           "  varve bench scenarios --target scenarios/target.json\n"
           "The workflow's first lines say which two variables it needs.\n",
           args->operand_count ? ", in that folder" : "");
    return EXIT_PASSED;
}

const cli_command cli_init_command = {
    .name = "init",
    .operands = "[FOLDER]",
    .max_operands = 1,
    .summary = "Write a small suite to start from, in your own repository",
    .description =
        "Into FOLDER, by default this one, it writes scenarios/ with a level, two\n"
        "scenarios, a target and the schema; and a GitHub workflow that installs Varve and\n"
        "gates on them. If any of those files exists, it writes none.\n",
    .examples = "varve init\n",
    .shared = CLI_PLUGIN,
    .main = init_main,
};
