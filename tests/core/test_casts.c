/* Rays that any thread may cast. */
#include "support.h"

#include <fenv.h>

/* Blood and light, on a corner of four of the terrain's chunks, among every kind of solid. */
static const char *const world =
    "{'frames': 30, 'terrain': {'ground': 64, 'relief': 0}, "
    "'physics': {'solids': [{'id': 'wall', 'size': [0.2, 1, 3], 'position': [-1, 64.5, 0]}], "
    "'bodies': [{'id': 'crate', 'size': [0.4, 0.4, 0.4], 'position': [0.5, 65, 0.5]}]}, "
    "'rocks': {'formations': [{'id': 'rock', 'shape': 'boulder', 'size': [1, 1, 2], "
    "'position': [1.5, 64.4, 0], 'shards': 5}]}, "
    "'sediment': {'chunks': [{'id': 'mound', 'size': [2, 2, 2], 'voxel_size': 0.04, "
    "'position': [4, 64.5, 0]}], "
    "'lights': [{'id': 'lamp', 'position': [-3, 64.8, -1], 'range': 12, 'rate': 20}]}, "
    "'blood': {'plane_z': 0.5, 'capacity': 6000, 'hits_movers': true, 'emitters': [{'id': "
    "'wound', 'position': [0, 64.3], 'rate': 20000, 'velocity': [0, 1], 'spread': 9}]}}";

static varve_ray random_ray(uint64_t stream, double reach) {
    double v[6];
    for (uint64_t i = 0; i < 6; i++) {
        v[i] = varve_random_between(stream, i, -reach, reach);
    }
    return (varve_ray){{v[0], 64 + v[1] / 2, v[2]},
                       {stream % 4 ? v[3] : 0, v[4], stream % 4 ? v[5] : 0}};
}

static void a_ray_is_answered_as_varve_cast_does_or_not_at_all(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "%s", world);
    test_run_to(run, 2);
    varve_context *context = varve_world_context(varve_run_world(run));
    const uint32_t mask = VARVE_BLOCKS_MOTION | VARVE_BODIES;
    int unanswered = 0, met = 0, rounds = test_rounds(2000);
    for (int round = 0; round < rounds; round++) {
        varve_ray ray = random_ray(varve_mix(1, (uint64_t)round), round % 10 ? 4 : 4000);
        varve_hit tried, cast;
        fesetround(FE_UPWARD); /* a host's mode must not matter */
        bool possible = varve_try_cast(context, mask, &ray, &tried, 1);
        fesetround(FE_TONEAREST);
        assert_true(possible);
        varve_cast(context, mask, &ray, &cast, 1);
        unanswered += tried.t == VARVE_UNANSWERED;
        if (tried.t != VARVE_UNANSWERED) {
            assert_memory_equal(&tried, &cast, sizeof cast);
            met += tried.t <= 1;
        }
    }
    assert_true(unanswered > 0 && met > rounds / 10);
    test_end(run);
}

static void cast_at_nothing(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                            size_t count) {
    (void)self, (void)mask, (void)rays, (void)hits, (void)count;
}

static const varve_solids one_thread_only = {.size = sizeof(varve_solids),
                                             .mask = VARVE_BLOCKS_MOTION | VARVE_BLOCKS_LIGHT,
                                             .cast = cast_at_nothing};

static void solids_with_no_try_cast_leave_every_ray_unanswered(void **state) {
    (void)state;
    varve_run *run =
        test_run(&(varve_options){.size = sizeof(varve_options), .solids = &one_thread_only},
                 "{'frames': 1}");
    varve_context *context = varve_world_context(varve_run_world(run));
    varve_hit hit;
    assert_false(varve_try_cast(context, VARVE_BLOCKS_LIGHT, &(varve_ray){0}, &hit, 1));
    assert_near(hit.t, VARVE_UNANSWERED, 0);
    assert_true(varve_try_cast(context, VARVE_HOLDS, &(varve_ray){0}, &hit, 1));
    assert_near(hit.t, VARVE_MISS, 0);
    test_end(run);
}

static uint64_t last_hash(varve_kernel kernel, uint32_t threads, const varve_solids *solids) {
    varve_options options = {
        .size = sizeof options, .kernel = kernel, .threads = threads, .solids = solids};
    varve_run *run = test_run(&options, "%s", world);
    test_run_to(run, 20);
    assert_true(test_counter(run, "blood.rays") > 4000 &&
                test_counter(run, "sediment.world_rays") > 0);
    uint64_t hash = test_hash(run);
    test_end(run);
    return hash;
}

static void blood_and_light_give_the_reference_bits_whichever_thread_casts(void **state) {
    (void)state;
    uint64_t expected = last_hash(VARVE_KERNEL_REFERENCE, 1, NULL);
    assert_int_equal(last_hash(VARVE_KERNEL_AUTO, 3, NULL), expected);
    assert_int_equal(last_hash(VARVE_KERNEL_AUTO, 3, &one_thread_only), expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_is_answered_as_varve_cast_does_or_not_at_all),
        cmocka_unit_test(solids_with_no_try_cast_leave_every_ray_unanswered),
        cmocka_unit_test(blood_and_light_give_the_reference_bits_whichever_thread_casts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
