/* Arithmetic on boxes of voxels, and on the bits that say which voxels are filled. */
#ifndef SEDIMENT_DERIVED_BOXES_H
#define SEDIMENT_DERIVED_BOXES_H

#include "sediment/chunk.h"

static inline varve_ivec3 sediment_lowest(varve_ivec3 a, varve_ivec3 b) {
    return (varve_ivec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline varve_ivec3 sediment_highest(varve_ivec3 a, varve_ivec3 b) {
    return (varve_ivec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline sediment_box sediment_cube(varve_ivec3 low, int32_t side) {
    return (sediment_box){low, {low.x + side, low.y + side, low.z + side}};
}

static inline sediment_box sediment_box_cut(sediment_box a, sediment_box b) {
    return (sediment_box){sediment_highest(a.low, b.low), sediment_lowest(a.high, b.high)};
}

static inline sediment_box sediment_box_join(sediment_box a, sediment_box b) {
    return (sediment_box){sediment_lowest(a.low, b.low), sediment_highest(a.high, b.high)};
}

static inline bool sediment_boxes_meet(sediment_box a, sediment_box b) {
    return !sediment_box_empty(sediment_box_cut(a, b));
}

static inline uint32_t sediment_box_voxels(sediment_box box) {
    return sediment_box_empty(box)
               ? 0
               : (uint32_t)((box.high.x - box.low.x) * (box.high.y - box.low.y) *
                            (box.high.z - box.low.z));
}

/* Faces are numbered 2 * axis for the low one, and the next for the high one. */
static inline int32_t *sediment_box_face(sediment_box *box, int face) {
    varve_ivec3 *corner = face % 2 ? &box->high : &box->low;
    return face < 2 ? &corner->x : face < 4 ? &corner->y : &corner->z;
}

/* The layer of voxels that lies against a face, outside the box. */
static inline sediment_box sediment_box_beyond(sediment_box box, int face) {
    *sediment_box_face(&box, face ^ 1) = *sediment_box_face(&box, face);
    *sediment_box_face(&box, face) += face % 2 ? 1 : -1;
    return box;
}

/* Which of 64 voxels of a row are filled, from an x above -64 and short of the row's end. */
static inline uint64_t sediment_window(const sediment_chunk *chunk, int32_t x, int32_t y,
                                       int32_t z) {
    if (!sediment_inside(chunk, 0, y, z)) {
        return 0;
    }
    const uint64_t *row = chunk->occupied + sediment_row(chunk, y, z);
    if (x < 0) {
        return row[0] << -x;
    }
    size_t word = (size_t)x / 64;
    uint64_t next = word + 1 < chunk->row_words ? row[word + 1] : 0;
    return row[word] >> (x % 64) | next << 1 << (63 - x % 64);
}

/* How much of its voxel's height a web's column takes up. */
static inline double sediment_column_height(const sediment_chunk *web, int32_t x, int32_t z) {
    return web->fill[sediment_index(web, x, 0, z)] / (double)SEDIMENT_FULL;
}

#endif
