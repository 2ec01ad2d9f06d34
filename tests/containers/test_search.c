/* Binary search against a scan, and the radix sort against what a stable sort must leave. */
#include "containers/radix_sort.h"
#include "containers/search.h"
#include "support.h"

static uint64_t value_of(const void *item) {
    return *(const uint16_t *)item;
}

static void the_lower_bound_is_where_a_scan_stops(void **state) {
    (void)state;
    const uint16_t items[] = {1, 1, 2, 4, 4, 4, 4, 7, 8, 8, 11, 12, 12};
    for (size_t count = 0; count <= VARVE_COUNT(items); count++) {
        for (uint64_t key = 0; key < 14; key++) {
            size_t expected = 0;
            while (expected < count && items[expected] < key) {
                expected++;
            }
            assert_int_equal(search_lower_bound(items, count, sizeof *items, value_of, key),
                             expected);
        }
    }
}

static void the_radix_sort_keeps_ties_in_order(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    uint64_t words[COUNT], given[COUNT], spare[COUNT];
    for (uint64_t i = 0; i < COUNT; i++) {
        /* The low bits fall, so a sort that looked at them would reverse each tie. */
        given[i] = words[i] = varve_mix(1, i % 97) << 16 | (COUNT - 1 - i);
    }
    radix_sort(words, spare, COUNT, 16);
    for (size_t i = 1; i < COUNT; i++) {
        assert_int_equal(words[i], given[COUNT - 1 - (words[i] & 0xffff)]);
        assert_true(words[i - 1] >> 16 == words[i] >> 16 ? words[i - 1] > words[i]
                                                         : words[i - 1] < words[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lower_bound_is_where_a_scan_stops),
        cmocka_unit_test(the_radix_sort_keeps_ties_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
