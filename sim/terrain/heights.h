/* The entropy coder of a group's height field. */
#ifndef TERRAIN_HEIGHTS_H
#define TERRAIN_HEIGHTS_H

#include "terrain/grid.h"

enum { TERRAIN_TILE = 4 * TERRAIN_SIDE };

typedef struct terrain_heights {
    uint16_t present; /* bit x + 4z for each square of 32 by 32 that has heights */
    uint8_t at[TERRAIN_TILE][TERRAIN_TILE]; /* [z][x] */
} terrain_heights;

/* Returns the size, or 0 if it is above `room`. The squares that are not present are overwritten.
 */
size_t terrain_heights_encode(terrain_heights *heights, uint8_t *out, size_t room);

/* Any bytes give some heights. */
void terrain_heights_decode(terrain_heights *heights, const uint8_t *bytes, size_t size);

#endif
