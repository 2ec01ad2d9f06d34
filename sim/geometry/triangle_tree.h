/* A fixed bounding volume hierarchy over the triangles of a mesh, for rays and moving boxes.
 *
 * Where geometry/bvh.h is for items that come and go, this is for millions that never change: a
 * node has eight children, whose boxes are floats and are tested at once (a BVH8). The boxes are
 * padded beyond their rounding and only cull. Triangles are tested in doubles, where the mesh has
 * them, so a ray's answer does not depend on the tree. */
#ifndef GEOMETRY_TRIANGLE_TREE_H
#define GEOMETRY_TRIANGLE_TREE_H

#include <varve/memory.h>
#include <varve/solids.h>

enum {
    TRIANGLE_TREE_MOST = 1 << 26, /* triangles */
    TRIANGLE_TREE_WIDTH = 8,
    TRIANGLE_TREE_LEAF_SIZE = 4,
    TRIANGLE_TREE_MAX_DEPTH = 64,
};

/* A child is a node's index, or this bit | first entry * LEAF_SIZE + (entries - 1). */
#define TRIANGLE_TREE_LEAF (UINT32_C(1) << 31)

typedef struct triangle_tree_node {
    /* [2 * axis] has the children's low planes, and the next their high ones, measured from the
     * mesh's centre. A child that is not there has an empty box. */
    float planes[6][TRIANGLE_TREE_WIDTH];
    uint32_t children[TRIANGLE_TREE_WIDTH];
    uint32_t unused[8]; /* to fill four cache lines */
} triangle_tree_node;

typedef struct triangle_tree_entry {
    uint32_t vertices[3];
    uint32_t triangle; /* its index in the mesh */
} triangle_tree_entry;

typedef struct triangle_tree {
    const varve_vec3 *vertices; /* the mesh's own */
    VARVE_LIST(triangle_tree_node) nodes;
    /* Leaf by leaf, without the triangles of no area. The last is repeated past the end. */
    VARVE_LIST(triangle_tree_entry) entries;
    varve_bounds bounds;
    varve_vec3 centre;
    double padding;
} triangle_tree;

/* Of the vertices that are in use. */
varve_bounds triangle_tree_bounds(const varve_asset *mesh);

/* The mesh must outlive the tree, and lie within 1e13 of its origin so that areas fit floats.
 * False if memory has run out. */
bool triangle_tree_build(triangle_tree *tree, varve_memory *memory, const varve_asset *mesh);
void triangle_tree_free(triangle_tree *tree);

/* Finds the first triangle that a ray meets with t <= hit->t, or at a tie the lowest, and sets `t`,
 * `part` to the triangle's index, and `normal` to the side that the ray came from. A ray that
 * starts exactly on a triangle is on the side that faces `up`, or else on its front. */
bool triangle_tree_cast(const triangle_tree *tree, const varve_ray *ray, varve_vec3 up,
                        varve_hit *hit);

/* Returns false to end the search. */
typedef bool triangle_tree_sink(void *user, const triangle_tree_entry *entry);

/* Gives the sink every triangle whose bounds a box meets as it moves by `along`, which may be zero,
 * and some that are near. Returns false if the sink did. */
bool triangle_tree_search(const triangle_tree *tree, varve_bounds box, varve_vec3 along,
                          triangle_tree_sink *sink, void *user);

#endif
