/* The layers of the "hills" generator, in integers. Saved worlds rest on every number here. */
#ifndef TERRAIN_HILLS_H
#define TERRAIN_HILLS_H

#include "terrain/grid.h"

enum {
    TERRAIN_ROOF = 8, /* no cave comes nearer than this to the surface */
    TERRAIN_LATTICE = 5,
    TERRAIN_CAVE_FIELDS = 3,
    TERRAIN_MAX_VEINS = 2,
};

typedef struct terrain_hills {
    uint64_t seed;
    ibox face;
    int32_t ground, relief;
    int32_t rim, peak; /* the width and the height of the mountains */
    int32_t strata_top, snow_line;
} terrain_hills;

/* The heights of a column of chunks at every eighth block, as [z][x], in 256ths. */
typedef struct terrain_lattice {
    int32_t heights[TERRAIN_LATTICE][TERRAIN_LATTICE];
} terrain_lattice;

/* One square of the lattice, kept because the next column asked for is often in it too. */
typedef struct terrain_square {
    bool known;
    int32_t x, z;
    terrain_lattice corners;
} terrain_square;

typedef struct terrain_vein {
    ibox part;
    uint16_t ore;
} terrain_vein;

/* What decides the caves of one chunk: noise at the corners of the cell that holds it. */
typedef struct terrain_caves {
    varve_ivec3 corner; /* the chunk's */
    int32_t noise[TERRAIN_CAVE_FIELDS][2][4];
} terrain_caves;

terrain_hills terrain_hills_of(uint64_t seed, ibox face, int32_t ground, int32_t relief);

/* No column within a box is lower than `low` or higher than `high`. */
void terrain_hills_span(const terrain_hills *hills, ibox box, int32_t *low, int32_t *high);

int32_t terrain_hills_height(const terrain_hills *hills, terrain_square *last, int32_t x,
                             int32_t z);
void terrain_hills_lattice(const terrain_hills *hills, varve_ivec3 chunk, terrain_lattice *lattice);

/* The heights of the 32 columns at `z`, counted from the chunk's corner. */
void terrain_lattice_row(const terrain_lattice *lattice, int32_t z, int32_t *heights);

uint16_t terrain_hills_stratum(const terrain_hills *hills, int32_t y);
size_t terrain_hills_veins(const terrain_hills *hills, varve_ivec3 chunk, terrain_vein *veins);

void terrain_hills_caves(const terrain_hills *hills, varve_ivec3 chunk, terrain_caves *caves);

/* Whether a block, counted from the chunk's corner, is hollow if it is deep enough. */
bool terrain_caves_hold(const terrain_caves *caves, varve_ivec3 block);

/* False only if no block of the part is hollow. */
bool terrain_caves_near(const terrain_caves *caves, ibox part);

/* Clears the bits of a chunk's `solid` that are hollow, within a part; beyond it, perhaps. */
void terrain_caves_carve(const terrain_caves *caves, ibox part, uint32_t *solid);

#endif
