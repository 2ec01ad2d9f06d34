/* Comparing 32 values at once, into one bit each. Every x86-64 has SSE2, so this is no kernel. */
#ifndef TERRAIN_LANES_H
#define TERRAIN_LANES_H

#include "terrain/grid.h"

#ifdef __SSE2__
#include <emmintrin.h>

static inline __m128i terrain_lanes_at(const void *values, size_t index) {
    return _mm_loadu_si128((const __m128i *)values + index);
}
#endif

/* Bit y is set where two columns differ. */
static inline uint32_t terrain_column_differences(const uint16_t *a, const uint16_t *b) {
    uint32_t alike = 0;
#ifdef __SSE2__
    for (size_t i = 0; i < 4; i += 2) {
        __m128i low = _mm_cmpeq_epi16(terrain_lanes_at(a, i), terrain_lanes_at(b, i));
        __m128i high = _mm_cmpeq_epi16(terrain_lanes_at(a, i + 1), terrain_lanes_at(b, i + 1));
        alike |= (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << 8 * i;
    }
#else
    for (size_t y = 0; y < TERRAIN_SIDE; y += 16) {
        uint16_t half = 0;
        for (size_t i = 0; i < 16; i++) {
            static const uint16_t bits[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                            256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
            half |= a[y + i] == b[y + i] ? bits[i] : 0;
        }
        alike |= (uint32_t)half << y;
    }
#endif
    return ~alike;
}

/* Bit y is set where a column is not air. */
static inline uint32_t terrain_column_solid(const uint16_t *column) {
    static const uint16_t air[TERRAIN_SIDE];
    return terrain_column_differences(column, air);
}

/* Bit i is set where word i of 32 is not zero. */
static inline uint32_t terrain_nonzero(const uint32_t *words) {
    uint16_t folded[TERRAIN_SIDE];
#ifdef __SSE2__
    for (size_t i = 0; i < 4; i++) {
        _mm_storeu_si128(
            (__m128i *)(void *)folded + i,
            _mm_packs_epi32(terrain_lanes_at(words, 2 * i), terrain_lanes_at(words, 2 * i + 1)));
    }
#else
    for (size_t i = 0; i < TERRAIN_SIDE; i++) {
        folded[i] = words[i] != 0;
    }
#endif
    return terrain_column_solid(folded);
}

#endif
