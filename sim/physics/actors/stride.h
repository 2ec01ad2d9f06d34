/* One move of an actor's capsule, by collide and slide. Every part of it is swept against solids
 * and movers alike, so an actor never clips. */
#ifndef PHYSICS_ACTORS_STRIDE_H
#define PHYSICS_ACTORS_STRIDE_H

#include "physics/actors/actors.h"
#include "physics/physics.h"

enum { MOST_SLIDES = 6 };

/* The cosine and the tangent of the steepest slope that can be walked, which is 50 degrees. */
#define WALKABLE 0.64
#define STEEPEST 1.2

/* The least y of a normal with which the capsule can stand on an edge. */
#define BAREST 0.01

/* A move that is being tried. */
typedef struct stride {
    physics_state *physics;
    physics_mover *mover;
    varve_convex shape;
    physics_hit walls[MOST_SLIDES];
    size_t wall_count;
    physics_hit met[MOST_SLIDES]; /* the walls and the ramps */
    size_t met_count;
    double climbed; /* how far above its feet it has walked on a ramp */
} stride;

static inline varve_vec3 level(varve_vec3 v) {
    return varve_v3(v.x, 0, v.z);
}

static inline bool is_pushable(const physics_hit *hit) {
    return hit->mover != NULL && hit->mover->status != PHYSICS_HELD;
}

/* Goes along a vector until the capsule touches something. Returns the share that it went. */
double stride_travel(stride *move, varve_vec3 along, physics_hit *hit);

/* Walks up ramps at full speed and slides along all else as if it were upright. */
void stride_slide(stride *move, varve_vec3 wanted);

/* Whether the actor can stand on what it has hit. */
bool stride_gives_footing(const stride *move, const physics_hit *hit);

/* Tries a walk that has met a wall again from higher up, and keeps whichever gets farthest. */
void stride_climb(stride *move, varve_vec3 wanted);

#endif
