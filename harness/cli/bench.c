/* varve bench: times scenarios, and judges them against budgets or against another build. */
#include "bench/bench.h"

#include <stdlib.h>
#include <string.h>

#include "bench/compare.h"
#include "bench/machine.h"
#include "cli/findings.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/file.h"
#include "platform/files.h"
#include "platform/process.h"
#include "text/text.h"

static void start_results(bench *suite) {
    suite->results = measure_create_results();
    machine_describe(varve_value_find(suite->results, "context"));
    char commit[BENCH_COMMIT_SIZE];
    if (bench_find_commit(commit)) {
        varve_set_text(suite->results, "context.commit", commit);
    }
    varve_set_flag(suite->results, "context.paced", suite->paced);
}

static varve_status load_target(bench *suite, varve_error *error) {
    const char *name = cli_value(suite->args, "target");
    VARVE_TRY(target_load(suite->memory, name ? name : "host", &suite->target, error));
    target_keys *target = &suite->target.keys;
    varve_set_text(suite->results, "context.target", target->name);
    suite->budget_applied = varve_alloc(suite->memory, target->budgets.count + 1, sizeof(bool));
    const varve_value *context = varve_value_find(suite->results, "context");
    if (suite->work_only) {
        target->warmup = 0;
        target->cores.count = 0;
    } else if (target->cpu && !machine_matches(context, target->cpu)) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "the target %s is for \"%s\", and the processor is \"%s\": its times say nothing "
            "of that one. --work-only judges the counters, metrics and memory.",
            target->name, target->cpu, text_at(context, "cpu"));
    }
    return suite->budget_applied ? VARVE_OK : no_memory(error);
}

static varve_status apply_target(bench *suite, varve_error *error) {
    const target_keys *target = &suite->target.keys;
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
    return measure_settle_options(&suite->options, suite->results, error);
}

/* Results that were taken otherwise than the target says prove nothing about it. */
static varve_status hold_to_target(bench *suite, const char *path, varve_error *error) {
    const target_keys *target = &suite->target.keys;
    const cli_args *args = suite->args;
    varve_kernel kernel =
        cli_value(args, "kernel") ? args->options.kernel : (varve_kernel)target->kernel;
    uint32_t threads = args->options.threads ? args->options.threads
                       : target->threads     ? (uint32_t)target->threads
                                             : (uint32_t)target->cores.count;
    const char *used = text_at(suite->results, "context.kernel");
    double workers = number_at(suite->results, "context.threads");
    if (kernel != VARVE_KERNEL_AUTO && strcmp(used, varve_kernel_name(kernel)) != 0) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "%s was measured with the kernel \"%s\", and the target asks for "
                               "%s: --kernel overrides it",
                               path, used, varve_kernel_name(kernel));
    }
    if (threads && !suite->work_only && workers != threads) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "%s was measured on %.0f threads, and the target asks for %u: --threads overrides it",
            path, workers, threads);
    }
    return VARVE_OK;
}

/* Scenarios of one name get as many of their folders before it as tell them apart. */
static varve_status name_apart(bench *suite, bench_subject *subject, varve_error *error) {
    size_t depth = 0;
    for (size_t i = 0; i < suite->subjects.count; i++) {
        const bench_subject *other = &suite->subjects.items[i];
        if (other == subject || strcmp(other->own_name, subject->own_name) != 0) {
            continue;
        }
        if (strcmp(other->entry->folder, subject->entry->folder) == 0) {
            return varve_error_set(error, VARVE_BAD_INPUT, "%s and %s are both named \"%s\"",
                                   subject->file, other->file, subject->own_name);
        }
        size_t apart = suite_depth_apart(subject->entry, other->entry);
        depth = apart > depth ? apart : depth;
    }
    char name[OS_PATH_SIZE];
    snprintf(name, sizeof name, "%s%s", depth ? suite_qualifier(subject->entry, depth) : "",
             subject->own_name);
    subject->name = varve_alloc_text(suite->memory, name);
    return subject->name ? VARVE_OK : no_memory(error);
}

static varve_status prepare_subjects(bench *suite, varve_error *error) {
    suite_files found;
    VARVE_TRY(cli_find_suite(suite->args, &found, error));
    if (!VARVE_RESIZE(suite->memory, &suite->subjects, found.scenarios.count)) {
        return no_memory(error);
    }
    for (size_t i = 0; i < suite->subjects.count; i++) {
        bench_subject *subject = &suite->subjects.items[i];
        subject->entry = &found.scenarios.items[i];
        subject->file = subject->entry->path;
        VARVE_TRY(bench_prepare(suite, subject, error));
    }
    for (size_t i = 0; i < suite->subjects.count; i++) {
        VARVE_TRY(name_apart(suite, &suite->subjects.items[i], error));
    }
    cli_print_passed_over(&found);
    return VARVE_OK;
}

/* Refuses any of `others` beside `flag`. */
static varve_status exclude(const cli_args *args, const char *flag, const char *others,
                            const char *why, varve_error *error) {
    for (size_t i = 0; i < args->flags.count && cli_value(args, flag); i++) {
        if (varve_kinds_include(others, args->flags.items[i].name)) {
            return varve_error_set(error, VARVE_BAD_INPUT, "--%s %s that --%s leaves out",
                                   args->flags.items[i].name, why, flag);
        }
    }
    return VARVE_OK;
}

static varve_status read_flags(bench *suite, baseline *other, double *headroom,
                               varve_error *error) {
    const cli_args *args = suite->args;
    suite->work_only = cli_value(args, "work-only");
    suite->repeats = 3;
    VARVE_TRY(cli_integer(args, "repeat", 1, 100000, &suite->repeats, error));
    VARVE_TRY(cli_real(args, "headroom", 0, 1e4, headroom, error));
    VARVE_TRY(cli_real(args, "soak", 0.001, 1e7, &suite->soak_seconds, error));
    suite->paced = cli_value(args, "pace");
    suite->strict = cli_value(args, "strict");
    VARVE_TRY(exclude(args, "work-only", "profile pace soak", "needs the times", error));
    VARVE_TRY(exclude(args, "judge",
                      "profile pace soak repeat suggest against-plugin seed frames set world",
                      "needs the run", error));
    if ((args->operand_count == 0) != (cli_value(args, "judge") != NULL)) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "give either scenarios or --judge RESULTS.json (see varve bench --help)");
    }
    suite->repeats = suite->work_only ? 1 : suite->repeats;
    other->path = cli_value(args, "against");
    if (other->path == NULL && cli_value(args, "against-plugin")) {
        other->path = other->own_program;
        if (!os_own_program(other->own_program)) {
            return varve_error_set(error, VARVE_SYSTEM,
                                   "cannot find this program: name it with --against");
        }
    }
    const char *percent = cli_value(args, "tolerance"), *end = "";
    other->tolerance = (percent ? text_to_number(percent, &end) : 5) / 100;
    if (end == percent || (*end && strcmp(end, "%") != 0) || !(other->tolerance >= 0)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--tolerance takes a percentage, not \"%s\"",
                               percent);
    }
    return VARVE_OK;
}

static varve_status write_results(const bench *suite, const char *path, varve_error *error) {
    varve_value *file = varve_value_create(NULL);
    varve_status status = bench_results_for_file(suite->memory, suite->results,
                                                 cli_value(suite->args, "one-row"), file, error);
    status = status == VARVE_OK ? output_write_json(path, file, error) : status;
    varve_value_destroy(file);
    return status;
}

static varve_status write_files(const bench *suite, double headroom, varve_error *error) {
    const char *out = cli_value(suite->args, "out"), *junit = cli_value(suite->args, "junit");
    const char *profile = cli_value(suite->args, "profile"),
               *target = cli_value(suite->args, "suggest");
    VARVE_TRY(out ? write_results(suite, out, error) : VARVE_OK);
    VARVE_TRY(profile ? bench_write_profile(suite, profile, error) : VARVE_OK);
    VARVE_TRY(target ? bench_write_target(suite, target, headroom, error) : VARVE_OK);
    return junit ? junit_write(junit, "varve bench", suite->verdicts.items, suite->verdicts.count,
                               error)
                 : VARVE_OK;
}

/* A gate that has judged nothing has not been passed. */
static varve_status conclude(const bench *suite, size_t unused, varve_error *error) {
    bool times_left_out = suite->work_only && unused < suite->target.keys.budgets.count;
    size_t tally[JUNIT_SKIPPED + 1] = {0};
    for (size_t i = 0; i < suite->verdicts.count; i++) {
        tally[suite->verdicts.items[i].outcome]++;
    }
    if (suite->verdicts.count == unused && suite->target.keys.budgets.count) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "nothing was judged: none of the budgets of %s applies%s",
                               suite->target.file, times_left_out ? " with --work-only" : "");
    }
    size_t skipped = suite->strict ? 0 : unused;
    if (suite->verdicts.count) {
        printf("\n%s %zu passed, %zu failed", console_verdict(!suite->failed), tally[JUNIT_PASSED],
               tally[JUNIT_FAILED]);
        if (tally[JUNIT_SKIPPED] > skipped) {
            printf(", %zu inconclusive", tally[JUNIT_SKIPPED] - skipped);
        }
        printf(skipped ? ", %zu skipped\n" : "\n", skipped);
    }
    return VARVE_OK;
}

static varve_status prepare_to_run(bench *suite, varve_error *error) {
    start_results(suite);
    VARVE_TRY(varve_value_status(suite->results, error));
    VARVE_TRY(load_target(suite, error));
    VARVE_TRY(apply_target(suite, error));
    return prepare_subjects(suite, error);
}

static varve_status prepare_to_judge(bench *suite, const char *path, varve_error *error) {
    static const char *const verdicts[] = {"budgets", "unused_budgets", "comparisons"};
    VARVE_TRY(bench_load_results(path, &suite->results, error));
    for (size_t i = 0; i < VARVE_COUNT(verdicts); i++) {
        varve_value_remove(varve_value_find(suite->results, verdicts[i]));
        varve_set_kind(suite->results, verdicts[i], VARVE_SEQUENCE);
    }
    VARVE_TRY(load_target(suite, error));
    if (suite->target.keys.budgets.count == 0 && !cli_value(suite->args, "against")) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "--judge needs a --target that has budgets, or --against");
    }
    VARVE_TRY(hold_to_target(suite, path, error));
    return bench_adopt_results(suite, path, error);
}

static void print_heading(const bench *suite) {
    char line[1024];
    double threads = number_at(suite->results, "context.threads");
    snprintf(line, sizeof line, "target %s on %s, kernel %s, %.0f thread%s",
             suite->target.keys.name, text_at(suite->results, "context.cpu"),
             text_at(suite->results, "context.kernel"), threads, threads == 1 ? "" : "s");
    console_print_text(stdout, line);
    putchar('\n');
}

static varve_status measure(bench *suite, bench_subject *subject, varve_error *error) {
    VARVE_TRY(suite->soak_seconds > 0 ? bench_soak(suite, subject, error) : VARVE_OK);
    VARVE_TRY(bench_measure(suite, subject, error));
    bench_print_subject(suite, subject);
    bench_print_hitches(suite, subject);
    return VARVE_OK;
}

static varve_status run_suite(bench *suite, baseline *other, varve_error *error) {
    double headroom = 25;
    VARVE_TRY(read_flags(suite, other, &headroom, error));
    const char *stored = cli_value(suite->args, "judge"), *label = cli_value(suite->args, "label");
    VARVE_TRY(stored ? prepare_to_judge(suite, stored, error) : prepare_to_run(suite, error));
    if (label) {
        varve_set_text(suite->results, "context.label", label);
    }
    VARVE_TRY(other->path ? compare_open(suite, other, error) : VARVE_OK);
    VARVE_TRY(bench_check_budgets(suite, error));
    print_heading(suite);
    for (size_t i = 0; i < suite->subjects.count; i++) {
        bench_subject *subject = &suite->subjects.items[i];
        if (stored) {
            putchar('\n');
            console_print_text(stdout, subject->name);
            printf(": %d frames\n", subject->frames);
        } else {
            VARVE_TRY(measure(suite, subject, error));
        }
        bench_print_soak(suite, subject);
        VARVE_TRY(bench_judge_budgets(suite, subject, error));
        VARVE_TRY(other->path ? compare_subject(suite, subject, other, error) : VARVE_OK);
        fflush(stdout);
    }
    size_t judged = suite->verdicts.count;
    VARVE_TRY(bench_judge_unused_budgets(suite, error));
    VARVE_TRY(write_files(suite, headroom, error));
    return conclude(suite, suite->verdicts.count - judged, error);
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
    {"strict", NULL, "Fail on a budget that applied to nothing"},
    {"judge", "RESULTS.json", "Judge results that were made elsewhere, and run nothing"},
    {"repeat", "N", "How many times to run each scenario (default: 3)"},
    {"pace", NULL, "Wait out each frame as a game does, so that caches cool and cores sleep"},
    {"soak", "SECONDS",
     "First run each scenario for this long, and say how its frames' time drifted"},
    {"work-only", NULL, "Take no times: judge only counters, metrics and memory"},
    {"against", "VARVE_OR_FILE", "Compare with another build of varve, or with earlier results"},
    {"against-plugin", "OLD.so",
     "The baseline's build of a --plugin, in the same order; alone, the baseline is this program"},
    {"tolerance", "PERCENT", "How much worse than that still passes (default: 5)"},
    {"out", "FILE.json", "Write the results in Google Benchmark's format"},
    {"label", "TEXT", "Put this into the results, beside the working folder's commit"},
    {"one-row", NULL, "Give each timer one row in the results: that of its quickest run"},
    {"brief", NULL, "Leave each frame's times out of the results"},
    {"junit", "FILE.xml", "Write the verdicts as JUnit XML"},
    {"profile", "FILE.json", "Write every frame as Chrome trace events, for Perfetto or Tracy"},
    {"suggest", "FILE.json", "Write a target whose budgets are this run's costs, with headroom"},
    {"headroom", "PERCENT", "How much --suggest adds (default: 25)"},
};

const cli_command cli_bench_command = {
    .name = "bench",
    .operands = "PATH...",
    .max_operands = SIZE_MAX,
    .summary = "Time scenarios, and judge budgets or a change of build",
    .description =
        "Each frame is taken at its quickest over the repeats, which removes the machine's\n"
        "noise and leaves real hitches. It exits with 1 if a budget is exceeded, or if\n"
        "--against is confident that a timer or a counter is worse than the tolerance.\n"
        "A folder stands for its scenarios, as in `check`.\n",
    .examples = "varve bench shelf.json --target handheld --out results.json\n"
                "varve bench shelf.json --suggest my-machine.json\n"
                "varve bench shelf.json --against ../main/build/varve\n"
                "varve bench --judge devkit.json --target console.json --strict\n",
    .shared = CLI_SIMULATES | CLI_WORLD,
    CLI_OPTIONS(options),
    .main = bench_main,
};
