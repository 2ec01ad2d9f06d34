/* Where light falls: its range and cone, how it moves, and what shades it. */
#include "voxels.h"

#include "sediment/fill.h"

/* A cube of ten voxels a side at the origin, and a lamp that takes a voxel a frame. */
static varve_run *start(const char *lamp, const char *physics) {
    return test_run(NULL,
                    "{'frames': 9, 'gravity': [0, 0, 0], 'physics': {%s}, 'sediment': {"
                    "'chunks': [{'id': 'slab', 'size': [1, 1, 1]}], "
                    "'lights': [{'id': 'lamp', 'rate': 60, %s}]}}",
                    physics, lamp);
}

static int melted_in_a_frame(const char *lamp, const char *physics) {
    varve_run *run = start(lamp, physics);
    test_run_to(run, 1);
    int melted = 1000 - (int)test_metric(run, "slab.filled");
    test_end(run);
    return melted;
}

#define IN_FRONT "'position': [0, 0, 5]"

static void a_spot_lights_the_centres_in_its_cone(void **state) {
    (void)state;
    int expected = 0;
    for (int i = 0; i < 100; i++) {
        int row = i / 10;
        double x = (i % 10 - 4.5) / 10, y = (row - 4.5) / 10;
        expected += atan2(hypot(x, y), 4.55) <= 5 * VARVE_PI / 180;
    }
    assert_int_equal(
        melted_in_a_frame(IN_FRONT ", 'kind': 'spot', 'direction': [0, 0, -7], 'angle': 10", ""),
        expected);
    assert_int_equal(
        melted_in_a_frame(IN_FRONT ", 'kind': 'spot', 'direction': [0, 0, 1], 'angle': 350", ""),
        100 - expected);
}

static void a_centre_at_exactly_the_range_is_lit(void **state) {
    (void)state;
    assert_int_equal(melted_in_a_frame("'position': [0.05, 0.05, 5], 'range': 4.55", ""), 1);
    assert_int_equal(melted_in_a_frame("'position': [0.05, 0.05, 5], 'range': 4.549", ""), 0);
}

static void a_light_that_is_buried_or_on_the_surface_lights_nothing(void **state) {
    (void)state;
    assert_int_equal(melted_in_a_frame("'position': [0.01, 0.02, 0.03]", ""), 0);
    assert_int_equal(melted_in_a_frame("'position': [0.01, 0.02, 0.5]", ""), 0);
    assert_int_equal(melted_in_a_frame("'position': [0.01, 0.02, 0.502]", ""), 100);
}

static void a_light_ninety_kilometres_away_melts_like_any_other(void **state) {
    (void)state;
    assert_int_equal(melted_in_a_frame("'position': [5e4, 5.2e4, 5.4e4], 'range': 1e5", ""),
                     1000 - 729);
}

static void a_light_follows_a_body_and_stays_put_once_it_is_gone(void **state) {
    (void)state;
    varve_run *run = start(
        "'follow': 'cart', 'position': [0, 0, 2]",
        "'bodies': [{'id': 'cart', 'shape': 'sphere', 'radius': 0.1, 'position': [0, 0, 3]}]");
    test_run_to(run, 1);
    assert_int_equal(test_voxel(run, "slab", "fill", 5, 5, 9), 0);
    test_command(run, "physics.teleport", "{'id': 'cart', 'position': [5, 0, -2]}");
    test_run_to(run, 2);
    assert_near(test_metric(run, "slab.filled"), 810, 0);
    test_command(run, "physics.remove", "{'id': 'cart'}");
    test_run_to(run, 3);
    assert_int_equal(test_voxel(run, "slab", "fill", 8, 5, 5), 0);
    test_end(run);
}

static void a_path_turns_a_spot(void **state) {
    (void)state;
    varve_run *run = start("'kind': 'spot', 'angle': 30, 'path': [{'at': 0.02, " IN_FRONT
                           ", 'direction': [1, 0, 0]}, "
                           "{'at': 0.03, " IN_FRONT ", 'direction': [0, 0, -1]}]",
                           "");
    test_run_to(run, 1);
    assert_near(test_metric(run, "slab.filled"), 1000, 0);
    test_run_to(run, 2);
    assert_near(test_metric(run, "slab.filled"), 900, 0);
    test_end(run);
}

#define BOARD "'id': 'board', 'size': [4, 4, 0.1], 'position': [-2, 0, 2]"

static void only_bodies_that_block_light_cast_shade(void **state) {
    (void)state;
    assert_int_equal(melted_in_a_frame(IN_FRONT, "'bodies': [{" BOARD "}]"), 100);
    assert_int_equal(melted_in_a_frame(IN_FRONT, "'bodies': [{" BOARD ", 'blocks_light': true}]"),
                     50);
    assert_int_equal(
        melted_in_a_frame(IN_FRONT, "'actors': [{'id': 'hero', 'position': [0, 0, 2]}]"), 100);
}

static void a_body_never_shades_a_voxel_that_it_overlaps(void **state) {
    (void)state;
    assert_int_equal(melted_in_a_frame(IN_FRONT,
                                       "'bodies': [{'id': 'crate', 'size': [0.38, 0.38, 0.2], "
                                       "'position': [0, 0, 0.55], 'blocks_light': true}]"),
                     100);
}

static void a_wall_shades_only_up_to_the_light(void **state) {
    (void)state;
    assert_int_equal(melted_in_a_frame("'position': [-0.2, 0, 1.9]", "'solids': [{" BOARD "}]"),
                     100);
}

static void a_voxel_with_one_face_in_shade_is_lit_by_another(void **state) {
    (void)state;
    /* The lid lies on the top, so the front's top row is lit only from the front. */
    assert_int_equal(melted_in_a_frame(
                         "'position': [0, 0.55, 5]",
                         "'solids': [{'id': 'lid', 'size': [1, 0.2, 1], 'position': [0, 0.6, 0]}]"),
                     100);
}

static void the_floor_under_a_chunk_costs_no_rays(void **state) {
    (void)state;
    varve_run *run =
        start("'position': [2, 3, 5]",
              "'solids': [{'id': 'floor', 'size': [20, 1, 20], 'position': [0, -1, 0]}]");
    test_run_to(run, 1);
    assert_near(test_metric(run, "slab.filled"), 729, 0);
    assert_near(test_counter(run, "sediment.world_rays"), 0, 0);
    test_end(run);
}

static void chunks_that_lie_together_melt_as_one(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 9, 'sediment': {'chunks': ["
                       "{'id': 'left', 'size': [0.5, 1, 1], 'position': [-0.25, 0, 0]}, "
                       "{'id': 'right', 'size': [0.5, 1, 1], 'position': [0.25, 0, 0]}], "
                       "'lights': [{'id': 'lamp', 'position': [5, 5.2, 5.4], 'rate': 60}]}}");
    test_run_to(run, 1);
    assert_near(test_metric(run, "left.filled"), 5 * 9 * 9, 0);
    assert_near(test_metric(run, "right.filled"), 4 * 9 * 9, 0);
    test_end(run);
}

static void fill_changed_has_a_row_for_each_voxel_once_asked_for(void **state) {
    (void)state;
    varve_run *run = start("'position': [0.25, -0.15, 5], 'range': 4.55", "");
    varve_world *world = varve_run_world(run);
    size_t event = 0;
    assert_ok(
        varve_world_find(world, VARVE_ALL_EVENTS, "sediment.fill_changed", &event, &test_error));
    test_command(run, "sediment.light", "{'id': 'lamp', 'rate': 6}");
    test_run_to(run, 1);
    assert_int_equal(varve_world_events(world, event)->count, 0);
    varve_world_request_events(world, event);
    test_run_to(run, 2);
    const varve_events *events = varve_world_events(world, event);
    const varve_sediment_fill_changed expected = {{7, 3, 9}, 65535 - 6554, 65535 - 2 * 6554};
    assert_int_equal(events->count, 1);
    assert_int_equal(events->ids[0], varve_id_of("slab"));
    assert_memory_equal(events->rows, &expected, sizeof expected);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spot_lights_the_centres_in_its_cone),
        cmocka_unit_test(a_centre_at_exactly_the_range_is_lit),
        cmocka_unit_test(a_light_that_is_buried_or_on_the_surface_lights_nothing),
        cmocka_unit_test(a_light_ninety_kilometres_away_melts_like_any_other),
        cmocka_unit_test(a_light_follows_a_body_and_stays_put_once_it_is_gone),
        cmocka_unit_test(a_path_turns_a_spot),
        cmocka_unit_test(only_bodies_that_block_light_cast_shade),
        cmocka_unit_test(a_body_never_shades_a_voxel_that_it_overlaps),
        cmocka_unit_test(a_wall_shades_only_up_to_the_light),
        cmocka_unit_test(a_voxel_with_one_face_in_shade_is_lit_by_another),
        cmocka_unit_test(the_floor_under_a_chunk_costs_no_rays),
        cmocka_unit_test(chunks_that_lie_together_melt_as_one),
        cmocka_unit_test(fill_changed_has_a_row_for_each_voxel_once_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
