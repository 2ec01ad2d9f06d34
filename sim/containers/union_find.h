/* Disjoint sets over an array of parents, with path halving. A set's root is its lowest member,
 * whatever the order of the joins, so a parent is never higher than its child. A member that is its
 * own parent is a root. */
#ifndef CONTAINERS_UNION_FIND_H
#define CONTAINERS_UNION_FIND_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* Makes each member a set of its own. */
static inline void union_find_reset(uint32_t *parents, size_t count) {
    for (size_t i = 0; i < count; i++) {
        parents[i] = (uint32_t)i;
    }
}

static inline uint32_t union_find_root(uint32_t *parents, uint32_t member) {
    while (parents[member] != member) {
        assert(parents[member] < member);
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

static inline void union_find_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = union_find_root(parents, a);
    b = union_find_root(parents, b);
    parents[a < b ? b : a] = a < b ? a : b;
}

#endif
