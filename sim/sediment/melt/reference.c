/* The melt, plainly: every voxel traces rays from its faces to every light, until one gets there.
 */
#include "sediment/fill.h"
#include "sediment/melt/melt.h"
#include "sediment/melt/shade.h"
#include "sediment/regrow.h"

typedef struct source {
    sediment_lamp lamp;
    sediment_shade shade;
} source;

typedef struct pass {
    varve_context *context;
    sediment_chunk *chunk;
    VARVE_LIST(source) sources;
    uint64_t rays, world_rays;
} pass;

static bool is_shaded(pass *p, const source *s, varve_ivec3 at, int axis) {
    if (s->shade.obstacles.count == 0 && !s->shade.world) {
        return false;
    }
    varve_ray ray = sediment_world_ray(&s->lamp, p->chunk, at, axis);
    for (size_t i = 0; i < s->shade.obstacles.count; i++) {
        if (sediment_obstacle_blocks(&s->shade.obstacles.items[i], p->chunk, at, &ray)) {
            return true;
        }
    }
    varve_hit hit = {.t = VARVE_MISS};
    if (s->shade.world) {
        varve_cast(p->context, VARVE_BLOCKS_LIGHT | VARVE_OTHERS, &ray, &hit, 1);
        p->world_rays++;
    }
    return sediment_hit_blocks(&hit);
}

static bool is_lit(pass *p, const source *s, varve_ivec3 at) {
    if (!sediment_reaches(&s->lamp, p->chunk, at)) {
        return false;
    }
    const int32_t coordinates[3] = {at.x, at.y, at.z};
    for (int axis = 0; axis < 3; axis++) {
        int32_t facing = sediment_facing(&s->lamp, axis, coordinates[axis]);
        p->rays += facing != 0;
        if (facing != 0 && sediment_ray_is_clear(&s->lamp, p->chunk, at, axis, facing) &&
            !is_shaded(p, s, at, axis)) {
            return true;
        }
    }
    return false;
}

static varve_status plan_voxel(pass *p, varve_ivec3 at, sediment_due *due) {
    sediment_chunk *chunk = p->chunk;
    uint16_t fill = chunk->fill[sediment_index(chunk, at.x, at.y, at.z)];
    if (fill == 0 && !(due && sediment_rows_have(&due->voxels, sediment_place_of(at)))) {
        return VARVE_OK;
    }
    int32_t loss = 0;
    for (size_t i = 0; i < p->sources.count; i++) {
        loss += is_lit(p, &p->sources.items[i], at) ? p->sources.items[i].lamp.loss : 0;
    }
    if (loss > 0 && due) {
        sediment_rows_add(&due->lit, sediment_place_of(at));
    }
    if (loss == 0 || fill == 0) {
        return VARVE_OK;
    }
    sediment_change change = {sediment_voxel_at(at.x, at.y, at.z), fill,
                              (uint16_t)(fill > loss ? fill - loss : 0)};
    return VARVE_PUSH(chunk->memory, &chunk->changes, change) ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status plan_block(pass *p, uint32_t block) {
    ibox box = sediment_block_box(p->chunk, block);
    sediment_due *due = sediment_due_in(p->chunk, block);
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            for (int32_t x = box.low.x; x < box.high.x; x++) {
                VARVE_TRY(plan_voxel(p, (varve_ivec3){x, y, z}, due));
            }
        }
    }
    return VARVE_OK;
}

/* Lists the chunk's changes, and makes none. */
static varve_status plan_chunk(const sediment_state *state, pass *p) {
    sediment_chunk *chunk = p->chunk;
    for (size_t i = 0; i < state->lights.count; i++) {
        source s = {0};
        if (!sediment_lamp_of(p->context, &state->lights.items[i], chunk, &s.lamp)) {
            continue;
        }
        VARVE_TRY(sediment_shade_find(state, chunk, &s.lamp, &s.shade));
        if (!VARVE_PUSH(chunk->memory, &p->sources, s)) {
            return VARVE_NO_MEMORY;
        }
    }
    for (uint32_t block = 0; p->sources.count > 0 && block < chunk->block_count; block++) {
        VARVE_TRY(plan_block(p, block));
    }
    for (size_t i = 0; i < p->sources.count; i++) {
        varve_list_free(&p->sources.items[i].shade.obstacles);
    }
    varve_list_free(&p->sources);
    return VARVE_OK;
}

static void drain(const varve_context *context, sediment_chunk *chunk) {
    for (size_t i = 0; i < chunk->changes.count; i++) {
        sediment_change change = chunk->changes.items[i];
        varve_ivec3 at = sediment_coordinates(change.voxel);
        uint32_t block = sediment_block_of(chunk, at.x, at.y, at.z), place = sediment_place_of(at);
        chunk->fill[sediment_index(chunk, at.x, at.y, at.z)] = change.after;
        if (change.after == 0) {
            sediment_chunk_flip(chunk, sediment_block_corner(chunk, block), &place, 1);
        }
        sediment_chunk_account(context, chunk, block, change.after - change.before,
                               change.after == 0 ? -1 : 0);
    }
}

varve_status sediment_melt_reference(sediment_state *state) {
    for (size_t i = 0; i < state->chunks.count; i++) {
        pass p = {.context = state->context, .chunk = state->chunks.items[i]};
        VARVE_TRY(plan_chunk(state, &p));
        varve_count(state->context, SEDIMENT_COUNTER_RAYS, p.rays);
        varve_count(state->context, SEDIMENT_COUNTER_WORLD_RAYS, p.world_rays);
    }
    /* Only now, so that every light has seen the fill from before the frame. */
    for (size_t i = 0; i < state->chunks.count; i++) {
        drain(state->context, state->chunks.items[i]);
    }
    return VARVE_OK;
}
