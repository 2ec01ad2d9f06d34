/* Meshes with the faults that real ones have. */
#include "model.h"

#include <string.h>

#define V varve_v3

static model *cube(unsigned sides) {
    model *m = model_new();
    model_box(m, V(0, 0, 0), V(2, 2, 2), sides);
    return m;
}

static void expect_mended(const model *m, double volume, double tolerance, const char *warning) {
    varve_run *run;
    assert_ok(model_try(m, 1, &run, "'shards': 7, 'pieces': [2, 4]"));
    audit(run, NULL);
    assert_near(test_metric(run, "rock.volume"), volume, tolerance);
    if (warning ? !strstr(model_warnings, warning) : model_warnings[0]) {
        fail_msg("the warnings were \"%s\"", model_warnings);
    }
    test_end(run);
}

static void unshared_vertices_are_welded_without_a_word(void **state) {
    (void)state;
    expect_mended(cube(ALL_SIDES), 8, 1e-12, NULL);
}

static void flat_openings_are_closed_with_a_warning(void **state) {
    (void)state;
    expect_mended(cube(ALL_SIDES & ~BASE), 8, 1e-12, "had 4 open edges");
    expect_mended(cube(ALL_SIDES & ~BASE & ~(BASE << 1)), 8, 1e-12, "had 8 open edges");
}

static void the_open_base_of_a_ring_keeps_its_hole(void **state) {
    (void)state;
    model *m = model_new();
    model_torus(m, 1, 0.5, 4, 4);
    size_t count = 0;
    for (size_t i = 0; i < m->count; i++) {
        const varve_vec3 *p = m->facets[i].p;
        m->facets[count] = m->facets[i];
        count += p[0].y + p[1].y + p[2].y > 0;
    }
    m->count = count;
    expect_mended(m, 1, 1e-12, "had 8 open edges");
}

static void cracks_between_triangles_are_drawn_shut(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(3); seed++) {
        model *m = model_new();
        model_torus(m, 1, 0.5, 4, 4);
        for (uint64_t i = 0; i < 3 * m->count; i++) {
            m->facets[i / 3].p[i % 3].x += varve_random_between(seed, i, -1e-4, 1e-4);
        }
        expect_mended(m, 2, 1e-2, "open edges");
    }
}

static void wider_cracks_are_drawn_shut_if_nothing_less_will_do(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(2); seed++) {
        double most = seed % 2 ? 0.004 : 0.015;
        model *m = cube(ALL_SIDES);
        for (uint64_t i = 0; i < 3 * m->count; i++) {
            varve_vec3 *p = &m->facets[i / 3].p[i % 3];
            p->x += varve_random_between(seed, 3 * i, -most, most);
            p->y += varve_random_between(seed, 3 * i + 1, -most, most);
            p->z += varve_random_between(seed, 3 * i + 2, -most, most);
        }
        expect_mended(m, 8, 24 * most, "36 open edges");
    }
}

static void a_vertex_in_the_middle_of_an_edge_is_stitched_in(void **state) {
    (void)state;
    model *m = cube(ALL_SIDES & ~BASE);
    for (int i = 0; i < 3; i++) {
        double from = 2.0 * i / 3;
        double to = 2.0 * (i + 1) / 3;
        model_quad(m, V(from, 0, 0), V(to, 0, 0), V(to, 0, 2), V(from, 0, 2));
    }
    expect_mended(m, 8, 1e-12, "had 8 open edges");
}

static void a_small_hole_is_plugged_though_it_is_not_flat(void **state) {
    (void)state;
    model *m = model_new();
    model_torus(m, 1, 0.25, 48, 8);
    m->count -= 4;
    expect_mended(m, 8 * 0.0625 * sin(VARVE_PI / 4) / 2 * 48 * sin(VARVE_PI / 24), 2e-3,
                  "had 6 open edges");
}

static void triangles_that_face_the_wrong_way_are_turned(void **state) {
    (void)state;
    model *m = cube(ALL_SIDES);
    model_reverse(m, 9);
    expect_mended(m, 8, 1e-12, "3 triangles");
    model_reverse(cube(ALL_SIDES), 0);
    expect_mended(m, 8, 1e-12, "inside out");
}

static void a_mirrored_shell_is_rock_unless_it_is_a_cavity(void **state) {
    (void)state;
    model *m = cube(ALL_SIDES);
    model_box(m, V(3, 0, 0), V(4, 1, 1), ALL_SIDES);
    model_reverse(m, 12);
    expect_mended(m, 9, 1e-12, "as mirrored ones are");
    static const struct {
        varve_vec3 low, high;
        double volume;
    } parts[] = {{{3, 0, 0}, {5, 2, 2}, 16},
                 {{3, 0, 0}, {6, 3, 3}, 35},

                 {{1, 1, 1}, {3, 3, 3}, 15},
                 {{0.5, 0.5, 0.5}, {1.5, 1.5, 1.5}, 7}};
    for (size_t i = 0; i < VARVE_COUNT(parts); i++) {
        model_box(cube(ALL_SIDES), parts[i].low, parts[i].high, ALL_SIDES);
        model_reverse(m, 12);
        expect_mended(m, parts[i].volume, 1e-9, parts[i].volume == 7 ? NULL : "mirrored");
    }
}

static void a_part_with_a_back_for_every_face_is_rock(void **state) {
    (void)state;
    for (int form = 0; form < 8; form++) {
        bool other_diagonal = form & 1, open = form & 2, alone = form & 4;
        model *m = alone ? model_new() : cube(ALL_SIDES);
        size_t first = m->count;
        model_box(m, V(3, 0, 0), V(4, 1, 1), open ? ALL_SIDES & ~BASE : ALL_SIDES);
        for (size_t i = first, end = m->count; i < end; i += 2) {
            const varve_vec3 *p = m->facets[i].p, last = m->facets[i + 1].p[2];
            if (other_diagonal) {
                model_quad(m, last, p[2], p[1], p[0]);
            } else {
                model_quad(m, p[0], last, p[2], p[1]);
            }
        }
        varve_run *run;
        assert_ok(model_try(m, 1, &run, "'shards': 5, 'pieces': [0, 0]"));
        assert_near(test_metric(run, "rock.volume"), alone ? 1 : 9, 1e-12);
        test_end(run);
    }
}

static void copies_of_triangles_count_once(void **state) {
    (void)state;
    model *m = cube(ALL_SIDES);
    model_box(m, V(0, 0, 0), V(2, 2, 2), ALL_SIDES);
    expect_mended(m, 8, 1e-12, NULL);
    model_reverse(m, 12);
    expect_mended(m, 8, 1e-12, NULL);
    model_box(cube(ALL_SIDES), V(0, 0, 0), V(2, 2, 2), 1 | BASE);
    expect_mended(m, 8, 1e-12, "open edges");
}

static void walls_inside_and_fins_outside_are_dropped(void **state) {
    (void)state;
    model *m = cube(ALL_SIDES);
    model_box(m, V(0, 2, 0), V(2, 3, 2), ALL_SIDES & ~BASE);
    model_quad(m, V(2, 0, 0), V(4, 0, 0), V(4, 2, 0), V(2, 2, 0));
    expect_mended(m, 12, 1e-12, "4 m^2 of model.obj, 11% of its surface, holds no rock");
}

/* Exporters round to about six digits, so faces that were flush are all but so. */
static void shells_that_were_flush_before_rounding_count_once(void **state) {
    (void)state;
    int blemished = 0;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(8); seed++) {
        model *m = cube(ALL_SIDES);
        model_box(m, V(1, 0, 0), V(3, 2, 1), ALL_SIDES);
        model_box(m, V(0.5, 0, 0.5), V(2.5, 1, 2), ALL_SIDES);
        model_move(m, 0, V(90 * varve_random_unit(seed, 0), 90 * varve_random_unit(seed, 1), 0),
                   V(0, 0, 0));
        double unit = (double[]){1e6, 1e7, 1e8, 1e11}[seed % 4];
        for (size_t i = 0; i < 3 * m->count; i++) {
            varve_vec3 *p = &m->facets[i / 3].p[i % 3];
            *p = V(rint(p->x * unit) / unit, rint(p->y * unit) / unit, rint(p->z * unit) / unit);
        }
        varve_run *run;
        assert_ok(model_try(m, seed, &run, "'shards': 7, 'pieces': [2, 4]"));
        blemished += audit_blemished(run, m);
        assert_near(test_metric(run, "rock.volume"), 10.5, 5e-5);
        test_end(run);
    }
    assert_in_range(blemished, 0, 1 + test_rounds(8) / 15);
}

/* A prism whose rim zigzags 0.2 above and below y = 0, as the base of a scan might. */
static void an_uneven_opening_is_capped_at_its_mean_height(void **state) {
    (void)state;
    model *m = model_new();
    for (int i = 0; i < 12; i++) {
        double y = i % 2 ? 0.2 : -0.2;
        varve_vec3 a = V(varve_sin_degrees(30 * i), y, varve_cos_degrees(30 * i));
        varve_vec3 b = V(varve_sin_degrees(30 * i + 30), -y, varve_cos_degrees(30 * i + 30));
        model_quad(m, a, b, V(b.x, 1, b.z), V(a.x, 1, a.z));
    }
    expect_mended(m, 3, 1e-9, "12 of them ran round uneven openings");
}

static void what_has_no_volume_is_refused_with_a_pointer_to_mesh_solids(void **state) {
    (void)state;
    varve_run *run;
    assert_refused(model_try(cube(BASE), 0, &run, "'shards': 2"), "a mesh in physics.solids");
}

/* Whatever comes of a jumble, it is closed and it adds up. */
static void a_jumble_of_triangles_is_cut_or_refused(void **state) {
    (void)state;
    int cut = 0;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(40); seed++) {
        model *m = cube(ALL_SIDES);
        for (uint64_t i = 0; i < 9 * (1 + seed % 6); i += 3) {
            varve_vec3 corners[4];
            for (uint64_t k = 0; k < 4; k++) {
                uint64_t bits = varve_random(varve_mix(seed, i), k);
                corners[k] =
                    V((double)(bits & 3), (double)(bits >> 2 & 3), (double)(bits >> 4 & 3));
            }
            model_quad(m, corners[0], corners[1], corners[2], corners[3]);
            model_quad(m, corners[1], corners[0], corners[3], corners[2]);
            m->count -= seed % 5 == 4;
        }
        varve_run *run;
        varve_status status = model_try(m, seed, &run, "'shards': 4, 'pieces': [1, 3]");
        if (status == VARVE_OK) {
            assert_ok(varve_world_check(varve_run_world(run), &test_error));
            test_end(run);
            cut++;
        } else {
            assert_refused(status, "open edges");
        }
    }
    assert_true(cut > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unshared_vertices_are_welded_without_a_word),
        cmocka_unit_test(flat_openings_are_closed_with_a_warning),
        cmocka_unit_test(the_open_base_of_a_ring_keeps_its_hole),
        cmocka_unit_test(cracks_between_triangles_are_drawn_shut),
        cmocka_unit_test(wider_cracks_are_drawn_shut_if_nothing_less_will_do),
        cmocka_unit_test(a_vertex_in_the_middle_of_an_edge_is_stitched_in),
        cmocka_unit_test(a_small_hole_is_plugged_though_it_is_not_flat),
        cmocka_unit_test(triangles_that_face_the_wrong_way_are_turned),
        cmocka_unit_test(a_mirrored_shell_is_rock_unless_it_is_a_cavity),
        cmocka_unit_test(copies_of_triangles_count_once),
        cmocka_unit_test(walls_inside_and_fins_outside_are_dropped),
        cmocka_unit_test(shells_that_were_flush_before_rounding_count_once),
        cmocka_unit_test(a_part_with_a_back_for_every_face_is_rock),
        cmocka_unit_test(an_uneven_opening_is_capped_at_its_mean_height),
        cmocka_unit_test(what_has_no_volume_is_refused_with_a_pointer_to_mesh_solids),
        cmocka_unit_test(a_jumble_of_triangles_is_cut_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
