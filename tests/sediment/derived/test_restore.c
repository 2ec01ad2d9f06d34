/* A restore touches only what differs, and leaves what a rebuild would. */
#include "scene.h"

typedef struct saved {
    void *bytes;
    size_t size;
    uint64_t hash, rolls;
} saved;

static saved save(scene *s) {
    saved now = {.hash = test_hash(s->run), .rolls = s->rolls};
    assert_ok(varve_world_snapshot(s->world, s->memory, &now.bytes, &now.size, &test_error));
    return now;
}

static void go_to(scene *s, saved then) {
    assert_ok(varve_world_restore(s->world, then.bytes, then.size, &test_error));
    assert_ok(varve_world_check(s->world, &test_error));
    assert_int_equal(test_hash(s->run), then.hash);
    scene_look(s);
    s->rolls = then.rolls;
}

static void jumps_through_a_history_give_its_hashes_and_go_on_alike(void **state) {
    (void)state;
    enum { FRAMES = 16 };
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(16); seed++) {
        scene s = scene_random(seed, 40);
        if (!s.web && seed % 2 == 0) {
            varve_set_text(s.rock, "surface", "smooth");
        }
        varve_set_text(s.description, "sediment.queries[0].id", "query");
        varve_set_vector(s.description, "sediment.queries[0].size", 1, 2, 1);
        scene_start(&s);
        saved history[FRAMES];
        for (size_t frame = 0; frame < FRAMES; frame++) {
            history[frame] = save(&s);
            scene_stir(&s);
        }
        for (uint64_t jump = 0; jump < 8; jump++) {
            size_t frame = varve_random(seed, jump) % (FRAMES - 2);
            go_to(&s, history[frame]);
            saved again = save(&s);
            assert_int_equal(again.size, history[frame].size);
            assert_memory_equal(again.bytes, history[frame].bytes, again.size);
            scene_stir(&s);
            scene_stir(&s);
            assert_int_equal(test_hash(s.run), history[frame + 2].hash);
        }
        scene_end(&s);
    }
}

static void a_snapshot_and_the_views_follow_only_what_melted(void **state) {
    (void)state;
    scene s = scene_plain(64, 64, 64);
    varve_value *lamp = varve_set_kind(s.description, "sediment.lights[]", VARVE_OBJECT);
    varve_set_text(lamp, "id", "lamp");
    varve_set_vector(lamp, "position", 0.8, 3.4, 0.8);
    varve_set_number(lamp, "range", 0.5);
    varve_set_number(lamp, "rate", 60);
    varve_set_kind(s.description, "blood", VARVE_OBJECT);
    scene_start(&s);
    saved whole = save(&s);
    scene_step(&s);
    assert_true(whole.size < 2000 && save(&s).size < 4000); /* the fill is 524,288 bytes */

    uint64_t since = varve_world_context(s.world)->stamp;
    go_to(&s, whole);
    size_t low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
    assert_true(varve_view_changed(&s.grid, since, low, high));
    assert_int_equal((high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]), 4096);
    static const char *const same[][2] = {
        {"rock", "frozen"}, {"rock", "piece"}, {"blood", "surfaces"}};
    for (size_t i = 0; i < VARVE_COUNT(same); i++) {
        varve_view view = test_view(s.run, same[i][0], same[i][1]);
        assert_false(varve_view_changed(&view, since, low, high));
    }
    scene_end(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jumps_through_a_history_give_its_hashes_and_go_on_alike),
        cmocka_unit_test(a_snapshot_and_the_views_follow_only_what_melted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
