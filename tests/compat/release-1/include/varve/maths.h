/* Vectors, boxes, random numbers, and the functions that libm rounds differently from machine to
 * machine. Of libm, only sqrt, fabs, floor, ceil, rint, fmod, ldexp and frexp are safe in a
 * simulation. The structs here are plain values whose layout is frozen. */
#ifndef VARVE_MATHS_H
#define VARVE_MATHS_H

#include <varve/base.h>

#include <math.h>

#define VARVE_PI 3.14159265358979323846

typedef struct varve_vec2 {
    double x, y;
} varve_vec2;

typedef struct varve_vec3 {
    double x, y, z;
} varve_vec3;

typedef struct varve_ivec2 {
    int32_t x, y;
} varve_ivec2;

typedef struct varve_ivec3 {
    int32_t x, y, z;
} varve_ivec3;

/* A rotation, as the directions that it gives the three axes. */
typedef struct varve_axes {
    varve_vec3 x, y, z;
} varve_axes;

/* A box along the world's axes. Both corners belong to it. */
typedef struct varve_bounds {
    varve_vec3 low, high;
} varve_bounds;

/* Angles are in radians unless the name says degrees. Multiples of 90 degrees are exact. */
VARVE_API double varve_sin(double angle);
VARVE_API double varve_cos(double angle);
VARVE_API double varve_sin_degrees(double angle);
VARVE_API double varve_cos_degrees(double angle);
VARVE_API double varve_atan2(double y, double x);
VARVE_API double varve_exp(double x);
VARVE_API double varve_log(double x);
VARVE_API double varve_cbrt(double x);

/* Right-handed, about the fixed x, y and z axes in turn. */
VARVE_API varve_axes varve_rotation(varve_vec3 degrees);

/* Unlike fmin and fmax, these treat the two zeros alike on every processor. */
static inline double varve_min(double a, double b) {
    return a < b ? a : b;
}

static inline double varve_max(double a, double b) {
    return a > b ? a : b;
}

/* NaN gives `low`, so the result is always safe to convert to an integer. */
static inline double varve_clamp(double x, double low, double high) {
    return varve_min(varve_max(x, low), high);
}

static inline varve_vec3 varve_v3(double x, double y, double z) {
    varve_vec3 v = {x, y, z};
    return v;
}

static inline double varve_component(varve_vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline varve_vec3 varve_add(varve_vec3 a, varve_vec3 b) {
    return varve_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline varve_vec3 varve_sub(varve_vec3 a, varve_vec3 b) {
    return varve_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline varve_vec3 varve_mul(varve_vec3 a, varve_vec3 b) {
    return varve_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline varve_vec3 varve_scale(varve_vec3 v, double factor) {
    return varve_v3(v.x * factor, v.y * factor, v.z * factor);
}

/* from + along * t */
static inline varve_vec3 varve_advance(varve_vec3 from, varve_vec3 along, double t) {
    return varve_add(from, varve_scale(along, t));
}

static inline varve_vec3 varve_lerp(varve_vec3 a, varve_vec3 b, double t) {
    return varve_advance(a, varve_sub(b, a), t);
}

static inline double varve_dot(varve_vec3 a, varve_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline varve_vec3 varve_cross(varve_vec3 a, varve_vec3 b) {
    return varve_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double varve_length(varve_vec3 v) {
    return sqrt(varve_dot(v, v));
}

/* The zero vector stays zero. */
static inline varve_vec3 varve_normalize(varve_vec3 v) {
    double length = varve_length(v);
    return length > 0 ? varve_v3(v.x / length, v.y / length, v.z / length) : varve_v3(0, 0, 0);
}

static inline varve_vec3 varve_lowest(varve_vec3 a, varve_vec3 b) {
    return varve_v3(varve_min(a.x, b.x), varve_min(a.y, b.y), varve_min(a.z, b.z));
}

static inline varve_vec3 varve_highest(varve_vec3 a, varve_vec3 b) {
    return varve_v3(varve_max(a.x, b.x), varve_max(a.y, b.y), varve_max(a.z, b.z));
}

static inline varve_vec3 varve_rotate(const varve_axes *axes, varve_vec3 v) {
    return varve_advance(varve_advance(varve_scale(axes->x, v.x), axes->y, v.y), axes->z, v.z);
}

static inline varve_vec3 varve_unrotate(const varve_axes *axes, varve_vec3 v) {
    return varve_v3(varve_dot(axes->x, v), varve_dot(axes->y, v), varve_dot(axes->z, v));
}

/* The smallest box that holds two points. */
static inline varve_bounds varve_bounds_between(varve_vec3 a, varve_vec3 b) {
    varve_bounds box = {varve_lowest(a, b), varve_highest(a, b)};
    return box;
}

static inline varve_bounds varve_bounds_union(varve_bounds a, varve_bounds b) {
    varve_bounds box = {varve_lowest(a.low, b.low), varve_highest(a.high, b.high)};
    return box;
}

static inline varve_bounds varve_bounds_grow(varve_bounds box, double margin) {
    varve_vec3 pad = {margin, margin, margin};
    varve_bounds grown = {varve_sub(box.low, pad), varve_add(box.high, pad)};
    return grown;
}

static inline bool varve_bounds_touch(varve_bounds a, varve_bounds b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}

/* Random numbers are counted, not drawn: number `index` of a stream never depends on which others
 * were asked for. varve_mix(stream, n) gives a stream within a stream. */
static inline uint64_t varve_random(uint64_t stream, uint64_t index) {
    return varve_mix(stream, index);
}

/* From 0 up to but excluding 1. */
static inline double varve_random_unit(uint64_t stream, uint64_t index) {
    return (double)(varve_random(stream, index) >> 11) / 9007199254740992.0;
}

static inline double varve_random_between(uint64_t stream, uint64_t index, double low,
                                          double high) {
    return low + (high - low) * varve_random_unit(stream, index);
}

#endif
