/* Reading which voxels are filled. */
#ifndef SEDIMENT_DERIVED_OCCUPANCY_H
#define SEDIMENT_DERIVED_OCCUPANCY_H

#include "sediment/chunk.h"

#include <string.h>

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

/* The same of any bitset, for many rows at one x, which is a multiple of 8: one load and two
 * shifts. */
typedef struct sediment_windows {
    const char *first; /* in the row at y and z of 0 */
    int left, right;
} sediment_windows;

static inline sediment_windows sediment_windows_in(const sediment_chunk *chunk,
                                                   const uint64_t *bits, int32_t x) {
    int32_t last = ((int32_t)chunk->row_words - 1) * 64, from = x < 0 ? 0 : x < last ? x : last;
    return (sediment_windows){(const char *)bits + from / 8, from > x ? from - x : 0,
                              x > from ? x - from : 0};
}

/* Reads `count` rows along y, and returns the bits in which they are not all alike. */
static inline uint64_t sediment_windows_read(const sediment_chunk *chunk, sediment_windows windows,
                                             int32_t y, int32_t z, int32_t count, uint64_t *out) {
    int32_t from = y < 0 ? -y : 0, to = chunk->count.y - y < count ? chunk->count.y - y : count;
    uint64_t any = 0, all = UINT64_MAX;
    if (from > 0 || to < count || !sediment_inside(chunk, 0, 0, z)) {
        memset(out, 0, (size_t)count * sizeof *out);
        all = 0;
    }
    if (!sediment_inside(chunk, 0, 0, z)) {
        return 0;
    }
    size_t stride = chunk->row_words * sizeof *out;
    const char *row = windows.first + sediment_row(chunk, y + from, z) * sizeof *out;
    for (size_t at = 0; from < to; from++, at += stride) {
        uint64_t word;
        memcpy(&word, row + at, sizeof word);
        out[from] = word = word << windows.left >> windows.right;
        any |= word;
        all &= word;
    }
    return any & ~all;
}

/* How much of its voxel's height a web's column takes up. */
static inline double sediment_column_height(const sediment_chunk *web, int32_t x, int32_t z) {
    return web->fill[sediment_index(web, x, 0, z)] / (double)SEDIMENT_FULL;
}

#endif
