/* Seeded properties: nothing gets through a wall or another mover, and piles come to rest. */
#include "scene.h"

#include <stdio.h>

enum { BODIES = 18, ACTORS = 2 };

/* Each mover starts in a cell of its own. */
static void fill_room(varve_run *run, dice *random, const room *in, double most_bounce,
                      double mass_ratio) {
    for (int i = 0; i < BODIES + ACTORS; i++) {
        varve_ivec3 cell = {i % 3 - 1, i / 9 - 1, i / 3 % 3 - 1};
        varve_vec3 position = varve_advance(
            in->centre, varve_rotate(&in->axes, varve_v3(cell.x, cell.y, cell.z)), 1.25);
        char keys[128];
        double mass = varve_exp(roll(random, 0, varve_log(mass_ratio)));
        double bounce = roll(random, 0, most_bounce);
        snprintf(keys, sizeof keys, ", 'mass': %g, 'bounce': %g, 'friction': %g", mass, bounce,
                 roll(random, 0.2, 1));
        if (i < BODIES) {
            add_any_shape(run, random, "physics.add", i, position, keys);
        } else {
            test_command(run, "physics.add_actor",
                         "{'id': 'n%d', 'height': 1.1, 'position': " VECTOR "}", i,
                         PARTS(position));
        }
    }
}

static double inner_radius(const varve_convex *shape) {
    return shape->radius + varve_min(shape->half.x, varve_min(shape->half.y, shape->half.z));
}

static void require_apart_and_inside(varve_run *run, const room *in) {
    varve_context *context = varve_world_context(varve_run_world(run));
    for (size_t i = 0; i < varve_mover_count(context); i++) {
        const varve_mover *mover = varve_mover_at(context, i);
        varve_convex local = mover->shape;
        local.centre = varve_unrotate(&in->axes, varve_sub(local.centre, in->centre));
        local.axes = (varve_axes){varve_unrotate(&in->axes, local.axes.x),
                                  varve_unrotate(&in->axes, local.axes.y),
                                  varve_unrotate(&in->axes, local.axes.z)};
        varve_bounds box = varve_convex_bounds(&local);
        varve_vec3 farthest = varve_highest(box.high, varve_scale(box.low, -1));
        assert_near(varve_max(varve_max(farthest.x, farthest.y), varve_max(farthest.z, HALF)), HALF,
                    4e-4);
        for (size_t j = 0; j < i; j++) {
            const varve_convex *other = &varve_mover_at(context, j)->shape;
            double allowed = varve_min(inner_radius(&mover->shape), inner_radius(other)) / 10;
            assert_near(varve_min(varve_convex_gap(&mover->shape, other).distance, 0), 0,
                        allowed + 4e-4);
        }
    }
    assert_ok(varve_world_check(varve_run_world(run), &test_error));
}

static void nothing_leaves_a_closed_room_at_any_speed(void **state) {
    (void)state;
    static const int rates[] = {60, 10, 240};
    for (int round = 0; round < test_rounds(12); round++) {
        dice random = {(uint64_t)round, 0};
        varve_run *run = SCENE("'tick_rate': %d, 'physics': {}", rates[round % 3]);
        varve_vec3 centre = varve_scale(roll_vector(&random, -1, 1), round % 4 == 3 ? 9e6 : 10);
        room in = build_room(run, centre, varve_scale(roll_vector(&random, -90, 90), round % 2));
        fill_room(run, &random, &in, 1, 1e5);
        double top_speed = varve_exp(roll(&random, 1, varve_log(1e6)));
        for (int32_t frame = 1; frame <= 120; frame++) {
            test_run_to(run, frame);
            require_apart_and_inside(run, &in);
            int target = (int)roll(&random, 0, BODIES + ACTORS);
            varve_vec3 velocity = roll_vector(&random, -top_speed, top_speed);
            test_command(run, target >= BODIES && frame % 2 ? "physics.walk" : "physics.push",
                         "{'id': 'n%d', 'velocity': " VECTOR "}", target, PARTS(velocity));
        }
        test_end(run);
    }
}

static void a_jumble_in_a_tilted_room_comes_to_rest(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(6); round++) {
        dice random = {(uint64_t)round, 1000};
        varve_run *run = SCENE("'physics': {}");
        room in = build_room(run, varve_v3(0, 0, 0), roll_vector(&random, -90, 90));
        fill_room(run, &random, &in, 0.6, 100);
        do {
            test_run_to(run, varve_run_frame(run) + 30);
            require_apart_and_inside(run, &in);
        } while (test_metric(run, "physics.awake") > 0 && varve_run_frame(run) < 3600);
        assert_near(test_metric(run, "physics.awake"), 0, 0);
        test_end(run);
    }
}

static void a_ram_does_not_drive_a_row_of_crates_through_a_wall(void **state) {
    (void)state;
    static const char *const rams[] = {
        "'bodies': [{'size': [1, 1, 1], 'mass': 1e9, 'friction': 0, 'position': [-2, 0.5, 0]",
        "'actors': [{'mass': 1e9, 'position': [-2, 0.9, 0]",
    };
    static const double speeds[] = {1, 30, 1e6};
    for (size_t i = 0; i < VARVE_COUNT(rams) * VARVE_COUNT(speeds); i++) {
        varve_run *run =
            SCENE("'physics': {'solids': [" FLOOR ", {'id': 'wall', 'size': [0.001, 9, 9], "
                  "'position': [2, 0, 0]}], 'heaps': [{'id': 'row', 'size': [0.2, 0.8, 2], 'mass': "
                  "0.001, 'grid': [8, 1, 1], 'gap': 0.001, 'position': [0, 0.4, 0]}], %s, 'id': "
                  "'ram', 'velocity': [%g, 0, 0]}]}",
                  rams[i % 2], speeds[i / 2]);
        varve_context *context = varve_world_context(varve_run_world(run));
        double farthest = -2;
        for (int32_t frame = 1; frame <= 240; frame++) {
            test_run_to(run, frame);
            farthest = varve_max(farthest, test_metric(run, "ram.x"));
            for (size_t j = 1; j < varve_mover_count(context); j++) {
                double x = varve_mover_at(context, j)->shape.centre.x;
                assert_true(x > varve_mover_at(context, j - 1)->shape.centre.x + 0.189);
                assert_true(x < 1.9);
            }
        }
        assert_near(farthest, i % 2 ? 0.1 : -0.1, 0.09);
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_leaves_a_closed_room_at_any_speed),
        cmocka_unit_test(a_jumble_in_a_tilted_room_comes_to_rest),
        cmocka_unit_test(a_ram_does_not_drive_a_row_of_crates_through_a_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
