/* Painting, comparing and summing the blocks of one chunk. */
#include "chunk.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

void terrain_chunk_clear(terrain_chunk *chunk, uint16_t type) {
    for (size_t column = 0; column < TERRAIN_COLUMNS; column++) {
        for (size_t y = 0; y < TERRAIN_SIDE; y++) {
            chunk->blocks[column][y] = type;
        }
    }
    memset(chunk->solid, type == TERRAIN_AIR ? 0 : 0xff, sizeof chunk->solid);
}

void terrain_chunk_paint(terrain_chunk *chunk, terrain_box part, uint16_t type) {
    uint32_t bits = terrain_bits(part.low.y, part.high.y);
    for (int32_t z = part.low.z; z <= part.high.z; z++) {
        for (int32_t x = part.low.x; x <= part.high.x; x++) {
            size_t column = terrain_column_of(x, z);
            for (int32_t y = part.low.y; y <= part.high.y; y++) {
                chunk->blocks[column][y] = type;
            }
            chunk->solid[column] = (chunk->solid[column] & ~bits) | (type ? bits : 0);
        }
    }
}

/* Bit i is flags[i], each of which is 0 or 255. */
static uint32_t gather_flags(const uint8_t *flags) {
#ifdef __SSE2__
    const __m128i *halves = (const void *)flags;
    return (uint32_t)_mm_movemask_epi8(_mm_loadu_si128(halves)) |
           (uint32_t)_mm_movemask_epi8(_mm_loadu_si128(halves + 1)) << 16;
#else
    uint32_t bits = 0;
    for (size_t i = 0; i < TERRAIN_SIDE; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        /* Each byte keeps a bit of its own, and the product sums them in the top byte. */
        bits |= (uint32_t)((eight & UINT64_C(0x8040201008040201)) * (UINT64_MAX / 255) >> 56) << i;
    }
    return bits;
#endif
}

uint32_t terrain_column_differences(const uint16_t *a, const uint16_t *b) {
    uint8_t alike[TERRAIN_SIDE];
    for (size_t y = 0; y < TERRAIN_SIDE; y++) {
        alike[y] = a[y] == b[y] ? 255 : 0;
    }
    return ~gather_flags(alike);
}

uint32_t terrain_column_solid(const uint16_t *column) {
    static const uint16_t air[TERRAIN_SIDE];
    return terrain_column_differences(column, air);
}

uint32_t terrain_nonzero(const uint32_t *words) {
    uint8_t zero[TERRAIN_SIDE];
    for (size_t i = 0; i < TERRAIN_SIDE; i++) {
        zero[i] = words[i] == 0 ? 255 : 0;
    }
    return ~gather_flags(zero);
}

int32_t terrain_one_type(const uint16_t *blocks, size_t count) {
    bool alike = memcmp(blocks, blocks + 1, (count - 1) * sizeof *blocks) == 0;
    return alike ? blocks[0] : TERRAIN_MIXED;
}

int32_t terrain_chunk_type(const terrain_chunk *chunk) {
    return terrain_one_type((const uint16_t *)chunk->blocks, TERRAIN_BLOCKS);
}

uint64_t terrain_chunk_checksum(const terrain_chunk *chunk) {
    return varve_hash(chunk->blocks, sizeof chunk->blocks, 0);
}
