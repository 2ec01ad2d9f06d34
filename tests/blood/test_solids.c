/* Drops against the 3D world, a kilometre up and 65 km from the origin. */
#include "rig.h"

#define X 65000.0
#define Y 1024.0

static const varve_vec2 still = {0, 0};

static void open_on_floor(rig *r) {
    rig_open(r);
    rig_add_solid(r, rig_box(X - 50, Y - 1, X + 50, Y));
    rig_start(r);
}

static void flying_and_resting_drops_cast_no_rays(void **state) {
    (void)state;
    rig r;
    open_on_floor(&r);
    rig_burst(&r, (varve_vec2){X, Y + 5}, 500, still, 1);
    double rays = 0;
    for (int frame = 0; frame < 40; frame++) {
        rig_step(&r, 1);
        rays += rig_counter(&r, "blood.rays");
    }
    assert_near(rays, 0, 0);
    rig_step(&r, 260);
    assert_near(rig_metric(&r, "blood.resting"), 500, 0);
    assert_near(rig_metric(&r, "blood.max_y"), Y, 1e-4);
    assert_near(rig_counter(&r, "blood.rays"), 0, 0);
    rig_close(&r);
}

static void a_solid_that_appears_around_drops_holds_them_until_it_goes(void **state) {
    (void)state;
    rig r;
    open_on_floor(&r);
    rig_burst(&r, (varve_vec2){X, Y + 3}, 100, still, 0.5);
    rig_step(&r, 10);
    double height = rig_metric(&r, "blood.min_y");
    rig_add_solid(&r, rig_box(X - 1, Y + 2, X + 1, Y + 4));
    rig_step(&r, 30);
    assert_near(rig_metric(&r, "blood.min_y"), height, 0);
    assert_near(rig_metric(&r, "blood.resting"), 100, 0);
    rig_remove_last_solid(&r);
    rig_step(&r, 120);
    assert_near(rig_metric(&r, "blood.max_y"), Y, 1e-4);
    rig_close(&r);
}

/* The second is many times as wide as the cache of tiles. */
static void a_solid_that_appears_where_drops_flew_freely_stops_the_next(void **state) {
    (void)state;
    const double reaches[] = {0.01, 500};
    for (size_t i = 0; i < VARVE_COUNT(reaches); i++) {
        rig r;
        open_on_floor(&r);
        rig_burst(&r, (varve_vec2){X, Y + 3}, 1, still, 0);
        rig_step(&r, 90);
        rig_add_solid(&r, rig_box(X - reaches[i], Y + 1.999, X + reaches[i], Y + 2));
        rig_burst(&r, (varve_vec2){X, Y + 3}, 1, still, 0);
        rig_step(&r, 90);
        assert_near(rig_metric(&r, "blood.max_y"), Y + 2, 1e-4);
        rig_close(&r);
    }
}

static void a_change_nearby_leaves_a_supported_drop_exactly_where_it_was(void **state) {
    (void)state;
    rig r;
    open_on_floor(&r);
    rig_burst(&r, (varve_vec2){X, Y + 1}, 1, still, 0);
    rig_step(&r, 90);
    varve_vec2 before = rig_first(&r, "position");
    rig_add_solid(&r, rig_box(X + 0.01, Y, X + 1, Y + 1));
    rig_step(&r, 1);
    assert_near(rig_counter(&r, "blood.rays"), 1, 0);
    assert_near(rig_metric(&r, "blood.resting"), 1, 0);
    varve_vec2 after = rig_first(&r, "position");
    assert_memory_equal(&after, &before, sizeof after);
    rig_close(&r);
}

static void a_burst_just_inside_a_solid_starts_from_its_surface(void **state) {
    (void)state;
    rig r;
    open_on_floor(&r);
    rig_burst(&r, (varve_vec2){X, Y - 1e-4}, 1, (varve_vec2){0, 3}, 0);
    rig_burst(&r, (varve_vec2){X, Y - 0.5}, 1, (varve_vec2){0, 3}, 0);
    rig_step(&r, 15);
    assert_near(rig_metric(&r, "blood.max_y"), Y + 3 * 0.25 - 9.81 / 32, 2e-3);
    assert_near(rig_metric(&r, "blood.min_y"), Y - 0.5, 0);
    rig_close(&r);
}

static void drops_meet_only_what_crosses_their_plane(void **state) {
    (void)state;
    const double planes[] = {0, 0.6, 1.1};
    const double heights[] = {Y + 1, Y + 0.8, Y - 9.81 * 2 + 2};
    for (size_t i = 0; i < VARVE_COUNT(planes); i++) {
        rig r;
        rig_open(&r);
        rig_set(&r, "plane_z", planes[i]);
        varve_shape ball = {.kind = VARVE_SPHERE, .radius = 1, .position = {X, Y, 0}};
        rig_add_solid(&r, varve_convex_of(&ball));
        rig_start(&r);
        rig_burst(&r, (varve_vec2){X, Y + 2}, 1, still, 0);
        rig_step(&r, 120);
        assert_near(rig_metric(&r, "blood.min_y"), heights[i], 1e-4);
        rig_close(&r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flying_and_resting_drops_cast_no_rays),
        cmocka_unit_test(a_solid_that_appears_around_drops_holds_them_until_it_goes),
        cmocka_unit_test(a_solid_that_appears_where_drops_flew_freely_stops_the_next),
        cmocka_unit_test(a_change_nearby_leaves_a_supported_drop_exactly_where_it_was),
        cmocka_unit_test(a_burst_just_inside_a_solid_starts_from_its_surface),
        cmocka_unit_test(drops_meet_only_what_crosses_their_plane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
