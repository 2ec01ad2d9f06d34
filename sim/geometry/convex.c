/* Making convex shapes, and what can be asked of one alone. */
#include "geometry/convex.h"

varve_convex varve_convex_of(const varve_shape *shape) {
    varve_convex made = {.kind = shape->kind, .centre = shape->position};
    made.axes = varve_rotation(shape->rotation);
    if (shape->kind == VARVE_BOX) {
        made.half = varve_scale(shape->size, 0.5);
        return made;
    }
    made.radius = shape->radius;
    if (shape->kind == VARVE_CAPSULE) {
        made.half.y = varve_max(shape->height / 2 - shape->radius, 0);
    }
    return made;
}

varve_convex varve_convex_box(varve_bounds box) {
    return (varve_convex){.kind = VARVE_BOX,
                          .centre = varve_scale(varve_add(box.low, box.high), 0.5),
                          .half = varve_scale(varve_sub(box.high, box.low), 0.5),
                          .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

varve_bounds varve_convex_bounds(const varve_convex *shape) {
    if (shape->kind == VARVE_TRIANGLE) {
        return varve_bounds_union(varve_bounds_between(shape->corners[0], shape->corners[1]),
                                  varve_bounds_between(shape->corners[1], shape->corners[2]));
    }
    varve_axes spread = {convex_abs(shape->axes.x), convex_abs(shape->axes.y),
                         convex_abs(shape->axes.z)};
    varve_vec3 reach = varve_add(varve_rotate(&spread, shape->half),
                                 varve_v3(shape->radius, shape->radius, shape->radius));
    return (varve_bounds){varve_sub(shape->centre, reach), varve_add(shape->centre, reach)};
}

bool varve_convex_contains(const varve_convex *shape, varve_vec3 point) {
    double radius = convex_radius(shape);
    return convex_nearest_point(shape, point).squared <= radius * radius;
}

varve_convex convex_shifted(const varve_convex *shape, varve_vec3 by) {
    varve_convex moved = *shape;
    if (shape->kind == VARVE_TRIANGLE) {
        for (int i = 0; i < 3; i++) {
            moved.corners[i] = varve_add(shape->corners[i], by);
        }
    } else {
        moved.centre = varve_add(shape->centre, by);
    }
    return moved;
}

static double magnitude(const varve_convex *shape) {
    varve_vec3 sum =
        shape->kind == VARVE_TRIANGLE
            ? varve_add(convex_abs(shape->corners[0]),
                        varve_highest(convex_abs(shape->corners[1]), convex_abs(shape->corners[2])))
            : varve_add(convex_abs(shape->centre), shape->half);
    return sum.x + sum.y + sum.z + convex_radius(shape);
}

double convex_noise(const varve_convex *a, const varve_convex *b) {
    return 1e-14 * (magnitude(a) + magnitude(b));
}
