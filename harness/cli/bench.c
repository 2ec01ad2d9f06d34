/* varve bench: times scenarios, and judges them against budgets or against another build. */
#include "bench/bench.h"

#include <stdlib.h>
#include <string.h>

#include "bench/compare.h"
#include "bench/machine.h"
#include "no_memory.h"
#include "scenario/text.h"

enum { RESULTS_VERSION = 1 };

static void start_results(bench *session) {
    static const char *const lists[] = {"benchmarks", "budgets", "comparisons", "scenarios",
                                        "counters",   "hitches", "frames"};
    session->results = varve_value_create(NULL);
    machine_describe(varve_set_kind(session->results, "context", VARVE_OBJECT));
    varve_set_number(session->results, "context.format_version", RESULTS_VERSION);
    for (size_t i = 0; i < VARVE_COUNT(lists); i++) {
        varve_set_kind(session->results, lists[i], VARVE_SEQUENCE);
    }
}

/* Settles "auto" and "one for each processor" the way that a world does. */
static varve_status settle_options(bench *session, varve_error *error) {
    varve_value *nothing = varve_value_create(NULL);
    varve_world *world;
    varve_status status = varve_world_create(nothing, &session->options, &world, error);
    if (status == VARVE_OK) {
        session->options.kernel = varve_world_context(world)->kernel;
        session->options.threads = varve_world_context(world)->workers;
    }
    varve_world_destroy(world);
    varve_value_destroy(nothing);
    varve_set_text(session->results, "context.target", session->target.keys.name);
    varve_set_text(session->results, "context.kernel", varve_kernel_name(session->options.kernel));
    varve_set_number(session->results, "context.threads", session->options.threads);
    return status;
}

static varve_status apply_target(bench *session, varve_error *error) {
    const char *name = cli_value(session->args, "target");
    VARVE_TRY(target_load(session->memory, name ? name : "host", &session->target, error));
    target_keys *target = &session->target.keys;
    const varve_value *context = varve_value_find(session->results, "context");
    if (session->work_only) {
        target->warmup = 0;
        target->cores.count = 0;
    } else if (target->cpu && !machine_matches(context, target->cpu)) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "the target %s is for \"%s\", and this processor is \"%s\": its times say nothing "
            "of that one. --work-only judges the counters, metrics and memory.",
            target->name, target->cpu, varve_value_text(varve_value_find(context, "cpu")));
    }
    varve_kernel kernel = (varve_kernel)target->kernel;
    if (session->work_only && !varve_kernel_available(kernel) &&
        !cli_value(session->args, "kernel")) {
        cli_note("this processor lacks the target's %s kernel, and another's counters may differ",
                 varve_kernel_name(kernel));
    } else if (!cli_value(session->args, "kernel")) {
        session->options.kernel = kernel;
    }
    if (session->options.threads == 0) {
        session->options.threads =
            target->threads ? (uint32_t)target->threads : (uint32_t)target->cores.count;
    }
    session->options.clock = session->work_only ? NULL : machine_clock;
    VARVE_TRY(machine_pin(target, error));
    return settle_options(session, error);
}

static varve_status prepare_subjects(bench *session, varve_error *error) {
    if (!VARVE_RESIZE(session->memory, &session->subjects, session->args->operand_count)) {
        return no_memory(error);
    }
    for (size_t i = 0; i < session->subjects.count; i++) {
        bench_subject *subject = &session->subjects.items[i];
        subject->file = session->args->operands[i];
        VARVE_TRY(bench_prepare(session, subject, error));
        for (const bench_subject *before = session->subjects.items; before < subject; before++) {
            if (strcmp(before->name, subject->name) == 0) {
                return varve_error_set(error, VARVE_BAD_INPUT, "%s and %s are both named \"%s\"",
                                       before->file, subject->file, subject->name);
            }
        }
    }
    return bench_check_budgets(session, error);
}

static varve_status read_flags(bench *session, baseline *other, double *headroom,
                               varve_error *error) {
    const cli_args *args = session->args;
    session->work_only = cli_value(args, "work-only");
    session->repeats = 3;
    VARVE_TRY(cli_integer(args, "repeat", 1, 100000, &session->repeats, error));
    VARVE_TRY(cli_real(args, "headroom", 0, 1e4, headroom, error));
    if (session->work_only && cli_value(args, "profile")) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--profile needs the times that --work-only leaves out");
    }
    session->repeats = session->work_only ? 1 : session->repeats;
    other->path = cli_value(args, "against");
    const char *percent = cli_value(args, "tolerance"), *end = "";
    other->tolerance = (percent ? text_to_number(percent, &end) : 5) / 100;
    if (end == percent || (*end && strcmp(end, "%") != 0) || !(other->tolerance >= 0)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--tolerance takes a percentage, not \"%s\"",
                               percent);
    }
    return VARVE_OK;
}

static varve_status write_files(const bench *session, double headroom, varve_error *error) {
    const char *out = cli_value(session->args, "out"), *junit = cli_value(session->args, "junit");
    const char *profile = cli_value(session->args, "profile"),
               *target = cli_value(session->args, "suggest");
    VARVE_TRY(out ? cli_write_json(out, session->results, error) : VARVE_OK);
    VARVE_TRY(profile ? bench_write_profile(session, profile, error) : VARVE_OK);
    VARVE_TRY(target ? bench_write_target(session, target, headroom, error) : VARVE_OK);
    return junit ? junit_write(junit, "varve bench", session->verdicts.items,
                               session->verdicts.count, error)
                 : VARVE_OK;
}

static void print_tally(const bench *session) {
    size_t tally[JUNIT_SKIPPED + 1] = {0};
    for (size_t i = 0; i < session->verdicts.count; i++) {
        tally[session->verdicts.items[i].outcome]++;
    }
    if (session->verdicts.count) {
        printf("\n%s %zu passed, %zu failed", cli_verdict(!session->failed), tally[JUNIT_PASSED],
               tally[JUNIT_FAILED]);
        printf(tally[JUNIT_SKIPPED] ? ", %zu inconclusive\n" : "\n", tally[JUNIT_SKIPPED]);
    }
}

static varve_status run_session(bench *session, baseline *other, varve_error *error) {
    double headroom = 25;
    VARVE_TRY(read_flags(session, other, &headroom, error));
    start_results(session);
    VARVE_TRY(varve_value_status(session->results, error));
    VARVE_TRY(apply_target(session, error));
    VARVE_TRY(other->path ? compare_open(session, other, error) : VARVE_OK);
    VARVE_TRY(prepare_subjects(session, error));
    printf("target ");
    cli_print_text(stdout, session->target.keys.name);
    printf(" on %s, kernel %s, %u thread%s\n",
           varve_value_text(varve_value_find(session->results, "context.cpu")),
           varve_kernel_name(session->options.kernel), session->options.threads,
           session->options.threads == 1 ? "" : "s");
    for (size_t i = 0; i < session->subjects.count; i++) {
        bench_subject *subject = &session->subjects.items[i];
        VARVE_TRY(bench_measure(session, subject, error));
        bench_add_subject(session, subject);
        bench_print_subject(session, subject);
        bench_report_hitches(session, subject);
        VARVE_TRY(bench_judge_budgets(session, subject, error));
        VARVE_TRY(other->path ? compare_subject(session, subject, other, error) : VARVE_OK);
        fflush(stdout);
    }
    print_tally(session);
    return write_files(session, headroom, error);
}

static int bench_main(cli_args *args) {
    bench session = {.args = args, .memory = args->memory, .options = args->options};
    baseline other = {0};
    varve_error error;
    int status = run_session(&session, &other, &error) ? cli_fail(&error)
                 : session.failed                      ? EXIT_FAILED
                                                       : EXIT_PASSED;
    for (size_t i = 0; i < session.subjects.count; i++) {
        varve_scenario_destroy(session.subjects.items[i].scenario);
    }
    varve_value_destroy(other.results);
    varve_value_destroy(session.results);
    varve_value_destroy(session.target.document);
    return status;
}

static const cli_option options[] = {
    {"target", "NAME_OR_FILE", "The machine and its budgets (default: host, which has none)"},
    {"repeat", "N", "How many times to run each scenario (default: 3)"},
    {"work-only", NULL, "Take no times: judge only counters, metrics and memory"},
    {"against", "VARVE_OR_FILE", "Compare with another build of varve, or with earlier results"},
    {"tolerance", "PERCENT", "How much worse than that still passes (default: 5)"},
    {"out", "FILE.json", "Write the results in Google Benchmark's format"},
    {"brief", NULL, "Leave each frame's times out of the results"},
    {"junit", "FILE.xml", "Write the verdicts as JUnit XML"},
    {"profile", "FILE.json", "Write every frame as Chrome trace events, for Perfetto or Tracy"},
    {"suggest", "FILE.json", "Write a target whose budgets are this run's costs, with headroom"},
    {"headroom", "PERCENT", "How much --suggest adds (default: 25)"},
};

const cli_command cli_bench_command = {
    .name = "bench",
    .operands = "SCENARIO...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Time scenarios, and judge budgets or a change of build",
    .description =
        "Each frame is taken at its quickest over the repeats, which removes the machine's\n"
        "noise and leaves real hitches. It exits with 1 if a budget is exceeded, or if\n"
        "--against is confident that a timer or a counter is worse than the tolerance.\n",
    .examples = "varve bench shelf.json --target handheld --out results.json\n"
                "varve bench shelf.json --suggest my-machine.json\n"
                "varve bench shelf.json --against ../main/build/varve\n",
    .shared = CLI_SIMULATES | CLI_WORLD,
    CLI_OPTIONS(options),
    .main = bench_main,
};
