/* Reading which voxels are filled. */
#ifndef SEDIMENT_DERIVED_OCCUPANCY_H
#define SEDIMENT_DERIVED_OCCUPANCY_H

#include "sediment/chunk.h"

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
