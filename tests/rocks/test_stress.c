/* Stress against beam theory, and anchors by contact. None of it needs rigid bodies. */
#include "model.h"

#include <stdio.h>

#define G 9.81
#define PHYSICS "{'frames': 400, 'gravity': [0, -9.81, 0], 'physics': {'solids': "

/* At the root of a cantilever L long and d deep, M / (I / y) = 3 density g L^2 / d. */
static void a_cantilever_is_stressed_as_beam_theory_says(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(8); seed++) {
        int blocks = 4 + (int)(varve_random(seed, 0) % 30), layers = 1 + (int)(seed % 4);
        double step = varve_random_between(seed, 1, 0.5, 1),
               depth = varve_random_between(seed, 2, 0.2, 0.5);
        double density = varve_random_between(seed, 3, 1000, 4000), length = step * (blocks - 1);
        varve_run *run =
            test_run(NULL,
                     PHYSICS "[{'id': 'wall', 'size': [1, 9, 9], 'position': [%.17g, 0, 0]}]}, "
                             "'rocks': {'formations': ["
                             "{'id': 'rock', 'size': [%.17g, %.17g, 0.7], 'pattern': 'square', "
                             "'grid': [%d, %d, 2], 'pieces': [0, 0],"
                             "'anchor': 'contact', 'strength': 1e14, 'density': %.17g}]}}",
                     -0.5 - step * blocks / 2, step * blocks, depth, blocks, layers, density);
        test_run_to(run, 200);
        double expected = 3 * density * G * length * length / depth;
        assert_near(test_metric(run, "rock.stress"), expected,
                    (layers == 1 ? 0.002 : 0.05) * expected);
        test_end(run);
    }
}

/* Hung by its top, a column's first link bears density g L. Standing, it is only pressed. */
static void a_column_is_in_tension_only_if_it_hangs(void **state) {
    (void)state;
    for (int hangs = 0; hangs < 2; hangs++) {
        varve_run *run = test_run(NULL,
                                  PHYSICS "[{'id': 'slab', 'size': [9, 1, 9], 'position': [0, %g, "
                                          "0]}]}, 'rocks': {'formations': ["
                                          "{'id': 'rock', 'size': [1, 10, 2], 'pattern': 'square', "
                                          "'grid': [2, 10, 2], 'pieces': [0, 0],"
                                          "'anchor': 'contact', 'strength': 1e9}]}}",
                                  hangs ? 5.5 : -5.5);
        test_run_to(run, 5);
        assert_near(test_metric(run, "rock.stress"), hangs * 2500 * G * 9, 1e-3 * 2500 * G * 9);
        test_end(run);
    }
}

/* Random shards of a beam that is held at both ends; its moment there is w L^2 / 12. */
static void a_beam_of_random_shards_comes_near_to_theory(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(3); seed++) {
        varve_run *run =
            test_run(NULL,
                     PHYSICS "[{'id': 'a', 'size': [1, 9, 9], 'position': [-8.5, 0, 0]}, {'id': "
                             "'b', 'size': [1, 9, 9], 'position': [8.5, 0, 0]}]},"
                             "'seed': %d, 'rocks': {'formations': [{'id': 'rock', 'size': [16, 1, "
                             "1], 'shards': 200, 'pieces': [0, 0],"
                             "'anchor': 'contact', 'strength': 1e14}]}}",
                     seed);
        test_run_to(run, 100);
        double expected = 2500 * G * 15 * 15 / 2;
        assert_near(test_metric(run, "rock.stress") / expected, 1.25, 0.5);
        test_end(run);
    }
}

/* A band 1 m deep and wide whose middle line is a parabola, 12 m across and `rise` high. */
static varve_run *span(double rise, double strength) {
    enum { STEPS = 24 };
    model *m = model_new();
    varve_vec3 last[4] = {0};
    char sites[2048] = "";
    for (int i = 0, used = 0; i <= STEPS; i++) {
        double x = 12.0 * i / STEPS - 6, y = rise * (1 - x * x / 36);
        varve_vec3 up = varve_scale(varve_normalize(varve_v3(rise * x / 18, 1, 0)), 0.5);
        varve_vec3 ring[4] = {{x - up.x, y - up.y, -0.5},
                              {x + up.x, y + up.y, -0.5},
                              {x + up.x, y + up.y, 0.5},
                              {x - up.x, y - up.y, 0.5}};
        for (int k = 0; k < 4; k++) {
            if (i > 0) {
                model_quad(m, last[k], last[(k + 1) % 4], ring[(k + 1) % 4], ring[k]);
            }
        }
        for (int k = 0; k < 4; k++) {
            last[k] = ring[k];
        }
        used += snprintf(sites + used, sizeof sites - (size_t)used, "%s[%g, %g, 0]", i ? "," : "",
                         x, y);
    }
    model_box(m, varve_v3(-7, -1, -0.5), varve_v3(-5.9, 0.4, 0.5), ALL_SIDES);
    model_box(m, varve_v3(5.9, -1, -0.5), varve_v3(7, 0.4, 0.5), ALL_SIDES);
    varve_run *run;
    assert_ok(
        model_try(m, 0, &run, "'sites': [%s], 'pieces': [0, 0], 'strength': %g", sites, strength));
    test_run_to(run, 20);
    return run;
}

/* The lintel's ends bear density g L^2 / 2, which is 1.6 MPa. */
static void an_arch_stands_where_a_lintel_breaks(void **state) {
    (void)state;
    varve_run *arch = span(4, 4e5), *lintel = span(0, 4e5);
    assert_int_equal(test_event_total(arch, "rocks.snapped"), 0);
    assert_near(test_metric(arch, "rock.shards"), 25, 0);
    assert_true(test_event_total(lintel, "rocks.detached") >= 20);
    test_end(arch);
    test_end(lintel);
}

static void a_stack_of_rocks_goes_when_its_ground_does(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, PHYSICS
        "[{'id': 'slab', 'size': [9, 1, 9], 'position': [0, -1, 0]}]}, 'rocks': {'formations': ["
        "{'id': 'upper', 'size': [1, 1, 1], 'position': [0, 1, 0], 'shards': 5, 'pieces': [0, 0], "
        "'anchor': 'contact'},"
        "{'id': 'lower', 'size': [1, 1, 1], 'shards': 5, 'pieces': [0, 0], 'anchor': "
        "'contact'}]}}");
    test_run_to(run, 5);
    assert_near(test_metric(run, "upper.shards") + test_metric(run, "lower.shards"), 10, 0);
    assert_near(test_counter(run, "rocks.busy") + test_counter(run, "rocks.felt"), 0, 0);
    test_command(run, "physics.remove", "{'id': 'slab'}");
    test_run_to(run, 7);
    assert_near(test_metric(run, "upper.shards") + test_metric(run, "lower.shards"), 0, 0);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cantilever_is_stressed_as_beam_theory_says),
        cmocka_unit_test(a_column_is_in_tension_only_if_it_hangs),
        cmocka_unit_test(a_beam_of_random_shards_comes_near_to_theory),
        cmocka_unit_test(an_arch_stands_where_a_lintel_breaks),
        cmocka_unit_test(a_stack_of_rocks_goes_when_its_ground_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
