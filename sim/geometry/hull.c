/* Boxes and triangles as polyhedra, and rays against any polyhedron. */
#include "geometry/hull.h"

const hull *hull_of_box(hull_storage *storage, varve_vec3 half) {
    /* Bits 0, 1 and 2 of a vertex's index are its x, y and z. */
    static const uint8_t corners[] = {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4,
                                      2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6};
    static const hull_edge edges[] = {{0, 4, 0, 2, 0}, {4, 6, 0, 5, 0}, {6, 2, 0, 3, 0},
                                      {2, 0, 0, 4, 0}, {1, 3, 1, 4, 0}, {3, 7, 1, 3, 0},
                                      {7, 5, 1, 5, 0}, {5, 1, 1, 2, 0}, {0, 1, 2, 4, 0},
                                      {5, 4, 2, 5, 0}, {6, 7, 3, 5, 0}, {3, 2, 3, 4, 0}};
    for (int i = 0; i < 8; i++) {
        storage->vertices[i] =
            varve_v3(i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z);
    }
    for (int i = 0; i < 6; i++) {
        double sign = i & 1 ? 1 : -1;
        varve_vec3 normal = {i / 2 == 0 ? sign : 0, i / 2 == 1 ? sign : 0, i / 2 == 2 ? sign : 0};
        storage->faces[i] = (hull_face){normal, varve_component(half, i / 2), (uint16_t)(4 * i), 4};
    }
    storage->hull = (hull){storage->vertices,
                           storage->faces,
                           edges,
                           corners,
                           8,
                           6,
                           12,
                           .inner_radius = varve_min(half.x, varve_min(half.y, half.z))};
    return &storage->hull;
}

const hull *hull_of_triangle(hull_storage *storage, const varve_vec3 corners[3]) {
    static const uint8_t both_ways[] = {0, 1, 2, 0, 2, 1};
    static const hull_edge edges[] = {{0, 1, 0, 1, -1}, {1, 2, 0, 1, -1}, {2, 0, 0, 1, -1}};
    varve_vec3 normal = varve_normalize(
        varve_cross(varve_sub(corners[1], corners[0]), varve_sub(corners[2], corners[0])));
    if (varve_dot(normal, normal) < 0.5) {
        return NULL;
    }
    for (int i = 0; i < 3; i++) {
        storage->vertices[i] = corners[i];
    }
    double offset = varve_dot(normal, corners[0]);
    storage->faces[0] = (hull_face){normal, offset, 0, 3};
    storage->faces[1] = (hull_face){varve_scale(normal, -1), -offset, 3, 3};
    varve_vec3 sum = varve_add(varve_add(corners[0], corners[1]), corners[2]);
    storage->hull = (hull){storage->vertices,
                           storage->faces,
                           edges,
                           both_ways,
                           3,
                           2,
                           3,
                           .centre = varve_scale(sum, 1.0 / 3)};
    return &storage->hull;
}

/* Cyrus-Beck clipping: the ray is inside from the last plane that it enters to the first that it
 * leaves. */
bool hull_cast(const hull *shape, varve_vec3 from, varve_vec3 along, double *t,
               varve_vec3 *normal) {
    double enter = -1, leave = 1;
    varve_vec3 entered = {0};
    for (uint32_t i = 0; i < shape->face_count; i++) {
        double height = hull_height(&shape->faces[i], from);
        double rate = varve_dot(shape->faces[i].normal, along);
        if (height >= 0 && rate >= 0) {
            return false;
        }
        if (height >= 0 && height / -rate > enter) {
            enter = height / -rate;
            entered = shape->faces[i].normal;
        } else if (rate > 0) {
            leave = varve_min(leave, -height / rate);
        }
    }
    if (enter > leave) {
        return false;
    }
    *t = varve_max(enter, 0);
    *normal = entered;
    return true;
}
