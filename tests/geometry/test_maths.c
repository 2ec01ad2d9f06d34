/* The library's own elementary functions, against libm's and against geometry. */
#include "support.h"

static void functions_agree_with_libm(void **state) {
    (void)state;
    for (uint64_t i = 0; i < (uint64_t)test_rounds(20000); i++) {
        double x = varve_random_between(1, i, -50, 50), y = varve_random_between(2, i, -50, 50);
        assert_near(varve_sin(x), sin(x), 4e-16);
        assert_near(varve_cos(x * 1000), cos(x * 1000), 4e-16);
        assert_near(varve_sin_degrees(x * 7), (double)sinl(x * 7 * (acosl(-1) / 180)), 4e-16);
        assert_near(varve_atan2(y, x), atan2(y, x), 2e-15);
        assert_near(varve_exp(x * 10) / exp(x * 10), 1, 5e-16);
        assert_near(varve_log(exp(y)), log(exp(y)), 4e-16 * (1 + fabs(y)));
        assert_near(varve_cbrt(x * 1e9) / cbrt(x * 1e9), 1, 1e-15);
    }
}

static void edges_are_handled(void **state) {
    (void)state;
    assert_true(isnan(varve_sin(INFINITY)) && isnan(varve_log(-1)) && isnan(varve_exp(NAN)));
    assert_true(varve_exp(-1e9) == 0 && isinf(varve_exp(1e9)) && varve_log(0) == -INFINITY);
    assert_true(varve_atan2(0, 0) == 0 && varve_atan2(0, -1) == VARVE_PI && varve_log(1) == 0);
    assert_true(varve_clamp(NAN, 1, 2) == 1);
}

static void assert_vector(varve_vec3 found, double x, double y, double z) {
    assert_true(found.x == x && found.y == y && found.z == z);
}

static void
rotations_are_right_handed_about_x_then_y_then_z_and_exact_at_right_angles(void **state) {
    (void)state;
    assert_vector(varve_rotation(varve_v3(90, 0, 0)).y, 0, 0, 1);
    assert_vector(varve_rotation(varve_v3(0, 90, 0)).z, 1, 0, 0);
    assert_vector(varve_rotation(varve_v3(0, 0, -270)).x, 0, 1, 0);
    /* y goes to z, which goes to x, which goes to y. */
    assert_vector(varve_rotation(varve_v3(90, 90, 90)).y, 0, 1, 0);
}

static void random_numbers_are_even_and_streams_unrelated(void **state) {
    (void)state;
    enum { DRAWS = 40000 };
    double cells[16] = {0}, chi_square = 0;
    for (uint64_t i = 0; i < DRAWS; i++) {
        cells[(int)(4 * varve_random_unit(varve_mix(7, 0), i)) * 4 +
              (int)(4 * varve_random_unit(varve_mix(7, 1), i))]++;
    }
    for (int i = 0; i < 16; i++) {
        chi_square += (cells[i] - DRAWS / 16.0) * (cells[i] - DRAWS / 16.0) / (DRAWS / 16.0);
    }
    assert_true(chi_square < 37.7); /* the 99.9th percentile, for 15 degrees of freedom */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_agree_with_libm),
        cmocka_unit_test(edges_are_handled),
        cmocka_unit_test(
            rotations_are_right_handed_about_x_then_y_then_z_and_exact_at_right_angles),
        cmocka_unit_test(random_numbers_are_even_and_streams_unrelated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
