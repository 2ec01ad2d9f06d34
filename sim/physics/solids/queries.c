/* How the solids answer the world's queries. */
#include "geometry/part_sinks.h"
#include "geometry/ray_box.h"
#include "physics/physics.h"

/* A mesh is searched only as far as hit->t. */
static bool cast_solid(const physics_solid *solid, const varve_ray *ray, varve_hit *hit) {
    if (solid->mesh != NULL) {
        return physics_cast_instance(solid, ray, hit);
    }
    return varve_convex_cast(&solid->shape, ray->from, ray->along, &hit->t, &hit->normal);
}

static void cast_one(const physics_state *physics, const varve_ray *ray, varve_hit *hit) {
    const bvh_node *nodes = physics->solids.tree.nodes.items;
    varve_vec3 inverse = ray_box_inverse(ray->along);
    bool ours = false;
    uint32_t stack[BVH_MAX_DEPTH + 1];
    size_t depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        uint32_t at = stack[--depth];
        const bvh_node *node = &nodes[at];
        if (!ray_box_crosses(&node->box, ray->from, inverse, varve_min(hit->t, 1))) {
            continue;
        }
        if (!bvh_is_leaf(node)) {
            /* The nearer child goes on top, since a hit in it prunes the other. */
            bool first = bvh_first_is_nearer(&physics->solids.tree, at, ray->along);
            uint32_t second = nodes[node->child].after;
            assert(depth + 2 <= VARVE_COUNT(stack));
            stack[depth++] = first ? second : node->child;
            stack[depth++] = first ? node->child : second;
            continue;
        }
        varve_hit found = {.t = hit->t, .id = physics->solids.defs.items[node->first].id};
        if (cast_solid(&physics->solids.list.items[node->first], ray, &found) &&
            (found.t < hit->t || (ours && found.t == hit->t && found.id < hit->id))) {
            *hit = found;
            ours = true;
        }
    }
}

static void cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    physics_state *physics = self;
    if ((mask & PHYSICS_SOLID_MASK) == 0 || physics->solids.list.count == 0) {
        return;
    }
    physics_index_solids(physics);
    for (size_t i = 0; i < count; i++) {
        cast_one(physics, &rays[i], &hits[i]);
    }
}

static bool offer_parts(const physics_solid_set *solids, uint32_t item, varve_bounds box,
                        varve_vec3 along, varve_part_sink *sink, void *user) {
    const physics_solid *solid = &solids->list.items[item];
    varve_id id = solids->defs.items[item].id;
    if (solid->mesh != NULL) {
        return physics_gather_instance(solid, id, box, along, sink, user);
    }
    return sink(user, &(varve_part){.shape = solid->shape, .id = id});
}

/* A query's box may be of any size, so it is first cut down to the solid's. */
static bool offer_parts_in(const physics_solid_set *solids, uint32_t item, varve_bounds box,
                           varve_part_sink *sink, void *user) {
    const varve_bounds *own = &solids->boxes.items[item];
    box = (varve_bounds){varve_highest(box.low, own->low), varve_lowest(box.high, own->high)};
    return offer_parts(solids, item, box, varve_v3(0, 0, 0), sink, user);
}

static void note_found(physics_state *physics, uint32_t item) {
    if (!VARVE_PUSH(physics->context->memory, &physics->solids.found, (sort_item){.value = item})) {
        varve_fail(physics->context, VARVE_NO_MEMORY, "out of memory");
    }
}

void physics_gather_along(physics_state *physics, varve_bounds box, varve_vec3 along,
                          varve_part_sink *sink, void *user) {
    physics_solid_set *solids = &physics->solids;
    size_t first = solids->found.count;
    varve_vec3 inverse = ray_box_inverse(along);
    for (uint32_t at = 0; at < solids->tree.nodes.count;) {
        const bvh_node *node = &solids->tree.nodes.items[at];
        bool met = ray_box_sweeps(&box, inverse, &node->box);
        if (met && bvh_is_leaf(node)) {
            note_found(physics, node->first);
        }
        at = met && !bvh_is_leaf(node) ? node->child : node->after;
    }
    if (solids->by_id && solids->found.count - first > 1) {
        for (size_t i = first; i < solids->found.count; i++) {
            solids->found.items[i].key = solids->defs.items[solids->found.items[i].value].id;
        }
        sort_items(solids->found.items + first, solids->found.count - first);
    }
    for (size_t i = first; i < solids->found.count; i++) {
        offer_parts(solids, solids->found.items[i].value, box, along, sink, user);
    }
    solids->found.count = first;
}

bool physics_solid_precedes(physics_state *physics, varve_id a, varve_id b) {
    size_t first = hash_map_find(&physics->solids.index_of_id, a);
    size_t second = hash_map_find(&physics->solids.index_of_id, b);
    return first != HASH_MAP_ABSENT && second != HASH_MAP_ABSENT && first != second &&
           physics_solid_rank(physics, (uint32_t)first) <
               physics_solid_rank(physics, (uint32_t)second);
}

static bool gather(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user) {
    physics_state *physics = self;
    physics_solid_set *solids = &physics->solids;
    if ((mask & PHYSICS_SOLID_MASK) == 0) {
        return true;
    }
    physics_index_solids(physics);
    size_t first = solids->found.count;
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(&solids->tree, &box, &cursor)) != BVH_NONE) {
        note_found(physics, item);
    }
    size_t end = solids->found.count;
    if (end - first > 1) {
        for (size_t i = first; i < end; i++) {
            solids->found.items[i].key = physics_solid_rank(physics, solids->found.items[i].value);
        }
        sort_items(solids->found.items + first, end - first);
    }
    bool going = true;
    for (size_t i = first; i < end && going; i++) {
        going = offer_parts_in(solids, solids->found.items[i].value, box, sink, user);
    }
    solids->found.count = first;
    return going;
}

bool physics_gather_by_id(const physics_state *physics, varve_bounds box, physics_found *found,
                          varve_part_sink *sink, void *user) {
    const physics_solid_set *solids = &physics->solids;
    uint32_t cursor = 0, item;
    for (found->count = 0; (item = bvh_next(&solids->tree, &box, &cursor)) != BVH_NONE;) {
        if (!VARVE_PUSH(physics->context->memory, found,
                        (sort_item){solids->defs.items[item].id, item})) {
            return false;
        }
    }
    if (found->count > 1) {
        sort_items(found->items, found->count);
    }
    for (size_t i = 0; i < found->count; i++) {
        if (!offer_parts_in(solids, found->items[i].value, box, sink, user)) {
            return false;
        }
    }
    return true;
}

/* Whether the sink stops at any part in a box, which no order can change. */
static bool any_part(const physics_solid_set *solids, varve_bounds box, varve_part_sink *sink,
                     void *user) {
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(&solids->tree, &box, &cursor)) != BVH_NONE) {
        if (!offer_parts_in(solids, item, box, sink, user)) {
            return true;
        }
    }
    return false;
}

static bool is_near(void *self, uint32_t mask, varve_bounds box) {
    physics_state *physics = self;
    physics_index_solids(physics);
    return (mask & PHYSICS_SOLID_MASK) != 0 &&
           any_part(&physics->solids, box, stop_if_touching, &box);
}

bool physics_sunk_in_solids(const physics_state *physics, const varve_convex *shape, double depth) {
    /* What is that deep in the shape is also within its bounds by about as much. */
    varve_bounds box = varve_bounds_grow(varve_convex_bounds(shape), -depth / 2);
    return any_part(&physics->solids, box, stop_if_deep, &(overlap){shape, depth});
}

const varve_solids physics_solids = {.size = sizeof(varve_solids),
                                     .mask = PHYSICS_SOLID_MASK,
                                     .cast = cast,
                                     .gather = gather,
                                     .near = is_near};
