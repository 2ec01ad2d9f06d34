/* varve verify: proves that a scenario gives the same bits however it is run. */
#include "check/verify.h"
#include "cli/cli.h"
#include "cli/findings.h"
#include "output/console.h"

#include <string.h>

static void report(void *user, const char *way, const finding *found) {
    (void)user;
    if (found->status == VARVE_BAD_INPUT) {
        return;
    }
    printf("%s %s\n", console_verdict(found->kind == FINDING_NONE), way);
    if (found->kind != FINDING_NONE) {
        cli_print_finding(found);
    }
    fflush(stdout);
}

typedef struct verification {
    verify_plan plan;
    finding first;
    int32_t skipped;
} verification;

static void skip(void *user, const char *way, const char *subsystem) {
    ((verification *)user)->skipped++;
    printf("skip %s: %s says that it cannot be\n", way, subsystem);
}

static void work(void *user, size_t index, job_pulse *pulse, FILE *out) {
    (void)index;
    verification *self = user;
    self->plan.pulse = pulse;
    verify_scenario(&self->plan, &self->first);
    fwrite(&self->first, sizeof self->first, 1, out);
    fwrite(&self->skipped, sizeof self->skipped, 1, out);
}

static varve_status done(void *user, size_t index, const job_result *result, varve_error *error) {
    (void)index;
    (void)error;
    verification *self = user;
    self->first = *job_finding(result);
    if (result->death.kind != FINDING_NONE) {
        report(NULL, "the run did not finish", &self->first);
    } else {
        memcpy(&self->skipped, (const finding *)result->bytes + 1, sizeof self->skipped);
    }
    return VARVE_OK;
}

static varve_status verify(cli_args *args, verification *self, varve_error *error) {
    int64_t samples = VERIFY_SAMPLES;
    job_plan job = {
        .count = 1, .width = 1, .timeout = 600, .user = self, .work = work, .done = done};
    VARVE_TRY(cli_integer(args, "samples", 0, INT32_MAX, &samples, error));
    VARVE_TRY(cli_timeout(args, &job.timeout, error));
    self->plan = (verify_plan){.options = args->options,
                               .frames = args->frames,
                               .samples = (int32_t)samples,
                               .report = report,
                               .skip = skip,
                               .user = self};
    VARVE_TRY(cli_load_valid(args, args->operands[0], &self->plan.scenario, error));
    return jobs_run(&job, error);
}

static int verify_main(cli_args *args) {
    verification self = {0};
    varve_error error;
    varve_status status = verify(args, &self, &error);
    varve_scenario_destroy(self.plan.scenario);
    if (status != VARVE_OK) {
        return cli_fail(&error);
    }
    if (self.first.kind == FINDING_NONE && self.skipped > 0) {
        printf("Every frame has the same bits, in every way but the %d skipped.\n", self.skipped);
    } else if (self.first.kind == FINDING_NONE) {
        puts("Every frame has the same bits, in every way.");
    } else if (self.first.kind == FINDING_ERROR) {
        console_print_text(stderr, self.first.message);
        fputc('\n', stderr);
    }
    return cli_finding_status(&self.first);
}

static const cli_option options[] = {
    {"samples", "N", "Resume and rebuild at about N random frames (default: 16)"},
    {"timeout", "SECONDS", "Call it a hang when one frame takes this long (default: 600)"},
};

const cli_command cli_verify_command = {
    .name = "verify",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Prove that a scenario gives the same bits however it is run",
    .description =
        "Runs the scenario once with its invariants checked in every frame. Then runs it\n"
        "on more threads, with every kernel that this processor has, with derived data\n"
        "and hashes rebuilt from scratch, and resumed from snapshots, and compares every\n"
        "frame. A mismatch is named by frame, subsystem, array and cell.\n"
        "\n"
        "--kernel tries that kernel alone, and --threads that count besides one. The\n"
        "scenario's expectations are not judged.\n",
    .examples = "varve verify shelf.json\n"
                "varve verify shelf.json --plugin ./my-fire.so --samples 1000\n",
    .shared = CLI_SIMULATES | CLI_WORLD,
    CLI_OPTIONS(options),
    .main = verify_main,
};
