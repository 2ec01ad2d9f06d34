/* Actors: upright capsules that walk, moved by a kinematic character controller. */
#ifndef PHYSICS_ACTORS_ACTORS_H
#define PHYSICS_ACTORS_ACTORS_H

#include "physics/movers.h"

enum { PHYSICS_MOST_LIMBS = 64, PHYSICS_MOST_WAYPOINTS = 1000000 };

/* The range of the speed at which a route is walked. */
#define PHYSICS_ROUTE_SPEED .unit = "m/s", .min = 1e-3, .max = PHYSICS_TOP_SPEED

typedef VARVE_LIST(varve_shape) physics_shapes;

typedef struct physics_actor_def {
    varve_id id;
    varve_vec3 position;
    bool on_ground;
    double radius, height;
    varve_vec3 velocity;
    double mass, step_height;
    physics_shapes limbs;
    double sway, sway_frequency;
    VARVE_LIST(varve_vec3) route;
    double speed;
    physics_layer_def layers;
} physics_actor_def;

/* What a mover has only if it is an actor. */
typedef struct physics_actor {
    physics_actor_def def;
    varve_vec3 walk;  /* its own velocity, */
    varve_vec3 drift; /* what gravity and pushes add, */
    varve_vec3 pace;  /* and how fast it really went */
    int32_t waypoint; /* the point of its route that it heads for; their count once it is done */
    bool grounded;
    bool exact; /* for one step: it meets sediment's voxels, and not its colliders */
    VARVE_LIST(varve_convex) limbs;
    VARVE_LIST(physics_outline) limb_outlines;

    /* For one step under the rigid solver. */
    varve_id support;       /* what it stands on */
    varve_vec3 foothold;    /* where, if that is a body, in that body's frame */
    varve_vec3 carry;       /* how far platforms take it */
    double platform_travel; /* of the fastest that comes near */
    bool carried;           /* it is being taken along just now */
} physics_actor;

/* keys.c */
extern const varve_table physics_actor_table, physics_limb_table;

/* actors.c */
varve_status physics_add_actor(physics_state *physics, const physics_actor_def *def);
varve_status physics_derive_actor(physics_state *physics, physics_mover *mover,
                                  physics_outline *outline);
void physics_free_actor(physics_actor *actor);

/* commands.c */
extern const varve_table physics_walk_table, physics_walk_to_table, physics_pose_table;
varve_status physics_apply_walk(void *state, const varve_call *call);
varve_status physics_apply_walk_to(void *state, const varve_call *call);
varve_status physics_apply_pose(void *state, const varve_call *call);
varve_status physics_apply_add_actor(void *state, const varve_call *call);

/* carry.c: the first before the bodies and the platforms move, and the second after. */
void physics_plan_carries(physics_state *physics);
varve_vec3 physics_carry_of(const physics_state *physics, const physics_mover *mover);

/* limbs.c */
varve_status physics_make_limbs(varve_memory *memory, physics_actor *actor);
void physics_place_limbs(physics_actor *actor, varve_vec3 centre, double time);

/* route.c */
extern const varve_table physics_arrival_table;

static inline bool physics_on_route(const physics_actor *actor) {
    return (size_t)actor->waypoint < actor->def.route.count;
}

/* Turns an actor that is on its route towards its waypoint. Returns the seconds that it needs to
 * get there, which are infinite if it is on none. */
double physics_steer(physics_mover *mover);

/* If the actor is at its waypoint, raises `arrived` and goes on to the next, or stops. */
bool physics_arrive(physics_state *physics, physics_mover *mover);

/* walk.c */
varve_status physics_move_actors(physics_state *physics);

#endif
