/* How one mover stands to all that is solid: what is beside it, what lies in its way, and how it
 * gets out of what it is in. */
#ifndef PHYSICS_OBSTACLES_H
#define PHYSICS_OBSTACLES_H

#include "physics/movers.h"

typedef struct physics_hit {
    double t;        /* when the shape has sunk in by its slop */
    double distance; /* at the start, along the normal */
    varve_vec3 normal, point;
    varve_id id;
    physics_mover *mover; /* NULL for a solid */
} physics_hit;

/* A part of a solid beside a mover. */
typedef struct physics_nearby {
    varve_part part;
    varve_gap gap;
    bool touching;
} physics_nearby;

/* By how much two boxes are apart on each axis; negative where they overlap. */
static inline varve_vec3 physics_box_gaps(varve_bounds a, varve_bounds b) {
    return varve_highest(varve_sub(a.low, b.high), varve_sub(b.low, a.high));
}

/* Shapes that meet only edge to edge can pass each other, whichever normal their gap has. */
static inline bool physics_only_graze(varve_vec3 gaps, double slop) {
    return (gaps.x > -slop) + (gaps.y > -slop) + (gaps.z > -slop) >= 2;
}

bool physics_in_contact(const physics_mover *a, const physics_mover *b);

/* The support function: how far a shape extends along a unit direction, from the world's origin. */
double physics_extent(const varve_convex *shape, varve_vec3 direction);

/* The share of `along` by which a box can move and stay within a limit, or a point in the world. */
double physics_share_within(varve_bounds box, varve_vec3 along, varve_bounds limit);
double physics_share_in_world(varve_vec3 centre, varve_vec3 along);

/* A shape cast against one other shape. */
bool physics_meet(const varve_convex *shape, double slop, varve_vec3 along,
                  const varve_convex *fixed, physics_hit *hit);

/* The first solid that a shape meets on its way. For an actor, movers are in the way too. */
bool physics_trace(physics_state *physics, const physics_mover *mover, const varve_convex *shape,
                   varve_vec3 along, physics_hit *hit);

/* A box that moves along a vector, as far as a share that the sink may lower. */
typedef struct physics_way {
    uint32_t mask;
    varve_bounds box;
    varve_vec3 along;
    const double *limit;
    varve_part_sink *sink;
    void *user;
} physics_way;

/* Gives the sink the parts of all the solids on a way. Some may come twice. */
void physics_gather_way(physics_state *physics, const physics_way *way);

/* Lists as `nearby` the parts of solids within a margin of a mover's box. */
varve_status physics_gather_nearby(physics_state *physics, const physics_mover *mover,
                                   double margin);

/* Depenetration: moves a mover out of the solids that it is in, by the shortest way that passes
 * through no other. If there is none it is stuck. */
varve_status physics_escape(physics_state *physics, physics_mover *mover);

#endif
