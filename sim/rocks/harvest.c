/* Blows, and what comes of them: cracks, bursts, and resources that break into smaller ones. */
#include "rocks/rocks.h"

#include "geometry/ray_box.h"

/* How fast a burst throws its pieces out, in m/s. */
#define SLOWEST_DEBRIS 1.0
#define FASTEST_DEBRIS 3.0

static varve_id kind_id(const rocks_state *rocks, const rocks_loose *loose) {
    return rocks->params->resources.items[(size_t)loose->kind].id;
}

static varve_status reveal(rocks_state *rocks, varve_bounds box, uint32_t kind,
                           varve_id formation) {
    rocks_loose loose = {box, kind, 0};
    if (!VARVE_PUSH(rocks->context->memory, &rocks->loose, loose)) {
        return VARVE_NO_MEMORY;
    }
    rocks->loose_stamp = rocks->context->stamp;
    varve_emit(rocks->context, ROCKS_SPAWNED, kind_id(rocks, &loose),
               &(rocks_spawned_row){bounds_centre(box), formation});
    return VARVE_OK;
}

void rocks_unseat(rocks_state *rocks, rocks_formation *f, uint32_t shard, uint8_t status) {
    assert(f->status[shard] == ROCKS_STANDING && status != ROCKS_STANDING);
    f->status[shard] = status;
    f->stale = true;
    varve_bounds box = bounds_shift(f->shards.lumps[shard].bounds, f->origin);
    varve_changed(rocks->context, (varve_change){box, rocks_solids.mask, false});
}

static void throw_debris(const rocks_state *rocks, const rocks_formation *f, uint32_t shard) {
    uint64_t stream = varve_stream(rocks->context, f->def->id, "debris");
    for (uint32_t i = f->info[shard].first_piece; i < f->info[shard + 1].first_piece; i++) {
        varve_vec3 centre = f->pieces.lumps[i].centre;
        varve_vec3 outward = varve_normalize(varve_sub(centre, f->shards.lumps[shard].centre));
        double speed = varve_random_between(stream, i, SLOWEST_DEBRIS, FASTEST_DEBRIS);
        rocks_debris_row row = {(int32_t)i, varve_add(centre, rocks_shard_origin(rocks, f, shard)),
                                varve_scale(outward, speed)};
        varve_emit(rocks->context, ROCKS_DEBRIS, f->def->id, &row);
    }
}

varve_status rocks_burst(rocks_state *rocks, rocks_formation *f, uint32_t shard) {
    if (varve_event_wanted(rocks->context, ROCKS_DEBRIS)) {
        throw_debris(rocks, f, shard);
    }
    varve_vec3 fallen = varve_scale(rocks->down, f->drop[shard]);
    for (uint32_t i = f->info[shard].first_spawn; i < f->info[shard + 1].first_spawn; i++) {
        const rocks_spawn *spawn = &f->spawns.items[i];
        VARVE_TRY(reveal(rocks, bounds_shift(spawn->box, fallen), spawn->kind, f->def->id));
    }
    return VARVE_OK;
}

/* Adds a blow's damage, unless its tool is the wrong one. */
static bool add_damage(rocks_state *rocks, varve_id id, int32_t tool, const rocks_hit_args *blow,
                       double *damage, rocks_blow_row *row) {
    bool right = tool == ROCKS_UNSAID || tool == blow->tool;
    *damage += right ? blow->damage : 0;
    row->damage = *damage;
    if (!right) {
        varve_emit(rocks->context, ROCKS_GLANCED, id, row);
    }
    return right;
}

static varve_status strike_shard(rocks_state *rocks, rocks_formation *f, const rocks_hit_args *blow,
                                 rocks_blow_row row) {
    uint32_t shard = (uint32_t)row.shard;
    bool whole = f->damage[shard] == 0;
    if (!add_damage(rocks, f->def->id, f->def->tool, blow, &f->damage[shard], &row)) {
        return VARVE_OK;
    }
    if (whole) {
        f->struck[shard] = varve_sub(row.point, f->origin);
    }
    f->stale = true;
    if (f->damage[shard] < f->def->health) {
        varve_emit(rocks->context, ROCKS_CRACKED, f->def->id, &row);
        return VARVE_OK;
    }
    varve_emit(rocks->context, ROCKS_DEMOLISHED, f->def->id, &row);
    rocks_unseat(rocks, f, shard, ROCKS_GONE);
    f->unsettled = true;
    return rocks_burst(rocks, f, shard);
}

/* Stacks what a resource yields in its place: along x, then in rows along z, then in layers. */
static varve_status stack_yields(rocks_state *rocks, const rocks_resource_def *def,
                                 varve_bounds box) {
    varve_vec3 room = varve_scale(def->size, 1 + 1e-9);
    varve_vec3 at = {0};
    varve_vec3 used = {0};
    for (size_t i = 0; i < def->yields.count; i++) {
        uint32_t kind = rocks_kind_of(rocks->params, def->yields.items[i]);
        varve_vec3 size = rocks->params->resources.items[kind].size;
        if (at.x + size.x > room.x) {
            at = varve_v3(0, at.y, used.z);
        }
        if (at.z + size.z > room.z) {
            at = used = varve_v3(0, used.y, 0);
        }
        used = varve_highest(used, varve_add(at, size));
        VARVE_TRY(
            reveal(rocks, bounds_shift((varve_bounds){at, varve_add(at, size)}, box.low), kind, 0));
        at.x += size.x;
    }
    return VARVE_OK;
}

static varve_status strike_loose(rocks_state *rocks, rocks_loose *loose, const rocks_hit_args *blow,
                                 rocks_blow_row row) {
    const rocks_resource_def *def = &rocks->params->resources.items[(size_t)loose->kind];
    if (!add_damage(rocks, def->id, def->tool, blow, &loose->damage, &row)) {
        return VARVE_OK;
    }
    rocks->loose_stamp = rocks->context->stamp;
    if (loose->damage < def->health) {
        varve_emit(rocks->context, ROCKS_CHIPPED, def->id, &row);
        return VARVE_OK;
    }
    varve_emit(rocks->context, ROCKS_BROKEN, def->id, &row);
    varve_bounds box = loose->box;
    *loose = rocks->loose.items[--rocks->loose.count];
    return stack_yields(rocks, def, box);
}

static rocks_loose *cast_loose(const rocks_state *rocks, const varve_ray *ray, varve_hit *hit) {
    rocks_loose *nearest = NULL;
    for (size_t i = 0; i < rocks->loose.count; i++) {
        rocks_loose *loose = &rocks->loose.items[i];
        double t = ray_box_enter(ray->from, ray->along, loose->box, 1);
        if (t >= 0 && t < hit->t) {
            hit->t = t;
            nearest = loose;
        }
    }
    if (nearest) {
        varve_vec3 point = varve_advance(ray->from, ray->along, hit->t);
        varve_vec3 off = varve_sub(point, bounds_centre(nearest->box));
        varve_vec3 size = rocks->params->resources.items[(size_t)nearest->kind].size;
        int axis = longest_axis(varve_v3(off.x / size.x, off.y / size.y, off.z / size.z));
        double way = varve_component(off, axis) < 0 ? -1 : 1;
        hit->normal = rocks_with(varve_v3(0, 0, 0), axis, hit->t > 0 ? way : 0);
    }
    return nearest;
}

varve_status rocks_hit(void *state, const varve_call *call) {
    rocks_state *rocks = state;
    const rocks_hit_args *blow = call->args;
    varve_ray ray = {blow->origin, varve_scale(varve_normalize(blow->direction), blow->range)};
    varve_hit hit = {.t = VARVE_MISS};
    rocks_formation *formation = rocks_cast(rocks, &ray, &hit);
    rocks_loose *loose = cast_loose(rocks, &ray, &hit);
    rocks_blow_row row = {loose ? -1 : (int32_t)hit.part, varve_advance(ray.from, ray.along, hit.t),
                          hit.normal, 0};
    if (loose) {
        return strike_loose(rocks, loose, blow, row);
    }
    return formation ? strike_shard(rocks, formation, blow, row) : VARVE_OK;
}

varve_status rocks_collect(void *state, const varve_call *call) {
    rocks_state *rocks = state;
    const rocks_collect_args *args = call->args;
    size_t count = 0;
    for (size_t i = 0; i < rocks->loose.count; i++) {
        rocks_loose loose = rocks->loose.items[i];
        rocks_loose_row row = {bounds_centre(loose.box)};
        if (rocks_distance2(row.position, args->position) <= args->radius * args->radius &&
            (!args->resource || args->resource == kind_id(rocks, &loose))) {
            varve_emit(rocks->context, ROCKS_COLLECTED, kind_id(rocks, &loose), &row);
            rocks->loose_stamp = rocks->context->stamp;
        } else {
            rocks->loose.items[count++] = loose;
        }
    }
    rocks->loose.count = count;
    return VARVE_OK;
}
