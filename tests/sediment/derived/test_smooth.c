/* The smooth surface, against the geometry of spheres, boxes and planes. */
#include "scene.h"

#include <string.h>

typedef struct triangle {
    varve_vec3 at[3], normals[3]; /* in voxels */
} triangle;

typedef struct mesh {
    varve_memory *memory;
    VARVE_LIST(triangle) triangles;
    varve_view indices;
    uint64_t since;
    size_t blocks, changed_blocks;
} mesh;

/* A block's vertices come right after its indices. */
static bool take_view(void *user, const varve_view *view) {
    mesh *m = user;
    if (strcmp(view->array->name, "mesh") == 0) {
        size_t low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
        m->indices = *view;
        m->blocks++;
        m->changed_blocks += varve_view_changed(view, m->since, low, high);
    }
    for (size_t i = 0; strcmp(view->array->name, "mesh_vertices") == 0 && i < m->indices.shape[0];
         i++) {
        triangle made;
        for (size_t corner = 0; corner < 3; corner++) {
            uint32_t row = ((const uint32_t *)m->indices.data)[3 * i + corner];
            assert_true(row < view->shape[0]);
            const float *v = (const float *)view->data + 6 * (size_t)row;
            made.at[corner] = varve_v3(v[0], v[1], v[2]);
            made.normals[corner] = varve_v3(v[3], v[4], v[5]);
            assert_near(varve_length(made.normals[corner]), 1, 1e-5);
        }
        assert_true(VARVE_PUSH(m->memory, &m->triangles, made));
    }
    return true;
}

static mesh read_mesh(const scene *s, uint64_t since) {
    mesh m = {.memory = s->memory, .since = since};
    varve_world_views(s->world, take_view, &m);
    return m;
}

/* By the divergence theorem, in voxels. */
static double volume_of(const mesh *m) {
    double sum = 0;
    for (size_t i = 0; i < m->triangles.count; i++) {
        const varve_vec3 *at = m->triangles.items[i].at;
        sum += varve_dot(at[0], varve_cross(at[1], at[2])) / 6;
    }
    return sum;
}

/* Every edge is run as often one way as the other, so these terms cancel. */
static void assert_closed(const mesh *m) {
    uint64_t sum = 0;
    for (size_t i = 0; i < m->triangles.count; i++) {
        for (size_t corner = 0; corner < 3; corner++) {
            uint64_t a = varve_hash(&m->triangles.items[i].at[corner], sizeof(varve_vec3), 0);
            uint64_t b =
                varve_hash(&m->triangles.items[i].at[(corner + 1) % 3], sizeof(varve_vec3), 0);
            sum += varve_mix(a, varve_mix(1, b)) - varve_mix(b, varve_mix(1, a));
        }
    }
    assert_int_equal(sum, 0);
}

static scene smooth_scene(int side, const char *start) {
    scene s = scene_plain(side, side, side);
    varve_set_text(s.rock, "surface", "smooth");
    varve_set_text(s.rock, "start", start);
    return s;
}

static void add_sphere(scene *s, const char *op, double radius, varve_vec3 at) {
    varve_value *shape = varve_set_kind(s->rock, "sculpt[]", VARVE_OBJECT);
    varve_set_text(shape, "op", op);
    varve_set_text(shape, "shape", "sphere");
    varve_set_number(shape, "radius", radius);
    varve_set_vector(shape, "position", at.x, at.y, at.z);
}

static void add_lamp(scene *s, varve_vec3 at, double rate) {
    varve_value *lamp = varve_set_kind(s->description, "sediment.lights[]", VARVE_OBJECT);
    varve_set_text(lamp, "id", "lamp");
    varve_set_vector(lamp, "position", at.x, at.y, at.z);
    varve_set_number(lamp, "range", varve_length(at) > 100 ? 1e4 : 0.5);
    varve_set_number(lamp, "rate", rate);
}

static void check_sphere(double radius, double sign) {
    scene s = smooth_scene(40, sign > 0 ? "empty" : "full");
    add_sphere(&s, sign > 0 ? "add" : "subtract", radius / 10, varve_v3(0.013, -0.027, 0.041));
    scene_start(&s);
    const varve_vec3 centre = {20.13, 19.73, 20.41};
    const float *field = scene_read(&s, "sdf", NULL);
    double squares = 0, count = 0;
    for (int at[3] = {-1, 0, 0}; scene_next(&s, at); field++) {
        double truth =
            varve_length(varve_sub(varve_v3(at[0] + 0.5, at[1] + 0.5, at[2] + 0.5), centre)) -
            radius;
        if (fabs(truth) < 3) {
            squares += pow(*field * 10.0 - sign * truth, 2);
            count++;
        }
    }
    assert_near(sqrt(squares / count), 0, 0.01);
    mesh m = read_mesh(&s, 0);
    assert_closed(&m);
    for (size_t i = 0; i < m.triangles.count; i++) {
        varve_vec3 out = varve_sub(m.triangles.items[i].at[0], centre);
        if (varve_length(out) < 18) {
            assert_near(varve_length(out), radius, 0.01);
            assert_near(varve_dot(varve_normalize(out), m.triangles.items[i].normals[0]), sign,
                        1e-3);
        }
    }
    double ball = 4 * VARVE_PI / 3 * pow(radius, 3);
    assert_near(volume_of(&m), sign > 0 ? ball : 64000 - ball, 0.03 * ball);
    size_t rows;
    const float *corners = scene_read(&s, "instances", &rows);
    for (size_t i = 0; i < 8 * rows && sign > 0; i++, corners += 3) {
        assert_true(varve_length(varve_sub(varve_v3(corners[0], corners[1], corners[2]), centre)) <
                    radius + 0.01);
    }
    scene_end(&s);
}

static void a_sphere_and_a_hollow_are_round(void **state) {
    (void)state;
    check_sphere(5.3, 1);
    check_sphere(15.7, 1);
    check_sphere(12.2, -1);
}

static void a_box_off_the_grid_keeps_its_edges(void **state) {
    (void)state;
    for (int turned = 0; turned < 2; turned++) {
        scene s = smooth_scene(40, "empty");
        varve_value *box =
            scene_sculpt(&s, "add", varve_v3(2.13, 1.77, 1.41), varve_v3(0.02, 0.03, 0));
        varve_vec3 angles = varve_scale(varve_v3(20, 35, 10), turned);
        varve_set_vector(box, "rotation", angles.x, angles.y, angles.z);
        scene_start(&s);
        mesh m = read_mesh(&s, 0);
        assert_closed(&m);
        /* Edges cut back by half a voxel would lose 27 voxels. */
        assert_near(volume_of(&m), 21.3 * 17.7 * 14.1, turned ? 6 : 0.2);
        for (size_t i = 0; i < m.triangles.count && !turned; i++) {
            varve_vec3 n = m.triangles.items[i].normals[i % 3];
            assert_near(varve_max(fabs(n.x), varve_max(fabs(n.y), fabs(n.z))), 1, 1e-3);
        }
        scene_end(&s);
    }
}

static void boxes_that_lie_flush_make_one(void **state) {
    (void)state;
    scene s = smooth_scene(20, "empty");
    scene_sculpt(&s, "add", varve_v3(0.8, 1.6, 1.6), varve_v3(-0.4, 0, 0));
    scene_sculpt(&s, "add", varve_v3(0.8, 1.6, 1.6), varve_v3(0.4, 0, 0));
    scene_start(&s);
    mesh m = read_mesh(&s, 0);
    assert_near(volume_of(&m), 16 * 16 * 16, 0.1);
    assert_near(((float *)scene_read(&s, "sdf", NULL))[(10 * 20 + 10) * 20 + 10], -0.4, 1e-3);
    scene_end(&s);
}

/* The highest vertex near an x and a z. */
static double height_at(const mesh *m, double x, double z, double within) {
    double top = -HUGE_VAL;
    for (size_t i = 0; i < 3 * m->triangles.count; i++) {
        varve_vec3 at = m->triangles.items[i / 3].at[i % 3];
        top = fabs(at.x - x) < within && fabs(at.z - z) < 0.6 ? varve_max(top, at.y) : top;
    }
    return top;
}

static void a_face_recedes_in_every_frame_by_what_it_has_lost(void **state) {
    (void)state;
    scene s = smooth_scene(12, "full");
    add_lamp(&s, varve_v3(0, 1000, 0), 1);
    scene_start(&s);
    double height = 12, field_height = 12;
    for (int frame = 1; frame <= 200; frame++) {
        scene_step(&s);
        double left = 0;
        for (int y = 0; y < 12; y++) {
            left += scene_fill(&s, 6, y, 6) / 65535.0;
        }
        mesh m = read_mesh(&s, 0);
        assert_true(height_at(&m, 6, 6, 0.6) < height);
        height = height_at(&m, 6, 6, 0.6);
        assert_near(height, left, 0.1);
        varve_list_free(&m.triangles);

        const float *column = (const float *)scene_read(&s, "sdf", NULL) + 6 * 144 + 6;
        size_t y = (size_t)(left - 0.5);
        if (y < 11) {
            double zero = (double)y + 0.5 + column[12 * y] / (column[12 * y] - column[12 * y + 12]);
            assert_true(zero < field_height);
            assert_near(zero, left, 0.1);
            field_height = zero;
        }
    }
    scene_end(&s);
}

static void a_fracture_cuts_a_groove_where_it_truly_runs(void **state) {
    (void)state;
    scene s = smooth_scene(20, "full");
    scene_sculpt(&s, "fracture", varve_v3(4, 4, 4), varve_v3(2.13, 0, 0));
    scene_start(&s);
    mesh m = read_mesh(&s, 0);
    assert_closed(&m);
    assert_near(height_at(&m, 11.3, 10, 0.01), 19.3, 0.01);
    assert_near(height_at(&m, 10.6, 10, 0.01), 20, 0.01);
    assert_near(height_at(&m, 12, 10, 0.01), 20, 0.01);
    scene_end(&s);
}

static void only_the_blocks_near_a_change_are_meshed_again(void **state) {
    (void)state;
    scene s = smooth_scene(48, "full");
    add_lamp(&s, varve_v3(0, 2.7, 0), 1);
    scene_start(&s);
    uint64_t since = varve_world_context(s.world)->stamp;
    scene_step(&s);
    mesh m = read_mesh(&s, since);
    assert_int_equal(m.blocks, 26);
    assert_int_equal(m.changed_blocks, 1);
    scene_end(&s);
}

static void after_any_history_it_is_closed_and_equals_a_rebuild(void **state) {
    (void)state;
    /* With the first seed, melting gives a block a cell that only its neighbour had. */
    for (uint64_t seed = 80; seed < 80 + (uint64_t)test_rounds(12); seed++) {
        scene s = scene_random(seed, 40), voxels = scene_random(seed, 40);
        if (!s.web) {
            varve_set_text(s.rock, "surface", "smooth");
        }
        scene_start_stirred(&s, 12);
        scene_start_stirred(&voxels, 12);
        assert_memory_equal(s.fill, voxels.fill, 2 * varve_view_elements(&s.grid));
        mesh m = read_mesh(&s, 0);
        assert_closed(&m);
        const float *field = scene_read(&s, "sdf", NULL);
        for (size_t i = 0; i < varve_view_elements(&s.grid); i++) {
            assert_true(s.fill[i] > 0 || field[i] >= 0);
            assert_true(s.fill[i] < 65535 || field[i] < 0);
        }
        uint64_t hash = test_hash(s.run);
        assert_ok(varve_world_rebuild(s.world, &test_error));
        assert_int_equal(test_hash(s.run), hash);
        scene_end(&s);
        scene_end(&voxels);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_and_a_hollow_are_round),
        cmocka_unit_test(a_box_off_the_grid_keeps_its_edges),
        cmocka_unit_test(boxes_that_lie_flush_make_one),
        cmocka_unit_test(a_face_recedes_in_every_frame_by_what_it_has_lost),
        cmocka_unit_test(a_fracture_cuts_a_groove_where_it_truly_runs),
        cmocka_unit_test(only_the_blocks_near_a_change_are_meshed_again),
        cmocka_unit_test(after_any_history_it_is_closed_and_equals_a_rebuild),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
