/* The test that every expectation and condition goes through. */
#include "support.h"

#include "scenario/run.h"

#include <math.h>

static void a_value_that_is_not_a_number_meets_no_bound(void **state) {
    (void)state;
    const keys_test tests[] = {
        {.equals = 1, .tolerance = 9, .min = KEYS_NO_BOUND, .max = KEYS_NO_BOUND},
        {.equals = KEYS_NO_BOUND, .min = 0, .max = KEYS_NO_BOUND},
        {.equals = KEYS_NO_BOUND, .min = KEYS_NO_BOUND, .max = 2}};
    for (size_t i = 0; i < VARVE_COUNT(tests); i++) {
        assert_true(run_test_holds(&tests[i], 1));
        assert_false(run_test_holds(&tests[i], NAN));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_that_is_not_a_number_meets_no_bound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
