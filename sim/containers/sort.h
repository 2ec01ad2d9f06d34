/* Sorting and selection in place. They allocate nothing, and unlike qsort they leave the same
 * order on every machine. */
#ifndef CONTAINERS_SORT_H
#define CONTAINERS_SORT_H

#include <varve/base.h>

#include <string.h>

/* Ordered by key and then by value. No two items may be alike in both. */
typedef struct sort_item {
    uint64_t key;
    uint32_t value;
} sort_item;

/* A key that sorts as the number does: its bits, with the sign flipped if it is positive and all of
 * them if it is negative. The two zeros get one key. */
static inline uint64_t sort_key_of(double number) {
    uint64_t bits;
    number += 0.0;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static inline bool sort_precedes(sort_item a, sort_item b) {
    return (a.key < b.key) | ((a.key == b.key) & (a.value < b.value));
}

/* Quicksort: O(n log n) expected. */
void sort_items(sort_item *items, size_t count);

/* Quickselect: puts the `rank` lowest items first, in O(n) expected. The order that it leaves on
 * either side reaches the rocks' results, through the leaves of their trees. */
void sort_select(sort_item *items, size_t count, size_t rank);

/* Where the run of equal keys that begins at `start` ends. */
static inline size_t sort_run_end(const sort_item *items, size_t count, size_t start) {
    size_t end = start + 1;
    while (end < count && items[end].key == items[start].key) {
        end++;
    }
    return end;
}

#endif
