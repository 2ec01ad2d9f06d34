/* Blasts: damage that falls off with distance, and a push on whatever is loose afterwards. */
#include "rocks/rocks.h"

/* speed / (1 + (d / radius)^2), away from the blast. */
varve_vec3 rocks_blast_velocity(const rocks_blast_args *blast, varve_vec3 point) {
    varve_vec3 away = varve_sub(point, blast->position);
    double falloff = 1 + varve_dot(away, away) / (blast->radius * blast->radius);
    return varve_scale(varve_normalize(away), blast->speed / falloff);
}

static varve_status damage_shard(rocks_state *rocks, rocks_formation *f, uint32_t shard,
                                 const rocks_blast_args *blast, const rocks_pose *pose) {
    varve_vec3 centre = rocks_pose_point(pose, f->shards.lumps[shard].centre);
    varve_vec3 towards = varve_sub(blast->position, centre);
    double damage = blast->damage * (1 - varve_length(towards) / blast->radius);
    if (!(damage > 0)) {
        return VARVE_OK;
    }
    varve_rocks_blow row = {(int32_t)shard, centre, varve_normalize(towards), 0};
    return rocks_damage_shard(rocks, f, damage, row, pose, blast);
}

/* Each shard is pushed at its own centre, so a group turns as well. */
static void push_group(rocks_state *rocks, const rocks_formation *f, uint32_t leader,
                       const rocks_blast_args *blast, double reach) {
    rocks_pose pose = rocks_pose_of(rocks, f, leader);
    ROCKS_EACH_MEMBER(shard, f, leader) {
        const rocks_lump *lump = &f->shards.lumps[shard];
        varve_vec3 centre = rocks_pose_point(&pose, lump->centre);
        if (rocks_distance2(centre, blast->position) < reach * reach) {
            double mass =
                f->def->density * lump->volume * varve_min(1e9 / f->groups[leader].mass, 1);
            varve_body_push(rocks->context, f->groups[leader].body,
                            varve_scale(rocks_blast_velocity(blast, centre), mass), centre);
        }
    }
}

static varve_status damage_group(rocks_state *rocks, rocks_formation *f, uint32_t leader,
                                 const rocks_blast_args *blast) {
    rocks_pose pose = rocks_pose_of(rocks, f, leader);
    bool burst = false;
    ROCKS_EACH_MEMBER(shard, f, leader) {
        VARVE_TRY(damage_shard(rocks, f, shard, blast, &pose));
        burst |= f->status[shard] == ROCKS_GONE;
    }
    return burst ? rocks_regroup(rocks, f, leader) : VARVE_OK;
}

/* The damage parts groups, so they are found again for the push. */
static varve_status blast_rubble(rocks_state *rocks, const rocks_blast_args *blast) {
    const rocks_keys *found = &rocks->found;
    varve_ray centre = {.from = blast->position};
    VARVE_TRY(rocks_find_groups_near(rocks, &centre, blast->radius));
    for (size_t i = 0; i < found->count; i++) {
        VARVE_TRY(damage_group(rocks, rocks->formations.items[found->items[i].key],
                               found->items[i].value, blast));
    }
    VARVE_TRY(rocks_find_groups_near(rocks, &centre, blast->radius));
    for (size_t i = 0; i < found->count; i++) {
        push_group(rocks, rocks->formations.items[found->items[i].key], found->items[i].value,
                   blast, blast->radius);
    }
    return VARVE_OK;
}

static varve_status blast_standing(rocks_state *rocks, rocks_formation *f,
                                   const rocks_blast_args *blast, varve_bounds box) {
    bvh_search search = bvh_search_box(&f->tree, 0, bounds_shift(box, varve_scale(f->origin, -1)));
    for (uint32_t shard; bvh_search_next(&search, &shard);) {
        if (f->status[shard] == ROCKS_STANDING) {
            rocks_pose pose = rocks_pose_of(rocks, f, shard);
            VARVE_TRY(damage_shard(rocks, f, shard, blast, &pose));
        }
    }
    if (!f->def->rubble || !f->unsettled) {
        return VARVE_OK;
    }
    rocks_find_anchors(rocks, f);
    rocks_indices *leaders = &rocks->leaders;
    leaders->count = 0;
    VARVE_TRY(rocks_detach_unsupported(rocks, f, leaders));
    for (size_t i = 0; i < leaders->count; i++) {
        if (rocks_leads(f, leaders->items[i])) {
            push_group(rocks, f, leaders->items[i], blast, INFINITY);
        }
    }
    return VARVE_OK;
}

varve_status rocks_blast(void *state, const varve_call *call) {
    rocks_state *rocks = state;
    rocks_blast_args blast = *(const rocks_blast_args *)call->args;
    VARVE_TRY(rocks_locate(rocks, blast.follow, blast.on_ground, &blast.position));
    rocks_push_resources(rocks, &blast);
    VARVE_TRY(blast_rubble(rocks, &blast));
    varve_bounds box =
        varve_bounds_grow((varve_bounds){blast.position, blast.position}, blast.radius);
    rocks_nearby nearby = {rocks, .box = box};
    for (rocks_formation *f; (f = rocks_next_nearby(&nearby));) {
        VARVE_TRY(blast_standing(rocks, f, &blast, box));
    }
    return VARVE_OK;
}
