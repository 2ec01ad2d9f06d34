/* Sorting and selection against qsort, and disjoint sets against plain labels. */
#include "containers/sort.h"
#include "containers/union_find.h"

#include "support.h"

#include <stdlib.h>

enum { MOST = 600 };

static int by_key_and_value(const void *first, const void *second) {
    const sort_item *a = first, *b = second;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return (a->value > b->value) - (a->value < b->value);
}

/* Random, with many ties, rising or falling. Returns their count. */
static size_t make_items(uint64_t seed, sort_item *items, sort_item *sorted) {
    size_t count = seed < 20 ? seed : varve_random(seed, MOST) % MOST;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t keys[] = {varve_random(seed, i), varve_random(seed, i) % 3, i, MOST - i};
        sorted[i] = items[i] = (sort_item){keys[seed % 4], i * 7919 % 1009};
    }
    qsort(sorted, count, sizeof *sorted, by_key_and_value);
    return count;
}

static void sorting_agrees_with_qsort(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(200); seed++) {
        sort_item items[MOST], sorted[MOST];
        size_t count = make_items((uint64_t)seed, items, sorted);
        sort_items(items, count);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(by_key_and_value(&items[i], &sorted[i]), 0);
        }
    }
}

static void selection_puts_the_lowest_first(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(200); seed++) {
        sort_item items[MOST], sorted[MOST];
        size_t count = make_items((uint64_t)seed, items, sorted);
        size_t rank = varve_random((uint64_t)seed, MOST + 1) % (count + 1);
        sort_select(items, count, rank);
        qsort(items, rank, sizeof *items, by_key_and_value);
        qsort(items + rank, count - rank, sizeof *items, by_key_and_value);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(by_key_and_value(&items[i], &sorted[i]), 0);
        }
    }
}

static void keys_sort_as_their_numbers(void **state) {
    (void)state;
    const double rising[] = {-INFINITY, -1e300, -2, -1, -5e-324, 0, 5e-324, 1, 2, 1e300, INFINITY};
    for (size_t i = 1; i < VARVE_COUNT(rising); i++) {
        assert_true(sort_key_of(rising[i - 1]) < sort_key_of(rising[i]));
    }
    assert_int_equal(sort_key_of(-0.0), sort_key_of(0.0));
}

static void a_set_is_named_by_its_lowest_member(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(20); seed++) {
        uint32_t parents[MOST], labels[MOST];
        union_find_reset(parents, MOST);
        for (uint32_t i = 0; i < MOST; i++) {
            labels[i] = i;
        }
        for (uint64_t join = 0; join < 40 * (seed % 20); join++) {
            uint32_t a = (uint32_t)(varve_random(seed, 2 * join) % MOST);
            uint32_t b = (uint32_t)(varve_random(seed, 2 * join + 1) % MOST);
            union_find_join(parents, a, b);
            uint32_t low = labels[a] < labels[b] ? labels[a] : labels[b];
            uint32_t high = labels[a] + labels[b] - low;
            for (size_t i = 0; i < MOST; i++) {
                labels[i] = labels[i] == high ? low : labels[i];
            }
        }
        for (uint32_t i = 0; i < MOST; i++) {
            assert_int_equal(union_find_root(parents, i), labels[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_agrees_with_qsort),
        cmocka_unit_test(selection_puts_the_lowest_first),
        cmocka_unit_test(keys_sort_as_their_numbers),
        cmocka_unit_test(a_set_is_named_by_its_lowest_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
