/* Joints, and the solids and bodies that carry and push. */
#include "scene.h"

#define RIGID "'physics': {'solver': 'rigid', "

enum { LINKS = 6 };

static varve_vec3 end_of(varve_run *run, size_t link, double side) {
    varve_body body = body_of(run, link);
    return varve_advance(body.position, body.axes.x, side * 0.25);
}

static void a_swinging_chain_holds_its_anchors_and_gains_no_energy(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(8); round++) {
        dice random = {(uint64_t)round, 0};
        varve_run *run = SCENE("'physics': {'solver': 'rigid'}");
        double weight = 0;
        for (int i = 0; i < LINKS; i++) {
            double mass = roll(&random, 1, 4);
            varve_vec3 axis = roll_vector(&random, -1, 1);
            weight += mass * GRAVITY;
            test_command(
                run, "physics.add",
                "{'id': 'n%d', 'size': [0.5, 0.15, 0.15], 'mass': %g, 'position': [%g, 0, 0]}", i,
                mass, 0.25 + 0.5 * i);
            if (i == 0) {
                test_command(run, "physics.add_joint",
                             "{'id': 'j0', 'body': 'n0', 'position': [0, 0, 0]}");
            } else if (round % 2) {
                test_command(run, "physics.add_joint",
                             "{'id': 'j%d', 'body': 'n%d', 'other': 'n%d', 'position': [%g, 0, 0]}",
                             i, i, i - 1, 0.5 * i);
            } else {
                test_command(
                    run, "physics.add_joint",
                    "{'id': 'j%d', 'kind': 'hinge', 'axis': " VECTOR
                    ", 'limits': [-60, 60], 'body': 'n%d', 'other': 'n%d', 'position': [%g, 0, 0]}",
                    i, PARTS(axis), i, i - 1, 0.5 * i);
            }
        }
        for (int32_t frame = 1; frame <= 400; frame++) {
            test_run_to(run, frame);
            for (size_t i = 0; i < LINKS; i++) {
                varve_vec3 held = i == 0 ? varve_v3(0, 0, 0) : end_of(run, i - 1, 1);
                assert_near(varve_length(varve_sub(end_of(run, i, -1), held)), 0, 0.02);
            }
            assert_near(varve_max(test_metric(run, "physics.energy") / weight, 0), 0, 0.01);
        }
        test_end(run);
    }
}

/* It is let go level, so it starts with no energy, and snaps taut with three times its weight. */
static void a_light_chain_holds_a_heavy_ball(void **state) {
    (void)state;
    static const struct {
        int links;
        double mass;
    } chains[] = {{4, 300}, {20, 50}, {10, 1000}};
    for (size_t c = 0; c < VARVE_COUNT(chains); c++) {
        int links = chains[c].links;
        double length = 0.3 * links + 0.2;
        varve_run *run = SCENE(RIGID "'bodies': [{'id': 'n%d', 'shape': 'sphere', 'radius': 0.2, "
                                     "'mass': %g, 'position': [%g, 0, 0]}]}",
                               links, chains[c].mass, length);
        for (int i = 0; i < links; i++) {
            test_command(
                run, "physics.add",
                "{'id': 'n%d', 'size': [0.3, 0.05, 0.05], 'mass': 1, 'position': [%g, 0, 0]}", i,
                0.15 + 0.3 * i);
        }
        test_command(run, "physics.add_joint", "{'id': 'j0', 'body': 'n0', 'position': [0, 0, 0]}");
        for (int i = 1; i <= links; i++) {
            test_command(run, "physics.add_joint",
                         "{'id': 'j%d', 'body': 'n%d', 'other': 'n%d', 'position': [%g, 0, 0]}", i,
                         i, i - 1, 0.3 * i);
        }
        for (int32_t frame = 1; frame <= 600; frame++) {
            test_run_to(run, frame);
            assert_near(varve_max(varve_length(body_of(run, 0).position) - length, 0), 0, 0.003);
            assert_near(varve_max(test_metric(run, "physics.energy"), 0), 0,
                        0.001 * chains[c].mass * GRAVITY * length);
        }
        test_end(run);
    }
}

/* Each plank hangs on the next by two balls, so half of the joints close loops. It is built
 * straight, which no finite force could keep it. */
static void a_taut_bridge_bears_a_heavy_plank_and_falls_asleep(void **state) {
    (void)state;
    enum { PLANKS = 12 };
    varve_run *run = SCENE("'physics': {'solver': 'rigid'}");
    for (int i = 0; i < PLANKS; i++) {
        test_command(run, "physics.add",
                     "{'id': 'n%d', 'size': [0.45, 0.05, 1], 'mass': %d, 'position': [%g, 0, 0]}",
                     i, i == PLANKS / 2 ? 100 : 1, 0.25 + 0.5 * i);
    }
    for (int i = 0; i <= PLANKS; i++) {
        for (int side = 0; side < 2; side++) {
            double z = side ? 0.4 : -0.4;
            if (i == 0 || i == PLANKS) {
                test_command(run, "physics.add_joint",
                             "{'id': 'j%d', 'body': 'n%d', 'position': [%g, 0, %g]}", 2 * i + side,
                             i - (i > 0), 0.5 * i, z);
            } else {
                test_command(
                    run, "physics.add_joint",
                    "{'id': 'j%d', 'body': 'n%d', 'other': 'n%d', 'position': [%g, 0, %g]}",
                    2 * i + side, i, i - 1, 0.5 * i, z);
            }
        }
    }
    for (int32_t frame = 1; frame <= 600; frame++) {
        test_run_to(run, frame);
        assert_near(test_metric(run, "n6.y"), -0.05, 0.05);
    }
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_end(run);
}

static void four_ropes_share_a_load(void **state) {
    (void)state;
    varve_run *run = SCENE(RIGID "'bodies': [{'id': 'b', 'size': [2, 0.2, 2], 'mass': 40}]}");
    for (int i = 0; i < 4; i++) {
        int x = i & 1 ? 1 : -1, z = i & 2 ? 1 : -1;
        test_command(run, "physics.add_joint",
                     "{'id': 'j%d', 'kind': 'rope', 'body': 'b', 'position': [%d, 0, %d], 'to': "
                     "[%d, 3, %d]}",
                     i, x, z, x, z);
    }
    test_run_to(run, 60);
    assert_near(test_metric(run, "j0.force"), 10 * GRAVITY, 1);
    assert_near(test_metric(run, "j1.force"), 10 * GRAVITY, 1);
    test_end(run);
}

static void a_platform_cannot_force_a_hinge_past_its_limit(void **state) {
    (void)state;
    static const double seconds[] = {3, 0.5, 0.1};
    for (size_t i = 0; i < VARVE_COUNT(seconds); i++) {
        varve_run *run = SCENE(
            RIGID
            "'solids': [{'id': 'ram', 'size': [0.3, 0.3, 2], 'path': [{'at': 0, 'position': "
            "[0.7, 0, 1.2]}, {'at': %g, 'position': [0.7, 0, -1]}]}], 'bodies': [{'id': 'door', "
            "'size': [1, 2, 0.05], 'mass': 20, 'position': [0.5, 0, 0]}], 'joints': [{'id': "
            "'hinge', "
            "'kind': 'hinge', 'body': 'door', 'position': [0, 0, 0], 'axis': [0, 1, 0], 'limits': "
            "[0, 30]}]}",
            seconds[i]);
        double widest = 0;
        for (int32_t frame = 1; frame <= 200; frame++) {
            test_run_to(run, frame);
            widest = varve_max(widest, test_metric(run, "hinge.angle"));
            assert_near(varve_length(body_of(run, 0).position), 0.5, 0.01);
        }
        assert_near(widest, 30, 0.5);
        test_end(run);
    }
}

static void joints_that_cannot_be_met_stay_finite(void **state) {
    (void)state;
    varve_run *run =
        SCENE(RIGID "'bodies': [{'id': 'b', 'size': [1, 1, 1], 'mass': 1e-6}, {'id': 'c', 'size': "
                    "[1, 1, 1], 'mass': 1e9, 'spin': false}], 'joints': ["
                    "{'id': 'left', 'kind': 'rope', 'body': 'b', 'position': [0, 0.5, 0], 'to': "
                    "[-5, 0, 0], 'length': 0}, "
                    "{'id': 'right', 'kind': 'rope', 'body': 'b', 'position': [0, 0, 0.5], 'to': "
                    "[5, 0, 0], 'length': 1}, "
                    "{'id': 'pin', 'kind': 'hinge', 'body': 'b', 'other': 'c', 'collide': true, "
                    "'position': [0, 0, 0], 'axis': [1, 1, 0], 'limits': [90, 90]}]}");
    for (int32_t frame = 1; frame <= 300; frame++) {
        test_run_to(run, frame);
        assert_ok(varve_world_check(varve_run_world(run), &test_error));
        assert_true(varve_length(body_of(run, 0).position) < 1000);
    }
    test_end(run);
}

static void a_rope_only_pulls_and_goes_with_its_body(void **state) {
    (void)state;
    varve_run *run =
        SCENE(RIGID "'bodies': [{'id': 'top', 'size': [1, 1, 1], 'position': [0, 5, 0]}, {'id': "
                    "'load', 'size': [0.2, 0.2, 0.2], 'mass': 2, 'position': [0, 3, 0]}], "
                    "'joints': [{'id': 'pin', 'body': 'top', 'position': [0, 5.5, 0]}, {'id': "
                    "'rope', 'kind': 'rope', 'body': 'load', 'other': 'top', 'position': [0, 3, "
                    "0], 'to': [0, 5, 0], 'length': 3}]}");
    test_run_to(run, 15);
    assert_near(test_metric(run, "load.y"), 3 - GRAVITY / 32, 0.01);
    assert_near(test_metric(run, "rope.force"), 0, 0);
    test_run_to(run, 300);
    assert_near(test_metric(run, "load.y"), 2, 0.005);
    assert_near(test_metric(run, "pin.force"), 3 * GRAVITY, 0.1);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_command(run, "physics.remove", "{'id': 'top'}");
    test_run_to(run, 330);
    assert_near(test_metric(run, "load.speed"), GRAVITY / 2, 1e-6);
    test_end(run);
}

static void a_piston_pushes_bodies_and_actors_at_any_speed(void **state) {
    (void)state;
    static const double seconds[] = {4, 0.5, 0.05};
    for (size_t i = 0; i < VARVE_COUNT(seconds); i++) {
        varve_run *run =
            SCENE(RIGID "'solids': [" FLOOR
                        ", {'id': 'piston', 'size': [0.05, 3, 8], 'path': [{'at': 0.5, 'position': "
                        "[0, 1.5, 0]}, {'at': %g, 'position': [4, 1.5, 0]}]}], "
                        "'bodies': [{'id': 'crate', 'size': [0.5, 0.5, 0.5], 'position': [1, 0.25, "
                        "2]}], 'actors': [{'id': 'hero', 'position': [1, 0.9, -2]}]}",
                  0.5 + seconds[i]);
        test_run_to(run, 300);
        assert_near(test_metric(run, "hero.x"), 4.325, 0.01);
        assert_true(test_metric(run, "crate.x") > 4.27);
        varve_hit hit;
        varve_cast(context_of(run), VARVE_BLOCKS_LIGHT, &(varve_ray){{0, 1, 0}, {10, 0, 0}}, &hit,
                   1);
        assert_near(hit.t, 0.3975, 1e-9);
        test_end(run);
    }
}

static void a_turntable_and_a_raft_carry_an_actor(void **state) {
    (void)state;
    varve_run *run = SCENE(RIGID "'solids': [" FLOOR
                                 ", {'id': 'table', 'size': [6, 1, 6], 'position': [0, 0.5, 0], "
                                 "'path': [{'at': 0.5}, {'at': 4.5, 'rotation': [0, 90, 0]}]}], "
                                 "'bodies': [{'id': 'raft', 'size': [2, 0.5, 2], 'friction': 0, "
                                 "'position': [0, 0.25, 10]}], "
                                 "'actors': [{'id': 'rider', 'position': [2, 1.9, 0]}, {'id': "
                                 "'sailor', 'position': [0, 1.4, 10]}]}");
    test_run_to(run, 30);
    test_command(run, "physics.push", "{'id': 'raft', 'velocity': [2, 0, 0]}");
    test_run_to(run, 330);
    assert_near(test_metric(run, "rider.x"), 0, 0.01);
    assert_near(test_metric(run, "rider.z"), -2, 0.01);
    assert_near(test_metric(run, "raft.x"), 10, 0.01);
    assert_near(test_metric(run, "sailor.x"), 10, 0.01);
    assert_near(test_metric(run, "sailor.y"), 1.4, 0.005);
    test_end(run);
}

static void add_lift(varve_run *run, const char *id, int x, double seconds) {
    test_command(run, "physics.add_solid",
                 "{'id': '%s', 'size': [1, 1, 1], 'path': [{'at': 0, 'position': [%d, 0, 0]}, "
                 "{'at': %g, 'position': [%d, 4, 0]}]}",
                 id, x, seconds, x);
}

static void platforms_keep_to_their_paths_as_others_come_go_and_arrive(void **state) {
    (void)state;
    varve_run *run = SCENE(RIGID "'solids': [" FLOOR "]}");
    add_lift(run, "gone", 0, 9);
    add_lift(run, "quick", 2, 0.25);
    add_lift(run, "again", 4, 9);
    add_lift(run, "slow", 6, 4);
    test_run_to(run, 30);
    test_command(run, "physics.remove", "{'id': 'gone'}");
    test_run_to(run, 40);
    test_command(run, "physics.remove", "{'id': 'again'}");
    add_lift(run, "again", 4, 2);
    test_run_to(run, 60);
    assert_near(test_counter(run, "physics.platforms"), 2, 0);
    const double tops[] = {0, 4.5, 2.5, 1.5};
    for (int i = 0; i < 4; i++) {
        varve_hit hit;
        varve_cast(context_of(run), VARVE_BLOCKS_LIGHT, &(varve_ray){{2 * i, 9, 0}, {0, -10, 0}},
                   &hit, 1);
        assert_near(9 - 10 * hit.t, tops[i], 1e-9);
    }
    test_end(run);
}

/* 80 kg push with 4 kN, and friction holds with 0.5 of a block's weight. */
static void a_runner_moves_half_a_tonne_and_not_a_whole_one(void **state) {
    (void)state;
    for (int mass = 500; mass <= 1000; mass += 500) {
        varve_run *run =
            SCENE(RIGID "'solids': [" FLOOR "], 'bodies': [{'id': 'block', 'size': [1, 1, 1], "
                        "'mass': %d, 'friction': 0.5, 'position': [1, 0.5, 0]}], "
                        "'actors': [{'id': 'hero', 'position': [0, 0.9, 0]}]}",
                  mass);
        test_command(run, "physics.walk", "{'id': 'hero', 'velocity': [6, 0, 0]}");
        test_run_to(run, 120);
        assert_true(mass == 500 ? test_metric(run, "block.x") > 3
                                : test_metric(run, "block.x") < 1.1);
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swinging_chain_holds_its_anchors_and_gains_no_energy),
        cmocka_unit_test(a_light_chain_holds_a_heavy_ball),
        cmocka_unit_test(a_taut_bridge_bears_a_heavy_plank_and_falls_asleep),
        cmocka_unit_test(four_ropes_share_a_load),
        cmocka_unit_test(a_platform_cannot_force_a_hinge_past_its_limit),
        cmocka_unit_test(joints_that_cannot_be_met_stay_finite),
        cmocka_unit_test(a_rope_only_pulls_and_goes_with_its_body),
        cmocka_unit_test(a_piston_pushes_bodies_and_actors_at_any_speed),
        cmocka_unit_test(a_runner_moves_half_a_tonne_and_not_a_whole_one),
        cmocka_unit_test(a_turntable_and_a_raft_carry_an_actor),
        cmocka_unit_test(platforms_keep_to_their_paths_as_others_come_go_and_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
