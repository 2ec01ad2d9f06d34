/* Colliders, rays, overlaps and announced changes, against the voxels one by one. */
#include "scene.h"

typedef VARVE_LIST(varve_change) change_list;

/* A subsystem that steps after sediment, and keeps the changes that it is told of. */
static change_list heard;

static varve_status listener_create(varve_context *context, const void *params, void **state) {
    (void)params;
    heard = (change_list){0};
    *state = context;
    return VARVE_OK;
}

static varve_status listener_step(void *state) {
    varve_context *context = state;
    size_t count;
    const varve_change *changes = varve_changes(context, &count);
    heard.count = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(VARVE_PUSH(context->memory, &heard, changes[i]));
    }
    return VARVE_OK;
}

static void listener_visit(void *state, varve_visitor *visitor) {
    (void)state;
    (void)visitor;
}

static const varve_table no_params = {.size = sizeof no_params, .record_size = 1};
static const varve_subsystem listener = {VARVE_SUBSYSTEM("test-listener"),
                                         .help = "Listens",
                                         .stage = VARVE_MOVE,
                                         .behaviour = 1,
                                         .params = &no_params,
                                         .create = listener_create,
                                         .step = listener_step,
                                         .visit = listener_visit};

static bool was_announced(varve_vec3 point, uint32_t mask, bool grew) {
    for (size_t i = 0; i < heard.count; i++) {
        varve_change change = heard.items[i];
        if ((change.mask & mask) && (change.grew || !grew) &&
            varve_bounds_touch(change.box, (varve_bounds){point, point})) {
            return true;
        }
    }
    return false;
}

/* How many colliders each voxel is in. */
static uint8_t *paint_colliders(scene *s) {
    size_t rows;
    int32_t(*boxes)[2][3] = scene_read(s, "colliders", &rows);
    uint8_t *cover = varve_alloc(s->memory, varve_view_elements(&s->grid), 1);
    for (size_t i = 0; i < rows; i++) {
        const int32_t *low = boxes[i][0], *high = boxes[i][1];
        for (int axis = 0; axis < 3; axis++) {
            assert_true(0 <= low[axis] && low[axis] < high[axis] && high[axis] <= s->count[axis]);
        }
        for (int z = low[2]; z < high[2]; z++) {
            for (int y = low[1]; y < high[1]; y++) {
                for (int x = low[0]; x < high[0]; x++) {
                    cover[(z * s->count[1] + y) * s->count[0] + x]++;
                }
            }
        }
    }
    return cover;
}

static void colliders_cover_every_filled_voxel_once_under_their_cap(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(20); seed++) {
        scene s = scene_random(seed, 40);
        bool exact = seed % 4 == 0;
        if (exact) {
            varve_set_number(s.rock, "max_colliders", 65536);
            varve_set_number(s.rock, "collider_depth", 10);
        }
        scene_start(&s);
        for (int frame = 0; frame < 10; frame++) {
            scene_stir(&s);
            const uint8_t *cover = paint_colliders(&s);
            size_t wrong = 0, voxels = 0;
            for (size_t i = varve_view_elements(&s.grid); i-- > 0;) {
                wrong += cover[i] < (s.fill[i] > 0) || cover[i] > (s.fill[i] > 0 || !exact);
                voxels += cover[i];
            }
            varve_vec3 edges = s.grid.spacing;
            assert_int_equal(wrong, 0);
            assert_near(test_metric(s.run, "rock.collider_volume"),
                        (double)voxels * edges.x * edges.y * edges.z, 1e-9);
            assert_true(test_metric(s.run, "rock.colliders") <=
                        varve_value_number(varve_value_find(s.rock, "max_colliders")));
        }
        scene_end(&s);
    }
}

/* Two cubes of eight voxels a side lack a corner each, one of 1 voxel and one of 64. */
static double overfill_at(int cap) {
    scene s = scene_plain(16, 8, 8);
    scene_sculpt(&s, "subtract", varve_v3(0.8, 0.8, 0.8), varve_v3(-0.8, 0.4, 0.4));
    scene_sculpt(&s, "subtract", varve_v3(0.2, 0.2, 0.2), varve_v3(0.8, 0.4, 0.4));
    varve_set_number(s.rock, "max_colliders", cap);
    scene_start(&s);
    double excess =
        test_metric(s.run, "rock.collider_volume") * 1000 - test_metric(s.run, "rock.filled");
    scene_end(&s);
    return excess;
}

static void the_merge_that_adds_least_volume_comes_first(void **state) {
    (void)state;
    /* Exactly, the large bite takes 7 boxes, and the small one 7 at each of three levels. */
    assert_near(overfill_at(28), 0, 1e-6);
    assert_near(overfill_at(27), 1, 1e-6);
    assert_near(overfill_at(8), 1, 1e-6);
    assert_near(overfill_at(7), 65, 1e-6);
}

static void changes_are_announced_where_they_are_and_nowhere_else(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(10); seed++) {
        scene s = scene_random(seed * 2, 24);
        s.plugin = &listener;
        scene_start(&s);
        scene_step(&s);
        for (int frame = 0; frame < 8; frame++) {
            const uint16_t *fill = s.fill;
            const uint8_t *before = paint_colliders(&s);
            if (!scene_stir(&s)) {
                continue;
            }
            const uint8_t *after = paint_colliders(&s);
            size_t i = 0;
            for (int at[3] = {-1, 0, 0}; scene_next(&s, at); i++) {
                varve_vec3 centre =
                    varve_view_place(&s.grid, varve_v3(at[0] + 0.5, at[1] + 0.5, at[2] + 0.5));
                assert_int_equal(was_announced(centre, VARVE_BLOCKS_MOTION, after[i] > before[i]),
                                 before[i] != after[i]);
                if (s.web ? fill[i] != s.fill[i] : (fill[i] > 0) != (s.fill[i] > 0)) {
                    assert_true(was_announced(centre, VARVE_HOLDS, s.fill[i] > fill[i]));
                }
            }
        }
        scene_end(&s);
    }
}

static varve_convex *list_voxels(scene *s, size_t *count) {
    varve_convex *voxels = varve_alloc(s->memory, varve_view_elements(&s->grid), sizeof *voxels);
    *count = 0;
    for (int at[3] = {-1, 0, 0}; scene_next(s, at);) {
        if (scene_fill(s, at[0], at[1], at[2]) > 0) {
            voxels[(*count)++] = scene_voxel(s, at);
        }
    }
    return voxels;
}

static void compare_ray(scene *s, const varve_convex *voxels, size_t count) {
    varve_ray ray = {.from = scene_roll_point(s)};
    ray.along = varve_sub(scene_roll_point(s), ray.from);
    varve_hit hit, wanted = {.t = VARVE_MISS}, found = {0};
    for (size_t i = 0; i < count; i++) {
        if (varve_convex_cast(&voxels[i], ray.from, ray.along, &found.t, &found.normal) &&
            found.t < wanted.t) {
            wanted = found;
        }
    }
    varve_cast(varve_world_context(s->world), VARVE_BLOCKS_MOTION, &ray, &hit, 1);
    assert_near(hit.t, wanted.t, 1e-6);
    assert_near(varve_length(varve_sub(hit.normal, wanted.normal)), 0, 1e-9);
}

static void compare_overlap(scene *s, const varve_convex *voxels, size_t count) {
    varve_context *context = varve_world_context(s->world);
    varve_convex ball = {.kind = VARVE_SPHERE, .centre = scene_roll_point(s)};
    ball.radius = scene_roll(s, 0.01, 0.4);
    bool wanted = false, holds, blocks;
    for (size_t i = 0; i < count && !wanted; i++) {
        wanted = varve_convex_gap(&ball, &voxels[i]).distance < 0;
    }
    varve_overlap(context, VARVE_HOLDS, &ball, 0, &holds, 1);
    varve_overlap(context, VARVE_BLOCKS_MOTION, &ball, 0, &blocks, 1);
    assert_int_equal(holds, wanted);
    if (wanted) {
        assert_true(blocks && varve_near(context, VARVE_BLOCKS_MOTION, varve_convex_bounds(&ball)));
        assert_true(varve_near(context, VARVE_BLOCKS_LIGHT, varve_convex_bounds(&ball)));
    }
}

static void rays_and_overlaps_meet_what_the_voxels_singly_would(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(15); seed++) {
        scene s = scene_random(seed, 40);
        if (seed % 3 == 2) {
            varve_set_text(s.rock, "start", "empty");
        }
        scene_start_stirred(&s, 5);
        size_t count;
        const varve_convex *voxels = list_voxels(&s, &count);
        for (int i = 0; i < 40; i++) {
            compare_ray(&s, voxels, count);
            compare_overlap(&s, voxels, count);
        }
        scene_end(&s);
    }
}

static void a_ray_from_the_surface_hits_only_if_it_points_inward(void **state) {
    (void)state;
    scene s = scene_plain(10, 10, 10);
    scene_sculpt(&s, "subtract", varve_v3(2, 0.4, 2), varve_v3(0, -0.5, 0));
    scene_start(&s);
    const varve_ray rays[] = {{{0, -0.3, 0}, {0.1, 1, 0}},
                              {{0, -0.3, 0}, {0.1, -1, 0}},
                              {{0, -0.3, 0}, {1, 0, 0}},
                              {{0, 0.5, 0}, {0, 0, -1}},
                              {{0, 0, 0}, {0, 1, 0}}};
    varve_hit hits[VARVE_COUNT(rays)];
    varve_cast(varve_world_context(s.world), VARVE_BLOCKS_LIGHT, rays, hits, VARVE_COUNT(rays));
    assert_true(hits[0].t == 0 && hits[0].normal.y == -1 && hits[0].id == varve_id_of("rock"));
    assert_true(hits[1].t == VARVE_MISS && hits[2].t == VARVE_MISS && hits[3].t == VARVE_MISS);
    assert_true(hits[4].t == 0 && varve_length(hits[4].normal) == 0);
    scene_end(&s);
}

static bool keep_part(void *user, const varve_part *part) {
    *(varve_part *)user = *part;
    return false;
}

static void a_face_is_buried_if_other_colliders_cover_all_of_it(void **state) {
    (void)state;
    scene s = scene_plain(8, 8, 8);
    scene_sculpt(&s, "subtract", varve_v3(0.8, 0.8, 0.8), varve_v3(0.4, 0.4, 0.4));
    scene_start(&s);
    varve_vec3 under_the_bite = {0.2, -0.2, 0.2};
    varve_part part = {0};
    assert_false(varve_gather(varve_world_context(s.world), VARVE_BLOCKS_MOTION,
                              (varve_bounds){under_the_bite, under_the_bite}, keep_part, &part));
    assert_int_equal(part.buried, 1 << 0 | 1 << 4);
    scene_end(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colliders_cover_every_filled_voxel_once_under_their_cap),
        cmocka_unit_test(the_merge_that_adds_least_volume_comes_first),
        cmocka_unit_test(changes_are_announced_where_they_are_and_nowhere_else),
        cmocka_unit_test(rays_and_overlaps_meet_what_the_voxels_singly_would),
        cmocka_unit_test(a_ray_from_the_surface_hits_only_if_it_points_inward),
        cmocka_unit_test(a_face_is_buried_if_other_colliders_cover_all_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
