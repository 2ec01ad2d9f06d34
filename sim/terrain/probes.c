/* Probes keep a count and a hash for each chunk of their box, so an edit costs only its chunks. */
#include "terrain/state.h"

enum { MOST_CHUNKS = 4 * TERRAIN_MAX_SURVEY }; /* of all probes together */

typedef struct reading {
    terrain_probe *probe;
    terrain_source source;
    terrain_tally tally;
    uint16_t type; /* of the probe's own block, if this chunk has it */
} reading;

typedef struct terrain_survey {
    const terrain_blocks *blocks;
    reading readings[TERRAIN_BATCH];
    size_t count;
} terrain_survey;

static varve_status place_probe(terrain_state *state, terrain_probe *probe) {
    const terrain_probe_def *def = &probe->def;
    const terrain_generator *generator = &state->blocks.generator;
    varve_ivec3 lift = {
        0, def->on_ground ? terrain_height(generator, def->block.x, def->block.z) : 0, 0};
    ibox box = terrain_probe_box(def);
    *probe = (terrain_probe){.def = *def,
                             .stamp = state->context->stamp,
                             .block = ivec3_add(def->block, lift),
                             .box = ibox_move(box, lift)};
    probe->chunks = terrain_chunks_of(ibox_intersection(probe->box, state->blocks.face));
    probe->outdated = probe->chunks;
    uint64_t chunks = ibox_volume(probe->chunks);
    if (state->probed_chunks + chunks > MOST_CHUNKS) {
        return varve_refuse(state->context, NULL, "with %s, the probes would watch over %d chunks",
                            varve_name(state->context, def->id), MOST_CHUNKS);
    }
    probe->tallies = varve_alloc(state->context->memory, chunks, sizeof *probe->tallies);
    if (probe->tallies == NULL) {
        return VARVE_NO_MEMORY;
    }
    state->probed_chunks += chunks;
    state->probes_outdated = true;
    return VARVE_OK;
}

varve_status terrain_probe_add(terrain_state *state, const terrain_probe_def *def) {
    if (state->probes.count == TERRAIN_MAX_PROBES) {
        return varve_refuse(state->context, NULL, "there may be at most %d probes",
                            TERRAIN_MAX_PROBES);
    }
    terrain_probe probe = {.def = *def};
    VARVE_TRY(place_probe(state, &probe));
    return VARVE_PUSH(state->context->memory, &state->probes, probe) ? VARVE_OK : VARVE_NO_MEMORY;
}

void terrain_probe_remove(terrain_state *state, varve_id id) {
    size_t kept = 0;
    for (size_t i = 0; i < state->probes.count; i++) {
        const terrain_probe *probe = &state->probes.items[i];
        if (probe->def.id == id) {
            state->probed_chunks -= ibox_volume(probe->chunks);
            varve_free(probe->tallies);
        } else {
            state->probes.items[kept++] = *probe;
        }
    }
    state->probes.count = kept;
    state->probes_outdated = true;
}

varve_status terrain_probes_rebuild(terrain_state *state) {
    state->probed_chunks = 0;
    state->probes_outdated = true;
    for (size_t i = 0; i < state->probes.count; i++) {
        varve_free(state->probes.items[i].tallies);
        VARVE_TRY(place_probe(state, &state->probes.items[i]));
    }
    return VARVE_OK;
}

void terrain_probes_outdate(terrain_state *state, ibox box) {
    for (size_t i = 0; i < state->probes.count; i++) {
        terrain_probe *probe = &state->probes.items[i];
        ibox chunks = terrain_chunks_of(ibox_intersection(box, probe->box));
        IBOX_EACH(chunk, chunks) {
            probe->tallies[ibox_index(probe->chunks, chunk)].current = false;
            probe->outdated = ibox_empty(probe->outdated)
                                  ? ibox_cell(chunk)
                                  : ibox_union(probe->outdated, ibox_cell(chunk));
            state->probes_outdated = true;
        }
    }
}

/* ---- Counting ------------------------------------------------------------------------------- */

/* The blocks of a part, column after column, which for a whole chunk is as they are. */
static const uint16_t *blocks_of_part(const terrain_chunk *chunk, ibox part, uint16_t *out) {
    if (ibox_volume(part) == TERRAIN_BLOCKS) {
        return (const uint16_t *)chunk->blocks;
    }
    size_t height = (size_t)ibox_size(part).y, count = 0;
    for (int32_t z = part.low.z; z < part.high.z; z++) {
        for (int32_t x = part.low.x; x < part.high.x; x++, count += height) {
            memcpy(out + count, &chunk->blocks[terrain_column_of(x, z)][part.low.y],
                   height * sizeof *out);
        }
    }
    return out;
}

static varve_status read_chunk(void *user, size_t index, terrain_worker *worker) {
    terrain_survey *survey = user;
    reading *found = &survey->readings[index];
    ibox part = terrain_part_of(found->probe->box, found->source.chunk);
    uint32_t count = (uint32_t)ibox_volume(part);
    int32_t type = terrain_source_type(survey->blocks, &found->source);
    if (type == TERRAIN_MIXED) {
        const terrain_chunk *chunk = terrain_realise(survey->blocks, &found->source, &worker->own);
        if (chunk == NULL) {
            return VARVE_SYSTEM;
        }
        const uint16_t *blocks = blocks_of_part(chunk, part, (uint16_t *)worker->other.blocks);
        /* Blocks that are all alike must hash the same however they were come by. */
        type = terrain_one_type(blocks, count);
        if (type == TERRAIN_MIXED) {
            varve_ivec3 own = found->probe->block;
            uint16_t solid = 0;
            for (size_t i = 0; i < count; i++) {
                solid = (uint16_t)(solid + (blocks[i] != TERRAIN_AIR));
            }
            found->tally =
                (terrain_tally){varve_hash(blocks, count * sizeof *blocks, 0), solid, true};
            found->type = chunk->blocks[terrain_column_of(own.x, own.z)][own.y & 31];
            return VARVE_OK;
        }
    }
    found->tally = (terrain_tally){(uint64_t)type, type == TERRAIN_AIR ? 0 : count, true};
    found->type = (uint16_t)type;
    return VARVE_OK;
}

static uint64_t term_of(const terrain_tally *tally, varve_ivec3 chunk) {
    return tally->hash == 0 ? 0 : varve_mix(varve_mix(0, terrain_key_of(chunk)), tally->hash);
}

static varve_status take_readings(terrain_state *state) {
    terrain_survey *survey = state->survey;
    VARVE_TRY(terrain_run_jobs(&state->blocks, survey->count, read_chunk, survey));
    for (size_t i = 0; i < survey->count; i++) {
        const reading *found = &survey->readings[i];
        terrain_probe *probe = found->probe;
        varve_ivec3 chunk = found->source.chunk;
        terrain_tally *tally = &probe->tallies[ibox_index(probe->chunks, chunk)];
        probe->solid = probe->solid - tally->solid + found->tally.solid;
        probe->hash += term_of(&found->tally, chunk) - term_of(tally, chunk);
        probe->stamp = state->context->stamp;
        *tally = found->tally;
        if (ivec3_equal(terrain_chunk_of(probe->block), chunk)) {
            probe->type = found->type;
        }
    }
    survey->count = 0;
    return VARVE_OK;
}

static varve_status survey_probe(terrain_state *state, terrain_probe *probe) {
    terrain_survey *survey = state->survey;
    IBOX_EACH(chunk, probe->outdated) {
        if (!probe->tallies[ibox_index(probe->chunks, chunk)].current) {
            reading *next = &survey->readings[survey->count++];
            next->probe = probe;
            VARVE_TRY(terrain_resolve_work(&state->blocks, chunk, &next->source));
        }
        if (survey->count == TERRAIN_BATCH) {
            VARVE_TRY(take_readings(state));
        }
    }
    probe->outdated = (ibox){0};
    return VARVE_OK;
}

varve_status terrain_probes_update(terrain_state *state) {
    varve_context *context = state->context;
    if (!state->probes_outdated) {
        return VARVE_OK;
    }
    if (state->survey == NULL) {
        state->survey = varve_alloc(context->memory, 1, sizeof *state->survey);
    }
    if (state->survey == NULL) {
        return VARVE_NO_MEMORY;
    }
    state->survey->blocks = &state->blocks;
    for (size_t i = 0; i < state->probes.count; i++) {
        VARVE_TRY(survey_probe(state, &state->probes.items[i]));
    }
    VARVE_TRY(take_readings(state));
    state->probe_hash = 0;
    for (size_t i = 0; i < state->probes.count; i++) {
        const terrain_probe *probe = &state->probes.items[i];
        varve_set_metric(context, probe->def.id, TERRAIN_METRIC_TYPE, probe->type);
        varve_set_metric(context, probe->def.id, TERRAIN_METRIC_SOLID, (double)probe->solid);
        varve_ivec3 corners[] = {probe->box.low, ibox_last(probe->box)};
        uint64_t hash = varve_hash(corners, sizeof corners, probe->hash);
        state->probe_hash += varve_mix(probe->def.id, hash);
    }
    state->probes_outdated = false;
    return VARVE_OK;
}
