/* Fields scatter onto the ground, the indices miss no trigger, and static plants cost next to
 * nothing. */
#include "support.h"

enum { PLANTS = 400 };

typedef struct roots {
    varve_vec3 items[PLANTS];
    size_t count;
} roots;

static roots roots_of(const varve_run *run, const char *owner) {
    varve_view view = test_view(run, owner, "plants");
    float ends[PLANTS][2][3];
    roots all = {.count = view.shape[0]};
    assert_true(all.count <= PLANTS && varve_view_read(&view, NULL, NULL, ends));
    for (size_t i = 0; i < all.count; i++) {
        all.items[i] =
            varve_view_place(&view, varve_v3(ends[i][0][0], ends[i][0][1], ends[i][0][2]));
    }
    return all;
}

static void plants_land_on_the_highest_solid_below_their_ceiling(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 1, 'physics': {'solids': ["
                       "{'id': 'floor', 'size': [10, 1, 20], 'position': [-5, -2.5, 0]},"
                       "{'id': 'roof', 'size': [10, 1, 10], 'position': [-5, 4.5, 5]}]},"
                       "'vegetation': {'fields': ["
                       "{'id': 'outdoors', 'size': [20, 10], 'count': 400, 'position': [0, 1, 0]},"
                       "{'id': 'indoors', 'size': [20, 10], 'count': 400, 'ceiling': 3}]}}");
    roots outdoors = roots_of(run, "outdoors"), indoors = roots_of(run, "indoors");
    size_t on_roof = 0;
    for (size_t i = 0; i < PLANTS; i++) {
        varve_vec3 root = outdoors.items[i];
        assert_true(fabs(root.x) <= 10 && fabs(root.z) <= 5);
        assert_near(root.y, root.x > 0 ? 1 : root.z > 0 ? 5 : -2, 0);
        assert_near(indoors.items[i].y, indoors.items[i].x > 0 ? 0 : -2, 0);
        on_roof += root.y == 5;
    }
    assert_near((double)on_roof, PLANTS / 4.0, 35);
    test_end(run);
}

static void plants_stand_on_the_terrain(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{'frames': 1, 'terrain': {}, 'vegetation': {'plants': [{'id': 'fern', "
              "'position': [40, 0, 3], 'on_ground': true}], 'fields': [{'id': 'f', 'size': "
              "[60, 60], 'count': 100}]}}");
    varve_context *context = varve_world_context(varve_run_world(run));
    roots all = roots_of(run, "f");
    all.items[all.count++] = roots_of(run, "vegetation").items[0];
    for (size_t i = 0; i < all.count; i++) {
        varve_ray down = {varve_add(all.items[i], varve_v3(0, 0.5, 0)), {0, -1, 0}};
        varve_hit hit;
        varve_cast(context, VARVE_BLOCKS_MOTION, &down, &hit, 1);
        assert_near(hit.t, 0.5, 1e-6);
    }
    test_end(run);
}

/* How many of the cubes of an edge, centred on the roots, the default actor touches. */
static double count_triggers(const roots *all, double edge, varve_vec3 centre) {
    double count = 0;
    for (size_t i = 0; i < all->count; i++) {
        varve_vec3 apart = varve_sub(all->items[i], centre);
        varve_vec3 gaps = {fabs(apart.x) - edge / 2, fabs(apart.y) - edge / 2 - 0.6,
                           fabs(apart.z) - edge / 2};
        count += varve_length(varve_highest(gaps, varve_v3(0, 0, 0))) <= 0.3;
    }
    return count;
}

static void exactly_the_triggers_that_an_actor_touches_wake(void **state) {
    (void)state;
    double woken = 0;
    for (int round = 0; round < test_rounds(20); round++) {
        uint64_t stream = (uint64_t)round;
        double edge = varve_exp(varve_random_between(stream, 0, -2, 3));
        varve_vec3 centre = {varve_random_between(stream, 1, -6, 6), 0.9,
                             varve_random_between(stream, 2, -3, 3)};
        varve_run *run = test_run(
            NULL,
            "{'frames': 1, 'seed': %d, 'gravity': [0, 0, 0], 'physics': {'actors': [{'id': 'hero', "
            "'position': [%.17g, 0.9, %.17g]}]}, 'vegetation': {'fields': [{'id': 'f', 'size': "
            "[12, "
            "5], 'count': 400, 'stems': 1, 'trigger': [%.17g, %.17g, %.17g]}]}}",
            round, centre.x, centre.z, edge, edge, edge);
        roots all = roots_of(run, "f");
        double expected = count_triggers(&all, edge, centre);
        assert_near(test_metric(run, "f.dynamic"), expected, 0);

        /* The same plants again, each with a name. */
        test_command(run, "vegetation.remove", "{'id': 'f'}");
        for (size_t i = 0; i < all.count; i++) {
            test_command(run, "vegetation.add",
                         "{'id': 'p%zu', 'position': [%.17g, 0, %.17g], 'stems': 1, "
                         "'trigger': [%.17g, %.17g, %.17g]}",
                         i, all.items[i].x, all.items[i].z, edge, edge, edge);
        }
        test_run_to(run, 1);
        assert_near(test_metric(run, "vegetation.dynamic"), expected, 0);
        woken += expected;
        test_end(run);
    }
    assert_true(woken > 0);
}

static void plants_beyond_max_dynamic_wait_for_room(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{'frames': 9, 'gravity': [0, 0, 0], 'physics': {'actors': [{'id': 'hero'}]}, "
              "'vegetation': {'plants': [{'id': 'a'}, {'id': 'b'}], 'max_dynamic': 1}}");
    assert_near(test_metric(run, "b.dynamic"), 0, 0);
    test_command(run, "vegetation.remove", "{'id': 'a'}");
    test_run_to(run, 1);
    assert_near(test_metric(run, "b.dynamic"), 1, 0);
    test_end(run);
}

static void a_crowd_of_plants_gives_the_same_bits_on_any_threads(void **state) {
    (void)state;
    uint64_t hashes[2];
    for (uint32_t i = 0; i < 2; i++) {
        varve_run *run = test_run(
            TEST_OPTIONS(VARVE_KERNEL_AUTO, 1 + 2 * i),
            "{'frames': 20, 'physics': {'actors': [{'id': 'hero', 'velocity': [2, 0, 0]}]}, "
            "'vegetation': {'fields': [{'id': 'f', 'size': [3, 2], 'count': 300}]}}");
        test_run_to(run, 20);
        assert_true(test_metric(run, "vegetation.updates") > 200);
        hashes[i] = test_hash(run);
        test_end(run);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

typedef struct cost {
    size_t memory, snapshot;
    double tested;
} cost;

static cost cost_of(int side) {
    varve_run *run =
        test_run(NULL,
                 "{'frames': 1, 'physics': {'actors': [{'id': 'hero', 'position': [0, 0.9, 0]}]}, "
                 "'vegetation': {'fields': [{'id': 'f', 'size': [%d, %d], 'count': %d}]}}",
                 side, side, side * side);
    test_run_to(run, 1);
    varve_memory *memory = varve_world_context(varve_run_world(run))->memory;
    cost found = {varve_memory_peak(memory), 0, test_counter(run, "vegetation.tested")};
    void *bytes;
    assert_ok(
        varve_world_snapshot(varve_run_world(run), memory, &bytes, &found.snapshot, &test_error));
    test_end(run);
    return found;
}

static void a_static_plant_takes_a_few_bytes_and_no_work(void **state) {
    (void)state;
    cost small = cost_of(20), large = cost_of(300);
    assert_near((double)(large.memory - small.memory) / (300 * 300 - 20 * 20), 13, 1);
    assert_true(large.snapshot < 16384);
    assert_true(large.tested < 60);
}

static void too_many_plants_are_refused(void **state) {
    (void)state;
    assert_refused(test_try(NULL, "{'frames': 1, 'vegetation': {'fields': ["
                                  "{'id': 'a', 'size': [9, 9], 'count': 15000000},"
                                  "{'id': 'b', 'size': [9, 9], 'count': 15000000}]}}"),
                   "30000000 plants in all");
    assert_refused(
        test_try(NULL, "{'frames': 1, 'vegetation': {}, 'script': [{'frame': 1, 'do': "
                       "'vegetation.add_field', 'id': 'a', 'size': [9, 9], 'count': 100001}]}"),
        "at most 100000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plants_land_on_the_highest_solid_below_their_ceiling),
        cmocka_unit_test(plants_stand_on_the_terrain),
        cmocka_unit_test(exactly_the_triggers_that_an_actor_touches_wake),
        cmocka_unit_test(plants_beyond_max_dynamic_wait_for_room),
        cmocka_unit_test(a_crowd_of_plants_gives_the_same_bits_on_any_threads),
        cmocka_unit_test(a_static_plant_takes_a_few_bytes_and_no_work),
        cmocka_unit_test(too_many_plants_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
