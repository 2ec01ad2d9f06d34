/* Many chunks, lights and queries: removing them, and what finding them costs. */
#include "support.h"

#include <stdio.h>

static const char *const scene =
    "{'frames': 400, 'physics': {'bodies': [{'id': 'crate', 'size': [0.3, 0.3, 0.3], "
    "'position': [0, 0.65, 0]}]}, 'sediment': {"
    "'chunks': [{'id': 'floor', 'size': [1, 1, 1]}, "
    "{'id': 'lit', 'size': [1, 1, 1], 'position': [5, 0, 0]}], "
    "'webs': [{'id': 'web', 'size': [1, 1], 'position': [0, 0, 5]}], "
    "'lights': [{'id': 'lamp', 'position': [5, 2, 0], 'range': 3, 'rate': 0.1}, "
    "{'id': 'torch', 'position': [50, 0, 0]}], "
    "'queries': [{'id': 'spare', 'size': [1, 1, 1]}, {'id': 'all', 'size': [20, 20, 20]}]}}";

static void step_checked(varve_run *run, int32_t frames) {
    varve_world *world = varve_run_world(run);
    test_run_to(run, varve_world_context(world)->frame + frames);
    assert_ok(varve_world_check(world, &test_error));
}

static void a_removed_chunk_drops_its_load_and_leaves_the_counts(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "%s", scene);
    step_checked(run, 120);
    assert_near(test_metric(run, "crate.y"), 0.65, 0.01);
    assert_near(test_metric(run, "all.filled"), 2100, 0);
    test_command(run, "sediment.remove", "{'id': 'floor'}");
    test_command(run, "sediment.remove", "{'id': 'spare'}");
    step_checked(run, 60);
    assert_true(test_metric(run, "crate.y") < -3);
    assert_near(test_metric(run, "all.filled"), 1100, 0);
    assert_near(test_metric(run, "floor.filled"), 0, 0);
    assert_near(test_metric(run, "spare.filled"), 0, 0);

    /* These took the places of the two that went. */
    test_command(run, "sediment.edit_web", "{'id': 'web', 'size': [2, 1]}");
    test_command(run, "sediment.query", "{'id': 'all', 'size': [4, 20, 20]}");
    step_checked(run, 1);
    assert_near(test_metric(run, "all.filled"), 200, 0);
    test_command(run, "sediment.edit_web", "{'id': 'web', 'position': [100, 0, 0]}");
    step_checked(run, 1);
    assert_near(test_metric(run, "all.filled"), 0, 0);
    test_end(run);
}

static void a_removed_light_melts_no_more(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "%s", scene);
    step_checked(run, 10);
    double melted = test_metric(run, "lit.melted");
    assert_true(melted > 0);
    test_command(run, "sediment.remove", "{'id': 'lamp'}");
    step_checked(run, 10);
    assert_near(test_metric(run, "lit.melted"), melted, 0);
    test_command(run, "sediment.light",
                 "{'id': 'torch', 'position': [5, 2, 0], 'range': 3, 'rate': 0.1}");
    step_checked(run, 10);
    assert_near(test_metric(run, "lit.melted"), 2 * melted, 1e-12);
    test_end(run);
}

static void adding_and_removing_leaves_no_memory_behind(void **state) {
    (void)state;
    test_allocator counting;
    test_allocator_init(&counting);
    varve_options options = {
        .size = sizeof options, .threads = 1, .allocator = &counting.allocator};
    varve_run *run = test_run(&options, "{'frames': 100, 'sediment': {}, 'blood': {}}");
    static const char *const ids[] = {"a", "b", "c", "d", "e", "f"};
    size_t settled = 0;
    for (int round = 0; round < 20; round++) {
        test_command(run, "sediment.add", "{'id': 'a', 'size': [1, 1, 1], 'regrow_rate': 1}");
        test_command(run, "sediment.add_web", "{'id': 'b', 'size': [1, 1], 'position': [0, 1, 0]}");
        test_command(run, "sediment.add_light",
                     "{'id': 'c', 'path': [{'at': 0, 'position': [2, 3, 0]}]}");
        test_command(run, "sediment.add_query", "{'id': 'd', 'size': [1, 1, 1]}");
        test_command(run, "blood.add", "{'id': 'e', 'rate': 0}");
        test_command(run, "blood.add_surface", "{'id': 'f', 'points': [[0, 0], [1, 0]]}");
        step_checked(run, 2);
        assert_near(test_metric(run, "d.filled"), 1000, 0);
        for (size_t i = 0; i < VARVE_COUNT(ids); i++) {
            test_command(run, i < 4 ? "sediment.remove" : "blood.remove",
                         "{'id': '%s', 'forget': true}", ids[i]);
        }
        step_checked(run, 2);
        settled = round == 4 ? counting.live_bytes : settled;
    }
    assert_int_equal(counting.live_bytes, settled);
    test_end(run);
}

static void place(varve_value *description, const char *list, int i, int side, double y) {
    char id[32];
    snprintf(id, sizeof id, "%c%d", list[9], i);
    varve_value *entity = varve_set_kind(description, list, VARVE_OBJECT);
    varve_set_text(entity, "id", id);
    int row = i / side;
    varve_set_vector(entity, "position", 2 * (i % side), y, 2 * row);
    if (list[9] == 'l') {
        varve_set_number(entity, "range", 2);
        varve_set_number(entity, "rate", 60);
    } else {
        varve_set_vector(entity, "size", 0.4, 0.4, 0.4);
    }
}

static double box_tests_of_a_field(int side) {
    varve_value *description = varve_value_create(NULL);
    varve_set_number(description, "frames", 2);
    for (int i = 0; i < side * side; i++) {
        place(description, "sediment.chunks[]", i, side, 0);
        place(description, "sediment.lights[]", i, side, 1);
        place(description, "sediment.queries[]", i, side, 0);
        place(description, "physics.bodies[]", i, side, 0.41);
    }
    varve_run *run = test_run_value(TEST_OPTIONS(VARVE_KERNEL_AUTO, 1), description);
    step_checked(run, 2);
    double tests = test_counter(run, "sediment.box_tests");
    test_end(run);
    varve_value_destroy(description);
    return tests;
}

/* n log n: 9 times as many, in a tree that is half as deep again. */
static void nine_times_the_entities_cost_under_fifteen_times_the_tests(void **state) {
    (void)state;
    double few = box_tests_of_a_field(10), many = box_tests_of_a_field(30);
    assert_true(few > 100 && many < 15 * few);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_removed_chunk_drops_its_load_and_leaves_the_counts),
        cmocka_unit_test(a_removed_light_melts_no_more),
        cmocka_unit_test(adding_and_removing_leaves_no_memory_behind),
        cmocka_unit_test(nine_times_the_entities_cost_under_fifteen_times_the_tests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
