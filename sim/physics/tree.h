/* A bounding volume tree over numbered boxes. */
#ifndef PHYSICS_TREE_H
#define PHYSICS_TREE_H

#include <varve/subsystem.h>

#define PHYSICS_NONE UINT32_MAX

/* Nodes lie in depth-first order, so a branch's first child follows it. */
typedef struct physics_node {
    varve_bounds box;
    uint32_t after; /* the first node that is not below this one */
    uint32_t parent;
    uint32_t item; /* PHYSICS_NONE in a branch */
    uint32_t axis; /* along which a branch's first child is the lower */
} physics_node;

typedef struct physics_ranked {
    double key;
    uint32_t item;
} physics_ranked;

typedef varve_bounds physics_box_of(const void *user, size_t item);

typedef struct physics_tree {
    VARVE_LIST(physics_node) nodes;
    VARVE_LIST(uint32_t) leaves; /* each item's node */
    VARVE_LIST(physics_ranked) order;
    VARVE_LIST(varve_bounds) boxes;
    size_t moves; /* since it was built */
} physics_tree;

/* Building allocates nothing once there is room. */
bool physics_tree_reserve(physics_tree *tree, varve_memory *memory, size_t count);
void physics_tree_build(physics_tree *tree, size_t count, physics_box_of *box_of, const void *user);

/* Gives an item another box. The tree stays right, but grows slower with many moves. */
void physics_tree_move(physics_tree *tree, size_t item, varve_bounds box);

static inline const varve_bounds *physics_tree_box(const physics_tree *tree, uint32_t item) {
    return &tree->nodes.items[tree->leaves.items[item]].box;
}

/* One branch that is hard to predict costs less than six. */
static inline bool physics_apart(const varve_bounds *a, const varve_bounds *b) {
    varve_vec3 gaps = varve_highest(varve_sub(a->low, b->high), varve_sub(b->low, a->high));
    return varve_max(varve_max(gaps.x, gaps.y), gaps.z) > 0;
}

/* The next item that touches a box, or PHYSICS_NONE. Start `cursor` at 0. */
static inline uint32_t physics_tree_next(const physics_tree *tree, const varve_bounds *box,
                                         uint32_t *cursor) {
    uint32_t at = *cursor;
    while (at < tree->nodes.count) {
        const physics_node *node = &tree->nodes.items[at];
        if (physics_apart(&node->box, box)) {
            at = node->after;
        } else if (node->item == PHYSICS_NONE) {
            at++;
        } else {
            *cursor = at + 1;
            return node->item;
        }
    }
    *cursor = at;
    return PHYSICS_NONE;
}

/* By key, and by item among equal keys. */
static inline bool physics_precedes(physics_ranked a, physics_ranked b) {
    return a.key < b.key || (a.key == b.key && a.item < b.item);
}
void physics_sort(physics_ranked *items, size_t count);

#endif
