/* Measures of boxes, beyond those in the public <varve/maths.h>. */
#ifndef GEOMETRY_BOUNDS_H
#define GEOMETRY_BOUNDS_H

#include <varve/solids.h>

static inline bool vec3_equal(varve_vec3 a, varve_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* The box that holds nothing: a union with it changes no other. */
static inline varve_bounds bounds_empty(void) {
    return (varve_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline varve_bounds bounds_include(varve_bounds box, varve_vec3 point) {
    return (varve_bounds){varve_lowest(box.low, point), varve_highest(box.high, point)};
}

static inline varve_bounds bounds_of_points(const varve_vec3 *points, size_t count) {
    varve_bounds box = bounds_empty();
    for (size_t i = 0; i < count; i++) {
        box = bounds_include(box, points[i]);
    }
    return box;
}

static inline varve_bounds bounds_of_ray(const varve_ray *ray) {
    return varve_bounds_between(ray->from, varve_add(ray->from, ray->along));
}

static inline varve_bounds bounds_shift(varve_bounds box, varve_vec3 by) {
    return (varve_bounds){varve_add(box.low, by), varve_add(box.high, by)};
}

static inline varve_vec3 bounds_extent(varve_bounds box) {
    return varve_sub(box.high, box.low);
}

static inline varve_vec3 bounds_centre(varve_bounds box) {
    return varve_scale(varve_add(box.low, box.high), 0.5);
}

/* The axis along which a vector is longest; the lowest of equals. */
static inline int longest_axis(varve_vec3 v) {
    if (fabs(v.x) >= fabs(v.y) && fabs(v.x) >= fabs(v.z)) {
        return 0;
    }
    return fabs(v.y) >= fabs(v.z) ? 1 : 2;
}

static inline bool bounds_contain(varve_bounds outer, varve_bounds inner) {
    return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y && outer.low.z <= inner.low.z &&
           outer.high.x >= inner.high.x && outer.high.y >= inner.high.y &&
           outer.high.z >= inner.high.z;
}

/* The opposite of varve_bounds_touch, with one branch that is hard to predict instead of six. */
static inline bool bounds_apart(const varve_bounds *a, const varve_bounds *b) {
    varve_vec3 gaps = varve_highest(varve_sub(a->low, b->high), varve_sub(b->low, a->high));
    return varve_max(varve_max(gaps.x, gaps.y), gaps.z) > 0;
}

/* The square of the distance between two boxes. */
static inline double bounds_distance2(varve_bounds a, varve_bounds b) {
    varve_vec3 gap = varve_highest(varve_sub(a.low, b.high), varve_sub(b.low, a.high));
    gap = varve_highest(gap, varve_v3(0, 0, 0));
    return varve_dot(gap, gap);
}

#endif
