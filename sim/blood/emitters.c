/* Emitters and bursts. They only emit: a drop knows nothing of where it came from. */
#include "blood/flight.h"
#include "containers/search.h"

/* The rate of an emitter that is gone, until the list is packed. */
#define GAP (-1.0)

static uint64_t place_key(const void *place) {
    return *(const uint32_t *)place;
}

varve_status blood_resume_emitter(blood_state *blood, const blood_emitter *emitter) {
    uint32_t place = (uint32_t)(emitter - blood->emitters.items);
    size_t at = SEARCH_LIST(&blood->running, place_key, place), after = blood->running.count - at;
    if (after > 0 && blood->running.items[at] == place) {
        return VARVE_OK;
    }
    if (!VARVE_PUSH(blood->context->memory, &blood->running, place)) {
        return VARVE_NO_MEMORY;
    }
    memmove(blood->running.items + at + 1, blood->running.items + at, after * sizeof place);
    blood->running.items[at] = place;
    return VARVE_OK;
}

static varve_status index_emitter(blood_state *blood, size_t place) {
    varve_memory *memory = blood->context->memory;
    varve_id id = blood->emitters.items[place].id;
    return (!id || hash_map_put(memory, &blood->emitter_places, id, place)) &&
                   VARVE_PUSH(memory, &blood->running, (uint32_t)place)
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

varve_status blood_add_emitter(blood_state *blood, const blood_emitter *emitter) {
    varve_context *context = blood->context;
    if (blood->emitters.count == BLOOD_MAX_EMITTERS) {
        VARVE_TRY(blood_pack_emitters(blood));
    }
    size_t count = blood->emitters.count;
    if (count == BLOOD_MAX_EMITTERS) {
        return varve_refuse(context, NULL, "blood may have %d emitters at once",
                            BLOOD_MAX_EMITTERS);
    }
    if (!VARVE_RESERVE(context->memory, &blood->emitters, count + 1) ||
        !VARVE_RESERVE(context->memory, &blood->flows, count + 1)) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(varve_record_copy(context->memory, &blood_emitter_table,
                                &blood->emitters.items[count], emitter));
    uint64_t stream = varve_stream(context, emitter->id, "emitter");
    blood->flows.items[count] = (blood_flow){
        .stream = emitter->id ? stream : varve_mix(stream, blood->unnamed_emitters++),
    };
    blood->emitters.count = blood->flows.count = count + 1;
    return index_emitter(blood, count);
}

blood_emitter *blood_find_emitter(const blood_state *blood, varve_id id) {
    size_t place = hash_map_find(&blood->emitter_places, id);
    return place != HASH_MAP_ABSENT ? &blood->emitters.items[place] : NULL;
}

static void leave_gap(blood_state *blood, blood_emitter *emitter) {
    varve_record_free(&blood_emitter_table, emitter);
    *emitter = (blood_emitter){.rate = GAP};
    blood->emitters_have_gaps = true;
}

bool blood_remove_emitter(blood_state *blood, varve_id id) {
    blood_emitter *emitter = blood_find_emitter(blood, id);
    if (emitter) {
        hash_map_remove(&blood->emitter_places, id);
        leave_gap(blood, emitter);
    }
    return emitter != NULL;
}

varve_status blood_index_emitters(blood_state *blood) {
    hash_map_clear(&blood->emitter_places);
    blood->running.count = 0;
    for (size_t i = 0; i < blood->emitters.count; i++) {
        VARVE_TRY(index_emitter(blood, i));
    }
    return VARVE_OK;
}

varve_status blood_pack_emitters(blood_state *blood) {
    if (!blood->emitters_have_gaps) {
        return VARVE_OK;
    }
    size_t kept = blood->running.count = 0;
    for (size_t i = 0; i < blood->emitters.count; i++) {
        if (blood->emitters.items[i].rate != GAP) {
            blood->emitters.items[kept] = blood->emitters.items[i];
            blood->flows.items[kept] = blood->flows.items[i];
            VARVE_TRY(index_emitter(blood, kept++));
        }
    }
    blood->emitters.count = blood->flows.count = kept;
    blood->emitters_have_gaps = false;
    return VARVE_OK;
}

static void emit(blood_state *blood, blood_spray spray) {
    if (spray.count > 0) {
        spray.origin = blood_world_surface(blood, spray.origin);
        blood_pool_add(&blood->pool, blood->context, &spray, (uint32_t)blood->params->stride);
    }
}

/* An emitter is in the plane, so the ground under it is the plane's too. */
static bool locate(blood_state *blood, const blood_emitter *emitter, varve_vec2 *at) {
    varve_motion motion = emitter->motion;
    motion.on_ground = false;
    varve_vec3 position;
    if (!varve_locate(blood->context, &motion, &position, NULL)) {
        return false;
    }
    *at = (varve_vec2){position.x, position.y};
    motion.follow = 0;
    if (emitter->motion.on_ground && varve_locate(blood->context, &motion, &position, NULL)) {
        at->y = position.y + varve_ground(blood->context, at->x, blood->params->plane_z);
    }
    return true;
}

/* False once its duration is over. */
static bool run_emitter(blood_state *blood, const blood_emitter *emitter, blood_flow *flow) {
    double tick_rate = blood->context->tick_rate;
    if (emitter->duration > 0 &&
        (double)flow->frames >= varve_max(rint(emitter->duration * tick_rate), 1)) {
        return false;
    }
    flow->frames++;
    flow->located |= locate(blood, emitter, &flow->at);
    if (flow->located) {
        flow->owed += emitter->rate;
        uint64_t count = (uint64_t)varve_max(flow->owed / tick_rate, 0);
        flow->owed -= (double)count * tick_rate;
        emit(blood, (blood_spray){flow->at, emitter->velocity, emitter->spread, count, flow->stream,
                                  flow->emitted});
        flow->emitted += count;
    }
    return true;
}

varve_status blood_run_emitters(blood_state *blood) {
    varve_count(blood->context, BLOOD_EMITTERS, blood->running.count);
    size_t kept = 0;
    for (size_t i = 0; i < blood->running.count; i++) {
        uint32_t place = blood->running.items[i];
        blood_emitter *emitter = &blood->emitters.items[place];
        if (emitter->rate != GAP && run_emitter(blood, emitter, &blood->flows.items[place])) {
            blood->running.items[kept++] = place;
        } else if (!emitter->id) {
            leave_gap(blood, emitter); /* no command could ever remove it */
        }
    }
    blood->running.count = kept;
    return blood_pack_emitters(blood);
}

void blood_run_burst(blood_state *blood, const blood_burst *burst) {
    varve_context *context = blood->context;
    uint64_t of_frame = varve_mix(varve_stream(context, 0, "burst"), (uint64_t)context->frame);
    blood_spray spray = {
        .origin = burst->position,
        .velocity = burst->velocity,
        .spread = burst->spread,
        .count = (uint64_t)burst->count,
        .stream = varve_mix(of_frame, blood->bursts++),
    };
    if (burst->on_ground) {
        spray.origin.y += varve_ground(context, spray.origin.x, blood->params->plane_z);
    }
    emit(blood, spray);
}
