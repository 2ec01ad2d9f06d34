/* Sediment's authoritative state: how it is hashed, saved, loaded, shown and checked. */
#include "sediment/fill.h"
#include "sediment/regrow.h"
#include "sediment/search.h"

#include <string.h>

/* ---- Visiting ------------------------------------------------------------------------------- */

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

static varve_status visit_grids(varve_context *context, sediment_chunk *chunk,
                                varve_visitor *visitor) {
    size_t frozen = chunk->frozen_count > 0;
    /* These fail if anything before them did, so that a half-read chunk is never made, nor one
     * with more voxels than the snapshot has bytes. */
    if (!varve_visit_count(visitor, "freezes", &frozen, 1)) {
        return VARVE_BAD_INPUT;
    }
    size_t wanted = voxels_of(chunk), voxels = wanted;
    if (!varve_visit_count(visitor, "voxels", &voxels, wanted)) {
        return VARVE_BAD_INPUT;
    }
    if (voxels != wanted || fabs(chunk->ground) > VARVE_WORLD_EXTENT) {
        return varve_fail(context, VARVE_BROKEN, "a chunk's voxels or ground do not fit its keys");
    }
    if (varve_visiting(visitor) == VARVE_LOADING) {
        VARVE_TRY(sediment_chunk_make(context, chunk));
    }
    varve_visit_values(visitor, "fill", VARVE_U16, chunk->fill, sediment_voxel_count(chunk));
    if (frozen) {
        VARVE_TRY(sediment_chunk_allow_freezing(chunk));
        varve_visit_values(visitor, "frozen", VARVE_U8, chunk->frozen, sediment_voxel_count(chunk));
    }
    return VARVE_OK;
}

static varve_status visit_chunk(varve_context *context, sediment_chunk *chunk,
                                varve_visitor *visitor) {
    visit_def(chunk, visitor);
    varve_visit_values(visitor, "ground", VARVE_F64, &chunk->ground, 1);
    varve_visit_values(visitor, "melted", VARVE_F64, &chunk->melted, 1);
    varve_visit_values(visitor, "particles", VARVE_U64, &chunk->particles, 1);
    varve_visit_values(visitor, "particles_owed", VARVE_F64, chunk->particles_owed, 2);
    if (varve_visiting(visitor) != VARVE_HASHING) {
        VARVE_TRY(visit_grids(context, chunk, visitor));
    }
    return sediment_growth_visit(chunk, visitor);
}

static void forget_all(sediment_state *state) {
    bvh_free(&state->tree);
    while (state->chunks.count > 0) {
        sediment_chunk_destroy(state->chunks.items[--state->chunks.count]);
    }
    while (state->lights.count > 0) {
        varve_record_free(&sediment_light_table, &state->lights.items[--state->lights.count].def);
    }
}

static varve_status visit_chunks(sediment_state *state, varve_visitor *visitor) {
    varve_memory *memory = state->context->memory;
    size_t count = state->chunks.count;
    varve_visit_count(visitor, "chunks", &count, SEDIMENT_MAX_CHUNKS);
    for (size_t i = 0; i < count; i++) {
        if (i == state->chunks.count) {
            sediment_chunk *chunk = varve_alloc(memory, 1, sizeof *chunk);
            if (!chunk || !VARVE_PUSH(memory, &state->chunks, chunk)) {
                return VARVE_NO_MEMORY;
            }
        }
        varve_visit_scope(visitor, state->chunks.items[i]->def.id);
        VARVE_TRY(visit_chunk(state->context, state->chunks.items[i], visitor));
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
    if (varve_visiting(visitor) == VARVE_LOADING) {
        forget_all(state);
    }
    varve_status status = visit_chunks(state, visitor);
    status = status == VARVE_OK ? visit_lights(state, visitor) : status;
    if (status == VARVE_OK) {
        sediment_outputs_visit(state, visitor);
    } else if (status == VARVE_NO_MEMORY) {
        varve_fail(state->context, status, "out of memory");
    }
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

varve_status sediment_rebuild(void *self) {
    sediment_state *state = self;
    for (size_t i = 0; i < state->chunks.count; i++) {
        sediment_chunk *chunk = state->chunks.items[i];
        sediment_chunk_recount(state->context, chunk);
        VARVE_TRY(check_grids(state->context, chunk));
        sediment_growth_rebuild(chunk);
        VARVE_TRY(sediment_chunk_derive(state, chunk));
    }
    VARVE_TRY(sediment_index_rebuild(state));
    return sediment_outputs_rebuild(state);
}

/* ---- Views ---------------------------------------------------------------------------------- */

static bool read_zeros(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    size_t count = (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]);
    memset(out, 0, count * varve_element_size(view->array->element));
    return true;
}

/* A grid that was never needed is all zeros. */
static void publish_grid(varve_publisher *publisher, const sediment_chunk *chunk, size_t array,
                         const void *data, uint64_t stamp, const uint64_t *block_stamps) {
    varve_view view = sediment_grid_view(chunk, &varve_sediment_subsystem.arrays[array]);
    view.data = data;
    view.read = data ? NULL : read_zeros;
    view.stamp = stamp;
    view.block_stamps = block_stamps;
    varve_publish(publisher, &view);
}

void sediment_publish(const void *self, varve_publisher *publisher) {
    const sediment_state *state = self;
    for (size_t i = 0; i < state->chunks.count; i++) {
        const sediment_chunk *chunk = state->chunks.items[i];
        publish_grid(publisher, chunk, SEDIMENT_ARRAY_FILL, chunk->fill, chunk->fill_stamp,
                     chunk->fill_stamps);
        publish_grid(publisher, chunk, SEDIMENT_ARRAY_FROZEN, chunk->frozen, chunk->frozen_stamp,
                     chunk->frozen_stamps);
        publish_grid(publisher, chunk, SEDIMENT_ARRAY_PIECE, chunk->piece, chunk->made_stamp, NULL);
        sediment_derived_publish(chunk, publisher);
    }
}

/* ---- Invariants ----------------------------------------------------------------------------- */

typedef struct tally {
    uint64_t filled, frozen, fill;
} tally;

/* Returns what is wrong with a voxel, or NULL. */
static const char *check_voxel(const sediment_chunk *chunk, varve_ivec3 at, tally *sum) {
    size_t index = sediment_index(chunk, at.x, at.y, at.z);
    bool filled = chunk->fill[index] > 0, frozen = chunk->frozen && chunk->frozen[index];
    *sum = (tally){sum->filled + filled, sum->frozen + frozen, sum->fill + chunk->fill[index]};
    if (filled != sediment_bit(chunk, chunk->occupied, at)) {
        return "has a bit that disagrees with its fill";
    }
    if ((filled || frozen) && !sediment_bit(chunk, chunk->sculpted, at)) {
        return "is filled or frozen outside the sculpted shape";
    }
    return sediment_growth_is_in_step(chunk, at) ? NULL : "has a wait that disagrees with its fill";
}

static varve_status check_block(varve_context *context, const sediment_chunk *chunk, uint32_t block,
                                tally *sum) {
    ibox box = sediment_block_box(chunk, block);
    uint64_t before = sum->filled;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            for (int32_t x = box.low.x; x < box.high.x; x++) {
                const char *fault = check_voxel(chunk, (varve_ivec3){x, y, z}, sum);
                if (fault) {
                    return varve_fail(context, VARVE_BROKEN, "voxel [%d, %d, %d] of %s %s", x, y, z,
                                      varve_name(context, chunk->def.id), fault);
                }
            }
        }
    }
    return sum->filled - before == chunk->block_filled[block]
               ? VARVE_OK
               : varve_fail(context, VARVE_BROKEN, "block %u of %s miscounts its filled voxels",
                            block, varve_name(context, chunk->def.id));
}

varve_status sediment_check(const void *self) {
    const sediment_state *state = self;
    for (size_t i = 0; i < state->chunks.count; i++) {
        const sediment_chunk *chunk = state->chunks.items[i];
        tally sum = {0};
        for (uint32_t block = 0; block < chunk->block_count; block++) {
            VARVE_TRY(check_block(state->context, chunk, block, &sum));
        }
        if (sum.filled != chunk->filled_count || sum.frozen != chunk->frozen_count ||
            sum.fill != chunk->fill_sum) {
            return varve_fail(state->context, VARVE_BROKEN, "%s has totals that its voxels do not",
                              varve_name(state->context, chunk->def.id));
        }
    }
    return sediment_outputs_check(state);
}
