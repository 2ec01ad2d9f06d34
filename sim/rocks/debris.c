/* A bursting shard's pieces: an event for each, and if it is asked for, a short life as a body. */
#include "rocks/rocks.h"

/* How fast a burst throws its pieces out, in m/s. */
#define SLOWEST_DEBRIS 1.0
#define FASTEST_DEBRIS 3.0

varve_id rocks_debris_id(const rocks_formation *f, uint32_t piece) {
    return varve_mix(varve_mix(f->def->id, varve_id_of("debris")), piece);
}

static varve_status launch(rocks_state *rocks, rocks_formation *f, uint32_t index,
                           const rocks_pose *pose, varve_vec3 velocity) {
    const rocks_lump *piece = &f->pieces.lumps[index];
    if (!rocks_add_piece(rocks, piece, false, piece->centre) ||
        !VARVE_RESERVE(rocks->context->memory, &f->debris, f->debris.count + 1)) {
        return VARVE_NO_MEMORY;
    }
    varve_body_def def = {.id = rocks_debris_id(f, index),
                          .velocity = velocity,
                          .mass = f->def->density * piece->volume,
                          .bounce = 0.2,
                          .friction = f->def->friction,
                          .debris = true};
    varve_status status = rocks_add_body(rocks, def, pose, piece->centre);
    if (status == VARVE_OK) {
        double end =
            rocks->context->frame + ceil(f->def->debris * rocks->context->tick_rate - 1e-9);
        f->debris.items[f->debris.count++] =
            (rocks_debris){index, (uint32_t)varve_min(end, INT32_MAX)};
        rocks->debris_count++;
        rocks_touch(rocks, f);
    }
    return status == VARVE_BAD_INPUT ? VARVE_OK : status; /* a flake is no body */
}

varve_status rocks_throw_debris(rocks_state *rocks, rocks_formation *f, uint32_t shard,
                                const rocks_pose *pose, const rocks_blast_args *blast) {
    if (f->def->debris == 0 && !varve_event_wanted(rocks->context, ROCKS_DEBRIS)) {
        return VARVE_OK;
    }
    uint64_t stream = varve_stream(rocks->context, f->def->id, "debris");
    for (uint32_t i = f->info[shard].first_piece; i < f->info[shard + 1].first_piece; i++) {
        varve_vec3 centre = f->pieces.lumps[i].centre, position = rocks_pose_point(pose, centre);
        varve_vec3 outward = varve_normalize(varve_sub(centre, f->shards.lumps[shard].centre));
        varve_vec3 thrown =
            varve_scale(outward, varve_random_between(stream, i, SLOWEST_DEBRIS, FASTEST_DEBRIS));
        thrown = pose->loose ? varve_rotate(&pose->axes, thrown) : thrown;
        thrown = blast ? varve_add(thrown, rocks_blast_velocity(blast, position)) : thrown;
        varve_rocks_debris row = {
            (int32_t)i, position,
            pose->loose ? varve_add(thrown, rocks_pose_velocity(pose, position)) : thrown};
        varve_emit(rocks->context, ROCKS_DEBRIS, f->def->id, &row);
        if (f->def->debris > 0 && rocks->debris_count < (size_t)rocks->params->max_debris) {
            VARVE_TRY(launch(rocks, f, i, pose, thrown));
        }
    }
    return VARVE_OK;
}

/* All of a formation's debris lasts as long, so the first is the first to go. */
void rocks_expire_debris(rocks_state *rocks, rocks_formation *f, int32_t frame) {
    if (f->debris.count == 0 || f->debris.items[0].end_frame > (uint32_t)frame) {
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < f->debris.count; i++) {
        rocks_debris debris = f->debris.items[i];
        if (debris.end_frame > (uint32_t)frame) {
            f->debris.items[count++] = debris;
        } else {
            (void)varve_body_remove(rocks->context, rocks_debris_id(f, debris.piece));
            rocks->debris_count--;
            rocks_touch(rocks, f);
        }
    }
    f->debris.count = count;
}
