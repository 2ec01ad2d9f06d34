/* Seeded properties of the rigid solver. */
#include "scene.h"

#include <stdio.h>

#define RIGID "'physics': {'solver': 'rigid', "

/* Adds a shape, a hull or a body of two parts, at most 0.6 m from its origin to its surface. */
static void add_any_body(varve_run *run, dice *random, int number, varve_vec3 position,
                         const char *keys) {
    varve_vec3 size = roll_vector(random, 0.15, 0.4), rotation = roll_vector(random, -180, 180);
    if (number % 5 < 3) {
        add_any_shape(run, random, "physics.add", number, position, keys);
    } else if (number % 5 == 3) {
        test_command(run, "physics.add",
                     "{'id': 'n%d', 'points': [[%g, 0, 0], [0, %g, 0], [0, 0, %g], [-0.3, -0.1, "
                     "0], [0, -0.2, -0.3], [0.1, -0.3, 0.2]], "
                     "'position': " VECTOR ", 'rotation': " VECTOR " %s}",
                     number, PARTS(size), PARTS(position), PARTS(rotation), keys);
    } else {
        test_command(run, "physics.add",
                     "{'id': 'n%d', 'parts': [{'size': " VECTOR
                     ", 'position': [0.2, 0, 0]}, {'shape': 'capsule', 'radius': 0.1, "
                     "'height': 0.6, 'position': [-0.1, 0.1, 0]}], 'position': " VECTOR
                     ", 'rotation': " VECTOR " %s}",
                     number, PARTS(size), PARTS(position), PARTS(rotation), keys);
    }
}

/* Each body starts in a cell of its own. */
static void fill(varve_run *run, dice *random, const room *in, int count, double bounce,
                 double mass_ratio) {
    for (int i = 0; i < count; i++) {
        varve_ivec3 cell = {i % 3 - 1, i / 9 - 1, i / 3 % 3 - 1};
        char keys[128];
        snprintf(keys, sizeof keys, ", 'mass': %g, 'bounce': %g, 'rolling_friction': 0.05",
                 varve_exp(roll(random, 0, varve_log(mass_ratio))), bounce);
        add_any_body(run, random, i,
                     varve_advance(in->centre,
                                   varve_rotate(&in->axes, varve_v3(cell.x, cell.y, cell.z)), 1.25),
                     keys);
    }
}

/* Of a box of 1 kg, about the world's origin. */
static varve_vec3 angular_momentum(varve_body body, varve_vec3 size) {
    varve_vec3 s = varve_mul(size, size),
               inertia = varve_scale(varve_v3(s.y + s.z, s.x + s.z, s.x + s.y), 1.0 / 12);
    varve_vec3 own = varve_mul(inertia, varve_unrotate(&body.axes, body.angular_velocity));
    return varve_add(varve_rotate(&body.axes, own), varve_cross(body.position, body.velocity));
}

static void free_flight_keeps_momentum_angular_momentum_and_energy(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(20); round++) {
        dice random = {(uint64_t)round, 0};
        varve_vec3 size = roll_vector(&random, 0.02, 2), velocity = roll_vector(&random, -1, 1);
        varve_vec3 spin = varve_scale(roll_vector(&random, -1, 1), varve_exp(roll(&random, 3, 9)));
        varve_run *run =
            SCENE("'gravity': [0, 0, 0], " RIGID "'bodies': [{'id': 'b', 'size': " VECTOR
                  ", 'velocity': " VECTOR ", 'angular_velocity': " VECTOR "}]}",
                  PARTS(size), PARTS(velocity), PARTS(spin));
        varve_vec3 first = angular_momentum(body_of(run, 0), size);
        double energy = test_metric(run, "physics.energy");
        test_run_to(run, 600);
        assert_near(varve_length(varve_sub(body_of(run, 0).velocity, velocity)), 0, 0);
        assert_near(varve_length(varve_sub(angular_momentum(body_of(run, 0), size), first)) /
                        varve_length(first),
                    0, 1e-6);
        assert_near(test_metric(run, "physics.energy") / energy, 1, 1e-6);
        test_end(run);
    }
}

static void a_collision_keeps_momentum(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(20); round++) {
        dice random = {(uint64_t)round, 0};
        varve_vec3 aside = roll_vector(&random, -0.12, 0.12),
                   rotation = roll_vector(&random, -90, 90);
        double speed = varve_exp(roll(&random, 0, 8));
        varve_run *run = SCENE("'gravity': [0, 0, 0], " RIGID
                               "'bodies': [{'id': 'a', 'size': [0.2, 0.3, 0.4], 'position': [-2, "
                               "0, 0], 'velocity': [%.17g, 0, 0]}, "
                               "{'id': 'b', 'size': [0.3, 1, 1], 'mass': 3, 'position': " VECTOR
                               ", 'rotation': " VECTOR "}]}",
                               speed, PARTS(aside), PARTS(rotation));
        test_run_to(run, 150);
        varve_vec3 total = varve_advance(body_of(run, 0).velocity, body_of(run, 1).velocity, 3);
        assert_true(collisions(run) > 0);
        assert_near(varve_length(varve_sub(total, varve_v3(speed, 0, 0))) / speed, 0, 1e-4);
        assert_true(test_metric(run, "physics.energy") <= speed * speed / 2);
        test_end(run);
    }
}

/* Easing bodies out of each other lifts them a little, so it may rise above its least by 1%. */
static void energy_never_grows_without_a_push(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(9); round++) {
        dice random = {(uint64_t)round, 0};
        varve_run *run = SCENE("'tick_rate': %d, " RIGID "'sleep': false}", round % 2 ? 60 : 30);
        room in = build_room(run, varve_v3(0, HALF, 0), varve_v3(0, 0, 0));
        fill(run, &random, &in, 18, round % 3 / 2.0, 10);
        test_run_to(run, 1);
        double first = test_metric(run, "physics.energy"), least = first;
        for (int32_t frame = 2; frame <= 400; frame++) {
            test_run_to(run, frame);
            double energy = test_metric(run, "physics.energy");
            assert_near(varve_max(energy - least, 0) / first, 0, 0.01);
            assert_near(varve_max(energy / first, 1), 1, 1e-3);
            least = varve_min(least, energy);
        }
        test_end(run);
    }
}

static void require_inside(varve_run *run, const room *in) {
    for (size_t i = 0; i < varve_mover_count(context_of(run)); i++) {
        varve_vec3 at =
            varve_unrotate(&in->axes, varve_sub(body_of(run, i).centre_of_mass, in->centre));
        assert_true(fabs(at.x) < HALF && fabs(at.y) < HALF && fabs(at.z) < HALF);
    }
    assert_ok(varve_world_check(varve_run_world(run), &test_error));
}

static void nothing_leaves_a_closed_room_at_any_speed(void **state) {
    (void)state;
    static const int rates[] = {60, 10, 240};
    for (int round = 0; round < test_rounds(12); round++) {
        dice random = {(uint64_t)round, 0};
        varve_run *run = SCENE("'tick_rate': %d, 'physics': {'solver': 'rigid'}", rates[round % 3]);
        varve_vec3 centre = varve_scale(roll_vector(&random, -1, 1), round % 4 == 3 ? 9e6 : 10);
        room in = build_room(run, centre, varve_scale(roll_vector(&random, -90, 90), round % 2));
        fill(run, &random, &in, 15, roll(&random, 0, 1), 1e5);
        double top_speed = varve_exp(roll(&random, 1, varve_log(1e6)));
        for (int32_t frame = 1; frame <= 60; frame++) {
            test_run_to(run, frame);
            require_inside(run, &in);
            size_t target = (size_t)roll(&random, 0, 15);
            varve_vec3 velocity = roll_vector(&random, -top_speed, top_speed);
            varve_vec3 point =
                varve_add(body_of(run, target).position, roll_vector(&random, -0.1, 0.1));
            test_command(run, "physics.push",
                         "{'id': 'n%zu', 'velocity': " VECTOR ", 'point': " VECTOR "}", target,
                         PARTS(velocity), PARTS(point));
        }
        test_end(run);
    }
}

/* The ball is deep in the plank and nears its centre, but the plank turns away from it faster. */
static void fast_bodies_that_are_caught_in_each_other_fly_on(void **state) {
    (void)state;
    varve_run *run = SCENE("'gravity': [0, 0, 0], " RIGID "'bodies': ["
                           "{'id': 'plank', 'size': [4, 0.2, 1], 'velocity': [0, 0, 10], "
                           "'angular_velocity': [0, 0, -180]}, {'id': 'ball', 'shape': 'sphere', "
                           "'radius': 0.1, 'position': [1.8, 0.14, 0], 'velocity': [0, -1, 10]}]}");
    test_run_to(run, 30);
    assert_near(test_metric(run, "plank.z"), 5, 0.01);
    assert_near(test_metric(run, "plank.tilt"), 90, 1);
    assert_near(test_metric(run, "ball.z"), 5, 0.01);
    test_end(run);
}

static void a_heap_of_mixed_shapes_falls_asleep(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(8); round++) {
        dice random = {(uint64_t)round, 1000};
        varve_run *run = SCENE("'physics': {'solver': 'rigid'}");
        room in = build_room(run, varve_v3(0, 0, 0), roll_vector(&random, -90, 90));
        fill(run, &random, &in, 27, 0.3, 10);
        do {
            test_run_to(run, varve_run_frame(run) + 30);
            require_inside(run, &in);
        } while (test_metric(run, "physics.awake") > 0 && varve_run_frame(run) < 1800);
        assert_near(test_metric(run, "physics.awake"), 0, 0);
        test_end(run);
    }
}

/* The slab has more contacts than there are colours. Hulls, balls and a chain fall on its load. */
static const char pile[] =
    "{'frames': 99, " RIGID "'solids': [" FLOOR "], 'bodies': ["
    "{'id': 'slab', 'size': [4, 0.2, 4], 'position': [0, 0.1, 0], 'mass': 50}, "
    "{'id': 'flap', 'size': [1, 0.1, 1], 'position': [-1, 3, 0]}, "
    "{'id': 'link', 'shape': 'capsule', 'radius': 0.1, 'height': 0.6, 'position': [-0.4, 3, 0]}, "
    "{'id': 'tee', 'position': [1, 3, 0], 'parts': [{'size': [0.8, 0.2, 0.2]}, "
    "{'points': [[0, 0, 0], [0.3, 0.4, 0], [-0.3, 0.4, 0], [0, 0.4, 0.3]]}]}], 'joints': ["
    "{'id': 'hinge', 'kind': 'hinge', 'body': 'flap', 'position': [-1.5, 3, 0], "
    "'axis': [0, 0, 1], 'limits': [-60, 60]}, "
    "{'id': 'ball', 'body': 'link', 'other': 'flap', 'position': [-0.5, 3, 0]}, "
    "{'id': 'rope', 'kind': 'rope', 'body': 'tee', 'other': 'link', 'position': [0.6, 3, 0], "
    "'to': [-0.3, 3, 0]}], 'heaps': ["
    "{'id': 'boxes', 'size': [0.4, 0.4, 0.4], 'grid': [9, 3, 9], 'gap': 0.03, "
    "'position': [0, 0.9, 0]}, "
    "{'id': 'balls', 'shape': 'sphere', 'radius': 0.2, 'rolling_friction': 0.1, "
    "'grid': [8, 1, 8], 'position': [0, 1.9, 0]}, "
    "{'id': 'hulls', 'points': [[-0.2, 0, -0.2], [0.25, 0, -0.1], [0.1, -0.1, 0.2], "
    "[-0.15, 0.05, 0.2], [0, 0.25, 0]], 'grid': [6, 1, 6], 'position': [0, 2.4, 0]}]}}";

static void every_kernel_and_thread_count_gives_the_same_bits(void **state) {
    (void)state;
    uint64_t expected = 0;
    for (int kernel = VARVE_KERNEL_REFERENCE; kernel <= VARVE_KERNEL_NEON; kernel++) {
        if (!varve_kernel_available((varve_kernel)kernel)) {
            continue;
        }
        uint32_t threads = (uint32_t)(1 + (kernel - VARVE_KERNEL_REFERENCE) % 3);
        varve_run *run = test_run(TEST_OPTIONS((varve_kernel)kernel, threads), "%s", pile);
        test_run_to(run, 50);
        assert_true(test_counter(run, "physics.contacts") > 512);
        assert_int_equal(test_counter(run, "physics.joints"), 3);
        expected = kernel == VARVE_KERNEL_REFERENCE ? test_hash(run) : expected;
        assert_int_equal(test_hash(run), expected);
        test_end(run);
    }
}

/* With no friction, only a seam could slow or lift them. */
static void nothing_catches_on_the_seams_of_a_floor(void **state) {
    (void)state;
    static const char *const shapes[] = {
        "'size': [0.5, 0.5, 0.5]", "'shape': 'sphere', 'radius': 0.25",
        "'shape': 'capsule', 'radius': 0.25, 'height': 1, 'rotation': [0, 20, 90]"};
    for (size_t i = 0; i < 9; i++) {
        double speed = i < 3 ? 0.5 : i < 6 ? 5 : 60;
        varve_run *run = SCENE(RIGID "'bodies': [{'id': 'b', %s, 'friction': 0, 'position': [0, "
                                     "0.25, 0], 'velocity': [%g, 0, 0]}]}",
                               shapes[i % 3], speed);
        for (int tile = 0; tile < 60; tile++) {
            int row = tile / 2;
            test_command(run, "physics.add_solid",
                         "{'id': 't%d', 'size': [0.7, 1, 2], 'position': [%g, -0.5, %d]}", tile,
                         0.7 * row - 1.4, tile % 2 ? 1 : -1);
        }
        for (int32_t frame = 1; frame <= 300 && frame * speed < 60 * 17; frame++) {
            test_run_to(run, frame);
            assert_near(test_metric(run, "b.speed") / speed, 1, 2e-3);
            assert_near(test_metric(run, "b.y"), 0.25, 5e-4);
        }
        assert_int_equal(collisions(run), 0);
        test_end(run);
    }
}

/* A ball that rolls slows at 5/7 mu g. */
static void rolling_friction_stops_a_ball_and_spin_locks_a_box(void **state) {
    (void)state;
    varve_run *run = SCENE(
        RIGID
        "'solids': [" FLOOR
        "], 'bodies': [{'id': 'ball', 'shape': 'sphere', 'radius': 0.5, 'rolling_friction': 0.1, "
        "'position': [0, 0.5, 0], 'velocity': [2, 0, 0], 'angular_velocity': [0, 0, %.17g]}, "
        "{'id': 'box', 'size': [0.2, 2, 1], 'spin': false, 'rotation': [0, 0, 30], 'position': [0, "
        "2, 5]}]}",
        -4 * 180 / VARVE_PI);
    test_run_to(run, 300);
    assert_near(test_metric(run, "ball.x"), 4 / (2 * 0.1 * GRAVITY * 5 / 7), 0.05);
    assert_near(test_metric(run, "box.tilt"), 30, 1e-9);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_end(run);
}

static void keys_that_cannot_be_met_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'solver': 'rigid', 'bodies': [{'id': 'b', 'points': [[0, 0, 0], [1, 0, 0], [0, 1, 0], "
         "[1, 1, 0]]}]",
         "flat"},
        {"'solver': 'rigid', 'bodies': [{'id': 'b', 'points': [[1, 1, 1]]}]", "flat"},
        {"'solver': 'rigid', 'bodies': [{'id': 'b', 'size': [1, 1, 1], 'parts': [{'size': [1, 1, "
         "1]}]}]",
         "no shape"},
        {"'bodies': [{'id': 'b', 'size': [1, 1, 1], 'angular_velocity': [1, 0, 0]}]",
         "\"solver\": \"rigid\""},
        {"'solids': [{'id': 's', 'size': [1, 1, 1], 'path': [{'at': 0}]}]",
         "\"solver\": \"rigid\""},
        {"'bodies': [{'id': 'b', 'size': [1, 1, 1]}], 'joints': [{'id': 'j', 'body': 'b', "
         "'position': [0, 0, 0]}]",
         "\"solver\": \"rigid\""},
        {"'solver': 'rigid', 'bodies': [{'id': 'b', 'size': [1, 1, 1]}], 'joints': [{'id': 'j', "
         "'kind': 'hinge', 'body': 'b', 'position': [0, 0, 0]}]",
         "needs an axis"},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        assert_refused(test_try(NULL, "{'frames': 1, 'physics': {%s}}", cases[i][0]), cases[i][1]);
    }
}

static void towers_stand_and_fall_asleep(void **state) {
    (void)state;
    static const struct {
        int count;
        double size, top_mass;
    } towers[] = {{10, 1, 1}, {20, 1, 1}, {12, 0.3, 1}, {3, 0.5, 30}};
    for (size_t i = 0; i < VARVE_COUNT(towers); i++) {
        varve_run *run = SCENE(RIGID "'solids': [" FLOOR "]}");
        double size = towers[i].size;
        for (int j = 0; j < towers[i].count; j++) {
            test_command(run, "physics.add",
                         "{'id': 'n%d', 'size': [%g, %g, %g], 'position': [0, %g, 0], 'mass': %g}",
                         towers[i].count - j, size, size, size, size * (j + 0.5),
                         j == towers[i].count - 1 ? towers[i].top_mass : 1);
        }
        test_run_to(run, 600);
        assert_near(test_metric(run, "n1.y"), size * (towers[i].count - 0.5), 0.03);
        assert_near(test_metric(run, "n1.tilt"), 0, 0.5);
        assert_near(test_metric(run, "physics.awake"), 0, 0);
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(towers_stand_and_fall_asleep),
        cmocka_unit_test(free_flight_keeps_momentum_angular_momentum_and_energy),
        cmocka_unit_test(a_collision_keeps_momentum),
        cmocka_unit_test(energy_never_grows_without_a_push),
        cmocka_unit_test(nothing_leaves_a_closed_room_at_any_speed),
        cmocka_unit_test(fast_bodies_that_are_caught_in_each_other_fly_on),
        cmocka_unit_test(a_heap_of_mixed_shapes_falls_asleep),
        cmocka_unit_test(every_kernel_and_thread_count_gives_the_same_bits),
        cmocka_unit_test(nothing_catches_on_the_seams_of_a_floor),
        cmocka_unit_test(rolling_friction_stops_a_ball_and_spin_locks_a_box),
        cmocka_unit_test(keys_that_cannot_be_met_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
