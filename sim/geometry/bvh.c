/* Builds a hierarchy from the top down by median splits, and searches it. */
#include "geometry/bvh.h"

#include "geometry/ray_box.h"

#include <assert.h>

typedef struct builder {
    bvh *tree;
    bvh_rule rule;
    bvh_source source;
} builder;

static varve_bounds item_box(const bvh_source *source, uint32_t item) {
    return source->boxes ? source->boxes[item]
                         : (varve_bounds){source->points[item], source->points[item]};
}

static varve_vec3 item_centre(const bvh_source *source, uint32_t item) {
    return source->boxes ? bounds_centre(source->boxes[item]) : source->points[item];
}

/* Puts the lower half of the items first, and returns the axis along which they are lower. */
static int split(const builder *b, sort_item *order, uint32_t count) {
    const bvh_source source = b->source;
    varve_bounds spread = bounds_empty();
    uint32_t stride = b->rule.sampled ? 1 + count / 32 : 1;
    for (uint32_t i = 0; i < count; i += stride) {
        spread = bounds_include(spread, item_centre(&source, order[i].value));
    }
    int axis = longest_axis(bounds_extent(spread));
    for (uint32_t i = 0; i < count; i++) {
        order[i].key = sort_key_of(varve_component(item_centre(&source, order[i].value), axis));
    }
    sort_select(order, count, count / 2);
    return axis;
}

static void fill_leaf(const builder *b, uint32_t at) {
    bvh *tree = b->tree;
    bvh_node *node = &tree->nodes.items[at];
    const sort_item *order = tree->order.items + node->first;
    if (b->rule.leaf_size == 1) {
        node->first = order->value;
        node->box = item_box(&b->source, order->value);
        tree->leaves.items[order->value] = at;
        tree->links.items[at] = (bvh_link){.parent = BVH_NONE};
        return;
    }
    varve_bounds box = bounds_empty();
    for (uint32_t i = 0; i < node->count; i++) {
        box = varve_bounds_union(box, item_box(&b->source, order[i].value));
        tree->items.items[node->first + i] = order[i].value;
    }
    node->box = box;
}

static uint32_t build_node(const builder *b, uint32_t first, uint32_t count) {
    bvh *tree = b->tree;
    assert(tree->nodes.count < tree->nodes.capacity);
    uint32_t at = (uint32_t)tree->nodes.count++;
    bvh_node *nodes = tree->nodes.items, *node = &nodes[at];
    node->first = first;
    node->count = count;
    if (count <= b->rule.leaf_size) {
        node->child = BVH_NONE;
        fill_leaf(b, at);
    } else {
        int axis = split(b, tree->order.items + first, count);
        node->child = build_node(b, first, count / 2);
        uint32_t second = build_node(b, first + count / 2, count - count / 2);
        node->box = varve_bounds_union(nodes[node->child].box, nodes[second].box);
        if (b->rule.leaf_size == 1) {
            bvh_link *links = tree->links.items; /* the second half is never the smaller */
            links[at] = (bvh_link){BVH_NONE, (uint8_t)(links[second].height + 1), (uint8_t)axis, 0};
            links[node->child].parent = links[second].parent = at;
        }
    }
    node->after = first + count == b->source.count ? BVH_NONE : (uint32_t)tree->nodes.count;
    return at;
}

bool bvh_reserve(bvh *tree, varve_memory *memory, bvh_rule rule, size_t count) {
    assert(rule.leaf_size > 0);
    /* A leaf that came of a split is at least half full. */
    size_t nodes = 2 * (count / ((rule.leaf_size + 1) / 2) + 1);
    if (!VARVE_RESERVE(memory, &tree->nodes, nodes) ||
        !VARVE_RESERVE(memory, &tree->order, count)) {
        return false;
    }
    if (rule.leaf_size > 1) {
        return VARVE_RESERVE(memory, &tree->items, count);
    }
    return (nodes <= tree->links.count || VARVE_RESIZE(memory, &tree->links, nodes)) &&
           (count <= tree->leaves.count || VARVE_RESIZE(memory, &tree->leaves, count));
}

void bvh_rebuild(bvh *tree, bvh_rule rule, bvh_source source) {
    assert(source.count <= tree->order.capacity);
    tree->nodes.count = tree->spare = 0;
    tree->items.count = rule.leaf_size > 1 ? source.count : 0;
    for (uint32_t i = 0; i < source.count; i++) {
        tree->order.items[i].value = i;
    }
    if (source.count > 0) {
        build_node(&(builder){tree, rule, source}, 0, (uint32_t)source.count);
    }
}

bool bvh_build(bvh *tree, varve_memory *memory, bvh_rule rule, bvh_source source) {
    if (!bvh_reserve(tree, memory, rule, source.count)) {
        return false;
    }
    bvh_rebuild(tree, rule, source);
    varve_list_free(&tree->order);
    return true;
}

void bvh_free(bvh *tree) {
    varve_list_free(&tree->nodes);
    varve_list_free(&tree->items);
    varve_list_free(&tree->links);
    varve_list_free(&tree->leaves);
    varve_list_free(&tree->order);
    tree->spare = 0;
}

bvh_search bvh_search_box(const bvh *tree, size_t count, varve_bounds box) {
    return (bvh_search){.tree = tree, .end = tree ? 0 : (uint32_t)count, .box = box};
}

bvh_search bvh_search_ray(const bvh *tree, size_t count, const varve_ray *ray, double margin) {
    return (bvh_search){
        .tree = tree, .end = tree ? 0 : (uint32_t)count, .ray = ray, .margin = margin, .limit = 1};
}

static bool wanted(const bvh_search *search, varve_bounds box) {
    if (!search->ray) {
        return varve_bounds_touch(box, search->box);
    }
    box = varve_bounds_grow(box, search->margin);
    return ray_box_enter(search->ray->from, search->ray->along, box, search->limit) >= 0;
}

bool bvh_search_next(bvh_search *search, uint32_t *item) {
    const bvh *tree = search->tree;
    while (search->at == search->end) {
        if (!tree || search->node >= tree->nodes.count) {
            return false;
        }
        const bvh_node *node = &tree->nodes.items[search->node];
        search->node = node->after;
        if (!wanted(search, node->box)) {
            continue;
        }
        if (bvh_is_leaf(node)) {
            search->at = node->first;
            search->end = node->first + node->count;
        } else {
            search->node = node->child;
        }
    }
    *item = tree && tree->items.count > 0 ? tree->items.items[search->at] : search->at;
    search->at++;
    return true;
}
