/* Points and boxes in the plane. */
#ifndef VARVE_BLOOD_PLANE_H
#define VARVE_BLOOD_PLANE_H

#include <varve/subsystem.h>

/* A drop that hits stops this far short of the surface. Positions are rounded at least a thousand
 * times more finely anywhere in the world, so rounding never takes a drop to the other side. */
#define BLOOD_SKIN 1e-5

typedef struct blood_box {
    varve_vec2 low, high;
} blood_box;

static inline varve_vec2 blood_advance(varve_vec2 from, varve_vec2 along, double t) {
    return (varve_vec2){from.x + along.x * t, from.y + along.y * t};
}

static inline varve_vec2 blood_scale(varve_vec2 v, double factor) {
    return (varve_vec2){v.x * factor, v.y * factor};
}

static inline varve_vec2 blood_add(varve_vec2 a, varve_vec2 b) {
    return (varve_vec2){a.x + b.x, a.y + b.y};
}

static inline varve_vec2 blood_sub(varve_vec2 a, varve_vec2 b) {
    return (varve_vec2){a.x - b.x, a.y - b.y};
}

static inline double blood_dot(varve_vec2 a, varve_vec2 b) {
    return a.x * b.x + a.y * b.y;
}

/* The maximum norm: the longer of the two components. */
static inline double blood_max_norm(varve_vec2 v) {
    return varve_max(fabs(v.x), fabs(v.y));
}

static inline blood_box blood_no_box(void) {
    return (blood_box){{HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
}

static inline blood_box blood_box_union(blood_box a, blood_box b) {
    return (blood_box){{varve_min(a.low.x, b.low.x), varve_min(a.low.y, b.low.y)},
                       {varve_max(a.high.x, b.high.x), varve_max(a.high.y, b.high.y)}};
}

static inline blood_box blood_box_with(blood_box box, varve_vec2 point) {
    return blood_box_union(box, (blood_box){point, point});
}

static inline bool blood_box_holds(const blood_box *box, varve_vec2 point) {
    return box->low.x <= point.x && point.x <= box->high.x && box->low.y <= point.y &&
           point.y <= box->high.y;
}

#endif
