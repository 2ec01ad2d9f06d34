/* The coarse meshes beyond a viewer's chunks. Each ring is a square grid of heights with a hole for
 * the one within it, and has cells twice as wide as that. */
#ifndef TERRAIN_RINGS_H
#define TERRAIN_RINGS_H

#include "terrain/builds.h"
#include "terrain/query.h"

typedef struct terrain_quads {
    VARVE_LIST(float) corners; /* quads x 4 x 3, from the ring's origin */
    VARVE_LIST(uint16_t) types;
} terrain_quads;

typedef struct terrain_ring {
    varve_ivec3 origin;  /* its low corner, at y = 0 */
    int32_t cell, cells; /* a cell's width, and how many there are a side; 0 until it is laid */
    ibox hole;           /* blocks */
    bool natural;        /* its heights leave out what is built, which it has as boxes */
    bool outdated;
    VARVE_LIST(terrain_top)
    tops; /* [z][x] at the cells' corners; -1 high where they are not known */
    VARVE_LIST(terrain_top) spare;
    terrain_quads ground;
    uint64_t hash, stamp;

    /* Its trimmings: the seam and the builds. */
    bool trimmed; /* they are up to date */
    bool patched; /* some of the seam lies well within the hole */
    terrain_quads seam;
    terrain_ranges builds;
    uint64_t trim_hash, trim_stamp;
} terrain_ring;

/* Lays the rings around a cube of chunks, keeping the heights that they already have. */
varve_status terrain_rings_lay(terrain_blocks *blocks, terrain_ring *rings, int32_t count,
                               ibox cube);

/* Brings a ring's trimmings up to date. `shown` is NULL for all but the first. */
varve_status terrain_ring_trim(terrain_blocks *blocks, terrain_outlines *outlines,
                               terrain_ring *ring, const terrain_shown *shown);

/* Notes that a box of blocks has been edited. */
void terrain_ring_outdate(terrain_ring *ring, ibox face, ibox box);

/* Notes only that its trimmings may have changed there. */
void terrain_ring_untrim(terrain_ring *ring, ibox box);

void terrain_ring_free(terrain_ring *ring);

/* ---- For seams.c ---------------------------------------------------------------------------- */

static inline ibox terrain_ring_area(const terrain_ring *ring) {
    int32_t width = ring->cells * ring->cell;
    return (ibox){{ring->origin.x, -1, ring->origin.z},
                  {ring->origin.x + width, TERRAIN_MAX_HEIGHT + 1, ring->origin.z + width}};
}

/* The columns of a cell that are on the face, at y = 0. */
static inline ibox terrain_ring_cell(const terrain_ring *ring, ibox face, int32_t x, int32_t z) {
    varve_ivec3 low = {ring->origin.x + x * ring->cell, 0, ring->origin.z + z * ring->cell};
    return ibox_intersection((ibox){low, {low.x + ring->cell, 1, low.z + ring->cell}}, face);
}

/* The top block at a cell's low corner. The ring leaves out a cell if that is in its hole. */
static inline varve_ivec3 terrain_ring_sample(const terrain_ring *ring, int32_t x, int32_t z) {
    return ivec3(ring->origin.x + x * ring->cell,
                 ring->tops.items[z * (ring->cells + 1) + x].height - 1,
                 ring->origin.z + z * ring->cell);
}

float terrain_ring_corner(const terrain_ring *ring, int32_t x, int32_t z);

/* These are false if memory ran out. */
bool terrain_quads_add(varve_memory *memory, terrain_quads *quads, const float corners[12],
                       uint16_t type);
bool terrain_ring_add_cell(const terrain_blocks *blocks, const terrain_ring *ring, int32_t x,
                           int32_t z, terrain_quads *quads);

varve_status terrain_ring_sew(terrain_blocks *blocks, terrain_ring *ring,
                              const terrain_shown *shown);

#endif
