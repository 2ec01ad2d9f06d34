/* The narrow phase's geometry: how two convex pieces stand to each other, and where they touch. */
#ifndef PHYSICS_RIGID_SEPARATION_H
#define PHYSICS_RIGID_SEPARATION_H

#include "geometry/hull.h"
#include "geometry/quaternion.h"

#include <varve/shape.h>

enum { RIGID_MOST_POINTS = 4 };

typedef struct rigid_pose {
    varve_axes axes;
    varve_vec3 origin;
} rigid_pose;

/* A polyhedron; or, if `hull` is NULL, all points within a radius of the segment from -half_length
 * to half_length along y, which is called its core. */
typedef struct rigid_convex {
    const hull *hull;
    double radius, half_length;
} rigid_convex;

/* Which shape has the face that parts the two, or nearly. */
typedef enum rigid_feature { RIGID_NO_FACE, RIGID_FACE_OF_A, RIGID_FACE_OF_B } rigid_feature;

/* All vectors here are in the first shape's frame. */
typedef struct rigid_separation {
    double distance;   /* along the normal; negative by the depth of an overlap */
    varve_vec3 normal; /* from b towards a */
    rigid_feature feature;
    uint32_t face;
    varve_vec3 point; /* on a's core; only with no face, or between round shapes and hulls */
    const hull_face *incident; /* where two edges cross and one has the face, the other's face */
} rigid_separation;

typedef struct rigid_point {
    varve_vec3 core; /* on a's core */
    double separation;
    double radius; /* a's surface is this far from its core, against the normal */
} rigid_point;

/* Where two pieces touch, or are about to. */
typedef struct rigid_patch {
    varve_vec3 normal;
    double time; /* the share of their motion after which the points were found */
    uint32_t count;
    rigid_point points[RIGID_MOST_POINTS];
} rigid_patch;

static inline varve_vec3 rigid_to_outer(const rigid_pose *pose, varve_vec3 point) {
    return varve_add(pose->origin, varve_rotate(&pose->axes, point));
}

static inline varve_vec3 rigid_to_inner(const rigid_pose *pose, varve_vec3 point) {
    return varve_unrotate(&pose->axes, varve_sub(point, pose->origin));
}

/* b's pose in a's frame. */
static inline rigid_pose rigid_relative(const rigid_pose *a, const rigid_pose *b) {
    return (rigid_pose){matrix_relative(&a->axes, &b->axes), rigid_to_inner(a, b->origin)};
}

static inline rigid_pose rigid_inverse(const rigid_pose *pose) {
    return (rigid_pose){matrix_transpose(&pose->axes),
                        varve_scale(varve_unrotate(&pose->axes, pose->origin), -1)};
}

/* The support function, in the shape's own frame. */
static inline double rigid_extent(const rigid_convex *shape, varve_vec3 direction) {
    if (shape->hull == NULL) {
        return fabs(direction.y) * shape->half_length + shape->radius;
    }
    double farthest = -INFINITY;
    for (uint32_t i = 0; i < shape->hull->vertex_count; i++) {
        farthest = varve_max(varve_dot(shape->hull->vertices[i], direction), farthest);
    }
    return farthest;
}

/* The nearest points of two segments, as a share of each. */
void rigid_nearest_on_segments(varve_vec3 from_a, varve_vec3 along_a, varve_vec3 from_b,
                               varve_vec3 along_b, double *share_a, double *share_b);

/* In all of these `pose` is b's in a's frame. They may stop at any plane that shows the distance to
 * be above `limit`. Between hulls that are apart, the distance is a lower bound. */
rigid_separation rigid_separate_hulls(const hull *a, const hull *b, const rigid_pose *pose,
                                      double limit);
rigid_separation rigid_separate(const rigid_convex *a, const rigid_convex *b,
                                const rigid_pose *pose, double limit);

/* A shape cast by conservative advancement: moves a by `along` until it is within `touching` of b,
 * or can no longer reach it. False if it never comes within `margin`. It sets the share that was
 * gone and how the two stand there, and moves `pose` to match. */
bool rigid_advance(const rigid_convex *a, const rigid_convex *b, rigid_pose *pose, varve_vec3 along,
                   double touching, double margin, double *time, rigid_separation *separation);

/* The points that are within `margin` of touching, now or after a has moved by `along`. Their
 * separations are as of now. False if there are none. */
bool rigid_collide(const rigid_convex *a, const rigid_convex *b, rigid_pose pose, varve_vec3 along,
                   double tolerance, double margin, rigid_patch *patch);

/* The same with only that face of b which looks most like patch->normal, whatever else is nearer,
 * and at patch->time. */
bool rigid_collide_with_face(const rigid_convex *a, const hull *b, rigid_pose pose,
                             varve_vec3 along, double tolerance, double margin, rigid_patch *patch);

/* Keeps the deepest of some points, and those that span the largest area with it. Points within
 * an eighth of `tolerance` of the deepest are preferred. Returns how many are left, at the start.
 */
uint32_t rigid_reduce(rigid_point *points, uint32_t count, varve_vec3 normal, double tolerance);

#endif
