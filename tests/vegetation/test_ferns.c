/* Arched plants, bodies that push plants, the poses that hosts get, and stands that come and go. */
#include "support.h"

#include <varve/plants.h>

#include <stdio.h>

static varve_run *garden(const char *physics, const char *vegetation) {
    return test_run(NULL,
                    "{'frames': 100000, 'gravity': [0, 0, 0], 'physics': {%s}, 'vegetation': {%s}}",
                    physics, vegetation);
}

static void read_whole(const varve_run *run, const char *array, void *out) {
    varve_view view = test_view(run, "vegetation", array);
    assert_true(varve_view_read(&view, NULL, NULL, out));
}

/* The one named plant, which stands at the origin, from the arrays alone. */
static varve_plant only_plant(const varve_run *run) {
    double form[4];
    float yaw;
    read_whole(run, "form", form);
    read_whole(run, "yaw", &yaw);
    return (varve_plant){.size = sizeof(varve_plant),
                         .rigid = form[0] != 0,
                         .stems = (int32_t)form[1],
                         .height = form[2],
                         .arch = form[3],
                         .yaw = yaw};
}

static void the_outermost_upper_bone_leans_by_the_arch(void **state) {
    (void)state;
    for (int arch = 0; arch <= 120; arch += 30) {
        varve_plant plant = {
            .size = sizeof plant, .stems = 7, .height = 2, .arch = arch, .yaw = 17};
        varve_stem stems[7];
        assert_true(varve_plant_pose(&plant, NULL, stems));
        double lowest = 1;
        for (size_t i = 0; i < 7; i++) {
            lowest = varve_min(lowest, stems[i].tip.y - stems[i].middle.y);
            assert_true(stems[i].tip.y > 0);
        }
        assert_near(lowest, cos(arch * VARVE_PI / 180), 1e-12);
    }
    assert_false(varve_plant_pose(
        &(varve_plant){.size = sizeof(varve_plant), .stems = 65, .height = 1}, NULL, NULL));
}

static void the_static_pose_is_an_untouched_plants_joints_in_any_wind(void **state) {
    (void)state;
    const char *const forms[] = {"", "'arch': 60,", "'arch': 120,", "'kind': 'rigid',",
                                 "'kind': 'rigid', 'arch': 45,"};
    for (size_t i = 0; i < 2 * VARVE_COUNT(forms); i++) {
        char keys[200];
        snprintf(keys, sizeof keys,
                 "'plants': [{%s 'id': 'fern', 'trigger': [20, 2, 20]}], 'wind': {'direction': [1, "
                 "0, 2], 'strength': %g}",
                 forms[i / 2], i % 2 ? 10 : 0.3);
        varve_run *run = garden("'actors': [{'id': 'hero', 'position': [8, 0.9, 0]}]", keys);
        for (int32_t frame = 0; frame < 100; frame += 9) {
            test_run_to(run, frame);
            varve_plant plant = only_plant(run);
            varve_wind wind;
            varve_stem found[6], expected[6];
            read_whole(run, "wind", &wind);
            read_whole(run, "joints", expected);
            assert_true(varve_plant_pose(&plant, &wind, found));
            assert_memory_equal(found, expected, sizeof found);
        }
        test_end(run);
    }
}

/* Each bone is a rotation that carries (0, length, 0) to the next joint. */
static void check_bones(const varve_plant *plant, const varve_stem *stems, varve_bone *bones) {
    assert_true(varve_plant_bones(plant, stems, bones));
    for (int32_t i = 0; i < 2 * plant->stems; i++) {
        const varve_axes *axes = &bones[i].axes;
        varve_vec3 end =
            varve_add(bones[i].origin, varve_rotate(axes, varve_v3(0, plant->height / 2, 0)));
        assert_near(varve_length(varve_sub(end, i % 2 ? stems[i / 2].tip : stems[i / 2].middle)), 0,
                    1e-12);
        assert_near(varve_dot(varve_cross(axes->x, axes->y), axes->z), 1, 1e-12);
        assert_near(varve_length(axes->x), 1, 1e-12);
    }
}

static void a_frond_is_level_across_at_rest(void **state) {
    (void)state;
    varve_plant plant = {.size = sizeof plant, .stems = 5, .height = 1, .arch = 100, .yaw = 200};
    varve_stem stems[5];
    varve_bone bones[10];
    assert_true(varve_plant_pose(&plant, NULL, stems));
    check_bones(&plant, stems, bones);
    for (size_t i = 0; i < 10; i++) {
        assert_near(bones[i].axes.x.y, 0, 1e-12);
        assert_true(bones[i].axes.z.y < 0);
    }
}

/* The mean distance between two tips. */
static double spread_of(const varve_stem *stems, int32_t count) {
    double sum = 0;
    for (int32_t i = 0; i < count * count; i++) {
        sum += varve_length(varve_sub(stems[i / count].tip, stems[i % count].tip));
    }
    return sum / (count * (count - 1));
}

static void stems_part_round_a_walker_and_stay_above_the_ground(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(40); round++) {
        uint64_t stream = (uint64_t)round;
        double speed = varve_random_between(stream, 0, 0.8, 6),
               arch = varve_random_between(stream, 1, 30, 120);
        char hero[200], fern[100];
        snprintf(hero, sizeof hero,
                 "'actors': [{'id': 'hero', 'position': [-2, 0.9, %f], 'velocity': [%f, 0, 0]}]",
                 varve_random_between(stream, 2, -0.2, 0.2), speed);
        snprintf(fern, sizeof fern, "'plants': [{'id': 'fern%d', 'arch': %f, 'stems': 8}]", round,
                 arch);
        varve_run *run = garden(hero, fern);
        varve_plant plant = only_plant(run);
        varve_stem stems[8];
        varve_bone bones[16];
        assert_true(varve_plant_pose(&plant, NULL, stems));
        double at_rest = spread_of(stems, 8), least = at_rest;
        for (int32_t frame = 1; frame < 420; frame++) {
            test_run_to(run, frame);
            if (test_metric(run, "vegetation.dynamic") > 0) {
                read_whole(run, "joints", stems);
                check_bones(&plant, stems, bones);
                least = varve_min(least, spread_of(stems, 8));
                for (size_t i = 0; i < 8; i++) {
                    assert_true(stems[i].middle.y > 0 && stems[i].tip.y > 0);
                }
            }
        }
        assert_true(least > 0.5 * at_rest);
        assert_int_equal(test_event_total(run, "vegetation.slept"), 1);
        assert_true(test_metric(run, "vegetation.max_pop") < 1e-3);
        test_end(run);
    }
}

static void a_body_wakes_a_plant_only_if_asked_to(void **state) {
    (void)state;
    const char *crate = "'bodies': [{'id': 'crate', 'size': [0.8, 0.8, 0.8], 'position': [-3, 0.4, "
                        "0], 'velocity': [3, 0, 0]}]";
    for (int asked = 0; asked < 2; asked++) {
        varve_run *run =
            garden(crate, asked ? "'plants': [{'id': 'fern'}], 'pushed_by_bodies': true"
                                : "'plants': [{'id': 'fern'}]");
        test_run_to(run, 60);
        assert_int_equal(test_metric(run, "fern.bend") > 0.1, asked);
        test_command(run, "physics.remove", "{'id': 'crate'}");
        test_run_to(run, 300);
        assert_int_equal(test_event_total(run, "vegetation.slept"), asked);
        test_end(run);
    }
}

static void stands_come_and_go_at_a_fixed_cost_and_are_all_found(void **state) {
    (void)state;
    enum { COUNT = 40 };
    varve_run *run = garden("'actors': [{'id': 'hero', 'position': [0, 0.9, 0]}]", "");
    bool there[COUNT] = {0};
    int present = 0;
    for (int32_t frame = 1; frame < test_rounds(400); frame++) {
        int i = (int)(varve_random(7, (uint64_t)frame) % COUNT);
        if (there[i]) {
            test_command(run, "vegetation.remove", "{'id': 'p%d'}", i);
        } else {
            test_command(run, "vegetation.add",
                         "{'id': 'p%d', 'position': [%f, 0, 0], 'trigger': [%d, 2, 2]}", i,
                         i * 0.04 - 0.8, 2 << i % 3);
        }
        present += there[i] ? -1 : 1;
        there[i] = !there[i];
        test_run_to(run, frame);
        assert_near(test_counter(run, "vegetation.indexed"), 1, 0);
        assert_near(test_counter(run, "vegetation.tested"), present, 0);
    }
    uint64_t hash = test_hash(run);
    assert_ok(varve_world_rebuild(varve_run_world(run), &test_error));
    assert_int_equal(test_hash(run), hash);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_outermost_upper_bone_leans_by_the_arch),
        cmocka_unit_test(the_static_pose_is_an_untouched_plants_joints_in_any_wind),
        cmocka_unit_test(a_frond_is_level_across_at_rest),
        cmocka_unit_test(stems_part_round_a_walker_and_stay_above_the_ground),
        cmocka_unit_test(a_body_wakes_a_plant_only_if_asked_to),
        cmocka_unit_test(stands_come_and_go_at_a_fixed_cost_and_are_all_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
