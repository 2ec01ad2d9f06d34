/* Set-up and commands. Both make chunks and lights with the same code. */
#include "sediment/fill.h"
#include "sediment/search.h"

static double ground_under(varve_context *context, bool on_ground, varve_vec3 position) {
    return on_ground ? varve_ground(context, position.x, position.z) : 0;
}

static varve_status build(sediment_state *state, sediment_chunk *chunk) {
    chunk->ground = ground_under(state->context, chunk->def.on_ground, chunk->def.position);
    VARVE_TRY(sediment_chunk_make(state->context, chunk));
    chunk->remade = true;
    return sediment_chunk_derive(state, chunk);
}

static void announce(varve_context *context, const sediment_chunk *chunk, bool grew) {
    varve_changed(context, (varve_change){chunk->bounds, sediment_solids.mask, grew});
}

static varve_status add_chunk(sediment_state *state, sediment_chunk_def def, bool web) {
    varve_memory *memory = state->context->memory;
    if (state->chunks.count == SEDIMENT_MAX_CHUNKS) {
        return varve_refuse(state->context, NULL, "there are %d chunks and webs already",
                            SEDIMENT_MAX_CHUNKS);
    }
    sediment_chunk *chunk = varve_alloc(memory, 1, sizeof *chunk);
    if (!chunk) {
        return VARVE_NO_MEMORY;
    }
    chunk->web = web;
    VARVE_TRY(varve_record_copy(memory, &sediment_chunk_table, &chunk->def, &def));
    VARVE_TRY(build(state, chunk));
    return VARVE_PUSH(memory, &state->chunks, chunk) ? sediment_index_chunk(state)
                                                     : VARVE_NO_MEMORY;
}

static varve_status add_light(sediment_state *state, const sediment_light_def *def) {
    varve_memory *memory = state->context->memory;
    if (state->lights.count == SEDIMENT_MAX_LIGHTS) {
        return varve_refuse(state->context, NULL, "there are %d lights already",
                            SEDIMENT_MAX_LIGHTS);
    }
    sediment_light light = {.position = def->motion.position, .direction = def->direction};
    VARVE_TRY(varve_record_copy(memory, &sediment_light_table, &light.def, def));
    return VARVE_PUSH(memory, &state->lights, light)
               ? sediment_index_id(state, def->id, state->lights.count - 1)
               : VARVE_NO_MEMORY;
}

varve_status sediment_create(varve_context *context, const void *params, void **self) {
    sediment_state *state = varve_alloc(context->memory, 1, sizeof *state);
    if (!state) {
        return VARVE_NO_MEMORY;
    }
    const sediment_params *lists = params;
    *state = (sediment_state){.context = context, .params = lists};
    *self = state;
    VARVE_TRY(sediment_outputs_create(state));
    for (size_t i = 0; i < lists->chunks.count; i++) {
        VARVE_TRY(add_chunk(state, lists->chunks.items[i], false));
    }
    for (size_t i = 0; i < lists->webs.count; i++) {
        VARVE_TRY(add_chunk(state, sediment_turn_web(lists->webs.items[i]), true));
    }
    for (size_t i = 0; i < lists->lights.count; i++) {
        VARVE_TRY(add_light(state, &lists->lights.items[i]));
    }
    return VARVE_OK;
}

static varve_status add_and_announce(sediment_state *state, sediment_chunk_def def, bool web) {
    VARVE_TRY(add_chunk(state, def, web));
    announce(state->context, state->chunks.items[state->chunks.count - 1], true);
    return VARVE_OK;
}

varve_status sediment_apply_add(void *self, const varve_call *call) {
    return add_and_announce(self, *(const sediment_chunk_def *)call->args, false);
}

varve_status sediment_apply_add_web(void *self, const varve_call *call) {
    return add_and_announce(self, sediment_turn_web(*(const sediment_chunk_def *)call->args), true);
}

varve_status sediment_apply_add_light(void *self, const varve_call *call) {
    return add_light(self, call->args);
}

static varve_status edit(sediment_state *state, size_t place, const varve_call *call) {
    sediment_chunk *chunk = state->chunks.items[place];
    if (chunk->web) {
        sediment_chunk_def web = sediment_turn_web(chunk->def);
        VARVE_TRY(varve_patch(state->context, &sediment_web_table, &web, call));
        chunk->def = sediment_turn_web(web);
    } else {
        VARVE_TRY(varve_patch(state->context, &sediment_chunk_table, &chunk->def, call));
    }
    announce(state->context, chunk, false);
    sediment_queries_doubt(state, chunk);
    VARVE_TRY(build(state, chunk));
    sediment_index_move(state, place);
    announce(state->context, chunk, true);
    return VARVE_OK;
}

varve_status sediment_apply_edit(void *self, const varve_call *call) {
    sediment_state *state = self;
    size_t place = hash_map_find(&state->places, ((const sediment_chunk_def *)call->args)->id);
    return place < state->chunks.count ? edit(state, place, call) : VARVE_OK;
}

varve_status sediment_apply_light(void *self, const varve_call *call) {
    sediment_state *state = self;
    size_t place = hash_map_find(&state->places, ((const sediment_light_def *)call->args)->id);
    return place < state->lights.count ? varve_patch(state->context, &sediment_light_table,
                                                     &state->lights.items[place].def, call)
                                       : VARVE_OK;
}

/* What it holds falls to 0, and what it did so far stays. */
static varve_status remove_chunk(sediment_state *state, size_t place) {
    static const size_t emptied[] = {SEDIMENT_METRIC_FILLED, SEDIMENT_METRIC_VOLUME,
                                     SEDIMENT_METRIC_FROZEN, SEDIMENT_METRIC_COLLIDERS,
                                     SEDIMENT_METRIC_COLLIDER_VOLUME};
    sediment_chunk *chunk = state->chunks.items[place];
    for (size_t i = 0; i < VARVE_COUNT(emptied); i++) {
        varve_set_metric(state->context, chunk->def.id, emptied[i], 0);
    }
    announce(state->context, chunk, false);
    sediment_queries_doubt(state, chunk);
    sediment_chunk_destroy(chunk);
    state->chunks.items[place] = state->chunks.items[--state->chunks.count];
    return sediment_index_swap_remove(state, place);
}

static varve_status remove_light(sediment_state *state, size_t place) {
    sediment_light *light = &state->lights.items[place];
    varve_record_free(&sediment_light_table, &light->def);
    *light = state->lights.items[--state->lights.count];
    return place < state->lights.count ? sediment_index_id(state, light->def.id, place) : VARVE_OK;
}

varve_status sediment_apply_remove(void *self, const varve_call *call) {
    sediment_state *state = self;
    varve_id id = ((const sediment_removal *)call->args)->id;
    size_t place = hash_map_find(&state->places, id);
    if (place == HASH_MAP_ABSENT) {
        return VARVE_OK;
    }
    hash_map_remove(&state->places, id);
    if (place < state->chunks.count && state->chunks.items[place]->def.id == id) {
        return remove_chunk(state, place);
    }
    if (place < state->lights.count && state->lights.items[place].def.id == id) {
        return remove_light(state, place);
    }
    return sediment_queries_remove(state, place);
}

static varve_status set_frozen(sediment_state *state, const sediment_sphere *sphere, bool frozen) {
    varve_vec3 centre = sphere->position;
    centre.y += ground_under(state->context, sphere->on_ground, centre);
    return sediment_set_frozen(state, centre, sphere->radius, frozen);
}

varve_status sediment_apply_freeze(void *self, const varve_call *call) {
    return set_frozen(self, call->args, true);
}

varve_status sediment_apply_thaw(void *self, const varve_call *call) {
    return set_frozen(self, call->args, false);
}
