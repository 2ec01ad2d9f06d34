/* Sediment's authoritative state: how it is hashed, saved and loaded. */
#include "sediment/fill.h"
#include "sediment/regrow.h"
#include "sediment/search.h"
#include "sediment/wear.h"

static void visit_def(sediment_chunk *chunk, varve_visitor *visitor) {
    size_t web = chunk->web;
    varve_visit_count(visitor, "is_web", &web, 1);
    if (web == 0) {
        varve_visit_record(visitor, "chunk", &sediment_chunk_table, &chunk->def);
        return;
    }
    sediment_chunk_def def = sediment_turn_web(chunk->def);
    varve_visit_record(visitor, "web", &sediment_web_table, &def);
    if (varve_visiting(visitor) == VARVE_LOADING) {
        chunk->web = true;
        chunk->def = sediment_turn_web(def);
    }
}

static size_t voxels_of(const sediment_chunk *chunk) {
    varve_vec3 size = chunk->def.size;
    double edge = chunk->def.voxel_size,
           layers = chunk->web ? 1 : sediment_voxels_along(size.y, edge);
    return (size_t)(sediment_voxels_along(size.x, edge) * layers *
                    sediment_voxels_along(size.z, edge));
}

/* What is derived takes it on trust that only sculpted voxels are filled, frozen or waiting. */
static varve_status check_grids(varve_context *context, const sediment_chunk *chunk) {
    bool sound = true;
    size_t index = 0;
    for (int32_t z = 0; z < chunk->count.z; z++) {
        for (int32_t y = 0; y < chunk->count.y; y++) {
            for (int32_t x = 0; x < chunk->count.x; x++, index++) {
                varve_ivec3 at = {x, y, z};
                bool used = chunk->fill[index] > 0 || (chunk->frozen && chunk->frozen[index]);
                sound = sound && (!used || sediment_bit(chunk, chunk->sculpted, at)) &&
                        sediment_growth_waits_rightly(chunk, at);
            }
        }
    }
    return sound ? VARVE_OK
                 : varve_fail(context, VARVE_BROKEN, "the voxels of %s do not fit its shape",
                              varve_name(context, chunk->def.id));
}

static varve_status recount(varve_context *context, sediment_chunk *chunk) {
    sediment_chunk_recount(context, chunk);
    VARVE_TRY(check_grids(context, chunk));
    sediment_growth_rebuild(chunk);
    return VARVE_OK;
}

/* Release 1.0 saved every voxel. */
static varve_status load_whole_grids(varve_context *context, sediment_chunk *chunk, bool frozen,
                                     varve_visitor *visitor) {
    VARVE_TRY(sediment_chunk_make(context, chunk));
    varve_visit_values(visitor, "fill", VARVE_U16, chunk->fill, sediment_voxel_count(chunk));
    if (frozen) {
        VARVE_TRY(sediment_chunk_allow_freezing(chunk));
        varve_visit_values(visitor, "frozen", VARVE_U8, chunk->frozen, sediment_voxel_count(chunk));
    }
    VARVE_TRY(sediment_growth_visit(chunk, visitor));
    return recount(context, chunk);
}

static varve_status visit_grids(varve_context *context, sediment_chunk *chunk, uint64_t key,
                                varve_visitor *visitor) {
    /* Both are 0 but in that release's form. They fail if anything before them did, so that a
     * half-read chunk is never made. */
    size_t frozen = 0, voxels = 0;
    if (!varve_visit_count(visitor, "freezes", &frozen, 1) ||
        !varve_visit_count(visitor, "voxels", &voxels, voxels_of(chunk))) {
        return VARVE_BAD_INPUT;
    }
    if ((voxels != 0 && voxels != voxels_of(chunk)) || fabs(chunk->ground) > VARVE_WORLD_EXTENT) {
        return varve_fail(context, VARVE_BROKEN, "a chunk's voxels or ground do not fit its keys");
    }
    if (voxels != 0) {
        return load_whole_grids(context, chunk, frozen, visitor);
    }
    if (!chunk->memory) {
        VARVE_TRY(sediment_chunk_make(context, chunk));
    }
    return sediment_wear_visit(context, chunk, key, visitor);
}

/* Drops the tree too, which a load makes again. */
static void forget_chunk(sediment_state *state, sediment_chunk *chunk) {
    bvh_free(&state->tree);
    sediment_queries_doubt(state, chunk);
    sediment_chunk_destroy(chunk);
}

/* A load keeps the chunk that is at a place if it was made from the same keys. */
static varve_status visit_chunk(sediment_state *state, size_t place, varve_visitor *visitor) {
    varve_context *context = state->context;
    uint64_t key = varve_mix(varve_id_of("chunk"), place);
    if (varve_visit_begin(visitor, key)) {
        if (varve_visiting(visitor) == VARVE_LOADING) {
            sediment_chunk *fresh = varve_alloc(context->memory, 1, sizeof *fresh);
            if (!fresh || !VARVE_RESERVE(context->memory, &state->chunks, place + 1)) {
                return VARVE_NO_MEMORY;
            }
            if (place < state->chunks.count) {
                forget_chunk(state, state->chunks.items[place]);
            } else {
                state->chunks.count++;
            }
            state->chunks.items[place] = fresh;
        }
        varve_visit_scope(visitor, state->chunks.items[place]->def.id);
        visit_def(state->chunks.items[place], visitor);
        varve_visit_values(visitor, "ground", VARVE_F64, &state->chunks.items[place]->ground, 1);
        varve_visit_end(visitor, key);
    }
    sediment_chunk *chunk = state->chunks.items[place];
    varve_visit_values(visitor, "melted", VARVE_F64, &chunk->melted, 1);
    varve_visit_values(visitor, "particles", VARVE_U64, &chunk->particles, 1);
    varve_visit_values(visitor, "particles_owed", VARVE_F64, chunk->particles_owed, 2);
    return varve_visiting(visitor) == VARVE_HASHING ? sediment_growth_visit(chunk, visitor)
                                                    : visit_grids(context, chunk, key, visitor);
}

static varve_status visit_chunks(sediment_state *state, varve_visitor *visitor) {
    size_t count = state->chunks.count;
    if (!varve_visit_count(visitor, "chunks", &count, SEDIMENT_MAX_CHUNKS)) {
        return VARVE_BAD_INPUT;
    }
    if (count != state->chunks.count) {
        bvh_free(&state->tree);
    }
    while (state->chunks.count > count) {
        forget_chunk(state, state->chunks.items[--state->chunks.count]);
    }
    for (size_t i = 0; i < count; i++) {
        VARVE_TRY(visit_chunk(state, i, visitor));
    }
    return VARVE_OK;
}

static void visit_vector(varve_visitor *visitor, const char *name, varve_vec3 *vector) {
    varve_visit_values(visitor, name, VARVE_F64, vector, 3);
}

static varve_status visit_lights(sediment_state *state, varve_visitor *visitor) {
    size_t count = state->lights.count;
    varve_visit_scope(visitor, 0);
    varve_visit_count(visitor, "lights", &count, SEDIMENT_MAX_LIGHTS);
    if (count != state->lights.count &&
        !VARVE_RESIZE(state->context->memory, &state->lights, count)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        sediment_light *light = &state->lights.items[i];
        varve_visit_scope(visitor, light->def.id);
        varve_visit_record(visitor, "light", &sediment_light_table, &light->def);
        visit_vector(visitor, "position", &light->position);
        visit_vector(visitor, "direction", &light->direction);
    }
    return VARVE_OK;
}

void sediment_visit(void *self, varve_visitor *visitor) {
    sediment_state *state = self;
    while (varve_visiting(visitor) == VARVE_LOADING && state->lights.count > 0) {
        varve_record_free(&sediment_light_table, &state->lights.items[--state->lights.count].def);
    }
    varve_status status = visit_chunks(state, visitor);
    status = status == VARVE_OK ? visit_lights(state, visitor) : status;
    if (status == VARVE_OK) {
        sediment_outputs_visit(state, visitor);
    } else if (status == VARVE_NO_MEMORY) {
        varve_fail(state->context, status, "out of memory");
    }
}

varve_status sediment_rebuild(void *self) {
    sediment_state *state = self;
    for (size_t i = 0; i < state->chunks.count; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        sediment_chunk_end_frame(chunk);
        VARVE_TRY(recount(state->context, chunk));
        VARVE_TRY(sediment_chunk_derive(state, chunk));
    }
    bvh_free(&state->tree);
    VARVE_TRY(sediment_index_rebuild(state));
    return sediment_outputs_rebuild(state);
}

varve_status sediment_restored(void *self) {
    sediment_state *state = self;
    for (size_t i = 0; i < state->chunks.count; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        if (!chunk->derived) {
            sediment_chunk_end_frame(chunk);
            sediment_queries_doubt(state, chunk);
            VARVE_TRY(sediment_chunk_derive(state, chunk));
        }
    }
    VARVE_TRY(sediment_index_rebuild(state));
    VARVE_TRY(sediment_outputs_catch_up(state));
    for (size_t i = 0; i < state->chunks.count; i++) {
        sediment_chunk_end_frame(state->chunks.items[i]);
    }
    return VARVE_OK;
}
