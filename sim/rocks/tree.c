/* A tree of boxes, halved at the median, for sites, triangles and shards alike. */
#include "rocks/mesh.h"

typedef struct builder {
    rocks_tree *tree;
    const varve_bounds *boxes; /* one of these two is NULL */
    const varve_vec3 *points;
    rocks_keyed *order;
} builder;

static varve_bounds item_box(const builder *b, uint32_t item) {
    return b->boxes ? b->boxes[item] : (varve_bounds){b->points[item], b->points[item]};
}

static varve_vec3 item_middle(const builder *b, uint32_t item) {
    return b->boxes ? rocks_middle(b->boxes[item]) : b->points[item];
}

static varve_bounds build_node(builder *b, uint32_t first, uint32_t count) {
    size_t index = b->tree->nodes.count++;
    rocks_keyed *order = b->order + first;
    varve_bounds box = rocks_no_bounds();
    if (count <= ROCKS_LEAF) {
        for (uint32_t i = 0; i < count; i++) {
            box = varve_bounds_union(box, item_box(b, order[i].value));
            b->tree->items.items[first + i] = order[i].value;
        }
    } else {
        /* A sample shows well enough which way the items are spread. */
        for (uint32_t i = 0; i < count; i += 1 + count / 32) {
            box = rocks_include(box, item_middle(b, order[i].value));
        }
        int axis = rocks_main_axis(rocks_extent(box));
        for (uint32_t i = 0; i < count; i++) {
            order[i].key = rocks_number_key(varve_component(item_middle(b, order[i].value), axis));
        }
        rocks_select(order, count, count / 2);
        box = build_node(b, first, count / 2);
        box = varve_bounds_union(box, build_node(b, first + count / 2, count - count / 2));
    }
    b->tree->nodes.items[index] = (rocks_node){box, first, count, (uint32_t)b->tree->nodes.count};
    return box;
}

static bool build(varve_memory *memory, builder b, size_t count) {
    size_t most_leaves = count / (ROCKS_LEAF / 2) + 1;
    b.tree->nodes.count = 0;
    ROCKS_NEED(VARVE_RESERVE(memory, &b.tree->nodes, 2 * most_leaves));
    ROCKS_NEED(ROCKS_SIZE(memory, &b.tree->items, count));
    if (count == 0) {
        return true;
    }
    b.order = varve_alloc(memory, count, sizeof *b.order);
    ROCKS_NEED(b.order);
    for (uint32_t i = 0; i < count; i++) {
        b.order[i].value = i;
    }
    build_node(&b, 0, (uint32_t)count);
    varve_free(b.order);
    return true;
}

bool rocks_tree_build(varve_memory *memory, rocks_tree *tree, const varve_bounds *boxes,
                      size_t count) {
    return build(memory, (builder){.tree = tree, .boxes = boxes}, count);
}

bool rocks_tree_of_points(varve_memory *memory, rocks_tree *tree, const varve_vec3 *points,
                          size_t count) {
    return build(memory, (builder){.tree = tree, .points = points}, count);
}

double rocks_ray_enters(const varve_ray *ray, varve_bounds box, double limit) {
    double enter = 0;
    for (int axis = 0; axis < 3; axis++) {
        double along = varve_component(ray->along, axis);
        double low = varve_component(box.low, axis) - varve_component(ray->from, axis);
        double high = varve_component(box.high, axis) - varve_component(ray->from, axis);
        if (along != 0) {
            enter = varve_max(enter, varve_min(low / along, high / along));
            limit = varve_min(limit, varve_max(low / along, high / along));
        } else if (low > 0 || high < 0) {
            return -1;
        }
    }
    return enter <= limit ? enter : -1;
}

rocks_search rocks_search_box(const rocks_tree *tree, size_t count, varve_bounds box) {
    return (rocks_search){.tree = tree, .end = tree ? 0 : (uint32_t)count, .box = box};
}

rocks_search rocks_search_ray(const rocks_tree *tree, size_t count, const varve_ray *ray,
                              double margin) {
    return (rocks_search){
        .tree = tree, .end = tree ? 0 : (uint32_t)count, .ray = ray, .margin = margin, .limit = 1};
}

static bool wanted(const rocks_search *search, varve_bounds box) {
    if (!search->ray) {
        return varve_bounds_touch(box, search->box);
    }
    box = varve_bounds_grow(box, search->margin);
    return rocks_ray_enters(search->ray, box, search->limit) >= 0;
}

bool rocks_search_next(rocks_search *search, uint32_t *item) {
    const rocks_tree *tree = search->tree;
    while (search->at == search->end) {
        if (!tree || search->node >= tree->nodes.count) {
            return false;
        }
        const rocks_node *node = &tree->nodes.items[search->node++];
        if (!wanted(search, node->box)) {
            search->node = node->after;
        } else if (node->count <= ROCKS_LEAF) {
            search->at = node->first;
            search->end = node->first + node->count;
        }
    }
    *item = tree ? tree->items.items[search->at] : search->at;
    search->at++;
    return true;
}
