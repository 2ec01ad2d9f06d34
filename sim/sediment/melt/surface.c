/* Copies a chunk's bitset into slabs across each axis. */
#include "sediment/melt/surface.h"

/* Transposes a bit matrix, by swapping quarters of ever smaller squares (Hacker's Delight 7-3). */
static void transpose(uint32_t square[32]) {
    uint32_t mask = 0xffff;
    for (int half = 16; half > 0; half /= 2, mask ^= mask << half) {
        for (int row = 0; row < 32; row = (row + half + 1) & ~half) {
            uint32_t swapped = (square[row] >> half ^ square[row + half]) & mask;
            square[row + half] ^= swapped;
            square[row] ^= swapped << half;
        }
    }
}

/* Copies the 32 by 32 voxels from a corner, in x and y, into all three sets of slabs. */
static void copy_square(const sediment_chunk *chunk, sediment_slabs slabs[3], varve_ivec3 at) {
    uint32_t square[32] = {0};
    for (int32_t i = 0; i < 32 && at.y + i < chunk->count.y; i++) {
        int32_t y = at.y + i;
        const uint64_t *row = chunk->occupied + sediment_row(chunk, y, at.z);
        square[i] = (uint32_t)(row[at.x >> 6] >> (at.x & 32));
        slabs[1].words[sediment_strip(&slabs[1], y, at.x >> 5) + (size_t)at.z] = square[i];
        slabs[2].words[sediment_strip(&slabs[2], at.z, at.x >> 5) + (size_t)y] = square[i];
    }
    transpose(square);
    for (int32_t i = 0; i < 32 && at.x + i < chunk->count.x; i++) {
        slabs[0].words[sediment_strip(&slabs[0], at.x + i, at.y >> 5) + (size_t)at.z] = square[i];
    }
}

static sediment_surface *allocate(const sediment_chunk *chunk) {
    sediment_surface *surface = varve_alloc(chunk->memory, 1, sizeof *surface);
    if (!surface) {
        return NULL;
    }
    const int32_t count[3] = {chunk->count.x, chunk->count.y, chunk->count.z};
    for (int w = 0; w < 3; w++) {
        sediment_slabs *slabs = &surface->slabs[w];
        slabs->strips = (count[sediment_u_axis(w)] + 31) / 32;
        slabs->strip_stride = (size_t)count[sediment_v_axis(w)] + SEDIMENT_WINDOW;
        slabs->slab_stride = slabs->strip_stride * (size_t)slabs->strips;
        /* Erosion reads one word past a window. */
        slabs->words = varve_alloc(chunk->memory, sediment_strip(slabs, count[w], 0) + 1, 4);
        if (!slabs->words) {
            return NULL;
        }
    }
    surface->wanted = varve_alloc(chunk->memory, (chunk->block_count + 63) / 64, sizeof(uint64_t));
    return surface->wanted ? surface : NULL;
}

varve_status sediment_surface_build(sediment_chunk *chunk) {
    sediment_surface *surface = chunk->surface = chunk->surface ? chunk->surface : allocate(chunk);
    if (!surface) {
        return VARVE_NO_MEMORY;
    }
    surface->changes++;
    surface->growths++;
    for (int32_t z = 0; z < chunk->count.z; z++) {
        for (int32_t y = 0; y < chunk->count.y; y += 32) {
            for (int32_t x = 0; x < chunk->count.x; x += 32) {
                copy_square(chunk, surface->slabs, (varve_ivec3){x, y, z});
            }
        }
    }
    return VARVE_OK;
}

void sediment_surface_flip(sediment_surface *surface, varve_ivec3 corner, const uint32_t *places,
                           size_t count) {
    const int32_t at[3] = {corner.x, corner.y, corner.z};
    for (int w = 0; w < 3; w++) {
        const sediment_slabs *slabs = &surface->slabs[w];
        int u = sediment_u_axis(w), v = sediment_v_axis(w);
        size_t word = sediment_strip(slabs, at[w], at[u] >> 5) + (size_t)at[v], strides[3];
        strides[u] = 1;
        strides[v] = 32;
        strides[w] = 32 * slabs->slab_stride;
        sediment_flip_places(slabs->words, 32 * word + (size_t)(at[u] & 31), strides, places,
                             count);
    }
}
