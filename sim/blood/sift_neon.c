/* The NEON kernel: two drops at a time. A mask is a vector of two 32-bit lanes. */
#include "blood/sift.h"

#include <arm_neon.h>

static inline float64x2_t advance(float64x2_t from, float64x2_t along, float64x2_t t) {
    return vaddq_f64(from, vmulq_f64(along, t));
}

/* The conversion and the narrowing both saturate, so the clamp can come after them. */
static inline int32x2_t indices(float64x2_t place, int32_t low, int32_t high) {
    return vmin_s32(vmax_s32(vqmovn_s64(vcvtq_s64_f64(place)), vdup_n_s32(low)), vdup_n_s32(high));
}

static inline int32x2_t cells(float64x2_t metres, double origin, double per_metre, int32_t count) {
    return indices(vmulq_n_f64(vsubq_f64(metres, vdupq_n_f64(origin)), per_metre), 0, count - 1);
}

static inline uint32x2_t clear_of_surfaces(const blood_grid *grid, float64x2_t x, float64x2_t y,
                                           float64x2_t to_x, float64x2_t to_y) {
    const blood_lattice *fine = &grid->fine;
    int32x2_t column = cells(x, fine->origin.x, fine->per_metre, fine->columns);
    int32x2_t row = cells(y, fine->origin.y, fine->per_metre, fine->rows);
    int32x2_t to_column = cells(to_x, fine->origin.x, fine->per_metre, fine->columns);
    int32x2_t to_row = cells(to_y, fine->origin.y, fine->per_metre, fine->rows);
    int32x2_t steps = vmax_s32(vabd_s32(to_column, column), vabd_s32(to_row, row));
    int32x2_t cell =
        vmla_n_s32(vhadd_s32(column, to_column), vhadd_s32(row, to_row), fine->columns);
    int32x2_t clearance = vset_lane_s32(grid->clearance[vget_lane_s32(cell, 1)],
                                        vdup_n_s32(grid->clearance[vget_lane_s32(cell, 0)]), 1);
    return vclt_s32(vrshr_n_s32(steps, 1), clearance);
}

static inline uint32x2_t tiles_under(const blood_tiles *tiles, float64x2_t from, float64x2_t to) {
    float64x2_t place =
        advance(vdupq_n_f64(BLOOD_TILE_CENTRE), vminq_f64(from, to), vdupq_n_f64(tiles->per_metre));
    return vreinterpret_u32_s32(indices(place, BLOOD_TILES, BLOOD_TILE_RANGE - 1));
}

static inline uint32x2_t clear_of_world(const blood_tiles *tiles, float64x2_t x, float64x2_t y,
                                        float64x2_t to_x, float64x2_t to_y) {
    uint32x2_t column = tiles_under(tiles, x, to_x);
    uint32x2_t row = tiles_under(tiles, y, to_y);
    uint32x2_t slot = vand_u32(vsli_n_u32(column, row, BLOOD_TILE_BITS),
                               vdup_n_u32(BLOOD_TILES * BLOOD_TILES - 1));
    uint32x2_t tag =
        vsli_n_u32(vshr_n_u32(column, BLOOD_TILE_BITS), vshr_n_u32(row, BLOOD_TILE_BITS), 15);
    uint32x2_t entry = vset_lane_u32(tiles->entries[vget_lane_u32(slot, 1)],
                                     vdup_n_u32(tiles->entries[vget_lane_u32(slot, 0)]), 1);
    float64x2_t reach = vmaxq_f64(vabdq_f64(to_x, x), vabdq_f64(to_y, y));
    return vand_u32(vceq_u32(entry, tag), vmovn_u64(vcleq_f64(reach, vdupq_n_f64(tiles->size))));
}

static inline float64x2_t seconds_of(const blood_sift *b, size_t i) {
    if (b->stride == 1) {
        return vdupq_n_f64(b->dt);
    }
    int32x2_t age =
        vmin_s32(vsub_s32(vdup_n_s32(b->frame), vld1_s32(b->born + i)), vdup_n_s32(b->stride));
    return vmulq_n_f64(vcvtq_f64_s64(vmovl_s32(age)), b->dt);
}

/* Moves those of `lanes` that are clear, and returns them. */
static inline uint32x2_t fly(const blood_sift *b, size_t i, uint32x2_t lanes) {
    float64x2_t seconds = seconds_of(b, i);
    float64x2_t half = vmulq_n_f64(seconds, 0.5);
    float64x2_t gx = vdupq_n_f64(b->gravity.x);
    float64x2_t gy = vdupq_n_f64(b->gravity.y);
    float64x2_t x = vld1q_f64(b->x + i);
    float64x2_t y = vld1q_f64(b->y + i);
    float64x2_t vx = vld1q_f64(b->vx + i);
    float64x2_t vy = vld1q_f64(b->vy + i);
    float64x2_t to_x = advance(x, advance(vx, gx, half), seconds);
    float64x2_t to_y = advance(y, advance(vy, gy, half), seconds);
    lanes = vand_u32(lanes, clear_of_surfaces(&b->grid, x, y, to_x, to_y));
    if (b->tiles.needed) {
        lanes = vand_u32(lanes, clear_of_world(&b->tiles, x, y, to_x, to_y));
    }
    uint64x2_t moved = vreinterpretq_u64_s64(vmovl_s32(vreinterpret_s32_u32(lanes)));
    vst1q_f64(b->x + i, vbslq_f64(moved, to_x, x));
    vst1q_f64(b->y + i, vbslq_f64(moved, to_y, y));
    vst1q_f64(b->vx + i, vbslq_f64(moved, advance(vx, gx, seconds), vx));
    vst1q_f64(b->vy + i, vbslq_f64(moved, advance(vy, gy, seconds), vy));
    return lanes;
}

static size_t sift(const blood_sift *block, uint16_t *picked) {
    const blood_sift b = *block;
    size_t count = 0;
    size_t i = 0;
    for (; i + 2 <= b.count; i += 2) {
        uint32x2_t tags = vld1_u32(b.tags + i);
        uint32x2_t due =
            vceq_u32(vand_u32(tags, vdup_n_u32(BLOOD_TURN | BLOOD_RESTING)), vdup_n_u32(b.turn));
        uint32x2_t flying = vbic_u32(due, vtst_u32(tags, vdup_n_u32(BLOOD_SLIDING)));
        if (vget_lane_u64(vreinterpret_u64_u32(flying), 0) != 0) {
            due = veor_u32(due, fly(&b, i, flying));
        }
        picked[count] = (uint16_t)i;
        count += vget_lane_u32(due, 0) & 1;
        picked[count] = (uint16_t)(i + 1);
        count += vget_lane_u32(due, 1) & 1;
    }
    return count + blood_sift_from(block, i, picked + count);
}

static blood_box bound(const double *x, const double *y, size_t count) {
    size_t whole = count / 2 * 2;
    blood_box last = blood_bound(x + whole, y + whole, count - whole);
    float64x2_t low[2] = {vdupq_n_f64(last.low.x), vdupq_n_f64(last.low.y)};
    float64x2_t high[2] = {vdupq_n_f64(last.high.x), vdupq_n_f64(last.high.y)};
    for (size_t i = 0; i < whole; i += 2) {
        low[0] = vminq_f64(low[0], vld1q_f64(x + i));
        low[1] = vminq_f64(low[1], vld1q_f64(y + i));
        high[0] = vmaxq_f64(high[0], vld1q_f64(x + i));
        high[1] = vmaxq_f64(high[1], vld1q_f64(y + i));
    }
    return (blood_box){{vminvq_f64(low[0]), vminvq_f64(low[1])},
                       {vmaxvq_f64(high[0]), vmaxvq_f64(high[1])}};
}

const blood_kernel blood_kernel_neon = {sift, bound};
