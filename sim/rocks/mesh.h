/* Triangle meshes, and what else the whole subsystem is built on.
 *
 * Throughout the folder, a function that takes a pool and returns bool is false when memory has
 * run out. */
#ifndef ROCKS_MESH_H
#define ROCKS_MESH_H

#include "containers/search.h"
#include "containers/sort.h"
#include "containers/union_find.h"
#include "geometry/bvh.h"

#include <varve/subsystem.h>

#include <assert.h>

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
typedef VARVE_LIST(sort_item) rocks_keys;

static inline double rocks_distance2(varve_vec3 a, varve_vec3 b) {
    varve_vec3 between = varve_sub(a, b);
    return varve_dot(between, between);
}

/* Turns the axes round so that `axis` becomes z, which keeps their handedness. */
static inline varve_vec3 rocks_permute(varve_vec3 v, int axis) {
    return axis == 0 ? varve_v3(v.y, v.z, v.x) : axis == 1 ? varve_v3(v.z, v.x, v.y) : v;
}

static inline varve_vec3 rocks_with(varve_vec3 v, int axis, double value) {
    return varve_v3(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z);
}

/* Twice the area long. */
static inline varve_vec3 rocks_normal(const varve_vec3 corners[3]) {
    return varve_cross(varve_sub(corners[1], corners[0]), varve_sub(corners[2], corners[0]));
}

/* A sort key that is the same for an edge in either direction. */
static inline uint64_t rocks_edge_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* How far one point is ahead of another along a line that no lattice follows. Points that are near
 * each other are also near in the order that rocks_sort_points gives them. */
static inline double rocks_sweep_distance(varve_vec3 a, varve_vec3 b) {
    return varve_dot(varve_sub(a, b), varve_v3(0.7548776662466927, 0.5698402909980532, 0.3247));
}

bool rocks_sort_points(varve_memory *memory, const rocks_points *points, rocks_keys *order);

/* Makes a list of the numbers below `count`, which as parents are that many disjoint sets. */
bool rocks_identity(varve_memory *memory, rocks_indices *list, size_t count);

/* How every tree of sites, triangles or shards is built. Its order reaches the cuts. */
enum { ROCKS_LEAF = 8 };
#define ROCKS_TREE ((bvh_rule){.leaf_size = ROCKS_LEAF, .sampled = true})

/* A closed surface whose arrays belong to someone else. Only large ones have a tree. */
typedef struct rocks_mesh {
    const varve_vec3 *vertices;
    const rocks_triangle *triangles;
    uint32_t vertex_count, triangle_count;
    const bvh *tree;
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

/* Sutherland-Hodgman: keeps the part of a convex polygon at which `heights` is at most 0. Returns
 * its corner count. */
size_t rocks_clip_polygon(const varve_vec3 *corners, const double *heights, size_t count,
                          varve_vec3 *kept);

#endif
