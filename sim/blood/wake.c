/* What wakes a resting drop: a change to what it lies on or in, or new blood in a crowded cell. */
#include "blood/blood.h"

#define WAKE_MARGIN 0.02

/* Waking a drop that has no need to move does no harm, so surplus boxes are merged. */
void blood_note_change(blood_frame *frame, blood_box box) {
    varve_vec2 margin = {WAKE_MARGIN, WAKE_MARGIN};
    box = (blood_box){blood_sub(box.low, margin), blood_add(box.high, margin)};
    if (frame->change_count < BLOOD_MAX_CHANGES) {
        frame->changes[frame->change_count++] = box;
    } else {
        blood_box *last = &frame->changes[BLOOD_MAX_CHANGES - 1];
        *last = blood_box_union(*last, box);
    }
}

void blood_note_world_changes(blood_state *blood) {
    size_t count;
    const varve_change *changes = varve_changes(blood->context, &count);
    double z = blood->params->plane_z;
    for (size_t i = 0; i < count; i++) {
        varve_bounds box = changes[i].box;
        if ((changes[i].mask & VARVE_BLOCKS_MOTION) && box.low.z - WAKE_MARGIN <= z &&
            z <= box.high.z + WAKE_MARGIN) {
            blood_note_change(&blood->frame,
                              (blood_box){{box.low.x, box.low.y}, {box.high.x, box.high.y}});
        }
    }
    for (size_t i = 0; i < blood->frame.change_count; i++) {
        blood_tiles_forget(&blood->tiles, blood->frame.changes[i]);
    }
}

/* Each splat displaces about one drop in as many as the cell has had hits. */
static bool is_stirred(const blood_state *blood, size_t index, varve_vec2 at) {
    if (!(blood->params->spill > 0) || !blood_box_holds(&blood->cells.stirred, at)) {
        return false;
    }
    uint32_t cell = blood_mark_at(&blood->cells, at).cell;
    return cell != BLOOD_NO_CELL &&
           varve_random_unit(blood->frame.stirs, index) < blood->cells.crowds[cell].stir;
}

void blood_wake(blood_state *blood, size_t first, size_t count) {
    blood_pool *pool = &blood->pool;
    for (size_t i = first; i < first + count; i++) {
        if (!(pool->tags[i] & BLOOD_RESTING)) {
            continue;
        }
        varve_vec2 at = {pool->x[i], pool->y[i]};
        bool woken = (pool->tags[i] & BLOOD_SLIDING) && is_stirred(blood, i, at);
        pool->tags[i] |= woken ? BLOOD_JOSTLED : 0;
        for (size_t change = 0; !woken && change < blood->frame.change_count; change++) {
            woken = blood_box_holds(&blood->frame.changes[change], at);
        }
        if (woken) {
            pool->tags[i] &= ~(uint32_t)BLOOD_RESTING;
        }
    }
}
