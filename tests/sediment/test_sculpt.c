/* Making chunks and webs: their grids, shapes, pieces and limits. */
#include "voxels.h"

#define CHUNK(keys) "{'frames': 9, 'sediment': {'chunks': [{'id': 'slab', " keys "}]}}"

static void a_side_is_cut_into_the_nearest_whole_number_of_voxels(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, CHUNK("'size': [1.04, 0.15, 0.26], 'position': [1, 2, 3]"));
    varve_view view = test_view(run, "slab", "fill");
    assert_int_equal(view.shape[2], 10);
    assert_int_equal(view.shape[1], 2);
    assert_int_equal(view.shape[0], 3);
    assert_near(view.spacing.x, 0.104, 1e-12);
    assert_near(view.origin.y, 2 - 0.075, 1e-12);
    assert_near(test_metric(run, "slab.volume"), 1.04 * 0.15 * 0.26, 1e-12);
    test_end(run);
}

static void scale_stretches_the_sculpted_shape_and_keeps_its_voxels(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, CHUNK("'size': [1, 1, 1], 'scale': 3, 'sculpt': [{'op': 'subtract', "
                             "'size': [0.2, 0.2, 0.2], 'position': [0.4, 0.4, 0.4]}]"));
    assert_near(test_metric(run, "slab.filled"), 992, 0);
    assert_near(test_metric(run, "slab.volume"), 0.992 * 27, 1e-9);
    assert_int_equal(test_voxel(run, "slab", "fill", 8, 8, 8), 0);
    test_end(run);
}

static void a_shape_takes_the_voxels_whose_centres_it_holds(void **state) {
    (void)state;
    for (int kind = VARVE_BOX; kind <= VARVE_CAPSULE; kind++) {
        varve_run *run = test_run(
            NULL,
            CHUNK("'size': [7, 1.3, 1.1], 'start': 'empty', 'sculpt': [{'shape': '%s', %s, "
                  "'position': [2.71, 0.13, -0.07], 'rotation': [20, 30, 75]}]"),
            varve_shape_names[kind],
            kind == VARVE_BOX      ? "'size': [0.9, 2, 0.6]"
            : kind == VARVE_SPHERE ? "'radius': 0.52"
                                   : "'radius': 0.52, 'height': 2.2");
        varve_convex shape = varve_convex_of(
            &(varve_shape){kind, {0.9, 2, 0.6}, 0.52, 2.2, {2.71, 0.13, -0.07}, {20, 30, 75}});
        varve_view view = test_view(run, "slab", "fill");
        const uint16_t *fill = view.data;
        for (int i = 0; i < 70 * 13 * 11; i++) {
            varve_ivec3 at = {i % 70, i / 70 % 13, i / 70 / 13};
            varve_vec3 centre =
                varve_view_place(&view, varve_v3(at.x + 0.5, at.y + 0.5, at.z + 0.5));
            assert_int_equal(fill[i], varve_convex_contains(&shape, centre) ? 65535 : 0);
        }
        assert_true(test_metric(run, "slab.filled") > 400);
        test_end(run);
    }
}

static void centres_on_a_shapes_surface_are_inside_on_every_side(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, CHUNK("'size': [1, 1, 1], 'start': 'empty', 'sculpt': [{'size': [0.3, 0.7, 0.1]}]"));
    assert_near(test_metric(run, "slab.filled"), 4 * 8 * 2, 0);
    test_end(run);
}

static void fractures_number_their_pieces_and_change_no_fill(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, CHUNK("'size': [0.5, 0.1, 0.1], 'sculpt': ["
                             "{'op': 'fracture', 'size': [0.4, 1, 1], 'position': [0.05, 0, 0]}, "
                             "{'op': 'fracture', 'size': [0.2, 1, 1], 'position': [0.15, 0, 0]}, "
                             "{'op': 'subtract', 'size': [0.1, 1, 1], 'position': [0.2, 0, 0]}]"));
    const int pieces[] = {0, 1, 1, 2, 0};
    for (size_t x = 0; x < 5; x++) {
        assert_int_equal(test_voxel(run, "slab", "piece", x, 0, 0), pieces[x]);
    }
    assert_near(test_metric(run, "slab.filled"), 4, 0);
    test_end(run);
}

static void a_chunk_that_is_too_fine_or_too_thin_is_refused(void **state) {
    (void)state;
    assert_refused(test_try(NULL, CHUNK("'size': [103, 1, 1]")), "1030 voxels");
    assert_refused(test_try(NULL, CHUNK("'size': [52, 52, 52]")), "512 a side");
    assert_refused(test_try(NULL, CHUNK("'size': [1, 0.04, 1]")), "0 voxels");
}

static void an_edit_starts_afresh_but_keeps_what_has_melted(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 9, 'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1]}], "
                       "'lights': [{'id': 'lamp', 'position': [0, 0, 5], 'rate': 60}]}}");
    test_command(run, "sediment.freeze", "{'radius': 9}");
    test_run_to(run, 2);
    test_command(run, "sediment.light", "{'id': 'lamp', 'on': false}");
    test_command(run, "sediment.edit", "{'id': 'slab', 'size': [2, 1, 1]}");
    test_run_to(run, 3);
    assert_near(test_metric(run, "slab.filled"), 2000, 0);
    assert_near(test_metric(run, "slab.frozen"), 0, 0);
    assert_near(test_metric(run, "slab.melted"), 0.2, 1e-12);
    test_end(run);
}

static void a_web_is_one_column_a_cell_and_can_be_added_and_edited(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'sediment': {}}");
    test_command(run, "sediment.add_web", "{'id': 'web', 'size': [2, 3], 'height': 0.5}");
    test_run_to(run, 1);
    assert_near(test_metric(run, "web.filled"), 20 * 30, 0);
    assert_near(test_metric(run, "web.volume"), 3, 1e-12);
    test_command(run, "sediment.edit_web", "{'id': 'web', 'height': 1}");
    test_command(run, "sediment.add_light", "{'id': 'lamp', 'position': [0, 4, 0], 'rate': 12}");
    test_run_to(run, 2);
    assert_near(test_metric(run, "web.volume"), 6 * 0.8, 1e-12);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_side_is_cut_into_the_nearest_whole_number_of_voxels),
        cmocka_unit_test(scale_stretches_the_sculpted_shape_and_keeps_its_voxels),
        cmocka_unit_test(a_shape_takes_the_voxels_whose_centres_it_holds),
        cmocka_unit_test(centres_on_a_shapes_surface_are_inside_on_every_side),
        cmocka_unit_test(fractures_number_their_pieces_and_change_no_fill),
        cmocka_unit_test(a_chunk_that_is_too_fine_or_too_thin_is_refused),
        cmocka_unit_test(an_edit_starts_afresh_but_keeps_what_has_melted),
        cmocka_unit_test(a_web_is_one_column_a_cell_and_can_be_added_and_edited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
