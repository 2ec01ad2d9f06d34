/* Edits, evictions, saves, reopenings and snapshots, against a plain map of blocks. */
#include "rig.h"

#include "platform/folders.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Long enough for fills that are kept as boxes, and over several regions. */
#define SCENARIO                                                                                   \
    "{'frames': 100000, 'seed': %d, 'terrain': {'size': [2800, 34, 34], 'ground': 24, 'relief': "  \
    "30, 'cache_chunks': %d, 'probes': [{'id': 'all', 'block': [-1400, 0, -17], 'to': [1399, 33, " \
    "16]}]}}"

/* Small enough for fills of whole chunks. */
#define CUBE                                                                                       \
    "{'frames': 100000, 'seed': %d, 'terrain': {'size': [192, 96, 128], 'ground': 60, 'relief': "  \
    "30, 'cache_chunks': %d, 'probes': [{'id': 'all', 'block': [-96, 0, -64], 'to': [95, 95, "     \
    "63]}]}}"

typedef struct trial {
    bool cube;
    int seed, cache;
    char path[OS_PATH_SIZE];
    uint64_t stream;
    varve_run *run;
    rig_map map;
    uint16_t *saved, *remembered; /* the map at the last save, and at the snapshot */
    size_t bytes;
    varve_memory *memory;
    void *snapshot;
    size_t snapshot_size;
    uint64_t snapshot_hash, trail;
} trial;

static void open_world(trial *at, bool writable) {
    varve_options options = {
        .size = sizeof options, .threads = 1, .store = at->path, .store_writable = writable};
    at->run = test_run(&options, at->cube ? CUBE : SCENARIO, at->seed, at->cache);
}

static void compare(const trial *at) {
    rig_map found = rig_read(at->run, "all");
    assert_true(memcmp(found.blocks, at->map.blocks, at->bytes) == 0);
    size_t solid = 0;
    for (size_t i = 0; i < at->bytes / sizeof *found.blocks; i++) {
        solid += found.blocks[i] != TERRAIN_AIR;
    }
    assert_near(test_metric(at->run, "all.solid"), (double)solid, 0);
    free(found.blocks);
}

static ibox random_box(trial *at) {
    ibox face = at->map.box;
    varve_ivec3 corner = rig_place(&at->stream, face);
    ibox box = ibox_between(corner, rig_place(&at->stream, face));
    switch (rig_random(&at->stream, 0, 9)) {
    case 0:
        return ibox_grow(face, -rig_random(&at->stream, 0, 1));
    case 1:
    case 2:
        box = terrain_chunks_of(box);
        box = terrain_blocks_in(box);
        return ibox_intersection(ibox_intersection(box, ibox_around(corner, 70)), face);
    case 3:
    case 4:
    case 5:
        return ibox_cell(corner);
    default:
        return ibox_intersection(box, ibox_around(corner, 40));
    }
}

static void edit(trial *at) {
    ibox box = random_box(at);
    uint16_t type = (uint16_t)terrain_max(rig_random(&at->stream, -2, 3) * 300, 0);
    rig_fill(at->run, box, type);
    ibox rows = box;
    rows.high.x = rows.low.x + 1;
    IBOX_EACH(start, rows) {
        uint16_t *row = rig_cell(&at->map, start);
        for (int32_t x = 0; x < box.high.x - box.low.x; x++) {
            row[x] = type;
        }
    }
}

static void play_frame(trial *at) {
    for (int32_t left = rig_random(&at->stream, 1, 5); left > 0; left--) {
        int32_t choice = rig_random(&at->stream, 0, 9);
        if (choice == 0) {
            ibox box = random_box(at);
            test_command(at->run, "terrain.bake", "{'min': [%d, %d, %d], 'max': [%d, %d, %d]}",
                         box.low.x, box.low.y, box.low.z, box.high.x - 1, box.high.y - 1,
                         box.high.z - 1);
        } else if (choice == 1) {
            test_command(at->run, "terrain.save", "{}");
            if (rig_state(at->run)->context->store_writable) {
                memcpy(at->saved, at->map.blocks, at->bytes);
            }
        } else {
            edit(at);
        }
    }
    rig_step(at->run);
    assert_ok(varve_world_check(varve_run_world(at->run), &test_error));
    assert_true(test_metric(at->run, "terrain.resident") <= at->cache);
    terrain_accessor accessor = {.blocks = &rig_state(at->run)->blocks};
    for (int i = 0; i < 12; i++) {
        varve_ivec3 block = rig_place(&at->stream, ibox_grow(at->map.box, 1));
        assert_int_equal(terrain_read(&accessor, block), rig_block(&at->map, block));
    }
}

static void interrupt(trial *at) {
    int32_t choice = rig_random(&at->stream, 0, 7);
    if (choice == 0) {
        at->snapshot_hash = test_hash(at->run);
        assert_ok(varve_run_snapshot(at->run, at->memory, &at->snapshot, &at->snapshot_size,
                                     &test_error));
        memcpy(at->remembered, at->map.blocks, at->bytes);
    } else if (choice == 1 && at->snapshot != NULL) {
        assert_ok(varve_run_restore(at->run, at->snapshot, at->snapshot_size, &test_error));
        assert_int_equal(test_hash(at->run), at->snapshot_hash);
        memcpy(at->map.blocks, at->remembered, at->bytes);
        compare(at);
    } else if (choice == 2 || choice == 3) {
        if (choice == 2 && rig_state(at->run)->context->store_writable) {
            assert_ok(varve_world_finish(varve_run_world(at->run), &test_error));
            memcpy(at->saved, at->map.blocks, at->bytes);
        }
        test_end(at->run);
        open_world(at, rig_random(&at->stream, 0, 3) != 0);
        memcpy(at->map.blocks, at->saved, at->bytes);
        compare(at);
    }
}

/* Returns a hash of every frame's hash. */
static uint64_t play(int seed, int cache) {
    trial at = {.cube = seed % 2, .seed = seed, .cache = cache, .stream = (uint64_t)seed};
    assert_true(os_make_scratch_file(at.path, sizeof at.path));
    open_world(&at, true);
    at.memory = varve_memory_create(NULL);
    at.map = rig_read(at.run, "all");
    at.bytes = ibox_volume(at.map.box) * sizeof *at.map.blocks;
    at.saved = memcpy(varve_alloc(at.memory, at.bytes, 1), at.map.blocks, at.bytes);
    at.remembered = varve_alloc(at.memory, at.bytes, 1);
    for (int frame = 0; frame < 16; frame++) {
        play_frame(&at);
        at.trail = varve_mix(at.trail, test_hash(at.run));
        interrupt(&at);
    }
    compare(&at);
    test_end(at.run);
    free(at.map.blocks);
    varve_memory_destroy(at.memory);
    assert_int_equal(unlink(at.path), 0);
    return at.trail;
}

static void random_histories_agree_with_a_plain_map_at_any_cache_size(void **state) {
    (void)state;
    const int sizes[] = {1, 7, 2, 30};
    for (int seed = 0; seed < test_rounds(2); seed++) {
        assert_int_equal(play(seed, sizes[seed / 2 % 4] + seed % 2), play(seed, 1024));
    }
}

static void a_fill_of_nearly_the_whole_face_costs_no_chunks(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 9, 'terrain': {'probes': [{'id': 'corner', 'block': [65534, "
                       "8190, 65534], 'to': [65535, 8191, 65535]}]}}");
    rig_fill(run, ibox_inclusive(ivec3(-65535, 1, -65535), ivec3(65534, 8190, 65534)), 9);
    rig_step(run);
    assert_near(test_metric(run, "terrain.edits"), 131070.0 * 8190 * 131070, 0);
    assert_near(test_metric(run, "corner.solid"), 1, 0);
    assert_near(test_metric(run, "corner.type"), 9, 0);
    assert_near(test_metric(run, "terrain.resident"), 0, 0);
    assert_int_equal(test_view(run, "terrain", "ranges").shape[0], 1);
    test_end(run);
}

static void whole_chunks_are_shown_as_one_range(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'terrain': {'generator': 'flat'}}");
    rig_fill(run, ibox_inclusive(ivec3(32, 64, 96), ivec3(159, 127, 191)), 7);
    rig_step(run);
    int32_t box[6], type;
    varve_view view = test_view(run, "terrain", "ranges");
    assert_int_equal(view.shape[0], 1);
    assert_true(varve_view_read(&view, NULL, NULL, box));
    assert_memory_equal(box, ((int32_t[]){32, 64, 96, 160, 128, 192}), sizeof box);
    view = test_view(run, "terrain", "range_type");
    assert_true(varve_view_read(&view, NULL, NULL, &type));
    assert_int_equal(type, 7);
    test_end(run);
}

static void baked_chunks_run_no_generator(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 9, 'terrain': {'probes': [{'id': 'before', 'block': "
                       "[0, 900, 0], 'to': [63, 1099, 63]}]}}");
    test_command(run, "terrain.bake", "{'min': [0, 900, 0], 'max': [63, 1099, 63]}");
    rig_step(run);
    assert_near(test_counter(run, "terrain.raw_bytes"), 2 * 7 * 2 * 65536, 0);
    assert_true(test_counter(run, "terrain.stored_bytes") < 2 * 7 * 2 * 65536 / 100.0);
    double generated = test_metric(run, "terrain.generated");
    test_command(run, "terrain.add_probe",
                 "{'id': 'after', 'block': [0, 900, 0], 'to': [63, 1099, 63]}");
    rig_step(run);
    assert_near(test_metric(run, "terrain.generated"), generated, 0);
    assert_near(test_metric(run, "after.solid"), test_metric(run, "before.solid"), 0);
    test_end(run);
}

static void edits_that_cannot_work_are_refused_before_the_run(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"'terrain.set', 'block': [65536, 0, 0], 'type': 1", "outside the face"},
        {"'terrain.fill', 'min': [1, 1, 1], 'max': [2, 0, 2], 'type': 1", "max is below min"},
        {"'terrain.bake', 'min': [0, 0, 0], 'max': [9000, 900, 9000]", "one bake may take"},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        assert_refused(test_try(NULL,
                                "{'frames': 1, 'terrain': {}, 'script': [{'frame': 1, 'do': %s}]}",
                                cases[i][0]),
                       cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_histories_agree_with_a_plain_map_at_any_cache_size),
        cmocka_unit_test(a_fill_of_nearly_the_whole_face_costs_no_chunks),
        cmocka_unit_test(whole_chunks_are_shown_as_one_range),
        cmocka_unit_test(baked_chunks_run_no_generator),
        cmocka_unit_test(edits_that_cannot_work_are_refused_before_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
