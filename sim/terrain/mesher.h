/* The greedy mesh of one chunk. */
#ifndef TERRAIN_MESHER_H
#define TERRAIN_MESHER_H

#include "terrain/blocks.h"

/* Sides are numbered 2 * axis for the low one, and the next for the high one. */
enum { TERRAIN_SIDES = 6 };

typedef struct terrain_geometry {
    uint32_t faces, quads;
    uint8_t *corners; /* quads x 4 x 3, from the chunk's corner; the one block of memory */
    uint16_t *types;
    uint64_t hash;
} terrain_geometry;

typedef struct terrain_neighbourhood {
    terrain_source own, beyond[TERRAIN_SIDES];
} terrain_neighbourhood;

varve_status terrain_neighbourhood_resolve(terrain_blocks *blocks, varve_ivec3 chunk,
                                           terrain_neighbourhood *around);

/* For any thread. */
varve_status terrain_mesh_chunk(const terrain_blocks *blocks, const terrain_neighbourhood *around,
                                terrain_worker *worker, terrain_geometry *geometry);

#endif
