/* Unit quaternions, and the 3 x 3 matrices that go with them. A varve_axes is a matrix by columns.
 */
#ifndef GEOMETRY_QUATERNION_H
#define GEOMETRY_QUATERNION_H

#include <varve/maths.h>

typedef struct quaternion {
    varve_vec3 v;
    double w;
} quaternion;

#define MATRIX_IDENTITY ((varve_axes){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

/* Turns by b, and then by a. */
static inline quaternion quaternion_mul(quaternion a, quaternion b) {
    varve_vec3 v = varve_advance(varve_advance(varve_cross(a.v, b.v), a.v, b.w), b.v, a.w);
    return (quaternion){v, a.w * b.w - varve_dot(a.v, b.v)};
}

static inline quaternion quaternion_normalize(quaternion q) {
    double scale = 1 / sqrt(varve_dot(q.v, q.v) + q.w * q.w);
    return (quaternion){varve_scale(q.v, scale), q.w * scale};
}

/* The exponential map: a turn about a vector by its length. Small turns take the Taylor series. */
static inline quaternion quaternion_exp(varve_vec3 turn) {
    double h2 = varve_dot(turn, turn) / 4;
    if (h2 < 0.01) {
        double sinc = 1 - h2 * (1.0 / 6 - h2 * (1.0 / 120 - h2 * (1.0 / 5040)));
        double cosine = 1 - h2 * (0.5 - h2 * (1.0 / 24 - h2 * (1.0 / 720)));
        return (quaternion){varve_scale(turn, sinc / 2), cosine};
    }
    double half = sqrt(h2);
    return (quaternion){varve_scale(turn, varve_sin(half) / (2 * half)), varve_cos(half)};
}

static inline varve_vec3 quaternion_rotate(quaternion q, varve_vec3 v) {
    varve_vec3 twice = varve_scale(varve_cross(q.v, v), 2);
    return varve_add(varve_advance(v, twice, q.w), varve_cross(q.v, twice));
}

static inline varve_axes quaternion_axes(quaternion q) {
    double x = q.v.x, y = q.v.y, z = q.v.z, w = q.w;
    return (varve_axes){{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
                        {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
                        {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}};
}

/* Shepperd's method: it starts from the largest of the four components. */
static inline quaternion quaternion_of_axes(const varve_axes *m) {
    varve_vec3 skew = {m->y.z - m->z.y, m->z.x - m->x.z, m->x.y - m->y.x};
    double xy = m->x.y + m->y.x, xz = m->x.z + m->z.x, yz = m->y.z + m->z.y;
    double trace = m->x.x + m->y.y + m->z.z;
    quaternion q = {skew, 1 + trace};
    if (trace <= 0 && m->x.x >= m->y.y && m->x.x >= m->z.z) {
        q = (quaternion){{1 + 2 * m->x.x - trace, xy, xz}, skew.x};
    } else if (trace <= 0 && m->y.y >= m->z.z) {
        q = (quaternion){{xy, 1 + 2 * m->y.y - trace, yz}, skew.y};
    } else if (trace <= 0) {
        q = (quaternion){{xz, yz, 1 + 2 * m->z.z - trace}, skew.z};
    }
    return quaternion_normalize(q);
}

/* The turn from one orientation to another, the short way round, as axis times angle. */
static inline varve_vec3 quaternion_turn_between(quaternion from, quaternion to) {
    quaternion q = quaternion_mul(to, (quaternion){varve_scale(from.v, -1), from.w});
    double angle = 2 * varve_atan2(varve_length(q.v), fabs(q.w));
    return varve_scale(varve_normalize(q.v), q.w < 0 ? -angle : angle);
}

/* The inverse of varve_rotation. At gimbal lock, x takes all of the turn that it shares with z. */
static inline varve_vec3 matrix_degrees(const varve_axes *m) {
    double level = sqrt(m->x.x * m->x.x + m->x.y * m->x.y);
    varve_vec3 angles = {0, varve_atan2(-m->x.z, level), 0};
    if (level > 1e-8) {
        angles.x = varve_atan2(m->y.z, m->z.z);
        angles.z = varve_atan2(m->x.y, m->x.x);
    } else {
        angles.x = varve_atan2(-m->z.y, m->y.y);
    }
    return varve_scale(angles, 180 / VARVE_PI);
}

static inline varve_axes matrix_transpose(const varve_axes *m) {
    return (varve_axes){
        {m->x.x, m->y.x, m->z.x}, {m->x.y, m->y.y, m->z.y}, {m->x.z, m->y.z, m->z.z}};
}

static inline varve_axes matrix_mul(const varve_axes *a, const varve_axes *b) {
    return (varve_axes){varve_rotate(a, b->x), varve_rotate(a, b->y), varve_rotate(a, b->z)};
}

/* The transpose of a, times b: b's axes in a's frame. */
static inline varve_axes matrix_relative(const varve_axes *a, const varve_axes *b) {
    return (varve_axes){varve_unrotate(a, b->x), varve_unrotate(a, b->y), varve_unrotate(a, b->z)};
}

/* a + b * factor */
static inline varve_axes matrix_add(const varve_axes *a, const varve_axes *b, double factor) {
    return (varve_axes){varve_advance(a->x, b->x, factor), varve_advance(a->y, b->y, factor),
                        varve_advance(a->z, b->z, factor)};
}

static inline varve_axes matrix_scale(const varve_axes *m, double factor) {
    return (varve_axes){varve_scale(m->x, factor), varve_scale(m->y, factor),
                        varve_scale(m->z, factor)};
}

/* v times its own transpose. */
static inline varve_axes matrix_outer(varve_vec3 v) {
    return (varve_axes){varve_scale(v, v.x), varve_scale(v, v.y), varve_scale(v, v.z)};
}

/* A tensor in a turned frame: R T R'. */
static inline varve_axes matrix_turn_tensor(const varve_axes *axes, const varve_axes *tensor) {
    varve_axes half = matrix_mul(axes, tensor), back = matrix_transpose(axes);
    return matrix_mul(&half, &back);
}

/* By cofactors. The matrix must not be singular. */
static inline varve_axes matrix_inverse(const varve_axes *m) {
    varve_axes rows = {varve_cross(m->y, m->z), varve_cross(m->z, m->x), varve_cross(m->x, m->y)};
    varve_axes adjugate = matrix_transpose(&rows);
    return matrix_scale(&adjugate, 1 / varve_dot(m->x, rows.x));
}

/* A unit vector at right angles to another. */
static inline varve_vec3 perpendicular_to(varve_vec3 unit) {
    return varve_normalize(fabs(unit.x) > 0.5 ? varve_v3(unit.y, -unit.x, 0)
                                              : varve_v3(0, unit.z, -unit.y));
}

#endif
