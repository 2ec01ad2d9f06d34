/* Solids come and go cheaply, and those that name one mesh share it. */
#include "meshes.h"

static size_t memory_used(const varve_run *run) {
    return varve_memory_used(context_of(run)->memory);
}

static void make_floor(char name, double half, int cells) {
    add_sheet(empty_mesh(name), varve_v3(0, 0, 0), varve_v3(half, 0, 0), varve_v3(0, 0, half),
              cells);
}

static varve_hit cast_down(const varve_run *run, double x, double z) {
    varve_hit hit;
    varve_cast(context_of(run), VARVE_BLOCKS_MOTION, &(varve_ray){{x, 50, z}, {0, -100, 0}}, &hit,
               1);
    return hit;
}

static void instances_share_a_mesh_which_goes_with_the_last_of_them(void **state) {
    (void)state;
    make_floor('a', 1, 140);
    varve_run *run = LEVEL("'physics': {}");
    size_t empty = memory_used(run);
    test_command(run, "physics.add_solid", "{'id': 'n0', 'mesh': 'a'}");
    test_run_to(run, 1);
    size_t one = memory_used(run) - empty;
    for (int i = 1; i < 50; i++) {
        test_command(run, "physics.add_solid",
                     "{'id': 'n%d', 'mesh': 'a', 'position': [%d, %d, 0]}", i, 3 * i, i);
    }
    test_run_to(run, 2);
    assert_true(memory_used(run) - empty < one + one / 10);
    assert_int_equal(test_view(run, "physics", "instances").shape[0], 50);
    assert_int_equal(test_view(run, "physics", "instances_mesh").shape[0], 2 * 140 * 140);
    for (int i = 0; i < 50; i++) {
        assert_near(cast_down(run, 3 * i, 0.5).t, (50 - i) / 100.0, 1e-12);
        test_command(run, "physics.remove", "{'id': 'n%d', 'forget': true}", i);
        test_run_to(run, 3 + i);
        assert_near(cast_down(run, 3 * i, 0.5).t, VARVE_MISS, 0);
    }
    assert_true(memory_used(run) - empty < one / 10);
    test_end(run);
}

static void a_frame_costs_the_same_whatever_is_far_away(void **state) {
    (void)state;
    double parts[2] = {0, 0};
    for (int crowded = 0; crowded < 2; crowded++) {
        make_floor('a', 4, 20);
        add_box(&meshes[0], varve_v3(30, 0, 0), varve_v3(20, 9, 20), crowded ? 55 : 1);
        varve_run *run = LEVEL("'physics': {'solids': [{'id': 'level', 'mesh': 'a'}], 'actors': [{"
                               "'id': 'hero', 'position': [0, 0.9, 0], 'velocity': [1, 0, 2]}]}");
        for (int32_t frame = 1; frame <= 60; frame++) {
            test_run_to(run, frame);
            parts[crowded] += test_counter(run, "physics.parts");
        }
        test_end(run);
    }
    assert_true(parts[0] > 60);
    assert_near(parts[1], parts[0], 0);
}

/* Edits leave a tree that no snapshot holds, so one run is rebuilt in every frame. Bodies lie in
 * the corners of overlapping solids, where the order of contacts reaches the bits. */
static void the_history_of_edits_changes_no_result(void **state) {
    (void)state;
    add_box(empty_mesh('a'), varve_v3(0, 0, 0), varve_v3(0.5, 0.2, 0.5), 1);
    add_box(empty_mesh('b'), varve_v3(0, 0, 0), varve_v3(0.3, 0.3, 0.6), 2);
    static const char *const kinds[] = {"'size': [1, 0.4, 1]", "'mesh': 'a'", "'mesh': 'b'"};
    for (int round = 0; round < test_rounds(4); round++) {
        uint64_t hashes[2] = {0, 0};
        for (int rebuilt = 0; rebuilt < 2; rebuilt++) {
            dice random = {(uint64_t)round, 0};
            varve_run *run =
                LEVEL("'physics': {'solids': [" FLOOR "], 'heaps': [{'id': 'heap', "
                      "'size': [0.3, 0.3, 0.3], 'grid': [4, 1, 4], 'position': [0, 1, 0]}]}");
            bool there[30] = {false};
            for (int32_t frame = 1; frame <= 150; frame++) {
                int i = (int)roll(&random, 0, 30);
                varve_vec3 at = varve_mul(roll_vector(&random, -1.5, 1.5), varve_v3(1, 0.1, 1));
                if (there[i]) {
                    test_command(run, "physics.remove", "{'id': 'n%d'}", i);
                } else {
                    test_command(run, "physics.add_solid",
                                 "{'id': 'n%d', %s, 'position': " VECTOR
                                 ", 'rotation': [%d, 0, 9]}",
                                 i, kinds[round % 2 * (i % 3)], PARTS(at), i);
                }
                there[i] = !there[i];
                test_run_to(run, frame);
                assert_ok(rebuilt ? varve_world_rebuild(varve_run_world(run), &test_error)
                                  : VARVE_OK);
                hashes[rebuilt] = varve_mix(hashes[rebuilt], test_hash(run));
            }
            test_end(run);
        }
        assert_int_equal(hashes[0], hashes[1]);
    }
}

static void a_solid_that_comes_or_goes_does_not_rebuild_the_tree(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': [" FLOOR "], 'actors': [{'id': 'hero', "
                           "'position': [0, 0.9, 0], 'velocity': [1, 0, 0]}]}");
    for (int32_t frame = 1; frame <= 100; frame++) {
        test_command(run, "physics.add_solid",
                     "{'id': 'n%d', 'size': [1, 1, 1], 'position': [%d, 0, 5]}", frame, frame);
        if (frame % 2 == 0) {
            test_command(run, "physics.remove", "{'id': 'n%d'}", frame / 2);
        }
        test_run_to(run, frame);
        assert_near(test_counter(run, "physics.indexed"), 1, 0);
    }
    test_end(run);
}

static void a_field_of_plants_lands_on_a_turned_and_scaled_mesh(void **state) {
    (void)state;
    make_floor('a', 1, 3);
    varve_run *run = LEVEL("'physics': {'solids': [{'id': 'bank', 'mesh': 'a', 'scale': 9, "
                           "'position': [0, -3, 0], 'rotation': [0, 0, 45]}]}, 'vegetation': "
                           "{'fields': [{'id': 'moss', 'size': [4, 4], 'count': 50}]}");
    varve_view view = test_view(run, "moss", "plants");
    assert_int_equal(view.shape[0], 50);
    for (size_t i = 0; i < 50; i++) {
        float root[3];
        assert_true(varve_view_read(&view, (size_t[]){i, 0, 0}, (size_t[]){i + 1, 1, 3}, root));
        varve_vec3 at = varve_view_place(&view, varve_v3(root[0], root[1], root[2]));
        assert_near(at.y, at.x - 3, 1e-5);
    }
    test_end(run);
}

static void the_hash_covers_a_mesh_and_where_it_stands(void **state) {
    (void)state;
    uint64_t hashes[3];
    for (int i = 0; i < 3; i++) {
        make_floor('a', i == 1 ? 2 : 1, 1);
        varve_run *run =
            LEVEL("'physics': {'solids': [{'id': 'a', 'mesh': 'a', 'scale': %d}]}", i == 2 ? 2 : 1);
        hashes[i] = test_hash(run);
        test_end(run);
    }
    assert_true(hashes[0] != hashes[1] && hashes[0] != hashes[2]);
}

static void a_mesh_that_cannot_be_solid_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"'mesh': 'a', 'size': [1, 1, 1]", "not both"},
                                           {"'mesh': 'a', 'shape': 'sphere'", "not both"},
                                           {"'size': [1, 1, 1], 'scale': 2", "only a mesh"},
                                           {"'size': [1, 1, 1], 'node': 'n'", "needs a mesh"},
                                           {"'mesh': 'a', 'scale': 1e6", "from its origin"},
                                           {"'mesh': 'b'", "no triangle with an area"},
                                           {"'mesh': 'c'", "no triangle with an area"},
                                           {"'mesh': 'd', 'scale': 1e-6", "from its origin"}};
    make_floor('a', 20, 1);
    make_floor('b', 0, 2);
    empty_mesh('c');
    make_floor('d', 1e300, 2);
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        assert_refused(test_try(WITH_MESHES,
                                "{'frames': 0, 'physics': {'solids': [{'id': 'a', %s}]}}",
                                cases[i][0]),
                       cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_share_a_mesh_which_goes_with_the_last_of_them),
        cmocka_unit_test(a_frame_costs_the_same_whatever_is_far_away),
        cmocka_unit_test(the_history_of_edits_changes_no_result),
        cmocka_unit_test(a_solid_that_comes_or_goes_does_not_rebuild_the_tree),
        cmocka_unit_test(a_field_of_plants_lands_on_a_turned_and_scaled_mesh),
        cmocka_unit_test(the_hash_covers_a_mesh_and_where_it_stands),
        cmocka_unit_test(a_mesh_that_cannot_be_solid_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
