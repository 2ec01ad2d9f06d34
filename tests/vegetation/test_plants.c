/* Plants wake, bend around limbs, keep their bones, and go back to sleep unseen. */
#include "support.h"

#include "vegetation/vegetation.h"

/* With no gravity an actor needs no floor. */
static varve_run *meadow(const char *actors, const char *vegetation) {
    return test_run(NULL,
                    "{'frames': 100000, 'gravity': [0, 0, 0], 'physics': {'actors': [%s]}, "
                    "'vegetation': {%s}}",
                    actors, vegetation);
}

static const varve_stem *joints_of(const varve_run *run, size_t *count) {
    varve_view view = test_view(run, "vegetation", "joints");
    *count = view.shape[0];
    return view.data;
}

static void a_plant_wakes_when_the_capsule_and_not_its_box_touches_the_trigger(void **state) {
    (void)state;
    /* Towards the trigger's corner at (1, 1): the capsule touches it from 1 + 0.3 / sqrt 2. */
    varve_run *run = meadow("{'id': 'hero', 'position': [2, 0.9, 2], 'velocity': [-0.6, 0, -0.6]}",
                            "'plants': [{'id': 'fern'}]");
    test_run_to(run, 78);
    assert_near(test_metric(run, "fern.dynamic"), 0, 0);
    test_run_to(run, 79);
    assert_near(test_metric(run, "fern.dynamic"), 1, 0);
    test_end(run);
}

static void it_sleeps_settle_seconds_after_the_exit(void **state) {
    (void)state;
    varve_run *run =
        meadow("{'id': 'hero', 'position': [0.9, 0.9, 0]}",
               "'plants': [{'id': 'slow'}, {'id': 'quick', 'settle': 0.25}], 'settle': 0.5");
    assert_int_equal(test_event_total(run, "vegetation.woke"), 2);
    test_command(run, "physics.remove", "{'id': 'hero'}");
    for (int32_t frame = 1; frame < 40; frame++) {
        test_run_to(run, frame);
        assert_near(test_metric(run, "quick.dynamic"), frame < 16, 0);
        assert_near(test_metric(run, "slow.dynamic"), frame < 31, 0);
    }
    test_end(run);
}

static void the_watchdog_drops_only_an_actor_that_has_left_and_is_far(void **state) {
    (void)state;
    varve_run *run = meadow("{'id': 'hero', 'position': [8, 0.9, 0]}",
                            "'plants': [{'id': 'wide', 'trigger': [40, 2, 40]}, "
                            "{'id': 'fern', 'position': [8.9, 0, 0]}]");
    test_command(run, "physics.teleport",
                 "{'id': 'hero', 'position': [12, 0.9, 0], 'silent': true}");
    test_run_to(run, 300);
    assert_near(test_metric(run, "vegetation.dynamic"), 2, 0);
    test_command(run, "physics.teleport", "{'id': 'hero', 'position': [16, 0.9, 0]}");
    test_run_to(run, 359);
    assert_int_equal(test_event_total(run, "vegetation.lost_exit"), 0);
    test_run_to(run, 360);
    assert_int_equal(test_event_total(run, "vegetation.lost_exit"), 1);
    test_run_to(run, 600);
    assert_near(test_metric(run, "fern.dynamic"), 0, 0);
    assert_near(test_metric(run, "wide.dynamic"), 1, 0);
    test_end(run);
}

/* The static form as docs/vegetation.md gives it, for the default wind's direction and frequency.
 */
static varve_vec3 documented_tip(double yaw, size_t stem, double strength, double time) {
    double turn = (yaw + 137.50776405003785 * (double)stem) * VARVE_PI / 180;
    varve_vec3 out = varve_scale(varve_v3(cos(turn), 0, -sin(turn)), sqrt((double)(stem + 1) / 6));
    varve_vec3 gust = {strength * (0.6 + 0.4 * sin(2 * VARVE_PI * (time / 2 - 3.0 / 12))), 0, 0};
    varve_vec3 lower = varve_normalize(varve_advance(varve_v3(0, 1, 0), out, 0.09));
    varve_vec3 upper = varve_normalize(varve_advance(varve_v3(0, 1, 0), out, 0.16));
    varve_vec3 sum = varve_add(varve_normalize(varve_advance(lower, gust, 0.7)),
                               varve_normalize(varve_advance(upper, gust, 1.3)));
    return varve_advance(varve_v3(3, 0, 0), sum, 0.5);
}

static void an_untouched_plant_has_the_documented_static_pose(void **state) {
    (void)state;
    varve_run *run = meadow("{'id': 'hero', 'position': [2, 0.9, 1]}",
                            "'plants': [{'id': 'fern', 'position': [3, 0, 0]}]");
    varve_view view = test_view(run, "vegetation", "yaw");
    float yaw;
    assert_true(varve_view_read(&view, NULL, NULL, &yaw));
    size_t count;
    const varve_stem *stems = joints_of(run, &count);
    assert_int_equal(count, 6);
    for (size_t i = 0; i < count; i++) {
        assert_true(varve_normalize(varve_sub(stems[i].tip, stems[i].middle)).y >
                    varve_cos_degrees(10));
    }
    test_command(run, "vegetation.wind", "{'strength': 0.5}");
    for (int32_t frame = 1; frame < 120; frame += 7) {
        test_run_to(run, frame);
        stems = joints_of(run, &count);
        for (size_t i = 0; i < count; i++) {
            varve_vec3 tip = documented_tip(yaw, i, 0.5, frame / 60.0);
            assert_near(varve_length(varve_sub(stems[i].tip, tip)), 0, 1e-9);
        }
        assert_near(test_metric(run, "fern.bend"), 0, 0);
    }
    test_end(run);
}

static void limbs_and_not_the_capsule_push_the_stems_clear(void **state) {
    (void)state;
    varve_run *run =
        meadow("{'id': 'hero', 'position': [0.1, 0.9, 0], 'sway': 0, 'limbs': [{'shape': "
               "'sphere', 'radius': 0.15, 'position': [0.6, 0, 0]}]}",
               "'plants': [{'id': 'fern', 'stems': 12}]");
    test_run_to(run, 30);
    assert_near(test_metric(run, "fern.bend"), 0, 0);
    test_command(
        run, "physics.pose",
        "{'id': 'hero', 'limbs': [{'shape': 'sphere', 'radius': 0.2, 'position': [0, -0.2, 0]}]}");
    test_run_to(run, 90);
    assert_true(test_metric(run, "fern.bend") > 0.1);
    size_t count;
    const varve_stem *stems = joints_of(run, &count);
    for (size_t i = 0; i < count * 11; i++) {
        const varve_stem *stem = &stems[i % count];
        size_t tenths = i / count;
        varve_vec3 point = varve_lerp(stem->middle, stem->tip, (double)tenths / 10);
        assert_true(varve_length(varve_sub(point, varve_v3(0.1, 0.7, 0))) > 0.195);
    }
    test_end(run);
}

/* How far the tips travel in all, over one period of the sway. */
static double travel_of_tips(double sway) {
    varve_run *run =
        test_run(NULL,
                 "{'frames': 300, 'gravity': [0, 0, 0], 'physics': {'actors': [{'id': 'hero', "
                 "'position': [0.25, 0.9, 0.05], 'sway': %g}]}, 'vegetation': {'plants': [{'id': "
                 "'fern', 'height': 1.4}]}}",
                 sway);
    varve_vec3 tips[6] = {0};
    double travel = 0;
    for (int32_t frame = 120; frame <= 240; frame++) {
        test_run_to(run, frame);
        size_t count;
        const varve_stem *stems = joints_of(run, &count);
        for (size_t i = 0; i < count; i++) {
            travel += frame > 120 ? varve_length(varve_sub(stems[i].tip, tips[i])) : 0;
            tips[i] = stems[i].tip;
        }
    }
    assert_true(test_metric(run, "fern.bend") > 0.01);
    test_end(run);
    return travel;
}

static void stems_lie_still_against_a_still_actor_and_follow_its_sway(void **state) {
    (void)state;
    assert_near(travel_of_tips(0), 0, 1e-3);
    assert_true(travel_of_tips(0.05) > 0.1);
}

static void a_rigid_plant_tilts_without_changing_its_shape(void **state) {
    (void)state;
    varve_run *run =
        meadow("{'id': 'hero', 'position': [-1, 0.9, 0.1], 'velocity': [1, 0, 0]}",
               "'plants': [{'id': 'bush', 'kind': 'rigid'}], 'wind': {'strength': 0.3}");
    size_t count;
    const varve_stem *stems = joints_of(run, &count);
    double across = varve_length(varve_sub(stems[0].tip, stems[4].middle)), bend = 0;
    for (int32_t frame = 1; frame <= 100; frame++) {
        test_run_to(run, frame);
        stems = joints_of(run, &count);
        assert_near(varve_length(varve_sub(stems[0].tip, stems[4].middle)), across, 1e-12);
        bend = varve_max(bend, test_metric(run, "bush.bend"));
    }
    assert_true(bend > 0.2);
    test_end(run);
}

static void disturb(varve_run *run, uint64_t stream) {
    double x = varve_random_between(stream, 0, -1.5, 1.5);
    double z = varve_random_between(stream, 1, -1.5, 1.5);
    const char *id = varve_random(stream, 2) % 2 ? "a" : "b";
    switch (varve_random(stream, 3) % 8) {
    case 0:
        test_command(run, "physics.teleport",
                     "{'id': '%s', 'position': [%g, 0.8, %g], 'silent': %s}", id, x, z,
                     varve_random(stream, 4) % 2 ? "true" : "false");
        break;
    case 1:
        test_command(run, "physics.walk", "{'id': '%s', 'velocity': [%g, 0, %g]}", id, 3 * x,
                     3 * z);
        break;
    case 2:
        test_command(run, "physics.pose",
                     "{'id': '%s', 'limbs': [{'size': [%g, 1, 0.3], "
                     "'rotation': [%g, 0, 0]}]}",
                     id, x + 1.6, z * 100);
        break;
    default:
        break;
    }
}

static void bones_keep_their_length_and_every_plant_sleeps_again(void **state) {
    (void)state;
    static const int rates[] = {10, 24, 60, 240};
    for (int round = 0; round < test_rounds(12); round++) {
        int rate = rates[round % 4];
        double height = varve_random_between((uint64_t)round, 0, 0.2, 3);
        varve_run *run = test_run(
            NULL,
            "{'frames': 100000, 'seed': %d, 'tick_rate': %d, 'gravity': [0, 0, 0], 'physics': "
            "{'actors': [{'id': 'a', 'position': [0, 0.9, 0]}, {'id': 'b', 'position': [1, 0.9, "
            "0]}]},"
            "'vegetation': {'fields': [{'id': 'f', 'size': [3, 3], 'count': 12, 'height': %.17g, "
            "'kind': '%s'}], 'wind': {'strength': %d}, 'settle': 0}}",
            round, rate, height, round % 3 == 2 ? "rigid" : "skinned", round * round % 11);
        for (int32_t frame = 1; frame <= 100; frame++) {
            disturb(run, varve_mix((uint64_t)round, (uint64_t)frame));
            test_run_to(run, frame);
            size_t count;
            const varve_stem *stems = joints_of(run, &count);
            for (size_t i = 0; i < count; i++) {
                assert_near(varve_length(varve_sub(stems[i].middle, stems[i].root)), height / 2,
                            1e-9);
                assert_near(varve_length(varve_sub(stems[i].tip, stems[i].middle)), height / 2,
                            1e-9);
            }
        }
        test_command(run, "physics.remove", "{'id': 'a'}");
        test_command(run, "physics.teleport",
                     "{'id': 'b', 'position': [999, 0, 0], 'silent': true}");
        test_run_to(run, 100 + 4 * rate);
        assert_near(test_metric(run, "vegetation.dynamic"), 0, 0);
        assert_true(test_event_total(run, "vegetation.woke") > 0);
        assert_int_equal(test_event_total(run, "vegetation.slept"),
                         test_event_total(run, "vegetation.woke"));
        assert_near(test_metric(run, "vegetation.max_pop"), 0, 4e-4);
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plant_wakes_when_the_capsule_and_not_its_box_touches_the_trigger),
        cmocka_unit_test(it_sleeps_settle_seconds_after_the_exit),
        cmocka_unit_test(the_watchdog_drops_only_an_actor_that_has_left_and_is_far),
        cmocka_unit_test(an_untouched_plant_has_the_documented_static_pose),
        cmocka_unit_test(limbs_and_not_the_capsule_push_the_stems_clear),
        cmocka_unit_test(stems_lie_still_against_a_still_actor_and_follow_its_sway),
        cmocka_unit_test(a_rigid_plant_tilts_without_changing_its_shape),
        cmocka_unit_test(bones_keep_their_length_and_every_plant_sleeps_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
