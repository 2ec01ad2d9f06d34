/* A game's own characters and bodies, as the other subsystems meet them. */
#include "support.h"

static void a_proxy_shades_sediment_until_it_is_moved_away(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL, "{'frames': 5, 'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1]}],"
              " 'lights': [{'id': 'lamp', 'position': [0, 0, 5], 'rate': 60}]},"
              " 'proxies': {'movers': [{'id': 'door', 'size': [3, 3, 0.1], 'position': [0, 0, 2],"
              " 'blocks_light': true}]}}");
    test_run_to(run, 3);
    assert_near(test_metric(run, "slab.filled"), 1000, 0);
    test_command(run, "proxies.move", "{'id': 'door', 'position': [9, 0, 2]}");
    test_run_to(run, 5);
    assert_near(test_metric(run, "slab.filled"), 800, 0);
    test_end(run);
}

static void a_light_follows_a_proxy(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL,
        "{'frames': 5, 'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1]}],"
        " 'lights': [{'id': 'lamp', 'follow': 'hero', 'range': 9, 'rate': 60}]},"
        " 'proxies': {'movers': [{'id': 'hero', 'size': [1, 1, 1], 'position': [0, 0, 50]}]},"
        " 'script': [{'frame': 5, 'do': 'proxies.move', 'id': 'hero', 'position': [0, 0, 5]}]}");
    test_run_to(run, 5);
    assert_near(test_metric(run, "slab.filled"), 900, 0);
    test_end(run);
}

static void a_character_wakes_a_plant_and_a_body_does_not(void **state) {
    (void)state;
    for (int actor = 0; actor <= 1; actor++) {
        varve_run *run = test_run(NULL,
                                  "{'frames': 2, 'vegetation': {'plants': [{'id': 'fern'}]},"
                                  " 'proxies': {'movers': [{'id': 'hero', 'shape': 'sphere',"
                                  " 'radius': 0.3, 'position': [0.1, 0.4, 0], 'actor': %s}]}}",
                                  actor ? "true" : "false");
        test_run_to(run, 2);
        assert_near(test_metric(run, "vegetation.dynamic"), actor, 0);
        test_end(run);
    }
}

static void blood_lands_on_a_proxy(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 60, 'blood': {'hits_movers': true},"
                       " 'proxies': {'movers': [{'id': 'crate', 'size': [40, 1, 4]}]},"
                       " 'script': [{'do': 'blood.burst', 'position': [0, 1], 'count': 10}]}");
    test_run_to(run, 60);
    assert_true(test_metric(run, "blood.min_y") > 0.49);
    test_end(run);
}

static void the_name_is_reserved_only_where_the_subsystem_runs(void **state) {
    (void)state;
    const char *text = "{'frames': 1, %s 'sediment': {'lights': [{'id': 'proxies'}]}}";
    assert_ok(test_try(NULL, text, ""));
    assert_refused(test_try(NULL, text, "'proxies': {},"), "reserved");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_proxy_shades_sediment_until_it_is_moved_away),
        cmocka_unit_test(a_light_follows_a_proxy),
        cmocka_unit_test(blood_lands_on_a_proxy),
        cmocka_unit_test(a_character_wakes_a_plant_and_a_body_does_not),
        cmocka_unit_test(the_name_is_reserved_only_where_the_subsystem_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
