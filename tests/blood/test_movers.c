/* Drops on bodies and actors. */
#include "support.h"

#define STICKY "'blood': {'hits_movers': true, 'stickiness': 1, 'bounce': 0, 'spill': 0"
#define FLOOR "'solids': [{'id': 'floor', 'size': [400, 1, 400], 'position': [0, -0.5, 0]}]"

static void drops_ride_on_an_actor_until_it_is_teleported(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 400, 'physics': {" FLOOR ", 'actors': [{'id': 'hero', "
                       "'position': [0, 0.9, 0]}]}, " STICKY "}}");
    test_command(run, "blood.burst", "{'position': [0, 2.2], 'count': 30, 'spread': 0.2}");
    test_run_to(run, 60);
    double left = test_metric(run, "blood.min_x"), low = test_metric(run, "blood.min_y");
    assert_true(low > 1.6);
    test_command(run, "physics.walk", "{'id': 'hero', 'velocity': [2, 0, 0]}");
    test_run_to(run, 180);
    assert_near(test_metric(run, "hero.x"), 4, 0.1);
    assert_near(test_metric(run, "blood.min_x") - test_metric(run, "hero.x"), left, 1e-3);
    assert_near(test_metric(run, "blood.min_y"), low, 1e-3);
    test_command(run, "physics.teleport", "{'id': 'hero', 'position': [30, 0.9, 0]}");
    test_run_to(run, 300);
    assert_near(test_metric(run, "blood.max_y"), 0, 1e-3);
    assert_true(test_metric(run, "blood.max_x") < 7);
    test_end(run);
}

/* It moves 1 m a frame and is 0.2 m thick. */
static varve_run *ram(const char *more) {
    return test_run(
        NULL,
        "{'frames': 400, 'gravity': [0, 0, 0], 'physics': {'bodies': [{'id': 'ram', "
        "'size': [0.2, 2, 2], 'position': [-5.5, 0, 0], 'velocity': [60, 0, 0]}]}, " STICKY "%s}, "
        "'script': [{'frame': 0, 'do': 'blood.burst', 'position': [0, 0], 'count': 5}]}",
        more);
}

static void a_fast_body_gathers_the_drops_in_its_way(void **state) {
    (void)state;
    varve_run *run = ram("");
    test_run_to(run, 20);
    assert_near(test_metric(run, "blood.min_x"), test_metric(run, "ram.x") + 0.1, 1e-3);
    test_command(run, "physics.remove", "{'id': 'ram'}");
    double before = test_metric(run, "blood.min_x");
    test_run_to(run, 30);
    assert_near(test_metric(run, "blood.min_x") - before, 10, 0.1);
    test_end(run);
}

static void a_body_carries_no_drop_through_a_surface(void **state) {
    (void)state;
    varve_run *run = ram(", 'surfaces': [{'points': [[3, -5], [3, 5]]}]");
    test_run_to(run, 20);
    assert_true(test_metric(run, "ram.x") > 10);
    assert_near(test_metric(run, "blood.max_x"), 3, 1e-3);
    assert_true(test_metric(run, "blood.max_x") < 3);
    test_end(run);
}

static void a_wound_inside_an_actor_bleeds_out_of_it(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 400, 'physics': {" FLOOR ", 'actors': [{'id': 'hero', "
                       "'position': [0, 0.9, 0]}]}, " STICKY ", 'emitters': [{'follow': 'hero', "
                       "'velocity': [4, 0], 'duration': 0.2}]}}");
    test_run_to(run, 120);
    assert_true(test_metric(run, "blood.min_x") > 1);
    test_end(run);
}

static varve_run *tumble(varve_kernel kernel, uint32_t threads, int seed) {
    return test_run(
        TEST_OPTIONS(kernel, threads),
        "{'frames': 100, 'seed': %d, 'physics': {'solver': 'rigid', " FLOOR ", 'bodies': ["
        "{'id': 'a', 'size': [1, 1, 1], 'position': [-1, 2, 0.2], 'velocity': [2, 0, 0], "
        "'angular_velocity': [40, 90, %d]}, "
        "{'id': 'b', 'shape': 'sphere', 'radius': 0.5, 'position': [1, 0.5, -1], 'velocity': [0, "
        "0, 2]}], "
        "'actors': [{'id': 'c', 'position': [3, 0.9, 0], 'velocity': [-1, 0, 0]}]}, "
        "'blood': {'hits_movers': true, 'stickiness': 0.8, 'lifetime': 1.2, 'stride': %d, "
        "'emitters': [{'position': [0.5, 3], 'rate': 1200, 'spread': 3}]}}",
        seed, 100 * seed, 1 + seed % 2);
}

static void kernels_and_restores_agree_among_tumbling_bodies(void **state) {
    (void)state;
    /* With the first seed, a drop is scraped off a body far from anything solid. */
    for (int seed = 15; seed < 15 + test_rounds(2); seed++) {
        varve_run *plain = tumble(VARVE_KERNEL_REFERENCE, 1, seed),
                  *tuned = tumble(VARVE_KERNEL_AUTO, 2, seed);
        varve_memory *memory = varve_memory_create(NULL);
        for (int32_t frame = 10; frame <= 100; frame += 10) {
            test_run_to(plain, frame);
            test_run_to(tuned, frame);
            assert_int_equal(test_hash(tuned), test_hash(plain));
            assert_true(test_metric(tuned, "blood.min_y") >= 0);
            varve_world *world = varve_run_world(plain);
            void *bytes;
            size_t size;
            assert_ok(varve_world_snapshot(world, memory, &bytes, &size, &test_error));
            assert_ok(varve_world_step(world, &test_error));
            assert_ok(varve_world_restore(world, bytes, size, &test_error));
        }
        varve_memory_destroy(memory);
        test_end(plain);
        test_end(tuned);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drops_ride_on_an_actor_until_it_is_teleported),
        cmocka_unit_test(a_fast_body_gathers_the_drops_in_its_way),
        cmocka_unit_test(a_body_carries_no_drop_through_a_surface),
        cmocka_unit_test(a_wound_inside_an_actor_bleeds_out_of_it),
        cmocka_unit_test(kernels_and_restores_agree_among_tumbling_bodies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
