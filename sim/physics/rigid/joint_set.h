/* The joints of a world: their keys, their state, and how they come and go. */
#ifndef PHYSICS_RIGID_JOINT_SET_H
#define PHYSICS_RIGID_JOINT_SET_H

#include "containers/hash_map.h"
#include "physics/movers.h"

enum { RIGID_MOST_JOINTS = 1000000 };
enum { RIGID_BALL, RIGID_HINGE, RIGID_ROPE };

typedef struct rigid_joint_def {
    varve_id id;
    int32_t kind;
    varve_id body, other;
    varve_vec3 position, axis, to;
    varve_vec2 limits;
    double length, break_force;
    bool collide;
} rigid_joint_def;

/* One side of a joint, in its body's frame and from its origin; or in the world. */
typedef struct rigid_joint_side {
    varve_vec3 anchor, axis;
    varve_vec3 mark; /* across the axis; the two agree at an angle of 0 */
} rigid_joint_side;

typedef struct rigid_joint {
    rigid_joint_def def;
    rigid_joint_side sides[2];
    varve_vec3 impulse, moment; /* on `body` in a substep, to warm-start the next */
    double limit_impulse;
} rigid_joint;

typedef struct rigid_joint_set {
    VARVE_LIST(rigid_joint) list;
    hash_map index_of_id; /* derived, as is each body's list of its joints */
} rigid_joint_set;

static inline bool rigid_has_limits(const rigid_joint_def *def) {
    return fabs(def->limits.x) <= 180;
}

/* joint_keys.c */
extern const varve_table rigid_joint_table, rigid_joint_state_table, rigid_break_table;

/* joint_set.c */
varve_status rigid_add_joint(physics_state *physics, const rigid_joint_def *def);
varve_status rigid_apply_add_joint(void *state, const varve_call *call);
varve_status rigid_derive_joints(physics_state *physics);

/* Wakes its bodies. False if there is no such joint. */
bool rigid_remove_joint(physics_state *physics, varve_id id);
void rigid_remove_joints_of(physics_state *physics, const physics_mover *mover);

/* The body at the other end of one of a body's joints, or NULL for the world. */
physics_mover *rigid_partner_of(const physics_state *physics, const physics_mover *mover,
                                size_t joint);

/* Whether a joint keeps a body from colliding with another mover. */
bool rigid_joint_bars_contact(const physics_state *physics, const physics_mover *mover,
                              const physics_mover *other);

#endif
