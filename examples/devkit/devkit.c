/* What a game does on a console, which cannot run varve: with no files and no processes, it holds a
 * scenario to its golden, and times it. The results go to the log, from which a desktop judges
 * them:
 *
 *     varve bench --judge results.json --target devkit.json */
#include <varve/bench.h>
#include <varve/golden.h>

#include <stdio.h>
#include <string.h>
#include <time.h>

/* A game would take these from its own packs, and any meshes with varve_scenario_supply. */
static const char scenario_text[] =
    "{\"name\": \"drop\", \"frames\": 19, \"physics\": {\"bodies\": ["
    "{\"id\": \"crate\", \"shape\": \"box\", \"size\": [1, 1, 1], \"position\": [0, 4, 0]}]}}";
static const char golden_text[] = /* from `varve check --update`, less its optional totals */
    "varve-golden 1\nscenario 2756549d61f817a8\nframes 19\nhash 4f05f022139bdcb5\n"
    "subsystem physics behaviour 1 chain 9a99c435089b31fd\n"
    "0 e_PUtUncu-qLNFuTGvcvgoUhWKb5Lg7Kz7NX5emaNi-pb2K8XX8uwm5NnVzazNVy6ci_U0R61G9ProJ7\n"
    "end\n";

/* Use the console's own finest clock. If it knows no processor time, give the wall's for both. */
static void read_clock(void *user, uint64_t *wall, uint64_t *cpu) {
    (void)user;
    *wall = *cpu = (uint64_t)clock() * (1000000000 / CLOCKS_PER_SEC);
}

/* What must be freed in the end, however far things got. */
typedef struct trial {
    varve_memory *memory;
    varve_value *document, *results;
    varve_scenario *scenario;
    varve_run *run;
    varve_golden *expected, *found;
} trial;

static varve_status check_bits(trial *t, varve_error *error) {
    VARVE_TRY(
        varve_golden_parse(golden_text, strlen(golden_text), "drop.golden", &t->expected, error));
    VARVE_TRY(varve_run_create(t->scenario, NULL, -1, &t->run, error));
    VARVE_TRY(varve_golden_record(t->run, &t->found, error));
    char *report;
    int32_t frame;
    if (!varve_golden_agrees(t->expected, t->found, false, t->memory, &report, &frame)) {
        return varve_error_set(error, VARVE_BROKEN, "%s", report ? report : "the bits differ");
    }
    return varve_run_passed(t->run) ? VARVE_OK
                                    : varve_error_set(error, VARVE_BROKEN, "an expectation failed");
}

static varve_status take_times(trial *t, varve_error *error) {
    varve_options options = {.size = sizeof options, .threads = 1, .clock = read_clock};
    varve_bench_options bench = {.size = sizeof bench, .repeats = 5, .cpu = "Example Devkit"};
    VARVE_TRY(varve_bench(&t->scenario, 1, &options, &bench, &t->results, error));
    varve_set_text(t->results, "context.label", "nightly");
    const char *json = varve_json_text(t->memory, t->results, true);
    return json && puts(json) >= 0 ? VARVE_OK
                                   : varve_error_set(error, VARVE_SYSTEM, "cannot log the results");
}

static varve_status play(trial *t, varve_error *error) {
    VARVE_TRY(
        varve_json_parse(scenario_text, strlen(scenario_text), "drop.json", &t->document, error));
    VARVE_TRY(varve_scenario_create(t->document, "drop.json", &t->scenario, error));
    VARVE_TRY(varve_scenario_supply(t->scenario, NULL, NULL, 0, error)); /* never read the disk */
    VARVE_TRY(check_bits(t, error));
    return take_times(t, error);
}

int main(void) {
    trial t = {.memory = varve_memory_create(NULL)};
    varve_error error = {.message = "out of memory"};
    varve_status status = t.memory ? play(&t, &error) : VARVE_NO_MEMORY;
    if (status != VARVE_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    varve_golden_destroy(t.expected);
    varve_golden_destroy(t.found);
    varve_run_destroy(t.run);
    varve_scenario_destroy(t.scenario);
    varve_value_destroy(t.document);
    varve_value_destroy(t.results);
    varve_memory_destroy(t.memory);
    return (int)status;
}
