/* Restores that undo commands, ids that are forgotten, and sections that a restore passes over. */
#include "support.h"
#include "toy.h"

#include <stdio.h>

#define WORLD                                                                                      \
    "{'frames': 1, 'toy-cells': {'colonies': [{'id': 'moss'}]},"                                   \
    " 'physics': {'solids': [{'id': 'floor', 'size': [20, 1, 20]}]},"                              \
    " 'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1], 'position': [0, 1, 0]}]}}"

static varve_memory *memory;

typedef struct snapshot {
    void *bytes;
    size_t size;
} snapshot;

static varve_run *run_with(const varve_subsystem *const *plugin) {
    varve_options options = {
        .size = sizeof options, .threads = 1, .plugins = plugin, .plugin_count = 1};
    return test_run(&options, WORLD);
}

static varve_run *new_run(void) {
    static const varve_subsystem *const toy = &toy_subsystem;
    return run_with(&toy);
}

static void step(varve_run *run) {
    assert_ok(varve_world_step(varve_run_world(run), &test_error));
}

static snapshot save(varve_run *run) {
    snapshot saved;
    assert_ok(
        varve_world_snapshot(varve_run_world(run), memory, &saved.bytes, &saved.size, &test_error));
    return saved;
}

static void restore(varve_run *run, snapshot saved) {
    assert_ok(varve_world_restore(varve_run_world(run), saved.bytes, saved.size, &test_error));
}

static size_t count_of(varve_run *run, varve_catalogue catalogue) {
    return varve_world_count(varve_run_world(run), catalogue);
}

static void an_undone_id_is_free_for_another_kind(void **state) {
    (void)state;
    varve_run *wrong = new_run(), *right = new_run();
    snapshot before = save(wrong);
    test_command(wrong, "physics.add", "{'id': 'e1', 'size': [1, 1, 1], 'position': [5, 3, 0]}");
    step(wrong);
    restore(wrong, before);
    assert_int_equal(count_of(wrong, VARVE_ALL_ENTITIES), count_of(right, VARVE_ALL_ENTITIES));
    assert_int_equal(count_of(wrong, VARVE_ALL_METRICS), count_of(right, VARVE_ALL_METRICS));
    assert_refused(varve_world_find(varve_run_world(wrong), VARVE_ALL_METRICS, "e1.x", &(size_t){0},
                                    &test_error),
                   "unknown metric");
    assert_int_equal(save(wrong).size, before.size);
    for (varve_run *run = wrong; run; run = run == wrong ? right : NULL) {
        test_command(run, "sediment.add_light", "{'id': 'e1', 'position': [0, 1, 4]}");
        step(run);
    }
    assert_int_equal(test_hash(wrong), test_hash(right));
    restore(wrong, save(right));
    assert_int_equal(test_hash(wrong), test_hash(right));
    test_end(wrong);
    test_end(right);
}

static void an_index_holds_when_an_undone_entity_is_added_again(void **state) {
    (void)state;
    varve_run *run = new_run();
    varve_world *world = varve_run_world(run);
    snapshot before = save(run);
    size_t index;
    test_command(run, "physics.add", "{'id': 'a', 'size': [1, 1, 1], 'position': [5, 3, 0]}");
    assert_ok(varve_world_find(world, VARVE_ALL_METRICS, "a.x", &index, &test_error));
    step(run);
    restore(run, before);
    step(run);
    test_command(run, "physics.add", "{'id': 'b', 'size': [1, 1, 1], 'position': [7, 3, 0]}");
    test_command(run, "physics.add", "{'id': 'a', 'size': [1, 1, 1], 'position': [5, 3, 0]}");
    step(run);
    assert_near(varve_world_value(world, VARVE_ALL_METRICS, index), 5, 0);
    test_end(run);
}

static void fire(varve_run *run, int first, int count) {
    for (int i = first; i < first + count; i += 10) {
        for (int j = i; j < i + 10; j++) {
            test_command(run, j % 2 ? "physics.add" : "toy-cells.add",
                         "{'id': 'shot%08d', 'size': [1, 1, 1], 'position': [%d, 9, 0]}", j,
                         j % 10 * 2);
        }
        step(run);
        for (int j = i; j < i + 10; j++) {
            test_command(run, j % 2 ? "physics.remove" : "toy-cells.remove",
                         "{'id': 'shot%08d', 'forget': true}", j);
        }
        step(run);
    }
    step(run);
}

static void count_term(void *count, size_t subsystem, const char *sort, const char *owner,
                       const char *name, uint64_t hash) {
    (void)subsystem, (void)sort, (void)owner, (void)name, (void)hash;
    ++*(size_t *)count;
}

static size_t hash_terms(varve_run *run) {
    size_t count = 0;
    assert_ok(varve_world_hash_terms(varve_run_world(run), count_term, &count, &test_error));
    return count;
}

static void forgotten_entities_leave_memory_and_snapshots_as_they_were(void **state) {
    (void)state;
    varve_run *run = new_run();
    const varve_memory *pool = varve_world_context(varve_run_world(run))->memory;
    test_command(run, "toy-cells.remove", "{'id': 'moss'}"); /* or its first event would allocate */
    size_t metrics = count_of(run, VARVE_ALL_METRICS);
    fire(run, 0, 3000);
    size_t terms = hash_terms(run), used = varve_memory_used(pool), size = save(run).size;
    fire(run, 3000, test_rounds(20000)); /* a million at 50 rounds */
    assert_int_equal(varve_memory_used(pool), used);
    assert_int_equal(save(run).size, size);
    assert_int_equal(count_of(run, VARVE_ALL_METRICS), metrics);
    assert_true(hash_terms(run) <= terms + 2); /* a value that happens to be 0 is no term */
    test_end(run);
}

static void ids_that_are_undone_do_not_pile_up(void **state) {
    (void)state;
    varve_run *run = new_run();
    const varve_memory *pool = varve_world_context(varve_run_world(run))->memory;
    snapshot saved = save(run);
    size_t used = 0;
    for (int i = 0; i < 1500; i++) {
        test_command(run, "toy-cells.add", "{'id': 'guess%06d'}", i);
        step(run);
        restore(run, saved);
        used = i == 700 ? varve_memory_used(pool) : used;
    }
    assert_int_equal(varve_memory_used(pool), used);
    test_end(run);
}

static void a_metric_that_two_kinds_have_is_that_of_the_one_that_is_there(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{'frames': 4, 'physics': {'bodies': [{'id': 'e', 'size': [1, 1, 1], 'position': [2, "
              "0, 0]}]},"
              " 'script': [{'frame': 1, 'do': 'physics.remove', 'id': 'e'},"
              " {'frame': 2, 'do': 'physics.remove', 'id': 'e', 'forget': true},"
              " {'frame': 3, 'do': 'physics.add_actor', 'id': 'e', 'position': [5, 0, 0]}]}");
    static const double expected[] = {2, 2, 0, 5, 5};
    for (int frame = 0; frame <= 4; frame++) {
        test_run_to(run, frame);
        assert_near(test_metric(run, "e.x"), expected[frame], 0);
    }
    test_end(run);
}

static void a_forgotten_id_may_pass_to_another_kind_in_one_frame_and_in_a_script(void **state) {
    (void)state;
    varve_run *run = new_run();
    varve_value *light = varve_value_create(NULL);
    varve_set_text(light, "id", "moss");
    assert_refused(
        varve_world_command(varve_run_world(run), "sediment.add_light", light, &test_error),
        "already that of a");
    varve_value_destroy(light);
    test_command(run, "toy-cells.remove", "{'id': 'moss', 'forget': true}");
    test_command(run, "physics.add", "{'id': 'moss', 'size': [1, 1, 1], 'position': [4, 3, 0]}");
    test_command(run, "toy-cells.tune", "{'id': 'moss', 'rate': 5}");
    step(run);
    assert_near(test_metric(run, "moss.x"), 4, 0);
    const varve_skip *skip = varve_world_skipped(varve_run_world(run), 0);
    assert_true(skip->index == 2 && skip->reason == VARVE_NOT_THERE &&
                skip->id == varve_id_of("moss"));
    assert_string_equal(skip->command, "tune");
    assert_null(varve_world_skipped(varve_run_world(run), 1));

    static const varve_subsystem *const toy = &toy_subsystem;
    varve_options options = {.size = sizeof options, .plugins = &toy, .plugin_count = 1};
    const char *text =
        "{'frames': 3, 'toy-cells': {'colonies': [{'id': 'moss'}]}, 'physics': {}, 'script': ["
        "{'frame': 1, 'do': 'toy-cells.remove', 'id': 'moss', 'forget': %s},"
        "{'frame': 2, 'do': 'physics.add', 'id': 'moss', 'size': [1, 1, 1],"
        " 'position': [4, 3, 0]}]}";
    assert_refused(test_try(&options, text, "false"), "used twice");
    varve_run *scripted = test_run(&options, text, "true");
    test_run_to(scripted, 3);
    assert_near(test_metric(scripted, "moss.x"), 4, 0);
    test_end(scripted);
    test_end(run);
}

/* ---- Two peers ------------------------------------------------------------------------------- */

static int accepted[7];

/* Few ids and several kinds, so that many inputs are refused or skipped. */
static void give_input(varve_run *run, uint64_t input) {
    static const char *const names[] = {"physics.add",    "sediment.add_light", "toy-cells.add",
                                        "physics.remove", "sediment.remove",    "toy-cells.remove",
                                        "physics.push"};
    size_t which = varve_random(input, 0) % VARVE_COUNT(names);
    char id[16];
    snprintf(id, sizeof id, "e%d", (int)(varve_random(input, 1) % 4));
    varve_value *args = varve_value_create(NULL);
    varve_set_text(args, "id", id);
    if (which < 3) {
        varve_set_vector(args, "position", varve_random_between(input, 2, -2, 2), 2, 1);
    } else if (which < 6) {
        varve_set_flag(args, "forget", varve_random(input, 2) % 16 != 0);
    } else if (which == 6) {
        varve_set_vector(args, "velocity", 1, 2, 0);
    }
    if (which == 0) {
        varve_set_vector(args, "size", 0.4, 0.4, 0.4);
    }
    accepted[which] +=
        varve_world_command(varve_run_world(run), names[which], args, NULL) == VARVE_OK;
    varve_value_destroy(args);
}

static void play_frame(varve_run *run, uint64_t inputs) {
    give_input(run, varve_mix(inputs, 0));
    give_input(run, varve_mix(inputs, 1));
    step(run);
}

static void a_peer_that_mispredicts_and_rolls_back_keeps_the_others_hashes(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(10); seed++) {
        varve_run *sure = new_run(), *guessing = new_run();
        for (uint64_t frame = 0; frame < 60; frame++) {
            uint64_t inputs = varve_mix(seed, frame), ahead = varve_random(inputs, 7) % 8;
            snapshot saved = save(varve_random(inputs, 8) % 4 ? guessing : sure);
            for (uint64_t i = 0; i < ahead; i++) {
                play_frame(guessing, varve_mix(~inputs, i));
                test_hash(guessing);
            }
            restore(guessing, saved);
            varve_free(saved.bytes);
            play_frame(guessing, inputs);
            play_frame(sure, inputs);
            assert_int_equal(test_hash(guessing), test_hash(sure));
        }
        test_end(sure);
        test_end(guessing);
    }
    for (size_t i = 0; i < VARVE_COUNT(accepted); i++) {
        assert_true(accepted[i] > 10);
    }
}

/* In the demo every subsystem runs, and the guesses disturb them all. */
static void the_demo_survives_rollbacks_of_wrong_guesses(void **state) {
    (void)state;
    const varve_options *options = TEST_OPTIONS(VARVE_KERNEL_AUTO, 1);
    varve_run *sure = test_run_file(options, test_source("scenarios/demo.json"));
    varve_run *guessing = test_run_file(options, test_source("scenarios/demo.json"));
    for (int32_t frame = 0; frame + 8 < varve_run_frames(sure);
         frame += 20 + (int32_t)(varve_random(1, (uint64_t)frame) % 60)) {
        test_run_to(sure, frame);
        test_run_to(guessing, frame);
        assert_int_equal(test_hash(guessing), test_hash(sure));
        snapshot saved;
        assert_ok(varve_run_snapshot(guessing, memory, &saved.bytes, &saved.size, &test_error));
        test_command(guessing, "rocks.blast",
                     "{'position': [23.4, 77.2, 0.5], 'radius': 1, 'damage': 300}");
        test_command(guessing, "terrain.dig", "{'follow': 'hero', 'direction': [0, -1, 0]}");
        test_command(guessing, "sediment.light", "{'id': 'torch', 'on': true, 'range': 20}");
        test_command(guessing, "blood.burst", "{'position': [8, 78], 'count': 9}");
        test_run_to(guessing, frame + 8);
        assert_ok(varve_run_restore(guessing, saved.bytes, saved.size, &test_error));
        varve_free(saved.bytes);
    }
    test_end(sure);
    test_end(guessing);
}

/* ---- Sections -------------------------------------------------------------------------------- */

static int32_t values[2], loads[2], catch_ups;

static void visit_in_sections(void *state, varve_visitor *visitor) {
    for (uint64_t i = 0; i < 2; i++) {
        if (varve_visit_begin(visitor, i)) {
            loads[i] += varve_visiting(visitor) == VARVE_LOADING;
            varve_visit_values(visitor, "value", VARVE_I32, &values[i], 1);
            varve_visit_end(visitor, i);
        }
    }
    toy_subsystem.visit(state, visitor);
}

static varve_status count_catch_up(void *state) {
    catch_ups += state != NULL;
    return VARVE_OK;
}

static void a_restore_passes_over_equal_sections_and_keeps_stamps(void **state) {
    (void)state;
    varve_subsystem plugin = toy_subsystem;
    plugin.visit = visit_in_sections;
    plugin.restored = count_catch_up;
    varve_run *run = run_with(&(const varve_subsystem *){&plugin});
    snapshot saved = save(run);
    uint64_t since = varve_world_context(varve_run_world(run))->stamp;
    values[1] = 7;
    restore(run, saved);
    assert_true(values[1] == 0 && loads[0] == 0 && loads[1] == 1 && catch_ups == 1);
    static const char *const arrays[][2] = {
        {"moss", "level"}, {"physics", "solids"}, {"physics", "movers"}, {"slab", "fill"}};
    for (size_t i = 0; i < VARVE_COUNT(arrays); i++) {
        varve_view view = test_view(run, arrays[i][0], arrays[i][1]);
        size_t low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
        assert_false(varve_view_changed(&view, since, low, high));
    }
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_undone_id_is_free_for_another_kind),
        cmocka_unit_test(an_index_holds_when_an_undone_entity_is_added_again),
        cmocka_unit_test(forgotten_entities_leave_memory_and_snapshots_as_they_were),
        cmocka_unit_test(a_forgotten_id_may_pass_to_another_kind_in_one_frame_and_in_a_script),
        cmocka_unit_test(ids_that_are_undone_do_not_pile_up),
        cmocka_unit_test(a_metric_that_two_kinds_have_is_that_of_the_one_that_is_there),
        cmocka_unit_test(a_peer_that_mispredicts_and_rolls_back_keeps_the_others_hashes),
        cmocka_unit_test(the_demo_survives_rollbacks_of_wrong_guesses),
        cmocka_unit_test(a_restore_passes_over_equal_sections_and_keeps_stamps),
    };
    memory = varve_memory_create(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    varve_memory_destroy(memory);
    return failed;
}
