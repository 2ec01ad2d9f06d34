/* An octree over a chunk's filled voxels, for colliders, queries and overlaps. Nodes of four voxels
 * a side and more are stored; the two levels below fit in a word, as bit x + 4y + 16z. */
#include "platform/bits.h"
#include "sediment/derived/derived.h"

enum { WORD_LEVEL = 2, BLOCK_LEVEL = 4 };

/* A SWAR population count, since bits_count64 is a library call on a baseline x86-64. */
static uint32_t count_bits(uint64_t word) {
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (uint32_t)(word * UINT64_C(0x0101010101010101) >> 56);
}

static uint32_t volume_of(const sediment_node *node) {
    return (uint32_t)((node->high[0] - node->low[0]) * (node->high[1] - node->low[1]) *
                      (node->high[2] - node->low[2]));
}

static uint32_t greater(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static uint64_t read_word(const sediment_chunk *chunk, varve_ivec3 corner) {
    varve_ivec3 end = ivec3_min(ibox_cube(corner, 4).high, chunk->count);
    uint64_t word = 0;
    for (int32_t z = corner.z; z < end.z; z++) {
        const uint64_t *row = chunk->occupied + sediment_row(chunk, corner.y, z) + corner.x / 64;
        for (int32_t y = corner.y; y < end.y; y++, row += chunk->row_words) {
            word |= (*row >> (corner.x & 63) & 15) << (4 * (y & 3) + 16 * (z & 3));
        }
    }
    return word;
}

/* The node of some of a word's voxels, with the cost of merging them singly. */
static inline sediment_node node_of_bits(uint64_t bits, varve_ivec3 corner) {
    uint32_t plane = (uint32_t)(bits | bits >> 16 | bits >> 32 | bits >> 48) & 0xffff;
    uint32_t row = (plane | plane >> 4 | plane >> 8 | plane >> 12) & 15;
    sediment_node node = {{(uint16_t)(corner.x + bits_lowest32(row)),
                           (uint16_t)(corner.y + bits_lowest32(plane) / 4),
                           (uint16_t)(corner.z + bits_lowest64(bits) / 16)},
                          {(uint16_t)(corner.x + bits_highest32(row) + 1),
                           (uint16_t)(corner.y + bits_highest32(plane) / 4 + 1),
                           (uint16_t)(corner.z + bits_highest64(bits) / 16 + 1)},
                          count_bits(bits),
                          0};
    node.cost = volume_of(&node) - node.filled;
    return node;
}

/* The children of the word itself, or of the node of level 1 whose lowest bit is `first`. */
static int split_word(const sediment_octree *tree, uint64_t word, varve_ivec3 corner, int level,
                      int first, sediment_node children[8]) {
    int count = 0;
    for (int i = 0; i < 8; i++) {
        int at = (i & 1) + (i & 2) * 2 + (i & 4) * 4;
        uint64_t bits =
            word & (level == 1 ? UINT64_C(1) << (first + at) : UINT64_C(0x330033) << 2 * at);
        if (bits != 0) {
            children[count] = node_of_bits(bits, corner);
            children[count].cost *= tree->finest < level - 1;
            count++;
        }
    }
    return count;
}

static sediment_node *stored(const sediment_octree *tree, int level, varve_ivec3 at) {
    varve_ivec3 count = tree->counts[level];
    return &tree->levels[level]
                        [((at.z >> level) * count.y + (at.y >> level)) * count.x + (at.x >> level)];
}

static int stored_children(const sediment_chunk *chunk, int level, varve_ivec3 corner,
                           sediment_node children[8]) {
    int32_t half = 1 << (level - 1);
    int count = 0;
    for (int i = 0; i < 8; i++) {
        varve_ivec3 at = {corner.x + (i & 1) * half, corner.y + (i >> 1 & 1) * half,
                          corner.z + (i >> 2) * half};
        if (sediment_inside(chunk, at.x, at.y, at.z)) {
            children[count] = *stored(&chunk->derived->octree, level - 1, at);
            count += children[count].filled > 0;
        }
    }
    return count;
}

static varve_ivec3 corner_of(varve_ivec3 at, int level) {
    return (varve_ivec3){at.x >> level << level, at.y >> level << level, at.z >> level << level};
}

int sediment_octree_children(const sediment_chunk *chunk, const sediment_node *node, int level,
                             sediment_node children[8]) {
    varve_ivec3 at = sediment_node_box(node).low;
    if (level > WORD_LEVEL) {
        return stored_children(chunk, level, corner_of(at, level), children);
    }
    varve_ivec3 corner = corner_of(at, WORD_LEVEL);
    return split_word(&chunk->derived->octree, read_word(chunk, corner), corner, level,
                      (at.x & 2) + (at.y & 2) * 4 + (at.z & 2) * 16, children);
}

sediment_node sediment_octree_root(const sediment_chunk *chunk) {
    const sediment_octree *tree = &chunk->derived->octree;
    return tree->levels[tree->root > WORD_LEVEL ? tree->root : WORD_LEVEL][0];
}

/* A merge waits for those below it, so its turn comes no sooner than the dearest of them. */
static uint32_t merge_cost(const sediment_node *node, const sediment_node *children, int count) {
    uint32_t added = volume_of(node), dearest = 0;
    for (int i = 0; i < count; i++) {
        added -= volume_of(&children[i]);
        dearest = greater(dearest, children[i].cost);
    }
    return greater(added, dearest);
}

static void update_word(sediment_chunk *chunk, varve_ivec3 corner) {
    const sediment_octree *tree = &chunk->derived->octree;
    uint64_t word = read_word(chunk, corner);
    sediment_node node = word != 0 ? node_of_bits(word, corner) : (sediment_node){.filled = 0};
    if (tree->finest >= WORD_LEVEL || tree->finest == tree->root) {
        node.cost = 0;
    } else if (node.cost > 0) {
        sediment_node children[8];
        int count = split_word(tree, word, corner, WORD_LEVEL, 0, children);
        node.cost = merge_cost(&node, children, count);
    }
    *stored(tree, WORD_LEVEL, corner) = node;
}

static void update_node(sediment_chunk *chunk, int level, varve_ivec3 corner) {
    const sediment_octree *tree = &chunk->derived->octree;
    sediment_node children[8];
    int count = stored_children(chunk, level, corner, children);
    sediment_node node = count > 0 ? children[0] : (sediment_node){.filled = 0};
    for (int i = 1; i < count; i++) {
        node.filled += children[i].filled;
        for (int axis = 0; axis < 3; axis++) {
            uint16_t low = children[i].low[axis], high = children[i].high[axis];
            node.low[axis] = low < node.low[axis] ? low : node.low[axis];
            node.high[axis] = high > node.high[axis] ? high : node.high[axis];
        }
    }
    node.cost = level > tree->finest ? merge_cost(&node, children, count) : 0;
    *stored(tree, level, corner) = node;
}

static bool any_flip(const sediment_touch *touch, varve_ivec3 corner) {
    int flips = 0;
    for (int i = 0; i < 16; i++) {
        flips |= touch->flips[(corner.z & 15) + i / 4][(corner.y & 15) + i % 4];
    }
    return (flips >> (corner.x & 15) & 15) != 0;
}

/* Works out the nodes of a level that meet a box; of the words, with a touch, those it flipped. */
static void update_level(sediment_chunk *chunk, int level, ibox box, const sediment_touch *touch) {
    varve_ivec3 first = corner_of(box.low, level), at;
    for (at.z = first.z; at.z < box.high.z; at.z += 1 << level) {
        for (at.y = first.y; at.y < box.high.y; at.y += 1 << level) {
            for (at.x = first.x; at.x < box.high.x; at.x += 1 << level) {
                if (level > WORD_LEVEL) {
                    update_node(chunk, level, at);
                } else if (!touch || any_flip(touch, at)) {
                    update_word(chunk, at);
                }
            }
        }
    }
}

varve_status sediment_octree_build(sediment_chunk *chunk) {
    sediment_octree *tree = &chunk->derived->octree;
    varve_ivec3 last = {chunk->count.x - 1, chunk->count.y - 1, chunk->count.z - 1};
    while ((last.x | last.y | last.z) >> tree->root != 0) {
        tree->root++;
    }
    tree->finest =
        tree->root > chunk->def.collider_depth ? tree->root - chunk->def.collider_depth : 0;
    for (int level = WORD_LEVEL; level == WORD_LEVEL || level <= tree->root; level++) {
        varve_ivec3 count = {(last.x >> level) + 1, (last.y >> level) + 1, (last.z >> level) + 1};
        tree->counts[level] = count;
        tree->levels[level] = varve_alloc(
            chunk->derived->memory, ibox_volume((ibox){.high = count}), sizeof(sediment_node));
        if (!tree->levels[level]) {
            return VARVE_NO_MEMORY;
        }
        update_level(chunk, level, (ibox){.high = chunk->count}, NULL);
    }
    return VARVE_OK;
}

void sediment_octree_update(sediment_chunk *chunk) {
    const sediment_derived *derived = chunk->derived;
    for (int level = WORD_LEVEL; level == WORD_LEVEL || level <= derived->octree.root; level++) {
        const sediment_node *done = NULL;
        for (size_t i = 0; i < derived->touches.count; i++) {
            const sediment_touch *touch = &derived->touches.items[i];
            const sediment_node *node = stored(&derived->octree, level, touch->box.low);
            /* Touches in a row often share a node above their blocks. */
            if (level <= BLOCK_LEVEL || node != done) {
                update_level(chunk, level, touch->box, touch);
            }
            done = node;
        }
    }
}
