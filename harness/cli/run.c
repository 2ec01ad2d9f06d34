/* varve run: simulates one scenario and judges its expectations. */
#include "cli/cli.h"

#include "cli/summary.h"
#include "output/console.h"
#include "output/file.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/terminal.h"
#include "scenario/scenario.h"
#include "trace/writer.h"

static varve_status open_trace(const cli_args *args, varve_run *run, trace_writer **writer,
                               varve_error *error) {
    const char *path = cli_value(args, "trace");
    if (path == NULL) {
        return VARVE_OK;
    }
    VARVE_TRY(output_make_folders_for(path, error));
    VARVE_TRY(trace_writer_open(path, run, &args->options, writer, error));
    if (cli_value(args, "counters")) {
        trace_writer_count_work(*writer);
    }
    return VARVE_OK;
}

/* `writer` may be NULL. */
static varve_status step_to_the_end(varve_run *run, trace_writer *writer, varve_error *error) {
    size_t frames = (size_t)varve_run_frames(run);
    do {
        VARVE_TRY(varve_run_step(run, error));
        if (writer) {
            VARVE_TRY(trace_writer_frame(writer, false, error));
        }
        console_progress(varve_run_name(run), (size_t)varve_run_frame(run), frames);
    } while (varve_run_frame(run) < varve_run_frames(run) && !os_interrupted());
    if (varve_run_frame(run) < varve_run_frames(run)) {
        console_note("interrupted after frame %d", varve_run_frame(run));
        return VARVE_OK;
    }
    return varve_world_finish(varve_run_world(run), error);
}

static varve_status play(const cli_args *args, varve_run *run, varve_error *error) {
    trace_writer *writer = NULL;
    VARVE_TRY(open_trace(args, run, &writer, error));
    varve_status status = step_to_the_end(run, writer, error);
    if (status != VARVE_OK) {
        trace_writer_note_failure(writer, varve_run_frame(run), error->message);
        trace_writer_abandon(writer);
        return status;
    }
    VARVE_TRY(trace_writer_close(writer, error));
    return summary_print(run, cli_value(args, "json"), error);
}

/* The caller destroys the scenario, which by then knows the files that it has read. */
static int run_once(const cli_args *args, varve_scenario **scenario) {
    varve_error error;
    varve_run *run = NULL;
    int status;
    if (cli_load(args, args->operand_count ? args->operands[0] : NULL, scenario, &error) ||
        (args->options.store && output_make_folders_for(args->options.store, &error)) ||
        varve_run_create(*scenario, &args->options, args->frames, &run, &error) ||
        cli_guard_scenario(args, *scenario, &error) || play(args, run, &error)) {
        status = cli_fail(&error);
    } else if (varve_run_frame(run) < varve_run_frames(run)) {
        status = EXIT_INTERRUPTED;
    } else {
        status = varve_run_passed(run) ? EXIT_PASSED : EXIT_FAILED;
    }
    varve_run_destroy(run);
    return status;
}

/* ---- --watch --------------------------------------------------------------------------------- */

static uint64_t version_of_file(const char *path) {
    os_file_facts facts = path ? os_examine(path) : (os_file_facts){.kind = OS_MISSING};
    return facts.kind == OS_MISSING
               ? 0
               : varve_mix(varve_mix(facts.index, facts.size), facts.modified_ns);
}

static uint64_t version_of_assets(const varve_scenario *scenario) {
    uint64_t version = 0;
    for (size_t i = 0; scenario && i < scenario->files.count; i++) {
        char *path =
            scenario_locate(scenario->memory, scenario->path, scenario->files.items[i].name);
        version += version_of_file(path);
        varve_free(path);
    }
    return version;
}

/* Polls, because editors that save by renaming and folders on a network both defeat notification.
 * Returns once the files differ from `seen` and have stopped changing. */
static void wait_for_a_save(const char *file, const varve_scenario *scenario, uint64_t seen) {
    for (uint64_t before = seen; !os_interrupted();) {
        os_sleep_ms(100);
        uint64_t now = version_of_file(file) + version_of_assets(scenario);
        if (now != seen && now == before) {
            return;
        }
        before = now;
    }
}

static int run_main(cli_args *args) {
    bool watch = cli_value(args, "watch");
    if (watch && args->operand_count == 0) {
        console_note("--watch needs a scenario file");
        return EXIT_USAGE;
    }
    if (cli_value(args, "counters") && !cli_value(args, "trace")) {
        console_note("--counters needs --trace, the file to record them in");
        return EXIT_USAGE;
    }
    args->options.store_writable = true;
    os_catch_interrupts();
    int status;
    do {
        varve_scenario *scenario = NULL;
        uint64_t seen = watch ? version_of_file(args->operands[0]) : 0;
        status = run_once(args, &scenario);
        if (watch && !os_interrupted()) {
            seen += version_of_assets(scenario);
            console_note("watching %s; Ctrl-C stops", args->operands[0]);
            wait_for_a_save(args->operands[0], scenario, seen);
        }
        varve_scenario_destroy(scenario);
    } while (watch && !os_interrupted());
    return status;
}

static const cli_option options[] = {
    {"trace", "FILE", "Record the run to an HDF5 trace"},
    {"counters", NULL, "Record each frame's work counters in the trace too"},
    {"json", NULL, "Print the results as one JSON object"},
    {"watch", NULL, "Run again each time the scenario or one of its files is saved"},
};

const cli_command cli_run_command = {
    .name = "run",
    .operands = "[SCENARIO]",
    .max_operands = 1,
    .summary = "Simulate a scenario and judge its expectations",
    .description =
        "With no file, it runs a built-in demo. It exits with 1 if an expectation fails.\n"
        "Ctrl-C stops it after the current frame, with status 130.\n",
    .examples = "varve run\n"
                "varve run shelf.json --trace shelf.h5\n"
                "varve run shelf.json --set lamp.rate=30 --seed 7 --json\n",
    .shared = CLI_SIMULATES | CLI_WORLD,
    CLI_OPTIONS(options),
    .main = run_main,
};
