/* Where a box would come among the leaves of an editable tree that was built afresh, while boxes
 * come and go. All zeros is a start.
 *
 * A build halves each set of boxes at its median. This keeps only the sets that lead to the boxes
 * which were asked about lately, each sorted along all three axes (as in Wald and Havran's k-d
 * build). An edit moves a set's median by a place at most, so it reaches O(log n) sets on the way
 * to one box. A set is made again only if the axis of the one above it has changed. */
#ifndef GEOMETRY_BVH_RANKS_H
#define GEOMETRY_BVH_RANKS_H

#include <varve/subsystem.h>

typedef struct bvh_ranks {
    struct bvh_set *all;
    uint64_t work; /* items that were put in a set or taken out; the owner may reset it */
} bvh_ranks;

/* Among the items below `count`. False if memory has run out. */
bool bvh_rank(bvh_ranks *ranks, varve_memory *memory, const varve_bounds *boxes, size_t count,
              uint32_t item, uint32_t *rank);

/* The item's box must be in `boxes` for both. They allocate nothing. */
void bvh_ranks_insert(bvh_ranks *ranks, const varve_bounds *boxes, uint32_t item);
void bvh_ranks_remove(bvh_ranks *ranks, const varve_bounds *boxes, uint32_t item);

void bvh_ranks_free(bvh_ranks *ranks);

#endif
