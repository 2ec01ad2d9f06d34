/* Tests and triggers: their verdicts against a plain reading of the manual, and their cost. */
#include "support.h"

enum { FRAMES = 90, TESTS = 40 };

/* The ball bounces on the floor, so its height rises and falls, and its collisions add up. */
static varve_value *bouncing_ball(int frames) {
    varve_value *document = varve_value_create(NULL);
    varve_set_number(document, "frames", frames);
    varve_set_text(document, "physics.solids[0].id", "floor");
    varve_set_vector(document, "physics.solids[0].size", 99, 1, 99);
    varve_value *ball = varve_set_kind(document, "physics.bodies[0]", VARVE_OBJECT);
    varve_set_text(ball, "id", "ball");
    varve_set_vector(ball, "size", 0.2, 0.2, 0.2);
    varve_set_vector(ball, "position", 0, 0.7, 0);
    varve_set_number(ball, "bounce", 1);
    return document;
}

/* A command that changes nothing, and whose x tells which entry it is. */
static varve_value *add_entry(varve_value *document, int number) {
    varve_value *entry = varve_set_kind(document, "script[]", VARVE_OBJECT);
    varve_set_kind(document, "sediment", VARVE_OBJECT);
    varve_set_text(entry, "do", "sediment.freeze");
    varve_set_vector(entry, "position", number, 0, 0);
    varve_set_number(entry, "radius", 1);
    return entry;
}

typedef struct bounds {
    bool event;
    int from, to;
    double min, max;
} bounds;

static bounds draw_test(uint64_t stream, varve_value *value) {
    bounds test = {.event = varve_random(stream, 0) % 2,
                   .from = (int)(varve_random(stream, 1) % 50)};
    test.to = test.from + (int)(varve_random(stream, 2) % 40);
    test.min = test.event ? (double)(varve_random(stream, 3) % 3)
                          : varve_random_between(stream, 3, 0.58, 0.7);
    test.max = test.min + (test.event ? 1 : varve_random_between(stream, 4, 0, 0.15));
    varve_set_text(value, test.event ? "event" : "metric",
                   test.event ? "physics.collision" : "ball.y");
    if (test.event) {
        varve_set_text(value, "id", varve_random(stream, 5) % 2 ? "ball" : "floor");
    }
    varve_set_number(value, "from", test.from);
    varve_set_number(value, "to", test.to);
    varve_set_number(value, "min", test.min);
    varve_set_number(value, "max", test.max);
    return test;
}

typedef struct history {
    double height[FRAMES + 1], collisions[FRAMES + 1];
    int ran[TESTS];
} history;

static bool holds_in(const history *seen, const bounds *test, int frame) {
    double earlier = test->from ? seen->collisions[test->from - 1] : 0;
    double value = test->event ? seen->collisions[frame] - earlier : seen->height[frame];
    return frame >= test->from && frame <= test->to && value >= test->min && value <= test->max;
}

/* Goes through a snapshot at one frame, which must change nothing. */
static history play(varve_run *run, int restore_at) {
    history seen = {0};
    for (int frame = 0; frame <= FRAMES; frame++) {
        test_run_to(run, frame);
        seen.height[frame] = test_metric(run, "ball.y");
        seen.collisions[frame] = (double)test_event_total(run, "physics.collision");
        for (size_t i = 0; varve_run_command(run, i); i++) {
            const varve_value *x = varve_value_find(varve_run_command(run, i), "position[0]");
            seen.ran[(int)varve_value_number(x)] += frame;
        }
        if (frame == restore_at) {
            varve_memory *memory = varve_memory_create(NULL);
            void *bytes;
            size_t size;
            assert_ok(varve_run_snapshot(run, memory, &bytes, &size, &test_error));
            test_run_to(run, FRAMES);
            assert_ok(varve_run_restore(run, bytes, size, &test_error));
            varve_memory_destroy(memory);
        }
    }
    return seen;
}

static void verdicts_and_conditions_agree_with_looking_at_every_frame(void **state) {
    (void)state;
    int fired = 0, passed = 0;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(20); seed++) {
        varve_value *document = bouncing_ball(FRAMES);
        bounds expect[TESTS], when[TESTS][2];
        for (int i = 0; i < TESTS; i++) {
            uint64_t stream = varve_mix(seed, (uint64_t)i);
            expect[i] = draw_test(stream, varve_set_kind(document, "expect[]", VARVE_OBJECT));
            varve_value *entry = add_entry(document, i);
            for (uint64_t j = 0; j < 2; j++) {
                when[i][j] =
                    draw_test(varve_mix(stream, j), varve_set_kind(entry, "when[]", VARVE_OBJECT));
            }
        }
        varve_run *run = test_run_value(NULL, document);
        history seen = play(run, (int)(varve_random(seed, 99) % FRAMES));
        for (int i = 0; i < TESTS; i++) {
            int last = expect[i].event ? expect[i].to : expect[i].from, first = 0;
            while (last < expect[i].to && holds_in(&seen, &expect[i], last)) {
                last++;
            }
            const varve_expectation *shown = varve_run_expectation(run, (size_t)i);
            assert_int_equal(shown->frame, last);
            assert_int_equal(shown->verdict == VARVE_PASSED, holds_in(&seen, &expect[i], last));
            while (first < FRAMES &&
                   !(holds_in(&seen, &when[i][0], first) && holds_in(&seen, &when[i][1], first))) {
                first++;
            }
            assert_int_equal(seen.ran[i], first < FRAMES ? first + 1 : 0);
            fired += first < FRAMES;
            passed += shown->verdict == VARVE_PASSED;
        }
        test_end(run);
        varve_value_destroy(document);
    }
    assert_true(fired > 20 && passed > 20);
}

static uint64_t work_of(int count) {
    varve_value *document = bouncing_ball(count);
    varve_set_vector(document, "physics.bodies[0].velocity", 6, 0, 0);
    varve_set_vector(document, "gravity", 0, 0, 0);
    for (int i = 0; i < count; i++) {
        varve_value *expect = varve_set_kind(document, "expect[]", VARVE_OBJECT);
        varve_set_text(expect, "metric", "ball.x");
        varve_set_number(expect, "frame", i);
        varve_set_number(expect, "min", 0);
        varve_value *entry = add_entry(document, i);
        varve_set_text(entry, "when.metric", "ball.x");
        varve_set_number(entry, "when.min", i / 10.0);
    }
    varve_run *run = test_run_value(NULL, document);
    test_run_to(run, count);
    uint64_t work = varve_run_work(run);
    test_end(run);
    varve_value_destroy(document);
    return work;
}

static void ten_times_the_tests_over_ten_times_the_frames_are_ten_times_the_work(void **state) {
    (void)state;
    assert_near((double)work_of(1000) / (double)work_of(100), 10, 0.5);
}

static void a_chain_reaction_is_refused_long_before_it_fills_memory(void **state) {
    (void)state;
#define ECHO "{'upon': {'event': 'sediment.froze'}, 'do': 'sediment.freeze', 'radius': 1}"
    varve_run *run =
        test_run(NULL, "{'frames': 99, 'sediment': {'chunks': [{'id': 'c', 'size': [0.2, 0.2, "
                       "0.2]}]}, 'script': [" ECHO ", " ECHO ","
                       "{'do': 'sediment.freeze', 'position': [0, 0, 0], 'radius': 1}]}");
    varve_status status = VARVE_OK;
    while (status == VARVE_OK && varve_run_frame(run) < 17) {
        status = varve_run_step(run, &test_error);
    }
    assert_refused(status, "multiply");
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_and_conditions_agree_with_looking_at_every_frame),
        cmocka_unit_test(ten_times_the_tests_over_ten_times_the_frames_are_ten_times_the_work),
        cmocka_unit_test(a_chain_reaction_is_refused_long_before_it_fills_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
