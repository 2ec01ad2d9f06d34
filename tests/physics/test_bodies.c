/* Bodies obey the mechanics of a textbook, stack, sleep, wake, and are held by sediment. */
#include "scene.h"

#include "physics/outputs.h"

#define BALL "'shape': 'sphere', 'radius': 0.1"
#define CRATE "'size': [0.4, 0.4, 0.4]"

static const varve_physics_collision *last_collision(const varve_run *run) {
    size_t index;
    assert_ok(varve_world_find(varve_run_world(run), VARVE_ALL_EVENTS, "physics.collision", &index,
                               &test_error));
    const varve_events *events = varve_world_events(varve_run_world(run), index);
    return events->count > 0 ? events->rows : NULL;
}

static void a_free_fall_is_a_parabola(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'bodies': [{'id': 'b', " BALL ", 'velocity': [3, 4, 0]}]}");
    test_run_to(run, 120);
    assert_near(test_metric(run, "b.x"), 6, 1e-9);
    assert_near(test_metric(run, "b.y"), 8 - GRAVITY * 2, 1e-9);
    test_end(run);
}

static void a_collision_tells_whom_where_and_how_fast(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'bodies': [{'id': 'b', " BALL
                           ", 'position': [2, 1.1, 3], 'bounce': 0}]}");
    while (last_collision(run) == NULL) {
        assert_ok(varve_run_step(run, &test_error));
    }
    assert_int_equal(varve_run_frame(run), (int)ceil(60 * sqrt(2 / GRAVITY)));
    const varve_physics_collision *hit = last_collision(run);
    assert_int_equal(hit->other, varve_id_of("floor"));
    assert_near(varve_length(varve_sub(hit->point, varve_v3(2, 0, 3))), 0, 1e-9);
    assert_near(hit->normal.y, 1, 1e-12);
    assert_near(hit->speed, sqrt(2 * GRAVITY), 1e-9);
    test_run_to(run, 300);
    assert_int_equal(collisions(run), 1);
    test_end(run);
}

static void an_elastic_ball_keeps_its_height_and_its_pace(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'bodies': [{'id': 'b', " BALL
                           ", 'position': [0, 1.1, 0], 'velocity': [2, 0, 0], 'bounce': 1, "
                           "'friction': 0}]}");
    double highest = 0;
    for (int32_t frame = 1140; frame <= 1200; frame++) {
        test_run_to(run, frame);
        highest = varve_max(highest, test_metric(run, "b.y"));
    }
    assert_near(highest, 1.1, 1e-3);
    assert_near(test_metric(run, "b.x"), 40, 1e-6);
    test_end(run);
}

static void two_bodies_keep_momentum_and_use_the_smaller_bounce(void **state) {
    (void)state;
    static const double speeds[] = {0.01, 4, 300, 1e5};
    for (size_t i = 0; i < VARVE_COUNT(speeds); i++) {
        varve_run *run =
            SCENE("'gravity': [0, 0, 0], 'physics': {'bodies': [{'id': 'a', " BALL
                  ", 'mass': 3, 'bounce': 0.9, 'velocity': [%g, 0, 0]}, {'id': 'b', " CRATE
                  ", 'bounce': 0.5, 'position': [%g, 0, 0]}]}",
                  speeds[i], 0.3 + speeds[i] * 0.51);
        test_run_to(run, 60);
        assert_near(test_metric(run, "a.speed") / speeds[i], (3 - 0.5) / 4, 1e-9);
        assert_near(test_metric(run, "b.speed") / speeds[i], 3 * 1.5 / 4, 1e-9);
        assert_true(test_metric(run, "a.x") < test_metric(run, "b.x"));
        assert_int_equal(collisions(run), 1);
        test_end(run);
    }
}

static void a_sliding_crate_stops_where_coulomb_says(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'bodies': [{'id': 'b', " CRATE
                           ", 'position': [0, 0.2, 0], 'velocity': [3, 0, 4], 'friction': 0.25}]}");
    test_run_to(run, 200);
    double distance = 25 / (2 * 0.25 * GRAVITY);
    assert_near(test_metric(run, "b.x"), 0.6 * distance, 1e-3);
    assert_near(test_metric(run, "b.z"), 0.8 * distance, 1e-3);
    assert_int_equal(collisions(run), 0);
    test_end(run);
}

static void a_slope_holds_a_ball_up_to_the_angle_of_friction(void **state) {
    (void)state;
    for (int degrees = 25; degrees <= 28; degrees += 3) {
        double sine = varve_sin_degrees(degrees), cosine = varve_cos_degrees(degrees);
        varve_run *run = SCENE("'physics': {'solids': [{'id': 'slope', 'size': [50, 1, 50], "
                               "'rotation': [0, 0, %d]}], 'bodies': [{'id': 'b', " BALL
                               ", 'position': [%.17g, %.17g, 0]}]}",
                               degrees, -0.6 * sine, 0.6 * cosine);
        test_run_to(run, 120);
        assert_near(test_metric(run, "b.speed"), varve_max(2 * GRAVITY * (sine - 0.5 * cosine), 0),
                    1e-6);
        test_end(run);
    }
}

static void a_heavy_body_rests_on_a_tower_of_light_ones(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'physics': {'solids': [" FLOOR "], 'heaps': [{'id': 'tower', " CRATE
              ", 'grid': [1, 20, 1], 'gap': 0.01, 'position': [0, 4.2, 0]}], 'bodies': [{'id': "
              "'anvil', " CRATE ", 'mass': 1000, 'position': [0, 9, 0]}]}");
    test_run_to(run, 300);
    assert_near(test_metric(run, "anvil.y"), 8.2, 0.005);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_end(run);
}

static void sleepers_cost_nothing_and_wake_when_their_support_goes(void **state) {
    (void)state;
    static const char *const ways[][2] = {
        {"physics.remove", ""},
        {"physics.teleport", ", 'position': [5, 0.2, 0]"},
        {"physics.push", ", 'velocity': [9, 0, 0]"},
    };
    for (size_t i = 0; i < VARVE_COUNT(ways); i++) {
        varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'bodies': ["
                               "{'id': 'low', " CRATE ", 'position': [0, 0.2, 0]},"
                               "{'id': 'middle', " CRATE ", 'position': [0, 0.6, 0]},"
                               "{'id': 'top', " CRATE ", 'position': [0, 1, 0]},"
                               "{'id': 'apart', " CRATE ", 'position': [-3, 0.2, 0]}]}");
        test_run_to(run, 30);
        assert_near(test_counter(run, "physics.stepped"), 0, 0);
        test_command(run, ways[i][0], "{'id': 'low' %s}", ways[i][1]);
        test_run_to(run, 31);
        assert_near(test_counter(run, "physics.stepped"), i == 0 ? 2 : 3, 0);
        test_run_to(run, 300);
        assert_near(test_metric(run, "top.y"), 0.6, 1e-3);
        assert_near(test_metric(run, "physics.awake"), 0, 0);
        test_end(run);
    }
}

static void a_slow_drift_never_sleeps(void **state) {
    (void)state;
    varve_run *run = SCENE("'gravity': [0, 0, 0], 'physics': {'bodies': [{'id': 'b', " BALL
                           ", 'velocity': [1e-5, 0, 0]}]}");
    test_run_to(run, 600);
    assert_near(test_metric(run, "b.x"), 1e-4, 1e-12);
    test_end(run);
}

static void bodies_that_start_in_one_spot_part_gently(void **state) {
    (void)state;
    varve_run *run = SCENE("'gravity': [0, 0, 0], 'physics': {'bodies': [{'id': 'a', " BALL "}, "
                           "{'id': 'b', " BALL "}]}");
    test_run_to(run, 60);
    assert_near(fabs(test_metric(run, "a.y") - test_metric(run, "b.y")), 0.2, 1e-3);
    assert_near(test_metric(run, "a.speed"), 0, 0);
    test_end(run);
}

static void a_body_stops_at_the_edge_of_the_world(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'physics': {'bodies': [{'id': 'b', " BALL ", 'velocity': [0, -1e6, 0]}]}");
    test_run_to(run, 700);
    assert_near(test_metric(run, "b.y"), -VARVE_WORLD_EXTENT, 1e-3);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_end(run);
}

static void regrowth_holds_a_body_that_it_grows_into_but_not_one_on_top(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'physics': {'solids': [" FLOOR "], 'bodies': ["
              "{'id': 'in', " CRATE ", 'position': [0.6, 3, 0], 'bounce': 0},"
              "{'id': 'on', " CRATE ", 'position': [0, 30, 0], 'bounce': 0}]},"
              "'sediment': {'chunks': [{'id': 'bed', 'size': [1, 0.4, 1], 'voxel_size': 0.1, "
              "'position': [0, 0.2, 0], 'regrow_rate': 30, 'regrow_delay': 1}],"
              "'lights': [{'id': 'lamp', 'position': [0, 2, 0], 'rate': 60}]}");
    test_run_to(run, 20);
    test_command(run, "sediment.light", "{'id': 'lamp', 'on': false}");
    test_run_to(run, 240);
    test_command(run, "physics.push", "{'id': 'in', 'velocity': [5, 0, 0]}");
    test_run_to(run, 250);
    assert_near(test_metric(run, "in.held"), 1, 0);
    assert_near(test_metric(run, "in.x"), 0.6, 1e-9);
    assert_near(test_metric(run, "on.held"), 0, 0);
    assert_near(test_metric(run, "on.y"), 0.6, 1e-3);
    assert_int_equal(test_event_total(run, "physics.held"), 1);

    test_command(run, "physics.teleport", "{'id': 'in', 'position': [3, 1, 0]}");
    test_run_to(run, 300);
    assert_near(test_metric(run, "in.y"), 0.2, 1e-3);
    assert_int_equal(test_event_total(run, "physics.released"), 1);
    test_end(run);
}

static void a_body_only_partly_in_sediment_is_put_out_and_not_held(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'physics': {'bodies': [{'id': 'b', " CRATE ", 'position': [0, 0.6, 0]}]},"
              "'sediment': {'chunks': [{'id': 'bed', 'size': [1, 1, 1], "
              "'voxel_size': 0.1}]}");
    test_run_to(run, 10);
    assert_near(test_metric(run, "b.held"), 0, 0);
    assert_near(test_metric(run, "b.y"), 0.7, 1e-3);
    test_end(run);
}

static void impossible_shapes_and_counts_are_refused(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"'bodies': [{'id': 'b', 'size': [1, 1e-4, 1]}]", "0.001 to 100 m across"},
        {"'bodies': [{'id': 'b', 'shape': 'sphere', 'radius': 51}]", "0.001 to 100 m across"},
        {"'actors': [{'id': 'a', 'radius': 1}]", "twice its radius"},
        {"'heaps': [{'id': 'h', " BALL ", 'grid': [1000, 1000, 2]}]", "2000000 bodies"},
    };
    for (size_t i = 0; i < VARVE_COUNT(faults); i++) {
        assert_refused(test_try(NULL, "{'frames': 1, 'physics': {%s}}", faults[i][0]),
                       faults[i][1]);
    }
}

/* One crate slides on another that is too heavy to follow, and stops in v^2 / (2 mu g). */
static void friction_between_two_bodies_is_the_geometric_mean(void **state) {
    (void)state;
    for (int rigid = 0; rigid < 2; rigid++) {
        varve_run *run = SCENE("'physics': {'solver': '%s', 'solids': [" FLOOR
                               "], 'bodies': [{'id': 'slab', 'size': [20, 1, 4], "
                               "'position': [0, 0.5, 0], 'mass': 1000, 'friction': 0.9}, {'id': "
                               "'b', 'size': [1, 0.2, 1], "
                               "'position': [0, 1.1, 0], 'friction': 0.1, 'velocity': [3, 0, 0]}]}",
                               rigid ? "rigid" : "sliding");
        test_run_to(run, 120);
        assert_near(test_metric(run, "b.x"), 9 / (2 * 0.3 * GRAVITY), 0.02);
        test_end(run);
    }
}

static void no_bounce_adds_energy_to_a_stack(void **state) {
    (void)state;
    static const int rates[] = {30, 60, 144};
    for (int round = 0; round < test_rounds(18); round++) {
        dice random = {(uint64_t)round, 77};
        varve_run *run =
            SCENE("'tick_rate': %d, 'physics': {'solids': [" FLOOR "]}", rates[round % 3]);
        double masses[5], bounce = round % 2 ? 1 : roll(&random, 0.5, 1), first = 0;
        for (int i = 0; i < 5; i++) {
            masses[i] = varve_exp(roll(&random, 0, 2));
            double y = 0.7 * i + roll(&random, 0.3, 0.5);
            test_command(run, "physics.add",
                         "{'id': 'n%d', 'shape': '%s', 'size': [0.4, 0.4, 0.4], 'radius': 0.2, "
                         "'mass': %.17g, "
                         "'bounce': %.17g, 'position': [0, %.17g, 0]}",
                         i, round % 4 < 2 ? "box" : "sphere", masses[i], bounce, y);
            first += masses[i] * GRAVITY * y;
        }
        for (int32_t frame = 1; frame <= 1500; frame++) {
            test_run_to(run, frame);
            double energy = 0;
            for (size_t i = 0; i < 5; i++) {
                const varve_mover *body =
                    varve_mover_at(varve_world_context(varve_run_world(run)), i);
                energy += masses[i] * (GRAVITY * body->shape.centre.y +
                                       varve_dot(body->velocity, body->velocity) / 2);
            }
            assert_near(varve_max(energy / first, 1), 1, 1e-3);
        }
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(friction_between_two_bodies_is_the_geometric_mean),
        cmocka_unit_test(no_bounce_adds_energy_to_a_stack),
        cmocka_unit_test(a_free_fall_is_a_parabola),
        cmocka_unit_test(a_collision_tells_whom_where_and_how_fast),
        cmocka_unit_test(an_elastic_ball_keeps_its_height_and_its_pace),
        cmocka_unit_test(two_bodies_keep_momentum_and_use_the_smaller_bounce),
        cmocka_unit_test(a_sliding_crate_stops_where_coulomb_says),
        cmocka_unit_test(a_slope_holds_a_ball_up_to_the_angle_of_friction),
        cmocka_unit_test(a_heavy_body_rests_on_a_tower_of_light_ones),
        cmocka_unit_test(sleepers_cost_nothing_and_wake_when_their_support_goes),
        cmocka_unit_test(a_slow_drift_never_sleeps),
        cmocka_unit_test(bodies_that_start_in_one_spot_part_gently),
        cmocka_unit_test(a_body_stops_at_the_edge_of_the_world),
        cmocka_unit_test(regrowth_holds_a_body_that_it_grows_into_but_not_one_on_top),
        cmocka_unit_test(a_body_only_partly_in_sediment_is_put_out_and_not_held),
        cmocka_unit_test(impossible_shapes_and_counts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
