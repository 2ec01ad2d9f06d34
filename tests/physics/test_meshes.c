/* Seeded properties of mesh solids: nothing gets through one, and nothing feels how it is cut. */
#include "meshes.h"

#include <stdio.h>
#include <string.h>

static const char *const solvers[] = {"", "'solver': 'rigid',"};

/* ---- Closed rooms ---------------------------------------------------------------------------- */

enum { RINGS = 6, COLUMNS = 9, MOVERS = 8 };

/* A sphere whose vertices are 2.5 to 4 from its centre, so every ray from there meets it once.
 * Its two halves are the meshes 'a' and 'b'. */
static void make_cave(dice *random) {
    varve_vec3 points[RINGS + 1][COLUMNS];
    for (int ring = 0; ring <= RINGS; ring++) {
        for (int column = 0; column < COLUMNS; column++) {
            double across = varve_sin_degrees(180.0 * ring / RINGS),
                   turn = 360.0 * column / COLUMNS;
            varve_vec3 way = {across * varve_cos_degrees(turn),
                              varve_cos_degrees(180.0 * ring / RINGS),
                              across * varve_sin_degrees(turn)};
            points[ring][column] = varve_scale(way, ring % RINGS == 0 ? 3 : roll(random, 2.5, 4));
        }
    }
    test_mesh *halves[] = {empty_mesh('a'), empty_mesh('b')};
    for (int cell = 0; cell < RINGS * COLUMNS; cell++) {
        const varve_vec3 *above = points[cell / COLUMNS], *below = points[cell / COLUMNS + 1];
        int left = cell % COLUMNS, right = (left + 1) % COLUMNS;
        add_triangle(halves[left < COLUMNS / 2], above[left], above[right], below[right]);
        add_triangle(halves[left < COLUMNS / 2], above[left], below[right], below[left]);
    }
    /* The second is measured differently, so that the seam is rounded differently. */
    for (size_t i = 0; i < halves[1]->asset.vertex_count; i++) {
        halves[1]->vertices[i] = varve_scale(halves[1]->vertices[i], 1 / 0.37);
    }
}

typedef struct cave {
    varve_vec3 centre;
    varve_axes axes;
} cave;

/* By the meshes' own triangles, and not by the world's queries. */
static bool is_in_cave(const cave *in, varve_vec3 point) {
    varve_vec3 local = varve_unrotate(&in->axes, varve_sub(point, in->centre)), normal;
    for (size_t half = 0; half < 2; half++) {
        varve_vec3 way = varve_scale(local, half == 0 ? 1 : 1 / 0.37);
        for (size_t i = 0; i < meshes[half].asset.vertex_count; i += 3) {
            varve_convex triangle = {.kind = VARVE_TRIANGLE};
            memcpy(triangle.corners, &meshes[half].vertices[i], sizeof triangle.corners);
            if (varve_convex_cast(&triangle, varve_v3(0, 0, 0), way, &(double){0}, &normal)) {
                return false;
            }
        }
    }
    return true;
}

static varve_run *enter_cave(int round, dice *random, cave *in, const char *solver) {
    static const int rates[] = {60, 10, 240};
    make_cave(random);
    in->centre = varve_scale(roll_vector(random, -1, 1), round % 4 == 3 ? 1e5 : 10);
    varve_vec3 rotation = roll_vector(random, -180, 180);
    in->axes = varve_rotation(rotation);
    return LEVEL("'tick_rate': %d, 'blood': {'plane_z': %.17g}, 'physics': {%s 'solids': ["
                 "{'id': 'a', 'mesh': 'a', 'position': " VECTOR ", 'rotation': " VECTOR "}, "
                 "{'id': 'b', 'mesh': 'b', 'position': " VECTOR ", 'rotation': " VECTOR
                 ", 'scale': 0.37}]}",
                 rates[round % 3], in->centre.z, solver, PARTS(in->centre), PARTS(rotation),
                 PARTS(in->centre), PARTS(rotation));
}

static void no_body_or_actor_gets_out_of_a_closed_room(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(24); round++) {
        dice random = {(uint64_t)round, 0};
        cave in;
        varve_run *run =
            enter_cave(round, &random, &in, solvers[(size_t)round / 12 % VARVE_COUNT(solvers)]);
        for (int i = 0; i < MOVERS; i++) {
            varve_ivec3 cell = {i % 2, i / 2 % 2, i / 4};
            varve_vec3 at =
                varve_advance(in.centre, varve_v3(cell.x - 0.5, cell.y - 0.5, cell.z - 0.5), 1.2);
            if (i < MOVERS - 2) {
                add_any_shape(run, &random, "physics.add", i, at, ", 'bounce': 0.8");
            } else {
                test_command(run, "physics.add_actor",
                             "{'id': 'n%d', 'height': 1.1, 'position': " VECTOR "}", i, PARTS(at));
            }
        }
        double top_speed = varve_exp(roll(&random, 1, varve_log(1e6)));
        for (int32_t frame = 1; frame <= 100; frame++) {
            test_run_to(run, frame);
            for (size_t i = 0; i < MOVERS; i++) {
                if (!is_in_cave(&in, varve_mover_at(context_of(run), i)->shape.centre)) {
                    fail_msg("round %d: mover %zu is out in frame %d", round, i, frame);
                }
            }
            assert_ok(varve_world_check(varve_run_world(run), &test_error));
            int target = (int)roll(&random, 0, MOVERS);
            varve_vec3 velocity = roll_vector(&random, -top_speed, top_speed);
            test_command(run, target >= MOVERS - 2 && frame % 2 ? "physics.walk" : "physics.push",
                         "{'id': 'n%d', 'velocity': " VECTOR "}", target, PARTS(velocity));
        }
        test_end(run);
    }
}

static void no_drop_gets_out_of_a_closed_room(void **state) {
    (void)state;
    enum { DROPS = 200 };
    for (int round = 0; round < test_rounds(12); round++) {
        dice random = {(uint64_t)round, 100};
        cave in;
        varve_run *run = enter_cave(round, &random, &in, "");
        test_command(run, "blood.burst", "{'position': [%.17g, %.17g], 'count': %d, 'spread': %g}",
                     in.centre.x, in.centre.y, DROPS, varve_exp(roll(&random, 1, varve_log(1e6))));
        test_run_to(run, 90);
        varve_view view = test_view(run, "blood", "position");
        varve_vec2 drops[DROPS];
        assert_int_equal(view.shape[0], DROPS);
        assert_true(varve_view_read(&view, NULL, NULL, drops));
        for (size_t i = 0; i < DROPS; i++) {
            assert_true(is_in_cave(&in, varve_v3(drops[i].x, drops[i].y, in.centre.z)));
        }
        test_end(run);
    }
}

static void no_ray_gets_out_even_by_a_corner_or_a_seam(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(40); round++) {
        dice random = {(uint64_t)round, 200};
        cave in;
        varve_run *run = enter_cave(round, &random, &in, "");
        const varve_vec3 *vertices = meshes[0].vertices;
        for (size_t i = 0; i < 4 * meshes[0].asset.vertex_count; i++) {
            size_t first = i / 4, second = first / 3 * 3 + (first + 1) % 3;
            varve_vec3 target =
                varve_lerp(vertices[first], vertices[second], (double)(i % 4) * 0.3);
            varve_ray ray = {in.centre, varve_scale(varve_rotate(&in.axes, target), 2)};
            varve_hit hit;
            varve_cast(context_of(run), VARVE_BLOCKS_LIGHT, &ray, &hit, 1);
            assert_near(hit.t, 0.5, 1e-6);
            assert_true(varve_dot(hit.normal, ray.along) < 0);
        }
        test_end(run);
    }
}

/* ---- Floors ---------------------------------------------------------------------------------- */

/* Three floors of 8 by 8 m about the origin, with their tops at y = 0 before they are tilted. */
enum { ONE_BOX, FINE_SHEET, CLOSED_TILES };

static varve_run *lay_floor(int kind, const char *solver, int cells, varve_vec3 tilt) {
    varve_axes axes = varve_rotation(tilt);
    add_sheet(empty_mesh('a'), varve_v3(0, 0, 0), varve_v3(4, 0, 0), varve_v3(0, 0, 4), cells);
    add_box(empty_mesh('b'), varve_v3(0, -0.5, 0), varve_v3(0.5, 0.5, 0.5), 2);
    varve_run *run = LEVEL("'physics': {%s 'solids': []}", solver);
    for (int i = 0; i < (kind == CLOSED_TILES ? 64 : 1); i++) {
        int column = i % 8, row = i / 8;
        varve_vec3 at = kind == CLOSED_TILES ? varve_v3(column - 3.5, 0, row - 3.5)
                                             : varve_v3(0, kind == ONE_BOX ? -0.5 : 0, 0);
        static const char *const keys[] = {"'size': [8, 1, 8]", "'mesh': 'a'", "'mesh': 'b'"};
        test_command(run, "physics.add_solid",
                     "{'id': 'f%d', %s, 'position': " VECTOR ", 'rotation': " VECTOR "}", i,
                     keys[kind], PARTS(varve_rotate(&axes, at)), PARTS(tilt));
    }
    return run;
}

static varve_vec3 roll_velocity(dice *random) {
    double speed = roll(random, 0.5, 2), heading = roll(random, 0, 360);
    return varve_v3(speed * varve_cos_degrees(heading), 0, speed * varve_sin_degrees(heading));
}

static void follow(varve_run *run, varve_vec3 *path, int32_t frames) {
    for (int32_t frame = 0; frame < frames; frame++) {
        test_run_to(run, frame + 1);
        path[frame] = varve_mover_at(context_of(run), 0)->shape.centre;
    }
    test_end(run);
}

static void require_same_paths(int round, varve_vec3 paths[3][90], double tolerance) {
    for (int i = 0; i < 2 * 90; i++) {
        int kind = 1 + i / 90, frame = i % 90;
        double apart = varve_length(varve_sub(paths[kind][frame], paths[ONE_BOX][frame]));
        if (!(apart <= tolerance)) {
            fail_msg("round %d, floor %d: %g m apart in frame %d", round, kind, apart, frame + 1);
        }
    }
    assert_true(varve_length(varve_sub(paths[ONE_BOX][89], paths[ONE_BOX][0])) > 0.1);
}

static void an_actor_walks_over_a_finely_cut_floor_as_over_a_box(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(16); round++) {
        varve_vec3 paths[3][90];
        for (int kind = ONE_BOX; kind <= CLOSED_TILES; kind++) {
            dice random = {(uint64_t)round, 300};
            varve_vec3 tilt = varve_scale(roll_vector(&random, -25, 25), round % 2);
            varve_run *run = lay_floor(kind, "", (int)roll(&random, 3, 100), tilt);
            varve_vec3 velocity = roll_velocity(&random);
            test_command(run, "physics.add_actor",
                         "{'id': 'hero', 'position': [0, 1, 0], 'velocity': " VECTOR "}",
                         PARTS(velocity));
            follow(run, paths[kind], 90);
        }
        require_same_paths(round, paths, 1e-6);
    }
}

static void a_body_slides_over_a_finely_cut_floor_as_over_a_box(void **state) {
    (void)state;
    static const char *const shapes[] = {
        "'size': [0.5, 0.2, 0.3], 'rotation': [0, 20, 0]", "'shape': 'sphere', 'radius': 0.1",
        "'shape': 'capsule', 'radius': 0.1, 'height': 0.6, 'rotation': [90, 50, 0]"};
    for (int round = 0; round < test_rounds(24); round++) {
        varve_vec3 paths[3][90];
        size_t solver = (size_t)round / 12 % VARVE_COUNT(solvers);
        for (int kind = ONE_BOX; kind <= CLOSED_TILES; kind++) {
            dice random = {(uint64_t)round, 400};
            varve_vec3 tilt = {0, round % 2 * roll(&random, -45, 45), 0};
            varve_run *run = lay_floor(kind, solvers[solver], (int)roll(&random, 3, 100), tilt);
            varve_vec3 velocity = roll_velocity(&random);
            test_command(run, "physics.add",
                         "{'id': 'b', %s, 'position': [0, %g, 0], 'friction': 0.03, 'velocity': "
                         "[%g, 0, %g]}",
                         shapes[round % 3], round % 4 < 2 ? 0.1 : 0.3, velocity.x, velocity.z);
            follow(run, paths[kind], 90);
        }
        require_same_paths(round, paths, solver == 0 ? 1e-6 : 5e-3);
    }
}

static void an_actor_takes_a_doorway_and_stairs_that_are_only_sheets(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(30); round++) {
        dice random = {(uint64_t)round, 500};
        double rise = roll(&random, 0.05, 0.4), speed = varve_exp(roll(&random, -1, 1.5));
        test_mesh *mesh = empty_mesh('a');
        varve_vec3 wide = {0, 0, 5}, tread = {0.25, 0, 0};
        add_sheet(mesh, varve_v3(0, 0, 0), varve_v3(1, 0, 0), wide, 5);
        for (int i = 0; i < 3; i++) {
            add_sheet(mesh, varve_v3(1 + 0.5 * i, rise * (i + 0.5), 0), varve_v3(0, rise / 2, 0),
                      wide, 3);
            add_sheet(mesh, varve_v3(1.25 + 0.5 * i, rise * (i + 1), 0), tread, wide, 3);
        }
        add_sheet(mesh, varve_v3(4.5, 3 * rise, 0), varve_v3(2, 0, 0), wide, 5);
        add_sheet(mesh, varve_v3(2, 3 * rise + 2.82, 0), varve_v3(0, 1, 0), wide, 3);
        varve_run *run = LEVEL("'physics': {'solids': [{'id': 'stairs', 'mesh': 'a'}], 'actors': "
                               "[{'id': 'hero', 'position': [0, 0.9, 0], 'speed': %g, 'route': "
                               "[[4, 0, 3]]}]}",
                               speed);
        test_run_to(run, (int32_t)(5 / speed * 60) + 3);
        assert_int_equal(test_event_total(run, "physics.arrived"), 1);
        assert_near(test_metric(run, "hero.y"), 0.9 + 3 * rise, 1e-3);
        test_end(run);
    }
}

static void what_starts_in_a_sheet_comes_out_on_the_side_of_its_centre(void **state) {
    (void)state;
    static const double heights[] = {0.85, 0.3, 0.05, 0, -0.3};
    for (size_t i = 0; i < 3 * 2 * VARVE_COUNT(heights); i++) {
        double y = heights[i / 6];
        add_sheet(empty_mesh('a'), varve_v3(0, 0, 0), varve_v3(4, 0, 0), varve_v3(0, 0, 4),
                  (int[]){1, 7, 100}[i % 3]);
        varve_run *run = LEVEL("'gravity': [0, 0, 0], 'physics': {'solids': [{'id': 'floor', "
                               "'mesh': 'a'}], %s 'id': 'it', 'position': [0.3, %g, 1.1]}]}",
                               i % 2 ? "'actors': [{" : "'bodies': [{'size': [1, 1.8, 1],", y);
        test_run_to(run, 2);
        assert_near(test_metric(run, "it.y"), y < 0 ? -0.9 : 0.9, 1e-3);
        assert_near(test_metric(run, "it.x"), 0.3, 1e-3);
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_body_or_actor_gets_out_of_a_closed_room),
        cmocka_unit_test(no_drop_gets_out_of_a_closed_room),
        cmocka_unit_test(no_ray_gets_out_even_by_a_corner_or_a_seam),
        cmocka_unit_test(an_actor_walks_over_a_finely_cut_floor_as_over_a_box),
        cmocka_unit_test(a_body_slides_over_a_finely_cut_floor_as_over_a_box),
        cmocka_unit_test(an_actor_takes_a_doorway_and_stairs_that_are_only_sheets),
        cmocka_unit_test(what_starts_in_a_sheet_comes_out_on_the_side_of_its_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
