/* The world as a host sees it: order, commands, queries, threads and the floating-point mode. */
#include "support.h"
#include "toy.h"

#include <fenv.h>
#include <string.h>

#define SLAB_AND_LAMP                                                                              \
    "'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1], 'voxel_size': 0.1}],"               \
    "             'lights': [{'id': 'lamp', 'position': [0, 0, 5], 'rate': 60}]}"
#define BALL                                                                                       \
    "{'id': 'ball', 'shape': 'sphere', 'radius': 0.1, 'position': [3.3, 0, 0], 'velocity': [0.7, " \
    "0, 0]}"

static void subsystems_step_by_stage_and_then_by_name(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 1, 'vegetation': {}, 'blood': {}, 'physics': {}, "
                                    "'sediment': {}, 'rocks': {}, 'terrain': {}}");
    static const char *const order[] = {"terrain", "rocks", "sediment",
                                        "physics", "blood", "vegetation"};
    for (size_t i = 0; i < VARVE_COUNT(order); i++) {
        assert_string_equal(varve_world_subsystem(varve_run_world(run), i)->name, order[i]);
    }
    test_end(run);
}

static void another_subsystem_and_other_entities_leave_a_hash_alone(void **state) {
    (void)state;
    const char *blood = "'blood': {'emitters': [{'id': 'wound', 'rate': 600, 'spread': 2}]}";
    varve_run *alone = test_run(NULL, "{'frames': 9, 'seed': 4, %s}", blood);
    varve_run *beside =
        test_run(NULL, "{'frames': 9, 'seed': 4, %s, 'physics': {'bodies': [" BALL "]}}", blood);
    varve_run *reseeded = test_run(NULL, "{'frames': 9, 'seed': 5, %s}", blood);
    varve_run *runs[] = {alone, beside, reseeded};
    uint64_t hashes[3][2];
    for (size_t i = 0; i < 3; i++) {
        test_run_to(runs[i], 9);
        assert_ok(
            varve_world_hash(varve_run_world(runs[i]), &(uint64_t){0}, hashes[i], &test_error));
        test_end(runs[i]);
    }
    assert_true(hashes[0][0] == hashes[1][1] && hashes[0][0] != hashes[2][0]);
}

static void the_hosts_rounding_mode_changes_no_bit_and_is_put_back(void **state) {
    (void)state;
    varve_run *plain = test_run(NULL, "{'frames': 30, 'physics': {'bodies': [" BALL "]}}");
    varve_run *odd = test_run(NULL, "{'frames': 30, 'physics': {'bodies': [" BALL "]}}");
    test_run_to(plain, 30);
    volatile double one = 1, three = 3;
    volatile double nearest = one / three;
    fesetround(FE_UPWARD);
    test_run_to(odd, 30);
    volatile double upward = one / three;
    fesetround(FE_TONEAREST);
    assert_true(upward > nearest);
    assert_true(test_hash(plain) == test_hash(odd));
    test_end(plain);
    test_end(odd);
}

/* A scenario's text, its hash, and the plants that a view works out as it is read. */
static uint64_t all_that_is_read(void) {
    varve_run *run = test_run(NULL, "{'frames': 0, 'vegetation': {'fields': [{'id': 'lawn', "
                                    "'size': [0.3, 0.7], 'count': 9, 'height': 0.7}]}}");
    varve_view view = test_view(run, "lawn", "plants");
    float plants[9][2][3];
    assert_true(varve_view_read(&view, NULL, NULL, plants));
    varve_memory *memory = varve_memory_create(NULL);
    uint64_t text = varve_id_of(varve_json_text(memory, varve_run_resolved(run), false));
    uint64_t hash = varve_hash(plants, sizeof plants, test_hash(run) + text);
    varve_memory_destroy(memory);
    test_end(run);
    return hash;
}

static void the_hosts_rounding_mode_changes_nothing_that_is_read(void **state) {
    (void)state;
    fesetround(FE_UPWARD);
    uint64_t upward = all_that_is_read();
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
    assert_true(upward == all_that_is_read());
}

static void a_step_in_the_background_is_a_step(void **state) {
    (void)state;
    varve_run *run =
        test_run(TEST_OPTIONS(VARVE_KERNEL_AUTO, 2), "{'frames': 9, " SLAB_AND_LAMP "}");
    varve_world *world = varve_run_world(run);
    assert_refused(varve_world_step_end(world, &test_error), "no step has begun");
    for (int frame = 1; frame <= 3; frame++) {
        assert_ok(varve_world_step_begin(world, &test_error));
        assert_refused(varve_world_step_begin(world, &test_error), "has not been ended");
        assert_ok(varve_world_step_end(world, &test_error));
        assert_near(test_metric(run, "slab.filled"), 1000 - 100 * frame, 0);
    }
    assert_ok(varve_world_step_begin(world, &test_error));
    test_end(run); /* waits for the step */
}

static void count_warning(void *count, const char *message) {
    *(int *)count += strstr(message, "ball is not there") != NULL;
}

static void a_removed_entity_keeps_its_metrics_and_takes_no_commands(void **state) {
    (void)state;
    int warnings = 0;
    varve_options options = {.size = sizeof options, .user = &warnings, .warn = count_warning};
    varve_run *run = test_run(&options, "{'frames': 9, 'physics': {'bodies': [" BALL "]}}");
    test_command(run, "physics.remove", "{'id': 'ball'}");
    test_command(run, "physics.push", "{'id': 'ball', 'velocity': [1, 0, 0]}");
    test_run_to(run, 9);
    assert_int_equal(warnings, 1);
    assert_near(test_metric(run, "ball.x"), 3.3, 0);
    assert_near(varve_world_value(varve_run_world(run), VARVE_ALL_ENTITIES, 0), 0, 0);
    test_end(run);
}

static void a_refused_command_leaves_no_trace(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'physics': {}, " SLAB_AND_LAMP "}");
    varve_world *world = varve_run_world(run);
    varve_value *args = varve_value_create(NULL);
    varve_set_text(args, "id", "crate");
    assert_refused(varve_world_command(world, "physics.add", args, &test_error),
                   "a box needs a size");
    assert_refused(varve_world_command(world, "physics.ad", args, &test_error),
                   "did you mean \"physics.add\"");
    assert_refused(varve_world_command(world, "blood.burst", NULL, &test_error),
                   "needs the subsystem");
    varve_set_text(args, "id", "slab");
    assert_refused(varve_world_command(world, "sediment.light", args, &test_error),
                   "is a sediment.chunk");
    varve_set_number(args, "voxel_size", 0.0001);
    assert_refused(varve_world_command(world, "sediment.edit", args, &test_error), "voxel");
    assert_int_equal(varve_world_count(world, VARVE_ALL_ENTITIES), 2);
    test_run_to(run, 1);
    assert_near(test_metric(run, "slab.filled"), 900, 0);
    varve_value_destroy(args);
    test_end(run);
}

static void queries_find_the_nearest_solid_and_break_ties_by_name(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{'frames': 1, 'physics': {'solids': ["
              "{'id': 'twin', 'size': [1, 1, 1], 'position': [0, 0, 0]},"
              "{'id': 'far', 'size': [1, 9, 9], 'position': [-900, 0, 0]}]}, " SLAB_AND_LAMP "}");
    varve_context *host = varve_world_context(varve_run_world(run));
    const varve_ray rays[] = {
        {{4.5, 0.01, 0.01}, {-8, 0, 0}}, {{0, 2, 0}, {-1000, 0, 0}}, {{0, 2, 0}, {9, 0, 0}}};
    varve_hit hits[3];
    varve_cast(host, VARVE_BLOCKS_LIGHT, rays, hits, 3);
    assert_true(hits[0].t == 0.5 && hits[0].normal.x == 1 && hits[2].t == VARVE_MISS);
    assert_string_equal(varve_name(host, hits[0].id), "twin");
    assert_near(hits[1].t, 0.8995, 1e-12);

    varve_convex ball =
        varve_convex_of(&(varve_shape){VARVE_SPHERE, .radius = 0.5, .position = {0, 2, 0}});
    varve_sweep(host, VARVE_BLOCKS_MOTION, &ball, &rays[1].along, hits, 1);
    assert_near(hits[0].t, 0.899, 1e-6);
    assert_string_equal(varve_name(host, hits[0].id), "far");

    /* The twin and the slab are met at once, and physics comes before sediment. */
    varve_convex box = varve_convex_of(
        &(varve_shape){VARVE_BOX, .size = {0.5, 0.5, 0.5}, .position = {1.75, 0, 0}});
    const varve_vec3 along = {-2, 0, 0};
    varve_sweep(host, VARVE_BLOCKS_MOTION, &box, &along, hits, 1);
    assert_near(hits[0].t, 0.5, 1e-6);
    assert_string_equal(varve_name(host, hits[0].id), "twin");

    bool overlaps[2];
    ball.centre.y = 0.9;
    varve_overlap(host, VARVE_HOLDS, &ball, 0.05, &overlaps[0], 1);
    varve_overlap(host, VARVE_HOLDS, &ball, 0.15, &overlaps[1], 1);
    assert_true(overlaps[0] && !overlaps[1]);
    test_end(run);
}

static void a_plugin_that_the_core_could_not_trust_is_refused(void **state) {
    (void)state;
    varve_subsystem plugin = toy_subsystem;
    const varve_subsystem *plugins[] = {&plugin, &plugin};
    varve_options options = {.size = sizeof options, .plugins = plugins, .plugin_count = 2};
    assert_refused(test_try(&options, "{'frames': 1}"), "loaded twice");
    options.plugin_count = 1;
    assert_ok(test_try(&options, "{'frames': 1, 'toy-cells': {}}"));
    plugin.step = NULL;
    assert_refused(test_try(&options, "{'frames': 1}"), "it needs params, create, step and visit");
    plugin.name = "cells";
    assert_refused(test_try(&options, "{'frames': 1}"), "must have a hyphen");
    plugin.size += 8;
    assert_refused(test_try(&options, "{'frames': 1}"), "another version");
}

static uint32_t loaded_behaviour;

static void visit_with_another_value(void *state, varve_visitor *visitor) {
    toy_subsystem.visit(state, visitor);
    loaded_behaviour = varve_visit_behaviour(visitor);
    if (loaded_behaviour == toy_subsystem.behaviour + 1) {
        varve_visit_values(visitor, "added", VARVE_I32, &(int32_t){0}, 1);
    }
}

static void visit_in_another_layout(void *state, varve_visitor *visitor) {
    toy_subsystem.visit(state, visitor);
    varve_visit_values(visitor, "other", VARVE_I32, &(int32_t){0}, 1);
}

static void
a_snapshot_loads_in_a_later_version_but_not_in_an_earlier_one_or_another_layout(void **state) {
    (void)state;
    enum { FIRST, LATER, OTHER, KINDS };
    varve_subsystem kinds[KINDS] = {toy_subsystem, toy_subsystem, toy_subsystem};
    kinds[LATER].behaviour++;
    kinds[LATER].visit = visit_with_another_value;
    kinds[OTHER].visit = visit_in_another_layout;
    const varve_subsystem *plugins[KINDS];
    varve_memory *memory = varve_memory_create(NULL);
    varve_run *runs[KINDS];
    void *bytes[KINDS];
    size_t sizes[KINDS];
    for (int i = 0; i < KINDS; i++) {
        plugins[i] = &kinds[i];
        varve_options options = {.size = sizeof options, .plugins = &plugins[i], .plugin_count = 1};
        runs[i] = test_run(&options, "{'frames': 9, 'toy-cells': {'colonies': [{'id': 'moss'}]}}");
        test_run_to(runs[i], 3 + i);
        assert_ok(varve_run_snapshot(runs[i], memory, &bytes[i], &sizes[i], &test_error));
    }
    uint64_t first = test_hash(runs[FIRST]), other = test_hash(runs[OTHER]);
    assert_refused(varve_run_restore(runs[FIRST], bytes[LATER], sizes[LATER], &test_error),
                   "a later behaviour");
    assert_refused(varve_run_restore(runs[FIRST], bytes[OTHER], sizes[OTHER], &test_error),
                   "another layout");
    assert_refused(varve_run_restore(runs[OTHER], bytes[FIRST], sizes[FIRST], &test_error),
                   "another layout, at other");
    assert_true(test_hash(runs[FIRST]) == first && test_hash(runs[OTHER]) == other);
    assert_ok(varve_run_restore(runs[LATER], bytes[FIRST], sizes[FIRST], &test_error));
    assert_true(loaded_behaviour == toy_subsystem.behaviour && test_hash(runs[LATER]) == first);
    for (int i = 0; i < KINDS; i++) {
        test_end(runs[i]);
    }
    varve_memory_destroy(memory);
}

static void a_forged_number_is_refused_and_leaves_no_entity_behind(void **state) {
    (void)state;
    varve_run *first = test_run(NULL, "{'frames': 1, 'physics': {}}");
    varve_run *second = test_run(NULL, "{'frames': 1, 'physics': {}}");
    test_command(first, "physics.add", "{'id': 'ball', 'shape': 'sphere', 'radius': 0.375}");
    test_run_to(first, 1);
    varve_world *world = varve_run_world(second);
    varve_memory *memory = varve_memory_create(NULL);
    void *bytes;
    size_t size;
    assert_ok(varve_world_snapshot(varve_run_world(first), memory, &bytes, &size, &test_error));
    void *radius = test_find_bytes(bytes, size, &(double){0.375}, sizeof(double));
    assert_non_null(radius);

    /* 500 is within the key's range, but too large for a shape that moves. */
    const double forgeries[] = {NAN, INFINITY, -1, 500};
    uint64_t hash = test_hash(second);
    for (size_t i = 0; i < VARVE_COUNT(forgeries); i++) {
        memcpy(radius, &forgeries[i], sizeof(double));
        uint64_t seal = varve_hash(bytes, size - sizeof seal, 0);
        memcpy((char *)bytes + size - sizeof seal, &seal, sizeof seal);
        assert_refused(varve_world_restore(world, bytes, size, &test_error), "another layout, at");
        assert_int_equal(varve_world_count(world, VARVE_ALL_ENTITIES), 0);
        assert_true(test_hash(second) == hash);
    }
    test_command(second, "physics.add_actor", "{'id': 'ball'}");
    test_run_to(second, 1);
    varve_memory_destroy(memory);
    test_end(first);
    test_end(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subsystems_step_by_stage_and_then_by_name),
        cmocka_unit_test(another_subsystem_and_other_entities_leave_a_hash_alone),
        cmocka_unit_test(the_hosts_rounding_mode_changes_no_bit_and_is_put_back),
        cmocka_unit_test(the_hosts_rounding_mode_changes_nothing_that_is_read),
        cmocka_unit_test(a_step_in_the_background_is_a_step),
        cmocka_unit_test(a_removed_entity_keeps_its_metrics_and_takes_no_commands),
        cmocka_unit_test(a_refused_command_leaves_no_trace),
        cmocka_unit_test(queries_find_the_nearest_solid_and_break_ties_by_name),
        cmocka_unit_test(a_forged_number_is_refused_and_leaves_no_entity_behind),
        cmocka_unit_test(a_plugin_that_the_core_could_not_trust_is_refused),
        cmocka_unit_test(
            a_snapshot_loads_in_a_later_version_but_not_in_an_earlier_one_or_another_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
