/* The level set in one block's window. Every pass is one flat loop over a layer: what wraps round
 * the end of a row lands in the halo. */
#ifndef SEDIMENT_SMOOTH_LEVEL_LANES_H
#define SEDIMENT_SMOOTH_LEVEL_LANES_H

#include "platform/compiler.h"
#include "platform/lanes.h"
#include "sediment/smooth/smooth.h"

/* However much has melted around it, a full voxel stays this far inside. */
enum { LEAST_DEPTH = SMOOTH_LEVEL_ONE / 8 };

_Static_assert(SMOOTH_LAYER % SHORT_LANES == 0, "a layer is whole vectors");

/* How many layers ahead of the blur its inputs are asked for. */
enum { LOOKAHEAD = 2 };

/* Where a window's fill and distances come from. */
typedef struct window_source {
    const sediment_chunk *chunk;
    varve_ivec3 origin;
    ibox box; /* what is wanted of the chunk */
    const int16_t *distances;
    size_t layer_stride; /* of the distances; 0 if one layer stands for all */
    size_t first, end;   /* the whole vectors of a layer that hold the box's rows */
} window_source;

/* A layer's first voxel in the box, or NULL if it has none. */
static inline const uint16_t *fill_at(const window_source *source, int32_t z) {
    z += source->origin.z;
    return z >= source->box.low.z && z < source->box.high.z
               ? source->chunk->fill +
                     sediment_index(source->chunk, source->box.low.x, source->box.low.y, z)
               : NULL;
}

/* One layer's fill, over an earlier layer's or zeros. It is 0 outside the chunk. */
static inline void copy_fill(const window_source *source, int32_t z, uint16_t *out) {
    enum { REST = SMOOTH_SIDE - VARVE_BLOCK };
    const uint16_t *from = fill_at(source, z), *ahead = fill_at(source, z + LOOKAHEAD);
    if (!from) {
        memset(out, 0, SMOOTH_LAYER * sizeof *out);
        return;
    }
    varve_ivec3 size = ibox_size(source->box), low = ivec3_sub(source->box.low, source->origin);
    size_t stride = (size_t)source->chunk->count.x, width = (size_t)size.x;
    ahead = ahead ? ahead : from;
    out += smooth_index(ivec3(low.x, low.y, 0));
    for (size_t y = 0, at = 0; y < (size_t)size.y; y++, at += stride, out += SMOOTH_SIDE) {
        PREFETCH(ahead + at);
        PREFETCH(ahead + at + width - 1);
        if (width >= VARVE_BLOCK) { /* copies of fixed sizes, which need no call */
            for (size_t x = 0; x < VARVE_BLOCK; x += SHORT_LANES) {
                short_lanes_store(out + x, short_lanes_load(from + at + x));
            }
            memcpy(out + width - REST, from + at + width - REST, REST * sizeof *out);
        } else {
            memcpy(out, from + at, width * sizeof *out);
        }
    }
}

/* What one layer's sculpted voxels have lost. */
static inline void find_lost(const window_source *source, int32_t z, const uint16_t *fill,
                             uint16_t *lost) {
    const int16_t *distances = source->distances + (size_t)z * source->layer_stride;
    const int16_t *ahead =
        distances + (z + LOOKAHEAD < SMOOTH_SIDE ? LOOKAHEAD * source->layer_stride : 0);
    for (size_t i = source->first; i < source->end; i += SHORT_LANES) {
        PREFETCH(ahead + i);
        short_lanes missing = (short_lanes)((ushort_lanes)~short_lanes_load(fill + i) >> 2);
        short_lanes_store(lost + i, missing & short_lanes_load(distances + i) >> 15);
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

/* The passes along z and y of a layer's blur, with zeros at either end for the next to read. */
enum { BLUR_MARGIN = CACHE_LINE / sizeof(uint16_t) };
typedef struct blur_passes {
    _Alignas(CACHE_LINE) uint16_t along_z[SMOOTH_LAYER + 2 * BLUR_MARGIN];
    uint16_t along_y[SMOOTH_LAYER + 2 * BLUR_MARGIN];
} blur_passes;

/* `lost` has the layer before z, z's own and the one after. */
static inline void finish_layer(const window_source *source, int32_t z,
                                const uint16_t *const lost[3], blur_passes *passes,
                                smooth_window *window) {
    uint16_t *along_z = passes->along_z + BLUR_MARGIN, *along_y = passes->along_y + BLUR_MARGIN;
    for (size_t i = source->first; i < source->end; i += SHORT_LANES) {
        short_lanes_store(along_z + i,
                          blur(short_lanes_load(lost[0] + i), short_lanes_load(lost[1] + i),
                               short_lanes_load(lost[2] + i)));
    }
    for (size_t i = source->first; i < source->end; i += SHORT_LANES) {
        short_lanes_store(along_y + i, blur_at(along_z + i, SMOOTH_SIDE));
    }
    const int16_t *distances = source->distances + (size_t)z * source->layer_stride;
    size_t layer = (size_t)z * SMOOTH_LAYER;
    for (size_t i = source->first; i < source->end; i += SHORT_LANES) {
        short_lanes blurred = blur_at(along_y + i, 1);
        short_lanes_store(window->blurred + layer + i, blurred);
        short_lanes_store(
            window->level + layer + i,
            level_of(short_lanes_load(distances + i), short_lanes_load(lost[1] + i), blurred));
    }
}

/* Each layer is finished as soon as the next is read, so only three are kept. */
static void sample_level(const sediment_chunk *chunk, uint32_t block, ibox rows,
                         smooth_window *window) {
    const smooth_baked *baked = chunk->derived->smooth->blocks[block].baked;
    int16_t uniform[SMOOTH_LAYER];
    for (size_t i = 0; i < SMOOTH_LAYER && !baked; i += SHORT_LANES) {
        short_lanes_store(uniform + i, short_lanes_splat(smooth_baked_distance(chunk, block, 0)));
    }
    varve_ivec3 origin = smooth_origin(chunk, block);
    ibox wanted = {{0, rows.low.y - 2, rows.low.z - 2},
                   {SMOOTH_SIDE, rows.high.y + 2, rows.high.z + 2}};
    const window_source source = {
        .chunk = chunk,
        .origin = origin,
        .box = ibox_intersection(ibox_move(wanted, origin), (ibox){.high = chunk->count}),
        .distances = baked ? baked->distances : uniform,
        .layer_stride = baked ? SMOOTH_LAYER : 0,
        .first = (size_t)(wanted.low.y * SMOOTH_SIDE) / SHORT_LANES * SHORT_LANES,
        .end = (size_t)(wanted.high.y * SMOOTH_SIDE + SHORT_LANES - 1) / SHORT_LANES * SHORT_LANES,
    };
    _Alignas(CACHE_LINE) uint16_t fill[SMOOTH_LAYER] = {0}, lost[3][SMOOTH_LAYER];
    blur_passes passes = {0};
    for (int32_t z = wanted.low.z; z < wanted.high.z; z++) {
        copy_fill(&source, z, fill);
        find_lost(&source, z, fill, lost[z % 3]);
        if (z >= rows.low.z) {
            const uint16_t *const last[3] = {lost[(z - 2) % 3], lost[(z - 1) % 3], lost[z % 3]};
            finish_layer(&source, z - 1, last, &passes, window);
        }
    }
}

#endif
