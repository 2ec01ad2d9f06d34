/* What the vector loops over rays share: a packet of LANES rays, and the windows of a stage. */
#ifndef SEDIMENT_MELT_PACKET_LANES_H
#define SEDIMENT_MELT_PACKET_LANES_H

#include "platform/compiler.h"
#include "platform/lanes.h"
#include "sediment/melt/beam.h"

#include <assert.h>

_Static_assert((int)SEDIMENT_WINDOW == (int)LANES_TABLE, "a window is a table of its rows");

/* Rays go through a few short loops, a batch at a time. The turns of each are independent, so the
 * processor overlaps them, where one long loop would leave it waiting on each packet in turn. */
enum { PACKETS = 16, BATCH = PACKETS * LANES };

static inline size_t packets_for(size_t left) {
    return left < BATCH ? (left + LANES - 1) / LANES : PACKETS;
}

/* Rays, along one axis. */
typedef struct heading {
    uint_lanes start;  /* the voxel that they leave */
    uint_lanes facing; /* 1 if they leave it by a face on this axis, else 0 */
    uint_lanes step;   /* 1 or -1 */
    uint_lanes length; /* to the lamp, in fixed point */
} heading;

static inline heading heading_of(uint_lanes faces, int axis, int32_t lamp) {
    heading h = {.start = faces >> 4 * axis & 15, .facing = faces >> (16 + axis) & 1};
    uint_lanes along = lanes_splat(lamp) - h.start * SEDIMENT_UNIT;
    h.step = lanes_shift_signed(along, 31) | 1;
    h.length = lanes_abs(along) - h.facing * SEDIMENT_HALF_UNIT;
    return h;
}

/* The first voxel that they enter. */
static inline uint_lanes neighbour(heading h) {
    return h.start + (h.step & -h.facing);
}

/* The windows of a stage. One wraps around in u: a voxel's bit is its u in the chunk modulo 32. */
typedef struct stage {
    lanes_table windows[SEDIMENT_STAGE];
    uint32_t low_v[SEDIMENT_STAGE]; /* relative to the block */
} stage;

static inline uint_lanes window_low(const sediment_flank *flank, uint_lanes past_front) {
    return lanes_shift_signed(lanes_splat(flank->start) + lanes_splat(flank->slope) * past_front,
                              16);
}

/* Where a window's rows are in a strip. Those outside the chunk are the zeros at the start. */
static inline uint_lanes find_rows(const sediment_beam *beam, uint_lanes slab, uint_lanes strip,
                                   uint_lanes v) {
    const sediment_slabs *slabs = beam->slabs;
    uint_lanes outside = strip | (lanes_splat(slabs->strips - 1) - strip) | (v + SEDIMENT_WINDOW) |
                         (lanes_splat(beam->flanks[1].count) - v);
    uint_lanes rows =
        slab * (uint32_t)slabs->slab_stride + strip * (uint32_t)slabs->strip_stride + v;
    return (rows + SEDIMENT_WINDOW) & ~lanes_shift_signed(outside, 31);
}

/* Loads the windows that are `wanted`. Morphological erosion keeps a voxel only if the next along
 * u, along v and along both are filled too. Returns a bit for each window that has any voxel left.
 */
static ALWAYS_INLINE uint32_t load_stage(const sediment_beam *beam, int32_t first, int32_t stride,
                                         uint32_t wanted, bool eroded, stage *s) {
    assert(wanted >> SEDIMENT_STAGE == 0);
    uint32_t low_rows[SEDIMENT_STAGE], high_rows[SEDIMENT_STAGE], masks[SEDIMENT_STAGE];
    for (int32_t i = 0; wanted >> i != 0; i += LANES) {
        uint_lanes slab =
            lanes_splat(first) + (lanes_iota() + lanes_splat(i)) * lanes_splat(stride * beam->step);
        uint_lanes past_front = (slab - lanes_splat(beam->front)) * lanes_splat(beam->step);
        past_front &= ~lanes_shift_signed(past_front, 31);
        uint_lanes u = window_low(&beam->flanks[0], past_front);
        uint_lanes v = window_low(&beam->flanks[1], past_front);
        lanes_store(low_rows + i,
                    find_rows(beam, slab + lanes_splat(beam->corner), lanes_shift_signed(u, 5), v));
        lanes_store(high_rows + i, find_rows(beam, slab + lanes_splat(beam->corner),
                                             lanes_shift_signed(u, 5) + 1, v));
        lanes_store(masks + i, -lanes_bit_at(u));
        lanes_store(s->low_v + i, v - lanes_splat(beam->flanks[1].corner));
    }
    const uint32_t *words = beam->slabs->words;
    uint32_t used = 0;
    for (; wanted != 0; wanted &= wanted - 1) {
        int i = bits_lowest32(wanted);
        uint_lanes any = {0};
        for (int part = 0; part < SEDIMENT_WINDOW / LANES; part++) {
            const uint32_t *low_row = words + low_rows[i] + part * LANES;
            const uint32_t *high_row = words + high_rows[i] + part * LANES;
            uint_lanes low = lanes_load(low_row), high = lanes_load(high_row);
            if (eroded) {
                low &= lanes_load(low_row + 1);
                high &= lanes_load(high_row + 1);
            }
            uint_lanes rows = ((low ^ high) & masks[i]) ^ high;
            if (eroded && part == SEDIMENT_WINDOW / LANES - 1) {
                /* A look just before the first row wraps round to the last, so that is left empty.
                 */
                rows &= lanes_shift_signed(lanes_iota() - (LANES - 1), 31);
            }
            s->windows[i].parts[part] = eroded ? rows & (rows >> 1 | rows << 31) : rows;
            any |= s->windows[i].parts[part];
        }
        used |= (uint32_t)(lanes_bits(lanes_is_zero(any)) != lanes_first(LANES)) << i;
    }
    return used;
}

#endif
