/* A restore does only the work of what it changes, and leaves what a rebuild would. */
#include "rig.h"

#include <stdio.h>

typedef struct saved {
    void *bytes;
    size_t size;
    uint64_t hash;
} saved;

static saved save(varve_run *run, varve_memory *memory) {
    saved made = {.hash = test_hash(run)};
    assert_ok(varve_run_snapshot(run, memory, &made.bytes, &made.size, &test_error));
    return made;
}

static void restore(varve_run *run, saved from) {
    assert_ok(varve_run_restore(run, from.bytes, from.size, &test_error));
    assert_int_equal(test_hash(run), from.hash);
}

static void assert_as_rebuilt(varve_run *run) {
    uint64_t hash = test_hash(run);
    assert_ok(varve_world_rebuild(varve_run_world(run), &test_error));
    assert_int_equal(test_hash(run), hash);
}

static void act(varve_run *run, uint64_t *stream, bool *there) {
    varve_ivec3 at = rig_place(stream, (ibox){{-70, 40, -70}, {70, 140, 70}});
    int32_t choice = rig_random(stream, 0, 9), which = rig_random(stream, 0, 3);
    if (choice == 0) {
        test_command(run, "terrain.viewer", "{'id': 'eye', 'position': [%d, %d, %d]}", at.x, at.y,
                     at.z);
    } else if (choice == 1) {
        rig_fill(run, (ibox){{-400, at.y, -400}, {at.x, at.y + 2, 400}}, which);
    } else if (choice < 5 && there[which]) {
        test_command(run, "terrain.remove", "{'id': 'e%d'}", which);
    } else if (choice < 5) {
        test_command(run, which == 0 ? "terrain.add_viewer" : "terrain.add_probe",
                     which == 0 ? "{'id': 'e%d', 'radius': 1, 'position': [%d, %d, %d]}"
                                : "{'id': 'e%d', 'to': [0, 90, 0], 'block': [%d, %d, %d]}",
                     which, at.x, at.y, at.z);
    } else {
        rig_fill(run, ibox_cube(at, choice == 5 ? 70 : 5), which);
    }
    there[which] ^= choice >= 2 && choice < 5;
    rig_step(run);
}

static void random_rollbacks_leave_what_a_rebuild_would(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(2); round++) {
        uint64_t stream = (uint64_t)round;
        varve_memory *memory = varve_memory_create(NULL);
        varve_run *run =
            test_run(NULL,
                     "{'frames': 999, 'terrain': {'ground': 100, 'relief': 60, 'cache_chunks': %d, "
                     "'lod_levels': 2, 'lod_builds': true, 'viewers': [{'id': 'eye', 'radius': 1, "
                     "'position': [1, 100, 1]}]}}",
                     round % 2 ? 3 : 999);
        saved points[4];
        bool there[5][4] = {{0}};
        for (int turn = 0; turn < 60; turn++) {
            int slot = turn < 4 ? turn : rig_random(&stream, 0, 3);
            act(run, &stream, there[4]);
            if (turn < 4 || turn % 2) {
                points[slot] = save(run, memory);
                memcpy(there[slot], there[4], sizeof there[0]);
            } else {
                restore(run, points[slot]);
                memcpy(there[4], there[slot], sizeof there[0]);
                assert_ok(varve_world_check(varve_run_world(run), &test_error));
            }
        }
        assert_as_rebuilt(run);
        test_end(run);
        varve_memory_destroy(memory);
    }
}

/* None of these changes a block that the rings show, but each changes what a large fill is cut by.
 */
static void far_builds_do_not_depend_on_the_history(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_run *run = test_run(
        NULL,
        "{'frames': 99, 'terrain': {'ground': 100, 'relief': 0, 'lod_levels': 2, "
        "'lod_builds': true, 'viewers': [{'id': 'eye', 'radius': 1, 'position': [1, 100, 1]}]}}");
    rig_fill(run, (ibox){{-400, 110, -400}, {400, 112, 400}}, 1);
    rig_fill(run, ibox_cell(ivec3(-80, 110, 40)), 2);
    for (int i = 0; i < 3; i++) {
        rig_step(run);
    }
    for (int32_t x = -20; x < 60; x += 32) {
        rig_fill(run, ibox_cell(ivec3(x, 110, 5)), 2);
        rig_step(run);
        assert_as_rebuilt(run);
    }
    saved before = save(run, memory);
    test_command(run, "terrain.bake", "{'min': [70, 110, 70], 'max': [70, 110, 70]}");
    rig_step(run);
    assert_as_rebuilt(run);
    restore(run, before);
    test_end(run);
    varve_memory_destroy(memory);
}

typedef struct changes {
    uint64_t since;
    int changed, all;
} changes;

static bool count_changed(void *user, const varve_view *view) {
    changes *found = user;
    size_t low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
    found->all++;
    found->changed += view->stamp != 0 && varve_view_changed(view, found->since, low, high);
    return true;
}

static void undoing_one_block_changes_one_mesh_and_one_probe(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_run *run = test_run(
        NULL, "{'frames': 99, 'vegetation': {'plants': [{'id': 'fern'}], 'fields': [{'id': 'bed', "
              "'size': [9, 9], 'count': 9}]}, 'terrain': {'generator': 'flat', 'ground': 50, "
              "'lod_levels': 3, 'viewers': [{'id': 'eye', 'position': [1, 50, 1]}], 'probes': "
              "[{'id': 'a', 'block': [5, 49, 5]}, {'id': 'b', 'block': [99, 49, 5]}]}}");
    rig_fill(run, ibox_cell(ivec3(70, 49, 70)), 0);
    test_command(run, "vegetation.add_field", "{'id': 'later', 'size': [9, 9], 'count': 9}");
    test_run_to(run, 6);
    saved before = save(run, memory);
    rig_fill(run, ibox_cell(ivec3(5, 49, 5)), 0);
    test_command(run, "vegetation.add_field", "{'id': 'undone', 'size': [9, 9], 'count': 9}");
    test_run_to(run, 9);
    changes found = {.since = rig_state(run)->context->stamp};
    uint64_t generated = rig_state(run)->blocks.generated;
    restore(run, before);
    varve_world_views(varve_run_world(run), count_changed, &found);
    assert_true(found.all > 170);
    assert_int_equal(found.changed, 3); /* mesh, mesh_type and blocks */
    assert_int_equal(rig_state(run)->blocks.generated - generated, 2);
    test_end(run);
    varve_memory_destroy(memory);
}

static void an_edit_visits_only_the_probes_that_it_reaches(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 9999, 'terrain': {'generator': 'flat', 'ground': 9}}");
    for (int i = 0; i < 500; i++) {
        test_command(run, "terrain.add_probe", "{'id': 'p%d', 'block': [%d, 8, 0]}", i, i);
    }
    rig_step(run);
    for (int i = 0; i < 250; i++) {
        char metric[16];
        snprintf(metric, sizeof metric, "p%d.type", 499 - i);
        test_command(run, "terrain.remove", "{'id': 'p%d', 'forget': true}", i);
        rig_fill(run, ibox_cell(ivec3(499 - i, 8, 0)), 7);
        rig_step(run);
        assert_near(test_metric(run, metric), 7, 0);
        assert_near(test_counter(run, "terrain.probes_visited"), 2, 0);
    }
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rollbacks_leave_what_a_rebuild_would),
        cmocka_unit_test(far_builds_do_not_depend_on_the_history),
        cmocka_unit_test(undoing_one_block_changes_one_mesh_and_one_probe),
        cmocka_unit_test(an_edit_visits_only_the_probes_that_it_reaches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
