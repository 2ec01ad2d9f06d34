/* A frame of sediment. */
#include "sediment/fill.h"
#include "sediment/melt/lamp.h"
#include "sediment/melt/melt.h"
#include "sediment/regrow.h"
#include "sediment/search.h"
#include "sediment/spread.h"

static void move_lights(sediment_state *state) {
    for (size_t i = 0; i < state->lights.count; i++) {
        sediment_light *light = &state->lights.items[i];
        varve_vec3 direction = light->def.direction;
        if (varve_locate(state->context, &light->def.motion, &light->position, &direction)) {
            light->direction = direction;
        }
    }
}

/* Which lights reach each chunk, and which movers may shade it or stand where it grows. */
static varve_status find_neighbours(sediment_state *state) {
    size_t searches = 0;
    varve_timer_start(state->context, SEDIMENT_TIMER_MELT);
    varve_status status = sediment_find_lamps(state, &searches);
    for (size_t i = 0; i < state->chunks.count; i++) {
        const sediment_growth *growth = state->chunks.items[i]->growth;
        searches += growth && growth->first_alarm != INT32_MAX;
    }
    status = status == VARVE_OK ? sediment_index_movers(state, searches) : status;
    varve_timer_stop(state->context, SEDIMENT_TIMER_MELT);
    return status;
}

/* A block that is looked at costs about as much as this many voxels that change. */
enum { BLOCK_LOAD = 64 };

static size_t waiting_load(const sediment_chunk *chunk) {
    const sediment_growth *growth = chunk->growth;
    return growth && growth->first_alarm != INT32_MAX ? 1 + BLOCK_LOAD * growth->looked_at : 0;
}

static size_t growing_load(const sediment_chunk *chunk) {
    return chunk->growth ? chunk->changes.count + BLOCK_LOAD * chunk->growth->due.count : 0;
}

static varve_status run_growth(sediment_state *state, sediment_phase *phase, sediment_load *load) {
    varve_timer_start(state->context, SEDIMENT_TIMER_REGROW);
    varve_status status = sediment_spread(state, phase, load, false);
    varve_timer_stop(state->context, SEDIMENT_TIMER_REGROW);
    return status;
}

static varve_status melt(sediment_state *state) {
    varve_timer_start(state->context, SEDIMENT_TIMER_MELT);
    varve_status status = state->context->kernel == VARVE_KERNEL_REFERENCE
                              ? sediment_melt_reference(state)
                              : sediment_melt_tuned(state);
    varve_timer_stop(state->context, SEDIMENT_TIMER_MELT);
    return status;
}

static void report(varve_context *context, sediment_chunk *chunk) {
    varve_id id = chunk->def.id;
    chunk->melted += sediment_cubic_metres(chunk, chunk->fill_lost);
    varve_set_metric(context, id, SEDIMENT_METRIC_FILLED, (double)chunk->filled_count);
    varve_set_metric(context, id, SEDIMENT_METRIC_VOLUME,
                     sediment_cubic_metres(chunk, chunk->fill_sum));
    varve_set_metric(context, id, SEDIMENT_METRIC_FROZEN, (double)chunk->frozen_count);
    varve_set_metric(context, id, SEDIMENT_METRIC_MELTED, chunk->melted);
    varve_count(context, SEDIMENT_COUNTER_CHANGES, chunk->changes.count);
    if (!varve_event_wanted(context, SEDIMENT_EVENT_FILL_CHANGED)) {
        return;
    }
    for (size_t i = 0; i < chunk->changes.count; i++) {
        sediment_change change = chunk->changes.items[i];
        varve_sediment_fill_changed row = {sediment_coordinates(change.voxel), change.before,
                                           change.after};
        varve_emit(context, SEDIMENT_EVENT_FILL_CHANGED, id, &row);
    }
}

static varve_status end_frame(sediment_state *state) {
    VARVE_TRY(sediment_outputs_update(state));
    for (size_t i = 0; i < state->chunks.count; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        uint64_t now = state->context->stamp;
        if (chunk->fill_stamp == now || chunk->frozen_stamp == now) {
            report(state->context, chunk);
            sediment_chunk_end_frame(chunk);
        }
    }
    return VARVE_OK;
}

varve_status sediment_start(void *self) {
    move_lights(self);
    return end_frame(self);
}

varve_status sediment_step(void *self) {
    sediment_state *state = self;
    move_lights(state);
    VARVE_TRY(find_neighbours(state));
    VARVE_TRY(run_growth(state, sediment_growth_find_due, waiting_load));
    VARVE_TRY(melt(state));
    VARVE_TRY(run_growth(state, sediment_regrow, growing_load));
    return end_frame(state);
}
