/* Binary search in a sorted array of anything. */
#ifndef CONTAINERS_SEARCH_H
#define CONTAINERS_SEARCH_H

#include "platform/compiler.h"

#include <stddef.h>
#include <stdint.h>

typedef uint64_t search_key_of(const void *item);

/* The index of the first item whose key is at least `key`, or `count`. It is always inlined, so
 * that `key_of` is too. */
static ALWAYS_INLINE size_t search_lower_bound(const void *items, size_t count, size_t size,
                                               search_key_of *key_of, uint64_t key) {
    size_t low = 0;
    for (; count > 0; count /= 2) {
        if (key_of((const char *)items + (low + count / 2) * size) < key) {
            low += count - count / 2;
        }
    }
    return low;
}

/* The same in a VARVE_LIST. */
#define SEARCH_LIST(list, key_of, key)                                                             \
    search_lower_bound((list)->items, (list)->count, sizeof *(list)->items, key_of, key)

#endif
