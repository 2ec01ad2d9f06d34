/* The vector kernels' one body: sift.c's loop, for LANES drops at a time. */
#ifndef VARVE_BLOOD_SIFT_LANES_H
#define VARVE_BLOOD_SIFT_LANES_H

#include "blood/sift.h"
#include "platform/lanes.h"

_Static_assert((int)LANES <= (int)BLOOD_SIFT_SLACK, "the list of picked drops takes whole vectors");

/* The moves of a vector of drops, along one axis. */
typedef struct span {
    double_lanes from, to;
} span;

static inline double_lanes advance(double_lanes from, double_lanes along, double_lanes t) {
    return double_lanes_add(from, double_lanes_mul(along, t));
}

static inline uint_lanes cells(double_lanes metres, double origin, double per_metre,
                               int32_t count) {
    double_lanes shifted = double_lanes_sub(metres, double_lanes_splat(origin));
    return double_lanes_to_index(double_lanes_mul(shifted, double_lanes_splat(per_metre)), 0,
                                 count - 1);
}

/* As blood_clear_of_surfaces. */
static inline lane_mask clear_of_surfaces(const blood_grid *grid, span x, span y) {
    const blood_lattice *fine = &grid->fine;
    uint_lanes column = cells(x.from, fine->origin.x, fine->per_metre, fine->columns);
    uint_lanes row = cells(y.from, fine->origin.y, fine->per_metre, fine->rows);
    uint_lanes to_column = cells(x.to, fine->origin.x, fine->per_metre, fine->columns);
    uint_lanes to_row = cells(y.to, fine->origin.y, fine->per_metre, fine->rows);
    uint_lanes steps = lanes_max_signed(lanes_abs(to_column - column), lanes_abs(to_row - row));
    uint_lanes middle =
        ((row + to_row) >> 1) * (uint32_t)fine->columns + ((column + to_column) >> 1);
    return lanes_greater(lanes_gather_bytes(grid->clearance, middle), (steps + 1) >> 1);
}

static inline uint_lanes tiles_under(const blood_tiles *tiles, span move) {
    double_lanes place =
        advance(double_lanes_splat(BLOOD_TILE_CENTRE), double_lanes_min(move.from, move.to),
                double_lanes_splat(tiles->per_metre));
    return double_lanes_to_index(place, BLOOD_TILES, BLOOD_TILE_RANGE - 1);
}

static inline lane_mask fits_a_tile(const blood_tiles *tiles, span move) {
    return double_lanes_at_most(double_lanes_abs(double_lanes_sub(move.to, move.from)),
                                double_lanes_splat(tiles->size));
}

/* As blood_clear_of_world. */
static inline lane_mask clear_of_world(const blood_tiles *tiles, span x, span y) {
    uint_lanes column = tiles_under(tiles, x), row = tiles_under(tiles, y);
    uint_lanes skewed = row + (column >> BLOOD_TILE_BITS) * BLOOD_TILE_SKEW;
    uint_lanes slot =
        (skewed & (BLOOD_TILES - 1)) << BLOOD_TILE_BITS | (column & (BLOOD_TILES - 1));
    uint_lanes tag = (row >> BLOOD_TILE_BITS) << 15 | column >> BLOOD_TILE_BITS;
    return fits_a_tile(tiles, x) & fits_a_tile(tiles, y) &
           lanes_equal(lanes_gather(tiles->entries, slot), tag);
}

/* How long each drop moves for: `stride` frames, or as many as it has lived. */
static inline double_lanes seconds_of(const blood_sift *b, size_t i) {
    if (b->stride == 1) {
        return double_lanes_splat(b->dt);
    }
    uint_lanes age = lanes_splat(b->frame) - lanes_load((const uint32_t *)b->born + i);
    return double_lanes_mul(lanes_to_double(lanes_min_signed(age, lanes_splat(b->stride))),
                            double_lanes_splat(b->dt));
}

/* Moves those of `flying` that are clear, by x += (v + g t / 2) t and v += g t. Returns them. */
static inline lane_mask fly(const blood_sift *b, size_t i, lane_mask flying) {
    double_lanes seconds = seconds_of(b, i);
    double_lanes half = double_lanes_mul(seconds, double_lanes_splat(0.5));
    double_lanes gx = double_lanes_splat(b->gravity.x), gy = double_lanes_splat(b->gravity.y);
    double_lanes vx = double_lanes_load(b->vx + i), vy = double_lanes_load(b->vy + i);
    span x = {.from = double_lanes_load(b->x + i)}, y = {.from = double_lanes_load(b->y + i)};
    x.to = advance(x.from, advance(vx, gx, half), seconds);
    y.to = advance(y.from, advance(vy, gy, half), seconds);
    lane_mask clear = flying & clear_of_surfaces(&b->grid, x, y);
    if (b->tiles.needed) {
        clear &= clear_of_world(&b->tiles, x, y);
    }
    double_lanes_store_if(b->x + i, clear, x.to);
    double_lanes_store_if(b->y + i, clear, y.to);
    double_lanes_store_if(b->vx + i, clear, advance(vx, gx, seconds));
    double_lanes_store_if(b->vy + i, clear, advance(vy, gy, seconds));
    return clear;
}

static size_t sift(const blood_sift *block, uint16_t *picked) {
    const blood_sift b = *block;
    const uint_lanes turn = lanes_splat((int32_t)b.turn);
    size_t count = 0;
    size_t i = 0;
    for (; i + LANES <= b.count; i += LANES) {
        uint_lanes tags = lanes_load(b.tags + i);
        lane_mask due = lanes_equal(tags & (BLOOD_TURN | BLOOD_RESTING), turn);
        lane_mask flying = due & lanes_is_zero(tags & BLOOD_SLIDING);
        if (lanes_any(flying)) {
            due ^= fly(&b, i, flying);
        }
        uint32_t left = lanes_bits(due);
        lanes_store_u16(picked + count, lanes_compress(lanes_iota() + (uint32_t)i, left));
        count += lanes_count(left);
    }
    return count + blood_sift_from(block, i, picked + count);
}

static blood_box bound(const double *x, const double *y, size_t count) {
    size_t whole = count / LANES * LANES;
    blood_box last = blood_bound(x + whole, y + whole, count - whole);
    double_lanes low_x = double_lanes_splat(last.low.x), high_x = double_lanes_splat(last.high.x);
    double_lanes low_y = double_lanes_splat(last.low.y), high_y = double_lanes_splat(last.high.y);
    for (size_t i = 0; i < whole; i += LANES) {
        low_x = double_lanes_min(low_x, double_lanes_load(x + i));
        low_y = double_lanes_min(low_y, double_lanes_load(y + i));
        high_x = double_lanes_max(high_x, double_lanes_load(x + i));
        high_y = double_lanes_max(high_y, double_lanes_load(y + i));
    }
    return (blood_box){{double_lanes_least(low_x), double_lanes_least(low_y)},
                       {double_lanes_greatest(high_x), double_lanes_greatest(high_y)}};
}

#endif
