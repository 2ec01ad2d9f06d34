/* No drop ever crosses a closed polygon, or a wall of solids. */
#include "rig.h"

enum { MOST_CORNERS = 64 };

typedef struct polygon {
    varve_vec2 corners[MOST_CORNERS + 1]; /* the first is repeated */
    size_t count;
    varve_vec2 centre; /* inside it */
    double size;       /* no corner is farther from the centre along an axis */
} polygon;

typedef struct dice {
    uint64_t stream, drawn;
} dice;

static double between(dice *d, double low, double high) {
    return varve_random_between(d->stream, d->drawn++, low, high);
}

static double one_of(dice *d, const double *values, size_t count) {
    return values[varve_random(d->stream, d->drawn++) % count];
}
#define ONE_OF(d, ...) one_of(d, (double[]){__VA_ARGS__}, VARVE_COUNT(((double[]){__VA_ARGS__})))

/* Even and odd crossings. The differences are exact or nearly, as the points are close together. */
static bool is_inside(const polygon *shape, varve_vec2 point) {
    bool inside = false;
    for (size_t i = 0; i < shape->count; i++) {
        varve_vec2 a = {shape->corners[i].x - point.x, shape->corners[i].y - point.y};
        varve_vec2 b = {shape->corners[i + 1].x - point.x, shape->corners[i + 1].y - point.y};
        inside ^= (a.y > 0) != (b.y > 0) && (a.x * b.y > a.y * b.x) == (b.y > 0);
    }
    return inside;
}

static void add_corner(polygon *shape, double x, double y) {
    shape->corners[shape->count++] =
        (varve_vec2){shape->centre.x + shape->size * x, shape->centre.y + shape->size * y};
    shape->corners[shape->count] = shape->corners[0];
}

/* Corners round a centre: on a circle, which is convex, or with spikes as thin as chance makes. */
static void make_star(polygon *shape, dice *d) {
    double count = ONE_OF(d, 4, 5, 8, 20, MOST_CORNERS);
    double shortest = ONE_OF(d, 1, 0.5, 0.02);
    for (int i = 0; i < count; i++) {
        double angle = 360 * (i + between(d, 0, 0.95)) / count;
        double radius = between(d, shortest, 1);
        add_corner(shape, radius * varve_cos_degrees(angle), radius * varve_sin_degrees(angle));
    }
}

/* Upright teeth on round numbers, so that drops meet corners and seams exactly. */
static void make_comb(polygon *shape, dice *d) {
    add_corner(shape, 1, 1);
    add_corner(shape, 0, 1);
    add_corner(shape, -1, 1);
    for (int tooth = -4; tooth < 4; tooth++) {
        double floor = ONE_OF(d, -1, -0.5, -0.25);
        add_corner(shape, tooth / 4.0, floor);
        add_corner(shape, (tooth + 1) / 4.0, floor);
    }
}

static polygon make_polygon(dice *d) {
    polygon shape = {0};
    shape.size = ONE_OF(d, 0.0625, 1, 1, 8, 1024);
    shape.centre.x = ONE_OF(d, 0, 0, 65000, -9e6);
    shape.centre.y = ONE_OF(d, 0, 1024, 9e6);
    if (between(d, 0, 1) < 0.3) {
        make_comb(&shape, d);
    } else {
        make_star(&shape, d);
    }
    return shape;
}

static void set_anything(rig *r, dice *d) {
    rig_set(r, "lifetime", 1e6);
    rig_set(r, "stride", ONE_OF(d, 1, 1, 2, 5, 16));
    rig_set(r, "bounce", ONE_OF(d, 0, 0.2, 0.9, 1));
    rig_set(r, "stickiness", ONE_OF(d, 0, 0, 0.5, 0.9));
    rig_set(r, "damping", ONE_OF(d, 0, 0.1));
    rig_set(r, "spill", ONE_OF(d, 0, 1, 1000));
    varve_set_number(r->description, "tick_rate", ONE_OF(d, 1, 10, 64, 64, 240, 1e4));
    double sideways = ONE_OF(d, 0, 0, 7);
    rig_set_gravity(r, sideways, ONE_OF(d, 0, -9.81, -9.81, -500));
}

/* A spray, and one drop straight at each corner. */
static void shoot_from(rig *r, const polygon *shape, varve_vec2 origin, dice *d) {
    double speed = ONE_OF(d, 0.1, 4, 64, 1024, 1e6);
    rig_burst(r, origin, 40, (varve_vec2){0, 0}, speed);
    double scale = speed / shape->size / 4;
    for (size_t i = 0; i < shape->count; i++) {
        varve_vec2 way = {shape->corners[i].x - origin.x, shape->corners[i].y - origin.y};
        rig_burst(r, origin, 1, (varve_vec2){way.x * scale, way.y * scale}, 0);
    }
}

static double run_polygon(int seed, bool from_inside) {
    dice d = {varve_mix((uint64_t)seed, from_inside), 0};
    polygon shape = make_polygon(&d);
    rig r;
    rig_open(&r);
    set_anything(&r, &d);
    rig_add_surface(&r, shape.corners, shape.count + 1);
    rig_start(&r);
    varve_vec2 origin = {shape.centre.x, shape.centre.y + (from_inside ? 0 : 2 * shape.size)};
    shoot_from(&r, &shape, origin, &d);
    double hits = 0;
    for (int frame = 1; frame <= 60; frame++) {
        rig_step(&r, 1);
        hits += rig_counter(&r, "blood.hits");
        size_t count = rig_read(&r, "position");
        assert_int_equal(count, 40 + shape.count);
        for (size_t i = 0; i < count; i++) {
            if (is_inside(&shape, r.rows[i]) != from_inside) {
                fail_msg("seed %d: drop %zu crossed in frame %d", seed, i, frame);
            }
        }
    }
    rig_close(&r);
    return hits;
}

static void no_drop_leaves_a_closed_polygon(void **state) {
    (void)state;
    double hits = 0;
    for (int seed = 0; seed < test_rounds(100); seed++) {
        hits += run_polygon(seed, true);
    }
    assert_true(hits > 100000);
}

static void no_drop_enters_a_closed_polygon(void **state) {
    (void)state;
    double hits = 0;
    for (int seed = 0; seed < test_rounds(50); seed++) {
        hits += run_polygon(seed, false);
    }
    assert_true(hits > 1000);
}

/* Four plates a millimetre thick, turned together, round a ball. */
static void build_room(rig *r, varve_vec2 centre, double turn) {
    for (int side = 0; side < 4; side++) {
        double angle = turn + 90 * side;
        varve_shape plate = {
            .kind = VARVE_BOX,
            .size = {0.001, 2.002, 1},
            .position = {centre.x + varve_cos_degrees(angle), centre.y + varve_sin_degrees(angle),
                         0},
            .rotation = {0, 0, angle},
        };
        rig_add_solid(r, varve_convex_of(&plate));
    }
    varve_shape ball = {VARVE_SPHERE, .radius = 0.3, .position = {centre.x, centre.y - 0.5, 0.1}};
    rig_add_solid(r, varve_convex_of(&ball));
}

static void assert_in_room(const rig *r, varve_vec2 centre, double turn, varve_vec2 point) {
    varve_axes axes = varve_rotation(varve_v3(0, 0, turn));
    varve_vec3 local = varve_unrotate(&axes, varve_v3(point.x - centre.x, point.y - centre.y, 0));
    assert_true(fabs(local.x) < 0.9995 && fabs(local.y) < 0.9995);
    assert_false(varve_convex_contains(&r->solids[4], varve_v3(point.x, point.y, 0)));
}

static void no_drop_gets_into_or_through_thin_solids(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(16); seed++) {
        dice d = {varve_mix((uint64_t)seed, 2), 0};
        varve_vec2 centre = seed % 2 ? (varve_vec2){65000, 1024} : (varve_vec2){0, 0};
        double turn = ONE_OF(&d, 0, 10, 45);
        rig r;
        rig_open(&r);
        set_anything(&r, &d);
        build_room(&r, centre, turn);
        rig_start(&r);
        rig_burst(&r, centre, 40, (varve_vec2){0, 0}, ONE_OF(&d, 1, 10, 1000, 1e6));
        rig_burst(&r, centre, 1, (varve_vec2){64, 64}, 0);
        for (int frame = 1; frame <= 60; frame++) {
            rig_step(&r, 1);
            for (size_t i = rig_read(&r, "position"); i-- > 0;) {
                assert_in_room(&r, centre, turn, r.rows[i]);
            }
        }
        rig_close(&r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_drop_leaves_a_closed_polygon),
        cmocka_unit_test(no_drop_enters_a_closed_polygon),
        cmocka_unit_test(no_drop_gets_into_or_through_thin_solids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
