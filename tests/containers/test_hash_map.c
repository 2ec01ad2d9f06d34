/* The hash map, against a plain array. */
#include "containers/hash_map.h"
#include "support.h"

enum { KEYS = 300 };

/* Includes 0, and keys that differ only in their high bits. */
static uint64_t key_of(size_t number) {
    return number % 2 ? number : (uint64_t)number << 50;
}

static void puts_and_removals_agree_with_an_array(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    hash_map map = {0};
    size_t expected[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        expected[i] = HASH_MAP_ABSENT;
    }
    for (size_t turn = 0; turn < (size_t)test_rounds(3000); turn++) {
        size_t number = varve_random(1, turn) % KEYS, count = 0;
        if (varve_random(2, turn) % 3 == 0) {
            hash_map_remove(&map, key_of(number));
            expected[number] = HASH_MAP_ABSENT;
        } else {
            assert_true(hash_map_put(memory, &map, key_of(number), turn));
            expected[number] = turn;
        }
        for (size_t i = 0; i < KEYS; i++) {
            assert_int_equal(hash_map_find(&map, key_of(i)), expected[i]);
            count += expected[i] != HASH_MAP_ABSENT;
        }
        assert_int_equal(map.count, count);
    }
    varve_memory_destroy(memory);
}

static void a_reserved_map_does_not_allocate(void **state) {
    (void)state;
    test_allocator counting;
    test_allocator_init(&counting);
    varve_memory *memory = varve_memory_create(&counting.allocator);
    hash_map map = {0};
    char things[64];
    assert_true(hash_map_reserve(memory, &map, sizeof things));
    counting.fail_at = counting.allocations + 1;
    for (size_t i = 0; i < 2 * sizeof things; i++) {
        assert_true(hash_map_put_pointer(memory, &map, i / 2, &things[i / 2]));
    }
    assert_false(hash_map_put_pointer(memory, &map, 99, things));
    assert_null(hash_map_find_pointer(&map, 99));
    assert_ptr_equal(hash_map_find_pointer(&map, 63), &things[63]);
    varve_memory_destroy(memory);
}

static void a_restarted_map_narrows_and_widens_in_place(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    hash_map map = {0};
    assert_true(hash_map_reserve(memory, &map, KEYS));
    const hash_map_slot *slots = map.slots;
    for (size_t turn = 0; turn < 20; turn++) {
        size_t count = 16 + varve_random(3, turn) % (KEYS - 16);
        hash_map_restart(&map, count);
        assert_true(map.capacity < 4 * count);
        for (size_t i = 0; i < count; i++) {
            assert_true(hash_map_put(memory, &map, key_of(i), i + turn));
        }
        for (size_t i = 0; i < KEYS; i++) {
            assert_int_equal(hash_map_find(&map, key_of(i)),
                             i < count ? i + turn : HASH_MAP_ABSENT);
        }
        assert_ptr_equal(map.slots, slots);
    }
    varve_memory_destroy(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(puts_and_removals_agree_with_an_array),
        cmocka_unit_test(a_reserved_map_does_not_allocate),
        cmocka_unit_test(a_restarted_map_narrows_and_widens_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
