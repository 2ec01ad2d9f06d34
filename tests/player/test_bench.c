/* varve_bench, with a clock whose every reading is known. */
#include "support.h"

#include <varve/bench.h>

typedef struct host {
    uint64_t now, step_ns;
    int frames, warm_up_frames;
} host;

static void tick(void *user, uint64_t *wall, uint64_t *cpu) {
    host *self = user;
    *wall = *cpu = self->now += self->step_ns;
}

/* Repeat 1 is the quickest of those that count, and frame 3 is slow in all of them. */
static void before_frame(void *user, const varve_run *run, int64_t repeat) {
    host *self = user;
    self->frames++;
    self->warm_up_frames += repeat < 0;
    self->step_ns = (repeat < 0    ? 1U
                     : repeat == 1 ? 1000000U
                                   : 3000000U) *
                    (varve_run_frame(run) == 2 ? 10 : 1);
}

static double number(const varve_value *results, const char *path) {
    assert_non_null(varve_value_find(results, path));
    return varve_value_number(varve_value_find(results, path));
}

static void each_frame_is_taken_at_its_quickest_and_a_slow_one_is_a_hitch(void **state) {
    varve_scenario *scenario = varve_run_scenario(*state);
    host self = {0};
    varve_options options = {.size = sizeof options, .user = &self, .clock = tick};
    varve_bench_options bench = {
        .size = sizeof bench, .warmups = 2, .user = &self, .before_frame = before_frame};
    varve_value *results;
    assert_ok(varve_bench(&scenario, 1, &options, &bench, &results, &test_error));
    assert_int_equal(self.frames, 5 * 10);
    assert_int_equal(self.warm_up_frames, 2 * 10);
    double usual = number(results, "frames[0].ms[0]");
    assert_true(usual >= 1);
    assert_near(number(results, "frames[0].ms[2]"), 10 * usual, 1e-9);
    assert_near(number(results, "benchmarks[0].real_time") /
                    number(results, "benchmarks[1].real_time"),
                3, 1e-9);
    assert_near(number(results, "hitches[0].frame"), 3, 0);
    assert_null(varve_value_find(results, "hitches[1]"));
    varve_value_destroy(results);
}

static void with_no_clock_only_work_is_counted(void **state) {
    varve_scenario *scenario = varve_run_scenario(*state);
    varve_value *results;
    assert_ok(varve_bench(&scenario, 1, NULL, NULL, &results, &test_error));
    assert_int_equal(varve_value_count(varve_value_find(results, "benchmarks")), 0);
    assert_true(varve_value_count(varve_value_find(results, "counters")) > 0);
    varve_value_destroy(results);
}

static void namesakes_and_a_missing_size_are_refused(void **state) {
    varve_scenario *twice[] = {varve_run_scenario(*state), varve_run_scenario(*state)};
    varve_value *results;
    assert_refused(varve_bench(twice, 2, NULL, NULL, &results, &test_error), "two scenarios");
    assert_refused(varve_bench(twice, 1, NULL, &(varve_bench_options){0}, &results, &test_error),
                   "size is not set");
    assert_null(results);
}

static int start(void **state) {
    *state = test_run(NULL, "{'frames': 9, 'physics': {}}");
    return 0;
}

static int end(void **state) {
    test_end(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_frame_is_taken_at_its_quickest_and_a_slow_one_is_a_hitch),
        cmocka_unit_test(with_no_clock_only_work_is_counted),
        cmocka_unit_test(namesakes_and_a_missing_size_are_refused),
    };
    return cmocka_run_group_tests(tests, start, end);
}
