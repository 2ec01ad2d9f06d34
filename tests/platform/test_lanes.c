/* Every form of the vector lanes that this processor has gives what scalar C gives. */
#include "lanes_checks.h"
#include "platform/lanes/sets.h"
#include "support.h"

static void hold_to_scalars(lanes_check *check) {
    for (uint64_t seed = 0; seed < 2000; seed++) {
        const char *fault = check(seed);
        if (fault) {
            fail_msg("seed %d: %s", (int)seed, fault);
        }
    }
}

static void plain_lanes_match_scalars(void **state) {
    (void)state;
    hold_to_scalars(check_plain_lanes);
}

static void sse2_or_neon_lanes_match_scalars(void **state) {
    (void)state;
    hold_to_scalars(check_lanes);
}

#ifdef LANES_BUILT_AVX
static void avx2_lanes_match_scalars(void **state) {
    (void)state;
    if (!varve_kernel_available(VARVE_KERNEL_AVX2)) {
        skip();
    }
    hold_to_scalars(check_avx2_lanes);
}

static void avx512_lanes_match_scalars(void **state) {
    (void)state;
    if (!varve_kernel_available(VARVE_KERNEL_AVX512)) {
        skip();
    }
    hold_to_scalars(check_avx512_lanes);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_lanes_match_scalars),
        cmocka_unit_test(sse2_or_neon_lanes_match_scalars),
#ifdef LANES_BUILT_AVX
        cmocka_unit_test(avx2_lanes_match_scalars),
        cmocka_unit_test(avx512_lanes_match_scalars),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
