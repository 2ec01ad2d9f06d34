/* Sets of hashes, which tell the pieces or rows of one state that another lacks. */
#ifndef HARNESS_SCENE_HASHES_H
#define HARNESS_SCENE_HASHES_H

#include "scene/geometry.h"

#include <stdlib.h>

/* Push them all, sort, and then search. */
typedef VARVE_LIST(uint64_t) scene_hashes;

static inline uint64_t scene_piece_hash(const scene_piece *piece) {
    return varve_hash(piece->corners, piece->count * sizeof(varve_vec3), piece->colour);
}

static inline int scene_hash_order(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static inline void scene_hashes_sort(scene_hashes *set) {
    if (set->count > 1) {
        qsort(set->items, set->count, sizeof *set->items, scene_hash_order);
    }
}

static inline bool scene_hashes_include(const scene_hashes *set, uint64_t hash) {
    return set->count > 0 &&
           bsearch(&hash, set->items, set->count, sizeof hash, scene_hash_order) != NULL;
}

#endif
