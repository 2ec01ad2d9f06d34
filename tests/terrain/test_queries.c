/* Rays, parts and the ground, against a plain map of blocks. */
#include "rig.h"

#include <stdlib.h>

typedef struct scene {
    varve_run *run;
    varve_context *context;
    rig_map map;
    uint64_t stream;
} scene;

/* Hills with holes and floating boxes, on a face whose edges cut through chunks. */
static scene make_scene(int seed) {
    scene made = {.stream = (uint64_t)seed};
    made.run = test_run(NULL,
                        "{'frames': 9, 'seed': %d, 'terrain': {'size': [150, 130, 100], 'ground': "
                        "40, 'relief': 60, 'cache_chunks': %d, 'probes': [{'id': 'all', 'block': "
                        "[-75, 0, -50], 'to': [74, 129, 49]}]}}",
                        seed, seed % 2 ? 12 : 100);
    made.context = varve_world_context(varve_run_world(made.run));
    for (int i = 0; i < 40; i++) {
        varve_ivec3 at =
            rig_place(&made.stream, ibox_inclusive(ivec3(-75, 0, -50), ivec3(20, 90, 20)));
        varve_ivec3 reach = rig_place(&made.stream, ibox_inclusive(ivec3(0, 0, 0), ivec3(9, 9, 9)));
        rig_fill(made.run, ibox_inclusive(at, ivec3_add(at, reach)), i % 2);
    }
    rig_step(made.run);
    made.map = rig_read(made.run, "all");
    return made;
}

static void end_scene(scene *at) {
    free(at->map.blocks);
    test_end(at->run);
}

/* One plane at a time, x before y before z. */
static varve_hit step_through(const rig_map *map, varve_ray ray) {
    int32_t cell[3], step[3];
    for (int axis = 0; axis < 3; axis++) {
        double from = varve_component(ray.from, axis), along = varve_component(ray.along, axis);
        step[axis] = (along > 0) - (along < 0);
        cell[axis] = (int32_t)(along < 0 ? ceil(from) - 1 : floor(from));
    }
    varve_hit hit = {0};
    while (hit.t <= 1 && rig_block(map, ivec3(cell[0], cell[1], cell[2])) == TERRAIN_AIR) {
        int first = 0;
        hit.t = VARVE_MISS;
        for (int axis = 0; axis < 3; axis++) {
            double way = cell[axis] + (step[axis] > 0) - varve_component(ray.from, axis);
            if (step[axis] != 0 && way / varve_component(ray.along, axis) < hit.t) {
                hit.t = way / varve_component(ray.along, axis);
                first = axis;
            }
        }
        cell[first] += step[first];
        hit.normal = varve_scale(varve_v3(first == 0, first == 1, first == 2), -step[first]);
    }
    hit.part = terrain_block_number(ivec3(cell[0], cell[1], cell[2]));
    return hit.t <= 1 ? hit : (varve_hit){.t = VARVE_MISS};
}

/* Coarse coordinates make exact ties common. */
static varve_ray random_ray(scene *at, int kind) {
    int32_t fineness = kind % 3 == 0 ? 1 : kind % 3 == 1 ? 2 : 997;
    varve_ivec3 high = {100 * fineness, 150 * fineness, 70 * fineness};
    varve_ivec3 from =
        rig_place(&at->stream, ibox_inclusive(ivec3(-high.x, -9 * fineness, -high.z), high));
    varve_ivec3 along = rig_place(&at->stream, ibox_around(ivec3(0, 0, 0), fineness * 2));
    along = kind % 5 == 0 ? ivec3(0, along.y, 0) : along;
    return (varve_ray){varve_scale(ivec3_point(from), 1.0 / fineness),
                       varve_scale(ivec3_point(along), (kind % 4 > 1 ? 64.0
                                                        : kind % 4   ? 1.0
                                                                     : 0.125) /
                                                           fineness)};
}

static void rays_leap_to_where_single_steps_would_go(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(2); seed++) {
        scene at = make_scene(seed);
        int hits = 0;
        for (int i = 0; i < (seed % 2 ? 2000 : 20000); i++) {
            varve_ray ray = random_ray(&at, i);
            varve_hit found, expected = step_through(&at.map, ray);
            varve_cast(at.context, VARVE_BLOCKS_LIGHT, &ray, &found, 1);
            assert_near(found.t, expected.t, 0);
            assert_int_equal(found.part, expected.part);
            if (found.t > 0 && found.t <= 1) {
                assert_near(varve_dot(found.normal, expected.normal), 1, 0);
                hits++;
            }
        }
        assert_true(hits > 100);
        end_scene(&at);
    }
}

static void a_ray_from_a_face_hits_only_if_it_points_inward(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'terrain': {'generator': 'flat', 'ground': 9}}");
    rig_fill(run, ibox_inclusive(ivec3(0, 20, 0), ivec3(1, 20, 0)), 1);
    rig_step(run);
    const struct {
        varve_ray ray;
        double t;
        varve_vec3 normal;
    } cases[] = {
        {{{0, 20.5, 0.5}, {1, 0, 0}}, 0, {-1, 0, 0}},
        {{{0, 20.5, 0.5}, {-1, 0, 0}}, VARVE_MISS, {0, 0, 0}},
        {{{2, 20.5, 0.5}, {-1, 0, 0}}, 0, {1, 0, 0}},
        {{{1, 20.5, 0.5}, {1, 0, 0}}, 0, {0, 0, 0}},
        {{{5, 9, 5}, {0, -1, 0}}, 0, {0, 1, 0}},
        {{{5, 9, 5}, {7, 0, 0}}, VARVE_MISS, {0, 0, 0}},
        {{{5, 8.5, 5}, {0, -1, 0}}, 0, {0, 0, 0}},
        {{{5, 10, 5}, {0, -1, 0}}, 1, {0, 1, 0}},
        {{{-1e7 - 65536, 4, 0}, {2e7, 0, 0}}, 0.5, {-1, 0, 0}},
        {{{5, 5, 5}, {NAN, 0, 0}}, VARVE_MISS, {0, 0, 0}},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        varve_hit hit;
        varve_cast(varve_world_context(varve_run_world(run)), VARVE_BLOCKS_MOTION, &cases[i].ray,
                   &hit, 1);
        assert_near(hit.t, cases[i].t, 0);
        assert_near(varve_length(varve_sub(hit.normal, cases[i].normal)), 0, 0);
    }
    test_end(run);
}

typedef struct gathering {
    const rig_map *map;
    rig_map covered;
} gathering;

/* Every block along a face of a part must be as buried as the part says. */
static bool check_part(void *user, const varve_part *part) {
    gathering *found = user;
    varve_bounds bounds = varve_convex_bounds(&part->shape);
    ibox box = ibox_between(terrain_block_of(bounds.low),
                            terrain_block_of(varve_sub(bounds.high, varve_v3(1, 1, 1))));
    assert_true(ibox_covers(found->covered.box, box));
    IBOX_EACH(at, box) {
        ++*rig_cell(&found->covered, at);
        for (int side = 0; side < 6; side++) {
            int32_t way = side % 2 * 2 - 1, axis = side / 2;
            varve_ivec3 next =
                ivec3_add(at, ivec3(way * (axis == 0), way * (axis == 1), way * (axis == 2)));
            assert_true(ibox_contains(box, next) ||
                        (rig_block(found->map, next) != 0) == (part->buried >> side & 1));
        }
    }
    return true;
}

static void parts_cover_each_touching_block_once_and_know_their_buried_faces(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(2); seed++) {
        scene at = make_scene(seed);
        for (int i = 0; i < 150; i++) {
            varve_ivec3 low =
                rig_place(&at.stream, ibox_inclusive(ivec3(-90, -5, -60), ivec3(74, 80, 49)));
            int32_t most = i % 30 ? 8 : 70;
            varve_ivec3 size =
                rig_place(&at.stream, ibox_inclusive(ivec3(1, 1, 1), ivec3(most, most, most)));
            ibox box = ibox_inclusive(low, ivec3_add(low, size));
            /* A box that only touches the outer blocks, or one that is well into them. */
            varve_bounds bounds = varve_bounds_grow(ibox_bounds(box), i % 2 ? -1 : -0.4);
            size_t volume = ibox_volume(box);
            gathering found = {&at.map, {box, calloc(volume, sizeof(uint16_t))}};
            assert_true(varve_gather(at.context, VARVE_BLOCKS_MOTION, bounds, check_part, &found));
            bool any = false;
            IBOX_EACH(block, box) {
                bool solid = rig_block(&at.map, block) != TERRAIN_AIR;
                assert_true(*rig_cell(&found.covered, block) == solid);
                any = any || solid;
            }
            bool reported = varve_near(at.context, VARVE_BLOCKS_MOTION, bounds);
            assert_true(most > 8 ? reported || !any : reported == any);
            free(found.covered.blocks);
        }
        end_scene(&at);
    }
}

static void a_large_box_is_near_only_where_something_may_be(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'terrain': {}}");
    varve_context *context = varve_world_context(varve_run_world(run));
    varve_bounds sky = {{-9000, 1500, -9000}, {9000, 7000, 9000}};
    assert_false(varve_near(context, VARVE_BLOCKS_LIGHT, sky));
    assert_true(varve_near(context, VARVE_BLOCKS_LIGHT, varve_bounds_grow(sky, 1e6)));
    rig_fill(run, ibox_inclusive(ivec3(700, 3000, 5), ivec3(700, 3000, 5)), 1);
    rig_step(run);
    assert_true(varve_near(context, VARVE_BLOCKS_LIGHT, sky));
    test_end(run);
}

static void the_ground_is_the_top_of_the_highest_block(void **state) {
    (void)state;
    scene at = make_scene(2);
    ibox floor = ibox_grow(at.map.box, 1);
    floor.low.y = at.map.box.high.y;
    IBOX_EACH(column, floor) {
        varve_ivec3 top = column;
        while (top.y >= 0 && rig_block(&at.map, top) == TERRAIN_AIR) {
            top.y--;
        }
        assert_near(varve_ground(at.context, top.x + 0.99, top.z), top.y + 1, 0);
    }
    end_scene(&at);
}

static void scattered_downward_rays_load_no_chunk(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'terrain': {}}");
    varve_context *context = varve_world_context(varve_run_world(run));
    for (int i = 0; i < 1000; i++) {
        varve_ray ray = {{i * 61.3, 8192, i * -47.7}, {0, -8192, 0}};
        varve_hit hit;
        varve_cast(context, VARVE_BLOCKS_MOTION, &ray, &hit, 1);
        assert_near(8192 * (1 - hit.t), varve_ground(context, ray.from.x, ray.from.z), 0);
    }
    assert_int_equal(rig_state(run)->blocks.resident.count, 0);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_leap_to_where_single_steps_would_go),
        cmocka_unit_test(a_ray_from_a_face_hits_only_if_it_points_inward),
        cmocka_unit_test(parts_cover_each_touching_block_once_and_know_their_buried_faces),
        cmocka_unit_test(a_large_box_is_near_only_where_something_may_be),
        cmocka_unit_test(the_ground_is_the_top_of_the_highest_block),
        cmocka_unit_test(scattered_downward_rays_load_no_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
