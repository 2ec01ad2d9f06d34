/* Finds the loose groups that have anything to do: those that are awake, or near a blow. Physics
 * knows which, so rubble that lies still elsewhere is never read. */
#include "rocks/rocks.h"

typedef struct finding {
    rocks_state *rocks;
    bool others;
} finding;

static bool list_group(void *user, varve_id body) {
    finding *search = user;
    rocks_state *rocks = search->rocks;
    const rocks_group *group = hash_map_find_pointer(&rocks->by_body, body);
    if (group == NULL) {
        search->others = true;
        return true;
    }
    const rocks_formation *f = group->formation;
    return VARVE_PUSH(rocks->context->memory, &rocks->found,
                      (sort_item){f->index, (uint32_t)(group - f->groups)});
}

static varve_status put_in_order(rocks_state *rocks, bool whole) {
    sort_items(rocks->found.items, rocks->found.count);
    varve_count(rocks->context, ROCKS_COUNT_GROUPS, rocks->found.count);
    return whole ? VARVE_OK : VARVE_NO_MEMORY;
}

varve_status rocks_find_awake_groups(rocks_state *rocks, bool *others) {
    finding search = {.rocks = rocks};
    rocks->found.count = 0;
    bool whole = rocks->by_body.count + rocks->falling_resources == 0 ||
                 varve_bodies_awake(rocks->context, list_group, &search);
    *others = search.others;
    return put_in_order(rocks, whole);
}

varve_status rocks_find_groups_near(rocks_state *rocks, const varve_ray *ray, double radius) {
    rocks->found.count = 0;
    return put_in_order(rocks, rocks->by_body.count == 0 ||
                                   varve_bodies_near(rocks->context, ray, radius + rocks->worst_fit,
                                                     list_group, &(finding){.rocks = rocks}));
}

/* The ray is turned into the formation's frame, where the tree of its shards still holds. Of
 * shards that tie, the lowest is met. */
static varve_hit cast_at_group(const rocks_state *rocks, const rocks_formation *f, uint32_t leader,
                               const varve_ray *ray) {
    rocks_pose pose = rocks_pose_of(rocks, f, leader);
    varve_ray local = {
        varve_add(varve_unrotate(&pose.axes, varve_sub(ray->from, pose.position)), pose.pivot),
        varve_unrotate(&pose.axes, ray->along)};
    double slack = rocks_slack(f, ray);
    varve_hit best = {.t = VARVE_MISS};
    bvh_search search = bvh_search_ray(&f->tree, 0, &local, slack);
    for (uint32_t i; bvh_search_next(&search, &i);) {
        varve_hit hit;
        if (f->status[i] == ROCKS_LOOSE && f->group[i] == leader &&
            rocks_cast_shard(f, i, &local, slack, 1, &hit) &&
            (hit.t < best.t || (hit.t == best.t && i < best.part))) {
            best = (varve_hit){hit.t, varve_rotate(&pose.axes, hit.normal), f->def->id, i};
        }
    }
    return best;
}

varve_status rocks_cast_rubble(rocks_state *rocks, const varve_ray *ray, varve_hit *hit,
                               rocks_formation **formation) {
    VARVE_TRY(rocks_find_groups_near(rocks, ray, 0));
    for (size_t i = 0; i < rocks->found.count; i++) {
        rocks_formation *f = rocks->formations.items[rocks->found.items[i].key];
        varve_hit own = cast_at_group(rocks, f, rocks->found.items[i].value, ray);
        if (own.t < hit->t) {
            *hit = own;
            *formation = f;
        }
    }
    return VARVE_OK;
}
