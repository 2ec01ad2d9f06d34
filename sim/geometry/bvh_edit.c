/* Edits a hierarchy. A new item is paired with the leaf that a greedy descent by surface area
 * finds. On the way back up, AVL rotations keep siblings within one level of each other's height,
 * and further rotations are made where they save area and keep that balance.
 *
 * A node's `after` and `parent` belong to its place in the tree, and the rest to the subtree that
 * stands there. Every edit moves subtrees between places, so the root is always node 0. */
#include "geometry/bvh.h"

#include <assert.h>
#include <stdlib.h>

typedef struct subtree {
    bvh_node node;
    bvh_link link;
} subtree;

static subtree subtree_at(const bvh *tree, uint32_t at) {
    return (subtree){tree->nodes.items[at], tree->links.items[at]};
}

static subtree leaf_of(uint32_t item, varve_bounds box) {
    return (subtree){.node = {.box = box, .child = BVH_NONE, .first = item, .count = 1}};
}

static void put(bvh *tree, uint32_t at, subtree moved) {
    bvh_node *nodes = tree->nodes.items;
    bvh_link *links = tree->links.items;
    uint32_t after = moved.node.after = nodes[at].after;
    moved.link.parent = links[at].parent;
    nodes[at] = moved.node;
    links[at] = moved.link;
    if (bvh_is_leaf(&nodes[at])) {
        tree->leaves.items[nodes[at].first] = at;
        return;
    }
    links[nodes[at].child].parent = links[bvh_second_child(tree, &nodes[at])].parent = at;
    /* Every node down the subtree's last edge leads on to the same one. */
    while (!bvh_is_leaf(&nodes[at])) {
        at = bvh_second_child(tree, &nodes[at]);
        nodes[at].after = after;
    }
}

static uint32_t sibling_of(const bvh *tree, uint32_t at) {
    uint32_t first = tree->nodes.items[tree->links.items[at].parent].child;
    return first == at ? tree->nodes.items[at].after : first;
}

static int height_of(const bvh *tree, uint32_t at) {
    return tree->links.items[at].height;
}

/* Half the surface area, to which the chance that a ray meets a box is proportional. The edges are
 * added so that boxes with no area, such as points in a row, still differ. */
static double cost_of(varve_bounds box) {
    varve_vec3 size = bounds_extent(box);
    return size.x * size.y + size.y * size.z + size.z * size.x + 1e-6 * (size.x + size.y + size.z);
}

static double joint_cost(const bvh *tree, uint32_t a, uint32_t b) {
    return cost_of(varve_bounds_union(tree->nodes.items[a].box, tree->nodes.items[b].box));
}

/* Derives a branch from its children. */
static void refresh(bvh *tree, uint32_t at) {
    bvh_node *node = &tree->nodes.items[at];
    uint32_t first = node->child, second = bvh_second_child(tree, node);
    const bvh_node *a = &tree->nodes.items[first], *b = &tree->nodes.items[second];
    node->box = varve_bounds_union(a->box, b->box);
    node->count = a->count + b->count;
    varve_vec3 between = varve_sub(bounds_centre(b->box), bounds_centre(a->box));
    int taller = height_of(tree, height_of(tree, first) > height_of(tree, second) ? first : second);
    bvh_link *link = &tree->links.items[at];
    link->height = (uint8_t)(taller + 1);
    link->axis = (uint8_t)longest_axis(between);
    link->reversed = varve_component(between, link->axis) < 0;
}

/* An exchange of two subtrees below one branch. */
typedef struct rotation {
    uint32_t a, b;
    double saving;
} rotation;

/* The height of a branch over two subtrees, or -1 if it would be out of balance. */
static int joint_height(const bvh *tree, uint32_t a, uint32_t b) {
    int first = height_of(tree, a), second = height_of(tree, b);
    return abs(first - second) > 1 ? -1 : 1 + (first > second ? first : second);
}

static bool in_balance(int height, int other) {
    return height >= 0 && other >= 0 && abs(height - other) <= 1;
}

/* Considers exchanging `nephew` with its parent's sibling, and with each child of that one. */
static void consider(const bvh *tree, uint32_t nephew, bool with_cousins, rotation *best) {
    const bvh_node *nodes = tree->nodes.items;
    uint32_t parent = tree->links.items[nephew].parent;
    uint32_t uncle = sibling_of(tree, parent), stays = sibling_of(tree, nephew);
    double before = cost_of(nodes[parent].box);
    if (in_balance(joint_height(tree, uncle, stays), height_of(tree, nephew))) {
        double saving = before - joint_cost(tree, uncle, stays);
        *best = saving > best->saving ? (rotation){nephew, uncle, saving} : *best;
    }
    if (!with_cousins || bvh_is_leaf(&nodes[uncle])) {
        return;
    }
    before += cost_of(nodes[uncle].box);
    uint32_t cousins[2] = {nodes[uncle].child, bvh_second_child(tree, &nodes[uncle])};
    for (int i = 0; i < 2; i++) {
        uint32_t comes = cousins[i], other = cousins[1 - i];
        if (in_balance(joint_height(tree, comes, stays), joint_height(tree, nephew, other))) {
            double saving =
                before - joint_cost(tree, comes, stays) - joint_cost(tree, nephew, other);
            *best = saving > best->saving ? (rotation){nephew, comes, saving} : *best;
        }
    }
}

/* Makes the best rotation that leaves a branch balanced. One that is out of balance takes it
 * whatever it costs; raising its tallest grandchild is always among the choices. */
static void rotate(bvh *tree, uint32_t at) {
    const bvh_node *nodes = tree->nodes.items;
    uint32_t children[2] = {nodes[at].child, bvh_second_child(tree, &nodes[at])};
    bool balanced = in_balance(height_of(tree, children[0]), height_of(tree, children[1]));
    rotation best = {BVH_NONE, BVH_NONE, balanced ? 0 : -INFINITY};
    for (int i = 0; i < 2; i++) {
        const bvh_node *child = &nodes[children[i]];
        if (!bvh_is_leaf(child)) {
            consider(tree, child->child, i == 0, &best);
            consider(tree, bvh_second_child(tree, child), false, &best);
        }
    }
    assert(balanced || best.a != BVH_NONE);
    if (best.a == BVH_NONE) {
        return;
    }
    subtree a = subtree_at(tree, best.a), b = subtree_at(tree, best.b);
    put(tree, best.a, b);
    put(tree, best.b, a);
    refresh(tree, a.link.parent);
    if (b.link.parent != at) {
        refresh(tree, b.link.parent);
    }
}

static void repair_upwards(bvh *tree, uint32_t at) {
    for (; at != BVH_NONE; at = tree->links.items[at].parent) {
        rotate(tree, at);
        refresh(tree, at);
    }
}

static uint32_t take_node(bvh *tree, uint32_t parent, uint32_t after) {
    uint32_t at = tree->spare;
    if (at != 0) {
        tree->spare = tree->nodes.items[at].after;
    } else {
        assert(tree->nodes.count < tree->nodes.capacity && tree->nodes.count < tree->links.count);
        at = (uint32_t)tree->nodes.count++;
    }
    tree->nodes.items[at].after = after;
    tree->links.items[at].parent = parent;
    return at;
}

static void release_node(bvh *tree, uint32_t at) {
    tree->nodes.items[at].after = tree->spare;
    tree->spare = at;
}

/* Goes down to the child that grows least, or to the smaller of two that grow alike. */
static uint32_t choose_leaf(const bvh *tree, varve_bounds box) {
    const bvh_node *nodes = tree->nodes.items;
    uint32_t at = 0;
    while (!bvh_is_leaf(&nodes[at])) {
        uint32_t children[2] = {nodes[at].child, bvh_second_child(tree, &nodes[at])};
        double cost[2], growth[2];
        for (int i = 0; i < 2; i++) {
            cost[i] = cost_of(nodes[children[i]].box);
            growth[i] = cost_of(varve_bounds_union(nodes[children[i]].box, box)) - cost[i];
        }
        at = children[growth[1] < growth[0] || (growth[1] == growth[0] && cost[1] < cost[0])];
    }
    return at;
}

void bvh_insert(bvh *tree, uint32_t item, varve_bounds box) {
    assert(item < tree->leaves.count && tree->items.count == 0);
    assert(isfinite(cost_of(box)));
    if (tree->nodes.count == 0) {
        put(tree, take_node(tree, BVH_NONE, BVH_NONE), leaf_of(item, box));
        return;
    }
    uint32_t at = choose_leaf(tree, box);
    uint32_t second = take_node(tree, at, tree->nodes.items[at].after);
    uint32_t first = take_node(tree, at, second);
    put(tree, first, subtree_at(tree, at));
    put(tree, second, leaf_of(item, box));
    tree->nodes.items[at].child = first;
    repair_upwards(tree, at);
}

static uint32_t leaf_holding(const bvh *tree, uint32_t item) {
    assert(item < tree->leaves.count);
    uint32_t at = tree->leaves.items[item];
    assert(at < tree->nodes.count && tree->nodes.items[at].first == item);
    return at;
}

void bvh_remove(bvh *tree, uint32_t item) {
    uint32_t at = leaf_holding(tree, item), parent = tree->links.items[at].parent;
    tree->leaves.items[item] = BVH_NONE;
    if (parent == BVH_NONE) {
        tree->nodes.count = tree->spare = 0;
        return;
    }
    uint32_t sibling = sibling_of(tree, at);
    put(tree, parent, subtree_at(tree, sibling));
    release_node(tree, at);
    release_node(tree, sibling);
    repair_upwards(tree, tree->links.items[parent].parent);
}

void bvh_move(bvh *tree, uint32_t item, varve_bounds box) {
    bvh_remove(tree, item);
    bvh_insert(tree, item, box);
}

void bvh_renumber(bvh *tree, uint32_t item, uint32_t number) {
    assert(number < tree->leaves.count);
    uint32_t at = leaf_holding(tree, item);
    tree->leaves.items[item] = BVH_NONE;
    tree->leaves.items[number] = at;
    tree->nodes.items[at].first = number;
}

void bvh_refit(bvh *tree, uint32_t item, varve_bounds box) {
    bvh_node *nodes = tree->nodes.items;
    const bvh_link *links = tree->links.items;
    uint32_t at = leaf_holding(tree, item);
    nodes[at].box = box;
    for (at = links[at].parent; at != BVH_NONE && !bounds_contain(nodes[at].box, box);
         at = links[at].parent) {
        const bvh_node *first = &nodes[nodes[at].child];
        nodes[at].box = varve_bounds_union(first->box, nodes[first->after].box);
    }
}

static void refit_below(bvh_node *nodes, bvh_node *branch, const varve_bounds *boxes) {
    bvh_node *first = &nodes[branch->child], *children[] = {first, &nodes[first->after]};
    for (int i = 0; i < 2; i++) {
        if (bvh_is_leaf(children[i])) {
            children[i]->box = boxes[children[i]->first];
        } else {
            refit_below(nodes, children[i], boxes);
        }
    }
    branch->box = varve_bounds_union(children[0]->box, children[1]->box);
}

void bvh_refit_all(bvh *tree, const varve_bounds *boxes) {
    bvh_node *root = tree->nodes.items;
    if (tree->nodes.count > 0 && bvh_is_leaf(root)) {
        root->box = boxes[root->first];
    } else if (tree->nodes.count > 0) {
        refit_below(root, root, boxes);
    }
}
