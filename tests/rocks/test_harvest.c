/* Rocks in a running world: as solids, under blows, and falling. */
#include "model.h"

#include <stdlib.h>

#define V varve_v3
#define QUARRY "'id': 'rock', 'pattern': 'square', 'pieces': [4, 4]"

static void strike(varve_run *run, double x, double y, double damage, const char *tool) {
    test_command(run, "rocks.hit",
                 "{'origin': [%g, %g, 50], 'direction': [0, 0, -1], 'damage': %g, 'tool': '%s'}", x,
                 y, damage, tool);
    test_run_to(run, varve_run_frame(run) + 1);
}

static varve_hit cast(varve_run *run, varve_vec3 from, varve_vec3 along) {
    varve_hit hit;
    varve_cast(varve_world_context(varve_run_world(run)), VARVE_BLOCKS_LIGHT,
               &(varve_ray){from, along}, &hit, 1);
    return hit;
}

static void rays_meet_the_true_surface(void **state) {
    (void)state;
    model *m = model_new();
    model_torus(m, 1, 0.5, 4, 4);
    varve_run *run;
    assert_ok(model_try(m, 3, &run, "'shards': 30, 'pieces': [0, 0], 'position': [1e6, 0, 0]"));
    for (uint64_t i = 0; i < (uint64_t)test_rounds(500); i++) {
        double x = varve_random_between(i, 0, -1.5, 1.5);
        double z = varve_random_between(i, 1, -1.5, 1.5);
        double height = 0.5 - fabs(fabs(x) + fabs(z) - 1);
        varve_hit hit = cast(run, V(1e6 + x, 1, z), V(0, -2, 0));
        assert_near(hit.t, height > 0 ? (1 - height) / 2 : VARVE_MISS, 1e-8);
        assert_near(hit.normal.y, height > 0 ? 1 / sqrt(3) : 0, 1e-6);
    }
    test_end(run);
}

static void no_ray_slips_along_a_seam(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'rocks': {'formations': [{" QUARRY
                                    ", 'size': [0.6, 0.6, 0.6], 'grid': [6, 6, 2]}]}}");
    for (int i = 0; i < 25; i++) {
        int row = i / 5;
        varve_hit hit = cast(run, V(0.1 * (i % 5 - 2), 0.1 * (row - 2), 1), V(0, 0, -1));
        assert_near(hit.t, 0.7, 1e-12);
    }
    test_end(run);
}

static void a_ray_from_inside_hits_at_once_and_one_from_the_surface_leaves(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'rocks': {'formations': [{'id': 'rock',"
                                    "'size': [2, 2, 2], 'shards': 5}]}}");
    varve_hit hit = cast(run, V(0.1, 0.2, 0.3), V(0, 0.01, 0));
    assert_near(hit.t + varve_length(hit.normal), 0, 0);
    assert_near(cast(run, V(0.1, 1, 0.3), V(0, 1, 0)).t, VARVE_MISS, 0);
    hit = cast(run, V(0.1, 1, 0.3), V(0, -1, 0));
    assert_near(hit.t, 0, 1e-12);
    assert_near(hit.normal.y, 1, 1e-12);
    test_end(run);
}

static bool add_bare_area(void *user, const varve_part *part) {
    const varve_convex *s = &part->shape;
    if (s->kind == VARVE_TRIANGLE) {
        *(double *)user += varve_length(varve_cross(varve_sub(s->corners[1], s->corners[0]),
                                                    varve_sub(s->corners[2], s->corners[0]))) /
                           2;
    }
    for (int side = 0; side < 6 && s->kind == VARVE_BOX; side++) {
        double area = 4 * s->half.x * s->half.y * s->half.z / varve_component(s->half, side / 2);
        *(double *)user += part->buried >> side & 1 ? 0 : area;
    }
    return true;
}

static double bare_area(varve_run *run) {
    double area = 0;
    varve_gather(varve_world_context(varve_run_world(run)), VARVE_BLOCKS_MOTION,
                 (varve_bounds){{-9, -9, -9}, {9, 9, 9}}, add_bare_area, &area);
    return area;
}

static void motion_meets_only_the_faces_that_are_bare(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'rocks': {'formations': [{'id': 'rock',"
                                    "'size': [3, 3, 3], 'shards': 40, 'pieces': [0, 0]}]}}");
    assert_near(bare_area(run), 54, 1e-10);
    test_end(run);
    run = test_run(NULL, "{'frames': 9, 'rocks': {'formations': [{" QUARRY
                         ", 'size': [3, 3, 3], 'grid': [3, 3, 3]}]}}");
    assert_near(bare_area(run), 54, 1e-10);
    strike(run, 0, 0, 100, "hammer");
    assert_near(bare_area(run), 58, 1e-10);
    test_end(run);
}

static void cracks_open_with_damage_and_most_near_the_blow(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'rocks': {'formations': [{'id': 'rock',"
                                    "'size': [1, 1, 1], 'shards': 1}]}}");
    size_t count;
    assert_int_equal(test_view(run, "rock", "mesh").shape[0], 12);
    strike(run, 0, 0, 30, "hammer");
    double *before = read_array(run, "piece_crack", &count);
    strike(run, 0, 0, 30, "chisel");
    double *after = read_array(run, "piece_crack", &count);
    varve_vec3 *centres = read_array(run, "piece_centre", &count);
    for (size_t i = 0; i < count; i++) {
        assert_true(before[i] > 0 && after[i] > before[i] && after[i] <= 0.6);
        assert_true((varve_length(varve_sub(centres[i], V(0, 0, 0.5))) <
                     varve_length(varve_sub(centres[0], V(0, 0, 0.5)))) == (after[i] > after[0]));
    }
    facet *shown = read_array(run, "mesh", &count);
    assert_int_equal(count, test_view(run, "rock", "piece_triangles").shape[0]);
    assert_near(winding_at(shown, count, centres[0]), 1, 1e-9);
    strike(run, 0, 0, 40, "hammer");
    assert_int_equal(test_view(run, "rock", "mesh").shape[0], 0);
    assert_int_equal(test_event_total(run, "rocks.cracked"), 2);
    assert_int_equal(test_event_total(run, "rocks.demolished"), 1);
    free(before);
    free(after);
    free(centres);
    free(shown);
    test_end(run);
}

static void a_burst_throws_out_every_piece(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'rocks': {'formations': [{" QUARRY
                                    ", 'size': [2, 1, 1], 'grid': [2, 1, 1]}]}}");
    size_t debris;
    assert_ok(varve_world_find(varve_run_world(run), VARVE_ALL_EVENTS, "rocks.debris", &debris,
                               &test_error));
    varve_world_request_events(varve_run_world(run), debris);
    strike(run, 0.5, 0, 100, "hammer");
    assert_int_equal(varve_world_events(varve_run_world(run), debris)->count, 4);
    assert_near(test_metric(run, "rock.pieces"), 4, 0);
    test_end(run);
}

static void only_the_named_tool_bites(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'rocks': {'formations': [{" QUARRY
                                    ", 'size': [1, 1, 1], 'grid': [1, 1, 1], 'tool': 'chisel'}]}}");
    strike(run, 0, 0, 1000, "hammer");
    assert_int_equal(test_event_total(run, "rocks.glanced"), 1);
    strike(run, 0, 0, 99, "chisel");
    assert_near(test_metric(run, "rock.shards"), 1, 0);
    strike(run, 0, 0, 1, "chisel");
    assert_near(test_metric(run, "rock.shards"), 0, 0);
    test_end(run);
}

static void a_resource_shields_what_is_behind_it_and_breaks_into_its_yields(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{'frames': 9, 'rocks': {'formations': [{" QUARRY ", 'size': [1, 1, 2], 'grid':"
              "[1, 1, 2], 'spawns': ['block'], 'spawn_spacing': 1}], 'resources': ["
              "{'id': 'block', 'size': [1, 1, 1], 'health': 150, 'yields': ['half', 'half', 'half',"
              "'half', 'half']}, {'id': 'half', 'size': [0.5, 0.5, 0.5]}]}}");
    for (int i = 0; i < 3; i++) {
        strike(run, 0, 0, 100, "hammer");
    }
    assert_near(test_metric(run, "rock.shards"), 1, 0);
    assert_int_equal(test_event_total(run, "rocks.chipped"), 1);
    assert_int_equal(test_event_total(run, "rocks.broken"), 1);
    assert_int_equal(test_event_total(run, "rocks.spawned"), 6);
    varve_view view = test_view(run, "rocks", "resource_box");
    varve_bounds boxes[5];
    assert_int_equal(view.shape[0], 5);
    assert_true(varve_view_read(&view, NULL, NULL, boxes));
    for (int i = 0; i < 5; i++) {
        assert_true(boxes[i].high.x <= 0.5 && boxes[i].high.y <= 0.5 && boxes[i].high.z <= 1);
        for (int k = 0; k < i; k++) {
            assert_false(varve_bounds_touch(varve_bounds_grow(boxes[i], -1e-9), boxes[k]));
        }
    }
    test_command(run, "rocks.collect", "{'position': [0, -0.25, 0.5], 'radius': 0.4}");
    test_run_to(run, 4);
    assert_near(test_metric(run, "rocks.resources"), 1, 0);
    test_end(run);
}

static void a_resource_may_not_yield_itself(void **state) {
    (void)state;
    assert_refused(test_try(NULL, "{'frames': 1, 'rocks': {'resources': [{'id': 'a', 'size':"
                                  "[1, 1, 1], 'yields': ['a']}]}}"),
                   "smaller");
}

static int frames_to_land(varve_run *run) {
    int32_t start = varve_run_frame(run) - 1;
    while (test_event_total(run, "rocks.landed") == 0 && varve_run_frame(run) < 200) {
        test_run_to(run, varve_run_frame(run) + 1);
    }
    return varve_run_frame(run) - start;
}

static void an_arch_stands_until_its_last_leg_goes(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 300, 'rocks': {'formations': [{" QUARRY
                                    ", 'size': [3, 3, 1], 'grid': [3, 3, 1], 'spawns': ['stone'],"
                                    "'spawn_spacing': 1}], 'resources': [{'id': 'stone',"
                                    "'size': [0.5, 0.5, 0.5]}]}}");
    strike(run, 0, 0, 100, "hammer");
    strike(run, -1, 0, 100, "hammer");
    assert_int_equal(test_event_total(run, "rocks.detached"), 0);
    strike(run, 1, 0, 100, "hammer");
    assert_near(test_metric(run, "rock.falling"), 3, 0);
    assert_near(test_metric(run, "rock.links"), 2, 0);
    assert_near(frames_to_land(run), 60 * sqrt(2 / 9.81), 1);
    assert_int_equal(test_event_total(run, "rocks.landed"), 3);
    assert_int_equal(test_event_total(run, "rocks.demolished"), 3);

    varve_view view = test_view(run, "rocks", "resource_box");
    varve_bounds boxes[6];
    assert_int_equal(view.shape[0], 6);
    assert_true(varve_view_read(&view, NULL, NULL, boxes));
    assert_near(boxes[5].low.y, -0.25, 1e-4);
    test_end(run);
}

/* The loose part is not a box, touches the wall along an edge, and slides down its face. */
static void a_loose_shard_slides_past_a_wall_and_lands_on_the_floor(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(1, 3, 1), ALL_SIDES);
    model_box(m, V(0, 0, 0), V(4, 1, 1), ALL_SIDES);
    model_box(m, V(1, 3, 0), V(3, 4, 1), ALL_SIDES);
    model_box(m, V(2, 3, 0), V(3, 5, 1), ALL_SIDES);
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'shards': 1"));
    test_run_to(run, 1);
    assert_int_equal(test_event_total(run, "rocks.detached"), 1);
    assert_near(frames_to_land(run), 60 * sqrt(4 / 9.81), 1);
    size_t count;
    double *drops = read_array(run, "shard_drop", &count);
    assert_near(drops[0] + drops[1], 2, 1e-5);
    free(drops);
    test_end(run);
}

static void a_group_with_nothing_below_is_lost_in_the_end(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 99, 'tick_rate': 1, 'rocks': {'formations': [{" QUARRY
                       ", 'size': [1, 2, 1], 'grid': [1, 2, 1]}]}}");
    strike(run, 0, -0.5, 100, "hammer");
    assert_near(test_metric(run, "rock.falling"), 1, 0);
    test_run_to(run, 60);
    assert_near(test_metric(run, "rock.falling"), 0, 0);
    assert_int_equal(test_event_total(run, "rocks.landed"), 0);
    test_end(run);
}

static void a_body_asleep_on_a_shard_wakes_when_it_goes(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{'frames': 300, 'physics': {'bodies': [{'id': 'ball', 'shape': 'sphere', 'radius':"
              "0.2, 'position': [0, 1.2, 0], 'bounce': 0}]}, 'rocks': {'formations': [{" QUARRY
              ", 'size': [1, 2, 1], 'grid': [1, 2, 1]}]}}");
    test_run_to(run, 100);
    assert_near(test_metric(run, "ball.y"), 1.2, 0.01);
    strike(run, 0, 0.5, 100, "hammer");
    test_run_to(run, 200);
    assert_near(test_metric(run, "ball.y"), 0.2, 0.01);
    test_end(run);
}

static void threads_change_no_bit_of_a_large_cut(void **state) {
    (void)state;
    uint64_t hashes[2];
    for (uint32_t i = 0; i < 2; i++) {
        varve_run *run =
            test_run(TEST_OPTIONS(VARVE_KERNEL_AUTO, 1 + 2 * i),
                     "{'frames': 0, 'rocks': {'formations': [{'id': 'rock', 'shape': 'boulder',"
                     "'size': [4, 3, 4], 'shards': 150, 'pieces': [2, 4], 'spawns': ['stone']}],"
                     "'resources': [{'id': 'stone', 'size': [0.2, 0.2, 0.2]}]}}");
        hashes[i] = test_hash(run);
        test_end(run);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_meet_the_true_surface),
        cmocka_unit_test(no_ray_slips_along_a_seam),
        cmocka_unit_test(a_ray_from_inside_hits_at_once_and_one_from_the_surface_leaves),
        cmocka_unit_test(motion_meets_only_the_faces_that_are_bare),
        cmocka_unit_test(cracks_open_with_damage_and_most_near_the_blow),
        cmocka_unit_test(a_burst_throws_out_every_piece),
        cmocka_unit_test(only_the_named_tool_bites),
        cmocka_unit_test(a_resource_shields_what_is_behind_it_and_breaks_into_its_yields),
        cmocka_unit_test(a_resource_may_not_yield_itself),
        cmocka_unit_test(an_arch_stands_until_its_last_leg_goes),
        cmocka_unit_test(a_loose_shard_slides_past_a_wall_and_lands_on_the_floor),
        cmocka_unit_test(a_group_with_nothing_below_is_lost_in_the_end),
        cmocka_unit_test(a_body_asleep_on_a_shard_wakes_when_it_goes),
        cmocka_unit_test(threads_change_no_bit_of_a_large_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
