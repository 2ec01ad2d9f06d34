/* How physics answers the world's queries: with its solids, and with its movers if they are asked
 * for. */
#include "geometry/ray_box.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

enum { MOVER_MASK = VARVE_BODIES | VARVE_ACTORS };

static bool is_wanted(const physics_mover *mover, uint32_t mask) {
    return (mask & (mover->actor != NULL ? VARVE_ACTORS : VARVE_BODIES)) != 0;
}

static const bvh *mover_tree(physics_state *physics) {
    if (physics->mover_tree_stale) {
        physics_index_movers(physics);
    }
    return &physics->mover_tree;
}

/* Of movers that are met at once, the one with the lowest id is. */
static void cast_at_movers(physics_state *physics, uint32_t mask, const varve_ray *ray,
                           varve_hit *hit) {
    const bvh *tree = mover_tree(physics);
    varve_vec3 inverse = ray_box_inverse(ray->along);
    bool ours = false;
    for (uint32_t at = 0; at < tree->nodes.count;) {
        const bvh_node *node = &tree->nodes.items[at];
        bool crossed = ray_box_crosses(&node->box, ray->from, inverse, varve_min(hit->t, 1));
        at = crossed && !bvh_is_leaf(node) ? node->child : node->after;
        if (!crossed || !bvh_is_leaf(node) ||
            !is_wanted(&physics->movers.items[node->first], mask)) {
            continue;
        }
        const physics_mover *mover = &physics->movers.items[node->first];
        varve_hit found = {.t = VARVE_MISS, .id = mover->id};
        if (mover->rigid != NULL) {
            rigid_cast(mover, ray, &found);
        } else if (!varve_convex_cast(&mover->shape, ray->from, ray->along, &found.t,
                                      &found.normal)) {
            continue;
        }
        if (found.t < hit->t || (ours && found.t == hit->t && found.id < hit->id)) {
            *hit = found;
            ours = true;
        }
    }
}

static void cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    physics_solids.cast(self, mask, rays, hits, count);
    for (size_t i = 0; i < count && (mask & MOVER_MASK) != 0; i++) {
        cast_at_movers(self, mask, &rays[i], &hits[i]);
    }
}

static void try_cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                     size_t count) {
    const physics_state *physics = self;
    if (((mask & PHYSICS_SOLID_MASK) == 0 || physics->solids.tree_built) &&
        ((mask & MOVER_MASK) == 0 || !physics->mover_tree_stale)) {
        cast(self, mask, rays, hits, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        hits[i].t = VARVE_UNANSWERED;
    }
}

/* They are offered in the order of the movers, which no history of the tree can change. */
static bool gather_movers(physics_state *physics, uint32_t mask, varve_bounds box,
                          varve_part_sink *sink, void *user) {
    const bvh *tree = mover_tree(physics);
    size_t first = physics->solids.found.count;
    uint32_t cursor = 0, item;
    while ((item = bvh_next(tree, &box, &cursor)) != BVH_NONE) {
        const physics_mover *mover = &physics->movers.items[item];
        if (is_wanted(mover, mask) && varve_bounds_touch(box, mover->box) &&
            !VARVE_PUSH(physics->context->memory, &physics->solids.found,
                        (sort_item){.value = item})) {
            varve_fail(physics->context, VARVE_NO_MEMORY, "out of memory");
        }
    }
    size_t end = physics->solids.found.count;
    if (end > first) {
        sort_items(physics->solids.found.items + first, end - first);
    }
    bool going = true;
    for (size_t i = first; i < end && going; i++) {
        const physics_mover *mover = &physics->movers.items[physics->solids.found.items[i].value];
        going = mover->rigid != NULL
                    ? rigid_gather(mover, box, sink, user)
                    : sink(user, &(varve_part){.shape = mover->shape, .id = mover->id});
    }
    physics->solids.found.count = first;
    return going;
}

static bool gather(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user) {
    return physics_solids.gather(self, mask, box, sink, user) &&
           ((mask & MOVER_MASK) == 0 || gather_movers(self, mask, box, sink, user));
}

static bool is_near(void *self, uint32_t mask, varve_bounds box) {
    physics_state *physics = self;
    uint32_t cursor = 0, item;
    while ((mask & MOVER_MASK) != 0 &&
           (item = bvh_next(mover_tree(physics), &box, &cursor)) != BVH_NONE) {
        const physics_mover *mover = &physics->movers.items[item];
        if (is_wanted(mover, mask) && varve_bounds_touch(box, mover->box)) {
            return true;
        }
    }
    return physics_solids.near(self, mask, box);
}

const varve_solids physics_queries = {.size = sizeof(varve_solids),
                                      .mask = PHYSICS_SOLID_MASK | MOVER_MASK,
                                      .cast = cast,
                                      .gather = gather,
                                      .near = is_near,
                                      .try_cast = try_cast};
