/* The hierarchy against a look at every box, and rays against points along them. */
#include "geometry/bvh.h"
#include "geometry/bvh_ranks.h"
#include "geometry/ray_box.h"

#include "support.h"

#include <stdlib.h>

enum { MOST = 4096 };

static varve_bounds boxes[MOST];
static bool present[MOST];

static varve_vec3 random_point(uint64_t seed, double low, double high) {
    return varve_v3(varve_random_between(seed, 0, low, high),
                    varve_random_between(seed, 1, low, high),
                    varve_random_between(seed, 2, low, high));
}

static varve_bounds random_box(uint64_t seed, double size) {
    varve_vec3 low = random_point(seed, -50, 50);
    return (varve_bounds){low, varve_add(low, random_point(varve_mix(seed, 9), 0, size))};
}

/* Checks all that a node of an editable tree says of those below it, and returns its height. */
static int audit(const bvh *tree, uint32_t at, uint32_t parent, uint32_t after) {
    const bvh_node *node = &tree->nodes.items[at];
    assert_int_equal(node->after, after);
    assert_int_equal(tree->links.items[at].parent, parent);
    int height = 0;
    if (bvh_is_leaf(node)) {
        assert_true(present[node->first]);
        assert_ptr_equal(bvh_box(tree, node->first), &node->box);
        assert_memory_equal(&node->box, &boxes[node->first], sizeof node->box);
        assert_int_equal(node->count, 1);
    } else {
        uint32_t second = bvh_second_child(tree, node);
        const bvh_node *a = &tree->nodes.items[node->child], *b = &tree->nodes.items[second];
        int heights[2] = {audit(tree, node->child, at, second), audit(tree, second, at, after)};
        assert_true(abs(heights[0] - heights[1]) <= 1);
        assert_true(bounds_contain(node->box, varve_bounds_union(a->box, b->box)));
        assert_int_equal(node->count, a->count + b->count);
        height = 1 + heights[heights[1] > heights[0]];
    }
    assert_int_equal(tree->links.items[at].height, height);
    return height;
}

static void check_searches(const bvh *tree, uint64_t seed, size_t count, bool editable) {
    varve_bounds box = random_box(seed, 60);
    varve_ray ray = {.from = box.low, .along = random_point(varve_mix(seed, 1), -90, 90)};
    uint8_t by_box[MOST] = {0}, by_ray[MOST] = {0}, by_cursor[MOST] = {0};
    bvh_search search = bvh_search_box(tree, 0, box);
    for (uint32_t item; bvh_search_next(&search, &item);) {
        by_box[item]++;
    }
    search = bvh_search_ray(tree, 0, &ray, 3);
    for (uint32_t item; bvh_search_next(&search, &item);) {
        by_ray[item]++;
    }
    for (uint32_t at = 0, item; editable && (item = bvh_next(tree, &box, &at)) != BVH_NONE;) {
        by_cursor[item]++;
    }
    for (size_t i = 0; i < count; i++) {
        bool touched = present[i] && varve_bounds_touch(boxes[i], box);
        bool met = present[i] &&
                   ray_box_enter(ray.from, ray.along, varve_bounds_grow(boxes[i], 3), 1) >= 0;
        assert_in_range(by_box[i], touched, editable ? touched : 1);
        assert_in_range(by_ray[i], met, editable ? met : 1);
        assert_int_equal(by_cursor[i], editable && touched);
    }
}

static void a_built_tree_finds_what_is_there(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(120); seed++) {
        size_t count = seed < 40 ? seed : varve_random(seed, 0) % 700;
        bool of_points = seed % 5 == 0;
        varve_vec3 points[700];
        for (size_t i = 0; i < count; i++) {
            boxes[i] = random_box(varve_mix(seed, seed % 7 ? i : i % 3), of_points ? 0 : 20);
            points[i] = boxes[i].low;
            present[i] = true;
        }
        bvh tree = {0};
        bvh_rule rule = {(uint32_t[]){1, 3, 8}[seed % 3], seed % 2};
        bvh_source source = {of_points ? NULL : boxes, of_points ? points : NULL, count};
        assert_true(bvh_build(&tree, memory, rule, source));
        if (rule.leaf_size == 1 && count > 0) {
            audit(&tree, 0, BVH_NONE, BVH_NONE);
        }
        check_searches(&tree, seed, count, rule.leaf_size == 1);
        bvh_free(&tree);
    }
    assert_int_equal(varve_memory_used(memory), 0);
    varve_memory_destroy(memory);
}

static void edit(bvh *tree, varve_memory *memory, uint64_t seed, uint32_t count) {
    uint32_t item = (uint32_t)(varve_random(seed, 10) % count);
    uint32_t other = (uint32_t)(varve_random(seed, 11) % count);
    uint64_t choice = varve_random(seed, 12) % 4;
    if (!present[item]) {
        assert_true(bvh_reserve(tree, memory, BVH_EDITABLE, item + 1));
        bvh_insert(tree, item, boxes[item] = random_box(seed, 20));
        present[item] = true;
    } else if (choice == 0) {
        bvh_move(tree, item, boxes[item] = random_box(seed, 20));
    } else if (choice == 1 && other % 4 == 0) {
        boxes[item] = random_box(seed, 20);
        boxes[other] = random_box(~seed, 20);
        bvh_refit_all(tree, boxes);
    } else if (choice == 1) {
        bvh_refit(tree, item, boxes[item] = random_box(seed, 20));
    } else if (choice == 2 && !present[other]) {
        assert_true(bvh_reserve(tree, memory, BVH_EDITABLE, other + 1));
        bvh_renumber(tree, item, other);
        boxes[other] = boxes[item];
        present[other] = true;
        present[item] = false;
    } else {
        bvh_remove(tree, item);
        present[item] = false;
    }
}

static void an_edited_tree_stays_right_and_balanced(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(12); seed++) {
        uint32_t count = (uint32_t[]){2, 9, 200}[seed % 3], built = seed % 2 ? count / 2 : 0;
        for (uint32_t i = 0; i < count; i++) {
            boxes[i] = random_box(varve_mix(~seed, i), 20);
            present[i] = i < built;
        }
        bvh tree = {0};
        assert_true(bvh_build(&tree, memory, BVH_EDITABLE, (bvh_source){boxes, NULL, built}));
        for (uint64_t step = 0; step < 1000; step++) {
            edit(&tree, memory, varve_mix(seed, step), count);
            if (tree.nodes.count > 0) {
                audit(&tree, 0, BVH_NONE, BVH_NONE);
            }
            assert_true(tree.nodes.count < 2 * (size_t)count);
            check_searches(&tree, varve_mix(~seed, step), count, true);
        }
    }
    varve_memory_destroy(memory);
}

/* The nodes that searches for each item's own box look at. */
static size_t search_cost(const bvh *tree) {
    size_t visits = 0;
    for (size_t i = 0; i < MOST; i++) {
        for (uint32_t at = 0; at < tree->nodes.count; visits++) {
            const bvh_node *node = &tree->nodes.items[at];
            bool wanted = varve_bounds_touch(node->box, boxes[i]);
            at = wanted && !bvh_is_leaf(node) ? node->child : node->after;
        }
    }
    return visits;
}

/* Along a line, row by row of a grid, at random, and all in one place. */
static void insertion_in_any_order_gives_a_tree_nearly_as_good_as_a_built_one(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    for (int layout = 0; layout < 4; layout++) {
        bvh grown = {0}, built = {0};
        for (uint32_t i = 0; i < MOST; i++) {
            varve_vec3 places[] = {
                {i, 0, 0}, {i % 64, 0, i >> 6}, random_point(i, 0, 30), {0, 0, 0}};
            boxes[i] = varve_bounds_grow((varve_bounds){places[layout], places[layout]}, 0.4);
            present[i] = true;
            assert_true(bvh_reserve(&grown, memory, BVH_EDITABLE, i + 1));
            bvh_insert(&grown, i, boxes[i]);
        }
        assert_true(audit(&grown, 0, BVH_NONE, BVH_NONE) <= 1.45 * 12);
        if (layout < 3) {
            assert_true(bvh_build(&built, memory, BVH_EDITABLE, (bvh_source){boxes, NULL, MOST}));
            assert_true(search_cost(&grown) < 2 * search_cost(&built));
        }
    }
    varve_memory_destroy(memory);
}

/* With whole numbers up to 4, every crossing is at a multiple of 1/12, so points tell them all. */
static void a_ray_is_in_a_box_where_its_points_are(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(20000); seed++) {
        varve_vec3 v[4];
        for (uint64_t i = 0; i < 4; i++) {
            varve_vec3 p = random_point(varve_mix(seed, i), -4.5, 4.5);
            v[i] = varve_v3(rint(p.x), rint(p.y), rint(p.z));
        }
        varve_bounds box = varve_bounds_between(v[2], v[3]);
        varve_bounds large = {varve_scale(box.low, 12), varve_scale(box.high, 12)};
        double first = -1;
        for (int step = 24; step >= 0; step--) {
            varve_vec3 point = varve_advance(varve_scale(v[0], 12), v[1], step);
            first = varve_bounds_touch(large, (varve_bounds){point, point}) ? step / 12.0 : first;
        }
        assert_near(ray_box_enter(v[0], v[1], box, 2), first, 0);
        varve_bounds padded = varve_bounds_grow(box, 1e-7);
        assert_int_equal(ray_box_crosses(&padded, v[0], ray_box_inverse(v[1]), 2), first >= 0);
        if (first > 0) {
            int axis = ray_box_clip(v[0], v[1], box).axis;
            varve_vec3 face = varve_component(v[1], axis) > 0 ? box.low : box.high;
            assert_near(varve_component(varve_advance(v[0], v[1], first), axis),
                        varve_component(face, axis), 1e-12);
        }
    }
}

/* On a coarse lattice, centres and spreads often tie. */
static varve_bounds tied_box(uint64_t seed) {
    varve_vec3 at = random_point(seed, -4, 4);
    at = varve_v3(rint(at.x), rint(at.y / 2), rint(at.z));
    return varve_bounds_grow((varve_bounds){at, at}, 0.5);
}

static void ranks_follow_edits_as_a_fresh_build_would(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(4); seed++) {
        varve_memory *memory = varve_memory_create(NULL);
        bvh_ranks ranks = {0};
        bvh tree = {0};
        uint32_t count = 0;
        for (uint64_t step = 0; step < 900; step++) {
            uint64_t draw = varve_mix(seed, step);
            if (count < 2 || draw % 10 < (step < 600 ? 8 : 1)) {
                boxes[count] = seed % 2 ? tied_box(draw) : random_box(draw, 9);
                bvh_ranks_insert(&ranks, boxes, count++);
            } else {
                uint32_t item = (uint32_t)(draw >> 8) % count--;
                bvh_ranks_remove(&ranks, boxes, item);
                if (item != count) {
                    bvh_ranks_remove(&ranks, boxes, count);
                    boxes[item] = boxes[count];
                    bvh_ranks_insert(&ranks, boxes, item);
                }
            }
            assert_true(bvh_build(&tree, memory, BVH_EDITABLE, (bvh_source){boxes, NULL, count}));
            /* Nearly always only a few are asked about, so that most sets are missing. */
            for (uint32_t item = 0; item < count; item += step % 50 == 0 ? 1 : 97) {
                uint32_t rank, expected = 0;
                for (uint32_t at = 0; at < tree.leaves.items[item]; at++) {
                    expected += bvh_is_leaf(&tree.nodes.items[at]);
                }
                assert_true(bvh_rank(&ranks, memory, boxes, count, item, &rank));
                assert_int_equal(rank, expected);
            }
        }
        varve_memory_destroy(memory);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_built_tree_finds_what_is_there),
        cmocka_unit_test(an_edited_tree_stays_right_and_balanced),
        cmocka_unit_test(insertion_in_any_order_gives_a_tree_nearly_as_good_as_a_built_one),
        cmocka_unit_test(ranks_follow_edits_as_a_fresh_build_would),
        cmocka_unit_test(a_ray_is_in_a_box_where_its_points_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
