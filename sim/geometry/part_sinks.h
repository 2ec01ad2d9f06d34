/* Sinks that end a gathering at the first part which answers a question. */
#ifndef GEOMETRY_PART_SINKS_H
#define GEOMETRY_PART_SINKS_H

#include <varve/solids.h>

/* `box` is a varve_bounds. */
static inline bool stop_if_touching(void *box, const varve_part *part) {
    return !varve_bounds_touch(*(const varve_bounds *)box, varve_convex_bounds(&part->shape));
}

typedef struct overlap {
    const varve_convex *shape;
    double depth;
} overlap;

/* `user` is an overlap. */
static inline bool stop_if_deep(void *user, const varve_part *part) {
    const overlap *query = user;
    return !(varve_convex_gap(query->shape, &part->shape).distance < -query->depth);
}

#endif
