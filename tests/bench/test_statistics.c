/* Percentiles and sign-test intervals, against counting and the binomial distribution. */
#include "support.h"

#include "bench/compare.h"

static void percentiles_are_by_nearest_rank(void **state) {
    (void)state;
    double values[200], stats[TIME_STATS];
    for (int i = 0; i < 200; i++) {
        values[i] = i * 7 % 200 + 1;
    }
    statistics_summarise(values, 200, stats);
    assert_memory_equal(stats, ((double[]){100.5, 100, 190, 198, 200}), sizeof stats);
}

static void the_interval_is_that_of_the_binomial_tables(void **state) {
    (void)state;
    /* Of 12 coins, at most 2 are heads with a chance of 79/4096, and at most 3 with 299/4096. */
    double values[12] = {12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1};
    statistics_interval interval = statistics_median(values, 12, 0.025);
    assert_true(interval.low == 3 && interval.median == 6.5 && interval.high == 10);
    assert_true(statistics_median(values, 12, 78.0 / 4096).low == 2);
    assert_true(isinf(statistics_median(values, 5, 0.025).high));
}

/* The share of trials in which noisy blocks around a true ratio are called worse than 5%. */
static double alarm_rate(double ratio) {
    enum { TRIALS = 2000, BLOCKS = 24 };
    double alarms = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        double changes[BLOCKS];
        for (uint64_t i = 0; i < BLOCKS; i++) {
            double spread = varve_random_unit(trial, BLOCKS + i) < 0.1 ? 1 : 0.08;
            changes[i] = log(ratio) + varve_random_between(trial, i, -spread, spread);
        }
        alarms += statistics_median(changes, BLOCKS, 0.01).low > log(1.05);
    }
    return alarms / TRIALS;
}

static void wild_blocks_neither_raise_an_alarm_nor_hide_a_slowdown(void **state) {
    (void)state;
    assert_true(alarm_rate(1) == 0);
    assert_true(alarm_rate(1.05) <= 0.01);
    assert_true(alarm_rate(1.15) > 0.99);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(the_interval_is_that_of_the_binomial_tables),
        cmocka_unit_test(wild_blocks_neither_raise_an_alarm_nor_hide_a_slowdown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
