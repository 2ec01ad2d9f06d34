/* A binary heap in an array, with the item that goes first at index 0. */
#ifndef HARNESS_HEAP_H
#define HARNESS_HEAP_H

#include <stdbool.h>
#include <string.h>

typedef bool heap_goes_before(const void *a, const void *b);

/* Adds an item to `count` others, after which there must be room. */
static inline void heap_push(void *items, size_t count, size_t size, const void *item,
                             heap_goes_before *goes_before) {
    char *heap = items;
    size_t at = count;
    for (; at > 0 && goes_before(item, heap + (at - 1) / 2 * size); at = (at - 1) / 2) {
        memcpy(heap + at * size, heap + (at - 1) / 2 * size, size);
    }
    memcpy(heap + at * size, item, size);
}

/* Removes the first item, which leaves `count`. */
static inline void heap_pop(void *items, size_t count, size_t size, heap_goes_before *goes_before) {
    char *heap = items;
    const char *last = heap + count * size;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && goes_before(heap + (child + 1) * size, heap + child * size);
        if (!goes_before(heap + child * size, last)) {
            break;
        }
        memcpy(heap + at * size, heap + child * size, size);
    }
    memmove(heap + at * size, last, size);
}

#endif
