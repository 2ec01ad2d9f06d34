/* Reads a block out of one of a chunk's bitsets. */
#include "sediment/rows.h"

#include <string.h>

/* `line` is the start of a row, and `column` counts blocks along it. */
static uint16_t part_of_row(const uint64_t *line, int32_t column) {
    uint16_t part;
    memcpy(&part, (const char *)line + sizeof part * (size_t)column, sizeof part);
    return part;
}

void sediment_read_rows(const sediment_chunk *chunk, const uint64_t *bits, uint32_t block,
                        sediment_rows *rows) {
    ibox box = sediment_block_box(chunk, block);
    int32_t height = box.high.y - box.low.y;
    if (height < VARVE_BLOCK || box.high.z - box.low.z < VARVE_BLOCK) {
        memset(rows, 0, sizeof *rows);
    }
    size_t stride = chunk->row_words;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        const uint64_t *line = bits + sediment_row(chunk, box.low.y, z);
        uint16_t *layer = rows->rows + (z & 15) * VARVE_BLOCK;
        for (int32_t y = 0; y < height; y++) {
            layer[y] = part_of_row(line + (size_t)y * stride, box.low.x / VARVE_BLOCK);
        }
    }
}

static uint16_t row_or_nothing(const sediment_chunk *chunk, const uint64_t *bits, int32_t x,
                               int32_t y, int32_t z) {
    return sediment_inside(chunk, x, y, z)
               ? part_of_row(bits + sediment_row(chunk, y, z), x / VARVE_BLOCK)
               : 0;
}

void sediment_read_surroundings(const sediment_chunk *chunk, const uint64_t *bits, uint32_t block,
                                sediment_surroundings *out) {
    ibox box = sediment_block_box(chunk, block);
    varve_ivec3 low = box.low;
    const uint16_t *own = out->own.rows;
    sediment_rows *beside = out->beside;
    /* One load has a row and the voxel at either end of it. */
    sediment_windows windows = sediment_windows_in(chunk, bits, low.x - 8);
    for (int32_t z = 0; z < VARVE_BLOCK; z++) {
        uint64_t layer[VARVE_BLOCK];
        sediment_windows_read(chunk, windows, low.y, low.z + z, VARVE_BLOCK, layer);
        for (int32_t y = 0, row = z * VARVE_BLOCK; y < VARVE_BLOCK; y++, row++) {
            uint32_t wide = (uint32_t)layer[y];
            beside[0].rows[row] = (uint16_t)(wide >> 7);
            out->own.rows[row] = (uint16_t)(wide >> 8);
            beside[1].rows[row] = (uint16_t)(wide >> 9);
        }
    }
    memcpy(beside[2].rows + 1, own, (SEDIMENT_ROWS - 1) * sizeof *own);
    memcpy(beside[3].rows, own + 1, (SEDIMENT_ROWS - 1) * sizeof *own);
    memcpy(beside[4].rows + 16, own, (SEDIMENT_ROWS - 16) * sizeof *own);
    memcpy(beside[5].rows, own + 16, (SEDIMENT_ROWS - 16) * sizeof *own);
    for (int32_t i = 0; i < VARVE_BLOCK; i++) {
        beside[2].rows[16 * i] = row_or_nothing(chunk, bits, low.x, low.y - 1, low.z + i);
        beside[3].rows[16 * i + 15] = row_or_nothing(chunk, bits, low.x, low.y + 16, low.z + i);
        beside[4].rows[i] = row_or_nothing(chunk, bits, low.x, low.y + i, low.z - 1);
        beside[5].rows[240 + i] = row_or_nothing(chunk, bits, low.x, low.y + i, low.z + 16);
    }
}

void sediment_flip_places(void *bits, size_t corner, const size_t strides[3],
                          const uint32_t *places, size_t count) {
    size_t x = strides[0], y = strides[1], z = strides[2];
    for (size_t i = 0; i < count; i++) {
        uint32_t place = places[i];
        sediment_flip_bit(bits, corner + (place & 15) * x + (place >> 4 & 15) * y +
                                    (place >> 8 & 15) * z);
    }
}
