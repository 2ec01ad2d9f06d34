/* When a script's entries run, how expectations are judged, and checkpoints of both. */
#include "support.h"

#include <stdio.h>
#include <string.h>

/* With no gravity, the ball's x after frame n is n / 60 and it meets the wall in frame 30. */
#define WORLD                                                                                      \
    "'frames': 60, 'gravity': [0, 0, 0], 'physics': {"                                             \
    "'solids': [{'id': 'wall', 'size': [1, 9, 9], 'position': [1.095, 0, 0]}],"                    \
    "'bodies': [{'id': 'ball', 'shape': 'sphere', 'radius': 0.1, 'velocity': [1, 0, 0], "          \
    "'bounce': 0},"                                                                                \
    "           {'id': 'flag', 'shape': 'sphere', 'radius': 0.1, 'position': [-9, 0, 0]}]}"
#define PUSH "'do': 'physics.push', 'id': 'flag', 'velocity': [0, 1, 0]"

/* The frames in which commands run, from the run's next frame on, as in "3 6 6 ". */
static void assert_commands_in(varve_run *run, const char *expected) {
    char frames[256] = "";
    while (varve_run_frame(run) < varve_run_frames(run)) {
        test_run_to(run, varve_run_frame(run) + 1);
        for (size_t i = 0; varve_run_command(run, i); i++) {
            snprintf(frames + strlen(frames), 8, "%d ", varve_run_frame(run));
        }
    }
    assert_string_equal(frames, expected);
}

static void entries_run_in_the_frames_that_they_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'frame': 7", "7 "},
        {"'at': 0.11", "7 "},
        {"'frame': 10, 'every': 20", "10 30 50 "},
        {"'frame': 10, 'every': 5, 'until': 20", "10 15 20 "},
        {"'frame': 61", ""},
        {"'when': {'metric': 'ball.x', 'min': 0.16}", "11 "},
        {"'when': {'metric': 'ball.x', 'min': 0.16}, 'delay': 0.1, 'every': 20", "17 37 57 "},
        {"'when': {'metric': 'ball.x', 'min': 0.16, 'from': 15}", "16 "},
        {"'when': [{'metric': 'ball.x', 'min': 0.16}, {'event': 'physics.collision', 'min': 1}]",
         "31 "},
        {"'when': [{'metric': 'ball.x', 'min': 0.16}, {'metric': 'ball.x', 'max': 0.1}]", ""},
        {"'upon': {'event': 'physics.collision'}, 'delay': 0.05", "34 "},
        {"'upon': {'event': 'physics.collision', 'id': 'wall'}", "31 "},
        {"'upon': {'event': 'physics.collision', 'id': 'flag'}", ""},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        varve_run *run = test_run(NULL, "{" WORLD ", 'script': [{%s, " PUSH "}]}", cases[i][0]);
        assert_commands_in(run, cases[i][1]);
        test_end(run);
    }
}

static void entries_of_one_frame_run_in_file_order_and_an_event_gives_its_position(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL,
        "{" WORLD ", 'script': ["
        "{'frame': 31, 'do': 'physics.teleport', 'id': 'late', 'position': [-5, 0, 0]},"
        "{'frame': 1, 'every': 30, 'do': 'physics.teleport', 'id': 'flag', 'position': [-7, 0, 0]},"
        "{'upon': {'event': 'physics.collision'}, 'do': 'physics.teleport', 'id': 'flag'},"
        "{'frame': 31, 'do': 'physics.remove', 'id': 'flag'},"
        "{'frame': 0, 'do': 'physics.add', 'id': 'late', 'size': [1, 1, 1], 'position': [-3, 0, "
        "0]}]}");
    assert_near(test_metric(run, "late.x"), -3, 0);
    test_run_to(run, 31);
    assert_near(test_metric(run, "late.x"), -5, 0);
    assert_near(varve_value_number(varve_value_find(varve_run_command(run, 1), "position[0]")), -7,
                0);
    assert_near(varve_value_number(varve_value_find(varve_run_command(run, 2), "position[0]")),
                0.595, 1e-3);
    assert_string_equal(varve_value_text(varve_value_find(varve_run_command(run, 3), "do")),
                        "physics.remove");
    test_end(run);
}

static void an_event_moves_nothing_that_is_patched_or_follows(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{" WORLD ", 'sediment': {'lights': [{'id': 'lamp'}]}, 'script': ["
              "{'upon': {'event': 'physics.collision'}, 'do': 'sediment.light', 'id': 'lamp', "
              "'on': false},"
              "{'upon': {'event': 'physics.collision'}, 'do': 'sediment.add_light', 'id': 'a', "
              "'follow': 'ball'},"
              "{'upon': {'event': 'physics.collision'}, 'do': 'sediment.add_light', 'id': 'b'}]}");
    test_run_to(run, 31);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(varve_value_find(varve_run_command(run, i), "position") != NULL, i == 2);
    }
    test_end(run);
}

static void expectations_are_decided_in_the_right_frame(void **state) {
    (void)state;
    static const struct {
        const char *test;
        varve_verdict verdict;
        int32_t frame;
    } cases[] = {
        {"'metric': 'ball.x', 'frame': 6, 'equals': 0.1, 'tolerance': 1e-9", VARVE_PASSED, 6},
        {"'metric': 'ball.x', 'frame': 6, 'equals': 0.11, 'tolerance': 0.009", VARVE_FAILED, 6},
        {"'metric': 'flag.x', 'min': -9, 'max': -9", VARVE_PASSED, 60},
        {"'metric': 'ball.x', 'always': true, 'max': 0.16", VARVE_FAILED, 10},
        {"'metric': 'ball.x', 'always': true, 'to': 9, 'max': 0.16", VARVE_PASSED, 9},
        {"'metric': 'ball.x', 'from': 9, 'min': 0.16", VARVE_FAILED, 9},
        {"'event': 'physics.collision', 'to': 29, 'equals': 0", VARVE_PASSED, 29},
        {"'event': 'physics.collision', 'from': 31, 'min': 1", VARVE_FAILED, 60},
        {"'event': 'physics.collision', 'frame': 30, 'id': 'ball', 'equals': 1", VARVE_PASSED, 30},
        {"'event': 'physics.collision', 'always': true, 'max': 0", VARVE_FAILED, 30},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        varve_run *run = test_run(NULL, "{" WORLD ", 'expect': [{%s}]}", cases[i].test);
        test_run_to(run, 60);
        assert_int_equal(varve_run_expectation(run, 0)->verdict, cases[i].verdict);
        assert_int_equal(varve_run_expectation(run, 0)->frame, cases[i].frame);
        assert_int_equal(varve_run_passed(run), cases[i].verdict == VARVE_PASSED);
        test_end(run);
    }
}

static varve_run *scripted_run(const char *delay) {
    return test_run(NULL,
                    "{" WORLD ", 'script': [{'when': {'metric': 'ball.x', 'min': 0.16}, " PUSH "},"
                    "{'upon': {'event': 'physics.collision'}, 'delay': %s, " PUSH "},"
                    "{'frame': 5, 'every': 25, " PUSH "}],"
                    "'expect': [{'event': 'physics.collision', 'equals': 1}]}",
                    delay);
}

static void a_snapshot_holds_the_scripts_progress_and_a_bad_one_changes_nothing(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_run *first = scripted_run("0.1"), *second = scripted_run("0.1"),
              *other = scripted_run("0.2");
    uint8_t *bytes;
    size_t size;
    test_run_to(first, 33);
    assert_ok(varve_run_snapshot(first, memory, (void **)&bytes, &size, &test_error));
    assert_refused(varve_run_restore(other, bytes, size, &test_error), "another scenario");

    uint64_t before = test_hash(second);
    for (size_t at = 0; at < size; at++) {
        bytes[at] ^= 4;
        assert_refused(varve_run_restore(second, bytes, size, &test_error), "snapshot");
        bytes[at] ^= 4;
        assert_refused(varve_run_restore(second, bytes, at, &test_error), "snapshot");
    }
    assert_true(test_hash(second) == before && varve_run_frame(second) == 0);

    assert_ok(varve_run_restore(second, bytes, size, &test_error));
    assert_commands_in(second, "37 55 ");
    assert_int_equal(varve_run_expectation(second, 0)->verdict, VARVE_PASSED);
    assert_int_equal(test_event_total(second, "physics.collision"), 1);
    test_end(first);
    test_end(second);
    test_end(other);
    varve_memory_destroy(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_run_in_the_frames_that_they_name),
        cmocka_unit_test(entries_of_one_frame_run_in_file_order_and_an_event_gives_its_position),
        cmocka_unit_test(an_event_moves_nothing_that_is_patched_or_follows),
        cmocka_unit_test(expectations_are_decided_in_the_right_frame),
        cmocka_unit_test(a_snapshot_holds_the_scripts_progress_and_a_bad_one_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
