/* Shards, pieces, links and spawn points, against geometry and brute force. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>

#define V varve_v3

static int pick(uint64_t stream, uint64_t index, int low, int high) {
    return low + (int)(varve_random(stream, index) % (uint64_t)(high - low + 1));
}

static void expect_cut(varve_run *run, const model *m, double shards, double links, double volume) {
    audit(run, m);
    assert_near(test_metric(run, "rock.shards"), shards, 0);
    assert_near(test_metric(run, "rock.links"), links, 0);
    assert_near(test_metric(run, "rock.volume"), volume, 1e-12 * volume);
    test_end(run);
}

static void a_torus_is_cut_whatever_the_sites(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(6); seed++) {
        model *m = model_new();
        int around = 4 * pick(seed, 0, 1, 5);
        int across = 4 * pick(seed, 1, 1, 3);
        model_torus(m, 1, 0.5, around, across);
        varve_run *run;
        /* Even grids put planes through whole rings of vertices and edges. */
        assert_ok(model_try(m, seed, &run,
                            "'pattern': '%s', 'shards': %d, 'grid': [%d, %d, %d], 'pieces': [2, 6],"
                            "'spawns': ['slab', 'cube'], 'spawn_spacing': 0.15",
                            seed % 2 ? "square" : "random", pick(seed, 2, 1, 24),
                            pick(seed, 3, 1, 6), pick(seed, 4, 1, 4), pick(seed, 5, 1, 6)));
        audit(run, m);
        double section = across * 0.25 * sin(2 * VARVE_PI / across) / 2;
        assert_near(test_metric(run, "rock.volume"), section * around * sin(2 * VARVE_PI / around),
                    1e-12);
        test_end(run);
    }
}

static void a_cap_may_have_a_hole(void **state) {
    (void)state;
    model *m = model_new();
    model_torus(m, 1, 0.5, 4, 4);
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'sites': [[0, -1, 0], [0, 1.5, 0]]"));
    size_t count;
    double *areas = read_array(run, "link_area", &count);
    assert_near(areas[0], 2 * (1.25 * 1.25 - 0.75 * 0.75), 1e-12);
    free(areas);
    expect_cut(run, m, 2, 1, 2);
}

static void a_cavity_belongs_to_the_shard_around_it(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(1, 1, 1), V(2, 2, 2), ALL_SIDES);
    model_reverse(m, 0);
    model_box(m, V(0, 0, 0), V(3, 3, 3), ALL_SIDES);
    model_box(m, V(4, 0, 0), V(5, 1, 1), ALL_SIDES);
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'shards': 1"));
    size_t count;
    double *volumes = read_array(run, "shard_volume", &count);
    assert_near(varve_max(volumes[0], volumes[1]), 26, 1e-12);
    free(volumes);
    expect_cut(run, m, 2, 0, 27);
}

static void parts_that_touch_only_along_an_edge_are_separate_shards(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(1, 1, 1), ALL_SIDES);
    model_box(m, V(1, 0, 1), V(2, 1, 2), ALL_SIDES);
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'shards': 1"));
    expect_cut(run, m, 2, 0, 2);
}

static void faces_on_one_plane_are_linked_only_where_they_overlap(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(2, 1, 1), ALL_SIDES);
    model_box(m, V(1.5, 1, 0), V(3, 2, 1), ALL_SIDES);
    model_box(m, V(-2, 1, 0), V(-1, 2, 1), ALL_SIDES);
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'pattern': 'square', 'grid': [1, 2, 1]"));
    size_t count;
    double *areas = read_array(run, "link_area", &count);
    assert_near(areas[0], 0.5, 1e-12);
    free(areas);
    expect_cut(run, m, 3, 1, 4.5);
}

enum { SIDE = 4 };

/* Boxes on a lattice, which overlap, share faces and touch at edges and corners. */
static void heap_boxes(model *m, uint64_t seed, bool filled[SIDE * SIDE * SIDE]) {
    for (uint64_t n = 0; n < (uint64_t)pick(seed, 0, 2, 14); n++) {
        int low[3];
        int high[3];
        for (uint64_t k = 0; k < 3; k++) {
            /* The first two fix the bounds. */
            low[k] = n < 2 ? (int)n * (SIDE - 1) : pick(seed, 10 + 6 * n + k, 0, SIDE - 1);
            high[k] = pick(seed, 13 + 6 * n + k, low[k] + 1, low[k] + 2 < SIDE ? low[k] + 2 : SIDE);
        }
        model_box(m, V(low[0], low[1], low[2]), V(high[0], high[1], high[2]), ALL_SIDES);
        for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
            int at[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
            filled[i] |= at[0] >= low[0] && at[0] < high[0] && at[1] >= low[1] && at[1] < high[1] &&
                         at[2] >= low[2] && at[2] < high[2];
        }
    }
}

static void a_heap_of_boxes_is_quarried_into_its_voxels(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(12); seed++) {
        model *m = model_new();
        bool filled[SIDE * SIDE * SIDE] = {0};
        heap_boxes(m, seed, filled);
        int voxels = 0;
        int faces = 0;
        for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
            voxels += filled[i];
            for (int step = 1; step < SIDE * SIDE * SIDE; step *= SIDE) {
                faces += filled[i] && i / step % SIDE < SIDE - 1 && filled[i + step];
            }
        }
        /* A scale that binary fractions cannot hold leaves the ties to rounding. */
        double scale = seed % 2 ? 1 : 0.37;
        varve_run *run;
        assert_ok(model_try(m, seed, &run,
                            "'pattern': 'square', 'grid': [4, 4, 4], 'pieces': [1, 3], 'scale': %g",
                            scale));
        expect_cut(run, scale == 1 ? m : NULL, voxels, faces, voxels * scale * scale * scale);
    }
}

static void a_heap_of_boxes_keeps_its_volume_under_sites_that_tie(void **state) {
    (void)state;
    int blemished = 0;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(16); seed++) {
        model *m = model_new();
        bool filled[SIDE * SIDE * SIDE] = {0};
        heap_boxes(m, seed, filled);
        int voxels = 0;
        for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
            voxels += filled[i];
        }
        char sites[1024] = "";
        for (int n = 0, used = 0; n < pick(seed, 1, 1, 20); n++) {
            uint64_t own = varve_mix(seed, (uint64_t)n);
            used += snprintf(sites + used, sizeof sites - (size_t)used, "[%d, %d, %d],",
                             pick(own, 0, 0, SIDE), pick(own, 1, 0, SIDE), pick(own, 2, 0, SIDE));
        }
        varve_run *run;
        assert_ok(model_try(m, seed, &run,
                            "'sites': [%s], 'pieces': [2, 4], 'rotation': [%s], 'spawns': ['slab']",
                            sites, seed % 2 ? "0, 0, 0" : "17, 31, 5"));
        blemished += audit_blemished(run, seed % 2 ? m : NULL);
        assert_near(test_metric(run, "rock.volume"), voxels, 1e-9);
        test_end(run);
    }
    assert_in_range(blemished, 0, 1 + test_rounds(16) / 10);
}

static void shells_that_cross_at_any_angle_count_once(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(6); seed++) {
        model *m = model_new();
        for (uint64_t n = 0; n < 2 + seed % 4; n++) {
            uint64_t own = varve_mix(seed, n);
            size_t first = m->count;
            if (n == 1) {
                model_torus(m, 0.8, 0.3, 7, 5);
            } else {
                model_box(m, V(-0.7, -0.5, -0.4), V(0.7, 0.5, 0.4), ALL_SIDES);
            }
            /* Some turn only about y, and so keep their tops and bases in one plane. */
            double tilt = seed % 2 ? 360 : 0;
            model_move(m, first,
                       V(tilt * varve_random_unit(own, 0), 360 * varve_random_unit(own, 1),
                         tilt * varve_random_unit(own, 2)),
                       V(varve_random_unit(own, 3), 0, varve_random_unit(own, 4)));
        }
        varve_run *run;
        assert_ok(model_try(m, seed, &run, "'shards': 9, 'pieces': [2, 4], 'spawns': ['cube']"));
        audit(run, m);
        test_end(run);
    }
}

static void a_shell_that_crosses_itself_counts_once(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(3, 1, 1), ALL_SIDES & ~2U);
    /* The bar's end is pushed back in, and out through its top. */
    const varve_vec3 rim[4] = {{3, 0, 0}, {3, 1, 0}, {3, 1, 1}, {3, 0, 1}};
    for (int i = 0; i < 4; i++) {
        m->facets[m->count++] = (facet){{rim[i], rim[(i + 1) % 4], {2, 1.5, 0.5}}};
    }
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'shards': 5"));
    audit(run, m);
    /* The reflex's volume is 1/3, of which the tip outside, with no rock to take, is 2/27. */
    assert_near(test_metric(run, "rock.volume"), 3 - 1.0 / 3 + 2.0 / 27, 1e-12);
    test_end(run);
}

/* Clusters, lines and planes of sites make cells that reach far past their near neighbours. */
static void cells_hold_the_points_nearest_their_sites_however_uneven(void **state) {
    (void)state;
    enum { SITES = 200 };
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(3); seed++) {
        varve_value *document = varve_value_create(NULL);
        varve_set_number(document, "frames", 0);
        varve_value *rock = varve_set_kind(document, "rocks.formations[0]", VARVE_OBJECT);
        varve_set_text(rock, "id", "rock");
        varve_set_vector(rock, "size", 2, 2, 2);
        varve_set_numbers(rock, "pieces", (double[]){0, 0}, 2);
        varve_vec3 sites[SITES];
        for (uint64_t i = 0; i < SITES; i++) {
            uint64_t own = varve_mix(seed, i);
            double spread = i % 10 == 0 ? 1 : 0.01;
            sites[i] = V(varve_random_between(own, 0, -spread, spread) * (seed % 3 != 1),
                         varve_random_between(own, 1, -spread, spread),
                         varve_random_between(own, 2, -1, 1) * (seed % 3 == 2 ? 1 : spread));
            varve_set_vector(rock, "sites[]", sites[i].x, sites[i].y, sites[i].z);
        }
        varve_run *run = test_run_value(NULL, document);
        varve_value_destroy(document);
        size_t count;
        varve_vec3 *vertices = read_array(run, "shard_vertices", &count);
        uint32_t *corners = read_array(run, "shard_triangles", &count);
        uint32_t *owners = read_array(run, "shard_triangle_owner", &count);
        for (size_t i = 0; i < count; i += 3) {
            varve_vec3 point = vertices[corners[3 * i]];
            double own = varve_length(varve_sub(point, sites[owners[i]]));
            for (size_t k = 0; k < SITES; k++) {
                assert_true(varve_length(varve_sub(point, sites[k])) > own - 1e-10);
            }
        }
        assert_near(test_metric(run, "rock.shards"), SITES, 0);
        assert_near(test_metric(run, "rock.volume"), 8, 1e-11);
        free(vertices);
        free(corners);
        free(owners);
        test_end(run);
    }
}

static void jittered_rows_still_give_square_blocks(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 0, 'rocks': {'formations': [{'id': 'rock', 'size':"
                                    "[4, 3, 2], 'pattern': 'square', 'grid': [4, 3, 2],"
                                    "'jitter': 0.8, 'pieces': [2, 2]}]}}");
    size_t count;
    double *volumes = read_array(run, "shard_volume", &count);
    assert_true(fabs(volumes[0] - volumes[1]) > 1e-3);
    assert_near(volumes[0] / volumes[1], volumes[4] / volumes[5], 1e-12);
    assert_int_equal(test_view(run, "rock", "shard_vertices").shape[0], 24 * 8);
    free(volumes);
    expect_cut(run, NULL, 24, 3 * 3 * 2 + 4 * 2 * 2 + 4 * 3, 24);
}

static void each_shard_has_as_many_pieces_as_were_asked_for(void **state) {
    (void)state;
    model *m = model_new();
    model_torus(m, 1, 0.2, 12, 4);
    model_torus(m, 0.5, 0.2, 12, 4);
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(3); seed++) {
        varve_run *run;
        assert_ok(model_try(m, seed, &run, "'shards': 1, 'pieces': [3, 3]"));
        assert_near(test_metric(run, "rock.pieces"), 6, 0);
        expect_cut(run, m, 2, 0, 6 * 0.08 * 1.5);
    }
}

static void sites_find_stone_too_thin_for_chance(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(10, 1e-4, 10), ALL_SIDES);
    model_move(m, 0, V(30, 20, 10), V(0, 0, 0));
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'shards': 12, 'pieces': [4, 4]"));
    audit(run, m);
    assert_near(test_metric(run, "rock.shards"), 12, 0);
    assert_near(test_metric(run, "rock.pieces"), 48, 0);
    test_end(run);
}

static void a_boulder_has_its_size_and_follows_the_seed(void **state) {
    (void)state;
    double volumes[2];
    for (int seed = 0; seed < 2; seed++) {
        varve_run *run =
            test_run(NULL,
                     "{'frames': 0, 'seed': %d, 'rocks': {'formations': [{'id': 'rock',"
                     "'shape': 'boulder', 'size': [3, 2, 1], 'shards': 6}]}}",
                     seed);
        audit(run, NULL);
        size_t count;
        varve_vec3 *vertices = read_array(run, "shard_vertices", &count);
        varve_bounds box = {vertices[0], vertices[0]};
        for (size_t i = 0; i < count; i++) {
            box = varve_bounds_union(box, (varve_bounds){vertices[i], vertices[i]});
        }
        assert_near(varve_length(varve_sub(varve_sub(box.high, box.low), V(3, 2, 1))), 0, 1e-12);
        volumes[seed] = test_metric(run, "rock.volume");
        free(vertices);
        test_end(run);
    }
    assert_true(fabs(volumes[0] - volumes[1]) > 1e-3);
}

static double count_spawns(const model *m, const char *keys) {
    varve_run *run;
    assert_ok(model_try(m, 0, &run, "'shards': 1, 'pieces': [0, 0], %s", keys));
    audit(run, m);
    double count = test_metric(run, "rock.spawn_points");
    test_end(run);
    return count;
}

static void spawns_fill_a_shard_and_may_touch(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(0.75, 0.45, 0.45), ALL_SIDES);
    assert_near(count_spawns(m, "'spawns': ['cube'], 'spawn_spacing': 0.15"), 5 * 3 * 3, 0);
    assert_near(count_spawns(m, "'spawns': ['cube'], 'spawn_spacing': 0.075"), 5 * 3 * 3, 0);
    /* A slab fits only in the middle, where it is in the way of every cube. */
    assert_near(count_spawns(m, "'spawns': ['slab', 'cube'], 'spawn_spacing': 0.15"), 1, 0);
    assert_near(count_spawns(m, "'spawns': ['cube', 'slab'], 'spawn_spacing': 0.15"), 45, 0);
}

static void no_spawn_takes_in_a_cavity_smaller_than_itself(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, V(0.2, 0.2, 0.2), V(0.21, 0.21, 0.21), ALL_SIDES);
    model_reverse(m, 0);
    model_box(m, V(0, 0, 0), V(0.45, 0.45, 0.45), ALL_SIDES);
    assert_near(count_spawns(m, "'spawns': ['cube'], 'spawn_spacing': 0.15"), 26, 0);
}

static void limits_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"'pattern': 'square'", "needs a grid"},
        {"'pattern': 'square', 'grid': [100, 100, 100]", "1000000 sites"},
        {"'pieces': [9, 3]", "the fewest"},
        {"'shards': 100000", "limit of 2000000 pieces"},
        {"'size': [1, 1, 1]", "not both"},
        {"'scale': 1e6", "across at this scale"},
        {"'sites': [[0, 0, 1e6]]", "away from it"},
        {"'shards': 1, 'spawns': ['cube'], 'spawn_spacing': 0.0001", "spawn_spacing means"},
        {"'shards': 50, 'scale': 40, 'spawns': ['cube'], 'spawn_spacing': 0.15", "would fit"},
    };
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(1, 1, 1), ALL_SIDES);
    for (size_t i = 0; i < VARVE_COUNT(faults); i++) {
        varve_run *run;
        assert_refused(model_try(m, 0, &run, "%s", faults[i][0]), faults[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_torus_is_cut_whatever_the_sites),
        cmocka_unit_test(a_cap_may_have_a_hole),
        cmocka_unit_test(a_cavity_belongs_to_the_shard_around_it),
        cmocka_unit_test(parts_that_touch_only_along_an_edge_are_separate_shards),
        cmocka_unit_test(faces_on_one_plane_are_linked_only_where_they_overlap),
        cmocka_unit_test(a_heap_of_boxes_is_quarried_into_its_voxels),
        cmocka_unit_test(a_heap_of_boxes_keeps_its_volume_under_sites_that_tie),
        cmocka_unit_test(shells_that_cross_at_any_angle_count_once),
        cmocka_unit_test(a_shell_that_crosses_itself_counts_once),
        cmocka_unit_test(cells_hold_the_points_nearest_their_sites_however_uneven),
        cmocka_unit_test(jittered_rows_still_give_square_blocks),
        cmocka_unit_test(each_shard_has_as_many_pieces_as_were_asked_for),
        cmocka_unit_test(sites_find_stone_too_thin_for_chance),
        cmocka_unit_test(a_boulder_has_its_size_and_follows_the_seed),
        cmocka_unit_test(spawns_fill_a_shard_and_may_touch),
        cmocka_unit_test(no_spawn_takes_in_a_cavity_smaller_than_itself),
        cmocka_unit_test(limits_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
