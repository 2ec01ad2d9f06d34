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

typedef struct comparison {
    varve_context *context;
    const sediment_chunk *chunk;
} comparison;

static void announce(varve_context *context, const sediment_chunk *chunk, ibox box, uint32_t mask,
                     bool grew) {
    varve_convex shape = sediment_box_shape(chunk, box);
    varve_changed(context, (varve_change){varve_convex_bounds(&shape), mask, grew});
}

void sediment_wake_voxels(varve_context *context, const sediment_chunk *chunk) {
    for (size_t i = 0; i < chunk->derived->touches.count; i++) {
        const sediment_touch *touch = &chunk->derived->touches.items[i];
        announce(context, chunk, touch->box, VARVE_BLOCKS_LIGHT | VARVE_HOLDS, touch->grew);
    }
}

/* Announces what of `box` is outside `other`, a slab for each face. */
static void announce_rest(const comparison *job, ibox box, ibox other, bool grew) {
    ibox shared = ibox_intersection(box, other);
    if (ibox_empty(shared)) {
        if (!ibox_empty(box)) {
            announce(job->context, job->chunk, box, VARVE_BLOCKS_MOTION, grew);
        }
        return;
    }
    for (int face = 0; face < 6; face++) {
        ibox slab = box;
        int32_t plane = *ibox_face(&shared, face);
        *ibox_face(&slab, face ^ 1) = plane;
        *ibox_face(&box, face) = plane;
        if (!ibox_empty(slab)) {
            announce(job->context, job->chunk, slab, VARVE_BLOCKS_MOTION, grew);
        }
    }
}

static side side_of(const sediment_cut *cut, const sediment_branch *branch) {
    return (side){sediment_node_box(&branch->node), cut->items + branch->first, branch->children};
}

/* Takes what lies in an octant from a side. Children come in the order of the octants. */
static side take_octant(const sediment_cut *cut, side *whole, ibox octant, bool split) {
    if (!split) {
        return (side){.box = ibox_intersection(whole->box, octant)};
    }
    if (whole->count == 0 || !ibox_overlaps(sediment_node_box(&whole->children->node), octant)) {
        return (side){.count = 0};
    }
    whole->count--;
    return side_of(cut, whole->children++);
}

static void compare(const comparison *job, side before, side after, varve_ivec3 corner, int level) {
    const sediment_colliders *colliders = &job->chunk->derived->colliders;
    bool was_split = before.count > 0, is_split = after.count > 0;
    if (!was_split && !is_split) {
        if (memcmp(&before.box, &after.box, sizeof before.box) != 0) {
            announce_rest(job, before.box, after.box, false);
            announce_rest(job, after.box, before.box, true);
        }
        return;
    }
    int32_t half = 1 << (level - 1);
    for (int i = 0; i < 8; i++) {
        varve_ivec3 low = {corner.x + (i & 1) * half, corner.y + (i >> 1 & 1) * half,
                           corner.z + (i >> 2) * half};
        ibox octant = ibox_cube(low, half);
        side was = take_octant(&colliders->last_cut, &before, octant, was_split);
        side is = take_octant(&colliders->cut, &after, octant, is_split);
        compare(job, was, is, low, level - 1);
    }
}

static side root_of(const sediment_cut *cut) {
    return cut->count > 0 ? side_of(cut, cut->items) : (side){.count = 0};
}

void sediment_wake_colliders(varve_context *context, const sediment_chunk *chunk) {
    const sediment_colliders *colliders = &chunk->derived->colliders;
    comparison job = {context, chunk};
    compare(&job, root_of(&colliders->last_cut), root_of(&colliders->cut), (varve_ivec3){0, 0, 0},
            chunk->derived->octree.root);
}
