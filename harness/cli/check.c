/* varve check: holds scenarios to their expectations and their golden files. */
#include "cli/check_job.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/junit.h"
#include "platform/files.h"

#include <string.h>

enum { MOST_ORPHANS_SHOWN = 10 };

typedef struct checker {
    check_job_plan plan;
    bool json;
    suite_files found;
    golden_names orphans;
    VARVE_LIST(junit_case) cases;
    size_t failures;
    int status;
} checker;

static void examine_job(void *user, size_t index, job_pulse *pulse, FILE *out) {
    check_job_examine(&((const checker *)user)->plan, index, pulse, out);
}

static void record_job(void *user, size_t index, job_pulse *pulse, FILE *out) {
    check_job_record(&((const checker *)user)->plan, index, pulse, out);
}

/* ---- Hearing the children -------------------------------------------------------------------- */

/* Returns the report, which may be in `text`. */
static const char *hear(checker *self, const job_result *result, verdict *heard,
                        char text[FINDING_TEXT_SIZE]) {
    const char *report = result->bytes;
    if (result->death.kind != FINDING_NONE) {
        *heard = (verdict){EXIT_FAILED, result->death.frame - 1, result->death.frame - 1,
                           "the run crashed or hung in the next frame"};
        report = finding_text(&result->death, text);
    } else {
        memcpy(heard, report + result->size - sizeof *heard, sizeof *heard);
    }
    self->status = heard->status > self->status ? heard->status : self->status;
    if (heard->status > EXIT_FAILED) {
        console_print_text(stderr, report);
        fputc('\n', stderr);
    }
    return report;
}

static varve_status examined(void *user, size_t index, const job_result *result,
                             varve_error *error) {
    checker *self = user;
    varve_memory *memory = self->plan.args->memory;
    char text[FINDING_TEXT_SIZE];
    const char *report = hear(self, result, &self->plan.verdicts[index], text);
    int status = self->plan.verdicts[index].status;
    self->failures += status != EXIT_PASSED;
    if (!self->json) {
        printf("%s ", console_verdict(status == EXIT_PASSED));
        console_print_text(stdout, self->plan.scenarios.items[index].path);
        putchar('\n');
        cli_print_details(status > EXIT_FAILED ? "it could not be checked" : report);
        fflush(stdout);
    }
    junit_case outcome = {.name = self->plan.names.items[index],
                          .outcome = status == EXIT_PASSED   ? JUNIT_PASSED
                                     : status == EXIT_FAILED ? JUNIT_FAILED
                                                             : JUNIT_ERROR,
                          .message = varve_alloc_text(memory, report),
                          .seconds = result->seconds};
    return outcome.message && VARVE_PUSH(memory, &self->cases, outcome) ? VARVE_OK
                                                                        : no_memory(error);
}

static varve_status recorded(void *user, size_t index, const job_result *result,
                             varve_error *error) {
    (void)index;
    (void)error;
    checker *self = user;
    verdict heard;
    char text[FINDING_TEXT_SIZE];
    const char *report = hear(self, result, &heard, text);
    if (report[0] && heard.status <= EXIT_FAILED) {
        FILE *stream = self->json ? stderr : stdout;
        console_print_text(stream, report);
        fputc('\n', stream);
    }
    return VARVE_OK;
}

/* ---- Before the runs ------------------------------------------------------------------------- */

/* To learn what the scenarios read is to load them all, so it is done only if there is cause. */
static varve_status guard_against_junit(const checker *self, varve_error *error) {
    const cli_args *args = self->plan.args;
    const char *junit = cli_value(args, "junit");
    bool suspect =
        junit && os_examine(junit).kind == OS_PLAIN_FILE && !os_starts_with(junit, "<?xml");
    for (size_t i = 0; junit && i < self->plan.names.count; i++) {
        char path[OWNERS_PATH_SIZE];
        owners_path(&self->plan.goldens, self->plan.names.items[i], path);
        VARVE_TRY(cli_refuse_as_output(args, path, error));
        varve_scenario *scenario = NULL;
        if (suspect) {
            cli_load_valid(args, self->found.scenarios.items[i].path, &scenario, NULL);
        }
        varve_status status = scenario ? cli_guard_scenario(args, scenario, error) : VARVE_OK;
        varve_scenario_destroy(scenario);
        VARVE_TRY(status);
    }
    return VARVE_OK;
}

/* Whoever names only files has not said that they are all there is. */
static bool looks_for_orphans(const cli_args *args) {
    bool whole = cli_value(args, "strict");
    for (size_t i = 0; i < args->operand_count; i++) {
        whole = whole || os_examine(args->operands[i]).kind == OS_FOLDER;
    }
    return whole;
}

static varve_status choose_scenarios(checker *self, varve_error *error) {
    check_job_plan *plan = &self->plan;
    int32_t shard, shards;
    VARVE_TRY(cli_shard(plan->args, &shard, &shards, error));
    VARVE_TRY(cli_find_suite(plan->args, &self->found, error));
    VARVE_TRY(owners_assign(&plan->goldens, &self->found, &plan->names, error));
    VARVE_TRY(guard_against_junit(self, error));
    if (shard == 1 && looks_for_orphans(plan->args)) {
        VARVE_TRY(
            owners_find_orphans(&plan->goldens, &self->found, &plan->names, &self->orphans, error));
    }
    plan->scenarios = self->found.scenarios;
    size_t count = 0;
    for (size_t i = (size_t)shard - 1; i < plan->scenarios.count; i += (size_t)shards) {
        plan->scenarios.items[count] = plan->scenarios.items[i];
        plan->names.items[count++] = plan->names.items[i];
    }
    plan->scenarios.count = plan->names.count = count;
    plan->verdicts = varve_alloc(plan->args->memory, count + 1, sizeof *plan->verdicts);
    return plan->verdicts ? VARVE_OK : no_memory(error);
}

/* ---- After them ------------------------------------------------------------------------------ */

static varve_status judge_orphans(checker *self, varve_error *error) {
    varve_memory *memory = self->plan.args->memory;
    bool strict = cli_value(self->plan.args, "strict");
    for (size_t i = 0; i < self->orphans.count; i++) {
        char path[OWNERS_PATH_SIZE], message[OWNERS_PATH_SIZE + 64];
        owners_path(&self->plan.goldens, self->orphans.items[i], path);
        snprintf(message, sizeof message, "no scenario here owns the golden file %s", path);
        if (strict || i < MOST_ORPHANS_SHOWN) {
            console_note("%s%s", strict ? "" : "warning: ", message);
        } else if (i == MOST_ORPHANS_SHOWN) {
            console_note("warning: nor %zu more, which --strict names", self->orphans.count - i);
        }
        junit_case outcome = {
            .name = varve_alloc_text(memory, path + strlen(self->plan.goldens.folder) + 1),
            .outcome = strict ? JUNIT_FAILED : JUNIT_SKIPPED,
            .message = varve_alloc_text(memory, message)};
        if (!outcome.name || !outcome.message || !VARVE_PUSH(memory, &self->cases, outcome)) {
            return no_memory(error);
        }
        self->failures += strict;
        self->status = strict && self->status == EXIT_PASSED ? EXIT_FAILED : self->status;
    }
    return VARVE_OK;
}

static varve_status print_json(const checker *self, size_t passed, varve_error *error) {
    static const char *const outcomes[] = {
        [JUNIT_PASSED] = "passed", [JUNIT_FAILED] = "failed", [JUNIT_ERROR] = "error"};
    const check_job_plan *plan = &self->plan;
    char path[OWNERS_PATH_SIZE];
    varve_value *root = varve_value_create(NULL);
    varve_set_text(root, "format", "varve-check");
    varve_set_number(root, "version", 1);
    varve_set_number(root, "passed", (double)passed);
    varve_set_number(root, "failed", (double)self->failures);
    varve_value *list = varve_set_kind(root, "scenarios", VARVE_SEQUENCE);
    for (size_t i = 0; i < plan->scenarios.count; i++) {
        varve_value *row = varve_set_kind(list, "[]", VARVE_OBJECT);
        varve_set_text(row, "file", plan->scenarios.items[i].path);
        varve_set_text(row, "golden", owners_path(&plan->goldens, plan->names.items[i], path));
        varve_set_text(row, "outcome", outcomes[self->cases.items[i].outcome]);
        if (plan->verdicts[i].frame >= 0) {
            varve_set_number(row, "frame", plan->verdicts[i].frame);
        }
        varve_set_text(row, "message", self->cases.items[i].message);
        varve_set_number(row, "seconds", rint(self->cases.items[i].seconds * 1e3) / 1e3);
    }
    list = varve_set_kind(root, "passed_over", VARVE_SEQUENCE);
    for (size_t i = 0; i < self->found.passed_over.count; i++) {
        varve_value *row = varve_set_kind(list, "[]", VARVE_OBJECT);
        varve_set_text(row, "file", self->found.passed_over.items[i].path);
        varve_set_text(row, "reason", self->found.passed_over.items[i].reason);
    }
    list = varve_set_kind(root, "orphans", VARVE_SEQUENCE);
    for (size_t i = 0; i < self->orphans.count; i++) {
        varve_set_text(list, "[]", owners_path(&plan->goldens, self->orphans.items[i], path));
    }
    varve_status status = console_print_json(root, error);
    varve_value_destroy(root);
    return status;
}

static varve_status check(checker *self, varve_error *error) {
    cli_args *args = self->plan.args;
    job_plan jobs = {.timeout = 600, .user = self, .work = examine_job, .done = examined};
    VARVE_TRY(cli_timeout(args, &jobs.timeout, error));
    VARVE_TRY(cli_jobs(args, &jobs.width, error));
    VARVE_TRY(choose_scenarios(self, error));
    jobs.count = self->plan.scenarios.count;
    jobs_share(jobs.count, &jobs.width, &args->options.threads);
    args->options.progress = NULL;
    VARVE_TRY(jobs_run(&jobs, error));
    size_t passed = jobs.count - self->failures;
    VARVE_TRY(judge_orphans(self, error));
    if (self->json) {
        VARVE_TRY(print_json(self, passed, error));
    } else {
        cli_print_passed_over(&self->found);
        printf("%zu passed, %zu failed\n", passed, self->failures);
    }
    const char *junit = cli_value(args, "junit");
    if (junit) {
        VARVE_TRY(junit_write(junit, "varve check", self->cases.items, self->cases.count, error));
    }
    jobs.work = record_job;
    jobs.done = recorded;
    jobs.notes = self->plan.verdicts;
    jobs.notes_size = jobs.count * sizeof *self->plan.verdicts;
    return self->plan.traces && passed < jobs.count ? jobs_run(&jobs, error) : VARVE_OK;
}

static int check_main(cli_args *args) {
    const char *goldens = cli_value(args, "golden");
    checker self = {.json = cli_value(args, "json") != NULL};
    self.plan = (check_job_plan){.args = args,
                                 .goldens = {args->memory, goldens ? goldens : "results/golden",
                                             check_job_was_written_from, &self.plan},
                                 .traces = cli_value(args, "traces"),
                                 .update = cli_value(args, "update") != NULL};
    varve_error error;
    return check(&self, &error) == VARVE_OK ? self.status : cli_fail(&error);
}

static const cli_option options[] = {
    {"golden", "DIR", "Where the golden files are (default: results/golden)"},
    {"update", NULL, "Write the golden files, and say what changed"},
    {"strict", NULL, "Fail on a golden file that no scenario owns"},
    {"shard", "K/N", "Check only the Kth of N shares of the scenarios, counted from 1"},
    {"json", NULL, "Print the results as one JSON object"},
    {"junit", "FILE", "Write the results as JUnit XML too"},
    {"traces", "DIR", "Record each failure there, with the state of its first wrong frame"},
    {"jobs", "N", "How many scenarios run at once (default: one for each processor)"},
    {"timeout", "SECONDS", "Call it a hang when one frame takes this long (default: 600)"},
};

const cli_command cli_check_command = {
    .name = "check",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Hold scenarios to their golden hashes",
    .description =
        "Runs each scenario, judges its expectations, and compares every frame with its\n"
        "golden file: STEM.golden for STEM.json. A failure names the first frame and the\n"
        "subsystem that changed, and the final metrics that moved. A missing golden file\n"
        "is a failure, and --update refuses a scenario whose expectations fail.\n"
        "\n"
        "A folder stands for every *.json in it, at any depth, less hidden ones, targets,\n"
        "schemas, results and what scenarios include. A folder that holds a file "
        "called\n" SUITE_SKIP_FILE " is left out, unless it is named itself.\n",
    .examples = "varve check scenarios --update\n"
                "varve check scenarios --strict --junit check.xml --traces failed\n",
    .shared = CLI_SIMULATES,
    CLI_OPTIONS(options),
    .main = check_main,
};
