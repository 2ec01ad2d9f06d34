/* An octree over a chunk's filled voxels, for colliders, queries and overlaps. Nodes of four voxels
 * a side and more are stored; the two levels below fit in a word, as bit x + 4y + 16z. */
#include "platform/bits.h"
#include "sediment/derived/derived.h"

enum { WORD_LEVEL = 2, BLOCK_LEVEL = 4 };

/* A 1 in each byte. */
#define ONES UINT64_C(0x0101010101010101)

/* A SWAR population count, since bits_count64 is a library call on a baseline x86-64. */
static uint64_t count_bytes(uint64_t word) {
    word -= word >> 1 & 0x55 * ONES;
    word = (word & 0x33 * ONES) + (word >> 2 & 0x33 * ONES);
    return (word + (word >> 4)) & 0x0f * ONES;
}

static uint32_t count_bits(uint64_t word) {
    return (uint32_t)(count_bytes(word) * ONES >> 56);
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
    if (end.y - corner.y == 4 && end.z - corner.z == 4) {
        const uint8_t *first =
            (const uint8_t *)(chunk->occupied + sediment_row(chunk, corner.y, corner.z)) +
            corner.x / 8;
        size_t row = chunk->row_words * sizeof word, layer = row * (size_t)chunk->count.y;
        for (size_t i = 0; i < 16; i++) {
            word |= (uint64_t)(first[i / 4 * layer + i % 4 * row] >> (corner.x & 4) & 15) << 4 * i;
        }
        return word;
    }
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

/* Points to the children that are not empty, x fastest, and returns how many. */
static inline int stored_children(const sediment_chunk *chunk, int level, varve_ivec3 corner,
                                  const sediment_node *children[8]) {
    const sediment_octree *tree = &chunk->derived->octree;
    const sediment_node *first = stored(tree, level - 1, corner);
    varve_ivec3 counts = tree->counts[level - 1], last = ivec3_offset(corner, 1 << (level - 1));
    int inside =
        (last.x < chunk->count.x) | (last.y < chunk->count.y) << 1 | (last.z < chunk->count.z) << 2;
    int count = 0;
    for (int i = 0; i < 8; i++) {
        if ((i & ~inside) == 0) {
            children[count] = first + ((i >> 2) * counts.y + (i >> 1 & 1)) * counts.x + (i & 1);
            count += children[count]->filled > 0;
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
        const sediment_node *found[8];
        int count = stored_children(chunk, level, corner_of(at, level), found);
        for (int i = 0; i < count; i++) {
            children[i] = *found[i];
        }
        return count;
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
typedef struct merge {
    uint32_t volume, dearest; /* of the children */
} merge;

static uint32_t merge_cost(const sediment_node *node, merge children) {
    return greater(volume_of(node) - children.volume, children.dearest);
}

/* Exchanges the bits of a mask with those that are `apart` places higher: a delta swap. */
static uint64_t swap_bits(uint64_t word, uint64_t mask, int apart) {
    uint64_t differ = (word ^ word >> apart) & mask;
    return word ^ differ ^ differ << apart;
}

/* 1 in each byte that has any bit of a mask. */
static uint64_t bytes_with(uint64_t bytes, uint64_t mask) {
    bytes &= mask * ONES;
    return (((bytes & 0x7f * ONES) + 0x7f * ONES) | bytes) >> 7 & ONES;
}

/* What split_word's children of the word add up to, with each in a byte as bit x + 2y + 4z. */
static merge merge_word(uint64_t word) {
    word = swap_bits(word, UINT64_C(0x0c0c0c0c0c0c0c0c), 2);
    word = swap_bits(word, UINT64_C(0x0000f0f00000f0f0), 12);
    uint64_t volumes = bytes_with(word, 0xff);
    static const uint8_t low_halves[3] = {0x55, 0x33, 0x0f};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t spans =
            bytes_with(word, low_halves[axis]) & bytes_with(word, low_halves[axis] ^ 0xffU);
        volumes += volumes & spans * 0xff;
    }
    uint64_t costs = volumes - count_bytes(word);
    merge children = {(uint32_t)(volumes * ONES >> 56), 0};
    for (int i = 0; i < 8; i++) {
        children.dearest = greater(children.dearest, costs >> 8 * i & 0xff);
    }
    return children;
}

static void update_word(sediment_chunk *chunk, varve_ivec3 corner) {
    const sediment_octree *tree = &chunk->derived->octree;
    uint64_t word = read_word(chunk, corner);
    sediment_node *node = stored(tree, WORD_LEVEL, corner);
    *node = word != 0 ? node_of_bits(word, corner) : (sediment_node){.filled = 0};
    if (tree->finest >= WORD_LEVEL || tree->finest == tree->root) {
        node->cost = 0;
    } else if (node->cost > 0) {
        merge children = merge_word(word);
        children.dearest *= tree->finest == 0;
        node->cost = merge_cost(node, children);
    }
}

static void update_node(sediment_chunk *chunk, int level, varve_ivec3 corner) {
    const sediment_octree *tree = &chunk->derived->octree;
    const sediment_node *children[8];
    int count = stored_children(chunk, level, corner, children);
    sediment_node node = {.filled = 0};
    memset(node.low, count > 0 ? 0xff : 0, sizeof node.low);
    merge sum = {0, 0};
    for (int i = 0; i < count; i++) {
        node.filled += children[i]->filled;
        sum = (merge){sum.volume + volume_of(children[i]), greater(sum.dearest, children[i]->cost)};
        for (int axis = 0; axis < 3; axis++) {
            uint16_t low = children[i]->low[axis], high = children[i]->high[axis];
            node.low[axis] = low < node.low[axis] ? low : node.low[axis];
            node.high[axis] = high > node.high[axis] ? high : node.high[axis];
        }
    }
    node.cost = level > tree->finest ? merge_cost(&node, sum) : 0;
    *stored(tree, level, corner) = node;
}

/* Works out the nodes of a level that meet a box. */
static void update_level(sediment_chunk *chunk, int level, ibox box) {
    varve_ivec3 first = corner_of(box.low, level), at;
    for (at.z = first.z; at.z < box.high.z; at.z += 1 << level) {
        for (at.y = first.y; at.y < box.high.y; at.y += 1 << level) {
            for (at.x = first.x; at.x < box.high.x; at.x += 1 << level) {
                if (level > WORD_LEVEL) {
                    update_node(chunk, level, at);
                } else {
                    update_word(chunk, at);
                }
            }
        }
    }
}

/* A bit for each of a block's words in which a voxel flipped, as x + 4y + 16z. */
static uint64_t flipped_words(const sediment_touch *touch) {
    uint64_t words = 0;
    for (int group = 0; group < 16; group++) {
        uint64_t rows[4];
        for (int z = 0; z < 4; z++) {
            memcpy(&rows[z], &touch->flips[(group & 12) + z][group % 4 * 4], sizeof rows[z]);
        }
        uint64_t row = rows[0] | rows[1] | rows[2] | rows[3];
        row |= row >> 32;
        row |= row >> 16;
        for (int x = 0; x < 4; x++) {
            words |= (uint64_t)((row >> 4 * x & 15) != 0) << (4 * group + x);
        }
    }
    return words;
}

/* The nodes within a block, from the words that it flipped up. */
static void update_block(sediment_chunk *chunk, const sediment_touch *touch) {
    varve_ivec3 corner = corner_of(touch->box.low, BLOCK_LEVEL);
    uint32_t octants = 0;
    for (uint64_t left = flipped_words(touch); left != 0; left &= left - 1) {
        int i = bits_lowest64(left);
        update_word(chunk, ivec3_add(corner, ivec3(i % 4 * 4, i & 12, i / 16 * 4)));
        octants |= 1U << ((i >> 1 & 1) | (i >> 2 & 2) | (i >> 3 & 4));
    }
    for (; octants != 0 && chunk->derived->octree.root > WORD_LEVEL; octants &= octants - 1) {
        int i = bits_lowest32(octants);
        update_node(chunk, WORD_LEVEL + 1,
                    ivec3_add(corner, ivec3((i & 1) * 8, (i & 2) * 4, (i & 4) * 2)));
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
        update_level(chunk, level, (ibox){.high = chunk->count});
    }
    return VARVE_OK;
}

void sediment_octree_update(sediment_chunk *chunk) {
    const sediment_derived *derived = chunk->derived;
    for (size_t i = 0; i < derived->touches.count; i++) {
        update_block(chunk, &derived->touches.items[i]);
    }
    for (int level = BLOCK_LEVEL; level <= derived->octree.root; level++) {
        const sediment_node *done = NULL;
        for (size_t i = 0; i < derived->touches.count; i++) {
            varve_ivec3 at = derived->touches.items[i].box.low;
            const sediment_node *node = stored(&derived->octree, level, at);
            /* Touches in a row often share a node above their blocks. */
            if (node != done) {
                update_node(chunk, level, corner_of(at, level));
            }
            done = node;
        }
    }
}
