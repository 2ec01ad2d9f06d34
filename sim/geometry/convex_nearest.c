/* The point of a core that is nearest to a point or to a segment, in closed form. */
#include "geometry/convex.h"

static convex_nearest pair(varve_vec3 on_core, varve_vec3 other) {
    varve_vec3 away = varve_sub(other, on_core);
    return (convex_nearest){on_core, away, varve_dot(away, away)};
}

static convex_nearest nearer(convex_nearest a, convex_nearest b) {
    return b.squared < a.squared ? b : a;
}

static convex_segment side(const varve_vec3 corners[3], int i) {
    return (convex_segment){corners[i], varve_sub(corners[(i + 1) % 3], corners[i])};
}

static varve_vec3 foot(convex_segment segment, varve_vec3 point) {
    double squared = varve_dot(segment.along, segment.along);
    double t = squared > 0 ? varve_dot(varve_sub(point, segment.from), segment.along) / squared : 0;
    return varve_advance(segment.from, segment.along, varve_clamp(t, 0, 1));
}

/* Starts from where the two lines pass, so it needs no threshold for being parallel: however bad
 * that start is, it is bad along a direction in which the distance hardly changes. */
static convex_nearest between_segments(convex_segment core, convex_segment other) {
    varve_vec3 across = varve_cross(core.along, other.along);
    varve_vec3 moment = varve_cross(varve_sub(other.from, core.from), other.along);
    double squared = varve_dot(across, across);
    double t = squared > 0 ? varve_clamp(varve_dot(moment, across) / squared, 0, 1) : 0.5;
    varve_vec3 on_other = foot(other, varve_advance(core.from, core.along, t));
    return pair(foot(core, on_other), on_other);
}

static bool over_face(const varve_vec3 corners[3], varve_vec3 face, varve_vec3 point) {
    for (int i = 0; i < 3; i++) {
        convex_segment edge = side(corners, i);
        if (varve_dot(varve_cross(edge.along, varve_sub(point, edge.from)), face) <= 0) {
            return false;
        }
    }
    return true;
}

static convex_nearest onto_face(const varve_vec3 corners[3], varve_vec3 face, varve_vec3 point) {
    double height = varve_dot(varve_sub(point, corners[0]), face) / varve_dot(face, face);
    varve_vec3 away = varve_scale(face, height);
    return (convex_nearest){varve_sub(point, away), away, varve_dot(away, away)};
}

static convex_nearest triangle_to_point(const varve_vec3 corners[3], varve_vec3 point) {
    varve_vec3 face = convex_face(corners);
    if (over_face(corners, face, point)) {
        return onto_face(corners, face, point);
    }
    convex_nearest best = {.squared = INFINITY};
    for (int i = 0; i < 3; i++) {
        best = nearer(best, pair(foot(side(corners, i), point), point));
    }
    return best;
}

static convex_nearest triangle_to_segment(const varve_vec3 corners[3], convex_segment segment) {
    varve_vec3 face = convex_face(corners);
    varve_vec3 end = varve_add(segment.from, segment.along);
    double first = varve_dot(varve_sub(segment.from, corners[0]), face);
    double last = varve_dot(varve_sub(end, corners[0]), face);
    varve_vec3 lowest = fabs(first) <= fabs(last) ? segment.from : end;
    if ((first < 0) != (last < 0)) {
        lowest = varve_advance(segment.from, segment.along, first / (first - last));
    }
    if (over_face(corners, face, lowest)) {
        return onto_face(corners, face, lowest);
    }
    convex_nearest best = {.squared = INFINITY};
    for (int i = 0; i < 3; i++) {
        best = nearer(best, between_segments(side(corners, i), segment));
    }
    return best;
}

/* `local` is in the box's frame, where the parts of `away` along a face come out as exactly 0. */
static convex_nearest box_to_local(const varve_convex *box, varve_vec3 local) {
    convex_nearest found = pair(convex_clamp(local, box->half), local);
    found.point = varve_add(box->centre, varve_rotate(&box->axes, found.point));
    found.away = varve_rotate(&box->axes, found.away);
    return found;
}

static double slope(varve_vec3 half, convex_segment local, double t) {
    varve_vec3 at = varve_advance(local.from, local.along, t);
    return varve_dot(varve_sub(at, convex_clamp(at, half)), local.along);
}

/* The squared distance has a slope that rises along the segment, and is linear between the places
 * where the segment crosses the planes of the faces. */
static double lowest_along(varve_vec3 half, convex_segment local) {
    double low = 0, low_slope = slope(half, local, 0);
    double high = 1, high_slope = slope(half, local, 1);
    if (low_slope >= 0 || high_slope <= 0) {
        return low_slope >= 0 ? 0 : 1;
    }
    for (int face = 0; face < 6; face++) {
        double rate = varve_component(local.along, face / 2);
        double plane = varve_component(half, face / 2) * (face % 2 ? 1 : -1);
        double t = rate != 0 ? (plane - varve_component(local.from, face / 2)) / rate : 0;
        if (t > low && t < high) {
            double here = slope(half, local, t);
            if (here < 0) {
                low = t;
                low_slope = here;
            } else {
                high = t;
                high_slope = here;
            }
        }
    }
    return low + (high - low) * (low_slope / (low_slope - high_slope));
}

convex_nearest convex_nearest_point(const varve_convex *shape, varve_vec3 point) {
    switch (shape->kind) {
    case VARVE_SPHERE:
        return pair(shape->centre, point);
    case VARVE_TRIANGLE:
        return triangle_to_point(shape->corners, point);
    default:
        return box_to_local(shape, varve_unrotate(&shape->axes, varve_sub(point, shape->centre)));
    }
}

convex_nearest convex_nearest_segment(const varve_convex *shape, convex_segment segment) {
    switch (shape->kind) {
    case VARVE_SPHERE:
        return pair(shape->centre, foot(segment, shape->centre));
    case VARVE_CAPSULE:
        return between_segments(convex_spine(shape), segment);
    case VARVE_TRIANGLE:
        return triangle_to_segment(shape->corners, segment);
    default: {
        convex_segment local = {
            varve_unrotate(&shape->axes, varve_sub(segment.from, shape->centre)),
            varve_unrotate(&shape->axes, segment.along)};
        double t = lowest_along(shape->half, local);
        return box_to_local(shape, varve_advance(local.from, local.along, t));
    }
    }
}
