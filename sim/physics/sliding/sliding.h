/* The sliding solver, whose bodies never turn. It finds velocities by sequential impulses
 * (projected Gauss-Seidel), and then moves each body in one swept straight line. */
#ifndef PHYSICS_SLIDING_SLIDING_H
#define PHYSICS_SLIDING_SLIDING_H

#include "physics/contact_cache.h"
#include "physics/physics.h"

/* The solver's copy of a mover, for one island. */
typedef struct sliding_body {
    varve_vec3 velocity;
    double inverse_mass; /* 0 unless it is of the island */
    varve_vec3 shift;    /* how far it is to go in this frame */
    double slop, margin;
    physics_mover *mover;
    varve_vec3 start_velocity;
    varve_vec3 traced;      /* a shift that is known to meet no solid */
    double clearance;       /* it can go this far and meet no solid that is not behind a contact */
    uint32_t first_contact; /* of those in which it yields */
    bool supported, pressing;
} sliding_body;

/* A separating plane. Nothing turns and every shape is convex, so two movers that stay on their own
 * sides of it for a frame cannot meet in that frame. */
typedef struct sliding_pair {
    sliding_body *a, *b;
    varve_vec3 normal; /* from b towards a */
    double distance;   /* at the start of the frame */
} sliding_pair;

typedef struct sliding_contact {
    sliding_pair pair; /* `a` is the one that yields: the later in the island */
    double friction;
    double normal_impulse; /* accumulated over the frame, as is the next */
    varve_vec3 friction_impulse;
    uint32_t next;       /* of a's contacts */
    double overshoot;    /* the squared speed that a fall gains after it should have ended */
    double impact_speed; /* of its first impact in this frame */
    varve_id other;
    varve_vec3 point;
} sliding_contact;

typedef struct sliding_solver {
    physics_state *physics;
    /* The island's bodies by rank, then `fixed`, then the other movers that they can reach. There
     * is room for every mover, so the pointers into it hold. */
    VARVE_LIST(sliding_body) bodies;
    size_t island_count;
    sliding_body *fixed;            /* it stands for every solid */
    VARVE_LIST(sliding_pair) pairs; /* within reach of each other, but not in contact */
    VARVE_LIST(sliding_contact) contacts;
    bool bounced; /* in this island */
    double lost;  /* the energy that its impacts should have taken */
} sliding_solver;

/* The distance between a pair's planes once both have moved. */
static inline double sliding_final_distance(const sliding_pair *pair) {
    return pair->distance + varve_dot(pair->normal, varve_sub(pair->a->shift, pair->b->shift));
}

static inline double sliding_pair_slop(const sliding_pair *pair) {
    return varve_min(pair->a->slop, pair->b->slop);
}

/* step.c */
sliding_solver *sliding_create(physics_state *physics);
varve_status sliding_step(physics_state *physics);
sliding_body *sliding_add_body(sliding_solver *solver, physics_mover *mover, double inverse_mass);

/* A body, for a pass that reads each one's mover in turn. A large island does not fit the cache,
 * so this prefetches a later one. */
sliding_body *sliding_body_in_turn(const sliding_solver *solver, size_t rank);

/* The same, for a pass that looks each contact up in the contact cache. */
sliding_contact *sliding_contact_in_turn(const sliding_solver *solver, size_t index);

/* collide.c */
varve_status sliding_collide(sliding_solver *solver);
varve_status sliding_add_contact(sliding_solver *solver, sliding_pair pair, varve_id other,
                                 varve_vec3 point);

/* velocities.c */
void sliding_solve_impacts(sliding_solver *solver);
void sliding_solve_velocities(sliding_solver *solver);
void sliding_limit_energy(sliding_solver *solver);
void sliding_release_jams(sliding_solver *solver);

/* positions.c */
varve_status sliding_solve_positions(sliding_solver *solver);

#endif
