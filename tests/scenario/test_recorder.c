/* Live play, with a host's own solids, against its replay without the host. */
#include "support.h"

#include <varve/golden.h>
#include <varve/recorder.h>

#include <stdio.h>
#include <string.h>

enum { FRAMES = 80, DOOR_GOES = 40 };

/* A floor, and on it a wall that goes away. */
typedef struct level {
    varve_convex boxes[2];
    size_t count;
} level;

static void cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    const level *own = self;
    for (size_t i = 0; mask && i < count * own->count; i++) {
        varve_hit hit = {.id = varve_id_of("level"), .part = i % own->count};
        const varve_ray *ray = &rays[i / own->count];
        if (varve_convex_cast(&own->boxes[hit.part], ray->from, ray->along, &hit.t, &hit.normal) &&
            hit.t < hits[i / own->count].t) {
            hits[i / own->count] = hit;
        }
    }
}

static bool gather(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user) {
    const level *own = self;
    bool going = true;
    for (size_t i = 0; mask && going && i < own->count; i++) {
        going = !varve_bounds_touch(box, varve_convex_bounds(&own->boxes[i])) ||
                sink(user,
                     &(varve_part){.shape = own->boxes[i], .id = varve_id_of("level"), .part = i});
    }
    return going;
}

static varve_value *parse(const char *text) {
    char json[512];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    varve_value *value;
    assert_ok(varve_json_parse(json, strlen(json), NULL, &value, &test_error));
    return value;
}

static void command(varve_recorder *recorder, const char *name, const char *args) {
    varve_value *value = parse(args);
    assert_ok(varve_recorder_command(recorder, name, value, &test_error));
    varve_value_destroy(value);
}

static void give_input(varve_recorder *recorder, level *host, int frame) {
    if (frame % 25 == 0) {
        command(recorder, "physics.add",
                "{'id': 'shot', 'size': [0.2, 0.2, 0.2], 'position': [3, 0.4, 0]}");
        command(recorder, "blood.burst", "{'position': [-3, 1], 'count': 20, 'spread': 2}");
    }
    if (frame == 20 || frame == 45) {
        command(recorder, "physics.remove",
                frame == 20 ? "{'id': 'shot', 'forget': true}" : "{'id': 'shot'}");
    }
    if (frame == DOOR_GOES) {
        host->count = 1;
        varve_change change = {varve_convex_bounds(&host->boxes[1]),
                               VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION, false};
        assert_ok(varve_recorder_changed(recorder, change, &test_error));
    }
}

/* Plays and saves, and gives each frame's hash. The journal then goes on for one more frame. */
static void play(uint64_t hashes[FRAMES + 1]) {
    level host = {{varve_convex_box((varve_bounds){{-9, -1, -9}, {9, 0, 9}}),
                   varve_convex_box((varve_bounds){{-1, 0, 2}, {1, 3, 2.2}})},
                  2};
    varve_solids solids = {.size = sizeof solids,
                           .mask = VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION,
                           .cast = cast,
                           .gather = gather};
    varve_options options = {
        .size = sizeof options, .threads = 1, .solids = &solids, .user = &host};
    varve_value *description =
        parse("{'seed': 5, 'blood': {},"
              " 'physics': {'bodies': [{'id': 'vase', 'size': [0.2, 0.2, 0.2], 'position': [0, "
              "3.1, 2.1]}]},"
              " 'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1], 'position': [0, 1, 0]}],"
              " 'lights': [{'id': 'lamp', 'position': [0, 1, 5], 'rate': 6}]}}");
    varve_recorder *recorder;
    assert_ok(varve_recorder_create(description, &options, "recorder-journal.json", &recorder,
                                    &test_error));
    for (int frame = 0; frame <= FRAMES; frame++) {
        give_input(recorder, &host, frame);
        assert_ok(varve_recorder_step(recorder, &test_error));
        assert_ok(
            varve_world_hash(varve_recorder_world(recorder), &hashes[frame], NULL, &test_error));
        if (frame == 10 || frame == FRAMES) {
            assert_ok(varve_recorder_save(recorder, "recorder-saved.json", "recorder-saved.golden",
                                          &test_error));
        }
    }
    assert_refused(varve_recorder_save(recorder, "recorder-journal.json", "x", &test_error),
                   "would replace the journal");
    assert_ok(varve_recorder_step(recorder, &test_error));

    /* The recorder is still open, so the files are as a crash would leave them. */
    varve_run *run = test_run_file(NULL, "recorder-journal.json");
    assert_int_equal(varve_run_frames(run), FRAMES + 1);
    test_run_to(run, FRAMES);
    assert_int_equal(test_hash(run), hashes[FRAMES]);
    test_end(run);

    assert_ok(varve_world_step(varve_recorder_world(recorder), &test_error));
    assert_refused(varve_recorder_step(recorder, &test_error), "behind the recorder's back");
    varve_recorder_destroy(recorder);
    varve_value_destroy(description);
}

static void a_replay_without_the_host_gives_the_bits_of_play_with_every_kernel(void **state) {
    (void)state;
    uint64_t hashes[FRAMES + 1];
    play(hashes);
    for (varve_kernel kernel = VARVE_KERNEL_REFERENCE; varve_kernel_name(kernel); kernel++) {
        if (!varve_kernel_available(kernel)) {
            continue;
        }
        varve_run *run = test_run_file(TEST_OPTIONS(kernel, 1), "recorder-saved.json");
        for (int frame = 0; frame <= FRAMES; frame++) {
            test_run_to(run, frame);
            if (frame % 7 == 0) {
                assert_ok(varve_world_rebuild(varve_run_world(run), &test_error));
            }
            assert_int_equal(test_hash(run), hashes[frame]);
            /* The wall shades the slab and holds up the vase, and the floor holds up the shot. */
            assert_true((test_metric(run, "slab.filled") == 1000) == (frame < DOOR_GOES + 9));
            assert_true((test_metric(run, "vase.y") > 3.099) == (frame < DOOR_GOES));
        }
        assert_near(test_metric(run, "shot.y"), 0.1, 0.01);
        test_end(run);
    }
}

static void the_saved_golden_is_that_of_the_saved_scenario(void **state) {
    (void)state;
    uint64_t hashes[FRAMES + 1];
    play(hashes);
    static char saved[1 << 14];
    FILE *file = fopen("recorder-saved.golden", "rb");
    size_t size = fread(saved, 1, sizeof saved, file);
    fclose(file);
    varve_scenario *scenario;
    varve_run *run;
    varve_golden *expected, *found;
    assert_ok(varve_scenario_load("recorder-saved.json", &scenario, &test_error));
    assert_ok(varve_run_create(scenario, NULL, -1, &run, &test_error));
    assert_ok(varve_golden_record(run, &found, &test_error));
    assert_ok(varve_golden_parse(saved, size, NULL, &expected, &test_error));
    varve_memory *memory = varve_memory_create(NULL);
    char *report;
    assert_true(varve_golden_agrees(expected, found, false, memory, &report, &(int32_t){0}));
    assert_string_equal(report, "");
    varve_memory_destroy(memory);
    varve_golden_destroy(expected);
    varve_golden_destroy(found);
    test_end(run);
}

static void a_changed_script_still_meets_the_parts_that_play_found(void **state) {
    (void)state;
    uint64_t hashes[FRAMES + 1];
    play(hashes);
    varve_run *run = test_run_file(NULL, "recorder-saved.json");
    test_command(run, "physics.add", "{'id': 'new', 'size': [1, 1, 1], 'position': [-6, 1, 6]}");
    test_run_to(run, FRAMES);
    assert_near(test_metric(run, "new.y"), 0.5, 0.01);
    test_end(run);
}

static int remove_files(void **state) {
    (void)state;
    return remove("recorder-journal.json") | remove("recorder-journal.solids") |
           remove("recorder-saved.json") | remove("recorder-saved.solids") |
           remove("recorder-saved.golden");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_without_the_host_gives_the_bits_of_play_with_every_kernel),
        cmocka_unit_test(the_saved_golden_is_that_of_the_saved_scenario),
        cmocka_unit_test(a_changed_script_still_meets_the_parts_that_play_found),
    };
    return cmocka_run_group_tests(tests, NULL, remove_files);
}
