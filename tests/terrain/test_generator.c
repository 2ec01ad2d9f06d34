/* The generators, and models as their last layer. */
#include "rig.h"

#include <stdlib.h>

static const uint16_t samples[] = {0, 65535, 32768, 1000, 20000, 40000};
static const varve_asset picture = {.size = sizeof(varve_asset),
                                    .kind = VARVE_ASSET_IMAGE,
                                    .samples = samples,
                                    .width = 3,
                                    .height = 2,
                                    .depth = 16};

static terrain_generator generator_of(const terrain_params *params, varve_context context) {
    terrain_generator generator;
    assert_ok(terrain_generator_init(&generator, &context, params));
    return generator;
}

static void compare_chunk(const terrain_generator *tuned, const terrain_generator *reference,
                          varve_ivec3 chunk, uint64_t *stream) {
    static terrain_chunk found, expected;
    terrain_generate(reference, chunk, &expected);
    terrain_generate(tuned, chunk, &found);
    assert_true(memcmp(&found, &expected, sizeof found) == 0);
    int32_t type = terrain_generated_type(tuned, chunk);
    assert_true(type == TERRAIN_MIXED || type == terrain_chunk_type(&expected));

    varve_ivec3 corner = rig_place(stream, TERRAIN_WHOLE);
    ibox part = ibox_between(corner, rig_place(stream, TERRAIN_WHOLE));
    memset(found.solid, 0x5a, sizeof found.solid);
    terrain_generate_solid(tuned, chunk, part, found.solid);
    IBOX_EACH(at, part) {
        size_t column = terrain_column_of(at.x, at.z);
        assert_false((found.solid[column] ^ expected.solid[column]) >> at.y & 1);
    }
}

static void columns_give_the_references_blocks_on_any_face(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    for (int round = 0; round < test_rounds(40); round++) {
        uint64_t stream = (uint64_t)round;
        terrain_params params = {.generator = round % 4 < 2 ? TERRAIN_HILLS : round % 4 - 1};
        ibox sizes = {{1, 1, 1}, {301, 301, 301}};
        params.size = round % 3 ? rig_place(&stream, sizes) : ivec3(131072, 8192, 131072);
        params.ground = rig_random(&stream, 0, params.size.y);
        params.relief = rig_random(&stream, 0, round % 5 ? 200 : 8192);
        params.heightmap = params.generator == TERRAIN_HEIGHTMAP ? &picture : NULL;
        varve_context context = {.memory = memory, .seed = stream};
        terrain_generator tuned = generator_of(&params, context);
        context.kernel = VARVE_KERNEL_REFERENCE;
        terrain_generator reference = generator_of(&params, context);
        for (int i = 0; i < 6; i++) {
            varve_ivec3 at = rig_place(&stream, tuned.face);
            at.x = i == 0 ? tuned.face.high.x - 1 : at.x;
            int32_t height = terrain_height(&tuned, at.x, at.z);
            assert_in_range(height, 0, terrain_highest(&tuned, ibox_cell(at)));
            at.y = i % 2 ? at.y : terrain_clamp(height - i * 4, 0, params.size.y - 1);
            compare_chunk(&tuned, &reference, terrain_chunk_of(at), &stream);
        }
    }
    varve_memory_destroy(memory);
}

static void a_heightmap_follows_its_formula_and_repeats_its_edge(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    terrain_params params = {.size = {64, 64, 64},
                             .generator = TERRAIN_HEIGHTMAP,
                             .ground = 5,
                             .relief = 20,
                             .heightmap = &picture};
    terrain_generator generator = generator_of(&params, (varve_context){.memory = memory});
    const int32_t expected[][3] = {{0, 0, 5},   {1, 0, 24},  {2, 0, 15},   {1, 1, 11},
                                   {-9, -9, 5}, {1, -3, 24}, {31, 31, 17}, {32, 0, 0}};
    for (size_t i = 0; i < VARVE_COUNT(expected); i++) {
        assert_int_equal(terrain_height(&generator, expected[i][0], expected[i][1]),
                         expected[i][2]);
    }
    static terrain_chunk chunk;
    terrain_generate(&generator, ivec3(0, 0, 0), &chunk);
    const uint16_t column[] = {1, 2, 2, 2, 3, 0};
    assert_memory_equal(chunk.blocks[0], column, sizeof column);
    varve_memory_destroy(memory);
}

static void hills_have_soil_strata_ores_caves_and_a_rim_of_mountains(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 1, 'seed': 3, 'terrain': {'probes': [{'id': 'core', "
                       "'block': [0, 0, 0], 'to': [63, 1099, 63]}]}}");
    rig_map map = rig_read(run, "core");
    size_t counts[TERRAIN_GOLD + 1] = {0}, hollow = 0;
    IBOX_EACH(at, map.box) {
        uint16_t type = *rig_cell(&map, at);
        counts[terrain_min(type, TERRAIN_GOLD)]++;
        hollow += type == TERRAIN_AIR && at.y < 900;
    }
    assert_int_equal(counts[TERRAIN_GRASS], 64 * 64);
    assert_int_equal(counts[TERRAIN_DIRT], 3 * 64 * 64);
    assert_in_range(hollow, 1000, 64 * 64 * 900 / 10);
    for (size_t type = TERRAIN_LIMESTONE; type <= TERRAIN_GOLD; type++) {
        assert_int_not_equal(counts[type], 0);
    }
    varve_context *context = varve_world_context(varve_run_world(run));
    assert_near(varve_ground(context, 30000, -30000), 1024, 64);
    assert_true(varve_ground(context, 65500, 0) > 2000 && varve_ground(context, 9, -65500) > 2000);
    assert_near(test_metric(run, "terrain.spawn_y"),
                varve_ground(context, test_metric(run, "terrain.spawn_x"),
                             test_metric(run, "terrain.spawn_z")),
                0);
    free(map.blocks);
    test_end(run);
}

/* Saved worlds rest on these blocks. If this fails, the generator needs a new version. */
static void version_1_of_the_hills_is_frozen(void **state) {
    (void)state;
    terrain_params params = {.size = {131072, 8192, 131072}, .ground = 1024, .relief = 128};
    terrain_generator generator = generator_of(&params, (varve_context){.seed = 7});
    static terrain_chunk chunk;
    uint64_t hash = 0;
    for (int32_t x = -2048; x < 2048; x += 455) {
        for (int32_t y = 0; y < 128; y += y < 28 || y > 34 ? 3 : 1) {
            terrain_generate(&generator, ivec3(x, y, x / 3), &chunk);
            hash = varve_mix(hash, terrain_chunk_checksum(&chunk));
        }
    }
    assert_int_equal(TERRAIN_GENERATOR_VERSION, 1);
    assert_int_equal(hash, UINT64_C(0x787e255e63dadcef));
}

/* The arch is 5 wide and 4 high, and its colour is 20 plus the height. */
static void a_model_is_centred_upright_and_lies_under_edits(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL,
        "{'frames': 9, 'terrain': {'generator': 'flat', 'ground': 30, 'models': [{'id': 'arch', "
        "'file': '%s', 'position': [0.5, 2, -0.5], 'on_ground': true}], 'probes': [{'id': 'site', "
        "'block': [-8, 30, -8], 'to': [8, 40, 8]}]}}",
        test_source("tests/conformance/arch.vox"));
    assert_near(test_metric(run, "arch.blocks"), 11, 0);
    assert_near(test_metric(run, "terrain.edits"), 0, 0);
    rig_fill(run, ibox_inclusive(ivec3(0, 33, -1), ivec3(0, 33, -1)), 0);
    rig_step(run);
    rig_map map = rig_read(run, "site");
    IBOX_EACH(at, map.box) {
        bool stands = at.z == -1 && at.y < 34 && (abs(at.x) == 2 || (abs(at.x) == 1 && at.y == 33));
        assert_int_equal(*rig_cell(&map, at), stands ? at.y - 10 : 0);
    }
    free(map.blocks);
    test_end(run);
}

static void settings_that_cannot_work_are_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"'size': [64, 9000, 64]", "at most 8192 blocks high"},
        {"'generator': 'heightmap'", "needs a \"heightmap\""},
        {"'probes': [{'id': 'p', 'block': [0, 0, 0], 'to': [9000, 900, 9000]}]", "may watch"},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        assert_refused(test_try(NULL, "{'frames': 1, 'terrain': {%s}}", cases[i][0]), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_give_the_references_blocks_on_any_face),
        cmocka_unit_test(a_heightmap_follows_its_formula_and_repeats_its_edge),
        cmocka_unit_test(hills_have_soil_strata_ores_caves_and_a_rim_of_mountains),
        cmocka_unit_test(version_1_of_the_hills_is_frozen),
        cmocka_unit_test(a_model_is_centred_upright_and_lies_under_edits),
        cmocka_unit_test(settings_that_cannot_work_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
