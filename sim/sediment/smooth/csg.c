/* The sculpt as constructive solid geometry on signed distances: a union is a minimum, and a
 * difference a maximum (Ricci 1973). */
#include "sediment/smooth/smooth.h"

varve_vec3 smooth_to_sculpt(const sediment_chunk *chunk, varve_vec3 grid) {
    return varve_mul(varve_advance(grid, ivec3_point(chunk->count), -0.5),
                     chunk->derived->smooth->edges);
}

double smooth_shape_distance(const varve_convex *shape, varve_vec3 point, varve_vec3 *normal) {
    varve_vec3 local = varve_unrotate(&shape->axes, varve_sub(point, shape->centre));
    varve_vec3 out = varve_sub(varve_v3(fabs(local.x), fabs(local.y), fabs(local.z)), shape->half);
    varve_vec3 beyond = varve_highest(out, varve_v3(0, 0, 0));
    double deepest = varve_max(out.x, varve_max(out.y, out.z));
    double distance = deepest > 0 ? varve_length(beyond) : deepest;
    if (normal) {
        int axis = out.x == deepest ? 0 : out.y == deepest ? 1 : 2;
        varve_vec3 way = distance > 0 ? varve_scale(beyond, 1 / distance)
                                      : varve_v3(axis == 0, axis == 1, axis == 2);
        *normal =
            varve_rotate(&shape->axes, varve_v3(copysign(way.x, local.x), copysign(way.y, local.y),
                                                copysign(way.z, local.z)));
    }
    return distance - shape->radius;
}

void smooth_csg_near(const sediment_chunk *chunk, varve_vec3 centre, double radius,
                     smooth_csg *csg) {
    const sediment_smooth *smooth = chunk->derived->smooth;
    varve_vec3 corner = smooth_to_sculpt(chunk, ivec3_point(chunk->count));
    csg->chunk = chunk;
    csg->box = varve_convex_box((varve_bounds){varve_scale(corner, -1), corner});
    csg->start = chunk->def.start == SEDIMENT_START_FULL ? -HUGE_VAL : HUGE_VAL;
    csg->count = 0;
    for (size_t i = 0; i < chunk->def.sculpt.count; i++) {
        int32_t op = chunk->def.sculpt.items[i].op;
        double distance = smooth_shape_distance(&smooth->shapes[i], centre, NULL);
        if (op == SEDIMENT_FRACTURE || distance > radius) {
            continue;
        }
        if (distance < -radius) {
            csg->start = op == SEDIMENT_ADD ? -HUGE_VAL : HUGE_VAL;
            csg->count = 0;
        } else {
            csg->shapes[csg->count++] = (uint16_t)i;
        }
    }
}

double smooth_csg_distance(const smooth_csg *csg, varve_vec3 point, varve_vec3 *normal) {
    const varve_convex *shapes = csg->chunk->derived->smooth->shapes, *nearest = &csg->box;
    double distance = csg->start, sign = 1;
    for (size_t i = 0; i < csg->count; i++) {
        const varve_convex *shape = &shapes[csg->shapes[i]];
        bool adds = csg->chunk->def.sculpt.items[csg->shapes[i]].op == SEDIMENT_ADD;
        double own = smooth_shape_distance(shape, point, NULL);
        if (adds ? own < distance : -own > distance) {
            sign = adds ? 1 : -1;
            distance = sign * own;
            nearest = shape;
        }
    }
    double outside = smooth_shape_distance(&csg->box, point, NULL);
    if (outside > distance) {
        distance = outside;
        nearest = &csg->box;
        sign = 1;
    }
    if (normal) {
        smooth_shape_distance(nearest, point, normal);
        *normal = varve_scale(*normal, sign);
    }
    return distance;
}
