/* Anchors by contact: a shard needs no other support while it touches another solid. */
#include "rocks/rocks.h"

/* A shard is felt for with its triangles, each drawn in by this many metres and moved out by twice
 * as many. So a face or a point that rests on a solid counts, and an edge beside one does not. */
#define FEELER 1e-3

/* The exact shapes of all that blocks motion. */
enum { HOLDING = VARVE_BLOCKS_MOTION | VARVE_HOLDS | VARVE_OTHERS };

typedef struct feeler {
    const rocks_formation *f;
    const rocks_lump *shard;
    double step, reach;
} feeler;

static double step_of(const rocks_formation *f) {
    return FEELER * varve_min(f->scale, 1);
}

static double reach_of(const rocks_formation *f) {
    return 2 * step_of(f) + f->def->anchor_depth;
}

static bool is_clear(void *user, const varve_part *part) {
    const feeler *probe = user;
    const rocks_mesh *mesh = &probe->shard->mesh;
    varve_bounds box = varve_bounds_grow(
        bounds_shift(varve_convex_bounds(&part->shape), varve_scale(probe->f->origin, -1)),
        probe->reach);
    bvh_search search = bvh_search_box(mesh->tree, mesh->triangle_count, box);
    for (uint32_t i; bvh_search_next(&search, &i);) {
        varve_vec3 c[3];
        rocks_corners(mesh, i, c);
        if (!varve_bounds_touch(box, bounds_of_points(c, 3))) {
            continue;
        }
        varve_vec3 middle = varve_lerp(varve_lerp(c[0], c[1], 0.5), c[2], 1.0 / 3);
        varve_vec3 shift =
            varve_advance(probe->f->origin, varve_normalize(rocks_normal(c)), 2 * probe->step);
        for (int k = 0; k < 3; k++) {
            double share = varve_min(probe->step / sqrt(rocks_distance2(c[k], middle)), 0.5);
            c[k] = varve_add(varve_lerp(c[k], middle, share), shift);
        }
        /* Against a bare triangle, the feeler may have gone right through. */
        double slack = part->shape.kind == VARVE_TRIANGLE ? 2.5 * probe->step : 0;
        varve_convex shape = rocks_triangle_shape(c);
        if (varve_convex_gap(&shape, &part->shape).distance <=
            probe->f->def->anchor_depth + slack) {
            return false;
        }
    }
    return true;
}

/* Two rocks must not hold each other up, so one anchored by contact holds only those that start
 * higher than it does. */
static bool can_hold(const rocks_formation *holder, const rocks_formation *held) {
    return holder != held && (holder->def->anchor == ROCKS_LOWEST ||
                              holder->origin.y + holder->bounds.low.y + reach_of(held) <
                                  held->origin.y + held->bounds.low.y);
}

static bool touches_a_solid(rocks_state *rocks, const rocks_formation *f, uint32_t shard) {
    feeler probe = {f, &f->shards.lumps[shard], step_of(f), 1.5 * reach_of(f)};
    varve_bounds box = varve_bounds_grow(bounds_shift(probe.shard->bounds, f->origin), probe.reach);
    varve_count(rocks->context, ROCKS_COUNT_FELT, 1);
    if (!varve_gather(rocks->context, HOLDING, box, is_clear, &probe)) {
        return true;
    }
    rocks_nearby nearby = {rocks, .box = box};
    for (const rocks_formation *other; (other = rocks_next_nearby(&nearby));) {
        if (can_hold(other, f) && !rocks_gather_from(other, box, is_clear, &probe)) {
            return true;
        }
    }
    return false;
}

static void update_anchor(rocks_state *rocks, rocks_formation *f, uint32_t shard) {
    if (f->status[shard] == ROCKS_STANDING &&
        touches_a_solid(rocks, f, shard) != f->anchored[shard]) {
        f->anchored[shard] = !f->anchored[shard];
        rocks_unsettle(rocks, f);
    }
}

void rocks_find_anchors(rocks_state *rocks, rocks_formation *f) {
    for (uint32_t i = 0; f->anchors_unknown && i < f->shards.count; i++) {
        update_anchor(rocks, f, i);
    }
    f->anchors_unknown = false;
}

void rocks_follow_changes(rocks_state *rocks) {
    size_t count = 0;
    const varve_change *changes =
        rocks->formations.count ? varve_changes(rocks->context, &count) : NULL;
    for (size_t i = 0; i < count && rocks->any_by_contact; i++) {
        rocks_nearby nearby = {rocks,
                               .box = varve_bounds_grow(changes[i].box, rocks->deepest_anchor)};
        for (rocks_formation *f; (f = rocks_next_nearby(&nearby));) {
            if (f->def->anchor != ROCKS_CONTACT || f->anchors_unknown) {
                continue;
            }
            varve_bounds box = varve_bounds_grow(
                bounds_shift(changes[i].box, varve_scale(f->origin, -1)), 1.5 * reach_of(f));
            bvh_search search = bvh_search_box(&f->tree, 0, box);
            for (uint32_t shard; bvh_search_next(&search, &shard);) {
                if (varve_bounds_touch(box, f->shards.lumps[shard].bounds)) {
                    update_anchor(rocks, f, shard);
                }
            }
        }
    }
}

/* A subsystem is not shown the changes that its own step makes, so other rocks are told here. */
void rocks_announce(rocks_state *rocks, const rocks_formation *f, varve_bounds box, bool grew) {
    varve_changed(rocks->context, (varve_change){box, rocks_solids.mask, grew});
    rocks_nearby nearby = {rocks, .box = varve_bounds_grow(box, rocks->deepest_anchor)};
    for (rocks_formation *other; rocks->any_by_contact && (other = rocks_next_nearby(&nearby));) {
        /* The search's margin outlasts a restore, so it must not decide. */
        varve_bounds felt = varve_bounds_grow(box, 1.5 * other->def->anchor_depth);
        if (other->def->anchor == ROCKS_CONTACT && can_hold(f, other) &&
            varve_bounds_touch(felt, rocks_world_bounds(other))) {
            other->anchors_unknown = true;
            rocks_touch(rocks, other);
        }
    }
}
