/* What a body has under the rigid solver, and what the rest of physics may ask of that solver. */
#ifndef PHYSICS_RIGID_BODY_H
#define PHYSICS_RIGID_BODY_H

#include "physics/obstacles.h"
#include "physics/rigid/collider.h"

#include <varve/bodies.h>

/* In radians a second. */
#define RIGID_TOP_SPIN 1e6

/* The separation of a point that a manifold does not use, which no speed can close. */
#define RIGID_UNUSED 1e15F

/* The shift of a manifold that must be found afresh. */
#define RIGID_STALE 1e6F

/* Its lever is r x normal, for the way r to it from the manifold's anchor. */
typedef struct rigid_manifold_point {
    float lever[3], separation;
} rigid_manifold_point;

/* Those on body a, in one substep. */
typedef struct rigid_impulses {
    float points[RIGID_MOST_POINTS];
    float twist, friction[3], rolling[3];
} rigid_impulses;

/* How two bodies have moved since their points were found: a's shift on b, and the turn of each. */
typedef struct rigid_drift {
    float shift[3], turn_a[3], turn_b[3];
} rigid_drift;

/* Up to four points of contact with one normal, which body a keeps from frame to frame. Vectors are
 * along the world's axes. The solver reads it in rows of four floats; it is hashed and saved as
 * words, so its layout is frozen. */
typedef struct rigid_manifold {
    varve_id other;
    uint32_t count;
    rigid_drift drift;
    float normal[3];                /* from b towards a */
    float anchor_a[3], anchor_b[3]; /* friction acts at one point, this far from each centre */
    rigid_manifold_point points[RIGID_MOST_POINTS];
    rigid_impulses impulses;
} rigid_manifold;

/* How far a body has gone and turned while it has kept near one place, and for how long. */
typedef struct rigid_stay {
    varve_vec3 shift, turn;
    double time;
} rigid_stay;

/* The mover has the origin's position, and the velocity of the centre of mass. */
typedef struct rigid_body {
    /* What every pass of a step reads comes first. Only the first three of these are saved. */
    quaternion orientation;
    varve_vec3 angular_velocity;
    VARVE_LIST(rigid_manifold) manifolds;
    VARVE_LIST(uint32_t) joints;
    rigid_collider *collider;
    varve_vec3 centre;      /* of mass, in the world */
    double lookout;         /* how far around its flight it looks for contacts */
    double rolling;         /* the arm of its rolling friction */
    double platform_travel; /* in this frame, of the fastest platform that comes near */
    bool displaced;         /* it was just put where it is, so no manifold with it holds */
    bool spins;

    /* Saved too. */
    int32_t moved_frame;
    varve_vec3 rest_turn;   /* how far it has turned while it has been still */
    rigid_stay sway, dwell; /* within a few millimetres, and within about its own size */
    double lent_mass;       /* in the last frame, because of its load */
    varve_impact impact;

    /* Derived. */
    varve_vec3 degrees;
    double tilt; /* in degrees too */
    double energy;
} rigid_body;

static inline float rigid_load_of(const rigid_manifold *manifold) {
    const float *points = manifold->impulses.points;
    return points[0] + points[1] + points[2] + points[3];
}

static inline rigid_pose rigid_pose_of(const physics_mover *mover) {
    return (rigid_pose){mover->shape.axes, mover->rigid->centre};
}

/* body.c */
varve_status rigid_derive_body(physics_state *physics, physics_mover *mover);
void rigid_free_body(physics_state *physics, rigid_body *body);

/* Works out all that follows from the origin's position and the orientation. */
void rigid_place(physics_mover *mover);

/* Works out the reach, and the energy, which follow from the velocities too. */
void rigid_refit(const varve_context *context, physics_mover *mover);
void rigid_stop(physics_mover *mover);

/* The inverse of its inertia tensor, along the world's axes. */
varve_axes rigid_inverse_inertia(const physics_mover *mover);
void rigid_apply_impulse(physics_mover *mover, varve_vec3 impulse, varve_vec3 point);
varve_vec3 rigid_velocity_at(const physics_mover *mover, varve_vec3 point);

/* The largest sphere about the centre of its thickest piece. */
varve_convex rigid_core(const physics_mover *mover);

/* queries.c */

/* Whether a mover is close to a body, or will come so in this frame. */
bool rigid_comes_near(const varve_context *context, const physics_mover *mover,
                      const physics_mover *body);

/* Whether a body is more than `depth` into a part of a solid of some mask. */
bool rigid_overlaps(varve_context *context, uint32_t mask, const physics_mover *body, double depth);

/* As physics_meet, against a body. */
bool rigid_meet(const varve_convex *shape, double slop, varve_vec3 along, const physics_mover *body,
                physics_hit *hit);

/* Replaces the hit if the ray meets the body sooner. */
void rigid_cast(const physics_mover *body, const varve_ray *ray, varve_hit *hit);

/* Gives the sink the body's pieces near a box; a hull as its triangles and its inner sphere. */
bool rigid_gather(const physics_mover *body, varve_bounds box, varve_part_sink *sink, void *user);

/* A piece that is not a hull, in the world. */
varve_convex rigid_piece_shape(const physics_mover *body, const rigid_piece *piece);

/* step.c */
struct rigid_solver *rigid_create(physics_state *physics, double substep_rate);
varve_status rigid_step(physics_state *physics);

/* saving.c */
uint64_t rigid_hash_body(const rigid_body *body, uint64_t seed);
void rigid_visit_body(physics_state *physics, varve_visitor *visitor, physics_mover *mover);

/* views.c: the parts that are shapes, or the hulls, by the array's role; and their ids. */
void rigid_publish(const physics_state *physics, const varve_array *array, const varve_array *ids,
                   varve_publisher *publisher);

/* service.c */
extern const varve_body_service rigid_service;

#endif
