/* The line from + along * t against a box, by the slab method: on each axis the line is between the
 * box's two planes for an interval of t, and it is in the box where the three intervals overlap. */
#ifndef GEOMETRY_RAY_BOX_H
#define GEOMETRY_RAY_BOX_H

#include <varve/maths.h>

/* The line misses if enter > leave. Either may be negative or infinite. */
typedef struct ray_box_span {
    double enter, leave;
    int axis;    /* of the face that it enters by; the lowest one at an edge */
    bool grazes; /* it lies in the plane of a face */
} ray_box_span;

/* Narrows a span to one slab. False if the line runs beside the slab. */
static inline bool ray_box_slab(ray_box_span *span, int axis, double from, double along, double low,
                                double high) {
    if (along == 0) {
        span->grazes |= from == low || from == high;
        return !(from < low || from > high);
    }
    double enter = (along < 0 ? from - high : low - from) / fabs(along);
    double leave = (along < 0 ? from - low : high - from) / fabs(along);
    span->leave = varve_min(span->leave, leave);
    if (enter > span->enter) {
        span->enter = enter;
        span->axis = axis;
    }
    return true;
}

/* It divides, so that t is fit to be a result. */
static inline ray_box_span ray_box_clip(varve_vec3 from, varve_vec3 along, varve_bounds box) {
    ray_box_span span = {.enter = -INFINITY, .leave = INFINITY};
    if (ray_box_slab(&span, 0, from.x, along.x, box.low.x, box.high.x) &&
        ray_box_slab(&span, 1, from.y, along.y, box.low.y, box.high.y) &&
        ray_box_slab(&span, 2, from.z, along.z, box.low.z, box.high.z)) {
        return span;
    }
    return (ray_box_span){.enter = INFINITY, .leave = -INFINITY};
}

/* The first t from 0 to `limit` at which the ray is in the box, or -1. */
static inline double ray_box_enter(varve_vec3 from, varve_vec3 along, varve_bounds box,
                                   double limit) {
    ray_box_span span = ray_box_clip(from, along, box);
    double enter = varve_max(span.enter, 0);
    return enter <= varve_min(span.leave, limit) ? enter : -1;
}

/* 1 / along. A huge finite value stands in for infinity, which would give NaN on a box's face. */
static inline varve_vec3 ray_box_inverse(varve_vec3 along) {
    return varve_v3(fabs(along.x) > 1e-200 ? 1 / along.x : 1e200,
                    fabs(along.y) > 1e-200 ? 1 / along.y : 1e200,
                    fabs(along.z) > 1e-200 ? 1 / along.z : 1e200);
}

/* Whether the ray is in the box at some t from 0 to `limit`, with no branch or division: for
 * culling many boxes. It may be wrong about a ray that only touches, so pad the boxes. */
static inline bool ray_box_crosses(const varve_bounds *box, varve_vec3 from, varve_vec3 inverse,
                                   double limit) {
    varve_vec3 to_low = varve_mul(varve_sub(box->low, from), inverse);
    varve_vec3 to_high = varve_mul(varve_sub(box->high, from), inverse);
    varve_vec3 enter = varve_lowest(to_low, to_high), leave = varve_highest(to_low, to_high);
    return varve_max(varve_max(enter.x, enter.y), varve_max(enter.z, 0)) <=
           varve_min(varve_min(leave.x, leave.y), varve_min(leave.z, limit));
}

/* The same for a box that moves: a ray from the origin against the two boxes' Minkowski difference.
 */
static inline bool ray_box_sweeps(const varve_bounds *moving, varve_vec3 inverse,
                                  const varve_bounds *box) {
    varve_bounds shifts = {varve_sub(box->low, moving->high), varve_sub(box->high, moving->low)};
    return ray_box_crosses(&shifts, varve_v3(0, 0, 0), inverse, 1);
}

#endif
