/* The far terrain is closed and typed, keeps what is built, and is the same however it was come by.
 */
#include "rig.h"

#include <stdlib.h>

/* All the quads and boxes that a viewer draws, in the world. */
typedef struct scenery {
    varve_vec3 (*quads)[4];
    uint16_t *types;
    size_t count;
    terrain_range boxes[4096];
    size_t box_count;
    varve_view last;
    uint64_t hash;
} scenery;

static void take_quads(scenery *seen, const varve_view *types) {
    size_t count = types->shape[0], width = varve_element_size(seen->last.array->element);
    seen->quads = test_realloc(seen->quads, (seen->count + count + 1) * sizeof *seen->quads);
    seen->types = test_realloc(seen->types, (seen->count + count + 1) * sizeof *seen->types);
    for (size_t i = 0; i < 4 * count; i++) {
        double at[3];
        for (size_t axis = 0; axis < 3; axis++) {
            at[axis] = varve_element_value(seen->last.array->element,
                                           (const char *)seen->last.data + (3 * i + axis) * width);
        }
        seen->quads[seen->count + i / 4][i % 4] =
            varve_view_place(&seen->last, varve_v3(at[0], at[1], at[2]));
        seen->types[seen->count + i / 4] = ((const uint16_t *)types->data)[i / 4];
    }
    seen->count += count;
}

static bool take_view(void *user, const varve_view *view) {
    scenery *seen = user;
    const char *name = view->array->name;
    if (strcmp(name, "mesh_type") == 0 || strcmp(name, "lod_type") == 0 ||
        strcmp(name, "lod_seam_type") == 0) {
        take_quads(seen, view);
    }
    for (size_t i = 0; strcmp(name, "lod_builds") == 0 && i < view->shape[0]; i++) {
        assert_true(seen->box_count < VARVE_COUNT(seen->boxes));
        seen->boxes[seen->box_count++] = ((const terrain_range *)view->data)[i];
    }
    seen->last = *view;
    return true;
}

static scenery *look(const varve_run *run) {
    scenery *seen = test_calloc(1, sizeof *seen);
    varve_world_views(varve_run_world(run), take_view, seen);
    seen->hash = varve_hash(seen->quads, seen->count * sizeof *seen->quads,
                            varve_hash(seen->types, seen->count * sizeof *seen->types, 0));
    seen->hash = varve_hash(seen->boxes, seen->box_count * sizeof *seen->boxes, seen->hash);
    return seen;
}

static uint64_t look_away(scenery *seen) {
    uint64_t hash = seen->hash;
    test_free(seen->quads);
    test_free(seen->types);
    test_free(seen);
    return hash;
}

/* Moller and Trumbore's test. Gives how far, and whether the ray meets the front. */
static double meet(varve_vec3 a, varve_vec3 b, varve_vec3 c, varve_ray ray, bool *front) {
    varve_vec3 ab = varve_sub(b, a), ac = varve_sub(c, a), to = varve_sub(ray.from, a);
    varve_vec3 p = varve_cross(ray.along, ac), q = varve_cross(to, ab);
    double det = varve_dot(ab, p), u = varve_dot(to, p) / det, v = varve_dot(ray.along, q) / det;
    double t = varve_dot(ac, q) / det;
    *front = det > 0;
    return fabs(det) > 1e-12 && u >= 0 && v >= 0 && u + v <= 1 && t > 0 ? t : INFINITY;
}

/* The nearest front of a quad, as a renderer that culls backs would see. */
static double sight(const scenery *seen, varve_ray ray) {
    double nearest = INFINITY;
    for (size_t i = 0; i < 2 * seen->count; i++) {
        const varve_vec3 *quad = seen->quads[i / 2];
        bool front;
        double t = meet(quad[0], quad[1 + i % 2], quad[2 + i % 2], ray, &front);
        nearest = front && t < nearest ? t : nearest;
    }
    return nearest;
}

/* Rays are aimed at the ground just beside the borders of cells, where the cracks would be. One
 * that slipped through would meet no front at all, or one far behind. */
static void assert_closed(varve_run *run, uint64_t *stream) {
    scenery *seen = look(run);
    varve_context *context = varve_world_context(varve_run_world(run));
    for (int i = 0; i < 150; i++) {
        double across = 16 * rig_random(stream, -4, 6) + rig_random(stream, -99, 99) / 151.0;
        double along = rig_random(stream, -64000, 96000) / 1001.0;
        varve_vec3 to = i % 2 ? varve_v3(across, 0, along) : varve_v3(along, 0, across);
        to.y = varve_ground(context, to.x, to.z);
        varve_vec3 from = {to.x + rig_random(stream, -60, 60), to.y + 150.5,
                           to.z + rig_random(stream, -60, 60)};
        assert_true(sight(seen, (varve_ray){from, varve_sub(to, from)}) < 1.2);
    }
    look_away(seen);
}

static void no_sky_shows_through_the_ground_at_any_height_or_while_it_streams(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(6); round++) {
        uint64_t stream = (uint64_t)round;
        varve_run *run =
            test_run(NULL,
                     "{'frames': 99, 'seed': %d, 'terrain': {'relief': 400, 'lod_levels': 3, "
                     "'lod_builds': %s, 'viewers': [{'id': 'eye', 'radius': 1, 'budget': 9, "
                     "'on_ground': true, 'position': [1, %d, 1]}]}}",
                     round, round % 2 ? "true" : "false", round % 3 * 35 - 35);
        for (int32_t frame = 2; frame <= 4; frame += 2) {
            test_run_to(run, frame);
            assert_closed(run, &stream);
        }
        test_end(run);
    }
}

static void the_edge_of_the_face_has_a_skirt_and_rings_have_the_grounds_types(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL,
        "{'frames': 9, 'terrain': {'generator': 'flat', 'ground': 50, 'size': [500, 99, 300], "
        "'lod_levels': 4, 'viewers': [{'id': 'eye', 'radius': 0, 'position': [1, 50, 1]}]}}");
    rig_fill(run, (ibox){{-250, 49, -150}, {-128, 50, 150}}, TERRAIN_GOLD);
    rig_step(run);
    scenery *seen = look(run);
    assert_near(sight(seen, (varve_ray){{400, 20.5, 3.3}, {-1, 0, 0}}), 150, 1e-9);
    assert_near(sight(seen, (varve_ray){{7.7, 20.5, -400}, {0, 0, 1}}), 250, 1e-9);
    for (size_t i = 0; i < seen->count; i++) {
        bool gilded =
            seen->quads[i][0].x < -128 && seen->quads[i][0].y * seen->quads[i][2].y == 2500;
        assert_int_equal(seen->types[i], gilded ? TERRAIN_GOLD : TERRAIN_STONE);
    }
    look_away(seen);
    test_end(run);
}

static int32_t built_at(const scenery *seen, varve_ivec3 block) {
    for (size_t i = 0; i < seen->box_count; i++) {
        if (ibox_contains(seen->boxes[i].box, block)) {
            return seen->boxes[i].type;
        }
    }
    return TERRAIN_AIR;
}

#define BUILDS                                                                                     \
    "{'frames': 999, 'terrain': {'ground': 100, 'relief': 40, 'lod_levels': 7, 'lod_builds': "     \
    "true, 'cache_chunks': 9, 'viewers': [{'id': 'eye', 'radius': 1, 'position': [1, 110, 1]}]}}"

static void a_bridge_keeps_the_air_beneath_it_at_any_distance(void **state) {
    (void)state;
    for (int32_t x = 70; x < 6000; x *= 3) {
        varve_run *run = test_run(NULL, BUILDS);
        rig_fill(run, (ibox){{x, 300, -200}, {x + 5, 302, 200}}, TERRAIN_BASALT);
        rig_fill(run, (ibox){{x, 700, 9}, {x + 1, 701, 10}}, TERRAIN_GOLD);
        test_command(run, "terrain.bake", "{'min': [%d, 0, 0], 'max': [%d, 160, 40]}", x, x + 40);
        test_run_to(run, 2);
        scenery *seen = look(run);
        for (int32_t z = -190; z < 200; z += 38) {
            assert_int_equal(built_at(seen, ivec3(x + 2, 301, z)), TERRAIN_BASALT);
            assert_int_equal(built_at(seen, ivec3(x + 2, 299, z)), TERRAIN_AIR);
            assert_true(isinf(sight(seen, (varve_ray){{0.5, 200, z}, {1, 0, 0}})));
        }
        assert_int_equal(built_at(seen, ivec3(x, 700, 9)), x < 96 ? TERRAIN_GOLD : TERRAIN_AIR);
        for (size_t i = 0; i < seen->box_count; i++) {
            assert_true(seen->boxes[i].box.low.y >= 300); /* baked ground is not built */
        }
        look_away(seen);
        test_end(run);
    }
}

static void a_large_fill_keeps_what_was_carved_from_it(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, BUILDS);
    rig_fill(run, (ibox){{900, 90, -3000}, {940, 900, 3000}}, TERRAIN_IRON);
    rig_fill(run, (ibox){{890, 90, 500}, {950, 800, 1500}}, TERRAIN_AIR);
    rig_fill(run, (ibox){{890, 256, 0}, {950, 384, 128}}, TERRAIN_AIR);
    test_run_to(run, 2);
    scenery *seen = look(run);
    uint64_t stream = 1;
    terrain_accessor blocks = {.blocks = &rig_state(run)->blocks};
    for (int i = 0; i < 2000; i++) {
        varve_ivec3 at = rig_place(
            &stream, (ibox){{895, 150, i % 2 ? -3100 : -50}, {945, 950, i % 2 ? 3100 : 200}});
        assert_int_equal(built_at(seen, at), terrain_read(&blocks, at));
    }
    look_away(seen);
    test_end(run);
}

static void what_is_kept_up_to_date_is_what_a_rebuild_makes(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(2); round++) {
        uint64_t stream = (uint64_t)round;
        varve_run *run = test_run(NULL,
                                  "{'frames': 999, 'terrain': {'ground': 100, 'relief': 90, "
                                  "'lod_levels': 3, 'lod_builds': %s, 'viewers': [{'id': 'eye', "
                                  "'radius': 1, 'budget': 12, 'position': [1, 110, 1]}]}}",
                                  round % 2 ? "true" : "false");
        for (int frame = 1; frame < 80; frame++) {
            int32_t reach = frame % 3 ? 70 : 300;
            varve_ivec3 at = rig_place(&stream, (ibox){{-reach, 50, -reach}, {reach, 190, reach}});
            rig_fill(run,
                     (ibox){at, ivec3_add(at, rig_place(&stream, ibox_cube(ivec3(1, 1, 1), 30)))},
                     frame % 4);
            if (frame % 11 == 0) {
                test_command(run, "terrain.viewer", "{'id': 'eye', 'position': [%d, %d, %d]}",
                             at.x / 4, at.y, at.z / 4);
            }
            rig_step(run);
            uint64_t kept = look_away(look(run));
            assert_ok(varve_world_rebuild(varve_run_world(run), &test_error));
            assert_int_equal(look_away(look(run)), kept);
        }
        test_end(run);
    }
}

static void a_budget_spreads_a_teleport_and_ends_with_the_same_chunks(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 99, 'terrain': {'viewers': [{'id': 'eye', "
                                    "'radius': 3, 'budget': 40, 'position': [1, 1030, 1]}]}}");
    test_run_to(run, 12);
    test_command(run, "terrain.viewer", "{'id': 'eye', 'position': [9000, 1030, 1]}");
    /* Shells of 1, 26, 98 and 218 chunks. */
    const double shown[] = {1, 27, 67, 107, 125, 165, 205, 245, 285, 325, 343, 343};
    for (size_t i = 0; i < VARVE_COUNT(shown); i++) {
        rig_step(run);
        assert_near(test_metric(run, "eye.chunks"), shown[i], 0);
        assert_true(test_counter(run, "terrain.chunks_meshed") <= 40);
        assert_ok(varve_world_check(varve_run_world(run), &test_error));
    }
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_sky_shows_through_the_ground_at_any_height_or_while_it_streams),
        cmocka_unit_test(the_edge_of_the_face_has_a_skirt_and_rings_have_the_grounds_types),
        cmocka_unit_test(a_bridge_keeps_the_air_beneath_it_at_any_distance),
        cmocka_unit_test(a_large_fill_keeps_what_was_carved_from_it),
        cmocka_unit_test(what_is_kept_up_to_date_is_what_a_rebuild_makes),
        cmocka_unit_test(a_budget_spreads_a_teleport_and_ends_with_the_same_chunks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
