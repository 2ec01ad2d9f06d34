/* A chunk as the cache holds it. A landscape has few kinds of column, so those that are alike share
 * their blocks until one is written (copy on write), and reads fit in the processor's caches. */
#ifndef TERRAIN_COLUMNS_H
#define TERRAIN_COLUMNS_H

#include "platform/compiler.h"
#include "terrain/grid.h"

enum { TERRAIN_SHARED_BLOCKS = 96 * TERRAIN_SIDE };

typedef struct terrain_columns {
    uint32_t solid[TERRAIN_COLUMNS];  /* out of date from a write until it is sealed */
    uint16_t starts[TERRAIN_COLUMNS]; /* in `pool` */
    /* The shared columns, and from TERRAIN_SHARED_BLOCKS up to `end` those with one owner. */
    uint16_t pool[TERRAIN_SHARED_BLOCKS + TERRAIN_BLOCKS];
    uint32_t end;
} terrain_columns;

void terrain_columns_fill(terrain_columns *columns, uint16_t type);
void terrain_columns_fold(terrain_columns *columns, const terrain_chunk *chunk);
void terrain_columns_unfold(const terrain_columns *columns, terrain_chunk *chunk);

/* Gives a shared column blocks of its own, and returns their start. */
size_t terrain_columns_unshare(terrain_columns *columns, size_t column);

/* A column's blocks, to write to. */
static inline uint16_t *terrain_columns_own(terrain_columns *columns, size_t column) {
    size_t start = columns->starts[column];
    return columns->pool + (LIKELY(start >= TERRAIN_SHARED_BLOCKS)
                                ? start
                                : terrain_columns_unshare(columns, column));
}

/* Brings `solid` up to date. */
void terrain_columns_seal(terrain_columns *columns);

#endif
