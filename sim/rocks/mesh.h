/* Triangle meshes, and the searches that the rest of the subsystem is built on.
 *
 * Throughout the folder, a function that takes a pool and returns bool is false when memory has
 * run out. */
#ifndef ROCKS_MESH_H
#define ROCKS_MESH_H

#include <varve/subsystem.h>

#define ROCKS_NEED(done)                                                                           \
    do {                                                                                           \
        if (!(done)) {                                                                             \
            return false;                                                                          \
        }                                                                                          \
    } while (0)

/* Sets a list's count without clearing the items that this adds. */
#define ROCKS_SIZE(memory, list, wanted)                                                           \
    (VARVE_RESERVE(memory, list, wanted) ? ((list)->count = (wanted), true) : false)

#define ROCKS_NONE UINT32_MAX

typedef struct rocks_triangle {
    uint32_t corner[3];
} rocks_triangle;

typedef VARVE_LIST(uint32_t) rocks_indices;
typedef VARVE_LIST(varve_vec3) rocks_points;
typedef VARVE_LIST(varve_bounds) rocks_boxes;
typedef VARVE_LIST(rocks_triangle) rocks_triangles;

static inline double rocks_distance2(varve_vec3 a, varve_vec3 b) {
    varve_vec3 between = varve_sub(a, b);
    return varve_dot(between, between);
}

/* The axis along which a vector is longest. */
static inline int rocks_main_axis(varve_vec3 v) {
    if (fabs(v.x) >= fabs(v.y) && fabs(v.x) >= fabs(v.z)) {
        return 0;
    }
    return fabs(v.y) >= fabs(v.z) ? 1 : 2;
}

/* Turns the axes round so that `axis` becomes z, which keeps their handedness. */
static inline varve_vec3 rocks_along(varve_vec3 v, int axis) {
    return axis == 0 ? varve_v3(v.y, v.z, v.x) : axis == 1 ? varve_v3(v.z, v.x, v.y) : v;
}

static inline varve_vec3 rocks_with(varve_vec3 v, int axis, double value) {
    return varve_v3(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z);
}

/* Twice the area long. */
static inline varve_vec3 rocks_normal(const varve_vec3 corners[3]) {
    return varve_cross(varve_sub(corners[1], corners[0]), varve_sub(corners[2], corners[0]));
}

static inline varve_bounds rocks_include(varve_bounds box, varve_vec3 point) {
    return (varve_bounds){varve_lowest(box.low, point), varve_highest(box.high, point)};
}

static inline varve_bounds rocks_no_bounds(void) {
    return (varve_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline varve_bounds rocks_bounds_of(const varve_vec3 *points, size_t count) {
    varve_bounds box = rocks_no_bounds();
    for (size_t i = 0; i < count; i++) {
        box = rocks_include(box, points[i]);
    }
    return box;
}

static inline varve_bounds rocks_shift(varve_bounds box, varve_vec3 by) {
    return (varve_bounds){varve_add(box.low, by), varve_add(box.high, by)};
}

static inline varve_vec3 rocks_extent(varve_bounds box) {
    return varve_sub(box.high, box.low);
}

static inline varve_vec3 rocks_middle(varve_bounds box) {
    return varve_scale(varve_add(box.low, box.high), 0.5);
}

/* The square of the distance between two boxes. */
static inline double rocks_gap2(varve_bounds a, varve_bounds b) {
    varve_vec3 gap = varve_highest(varve_sub(a.low, b.high), varve_sub(b.low, a.high));
    gap = varve_highest(gap, varve_v3(0, 0, 0));
    return varve_dot(gap, gap);
}

/* ---- order.c --------------------------------------------------------------------------------- */

/* Ordered by key and then by value. Values differ, so there are no ties. */
typedef struct rocks_keyed {
    uint64_t key;
    uint32_t value;
} rocks_keyed;

typedef VARVE_LIST(rocks_keyed) rocks_keys;

/* A key that sorts as the number does. */
uint64_t rocks_number_key(double number);

/* The same for an edge in either direction. */
static inline uint64_t rocks_edge_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

void rocks_sort(rocks_keyed *items, size_t count);

/* Puts the `rank` lowest items first. */
void rocks_select(rocks_keyed *items, size_t count, size_t rank);

/* How far one point is ahead of another along a line that no lattice follows. Points that are near
 * each other are also near in the order that rocks_sort_points gives them. */
static inline double rocks_lead(varve_vec3 a, varve_vec3 b) {
    return varve_dot(varve_sub(a, b), varve_v3(0.7548776662466927, 0.5698402909980532, 0.3247));
}

bool rocks_sort_points(varve_memory *memory, const rocks_points *points, rocks_keys *order);

/* Where the run of equal keys that begins at `start` ends. */
size_t rocks_run_end(const rocks_keys *keys, size_t start);

/* Disjoint sets, each named by its lowest member. */
bool rocks_sets_reset(varve_memory *memory, rocks_indices *sets, size_t count);
uint32_t rocks_set_of(rocks_indices *sets, uint32_t member);
void rocks_sets_join(rocks_indices *sets, uint32_t a, uint32_t b);

/* ---- tree.c ---------------------------------------------------------------------------------- */

enum { ROCKS_LEAF = 8 };

/* A node's children are the next node and the one `after` that. */
typedef struct rocks_node {
    varve_bounds box;
    uint32_t first, count; /* its items */
    uint32_t after;        /* the first node that is not below it */
} rocks_node;

typedef struct rocks_tree {
    VARVE_LIST(rocks_node) nodes;
    rocks_indices items;
} rocks_tree;

bool rocks_tree_build(varve_memory *memory, rocks_tree *tree, const varve_bounds *boxes,
                      size_t count);
bool rocks_tree_of_points(varve_memory *memory, rocks_tree *tree, const varve_vec3 *points,
                          size_t count);

/* Finds the items that touch a box or a ray, and some that are only near. A tree that is NULL
 * stands for one leaf of the items below `count`. */
typedef struct rocks_search {
    const rocks_tree *tree;
    uint32_t node, at, end;
    varve_bounds box;
    const varve_ray *ray;
    double margin;
    double limit; /* how far along the ray to look; it may be lowered on the way */
} rocks_search;

rocks_search rocks_search_box(const rocks_tree *tree, size_t count, varve_bounds box);
rocks_search rocks_search_ray(const rocks_tree *tree, size_t count, const varve_ray *ray,
                              double margin);
bool rocks_search_next(rocks_search *search, uint32_t *item);

/* The first t from 0 to `limit` at which a ray is in a box, or -1. */
double rocks_ray_enters(const varve_ray *ray, varve_bounds box, double limit);

/* ---- mesh.c ---------------------------------------------------------------------------------- */

/* A closed surface whose arrays belong to someone else. Only large ones have a tree. */
typedef struct rocks_mesh {
    const varve_vec3 *vertices;
    const rocks_triangle *triangles;
    uint32_t vertex_count, triangle_count;
    const rocks_tree *tree;
} rocks_mesh;

static inline void rocks_corners(const rocks_mesh *mesh, size_t triangle, varve_vec3 corners[3]) {
    for (int k = 0; k < 3; k++) {
        corners[k] = mesh->vertices[mesh->triangles[triangle].corner[k]];
    }
}

/* A surface that is being put together. */
typedef struct rocks_draft {
    rocks_points vertices;
    rocks_triangles triangles;
} rocks_draft;

rocks_mesh rocks_mesh_of(const rocks_draft *draft);
bool rocks_mesh_index(varve_memory *memory, rocks_mesh *mesh);

typedef struct rocks_measures {
    double volume, area;
    varve_vec3 centre;
} rocks_measures;

rocks_measures rocks_measure(const rocks_mesh *mesh);

/* Whether the line through `point` along an axis leaves through a triangle (1), enters (-1) or
 * misses (0), and how far ahead. Triangles that share an edge never both claim the line. */
int rocks_pierce(const varve_vec3 corners[3], varve_vec3 point, int axis, double *ahead);

/* Whether the winding number is above zero. */
bool rocks_contains(const rocks_mesh *mesh, varve_vec3 point);

/* Lowers hit->t to where the ray enters the mesh, if that is nearer, and then sets the normal and
 * returns true. Edges are `slack` thick, so that no ray slips between two shards. */
bool rocks_mesh_cast(const rocks_mesh *mesh, const varve_ray *ray, double slack, varve_hit *hit);

/* Keeps the part of a convex polygon at which `heights` is at most 0. Returns its corner count. */
size_t rocks_trim(const varve_vec3 *corners, const double *heights, size_t count, varve_vec3 *kept);

#endif
