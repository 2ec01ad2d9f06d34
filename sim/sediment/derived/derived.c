/* Builds what is derived from the fill, and brings it up to date at the end of each frame. */
#include "sediment/derived/kernel.h"
#include "sediment/spread.h"

varve_status sediment_outputs_create(sediment_state *state) {
    state->outputs = varve_alloc(state->context->memory, 1, sizeof *state->outputs);
    if (!state->outputs) {
        return VARVE_NO_MEMORY;
    }
    state->outputs->remade = bounds_empty();
    for (size_t i = 0; i < state->params->queries.count; i++) {
        VARVE_TRY(sediment_queries_add(state, &state->params->queries.items[i]));
    }
    return VARVE_OK;
}

static varve_status build(varve_context *context, sediment_chunk *chunk) {
    sediment_derived *derived = chunk->derived;
    derived->slots = varve_alloc(derived->memory, chunk->block_count, sizeof *derived->slots);
    if (!derived->slots) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(sediment_sdf_build(context, chunk));
    VARVE_TRY(sediment_instances_build(context, chunk));
    if (chunk->def.surface == SEDIMENT_SMOOTH) {
        VARVE_TRY(sediment_smooth_build(context, chunk));
    }
    VARVE_TRY(sediment_octree_build(chunk));
    return sediment_colliders_choose(context, chunk);
}

varve_status sediment_derived_build(sediment_state *state, sediment_chunk *chunk) {
    if (chunk->derived) {
        varve_memory_destroy(chunk->derived->memory);
    }
    varve_memory *memory = varve_memory_child(chunk->memory);
    chunk->derived = memory ? varve_alloc(memory, 1, sizeof *chunk->derived) : NULL;
    if (!chunk->derived) {
        return VARVE_NO_MEMORY;
    }
    chunk->derived->memory = memory;
    chunk->derived->kernel = sediment_derived_kernel_for(state->context->kernel);
    varve_status status = build(state->context, chunk);
    if (status != VARVE_OK) {
        chunk->derived = NULL;
    }
    return status;
}

static void set_collider_metrics(varve_context *context, const sediment_chunk *chunk) {
    const sediment_colliders *colliders = &chunk->derived->colliders;
    varve_set_metric(context, chunk->def.id, SEDIMENT_METRIC_COLLIDERS,
                     (double)colliders->boxes.count);
    varve_set_metric(context, chunk->def.id, SEDIMENT_METRIC_COLLIDER_VOLUME,
                     (double)colliders->volume * chunk->voxel_volume);
}

/* A touched block costs about as much as this many voxels that change. */
enum { TOUCH_LOAD = 256 };

static size_t changed_load(const sediment_chunk *chunk) {
    return chunk->changes.count;
}

static size_t touched_load(const sediment_chunk *chunk) {
    return TOUCH_LOAD * chunk->derived->touches.count;
}

static size_t flipped_load(const sediment_chunk *chunk) {
    return TOUCH_LOAD * chunk->occupancy_changed.count;
}

/* A smooth surface moves with any change of fill, and not only when a voxel fills or empties. */
static size_t smooth_load(const sediment_chunk *chunk) {
    return chunk->derived->smooth ? 4 * TOUCH_LOAD * chunk->fill_changed.count : 0;
}

static varve_status find_touches(const sediment_state *state, sediment_chunk *chunk) {
    (void)state;
    return sediment_find_touches(chunk);
}

static varve_status update_sdf(const sediment_state *state, sediment_chunk *chunk) {
    return sediment_sdf_update(state->context, chunk);
}

static varve_status update_instances(const sediment_state *state, sediment_chunk *chunk) {
    return sediment_instances_update(state->context, chunk);
}

static varve_status update_colliders(const sediment_state *state, sediment_chunk *chunk) {
    sediment_octree_update(chunk);
    VARVE_TRY(sediment_colliders_choose(state->context, chunk));
    return sediment_colliders_compare(chunk);
}

static varve_status update_mesh(const sediment_state *state, sediment_chunk *chunk) {
    return sediment_smooth_update(state->context, chunk);
}

static const struct {
    size_t timer;
    sediment_phase *update;
    sediment_load *load;
    bool splits;
} phases[] = {
    {SEDIMENT_TIMER_SDF, update_sdf, touched_load, true},
    {SEDIMENT_TIMER_INSTANCES, update_instances, touched_load, true},
    {SEDIMENT_TIMER_COLLIDERS, update_colliders, flipped_load, false},
    {SEDIMENT_TIMER_MESH, update_mesh, smooth_load, true},
};

static varve_status find_touched(sediment_state *state) {
    sediment_outputs *outputs = state->outputs;
    outputs->touched.count = 0;
    outputs->changed = false;
    for (size_t i = 0; i < state->chunks.count; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        if (chunk->remade) {
            sediment_queries_doubt(state, chunk);
            set_collider_metrics(state->context, chunk);
        }
        chunk->derived->touches.count = 0;
        outputs->changed |= chunk->changes.count > 0;
    }
    VARVE_TRY(outputs->changed ? sediment_spread(state, find_touches, changed_load, false)
                               : VARVE_OK);
    for (size_t i = 0; i < state->chunks.count && outputs->changed; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        if (chunk->derived->touches.count > 0 &&
            !VARVE_PUSH(state->context->memory, &outputs->touched, chunk)) {
            return VARVE_NO_MEMORY;
        }
    }
    return VARVE_OK;
}

static void announce_changes(const sediment_state *state) {
    varve_context *context = state->context;
    varve_timer_start(context, SEDIMENT_TIMER_COLLIDERS);
    for (size_t i = 0; i < state->outputs->touched.count; i++) {
        const sediment_chunk *chunk = state->outputs->touched.items[i];
        sediment_wake_world(context, chunk);
        if (chunk->occupancy_changed.count > 0) {
            set_collider_metrics(context, chunk);
        }
    }
    varve_timer_stop(context, SEDIMENT_TIMER_COLLIDERS);
}

static varve_status weigh_melting(const sediment_state *state, sediment_chunk *chunk) {
    (void)state;
    sediment_effects_weigh(chunk);
    return VARVE_OK;
}

static varve_status emit_effects(sediment_state *state) {
    VARVE_TRY(state->outputs->changed ? sediment_spread(state, weigh_melting, changed_load, false)
                                      : VARVE_OK);
    double melted = 0;
    for (size_t i = 0; i < state->chunks.count; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        if (chunk->changes.count > 0 || chunk->freezes.count > 0) {
            melted += sediment_effects_emit(state->context, chunk);
        }
    }
    varve_set_metric(state->context, 0, SEDIMENT_METRIC_AUDIO_LEVEL, melted);
    return VARVE_OK;
}

varve_status sediment_outputs_update(sediment_state *state) {
    varve_context *context = state->context;
    VARVE_TRY(find_touched(state));
    for (size_t i = 0; i < VARVE_COUNT(phases) && state->outputs->changed; i++) {
        varve_timer_start(context, phases[i].timer);
        varve_status status =
            sediment_spread(state, phases[i].update, phases[i].load, phases[i].splits);
        varve_timer_stop(context, phases[i].timer);
        VARVE_TRY(status);
    }
    if (state->outputs->touched.count > 0) {
        announce_changes(state);
    }
    size_t colliders = 0;
    for (size_t i = 0; i < state->chunks.count; i++) {
        colliders += state->chunks.items[i]->derived->colliders.boxes.count;
    }
    varve_set_metric(context, 0, SEDIMENT_METRIC_ALL_COLLIDERS, (double)colliders);

    varve_timer_start(context, SEDIMENT_TIMER_QUERIES);
    sediment_queries_update(state);
    varve_timer_stop(context, SEDIMENT_TIMER_QUERIES);
    varve_timer_start(context, SEDIMENT_TIMER_EFFECTS);
    varve_status status = emit_effects(state);
    varve_timer_stop(context, SEDIMENT_TIMER_EFFECTS);
    return status;
}

varve_status sediment_outputs_catch_up(sediment_state *state) {
    VARVE_TRY(find_touched(state));
    for (size_t i = 0; i < VARVE_COUNT(phases) && state->outputs->changed; i++) {
        VARVE_TRY(sediment_spread(state, phases[i].update, phases[i].load, phases[i].splits));
    }
    sediment_queries_catch_up(state);
    return VARVE_OK;
}

varve_status sediment_outputs_rebuild(sediment_state *state) {
    sediment_queries_rebuild(state);
    return VARVE_OK;
}

void sediment_outputs_visit(sediment_state *state, varve_visitor *visitor) {
    sediment_queries_visit(state, visitor);
    for (size_t i = 0; i < state->chunks.count && varve_visiting(visitor) == VARVE_HASHING; i++) {
        const sediment_chunk *chunk = state->chunks.items[i];
        varve_visit_scope(visitor, chunk->def.id);
        varve_visit_hash(visitor, "instances", chunk->derived ? chunk->derived->instances.hash : 0);
    }
}

void sediment_derived_publish(const sediment_chunk *chunk, varve_publisher *publisher) {
    if (chunk->derived) {
        sediment_sdf_publish(chunk, publisher);
        sediment_instances_publish(chunk, publisher);
        sediment_colliders_publish(chunk, publisher);
    }
    if (chunk->derived && chunk->derived->smooth) {
        sediment_smooth_publish(chunk, publisher);
    }
}

varve_status sediment_outputs_check(const sediment_state *state) {
    for (size_t i = 0; i < state->chunks.count; i++) {
        VARVE_TRY(sediment_colliders_check(state->context, state->chunks.items[i]));
    }
    return sediment_queries_check(state);
}
