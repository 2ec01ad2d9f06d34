/* What can be asked of a closed mesh: its volume, what it contains, and where a ray meets it. */
#include "rocks/mesh.h"

bool rocks_sort_points(varve_memory *memory, const rocks_points *points, rocks_keys *order) {
    ROCKS_NEED(ROCKS_SIZE(memory, order, points->count));
    for (uint32_t i = 0; i < points->count; i++) {
        order->items[i] =
            (sort_item){sort_key_of(rocks_sweep_distance(points->items[i], points->items[0])), i};
    }
    sort_items(order->items, order->count);
    return true;
}

bool rocks_identity(varve_memory *memory, rocks_indices *list, size_t count) {
    ROCKS_NEED(ROCKS_SIZE(memory, list, count));
    union_find_reset(list->items, count);
    return true;
}

rocks_mesh rocks_mesh_of(const rocks_draft *draft) {
    return (rocks_mesh){.vertices = draft->vertices.items,
                        .triangles = draft->triangles.items,
                        .vertex_count = (uint32_t)draft->vertices.count,
                        .triangle_count = (uint32_t)draft->triangles.count};
}

bool rocks_mesh_index(varve_memory *memory, rocks_mesh *mesh) {
    enum { QUICKER_TO_SCAN = 192 };
    if (mesh->triangle_count <= QUICKER_TO_SCAN) {
        return true;
    }
    bvh *tree = varve_alloc(memory, 1, sizeof *tree);
    varve_bounds *boxes = varve_alloc(memory, mesh->triangle_count, sizeof *boxes);
    ROCKS_NEED(tree && boxes);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        varve_vec3 corners[3];
        rocks_corners(mesh, i, corners);
        boxes[i] = bounds_of_points(corners, 3);
    }
    ROCKS_NEED(bvh_build(tree, memory, ROCKS_TREE,
                         (bvh_source){.boxes = boxes, .count = mesh->triangle_count}));
    varve_free(boxes);
    mesh->tree = tree;
    return true;
}

/* Signed tetrahedra from one apex: V = sum of a . (b x c) / 6, and the centre is the mean of their
 * centres, (a + b + c) / 4, weighted by volume. */
rocks_measures rocks_measure(const rocks_mesh *mesh) {
    rocks_measures sum = {0};
    if (mesh->triangle_count == 0) {
        return sum;
    }
    /* Tetrahedra from a point on the mesh keep their precision however small the mesh is. */
    varve_vec3 apex = mesh->vertices[mesh->triangles[0].corner[0]];
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        varve_vec3 p[3];
        rocks_corners(mesh, i, p);
        for (int k = 0; k < 3; k++) {
            p[k] = varve_sub(p[k], apex);
        }
        varve_vec3 normal = rocks_normal(p);
        double volume = varve_dot(normal, p[0]);
        sum.volume += volume;
        sum.area += varve_length(normal);
        sum.centre = varve_advance(sum.centre, varve_add(varve_add(p[0], p[1]), p[2]), volume);
    }
    sum.centre = sum.volume == 0 ? apex : varve_advance(apex, sum.centre, 0.25 / sum.volume);
    sum.volume /= 6;
    sum.area /= 2;
    return sum;
}

/* What rounding takes from a product, exactly (Dekker). */
static double product_error(double a, double b) {
    const double splitter = 0x1p27 + 1;
    double a_high = splitter * a - (splitter * a - a);
    double b_high = splitter * b - (splitter * b - b);
    double a_low = a - a_high;
    double b_low = b - b_high;
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low;
}

/* A cross product in x and y whose sign is exact. A line that runs along a face needs that: its
 * triangles would otherwise not agree on which side it passes. */
static double turn_of(varve_vec3 a, varve_vec3 b) {
    double turn = a.x * b.y - a.y * b.x;
    if (fabs(turn) > 1e-6 * fabs(a.x * b.y)) {
        return turn;
    }
    return turn + (product_error(a.x, b.y) - product_error(a.y, b.x));
}

/* The side of an edge on which the origin lies, once nudged off every line (simulation of
 * simplicity). Reversing the edge reverses the answer exactly. */
static int side_of(varve_vec3 a, varve_vec3 b, double turn) {
    double sign = turn != 0 ? turn : a.y != b.y ? a.y - b.y : b.x - a.x;
    return (sign > 0) - (sign < 0);
}

int rocks_pierce(const varve_vec3 corners[3], varve_vec3 point, int axis, double *ahead) {
    varve_vec3 a = rocks_permute(varve_sub(corners[0], point), axis);
    varve_vec3 b = rocks_permute(varve_sub(corners[1], point), axis);
    varve_vec3 c = rocks_permute(varve_sub(corners[2], point), axis);
    double ab = turn_of(a, b);
    double bc = turn_of(b, c);
    double ca = turn_of(c, a);
    if (varve_min(varve_min(ab, bc), ca) < 0 && varve_max(varve_max(ab, bc), ca) > 0) {
        return 0;
    }
    int side = side_of(a, b, ab);
    if (side != side_of(b, c, bc) || side != side_of(c, a, ca)) {
        return 0;
    }
    double sum = ab + bc + ca;
    *ahead = sum == 0 ? a.z : (bc * a.z + ca * b.z + ab * c.z) / sum;
    return side;
}

bool rocks_contains(const rocks_mesh *mesh, varve_vec3 point) {
    varve_bounds line = {point, rocks_with(point, 0, INFINITY)};
    bvh_search search = bvh_search_box(mesh->tree, mesh->triangle_count, line);
    int winding = 0;
    for (uint32_t i; bvh_search_next(&search, &i);) {
        varve_vec3 corners[3];
        double ahead = 0;
        rocks_corners(mesh, i, corners);
        int side = rocks_pierce(corners, point, 0, &ahead);
        winding += ahead > 0 ? side : 0;
    }
    return winding > 0;
}

static bool covers(const varve_vec3 corners[3], varve_vec3 normal, varve_vec3 point, double slack) {
    /* Thickened edges would reach far past the tip of a needle, but for the box. */
    varve_bounds box = varve_bounds_grow(bounds_of_points(corners, 3), slack);
    if (!varve_bounds_touch(box, (varve_bounds){point, point})) {
        return false;
    }
    for (int k = 0; k < 3; k++) {
        varve_vec3 inward = varve_cross(normal, varve_sub(corners[(k + 1) % 3], corners[k]));
        double depth = varve_dot(inward, varve_sub(point, corners[k]));
        if (depth < 0 && depth * depth > slack * slack * varve_dot(inward, inward)) {
            return false;
        }
    }
    return true;
}

bool rocks_mesh_cast(const rocks_mesh *mesh, const varve_ray *ray, double slack, varve_hit *hit) {
    bvh_search search = bvh_search_ray(mesh->tree, mesh->triangle_count, ray, slack);
    search.limit = varve_min(hit->t, 1);
    bool found = false;
    for (uint32_t i; bvh_search_next(&search, &i);) {
        varve_vec3 corners[3];
        rocks_corners(mesh, i, corners);
        varve_vec3 normal = rocks_normal(corners);
        double closing = varve_dot(normal, ray->along);
        if (closing >= 0) {
            continue;
        }
        double depth = varve_dot(normal, varve_sub(corners[0], ray->from));
        if (depth > 0 && depth * depth > slack * slack * varve_dot(normal, normal)) {
            continue;
        }
        double t = varve_max(depth / closing, 0);
        if (t <= 1 && t < hit->t &&
            covers(corners, normal, varve_advance(ray->from, ray->along, t), slack)) {
            hit->t = search.limit = t;
            hit->normal = varve_normalize(normal);
            found = true;
        }
    }
    return found;
}

size_t rocks_clip_polygon(const varve_vec3 *corners, const double *heights, size_t count,
                          varve_vec3 *kept) {
    size_t kept_count = 0;
    for (size_t i = 0, last = count - 1; i < count; last = i++) {
        if ((heights[last] < 0 && heights[i] > 0) || (heights[last] > 0 && heights[i] < 0)) {
            size_t in = heights[i] < 0 ? i : last;
            size_t out = i + last - in;
            double t = heights[in] / (heights[in] - heights[out]);
            kept[kept_count++] = varve_lerp(corners[in], corners[out], t);
        }
        if (heights[i] <= 0) {
            kept[kept_count++] = corners[i];
        }
    }
    return kept_count;
}
