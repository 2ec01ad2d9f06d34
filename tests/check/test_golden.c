/* The golden format, and what comparing two records says. */
#include "check/drift.h"
#include "support.h"

#include <stdlib.h>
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

static golden record_of(varve_memory *memory, const uint32_t digests[FRAMES + 1]) {
    golden record = {.frames = FRAMES};
    golden_track track = {.name = "sand", .behaviour = 1};
    for (int32_t frame = 0; frame <= FRAMES; frame++) {
        assert_true(golden_mark_frame(memory, &track, frame, digests[frame]));
    }
    assert_true(VARVE_PUSH(memory, &record.tracks, track));
    return record;
}

static char *keep(varve_memory *memory, FILE *stream, char **text) {
    assert_int_equal(fclose(stream), 0);
    char *kept = varve_alloc_text(memory, *text);
    free(*text);
    return kept;
}

static char *text_of(varve_memory *memory, const golden *record) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    golden_write(stream, record);
    return keep(memory, stream, &text);
}

/* NULL if they agree. */
static char *report_of(varve_memory *memory, const golden *old, const golden *now, int32_t *frame) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool changed = drift_report(stream, old, now, false, frame);
    char *report = keep(memory, stream, &text);
    return changed ? report : NULL;
}

static varve_status parse(varve_memory *memory, const char *text, size_t size, golden *record) {
    return golden_parse(memory, (const uint8_t *)text, size, record, &test_error);
}

static void a_change_in_any_one_frame_is_found_there_through_the_file(void **state) {
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(5); seed++) {
        uint32_t digests[FRAMES + 1];
        draw_digests(seed, digests);
        golden written = record_of(*state, digests), old;
        const char *text = text_of(*state, &written);
        assert_ok(parse(*state, text, strlen(text), &old));
        int32_t found = 0;
        assert_null(report_of(*state, &old, &written, &found));
        for (int32_t frame = 0; frame <= FRAMES; frame++) {
            digests[frame] ^= 1U;
            golden now = record_of(*state, digests);
            digests[frame] ^= 1U;
            assert_non_null(report_of(*state, &old, &now, &found));
            assert_int_equal(found, frame);
        }
    }
}

static void a_subsystem_at_rest_takes_one_line(void **state) {
    golden record = record_of(*state, still);
    assert_non_null(strstr(text_of(*state, &record), "chain 0000000000000000\n0 AAAA\n\nend\n"));
}

static void a_file_cut_anywhere_is_refused(void **state) {
    uint32_t digests[FRAMES + 1];
    draw_digests(1, digests);
    golden record = record_of(*state, digests);
    const char *text = text_of(*state, &record);
    for (size_t size = 0; size + 1 < strlen(text); size++) {
        assert_refused(parse(*state, text, size, &record), "expected");
    }
}

static void a_later_format_and_a_repeated_name_are_refused(void **state) {
    golden record = record_of(*state, still);
    assert_true(VARVE_PUSH(*state, &record.tracks, record_of(*state, still).tracks.items[0]));
    const char *text = text_of(*state, &record);
    assert_refused(parse(*state, text, strlen(text), &record), "each name once");
    text = "varve-golden 2\n";
    assert_refused(parse(*state, text, strlen(text), &record), "format 2");
}

static void the_chain_catches_what_the_digests_miss(void **state) {
    golden old = record_of(*state, still), now = record_of(*state, still);
    now.tracks.items[0].chain = 1;
    assert_non_null(strstr(report_of(*state, &old, &now, &(int32_t){0}), "sand changed"));
}

static void a_new_version_explains_a_change_and_is_none_itself(void **state) {
    golden old = record_of(*state, still), now = record_of(*state, still);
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
    golden old = record_of(*state, still), now = record_of(*state, late);
    assert_true(VARVE_PUSH(*state, &old.tracks, record_of(*state, still).tracks.items[0]));
    assert_true(VARVE_PUSH(*state, &now.tracks, record_of(*state, early).tracks.items[0]));
    old.tracks.items[1].name = now.tracks.items[1].name = "wind";
    assert_non_null(strstr(report_of(*state, &old, &now, &(int32_t){0}), "frame 3: wind changed"));
    now.tracks.count = 1;
    assert_non_null(strstr(report_of(*state, &old, &now, &(int32_t){0}), "wind no longer runs"));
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
    };
    return cmocka_run_group_tests(tests, make_pool, destroy_pool);
}
