/* platform/lanes.h on AArch64's NEON: four lanes. */
#ifndef PLATFORM_LANES_NEON_H
#define PLATFORM_LANES_NEON_H

#include "platform/lanes/vector_masks.h"

#include <arm_neon.h>

static inline lane_mask lanes_greater(uint_lanes a, uint_lanes b) {
    return (lane_mask)vcgtq_s32((int32x4_t)a, (int32x4_t)b);
}

static inline uint32_t lanes_bits(lane_mask mask) {
    return vaddvq_u32((uint32x4_t)(mask & (uint_lanes){1, 2, 4, 8}));
}

static inline bool lanes_any(lane_mask mask) {
    return vget_lane_u64(vreinterpret_u64_u16(vmovn_u32((uint32x4_t)mask)), 0) != 0;
}

static inline uint_lanes lanes_select(lane_mask mask, uint_lanes yes, uint_lanes no) {
    return (uint_lanes)vbslq_u32((uint32x4_t)mask, (uint32x4_t)yes, (uint32x4_t)no);
}

static inline uint_lanes lanes_min_signed(uint_lanes a, uint_lanes b) {
    return (uint_lanes)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

static inline uint_lanes lanes_max_signed(uint_lanes a, uint_lanes b) {
    return (uint_lanes)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

static inline uint_lanes lanes_max_unsigned(uint_lanes a, uint_lanes b) {
    return (uint_lanes)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

static inline short_lanes short_lanes_min(short_lanes a, short_lanes b) {
    return (short_lanes)vminq_s16((int16x8_t)a, (int16x8_t)b);
}

static inline short_lanes short_lanes_max(short_lanes a, short_lanes b) {
    return (short_lanes)vmaxq_s16((int16x8_t)a, (int16x8_t)b);
}

static inline uint_lanes lanes_abs(uint_lanes a) {
    return (uint_lanes)vabsq_s32((int32x4_t)a);
}

/* A table look-up counts in bytes. */
static inline uint8x16_t neon_bytes_of_words(uint_lanes index) {
    return (uint8x16_t)(index * 0x04040404 + 0x03020100);
}

static inline uint_lanes lanes_permute(uint_lanes values, uint_lanes index) {
    return (uint_lanes)vqtbl1q_u8((uint8x16_t)values, neon_bytes_of_words(index & 3));
}

static inline uint_lanes lanes_lookup(const lanes_table *table, uint_lanes index) {
    const uint8_t *parts = (const uint8_t *)table->parts;
    uint8x16_t bytes = neon_bytes_of_words(index & 31);
    uint8x16_t low = vqtbl4q_u8(vld1q_u8_x4(parts), bytes);
    return (uint_lanes)vqtbx4q_u8(low, vld1q_u8_x4(parts + 64), bytes - 64);
}

static inline uint_lanes lanes_gather(const uint32_t *words, uint_lanes index) {
    return (uint_lanes){words[index[0]], words[index[1]], words[index[2]], words[index[3]]};
}

static inline uint_lanes lanes_gather_bytes(const uint8_t *bytes, uint_lanes index) {
    return (uint_lanes){bytes[index[0]], bytes[index[1]], bytes[index[2]], bytes[index[3]]};
}

static inline uint_lanes lanes_compress(uint_lanes values, uint32_t wanted) {
    uint_lanes positions = (uint_lanes)vdupq_n_u32(lanes_positions(wanted));
    return lanes_permute(values, positions >> (uint_lanes){0, 8, 16, 24});
}

static inline uint_lanes lanes_load_u16(const uint16_t *from) {
    return (uint_lanes)vmovl_u16(vld1_u16(from));
}

static inline void lanes_store_u16(uint16_t *to, uint_lanes values) {
    vst1_u16(to, vmovn_u32((uint32x4_t)values));
}

/* NEON's own min and max order the zeros and pass NaNs on, unlike x86's. */
static inline float_lanes float_lanes_min(float_lanes a, float_lanes b) {
    return float_lanes_select(float_lanes_less(a, b), a, b);
}

static inline float_lanes float_lanes_max(float_lanes a, float_lanes b) {
    return float_lanes_select(float_lanes_less(b, a), a, b);
}

static inline float_lanes float_lanes_sqrt(float_lanes a) {
    return (float_lanes)vsqrtq_f32((float32x4_t)a);
}

static inline lane_mask double_lanes_at_most(double_lanes a, double_lanes b) {
    return (lane_mask)vuzp1q_u32((uint32x4_t)(a.low <= b.low), (uint32x4_t)(a.high <= b.high));
}

static inline double_lanes double_lanes_min(double_lanes a, double_lanes b) {
    return (double_lanes){(double_half)vminq_f64((float64x2_t)a.low, (float64x2_t)b.low),
                          (double_half)vminq_f64((float64x2_t)a.high, (float64x2_t)b.high)};
}

static inline double_lanes double_lanes_max(double_lanes a, double_lanes b) {
    return (double_lanes){(double_half)vmaxq_f64((float64x2_t)a.low, (float64x2_t)b.low),
                          (double_half)vmaxq_f64((float64x2_t)a.high, (float64x2_t)b.high)};
}

static inline double_lanes lanes_to_double(uint_lanes a) {
    return (double_lanes){(double_half)vcvtq_f64_s64(vmovl_s32(vget_low_s32((int32x4_t)a))),
                          (double_half)vcvtq_f64_s64(vmovl_high_s32((int32x4_t)a))};
}

/* The conversion and the narrowing both saturate, and a NaN gives 0, so the clamp can come last. */
static inline uint_lanes double_lanes_to_index(double_lanes place, int32_t low, int32_t high) {
    int32x2_t first = vqmovn_s64(vcvtq_s64_f64((float64x2_t)place.low));
    uint_lanes whole = (uint_lanes)vqmovn_high_s64(first, vcvtq_s64_f64((float64x2_t)place.high));
    return lanes_min_signed(lanes_max_signed(whole, lanes_splat(low)), lanes_splat(high));
}

static inline void double_lanes_store_if(double *to, lane_mask mask, double_lanes value) {
    uint64x2_t low = (uint64x2_t)vzip1q_u32((uint32x4_t)mask, (uint32x4_t)mask);
    uint64x2_t high = (uint64x2_t)vzip2q_u32((uint32x4_t)mask, (uint32x4_t)mask);
    vst1q_f64(to, vbslq_f64(low, (float64x2_t)value.low, vld1q_f64(to)));
    vst1q_f64(to + 2, vbslq_f64(high, (float64x2_t)value.high, vld1q_f64(to + 2)));
}

/* A bit for each of eight flags. */
static inline uint32_t neon_bits_u16(uint16x8_t flags) {
    return vaddvq_u16(flags & (uint16x8_t){1, 2, 4, 8, 16, 32, 64, 128});
}

static inline uint32_t lanes_differ_u16x32(const uint16_t *a, const uint16_t *b) {
    uint32_t alike = 0;
    for (int i = 0; i < 32; i += 8) {
        alike |= neon_bits_u16(vceqq_u16(vld1q_u16(a + i), vld1q_u16(b + i))) << i;
    }
    return ~alike;
}

static inline uint32_t lanes_nonzero_u32x32(const uint32_t *values) {
    uint32_t zero = 0;
    for (int i = 0; i < 32; i += 8) {
        uint16x8_t low = (uint16x8_t)vceqzq_u32(vld1q_u32(values + i));
        uint16x8_t high = (uint16x8_t)vceqzq_u32(vld1q_u32(values + i + 4));
        zero |= neon_bits_u16(vuzp1q_u16(low, high)) << i;
    }
    return ~zero;
}

#endif
