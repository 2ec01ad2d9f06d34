/* What others see of the bodies: queries that meet them, layers, and a plugin that owns one. */
#include "scene.h"

static const char *const solvers[] = {"sliding", "rigid"};

static void queries_meet_movers_only_when_asked(void **state) {
    (void)state;
    for (size_t i = 0; i < VARVE_COUNT(solvers); i++) {
        varve_run *run =
            SCENE("'physics': {'solver': '%s', 'solids': [{'id': 'wall', 'size': [1, 9, 9], "
                  "'position': [8.5, 0, 0]}], "
                  "'bodies': [{'id': 'crate', 'size': [1, 1, 1], 'rotation': [0, 45, 0], "
                  "'position': [5, 0, 0]}], 'actors': [{'id': 'hero', 'position': [2, 0, 0]}]}",
                  solvers[i]);
        const struct {
            uint32_t mask;
            const char *name;
            double distance;
        } cases[] = {{VARVE_BLOCKS_MOTION, "wall", 8},
                     {VARVE_BLOCKS_MOTION | VARVE_BODIES, "crate", 5 - sqrt(0.5)},
                     {VARVE_BODIES | VARVE_ACTORS, "hero", 1.7}};
        varve_convex ball = varve_convex_of(&(varve_shape){.kind = VARVE_SPHERE, .radius = 0.1});
        for (size_t j = 0; j < VARVE_COUNT(cases); j++) {
            varve_hit ray, swept;
            varve_cast(context_of(run), cases[j].mask, &(varve_ray){.along = {10, 0, 0}}, &ray, 1);
            varve_sweep(context_of(run), cases[j].mask, &ball, &(varve_vec3){10, 0, 0}, &swept, 1);
            assert_int_equal(ray.id, varve_id_of(cases[j].name));
            assert_int_equal(swept.id, ray.id);
            assert_near(10 * ray.t, cases[j].distance, 1e-9);
            assert_near(10 * swept.t, cases[j].distance - 0.1, 1e-6);
        }
        test_end(run);
    }
}

static void a_hull_is_met_and_drawn_as_it_is_turned(void **state) {
    (void)state;
    varve_run *run =
        SCENE("'physics': {'solver': 'rigid', 'bodies': [{'id': 'wedge', 'points': [[0, 0, 0], [1, "
              "0, 0], [0, 1, 0], [0, 0, 1]], 'rotation': [0, 180, 0], 'position': [5, 0, 0]}]}");
    varve_hit hit;
    varve_cast(context_of(run), VARVE_BODIES, &(varve_ray){{0, 0.2, -0.3}, {10, 0, 0}}, &hit, 1);
    assert_near(10 * hit.t, 4.5, 1e-5);
    assert_near(hit.normal.y, sqrt(1.0 / 3), 1e-5);
    varve_view view = test_view(run, "physics", "body_hulls");
    varve_vec3 corners[4][3];
    assert_int_equal(view.shape[0], 4);
    assert_true(varve_view_read(&view, NULL, NULL, corners));
    varve_view ids = test_view(run, "physics", "body_hull_id");
    varve_id owners[4];
    assert_true(varve_view_read(&ids, NULL, NULL, owners));
    assert_int_equal(owners[3], varve_id_of("wedge"));
    double volume = 0;
    for (int i = 0; i < 4; i++) {
        volume += varve_dot(corners[i][0], varve_cross(corners[i][1], corners[i][2])) / 6;
    }
    assert_near(volume, 1.0 / 6, 1e-5);
    test_end(run);
}

static void layers_say_what_does_not_collide(void **state) {
    (void)state;
    for (size_t i = 0; i < VARVE_COUNT(solvers); i++) {
        varve_run *run =
            SCENE("'physics': {'solver': '%s', 'solids': [" FLOOR
                  ", {'id': 'sieve', 'size': [9, 0.1, 9], 'position': [0, 3, 0], 'ignores': [1]}], "
                  "'bodies': ["
                  "{'id': 'stays', 'size': [1, 1, 1], 'position': [3, 4, 0]}, {'id': 'ghost', "
                  "'size': [1, 1, 1], 'position': [0, 4, 0], 'layer': 1, 'ignores': [2]}, "
                  "{'id': 'crate', 'size': [1, 1, 1], 'position': [0, 0.5, 0], 'layer': 2}], "
                  "'actors': [{'id': 'hero', 'position': [-2, 0.9, 0], 'velocity': [1, 0, 0], "
                  "'ignores': [1, 2]}]}",
                  solvers[i]);
        test_run_to(run, 240);
        assert_near(test_metric(run, "stays.y"), 3.55, 1e-3);
        assert_near(test_metric(run, "ghost.y"), 0.5, 1e-3);
        assert_near(test_metric(run, "crate.x"), 0, 1e-3);
        assert_near(test_metric(run, "hero.x"), 2, 1e-6);
        test_end(run);
    }
}

/* A plugin that drops two slabs which start half in each other, and takes one away in frame 100. */
enum { FIRST = 7, SECOND = 8 };

static varve_status create(varve_context *context, const void *params, void **state) {
    (void)params;
    *state = context;
    assert_true(varve_bodies_available(context));
    return VARVE_OK;
}

static varve_status start(void *state) {
    static const varve_vec3 sheet[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}};
    const varve_piece pieces[] = {{.points = sheet, .point_count = 4}, {.shape.size = {1, 0.5, 1}}};
    varve_body_def def = {sizeof def, FIRST,          pieces, 1, .position = {0, 2.25, 0},
                          .mass = 10, .friction = 0.5};
    assert_int_equal(varve_body_add(state, &def), VARVE_BAD_INPUT);
    def.piece_count = 2;
    VARVE_TRY(varve_body_add(state, &def));
    assert_int_equal(varve_body_add(state, &def), VARVE_BAD_INPUT);
    def.id = SECOND;
    def.position.x = 0.8;
    return varve_body_add(state, &def);
}

static varve_status step(void *state) {
    varve_context *context = state;
    if (context->frame != 100) {
        return VARVE_OK;
    }
    assert_int_equal(varve_body_remove(context, varve_id_of("ball")), VARVE_BAD_INPUT);
    assert_true(varve_body_push(context, FIRST, varve_v3(0, 20, 0), varve_v3(-0.1, 0, 0)));
    return varve_body_remove(context, SECOND);
}

static void visit(void *state, varve_visitor *visitor) {
    (void)state;
    (void)visitor;
}

static void a_plugin_owns_bodies(void **state) {
    (void)state;
    static const varve_table no_keys = {.size = sizeof no_keys, .record_size = 1};
    static const varve_subsystem quarry = {VARVE_SUBSYSTEM("test-quarry"),
                                           .help = "Drops slabs",
                                           .stage = VARVE_SHAPE,
                                           .behaviour = 1,
                                           .params = &no_keys,
                                           .create = create,
                                           .start = start,
                                           .step = step,
                                           .visit = visit};
    const varve_subsystem *plugins[] = {&quarry};
    varve_run *run = test_run(
        &(varve_options){
            .size = sizeof(varve_options), .threads = 1, .plugins = plugins, .plugin_count = 1},
        "{'frames': 999, 'test-quarry': {}, 'physics': {'solver': 'rigid', 'solids': [" FLOOR
        "], 'bodies': [{'id': 'ball', 'shape': 'sphere', 'radius': 1, 'position': [9, 1, 0]}]}}");
    double hardest = 0;
    for (int32_t frame = 1; frame < 100; frame++) {
        test_run_to(run, frame);
        hardest = varve_max(hardest, body_of(run, 1).impact.speed);
    }
    assert_near(hardest, sqrt(2 * GRAVITY * 2), 0.05);
    assert_near(body_of(run, 2).position.x - body_of(run, 1).position.x, 1, 0.1);
    assert_false(body_of(run, 1).awake);
    assert_int_equal(collisions(run), 0);
    test_run_to(run, 100);
    assert_int_equal(varve_mover_count(context_of(run)), 2);
    assert_near(body_of(run, 1).velocity.y, 2 - GRAVITY / 60, 0.01);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_meet_movers_only_when_asked),
        cmocka_unit_test(a_hull_is_met_and_drawn_as_it_is_turned),
        cmocka_unit_test(layers_say_what_does_not_collide),
        cmocka_unit_test(a_plugin_owns_bodies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
