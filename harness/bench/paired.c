/* Times two builds in blocks of ABBA or BAAB, drawn at random, so that the machine's moods fall on
 * both alike. Each block gives one ratio for each timer, and a sign test bounds their median. Both
 * builds run as child processes, this one too, so that neither has the warmer start. */
#include "bench/compare.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/machine.h"
#include "no_memory.h"
#include "output/console.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/process.h"
#include "text/text.h"

/* The blocks are judged after 12, then 24 and 48, and the test ends once every timer is settled. */
enum { FIRST_LOOK = 12, LOOKS = 3, MOST_BLOCKS = FIRST_LOOK << (LOOKS - 1) };

/* The chance of a false alarm at the tolerance itself, shared equally among looks, timers and
 * scenarios (the Bonferroni correction). */
static const double risk = 0.05;

typedef VARVE_LIST(const char *) command_line;

typedef struct pairing {
    const bench *suite;
    const bench_subject *subject;
    const char *programs[2]; /* this build, and the other */
    command_line words[2];
    char out[4096], log[4100], threads[16];
    double (*ratios)[MOST_BLOCKS]; /* by timer, as logarithms */
    size_t blocks;
} pairing;

static bool build_command(pairing *pair, int side) {
    command_line *words = &pair->words[side];
    size_t plugins = 0;
    const bench *suite = pair->suite;
    snprintf(pair->threads, sizeof pair->threads, "%u", suite->options.threads);
    const char *const fixed[] = {"varve",     "bench",
                                 "--repeat",  "1",
                                 "--out",     pair->out,
                                 "--threads", pair->threads,
                                 "--kernel",  varve_kernel_name(suite->options.kernel)};
    bool room = true;
    for (size_t i = 0; i < VARVE_COUNT(fixed); i++) {
        room = room && VARVE_PUSH(suite->memory, words, fixed[i]);
    }
    for (size_t i = 0; room && i < suite->args->flags.count; i++) {
        const cli_flag *flag = &suite->args->flags.items[i];
        const char *value = flag->value;
        if (side == 1 && strcmp(flag->name, "plugin") == 0) {
            const char *old = cli_nth_value(suite->args, "against-plugin", plugins++);
            value = old ? old : value;
        }
        if (varve_kinds_include("seed frames set plugin world pace", flag->name)) {
            size_t size = strlen(flag->name) + strlen(value) + sizeof "--=";
            char *word = varve_alloc(suite->memory, size, 1);
            room = word &&
                   snprintf(word, size, value[0] ? "--%s=%s" : "--%s", flag->name, value) > 0 &&
                   VARVE_PUSH(suite->memory, words, word);
        }
    }
    return room && VARVE_PUSH(suite->memory, words, "--") &&
           VARVE_PUSH(suite->memory, words, pair->subject->file) &&
           VARVE_PUSH(suite->memory, words, NULL);
}

static varve_status explain_failure(const pairing *pair, const char *program, os_ending ending,
                                    varve_error *error) {
    char said[512] = "";
    FILE *log = os_open_to_read(pair->log);
    while (log && fgets(said, sizeof said, log)) {
        said[strcspn(said, "\n")] = 0;
    }
    if (log) {
        fclose(log);
    }
    bool refused = !ending.crash && ending.status <= EXIT_USAGE;
    return varve_error_set(error, refused ? VARVE_BAD_INPUT : VARVE_SYSTEM,
                           "%s could not bench %s: %s", program, pair->subject->file,
                           said[0] ? said : "it wrote no results");
}

/* A child ran the scenario alone, and so had no need to put folders before its name. */
static void name_rows(varve_value *results, const bench_subject *subject) {
    for (varve_value *list = varve_value_first(results); list; list = varve_value_next(list)) {
        for (varve_value *row = varve_value_first(list); row; row = varve_value_next(row)) {
            if (strcmp(text_at(row, "scenario"), subject->own_name) == 0) {
                varve_set_text(row, "scenario", subject->name);
            }
        }
    }
}

static varve_status run_program(const pairing *pair, int side, varve_value **results,
                                varve_error *error) {
    const char *program = pair->programs[side];
    os_remove_file(pair->out);
    os_ending ending;
    if (!os_run_program(program, pair->words[side].items, pair->log, &ending)) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot run %s: %s", program, strerror(errno));
    }
    if (ending.crash || ending.status != 0 || !os_exists(pair->out)) {
        return explain_failure(pair, program, ending, error);
    }
    VARVE_TRY(bench_load_results(pair->out, results, error));
    name_rows(*results, pair->subject);
    return VARVE_OK;
}

/* A timer's time over two runs, with each frame at the better of the two. NaN if they lack it. */
static double best_of(varve_value *const runs[2], const bench_subject *subject, size_t timer) {
    const char *name = subject->timers.items[timer].name;
    const varve_value *times[2];
    for (int i = 0; i < 2; i++) {
        bool setup = timer == BENCH_SETUP;
        const varve_value *row = compare_next_row(runs[i], setup ? "benchmarks" : "frames", NULL,
                                                  subject, "timer", name);
        times[i] = setup ? varve_value_find(row, "real_time")
                         : varve_value_first(varve_value_find(row, "ms"));
    }
    double sum = times[0] && times[1] ? 1e-6 : NAN;
    while (times[0] && times[1]) {
        sum += varve_min(varve_value_number(times[0]), varve_value_number(times[1]));
        times[0] = timer == BENCH_SETUP ? NULL : varve_value_next(times[0]);
        times[1] = varve_value_next(times[1]);
    }
    return sum;
}

static varve_status run_block(pairing *pair, varve_error *error) {
    uint64_t wall, cpu;
    machine_clock(NULL, &wall, &cpu);
    int first = (int)(varve_mix(wall, cpu) & 1);
    varve_value *runs[2][2] = {{NULL}};
    varve_status status = VARVE_OK;
    for (int turn = 0; turn < 4 && status == VARVE_OK; turn++) {
        int side = first ^ (turn == 1 || turn == 2);
        status = run_program(pair, side, &runs[side][turn / 2], error);
    }
    for (size_t i = 0; i < pair->subject->timers.count; i++) {
        pair->ratios[i][pair->blocks] =
            log(best_of(runs[0], pair->subject, i) / best_of(runs[1], pair->subject, i));
    }
    pair->blocks++;
    for (int i = 0; i < 4; i++) {
        varve_value_destroy(runs[i / 2][i % 2]);
    }
    return status;
}

static bool judge_blocks(const pairing *pair, double tolerance, statistics_interval *changes) {
    size_t comparisons = 0;
    for (size_t i = 0; i < pair->subject->timers.count; i++) {
        comparisons += compare_matters(pair->subject, i) * pair->suite->subjects.count * LOOKS;
    }
    bool settled = true;
    for (size_t i = 0; i < pair->subject->timers.count; i++) {
        changes[i].median = NAN;
        if (compare_matters(pair->subject, i) && !isnan(pair->ratios[i][0])) {
            changes[i] =
                statistics_median(pair->ratios[i], pair->blocks, risk / (double)comparisons);
            settled = settled && compare_is_settled(changes[i], tolerance);
        }
    }
    return settled;
}

static varve_status run_blocks(pairing *pair, double tolerance, statistics_interval *changes,
                               varve_value **results, varve_error *error) {
    VARVE_TRY(run_program(pair, 1, results, error));
    for (size_t look = FIRST_LOOK; pair->subject->timers.count && look <= MOST_BLOCKS; look *= 2) {
        while (pair->blocks < look) {
            console_progress("blocks", pair->blocks, look);
            VARVE_TRY(run_block(pair, error));
        }
        if (judge_blocks(pair, tolerance, changes)) {
            break;
        }
    }
    console_progress("blocks", 1, 1);
    return VARVE_OK;
}

varve_status paired_measure(const bench *suite, const bench_subject *subject, const baseline *other,
                            statistics_interval *changes, varve_value **results,
                            varve_error *error) {
    char self[OS_PATH_SIZE], folder[4000];
    pairing pair = {suite, subject, .programs = {self, other->path},
                    .ratios =
                        varve_alloc(suite->memory, subject->timers.count, sizeof *pair.ratios)};
    if (!pair.ratios || !build_command(&pair, 0) || !build_command(&pair, 1)) {
        return no_memory(error);
    }
    if (!os_own_program(self) || !os_make_scratch_folder(folder, sizeof folder)) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot prepare the comparison: %s",
                               strerror(errno));
    }
    snprintf(pair.out, sizeof pair.out, "%s/results.json", folder);
    snprintf(pair.log, sizeof pair.log, "%s/messages", folder);
    varve_status status = run_blocks(&pair, other->tolerance, changes, results, error);
    os_remove_file(pair.out);
    os_remove_file(pair.log);
    os_remove_folder(folder);
    return status;
}
