/* The pool's books, its memory and its mesh, and the emitters that fill it. */
#include "rig.h"

static const varve_vec2 still = {0, 0};

enum { FRAMES = 80 };

/* The model is a count of the drops born in each frame. */
static void the_books_match_a_plain_model(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(12); seed++) {
        int capacity = 1 + (int)(varve_random(seed, 0) % 4000);
        int life = 1 + (int)(varve_random(seed, 1) % 30);
        int each_frame = (int)(varve_random(seed, 2) % 50);
        rig r;
        rig_open(&r);
        rig_set(&r, "capacity", capacity);
        rig_set(&r, "lifetime", life / 60.0);
        rig_set(&r, "stride", (double)(1 + seed % 3));
        rig_add_emitter(&r, still, 60 * each_frame, 3);
        rig_add_line(&r, -1, -0.1, 1, -0.1);
        rig_start(&r);
        int born[FRAMES + 1] = {0};
        int emitted = 0, alive = 0, expired = 0, dropped = 0;
        for (int frame = 1; frame <= FRAMES; frame++) {
            int burst = (int)(varve_random(seed, 9 + (uint64_t)frame) % 3000) * (frame % 7 == 0);
            rig_burst(&r, still, burst, still, 5);
            rig_step(&r, 1);
            int from_burst = burst < capacity - alive ? burst : capacity - alive;
            int dying = frame > life ? born[frame - life] : 0;
            int room = capacity - alive - from_burst + dying;
            born[frame] = from_burst + (each_frame < room ? each_frame : room);
            emitted += burst + each_frame;
            dropped += burst + each_frame - born[frame];
            expired += dying;
            alive += born[frame] - dying;
            assert_near(rig_metric(&r, "blood.emitted"), emitted, 0);
            assert_near(rig_metric(&r, "blood.expired"), expired, 0);
            assert_near(rig_metric(&r, "blood.dropped"), dropped, 0);
            assert_near(rig_metric(&r, "blood.alive"), alive, 0);
            assert_int_equal(rig_read(&r, "position"), alive);
        }
        rig_close(&r);
    }
}

static void run_counted(varve_kernel kernel) {
    test_allocator counting;
    test_allocator_init(&counting);
    rig r;
    rig_open(&r);
    r.options.allocator = &counting.allocator;
    r.options.kernel = kernel;
    r.options.threads = 2;
    rig_set(&r, "capacity", 9000);
    rig_set(&r, "max_cells", 50);
    rig_set(&r, "lifetime", 0.25);
    rig_add_surface(&r, (varve_vec2[]){{-3, 9}, {-3, 0}, {3, 0}}, 3);
    rig_add_solid(&r, rig_box(2, -1, 3, 9));
    rig_add_emitter(&r, (varve_vec2){0, 0.5}, 50000, 30);
    rig_start(&r);
    size_t at_start = counting.allocations;
    assert_true(at_start > 0);
    for (int frame = 0; frame < 24; frame++) {
        assert_ok(varve_world_step(r.world, &test_error));
    }
    assert_int_equal(counting.allocations, at_start);
    assert_true(rig_metric(&r, "blood.dropped") > 0 && rig_metric(&r, "blood.expired") > 0);
    assert_true(rig_counter(&r, "blood.rays") > 0 && rig_counter(&r, "blood.lost_hits") > 0);
    assert_true(rig_splats(&r)->count > 0);
    rig_close(&r);
}

static void nothing_is_allocated_while_stepping(void **state) {
    (void)state;
    run_counted(VARVE_KERNEL_REFERENCE);
    run_counted(VARVE_KERNEL_AUTO);
}

static void emitters_keep_their_rate_and_stop_after_their_duration(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_add_emitter(&r, still, 1, 0);
    varve_set_number(rig_add_emitter(&r, still, 70, 0), "duration", 0.5);
    rig_start(&r);
    rig_step(&r, 59);
    assert_near(rig_metric(&r, "blood.alive"), 35, 0);
    rig_step(&r, 1);
    assert_near(rig_metric(&r, "blood.alive"), 36, 0);
    rig_close(&r);
}

static void a_spent_emitter_costs_nothing_until_it_is_given_more_time(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 99, 'blood': {'emitters': [{'id': 'cut', 'rate': 60, "
                       "'duration': 0.1}, {'id': 'tap', 'rate': 0}]}}");
    test_run_to(run, 20);
    assert_near(test_counter(run, "blood.emitters"), 1, 0);
    assert_near(test_metric(run, "blood.emitted"), 6, 0);
    test_command(run, "blood.emitter", "{'id': 'cut', 'duration': 0.2}");
    test_command(run, "blood.emitter", "{'id': 'cut', 'duration': 0.3}");
    test_run_to(run, 21);
    assert_near(test_metric(run, "blood.emitted"), 7, 0);
    test_run_to(run, 60);
    assert_near(test_metric(run, "blood.emitted"), 18, 0);
    test_end(run);
}

static void spread_is_even_over_a_disc(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_set_gravity(&r, 0, 0);
    rig_start(&r);
    rig_burst(&r, still, 4000, (varve_vec2){10, 0}, 2);
    rig_step(&r, 1);
    double inner = 0, upper = 0;
    for (size_t i = rig_read(&r, "velocity"); i-- > 0;) {
        double radius = varve_length(varve_v3(r.rows[i].x - 10, r.rows[i].y, 0));
        assert_true(radius <= 2 + 1e-12);
        inner += radius < 1;
        upper += r.rows[i].y > 0;
    }
    assert_near(inner / 4000, 0.25, 0.03);
    assert_near(upper / 4000, 0.5, 0.03);
    rig_close(&r);
}

static void each_drop_has_an_anticlockwise_quad(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rig_set_gravity(&r, 0, 0);
    rig_set(&r, "particle_size", 0.5);
    rig_set(&r, "plane_z", 3);
    rig_start(&r);
    rig_burst(&r, (varve_vec2){1, 2}, 1, still, 0);
    rig_burst(&r, (varve_vec2){65000, 1024}, 1, still, 0);
    rig_step(&r, 1);
    const varve_vec2 corners[] = {
        {64999.75, 1023.75}, {65000.25, 1023.75}, {65000.25, 1024.25}, {64999.75, 1024.25}};
    assert_int_equal(rig_read(&r, "quads"), 8);
    assert_memory_equal(r.rows + 4, corners, sizeof corners);
    varve_view quads = rig_view(&r, "quads");
    assert_near(varve_view_place(&quads, varve_v3(0, 0, 0)).z, 3, 0);
    rig_close(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_books_match_a_plain_model),
        cmocka_unit_test(nothing_is_allocated_while_stepping),
        cmocka_unit_test(emitters_keep_their_rate_and_stop_after_their_duration),
        cmocka_unit_test(a_spent_emitter_costs_nothing_until_it_is_given_more_time),
        cmocka_unit_test(spread_is_even_over_a_disc),
        cmocka_unit_test(each_drop_has_an_anticlockwise_quad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
