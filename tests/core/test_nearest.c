/* "Did you mean", which must help or keep quiet. */
#include "support.h"

#include <string.h>

static void a_hint_is_given_only_for_a_near_name(void **state) {
    (void)state;
    static const struct {
        const char *wanted, *known;
        bool hinted;
    } cases[] = {
        {"lmap", "lamp", true},
        {"gravty", "gravity", true},
        {"FRAMES", "frames", true},
        {"voxel", "voxel_size", true},
        {"slab.filed", "slab.filled", true},
        {"sedimnt.freeze", "sediment.freeze", true},
        {"mesh", "id", false},
        {"colour", "radius", false},
        {"sediment.remove", "sediment.freeze", false},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        varve_nearest nearest = {.wanted = cases[i].wanted};
        char hint[VARVE_HINT_SIZE];
        varve_nearest_offer(&nearest, cases[i].known);
        assert_int_equal(strstr(varve_nearest_hint(&nearest, hint), cases[i].known) != NULL,
                         cases[i].hinted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_hint_is_given_only_for_a_near_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
