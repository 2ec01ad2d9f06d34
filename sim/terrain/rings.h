/* The coarse surface meshes beyond a viewer's chunks. Each ring is a square grid of heights with a
 * hole for the one within it, and has cells twice as wide as that. */
#ifndef TERRAIN_RINGS_H
#define TERRAIN_RINGS_H

#include "terrain/blocks.h"

typedef struct terrain_ring {
    varve_ivec3 origin;  /* its low corner, at y = 0 */
    int32_t cell, cells; /* a cell's width, and how many there are a side; 0 until it is laid */
    ibox hole;           /* blocks */
    bool outdated;
    VARVE_LIST(int16_t) heights; /* [z][x] at the cells' corners; -1 where they are not known */
    VARVE_LIST(int16_t) spare;
    VARVE_LIST(float) corners; /* quads x 4 x 3, from the origin */
    uint64_t hash, stamp;
} terrain_ring;

/* Lays the rings around a cube of chunks, keeping the heights that they already have. */
varve_status terrain_rings_lay(terrain_blocks *blocks, terrain_ring *rings, int32_t count,
                               ibox cube);

/* Notes that a box of blocks has been edited. */
void terrain_ring_outdate(terrain_ring *ring, ibox face, ibox box);

void terrain_ring_free(terrain_ring *ring);

#endif
