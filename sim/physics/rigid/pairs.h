/* The middle phase: which pieces of a body may meet one other convex shape. */
#ifndef PHYSICS_RIGID_PAIRS_H
#define PHYSICS_RIGID_PAIRS_H

#include "physics/rigid/body.h"

/* A walk over those pieces. Poses have the world's axes, about the body's centre of mass. */
typedef struct rigid_near_pieces {
    const rigid_collider *collider;
    const varve_axes *axes;
    bvh_search search;
    const rigid_piece *piece; /* the current one, */
    rigid_pose pose;          /* and where it is */
} rigid_near_pieces;

/* The pieces that may touch a box, which is measured from the centre of mass. */
static inline void rigid_find_pieces(rigid_near_pieces *walk, const physics_mover *body,
                                     varve_bounds box) {
    walk->collider = body->rigid->collider;
    walk->axes = &body->shape.axes;
    rigid_pose inverse = {.axes = matrix_transpose(walk->axes)};
    walk->search = bvh_search_box(walk->collider->tree, walk->collider->piece_count,
                                  rigid_place_box(&inverse, box));
}

static inline bool rigid_next_piece(rigid_near_pieces *walk) {
    uint32_t item;
    while (bvh_search_next(&walk->search, &item)) {
        walk->piece = &walk->collider->pieces[item];
        if (!bounds_apart(&walk->piece->box, &walk->search.box)) {
            walk->pose = rigid_piece_pose(&(rigid_pose){.axes = *walk->axes}, walk->piece);
            return true;
        }
    }
    return false;
}

/* The first contact of a shape that moves by `along` with a body's pieces. The shape's pose is
 * measured from the body's centre of mass, and so is what is found. A piece that the shape starts
 * more than `too_deep` in is passed over. */
typedef struct rigid_cast_hit {
    double time;
    double distance; /* at the start, along the normal */
    varve_vec3 normal, point;
} rigid_cast_hit;

bool rigid_cast_at_body(const rigid_convex *shape, const rigid_pose *pose, varve_vec3 along,
                        const physics_mover *body, double touching, double too_deep,
                        rigid_cast_hit *hit);

/* The same against one shape. It replaces a hit that is later. */
bool rigid_cast_at_convex(const rigid_convex *shape, const rigid_pose *pose, varve_vec3 along,
                          const rigid_convex *fixed, const rigid_pose *fixed_pose, double touching,
                          double too_deep, rigid_cast_hit *hit);

#endif
