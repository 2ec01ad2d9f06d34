/* How the solids answer the world's queries. */
#include "geometry/ray_box.h"
#include "physics/physics.h"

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
        varve_hit found = {.id = physics->solids.defs.items[node->first].id};
        if (varve_convex_cast(&physics->solids.list.items[node->first].shape, ray->from, ray->along,
                              &found.t, &found.normal) &&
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

static varve_part part_of(const physics_state *physics, uint32_t item) {
    return (varve_part){.shape = physics->solids.list.items[item].shape,
                        .id = physics->solids.defs.items[item].id};
}

void physics_gather_along(const physics_state *physics, varve_bounds box, varve_vec3 along,
                          varve_part_sink *sink, void *user) {
    const bvh *tree = &physics->solids.tree;
    varve_vec3 inverse = ray_box_inverse(along);
    for (uint32_t at = 0; at < tree->nodes.count;) {
        const bvh_node *node = &tree->nodes.items[at];
        varve_bounds shifts = {varve_sub(node->box.low, box.high),
                               varve_sub(node->box.high, box.low)};
        bool met = ray_box_crosses(&shifts, varve_v3(0, 0, 0), inverse, 1);
        if (met && bvh_is_leaf(node)) {
            varve_part part = part_of(physics, node->first);
            sink(user, &part);
        }
        at = met && !bvh_is_leaf(node) ? node->child : node->after;
    }
}

bool physics_sunk_in_solids(const physics_state *physics, const varve_convex *shape, double depth) {
    varve_bounds box = varve_convex_bounds(shape);
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(&physics->solids.tree, &box, &cursor)) != BVH_NONE) {
        if (varve_convex_gap(shape, &physics->solids.list.items[item].shape).distance < -depth) {
            return true;
        }
    }
    return false;
}

static bool gather(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user) {
    physics_state *physics = self;
    if ((mask & PHYSICS_SOLID_MASK) == 0) {
        return true;
    }
    physics_index_solids(physics);
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(&physics->solids.tree, &box, &cursor)) != BVH_NONE) {
        varve_part part = part_of(physics, item);
        if (!sink(user, &part)) {
            return false;
        }
    }
    return true;
}

const varve_solids physics_solids = {
    .size = sizeof(varve_solids), .mask = PHYSICS_SOLID_MASK, .cast = cast, .gather = gather};
