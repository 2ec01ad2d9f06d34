/* varve check: holds scenarios to their expectations and their golden files. */
#include "check/drift.h"
#include "check/suite.h"
#include "cli/findings.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/file.h"
#include "output/junit.h"
#include "platform/files.h"
#include "text/text.h"
#include "trace/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 4400, MAX_GOLDEN_BYTES = 1 << 30 };

/* What a child says of its scenario, after the lines of its report. */
typedef struct verdict {
    int status;
    int32_t frame;   /* the first that is wrong, or -1 if there is nothing to record */
    int32_t last;    /* the last that can be computed, or -1 for all of them */
    char cause[256]; /* for the trace; empty if only expectations failed */
} verdict;

typedef struct checker {
    cli_args *args;
    const char *goldens, *traces;
    bool update;
    suite scenarios;
    verdict *verdicts;
    junit_case *cases;
    size_t failures;
    int status;
} checker;

/* ---- In a child ----------------------------------------------------------------------------- */

typedef struct sitting {
    const checker *checker;
    const suite_entry *entry;
    job_pulse *pulse;
    FILE *report;
    varve_memory *memory;
    varve_scenario *scenario;
    varve_run *run;
    verdict verdict;
    varve_error error;
} sitting;

static varve_status read_golden(sitting *s, const char *path, golden *old) {
    uint8_t *bytes = NULL;
    size_t size = 0;
    VARVE_TRY(text_read_file(s->memory, path, MAX_GOLDEN_BYTES, &bytes, &size, &s->error));
    varve_status status = golden_parse(s->memory, bytes, size, old, &s->error);
    snprintf(s->error.file, sizeof s->error.file, "%s", status == VARVE_OK ? "" : path);
    return status;
}

static void judge_expectations(sitting *s) {
    for (size_t i = 0; varve_run_expectation(s->run, i); i++) {
        finding found;
        char text[FINDING_TEXT_SIZE];
        if (finding_of_expectation(&found, s->run, i)) {
            fprintf(s->report, "%s\n", finding_text(&found, text));
            s->verdict.status = EXIT_FAILED;
            s->verdict.frame = s->verdict.frame < 0 ? found.frame : s->verdict.frame;
        }
    }
}

static varve_status compare(sitting *s, const char *path, const golden *now) {
    golden old;
    int32_t frame = -1;
    if (!os_exists(path) && errno == ENOENT) {
        fprintf(s->report, "the golden file %s is missing: --update writes it\n", path);
        s->verdict.status = EXIT_FAILED;
    } else {
        VARVE_TRY(read_golden(s, path, &old));
        if (drift_report(s->report, &old, now, s->checker->args->frames >= 0, &frame)) {
            s->verdict =
                (verdict){EXIT_FAILED, frame, -1, "the bits differ from the golden file's"};
        }
    }
    judge_expectations(s);
    return VARVE_OK;
}

static varve_status update(sitting *s, const char *path, const golden *now) {
    judge_expectations(s);
    if (s->verdict.status != EXIT_PASSED) {
        fputs("the golden file is not updated while an expectation fails\n", s->report);
        return VARVE_OK;
    }
    golden old;
    int32_t frame = -1;
    bool changed =
        read_golden(s, path, &old) != VARVE_OK || drift_report(s->report, &old, now, false, &frame);
    /* Even with the same hashes, the fingerprint and the versions may have moved. */
    output_file output;
    VARVE_TRY(output_open(&output, path, &s->error));
    golden_write(output.stream, now);
    VARVE_TRY(output_close(&output, &s->error));
    if (changed) {
        fprintf(s->report, "wrote %s\n", path);
    }
    return VARVE_OK;
}

static varve_status examine(sitting *s) {
    const cli_args *args = s->checker->args;
    VARVE_TRY(cli_load(args, s->entry->path, &s->scenario, &s->error));
    VARVE_TRY(varve_run_create(s->scenario, &args->options, args->frames, &s->run, &s->error));
    golden now;
    varve_status status = drift_record(s->memory, s->run, s->pulse, &now, &s->error);
    if (status == VARVE_BROKEN) {
        s->verdict.frame = s->verdict.last = varve_run_frame(s->run);
        snprintf(s->verdict.cause, sizeof s->verdict.cause, "%s", s->error.message);
    }
    VARVE_TRY(status);
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s.golden", s->checker->goldens, s->entry->stem);
    return s->checker->update ? update(s, path, &now) : compare(s, path, &now);
}

static varve_status record_frames(sitting *s, const verdict *failure, trace_writer *writer) {
    for (int32_t frame = 0; frame <= varve_run_frames(s->run); frame++) {
        job_beat(s->pulse, frame);
        VARVE_TRY(varve_run_step(s->run, &s->error));
        bool wanted = frame == failure->frame || frame + 1 == failure->frame;
        VARVE_TRY(trace_writer_frame(writer, wanted, &s->error));
    }
    return VARVE_OK;
}

static varve_status record(sitting *s) {
    const checker *self = s->checker;
    const verdict *failure = &self->verdicts[s->entry - self->scenarios.items];
    if (failure->frame < 0) {
        return VARVE_OK;
    }
    varve_options options = self->args->options;
    options.warn = NULL;
    VARVE_TRY(cli_load(self->args, s->entry->path, &s->scenario, &s->error));
    /* The array that went wrong may be one that the scenario leaves out of its traces. */
    varve_value_remove(varve_value_find(varve_scenario_document(s->scenario), "record.only"));
    int32_t frames = failure->last >= 0 ? failure->last : self->args->frames;
    VARVE_TRY(varve_run_create(s->scenario, &options, frames, &s->run, &s->error));
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s.h5", self->traces, s->entry->stem);
    trace_writer *writer = NULL;
    VARVE_TRY(output_make_folders(self->traces, &s->error));
    VARVE_TRY(trace_writer_open(path, s->run, &options, &writer, &s->error));
    varve_status status = record_frames(s, failure, writer);
    if (failure->cause[0] != '\0' && status == VARVE_OK) {
        trace_writer_note_failure(writer, failure->frame, failure->cause);
    }
    if (status != VARVE_OK) {
        trace_writer_note_failure(writer, varve_run_frame(s->run), s->error.message);
        trace_writer_abandon(writer);
        return status;
    }
    VARVE_TRY(trace_writer_close(writer, &s->error));
    fprintf(s->report, "Recorded %s, with the state of frame %d", path, failure->frame);
    return VARVE_OK;
}

static void sit(const checker *self, size_t index, job_pulse *pulse, FILE *out,
                varve_status (*task)(sitting *)) {
    sitting s = {.checker = self,
                 .entry = &self->scenarios.items[index],
                 .pulse = pulse,
                 .report = out,
                 .memory = self->args->memory,
                 .verdict = {EXIT_PASSED, -1, -1, ""}};
    if (task(&s) != VARVE_OK) {
        finding found;
        finding_of_error(&found, s.verdict.frame, &s.error);
        char text[FINDING_TEXT_SIZE];
        fputs(finding_text(&found, text), out);
        s.verdict.status = cli_finding_status(&found);
    }
    fputc('\0', out);
    fwrite(&s.verdict, sizeof s.verdict, 1, out);
    varve_run_destroy(s.run);
    varve_scenario_destroy(s.scenario);
}

static void examine_job(void *user, size_t index, job_pulse *pulse, FILE *out) {
    sit(user, index, pulse, out, examine);
}

static void record_job(void *user, size_t index, job_pulse *pulse, FILE *out) {
    sit(user, index, pulse, out, record);
}

/* ---- In the parent -------------------------------------------------------------------------- */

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
    const suite_entry *entry = &self->scenarios.items[index];
    char text[FINDING_TEXT_SIZE];
    const char *report = hear(self, result, &self->verdicts[index], text);
    int status = self->verdicts[index].status;
    self->failures += status != EXIT_PASSED;
    printf("%s ", console_verdict(status == EXIT_PASSED));
    console_print_text(stdout, entry->path);
    putchar('\n');
    cli_print_details(status > EXIT_FAILED ? "it could not be checked" : report);
    fflush(stdout);
    self->cases[index] = (junit_case){.name = entry->stem,
                                      .file = entry->path,
                                      .outcome = status == EXIT_PASSED   ? JUNIT_PASSED
                                                 : status == EXIT_FAILED ? JUNIT_FAILED
                                                                         : JUNIT_ERROR,
                                      .message = varve_alloc_text(self->args->memory, report),
                                      .seconds = result->seconds};
    return self->cases[index].message ? VARVE_OK : no_memory(error);
}

static varve_status recorded(void *user, size_t index, const job_result *result,
                             varve_error *error) {
    (void)index;
    (void)error;
    verdict heard;
    char text[FINDING_TEXT_SIZE];
    const char *report = hear(user, result, &heard, text);
    if (report[0] && heard.status <= EXIT_FAILED) {
        console_print_text(stdout, report);
        putchar('\n');
    }
    return VARVE_OK;
}

static varve_status check(checker *self, varve_error *error) {
    cli_args *args = self->args;
    job_plan plan = {.timeout = 600, .user = self, .work = examine_job, .done = examined};
    VARVE_TRY(cli_timeout(args, &plan.timeout, error));
    VARVE_TRY(cli_jobs(args, &plan.width, error));
    VARVE_TRY(
        suite_find(args->memory, args->operands, args->operand_count, &self->scenarios, error));
    plan.count = self->scenarios.count;
    self->verdicts = varve_alloc(args->memory, plan.count, sizeof *self->verdicts);
    self->cases = varve_alloc(args->memory, plan.count, sizeof *self->cases);
    if (!self->verdicts || !self->cases) {
        return no_memory(error);
    }
    jobs_share(plan.count, &plan.width, &args->options.threads);
    args->options.progress = NULL;
    VARVE_TRY(jobs_run(&plan, error));
    printf("%zu passed, %zu failed\n", plan.count - self->failures, self->failures);

    const char *junit = cli_value(args, "junit");
    if (junit) {
        VARVE_TRY(junit_write(junit, "varve check", self->cases, plan.count, error));
    }
    plan.work = record_job;
    plan.done = recorded;
    return self->traces && self->failures > 0 ? jobs_run(&plan, error) : VARVE_OK;
}

static int check_main(cli_args *args) {
    const char *goldens = cli_value(args, "golden");
    checker self = {.args = args,
                    .goldens = goldens ? goldens : "results/golden",
                    .traces = cli_value(args, "traces"),
                    .update = cli_value(args, "update") != NULL};
    varve_error error;
    return check(&self, &error) == VARVE_OK ? self.status : cli_fail(&error);
}

static const cli_option options[] = {
    {"golden", "DIR", "Where the golden files are (default: results/golden)"},
    {"update", NULL, "Write the golden files, and say what changed"},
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
        "A folder stands for every *.json in it, at any depth, less hidden ones. A folder\n"
        "that holds a file called " SUITE_SKIP_FILE " is left out, unless it is named itself.\n",
    .examples = "varve check scenarios --update\n"
                "varve check scenarios --junit check.xml --traces failed\n",
    .shared = CLI_SIMULATES,
    CLI_OPTIONS(options),
    .main = check_main,
};
