/* Integer boxes, against counting their cells one by one. */
#include "geometry/ibox.h"
#include "support.h"

enum { REACH = 6 }; /* no cell of a random box, or of the layers against it, is farther out */

static int32_t draw(uint64_t *stream) {
    *stream = varve_mix(*stream, 1);
    return (int32_t)(*stream % 5);
}

/* Some are empty, and some of those are inside out. */
static ibox random_box(uint64_t *stream) {
    int32_t numbers[6];
    for (size_t i = 0; i < 6; i++) {
        numbers[i] = draw(stream) - (i < 3 ? 4 : 1);
    }
    return (ibox){{numbers[0], numbers[1], numbers[2]}, {numbers[3], numbers[4], numbers[5]}};
}

static bool has_centre(ibox box, varve_ivec3 at) {
    return box.low.x < at.x + 0.5 && at.x + 0.5 < box.high.x && box.low.y < at.y + 0.5 &&
           at.y + 0.5 < box.high.y && box.low.z < at.z + 0.5 && at.z + 0.5 < box.high.z;
}

static uint64_t count_shared(ibox a, ibox b) {
    enum { SIDE = 2 * REACH + 1 };
    uint64_t count = 0;
    for (int32_t i = 0; i < SIDE * SIDE * SIDE; i++) {
        varve_ivec3 at = {i % SIDE - REACH, i / SIDE % SIDE - REACH, i / SIDE / SIDE - REACH};
        assert_int_equal(ibox_contains(a, at), has_centre(a, at));
        count += has_centre(a, at) && has_centre(b, at);
    }
    return count;
}

static void set_operations_agree_with_counting(void **state) {
    (void)state;
    uint64_t stream = 0;
    for (int round = 0; round < test_rounds(400); round++) {
        ibox a = random_box(&stream), b = random_box(&stream);
        uint64_t own = count_shared(a, a), shared = count_shared(a, b);
        assert_int_equal(ibox_volume(a), own);
        assert_int_equal(ibox_empty(a), own == 0);
        assert_int_equal(ibox_volume(ibox_intersection(a, b)), shared);
        assert_int_equal(ibox_overlaps(a, b), shared > 0);
        if (own > 0 && !ibox_empty(b)) {
            assert_int_equal(ibox_covers(b, a), shared == own);
            assert_int_equal(count_shared(ibox_union(a, b), a), own);
            assert_int_equal(ibox_volume(ibox_union(a, b)) == ibox_volume(b), shared == own);
        }
    }
}

static void each_cell_is_visited_once_in_the_order_of_its_index(void **state) {
    (void)state;
    uint64_t stream = 1;
    for (int round = 0; round < test_rounds(200); round++) {
        ibox box = random_box(&stream);
        size_t visited = 0;
        IBOX_EACH(at, box) {
            assert_true(has_centre(box, at));
            assert_int_equal(ibox_index(box, at), visited++);
        }
        assert_int_equal(visited, count_shared(box, box));
    }
    assert_int_equal(ibox_index(ibox_cube(ivec3(0, 0, 0), 10), ivec3(1, 2, 3)), 231);
}

static void halves_tile_a_box_and_layers_lie_against_it(void **state) {
    (void)state;
    ibox box = {{-1, 0, 2}, {1, 5, 5}}, halves[2];
    ibox_halve(box, halves);
    assert_memory_equal(halves, ((ibox[]){{{-1, 0, 2}, {1, 2, 5}}, {{-1, 2, 2}, {1, 5, 5}}}),
                        sizeof halves);
    const uint64_t areas[] = {15, 6, 10};
    for (int face = 0; face < 6; face++) {
        ibox layer = ibox_beyond(box, face);
        assert_int_equal(count_shared(layer, box), 0);
        assert_int_equal(count_shared(layer, ibox_grow(box, 1)), areas[face / 2]);
        assert_int_equal(*ibox_face(&layer, face ^ 1), *ibox_face(&box, face));
    }
}

static void inclusive_corners_convert_both_ways(void **state) {
    (void)state;
    ibox box = ibox_between(ivec3(3, -2, 0), ivec3(1, 2, 0));
    assert_true(ivec3_equal(box.low, ivec3(1, -2, 0)));
    assert_true(ivec3_equal(ibox_last(box), ivec3(3, 2, 0)));
    assert_near(ibox_bounds(box).high.x, 4, 0);
    assert_near(ibox_centres(box).high.x, 3.5, 0);
    assert_int_equal(ibox_volume(ibox_around(ivec3(9, 9, 9), 2)), 125);
    assert_true(ibox_empty(ibox_around(ivec3(9, 9, 9), -1)));
    assert_int_equal(ibox_volume(ibox_cube(ivec3(0, 0, 0), 1 << 17)), UINT64_C(1) << 51);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(set_operations_agree_with_counting),
        cmocka_unit_test(each_cell_is_visited_once_in_the_order_of_its_index),
        cmocka_unit_test(halves_tile_a_box_and_layers_lie_against_it),
        cmocka_unit_test(inclusive_corners_convert_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
