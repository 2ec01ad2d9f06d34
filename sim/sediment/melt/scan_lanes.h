/* Empty-space skipping: finds the slabs that have anything in the pyramid from a beam to its lamp.
 */
#ifndef SEDIMENT_MELT_SCAN_LANES_H
#define SEDIMENT_MELT_SCAN_LANES_H

#include "sediment/melt/packet_lanes.h"

/* One side of the pyramid, as 16.16 fixed point at the slab that is n on: start + slope * n. */
typedef struct pyramid_side {
    int32_t start, slope;
} pyramid_side;

/* The low side, from a cell's low face. It errs low, takes in a whole slab's travel, and goes below
 * the cell only if the lamp is there. No ray's slope is above 1. All is in the lamp's fixed point.
 */
static inline pyramid_side low_side(int32_t cell, int32_t lamp, double per_depth) {
    int64_t across = (int64_t)lamp - (int64_t)cell * SEDIMENT_UNIT;
    int64_t slope = (int64_t)((double)across * per_depth) - 2;
    slope = slope < -65536 ? -65536 : slope > 65535 ? 65535 : slope;
    if (across >= 0) {
        return (pyramid_side){cell * 65536, slope > 0 ? (int32_t)slope : 0};
    }
    return (pyramid_side){cell * 65536 + (int32_t)slope - 1, (int32_t)slope};
}

static inline uint_lanes cells_of(pyramid_side side, uint_lanes n) {
    return lanes_shift_signed(lanes_splat(side.start) + lanes_splat(side.slope) * n, 16);
}

/* What LANES slabs have of the pyramid: rows of up to two strips. */
typedef struct sections {
    uint32_t low_rows[LANES], high_rows[LANES], low_masks[LANES], high_masks[LANES], heights[LANES];
    uint32_t within,
        too_wide; /* a bit for each: some of it is in the chunk; it needs more strips */
} sections;

/* The high sides are low ones in a mirror, where cell c is ~c. */
static inline void cut_sections(const sediment_beam *beam, const pyramid_side sides[2][2],
                                int32_t slab, int32_t first, sections *out) {
    uint_lanes n = lanes_iota() + lanes_splat(first), low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = lanes_max_signed(cells_of(sides[axis][0], n), lanes_splat(0));
        high[axis] = lanes_min_signed(~cells_of(sides[axis][1], n),
                                      lanes_splat(beam->flanks[axis].count - 1));
    }
    const sediment_slabs *slabs = beam->slabs;
    uint_lanes w = lanes_splat(slab + beam->corner) + n * lanes_splat(beam->step);
    uint_lanes rows = w * (uint32_t)slabs->slab_stride + low[1] + SEDIMENT_WINDOW;
    uint_lanes low_mask = -lanes_bit_at(low[0]), high_mask = 2 * lanes_bit_at(high[0]) - 1;
    lane_mask one_strip = lanes_equal(low[0] >> 5, high[0] >> 5);
    lanes_store(out->low_rows, rows + (low[0] >> 5) * (uint32_t)slabs->strip_stride);
    lanes_store(out->high_rows, rows + (high[0] >> 5) * (uint32_t)slabs->strip_stride);
    lanes_store(out->low_masks, lanes_select(one_strip, low_mask & high_mask, low_mask));
    lanes_store(out->high_masks, lanes_select(one_strip, lanes_splat(0), high_mask));
    lanes_store(out->heights, high[1] - low[1] + 1);
    out->within = ~lanes_bits(lanes_greater(low[0], high[0]) | lanes_greater(low[1], high[1]));
    out->too_wide = lanes_bits(lanes_greater((high[0] >> 5) - (low[0] >> 5), lanes_splat(1)));
}

/* A bit for each of the `wanted` sections that has a filled voxel. No branch waits for a load,
 * since most of those miss the cache. */
static inline uint32_t find_busy(const uint32_t *words, const sections *s, uint32_t wanted) {
    uint32_t busy = s->too_wide & wanted;
    for (; wanted != 0; wanted &= wanted - 1) {
        int i = bits_lowest32(wanted);
        const uint32_t *low = words + s->low_rows[i], *high = words + s->high_rows[i];
        uint32_t row = 0, height = s->heights[i];
        uint_lanes any = {0};
        do {
            uint_lanes bits = (lanes_load(low + row) & s->low_masks[i]) |
                              (lanes_load(high + row) & s->high_masks[i]);
            any = lanes_or_if(lanes_greater(lanes_splat((int32_t)(height - row)), lanes_iota()),
                              any, bits);
        } while ((row += LANES) < height);
        busy |= (uint32_t)(lanes_bits(lanes_is_zero(any)) != lanes_first(LANES)) << i;
    }
    return busy;
}

static int32_t scan_slabs(const sediment_beam *beam, const sediment_footprint *footprint,
                          int32_t count, int32_t *busy) {
    if (count <= 0) {
        return 0;
    }
    int32_t entry = (footprint->slab + (beam->step < 0)) * SEDIMENT_UNIT;
    int32_t depth = (beam->lamp[2] + SEDIMENT_HALF_UNIT - entry) * beam->step;
    assert(depth > 0);
    pyramid_side sides[2][2];
    for (int axis = 0; axis < 2; axis++) {
        int32_t lamp =
            beam->lamp[axis] + SEDIMENT_HALF_UNIT + beam->flanks[axis].corner * SEDIMENT_UNIT;
        sides[axis][0] = low_side(footprint->low[axis], lamp, 65536.0 / depth);
        sides[axis][1] = low_side(~footprint->high[axis], -lamp, 65536.0 / depth);
    }
    int32_t first = count, last = count, end = count;
    for (int32_t n = 0; n < end; n += LANES) {
        sections s;
        cut_sections(beam, (const pyramid_side(*)[2])sides, footprint->slab, n, &s);
        uint32_t wanted = s.within & lanes_first((size_t)(end - n));
        if (wanted == 0) {
            break;
        }
        uint32_t found = find_busy(beam->slabs->words, &s, wanted);
        if (found != 0) {
            first = first < n ? first : n + bits_lowest32(found);
            last = n + bits_highest32(found);
            end = first + SEDIMENT_STAGE < count ? first + SEDIMENT_STAGE : count;
        }
    }
    *busy = last - first + 1;
    return first;
}

#endif
