/* Work on the blocks of one chunk. A `part` is a box counted from the chunk's corner. */
#ifndef TERRAIN_CHUNK_H
#define TERRAIN_CHUNK_H

#include "platform/lanes.h"
#include "terrain/grid.h"

_Static_assert(TERRAIN_SIDE == 32, "a column is one of the rows that the lanes compare");

#define TERRAIN_WHOLE ((ibox){{0, 0, 0}, {32, 32, 32}})

static inline void terrain_chunk_set(terrain_chunk *chunk, size_t column, int32_t y,
                                     uint16_t type) {
    chunk->blocks[column][y] = type;
    chunk->solid[column] = (chunk->solid[column] & ~(1U << y)) | (uint32_t)(type != 0) << y;
}

void terrain_chunk_clear(terrain_chunk *chunk, uint16_t type);
void terrain_chunk_paint(terrain_chunk *chunk, ibox part, uint16_t type);

/* The one type of `count` blocks, or TERRAIN_MIXED. */
int32_t terrain_one_type(const uint16_t *blocks, size_t count);

/* The smallest part that holds every block in which two chunks differ. */
ibox terrain_chunk_difference(const terrain_chunk *a, const terrain_chunk *b);

int32_t terrain_chunk_type(const terrain_chunk *chunk);
uint64_t terrain_chunk_checksum(const terrain_chunk *chunk);

#endif
