/* The triangle tree, against loops over every triangle with the convex shapes' own tests. */
#include "geometry/ray_box.h"
#include "geometry/triangle_tree.h"
#include "support.h"

#include <string.h>

enum { MOST = 1500 };

typedef struct soup {
    varve_vec3 vertices[3 * MOST];
    uint32_t triangles[3 * MOST];
    varve_asset mesh;
    varve_memory *memory;
    triangle_tree tree;
    uint64_t stream, drawn;
    varve_vec3 centre;
    double size;
} soup;

static soup all;

static double draw(double low, double high) {
    return varve_random_between(all.stream, all.drawn++, low, high);
}

static varve_vec3 draw_vector(double size) {
    double x = draw(-size, size), y = draw(-size, size);
    return varve_v3(x, y, draw(-size, size));
}

static void build(size_t count) {
    for (uint32_t i = 0; i < 3 * count; i++) {
        all.triangles[i] = i;
    }
    all.mesh = (varve_asset){.vertices = all.vertices,
                             .vertex_count = 3 * count,
                             .triangles = all.triangles,
                             .triangle_count = count};
    all.memory = varve_memory_create(NULL);
    assert_true(triangle_tree_build(&all.tree, all.memory, &all.mesh));
}

/* Triangles of every size; in some rounds all are level, or far from the origin. */
static void scatter(int round) {
    all.stream = (uint64_t)round;
    all.size = varve_exp(draw(-5, 8));
    all.centre = draw_vector(round % 3 == 0 ? 1e4 * all.size : 0);
    size_t count = (size_t)varve_exp(draw(0, varve_log(MOST)));
    for (size_t i = 0; i < count; i++) {
        varve_vec3 at = varve_add(all.centre, draw_vector(all.size));
        double size = all.size * varve_exp(draw(-4, 0));
        for (size_t corner = 0; corner < 3; corner++) {
            varve_vec3 offset = varve_mul(draw_vector(size), varve_v3(1, round % 4 != 0, 1));
            all.vertices[3 * i + corner] = varve_add(at, offset);
        }
    }
    build(count);
}

static varve_convex triangle_at(size_t i) {
    const varve_vec3 *corners = &all.vertices[3 * i];
    return (varve_convex){.kind = VARVE_TRIANGLE, .corners = {corners[0], corners[1], corners[2]}};
}

static varve_hit cast(varve_ray ray) {
    varve_hit hit = {.t = VARVE_MISS};
    triangle_tree_cast(&all.tree, &ray, varve_v3(0, 1, 0), &hit);
    return hit;
}

static void a_ray_finds_the_first_triangle(void **state) {
    (void)state;
    int hits = 0;
    for (int round = 0; round < test_rounds(40); round++) {
        scatter(round);
        for (int i = 0; i < 100; i++) {
            varve_vec3 target = varve_add(all.centre, draw_vector(all.size));
            varve_vec3 way = draw_vector(all.size * (i % 5 == 0 ? 1000 : 2));
            way = i % 4 == 0 ? varve_v3(0, way.y, 0) : way;
            varve_ray ray = {varve_sub(target, way), varve_scale(way, 2)};
            varve_hit found = cast(ray), expected = {.t = VARVE_MISS};
            for (size_t j = 0; j < all.mesh.triangle_count; j++) {
                varve_convex triangle = triangle_at(j);
                varve_hit hit = {.part = j};
                if (varve_convex_cast(&triangle, ray.from, ray.along, &hit.t, &hit.normal) &&
                    hit.t < expected.t) {
                    expected = hit;
                }
            }
            assert_near(found.t, expected.t, 1e-9);
            assert_int_equal(found.part, expected.part);
            assert_near(varve_length(varve_sub(found.normal, expected.normal)), 0, 1e-9);
            hits += found.t <= 1;
        }
        varve_memory_destroy(all.memory);
    }
    assert_true(hits > 400);
}

static void a_ray_at_a_corner_or_an_edge_hits(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(40); round++) {
        scatter(round);
        for (size_t i = 0; i < all.mesh.triangle_count && i < 100; i++) {
            const varve_vec3 *corners = &all.vertices[3 * i];
            varve_vec3 target = varve_lerp(corners[i % 3], corners[(i + 1) % 3], i % 2 ? 0.3 : 0);
            varve_vec3 way = draw_vector(all.size);
            /* Far out, the ray's own rounding can take it past a triangle that it sees edge on. */
            varve_vec3 area =
                varve_cross(varve_sub(corners[1], corners[0]), varve_sub(corners[2], corners[0]));
            bool edge_on = fabs(varve_dot(area, varve_normalize(way))) <
                           1e-8 * all.size * varve_length(all.centre);
            assert_true(edge_on ||
                        cast((varve_ray){varve_sub(target, way), varve_scale(way, 2)}).t < 0.5001);
        }
        varve_memory_destroy(all.memory);
    }
}

static bool mark(void *found, const triangle_tree_entry *entry) {
    ((uint8_t *)found)[entry->triangle]++;
    return true;
}

static void a_moving_box_finds_all_that_it_meets_and_little_else(void **state) {
    (void)state;
    size_t wanted = 0, given = 0;
    for (int round = 0; round < test_rounds(40); round++) {
        scatter(round);
        for (int i = 0; i < 40; i++) {
            varve_vec3 at =
                i % 3 == 0 ? all.vertices[0] : varve_add(all.centre, draw_vector(all.size));
            varve_bounds box = varve_bounds_between(at, varve_add(at, draw_vector(all.size / 4)));
            varve_vec3 along = draw_vector(i % 2 * all.size);
            uint8_t found[MOST] = {0};
            assert_true(triangle_tree_search(&all.tree, box, along, mark, found));
            for (size_t j = 0; j < all.mesh.triangle_count; j++) {
                varve_convex triangle = triangle_at(j);
                varve_bounds own = varve_convex_bounds(&triangle);
                varve_bounds shifts = {varve_sub(own.low, box.high), varve_sub(own.high, box.low)};
                bool met = ray_box_enter(varve_v3(0, 0, 0), along, shifts, 1) >= 0;
                assert_true(found[j] <= 1 && found[j] >= met);
                wanted += met;
                given += found[j];
            }
        }
        varve_memory_destroy(all.memory);
    }
    assert_true(wanted > 1000 && given < 3 * wanted);
}

static void a_ray_that_starts_on_a_floor_is_above_it_however_that_is_wound(void **state) {
    (void)state;
    for (int side = -1; side <= 1; side += 2) {
        memcpy(all.vertices, (varve_vec3[]){{-side, 0, -1}, {side, 0, -1}, {0, 0, 1}},
               3 * sizeof(varve_vec3));
        build(1);
        assert_near(cast((varve_ray){.along = {0, 1, 0}}).t, VARVE_MISS, 0);
        assert_near(cast((varve_ray){.along = {1, 0, 0}}).t, VARVE_MISS, 0);
        assert_near(cast((varve_ray){.along = {0, -1, 0}}).normal.y, 1, 0);
        varve_memory_destroy(all.memory);
    }
}

/* All in one place, and each 3% larger than the last, are the worst cases for a split by area. */
static void heaps_and_progressions_of_triangles_build(void **state) {
    (void)state;
    for (int growing = 0; growing < 2; growing++) {
        for (size_t i = 0; i < MOST; i++) {
            double x = growing ? 1e-7 * varve_exp(0.03 * (double)i) : 1;
            memcpy(&all.vertices[3 * i], (varve_vec3[]){{x, -x, -x}, {x, -x, x}, {x, x, 0}},
                   3 * sizeof(varve_vec3));
        }
        build(MOST);
        varve_hit hit = cast((varve_ray){.along = {1e13, 0, 0}});
        assert_true(hit.t <= 1 && hit.part == 0);
        varve_memory_destroy(all.memory);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_finds_the_first_triangle),
        cmocka_unit_test(a_ray_at_a_corner_or_an_edge_hits),
        cmocka_unit_test(a_moving_box_finds_all_that_it_meets_and_little_else),
        cmocka_unit_test(a_ray_that_starts_on_a_floor_is_above_it_however_that_is_wound),
        cmocka_unit_test(heaps_and_progressions_of_triangles_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
