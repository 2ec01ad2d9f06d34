/* The face's coordinates: blocks, boxes of them, chunks, and the keys that order chunks. */
#ifndef TERRAIN_GRID_H
#define TERRAIN_GRID_H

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

/* Blocks or chunks, with both corners included. */
typedef struct terrain_box {
    varve_ivec3 low, high;
} terrain_box;

/* Runs a statement for each `at` in a box, x fastest and y slowest: within a region, key order. */
#define TERRAIN_EACH(at, box)                                                                      \
    for (varve_ivec3 at = (box).low; terrain_box_holds(box, at); (at) = terrain_box_next(box, at))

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
    double near = varve_clamp(coordinate, -0x1p24, 0x1p24);
    int32_t whole = (int32_t)near;
    return whole - (whole > near);
}

static inline varve_ivec3 terrain_at(int32_t x, int32_t y, int32_t z) {
    return (varve_ivec3){x, y, z};
}

static inline varve_ivec3 terrain_add(varve_ivec3 a, varve_ivec3 b) {
    return terrain_at(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline varve_ivec3 terrain_sub(varve_ivec3 a, varve_ivec3 b) {
    return terrain_at(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline bool terrain_same(varve_ivec3 a, varve_ivec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline varve_vec3 terrain_point(varve_ivec3 at) {
    return varve_v3(at.x, at.y, at.z);
}

static inline varve_ivec3 terrain_block_of(varve_vec3 point) {
    return terrain_at(terrain_floor(point.x), terrain_floor(point.y), terrain_floor(point.z));
}

static inline varve_ivec3 terrain_chunk_of(varve_ivec3 block) {
    return terrain_at(block.x >> 5, block.y >> 5, block.z >> 5);
}

static inline varve_ivec3 terrain_corner_of(varve_ivec3 chunk) {
    return terrain_at(chunk.x * TERRAIN_SIDE, chunk.y * TERRAIN_SIDE, chunk.z * TERRAIN_SIDE);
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

static inline bool terrain_box_empty(terrain_box box) {
    return box.low.x > box.high.x || box.low.y > box.high.y || box.low.z > box.high.z;
}

static inline bool terrain_box_holds(terrain_box box, varve_ivec3 at) {
    return at.x >= box.low.x && at.x <= box.high.x && at.y >= box.low.y && at.y <= box.high.y &&
           at.z >= box.low.z && at.z <= box.high.z;
}

static inline bool terrain_box_covers(terrain_box outer, terrain_box inner) {
    return terrain_box_holds(outer, inner.low) && terrain_box_holds(outer, inner.high);
}

static inline terrain_box terrain_box_clip(terrain_box a, terrain_box b) {
    return (terrain_box){{terrain_max(a.low.x, b.low.x), terrain_max(a.low.y, b.low.y),
                          terrain_max(a.low.z, b.low.z)},
                         {terrain_min(a.high.x, b.high.x), terrain_min(a.high.y, b.high.y),
                          terrain_min(a.high.z, b.high.z)}};
}

static inline bool terrain_box_meets(terrain_box a, terrain_box b) {
    return !terrain_box_empty(terrain_box_clip(a, b));
}

static inline terrain_box terrain_box_between(varve_ivec3 a, varve_ivec3 b) {
    return (terrain_box){{terrain_min(a.x, b.x), terrain_min(a.y, b.y), terrain_min(a.z, b.z)},
                         {terrain_max(a.x, b.x), terrain_max(a.y, b.y), terrain_max(a.z, b.z)}};
}

static inline terrain_box terrain_box_with(terrain_box box, varve_ivec3 at) {
    return (terrain_box){terrain_box_between(box.low, at).low,
                         terrain_box_between(box.high, at).high};
}

static inline terrain_box terrain_box_grow(terrain_box box, int32_t margin) {
    varve_ivec3 pad = {margin, margin, margin};
    return (terrain_box){terrain_sub(box.low, pad), terrain_add(box.high, pad)};
}

static inline terrain_box terrain_box_around(varve_ivec3 centre, int32_t radius) {
    return terrain_box_grow((terrain_box){centre, centre}, radius);
}

static inline varve_ivec3 terrain_box_size(terrain_box box) {
    return terrain_add(terrain_sub(box.high, box.low), terrain_at(1, 1, 1));
}

static inline uint64_t terrain_box_volume(terrain_box box) {
    varve_ivec3 size = terrain_box_size(box);
    return terrain_box_empty(box) ? 0 : (uint64_t)size.x * (uint64_t)size.y * (uint64_t)size.z;
}

static inline varve_ivec3 terrain_box_next(terrain_box box, varve_ivec3 at) {
    if (at.x < box.high.x) {
        return terrain_at(at.x + 1, at.y, at.z);
    }
    return at.z < box.high.z ? terrain_at(box.low.x, at.y, at.z + 1)
                             : terrain_at(box.low.x, at.y + 1, box.low.z);
}

/* How many places come before `at` in TERRAIN_EACH. */
static inline size_t terrain_box_index(terrain_box box, varve_ivec3 at) {
    varve_ivec3 size = terrain_box_size(box), offset = terrain_sub(at, box.low);
    return ((size_t)offset.y * (size_t)size.z + (size_t)offset.z) * (size_t)size.x +
           (size_t)offset.x;
}

static inline varve_bounds terrain_box_bounds(terrain_box box) {
    return (varve_bounds){terrain_point(box.low),
                          terrain_point(terrain_add(box.high, terrain_at(1, 1, 1)))};
}

/* The blocks of a chunk. */
static inline terrain_box terrain_blocks_of(varve_ivec3 chunk) {
    varve_ivec3 corner = terrain_corner_of(chunk);
    return (terrain_box){corner, terrain_add(corner, terrain_at(31, 31, 31))};
}

/* The chunks that a box of blocks reaches into. */
static inline terrain_box terrain_chunks_of(terrain_box blocks) {
    if (terrain_box_empty(blocks)) {
        return (terrain_box){{0, 0, 0}, {-1, -1, -1}};
    }
    return (terrain_box){terrain_chunk_of(blocks.low), terrain_chunk_of(blocks.high)};
}

/* What a chunk has of a box, counted from the chunk's corner. */
static inline terrain_box terrain_part_of(terrain_box blocks, varve_ivec3 chunk) {
    terrain_box whole = terrain_blocks_of(chunk), part = terrain_box_clip(blocks, whole);
    return (terrain_box){terrain_sub(part.low, whole.low), terrain_sub(part.high, whole.low)};
}

static inline terrain_box terrain_face_of(varve_ivec3 size) {
    varve_ivec3 low = {-(size.x / 2), 0, -(size.z / 2)};
    return (terrain_box){low, terrain_add(low, terrain_sub(size, terrain_at(1, 1, 1)))};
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
    return terrain_at((int32_t)((key >> 15 & 127) << 5 | (key & 31)) - 2048,
                      (int32_t)((key >> 29) << 5 | (key >> 10 & 31)),
                      (int32_t)((key >> 22 & 127) << 5 | (key >> 5 & 31)) - 2048);
}

/* One number for a block of the face, as hits and parts carry it. */
static inline uint64_t terrain_block_number(varve_ivec3 block) {
    return (uint64_t)block.y << 34 | (uint64_t)(block.z + TERRAIN_MAX_WIDTH / 2) << 17 |
           (uint64_t)(block.x + TERRAIN_MAX_WIDTH / 2);
}

#endif
