/* The face's coordinates: blocks, boxes of them, chunks, and the keys that order chunks. */
#ifndef TERRAIN_GRID_H
#define TERRAIN_GRID_H

#include "geometry/ibox.h"

#include <varve/subsystem.h>

enum {
    TERRAIN_SIDE = 32, /* blocks along a chunk, and chunks along a region */
    TERRAIN_COLUMNS = TERRAIN_SIDE * TERRAIN_SIDE,
    TERRAIN_BLOCKS = TERRAIN_COLUMNS * TERRAIN_SIDE,
    TERRAIN_MAX_WIDTH = 131072,
    TERRAIN_MAX_HEIGHT = 8192,
};

enum {
    TERRAIN_AIR,
    TERRAIN_STONE,
    TERRAIN_DIRT,
    TERRAIN_GRASS,
    TERRAIN_SNOW,
    TERRAIN_LIMESTONE,
    TERRAIN_GRANITE,
    TERRAIN_BASALT,
    TERRAIN_COAL,
    TERRAIN_IRON,
    TERRAIN_GOLD,
};

/* In place of a type: the blocks are not all alike, or are not known to be. */
enum { TERRAIN_MIXED = -1 };

/* A chunk's blocks, column after column. Bit y of a column's `solid` is set unless it is air. */
typedef struct terrain_chunk {
    uint16_t blocks[TERRAIN_COLUMNS][TERRAIN_SIDE];
    uint32_t solid[TERRAIN_COLUMNS];
} terrain_chunk;

static inline int32_t terrain_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static inline int32_t terrain_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline int32_t terrain_clamp(int32_t value, int32_t low, int32_t high) {
    return terrain_min(terrain_max(value, low), high);
}

/* The block that holds a coordinate. Those far beyond any face are drawn in, so that sums fit. */
static inline int32_t terrain_floor(double coordinate) {
    double held = varve_clamp(coordinate, -0x1p24, 0x1p24);
    int32_t whole = (int32_t)held;
    return whole - (whole > held);
}

static inline varve_ivec3 terrain_block_of(varve_vec3 point) {
    return ivec3(terrain_floor(point.x), terrain_floor(point.y), terrain_floor(point.z));
}

static inline varve_ivec3 terrain_chunk_of(varve_ivec3 block) {
    return ivec3(block.x >> 5, block.y >> 5, block.z >> 5);
}

static inline varve_ivec3 terrain_corner_of(varve_ivec3 chunk) {
    return ivec3(chunk.x * TERRAIN_SIDE, chunk.y * TERRAIN_SIDE, chunk.z * TERRAIN_SIDE);
}

static inline size_t terrain_column_of(int32_t x, int32_t z) {
    return (size_t)(z & 31) * TERRAIN_SIDE + (size_t)(x & 31);
}

/* Bits `low` to `high`, which are from 0 to 31 and in order. */
static inline uint32_t terrain_bits(int32_t low, int32_t high) {
    return (UINT32_MAX << low) & (UINT32_MAX >> (31 - high));
}

/* The bits below `count`, which may be any number. */
static inline uint32_t terrain_bits_below(int32_t count) {
    return (uint32_t)((UINT64_C(1) << terrain_clamp(count, 0, 32)) - 1);
}

/* The blocks of a chunk, and of a box of chunks. */
static inline ibox terrain_blocks_of(varve_ivec3 chunk) {
    return ibox_cube(terrain_corner_of(chunk), TERRAIN_SIDE);
}

static inline ibox terrain_blocks_in(ibox chunks) {
    return (ibox){terrain_corner_of(chunks.low), terrain_corner_of(chunks.high)};
}

/* The chunks that a box of blocks reaches into. Within a region, IBOX_EACH is in key order. */
static inline ibox terrain_chunks_of(ibox blocks) {
    if (ibox_empty(blocks)) {
        return (ibox){0};
    }
    return ibox_inclusive(terrain_chunk_of(blocks.low), terrain_chunk_of(ibox_last(blocks)));
}

/* What a chunk has of a box, counted from the chunk's corner. */
static inline ibox terrain_part_of(ibox blocks, varve_ivec3 chunk) {
    ibox whole = terrain_blocks_of(chunk), part = ibox_intersection(blocks, whole);
    return (ibox){ivec3_sub(part.low, whole.low), ivec3_sub(part.high, whole.low)};
}

/* The bits of a column that a box within one chunk takes up. */
static inline uint32_t terrain_box_bits(ibox box) {
    return terrain_bits(box.low.y & 31, (box.high.y - 1) & 31);
}

static inline ibox terrain_face_of(varve_ivec3 size) {
    varve_ivec3 low = {-(size.x / 2), 0, -(size.z / 2)};
    return (ibox){low, ivec3_add(low, size)};
}

/* A chunk of the largest face as 32 bits: its region's y, z and x, then its own within that.
 * World files hold keys, so this is frozen. */
enum { TERRAIN_REGION_SHIFT = 15 };

static inline uint32_t terrain_key_of(varve_ivec3 chunk) {
    uint32_t x = (uint32_t)(chunk.x + 2048), y = (uint32_t)chunk.y, z = (uint32_t)(chunk.z + 2048);
    return (y >> 5) << 29 | (z >> 5) << 22 | (x >> 5) << 15 | (y & 31) << 10 | (z & 31) << 5 |
           (x & 31);
}

static inline varve_ivec3 terrain_chunk_at(uint32_t key) {
    return ivec3((int32_t)((key >> 15 & 127) << 5 | (key & 31)) - 2048,
                 (int32_t)((key >> 29) << 5 | (key >> 10 & 31)),
                 (int32_t)((key >> 22 & 127) << 5 | (key >> 5 & 31)) - 2048);
}

/* One number for a block of the face, as hits and parts carry it. */
static inline uint64_t terrain_block_number(varve_ivec3 block) {
    return (uint64_t)block.y << 34 | (uint64_t)(block.z + TERRAIN_MAX_WIDTH / 2) << 17 |
           (uint64_t)(block.x + TERRAIN_MAX_WIDTH / 2);
}

#endif
