/* What the scenario reader accepts, and how it refuses the rest. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

#define SLAB                                                                                       \
    "'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1]}], 'lights': [{'id': 'lamp'}]}"

static void errors_have_a_position_a_path_and_a_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "test.json:1:1: expected a value"},
        {"[]", "1:1: a scenario is an object"},
        {"{}", "give \"frames\" or \"duration\""},
        {"{'frames': 1\n 'seed': 2}", "2:2: expected a comma or }, found \"seed\""},
        {"{'frames': 1,", "1:14: expected a key in double quotes, but the file ends"},
        {"{'frames': 1} x", "1:15: expected the end of the file"},
        {"{'frames': NaN}", "1:12: expected a value"},
        {"{'frames': 1 /* ", "1:14: the comment is never closed"},
        {"{'name': 'a\\u0000'}", "1:12: a string cannot hold"},
        {"{'name': 'c:\\dir'}", "1:13: unknown escape"},
        {"{'name': '\\ud800 '}", "1:11: \\ud800 is half of a character"},
        {"{/* é */ 'name': 'é', 'frames': 1.5}",
         "1:23: frames: expected a whole number, found 1.5"},
        {"{'frames': 1,\n'frames': 2}", "2:1: frames: the key is repeated"},
        {"{'Frames': 1}", "1:2: Frames: unknown key \"Frames\"; did you mean \"frames\"?"},
        {"{'frames': 1, 'my-rope': {}}", "a plugin's"},
        {"{'frames': 1, 'duration': 1}", "1:15: duration: give frames or duration, not both"},
        {"{'version': 2, 'new': 1}", "1:2: version: version 2 needs a later Varve"},
        {"{'frames': 1, 'seed': 18446744073709551616}", "seed: expected a whole number of 64 bits"},
        {"{'frames': 1, 'tick_rate': 0}", "1:15: tick_rate: 0 is out of range"},
        {"{'frames': 1, 'gravity': [0, '1', 0]}",
         "1:30: gravity[1]: expected a number, found a string"},
        {"{'frames': 1, 'sediment': {'lights': [{'id': 'a', 'kind': 'flood'}]}}",
         "1:51: sediment.lights[0].kind: expected \"point\" or \"spot\", found \"flood\""},
        {"{'frames': 1, 'sediment': {'lights': [{}]}}",
         "1:39: sediment.lights[0]: the key \"id\" is missing"},
        {"{'frames': 1, 'sediment': {'lights': [{'id': '1a'}]}}", "\"1a\" is no id"},
        {"{'frames': 1, 'sediment': {'lights': [{'id': 'blood'}]}}", "\"blood\" is reserved"},
        {"{'frames': 1, 'sediment': {'lights': [{'id': 'a', 'follow': 'b'}]}}",
         "follow: unknown id \"b\""},
        {"{'frames': 1, 'physics': {'bodies': [{'id': 'a', 'shape': 'sphere'}]}}",
         "1:38: physics.bodies[0].radius: a sphere needs a radius"},
        {"{'frames': 1, 'rocks': {'formations': [{'id': 'a', 'mesh': 'no.obj'}]}}",
         "1:52: rocks.formations[0].mesh: no.obj: cannot open it"},
        {"{'frames': 1, " SLAB
         ",\n'script': [{'do': 'sediment.light', 'id': 'lamp'}, {'do': 'sediment.lihgt'}]}",
         "2:53: script[1].do: unknown command \"sediment.lihgt\"; did you mean "
         "\"sediment.light\"?"},
        {"{'frames': 1, " SLAB ",\n'script': [{'frme': 1, 'do': 'sediment.light', 'id': 'lamp'}]}",
         "2:13: script[0].frme: unknown key \"frme\"; did you mean \"frame\"?"},
        {"{'frames': 1, " SLAB
         ",\n'script': [{'frame': -1, 'do': 'sediment.light', 'id': 'lamp'}]}",
         "2:13: script[0].frame: -1 is out of range"},
        {"{'frames': 1, " SLAB
         ", 'script': [{'frame': 1, 'at': 1, 'do': 'sediment.light', 'id': 'lamp'}]}",
         "only one of frame, at, when and upon"},
        {"{'frames': 1, " SLAB
         ", 'script': [{'do': 'sediment.edit', 'id': 'slab', 'voxel_size': 0.5},"
         "{'do': 'sediment.edit', 'id': 'slab', 'voxel_size': 0.0001}]}",
         "script[1].voxel_size"},
        {"{'frames': 1, " SLAB ", 'script': [{'do': 'sediment.add_light', 'id': 'lamp'}]}",
         "\"lamp\" is used twice"},
        {"{'frames': 1, " SLAB ", 'script': [{'upon': {'event': 'sediment.fill_changed'}, 'do': "
         "'sediment.light', 'id': 'lamp'}]}",
         "output only"},
        {"{'frames': 1, 'terrain': {}, 'script': [{'when': {'metric': 'terrain.resident', 'min': "
         "1}, 'do': 'terrain.save'}]}",
         "describes a cache"},
        {"{'frames': 1, " SLAB ", 'expect': [{'metric': 'slab.filled'}]}", "nothing is tested"},
        {"{'frames': 1, " SLAB ", 'expect': [{'event': 'sediment.frozen', 'min': 1}]}",
         "did you mean \"sediment.froze\"?"},
        {"{'frames': 1, " SLAB ", 'expect': [{'event': 'sediment.froze', 'to': 2, 'min': 1}]}",
         "expect[0].to: frame 2 is past"},
        {"{'frames': 1, " SLAB ", 'record': {'only': ['slab.fil']}}",
         "record.only[0]: unknown array or event \"fil\""},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        assert_refused(test_try(NULL, "%s", cases[i][0]), cases[i][1]);
    }
}

static void a_seed_keeps_all_its_bits(void **state) {
    (void)state;
    static const char *const forms[] = {"18446744073709551615", "'18446744073709551615'", "-1",
                                        "'0xffffffffffffffff'", "18446744073709551615.0"};
    for (size_t i = 0; i < VARVE_COUNT(forms); i++) {
        varve_run *run = test_run(NULL, "{'frames': 0, 'seed': %s}", forms[i]);
        assert_true(varve_world_context(varve_run_world(run))->seed == UINT64_MAX);
        test_end(run);
    }
}

static void any_double_and_any_text_survive_being_written(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_value *written = varve_value_create(NULL), *read;
    for (uint64_t i = 0; i < 5000; i++) {
        varve_set_number(written, "numbers[]",
                         ldexp(varve_random_between(1, i, -1, 1), (int)(i % 2000) - 1000));
    }
    varve_set_text(written, "text", "\"\\\n\t\x01\x7f é 😀 // /*");
    varve_set_text(written, "latin", "caf\xe9");
    const char *text = varve_json_text(memory, written, true);
    assert_ok(varve_json_parse(text, strlen(text), NULL, &read, &test_error));
    const varve_value *b = varve_value_first(varve_value_find(read, "numbers"));
    for (const varve_value *a = varve_value_first(varve_value_find(written, "numbers")); a;
         a = varve_value_next(a), b = varve_value_next(b)) {
        assert_true(varve_value_number(a) == varve_value_number(b));
    }
    assert_string_equal(varve_value_text(varve_value_find(read, "text")),
                        varve_value_text(varve_value_find(written, "text")));
    assert_string_equal(varve_value_text(varve_value_find(read, "latin")), "café");
    varve_value_destroy(written);
    varve_value_destroy(read);
    varve_memory_destroy(memory);
}

static void nesting_is_allowed_up_to_its_limit(void **state) {
    (void)state;
    for (size_t depth = 128; depth <= 129; depth++) {
        char text[260];
        varve_value *root;
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        varve_status status = varve_json_parse(text, 2 * depth, NULL, &root, &test_error);
        assert_int_equal(status, depth == 128 ? VARVE_OK : VARVE_BAD_INPUT);
        varve_value_destroy(root);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_have_a_position_a_path_and_a_cause),
        cmocka_unit_test(a_seed_keeps_all_its_bits),
        cmocka_unit_test(any_double_and_any_text_survive_being_written),
        cmocka_unit_test(nesting_is_allowed_up_to_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
