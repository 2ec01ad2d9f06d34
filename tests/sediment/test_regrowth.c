/* Growing back, and freezing. */
#include "voxels.h"

/* Melts a chunk, a layer a frame from +z, for some frames, and then switches the lamp off. */
static varve_run *melt_for(int32_t frames, const char *chunk) {
    varve_run *run =
        test_run(NULL,
                 "{'frames': 400, 'gravity': [0, 0, 0], 'physics': {"
                 "'actors': [{'id': 'hero', 'position': [50, 0, 0]}]}, 'sediment': {"
                 "'chunks': [{'id': 'slab', %s}], "
                 "'lights': [{'id': 'lamp', 'position': [0, 0, 500], 'range': 600, 'rate': 60}]}}",
                 chunk);
    test_run_to(run, frames);
    test_command(run, "sediment.light", "{'id': 'lamp', 'on': false}");
    return run;
}

static void expect_filled(varve_run *run, int32_t frame, int filled) {
    test_run_to(run, frame);
    assert_near(test_metric(run, "slab.filled"), filled, 0);
}

static void it_waits_and_then_grows_outward_at_its_rate_across_blocks(void **state) {
    (void)state;
    /* A voxel takes five frames. The last to melt went in frame 20, and waits six. */
    varve_run *run = melt_for(20, "'size': [0.2, 0.2, 3], 'regrow_rate': 12, 'regrow_delay': 0.1");
    expect_filled(run, 26, 4 * 10);
    for (int32_t layer = 0; layer < 20; layer++) {
        expect_filled(run, 27 + 5 * layer, 4 * (11 + layer));
        assert_int_equal(test_voxel(run, "slab", "fill", 0, 0, (size_t)layer + 10), 13107);
        expect_filled(run, 31 + 5 * layer, 4 * (11 + layer));
    }
    expect_filled(run, 200, 4 * 30);
    assert_near(test_metric(run, "slab.volume"), 0.12, 1e-12);
    assert_near(test_metric(run, "slab.melted"), 0.08, 1e-12);
    test_end(run);
}

static void each_part_that_melted_wholly_restarts_from_its_lowest_voxels(void **state) {
    (void)state;
    /* A thick post that lasts, and beside it a thin one, off the bottom, that does not. */
    varve_run *run = melt_for(
        1, "'size': [1, 4, 1], 'start': 'empty', 'regrow_rate': 60, 'regrow_delay': 0, 'sculpt': ["
           "{'size': [0.6, 4, 1], 'position': [-0.2, 0, 0]}, "
           "{'size': [0.1, 3, 0.1], 'position': [0.45, 0.5, 0.45]}]");
    assert_near(test_metric(run, "slab.filled"), 2160, 0);
    for (int32_t height = 1; height <= 30; height++) {
        expect_filled(run, 1 + height, 2400 + height);
        assert_int_equal(test_voxel(run, "slab", "fill", 9, 9 + (size_t)height, 9), 65535);
    }
    test_end(run);
}

static void voxels_joined_by_a_bend_are_one_part(void **state) {
    (void)state;
    /* An arch with a long leg and a short one: only the long one's foot starts. */
    varve_run *run =
        melt_for(1, "'size': [0.3, 0.4, 0.1], 'regrow_rate': 60, 'regrow_delay': 0, 'sculpt': ["
                    "{'op': 'subtract', 'size': [0.1, 0.3, 1], 'position': [0, -0.05, 0]}, "
                    "{'op': 'subtract', 'size': [0.1, 0.1, 1], 'position': [-0.1, -0.15, 0]}]");
    for (int32_t filled = 0; filled <= 8; filled++) {
        expect_filled(run, 1 + filled, filled);
    }
    test_end(run);
}

static void lowest_is_in_the_world_when_a_chunk_is_turned(void **state) {
    (void)state;
    varve_run *run = melt_for(
        1,
        "'size': [0.5, 0.1, 0.1], 'rotation': [0, 0, -90], 'regrow_rate': 60, 'regrow_delay': 0");
    expect_filled(run, 2, 1);
    assert_int_equal(test_voxel(run, "slab", "fill", 4, 0, 0), 65535);
    test_end(run);
}

static void it_grows_round_an_actor_and_fills_in_once_that_has_gone(void **state) {
    (void)state;
    varve_run *run = melt_for(
        15,
        "'size': [1.6, 2.4, 1.6], 'regrow_rate': 60, 'regrow_delay': 0.1, 'max_colliders': 9000");
    test_command(run, "physics.teleport", "{'id': 'hero', 'position': [0.013, 0.027, 0.031]}");
    test_run_to(run, 60);
    varve_view view = test_view(run, "slab", "fill");
    const varve_convex *hero = &varve_mover_at(varve_world_context(varve_run_world(run)), 0)->shape;
    for (int i = 0; i < 16 * 24 * 16; i++) {
        varve_ivec3 at = {i % 16, i / 16 % 24, i / 16 / 24};
        varve_vec3 low = varve_view_place(&view, varve_v3(at.x, at.y, at.z));
        varve_convex voxel = varve_convex_box((varve_bounds){low, varve_add(low, view.spacing)});
        double gap = varve_convex_gap(&voxel, hero).distance;
        if (fabs(gap) > 1e-6 && (gap < 0 || gap > 0.02)) {
            assert_int_equal(((const uint16_t *)view.data)[i], gap < 0 ? 0 : 65535);
        }
    }
    assert_near(hero->centre.z, 0.031, 0.02);
    test_command(run, "physics.teleport", "{'id': 'hero', 'position': [50, 0, 0]}");
    expect_filled(run, 70, 16 * 24 * 16);
    test_end(run);
}

static void a_freeze_holds_its_sphere_open_until_it_is_thawed(void **state) {
    (void)state;
    varve_run *run = melt_for(
        5, "'size': [1, 1, 1], 'rotation': [0, 0, 90], 'regrow_rate': 60, 'regrow_delay': 0");
    /* A voxel's centre, and its six neighbours. */
    test_command(run, "sediment.freeze", "{'position': [0.25, 0.05, 0.25], 'radius': 0.1}");
    expect_filled(run, 40, 993);
    assert_near(test_metric(run, "slab.frozen"), 7, 0);
    assert_int_equal(test_voxel(run, "slab", "frozen", 5, 2, 7), 1);
    test_command(run, "sediment.thaw", "{'position': [0.25, 0.05, 0.35], 'radius': 0.01}");
    expect_filled(run, 41, 994);
    assert_near(test_metric(run, "slab.frozen"), 6, 0);
    test_end(run);
}

static void frozen_sediment_still_melts_and_only_touched_chunks_say_so(void **state) {
    (void)state;
    varve_run *run = melt_for(0, "'size': [1, 1, 1], 'regrow_rate': 60, 'regrow_delay': 0");
    test_command(run, "sediment.add", "{'id': 'far', 'size': [1, 1, 1], 'position': [9, 0, 0]}");
    test_command(run, "sediment.freeze", "{'radius': 2}");
    test_command(run, "sediment.light", "{'id': 'lamp', 'on': true}");
    expect_filled(run, 2, 800);
    assert_int_equal(test_event_total(run, "sediment.froze"), 1);
    assert_near(test_metric(run, "far.frozen"), 0, 0);
    test_end(run);
}

static void light_on_an_empty_voxel_starts_its_wait_again(void **state) {
    (void)state;
    varve_run *run = melt_for(1, "'size': [0.1, 0.1, 0.2], 'regrow_rate': 60, 'regrow_delay': 0.1");
    /* The front voxel is due in frame 8. This light reaches it, and not the one behind. */
    test_run_to(run, 7);
    test_command(run, "sediment.light", "{'id': 'lamp', 'on': true, 'range': 500}");
    expect_filled(run, 8, 1);
    test_command(run, "sediment.light", "{'id': 'lamp', 'on': false}");
    expect_filled(run, 14, 1);
    expect_filled(run, 15, 2);
    test_end(run);
}

static void what_grows_into_a_steady_ray_casts_shade(void **state) {
    (void)state;
    /* Two voxels, one behind the other. The needle's cone has only the far one's centre in it. */
    varve_run *run = melt_for(1, "'size': [0.1, 0.1, 1], 'regrow_rate': 60, 'regrow_delay': 0.1, "
                                 "'sculpt': [{'op': 'subtract', 'size': [1, 1, 0.8]}]");
    test_command(run, "sediment.add_light",
                 "{'id': 'needle', 'kind': 'spot', 'position': [0.025, 0, 5], "
                 "'direction': [-0.025, 0, -5.45], 'angle': 0.01}");
    expect_filled(run, 7, 1);
    expect_filled(run, 8, 2);
    test_run_to(run, 12);
    assert_int_equal(test_voxel(run, "slab", "fill", 0, 0, 0), 65535 - 7 * 1093);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_waits_and_then_grows_outward_at_its_rate_across_blocks),
        cmocka_unit_test(each_part_that_melted_wholly_restarts_from_its_lowest_voxels),
        cmocka_unit_test(voxels_joined_by_a_bend_are_one_part),
        cmocka_unit_test(lowest_is_in_the_world_when_a_chunk_is_turned),
        cmocka_unit_test(it_grows_round_an_actor_and_fills_in_once_that_has_gone),
        cmocka_unit_test(a_freeze_holds_its_sphere_open_until_it_is_thawed),
        cmocka_unit_test(frozen_sediment_still_melts_and_only_touched_chunks_say_so),
        cmocka_unit_test(light_on_an_empty_voxel_starts_its_wait_again),
        cmocka_unit_test(what_grows_into_a_steady_ray_casts_shade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
