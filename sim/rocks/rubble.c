/* Loose groups of shards as rigid bodies. Physics keeps their motion, and rocks only which shards
 * each is made of. A group only ever loses shards, and then its body is made again. */
#include "rocks/rocks.h"

/* Hulls are this much smaller than their shards, so that a group slides out from among those that
 * it was cut from, and parts that start in touch do not overlap. */
#define SHRINK 4e-3
#define MOST_SHRINK 5e-3 /* metres */

/* A box needs only this share of that, and the gaps in a stack of blocks add up. */
#define BOX_SHRINK 0.25

varve_vec3 rocks_pose_point(const rocks_pose *pose, varve_vec3 local) {
    return varve_add(pose->loose ? varve_rotate(&pose->axes, varve_sub(local, pose->pivot)) : local,
                     pose->position);
}

varve_vec3 rocks_pose_velocity(const rocks_pose *pose, varve_vec3 point) {
    return varve_add(pose->velocity, varve_cross(pose->spin, varve_sub(point, pose->position)));
}

rocks_pose rocks_pose_of_body(const varve_body *body, varve_vec3 pivot) {
    return (rocks_pose){true,       body->position, pivot,
                        body->axes, body->velocity, body->angular_velocity};
}

rocks_pose rocks_pose_of(const rocks_state *rocks, const rocks_formation *f, uint32_t shard) {
    varve_body body = {.size = sizeof body};
    const rocks_group *group = f->status[shard] == ROCKS_LOOSE ? &f->groups[f->group[shard]] : NULL;
    if (group && varve_body_get(rocks->context, group->body, &body)) {
        return rocks_pose_of_body(&body, group->pivot);
    }
    return (rocks_pose){.position = rocks_shard_origin(rocks, f, shard),
                        .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

/* `members` rise. A group's count tells its body from those that its lowest shard led before. */
static varve_status describe_group(rocks_state *rocks, rocks_formation *f, const sort_item *members,
                                   size_t count) {
    uint32_t leader = members[0].value;
    rocks_group group = {.body = varve_mix(varve_mix(f->def->id, leader), count), .formation = f};
    varve_bounds box = bounds_empty();
    for (size_t i = 0; i < count; i++) {
        uint32_t shard = members[i].value;
        box = varve_bounds_union(box, f->shards.lumps[shard].bounds);
        group.mass += f->def->density * f->shards.lumps[shard].volume;
        f->group[shard] = leader;
        f->next_member[shard] = i + 1 < count ? members[i + 1].value : ROCKS_NONE;
    }
    group.pivot = bounds_centre(box);
    f->groups[leader] = group;
    return hash_map_put_pointer(rocks->context->memory, &rocks->by_body, group.body,
                                &f->groups[leader])
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

static varve_status remove_body(rocks_state *rocks, varve_id body) {
    hash_map_remove(&rocks->by_body, body);
    varve_status status = varve_body_remove(rocks->context, body);
    return status == VARVE_BAD_INPUT ? VARVE_OK : status; /* it never had one */
}

varve_status rocks_derive_groups(rocks_state *rocks, rocks_formation *f) {
    size_t count = 0;
    for (uint32_t i = 0; i < f->shards.count; i++) {
        if (f->status[i] == ROCKS_LOOSE) {
            f->members[count++] = (sort_item){f->group[i], i};
        }
    }
    sort_items(f->members, count);
    for (size_t i = 0, end; i < count; i = end) {
        end = sort_run_end(f->members, count, i);
        VARVE_TRY(describe_group(rocks, f, f->members + i, end - i));
    }
    return VARVE_OK;
}

bool rocks_add_piece(rocks_state *rocks, const rocks_lump *lump, bool box, varve_vec3 pivot) {
    varve_memory *memory = rocks->context->memory;
    varve_vec3 extent = bounds_extent(lump->bounds);
    double scale =
        1 - varve_min(SHRINK, 2 * MOST_SHRINK / varve_length(extent)) * (box ? BOX_SHRINK : 1);
    varve_piece piece = {.shape.position = varve_sub(lump->centre, pivot)};
    if (box) {
        piece.shape.size = varve_highest(varve_scale(extent, scale), varve_v3(1e-5, 1e-5, 1e-5));
    }
    for (; !box && piece.point_count < lump->mesh.vertex_count; piece.point_count++) {
        varve_vec3 point = varve_sub(lump->mesh.vertices[piece.point_count], lump->centre);
        ROCKS_NEED(VARVE_PUSH(memory, &rocks->points, varve_scale(point, scale)));
    }
    return VARVE_PUSH(memory, &rocks->pieces, piece);
}

/* The list of points may have moved while it grew. */
static void point_pieces(rocks_state *rocks) {
    for (size_t i = 0, first = 0; i < rocks->pieces.count;
         first += rocks->pieces.items[i++].point_count) {
        varve_piece *piece = &rocks->pieces.items[i];
        piece->points = piece->point_count ? rocks->points.items + first : NULL;
    }
}

static bool add_hulls(rocks_state *rocks, const rocks_formation *f, uint32_t shard,
                      varve_vec3 pivot) {
    const rocks_shard *info = &f->info[shard];
    for (uint32_t i = info->first_hull; i < info[1].first_hull; i++) {
        ROCKS_NEED(rocks_add_piece(rocks, info->box ? &f->shards.lumps[shard] : &f->hulls.lumps[i],
                                   info->box, pivot));
    }
    return true;
}

varve_status rocks_hold_hulls(rocks_state *rocks, rocks_formation *f, bool hold) {
    for (uint32_t i = 0; f->def->rubble && f->hulls_held != hold && i < f->shards.count; i++) {
        if (!add_hulls(rocks, f, i, f->shards.lumps[i].centre)) {
            return VARVE_NO_MEMORY;
        }
        point_pieces(rocks);
        VARVE_TRY(
            varve_pieces_hold(rocks->context, rocks->pieces.items, rocks->pieces.count, hold));
        rocks->pieces.count = rocks->points.count = 0;
    }
    f->hulls_held = hold;
    return VARVE_OK;
}

varve_status rocks_add_body(rocks_state *rocks, varve_body_def def, const rocks_pose *pose,
                            varve_vec3 pivot) {
    point_pieces(rocks);
    def.size = sizeof def;
    def.pieces = rocks->pieces.items;
    def.piece_count = rocks->pieces.count;
    def.position = rocks_pose_point(pose, pivot);
    def.axes = pose->axes;
    def.velocity = varve_add(def.velocity, rocks_pose_velocity(pose, def.position));
    def.angular_velocity = pose->spin;
    def.mass = varve_clamp(def.mass, 1e-6, 1e9);
    def.hidden = true;
    varve_count(rocks->context, ROCKS_COUNT_HULLS, def.piece_count);
    rocks->pieces.count = rocks->points.count = 0;
    return varve_body_add(rocks->context, &def);
}

varve_status rocks_make_group(rocks_state *rocks, rocks_formation *f, size_t count,
                              const rocks_pose *pose) {
    for (size_t i = 0; i < count; i++) {
        f->members[i] = (sort_item){0, f->queue[i]};
    }
    sort_items(f->members, count);
    VARVE_TRY(describe_group(rocks, f, f->members, count));
    uint32_t leader = f->members[0].value;
    const rocks_group *group = &f->groups[leader];
    bool room = true;
    ROCKS_EACH_MEMBER(shard, f, leader) {
        f->shard_stamps[shard] = rocks->context->stamp;
        room &= add_hulls(rocks, f, shard, group->pivot);
    }
    varve_body_def def = {.id = group->body,
                          .mass = group->mass,
                          .friction = f->def->friction,
                          .name = f->def->id,
                          .blocks_light = true};
    varve_status status = room ? rocks_add_body(rocks, def, pose, group->pivot) : VARVE_NO_MEMORY;
    if (status != VARVE_BAD_INPUT) {
        return status;
    }
    /* Physics has no room for it, so it crumbles. */
    hash_map_remove(&rocks->by_body, group->body);
    ROCKS_EACH_MEMBER(shard, f, leader) {
        f->status[shard] = ROCKS_GONE;
        VARVE_TRY(rocks_burst(rocks, f, shard, pose, NULL));
    }
    return VARVE_OK;
}

varve_status rocks_regroup(rocks_state *rocks, rocks_formation *f, uint32_t leader) {
    const rocks_group old = f->groups[leader];
    varve_body body = {.size = sizeof body};
    bool there = varve_body_get(rocks->context, old.body, &body);
    rocks_pose pose = rocks_pose_of_body(&body, old.pivot);
    size_t count = 0;
    ROCKS_EACH_MEMBER(shard, f, leader) {
        if (!there) {
            f->status[shard] = ROCKS_GONE;
            f->shard_stamps[shard] = rocks->context->stamp;
        }
        f->former[count++] = (sort_item){f->leaf_ranks[shard], shard};
        f->reached[shard] = f->status[shard] != ROCKS_LOOSE;
    }
    rocks_touch(rocks, f);
    /* Physics steps bodies in the order in which they were added. In that of the tree, each finds
     * its neighbours in the cache. */
    sort_items(f->former, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t first = f->former[i].value;
        size_t found = f->reached[first] ? 0 : rocks_flood_from(f, first);
        if (found == count) {
            return VARVE_OK;
        }
        VARVE_TRY(found ? rocks_make_group(rocks, f, found, &pose) : VARVE_OK);
    }
    return remove_body(rocks, old.body);
}

/* A landing at the breaking speed v0 starts to break a group's links, nearest first, and one that
 * stops all of it from 2 v0 breaks them all. The share goes with the energy that is lost: by area,
 * it is |impulse| speed / (mass (2 v0)^2). */
static varve_status break_links(rocks_state *rocks, rocks_formation *f, uint32_t leader,
                                const varve_body *body) {
    const rocks_group *group = &f->groups[leader];
    const varve_impact *impact = &body->impact;
    double limit = f->def->breaking_speed;
    double share =
        varve_length(impact->impulse) * impact->speed / (group->mass * 4 * limit * limit);
    if (impact->speed < limit || share < 0.01) {
        return VARVE_OK;
    }
    varve_vec3 point = varve_add(
        varve_unrotate(&body->axes, varve_sub(impact->point, body->position)), group->pivot);
    rocks_keys *order = &rocks->order;
    order->count = 0;
    double area = 0;
    ROCKS_EACH_MEMBER(shard, f, leader) {
        for (uint32_t i = f->info[shard].first_neighbour; i < f->info[shard + 1].first_neighbour;
             i++) {
            rocks_adjacency next = f->neighbours[i];
            if (next.shard < shard || f->broken[next.link] ||
                f->status[next.shard] != ROCKS_LOOSE) {
                continue;
            }
            varve_vec3 middle =
                varve_lerp(f->shards.lumps[shard].centre, f->shards.lumps[next.shard].centre, 0.5);
            if (!VARVE_PUSH(rocks->context->memory, order,
                            (sort_item){sort_key_of(rocks_distance2(middle, point)), next.link})) {
                return VARVE_NO_MEMORY;
            }
            area += f->links.items[next.link].area;
        }
    }
    sort_items(order->items, order->count);
    area *= share;
    for (size_t i = 0; i < order->count && area > 0; i++) {
        f->broken[order->items[i].value] = true;
        area -= f->links.items[order->items[i].value].area;
    }
    varve_rocks_fall row = {(int32_t)leader, (int32_t)leader, impact->point, impact->speed};
    varve_emit(rocks->context, ROCKS_CRASHED, f->def->id, &row);
    return rocks_regroup(rocks, f, leader);
}

static void lose(rocks_state *rocks, rocks_formation *f, uint32_t leader) {
    ROCKS_EACH_MEMBER(shard, f, leader) {
        f->status[shard] = ROCKS_GONE;
        f->shard_stamps[shard] = rocks->context->stamp;
    }
    (void)remove_body(rocks, f->groups[leader].body); /* the pool remembers a lack of memory */
    rocks_touch(rocks, f);
}

/* The stamp also covers the move that physics is about to make, which may be the body's last. */
static varve_status follow_group(rocks_state *rocks, rocks_formation *f, uint32_t leader) {
    varve_body body = {.size = sizeof body};
    varve_body_get(rocks->context, f->groups[leader].body, &body);
    if (varve_dot(varve_sub(body.position, f->origin), rocks->down) > ROCKS_BOTTOMLESS) {
        lose(rocks, f, leader);
        return VARVE_OK;
    }
    f->groups[leader].stamp = rocks->context->stamp;
    bool hit = body.impact.speed > 0 && f->next_member[leader] != ROCKS_NONE;
    return hit ? break_links(rocks, f, leader, &body) : VARVE_OK;
}

varve_status rocks_follow_bodies(rocks_state *rocks) {
    bool others;
    VARVE_TRY(rocks_find_awake_groups(rocks, &others));
    if (others) {
        rocks_lose_fallen_resources(rocks);
    }
    for (size_t i = 0; i < rocks->found.count; i++) {
        sort_item group = rocks->found.items[i];
        VARVE_TRY(follow_group(rocks, rocks->formations.items[group.key], group.value));
    }
    return VARVE_OK;
}

void rocks_clear_rubble(rocks_state *rocks, rocks_formation *f) {
    for (uint32_t i = 0; i < f->shards.count; i++) {
        if (rocks_leads(f, i)) {
            lose(rocks, f, i);
        }
    }
}
