/* The golden format, and what comparing two records says. */
#include "golden/golden.h"
#include "support.h"

#include <string.h>

enum { FRAMES = 99 };

static const uint32_t still[FRAMES + 1];

/* Digests as a restless subsystem gives them: stretches of change, and stretches of rest. */
static void draw_digests(uint64_t seed, uint32_t digests[FRAMES + 1]) {
    bool resting = false;
    for (uint64_t frame = 0; frame <= FRAMES; frame++) {
        uint64_t draw = varve_random(seed, frame);
        resting ^= draw % 16 == 0;
        digests[frame] = resting && frame > 0 ? digests[frame - 1] : (uint32_t)(draw >> 40);
    }
}

static varve_golden record_of(varve_memory *memory, const uint32_t digests[FRAMES + 1]) {
    varve_golden record = {.frames = FRAMES};
    golden_track track = {.name = "sand", .behaviour = 1};
    for (int32_t frame = 0; frame <= FRAMES; frame++) {
        assert_true(golden_mark_frame(memory, &track, frame, digests[frame]));
    }
    assert_true(VARVE_PUSH(memory, &record.tracks, track));
    return record;
}

/* NULL if they agree. */
static char *report_of(varve_memory *memory, const varve_golden *old, const varve_golden *now,
                       int32_t *frame) {
    char *report;
    return varve_golden_agrees(old, now, false, memory, &report, frame) ? NULL : report;
}

static varve_status parse(const char *text, size_t size, varve_golden **record) {
    return varve_golden_parse(text, size, "test.golden", record, &test_error);
}

static void a_change_in_any_one_frame_is_found_there_through_the_file(void **state) {
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(5); seed++) {
        uint32_t digests[FRAMES + 1];
        draw_digests(seed, digests);
        varve_golden written = record_of(*state, digests), *old;
        const char *text = varve_golden_text(*state, &written);
        assert_ok(parse(text, strlen(text), &old));
        int32_t found = 0;
        assert_null(report_of(*state, old, &written, &found));
        for (int32_t frame = 0; frame <= FRAMES; frame++) {
            digests[frame] ^= 1U;
            varve_golden now = record_of(*state, digests);
            digests[frame] ^= 1U;
            assert_non_null(report_of(*state, old, &now, &found));
            assert_int_equal(found, frame);
        }
        varve_golden_destroy(old);
    }
}

static void a_subsystem_at_rest_takes_one_line(void **state) {
    varve_golden record = record_of(*state, still);
    assert_non_null(
        strstr(varve_golden_text(*state, &record), "chain 0000000000000000\n0 AAAA\n\nend\n"));
}

static void a_file_cut_anywhere_is_refused(void **state) {
    uint32_t digests[FRAMES + 1];
    draw_digests(1, digests);
    varve_golden record = record_of(*state, digests);
    const char *text = varve_golden_text(*state, &record);
    for (size_t size = 0; size + 1 < strlen(text); size++) {
        assert_refused(parse(text, size, &(varve_golden *){0}), "expected");
    }
}

static void a_later_format_and_a_repeated_name_are_refused(void **state) {
    varve_golden record = record_of(*state, still);
    assert_true(VARVE_PUSH(*state, &record.tracks, record_of(*state, still).tracks.items[0]));
    const char *text = varve_golden_text(*state, &record);
    assert_refused(parse(text, strlen(text), &(varve_golden *){0}), "each name once");
    text = "varve-golden 2\n";
    assert_refused(parse(text, strlen(text), &(varve_golden *){0}), "format 2");
}

static void the_chain_catches_what_the_digests_miss(void **state) {
    varve_golden old = record_of(*state, still), now = record_of(*state, still);
    now.tracks.items[0].chain = 1;
    assert_non_null(strstr(report_of(*state, &old, &now, &(int32_t){0}), "sand changed"));
}

static void a_new_version_explains_a_change_and_is_none_itself(void **state) {
    varve_golden old = record_of(*state, still), now = record_of(*state, still);
    now.tracks.items[0].behaviour = 2;
    now.scenario = 1;
    assert_true(VARVE_PUSH(*state, &now.totals, (golden_total){.name = "sand.added_later"}));
    assert_null(report_of(*state, &old, &now, &(int32_t){0}));
    now.tracks.items[0].marks.items[0].digest = 1;
    assert_non_null(strstr(report_of(*state, &old, &now, &(int32_t){0}),
                           "the behaviour version of sand changed too, from 1 to 2"));
}

static void only_the_subsystems_that_change_first_are_named(void **state) {
    uint32_t early[FRAMES + 1] = {[3] = 1}, late[FRAMES + 1] = {[4] = 1};
    varve_golden old = record_of(*state, still), now = record_of(*state, late);
    assert_true(VARVE_PUSH(*state, &old.tracks, record_of(*state, still).tracks.items[0]));
    assert_true(VARVE_PUSH(*state, &now.tracks, record_of(*state, early).tracks.items[0]));
    old.tracks.items[1].name = now.tracks.items[1].name = "wind";
    assert_non_null(strstr(report_of(*state, &old, &now, &(int32_t){0}), "frame 3: wind changed"));
    now.tracks.count = 1;
    assert_non_null(strstr(report_of(*state, &old, &now, &(int32_t){0}), "wind no longer runs"));
}

static void frames_are_taken_once_each_and_in_order(void **state) {
    varve_run *run = test_run(NULL, "{'frames': 3, 'physics': {}}");
    varve_world *world = varve_run_world(run);
    varve_golden *golden;
    assert_ok(varve_golden_create(&golden, &test_error));
    assert_refused(varve_golden_finish(golden, world, varve_run_scenario(run), &test_error),
                   "whose frames");
    assert_ok(varve_golden_add_frame(golden, world, &test_error));
    assert_refused(varve_golden_add_frame(golden, world, &test_error), "each frame");
    test_run_to(run, 1);
    assert_ok(varve_golden_add_frame(golden, world, &test_error));
    assert_ok(varve_golden_finish(golden, world, varve_run_scenario(run), &test_error));
    test_run_to(run, 3);
    assert_refused(varve_golden_add_frame(golden, world, &test_error), "each frame");
    test_end(run);
    assert_non_null(strstr(varve_golden_text(*state, golden), "frames 1\n"));
    varve_golden_destroy(golden);
}

static int make_pool(void **state) {
    *state = varve_memory_create(NULL);
    return *state == NULL;
}

static int destroy_pool(void **state) {
    varve_memory_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_in_any_one_frame_is_found_there_through_the_file),
        cmocka_unit_test(a_subsystem_at_rest_takes_one_line),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_later_format_and_a_repeated_name_are_refused),
        cmocka_unit_test(the_chain_catches_what_the_digests_miss),
        cmocka_unit_test(a_new_version_explains_a_change_and_is_none_itself),
        cmocka_unit_test(only_the_subsystems_that_change_first_are_named),
        cmocka_unit_test(frames_are_taken_once_each_and_in_order),
    };
    return cmocka_run_group_tests(tests, make_pool, destroy_pool);
}
