/* Turns the patches that the narrow phase finds for one body into the manifolds that it keeps. */
#ifndef PHYSICS_RIGID_MANIFOLDS_H
#define PHYSICS_RIGID_MANIFOLDS_H

#include "physics/rigid/solver.h"
#include "platform/compiler.h"

/* Normals within 1.8 degrees are one. */
#define RIGID_SAME_NORMAL 0.9995

/* The other side of a contact. */
typedef struct rigid_partner {
    varve_id id;
    physics_mover *mover;
    uint32_t solver_body;
    varve_vec3 offset; /* from its centre to the body's, once they have met */
    double time;       /* the share of the frame after which they do */
} rigid_partner;

/* A manifold in the making. Its points are measured from the body's centre of mass. */
typedef struct rigid_draft {
    rigid_partner partner;
    varve_vec3 normal;
    double depth; /* the least separation */
    uint32_t count;
    rigid_point points[2 * RIGID_MOST_POINTS];
} rigid_draft;

/* A patch with a part of a solid, and the offset of the plane that bounds the part there. */
typedef struct rigid_solid_patch {
    rigid_patch patch;
    const rigid_obstacle *obstacle;
    varve_vec3 along;
    double depth, offset;
} rigid_solid_patch;

/* What is to be done for a body. It is settled ahead, so that its data can be prefetched. */
typedef struct rigid_plan {
    VARVE_LIST(uint32_t) partners; /* by manifold: the other's rank, or PHYSICS_NONE if it goes */
    VARVE_LIST(uint32_t) fresh;    /* the neighbours with which none holds */
} rigid_plan;

enum { RIGID_PLANS = 3 };

/* One worker's, for one body at a time. A list that cannot grow leaves things out, and its pool's
 * failure then ends the step. */
typedef struct rigid_scratch {
    rigid_solver *solver;
    rigid_chunk *chunk;
    rigid_stepped *stepped;
    uint32_t rank;
    rigid_plan plans[RIGID_PLANS];
    physics_found solids;
    rigid_obstacles obstacles;
    VARVE_LIST(rigid_manifold) old;
    VARVE_LIST(rigid_draft) drafts;
    VARVE_LIST(rigid_solid_patch) patches;
    VARVE_LIST(sort_item) order;
    /* For a body of many pieces among many obstacles: a tree of those, and the ones near a piece.
     */
    bool has_tree;
    bvh obstacle_tree;
    VARVE_LIST(varve_bounds) obstacle_boxes;
    VARVE_LIST(sort_item) candidates;
    char apart[CACHE_LINE];
} rigid_scratch;

/* Lengths below this are no reason to tell two points apart. */
static inline double rigid_tolerance(const physics_mover *mover) {
    return mover->margin / 8;
}

/* Turns a patch from a piece's frame to the world's axes, and returns its least separation. */
double rigid_place_patch(rigid_patch *patch, const rigid_pose *piece);

/* Adds a patch to the draft with its partner and its normal, or begins another. */
void rigid_draft_patch(rigid_scratch *scratch, const rigid_partner *partner,
                       const rigid_patch *patch, double depth);

/* Makes a manifold of each draft, warm-started from the old ones. */
void rigid_finish_drafts(rigid_scratch *scratch);

/* Whether two awake bodies have hardly moved on each other since a manifold was found. */
bool rigid_manifold_holds(const rigid_manifold *manifold, const rigid_profile *a,
                          const rigid_profile *b);

/* Makes contacts of the body's manifolds that hold, and moves the rest to `old`. */
void rigid_recycle(rigid_scratch *scratch, const rigid_plan *plan);

/* seams.c: drafts the body's contacts with the solids. */
void rigid_collide_with_solids(rigid_scratch *scratch);

#endif
