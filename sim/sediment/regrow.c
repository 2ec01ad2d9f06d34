/* Grows sediment back, outward from the voxels that are full. Alarms keep it from looking at
 * blocks in which nothing can happen yet. */
#include "sediment/regrow.h"

#include "sediment/fill.h"
#include "sediment/melt/lamp.h"
#include "sediment/search.h"

static void set_alarm(sediment_growth *growth, uint32_t block, int64_t frame) {
    if (frame < growth->alarms[block]) {
        growth->alarms[block] = (int32_t)frame;
    }
    if (frame < growth->first_alarm) {
        growth->first_alarm = (int32_t)frame;
    }
}

void sediment_growth_wake(sediment_chunk *chunk, uint32_t block) {
    if (chunk->growth) {
        set_alarm(chunk->growth, block, 0);
    }
}

static void wake_box(sediment_chunk *chunk, ibox box) {
    for (int32_t z = box.low.z & ~15; z < box.high.z; z += VARVE_BLOCK) {
        for (int32_t y = box.low.y & ~15; y < box.high.y; y += VARVE_BLOCK) {
            for (int32_t x = box.low.x & ~15; x < box.high.x; x += VARVE_BLOCK) {
                sediment_growth_wake(chunk, sediment_block_of(chunk, x, y, z));
            }
        }
    }
}

/* ---- What is due ---------------------------------------------------------------------------- */

/* Whether a voxel is among the lowest of a part that melted wholly. */
static bool is_seed(const sediment_chunk *chunk, varve_ivec3 at) {
    const sediment_parts *parts = &chunk->growth->parts;
    const sediment_part *part = sediment_part_at(chunk, parts, at);
    return part->filled == 0 && ibox_overlaps(sediment_part_floor(parts, part), ibox_cell(at));
}

/* The voxels that have something to grow from. */
static void find_candidates(const sediment_chunk *chunk, uint32_t block, sediment_rows *out) {
    sediment_surroundings full;
    sediment_rows lacking, filled;
    sediment_read_surroundings(chunk, chunk->growth->full, block, &full);
    sediment_read_rows(chunk, chunk->sculpted, block, &lacking);
    sediment_read_rows(chunk, chunk->occupied, block, &filled);
    for (size_t i = 0; i < VARVE_COUNT(out->words); i++) {
        uint64_t rooted = filled.words[i];
        for (int side = 0; side < 6; side++) {
            rooted |= full.beside[side].words[i];
        }
        lacking.words[i] &= ~full.own.words[i];
        out->words[i] = lacking.words[i] & rooted;
    }
    if (chunk->growth->lost_parts == 0) {
        return;
    }
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    for (sediment_places p = {.rows = &lacking}; sediment_next_place(&p);) {
        if (is_seed(chunk, sediment_at_place(corner, p.place))) {
            sediment_rows_add(out, p.place);
        }
    }
}

/* Sets the block's next alarm too. */
static bool find_due_in(sediment_chunk *chunk, int32_t frame, sediment_due *due) {
    sediment_growth *growth = chunk->growth;
    uint32_t block = due->block;
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    bool any = false;
    find_candidates(chunk, block, &due->voxels);
    for (sediment_places p = {.rows = &due->voxels}; sediment_next_place(&p);) {
        varve_ivec3 at = sediment_at_place(corner, p.place);
        int64_t ready = (int64_t)growth->wounds[block]->last_lit[p.place] + growth->delay + 1;
        bool frozen = chunk->frozen && chunk->frozen[sediment_index(chunk, at.x, at.y, at.z)];
        if (!frozen) {
            set_alarm(growth, block, ready);
        }
        if (frozen || (ready > frame && sediment_filled(chunk, at.x, at.y, at.z))) {
            sediment_rows_remove(&due->voxels, p.place);
            continue;
        }
        if (ready > frame) {
            sediment_rows_add(&due->waiting, p.place);
        }
        any = true;
    }
    return any;
}

/* An empty voxel has no melting to tell when it was last lit, so while it waits it is looked at in
 * every frame in which light may reach it. */
static void wake_in_light(const sediment_state *state, sediment_chunk *chunk) {
    const int32_t *alarms = chunk->growth->alarms;
    for (size_t i = 0; i < chunk->lamps.count; i++) {
        for (uint32_t block = 0; block < chunk->block_count; block++) {
            if (alarms[block] != INT32_MAX && alarms[block] > state->context->frame &&
                sediment_reach_of(&chunk->lamps.items[i], chunk,
                                  sediment_block_box(chunk, block)) != SEDIMENT_NONE) {
                sediment_growth_wake(chunk, block);
            }
        }
    }
}

varve_status sediment_growth_find_due(const sediment_state *state, sediment_chunk *chunk) {
    const varve_context *context = state->context;
    sediment_growth *growth = chunk->growth;
    if (!growth || growth->first_alarm == INT32_MAX) {
        return VARVE_OK;
    }
    wake_in_light(state, chunk);
    growth->looked_at = 0;
    if (growth->first_alarm > context->frame) {
        return VARVE_OK;
    }
    growth->first_alarm = INT32_MAX;
    for (uint32_t block = 0; block < chunk->block_count; block++) {
        if (growth->alarms[block] > context->frame) {
            set_alarm(growth, block, growth->alarms[block]);
            continue;
        }
        growth->alarms[block] = INT32_MAX;
        growth->looked_at++;
        sediment_due due = {.block = block};
        if (growth->wounds[block] && find_due_in(chunk, context->frame, &due)) {
            if (!VARVE_PUSH(chunk->memory, &growth->due, due)) {
                return VARVE_NO_MEMORY;
            }
            growth->due_index[block] = (uint32_t)growth->due.count;
        }
    }
    return VARVE_OK;
}

/* ---- Growing -------------------------------------------------------------------------------- */

static varve_status note_melting(sediment_chunk *chunk, sediment_change change, int32_t frame) {
    sediment_growth *growth = chunk->growth;
    varve_ivec3 at = sediment_coordinates(change.voxel);
    uint32_t block = sediment_block_of(chunk, at.x, at.y, at.z);
    if (change.before == SEDIMENT_FULL) {
        sediment_flip_bit(growth->full, sediment_bit_of(chunk, at));
    }
    if (change.after == 0) {
        sediment_part *part = sediment_part_at(chunk, &growth->parts, at);
        if (--part->filled == 0) {
            growth->lost_parts++;
            wake_box(chunk, sediment_part_floor(&growth->parts, part));
        }
    }
    set_alarm(growth, block, (int64_t)frame + growth->delay + 1);
    return sediment_growth_mark(chunk, block, sediment_place_of(at), frame);
}

static void keep_out_of_actor(const sediment_chunk *chunk, const varve_convex *actor,
                              sediment_due *due) {
    varve_ivec3 corner = sediment_block_corner(chunk, due->block);
    varve_bounds bounds = varve_convex_bounds(actor);
    for (sediment_places p = {.rows = &due->voxels}; sediment_next_place(&p);) {
        varve_ivec3 at = sediment_at_place(corner, p.place);
        varve_convex voxel = sediment_box_shape(chunk, ibox_cell(at));
        if (!sediment_filled(chunk, at.x, at.y, at.z) &&
            varve_bounds_touch(bounds, varve_convex_bounds(&voxel)) &&
            varve_convex_gap(&voxel, actor).distance < 0) {
            sediment_rows_remove(&due->voxels, p.place);
        }
    }
}

static void keep_out_of_actors(const sediment_state *state, sediment_chunk *chunk) {
    bvh_search search = sediment_search_movers(state, chunk->bounds);
    for (const varve_mover *mover; (mover = sediment_next_mover(state, &search));) {
        if (!mover->actor) {
            continue;
        }
        varve_bounds bounds = varve_convex_bounds(&mover->shape);
        for (size_t i = 0; i < chunk->growth->due.count; i++) {
            sediment_due *due = &chunk->growth->due.items[i];
            ibox box = sediment_block_box(chunk, due->block);
            if (varve_bounds_touch(bounds, sediment_box_bounds(chunk, box))) {
                keep_out_of_actor(chunk, &mover->shape, due);
            }
        }
    }
}

/* Light starts a voxel's wait again. */
static varve_status postpone_lit(sediment_chunk *chunk, sediment_due *due, int32_t frame) {
    for (size_t i = 0; i < VARVE_COUNT(due->lit.words); i++) {
        due->lit.words[i] &= due->voxels.words[i];
        due->voxels.words[i] &= ~(due->lit.words[i] | due->waiting.words[i]);
    }
    for (sediment_places p = {.rows = &due->lit}; sediment_next_place(&p);) {
        VARVE_TRY(sediment_growth_mark(chunk, due->block, p.place, frame));
    }
    return VARVE_OK;
}

static varve_status make_whole(sediment_chunk *chunk, uint32_t block, varve_ivec3 at) {
    sediment_flip_bit(chunk->growth->full, sediment_bit_of(chunk, at));
    for (int side = 0; side < 6; side++) {
        varve_ivec3 next = sediment_across(at, side);
        if (sediment_inside(chunk, next.x, next.y, next.z)) {
            sediment_growth_wake(chunk, sediment_block_of(chunk, next.x, next.y, next.z));
        }
    }
    return sediment_growth_mark(chunk, block, sediment_place_of(at), 0);
}

static varve_status grow_block(const varve_context *context, sediment_chunk *chunk,
                               const sediment_due *due) {
    sediment_growth *growth = chunk->growth;
    varve_ivec3 corner = sediment_block_corner(chunk, due->block);
    int32_t sprouts = 0;
    int64_t gained = 0;
    for (sediment_places p = {.rows = &due->voxels}; sediment_next_place(&p);) {
        varve_ivec3 at = sediment_at_place(corner, p.place);
        uint16_t *fill = &chunk->fill[sediment_index(chunk, at.x, at.y, at.z)];
        int32_t grown = *fill + growth->gain;
        sediment_change change = {sediment_voxel_at(at.x, at.y, at.z), *fill,
                                  (uint16_t)(grown < SEDIMENT_FULL ? grown : SEDIMENT_FULL)};
        if (!VARVE_PUSH(chunk->memory, &chunk->changes, change)) {
            return VARVE_NO_MEMORY;
        }
        *fill = change.after;
        gained += change.after - change.before;
        if (change.before == 0) {
            sediment_chunk_flip(chunk, corner, &p.place, 1);
            growth->lost_parts -= sediment_part_at(chunk, &growth->parts, at)->filled++ == 0;
            sprouts++;
        }
        if (change.after == SEDIMENT_FULL) {
            VARVE_TRY(make_whole(chunk, due->block, at));
        }
    }
    sediment_chunk_account(context, chunk, due->block, gained, sprouts);
    return VARVE_OK;
}

varve_status sediment_regrow(const sediment_state *state, sediment_chunk *chunk) {
    const varve_context *context = state->context;
    sediment_growth *growth = chunk->growth;
    if (!growth) {
        return VARVE_OK;
    }
    for (size_t i = 0; i < chunk->changes.count; i++) {
        VARVE_TRY(note_melting(chunk, chunk->changes.items[i], context->frame));
    }
    for (size_t i = 0; i < growth->due.count; i++) {
        VARVE_TRY(postpone_lit(chunk, &growth->due.items[i], context->frame));
    }
    if (growth->due.count > 0) {
        keep_out_of_actors(state, chunk);
    }
    for (size_t i = 0; i < growth->due.count; i++) {
        VARVE_TRY(grow_block(context, chunk, &growth->due.items[i]));
        growth->due_index[growth->due.items[i].block] = 0;
    }
    growth->due.count = 0;
    return VARVE_OK;
}
