/* What regrowth remembers: when each voxel that is short of full was last lit. */
#include "sediment/fill.h"
#include "sediment/regrow.h"

#include <assert.h>
#include <string.h>

static uint64_t term(uint32_t block, uint32_t place, int32_t frame) {
    uint64_t voxel = (uint64_t)block * SEDIMENT_BLOCK_VOXELS + place;
    return frame == 0 ? 0 : varve_mix(0, voxel << 32 | (uint32_t)frame);
}

varve_status sediment_growth_mark(sediment_chunk *chunk, uint32_t block, uint32_t place,
                                  int32_t frame) {
    sediment_growth *growth = chunk->growth;
    sediment_wound *wound = growth->wounds[block];
    if (!wound) {
        wound = growth->wounds[block] = varve_alloc(chunk->memory, 1, sizeof *wound);
        if (!wound) {
            return VARVE_NO_MEMORY;
        }
    }
    int32_t before = wound->last_lit[place];
    wound->last_lit[place] = frame;
    growth->hash += term(block, place, frame) - term(block, place, before);
    wound->open += (frame != 0) - (before != 0);
    assert(wound->open >= 0 && wound->open <= SEDIMENT_BLOCK_VOXELS);
    if (wound->open == 0) {
        varve_free(wound);
        growth->wounds[block] = NULL;
    }
    return VARVE_OK;
}

void sediment_growth_note(sediment_chunk *chunk, sediment_change change) {
    sediment_growth *growth = chunk->growth;
    varve_ivec3 at = sediment_coordinates(change.voxel);
    if (growth && (change.before == SEDIMENT_FULL || change.after == SEDIMENT_FULL)) {
        sediment_flip_bit(growth->full, sediment_bit_of(chunk, at));
    }
    if (growth && change.before == 0) {
        growth->lost_parts -= sediment_part_at(chunk, &growth->parts, at)->filled++ == 0;
    }
    if (growth && change.after == 0) {
        growth->lost_parts += --sediment_part_at(chunk, &growth->parts, at)->filled == 0;
    }
}

varve_status sediment_growth_create(const varve_context *context, sediment_chunk *chunk) {
    if (chunk->def.regrow_rate == 0) {
        return VARVE_OK;
    }
    varve_memory *memory = chunk->memory;
    sediment_growth *growth = varve_alloc(memory, 1, sizeof *growth);
    if (!growth) {
        return VARVE_NO_MEMORY;
    }
    growth->gain = sediment_fill_per_frame(context, chunk->def.regrow_rate);
    growth->delay = (int32_t)varve_min(rint(chunk->def.regrow_delay * context->tick_rate), 1e9);
    growth->wounds = varve_alloc(memory, chunk->block_count, sizeof(sediment_wound *));
    growth->full = varve_alloc(memory, sediment_row(chunk, 0, chunk->count.z), sizeof(uint64_t));
    growth->alarms = varve_alloc(memory, chunk->block_count, sizeof *growth->alarms);
    growth->due_index = varve_alloc(memory, chunk->block_count, sizeof *growth->due_index);
    if (!growth->wounds || !growth->full || !growth->alarms || !growth->due_index) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(sediment_parts_find(chunk, &growth->parts));
    chunk->growth = growth;
    sediment_growth_rebuild(chunk);
    return VARVE_OK;
}

static void rebuild_wound(sediment_chunk *chunk, uint32_t block) {
    sediment_growth *growth = chunk->growth;
    sediment_wound *wound = growth->wounds[block];
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    wound->open = 0;
    for (uint32_t place = 0; place < SEDIMENT_BLOCK_VOXELS; place++) {
        varve_ivec3 at = sediment_at_place(corner, place);
        if (wound->last_lit[place] != 0 && sediment_inside(chunk, at.x, at.y, at.z)) {
            wound->open++;
            growth->hash += term(block, place, wound->last_lit[place]);
            sediment_flip_bit(growth->full, sediment_bit_of(chunk, at));
        }
    }
}

void sediment_growth_rebuild(sediment_chunk *chunk) {
    sediment_growth *growth = chunk->growth;
    if (!growth) {
        return;
    }
    memcpy(growth->full, chunk->sculpted,
           sediment_row(chunk, 0, chunk->count.z) * sizeof(uint64_t));
    growth->hash = 0;
    growth->first_alarm = 0;
    for (uint32_t block = 0; block < chunk->block_count; block++) {
        growth->alarms[block] = 0;
        if (growth->wounds[block]) {
            rebuild_wound(chunk, block);
        }
    }
    sediment_parts_recount(chunk, &growth->parts);
    growth->lost_parts = 0;
    for (size_t i = 0; i < growth->parts.parts.count; i++) {
        growth->lost_parts += growth->parts.parts.items[i].filled == 0;
    }
}

varve_status sediment_growth_visit(sediment_chunk *chunk, varve_visitor *visitor) {
    sediment_growth *growth = chunk->growth;
    if (!growth) {
        return VARVE_OK;
    }
    if (varve_visiting(visitor) == VARVE_HASHING) {
        varve_visit_hash(visitor, "last_lit", growth->hash);
        return VARVE_OK;
    }
    for (size_t block = 0; block < chunk->block_count; block++) {
        sediment_wound **wound = &growth->wounds[block];
        size_t count = *wound != NULL;
        if (!varve_visit_count(visitor, "wounds", &count, 1) || count == 0) {
            continue;
        }
        *wound = *wound ? *wound : varve_alloc(chunk->memory, 1, sizeof **wound);
        if (!*wound) {
            return VARVE_NO_MEMORY;
        }
        varve_visit_values(visitor, "last_lit", VARVE_I32, (*wound)->last_lit,
                           SEDIMENT_BLOCK_VOXELS);
    }
    return VARVE_OK;
}

bool sediment_growth_waits_rightly(const sediment_chunk *chunk, varve_ivec3 at) {
    if (!chunk->growth) {
        return true;
    }
    const sediment_wound *wound = chunk->growth->wounds[sediment_block_of(chunk, at.x, at.y, at.z)];
    bool open = wound && wound->last_lit[sediment_place_of(at)] != 0;
    bool full = chunk->fill[sediment_index(chunk, at.x, at.y, at.z)] == SEDIMENT_FULL;
    return open == (sediment_bit(chunk, chunk->sculpted, at) && !full);
}

bool sediment_growth_is_in_step(const sediment_chunk *chunk, varve_ivec3 at) {
    bool full = chunk->fill[sediment_index(chunk, at.x, at.y, at.z)] == SEDIMENT_FULL;
    return sediment_growth_waits_rightly(chunk, at) &&
           (!chunk->growth || full == sediment_bit(chunk, chunk->growth->full, at));
}
