/* Actors walk, slide, climb, jump, push and sway. */
#include "scene.h"

#include <stdio.h>
#include <string.h>

#define HERO "'id': 'hero', 'position': [0, 0.9, 0]"

static void an_actor_slides_along_a_slanting_wall(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': [" FLOOR ", {'id': 'wall', 'size': [0.1, 4, 50], "
                           "'position': [1, 2, 0], 'rotation': [0, 30, 0]}], 'actors': [{" HERO
                           ", 'velocity': [2, 0, 0]}]}");
    test_run_to(run, 120);
    assert_near(test_metric(run, "hero.speed"), 2 * varve_sin_degrees(30), 1e-6);
    assert_near(test_metric(run, "hero.y"), 0.9, 1e-3);
    assert_int_equal(collisions(run), 1);
    test_end(run);
}

static void an_actor_climbs_steps_up_to_its_step_height_at_any_pace(void **state) {
    (void)state;
    static const double heights[] = {0.02, 0.15, 0.3, 0.4, 0.42, 1}, speeds[] = {0.1, 2, 40};
    static const int rates[] = {10, 60, 500};
    for (size_t i = 0; i < VARVE_COUNT(heights) * VARVE_COUNT(speeds) * VARVE_COUNT(rates); i++) {
        double height = heights[i % 6], speed = speeds[i / 6 % 3];
        int rate = rates[i / 18];
        varve_run *run =
            SCENE("'tick_rate': %d, 'physics': {'solids': [" FLOOR ", {'id': 'step', "
                  "'size': [20, %g, 4], 'position': [10.35, %g, 0]}], 'actors': [{" HERO
                  ", 'velocity': [%g, 0, 0]}]}",
                  rate, height, height / 2, speed);
        int32_t frames = (int32_t)ceil(0.6 / speed * rate);
        test_run_to(run, frames);
        bool climbs = height <= 0.4;
        assert_near(test_metric(run, "hero.y"), 0.9 + (climbs ? height : 0), 1e-3);
        assert_near(test_metric(run, "hero.x"), climbs ? speed * frames / rate : 0.05, 0.02);
        test_end(run);
    }
}

/* Either of the sill and the lintel may start before the other. */
static void an_actor_walks_through_any_raised_opening_that_it_fits(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(400); round++) {
        dice random = {varve_mix(1, (uint64_t)round), 0};
        double radius = roll(&random, 0.1, 0.5), height = roll(&random, 2 * radius, 2.5);
        double step = roll(&random, 0.05, 1.2);
        double sill = step * (round % 5 == 0 ? 1 : roll(&random, 0.01, 1));
        double spare = round % 3 == 0 ? 0 : roll(&random, 0, round % 3 == 1 ? 0.05 : 1);
        double depth = roll(&random, 0.05, 3), offset = round % 2 * roll(&random, -0.5, 0.5);
        double speed = varve_exp(roll(&random, -1.5, 3)),
               turn = (round % 4 >= 2) * roll(&random, -40, 40);
        int rate = (int)varve_exp(roll(&random, 2.31, 5.5));
        varve_run *run = SCENE(
            "'tick_rate': %d, 'physics': {'solids': [" FLOOR ", {'id': 'sill', 'size': "
            "[%.17g, %.17g, 90], 'position': [%.17g, %.17g, 0]}, {'id': 'lintel', 'size': "
            "[%.17g, 4, 90], 'position': [%.17g, %.17g, 0]}], 'actors': [{'id': 'hero', "
            "'position': "
            "[0, %.17g, 0], 'radius': %.17g, 'height': %.17g, 'step_height': %.17g, 'velocity': "
            "[%.17g, 0, %.17g]}]}",
            rate, depth, sill, 1 + depth / 2, sill / 2, depth, 1 + offset + depth / 2,
            sill + height + spare + 2, height / 2, radius, height, step, speed,
            speed * varve_sin_degrees(turn));
        int32_t frames = (int32_t)ceil((depth + 2.5) / speed * rate);
        test_run_to(run, frames);
        double lag = speed * frames / rate - test_metric(run, "hero.x");
        if (!(fabs(lag) < 0.02)) {
            fail_msg("round %d: %g m behind, at x = %g", round, lag, test_metric(run, "hero.x"));
        }
        test_end(run);
    }
}

static void an_actor_stays_out_of_an_opening_that_is_too_low_or_too_high_up(void **state) {
    (void)state;
    static const double sills[] = {0.2, 0.42}, openings[] = {1.79, 1.9};
    for (size_t i = 0; i < VARVE_COUNT(sills); i++) {
        varve_run *run =
            SCENE("'physics': {'solids': [" FLOOR ", {'id': 'sill', 'size': [2, %g, 9], "
                  "'position': [2, %g, 0]}, {'id': 'lintel', 'size': [2, 2, 9], "
                  "'position': [2, %g, 0]}], 'actors': [{" HERO ", 'velocity': [2, 0, 0]}]}",
                  sills[i], sills[i] / 2, sills[i] + openings[i] + 1);
        test_run_to(run, 120);
        assert_true(test_metric(run, "hero.x") < 1);
        test_end(run);
    }
}

/* On whole coordinates four columns meet, and on a mountain they are all of different heights. */
static void an_actor_set_down_on_steep_terrain_is_never_stuck(void **state) {
    (void)state;
    varve_run *run = SCENE("'terrain': {}, 'physics': {}");
    int count = test_rounds(60);
    for (int i = 0; i < count; i++) {
        test_command(run, "physics.add_actor",
                     "{'id': 'n%d', 'position': [%d, 1, %d], 'on_ground': true}", i,
                     65533 - i % 10 * 3, i / 10 * 3);
    }
    test_run_to(run, 240);
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "n%d.grounded", i);
        assert_near(test_metric(run, name), 1, 0);
    }
    test_end(run);
}

static void a_route_takes_its_length_over_the_speed_however_fine_it_is(void **state) {
    (void)state;
    for (int points = 4; points <= 400; points *= 10) {
        char route[16384] = "";
        for (int i = 1; i <= points; i++) {
            double sideways = 1.6 * (i % 2) / points;
            snprintf(route + strlen(route), sizeof route - strlen(route), "%s[%g, 7, %g]",
                     i > 1 ? ", " : "", 1.2 * i / points, sideways);
        }
        /* Each leg is the long side of a 3-4-5 triangle: 2 m in all. */
        varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'actors': [{" HERO
                               ", 'speed': 4, 'route': [%s]}]}",
                               route);
        test_run_to(run, 15);
        assert_near(test_metric(run, "hero.x"), 0.6, 1e-3);
        test_run_to(run, 30);
        assert_int_equal(test_event_total(run, "physics.arrived"), points);
        test_run_to(run, 40);
        assert_near(test_metric(run, "hero.x"), 1.2, 1e-3);
        assert_near(test_metric(run, "hero.speed"), 0, 0);
        assert_int_equal(test_event_total(run, "physics.arrived"), points);
        test_end(run);
    }
}

static void an_actor_heads_for_its_waypoint_from_wherever_it_is(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'actors': [{" HERO
                           ", 'route': [[3, 0, 0], [9, 0, 9]]}]}");
    test_command(run, "physics.teleport", "{'id': 'hero', 'position': [3, 0.9, 3]}");
    test_run_to(run, 60);
    assert_near(test_metric(run, "hero.z"), 1.5, 1e-9);
    test_command(run, "physics.walk_to", "{'id': 'hero', 'position': [0, 0, 1.5], 'speed': 6}");
    test_run_to(run, 120);
    assert_near(test_metric(run, "hero.x"), 0, 1e-3);
    assert_int_equal(test_event_total(run, "physics.arrived"), 1);
    test_command(run, "physics.walk_to", "{'id': 'hero', 'position': [50, 0, 1.5]}");
    test_run_to(run, 130);
    assert_near(test_metric(run, "hero.speed"), 6, 1e-9);
    test_command(run, "physics.walk", "{'id': 'hero', 'velocity': [0, 0, 1]}");
    test_run_to(run, 190);
    assert_near(test_metric(run, "hero.x"), 1, 1e-3);
    assert_near(test_metric(run, "hero.z"), 2.5, 1e-3);
    test_end(run);
    assert_refused(test_try(NULL, "{'physics': {'actors': [{" HERO
                                  ", 'velocity': [1, 0, 0], 'route': [[1, 0, 0]]}]}}"),
                   "not both");
}

static void an_actor_walks_up_and_down_a_ramp_but_not_up_a_cliff(void **state) {
    (void)state;
    for (int degrees = 45; degrees <= 60; degrees += 15) {
        double sine = varve_sin_degrees(degrees), cosine = varve_cos_degrees(degrees);
        /* The ramp's top meets the floor at x = 1. */
        varve_run *run =
            SCENE("'physics': {'solids': [" FLOOR ", {'id': 'ramp', 'size': [40, 2, 4], "
                  "'rotation': [0, 0, %d], 'position': [%.17g, %.17g, 0]}], "
                  "'actors': [{" HERO ", 'velocity': [2, 0, 0]}]}",
                  degrees, 1 + sine, -cosine);
        test_run_to(run, 120);
        assert_near(test_metric(run, "hero.y"), degrees == 45 ? 3.6 + 0.3 / cosine : 0.9, 1e-3);
        test_command(run, "physics.walk", "{'id': 'hero', 'velocity': [-2, 0, 0]}");
        for (int32_t frame = 121; frame <= 240; frame++) {
            test_run_to(run, frame);
            assert_near(test_metric(run, "hero.grounded"), 1, 0);
        }
        assert_near(test_metric(run, "hero.y"), 0.9, 1e-3);
        test_end(run);
    }
}

static void a_push_is_a_jump_and_a_skid(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'actors': [{" HERO "}]}");
    test_run_to(run, 10);
    test_command(run, "physics.push", "{'id': 'hero', 'velocity': [2, 4.905, 0]}");
    test_run_to(run, 40);
    assert_near(test_metric(run, "hero.y"), 0.9 + GRAVITY / 8, 1e-9);
    assert_near(test_metric(run, "hero.grounded"), 0, 0);
    test_run_to(run, 120);
    assert_near(test_metric(run, "hero.x"), 2 + 4 / (2 * GRAVITY), 0.04);
    assert_near(test_metric(run, "hero.speed"), 0, 1e-9);
    assert_int_equal(collisions(run), 1);
    test_end(run);
}

static void an_actor_pushes_a_light_crate_along_and_is_stopped_by_a_massive_one(void **state) {
    (void)state;
    static const double masses[] = {1, 1e6}, distances[] = {5.9, 0.45};
    for (size_t i = 0; i < VARVE_COUNT(masses); i++) {
        varve_run *run =
            SCENE("'physics': {'solids': [" FLOOR "], 'bodies': [{'id': 'crate', 'size': "
                  "[0.5, 0.5, 0.5], 'mass': %g, 'position': [1, 0.25, 0]}], "
                  "'actors': [{" HERO ", 'velocity': [2, 0, 0]}]}",
                  masses[i]);
        test_run_to(run, 180);
        assert_near(test_metric(run, "hero.x"), distances[i], 0.1);
        assert_near(test_metric(run, "crate.x") - test_metric(run, "hero.x"), 0.55, 1e-3);
        assert_int_equal(collisions(run), 1);
        test_end(run);
    }
}

static void an_actor_kicks_small_balls_out_of_its_way(void **state) {
    (void)state;
    for (int centimetres = 3; centimetres < 40; centimetres += 7) {
        double radius = centimetres / 100.0;
        varve_run *run =
            SCENE("'physics': {'solids': [" FLOOR "], 'bodies': [{'id': 'ball', 'shape': "
                  "'sphere', 'radius': %g, 'position': [1, %g, 0]}], "
                  "'actors': [{" HERO ", 'velocity': [2, 0, 0]}]}",
                  radius, radius);
        test_run_to(run, 180);
        assert_near(test_metric(run, "hero.x"), 5.9, 0.1);
        assert_true(test_metric(run, "ball.x") > test_metric(run, "hero.x"));
        test_end(run);
    }
}

static void actors_stop_at_each_other_and_a_ball_bounces_off_them(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'gravity': [0, 0, 0], 'physics': {'actors': [{" HERO "}, {'id': 'friend', "
              "'position': [2, 0.9, 0], 'velocity': [-500, 0, 0]}], 'bodies': [{'id': "
              "'ball', 'shape': 'sphere', 'radius': 0.1, 'position': [-2, 0.9, 0], "
              "'velocity': [200, 0, 0]}]}");
    test_run_to(run, 10);
    assert_near(test_metric(run, "hero.x"), 0, 0);
    assert_near(test_metric(run, "friend.x"), 0.6, 1e-3);
    assert_near(test_metric(run, "ball.speed"), 60, 1e-9);
    assert_int_equal(collisions(run), 2);
    test_end(run);
}

static const varve_mover *hero_of(const varve_run *run) {
    return varve_mover_find(varve_world_context(varve_run_world(run)), varve_id_of("hero"));
}

static void limbs_sway_and_take_a_pose(void **state) {
    (void)state;
    varve_run *run = SCENE("'gravity': [0, 0, 0], 'physics': {'actors': [{" HERO
                           ", 'radius': 0.1, 'sway': 0.2}]}");
    assert_int_equal(hero_of(run)->limb_count, 5);
    for (size_t i = 0; i < 5; i++) {
        assert_true(hero_of(run)->limbs[i].radius >= 0.12);
    }
    test_command(
        run, "physics.pose",
        "{'id': 'hero', 'limbs': [{'shape': 'sphere', 'radius': 0.1, 'position': [1, 0, 0]}]}");
    /* A quarter of a period on, a limb half way up has swayed by half of `sway`. */
    test_run_to(run, 30);
    assert_int_equal(hero_of(run)->limb_count, 1);
    assert_near(hero_of(run)->limbs[0].centre.x, 1.1, 1e-12);
    test_end(run);
}

static void a_teleport_is_flagged_for_one_frame(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'actors': [{" HERO "}]}");
    test_command(run, "physics.teleport", "{'id': 'hero', 'position': [9, 0, 0], 'silent': true}");
    test_run_to(run, 1);
    assert_true(hero_of(run)->teleported && hero_of(run)->silent);
    test_command(run, "physics.teleport", "{'id': 'hero', 'position': [5, 0, 0]}");
    test_run_to(run, 2);
    assert_true(hero_of(run)->teleported && !hero_of(run)->silent);
    test_run_to(run, 3);
    assert_false(hero_of(run)->teleported);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_actor_slides_along_a_slanting_wall),
        cmocka_unit_test(an_actor_climbs_steps_up_to_its_step_height_at_any_pace),
        cmocka_unit_test(an_actor_walks_through_any_raised_opening_that_it_fits),
        cmocka_unit_test(an_actor_stays_out_of_an_opening_that_is_too_low_or_too_high_up),
        cmocka_unit_test(an_actor_set_down_on_steep_terrain_is_never_stuck),
        cmocka_unit_test(a_route_takes_its_length_over_the_speed_however_fine_it_is),
        cmocka_unit_test(an_actor_heads_for_its_waypoint_from_wherever_it_is),
        cmocka_unit_test(an_actor_walks_up_and_down_a_ramp_but_not_up_a_cliff),
        cmocka_unit_test(a_push_is_a_jump_and_a_skid),
        cmocka_unit_test(an_actor_pushes_a_light_crate_along_and_is_stopped_by_a_massive_one),
        cmocka_unit_test(an_actor_kicks_small_balls_out_of_its_way),
        cmocka_unit_test(actors_stop_at_each_other_and_a_ball_bounces_off_them),
        cmocka_unit_test(limbs_sway_and_take_a_pose),
        cmocka_unit_test(a_teleport_is_flagged_for_one_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
