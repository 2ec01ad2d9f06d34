/* varve bench: times scenarios, and judges them against budgets or against another build. */
#include "bench/bench.h"

#include <stdlib.h>
#include <string.h>

#include "bench/compare.h"
#include "bench/machine.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/file.h"
#include "text/text.h"

static void start_results(bench *suite) {
    static const char *const lists[] = {"benchmarks", "budgets", "comparisons", "scenarios",
                                        "counters",   "hitches", "frames"};
    suite->results = varve_value_create(NULL);
    machine_describe(varve_set_kind(suite->results, "context", VARVE_OBJECT));
    varve_set_number(suite->results, "context.format_version", BENCH_RESULTS_VERSION);
    for (size_t i = 0; i < VARVE_COUNT(lists); i++) {
        varve_set_kind(suite->results, lists[i], VARVE_SEQUENCE);
    }
}

static varve_status settle_options(bench *suite, varve_error *error) {
    VARVE_TRY(cli_settle_options(&suite->options, error));
    varve_set_text(suite->results, "context.target", suite->target.keys.name);
    varve_set_text(suite->results, "context.kernel", varve_kernel_name(suite->options.kernel));
    varve_set_number(suite->results, "context.threads", suite->options.threads);
    return VARVE_OK;
}

static varve_status apply_target(bench *suite, varve_error *error) {
    const char *name = cli_value(suite->args, "target");
    VARVE_TRY(target_load(suite->memory, name ? name : "host", &suite->target, error));
    target_keys *target = &suite->target.keys;
    const varve_value *context = varve_value_find(suite->results, "context");
    if (suite->work_only) {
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
    if (suite->work_only && !varve_kernel_available(kernel) && !cli_value(suite->args, "kernel")) {
        console_note(
            "this processor lacks the target's %s kernel, and another's counters may differ",
            varve_kernel_name(kernel));
    } else if (!cli_value(suite->args, "kernel")) {
        suite->options.kernel = kernel;
    }
    if (suite->options.threads == 0) {
        suite->options.threads =
            target->threads ? (uint32_t)target->threads : (uint32_t)target->cores.count;
    }
    suite->options.clock = suite->work_only ? NULL : machine_clock;
    VARVE_TRY(machine_pin(target, error));
    return settle_options(suite, error);
}

static varve_status prepare_subjects(bench *suite, varve_error *error) {
    if (!VARVE_RESIZE(suite->memory, &suite->subjects, suite->args->operand_count)) {
        return no_memory(error);
    }
    for (size_t i = 0; i < suite->subjects.count; i++) {
        bench_subject *subject = &suite->subjects.items[i];
        subject->file = suite->args->operands[i];
        VARVE_TRY(bench_prepare(suite, subject, error));
        for (const bench_subject *before = suite->subjects.items; before < subject; before++) {
            if (strcmp(before->name, subject->name) == 0) {
                return varve_error_set(error, VARVE_BAD_INPUT, "%s and %s are both named \"%s\"",
                                       before->file, subject->file, subject->name);
            }
        }
    }
    return bench_check_budgets(suite, error);
}

static varve_status read_flags(bench *suite, baseline *other, double *headroom,
                               varve_error *error) {
    const cli_args *args = suite->args;
    suite->work_only = cli_value(args, "work-only");
    suite->repeats = 3;
    VARVE_TRY(cli_integer(args, "repeat", 1, 100000, &suite->repeats, error));
    VARVE_TRY(cli_real(args, "headroom", 0, 1e4, headroom, error));
    if (suite->work_only && cli_value(args, "profile")) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--profile needs the times that --work-only leaves out");
    }
    suite->repeats = suite->work_only ? 1 : suite->repeats;
    other->path = cli_value(args, "against");
    const char *percent = cli_value(args, "tolerance"), *end = "";
    other->tolerance = (percent ? text_to_number(percent, &end) : 5) / 100;
    if (end == percent || (*end && strcmp(end, "%") != 0) || !(other->tolerance >= 0)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--tolerance takes a percentage, not \"%s\"",
                               percent);
    }
    return VARVE_OK;
}

static varve_status write_files(const bench *suite, double headroom, varve_error *error) {
    const char *out = cli_value(suite->args, "out"), *junit = cli_value(suite->args, "junit");
    const char *profile = cli_value(suite->args, "profile"),
               *target = cli_value(suite->args, "suggest");
    VARVE_TRY(out ? output_write_json(out, suite->results, error) : VARVE_OK);
    VARVE_TRY(profile ? bench_write_profile(suite, profile, error) : VARVE_OK);
    VARVE_TRY(target ? bench_write_target(suite, target, headroom, error) : VARVE_OK);
    return junit ? junit_write(junit, "varve bench", suite->verdicts.items, suite->verdicts.count,
                               error)
                 : VARVE_OK;
}

static void print_tally(const bench *suite) {
    size_t tally[JUNIT_SKIPPED + 1] = {0};
    for (size_t i = 0; i < suite->verdicts.count; i++) {
        tally[suite->verdicts.items[i].outcome]++;
    }
    if (suite->verdicts.count) {
        printf("\n%s %zu passed, %zu failed", console_verdict(!suite->failed), tally[JUNIT_PASSED],
               tally[JUNIT_FAILED]);
        printf(tally[JUNIT_SKIPPED] ? ", %zu inconclusive\n" : "\n", tally[JUNIT_SKIPPED]);
    }
}

static varve_status run_suite(bench *suite, baseline *other, varve_error *error) {
    double headroom = 25;
    VARVE_TRY(read_flags(suite, other, &headroom, error));
    start_results(suite);
    VARVE_TRY(varve_value_status(suite->results, error));
    VARVE_TRY(apply_target(suite, error));
    VARVE_TRY(other->path ? compare_open(suite, other, error) : VARVE_OK);
    VARVE_TRY(prepare_subjects(suite, error));
    printf("target ");
    console_print_text(stdout, suite->target.keys.name);
    printf(" on %s, kernel %s, %u thread%s\n",
           varve_value_text(varve_value_find(suite->results, "context.cpu")),
           varve_kernel_name(suite->options.kernel), suite->options.threads,
           suite->options.threads == 1 ? "" : "s");
    for (size_t i = 0; i < suite->subjects.count; i++) {
        bench_subject *subject = &suite->subjects.items[i];
        VARVE_TRY(bench_measure(suite, subject, error));
        bench_add_subject(suite, subject);
        bench_print_subject(suite, subject);
        bench_report_hitches(suite, subject);
        VARVE_TRY(bench_judge_budgets(suite, subject, error));
        VARVE_TRY(other->path ? compare_subject(suite, subject, other, error) : VARVE_OK);
        fflush(stdout);
    }
    print_tally(suite);
    return write_files(suite, headroom, error);
}

static int bench_main(cli_args *args) {
    bench suite = {.args = args, .memory = args->memory, .options = args->options};
    baseline other = {0};
    varve_error error;
    int status = run_suite(&suite, &other, &error) ? cli_fail(&error)
                 : suite.failed                    ? EXIT_FAILED
                                                   : EXIT_PASSED;
    for (size_t i = 0; i < suite.subjects.count; i++) {
        varve_scenario_destroy(suite.subjects.items[i].scenario);
    }
    varve_value_destroy(other.results);
    varve_value_destroy(suite.results);
    varve_value_destroy(suite.target.document);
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
