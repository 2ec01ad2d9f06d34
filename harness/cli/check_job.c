/* Holds one scenario to its expectations and its golden file, or records its failure. */
#include "cli/check_job.h"

#include "golden/fingerprint.h"
#include "golden/golden.h"
#include "no_memory.h"
#include "output/file.h"
#include "platform/files.h"
#include "text/text.h"
#include "trace/writer.h"

#include <errno.h>
#include <string.h>

enum { MAX_GOLDEN_BYTES = 1 << 30 };

typedef struct check_job {
    const check_job_plan *plan;
    const suite_entry *entry;
    const char *name; /* of its golden file and its trace */
    job_pulse *pulse;
    FILE *report;
    varve_memory *memory;
    varve_scenario *scenario;
    varve_run *run;
    varve_golden *old, *now;
    verdict verdict;
    varve_error error;
} check_job;

static varve_status read_golden(check_job *s, const char *path) {
    uint8_t *bytes = NULL;
    size_t size = 0;
    VARVE_TRY(text_read_file(s->memory, path, MAX_GOLDEN_BYTES, &bytes, &size, &s->error));
    return varve_golden_parse(bytes, size, path, &s->old, &s->error);
}

/* Reports any difference between the two goldens, and keeps it for the trace. */
static bool report_drift(check_job *s, bool cut_short, int32_t *frame) {
    char *report;
    bool changed = !varve_golden_agrees(s->old, s->now, cut_short, s->memory, &report, frame);
    fputs(report ? report : "", s->report);
    if (changed) {
        snprintf(s->verdict.cause, sizeof s->verdict.cause,
                 "the bits differ from the golden file's\n%s", report ? report : "");
        *strrchr(s->verdict.cause, '\n') = '\0'; /* a line that was cut short would mislead */
    }
    return changed;
}

static void judge_expectations(check_job *s) {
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

static varve_status compare(check_job *s, const char *path) {
    int32_t frame = -1;
    if (!os_exists(path) && errno == ENOENT) {
        fprintf(s->report, "the golden file %s is missing: --update writes it\n", path);
        s->verdict.status = EXIT_FAILED;
    } else {
        VARVE_TRY(read_golden(s, path));
        if (report_drift(s, s->plan->args->frames >= 0, &frame)) {
            s->verdict.status = EXIT_FAILED;
            s->verdict.frame = frame;
        }
    }
    judge_expectations(s);
    return VARVE_OK;
}

static varve_status update(check_job *s, const char *path) {
    judge_expectations(s);
    if (s->verdict.status != EXIT_PASSED) {
        fputs("the golden file is not updated while an expectation fails\n", s->report);
        return VARVE_OK;
    }
    int32_t frame = -1;
    bool changed = read_golden(s, path) != VARVE_OK || report_drift(s, false, &frame);
    /* Even with the same hashes, the fingerprint and the versions may have moved. */
    const char *text = varve_golden_text(s->memory, s->now);
    if (text == NULL) {
        return no_memory(&s->error);
    }
    output_file output;
    VARVE_TRY(output_open(&output, path, &s->error));
    fputs(text, output.stream);
    VARVE_TRY(output_close(&output, &s->error));
    if (changed) {
        fprintf(s->report, "wrote %s\n", path);
    }
    return VARVE_OK;
}

static void beat(void *pulse, int32_t frame) {
    job_beat(pulse, frame);
}

static varve_status examine(check_job *s) {
    const cli_args *args = s->plan->args;
    VARVE_TRY(cli_load(args, s->entry->path, &s->scenario, &s->error));
    VARVE_TRY(varve_run_create(s->scenario, &args->options, args->frames, &s->run, &s->error));
    varve_status status = golden_record(s->run, beat, s->pulse, &s->now, &s->error);
    if (status == VARVE_BROKEN) {
        s->verdict.frame = s->verdict.last = varve_run_frame(s->run);
        snprintf(s->verdict.cause, sizeof s->verdict.cause, "%s", s->error.message);
    }
    VARVE_TRY(status);
    char path[OWNERS_PATH_SIZE];
    owners_path(&s->plan->goldens, s->name, path);
    return s->plan->update ? update(s, path) : compare(s, path);
}

static varve_status record_frames(check_job *s, const verdict *failure, trace_writer *writer) {
    for (int32_t frame = 0; frame <= varve_run_frames(s->run); frame++) {
        job_beat(s->pulse, frame);
        VARVE_TRY(varve_run_step(s->run, &s->error));
        bool wanted = frame == failure->frame || frame + 1 == failure->frame;
        VARVE_TRY(trace_writer_frame(writer, wanted, &s->error));
    }
    return VARVE_OK;
}

static varve_status record(check_job *s) {
    const check_job_plan *self = s->plan;
    const verdict *failure =
        (const verdict *)job_notes(s->pulse) + (s->entry - self->scenarios.items);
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
    char path[OWNERS_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s.h5", self->traces, s->name);
    trace_writer *writer = NULL;
    VARVE_TRY(output_make_folders_for(path, &s->error));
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

static void run_task(const check_job_plan *self, size_t index, job_pulse *pulse, FILE *out,
                     varve_status (*task)(check_job *)) {
    check_job s = {.plan = self,
                   .entry = &self->scenarios.items[index],
                   .name = self->names.items[index],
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
    varve_golden_destroy(s.old);
    varve_golden_destroy(s.now);
    varve_run_destroy(s.run);
    varve_scenario_destroy(s.scenario);
}

void check_job_examine(const check_job_plan *plan, size_t index, job_pulse *pulse, FILE *out) {
    run_task(plan, index, pulse, out, examine);
}

void check_job_record(const check_job_plan *plan, size_t index, job_pulse *pulse, FILE *out) {
    run_task(plan, index, pulse, out, record);
}

bool check_job_was_written_from(void *plan, const char *path, const suite_entry *entry) {
    const cli_args *args = ((const check_job_plan *)plan)->args;
    check_job s = {.memory = varve_memory_child(args->memory)};
    bool same = s.memory && read_golden(&s, path) == VARVE_OK &&
                cli_load_valid(args, entry->path, &s.scenario, &s.error) == VARVE_OK &&
                fingerprint_for_golden(s.scenario) == s.old->scenario;
    varve_golden_destroy(s.old);
    varve_scenario_destroy(s.scenario);
    varve_memory_destroy(s.memory);
    return same;
}
