/* A host's layers of generation, and fetching one chunk's views. */
#include "rig.h"

#include "platform/folders.h"

#include <varve/terrain.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* values: a wall's type and its height above the ground. It stands on x from 40 to 44. */
static bool wall_reach(const varve_layer_call *call, varve_ivec3 *first, varve_ivec3 *last) {
    first->x = 40;
    last->x = 44;
    return call->value_count == 2;
}

static bool wall_touches(const varve_layer_call *call) {
    return call->corner.y < call->highest + call->values[1] &&
           call->corner.y + VARVE_CHUNK > call->lowest;
}

/* It writes beyond its reach, which must have no effect. */
static void wall_generate(const varve_layer_call *call, uint16_t blocks[32][32][32]) {
    for (int i = 0; i < 32 * 32 * 32; i++) {
        int above = call->corner.y + i % 32 - call->heights[i / 1024][i / 32 % 32];
        if (above >= 0 && above < call->values[1]) {
            blocks[i / 1024][i / 32 % 32][i % 32] = (uint16_t)call->values[0];
        }
    }
}

static void gild(const varve_layer_call *call, uint16_t blocks[32][32][32]) {
    for (int i = 0; i < 32 * 32 * 32; i++) {
        uint16_t *block = &blocks[i / 1024][i / 32 % 32][i % 32];
        *block = *block == *(const uint16_t *)call->user ? TERRAIN_GOLD : *block;
    }
}

static uint16_t gilded = 77;
static varve_layer layers[] = {
    {VARVE_LAYER("test-wall", 1), .reach = wall_reach, .touches = wall_touches,
     .generate = wall_generate},
    {VARVE_LAYER("test-gild", 1), .user = &gilded, .generate = gild},
};
static const varve_subsystem plugin = {VARVE_SUBSYSTEM("test-layers"), VARVE_LAYERS(layers)};
static const varve_subsystem *const plugins[] = {&plugin};
static const varve_options options = {
    .size = sizeof options, .threads = 2, .plugins = plugins, .plugin_count = 1};

#define LAND                                                                                       \
    "{'frames': 9, 'terrain': {'size': [4000, 200, 4000], 'ground': 60, 'relief': 50, 'probes': "  \
    "[{'id': 'all', 'block': [20, 0, -20], 'to': [69, 199, 19]}], %s}}"
#define WALL "{'name': 'test-wall', 'values': [77, 50]}"

static void layers_run_in_order_within_their_reach_and_are_solid(void **state) {
    (void)state;
    varve_run *bare = test_run(NULL, LAND, "'lod_levels': 0");
    varve_run *run = test_run(&options, LAND, "'layers': [" WALL ", {'name': 'test-gild'}]");
    rig_map before = rig_read(bare, "all"), after = rig_read(run, "all");
    varve_context *context = varve_world_context(varve_run_world(run));
    IBOX_EACH(at, before.box) {
        int32_t ground = terrain_height(&rig_state(bare)->blocks.generator, at.x, at.z);
        bool walled = at.x >= 40 && at.x <= 44;
        assert_int_equal(rig_block(&after, at), walled && at.y >= ground && at.y < ground + 50
                                                    ? TERRAIN_GOLD
                                                    : rig_block(&before, at));
        if (at.y == 0) {
            assert_near(varve_ground(context, at.x, at.z), ground + 50 * walled, 0);
        }
    }
    varve_hit hit;
    varve_cast(context, VARVE_BLOCKS_LIGHT,
               &(varve_ray){{0, varve_ground(context, 40, 0) - 0.5, 0.5}, {100, 0, 0}}, &hit, 1);
    assert_near(hit.t, 0.4, 0);
    free(before.blocks);
    free(after.blocks);
    test_end(bare);
    test_end(run);
}

static void far_rings_take_a_layer_for_ground(void **state) {
    (void)state;
    varve_run *run =
        test_run(&options, LAND,
                 "'layers': [" WALL "], 'lod_levels': 1, 'lod_builds': true, 'viewers': [{'id': "
                 "'eye', 'radius': 0, 'position': [0, 60, 0]}]");
    test_command(run, "terrain.bake", "{'min': [32, 0, 0], 'max': [47, 199, 31]}");
    rig_step(run);
    terrain_top top = terrain_top_of(&rig_state(run)->blocks, 42, 3, true, 199);
    assert_int_equal(top.height, terrain_height(&rig_state(run)->blocks.generator, 42, 3) + 50);
    assert_int_equal(top.type, 77);
    assert_int_equal(test_view(run, "eye", "lod_builds").shape[0], 0);
    test_end(run);
}

static void another_version_is_refused_by_worlds_and_snapshots(void **state) {
    (void)state;
    char path[OS_PATH_SIZE];
    assert_true(os_make_scratch_file(path, sizeof path));
    varve_options stored = options;
    stored.store = path;
    stored.store_writable = true;
    varve_run *run = test_run(&stored, LAND, "'layers': [" WALL "]");
    varve_memory *memory = varve_memory_create(NULL);
    void *bytes;
    size_t size;
    assert_ok(varve_run_snapshot(run, memory, &bytes, &size, &test_error));
    assert_ok(varve_world_finish(varve_run_world(run), &test_error));
    test_end(run);
    assert_ok(test_try(&stored, LAND, "'layers': [" WALL "]"));
    assert_refused(test_try(&stored, LAND, "'layers': [{'name': 'test-wall', 'values': [77, 51]}]"),
                   "other generator settings");
    layers[0].version = 2;
    assert_refused(test_try(&stored, LAND, "'layers': [" WALL "]"),
                   "it has \"layer test-wall version 1");
    run = test_run(&options, LAND, "'layers': [" WALL "]");
    assert_refused(varve_run_restore(run, bytes, size, &test_error),
                   "another version of a terrain layer");
    layers[0].version = 1;
    test_end(run);
    varve_memory_destroy(memory);
    assert_int_equal(unlink(path), 0);
}

static void a_layer_that_is_missing_or_unfit_is_named(void **state) {
    (void)state;
    assert_refused(test_try(NULL, LAND, "'layers': [" WALL "]"), "has a layer \"test-wall\"");
    assert_refused(test_try(&options, LAND, "'layers': [{'name': 'test-wall'}]"),
                   "does not take these values");
    layers[1].name = "gild";
    assert_refused(test_try(&options, LAND, "'lod_levels': 0"), "hyphen");
    layers[1].name = "test-wall";
    assert_refused(test_try(&options, LAND, "'lod_levels': 0"), "taken");
    layers[1].name = "test-gild";
}

static void a_chunks_views_are_found_by_its_coordinates(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 9, 'terrain': {'generator': 'flat', 'ground': 40, 'viewers': "
                       "[{'id': 'eye', 'radius': 1, 'position': [0, 40, 0]}]}}");
    test_run_to(run, 2);
    const varve_world *world = varve_run_world(run);
    varve_view view = {.size = sizeof view};
    assert_ok(varve_world_chunk_view(world, "mesh", ivec3(-1, 1, 1), &view, &test_error));
    assert_string_equal(view.part, "-1_1_1");
    assert_int_equal(view.shape[0], 1);
    assert_near(view.origin.x, -32, 0);
    assert_int_equal(((const uint8_t *)view.data)[1], 8);
    assert_ok(varve_world_chunk_view(world, "mesh_type", ivec3(2, 1, 1), &view, &test_error));
    assert_int_equal(view.shape[0], 0);
    uint16_t pair[2];
    assert_ok(varve_world_chunk_view(world, "chunk", ivec3(900, 1, 0), &view, &test_error));
    assert_true(varve_view_read(&view, (size_t[]){0, 7, 0}, (size_t[]){1, 9, 1}, pair));
    assert_memory_equal(pair, ((uint16_t[]){TERRAIN_STONE, TERRAIN_AIR}), sizeof pair);
    assert_refused(varve_world_chunk_view(world, "mesh", ivec3(0, -1, 0), &view, &test_error),
                   "beyond the face");
    assert_refused(varve_world_chunk_view(world, "meshes", ivec3(0, 0, 0), &view, &test_error),
                   "mesh");
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_run_in_order_within_their_reach_and_are_solid),
        cmocka_unit_test(far_rings_take_a_layer_for_ground),
        cmocka_unit_test(another_version_is_refused_by_worlds_and_snapshots),
        cmocka_unit_test(a_layer_that_is_missing_or_unfit_is_named),
        cmocka_unit_test(a_chunks_views_are_found_by_its_coordinates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
