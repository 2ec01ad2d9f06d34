/* Viewers, their meshes and their rings, and what flying costs. */
#include "rig.h"

#include <stdlib.h>

#define FLAT "{'frames': 99, 'terrain': {'generator': 'flat', 'ground': 300, "

static void assert_shows(varve_run *run, double chunks, uint64_t shown, uint64_t unloaded) {
    rig_step(run);
    assert_near(test_metric(run, "eye.chunks"), chunks, 0);
    assert_int_equal(test_event_total(run, "terrain.shown"), shown);
    assert_int_equal(test_event_total(run, "terrain.unloaded"), unloaded);
}

static void a_viewer_keeps_what_is_in_range_and_starts_its_shells_again(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, FLAT "'viewers': [{'id': 'eye', 'position': [1, 300, 1], 'view': 'near'}]}}");
    assert_shows(run, 1, 1, 0);
    assert_shows(run, 27, 27, 0);
    assert_shows(run, 125, 125, 0);
    test_command(run, "terrain.viewer", "{'id': 'eye', 'position': [-1, 300, 1]}");
    assert_shows(run, 100, 125, 25);
    assert_shows(run, 100, 125, 25);
    assert_shows(run, 125, 150, 25);
    test_command(run, "terrain.viewer", "{'id': 'eye', 'radius': 1}");
    assert_shows(run, 27, 150, 123);
    /* In a corner of the face, only the chunks that exist. */
    test_command(run, "terrain.viewer", "{'id': 'eye', 'position': [65535, 0, 65535]}");
    assert_shows(run, 1, 151, 150);
    assert_shows(run, 8, 158, 150);
    test_end(run);
}

static void a_chunk_that_two_viewers_show_counts_once_and_outlasts_either(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, FLAT "'viewers': [{'id': 'a', 'position': [1, 300, 1], 'radius': "
                            "1}, {'id': 'b', 'position': [33, 300, 1], 'radius': 1}]}}");
    test_run_to(run, 2);
    assert_near(test_metric(run, "terrain.faces"), 12 * 1024, 0);
    assert_near(test_metric(run, "terrain.quads"), 12, 0);
    test_command(run, "terrain.remove", "{'id': 'a'}");
    rig_step(run);
    assert_near(test_metric(run, "terrain.quads"), 9, 0);
    test_end(run);
}

static void the_viewer_after_the_last_is_skipped_until_there_is_room(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, FLAT "'viewers': [{'id': 'v0', 'radius': 0}]}}");
    for (int i = 1; i < 70; i++) {
        test_command(run, "terrain.add_viewer", "{'id': 'v%d', 'radius': 0}", i);
    }
    rig_step(run);
    assert_int_equal(test_event_total(run, "terrain.shown"), 64);
    test_command(run, "terrain.remove", "{'id': 'v0'}");
    test_command(run, "terrain.add_viewer", "{'id': 'v69', 'radius': 0}");
    rig_step(run);
    assert_near(test_metric(run, "v69.chunks"), 1, 0);
    test_end(run);
}

/* ---- Meshes --------------------------------------------------------------------------------- */

typedef struct unpicking {
    const rig_map *map;
    rig_map sides; /* a bit for each face that a quad has covered */
    varve_view mesh;
    size_t faces;
} unpicking;

static void unpick_quad(unpicking *at, const uint8_t *corners, uint16_t type) {
    varve_vec3 points[4];
    for (size_t i = 0; i < 4; i++, corners += 3) {
        points[i] = varve_view_place(&at->mesh, varve_v3(corners[0], corners[1], corners[2]));
    }
    varve_vec3 normal = varve_normalize(
        varve_cross(varve_sub(points[1], points[0]), varve_sub(points[3], points[0])));
    varve_bounds bounds = varve_bounds_between(points[0], points[2]);
    varve_vec3 inset =
        varve_sub(varve_v3(0.5, 0.5, 0.5), varve_scale(varve_mul(normal, normal), 0.5));
    ibox box = ibox_inclusive(
        terrain_block_of(varve_advance(varve_add(bounds.low, inset), normal, -0.5)),
        terrain_block_of(varve_advance(varve_sub(bounds.high, inset), normal, -0.5)));
    varve_ivec3 out = terrain_block_of(normal);
    uint16_t side = (uint16_t)(1 << (3 + out.x + 2 * out.y + 3 * out.z));
    IBOX_EACH(block, box) {
        assert_true(rig_block(at->map, block) == type && type != TERRAIN_AIR);
        assert_true(rig_block(at->map, ivec3_add(block, out)) == TERRAIN_AIR);
        assert_false(*rig_cell(&at->sides, block) & side);
        *rig_cell(&at->sides, block) |= side;
        at->faces++;
    }
}

static bool unpick(void *user, const varve_view *view) {
    unpicking *at = user;
    if (strcmp(view->array->name, "mesh") == 0) {
        at->mesh = *view;
    }
    for (size_t i = 0; strcmp(view->array->name, "mesh_type") == 0 && i < view->shape[0]; i++) {
        unpick_quad(at, (const uint8_t *)at->mesh.data + 12 * i, ((const uint16_t *)view->data)[i]);
    }
    return true;
}

static size_t count_faces(const rig_map *map, ibox shown) {
    size_t faces = 0;
    IBOX_EACH(at, shown) {
        const uint16_t *block = rig_cell(map, at);
        const ptrdiff_t strides[] = {1, 98, 98 * 98};
        for (size_t axis = 0; axis < 3 && *block != TERRAIN_AIR; axis++) {
            faces += (size_t)(block[strides[axis]] == 0) + (block[-strides[axis]] == 0);
        }
    }
    return faces;
}

static uint64_t mesh_edited_hills(int seed, varve_kernel kernel, int cache) {
    varve_run *run = test_run(
        TEST_OPTIONS(kernel, 2),
        "{'frames': 9, 'seed': %d, 'terrain': {'ground': 100, 'relief': 90, 'cache_chunks': %d, "
        "'viewers': [{'id': 'eye', 'position': [5, 70, -5], 'radius': 1}], 'probes': [{'id': "
        "'all', "
        "'block': [-33, 31, -65], 'to': [64, 128, 32]}]}}",
        seed, cache);
    ibox shown = {{-32, 32, -64}, {64, 128, 32}};
    uint64_t stream = (uint64_t)seed;
    test_run_to(run, 2);
    for (int i = 0; i < 24; i++) {
        /* Half of them end at a chunk's border. */
        varve_ivec3 at = rig_place(&stream, ibox_grow(shown, 1));
        at = i % 2 ? at : terrain_corner_of(terrain_chunk_of(at));
        rig_fill(run, ibox_inclusive(at, ivec3_add(at, ivec3(i % 5, i % 7, i % 4))), i % 3);
        if (i % 8 == 7) {
            rig_step(run);
        }
    }
    rig_map map = rig_read(run, "all");
    unpicking at = {.map = &map, .sides = {shown, calloc(ibox_volume(shown), 2)}};
    varve_world_views(varve_run_world(run), unpick, &at);
    assert_int_equal(at.faces, count_faces(&map, shown));
    assert_near(test_metric(run, "terrain.faces"), (double)at.faces, 0);
    assert_true(test_metric(run, "terrain.quads") < (double)at.faces / 2);
    uint64_t hash = test_hash(run);
    free(at.sides.blocks);
    free(map.blocks);
    test_end(run);
    return hash;
}

static void
quads_cover_each_open_face_once_and_face_the_air_with_any_kernel_or_cache(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(1); seed++) {
        assert_int_equal(mesh_edited_hills(seed, VARVE_KERNEL_AUTO, 1),
                         mesh_edited_hills(seed, VARVE_KERNEL_REFERENCE, 99));
    }
}

/* ---- Rings ---------------------------------------------------------------------------------- */

typedef struct cover {
    double area, top;
} cover;

static bool measure_ring(void *user, const varve_view *view) {
    cover *found = user;
    for (size_t i = 0; strcmp(view->array->name, "lod") == 0 && i < view->shape[0]; i++) {
        const float *quad = (const float *)view->data + 12 * i;
        found->area += (double)(quad[5] - quad[2]) * (quad[9] - quad[0]);
        found->top = varve_max(found->top, quad[1]);
    }
    return true;
}

static cover cover_of(const varve_run *run) {
    cover found = {0};
    varve_world_views(varve_run_world(run), measure_ring, &found);
    return found;
}

static void rings_tile_the_ground_out_to_twice_as_far_each_and_follow_edits(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, FLAT "'lod_levels': 3, 'viewers': [{'id': 'eye', 'radius': 1, 'path': [{'at': 0, "
                   "'position': [-90, 300, 70]}, {'at': 0.2, 'position': [120, 300, -99]}]}]}}");
    for (int frame = 1; frame <= 12; frame++) {
        rig_step(run);
        assert_near(cover_of(run).area, 768 * 768 - 96 * 96, 0);
    }
    rig_fill(run, ibox_inclusive(ivec3(250, 300, -200), ivec3(390, 349, 0)), 1);
    rig_step(run);
    assert_near(cover_of(run).top, 350, 0);
    uint64_t hash = test_hash(run);
    assert_ok(varve_world_rebuild(varve_run_world(run), &test_error));
    assert_int_equal(test_hash(run), hash);
    /* From high above, no shown chunk has the ground, so the rings leave no hole. */
    test_command(run, "terrain.viewer", "{'id': 'eye', 'path': [], 'position': [0, 2000, 0]}");
    rig_step(run);
    assert_near(cover_of(run).area, 768 * 768, 0);
    test_end(run);
}

/* ---- Flying --------------------------------------------------------------------------------- */

static varve_run *fly(int radius, int frames, double speed) {
    double distance = speed * frames / 60;
    return test_run(
        NULL,
        "{'frames': %d, 'terrain': {'viewers': [{'id': 'eye', 'radius': %d, 'on_ground': "
        "true, 'path': [{'at': 0, 'position': [-50000, 2, 0]}, {'at': %g, 'position': "
        "[%g, 2, 9]}]}]}}",
        frames, radius, frames / 60.0, distance - 50000);
}

static void memory_stays_flat_over_a_hundred_kilometres(void **state) {
    (void)state;
    varve_run *run = fly(1, 4000, 1500);
    const varve_memory *memory = rig_state(run)->context->memory;
    test_run_to(run, 400);
    size_t early = varve_memory_peak(memory);
    test_run_to(run, 4000);
    assert_true(test_event_total(run, "terrain.unloaded") > 3000);
    assert_in_range(varve_memory_peak(memory), early, early + early / 10);
    test_end(run);
}

static void crossing_a_border_spreads_its_meshes_over_the_frames_before(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 200, 'terrain': {'viewers': [{'id': 'eye', 'path': "
                                    "[{'at': 0, 'position': [0, 1040, 0]}, {'at': 4, 'position': "
                                    "[240, 1040, 9]}]}]}}");
    for (int frame = 1; frame <= 200; frame++) {
        rig_step(run);
        assert_true(test_counter(run, "terrain.chunks_meshed") <= 6);
    }
    assert_int_equal(test_event_total(run, "terrain.unloaded"), 6 * 81);
    assert_near(test_metric(run, "terrain.resident"), 0, 0);
    test_end(run);
}

static void blocks_are_loaded_ahead_of_a_body_and_dropped_behind_it(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL,
        "{'frames': 3000, 'gravity': [0, 0, 0], 'terrain': {'generator': 'flat', 'ground': 10}, "
        "'physics': {'bodies': [{'id': 'shot', 'shape': 'sphere', 'radius': 0.2, 'position': "
        "[0, 11, 16], 'velocity': [60, 0, 0]}]}}");
    test_run_to(run, 100);
    assert_non_null(
        hash_map_find_pointer(&rig_state(run)->blocks.slots, terrain_key_of(ivec3(4, 0, 0))));
    test_run_to(run, 3000);
    assert_true(test_metric(run, "terrain.generated") > 90);
    assert_true(test_metric(run, "terrain.resident") < 30);
    test_end(run);
}

static bool read_whole(void *user, const varve_view *view) {
    void *copy = malloc(varve_view_elements(view) * sizeof(double) + 1);
    assert_true(varve_view_read(view, NULL, NULL, copy));
    free(copy);
    *(int *)user += view->read != NULL;
    return true;
}

static void reading_views_changes_no_counter_and_no_cache(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, FLAT "'cache_chunks': 2, 'probes': [{'id': 'p', 'block': [0, "
                                         "290, 0], 'to': [200, 310, 9]}]}}");
    rig_fill(run, ibox_inclusive(ivec3(0, 305, 0), ivec3(159, 305, 0)), 4);
    rig_step(run);
    const terrain_blocks *blocks = &rig_state(run)->blocks;
    double decoded = test_counter(run, "terrain.chunks_decoded");
    terrain_blocks before;
    memcpy(&before, blocks, sizeof before);
    int grids = 0;
    varve_world_views(varve_run_world(run), read_whole, &grids);
    assert_int_equal(grids, 5 + 1);
    assert_memory_equal(&before, blocks, sizeof before);
    assert_near(test_counter(run, "terrain.chunks_decoded"), decoded, 0);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_viewer_keeps_what_is_in_range_and_starts_its_shells_again),
        cmocka_unit_test(a_chunk_that_two_viewers_show_counts_once_and_outlasts_either),
        cmocka_unit_test(the_viewer_after_the_last_is_skipped_until_there_is_room),
        cmocka_unit_test(quads_cover_each_open_face_once_and_face_the_air_with_any_kernel_or_cache),
        cmocka_unit_test(rings_tile_the_ground_out_to_twice_as_far_each_and_follow_edits),
        cmocka_unit_test(memory_stays_flat_over_a_hundred_kilometres),
        cmocka_unit_test(crossing_a_border_spreads_its_meshes_over_the_frames_before),
        cmocka_unit_test(blocks_are_loaded_ahead_of_a_body_and_dropped_behind_it),
        cmocka_unit_test(reading_views_changes_no_counter_and_no_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
