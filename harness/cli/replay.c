/* varve replay: simulates a trace's run again, records that too, and compares the two. */
#include "check/rerun.h"
#include "cli/differences.h"
#include "output/console.h"
#include "platform/files.h"
#include "platform/terminal.h"
#include "trace/writer.h"

typedef struct replay {
    trace_reader *trace;
    rerun again;
    trace_writer *writer;
    char copy[4200]; /* the new trace */
} replay;

/* Goes on past a wrong frame only as far as a recorded state, in which to find the cell. */
static varve_status record(replay *self, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(self->trace);
    size_t state = 0;
    bool strayed = false, enough = false;
    for (int32_t frame = 0; frame <= summary->frames && !enough; frame++) {
        bool same = false;
        VARVE_TRY(rerun_step(&self->again, self->trace, &same, error));
        bool recorded = state < summary->states.count && summary->states.items[state] == frame;
        state += recorded;
        VARVE_TRY(trace_writer_frame(self->writer, recorded || (!same && !strayed), error));
        enough = strayed && recorded;
        strayed = strayed || !same;
        size_t total = (size_t)summary->frames + 1;
        console_progress("replay", enough ? total : (size_t)frame + 1, total);
        if (os_interrupted()) {
            return varve_error_set(error, VARVE_SYSTEM, "interrupted at frame %d", frame);
        }
    }
    trace_writer *writer = self->writer;
    self->writer = NULL;
    return trace_writer_close(writer, error);
}

static varve_status simulate(const cli_args *args, replay *self, varve_error *error) {
    VARVE_TRY(trace_reader_open(args->operands[0], &self->trace, error));
    if (trace_reader_summary(self->trace)->frames < 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s holds no frames", args->operands[0]);
    }
    os_catch_interrupts();
    VARVE_TRY(rerun_open(&self->again, self->trace, &args->options, error));
    VARVE_TRY(rerun_temporary_file(self->copy, sizeof self->copy, error));
    VARVE_TRY(
        trace_writer_open(self->copy, self->again.run, &self->again.options, &self->writer, error));
    return record(self, error);
}

static int replay_main(cli_args *args) {
    replay self = {0};
    varve_error error;
    varve_status status = simulate(args, &self, &error);
    trace_writer_abandon(self.writer);
    rerun_close(&self.again);
    trace_reader_close(self.trace);

    const char *const paths[] = {args->operands[0], self.copy};
    const char *const labels[] = {"recorded", "replayed"};
    int exit_status =
        status == VARVE_OK ? cli_report_differences(args, paths, labels) : cli_fail(&error);
    if (self.copy[0]) {
        char partial[sizeof self.copy + sizeof TRACE_PARTIAL_SUFFIX];
        snprintf(partial, sizeof partial, "%s" TRACE_PARTIAL_SUFFIX, self.copy);
        os_remove_file(partial);
        os_remove_file(self.copy);
    }
    return exit_status;
}

static const cli_option options[] = {
    {"json", NULL, "Print the result as one JSON object, as diff does"},
};

const cli_command cli_replay_command = {
    .name = "replay",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Simulate a trace's run again, and compare",
    .description =
        "Needs nothing but the trace, which holds the scenario, its files and its world\n"
        "file, and --plugin for any plugin that it names. Compares the hashes, metrics,\n"
        "events and recorded arrays, and reports a difference as `diff` does.\n",
    .examples = "varve replay shelf.h5\n"
                "varve replay shelf.h5 --kernel reference\n",
    .shared = CLI_THREADS | CLI_KERNEL | CLI_PLUGIN,
    CLI_OPTIONS(options),
    .main = replay_main,
};
