/* Every kernel, on any number of threads, gives the reference's bits. */
#include "rig.h"

#include "blood/blood.h"

#include <stdio.h>

enum { FRAMES = 30 };

static varve_vec2 random_point(uint64_t stream, uint64_t index, varve_vec2 centre, double size) {
    double x = varve_random_between(stream, 2 * index, -size, size);
    double y = varve_random_between(stream, 2 * index + 1, -size, size);
    return (varve_vec2){centre.x + x, centre.y + y};
}

static varve_vec2 centre_of(uint64_t seed) {
    return seed % 2 ? (varve_vec2){-65000, 1024} : (varve_vec2){0, 0};
}

/* Enough drops for several tasks, and in some scenes too few cells. */
static void open_scene(rig *r, uint64_t seed, varve_kernel kernel, uint32_t threads) {
    varve_vec2 centre = centre_of(seed);
    rig_open(r);
    r->options.kernel = kernel;
    r->options.threads = threads;
    rig_set(r, "capacity", 9001);
    rig_set(r, "lifetime", 0.35);
    rig_set(r, "stride", (double)(1 + seed % 3));
    rig_set(r, "max_cells", seed % 4 == 1 ? 60 : 4000);
    rig_set_material(r, varve_random_unit(seed, 0), seed % 5 == 2 ? 0 : 0.6, 0.1);
    rig_set_gravity(r, (double)(seed % 2), -30);
    for (uint64_t n = 0; n < 9; n++) {
        varve_vec2 points[3] = {random_point(varve_mix(seed, 1), n, centre, 3)};
        points[1] = random_point(varve_mix(seed, 2), n, points[0], 2);
        points[2] = random_point(varve_mix(seed, 3), n, points[1], 0.5);
        rig_add_surface(r, points, 3);
    }
    varve_value *shelf = rig_add_line(r, centre.x - 1, centre.y, centre.x + 1, centre.y);
    varve_set_text(shelf, "id", "shelf");
    rig_add_emitter(r, (varve_vec2){centre.x, centre.y + 0.05}, 3000, 0.3);
    if (seed % 3 != 2) {
        rig_add_solid(r, rig_box(centre.x - 9, centre.y - 3, centre.x + 9, centre.y - 2));
    }
    rig_start(r);
}

static uint64_t play_frame(rig *r, uint64_t seed, int frame) {
    const double spreads[] = {2, 15, 400};
    varve_vec2 at = random_point(varve_mix(seed, 4), (uint64_t)frame, centre_of(seed), 2);
    if (frame <= 6 || frame == 23) {
        rig_burst(r, at, 1403, (varve_vec2){0, 0}, spreads[frame % 3]);
    } else if (frame == 9 || frame == 12) {
        rig_add_solid(r, rig_box(at.x - 1, at.y - 0.3, at.x + 1, at.y + 0.3));
    } else if (frame == 16) {
        rig_remove_last_solid(r);
    } else if (frame == 18) {
        rig_remove(r, "shelf");
    }
    rig_step(r, 1);
    uint64_t hits = (uint64_t)rig_counter(r, "blood.hits");
    return varve_mix(varve_mix(rig_hash(r), hits), (uint64_t)rig_counter(r, "blood.lost_hits"));
}

static void kernels_and_threads_agree_with_the_reference(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(3); seed++) {
        uint64_t expected[FRAMES + 1];
        for (varve_kernel kernel = VARVE_KERNEL_REFERENCE; varve_kernel_name(kernel); kernel++) {
            if (!varve_kernel_available(kernel)) {
                continue;
            }
            rig r;
            open_scene(&r, seed, kernel, 1 + (uint32_t)(seed + kernel) % 3);
            for (int frame = 1; frame <= FRAMES; frame++) {
                uint64_t hash = play_frame(&r, seed, frame);
                if (kernel == VARVE_KERNEL_REFERENCE) {
                    expected[frame] = hash;
                } else if (hash != expected[frame]) {
                    fail_msg("seed %d: %s differs in frame %d", (int)seed,
                             varve_kernel_name(kernel), frame);
                }
            }
            rig_close(&r);
        }
    }
}

static void counters_do_not_depend_on_the_threads(void **state) {
    (void)state;
    rig one, three;
    open_scene(&one, 0, VARVE_KERNEL_AUTO, 1);
    open_scene(&three, 0, VARVE_KERNEL_AUTO, 3);
    for (int frame = 1; frame <= FRAMES; frame++) {
        assert_int_equal(play_frame(&one, 0, frame), play_frame(&three, 0, frame));
        assert_near(rig_counter(&one, "blood.casts"), rig_counter(&three, "blood.casts"), 0);
        assert_near(rig_counter(&one, "blood.rays"), rig_counter(&three, "blood.rays"), 0);
    }
    rig_close(&one);
    rig_close(&three);
}

/* Half of the moves start or end at a segment's end, where rounding matters most. */
static size_t compare_casts(const rig *r, uint64_t stream, varve_vec2 centre, double size) {
    const blood_surfaces *surfaces =
        &((const blood_state *)rig_view(r, "surfaces").source)->surfaces;
    const blood_drawing *drawing = blood_surfaces_draw(surfaces);
    const double lengths[] = {1e-7, 1e-3, 0.02, 0.3, 5, 1e4};
    size_t hits = 0;
    for (uint64_t n = 0; n < 3000; n++) {
        varve_vec2 end = drawing->lines.items[n % drawing->lines.count].to;
        blood_line move = {n % 2 ? random_point(stream, n, centre, 1.5 * size)
                                 : random_point(stream, n, end, n % 4 ? 2e-5 : 0),
                           {0, 0}};
        move.to = random_point(stream + 1, n, move.from, size * lengths[n / 8 % 6]);
        move = n & 4 ? (blood_line){move.to, move.from} : move;
        blood_contact all = blood_cast_all(surfaces, move), binned;
        blood_cast_binned(surfaces, &move, &binned, 1);
        assert_near(binned.t, all.t, 0);
        if (all.t != VARVE_MISS) {
            assert_int_equal(binned.segment, all.segment);
            assert_false(blood_clear_of_surfaces(&surfaces->grid, move.from, move.to));
            hits++;
        }
    }
    return hits;
}

static void the_broad_phase_misses_no_segment(void **state) {
    (void)state;
    const double sizes[] = {0.01, 3, 100, 1e6};
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(8); seed++) {
        double size = sizes[seed / 2 % 4];
        varve_vec2 points[60] = {centre_of(seed)};
        for (uint64_t i = 1; i < VARVE_COUNT(points); i++) {
            points[i] = random_point(seed, i, points[0], size);
            points[i].x = i % 5 == 0 ? points[i - 1].x : points[i].x;
            points[i].y = i % 7 == 0 ? points[i - 1].y : points[i].y;
        }
        rig r;
        rig_open(&r);
        rig_add_surface(&r, points, VARVE_COUNT(points));
        rig_start(&r);
        assert_true(compare_casts(&r, varve_mix(seed, 5), points[0], size) > 500);
        rig_close(&r);
    }
}

/* The surfaces spread out, and so outgrow the map now and then. */
static void change_surfaces(rig *r, uint64_t seed, int frame) {
    char id[16];
    varve_vec2 points[3] = {random_point(seed, (uint64_t)frame, centre_of(seed), 2 + frame / 20.0)};
    points[1] = frame % 7 == 0 ? points[0] : random_point(seed + 1, (uint64_t)frame, points[0], 2);
    points[2] = random_point(seed + 2, (uint64_t)frame, points[1], 0.3);
    snprintf(id, sizeof id, "s%d", frame);
    rig_add_later(r, id, points, 3);
    if (frame % 3 != 0) {
        snprintf(id, sizeof id, "s%d", frame % 3 == 1 ? frame - 1 : frame / 3 * 3 + 2);
        rig_remove(r, id);
    }
    rig_burst(r, centre_of(seed), 5, (varve_vec2){0, 0}, 20);
    rig_step(r, 1);
}

static void an_edited_map_gives_what_a_fresh_one_does(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(2); seed++) {
        rig edited, fresh;
        rig_open(&edited);
        rig_open(&fresh);
        rig_start(&edited);
        rig_start(&fresh);
        int builds = 0;
        for (int frame = 0; frame < 150; frame++) {
            change_surfaces(&edited, seed, frame);
            change_surfaces(&fresh, seed, frame);
            builds += rig_counter(&edited, "blood.indexed") > 2;
            assert_ok(varve_world_rebuild(fresh.world, &test_error));
            assert_int_equal(rig_hash(&edited), rig_hash(&fresh));
            if (frame % 30 == 29) {
                assert_true(compare_casts(&edited, seed, centre_of(seed), 5) > 200);
            }
        }
        assert_in_range(builds, 2, 30);
        rig_close(&edited);
        rig_close(&fresh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_and_threads_agree_with_the_reference),
        cmocka_unit_test(counters_do_not_depend_on_the_threads),
        cmocka_unit_test(the_broad_phase_misses_no_segment),
        cmocka_unit_test(an_edited_map_gives_what_a_fresh_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
