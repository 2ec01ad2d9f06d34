/* Sediment's invariants: its counts and bitsets agree with its fill. */
#include "sediment/regrow.h"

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
    tally before = *sum;
    uint64_t sculpted = 0;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            for (int32_t x = box.low.x; x < box.high.x; x++) {
                const char *fault = check_voxel(chunk, (varve_ivec3){x, y, z}, sum);
                sculpted += sediment_bit(chunk, chunk->sculpted, ivec3(x, y, z));
                if (fault) {
                    return varve_fail(context, VARVE_BROKEN, "voxel [%d, %d, %d] of %s %s", x, y, z,
                                      varve_name(context, chunk->def.id), fault);
                }
            }
        }
    }
    return sum->filled - before.filled == chunk->block_filled[block] &&
                   sum->frozen - before.frozen == chunk->block_frozen[block] &&
                   sculpted * SEDIMENT_FULL - (sum->fill - before.fill) == chunk->block_lost[block]
               ? VARVE_OK
               : varve_fail(context, VARVE_BROKEN, "block %u of %s miscounts its voxels", block,
                            varve_name(context, chunk->def.id));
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
