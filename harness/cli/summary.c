/* A run's hash, last metrics, event counts and verdicts, for people or as JSON. */
#include "cli/summary.h"

#include <string.h>

#include <inttypes.h>

#include "cli/cli.h"
#include "output/console.h"

enum { MOST_METRICS = 60 };

static void print_metrics(const varve_world *world) {
    size_t count = varve_world_count(world, VARVE_ALL_METRICS);
    printf("%s", count ? "\nMetrics in the last frame\n" : "");
    for (size_t i = 0; i < count && i < MOST_METRICS; i++) {
        const char *unit = varve_world_quantity(world, VARVE_ALL_METRICS, i)->unit;
        printf("  %-28s %14.10g%s%s\n", varve_world_name(world, VARVE_ALL_METRICS, i),
               varve_world_value(world, VARVE_ALL_METRICS, i), unit ? " " : "", unit ? unit : "");
    }
    if (count > MOST_METRICS) {
        printf("  and %zu more, which --json shows\n", count - MOST_METRICS);
    }
}

static void print_events(const varve_run *run) {
    const varve_world *world = varve_run_world(run);
    const char *heading = "\nEvents\n";
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_EVENTS); i++) {
        if (varve_run_event_total(run, i)) {
            printf("%s  %-28s %14" PRIu64 "\n", heading,
                   varve_world_name(world, VARVE_ALL_EVENTS, i), varve_run_event_total(run, i));
            heading = "";
        }
    }
}

static void print_expectations(const varve_run *run) {
    size_t tally[4] = {0};
    const varve_expectation *expect;
    for (size_t i = 0; (expect = varve_run_expectation(run, i)); i++) {
        bool judged = expect->verdict == VARVE_PASSED || expect->verdict == VARVE_FAILED;
        printf("%s  %s %s", i ? "" : "\nExpectations\n",
               judged ? console_verdict(expect->verdict == VARVE_PASSED) : "skip", expect->text);
        if (expect->verdict == VARVE_FAILED) {
            printf(": found %.15g in frame %d (", expect->found, expect->frame);
            bool own = strcmp(expect->file, varve_scenario_path(varve_run_scenario(run))) == 0;
            console_print_text(stdout, own ? "line " : expect->file);
            printf("%s%d)", own ? "" : ":", expect->line);
        }
        putchar('\n');
        tally[judged ? expect->verdict : VARVE_SKIPPED]++;
    }
    printf("\n%s %zu of %zu expectations held", console_verdict(tally[VARVE_FAILED] == 0),
           tally[VARVE_PASSED], tally[VARVE_PASSED] + tally[VARVE_FAILED]);
    printf(tally[VARVE_SKIPPED] ? "; %zu skipped\n" : "\n", tally[VARVE_SKIPPED]);
}

static void print_for_people(const varve_run *run, const char *seed, const char *hash) {
    const varve_context *context = varve_world_context(varve_run_world(run));
    console_print_text(stdout, varve_run_name(run));
    printf(": %d frames (%g s), seed %s, hash %s\n", context->frame, context->time, seed, hash);
    const char *about = varve_value_text(varve_value_find(varve_run_resolved(run), "description"));
    if (about) {
        console_print_text(stdout, about);
        putchar('\n');
    }
    print_metrics(varve_run_world(run));
    print_events(run);
    print_expectations(run);
}

static varve_status print_as_json(const varve_run *run, const char *seed, const char *hash,
                                  varve_error *error) {
    static const char *const verdicts[] = {"pending", "passed", "failed", "skipped"};
    const varve_world *world = varve_run_world(run);
    varve_value *root = varve_value_create(NULL);
    varve_set_text(root, "name", varve_run_name(run));
    varve_set_text(root, "seed", seed);
    varve_set_number(root, "frames", varve_run_frame(run));
    varve_set_text(root, "hash", hash);
    varve_set_flag(root, "passed",
                   varve_run_passed(run) && varve_run_frame(run) == varve_run_frames(run));
    varve_value *metrics = varve_set_kind(root, "metrics", VARVE_OBJECT);
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_METRICS); i++) {
        varve_set_number(varve_value_append(metrics, varve_world_name(world, VARVE_ALL_METRICS, i)),
                         "", varve_world_value(world, VARVE_ALL_METRICS, i));
    }
    varve_value *events = varve_set_kind(root, "events", VARVE_OBJECT);
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_EVENTS); i++) {
        varve_set_number(varve_value_append(events, varve_world_name(world, VARVE_ALL_EVENTS, i)),
                         "", (double)varve_run_event_total(run, i));
    }
    varve_value *list = varve_set_kind(root, "expect", VARVE_SEQUENCE);
    const varve_expectation *expect;
    for (size_t i = 0; (expect = varve_run_expectation(run, i)); i++) {
        varve_value *row = varve_value_append(list, NULL);
        varve_set_text(row, "test", expect->text);
        varve_set_text(row, "verdict", verdicts[expect->verdict]);
        if (expect->verdict == VARVE_PASSED || expect->verdict == VARVE_FAILED) {
            varve_set_number(row, "frame", expect->frame);
            varve_set_number(row, "found", expect->found);
        }
    }
    varve_status status = console_print_json(root, error);
    varve_value_destroy(root);
    return status;
}

varve_status summary_print(varve_run *run, bool json, varve_error *error) {
    uint64_t bits;
    VARVE_TRY(varve_world_hash(varve_run_world(run), &bits, NULL, error));
    char seed[24], hash[17];
    snprintf(seed, sizeof seed, "%" PRIu64, varve_world_context(varve_run_world(run))->seed);
    snprintf(hash, sizeof hash, "%016" PRIx64, bits);
    if (json) {
        return print_as_json(run, seed, hash, error);
    }
    print_for_people(run, seed, hash);
    return VARVE_OK;
}
