/* Moves the solids that have a path. Bodies meet one where it starts the frame, as a surface with a
 * velocity, and it is put in its new place afterwards. */
#include "physics/actors/actors.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

/* One that goes farther than this in a frame jumps, and pushes nothing on its way. */
#define LONGEST_TRAVEL 10.0

static physics_path_key key_at(const physics_solid_def *def, double time) {
    const physics_path_key *keys = def->path.items;
    size_t reached = 0;
    for (size_t end = def->path.count; reached < end;) {
        size_t middle = (reached + end) / 2;
        if (keys[middle].at <= time) {
            reached = middle + 1;
        } else {
            end = middle;
        }
    }
    if (reached == 0 || reached == def->path.count) {
        return keys[reached == 0 ? 0 : reached - 1];
    }
    const physics_path_key *before = &keys[reached - 1], *after = &keys[reached];
    double t = varve_clamp((time - before->at) / (after->at - before->at), 0, 1);
    return (physics_path_key){time, varve_lerp(before->position, after->position, t),
                              varve_lerp(before->rotation, after->rotation, t)};
}

void physics_settle_path(physics_state *physics, physics_solid_def *def) {
    physics_path_key last = {0, def->shape.position, def->shape.rotation};
    for (size_t i = 0; i < def->path.count; i++) {
        physics_path_key *key = &def->path.items[i];
        key->position = physics_is_given(key->position)
                            ? physics_locate(physics, key->position, def->on_ground)
                            : last.position;
        key->rotation = physics_is_given(key->rotation) ? key->rotation : last.rotation;
        last = *key;
    }
    if (def->path.count > 0) {
        physics_path_key now = key_at(def, physics->context->time);
        def->shape.position = now.position;
        def->shape.rotation = now.rotation;
    }
}

static uint32_t item_of(const physics_state *physics, varve_id id) {
    return (uint32_t)(physics_find_solid(physics, id) - physics->solids.list.items);
}

/* Leaves out those that have been removed, and lists an id that has come back only once. */
static void sort_under_way(physics_state *physics) {
    physics_platform_set *set = &physics->platforms;
    sort_item *items = set->under_way.items;
    size_t count = 0;
    for (size_t i = 0; i < set->under_way.count; i++) {
        size_t item = hash_map_find(&physics->solids.index_of_id, items[i].key);
        if (item != HASH_MAP_ABSENT && physics->solids.defs.items[item].path.count > 0) {
            items[count++] = (sort_item){item, (uint32_t)i};
        }
    }
    sort_items(items, count);
    set->under_way.count = 0;
    for (size_t i = 0, next; i < count; i = next) {
        next = sort_run_end(items, count, i);
        uint32_t item = (uint32_t)items[i].key;
        items[set->under_way.count++] = (sort_item){physics->solids.defs.items[item].id, item};
    }
    set->unsorted = false;
}

static void alert_movers(physics_state *physics, const physics_platform *platform,
                         varve_bounds box) {
    uint32_t cursor = 0, item;
    while ((item = bvh_next(&physics->mover_tree, &box, &cursor)) != BVH_NONE) {
        physics_mover *mover = &physics->movers.items[item];
        if (mover->rigid != NULL &&
            (mover->status == PHYSICS_AWAKE || mover->status == PHYSICS_ASLEEP)) {
            mover->rigid->platform_travel =
                varve_max(mover->rigid->platform_travel, platform->travel);
        } else {
            mover->placed = true; /* so that it is put out if the platform ends up in it */
        }
        if (mover->actor != NULL) {
            mover->actor->platform_travel =
                varve_max(mover->actor->platform_travel, platform->travel);
        }
        physics_wake(physics, mover);
    }
}

static varve_status plan(physics_state *physics, varve_id id, uint32_t item) {
    physics_platform_set *set = &physics->platforms;
    const physics_solid_def *def = &physics->solids.defs.items[item];
    physics_path_key end = key_at(def, physics->context->time);
    physics_platform platform = {id, def->shape.position,
                                 varve_sub(end.position, def->shape.position),
                                 .position = end.position, .rotation = end.rotation};
    if (varve_length(varve_sub(end.rotation, def->shape.rotation)) > 0) {
        varve_axes from = varve_rotation(def->shape.rotation), to = varve_rotation(end.rotation);
        platform.turn = quaternion_turn_between(quaternion_of_axes(&from), quaternion_of_axes(&to));
    } else if (varve_length(platform.shift) == 0) {
        return VARVE_OK;
    }
    varve_bounds box = physics->solids.boxes.items[item];
    double radius = varve_length(
        varve_highest(varve_sub(box.high, platform.origin), varve_sub(platform.origin, box.low)));
    double swing = radius * varve_length(platform.turn);
    platform.travel = varve_length(platform.shift) + swing;
    if (platform.travel > LONGEST_TRAVEL) {
        physics_place_solid(physics, item, end.position, end.rotation);
        physics_take_jump(physics, box, physics->solids.boxes.items[item]);
        return VARVE_OK;
    }
    alert_movers(physics, &platform, varve_bounds_grow(physics_swept(box, platform.shift), swing));
    return hash_map_put(physics->context->memory, &set->index_of_id, id, set->moving.count) &&
                   VARVE_PUSH(physics->context->memory, &set->moving, platform)
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

varve_status physics_plan_platforms(physics_state *physics) {
    physics_platform_set *set = &physics->platforms;
    if (set->unsorted) {
        sort_under_way(physics);
    }
    varve_count(physics->context, PHYSICS_PLATFORMS_COUNTER, set->under_way.count);
    size_t kept = 0;
    for (size_t i = 0; i < set->under_way.count; i++) {
        sort_item platform = set->under_way.items[kept] = set->under_way.items[i];
        const physics_solid_def *def = &physics->solids.defs.items[platform.value];
        VARVE_TRY(plan(physics, platform.key, platform.value));
        kept += physics->context->time < def->path.items[def->path.count - 1].at;
    }
    set->under_way.count = kept;
    return VARVE_OK;
}

void physics_move_platforms(physics_state *physics) {
    for (size_t i = 0; i < physics->platforms.moving.count; i++) {
        const physics_platform *platform = &physics->platforms.moving.items[i];
        physics_place_solid(physics, item_of(physics, platform->id), platform->position,
                            platform->rotation);
    }
}

void physics_end_platforms(physics_state *physics) {
    for (size_t i = 0; i < physics->platforms.moving.count; i++) {
        hash_map_remove(&physics->platforms.index_of_id, physics->platforms.moving.items[i].id);
    }
    physics->platforms.moving.count = 0;
}
