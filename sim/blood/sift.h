/* The tuned kernels. They move the drops that certainly hit nothing, and pick out the others. */
#ifndef VARVE_BLOOD_SIFT_H
#define VARVE_BLOOD_SIFT_H

#include "blood/pool.h"
#include "blood/surfaces.h"

#include <stdlib.h>

/* A direct-mapped cache of where the 3D world is known to have nothing. An entry stands for two
 * tiles by two, so one look-up answers for any move that is shorter than a tile. */
enum {
    BLOOD_TILE_BITS = 8,
    BLOOD_TILES = 1 << BLOOD_TILE_BITS, /* each way */
    BLOOD_TILE_RANGE = 1 << 23,         /* tiles each way, with the origin in the middle */
    BLOOD_TILE_SKEW = 157,              /* rows; near the golden section of the table */
    BLOOD_TILE_SOLID = 1 << 30,         /* in an entry, beside its tag */
};

typedef struct blood_tiles {
    bool needed;                           /* some solid crosses the plane */
    const struct blood_carriers *carriers; /* which count as solids */
    double size, per_metre;
    uint32_t *entries; /* a tag, or 0 for nothing known */
} blood_tiles;

/* The lowest tiles are never entered, so no tag in the table is 0. */
static inline uint32_t blood_tile_tag(varve_ivec2 tile) {
    return (uint32_t)(tile.y >> BLOOD_TILE_BITS) << 15 | (uint32_t)(tile.x >> BLOOD_TILE_BITS);
}

/* Each lap of the table along x is skewed, or pools that are far apart on level ground would evict
 * one another. */
static inline int32_t blood_tile_slot(varve_ivec2 tile) {
    int32_t row = tile.y + (tile.x >> BLOOD_TILE_BITS) * BLOOD_TILE_SKEW;
    return (row & (BLOOD_TILES - 1)) << BLOOD_TILE_BITS | (tile.x & (BLOOD_TILES - 1));
}

/* A place out of range falls in the second or the last lap of the table, which are never entered.
 */
#define BLOOD_TILE_CENTRE ((double)BLOOD_TILE_RANGE / 2)
#define BLOOD_TILE_LOWEST ((double)BLOOD_TILES)
#define BLOOD_TILE_HIGHEST ((double)BLOOD_TILE_RANGE - 1)

static inline int32_t blood_tile_of(const blood_tiles *tiles, double metres) {
    return (int32_t)varve_clamp(metres * tiles->per_metre + BLOOD_TILE_CENTRE, BLOOD_TILE_LOWEST,
                                BLOOD_TILE_HIGHEST);
}

static inline varve_ivec2 blood_tile_under(const blood_tiles *tiles, varve_vec2 from,
                                           varve_vec2 to) {
    return (varve_ivec2){blood_tile_of(tiles, varve_min(from.x, to.x)),
                         blood_tile_of(tiles, varve_min(from.y, to.y))};
}

static inline bool blood_tile_in_range(int32_t tile) {
    return tile >= 2 * BLOOD_TILES && tile < BLOOD_TILE_RANGE - BLOOD_TILES;
}

typedef enum blood_tile_state { BLOOD_CLEAR, BLOOD_NEAR_SOLIDS, BLOOD_UNKNOWN } blood_tile_state;

/* A move that is too long or too far out to have a tile is taken to be near solids. */
static inline blood_tile_state blood_tile_state_under(const blood_tiles *tiles, varve_vec2 from,
                                                      varve_vec2 to) {
    varve_ivec2 tile = blood_tile_under(tiles, from, to);
    uint32_t entry = tiles->entries[blood_tile_slot(tile)];
    if (entry == (blood_tile_tag(tile) | BLOOD_TILE_SOLID) ||
        blood_max_norm(blood_sub(to, from)) > tiles->size || !blood_tile_in_range(tile.x) ||
        !blood_tile_in_range(tile.y)) {
        return BLOOD_NEAR_SOLIDS;
    }
    return entry == blood_tile_tag(tile) ? BLOOD_CLEAR : BLOOD_UNKNOWN;
}

static inline bool blood_clear_of_world(const blood_tiles *tiles, varve_vec2 from, varve_vec2 to) {
    if (!tiles->needed) {
        return true;
    }
    varve_ivec2 tile = blood_tile_under(tiles, from, to);
    return blood_max_norm(blood_sub(to, from)) <= tiles->size &&
           tiles->entries[blood_tile_slot(tile)] == blood_tile_tag(tile);
}

/* The move lies within half its steps, rounded up, of the cell in its middle. */
static inline bool blood_clear_of_surfaces(const blood_grid *grid, varve_vec2 from, varve_vec2 to) {
    varve_ivec2 a = blood_lattice_cell(&grid->fine, from);
    varve_ivec2 b = blood_lattice_cell(&grid->fine, to);
    int32_t across = abs(b.x - a.x);
    int32_t up = abs(b.y - a.y);
    int32_t middle = ((a.y + b.y) >> 1) * grid->fine.columns + ((a.x + b.x) >> 1);
    return (across > up ? across : up) + 1 < 2 * grid->clearance[middle];
}

/* world.c */
varve_status blood_tiles_create(blood_tiles *tiles, varve_context *context, int32_t stride);
void blood_tiles_forget(blood_tiles *tiles, blood_box box);
void blood_tiles_forget_all(blood_tiles *tiles);
void blood_tiles_look(blood_tiles *tiles, varve_context *context, double plane_z);

/* Asks the world about a tile that is not known. */
blood_tile_state blood_tiles_learn(blood_tiles *tiles, varve_context *context, double plane_z,
                                   varve_ivec2 tile);

/* One block of the pool, and all that a kernel needs to move it. */
typedef struct blood_sift {
    double *x, *y, *vx, *vy;
    const int32_t *born;
    const uint32_t *tags;
    size_t count;

    varve_vec2 gravity;
    double dt;
    int32_t frame, stride;
    uint32_t turn;
    blood_grid grid;
    blood_tiles tiles;
} blood_sift;

/* A kernel may write this many entries past the ones that it returns. */
enum { BLOOD_SIFT_SLACK = 16 };

typedef struct blood_kernel {
    /* Lists, in order, the drops that are due and that it left alone. Returns how many. */
    size_t (*sift)(const blood_sift *block, uint16_t *picked);
    blood_box (*bound)(const double *x, const double *y, size_t count);
} blood_kernel;

/* The plain versions, which the wide ones leave their last few drops to. */
size_t blood_sift_from(const blood_sift *block, size_t first, uint16_t *picked);
blood_box blood_bound(const double *x, const double *y, size_t count);

extern const blood_kernel blood_kernel_avx2, blood_kernel_avx512, blood_kernel_neon;
const blood_kernel *blood_kernel_for(varve_kernel kernel);

/* Brings a block's bounds and its count of resting drops up to date. */
void blood_measure_block(blood_pool *pool, size_t block, const blood_kernel *kernel);

#endif
