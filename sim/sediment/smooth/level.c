/* The level set in one block's window. Every pass is one flat loop, for the compiler to vectorise:
 * what wraps round the end of a row lands in the halo. */
#include "sediment/smooth/smooth.h"

#include <string.h>

/* However much has melted around it, a full voxel stays this far inside. */
enum { LEAST_DEPTH = SMOOTH_LEVEL_ONE / 8 };

int16_t smooth_baked_distance(const sediment_chunk *chunk, uint32_t block, int32_t index) {
    const smooth_baked *baked = chunk->derived->smooth->blocks[block].baked;
    if (baked) {
        return baked->distances[index];
    }
    int32_t band = chunk->def.sdf_band * SMOOTH_DISTANCE_ONE;
    bool sculpted = sediment_bit(chunk, chunk->sculpted, sediment_block_corner(chunk, block));
    return (int16_t)(sculpted ? -band : band);
}

static void copy_fill(const sediment_chunk *chunk, varve_ivec3 origin, uint16_t *out) {
    ibox box = ibox_intersection(ibox_cube(origin, SMOOTH_SIDE), (ibox){.high = chunk->count});
    varve_ivec3 size = ibox_size(box);
    if (ibox_volume(box) < SMOOTH_WINDOW) {
        memset(out, 0, SMOOTH_WINDOW * sizeof *out);
    }
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        const uint16_t *from = chunk->fill + sediment_index(chunk, box.low.x, box.low.y, z);
        uint16_t *to = out + smooth_index(ivec3_sub(ivec3(box.low.x, box.low.y, z), origin));
        for (int32_t y = 0; y < size.y; y++, from += chunk->count.x, to += SMOOTH_SIDE) {
            if (size.x == SMOOTH_SIDE) {
                memcpy(to, from, SMOOTH_SIDE * sizeof *to);
            } else {
                memcpy(to, from, (size_t)size.x * sizeof *to);
            }
        }
    }
}

/* 1 2 1 over 4, along the axis whose step is given. The ends are left as zeros. */
static inline void blur(const uint16_t *restrict in, uint16_t *restrict out, size_t step) {
    memset(out, 0, step * sizeof *out);
    memset(out + SMOOTH_WINDOW - step, 0, step * sizeof *out);
    for (size_t i = step; i < SMOOTH_WINDOW - step; i++) {
        out[i] = (uint16_t)(in[i - step] + 2 * in[i] + in[i + step]) >> 2;
    }
}

static inline int16_t least(int16_t a, int16_t b) {
    return a < b ? a : b;
}

static inline int16_t greatest(int16_t a, int16_t b) {
    return a > b ? a : b;
}

static void combine(const int16_t *restrict distances, const uint16_t *restrict lost,
                    const uint16_t *restrict blurred, int16_t *restrict level) {
    for (size_t i = 0; i < SMOOTH_WINDOW; i++) {
        int16_t sculpt = smooth_level_of(distances[i]);
        int16_t lowest = (int16_t)(lost[i] - SMOOTH_LOSS_ONE);
        int16_t highest = (int16_t)(greatest(sculpt, -LEAST_DEPTH) + lost[i]);
        highest = sculpt < 0 ? highest : INT16_MAX;
        level[i] = least(greatest((int16_t)(sculpt + blurred[i]), lowest), highest);
    }
}

void smooth_sample(const sediment_chunk *chunk, uint32_t block, smooth_window *window) {
    const smooth_baked *baked = chunk->derived->smooth->blocks[block].baked;
    int16_t uniform[SMOOTH_WINDOW];
    if (!baked) {
        int16_t distance = smooth_baked_distance(chunk, block, 0);
        for (size_t i = 0; i < SMOOTH_WINDOW; i++) {
            uniform[i] = distance;
        }
    }
    const int16_t *distances = baked ? baked->distances : uniform;
    uint16_t lost[SMOOTH_WINDOW], *spare = (uint16_t *)window->level;
    copy_fill(chunk, smooth_origin(chunk, block), lost);
    for (size_t i = 0; i < SMOOTH_WINDOW; i++) {
        uint16_t missing = (uint16_t)~lost[i] >> 2;
        lost[i] = distances[i] < 0 ? missing : 0;
    }
    blur(lost, window->blurred, 1);
    blur(window->blurred, spare, SMOOTH_SIDE);
    blur(spare, window->blurred, SMOOTH_LAYER);
    combine(distances, lost, window->blurred, window->level);
}
