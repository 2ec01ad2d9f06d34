/* Box colliders: a cut through the octree.
 *
 * To coarsen the finest cut by the merge that adds least volume, again and again until it fits the
 * cap, would cost as much as the surface is large. Every node knows when its turn would come, so
 * the same cut is reached from the root, by undoing the dearest merges while the cap allows. */
#include "platform/bits.h"
#include "sediment/derived/derived.h"

#include <assert.h>

/* A priority queue, as a binary max-heap, of the branches that could be split: dearest, then
 * oldest. */
static void enqueue(sediment_colliders *colliders, uint32_t index) {
    uint64_t *heap = colliders->queue.items;
    uint64_t key = (uint64_t)colliders->cut.items[index].node.cost << 32 | (uint32_t)~index;
    size_t at = colliders->queue.count++;
    for (; at > 0 && heap[(at - 1) / 2] < key; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = key;
}

static uint32_t dequeue(sediment_colliders *colliders) {
    uint64_t *heap = colliders->queue.items;
    assert(colliders->queue.count > 0);
    size_t count = --colliders->queue.count, at = 0;
    uint64_t top = heap[0], last = heap[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] < last) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = last;
    return ~(uint32_t)top;
}

static varve_status add_branches(sediment_derived *derived, const sediment_node *nodes, int count,
                                 int level) {
    sediment_colliders *colliders = &derived->colliders;
    if (!VARVE_RESERVE(derived->memory, &colliders->cut, colliders->cut.count + 8) ||
        !VARVE_RESERVE(derived->memory, &colliders->queue, colliders->queue.count + 8)) {
        return VARVE_NO_MEMORY;
    }
    for (int i = 0; i < count; i++) {
        uint32_t index = (uint32_t)colliders->cut.count++;
        colliders->cut.items[index] = (sediment_branch){.node = nodes[i], .level = (uint8_t)level};
        if (nodes[i].cost > 0) {
            enqueue(colliders, index);
        }
    }
    return VARVE_OK;
}

static void list_boxes(sediment_colliders *colliders, const sediment_branch *branch) {
    if (branch->children == 0) {
        ibox box = sediment_node_box(&branch->node);
        colliders->boxes.items[colliders->boxes.count++] = box;
        colliders->volume += ibox_volume(box);
    }
    for (uint32_t i = 0; i < branch->children; i++) {
        list_boxes(colliders, &colliders->cut.items[branch->first + i]);
    }
}

varve_status sediment_colliders_choose(varve_context *context, sediment_chunk *chunk) {
    sediment_derived *derived = chunk->derived;
    sediment_colliders *colliders = &derived->colliders;
    sediment_cut spare = colliders->last_cut;
    colliders->last_cut = colliders->cut;
    colliders->cut = spare;
    colliders->cut.count = colliders->queue.count = colliders->boxes.count = 0;
    colliders->volume = 0;
    colliders->stamp = context->stamp;

    sediment_node root = sediment_octree_root(chunk);
    if (root.filled == 0) {
        return VARVE_OK;
    }
    VARVE_TRY(add_branches(derived, &root, 1, derived->octree.root));
    int32_t boxes = 1;
    while (colliders->queue.count > 0) {
        sediment_branch *branch = &colliders->cut.items[dequeue(colliders)];
        sediment_node children[8];
        int count = sediment_octree_children(chunk, &branch->node, branch->level, children);
        if (boxes + count - 1 > chunk->def.max_colliders) {
            break;
        }
        boxes += count - 1;
        branch->first = (uint32_t)colliders->cut.count;
        branch->children = (uint8_t)count;
        VARVE_TRY(add_branches(derived, children, count, branch->level - 1));
    }
    if (!VARVE_RESERVE(derived->memory, &colliders->boxes, (size_t)boxes)) {
        return VARVE_NO_MEMORY;
    }
    list_boxes(colliders, colliders->cut.items);
    assert(colliders->boxes.count == (size_t)boxes);
    return VARVE_OK;
}

static bool meets(const sediment_node *node, const ibox *box) {
    return (node->low[0] < box->high.x) & (box->low.x < node->high[0]) &
           (node->low[1] < box->high.y) & (box->low.y < node->high[1]) &
           (node->low[2] < box->high.z) & (box->low.z < node->high[2]);
}

/* A bit for each, found with no branch, since which they are cannot be predicted. */
static uint32_t children_meeting(const sediment_cut *cut, const sediment_branch *branch,
                                 const ibox *box) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < branch->children; i++) {
        bits |= (uint32_t)meets(&cut->items[branch->first + i].node, box) << i;
    }
    return bits;
}

/* How many voxels of a box the colliders of a branch cover. It stops once it has found
 * `enough`. */
static uint32_t covered(const sediment_cut *cut, const sediment_branch *branch, const ibox *box,
                        uint32_t enough) {
    if (branch->children == 0) {
        return (uint32_t)ibox_volume(ibox_intersection(sediment_node_box(&branch->node), *box));
    }
    const sediment_branch *children = cut->items + branch->first;
    uint32_t sum = 0;
    for (uint32_t left = children_meeting(cut, branch, box); left != 0 && sum < enough;
         left &= left - 1) {
        sum += covered(cut, &children[bits_lowest32(left)], box, enough - sum);
    }
    return sum;
}

bool sediment_colliders_near(const sediment_chunk *chunk, ibox box) {
    const sediment_cut *cut = &chunk->derived->colliders.cut;
    return cut->count > 0 && covered(cut, cut->items, &box, 1) > 0;
}

static uint8_t buried_faces(const sediment_cut *cut, sediment_branch *branch) {
    for (int face = 0; face < 6 && !branch->buried_known; face++) {
        ibox beyond = ibox_beyond(sediment_node_box(&branch->node), face);
        uint32_t area = (uint32_t)ibox_volume(beyond);
        branch->buried |= (uint8_t)((covered(cut, cut->items, &beyond, area) == area) << face);
    }
    branch->buried_known = true;
    return branch->buried;
}

static bool gather_branch(sediment_chunk *chunk, sediment_branch *branch, const ibox *box,
                          varve_part_sink *sink, void *user) {
    sediment_cut *cut = &chunk->derived->colliders.cut;
    if (branch->children == 0) {
        ibox own = sediment_node_box(&branch->node);
        varve_part part = {.shape = sediment_box_shape(chunk, own),
                           .id = chunk->def.id,
                           .part = sediment_voxel_at(own.low.x, own.low.y, own.low.z),
                           .buried = buried_faces(cut, branch)};
        return sink(user, &part);
    }
    for (uint32_t left = children_meeting(cut, branch, box); left != 0; left &= left - 1) {
        sediment_branch *child = cut->items + branch->first + bits_lowest32(left);
        if (!gather_branch(chunk, child, box, sink, user)) {
            return false;
        }
    }
    return true;
}

bool sediment_colliders_gather(sediment_chunk *chunk, ibox box, varve_part_sink *sink, void *user) {
    sediment_cut *cut = &chunk->derived->colliders.cut;
    return cut->count == 0 || !ibox_overlaps(sediment_node_box(&cut->items->node), box) ||
           gather_branch(chunk, cut->items, &box, sink, user);
}

void sediment_colliders_publish(const sediment_chunk *chunk, varve_publisher *publisher) {
    const sediment_colliders *colliders = &chunk->derived->colliders;
    varve_view view =
        sediment_grid_view(chunk, &varve_sediment_subsystem.arrays[SEDIMENT_ARRAY_COLLIDERS]);
    view.rank = 2;
    view.shape[0] = colliders->boxes.count;
    view.shape[1] = 6;
    view.shape[2] = 0;
    view.data = colliders->boxes.count > 0 ? colliders->boxes.items : NULL;
    view.stamp = colliders->stamp;
    varve_publish(publisher, &view);
}

static uint64_t filled_within(const sediment_chunk *chunk, ibox box) {
    uint64_t count = 0;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            for (int32_t x = box.low.x; x < box.high.x; x += 64) {
                int32_t excess = x + 64 > box.high.x ? x + 64 - box.high.x : 0;
                count += (uint64_t)bits_count64(sediment_window(chunk, x, y, z) << excess);
            }
        }
    }
    return count;
}

/* Colliders lie in nodes of their own, so the voxels in them can be added up. */
varve_status sediment_colliders_check(varve_context *context, const sediment_chunk *chunk) {
    const sediment_colliders *colliders = &chunk->derived->colliders;
    const char *name = varve_name(context, chunk->def.id);
    if (colliders->boxes.count > (size_t)chunk->def.max_colliders) {
        return varve_fail(context, VARVE_BROKEN, "%s has %zu colliders, over its cap of %d", name,
                          colliders->boxes.count, chunk->def.max_colliders);
    }
    uint64_t inside = 0;
    for (size_t i = 0; i < colliders->boxes.count; i++) {
        inside += filled_within(chunk, colliders->boxes.items[i]);
    }
    if (inside != chunk->filled_count) {
        return varve_fail(context, VARVE_BROKEN, "%s's colliders cover %llu of %llu filled voxels",
                          name, (unsigned long long)inside,
                          (unsigned long long)chunk->filled_count);
    }
    return VARVE_OK;
}
