/* Builds the tree by halving at the median, which bounds its depth whatever the boxes are. */
#include "physics/tree.h"

static void exchange(physics_ranked *a, physics_ranked *b) {
    physics_ranked kept = *a;
    *a = *b;
    *b = kept;
}

/* Puts an item in its sorted place, with the lesser ones before it, and returns that place. The
 * pivot is picked by a hash so that no regular layout makes every pick a bad one. */
static size_t partition(physics_ranked *items, size_t count) {
    exchange(&items[(varve_mix(items[0].item, count) >> 32) * count >> 32], &items[count - 1]);
    physics_ranked pivot = items[count - 1];
    size_t place = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        bool lesser = physics_precedes(items[i], pivot);
        exchange(&items[i], &items[place]);
        place += lesser;
    }
    exchange(&items[place], &items[count - 1]);
    return place;
}

void physics_sort(physics_ranked *items, size_t count) {
    while (count > 12) {
        size_t place = partition(items, count);
        physics_sort(items, place);
        items += place + 1;
        count -= place + 1;
    }
    for (size_t i = 1; i < count; i++) {
        for (size_t j = i; j > 0 && physics_precedes(items[j], items[j - 1]); j--) {
            exchange(&items[j], &items[j - 1]);
        }
    }
}

static void split_at(physics_ranked *items, size_t count, size_t middle) {
    while (count > 1) {
        size_t place = partition(items, count);
        if (place == middle) {
            return;
        }
        if (place > middle) {
            count = place;
        } else {
            items += place + 1;
            count -= place + 1;
            middle -= place + 1;
        }
    }
}

/* Twice the centre, which sorts alike. */
static varve_vec3 middle_of(const physics_tree *tree, uint32_t item) {
    return varve_add(tree->boxes.items[item].low, tree->boxes.items[item].high);
}

static int widest_axis(const physics_tree *tree, const physics_ranked *items, size_t count) {
    varve_vec3 first = middle_of(tree, items[0].item);
    varve_bounds all = {first, first};
    for (size_t i = 1; i < count; i++) {
        varve_vec3 middle = middle_of(tree, items[i].item);
        all = varve_bounds_union(all, (varve_bounds){middle, middle});
    }
    varve_vec3 size = varve_sub(all.high, all.low);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

static varve_bounds children_box(const physics_tree *tree, uint32_t branch) {
    const physics_node *first = &tree->nodes.items[branch + 1];
    return varve_bounds_union(first->box, tree->nodes.items[first->after].box);
}

static void build_node(physics_tree *tree, physics_ranked *items, size_t count, uint32_t parent) {
    uint32_t at = (uint32_t)tree->nodes.count++;
    physics_node *node = &tree->nodes.items[at];
    *node = (physics_node){.parent = parent, .item = PHYSICS_NONE};
    if (count == 1) {
        node->item = items[0].item;
        node->box = tree->boxes.items[node->item];
        tree->leaves.items[node->item] = at;
    } else {
        int axis = widest_axis(tree, items, count);
        for (size_t i = 0; i < count; i++) {
            items[i].key = varve_component(middle_of(tree, items[i].item), axis);
        }
        split_at(items, count, count / 2);
        build_node(tree, items, count / 2, at);
        build_node(tree, items + count / 2, count - count / 2, at);
        node->axis = (uint32_t)axis;
        node->box = children_box(tree, at);
    }
    node->after = (uint32_t)tree->nodes.count;
}

bool physics_tree_reserve(physics_tree *tree, varve_memory *memory, size_t count) {
    return VARVE_RESERVE(memory, &tree->nodes, 2 * count) &&
           VARVE_RESERVE(memory, &tree->leaves, count) &&
           VARVE_RESERVE(memory, &tree->order, count) && VARVE_RESERVE(memory, &tree->boxes, count);
}

void physics_tree_build(physics_tree *tree, size_t count, physics_box_of *box_of,
                        const void *user) {
    tree->nodes.count = 0;
    tree->moves = 0;
    for (size_t i = 0; i < count; i++) {
        tree->order.items[i].item = (uint32_t)i;
        tree->boxes.items[i] = box_of(user, i);
    }
    if (count > 0) {
        build_node(tree, tree->order.items, count, PHYSICS_NONE);
    }
}

static bool holds(varve_bounds outer, varve_bounds inner) {
    return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y && outer.low.z <= inner.low.z &&
           outer.high.x >= inner.high.x && outer.high.y >= inner.high.y &&
           outer.high.z >= inner.high.z;
}

void physics_tree_move(physics_tree *tree, size_t item, varve_bounds box) {
    physics_node *nodes = tree->nodes.items;
    uint32_t at = tree->leaves.items[item];
    nodes[at].box = box;
    for (at = nodes[at].parent; at != PHYSICS_NONE && !holds(nodes[at].box, box);
         at = nodes[at].parent) {
        nodes[at].box = children_box(tree, at);
    }
    tree->moves++;
}
