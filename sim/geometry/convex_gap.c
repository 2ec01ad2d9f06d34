/* How two convex shapes stand to each other: the quick cases, and the choice between them. */
#include "geometry/convex.h"

#include "geometry/bounds.h"

/* Of two shapes, the one of higher rank is taken as the second. */
static int rank(const varve_convex *shape) {
    static const int ranks[] = {
        [VARVE_SPHERE] = 0, [VARVE_CAPSULE] = 1, [VARVE_TRIANGLE] = 2, [VARVE_BOX] = 3};
    return ranks[shape->kind & 3];
}

/* Adds an arm of a core to its half sizes in a frame, if it lies along one of the frame's axes. */
static bool add_arm(const varve_axes *frame, varve_vec3 direction, double length,
                    varve_vec3 *half) {
    varve_vec3 local = convex_abs(varve_unrotate(frame, direction));
    *half = varve_advance(*half, local, length);
    return local.x * local.y + local.y * local.z + local.z * local.x < 1e-15;
}

/* Whether a core is a box along the axes of `frame`, and its half sizes there. */
static bool is_parallel(const varve_convex *shape, const varve_axes *frame, varve_vec3 *half) {
    const varve_axes *axes = &shape->axes;
    if (shape->kind == VARVE_TRIANGLE) {
        return false;
    }
    if (shape->kind == VARVE_SPHERE ||
        (vec3_equal(axes->x, frame->x) && vec3_equal(axes->y, frame->y))) {
        *half = shape->half;
        return true;
    }
    *half = varve_v3(0, 0, 0);
    return add_arm(frame, axes->y, shape->half.y, half) &&
           (shape->kind == VARVE_CAPSULE || (add_arm(frame, axes->x, shape->half.x, half) &&
                                             add_arm(frame, axes->z, shape->half.z, half)));
}

/* The point is the middle of the patch over which the two face each other. */
static varve_gap parallel_gap(varve_vec3 centre, varve_vec3 half, const varve_convex *box) {
    varve_vec3 at = varve_unrotate(&box->axes, varve_sub(centre, box->centre));
    varve_vec3 sum = varve_add(half, box->half);
    varve_vec3 apart = varve_sub(convex_abs(at), sum);
    varve_vec3 point = varve_scale(varve_add(convex_clamp(varve_sub(at, half), box->half),
                                             convex_clamp(varve_add(at, half), box->half)),
                                   0.5);
    varve_gap gap;
    if ((apart.x > 0) + (apart.y > 0) + (apart.z > 0) > 1) {
        varve_vec3 away = varve_sub(at, convex_clamp(at, sum));
        gap.distance = varve_length(away);
        gap.normal = varve_rotate(&box->axes, varve_normalize(away));
    } else if (apart.y >= apart.x && apart.y >= apart.z) {
        gap.distance = apart.y;
        gap.normal = varve_scale(box->axes.y, at.y < 0 ? -1 : 1);
        point.y = at.y < 0 ? -box->half.y : box->half.y;
    } else if (apart.x >= apart.z) {
        gap.distance = apart.x;
        gap.normal = varve_scale(box->axes.x, at.x < 0 ? -1 : 1);
        point.x = at.x < 0 ? -box->half.x : box->half.x;
    } else {
        gap.distance = apart.z;
        gap.normal = varve_scale(box->axes.z, at.z < 0 ? -1 : 1);
        point.z = at.z < 0 ? -box->half.z : box->half.z;
    }
    gap.point = varve_add(box->centre, varve_rotate(&box->axes, point));
    return gap;
}

static varve_gap gap_from(convex_nearest found) {
    double distance = sqrt(found.squared);
    return (varve_gap){distance, varve_scale(found.away, 1 / distance), found.point};
}

/* Works about the first shape, so that the distance from the world's origin costs no digits. */
static varve_gap general_gap(const varve_convex *a, const varve_convex *b) {
    varve_vec3 origin = convex_anchor(a);
    varve_convex first = convex_shifted(a, varve_scale(origin, -1));
    varve_convex second = convex_shifted(b, varve_scale(origin, -1));
    convex_nearest found = {.squared = 0};
    if (a->kind == VARVE_SPHERE) {
        found = convex_nearest_point(&second, first.centre);
    } else if (a->kind == VARVE_CAPSULE) {
        found = convex_nearest_segment(&second, convex_spine(&first));
    }
    double clear = 1000 * convex_noise(&first, &second);
    varve_gap gap =
        found.squared > clear * clear ? gap_from(found) : convex_core_gap(&first, &second);
    gap.point = varve_add(gap.point, origin);
    return gap;
}

static varve_gap ranked_gap(const varve_convex *a, const varve_convex *b) {
    varve_vec3 half;
    if (b->kind == VARVE_BOX && is_parallel(a, &b->axes, &half)) {
        return parallel_gap(a->centre, half, b);
    }
    if (b->kind == VARVE_SPHERE) {
        varve_vec3 away = varve_sub(a->centre, b->centre);
        double squared = varve_dot(away, away);
        return squared > 0 ? gap_from((convex_nearest){b->centre, away, squared})
                           : (varve_gap){0, {0, 1, 0}, b->centre};
    }
    return general_gap(a, b);
}

varve_gap varve_convex_gap(const varve_convex *a, const varve_convex *b) {
    bool swap = rank(a) > rank(b);
    varve_gap gap = ranked_gap(swap ? b : a, swap ? a : b);
    if (swap) {
        gap.point = varve_advance(gap.point, gap.normal, gap.distance);
        gap.normal = varve_scale(gap.normal, -1);
    }
    gap.distance -= convex_radius(a) + convex_radius(b);
    gap.point = varve_advance(gap.point, gap.normal, convex_radius(b));
    /* Adding zero turns the negative zeros, which would show in events, into plain ones. */
    gap.normal = varve_add(gap.normal, varve_v3(0, 0, 0));
    return gap;
}
