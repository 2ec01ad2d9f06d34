/* A chunk: a box of voxels. This is the contract between the code that changes the fill (sculpting,
 * melting, regrowth, freezing) and the code that derives things from it. */
#ifndef SEDIMENT_CHUNK_H
#define SEDIMENT_CHUNK_H

#include "geometry/ibox.h"

#include <varve/subsystem.h>

enum {
    SEDIMENT_FULL = 65535,
    SEDIMENT_MAX_SIDE = 1024,
    SEDIMENT_MAX_VOXELS = 512 * 512 * 512,
    SEDIMENT_MAX_SHAPES = 4096,
    SEDIMENT_MAX_DEPTH = 10, /* of an octree that reaches single voxels in any chunk */
};

enum { SEDIMENT_START_FULL, SEDIMENT_START_EMPTY };
enum { SEDIMENT_VOXELS, SEDIMENT_SMOOTH };
enum { SEDIMENT_ADD, SEDIMENT_SUBTRACT, SEDIMENT_FRACTURE };

typedef struct sediment_sculpt {
    int32_t op;
    varve_shape shape;
} sediment_sculpt;

/* The parameters of a chunk. Those of a web are turned into these: it is a chunk one voxel thick,
 * whose size.y is its height, and a voxel's fill is the share of that height that is left. */
typedef struct sediment_chunk_def {
    varve_id id;
    varve_vec3 size;
    double voxel_size;
    double scale;
    varve_vec3 position;
    varve_vec3 rotation;
    bool on_ground;
    int32_t start;
    VARVE_LIST(sediment_sculpt) sculpt;
    double regrow_rate;
    double regrow_delay;
    int32_t sdf_band;       /* in voxels, 1 to 16 */
    int32_t collider_depth; /* any beyond SEDIMENT_MAX_DEPTH, the default, act as that does */
    int32_t max_colliders;
    int32_t surface;       /* a web has no such key */
    double melt_particles; /* a cubic metre */
    double freeze_particles;
} sediment_chunk_def;

/* A voxel's coordinates, ten bits each, x lowest. */
typedef uint32_t sediment_voxel;

/* Its bits that give its place within its block. */
#define SEDIMENT_WITHIN_BLOCK UINT32_C(0x00f03c0f)

typedef struct sediment_change {
    sediment_voxel voxel;
    uint16_t before, after;
} sediment_change;

/* Some of a chunk's blocks of VARVE_BLOCK cubed voxels, each named by its index in [z][y][x]. */
typedef struct sediment_block_set {
    uint32_t *items; /* each once, in an order that depends only on the state */
    size_t count;
    bool *member; /* for every block */
} sediment_block_set;

/* A light as one chunk sees it. */
typedef struct sediment_lamp {
    int64_t at[3];   /* grid coordinates, in fixed point */
    varve_vec3 grid; /* the same in voxels */
    varve_vec3 aim;  /* a unit vector along the chunk's axes */
    double range;
    double cosine, sine; /* of half of the cone */
    bool spot;
    uint16_t loss; /* the fill that it takes in a frame */
    varve_vec3 world;
    varve_id light;
} sediment_lamp;

typedef struct sediment_chunk {
    /* These outlive an edit, and are authoritative. */
    sediment_chunk_def def;
    bool web;
    double ground;            /* what `on_ground` added to its y when it was made */
    double melted;            /* cubic metres so far */
    uint64_t particles;       /* spawned so far */
    double particles_owed[2]; /* the remainders of melting's emission, and of freezing's */

    /* An edit or a load destroys this pool, and zeroes and remakes all that follows. */
    varve_memory *memory;

    /* Grid coordinates count voxels from the low corner: voxel i spans i to i + 1. */
    varve_ivec3 count;
    varve_vec3 spacing; /* a voxel's edges in metres, scale included; they need not be equal */
    varve_vec3 origin;  /* the low corner, in the world */
    varve_axes axes;
    varve_bounds bounds; /* in the world */
    double voxel_volume;

    /* Grids, [z][y][x]: see sediment_index. */
    uint16_t *fill;
    uint16_t *piece; /* 0, or the number of the fracture that split it off; NULL if there is none */
    uint8_t *frozen; /* NULL until the first freeze */

    /* Bitsets: see sediment_row. Bits past the end of a row are 0. */
    size_t row_words;
    uint64_t *occupied; /* fill > 0 */
    uint64_t *sculpted; /* full as sculpted, and so where it may regrow */

    varve_ivec3 blocks; /* how many along each axis */
    size_t block_count;
    uint16_t *block_filled; /* filled voxels in each block */
    uint16_t *block_frozen;
    uint32_t *block_lost; /* the fill that it is short of what was sculpted */

    uint64_t filled_count;
    uint64_t frozen_count;
    uint64_t fill_sum;

    /* What this frame did, its commands included. It is forgotten at the end of the frame. */
    bool remade; /* added or edited: derived data is built afresh, before any of these changes */
    VARVE_LIST(sediment_change) changes; /* each voxel at most once: melting, then regrowth */
    VARVE_LIST(sediment_change) freezes; /* newly frozen; `before` and `after` are both its fill */
    uint64_t fill_lost;                  /* to melting */
    sediment_block_set fill_changed;
    sediment_block_set occupancy_changed;

    /* For views: when the chunk was made, and when a grid or a block of it last changed. */
    uint64_t made_stamp, fill_stamp, frozen_stamp;
    uint64_t *fill_stamps, *frozen_stamps;

    VARVE_LIST(sediment_lamp) lamps; /* the lights that reach it in this frame */

    bool in_task; /* so it must start no parallel loop */
    bool failed;  /* there, for want of memory */

    struct sediment_surface *surface; /* what the tuned melt keeps */
    struct sediment_growth *growth;   /* NULL if it does not regrow */
    struct sediment_derived *derived;
} sediment_chunk;

static inline sediment_voxel sediment_voxel_at(int32_t x, int32_t y, int32_t z) {
    return (uint32_t)x | (uint32_t)y << 10 | (uint32_t)z << 20;
}

static inline varve_ivec3 sediment_coordinates(sediment_voxel voxel) {
    return (varve_ivec3){(int32_t)(voxel & 1023), (int32_t)(voxel >> 10 & 1023),
                         (int32_t)(voxel >> 20 & 1023)};
}

static inline size_t sediment_voxel_count(const sediment_chunk *chunk) {
    return (size_t)chunk->count.x * (size_t)chunk->count.y * (size_t)chunk->count.z;
}

static inline double sediment_cubic_metres(const sediment_chunk *chunk, uint64_t fill) {
    return (double)fill / SEDIMENT_FULL * chunk->voxel_volume;
}

static inline size_t sediment_index(const sediment_chunk *chunk, int32_t x, int32_t y, int32_t z) {
    return ((size_t)z * (size_t)chunk->count.y + (size_t)y) * (size_t)chunk->count.x + (size_t)x;
}

/* Where a row starts in a bitset. Voxel x is bit x % 64 of the row's word x / 64. */
static inline size_t sediment_row(const sediment_chunk *chunk, int32_t y, int32_t z) {
    return ((size_t)z * (size_t)chunk->count.y + (size_t)y) * chunk->row_words;
}

static inline bool sediment_inside(const sediment_chunk *chunk, int32_t x, int32_t y, int32_t z) {
    return (uint32_t)x < (uint32_t)chunk->count.x && (uint32_t)y < (uint32_t)chunk->count.y &&
           (uint32_t)z < (uint32_t)chunk->count.z;
}

/* Outside the chunk counts as empty. */
static inline bool sediment_filled(const sediment_chunk *chunk, int32_t x, int32_t y, int32_t z) {
    return sediment_inside(chunk, x, y, z) &&
           (chunk->occupied[sediment_row(chunk, y, z) + (size_t)(x >> 6)] >> (x & 63) & 1) != 0;
}

/* The index of the block that holds a voxel. */
static inline uint32_t sediment_block_of(const sediment_chunk *chunk, int32_t x, int32_t y,
                                         int32_t z) {
    return (uint32_t)(((z >> 4) * chunk->blocks.y + (y >> 4)) * chunk->blocks.x + (x >> 4));
}

/* A block's lowest voxel. */
static inline varve_ivec3 sediment_block_corner(const sediment_chunk *chunk, uint32_t block) {
    int32_t row = (int32_t)block / chunk->blocks.x;
    return (varve_ivec3){(int32_t)block % chunk->blocks.x * VARVE_BLOCK,
                         row % chunk->blocks.y * VARVE_BLOCK, row / chunk->blocks.y * VARVE_BLOCK};
}

static inline varve_vec3 sediment_to_world(const sediment_chunk *chunk, varve_vec3 grid) {
    return varve_add(chunk->origin, varve_rotate(&chunk->axes, varve_mul(grid, chunk->spacing)));
}

static inline varve_vec3 sediment_to_grid(const sediment_chunk *chunk, varve_vec3 world) {
    varve_vec3 local = varve_unrotate(&chunk->axes, varve_sub(world, chunk->origin));
    return varve_v3(local.x / chunk->spacing.x, local.y / chunk->spacing.y,
                    local.z / chunk->spacing.z);
}

/* A voxel's centre, in the world. */
static inline varve_vec3 sediment_centre(const sediment_chunk *chunk, varve_ivec3 at) {
    return sediment_to_world(chunk, varve_v3(at.x + 0.5, at.y + 0.5, at.z + 0.5));
}

/* A block's voxels, cut to the chunk. */
ibox sediment_block_box(const sediment_chunk *chunk, uint32_t block);

/* A box of the chunk's voxels that holds all which touch some bounds in the world. */
ibox sediment_box_near(const sediment_chunk *chunk, varve_bounds bounds);

/* A box of voxels as a shape in the world. */
varve_convex sediment_box_shape(const sediment_chunk *chunk, ibox box);
varve_bounds sediment_box_bounds(const sediment_chunk *chunk, ibox box);

/* A view with the chunk's id, placement and grid shape, for the caller to finish. */
varve_view sediment_grid_view(const sediment_chunk *chunk, const varve_array *array);

#endif
