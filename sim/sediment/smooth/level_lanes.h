/* The level set in one block's window. Every pass is one flat loop: what wraps round the end of a
 * row lands in the halo. */
#ifndef SEDIMENT_SMOOTH_LEVEL_LANES_H
#define SEDIMENT_SMOOTH_LEVEL_LANES_H

#include "platform/lanes.h"
#include "sediment/smooth/smooth.h"

/* However much has melted around it, a full voxel stays this far inside. */
enum { LEAST_DEPTH = SMOOTH_LEVEL_ONE / 8 };

_Static_assert(SMOOTH_LAYER % SHORT_LANES == 0, "a layer is whole vectors");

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

static inline short_lanes blur(short_lanes before, short_lanes own, short_lanes after) {
    return (short_lanes)(((ushort_lanes)before + (ushort_lanes)own * 2 + (ushort_lanes)after) >> 2);
}

static inline short_lanes blur_at(const uint16_t *at, ptrdiff_t step) {
    return blur(short_lanes_load(at - step), short_lanes_load(at), short_lanes_load(at + step));
}

static inline short_lanes level_of(short_lanes distances, short_lanes lost, short_lanes blurred) {
    short_lanes clamped =
        short_lanes_min(short_lanes_max(distances, short_lanes_splat(-SMOOTH_DISTANCE_ONE)),
                        short_lanes_splat(SMOOTH_DISTANCE_ONE));
    short_lanes sculpt = clamped * (SMOOTH_LEVEL_ONE / SMOOTH_DISTANCE_ONE);
    short_lanes highest = short_lanes_max(sculpt, short_lanes_splat(-LEAST_DEPTH)) + lost;
    highest |= (short_lanes)((ushort_lanes)(sculpt >= 0) >> 1); /* no bound outside the sculpt */
    return short_lanes_min(short_lanes_max(sculpt + blurred, lost - SMOOTH_LOSS_ONE), highest);
}

static void sample_level(const sediment_chunk *chunk, uint32_t block, smooth_window *window) {
    enum { SPARE = SHORT_LANES + SMOOTH_SIDE }; /* zeros at either end, for the blur to read */
    const smooth_baked *baked = chunk->derived->smooth->blocks[block].baked;
    int16_t uniform[SHORT_LANES];
    short_lanes_store(uniform, short_lanes_splat(smooth_baked_distance(chunk, block, 0)));
    const int16_t *distances = baked ? baked->distances : uniform;
    size_t varies = baked ? SIZE_MAX : 0;

    uint16_t lost[SMOOTH_WINDOW], along_z[SMOOTH_LAYER + 2 * SPARE] = {0};
    uint16_t along_y[SMOOTH_LAYER + 2 * SPARE] = {0};
    copy_fill(chunk, smooth_origin(chunk, block), lost);
    for (size_t i = 0; i < SMOOTH_WINDOW; i += SHORT_LANES) {
        short_lanes missing = (short_lanes)((ushort_lanes)~short_lanes_load(lost + i) >> 2);
        short_lanes_store(lost + i, missing & short_lanes_load(distances + (i & varies)) >> 15);
    }
    for (size_t layer = SMOOTH_LAYER; layer < SMOOTH_WINDOW - SMOOTH_LAYER; layer += SMOOTH_LAYER) {
        for (size_t i = 0; i < SMOOTH_LAYER; i += SHORT_LANES) {
            short_lanes_store(along_z + SPARE + i, blur_at(lost + layer + i, SMOOTH_LAYER));
        }
        for (size_t i = 0; i < SMOOTH_LAYER; i += SHORT_LANES) {
            short_lanes_store(along_y + SPARE + i, blur_at(along_z + SPARE + i, SMOOTH_SIDE));
        }
        for (size_t i = 0, at = layer; i < SMOOTH_LAYER; i += SHORT_LANES, at += SHORT_LANES) {
            short_lanes blurred = blur_at(along_y + SPARE + i, 1);
            short_lanes_store(window->blurred + at, blurred);
            short_lanes_store(window->level + at,
                              level_of(short_lanes_load(distances + (at & varies)),
                                       short_lanes_load(lost + at), blurred));
        }
    }
}

#endif
