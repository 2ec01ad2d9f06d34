/* What must come to rest under the rigid solver, and what must not. */
#include "scene.h"

#define RIGID "'physics': {'solver': 'rigid', "

/* Its weight hangs below two corners, so no friction takes anything from its swing. */
static void a_body_that_rocks_on_two_corners_falls_asleep(void **state) {
    (void)state;
    varve_run *run =
        SCENE(RIGID "'solids': [{'id': 'left', 'size': [1, 1, 1], 'position': [-0.8, -0.5, 0]}, "
                    "{'id': 'right', 'size': [1, 1, 1], 'position': [0.8, -0.5, 0]}], "
                    "'bodies': [{'id': 'b', 'bounce': 0, 'rotation': [8, 0, 0], 'parts': ["
                    "{'points': [[-0.4, 0, 0], [0.4, 0, 0], [-0.4, 0.1, 0.03], [0.4, 0.1, 0.03], "
                    "[-0.4, 0.1, -0.03], [0.4, 0.1, -0.03]]}, "
                    "{'size': [0.3, 0.3, 0.3], 'position': [0, -0.3, 0]}]}]}");
    test_run_to(run, 45);
    assert_near(test_metric(run, "physics.awake"), 1, 0);
    test_run_to(run, 480);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    assert_near(test_metric(run, "b.tilt"), 0, 1);
    test_end(run);
}

/* It stands on a ridge between two steep faces. The faces at its ends are much flatter. */
static void a_hull_that_lies_on_an_edge_is_borne_at_both_ends(void **state) {
    (void)state;
    varve_run *run =
        SCENE(RIGID "'solids': [" FLOOR "], 'bodies': [{'id': 'b', 'bounce': 0, 'points': "
                    "[[-0.5, 0, 0], [0.5, 0, 0], [-1.5, 0.2, 0.2], [-1.5, 0.2, -0.2], "
                    "[1.5, 0.2, 0.2], [1.5, 0.2, -0.2]]}]}");
    for (int32_t frame = 1; frame <= 12; frame++) {
        test_run_to(run, frame);
        assert_near(body_of(run, 0).angular_velocity.z, 0, 0.002);
        assert_near(test_metric(run, "b.y"), 0, 2e-4);
    }
    test_end(run);
}

static void a_slow_ball_rolls_on(void **state) {
    (void)state;
    varve_run *run =
        SCENE(RIGID "'solids': [" FLOOR "], 'bodies': [{'id': 'b', 'shape': 'sphere', "
                    "'radius': 0.5, 'position': [0, 0.5, 0], 'velocity': [0.028, 0, 0]}]}");
    test_run_to(run, 1800);
    assert_near(test_metric(run, "b.x"), 0.028 * 5 / 7 * 30, 0.005);
    test_end(run);
}

/* A pole on its edge, a little past its balance. Its lean grows as cosh(t / T), with T^2 = 2 L / 3
 * g for its diagonal L. */
static void a_slow_topple_keeps_its_pace(void **state) {
    (void)state;
    double diagonal = sqrt(20 * 20 + 4 * 4), lean = 0.01, balance = varve_atan2(4, 20);
    varve_run *run =
        SCENE(RIGID "'solids': [" FLOOR "], 'bodies': [{'id': 'b', 'size': [4, 20, 4], "
                    "'bounce': 0, 'rotation': [0, 0, %.17g], 'position': [0, %.17g, 0]}]}",
              (balance + lean) * 180 / VARVE_PI, diagonal / 2 * (1 - lean * lean / 2));
    test_run_to(run, 240);
    double growth = varve_exp(4 / sqrt(2 * diagonal / (3 * GRAVITY)));
    assert_near(test_metric(run, "b.tilt") * VARVE_PI / 180 - balance,
                lean * (growth + 1 / growth) / 2, 0.006);
    test_end(run);
}

static void a_swing_with_a_load_swings_on(void **state) {
    (void)state;
    varve_run *run = SCENE(
        RIGID "'bodies': [{'id': 'seat', 'size': [1, 0.1, 1], 'velocity': [0.2, 0, 0]}, "
              "{'id': 'load', 'size': [0.4, 0.4, 0.4], 'position': [0, 0.25, 0], "
              "'bounce': 0, 'velocity': [0.2, 0, 0]}], 'joints': [{'id': 'pin', 'kind': 'hinge', "
              "'body': 'seat', 'position': [0, 3, 0], 'axis': [0, 0, 1]}]}");
    double widest = 0;
    for (int32_t frame = 900; frame < 1200; frame++) {
        test_run_to(run, frame);
        widest = varve_max(widest, test_metric(run, "seat.x"));
    }
    assert_near(widest, 0.2 * sqrt(3 / GRAVITY), 0.02);
    test_end(run);
}

static void tall_towers_stay_upright(void **state) {
    (void)state;
    static const struct {
        int count;
        double size;
    } towers[] = {{20, 0.5}, {25, 1}, {14, 0.25}, {10, 0.1}};
    for (size_t i = 0; i < VARVE_COUNT(towers); i++) {
        varve_run *run = SCENE(RIGID "'solids': [" FLOOR "]}");
        double size = towers[i].size;
        for (int j = 0; j < towers[i].count; j++) {
            test_command(run, "physics.add",
                         "{'id': 'n%d', 'size': [%g, %g, %g], 'position': [0, %g, 0]}",
                         towers[i].count - j, size, size, size, size * (j + 0.5));
        }
        test_run_to(run, 300);
        assert_near(test_metric(run, "n1.x"), 0, 0.003);
        assert_near(test_metric(run, "n1.z"), 0, 0.003);
        assert_near(test_metric(run, "physics.awake"), 0, 0);
        test_end(run);
    }
}

/* The anvil has 50 times the mass of the four crates under it. */
static void light_crates_bear_a_heavy_load_and_fall_with_it(void **state) {
    (void)state;
    varve_run *run = SCENE(
        RIGID "'solids': [" FLOOR ", {'id': 'door', 'size': [4, 1, 4], 'position': [0, 1.5, 0]}], "
              "'heaps': [{'id': 'crates', 'size': [0.3, 0.3, 0.3], 'grid': [2, 3, 2], "
              "'position': [0, 2.8, 0]}], 'bodies': [{'id': 'anvil', 'size': [0.7, 0.2, 0.7], "
              "'mass': 200, 'position': [0, 3.6, 0]}]}");
    test_run_to(run, 240);
    assert_near(test_metric(run, "anvil.y"), 3, 0.004);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_command(run, "physics.remove", "{'id': 'door'}");
    test_run_to(run, 270);
    assert_near(test_metric(run, "anvil.speed"), GRAVITY / 2, 0.1);
    test_run_to(run, 600);
    assert_near(test_metric(run, "anvil.y"), 1, 0.004);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_end(run);
}

/* Equal masses trade their speeds, whatever the one that is struck bears. */
static void a_loaded_body_is_struck_with_its_own_mass(void **state) {
    (void)state;
    varve_run *run =
        SCENE(RIGID "'sleep': false, 'solids': [" FLOOR "], 'bodies': ["
                    "{'id': 'prop', 'size': [1, 1, 1], 'position': [0, 0.5, 0], 'friction': 0, "
                    "'bounce': 1, 'spin': false}, {'id': 'load', 'size': [9, 1, 9], 'mass': 200, "
                    "'position': [0, 1.5, 0], 'bounce': 0, 'spin': false}, {'id': 'puck', "
                    "'size': [0.5, 0.5, 0.5], 'position': [-8.75, 0.25, 0], 'velocity': [8, 0, 0], "
                    "'friction': 0, 'bounce': 1, 'spin': false}]}");
    test_run_to(run, 70);
    assert_near(body_of(run, 0).velocity.x, 8, 0.01);
    assert_near(body_of(run, 2).velocity.x, 0, 0.01);
    test_end(run);
}

/* A patch of 1% of its radius r slows a ball by 0.01 r mu g / (0.4 r^2). */
static void what_spins_on_a_point_comes_to_rest(void **state) {
    (void)state;
    varve_run *run = SCENE(RIGID "'solids': [" FLOOR "], 'bodies': [{'id': 'b', 'shape': 'sphere', "
                                 "'radius': 0.1, 'friction': 0.5, 'position': [0, 0.1, 0], "
                                 "'angular_velocity': [0, 180, 0]}]}");
    test_run_to(run, 60);
    assert_near(body_of(run, 0).angular_velocity.y, VARVE_PI - 0.5 * GRAVITY / 4, 0.01);
    test_run_to(run, 240);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_end(run);
}

/* The actor pushes with 4 kN, and friction can bear 5.9. */
static void an_actor_does_not_nudge_what_friction_holds(void **state) {
    (void)state;
    for (int rate = 20; rate <= 60; rate += 40) {
        varve_run *run =
            SCENE("'tick_rate': %d, " RIGID "'solids': [" FLOOR "], 'bodies': [{'id': 'b', "
                  "'size': [2, 1, 2], 'position': [0, 0.5, 0], 'mass': 1000, 'friction': 0.6}], "
                  "'actors': [{'id': 'a', 'mass': 80, 'position': [-2, 0.9, 0], "
                  "'velocity': [3, 0, 0]}]}",
                  rate);
        test_run_to(run, 4 * rate);
        assert_near(test_metric(run, "b.x"), 0, 0.002);
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_that_rocks_on_two_corners_falls_asleep),
        cmocka_unit_test(a_hull_that_lies_on_an_edge_is_borne_at_both_ends),
        cmocka_unit_test(a_slow_ball_rolls_on),
        cmocka_unit_test(a_slow_topple_keeps_its_pace),
        cmocka_unit_test(a_swing_with_a_load_swings_on),
        cmocka_unit_test(tall_towers_stay_upright),
        cmocka_unit_test(light_crates_bear_a_heavy_load_and_fall_with_it),
        cmocka_unit_test(a_loaded_body_is_struck_with_its_own_mass),
        cmocka_unit_test(what_spins_on_a_point_comes_to_rest),
        cmocka_unit_test(an_actor_does_not_nudge_what_friction_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
