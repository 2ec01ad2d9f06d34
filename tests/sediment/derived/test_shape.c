/* The distance field and the render shape against brute force, and everything against a rebuild. */
#include "scene.h"

static double squared_reach(int steps, double edge) {
    double way = varve_max(fabs((double)steps) - 0.5, 0) * edge;
    return way * way;
}

/* To the nearest voxel of the other kind, the layer around the grid included. */
static double true_distance(const scene *s, const int at[3], double most) {
    bool filled = scene_fill(s, at[0], at[1], at[2]) > 0;
    double least = most * most;
    for (int z = -1; z <= s->count[2]; z++) {
        double plane = squared_reach(z - at[2], s->grid.spacing.z);
        for (int y = -1; y <= s->count[1] && plane < least; y++) {
            double row = plane + squared_reach(y - at[1], s->grid.spacing.y);
            for (int x = -1; x <= s->count[0] && row < least; x++) {
                if ((scene_fill(s, x, y, z) > 0) != filled) {
                    least = varve_min(least, row + squared_reach(x - at[0], s->grid.spacing.x));
                }
            }
        }
    }
    return filled ? -sqrt(least) : sqrt(least);
}

static void the_field_agrees_with_brute_force(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(15); seed++) {
        scene s = scene_random(seed, 36);
        scene_start_stirred(&s, 6);
        double edge = 0;
        for (int axis = 0; axis < 3; axis++) {
            edge = varve_max(edge, s.count[axis] > 1 ? varve_component(s.grid.spacing, axis) : 0);
        }
        edge = edge > 0 ? edge : varve_max(s.grid.spacing.x, s.grid.spacing.z);
        bool cubic = fabs(s.grid.spacing.x - edge) + fabs(s.grid.spacing.y - edge) +
                         fabs(s.grid.spacing.z - edge) <
                     1e-9;
        double band = varve_value_number(varve_value_find(s.rock, "sdf_band")) * edge;
        const float *field = scene_read(&s, "sdf", NULL);
        for (int at[3] = {-1, 0, 0}; scene_next(&s, at); field++) {
            if (scene_roll(&s, 0, 1) < 0.25) {
                assert_near(*field, true_distance(&s, at, band), cubic ? 1e-6 : edge / 4);
            }
        }
        scene_end(&s);
    }
}

static void any_region_of_an_array_reads_as_that_part_of_the_whole(void **state) {
    (void)state;
    scene s = scene_plain(37, 20, 18);
    scene_sculpt(&s, "subtract", varve_v3(1.3, 0.7, 3), varve_v3(0.2, 0.3, 0));
    scene_start(&s);
    const char *const arrays[] = {"sdf", "instances"};
    const size_t low[2][3] = {{3, 14, 13}, {150, 2, 1}}, high[2][3] = {{17, 19, 35}, {400, 5, 3}};
    for (int i = 0; i < 2; i++) {
        varve_view view = test_view(s.run, "rock", arrays[i]);
        const float *whole = scene_read(&s, arrays[i], NULL);
        float part[1540], *next = part;
        assert_true(varve_view_read(&view, low[i], high[i], part));
        size_t width = high[i][2] - low[i][2];
        for (size_t z = low[i][0]; z < high[i][0]; z++) {
            for (size_t y = low[i][1]; y < high[i][1]; y++, next += width) {
                assert_memory_equal(next,
                                    whole + (z * view.shape[1] + y) * view.shape[2] + low[i][2],
                                    width * sizeof(float));
            }
        }
    }
    scene_end(&s);
}

static void updates_equal_a_rebuild_after_any_history(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(20); seed++) {
        scene s = scene_random(seed, 44);
        scene_start(&s);
        uint64_t updated, rebuilt;
        for (int frame = 1; frame <= 24; frame++) {
            scene_stir(&s);
            /* In every frame, so that the hash comes to rest on the stamps. */
            assert_ok(varve_world_hash(s.world, &updated, NULL, &test_error));
            if (frame % 8 == 0) {
                size_t before, after;
                const void *corners = scene_read(&s, "instances", &before);
                assert_ok(varve_world_rebuild(s.world, &test_error));
                assert_ok(varve_world_hash(s.world, &rebuilt, NULL, &test_error));
                assert_int_equal(updated, rebuilt);
                const void *again = scene_read(&s, "instances", &after);
                assert_int_equal(before, after);
                assert_memory_equal(corners, again, before * 24 * sizeof(float));
            }
        }
        scene_end(&s);
    }
}

static int filled_around(const scene *s, const float corner[3]) {
    int count = 0;
    for (int i = 0; i < 8; i++) {
        count +=
            scene_fill(s, (int)rintf(corner[0]) - (i & 1), (int)rintf(corner[1]) - (i >> 1 & 1),
                       (int)rintf(corner[2]) - (i >> 2)) > 0;
    }
    return count;
}

static bool is_exposed(const scene *s, int x, int y, int z) {
    return scene_fill(s, x, y, z) && !(scene_fill(s, x - 1, y, z) && scene_fill(s, x + 1, y, z) &&
                                       scene_fill(s, x, y - 1, z) && scene_fill(s, x, y + 1, z) &&
                                       scene_fill(s, x, y, z - 1) && scene_fill(s, x, y, z + 1));
}

static void instances_cover_every_exposed_voxel(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(10); seed++) {
        scene s = scene_random(seed * 5, 36);
        scene_start_stirred(&s, 6);
        size_t rows;
        float(*corners)[8][3] = scene_read(&s, "instances", &rows);
        bool(*drawn)[32][64] = varve_alloc(s.memory, 32, sizeof *drawn);
        for (size_t i = 0; i < rows; i++) {
            const float *first = corners[i][0];
            drawn[(int)first[2] / 2][(int)first[1] / 2][(int)first[0] / 2] = true;
            for (int k = 0; k < 8; k++) {
                assert_true(filled_around(&s, corners[i][k]) > 0);
            }
        }
        for (int at[3] = {-1, 0, 0}; scene_next(&s, at);) {
            assert_true(drawn[at[2] / 2][at[1] / 2][at[0] / 2] ||
                        !is_exposed(&s, at[0], at[1], at[2]));
        }
        scene_end(&s);
    }
}

static void every_corner_is_drawn_to_the_nearest_point_and_no_instance_is_flat(void **state) {
    (void)state;
    for (int voxels = 1; voxels < 256; voxels++) {
        scene s = scene_plain(2, 2, 2);
        for (int i = 0; i < 8; i++) {
            varve_vec3 centre = {i & 1 ? 0.05 : -0.05, i & 2 ? 0.05 : -0.05, i & 4 ? 0.05 : -0.05};
            scene_sculpt(&s, voxels >> i & 1 ? "add" : "subtract", varve_v3(0.1, 0.1, 0.1), centre);
        }
        scene_start(&s);
        float(*corners)[3] = scene_read(&s, "instances", NULL);
        varve_vec3 spans[3] = {{0, 0, 0}};
        for (int k = 0; k < 8; k++) {
            varve_vec3 at = {corners[k][0], corners[k][1], corners[k][2]};
            varve_vec3 moved = varve_sub(at, varve_v3(k & 1 ? 2 : 0, k & 2 ? 2 : 0, k & 4 ? 2 : 0));
            double least = 3;
            for (int i = 0; i < 8; i++) {
                least =
                    varve_min(least, voxels >> i & 1 ? __builtin_popcount((unsigned)(i ^ k)) : 3);
            }
            assert_near(varve_dot(moved, moved), least, 0);
            assert_in_range(filled_around(&s, corners[k]), 1, 7);
            for (int axis = 0; axis < 3; axis++) {
                spans[axis] = varve_advance(spans[axis], at, k >> axis & 1 ? 0.25 : -0.25);
            }
        }
        assert_true(varve_dot(spans[0], varve_cross(spans[1], spans[2])) >= 1);
        scene_end(&s);
    }
}

static void a_fracture_cuts_a_groove_in_the_surface_alone(void **state) {
    (void)state;
    scene s = scene_plain(10, 10, 10);
    scene_sculpt(&s, "fracture", varve_v3(1, 2, 2), varve_v3(0.5, 0, 0));
    scene_start(&s);
    size_t rows;
    float(*corners)[8][3] = scene_read(&s, "instances", &rows);
    const uint16_t *pieces = scene_read(&s, "instance_piece", NULL);
    /* The shell of 5 x 5 x 5 cells, and the ring of 16 that the seam runs through once more. */
    assert_int_equal(rows, 125 - 27 + 16);
    for (size_t i = 0; i < rows; i++) {
        for (int k = 0; k < 8; k++) {
            const float *at = corners[i][k];
            double gap = filled_around(&s, at) < 8 ? 0.125 : 0;
            if (rintf(at[0]) == 5) {
                assert_near(at[0], pieces[i] ? 5 + gap : 5 - gap, 0);
            }
            assert_true(pieces[i] ? at[0] >= 5 : at[0] <= 5);
        }
    }
    assert_near(test_metric(s.run, "rock.filled"), 1000, 0);
    scene_end(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_field_agrees_with_brute_force),
        cmocka_unit_test(any_region_of_an_array_reads_as_that_part_of_the_whole),
        cmocka_unit_test(updates_equal_a_rebuild_after_any_history),
        cmocka_unit_test(instances_cover_every_exposed_voxel),
        cmocka_unit_test(every_corner_is_drawn_to_the_nearest_point_and_no_instance_is_flat),
        cmocka_unit_test(a_fracture_cuts_a_groove_in_the_surface_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
