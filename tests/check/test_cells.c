/* Finding the first cell in which two sets of arrays differ. */
#include "check/cells.h"
#include "support.h"

#include <stdlib.h>

static const varve_array counts = {VARVE_ARRAY("counts", VARVE_U64, VARVE_PLAIN)};
static const varve_array reals = {VARVE_ARRAY("reals", VARVE_F64, VARVE_PLAIN)};
static const varve_array fill = {VARVE_ARRAY("fill", VARVE_U8, VARVE_VOXELS)};

static varve_view table_of(const varve_array *array, const void *data, size_t rows, size_t width) {
    return (varve_view){.size = sizeof(varve_view),
                        .array = array,
                        .rank = 2,
                        .shape = {rows, width},
                        .strides = {(ptrdiff_t)width * 8, 8},
                        .data = data,
                        .subsystem = "sand",
                        .owner = "heap"};
}

static cell_difference compare(varve_view a, varve_view b, const char *place) {
    cell_difference found;
    char name[CELL_NAME_SIZE];
    assert_ok(
        cells_compare(&(view_list){&a, 1, 1}, &(view_list){&b, 1, 1}, false, &found, &test_error));
    assert_string_equal(found.found ? cells_name(&found, name) : "none", place);
    return found;
}

static void integers_too_big_for_a_double_are_told_apart(void **state) {
    (void)state;
    const uint64_t a[] = {1, 2, 3, UINT64_MAX}, b[] = {1, 2, 3, UINT64_MAX - 1};
    cell_difference found =
        compare(table_of(&counts, a, 2, 2), table_of(&counts, b, 2, 2), "heap.counts[1][1]");
    assert_string_equal(found.b.text, "18446744073709551614");
}

static void bits_are_compared_and_not_values(void **state) {
    (void)state;
    const double a[] = {NAN, 0.0}, b[] = {NAN, -0.0};
    compare(table_of(&reals, a, 1, 2), table_of(&reals, b, 1, 2), "heap.reals[0][1]");
}

static void a_longer_array_differs_at_its_first_extra_row(void **state) {
    (void)state;
    const double row[] = {1, 2, 3, 4, 5, 6};
    cell_difference found =
        compare(table_of(&reals, row, 2, 2), table_of(&reals, row, 3, 2), "heap.reals[2][0]");
    assert_false(found.a.present);
    assert_string_equal(found.b.text, "5");
    assert_int_equal(found.count, 2);
}

static void equal_cells_in_another_place_differ(void **state) {
    (void)state;
    varve_view a = table_of(&reals, (double[]){1}, 1, 1), b = a;
    compare(a, b, "none");
    b.origin.y = 2;
    compare(a, b, "heap.reals origin[1]");
}

static void a_grid_of_several_slabs_is_searched_to_its_end(void **state) {
    (void)state;
    const size_t side = 300;
    uint8_t *zeros = calloc(side * side, side), *marked = calloc(side * side, side);
    assert_true(zeros && marked);
    marked[(290 * side + 7) * side + 5] = marked[side * side * side - 1] = 9;
    varve_view a = table_of(&fill, zeros, side, side);
    a.rank = 3;
    a.shape[2] = side;
    a.strides[0] = (ptrdiff_t)(side * side);
    a.strides[1] = (ptrdiff_t)side;
    a.strides[2] = 1;
    varve_view b = a;
    b.data = marked;
    assert_int_equal(compare(a, b, "heap.fill[290][7][5]").count, 2);
    free(zeros);
    free(marked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_too_big_for_a_double_are_told_apart),
        cmocka_unit_test(bits_are_compared_and_not_values),
        cmocka_unit_test(a_longer_array_differs_at_its_first_extra_row),
        cmocka_unit_test(equal_cells_in_another_place_differ),
        cmocka_unit_test(a_grid_of_several_slabs_is_searched_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
