/* Queries, particles and audio. */
#include "scene.h"

#include "sediment/derived/derived.h"

static double count_centres(const scene *s, const varve_convex *shape) {
    int count = 0;
    for (int at[3] = {-1, 0, 0}; scene_next(s, at);) {
        count +=
            scene_fill(s, at[0], at[1], at[2]) > 0 &&
            varve_convex_contains(
                shape, varve_view_place(&s->grid, varve_v3(at[0] + 0.5, at[1] + 0.5, at[2] + 0.5)));
    }
    return count;
}

static varve_convex send_query(scene *s, const char *command, int32_t kind) {
    sediment_query_def def = {.shape = {.kind = kind, .size = scene_roll_vector(s, 0.3, 4)}};
    def.shape.radius = scene_roll(s, 0.2, 2);
    def.shape.height = 2 * def.shape.radius + 1;
    def.shape.position = scene_roll_point(s);
    def.shape.rotation = scene_roll_vector(s, -90, 90);
    varve_value *args = varve_value_create(NULL);
    varve_record_write(&sediment_query_table, &def, args);
    varve_set_text(args, "id", "volume");
    assert_ok(varve_world_command(s->world, command, args, &test_error));
    varve_value_destroy(args);
    return varve_convex_of(&def.shape);
}

static void a_query_counts_the_centres_in_it_and_reports_each_change(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(12); seed++) {
        scene s = scene_random(seed, 30);
        scene_start(&s);
        varve_convex shape;
        double before = 0;
        for (int frame = 0; frame < 12; frame++) {
            if (frame % 6 == 0) {
                shape = send_query(&s, frame ? "sediment.query" : "sediment.add_query",
                                   (int32_t)(seed % 3));
            }
            scene_stir(&s);
            double count = count_centres(&s, &shape);
            const varve_events *events = scene_events(&s, "sediment.query_changed");
            assert_near(test_metric(s.run, "volume.filled"), count, 0);
            assert_int_equal(events->count, frame > 0 && count != before);
            if (events->count > 0) {
                const varve_sediment_query_changed *row = events->rows;
                assert_true((double)row->before == before && (double)row->filled == count);
            }
            before = count;
        }
        scene_end(&s);
    }
}

static void centres_on_a_querys_surface_count_on_every_side(void **state) {
    (void)state;
    scene s = scene_plain(10, 10, 10);
    varve_set_text(s.description, "sediment.queries[0].id", "volume");
    varve_set_vector(s.description, "sediment.queries[0].size", 0.7, 0.5, 0.3);
    scene_start(&s);
    assert_near(test_metric(s.run, "volume.filled"), 8 * 6 * 4, 0);
    scene_end(&s);
}

/* A metre cube, whose front layer a light melts in four frames. */
static scene lit_cube(double voxel_size, double particles) {
    scene s = scene_plain(10, 10, 10);
    varve_set_number(s.rock, "voxel_size", voxel_size);
    varve_set_number(s.rock, "melt_particles", particles);
    varve_set_number(s.rock, "freeze_particles", 300);
    varve_set_text(s.description, "sediment.lights[0].id", "lamp");
    varve_set_vector(s.description, "sediment.lights[0].position", 0, 0, 5);
    varve_set_number(s.description, "sediment.lights[0].rate", 15);
    scene_start(&s);
    return s;
}

static void particles_are_even_at_any_voxel_size(void **state) {
    (void)state;
    for (int side = 2; side <= 32; side *= 4) {
        scene s = lit_cube(1.0 / side, 2001);
        int octants[8] = {0}, all = 0;
        for (int frame = 0; frame < 4 * side; frame++) {
            scene_step(&s);
            const varve_events *events = scene_events(&s, "sediment.particle");
            for (size_t i = 0; i < events->count; i++, all++) {
                varve_vec3 at = ((const varve_sediment_particle *)events->rows)[i].position;
                int layer = frame / 4;
                assert_near(at.z, 0.5 - (layer + 0.5) / side, 0.5 / side);
                octants[(at.x > 0) + 2 * (at.y > 0) + 4 * (at.z > 0)]++;
            }
        }
        assert_int_equal(all, 2001);
        assert_near(test_metric(s.run, "rock.particles"), 2001, 0);
        for (int i = 0; i < 8; i++) {
            assert_near(octants[i], 250, 40);
        }
        scene_end(&s);
    }
}

static void a_flood_of_particles_is_thinned_and_still_adds_up(void **state) {
    (void)state;
    scene s = lit_cube(0.5, 1e6);
    scene_step(&s);
    const varve_events *events = scene_events(&s, "sediment.particle");
    int64_t sum = 0;
    for (size_t i = 0; i < events->count; i++) {
        sum += ((const varve_sediment_particle *)events->rows)[i].count;
    }
    assert_int_equal(events->count, 16384);
    assert_near((double)sum, 1e6 * 0.5 * 16384 / 65535, 1);
    scene_end(&s);
}

static void only_what_newly_freezes_bursts(void **state) {
    (void)state;
    scene s = lit_cube(0.1, 0);
    varve_value *args = varve_value_create(NULL);
    varve_set_number(args, "radius", 2);
    for (size_t frame = 0; frame < 2; frame++) {
        assert_ok(varve_world_command(s.world, "sediment.freeze", args, &test_error));
        scene_step(&s);
        assert_int_equal(scene_events(&s, "sediment.particle")->count, frame == 0 ? 300 : 0);
    }
    varve_value_destroy(args);
    scene_end(&s);
}

static void the_sound_comes_from_where_it_melts(void **state) {
    (void)state;
    scene s = lit_cube(0.125, 0);
    scene_step(&s);
    const varve_events *events = scene_events(&s, "sediment.audio");
    double melted = 0.125 * 16384 / 65535;
    assert_int_equal(events->count, 4);
    for (size_t i = 0; i < 4; i++) {
        const varve_sediment_audio *row = (const varve_sediment_audio *)events->rows + i;
        varve_vec3 quarter = {i & 1 ? 0.25 : -0.25, i & 2 ? 0.25 : -0.25, 0.4375};
        assert_near(varve_length(varve_sub(row->position, quarter)), 0, 1e-12);
        assert_near(row->weight, melted / 4, 1e-12);
        assert_near(row->total, melted, 1e-12);
    }
    assert_near(test_metric(s.run, "sediment.audio_level"), melted, 1e-12);
    scene_end(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_counts_the_centres_in_it_and_reports_each_change),
        cmocka_unit_test(centres_on_a_querys_surface_count_on_every_side),
        cmocka_unit_test(particles_are_even_at_any_voxel_size),
        cmocka_unit_test(a_flood_of_particles_is_thinned_and_still_adds_up),
        cmocka_unit_test(only_what_newly_freezes_bursts),
        cmocka_unit_test(the_sound_comes_from_where_it_melts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
