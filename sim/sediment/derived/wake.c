/* Telling the world where a chunk's solids changed. Of the colliders, only the space that they
 * gained or lost counts: a floor that is merely cut into other boxes wakes nothing. */
#include "sediment/derived/derived.h"

#include <string.h>

/* What one cut has in a node's cube: a branch's children, or else just the box. */
typedef struct side {
    ibox box;
    const sediment_branch *children;
    int count;
} side;

static varve_change change_in(const sediment_chunk *chunk, ibox box, uint32_t mask, bool grew) {
    return (varve_change){sediment_box_bounds(chunk, box), mask, grew};
}

void sediment_wake_world(varve_context *context, const sediment_chunk *chunk) {
    const sediment_derived *derived = chunk->derived;
    for (size_t i = 0; i < derived->touches.count; i++) {
        const sediment_touch *touch = &derived->touches.items[i];
        varve_changed(context,
                      change_in(chunk, touch->box, VARVE_BLOCKS_LIGHT | VARVE_HOLDS, touch->grew));
    }
    for (size_t i = 0; i < derived->colliders.changes.count && chunk->occupancy_changed.count > 0;
         i++) {
        varve_changed(context, derived->colliders.changes.items[i]);
    }
}

static void note(const sediment_chunk *chunk, ibox box, bool grew) {
    if (!ibox_empty(box)) {
        (void)VARVE_PUSH(chunk->derived->memory, &chunk->derived->colliders.changes,
                         change_in(chunk, box, VARVE_BLOCKS_MOTION, grew));
    }
}

/* Notes what of `box` is outside `other`, a slab for each face. */
static void note_rest(const sediment_chunk *chunk, ibox box, ibox other, bool grew) {
    ibox shared = ibox_intersection(box, other);
    if (ibox_empty(shared)) {
        note(chunk, box, grew);
        return;
    }
    for (int face = 0; face < 6; face++) {
        ibox slab = box;
        int32_t plane = *ibox_face(&shared, face);
        *ibox_face(&slab, face ^ 1) = plane;
        *ibox_face(&box, face) = plane;
        note(chunk, slab, grew);
    }
}

/* `branch` may be NULL. */
static side side_of(const sediment_cut *cut, const sediment_branch *branch) {
    return branch ? (side){sediment_node_box(&branch->node), cut->items + branch->first,
                           branch->children}
                  : (side){.count = 0};
}

static side cut_to(ibox box, ibox octant) {
    return (side){.box = ibox_intersection(box, octant)};
}

/* Takes a side's child in an octant, if it has one. Children come in the order of the octants. */
static const sediment_branch *take_child(side *whole, varve_ivec3 middle, int octant) {
    const uint16_t *low = whole->count > 0 ? whole->children->node.low : NULL;
    if (!low ||
        (low[0] >= middle.x) + 2 * (low[1] >= middle.y) + 4 * (low[2] >= middle.z) != octant) {
        return NULL;
    }
    whole->count--;
    return whole->children++;
}

static bool are_equal_leaves(const sediment_branch *a, const sediment_branch *b) {
    return a && b && a->children == 0 && b->children == 0 &&
           memcmp(&a->node, &b->node, offsetof(sediment_node, filled)) == 0;
}

static void compare(const sediment_chunk *chunk, side before, side after, varve_ivec3 corner,
                    int level) {
    const sediment_colliders *colliders = &chunk->derived->colliders;
    bool was_split = before.count > 0, is_split = after.count > 0;
    if (!was_split && !is_split) {
        if (memcmp(&before.box, &after.box, sizeof before.box) != 0) {
            note_rest(chunk, before.box, after.box, false);
            note_rest(chunk, after.box, before.box, true);
        }
        return;
    }
    int32_t half = 1 << (level - 1);
    for (int i = 0; i < 8; i++) {
        const sediment_branch *was = take_child(&before, ivec3_offset(corner, half), i);
        const sediment_branch *is = take_child(&after, ivec3_offset(corner, half), i);
        if (was_split && is_split && (was == is || are_equal_leaves(was, is))) {
            continue;
        }
        varve_ivec3 low = {corner.x + (i & 1) * half, corner.y + (i >> 1 & 1) * half,
                           corner.z + (i >> 2) * half};
        ibox octant = ibox_cube(low, half);
        compare(chunk, was_split ? side_of(&colliders->last_cut, was) : cut_to(before.box, octant),
                is_split ? side_of(&colliders->cut, is) : cut_to(after.box, octant), low,
                level - 1);
    }
}

static side root_of(const sediment_cut *cut) {
    return side_of(cut, cut->count > 0 ? cut->items : NULL);
}

varve_status sediment_colliders_compare(sediment_chunk *chunk) {
    sediment_colliders *colliders = &chunk->derived->colliders;
    colliders->changes.count = 0;
    compare(chunk, root_of(&colliders->last_cut), root_of(&colliders->cut), (varve_ivec3){0, 0, 0},
            chunk->derived->octree.root);
    return varve_memory_failed(chunk->derived->memory) ? VARVE_NO_MEMORY : VARVE_OK;
}
