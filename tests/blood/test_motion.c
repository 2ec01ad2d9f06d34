/* How drops fly, rebound, cling, slide and pool, against mechanics and the documented formulas. */
#include "rig.h"

#include "blood/blood.h"

#define G 9.81

static const varve_vec2 still = {0, 0};

static void free_flight_follows_the_parabola_at_any_stride(void **state) {
    (void)state;
    for (int stride = 1; stride <= 6; stride++) {
        rig r;
        rig_open(&r);
        rig_set(&r, "stride", stride);
        rig_start(&r);
        rig_step(&r, 7);
        rig_burst(&r, (varve_vec2){1, 2}, 1, (varve_vec2){3, 4}, 0);
        rig_step(&r, 53);
        double t = 53.0 / 60;
        assert_near(rig_first(&r, "position").x, 1 + 3 * t, 1e-12);
        assert_near(rig_first(&r, "position").y, 2 + 4 * t - G * t * t / 2, 1e-12);
        assert_near(rig_first(&r, "velocity").y, 4 - G * t, 1e-12);
        rig_close(&r);
    }
}

static void a_stride_moves_an_even_share_of_the_drops_in_each_frame(void **state) {
    (void)state;
    static double last[1024];
    static int moves[1024];
    rig r;
    rig_open(&r);
    rig_set(&r, "stride", 4);
    rig_start(&r);
    rig_burst(&r, still, 1024, (varve_vec2){1, 0}, 0);
    for (int frame = 1; frame <= 8; frame++) {
        rig_step(&r, 1);
        int moved = 0;
        for (size_t i = rig_read(&r, "position"); i-- > 0;) {
            moved += r.rows[i].x != last[i];
            moves[i] += r.rows[i].x != last[i];
            last[i] = r.rows[i].x;
        }
        assert_int_equal(moved, 256);
    }
    for (size_t i = 0; i < 1024; i++) {
        assert_int_equal(moves[i], 2);
    }
    rig_close(&r);
}

/* In a box, with no gravity. */
static varve_vec2 velocity_after_hit(varve_vec2 velocity, double bounce, double stickiness,
                                     double damping) {
    rig r;
    rig_open(&r);
    rig_set_gravity(&r, 0, 0);
    rig_set_material(&r, bounce, stickiness, damping);
    rig_add_surface(&r, (varve_vec2[]){{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}}, 5);
    rig_start(&r);
    rig_burst(&r, still, 1, velocity, 0);
    rig_step(&r, 1);
    varve_vec2 after = rig_first(&r, "velocity");
    rig_close(&r);
    return after;
}

static void without_stickiness_bounce_is_the_restitution(void **state) {
    (void)state;
    varve_vec2 off_floor = velocity_after_hit((varve_vec2){5, -80}, 0.7, 0, 0);
    varve_vec2 off_wall = velocity_after_hit((varve_vec2){80, 5}, 0.7, 0, 0.2);
    assert_near(off_floor.x, 5, 1e-12);
    assert_near(off_floor.y, 56, 1e-12);
    assert_near(off_wall.x, -56, 1e-12);
    assert_near(off_wall.y, 4, 1e-12);
    assert_near(velocity_after_hit((varve_vec2){0, 80}, 0.7, 0, 0).y, -56, 1e-12);
}

static void stickiness_takes_more_from_walls_and_ceilings_than_from_floors(void **state) {
    (void)state;
    assert_near(velocity_after_hit((varve_vec2){0, -80}, 1, 0.5, 0).y, 40, 1e-12);
    assert_near(velocity_after_hit((varve_vec2){80, 0}, 1, 0.5, 0).x, -30, 1e-12);
    assert_near(velocity_after_hit((varve_vec2){0, 80}, 1, 0.5, 0).y, -20, 1e-12);
}

static void an_elastic_drop_comes_back_to_its_height(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_set_material(&r, 1, 0, 0);
    rig_add_line(&r, -1, 0, 1, 0);
    rig_start(&r);
    rig_burst(&r, (varve_vec2){0, 2}, 1, still, 0);
    rig_step(&r, 500);
    double speed = rig_first(&r, "velocity").y;
    assert_near(rig_first(&r, "position").y + speed * speed / (2 * G), 2, 0.003);
    rig_close(&r);
}

static void a_drop_stops_at_its_sixteenth_hit(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_set_gravity(&r, 0, 0);
    rig_set_material(&r, 1, 0, 0);
    rig_add_line(&r, 1, -1, 1, 99);
    rig_add_line(&r, -1, -1, -1, 99);
    rig_start(&r);
    rig_burst(&r, still, 1, (varve_vec2){6000, 6000}, 0);
    rig_step(&r, 2);
    assert_near(rig_first(&r, "position").x, -1, 1e-4);
    assert_near(rig_first(&r, "position").y, 31, 1e-3);
    rig_close(&r);
}

static void at_full_stickiness_a_crowd_clings_to_walls_and_ceilings(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_set(&r, "stickiness", 1);
    rig_add_surface(&r, (varve_vec2[]){{1, -9}, {1, 1}, {-9, 1}}, 3);
    rig_start(&r);
    rig_burst(&r, still, 500, (varve_vec2){30, 0}, 0);
    rig_burst(&r, still, 500, (varve_vec2){0, 30}, 0);
    rig_step(&r, 120);
    assert_near(rig_metric(&r, "blood.resting"), 1000, 0);
    assert_near(rig_metric(&r, "blood.min_y"), -G / 2 / 900, 1e-3);
    assert_near(rig_metric(&r, "blood.min_x"), 0, 1e-9);
    assert_near(rig_metric(&r, "blood.max_y"), 1, 1e-4);
    rig_close(&r);
}

static void at_half_stickiness_drops_trickle_down_walls_and_drip_from_ceilings(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_add_surface(&r, (varve_vec2[]){{1, -9}, {1, 1}, {-9, 1}}, 3);
    rig_start(&r);
    rig_burst(&r, still, 1, (varve_vec2){5, 0}, 0);
    rig_burst(&r, still, 1, (varve_vec2){0, 6}, 0);
    rig_step(&r, 120);
    rig_read(&r, "position");
    assert_near(r.rows[0].x, 1, 1e-4);
    assert_true(r.rows[0].y < -0.3 && r.rows[0].y > -1);
    assert_true(r.rows[1].y < -10);
    rig_close(&r);
}

static void a_drop_slides_down_a_smooth_slope_as_on_an_inclined_plane(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_set_material(&r, 0, 0, 0);
    /* The seams must not show. */
    rig_add_surface(&r, (varve_vec2[]){{-4, 3}, {0.4, -0.3}, {1, -0.75}, {40, -30}}, 4);
    rig_start(&r);
    rig_burst(&r, (varve_vec2){0, 1e-4}, 1, still, 0);
    rig_step(&r, 120);
    double distance = G * 0.6 * 2 * 2 / 2;
    assert_near(rig_first(&r, "position").x, 0.8 * distance, 1e-3);
    assert_near(rig_first(&r, "position").y, -0.6 * distance, 1e-3);
    rig_close(&r);
}

static void a_slide_is_as_long_at_any_tick_rate(void **state) {
    (void)state;
    for (int tick_rate = 30; tick_rate <= 1920; tick_rate *= 4) {
        rig r;
        rig_open(&r);
        varve_set_number(r.description, "tick_rate", tick_rate);
        rig_set_material(&r, 0, 0, 0.1);
        rig_set(&r, "spill", 0);
        rig_add_line(&r, -1, 0, 9, 0);
        rig_start(&r);
        rig_burst(&r, still, 1, (varve_vec2){6, 0}, 0);
        rig_step(&r, 2 * tick_rate);
        /* The sum of 6 m/s * 0.9^n over sixtieths of a second is 0.9 m. */
        assert_near(rig_first(&r, "position").x, 0.9, 0.1);
        assert_near(rig_metric(&r, "blood.resting"), 1, 0);
        rig_close(&r);
    }
}

static void drops_come_to_rest_in_valleys_of_any_angle(void **state) {
    (void)state;
    const double widths[] = {0.05, 0.5, 1, 3};
    for (size_t i = 0; i < VARVE_COUNT(widths); i++) {
        rig r;
        rig_open(&r);
        rig_set(&r, "lifetime", 100);
        rig_add_surface(&r, (varve_vec2[]){{-3 * widths[i], 3}, {0, 0}, {3 * widths[i], 3}}, 3);
        rig_start(&r);
        rig_burst(&r, (varve_vec2){0, 0.5}, 200, still, 1);
        rig_step(&r, 600);
        assert_near(rig_metric(&r, "blood.resting"), 200, 0);
        assert_near(rig_metric(&r, "blood.max_y"), 0, 0.01);
        rig_close(&r);
    }
}

static double width_of_puddle(int count, double spill) {
    rig r;
    rig_open(&r);
    rig_set(&r, "bounce", 0);
    rig_set(&r, "spill", spill);
    rig_add_line(&r, -9, 0, 9, 0);
    rig_start(&r);
    rig_burst(&r, (varve_vec2){0.05, 1}, count, still, 0);
    rig_step(&r, 300);
    assert_near(rig_metric(&r, "blood.resting"), count, 0);
    double width = rig_metric(&r, "blood.max_x") - rig_metric(&r, "blood.min_x");
    rig_close(&r);
    return width;
}

static void more_blood_makes_a_wider_puddle_that_then_rests(void **state) {
    (void)state;
    assert_near(width_of_puddle(1, 1), 0, 0);
    assert_near(width_of_puddle(2000, 0), 0, 0);
    double small = width_of_puddle(50, 1);
    assert_true(small > 0.01);
    assert_true(width_of_puddle(2000, 1) > 3 * small);
}

static void splats_are_summed_for_each_cell_and_the_counts_decay(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_set_gravity(&r, 0, 0);
    rig_set(&r, "bounce", 0);
    rig_set(&r, "spill", 0);
    rig_set(&r, "plane_z", 7);
    rig_add_line(&r, -9, 0, 9, 0);
    rig_start(&r);
    rig_burst(&r, (varve_vec2){0.31, 0.1}, 30, (varve_vec2){0, -10}, 0);
    rig_burst(&r, (varve_vec2){0.39, 0.1}, 10, (varve_vec2){0, -20}, 0);
    rig_burst(&r, (varve_vec2){-0.25, 0.1}, 1, (varve_vec2){0, -10}, 0);
    rig_step(&r, 1);
    assert_int_equal(rig_splats(&r)->count, 2);
    const varve_blood_splat *splats = rig_splats(&r)->rows;
    assert_int_equal(splats[0].count, 1);
    assert_near(splats[0].point.x, -0.25, 1e-5);
    assert_int_equal(splats[1].count, 40);
    assert_near(splats[1].point.x, 0.33, 1e-5);
    assert_near(splats[1].point.z, 7, 0);
    assert_near(splats[1].speed, 20, 0);

    rig_step(&r, 60);
    assert_int_equal(rig_splats(&r)->count, 0);
    double cells[2][3];
    varve_view spill = rig_view(&r, "spill");
    assert_int_equal(varve_view_elements(&spill), 6);
    assert_true(varve_view_read(&spill, NULL, NULL, cells));
    assert_near(cells[1][0], 0.35, 1e-12);
    assert_near(cells[1][1], 0.05, 1e-12);
    assert_near(cells[1][2], 20, 1e-9);
    rig_step(&r, 480);
    assert_near(rig_metric(&r, "blood.cells"), 0, 0);
    rig_close(&r);
}

static void drops_fall_when_their_surface_is_removed(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    varve_set_text(rig_add_line(&r, -1, 1, 1, 1), "id", "shelf");
    rig_add_line(&r, 9, 0, -9, 0);
    rig_start(&r);
    rig_burst(&r, (varve_vec2){0, 1}, 3, still, 0); /* exactly on it */
    rig_step(&r, 60);
    assert_near(rig_metric(&r, "blood.resting"), 3, 0);
    assert_near(rig_metric(&r, "blood.min_y"), 1, 1e-4);
    rig_remove(&r, "shelf");
    rig_step(&r, 60);
    assert_near(rig_metric(&r, "blood.max_y"), 0, 1e-4);
    rig_close(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_flight_follows_the_parabola_at_any_stride),
        cmocka_unit_test(a_stride_moves_an_even_share_of_the_drops_in_each_frame),
        cmocka_unit_test(without_stickiness_bounce_is_the_restitution),
        cmocka_unit_test(stickiness_takes_more_from_walls_and_ceilings_than_from_floors),
        cmocka_unit_test(an_elastic_drop_comes_back_to_its_height),
        cmocka_unit_test(a_drop_stops_at_its_sixteenth_hit),
        cmocka_unit_test(at_full_stickiness_a_crowd_clings_to_walls_and_ceilings),
        cmocka_unit_test(at_half_stickiness_drops_trickle_down_walls_and_drip_from_ceilings),
        cmocka_unit_test(a_drop_slides_down_a_smooth_slope_as_on_an_inclined_plane),
        cmocka_unit_test(a_slide_is_as_long_at_any_tick_rate),
        cmocka_unit_test(drops_come_to_rest_in_valleys_of_any_angle),
        cmocka_unit_test(more_blood_makes_a_wider_puddle_that_then_rests),
        cmocka_unit_test(splats_are_summed_for_each_cell_and_the_counts_decay),
        cmocka_unit_test(drops_fall_when_their_surface_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
