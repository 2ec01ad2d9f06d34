/* Freezing and thawing. Only sculpted voxels freeze, since nothing else could regrow. */
#include "sediment/fill.h"
#include "sediment/regrow.h"
#include "sediment/search.h"

typedef struct burst {
    varve_context *context;
    sediment_chunk *chunk;
    bool frozen;
    bool touched;
    int32_t changed;
    varve_status status;
} burst;

static varve_status set_voxel(burst *b, varve_ivec3 at) {
    sediment_chunk *chunk = b->chunk;
    size_t index = sediment_index(chunk, at.x, at.y, at.z);
    b->touched = true;
    VARVE_TRY(sediment_chunk_allow_freezing(chunk));
    if ((chunk->frozen[index] != 0) == b->frozen) {
        return VARVE_OK;
    }
    uint32_t block = sediment_block_of(chunk, at.x, at.y, at.z);
    if (b->frozen) {
        sediment_change change = {sediment_voxel_at(at.x, at.y, at.z), chunk->fill[index],
                                  chunk->fill[index]};
        if (!VARVE_PUSH(chunk->memory, &chunk->freezes, change)) {
            return VARVE_NO_MEMORY;
        }
    } else {
        sediment_growth_wake(chunk, block);
    }
    sediment_chunk_flip_frozen(b->context, chunk, at);
    b->changed++;
    return VARVE_OK;
}

static void set_box(void *user, ibox box) {
    burst *b = user;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            for (int32_t x = box.low.x; x < box.high.x && b->status == VARVE_OK; x++) {
                varve_ivec3 at = {x, y, z};
                if (sediment_bit(b->chunk, b->chunk->sculpted, at)) {
                    b->status = set_voxel(b, at);
                }
            }
        }
    }
}

varve_status sediment_set_frozen(sediment_state *state, varve_vec3 centre, double radius,
                                 bool frozen) {
    sediment_found found;
    sediment_search_chunks(state, varve_bounds_grow((varve_bounds){centre, centre}, radius),
                           &found);
    for (sediment_chunk *chunk; (chunk = sediment_take_chunk(state, &found));) {
        if (!frozen && chunk->frozen_count == 0) {
            continue;
        }
        varve_vec3 middle = varve_add(chunk->def.position, varve_v3(0, chunk->ground, 0));
        varve_convex sphere = varve_convex_of(
            &(varve_shape){.kind = VARVE_SPHERE,
                           .radius = radius,
                           .position = varve_unrotate(&chunk->axes, varve_sub(centre, middle))});
        burst b = {.context = state->context, .chunk = chunk, .frozen = frozen};
        sediment_voxels_in(chunk, chunk->spacing, &sphere, set_box, &b);
        VARVE_TRY(b.status);
        if (frozen && b.touched) {
            varve_sediment_froze row = {centre, radius, b.changed};
            varve_emit(state->context, SEDIMENT_EVENT_FROZE, chunk->def.id, &row);
        }
    }
    return VARVE_OK;
}
