/* The gap between any two cores. Separating axes give the depth of an overlap; the nearest points
 * of two cores that stand apart always include one on an edge. Nothing here iterates, so no ratio
 * of sizes can keep it from converging. */
#include "geometry/convex.h"

/* The directions of a core's faces and edges. */
typedef struct outline {
    varve_vec3 faces[3], edges[3];
    int face_count, edge_count;
} outline;

typedef struct span {
    double low, high;
} span;

static outline outline_of(const varve_convex *shape) {
    const varve_axes *axes = &shape->axes;
    const varve_vec3 *corners = shape->corners;
    switch (shape->kind) {
    case VARVE_SPHERE:
        return (outline){.face_count = 0};
    case VARVE_CAPSULE:
        return (outline){.edges = {axes->y}, .edge_count = 1};
    case VARVE_TRIANGLE:
        return (outline){{convex_face(corners)},
                         {varve_sub(corners[1], corners[0]), varve_sub(corners[2], corners[1]),
                          varve_sub(corners[0], corners[2])},
                         1,
                         3};
    default:
        return (outline){{axes->y, axes->x, axes->z}, {axes->x, axes->y, axes->z}, 3, 3};
    }
}

static span shadow(const varve_convex *shape, varve_vec3 axis) {
    if (shape->kind == VARVE_TRIANGLE) {
        double p = varve_dot(shape->corners[0], axis);
        double q = varve_dot(shape->corners[1], axis);
        double r = varve_dot(shape->corners[2], axis);
        return (span){varve_min(p, varve_min(q, r)), varve_max(p, varve_max(q, r))};
    }
    double middle = varve_dot(shape->centre, axis);
    double reach = varve_dot(convex_abs(varve_unrotate(&shape->axes, axis)), shape->half);
    return (span){middle - reach, middle + reach};
}

/* An axis must beat the best by more than `noise`, so that faces, tried first, win ties. */
static void try_axis(const varve_convex *a, const varve_convex *b, varve_vec3 axis, double noise,
                     varve_gap *best) {
    double length = varve_length(axis);
    if (length < 1e-100) {
        return;
    }
    axis = varve_scale(axis, 1 / length);
    span first = shadow(a, axis), second = shadow(b, axis);
    double above = first.low - second.high, below = second.low - first.high;
    if (varve_max(above, below) > best->distance + noise) {
        best->distance = varve_max(above, below);
        best->normal = varve_scale(axis, above >= below ? 1 : -1);
    }
}

static varve_vec3 longest_edge(const outline *core, varve_vec3 longest) {
    for (int i = 0; i < core->edge_count; i++) {
        if (varve_dot(core->edges[i], core->edges[i]) > varve_dot(longest, longest)) {
            longest = core->edges[i];
        }
    }
    return longest;
}

static varve_gap widest_axis(const varve_convex *a, const varve_convex *b, double noise) {
    outline first = outline_of(a), second = outline_of(b);
    varve_gap best = {.distance = -INFINITY};
    for (int i = 0; i < second.face_count; i++) {
        try_axis(a, b, second.faces[i], noise, &best);
    }
    for (int i = 0; i < first.face_count; i++) {
        try_axis(a, b, first.faces[i], noise, &best);
    }
    for (int i = 0; i < first.edge_count; i++) {
        for (int j = 0; j < second.edge_count; j++) {
            try_axis(a, b, varve_cross(first.edges[i], second.edges[j]), noise, &best);
        }
    }
    if (best.distance < -noise && b->kind != VARVE_BOX) {
        /* Points, parallel segments and flattened triangles may have no axis of their own. */
        varve_vec3 line = longest_edge(&second, longest_edge(&first, varve_v3(0, 0, 1e-30)));
        try_axis(a, b, varve_cross(line, varve_v3(1, 0, 0)), noise, &best);
        try_axis(a, b, varve_cross(line, varve_v3(0, 0, 1)), noise, &best);
    }
    return best;
}

static int list_edges(const varve_convex *shape, convex_segment edges[12]) {
    if (shape->kind == VARVE_TRIANGLE) {
        for (int i = 0; i < 3; i++) {
            edges[i].from = shape->corners[i];
            edges[i].along = varve_sub(shape->corners[(i + 1) % 3], shape->corners[i]);
        }
        return 3;
    }
    if (shape->kind != VARVE_BOX) {
        edges[0] = convex_spine(shape);
        return 1;
    }
    varve_vec3 arms[3] = {varve_scale(shape->axes.x, shape->half.x),
                          varve_scale(shape->axes.y, shape->half.y),
                          varve_scale(shape->axes.z, shape->half.z)};
    for (int i = 0; i < 12; i++) {
        int axis = i / 4;
        varve_vec3 from = varve_sub(shape->centre, arms[axis]);
        from = varve_advance(from, arms[(axis + 1) % 3], i & 1 ? 1 : -1);
        from = varve_advance(from, arms[(axis + 2) % 3], i & 2 ? 1 : -1);
        edges[i] = (convex_segment){from, varve_scale(arms[axis], 2)};
    }
    return 12;
}

/* The nearest that an edge of `a` comes to `b`, if that is under `limit`. `normal` points from b
 * towards a; edges are taken from the lowest along it, until the rest are too high to matter. */
static convex_nearest nearest_edge(const varve_convex *a, const varve_convex *b, varve_vec3 normal,
                                   double limit, double noise) {
    convex_segment edges[12];
    double heights[12];
    int count = list_edges(a, edges);
    double top = shadow(b, normal).high;
    for (int i = 0; i < count; i++) {
        double rise = varve_min(varve_dot(edges[i].along, normal), 0);
        heights[i] = varve_max(varve_dot(edges[i].from, normal) + rise - top, 0);
    }
    convex_nearest best = {.squared = INFINITY};
    for (int tried = 0; tried < count; tried++) {
        int next = 0;
        for (int i = 1; i < count; i++) {
            next = heights[i] < heights[next] ? i : next;
        }
        if (heights[next] + noise >= limit) {
            break;
        }
        heights[next] = INFINITY;
        convex_nearest found = convex_nearest_segment(b, edges[next]);
        if (found.squared < best.squared) {
            best = found;
            limit = varve_min(limit, sqrt(found.squared));
        }
    }
    return best;
}

varve_gap convex_core_gap(const varve_convex *a, const varve_convex *b) {
    double noise = convex_noise(a, b);
    varve_gap gap = widest_axis(a, b, noise);

    /* Cores that overlap are parted until they only touch, to find where they do. */
    double depth = gap.distance < -noise ? -gap.distance : 0;
    varve_convex parted = convex_shifted(a, varve_scale(gap.normal, depth));
    convex_nearest best = nearest_edge(&parted, b, gap.normal, INFINITY, noise);
    double distance = sqrt(best.squared);
    if (distance > gap.distance + depth + noise) {
        convex_nearest back =
            nearest_edge(b, &parted, varve_scale(gap.normal, -1), distance, noise);
        if (back.squared < best.squared) {
            best.point = varve_add(back.point, back.away);
            best.away = varve_scale(back.away, -1);
            distance = sqrt(back.squared);
        }
    }
    gap.point = best.point;
    if (depth == 0 && distance > gap.distance + 4 * noise) {
        gap.distance = distance;
        /* A very short vector is mostly rounding, and the axis parts the cores as well. */
        if (distance > 1000 * noise) {
            gap.normal = varve_scale(best.away, 1 / distance);
        }
    }
    return gap;
}
