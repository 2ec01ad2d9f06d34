/* A block's voxels as bits, which is how melting and regrowth work on many at once. */
#ifndef SEDIMENT_ROWS_H
#define SEDIMENT_ROWS_H

#include "platform/bits.h"
#include "sediment/derived/occupancy.h"

_Static_assert(VARVE_BLOCK == 16, "a block's row is a uint16_t");

enum { SEDIMENT_ROWS = 256, SEDIMENT_BLOCK_VOXELS = 4096 };

/* A voxel's place in its block is x + 16 * y + 256 * z, and that is the number of its bit. */
typedef union sediment_rows {
    uint16_t rows[SEDIMENT_ROWS];
    uint64_t words[SEDIMENT_BLOCK_VOXELS / 64];
} sediment_rows;

/* A bitset within a block, and the same seen through each face: side 2 * axis is the low one. */
typedef struct sediment_surroundings {
    sediment_rows own;
    sediment_rows beside[6];
} sediment_surroundings;

void sediment_read_rows(const sediment_chunk *chunk, const uint64_t *bits, uint32_t block,
                        sediment_rows *rows);
void sediment_read_surroundings(const sediment_chunk *chunk, const uint64_t *bits, uint32_t block,
                                sediment_surroundings *out);

static inline uint32_t sediment_place_of(varve_ivec3 at) {
    return (uint32_t)((at.x & 15) | (at.y & 15) << 4 | (at.z & 15) << 8);
}

static inline varve_ivec3 sediment_at_place(varve_ivec3 corner, uint32_t place) {
    return (varve_ivec3){corner.x + (int32_t)(place & 15), corner.y + (int32_t)(place >> 4 & 15),
                         corner.z + (int32_t)(place >> 8 & 15)};
}

static inline bool sediment_rows_have(const sediment_rows *rows, uint32_t place) {
    return (rows->words[place >> 6] >> (place & 63) & 1) != 0;
}

static inline void sediment_rows_add(sediment_rows *rows, uint32_t place) {
    rows->words[place >> 6] |= UINT64_C(1) << (place & 63);
}

static inline void sediment_rows_remove(sediment_rows *rows, uint32_t place) {
    rows->words[place >> 6] &= ~(UINT64_C(1) << (place & 63));
}

/* Goes through the places that are set, in order. Clearing one that it has given is allowed. */
typedef struct sediment_places {
    const sediment_rows *rows;
    uint32_t next_word;
    uint64_t left;
    uint32_t place;
} sediment_places;

static inline bool sediment_next_place(sediment_places *places) {
    while (places->left == 0) {
        if (places->next_word == VARVE_COUNT(places->rows->words)) {
            return false;
        }
        places->left = places->rows->words[places->next_word++];
    }
    places->place = (places->next_word - 1) * 64 + (uint32_t)bits_lowest64(places->left);
    places->left &= places->left - 1;
    return true;
}

/* Touches one byte, so threads may flip the bits of different blocks at once. */
static inline void sediment_flip_bit(void *bits, size_t bit) {
    ((uint8_t *)bits)[bit >> 3] ^= (uint8_t)(1U << (bit & 7));
}

/* The same for places in a block, given its corner's bit and the steps along x, y and z. */
void sediment_flip_places(void *bits, size_t corner, const size_t strides[3],
                          const uint32_t *places, size_t count);

static inline size_t sediment_bit_of(const sediment_chunk *chunk, varve_ivec3 at) {
    return sediment_row(chunk, at.y, at.z) * 64 + (size_t)at.x;
}

static inline bool sediment_bit(const sediment_chunk *chunk, const uint64_t *bits, varve_ivec3 at) {
    size_t bit = sediment_bit_of(chunk, at);
    return (bits[bit >> 6] >> (bit & 63) & 1) != 0;
}

/* The voxel across a face. */
static inline varve_ivec3 sediment_across(varve_ivec3 at, int side) {
    int32_t step = side & 1 ? 1 : -1;
    return (varve_ivec3){at.x + (side >> 1 == 0 ? step : 0), at.y + (side >> 1 == 1 ? step : 0),
                         at.z + (side >> 1 == 2 ? step : 0)};
}

#endif
