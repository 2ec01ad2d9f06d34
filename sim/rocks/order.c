/* Sorting and disjoint sets, with results that depend on nothing but the values. */
#include "rocks/mesh.h"

#include <string.h>

enum { FEW = 12 };

uint64_t rocks_number_key(double number) {
    uint64_t bits;
    number += 0.0; /* so that the two zeros are alike */
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static bool before(rocks_keyed a, rocks_keyed b) {
    return (a.key < b.key) | ((a.key == b.key) & (a.value < b.value));
}

static void sort_few(rocks_keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        rocks_keyed item = items[i];
        size_t at = i;
        for (; at > 0 && before(item, items[at - 1]); at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

/* Returns where the pivot ends up. Every item is swapped, which costs less than a branch that
 * cannot be predicted. */
static size_t partition(rocks_keyed *items, size_t count) {
    size_t chosen = (size_t)(varve_mix(items[0].value, count) % count);
    rocks_keyed pivot = items[chosen];
    items[chosen] = items[count - 1];
    size_t lower = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        rocks_keyed item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += before(item, pivot);
    }
    items[count - 1] = items[lower];
    items[lower] = pivot;
    return lower;
}

void rocks_sort(rocks_keyed *items, size_t count) {
    while (count > FEW) {
        size_t pivot = partition(items, count);
        rocks_sort(items, pivot);
        items += pivot + 1;
        count -= pivot + 1;
    }
    sort_few(items, count);
}

void rocks_select(rocks_keyed *items, size_t count, size_t rank) {
    while (rank > 0 && rank < count) {
        size_t pivot = partition(items, count);
        if (rank <= pivot) {
            count = pivot;
        } else {
            items += pivot + 1;
            count -= pivot + 1;
            rank -= pivot + 1;
        }
    }
}

bool rocks_sort_points(varve_memory *memory, const rocks_points *points, rocks_keys *order) {
    ROCKS_NEED(ROCKS_SIZE(memory, order, points->count));
    for (uint32_t i = 0; i < points->count; i++) {
        order->items[i] =
            (rocks_keyed){rocks_number_key(rocks_lead(points->items[i], points->items[0])), i};
    }
    rocks_sort(order->items, order->count);
    return true;
}

size_t rocks_run_end(const rocks_keys *keys, size_t start) {
    size_t end = start + 1;
    while (end < keys->count && keys->items[end].key == keys->items[start].key) {
        end++;
    }
    return end;
}

bool rocks_sets_reset(varve_memory *memory, rocks_indices *sets, size_t count) {
    ROCKS_NEED(ROCKS_SIZE(memory, sets, count));
    for (uint32_t i = 0; i < count; i++) {
        sets->items[i] = i;
    }
    return true;
}

uint32_t rocks_set_of(rocks_indices *sets, uint32_t member) {
    uint32_t *parent = sets->items;
    while (parent[member] != member) {
        parent[member] = parent[parent[member]];
        member = parent[member];
    }
    return member;
}

void rocks_sets_join(rocks_indices *sets, uint32_t a, uint32_t b) {
    a = rocks_set_of(sets, a);
    b = rocks_set_of(sets, b);
    sets->items[a < b ? b : a] = a < b ? a : b;
}
