/* Convex hulls: against their own points, and against integration on a grid. */
#include "geometry/hull.h"
#include "geometry/quaternion.h"
#include "support.h"

enum { MOST = 400 };

/* Clouds, points of a lattice with many in one plane, and points on a sphere; turned and stretched.
 */
static size_t make_points(uint64_t stream, int kind, varve_vec3 *points) {
    size_t count = 8 + varve_random(stream, 0) % (kind == 2 ? 100 : MOST - 8);
    varve_axes axes =
        varve_rotation(varve_scale(varve_v3(17, 40, 71), (double)(varve_random(stream, 1) % 3)));
    for (size_t i = 0; i < count; i++) {
        uint64_t own = varve_mix(stream, i + 9);
        varve_vec3 p = {varve_random_between(own, 0, -1, 1), varve_random_between(own, 1, -1, 1),
                        varve_random_between(own, 2, -1, 1)};
        p = kind == 1   ? varve_v3(rint(1.4 * p.x), rint(1.4 * p.y), rint(1.4 * p.z))
            : kind == 2 ? varve_normalize(p)
                        : p;
        points[i] =
            varve_add(varve_rotate(&axes, varve_mul(p, varve_v3(1, 0.5, 0.3))), varve_v3(5, 0, -2));
    }
    return count;
}

static double height_above(const hull *shape, varve_vec3 point) {
    double highest = -INFINITY;
    for (uint32_t i = 0; i < shape->face_count; i++) {
        highest = varve_max(highest, hull_height(&shape->faces[i], point));
    }
    return highest;
}

static void require_mass_of_grid(const hull *shape) {
    enum { SIDE = 60 };
    const double cell = 3.6 / SIDE;
    double volume = 0, xx = 0, xy = 0;
    varve_vec3 first = {0};
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        varve_ivec3 at = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
        /* A point at random in each cell, so that no face lines up with the grid. */
        varve_vec3 r = {at.x + varve_random_unit(1, (uint64_t)i),
                        at.y + varve_random_unit(2, (uint64_t)i),
                        at.z + varve_random_unit(3, (uint64_t)i)};
        r = varve_advance(varve_v3(-1.8, -1.8, -1.8), r, cell);
        double inside =
            height_above(shape, varve_add(shape->centre, r)) <= 0 ? cell * cell * cell : 0;
        volume += inside;
        first = varve_advance(first, r, inside);
        xx += inside * r.x * r.x;
        xy += inside * r.x * r.y;
    }
    assert_near(shape->volume, volume, 0.02 * sqrt(volume)); /* the samples' own noise */
    assert_near(varve_length(first) / volume, 0, cell / 3);
    assert_near(shape->second_moment.x.x / volume, xx / volume, 0.008);
    assert_near(shape->second_moment.x.y / volume, xy / volume, 0.008);
}

static void a_hull_fits_its_points_and_weighs_what_it_holds(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    for (int round = 0; round < test_rounds(300); round++) {
        varve_vec3 points[MOST];
        size_t count = make_points((uint64_t)round, round % 3, points);
        const hull *shape = hull_build(memory, points, count);
        for (size_t i = 0; i < count; i++) {
            assert_near(varve_max(height_above(shape, points[i]), 0), 0, 2e-3);
        }
        for (uint32_t i = 0; i < shape->face_count; i++) {
            double nearest = -INFINITY;
            for (size_t j = 0; j < count; j++) {
                nearest = varve_max(nearest, hull_height(&shape->faces[i], points[j]));
            }
            assert_near(nearest, 0, 2e-3);
            assert_true(shape->faces[i].count >= 3);
        }
        if (round % 50 == 0) {
            require_mass_of_grid(shape);
        }
        varve_free(shape);
    }
    varve_memory_destroy(memory);
}

static void a_turned_lattice_is_a_box_of_six_faces(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_vec3 points[27];
    varve_axes axes = varve_rotation(varve_v3(10, 20, 30));
    for (int i = 0; i < 27; i++) {
        varve_ivec3 at = {i % 3, i / 3 % 3, i / 9};
        points[i] = varve_rotate(&axes, varve_v3(at.x, 2 * at.y, 3 * at.z));
    }
    const hull *shape = hull_build(memory, points, 27);
    assert_int_equal(shape->face_count, 6);
    assert_near(shape->volume, 48, 1e-3);
    assert_near(shape->inner_radius, 1, 1e-4);
    double t;
    varve_vec3 normal;
    assert_true(hull_cast(shape, varve_advance(points[13], axes.y, 6), varve_scale(axes.y, -8), &t,
                          &normal));
    assert_near(t, 0.5, 1e-4);
    assert_near(varve_dot(normal, axes.y), 1, 1e-6);
    assert_true(hull_is_flat(points, 9, 0) && hull_is_flat(points, 3, 0));
    varve_memory_destroy(memory);
}

static void angles_and_quaternions_give_the_same_axes(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 200; round++) {
        varve_vec3 degrees = {varve_random_between(round, 0, -180, 180),
                              round % 4 == 0 ? 90 : varve_random_between(round, 1, -180, 180),
                              varve_random_between(round, 2, -180, 180)};
        varve_axes axes = varve_rotation(degrees);
        const varve_axes again[] = {quaternion_axes(quaternion_of_axes(&axes)),
                                    varve_rotation(matrix_degrees(&axes))};
        for (int i = 0; i < 2; i++) {
            assert_near(varve_length(varve_sub(again[i].x, axes.x)) +
                            varve_length(varve_sub(again[i].y, axes.y)),
                        0, 1e-9);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hull_fits_its_points_and_weighs_what_it_holds),
        cmocka_unit_test(a_turned_lattice_is_a_box_of_six_faces),
        cmocka_unit_test(angles_and_quaternions_give_the_same_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
