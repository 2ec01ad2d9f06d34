/* Convex geometry, held to certificates that need nothing but each shape's corners. */
#include "support.h"

#include <varve/shape.h>

typedef struct dice {
    uint64_t stream, next;
} dice;

static double roll(dice *d, double low, double high) {
    return varve_random_between(d->stream, d->next++, low, high);
}

/* Half the time a multiple of `step`, since ties and parallels are where geometry breaks. */
static varve_vec3 roll_vector(dice *d, double low, double high, double step) {
    bool snap = d->stream % 2;
    double v[3];
    for (int i = 0; i < 3; i++) {
        v[i] = roll(d, low, high);
        v[i] = snap ? ceil(v[i] / step) * step : v[i];
    }
    return varve_v3(v[0], v[1], v[2]);
}

static varve_convex roll_shape(dice *d, varve_vec3 around) {
    varve_shape shape = {.kind = (int32_t)roll(d, 0, 4)};
    shape.size = roll_vector(d, 0.01, 2, 0.5);
    shape.radius = roll_vector(d, 0.01, 0.7, 0.25).x;
    shape.height = 2 * shape.radius + roll_vector(d, 0, 2, 0.5).x;
    shape.position = varve_add(around, roll_vector(d, -1.2, 1.2, 0.25));
    shape.rotation = roll_vector(d, -180, 180, roll(d, 0, 1) < 0.5 ? 90 : 45);
    if (roll(d, 0, 1) < 0.15) {
        shape.size = varve_v3(2000, 0.01, 2000);
    }
    if (shape.kind != VARVE_TRIANGLE) {
        return varve_convex_of(&shape);
    }
    varve_convex triangle = {.kind = VARVE_TRIANGLE};
    for (int i = 0; i < 3; i++) {
        triangle.corners[i] = varve_add(shape.position, roll_vector(d, -1, 1, 0.5));
    }
    return triangle;
}

static varve_vec3 roll_place(dice *d) {
    return roll(d, 0, 1) < 0.5 ? varve_v3(0, 0, 0) : varve_v3(65000, 1024, -65000);
}

static varve_convex moved(varve_convex shape, varve_vec3 by) {
    shape.centre = varve_add(shape.centre, by);
    for (int i = 0; i < 3 && shape.kind == VARVE_TRIANGLE; i++) {
        shape.corners[i] = varve_add(shape.corners[i], by);
    }
    return shape;
}

static double reach(const varve_convex *shape, varve_vec3 direction) {
    double most = -INFINITY;
    for (int i = 0; i < 8; i++) {
        varve_vec3 signs = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        varve_vec3 corner = shape->corners[i % 3];
        if (shape->kind != VARVE_TRIANGLE) {
            corner = varve_rotate(&shape->axes, varve_mul(signs, shape->half));
            corner = varve_add(shape->centre, corner);
        }
        most = varve_max(most, varve_dot(corner, direction) + shape->radius);
    }
    return most;
}

static double clearance(const varve_convex *a, const varve_convex *b, varve_vec3 normal) {
    return -reach(a, varve_scale(normal, -1)) - reach(b, normal);
}

static double distance_to(const varve_convex *shape, varve_vec3 point) {
    varve_convex dot = {.kind = VARVE_SPHERE, .centre = point};
    return varve_convex_gap(&dot, shape).distance;
}

static void gaps_have_a_plane_and_two_points_that_prove_them(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(6000); seed++) {
        dice d = {varve_mix(1, seed), 0};
        varve_vec3 place = roll_place(&d);
        varve_convex a = roll_shape(&d, place), b = roll_shape(&d, place);
        varve_gap gap = varve_convex_gap(&a, &b);
        assert_near(varve_length(gap.normal), 1, 1e-12);
        assert_near(clearance(&a, &b, gap.normal), gap.distance, 1e-7);
        assert_near(distance_to(&b, gap.point), 0, 1e-7);
        assert_near(distance_to(&a, varve_advance(gap.point, gap.normal, gap.distance)), 0, 1e-7);
        for (int i = 0; i < 24 && gap.distance < 0; i++) {
            varve_vec3 way = varve_normalize(roll_vector(&d, -1, 1, 1e-3));
            assert_true(clearance(&a, &b, way) <= gap.distance + 1e-9);
        }
    }
}

static void bounds_are_tight_and_hold_what_the_shape_contains(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(2000); seed++) {
        dice d = {varve_mix(2, seed), 0};
        varve_convex shape = roll_shape(&d, varve_v3(0, 0, 0));
        varve_bounds box = varve_convex_bounds(&shape);
        assert_near(box.high.x, reach(&shape, varve_v3(1, 0, 0)), 1e-9);
        assert_near(box.low.y, -reach(&shape, varve_v3(0, -1, 0)), 1e-9);
        assert_near(box.high.z, reach(&shape, varve_v3(0, 0, 1)), 1e-9);
        varve_vec3 point = roll_vector(&d, -1, 1, 0.25);
        double distance = distance_to(&shape, point);
        if (fabs(distance) > 1e-9) {
            assert_int_equal(varve_convex_contains(&shape, point), distance < 0);
        }
    }
}

/* The distance is convex along a move, so thirds find its least value. */
static double least_distance(const varve_convex *a, varve_vec3 along, const varve_convex *b,
                             double high) {
    double low = 0, at[2] = {0, 0};
    for (int i = 0; i < 80; i++) {
        double t[2] = {(2 * low + high) / 3, (low + 2 * high) / 3};
        for (int k = 0; k < 2; k++) {
            varve_convex there = moved(*a, varve_scale(along, t[k]));
            at[k] = varve_convex_gap(&there, b).distance;
        }
        low = at[0] > at[1] ? t[0] : low;
        high = at[0] > at[1] ? high : t[1];
    }
    return at[0];
}

static void sweeps_stop_at_the_first_touch_at_any_speed(void **state) {
    (void)state;
    int hits = 0;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(600); seed++) {
        dice d = {varve_mix(3, seed), 0};
        varve_vec3 place = roll_place(&d);
        varve_convex a = roll_shape(&d, place), b = roll_shape(&d, place);
        varve_vec3 along = roll_vector(&d, -4, 4, 2);
        along = varve_scale(along, seed % 3 ? 1 : 1e4);
        a = moved(a, varve_scale(along, -0.75));
        if (varve_convex_gap(&a, &b).distance < 1e-6) {
            continue;
        }
        double t = 1;
        varve_gap gap;
        if (varve_convex_sweep(&a, along, &b, &t, &gap)) {
            varve_convex there = moved(a, varve_scale(along, t));
            assert_near(varve_convex_gap(&there, &b).distance, 0, 1e-7);
            assert_true(varve_dot(gap.normal, along) < 0);
            hits++;
        }
        assert_true(least_distance(&a, along, &b, t) > -1e-7);
    }
    assert_true(hits > 100);
}

static void rays_meet_the_surface_where_a_swept_point_does(void **state) {
    (void)state;
    int hits = 0;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(6000); seed++) {
        dice d = {varve_mix(4, seed) * 2, 0};
        varve_vec3 place = roll_place(&d);
        varve_convex shape = roll_shape(&d, place);
        varve_vec3 along = varve_scale(roll_vector(&d, -4, 4, 1), seed % 3 ? 1 : 100);
        varve_vec3 from = varve_advance(varve_add(place, roll_vector(&d, -1, 1, 1)), along, -0.5);
        varve_convex point = {.kind = VARVE_SPHERE, .centre = from};
        double t = -1, swept = -1;
        varve_vec3 normal;
        varve_gap gap;
        bool hit = varve_convex_cast(&shape, from, along, &t, &normal);
        if (varve_convex_contains(&shape, from)) {
            assert_true(hit && t == 0 && varve_length(normal) == 0);
            continue;
        }
        assert_int_equal(hit, varve_convex_sweep(&point, along, &shape, &swept, &gap));
        assert_near(t, swept, 1e-7);
        if (hit) {
            assert_near(varve_dot(normal, gap.normal), 1, 1e-6);
            hits++;
        }
    }
    assert_true(hits > 500);
}

static void a_ray_from_the_surface_hits_only_if_it_points_inward(void **state) {
    (void)state;
    varve_vec3 from = {1, 0, 0}, normal;
    double t;
    for (int32_t kind = VARVE_BOX; kind <= VARVE_CAPSULE; kind++) {
        varve_shape shape = {.kind = kind, .size = {2, 2, 2}, .radius = 1, .height = 4};
        varve_convex convex = varve_convex_of(&shape);
        assert_true(varve_convex_contains(&convex, from));
        assert_false(varve_convex_cast(&convex, from, varve_v3(1, 0, 0), &t, &normal));
        assert_false(varve_convex_cast(&convex, from, varve_v3(0, 1, 0), &t, &normal));
        assert_true(varve_convex_cast(&convex, from, varve_v3(-1, 0, 0), &t, &normal));
        assert_true(t == 0 && normal.x == 1);
    }
}

static void a_shape_slides_over_a_seam_and_stops_at_a_thin_wall(void **state) {
    (void)state;
    varve_convex floor = varve_convex_box((varve_bounds){{63000, -1, -1000}, {65000, 0, 1000}});
    varve_convex next = moved(floor, varve_v3(2000, 0, 0));
    varve_convex wall = varve_convex_box((varve_bounds){{65010, 0, -1}, {65010.01, 2, 1}});
    varve_vec3 along = {1e5, 0, 0};
    for (int32_t kind = VARVE_BOX; kind <= VARVE_CAPSULE; kind++) {
        varve_shape shape = {kind, {0.6, 0.6, 0.6}, 0.3, 0.6, {64990, 0.3, 0}, {0, 0, 0}};
        varve_convex body = varve_convex_of(&shape);
        double t;
        varve_gap gap;
        assert_false(varve_convex_sweep(&body, along, &floor, &t, &gap));
        assert_false(varve_convex_sweep(&body, along, &next, &t, &gap));
        assert_true(varve_convex_sweep(&body, along, &wall, &t, &gap));
        assert_near(t * along.x, 19.7, 1e-9);
        assert_near(gap.normal.x, -1, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_have_a_plane_and_two_points_that_prove_them),
        cmocka_unit_test(bounds_are_tight_and_hold_what_the_shape_contains),
        cmocka_unit_test(sweeps_stop_at_the_first_touch_at_any_speed),
        cmocka_unit_test(rays_meet_the_surface_where_a_swept_point_does),
        cmocka_unit_test(a_ray_from_the_surface_hits_only_if_it_points_inward),
        cmocka_unit_test(a_shape_slides_over_a_seam_and_stops_at_a_thin_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
