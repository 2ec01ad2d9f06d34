/* The formations that are in the world: adding and removing them, finding those near a place, and
 * keeping a list of the few that have anything to do. */
#include "rocks/rocks.h"

/* The margin is far wider than any slack or rounding. */
varve_bounds rocks_world_bounds(const rocks_formation *f) {
    return varve_bounds_grow(bounds_shift(f->bounds, f->origin), 1e-2 * (1 + f->scale));
}

void rocks_touch(rocks_state *rocks, rocks_formation *f) {
    f->stale = true;
    if (!f->busy) {
        assert(rocks->busy.count < rocks->busy.capacity);
        rocks->busy.items[rocks->busy.count++] = (sort_item){f->index, f->index};
        f->busy = true;
    }
}

/* A body's hulls are a little smaller than their shards, and may have lost their lesser corners. A
 * flake may have none. */
static double worst_fit(const rocks_formation *f) {
    double worst = 0;
    for (const rocks_lump *shard = f->shards.lumps; shard < f->shards.lumps + f->shards.count;
         shard++) {
        double span = varve_length(bounds_extent(shard->bounds));
        bool flake = shard->volume < 1e-3 * span * span * varve_max(span, 1);
        worst = varve_max(worst, flake ? span : span / 10);
    }
    return worst;
}

varve_status rocks_enlist(rocks_state *rocks, rocks_formation *f) {
    varve_memory *memory = rocks->context->memory;
    size_t count = rocks->formations.count + 1;
    if (!bvh_reserve(&rocks->tree, memory, BVH_EDITABLE, count) ||
        !VARVE_RESERVE(memory, &rocks->busy, count) || !VARVE_PUSH(memory, &rocks->formations, f) ||
        !hash_map_put_pointer(memory, &rocks->by_id, f->def->id, f)) {
        return VARVE_NO_MEMORY;
    }
    f->index = (uint32_t)count - 1;
    f->busy = false;
    if (f->def->anchor == ROCKS_CONTACT) {
        rocks->any_by_contact = true;
        rocks->deepest_anchor = varve_max(rocks->deepest_anchor, 1.5 * f->def->anchor_depth);
    }
    if (f->def->rubble) {
        rocks->worst_fit = varve_max(rocks->worst_fit, worst_fit(f));
    }
    bvh_insert(&rocks->tree, f->index, rocks_world_bounds(f));
    rocks_touch(rocks, f);
    return VARVE_OK;
}

/* The last formation takes its place. */
static void delist(rocks_state *rocks, const rocks_formation *f) {
    rocks_formation *last = rocks->formations.items[--rocks->formations.count];
    size_t count = 0;
    for (size_t i = 0; i < rocks->busy.count; i++) {
        uint32_t index = rocks->busy.items[i].value,
                 moved = index == last->index ? f->index : index;
        rocks->busy.items[count] = (sort_item){moved, moved};
        count += index != f->index;
    }
    rocks->busy.count = count;
    hash_map_remove(&rocks->by_id, f->def->id);
    bvh_remove(&rocks->tree, f->index);
    if (last != f) {
        bvh_renumber(&rocks->tree, last->index, f->index);
        last->index = f->index;
        rocks->formations.items[f->index] = last;
    }
}

varve_status rocks_add(void *state, const varve_call *call) {
    rocks_state *rocks = state;
    const rocks_formation_def *def = call->args;
    if (rocks->formations.count == ROCKS_MOST_FORMATIONS) {
        return varve_refuse(rocks->context, NULL, "the limit is %d formations",
                            ROCKS_MOST_FORMATIONS);
    }
    rocks_formation *f;
    VARVE_TRY(rocks_formation_create(rocks, def, ROCKS_NONE, rocks_ground_under(rocks, def), &f));
    VARVE_TRY(rocks_enlist(rocks, f));
    rocks_announce(rocks, f, bounds_shift(f->bounds, f->origin), true);
    return rocks_hold_hulls(rocks, f, true);
}

varve_status rocks_remove(void *state, const varve_call *call) {
    rocks_state *rocks = state;
    const rocks_remove_args *args = call->args;
    rocks_formation *f = hash_map_find_pointer(&rocks->by_id, args->id);
    if (f == NULL) {
        return varve_refuse(rocks->context, NULL, "there is no such formation");
    }
    rocks_clear_rubble(rocks, f);
    rocks_expire_debris(rocks, f, INT32_MAX);
    for (size_t metric = 0; metric < ROCKS_METRIC_COUNT; metric++) {
        if (metric != ROCKS_RESOURCES) {
            varve_set_metric(rocks->context, args->id, metric, 0);
        }
    }
    delist(rocks, f);
    rocks_announce(rocks, f, bounds_shift(f->bounds, f->origin), false);
    rocks_formation_destroy(rocks, f);
    return VARVE_OK;
}

/* Finds the next few by index, since the tree's own order depends on its history. */
static void refill(rocks_nearby *nearby) {
    const size_t most = VARVE_COUNT(nearby->found);
    const bvh *tree = &nearby->rocks->tree;
    uint32_t *found = nearby->found;
    uint32_t lowest = nearby->count ? found[nearby->count - 1] + 1 : 0;
    size_t count = 0;
    bvh_search search = bvh_search_ray(tree, 0, nearby->ray, 0);
    for (uint32_t cursor = 0, item;
         nearby->ray ? bvh_search_next(&search, &item)
                     : (item = bvh_next(tree, &nearby->box, &cursor)) != BVH_NONE;) {
        if (item < lowest || (count == most && item > found[most - 1])) {
            continue;
        }
        size_t at = count < most ? count++ : most - 1;
        for (; at > 0 && found[at - 1] > item; at--) {
            found[at] = found[at - 1];
        }
        found[at] = item;
    }
    nearby->count = count;
    nearby->next = 0;
    varve_count(nearby->rocks->context, ROCKS_COUNT_ASKED, count);
}

rocks_formation *rocks_next_nearby(rocks_nearby *nearby) {
    if (nearby->next == 0 || nearby->next == VARVE_COUNT(nearby->found)) {
        refill(nearby);
    }
    return nearby->next < nearby->count
               ? nearby->rocks->formations.items[nearby->found[nearby->next++]]
               : NULL;
}
