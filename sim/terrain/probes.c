/* Probes keep a count and a hash for each chunk of their box, so an edit costs only its chunks. */
#include "terrain/state.h"

#include <assert.h>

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

static varve_status list_outdated(terrain_state *state, terrain_probe *probe) {
    if (!probe->listed &&
        !VARVE_PUSH(state->context->memory, &state->outdated_probes, probe->def.id)) {
        return VARVE_NO_MEMORY;
    }
    probe->listed = true;
    return VARVE_OK;
}

/* Works out all but its definition and its tallies. */
static void derive_probe(terrain_state *state, terrain_probe *probe) {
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
}

/* Enters the probe at an index, which keeps its tallies if it has them. */
static varve_status place_probe(terrain_state *state, size_t index) {
    varve_memory *memory = state->context->memory;
    terrain_probe *probe = &state->probes.items[index];
    const terrain_probe_def *def = &probe->def;
    if (probe->tallies == NULL) {
        derive_probe(state, probe);
    }
    uint64_t chunks = ibox_volume(probe->chunks);
    if (state->probed_chunks + chunks > MOST_CHUNKS) {
        return varve_refuse(state->context, NULL, "with %s, the probes would watch over %d chunks",
                            varve_name(state->context, def->id), MOST_CHUNKS);
    }
    probe->tallies =
        probe->tallies ? probe->tallies : varve_alloc(memory, chunks, sizeof *probe->tallies);
    if (probe->tallies == NULL ||
        !bvh_reserve(&state->probe_tree, memory, BVH_EDITABLE, state->probes.count) ||
        !hash_map_put(memory, &state->probes_by_id, def->id, index)) {
        return VARVE_NO_MEMORY;
    }
    bvh_insert(&state->probe_tree, (uint32_t)index, ibox_centres(probe->box));
    state->probed_chunks += chunks;
    state->probe_hash += probe->term;
    probe->listed = false;
    return list_outdated(state, probe);
}

varve_status terrain_probe_add(terrain_state *state, const terrain_probe_def *def) {
    if (state->probes.count == TERRAIN_MAX_PROBES) {
        return varve_refuse(state->context, NULL, "there may be at most %d probes",
                            TERRAIN_MAX_PROBES);
    }
    if (!VARVE_PUSH(state->context->memory, &state->probes, (terrain_probe){.def = *def})) {
        return VARVE_NO_MEMORY;
    }
    varve_status status = place_probe(state, state->probes.count - 1);
    state->probes.count -= status == VARVE_BAD_INPUT;
    return status;
}

/* The last probe takes its place. */
void terrain_probe_remove(terrain_state *state, varve_id id) {
    size_t index = hash_map_find(&state->probes_by_id, id);
    if (index == HASH_MAP_ABSENT) {
        return;
    }
    terrain_probe *probe = &state->probes.items[index];
    state->probed_chunks -= ibox_volume(probe->chunks);
    state->probe_hash -= probe->term;
    varve_free(probe->tallies);
    bvh_remove(&state->probe_tree, (uint32_t)index);
    hash_map_remove(&state->probes_by_id, id);
    if (index != --state->probes.count) {
        *probe = state->probes.items[state->probes.count];
        bvh_renumber(&state->probe_tree, (uint32_t)state->probes.count, (uint32_t)index);
        hash_map_probe(&state->probes_by_id, probe->def.id)->value = index + 1;
    }
}

static varve_status place_all(terrain_state *state) {
    state->probed_chunks = state->probe_hash = state->outdated_probes.count = 0;
    bvh_free(&state->probe_tree);
    hash_map_clear(&state->probes_by_id);
    for (size_t i = 0; i < state->probes.count; i++) {
        if (hash_map_find(&state->probes_by_id, state->probes.items[i].def.id) != HASH_MAP_ABSENT) {
            return VARVE_BAD_INPUT;
        }
        VARVE_TRY(place_probe(state, i));
    }
    return VARVE_OK;
}

varve_status terrain_probes_rebuild(terrain_state *state) {
    for (size_t i = 0; i < state->probes.count; i++) {
        varve_free(state->probes.items[i].tallies);
        state->probes.items[i].tallies = NULL;
    }
    return place_all(state);
}

static bool watch_the_same(const terrain_probe_def *a, const terrain_probe_def *b) {
    return ivec3_equal(a->block, b->block) && ivec3_equal(a->to, b->to) &&
           a->on_ground == b->on_ground;
}

varve_status terrain_probes_exchange(terrain_state *state, terrain_probes *loaded) {
    for (size_t i = 0; i < loaded->count; i++) {
        size_t index = hash_map_find(&state->probes_by_id, loaded->items[i].def.id);
        if (index != HASH_MAP_ABSENT &&
            watch_the_same(&state->probes.items[index].def, &loaded->items[i].def)) {
            loaded->items[i] = state->probes.items[index];
            state->probes.items[index].tallies = NULL;
        }
    }
    terrain_probes before = state->probes;
    state->probes = *loaded;
    *loaded = before;
    return place_all(state);
}

varve_status terrain_probes_outdate(terrain_state *state, ibox box) {
    varve_bounds bounds = ibox_bounds(box);
    for (uint32_t cursor = 0, i;
         (i = bvh_next(&state->probe_tree, &bounds, &cursor)) != BVH_NONE;) {
        terrain_probe *probe = &state->probes.items[i];
        ibox chunks = terrain_chunks_of(ibox_intersection(box, probe->box));
        assert(!ibox_empty(chunks));
        IBOX_EACH(chunk, chunks) {
            probe->tallies[ibox_index(probe->chunks, chunk)].current = false;
        }
        probe->outdated =
            ibox_empty(probe->outdated) ? chunks : ibox_union(probe->outdated, chunks);
        VARVE_TRY(list_outdated(state, probe));
        varve_count(state->context, TERRAIN_COUNTER_PROBES, 1);
    }
    return VARVE_OK;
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

static uint16_t count_solid(const uint16_t *blocks, size_t count) {
    uint16_t solid = 0;
    for (size_t i = 0; i < count; i++) {
        solid = (uint16_t)(solid + (blocks[i] != TERRAIN_AIR));
    }
    return solid;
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
            /* A page's checksum is this very hash, and has just been checked. */
            bool known = found->source.origin == TERRAIN_PAGED && count == TERRAIN_BLOCKS;
            uint64_t hash =
                known ? found->source.checksum : varve_hash(blocks, count * sizeof *blocks, 0);
            found->tally = (terrain_tally){hash, count_solid(blocks, count), true};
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

/* NULL for one that has been removed since it was listed. */
static terrain_probe *outdated_probe(const terrain_state *state, size_t i) {
    size_t index = hash_map_find(&state->probes_by_id, state->outdated_probes.items[i]);
    return index == HASH_MAP_ABSENT ? NULL : &state->probes.items[index];
}

static void report(terrain_state *state, terrain_probe *probe) {
    varve_set_metric(state->context, probe->def.id, TERRAIN_METRIC_TYPE, probe->type);
    varve_set_metric(state->context, probe->def.id, TERRAIN_METRIC_SOLID, (double)probe->solid);
    varve_ivec3 corners[] = {probe->box.low, ibox_last(probe->box)};
    uint64_t term = varve_mix(probe->def.id, varve_hash(corners, sizeof corners, probe->hash));
    state->probe_hash += term - probe->term;
    probe->term = term;
    probe->listed = false;
}

varve_status terrain_probes_update(terrain_state *state) {
    size_t count = state->outdated_probes.count;
    if (count == 0) {
        return VARVE_OK;
    }
    if (state->survey == NULL) {
        state->survey = varve_alloc(state->context->memory, 1, sizeof *state->survey);
    }
    if (state->survey == NULL) {
        return VARVE_NO_MEMORY;
    }
    state->survey->blocks = &state->blocks;
    for (size_t i = 0; i < count; i++) {
        terrain_probe *probe = outdated_probe(state, i);
        VARVE_TRY(probe != NULL ? survey_probe(state, probe) : VARVE_OK);
    }
    VARVE_TRY(take_readings(state));
    for (size_t i = 0; i < count; i++) {
        terrain_probe *probe = outdated_probe(state, i);
        if (probe != NULL) {
            report(state, probe);
        }
    }
    varve_count(state->context, TERRAIN_COUNTER_PROBES, count);
    state->outdated_probes.count = 0;
    return VARVE_OK;
}
