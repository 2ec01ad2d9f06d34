/* Painting, comparing and summing the blocks of one chunk. */
#include "terrain/chunk.h"

#include "platform/bits.h"

#include <string.h>

void terrain_chunk_clear(terrain_chunk *chunk, uint16_t type) {
    for (size_t column = 0; column < TERRAIN_COLUMNS; column++) {
        for (size_t y = 0; y < TERRAIN_SIDE; y++) {
            chunk->blocks[column][y] = type;
        }
    }
    memset(chunk->solid, type == TERRAIN_AIR ? 0 : 0xff, sizeof chunk->solid);
}

void terrain_chunk_paint(terrain_chunk *chunk, ibox part, uint16_t type) {
    uint32_t bits = terrain_box_bits(part);
    for (int32_t z = part.low.z; z < part.high.z; z++) {
        for (int32_t x = part.low.x; x < part.high.x; x++) {
            size_t column = terrain_column_of(x, z);
            for (int32_t y = part.low.y; y < part.high.y; y++) {
                chunk->blocks[column][y] = type;
            }
            chunk->solid[column] = (chunk->solid[column] & ~bits) | (type ? bits : 0);
        }
    }
}

int32_t terrain_one_type(const uint16_t *blocks, size_t count) {
    bool alike = memcmp(blocks, blocks + 1, (count - 1) * sizeof *blocks) == 0;
    return alike ? blocks[0] : TERRAIN_MIXED;
}

ibox terrain_chunk_difference(const terrain_chunk *a, const terrain_chunk *b) {
    ibox all = {0};
    for (int32_t i = 0; i < TERRAIN_COLUMNS; i++) {
        uint32_t bits = lanes_differ_u16x32(a->blocks[i], b->blocks[i]);
        if (bits != 0) {
            ibox column = ibox_inclusive(ivec3(i & 31, bits_lowest32(bits), i >> 5),
                                         ivec3(i & 31, bits_highest32(bits), i >> 5));
            all = ibox_empty(all) ? column : ibox_union(all, column);
        }
    }
    return all;
}

int32_t terrain_chunk_type(const terrain_chunk *chunk) {
    return terrain_one_type((const uint16_t *)chunk->blocks, TERRAIN_BLOCKS);
}

uint64_t terrain_chunk_checksum(const terrain_chunk *chunk) {
    return varve_hash(chunk->blocks, sizeof chunk->blocks, 0);
}
