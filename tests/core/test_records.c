/* Pools, trees of values, records and views: the core's plain data. */
#include "support.h"

#include <string.h>

#include "core/record.h"

static void a_pool_frees_its_children_and_keeps_the_peak(void **state) {
    (void)state;
    test_allocator counting;
    test_allocator_init(&counting);
    varve_memory *pool = varve_memory_create(&counting.allocator),
                 *child = varve_memory_child(pool);
    char *large = varve_alloc(child, 1000, 1000);
    assert_true((uintptr_t)large % 64 == 0 && large[999999] == 0);
    assert_in_range(varve_memory_used(pool), 1000000, 1000200);
    varve_memory_destroy(child);
    assert_int_equal(varve_memory_used(pool), 0);
    assert_in_range(varve_memory_peak(pool), 1000000, 1000200);

    child = varve_memory_child(pool);
    assert_non_null(varve_alloc(child, 0, 8));
    assert_false(varve_memory_failed(pool));
    assert_null(varve_alloc(child, SIZE_MAX / 2, 4));
    assert_true(varve_memory_failed(pool));
    varve_memory_destroy(pool);
    assert_int_equal(counting.live_bytes, 0);
}

static void a_list_that_shrinks_and_grows_again_is_zeroed(void **state) {
    (void)state;
    varve_memory *pool = varve_memory_create(NULL);
    VARVE_LIST(int) list = {0};
    for (int i = 1; i <= 100; i++) {
        assert_true(VARVE_PUSH(pool, &list, i));
    }
    assert_true(VARVE_RESIZE(pool, &list, 50) && VARVE_RESIZE(pool, &list, 60));
    assert_true(list.items[49] == 50 && list.items[50] == 0 && list.count == 60);
    varve_memory_destroy(pool);
}

static void paths_build_a_tree_and_a_bad_one_spoils_it(void **state) {
    (void)state;
    varve_memory *pool = varve_memory_create(NULL);
    varve_value *root = varve_value_create(NULL);
    varve_set_number(root, "a.b[0].c", 1);
    varve_set_text(root, "a.b[]", "x");
    varve_set_flag(root, "a.b[0].c", true);
    varve_set_vector(root, "gone", 1, 2, 3);
    varve_value_remove(varve_value_find(root, "gone"));
    varve_set_kind(root, "d", VARVE_NULL);
    assert_string_equal(varve_json_text(pool, root, false),
                        "{\"a\": {\"b\": [{\"c\": true}, \"x\"]}, \"d\": null}");
    assert_null(varve_value_find(root, "a.b[2]"));
    assert_null(varve_set_number(root, "a.b[3]", 1));
    assert_refused(varve_value_status(root, &test_error), "a.b[3]");
    varve_value_destroy(root);
    varve_memory_destroy(pool);
}

typedef struct lamp {
    double range;
    double glow;
    VARVE_LIST(const char *) tags;
} lamp;

#define RANGE                                                                                      \
    { VARVE_FIELD(lamp, range), .initial = 10, .min = 0, .max = 100 }
static const varve_field old_fields[] = {RANGE};
static const varve_field new_fields[] = {
    {VARVE_FIELD(lamp, glow), .initial = 3}, {VARVE_LIST_FIELD(lamp, tags)}, RANGE};
static const varve_table old_table = {VARVE_TABLE(lamp, old_fields)};
static const varve_table new_table = {VARVE_TABLE(lamp, new_fields)};

static void a_field_added_later_changes_no_hash_while_at_its_default(void **state) {
    (void)state;
    lamp record = {.range = 5, .glow = 3};
    assert_true(core_record_hash(&old_table, &record) == core_record_hash(&new_table, &record));
    record.glow = 0;
    assert_true(core_record_hash(&old_table, &record) != core_record_hash(&new_table, &record));
}

static void a_copy_of_a_record_shares_nothing(void **state) {
    (void)state;
    varve_memory *pool = varve_memory_create(NULL);
    varve_value *value = varve_value_create(NULL);
    varve_set_text(value, "tags[]", "blue");
    lamp first, second;
    assert_ok(varve_record_read(pool, &new_table, value, &first, &test_error));
    assert_ok(varve_record_copy(pool, &new_table, &second, &first));
    assert_true(first.tags.items[0] != second.tags.items[0]);
    varve_record_free(&new_table, &first);
    assert_string_equal(second.tags.items[0], "blue");
    assert_near(second.range, 10, 0);
    varve_record_free(&new_table, &second);
    assert_int_equal(varve_memory_used(pool), 0);
    varve_value_destroy(value);
    varve_memory_destroy(pool);
}

static void any_region_of_a_strided_view_reads_as_plain_indexing_does(void **state) {
    (void)state;
    static const varve_array array = {VARVE_ARRAY("a", VARVE_I32, VARVE_PLAIN)};
    static const ptrdiff_t layouts[][3] = {
        {168, 28, 4}, {4, 20, 120}, {336, 56, 8}, {400, 28, 4}, {28, 0, 4}};
    int32_t data[500], out[5 * 6 * 7];
    for (int32_t i = 0; i < 500; i++) {
        data[i] = i;
    }
    for (uint64_t round = 0; round < 2000; round++) {
        varve_view view = {.array = &array, .rank = 3, .shape = {5, 6, 7}, .data = data};
        memcpy(view.strides, layouts[round % VARVE_COUNT(layouts)], sizeof view.strides);
        size_t low[3], high[3], count = 0;
        for (uint64_t axis = 0; axis < 3; axis++) {
            bool whole = varve_random(round, axis) % 2;
            low[axis] = whole ? 0 : varve_random(round, 3 + axis) % view.shape[axis];
            high[axis] =
                view.shape[axis] -
                (whole ? 0 : varve_random(round, 6 + axis) % (view.shape[axis] - low[axis]));
        }
        assert_true(varve_view_read(&view, low, high, out));
        for (size_t i = 0; i < VARVE_COUNT(out); i++) {
            size_t at[3] = {i / 42, i / 7 % 6, i % 7}, offset = 0;
            bool inside = true;
            for (int axis = 0; axis < 3; axis++) {
                inside = inside && at[axis] >= low[axis] && at[axis] < high[axis];
                offset += at[axis] * (size_t)view.strides[axis];
            }
            assert_true(!inside || out[count++] == data[offset / 4]);
        }
    }
}

static void the_changed_region_is_the_box_of_the_newer_blocks(void **state) {
    (void)state;
    const uint64_t stamps[1 * 2 * 3] = {1, 1, 1, 1, 5, 7};
    varve_view view = {.rank = 3, .shape = {10, 32, 40}, .stamp = 7, .block_stamps = stamps};
    size_t low[3], high[3];
    assert_false(varve_view_changed(&view, 7, low, high));
    assert_true(varve_view_changed(&view, 4, low, high));
    assert_memory_equal(low, ((size_t[]){0, 16, 16}), sizeof low);
    assert_memory_equal(high, ((size_t[]){10, 32, 40}), sizeof high);
    view.reset = 8;
    assert_true(varve_view_changed(&view, 7, low, high) && low[1] == 0 && low[2] == 0);
}

typedef struct game_vector {
    float x, y;
} game_vector;

typedef struct game_keys {
    float friction, colour[3];
    game_vector size;
} game_keys;

static void floats_are_read_checked_and_written_as_floats(void **state) {
    (void)state;
    static const varve_field fields[] = {
        {VARVE_FIELD(game_keys, friction), .initial = 0.05, .min = 0, .max = 0.1},
        {VARVE_FIELD(game_keys, colour), .initial_vector = {1, 2, 3}},
        {VARVE_FLOATS_FIELD(game_keys, size)},
    };
    static const varve_table table = {VARVE_TABLE(game_keys, fields)};
    varve_memory *memory = varve_memory_create(NULL);
    varve_value *value = varve_value_create(NULL);
    game_keys keys;
    varve_set_number(value, "friction", 0.1);
    varve_set_numbers(value, "size", (const double[]){4, 5}, 2);
    for (int pass = 0; pass < 2; pass++) {
        assert_ok(varve_record_read(memory, &table, value, &keys, &test_error));
        assert_true(keys.friction == 0.1F && keys.colour[2] == 3 && keys.size.y == 5);
        varve_record_write(&table, &keys, value);
    }
    varve_set_number(value, "size[0]", 1e39);
    assert_refused(varve_record_read(memory, &table, value, &keys, &test_error), "out of range");
    varve_value_destroy(value);
    varve_memory_destroy(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_are_read_checked_and_written_as_floats),
        cmocka_unit_test(a_pool_frees_its_children_and_keeps_the_peak),
        cmocka_unit_test(a_list_that_shrinks_and_grows_again_is_zeroed),
        cmocka_unit_test(paths_build_a_tree_and_a_bad_one_spoils_it),
        cmocka_unit_test(a_field_added_later_changes_no_hash_while_at_its_default),
        cmocka_unit_test(a_copy_of_a_record_shares_nothing),
        cmocka_unit_test(any_region_of_a_strided_view_reads_as_plain_indexing_does),
        cmocka_unit_test(the_changed_region_is_the_box_of_the_newer_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
