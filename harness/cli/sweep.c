/* varve sweep: runs a scenario with many seeds, and keeps every failure as a scenario. */
#include "check/chaos.h"
#include "cli/trials.h"
#include "golden/fingerprint.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/escape.h"
#include "platform/files.h"

#include <inttypes.h>
#include <string.h>

enum { CHAOS_COMMANDS = 40, PATH_SIZE = 4096 };

typedef struct sweeper {
    const cli_args *args;
    varve_scenario *scenario;
    trial_plan trial;
    sweep_results results;
    char folder[PATH_SIZE]; /* for the failures */

} sweeper;

/* Turns a scenario into that of one run. */
static varve_status vary(const sweeper *self, varve_scenario *scenario, sweep_run run,
                         varve_error *error) {
    VARVE_TRY(sweep_set_cell(self->args->memory, &self->results, run.cell, scenario, error));
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, run.seed);
    varve_set_text(varve_scenario_document(scenario), "seed", digits);
    size_t commands = (size_t)self->results.chaos;
    return commands ? chaos_add(scenario, &self->trial.options, commands, error) : VARVE_OK;
}

static void work(void *user, size_t index, job_pulse *pulse, FILE *out) {
    sweeper *self = user;
    varve_error error;
    if (vary(self, self->scenario, sweep_run_at(&self->results, index), &error) == VARVE_OK) {
        trial_run(&self->trial, self->scenario, pulse, out);
    } else {
        trial_give_up(&error, out);
    }
}

/* The child may have died, so its scenario is made again here. */
static varve_status save_failure(sweeper *self, const finding *found, sweep_run *run,
                                 varve_error *error) {
    char name[ESCAPE_NAME_SIZE], file[ESCAPE_NAME_SIZE + 80], path[PATH_SIZE + sizeof file];
    char cell[32] = "";
    if (self->results.axes.count > 0) {
        snprintf(cell, sizeof cell, "-grid-%zu", run->cell + 1);
    }
    snprintf(file, sizeof file, "%s%s-seed-%" PRIu64 ".json",
             escape_file_name(self->results.name, name), cell, run->seed);
    snprintf(path, sizeof path, "%s/%s", self->folder, file);
    if (os_same_file(path, varve_scenario_path(self->scenario))) {
        /* The scenario of an earlier failure is being swept. */
        snprintf(file, sizeof file, "%s%s-seed-%" PRIu64 "-again.json", name, cell, run->seed);
        snprintf(path, sizeof path, "%s/%s", self->folder, file);
    }
    run->failure = found->kind;
    run->frame = found->frame;
    run->message = varve_alloc_text(self->args->memory, found->message);
    run->file = varve_alloc_text(self->args->memory, file);

    varve_scenario *copy = NULL;
    VARVE_TRY(varve_scenario_create(varve_scenario_document(self->scenario),
                                    varve_scenario_path(self->scenario), &copy, error));
    varve_status status = vary(self, copy, *run, error);
    if (status == VARVE_OK) {
        status = cli_save_scenario(self->scenario, varve_scenario_document(copy), path, error);
    }
    varve_scenario_destroy(copy);
    return status;
}

static varve_status done(void *user, size_t index, const job_result *result, varve_error *error) {
    sweeper *self = user;
    varve_memory *memory = self->args->memory;
    sweep_run *run = &self->results.runs.items[index];
    const finding *found = job_finding(result);
    const trial_result *trial = result->bytes;
    *run = sweep_run_at(&self->results, index);
    if (result->death.kind == FINDING_NONE && trial->finished) {
        double *values = varve_alloc(memory, self->trial.metric_count, sizeof *values);
        run->hash = trial->hash;
        run->values =
            values ? memcpy(values, trial->metrics, self->trial.metric_count * sizeof *values)
                   : NULL;
    }
    if (found->status == VARVE_SYSTEM) {
        return varve_error_set(error, VARVE_SYSTEM, "seed %" PRIu64 ": %s", run->seed,
                               found->message);
    }

    if (found->kind != FINDING_NONE) {
        VARVE_TRY(save_failure(self, found, run, error));
    }
    console_progress("sweep", index + 1, self->results.runs.count);
    return varve_memory_failed(memory) ? no_memory(error) : VARVE_OK;
}

/* Some input is refused only as the world is built. If the scenario is refused as it stands, that
 * is one error, and not a failure of every seed. */
static void set_up(void *user, size_t index, job_pulse *pulse, FILE *out) {
    (void)index;
    (void)pulse;
    sweeper *self = user;
    varve_options quiet = self->trial.options;
    quiet.warn = NULL;
    varve_run *run = NULL;
    varve_error error = {0};
    if (varve_run_create(self->scenario, &quiet, -1, &run, &error) == VARVE_OK) {
        varve_run_step(run, &error);
    }
    varve_run_destroy(run);
    fwrite(&error, sizeof error, 1, out);
}

static varve_status heed_refusal(void *user, size_t index, const job_result *result,
                                 varve_error *error) {
    (void)user;
    (void)index;
    const varve_error *heard = result->bytes;
    if (result->death.kind != FINDING_NONE || heard->status != VARVE_BAD_INPUT) {
        return VARVE_OK;
    }
    *error = *heard;
    return VARVE_BAD_INPUT;
}

static varve_status read_seeds(const cli_args *args, sweep_results *results, varve_error *error) {
    const char *text = cli_value(args, "seeds");
    const char *end = sweep_parse_seed(text ? text : "1..100", &results->first_seed);
    results->last_seed = results->first_seed;
    if (end && strncmp(end, "..", 2) == 0) {
        end = sweep_parse_seed(end + 2, &results->last_seed);
    }
    if (!end || *end || results->last_seed < results->first_seed) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--seeds takes FIRST..LAST or one seed, as in 1..1000, not \"%s\"",
                               text);
    }
    if (results->last_seed - results->first_seed >= SWEEP_MAX_SEEDS) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--seeds takes at most %d seeds at a time",
                               SWEEP_MAX_SEEDS);
    }
    return cli_shard(args, &results->shard, &results->shards, error);
}

/* Each value is tried once, beside the first of every other key, so that a misspelt one is an error
 * and no failure. That also loads the files that they name. It leaves the first cell set. */
static varve_status try_values(sweeper *self, varve_error *error) {
    const sweep_results *results = &self->results;
    varve_options quiet = self->args->options;
    quiet.warn = NULL;
    size_t stride = sweep_cell_count(results);
    for (size_t axis = 0; axis < results->axes.count; axis++) {
        stride /= results->axes.items[axis].values.count;
        for (size_t i = results->axes.items[axis].values.count; i-- > 0;) {
            varve_run *run = NULL;
            VARVE_TRY(
                sweep_set_cell(self->args->memory, results, i * stride, self->scenario, error));
            VARVE_TRY(varve_run_create(self->scenario, &quiet, -1, &run, error));
            varve_run_destroy(run);
        }
    }
    return cli_guard_scenario(self->args, self->scenario, error);
}

static varve_status read_grid(sweeper *self, varve_error *error) {
    const cli_args *args = self->args;
    const char *text;
    for (size_t i = 0; (text = cli_nth_value(args, "vary", i)) != NULL; i++) {
        VARVE_TRY(sweep_add_axis(args->memory, &self->results, text, error));
    }
    if (!sweep_is_within_limit(&self->results)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--seeds and --vary make more than %d runs",
                               SWEEP_MAX_SEEDS);
    }
    return try_values(self, error);
}

static varve_status read_flags(sweeper *self, varve_error *error) {
    const cli_args *args = self->args;
    VARVE_TRY(read_seeds(args, &self->results, error));
    VARVE_TRY(read_grid(self, error));
    int64_t commands = cli_value(args, "chaos") ? CHAOS_COMMANDS : 0;
    VARVE_TRY(cli_integer(args, "commands", 1, 10000, &commands, error));
    self->results.chaos = (int32_t)commands;
    self->results.verify = cli_value(args, "verify") != NULL;
    if (commands > 0 && !cli_value(args, "keep-expect")) {
        varve_value_remove(varve_value_find(varve_scenario_document(self->scenario), "expect"));
    }

    const char *folder = cli_value(args, "failures"), *out = cli_value(args, "out");
    const char *slash = out && !folder ? strrchr(out, '/') : NULL;
    snprintf(self->folder, sizeof self->folder, "%.*s%s", slash ? (int)(slash + 1 - out) : 0,
             slash ? out : "", folder ? folder : "failures");

    return VARVE_OK;
}

static varve_status describe(sweeper *self, varve_error *error) {
    varve_memory *memory = self->args->memory;
    sweep_results *results = &self->results;
    varve_run *run = NULL;
    VARVE_TRY(varve_run_create(self->scenario, &self->args->options, -1, &run, error));
    const varve_world *world = varve_run_world(run);
    static const char *const no_effect[] = {"description", "record", "seed", NULL};
    results->name = varve_alloc_text(memory, varve_run_name(run));
    results->frames = varve_run_frames(run);
    results->scenario = fingerprint_of(self->scenario, no_effect);
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_SUBSYSTEMS); i++) {
        results->scenario =
            varve_mix(results->scenario, varve_world_subsystem(world, i)->behaviour);
    }
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_METRICS); i++) {
        const char *name = varve_alloc_text(memory, varve_world_name(world, VARVE_ALL_METRICS, i));
        (void)VARVE_PUSH(memory, &results->metrics, name);
    }
    varve_run_destroy(run);
    if (!VARVE_RESIZE(memory, &results->runs, sweep_share(results)) ||
        varve_memory_failed(memory)) {
        return no_memory(error);
    }
    self->trial.metrics = results->metrics.items;
    self->trial.metric_count = results->metrics.count;
    self->trial.verify = results->verify;
    return VARVE_OK;
}

static varve_status sweep(sweeper *self, varve_error *error) {
    job_plan plan = {.user = self, .work = work, .done = done};
    VARVE_TRY(cli_jobs(self->args, &plan.width, error));
    VARVE_TRY(cli_load_for_trials(self->args, &self->scenario, &self->trial, &plan.timeout, error));
    VARVE_TRY(read_flags(self, error));
    VARVE_TRY(describe(self, error));
    plan.count = self->results.runs.count;
    uint32_t threads = self->args->options.threads;
    jobs_share(plan.count, &plan.width, &threads);
    VARVE_TRY(
        jobs_run(&(job_plan){1, 1, plan.timeout, self, set_up, heed_refusal, NULL, 0}, error));
    return jobs_run(&plan, error);
}

static int sweep_main(cli_args *args) {
    sweeper self = {.args = args};
    varve_error error;
    varve_status status = sweep(&self, &error);
    varve_scenario_destroy(self.scenario);
    return status == VARVE_OK ? cli_report_sweep(args, &self.results, self.folder)
                              : cli_fail(&error);
}

static const cli_option options[] = {
    {"seeds", "FIRST..LAST", "The seeds to run, or just one (default: 1..100)"},
    {"vary", "ID.KEY=A,B", "Run each seed with each value; repeat it for a grid"},
    {"shard", "K/N", "Run only the Kth of N shares of them, counted from 1"},
    {"chaos", NULL, "Add random commands to each run, and drop its expectations"},
    {"commands", "N", "As --chaos, with this many commands (default: 40)"},
    {"keep-expect", NULL, "With --chaos, keep the expectations: they hold whatever is done"},
    {"verify", NULL, "Put each run through `verify` too"},
    {"out", "FILE", "Write the results as JSON, which `merge` reads"},
    {"json", NULL, "Print that JSON in place of the table"},
    {"failures", "DIR", "Where failing scenarios go (default: failures, beside --out)"},
    {"jobs", "N", "How many seeds run at once (default: one for each processor)"},
    CLI_TRIAL_OPTIONS,
};

const cli_command cli_sweep_command = {
    .name = "sweep",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Run a scenario with many seeds, in search of failures",
    .description =
        "Runs each seed in a process of its own, checks the invariants in every frame,\n"
        "judges the expectations, and prints how the final metrics spread. Each failure,\n"
        "crashes and hangs included, is saved as a scenario for `shrink`.\n"
        "\n"
        "--chaos draws commands from the subsystems' own tables: a random subset of kinds\n"
        "for each seed, with values mostly like the scenario's own and sometimes at the\n"
        "edges of their ranges.\n",
    .examples = "varve sweep shelf.json --seeds 1..1000 --chaos\n"
                "varve sweep shelf.json --seeds 1..10 --vary lamp.rate=5,20,80\n"
                "varve sweep shelf.json --seeds 1..100000 --shard 3/8 --out shard-3.json\n",
    .shared = CLI_SIMULATES & ~CLI_SEED,
    CLI_OPTIONS(options),
    .main = sweep_main,
};
