/* Sharing the columns of a cached chunk, and parting them again. */
#include "terrain/columns.h"

#include "terrain/chunk.h"

#include <string.h>

enum { COLUMN_BYTES = TERRAIN_SIDE * sizeof(uint16_t), BUCKETS = 256 };

void terrain_columns_fill(terrain_columns *columns, uint16_t type) {
    memset(columns->solid, type == TERRAIN_AIR ? 0 : 0xff, sizeof columns->solid);
    memset(columns->starts, 0, sizeof columns->starts);
    for (size_t y = 0; y < TERRAIN_SIDE; y++) {
        columns->pool[y] = type;
    }
    columns->end = TERRAIN_SHARED_BLOCKS;
}

static uint16_t append(terrain_columns *columns, uint32_t *end, const uint16_t *blocks) {
    memcpy(columns->pool + *end, blocks, COLUMN_BYTES);
    *end += TERRAIN_SIDE;
    return (uint16_t)(*end - TERRAIN_SIDE);
}

static size_t bucket_of(const uint16_t *blocks) {
    uint64_t words[COLUMN_BYTES / sizeof(uint64_t)], sum = 0;
    memcpy(words, blocks, sizeof words);
    for (size_t i = 0; i < VARVE_COUNT(words); i++) {
        sum = 3 * sum + words[i];
    }
    return (size_t)((sum ^ sum >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

/* Each bucket remembers only its latest column, which at worst loses some sharing. */
void terrain_columns_fold(terrain_columns *columns, const terrain_chunk *chunk) {
    uint16_t latest[BUCKETS] = {0};
    uint32_t shared = 0;
    append(columns, &shared, chunk->blocks[0]);
    columns->end = TERRAIN_SHARED_BLOCKS;
    for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
        const uint16_t *blocks = chunk->blocks[i];
        uint16_t *known = &latest[bucket_of(blocks)];
        if (lanes_differ_u16x32(columns->pool + *known, blocks) == 0) {
            columns->starts[i] = *known;
        } else if (shared < TERRAIN_SHARED_BLOCKS) {
            columns->starts[i] = *known = append(columns, &shared, blocks);
        } else {
            columns->starts[i] = append(columns, &columns->end, blocks);
        }
    }
    memcpy(columns->solid, chunk->solid, sizeof columns->solid);
}

void terrain_columns_unfold(const terrain_columns *columns, terrain_chunk *chunk) {
    for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
        memcpy(chunk->blocks[i], columns->pool + columns->starts[i], COLUMN_BYTES);
    }
    memcpy(chunk->solid, columns->solid, sizeof chunk->solid);
}

size_t terrain_columns_unshare(terrain_columns *columns, size_t column) {
    columns->starts[column] =
        append(columns, &columns->end, columns->pool + columns->starts[column]);
    return columns->starts[column];
}

void terrain_columns_seal(terrain_columns *columns) {
    for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
        if (columns->starts[i] >= TERRAIN_SHARED_BLOCKS) {
            columns->solid[i] = lanes_nonzero_u16x32(columns->pool + columns->starts[i]);
        }
    }
}
