/* A bounding volume hierarchy over numbered items. All zeros is an empty one.
 *
 * It is built by halving at the median, which bounds its depth whatever the boxes are. One with a
 * single item in each leaf can also be edited, and stays balanced. The order in which a walk meets
 * the items then depends on the edits, which no snapshot holds: put what is found in order before
 * it can reach a result.
 *
 * The nodes are threaded, so a walk needs no stack:
 *
 *     for (uint32_t at = 0; at < tree->nodes.count;) {
 *         const bvh_node *node = &tree->nodes.items[at];
 *         at = wanted(node->box) && !bvh_is_leaf(node) ? node->child : node->after;
 *     }
 */
#ifndef GEOMETRY_BVH_H
#define GEOMETRY_BVH_H

#include "containers/sort.h"
#include "geometry/bounds.h"

#include <varve/subsystem.h>

#define BVH_NONE UINT32_MAX

/* No tree is deeper: an AVL tree of n leaves has fewer than 1.45 log2 n levels. */
enum { BVH_MAX_DEPTH = 48 };

/* The root is node 0. Until the tree is edited, nodes lie in depth-first order. */
typedef struct bvh_node {
    varve_bounds box;
    uint32_t child; /* the first, or BVH_NONE in a leaf; the second is `after` the first */
    uint32_t after; /* the next node that is not below this one, or BVH_NONE */
    uint32_t first; /* where its items start in `items`; in an editable tree, a leaf's item */
    uint32_t count; /* of the items below it */
} bvh_node;

/* What an editable tree also knows of a node, kept apart so that a node is one cache line. */
typedef struct bvh_link {
    uint32_t parent;
    uint8_t height; /* 0 in a leaf */
    uint8_t axis;   /* that parts a branch's children */
    bool reversed;  /* the first child is the higher along that axis */
} bvh_link;

typedef struct bvh {
    VARVE_LIST(bvh_node) nodes;
    VARVE_LIST(uint32_t) items;  /* leaf by leaf; empty in an editable tree */
    VARVE_LIST(bvh_link) links;  /* by node, in an editable tree */
    VARVE_LIST(uint32_t) leaves; /* each item's node, in an editable tree */
    VARVE_LIST(sort_item) order; /* room for building */
    uint32_t spare;              /* the first of a chain of unused nodes, or 0 */
} bvh;

/* ---- Building -------------------------------------------------------------------------------- */

/* A node is split along the axis on which its items' centres spread most. */
typedef struct bvh_rule {
    uint32_t leaf_size; /* the most items in a leaf; 1 makes the tree editable */
    bool sampled;       /* judge the spread by at most 32 of the items */
} bvh_rule;

#define BVH_EDITABLE ((bvh_rule){.leaf_size = 1})

/* The items 0 to count - 1. One of the two arrays is NULL. */
typedef struct bvh_source {
    const varve_bounds *boxes;
    const varve_vec3 *points;
    size_t count;
} bvh_source;

/* Builds a tree, and keeps no room for building again. False if memory has run out. */
bool bvh_build(bvh *tree, varve_memory *memory, bvh_rule rule, bvh_source source);

/* The same in two steps, of which the second allocates nothing. */
bool bvh_reserve(bvh *tree, varve_memory *memory, bvh_rule rule, size_t count);
void bvh_rebuild(bvh *tree, bvh_rule rule, bvh_source source);

void bvh_free(bvh *tree);

/* ---- Editing --------------------------------------------------------------------------------- */

/* These take O(log n) steps and allocate nothing. To insert an item, first reserve room for
 * BVH_EDITABLE and a count that is above every item's number. */
void bvh_insert(bvh *tree, uint32_t item, varve_bounds box);
void bvh_remove(bvh *tree, uint32_t item);
void bvh_move(bvh *tree, uint32_t item, varve_bounds box);

/* Gives an item a number that is not in use, as when a list's last item fills a gap. */
void bvh_renumber(bvh *tree, uint32_t item, uint32_t number);

/* A cheaper move, which keeps the tree's shape. Searches stay right, but slow as items stray. */
void bvh_refit(bvh *tree, uint32_t item, varve_bounds box);

/* The same for every item at once, in O(n) steps. */
void bvh_refit_all(bvh *tree, const varve_bounds *boxes);

/* ---- Searching ------------------------------------------------------------------------------- */

static inline bool bvh_is_leaf(const bvh_node *node) {
    return node->child == BVH_NONE;
}

static inline uint32_t bvh_second_child(const bvh *tree, const bvh_node *branch) {
    return tree->nodes.items[branch->child].after;
}

/* In an editable tree: an item's box. */
static inline const varve_bounds *bvh_box(const bvh *tree, uint32_t item) {
    return &tree->nodes.items[tree->leaves.items[item]].box;
}

/* In an editable tree: whether a ray is likely to meet a branch's first child before its second. */
static inline bool bvh_first_is_nearer(const bvh *tree, uint32_t branch, varve_vec3 along) {
    const bvh_link *link = &tree->links.items[branch];
    return (varve_component(along, link->axis) >= 0) != link->reversed;
}

/* In an editable tree: the next item that touches a box, or BVH_NONE. Start `cursor` at 0. */
static inline uint32_t bvh_next(const bvh *tree, const varve_bounds *box, uint32_t *cursor) {
    uint32_t at = *cursor;
    while (at < tree->nodes.count) {
        const bvh_node *node = &tree->nodes.items[at];
        if (bounds_apart(&node->box, box)) {
            at = node->after;
        } else if (bvh_is_leaf(node)) {
            *cursor = node->after;
            return node->first;
        } else {
            at = node->child;
        }
    }
    *cursor = at;
    return BVH_NONE;
}

/* In any tree: finds the items of the leaves that touch a box, or that a ray passes within `margin`
 * of. A tree that is NULL stands for one leaf of the items below `count`. */
typedef struct bvh_search {
    const bvh *tree;
    uint32_t node, at, end;
    varve_bounds box;
    const varve_ray *ray;
    double margin;
    double limit; /* how far along the ray to look; it may be lowered on the way */
} bvh_search;

bvh_search bvh_search_box(const bvh *tree, size_t count, varve_bounds box);
bvh_search bvh_search_ray(const bvh *tree, size_t count, const varve_ray *ray, double margin);
bool bvh_search_next(bvh_search *search, uint32_t *item);

#endif
