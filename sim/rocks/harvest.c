/* Blows, and what comes of them: cracks and bursts. */
#include "rocks/rocks.h"

varve_status rocks_locate(rocks_state *rocks, varve_id follow, bool on_ground, varve_vec3 *point) {
    if ((follow || on_ground) &&
        !varve_locate(rocks->context,
                      &(varve_motion){*point, .follow = follow, .on_ground = on_ground}, point,
                      NULL)) {
        return varve_refuse(rocks->context, NULL, "%s is not there",
                            varve_name(rocks->context, follow));
    }
    return VARVE_OK;
}

varve_status rocks_burst(rocks_state *rocks, rocks_formation *f, uint32_t shard,
                         const rocks_pose *pose, const rocks_blast_args *blast) {
    VARVE_TRY(rocks_throw_debris(rocks, f, shard, pose, blast));
    varve_vec3 shift = varve_scale(rocks->down, f->drop[shard]);
    for (uint32_t i = f->info[shard].first_spawn; i < f->info[shard + 1].first_spawn; i++) {
        const rocks_spawn *spawn = &f->spawns.items[i];
        if (pose->loose) {
            varve_vec3 centre = bounds_centre(spawn->box);
            shift = varve_sub(rocks_pose_point(pose, varve_sub(centre, f->origin)), centre);
        }
        VARVE_TRY(rocks_reveal(rocks, bounds_shift(spawn->box, shift), spawn->kind, f->def->id,
                               pose, blast));
    }
    return VARVE_OK;
}

varve_status rocks_damage_shard(rocks_state *rocks, rocks_formation *f, double damage,
                                varve_rocks_blow row, const rocks_pose *pose,
                                const rocks_blast_args *blast) {
    uint32_t shard = (uint32_t)row.shard;
    if (f->damage[shard] == 0) {
        varve_vec3 offset = varve_sub(row.point, pose->loose ? pose->position : f->origin);
        f->struck[shard] =
            pose->loose ? varve_add(varve_unrotate(&pose->axes, offset), pose->pivot) : offset;
    }
    row.damage = f->damage[shard] += damage;
    f->shard_stamps[shard] = rocks->context->stamp;
    rocks_touch(rocks, f);
    bool bursts = row.damage >= f->def->health;
    varve_emit(rocks->context, bursts ? ROCKS_DEMOLISHED : ROCKS_CRACKED, f->def->id, &row);
    if (!bursts) {
        return VARVE_OK;
    }
    if (f->status[shard] == ROCKS_STANDING) {
        rocks_unseat(rocks, f, shard, ROCKS_GONE);
        rocks_unsettle(rocks, f);
    }
    f->status[shard] = ROCKS_GONE;
    return rocks_burst(rocks, f, shard, pose, blast);
}

static bool glances(rocks_state *rocks, varve_id id, int32_t tool, const rocks_hit_args *blow,
                    double damage, varve_rocks_blow row) {
    bool wrong = tool != ROCKS_UNSAID && tool != blow->tool;
    if (wrong) {
        row.damage = damage;
        varve_emit(rocks->context, ROCKS_GLANCED, id, &row);
    }
    return wrong;
}

static varve_status strike_shard(rocks_state *rocks, rocks_formation *f, const rocks_hit_args *blow,
                                 varve_rocks_blow row) {
    uint32_t shard = (uint32_t)row.shard;
    if (glances(rocks, f->def->id, f->def->tool, blow, f->damage[shard], row)) {
        return VARVE_OK;
    }
    bool loose = f->status[shard] == ROCKS_LOOSE;
    rocks_pose pose = rocks_pose_of(rocks, f, shard);
    VARVE_TRY(rocks_damage_shard(rocks, f, blow->damage, row, &pose, NULL));
    return loose && f->status[shard] == ROCKS_GONE ? rocks_regroup(rocks, f, f->group[shard])
                                                   : VARVE_OK;
}

varve_status rocks_hit(void *state, const varve_call *call) {
    rocks_state *rocks = state;
    const rocks_hit_args *blow = call->args;
    varve_vec3 origin = blow->origin.x <= VARVE_WORLD_EXTENT ? blow->origin : varve_v3(0, 0, 0);
    varve_ray ray = {origin, varve_scale(varve_normalize(blow->direction), blow->range)};
    VARVE_TRY(rocks_locate(rocks, blow->follow, blow->on_ground, &ray.from));
    varve_hit hit = {.t = VARVE_MISS};
    rocks_formation *formation = rocks_cast(rocks, &ray, &hit);
    VARVE_TRY(rocks_cast_rubble(rocks, &ray, &hit, &formation));
    size_t index = rocks_cast_resources(rocks, &ray, &hit);
    varve_rocks_blow row = {index == SIZE_MAX ? (int32_t)hit.part : -1,
                            varve_advance(ray.from, ray.along, hit.t), hit.normal, 0};
    if (index == SIZE_MAX) {
        return formation ? strike_shard(rocks, formation, blow, row) : VARVE_OK;
    }
    const rocks_resource *resource = &rocks->resources.items[index];
    const rocks_resource_def *def = &rocks->params->resources.items[(size_t)resource->kind];
    return glances(rocks, def->id, def->tool, blow, resource->damage, row)
               ? VARVE_OK
               : rocks_damage_resource(rocks, index, blow->damage, row);
}
