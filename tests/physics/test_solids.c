/* The solids' index answers as a plain loop would, and movers cross seams and get out of solids. */
#include "scene.h"

enum { SOLIDS = 150 };

typedef struct parts {
    varve_part items[SOLIDS];
    size_t count;
} parts;

static bool keep_part(void *user, const varve_part *part) {
    parts *all = user;
    all->items[all->count++] = *part;
    return true;
}

static void compare_with_every_solid(varve_context *context, const parts *all, varve_ray ray) {
    varve_hit expected = {.t = VARVE_MISS}, found;
    varve_bounds box = varve_bounds_between(ray.from, varve_add(ray.from, ray.along));
    size_t touching = 0;
    for (size_t i = 0; i < all->count; i++) {
        varve_hit hit = {.id = all->items[i].id};
        if (varve_convex_cast(&all->items[i].shape, ray.from, ray.along, &hit.t, &hit.normal) &&
            (hit.t < expected.t || (hit.t == expected.t && hit.id < expected.id))) {
            expected = hit;
        }
        touching += varve_bounds_touch(box, varve_convex_bounds(&all->items[i].shape));
    }
    varve_cast(context, VARVE_BLOCKS_LIGHT, &ray, &found, 1);
    assert_near(found.t, expected.t, 0);
    assert_int_equal(found.id, expected.id);
    parts some = {.count = 0};
    varve_gather(context, VARVE_BLOCKS_MOTION, box, keep_part, &some);
    assert_int_equal(some.count, touching);
}

static void casts_and_gathers_agree_with_a_loop_over_every_solid(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(3); round++) {
        dice random = {(uint64_t)round, 0};
        varve_run *run = SCENE("'physics': {}");
        for (int i = 0; i < SOLIDS; i++) {
            add_any_shape(run, &random, "physics.add_solid", i, roll_vector(&random, -2, 2), "");
        }
        test_run_to(run, 1);
        test_command(run, "physics.remove", "{'id': 'n7'}");
        test_run_to(run, 2);
        varve_context *context = varve_world_context(varve_run_world(run));
        parts all = {.count = 0};
        varve_gather(context, VARVE_BLOCKS_MOTION, varve_bounds_grow((varve_bounds){0}, 9),
                     keep_part, &all);
        assert_int_equal(all.count, SOLIDS - 1);
        for (int i = 0; i < 500; i++) {
            varve_vec3 from = roll_vector(&random, -3, 3);
            varve_vec3 axes = {i % 2, i % 3 != 0, i % 5 != 0};
            compare_with_every_solid(
                context, &all, (varve_ray){from, varve_mul(roll_vector(&random, -4, 4), axes)});
        }
        test_end(run);
    }
}

/* A host's floor at y = 0, of tiles a quarter of a metre wide: cubes, or pairs of triangles. */
static bool gather_tiles(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                         void *user) {
    (void)mask;
    const bool *triangles = self;
    for (int i = (int)floor(box.low.x * 4); i <= (int)floor(box.high.x * 4); i++) {
        for (int k = (int)floor(box.low.z * 4); k <= (int)floor(box.high.z * 4); k++) {
            varve_vec3 low = {i / 4.0, 0, k / 4.0}, high = {(i + 1) / 4.0, 0, (k + 1) / 4.0};
            varve_part part = {.id = varve_id_of("tiles")};
            part.shape = varve_convex_box((varve_bounds){{low.x, -0.25, low.z}, high});
            if (*triangles) {
                part.shape = (varve_convex){.kind = VARVE_TRIANGLE,
                                            .corners = {low, {low.x, 0, high.z}, high}};
                if (!sink(user, &part)) {
                    return false;
                }
                part.shape.corners[1] = high;
                part.shape.corners[2] = varve_v3(high.x, 0, low.z);
            }
            if (!sink(user, &part)) {
                return false;
            }
        }
    }
    return true;
}

static varve_run *run_on_tiles(const bool *triangles, const char *movers, double y, double speed) {
    static const varve_solids tiles = {
        .size = sizeof tiles, .mask = VARVE_BLOCKS_MOTION, .gather = gather_tiles};
    varve_options options = {
        .size = sizeof options, .threads = 1, .solids = &tiles, .user = (void *)triangles};
    return test_run(&options,
                    "{'frames': 600, 'physics': {%s, 'id': 'm', 'position': [0, %.17g, 0], "
                    "'velocity': [%g, 0, %g]}]}}",
                    movers, y, speed, speed / 3);
}

static const struct {
    const char *keys;
    double y;
} sliders[] = {
    {"'bodies': [{'friction': 0, 'size': [0.5, 0.2, 0.5]", 0.1},
    {"'bodies': [{'friction': 0, 'size': [0.2, 0.2, 0.3], 'rotation': [0, 25, 0]", 0.1},
    {"'bodies': [{'friction': 0, 'shape': 'sphere', 'radius': 0.1", 0.1},
    {"'bodies': [{'friction': 0, 'shape': 'capsule', 'radius': 0.1, 'height': 0.6, "
     "'rotation': [90, 10, 0]",
     0.1},
    {"'actors': [{'step_height': 0", 0.9},
};

static void nothing_catches_on_the_seams_of_a_floor(void **state) {
    (void)state;
    static const double speeds[] = {0.02, 0.75, 15};
    for (size_t i = 0; i < VARVE_COUNT(sliders) * 6; i++) {
        bool triangles = i % 2;
        double speed = speeds[i / 2 % 3];
        varve_run *run = run_on_tiles(&triangles, sliders[i / 6].keys, sliders[i / 6].y, speed);
        test_run_to(run, 60);
        assert_near(test_metric(run, "m.x"), speed, 1e-6);
        assert_near(test_metric(run, "m.z"), speed / 3, 1e-6);
        assert_near(test_metric(run, "m.y"), sliders[i / 6].y, 2e-4);
        assert_int_equal(collisions(run), 0);
        test_end(run);
    }
}

static void a_mover_that_starts_sunk_in_a_seam_comes_up(void **state) {
    (void)state;
    for (size_t i = 0; i < VARVE_COUNT(sliders); i++) {
        bool triangles = false;
        varve_run *run = run_on_tiles(&triangles, sliders[i].keys, sliders[i].y - 0.18, 0);
        test_run_to(run, 30);
        assert_near(test_metric(run, "m.y"), sliders[i].y, 1e-3);
        assert_near(test_metric(run, "m.x"), 0, 1e-9);
        test_end(run);
    }
}

static void a_body_with_no_way_out_is_stuck_until_there_is_one(void **state) {
    (void)state;
    varve_run *run = SCENE("'physics': {'solids': ["
                           "{'id': 'left', 'size': [1, 20, 20], 'position': [-0.55, 0, 0]},"
                           "{'id': 'right', 'size': [1, 20, 20], 'position': [0.55, 0, 0]}],"
                           "'bodies': [{'id': 'b', 'size': [0.4, 0.4, 0.4]}]}");
    test_run_to(run, 30);
    assert_near(test_metric(run, "b.y"), 0, 0);
    assert_near(test_metric(run, "physics.awake"), 0, 0);
    test_command(run, "physics.remove", "{'id': 'right'}");
    test_run_to(run, 90);
    assert_near(test_metric(run, "b.x"), 0.15, 1e-9);
    assert_near(test_metric(run, "b.y"), -GRAVITY / 2, 1e-9);
    test_end(run);
}

static void terrain_lets_out_what_is_just_in_it_and_keeps_what_is_deep(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'terrain': {'generator': 'flat', 'ground': 128}, 'physics': {"
              "'bodies': [{'id': 'deep', 'size': [0.2, 0.2, 0.2], 'position': [0, 100, 0]}],"
              "'actors': [{'id': 'sunk', 'on_ground': true, 'velocity': [4, 0, 1]}]}");
    test_run_to(run, 60);
    assert_near(test_metric(run, "deep.y"), 100, 0);
    assert_near(test_metric(run, "sunk.y"), 128.9, 1e-3);
    assert_near(test_metric(run, "sunk.x"), 4, 1e-6);
    test_end(run);
}

static void a_crate_slides_through_a_door_of_its_own_width(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'gravity': [0, 0, 0], 'physics': {'solids': ["
              "{'id': 'left', 'size': [1, 4, 1], 'position': [0.75, 0, -0.75]},"
              "{'id': 'right', 'size': [1, 4, 1], 'position': [0.75, 0, 0.75]}],"
              "'bodies': [{'id': 'b', 'size': [0.5, 0.5, 0.5], 'velocity': [1, 0, 0]}]}");
    test_run_to(run, 120);
    assert_near(test_metric(run, "b.x"), 2, 1e-9);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(casts_and_gathers_agree_with_a_loop_over_every_solid),
        cmocka_unit_test(nothing_catches_on_the_seams_of_a_floor),
        cmocka_unit_test(a_mover_that_starts_sunk_in_a_seam_comes_up),
        cmocka_unit_test(a_body_with_no_way_out_is_stuck_until_there_is_one),
        cmocka_unit_test(terrain_lets_out_what_is_just_in_it_and_keeps_what_is_deep),
        cmocka_unit_test(a_crate_slides_through_a_door_of_its_own_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
