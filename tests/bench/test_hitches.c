/* What made-up times say of the machine that they were taken on. */
#include "support.h"

#include "measure/measure.h"

enum { FRAMES = 100, RUNS = 3, ODD_FRAME = 40 };

typedef struct outcome {
    bool busy, disturbed;
    size_t hitches;
} outcome;

/* Frames take 0.6 ms, but for one. `lost_ms` is waiting that only some of the runs had. */
static outcome judge(double odd_wall_ms, double odd_cpu_ms, double lost_ms) {
    double wall[FRAMES + 1], cpu[FRAMES + 1];
    for (int frame = 0; frame <= FRAMES; frame++) {
        wall[frame] = frame == ODD_FRAME ? odd_wall_ms : 0.6;
        cpu[frame] = frame == ODD_FRAME ? odd_cpu_ms : 0.6;
    }
    bench_series timers[] = {{.name = "setup", .values = wall},
                             {.name = "frame", .values = wall, .stats[STAT_P50] = 0.6}};
    bench_subject subject = {.name = "made-up",
                             .frames = FRAMES,
                             .timers = {.items = timers, .count = 2},
                             .frame_cpu = cpu,
                             .wall_ms = RUNS * ((FRAMES - 1) * 0.6 + odd_wall_ms) + lost_ms,
                             .waited_ms = RUNS * (odd_wall_ms - odd_cpu_ms) + lost_ms,
                             .timed_runs = RUNS};
    measure_plan plan = {.bench.repeats = RUNS, .results = varve_value_create(NULL)};
    const varve_value *hitches = varve_set_kind(plan.results, "hitches", VARVE_SEQUENCE);
    measure_add_hitches(&plan, &subject);
    outcome found = {bench_was_busy(&subject), bench_was_disturbed(&subject),
                     varve_value_count(hitches)};
    varve_value_destroy(plan.results);
    return found;
}

static void a_wait_on_a_busy_machine_is_no_hitch_and_no_ground_for_a_budget(void **state) {
    (void)state;
    outcome found = judge(2.2, 0.6, 100);
    assert_true(found.busy && found.disturbed && found.hitches == 0);
}

static void work_is_a_hitch_even_on_a_busy_machine(void **state) {
    (void)state;
    outcome found = judge(2.2, 2.2, 100);
    assert_true(found.busy && !found.disturbed && found.hitches == 1);
}

static void a_wait_in_every_run_on_a_quiet_machine_is_the_scenarios_own(void **state) {
    (void)state;
    outcome found = judge(50, 0.6, 0.5);
    assert_true(!found.busy && !found.disturbed && found.hitches == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_on_a_busy_machine_is_no_hitch_and_no_ground_for_a_budget),
        cmocka_unit_test(work_is_a_hitch_even_on_a_busy_machine),
        cmocka_unit_test(a_wait_in_every_run_on_a_quiet_machine_is_the_scenarios_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
