/* Hoare's quicksort and quickselect, over one partition. */
#include "containers/sort.h"

#include <assert.h>

enum { FEW = 12 };

static void insertion_sort(sort_item *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        sort_item item = items[i];
        size_t at = i;
        for (; at > 0 && sort_precedes(item, items[at - 1]); at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

/* Lomuto's partition, which returns where the pivot ends up. A hash picks the pivot, so that no
 * regular layout makes every pick a bad one. Every item is swapped, which costs less than a branch
 * that cannot be predicted. The hash and the swaps are frozen, as sort_select's order reaches
 * results. */
static size_t partition(sort_item *items, size_t count) {
    size_t chosen = (size_t)(varve_mix(items[0].value, count) % count);
    sort_item pivot = items[chosen];
    items[chosen] = items[count - 1];
    size_t lower = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        sort_item item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += sort_precedes(item, pivot);
    }
    items[count - 1] = items[lower];
    items[lower] = pivot;
    return lower;
}

void sort_items(sort_item *items, size_t count) {
    while (count > FEW) {
        size_t pivot = partition(items, count);
        sort_items(items, pivot);
        items += pivot + 1;
        count -= pivot + 1;
    }
    insertion_sort(items, count);
}

void sort_select(sort_item *items, size_t count, size_t rank) {
    assert(rank <= count);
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
