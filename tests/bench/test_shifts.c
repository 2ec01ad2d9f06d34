/* Shifts in made-up histories of 50 results, whose truth is known. */
#include "support.h"

#include "statistics/shifts.h"

#include <math.h>

enum { COUNT = 50, SERIES = 400 };

static double uniform(uint64_t stream, uint64_t index) {
    return ((double)(varve_random(stream, index) >> 11) + 0.5) * 0x1p-53;
}

/* Log-normal noise (by Box and Muller) that lingers from one result to the next, and one result in
 * twenty slowed by up to 40%, as by a neighbour on a shared runner. */
static void make_flat(uint64_t seed, double deviation, double values[COUNT]) {
    uint64_t stream = varve_mix(seed, 1);
    double noise = 0;
    for (uint64_t i = 0; i < COUNT; i++) {
        double normal =
            sqrt(-2 * log(uniform(stream, 4 * i))) * cos(6.283185307 * uniform(stream, 4 * i + 1));
        noise = 0.3 * noise + sqrt(1 - 0.3 * 0.3) * deviation * normal;
        double spike = uniform(stream, 4 * i + 2) < 0.05 ? 0.4 * uniform(stream, 4 * i + 3) : 0;
        values[i] = 3 * exp(noise) * (1 + spike);
    }
}

static void scale_from(double values[COUNT], size_t first, double factor) {
    for (size_t i = first; i < COUNT; i++) {
        values[i] *= factor;
    }
}

static void flat_series_raise_under_one_alarm_in_twenty(void **state) {
    (void)state;
    for (int percent = 1; percent <= 9; percent += 2) {
        size_t alarms = 0;
        for (uint64_t seed = 0; seed < SERIES; seed++) {
            double values[COUNT];
            statistics_shift shifts[COUNT];
            make_flat(seed, percent / 100.0, values);
            alarms += statistics_find_shifts(values, COUNT, shifts) > 0;
        }
        print_message("noise of %d%%: %zu alarms in %d\n", percent, alarms, SERIES);
        assert_true(alarms * 20 <= SERIES);
    }
}

static void a_step_of_a_tenth_is_found_at_its_commit(void **state) {
    (void)state;
    size_t exact = 0, close = 0, allowed = 0, named = 0;
    for (uint64_t seed = 0; seed < SERIES; seed++) {
        double values[COUNT], factor = seed % 2 ? 1.1 : 1 / 1.1;
        statistics_shift shifts[COUNT];
        size_t at = 5 + seed % 41;
        make_flat(seed, 0.02, values);
        scale_from(values, at, factor);
        size_t count = statistics_find_shifts(values, COUNT, shifts);
        for (size_t i = 0; i < count; i++) {
            bool right_size = fabs(log(shifts[i].after / shifts[i].before / factor)) < 0.05;
            exact += right_size && shifts[i].at == at;
            close += right_size && shifts[i].at + 2 >= at && shifts[i].at <= at + 2;
            allowed += right_size && shifts[i].earliest <= at && at <= shifts[i].latest;
            named += right_size ? shifts[i].latest - shifts[i].earliest + 1 : 0;
        }
    }
    /* A slow result right beside the step cannot be told from it. */
    print_message("%zu at the commit and %zu within two, of %d\n", exact, close, SERIES);
    print_message("%zu among the %zu commits that were named\n", allowed, named);
    assert_true(exact >= SERIES * 91 / 100 && close >= SERIES * 97 / 100);
    assert_true(allowed >= SERIES * 95 / 100 && named <= SERIES * 3 / 2);
}

static void a_slow_result_before_a_step_is_not_taken_for_it(void **state) {
    (void)state;
    double values[COUNT];
    statistics_shift shifts[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (i >= 30 ? 2.2 : 2) + 0.01 * (double)(i * 7 % 5);
    }
    values[27] = values[28] = 2.5;
    assert_int_equal(statistics_find_shifts(values, COUNT, shifts), 1);
    assert_true(shifts[0].at == 30 && shifts[0].latest == 30);
    values[27] = values[28] = 2;
    values[29] = 2.6; /* slowed from either level */
    assert_int_equal(statistics_find_shifts(values, COUNT, shifts), 1);
    assert_true(shifts[0].earliest == 29 && shifts[0].latest == 30);
}

static void a_regression_and_its_mend_are_two_shifts(void **state) {
    (void)state;
    double values[COUNT];
    statistics_shift shifts[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (i >= 20 && i < 30 ? 2.5 : 2) + 0.01 * (double)(i * 7 % 5);
    }
    assert_int_equal(statistics_find_shifts(values, COUNT, shifts), 2);
    assert_true(shifts[0].at == 20 && shifts[1].at == 30);
    assert_true(fabs(shifts[0].after - 2.52) < 1e-9 && fabs(shifts[1].after - 2.02) < 1e-9);
    for (size_t count = 0; count < 4; count++) {
        assert_int_equal(statistics_find_shifts(values + 18, count, shifts), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_series_raise_under_one_alarm_in_twenty),
        cmocka_unit_test(a_step_of_a_tenth_is_found_at_its_commit),
        cmocka_unit_test(a_slow_result_before_a_step_is_not_taken_for_it),
        cmocka_unit_test(a_regression_and_its_mend_are_two_shifts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
