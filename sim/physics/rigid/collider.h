/* Colliders: the convex pieces of a body and how its mass is spread. Bodies of one shape share one,
 * and so do pieces with one hull. */
#ifndef PHYSICS_RIGID_COLLIDER_H
#define PHYSICS_RIGID_COLLIDER_H

#include "containers/hash_map.h"
#include "geometry/bvh.h"
#include "physics/keys.h"
#include "physics/rigid/separation.h"

/* Its places are in the collider's frame: the body's axes, about its centre of mass. */
typedef struct rigid_piece {
    rigid_convex shape;
    rigid_pose pose;
    bool centred; /* the pose is the identity */
    bool is_box;
    varve_vec3 centre;
    double inner_radius, outer_radius; /* about that */
    varve_bounds box;
    struct rigid_shared_hull *shared;
} rigid_piece;

typedef struct rigid_collider {
    rigid_piece *pieces;
    uint32_t piece_count;
    const rigid_piece *thickest;
    const bvh *tree;     /* of the pieces, or NULL if they are few */
    varve_vec3 centre;   /* of mass, from the body's origin */
    double outer_radius; /* about that */
    double turn_radius;  /* no point of a core is farther: a radian of turn moves it by this, */
    double turn_reach;   /* and no turn brings the surface out by more than this */
    varve_bounds box;
    varve_axes inertia, inverse_inertia; /* of 1 kg */
    bool isotropic;                      /* every axis has the same inertia */

    uint64_t key;
    size_t uses;
    bvh own_tree;
} rigid_collider;

/* What is shared, by a hash of its definition. */
typedef struct rigid_colliders {
    hash_map colliders, hulls;
} rigid_colliders;

/* NULL if memory has run out. */
rigid_collider *rigid_take_collider(rigid_colliders *set, varve_memory *memory,
                                    const physics_body_def *def);
void rigid_release_collider(rigid_colliders *set, rigid_collider *collider);

/* Keeps a hull built while no collider has it, or stops doing so. False if memory has run out. */
bool rigid_hold_hull(rigid_colliders *set, varve_memory *memory, const physics_part_def *part,
                     bool hold);

static inline rigid_pose rigid_piece_pose(const rigid_pose *body, const rigid_piece *piece) {
    if (piece->centred) {
        return *body;
    }
    return (rigid_pose){matrix_mul(&body->axes, &piece->pose.axes),
                        rigid_to_outer(body, piece->pose.origin)};
}

/* The box about a box that has been turned and moved. */
static inline varve_bounds rigid_place_box(const rigid_pose *pose, varve_bounds box) {
    varve_vec3 half = varve_scale(bounds_extent(box), 0.5);
    varve_vec3 centre = rigid_to_outer(pose, bounds_centre(box));
    const varve_axes *m = &pose->axes;
    varve_vec3 reach = {fabs(m->x.x) * half.x + fabs(m->y.x) * half.y + fabs(m->z.x) * half.z,
                        fabs(m->x.y) * half.x + fabs(m->y.y) * half.y + fabs(m->z.y) * half.z,
                        fabs(m->x.z) * half.x + fabs(m->y.z) * half.y + fabs(m->z.z) * half.z};
    return (varve_bounds){varve_sub(centre, reach), varve_add(centre, reach)};
}

/* The tight box about a shape at a pose. */
varve_bounds rigid_convex_bounds(const rigid_convex *shape, const rigid_pose *pose);

/* A public shape as a piece, with its pose measured from `origin`. False for a triangle with no
 * area. */
bool rigid_convex_of(const varve_convex *from, varve_vec3 origin, hull_storage *storage,
                     rigid_convex *shape, rigid_pose *pose);

#endif
