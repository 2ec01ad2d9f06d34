/* Shade from outside a chunk: other chunks, movers that block light, and the world's solids. */
#ifndef SEDIMENT_MELT_SHADE_H
#define SEDIMENT_MELT_SHADE_H

#include "sediment/melt/lamp.h"

/* A chunk or a mover that may stand between a chunk and a lamp. */
typedef struct sediment_obstacle {
    varve_bounds bounds;
    const sediment_chunk *chunk;
    const varve_convex *mover;
} sediment_obstacle;

typedef struct sediment_shade {
    VARVE_LIST(sediment_obstacle) obstacles;
    bool world; /* whether solids may */
} sediment_shade;

/* Holds every ray from a box of voxels to a lamp. */
varve_bounds sediment_ray_bounds(const sediment_lamp *lamp, const sediment_chunk *chunk, ibox box);

/* Finds, in no set order, what may stand between a chunk and a lamp. The list grows in the chunk's
 * pool. */
varve_status sediment_shade_find(const sediment_state *state, const sediment_chunk *chunk,
                                 const sediment_lamp *lamp, sediment_shade *shade);

bool sediment_world_is_near(varve_context *context, varve_bounds bounds);
bool sediment_obstacle_is_near(const sediment_shade *shade, const sediment_lamp *lamp,
                               const sediment_chunk *chunk, uint32_t block);

/* The ray from a face to the lamp, in the world. */
varve_ray sediment_world_ray(const sediment_lamp *lamp, const sediment_chunk *chunk, varve_ivec3 at,
                             int axis);

/* Whether an obstacle blocks a ray from a voxel of `chunk`. Any thread may ask. */
bool sediment_obstacle_blocks(const sediment_obstacle *obstacle, const sediment_chunk *chunk,
                              varve_ivec3 at, const varve_ray *ray);

/* A hit is set by varve_cast. A light that sits on a wall is not behind it. */
static inline bool sediment_hit_blocks(const varve_hit *hit) {
    return hit->t < 1;
}

/* The world's solids, as a thread may ask them. */
typedef struct sediment_world {
    varve_context *context;
    bool alone; /* it is the stepping thread, outside any parallel loop */
} sediment_world;

/* Sets the voxels of a block that stay lit, given the faces of each axis whose rays are clear
 * within the chunk. `world` is NULL to leave out the world's solids. False if they left a ray
 * unanswered. */
bool sediment_shade_block(const sediment_world *world, const sediment_shade *shade,
                          const sediment_lamp *lamp, const sediment_chunk *chunk, uint32_t block,
                          const sediment_rows clear[3], sediment_rows *lit);

#endif
