/* What the files of convex geometry share. A shape's core is what is left without its radius: a
 * point, a segment, a triangle or a box. */
#ifndef GEOMETRY_CONVEX_H
#define GEOMETRY_CONVEX_H

#include <varve/shape.h>

typedef struct convex_segment {
    varve_vec3 from, along;
} convex_segment;

/* The point of a core that is nearest to something, and the way from there to that thing. */
typedef struct convex_nearest {
    varve_vec3 point, away;
    double squared; /* the length of `away` */
} convex_nearest;

static inline double convex_radius(const varve_convex *shape) {
    return shape->kind == VARVE_TRIANGLE ? 0 : shape->radius;
}

static inline varve_vec3 convex_anchor(const varve_convex *shape) {
    return shape->kind == VARVE_TRIANGLE ? shape->corners[0] : shape->centre;
}

static inline varve_vec3 convex_abs(varve_vec3 v) {
    return varve_v3(fabs(v.x), fabs(v.y), fabs(v.z));
}

static inline varve_vec3 convex_clamp(varve_vec3 v, varve_vec3 half) {
    return varve_lowest(varve_highest(v, varve_scale(half, -1)), half);
}

/* Anticlockwise, and as long as twice the area. */
static inline varve_vec3 convex_face(const varve_vec3 corners[3]) {
    return varve_cross(varve_sub(corners[1], corners[0]), varve_sub(corners[2], corners[0]));
}

static inline convex_segment convex_spine(const varve_convex *capsule) {
    varve_vec3 half = varve_scale(capsule->axes.y, capsule->half.y);
    return (convex_segment){varve_sub(capsule->centre, half), varve_scale(half, 2)};
}

varve_convex convex_shifted(const varve_convex *shape, varve_vec3 by);

/* A length beyond all the rounding in sums over two shapes that stand near the origin. */
double convex_noise(const varve_convex *a, const varve_convex *b);

convex_nearest convex_nearest_point(const varve_convex *shape, varve_vec3 point);
convex_nearest convex_nearest_segment(const varve_convex *shape, convex_segment segment);

/* The gap between any two cores, whether they overlap or not. It is exact, but not quick. */
varve_gap convex_core_gap(const varve_convex *a, const varve_convex *b);

#endif
