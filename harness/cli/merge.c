/* varve merge: joins the shards of a sweep. */
#include "cli/trials.h"
#include "no_memory.h"

static varve_status read_shard(varve_memory *memory, const char *file, sweep_results *shard,
                               varve_error *error) {
    varve_value *root = NULL;
    VARVE_TRY(varve_json_load(file, &root, error));
    varve_status status = sweep_read(memory, root, shard, error);
    varve_value_destroy(root);
    if (status != VARVE_OK) {
        snprintf(error->file, sizeof error->file, "%s", file);
    }
    return status;
}

static varve_status merge(const cli_args *args, sweep_results *whole, varve_error *error) {
    sweep_results *shards = varve_alloc(args->memory, args->operand_count, sizeof *shards);
    if (!shards) {
        return no_memory(error);
    }
    for (size_t i = 0; i < args->operand_count; i++) {
        VARVE_TRY(read_shard(args->memory, args->operands[i], &shards[i], error));
    }
    return sweep_merge(args->memory, shards, args->operands, args->operand_count, whole, error);
}

static int merge_main(cli_args *args) {
    sweep_results whole;
    varve_error error;
    return merge(args, &whole, &error) == VARVE_OK ? cli_report_sweep(args, &whole, NULL)
                                                   : cli_fail(&error);
}

static const cli_option options[] = {
    {"out", "FILE", "Write the joined results as JSON"},
    {"json", NULL, "Print that JSON in place of the table"},
};

const cli_command cli_merge_command = {
    .name = "merge",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Join the shards of a sweep",
    .description =
        "Reads what `sweep --shard K/N --out FILE` wrote, in any order, and gives exactly\n"
        "the results and the exit status of the unsharded sweep. A shard that is missing,\n"
        "repeated or of another sweep is an error.\n",
    .examples = "varve merge shard-*.json --out sweep.json\n",
    CLI_OPTIONS(options),
    .main = merge_main,
};
