/* What every subsystem promises, shown on tests/conformance/NAME.json. The toy is among them, which
 * proves that a new subsystem needs no change to the core or the harness. An argument picks
 * one subsystem. */
#include "support.h"
#include "toy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const varve_subsystem *const plugins[] = {&toy_subsystem};

static varve_options options_for(varve_kernel kernel, uint32_t threads) {
    return (varve_options){.size = sizeof(varve_options),
                           .kernel = kernel,
                           .threads = threads,
                           .plugins = plugins,
                           .plugin_count = 1};
}

static const char *scenario_of(void **state) {
    char path[128];
    snprintf(path, sizeof path, "tests/conformance/%s.json",
             ((const varve_subsystem *)*state)->name);
    return test_source(path);
}

static varve_run *open_run(void **state, varve_kernel kernel, uint32_t threads) {
    varve_options options = options_for(kernel, threads);
    return test_run_file(&options, scenario_of(state));
}

typedef struct term {
    char name[200];
    uint64_t hash;
} term;

typedef struct terms {
    varve_memory *memory;
    VARVE_LIST(term) list;
    uint64_t sum;
} terms;

static void keep_term(void *user, size_t subsystem, const char *sort, const char *owner,
                      const char *name, uint64_t hash) {
    terms *all = user;
    term kept = {.hash = hash};
    snprintf(kept.name, sizeof kept.name, "subsystem %zu: %s %s %s", subsystem, sort, owner, name);
    assert_true(VARVE_PUSH(all->memory, &all->list, kept));
    all->sum += hash;
}

static terms terms_of(varve_run *run) {
    terms all = {.memory = varve_memory_create(NULL)};
    assert_ok(varve_world_hash_terms(varve_run_world(run), keep_term, &all, &test_error));
    return all;
}

static void name_first_difference(terms a, terms b) {
    for (size_t i = 0; i < a.list.count || i < b.list.count; i++) {
        if (i >= a.list.count || i >= b.list.count ||
            a.list.items[i].hash != b.list.items[i].hash) {
            print_error("they part at \"%s\"\n", (i < a.list.count ? a : b).list.items[i].name);
            return;
        }
    }
}

/* Steps both to the end, and then frees them. */
static void assert_alike_to_the_end(varve_run *a, varve_run *b, bool counters) {
    for (int32_t frame = varve_run_frame(a); frame <= varve_run_frames(a); frame++) {
        test_run_to(a, frame);
        test_run_to(b, frame);
        if (test_hash(a) != test_hash(b)) {
            name_first_difference(terms_of(a), terms_of(b));
            fail_msg("the hashes differ in frame %d", frame);
        }
        for (size_t i = 0;
             counters && i < varve_world_count(varve_run_world(a), VARVE_ALL_COUNTERS); i++) {
            const char *name = varve_world_name(varve_run_world(a), VARVE_ALL_COUNTERS, i);
            if (test_counter(a, name) != test_counter(b, name)) {
                fail_msg("%s differs in frame %d", name, frame);
            }
        }
    }
    assert_true(varve_run_passed(a) && varve_run_passed(b));
    test_end(a);
    test_end(b);
}

static void threads_change_no_hash_and_no_counter(void **state) {
    assert_alike_to_the_end(open_run(state, VARVE_KERNEL_AUTO, 1),
                            open_run(state, VARVE_KERNEL_AUTO, 3), true);
}

static void every_kernel_gives_the_references_bits(void **state) {
    for (varve_kernel kernel = VARVE_KERNEL_SCALAR; varve_kernel_name(kernel); kernel++) {
        if (varve_kernel_available(kernel)) {
            assert_alike_to_the_end(open_run(state, VARVE_KERNEL_REFERENCE, 1),
                                    open_run(state, kernel, 1), false);
        }
    }
}

static void a_snapshot_resumes_in_a_fresh_world_and_in_one_that_has_moved_on(void **state) {
    for (int part = 0; part < 4; part++) {
        varve_run *straight = open_run(state, VARVE_KERNEL_AUTO, 1);
        varve_run *resumed = open_run(state, VARVE_KERNEL_AUTO, 1);
        test_run_to(straight, varve_run_frames(straight) * part / 4);
        test_run_to(resumed, part % 2 ? 0 : varve_run_frames(resumed));
        varve_memory *memory = varve_memory_create(NULL);
        void *bytes;
        size_t size;
        assert_ok(varve_run_snapshot(straight, memory, &bytes, &size, &test_error));
        assert_ok(varve_run_restore(resumed, bytes, size, &test_error));
        varve_memory_destroy(memory);
        assert_alike_to_the_end(straight, resumed, false);
    }
}

static void invariants_hold_and_a_rebuild_changes_no_hash(void **state) {
    varve_run *run = open_run(state, VARVE_KERNEL_AUTO, 1),
              *rebuilt = open_run(state, VARVE_KERNEL_AUTO, 1);
    int32_t frames = varve_run_frames(run);
    for (int32_t frame = 0; frame <= frames; frame++) {
        test_run_to(run, frame);
        test_run_to(rebuilt, frame);
        assert_ok(varve_world_check(varve_run_world(run), &test_error));
        if (frame % (1 + frames / 12) == 0) {
            assert_ok(varve_world_rebuild(varve_run_world(rebuilt), &test_error));
        }
        if (test_hash(run) != test_hash(rebuilt)) {
            name_first_difference(terms_of(run), terms_of(rebuilt));
            fail_msg("a rebuild shows in frame %d", frame);
        }
    }
    assert_alike_to_the_end(run, rebuilt, false);
}

static void stamps_miss_no_change(void **state) {
    varve_run *run = open_run(state, VARVE_KERNEL_AUTO, 1);
    for (int32_t frame = 0; frame <= varve_run_frames(run); frame++) {
        test_run_to(run, frame);
        uint64_t world, each[16] = {0}, sum = 0;
        assert_ok(varve_world_hash(varve_run_world(run), &world, each, &test_error));
        for (size_t i = 0; i < VARVE_COUNT(each); i++) {
            sum += each[i];
        }
        terms afresh = terms_of(run);
        varve_memory_destroy(afresh.memory);
        if (afresh.sum != sum) {
            fail_msg("an array changed in frame %d, and its stamp did not", frame);
        }
    }
    test_end(run);
}

static void the_resolved_scenario_runs_alike(void **state) {
    varve_options options = options_for(VARVE_KERNEL_AUTO, 1);
    varve_run *run = open_run(state, VARVE_KERNEL_AUTO, 1), *again;
    varve_scenario *scenario;
    assert_ok(
        varve_scenario_create(varve_run_resolved(run), scenario_of(state), &scenario, &test_error));
    assert_ok(varve_run_create(scenario, &options, -1, &again, &test_error));
    assert_alike_to_the_end(run, again, true);
}

static varve_status play_with_a_resume(varve_run *run, varve_memory *memory) {
    varve_world *world = varve_run_world(run);
    while (varve_run_frame(run) < varve_run_frames(run)) {
        VARVE_TRY(varve_run_step(run, &test_error));
    }
    void *bytes;
    size_t size;
    VARVE_TRY(varve_world_hash(world, &(uint64_t){0}, NULL, &test_error));
    VARVE_TRY(varve_world_check(world, &test_error));
    VARVE_TRY(varve_run_snapshot(run, memory, &bytes, &size, &test_error));
    VARVE_TRY(varve_run_restore(run, bytes, size, &test_error));
    return varve_world_finish(world, &test_error);
}

static varve_status play_on(test_allocator *counting, varve_scenario *scenario) {
    varve_options options = options_for(VARVE_KERNEL_AUTO, 1);
    options.allocator = &counting->allocator;
    varve_memory *memory = varve_memory_create(&counting->allocator);
    varve_run *run = NULL;
    varve_status status = memory ? varve_run_create(scenario, &options, -1, &run, &test_error)
                                 : varve_value_status(NULL, &test_error);
    if (status == VARVE_OK) {
        status = play_with_a_resume(run, memory);
    }
    varve_run_destroy(run);
    varve_memory_destroy(memory);
    assert_int_equal(counting->live_bytes, 0);
    return status;
}

/* A sample of the allocations; with enough VARVE_ROUNDS, each of them. */
static void a_failed_allocation_gives_an_error_and_no_leak(void **state) {
    varve_scenario *scenario;
    test_allocator counting;
    test_allocator_init(&counting);
    assert_ok(varve_scenario_load(scenario_of(state), &scenario, &test_error));
    assert_ok(play_on(&counting, scenario));
    size_t total = counting.allocations, stride = 1 + total / (size_t)test_rounds(40);
    for (size_t at = 1; at <= total; at += stride) {
        test_allocator_init(&counting);
        counting.fail_at = at;
        if (play_on(&counting, scenario) != VARVE_NO_MEMORY) {
            fail_msg("allocation %zu of %zu failed unreported: %s", at, total, test_error.message);
        }
    }
    varve_scenario_destroy(scenario);
}

int main(int argc, char **argv) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_no_hash_and_no_counter),
        cmocka_unit_test(every_kernel_gives_the_references_bits),
        cmocka_unit_test(a_snapshot_resumes_in_a_fresh_world_and_in_one_that_has_moved_on),
        cmocka_unit_test(invariants_hold_and_a_rebuild_changes_no_hash),
        cmocka_unit_test(stamps_miss_no_change),
        cmocka_unit_test(the_resolved_scenario_runs_alike),
        cmocka_unit_test(a_failed_allocation_gives_an_error_and_no_leak),
    };
    int failed = 0;
    const varve_subsystem *subsystem = &toy_subsystem;
    for (size_t i = 0; subsystem; subsystem = varve_builtin(i++)) {
        for (size_t j = 0; j < VARVE_COUNT(tests); j++) {
            tests[j].initial_state = (void *)subsystem;
        }
        if (argc < 2 || strcmp(argv[1], subsystem->name) == 0) {
            printf("%s\n", subsystem->name);
            failed += cmocka_run_group_tests_name(subsystem->name, tests, NULL, NULL);
        }
    }
    return failed != 0;
}
