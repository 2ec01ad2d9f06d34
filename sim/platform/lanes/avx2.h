/* platform/lanes.h on AVX2: eight lanes. */
#ifndef PLATFORM_LANES_AVX2_H
#define PLATFORM_LANES_AVX2_H

#include "platform/lanes/vector_masks.h"

#include <immintrin.h>

/* Not the intrinsic, since gcc makes two instructions of "> -1". */
static inline lane_mask lanes_greater(uint_lanes a, uint_lanes b) {
    lane_mask mask;
    __asm__("vpcmpgtd %2, %1, %0" : "=x"(mask) : "x"(a), "x"(b));
    return mask;
}

static inline uint32_t lanes_bits(lane_mask mask) {
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
}

static inline bool lanes_any(lane_mask mask) {
    return lanes_bits(mask) != 0;
}

/* Looks only at the mask's signs, which lanes_lookup relies on. Given the intrinsic, gcc spreads
 * the signs of a mask that is used twice. */
static inline uint_lanes lanes_select(lane_mask mask, uint_lanes yes, uint_lanes no) {
    uint_lanes chosen;
    __asm__("vblendvps %3, %2, %1, %0" : "=x"(chosen) : "x"(no), "x"(yes), "x"(mask));
    return chosen;
}

static inline uint_lanes lanes_min_signed(uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

static inline uint_lanes lanes_max_signed(uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

static inline uint_lanes lanes_max_unsigned(uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

static inline short_lanes short_lanes_min(short_lanes a, short_lanes b) {
    return (short_lanes)_mm256_min_epi16((__m256i)a, (__m256i)b);
}

static inline short_lanes short_lanes_max(short_lanes a, short_lanes b) {
    return (short_lanes)_mm256_max_epi16((__m256i)a, (__m256i)b);
}

static inline uint_lanes lanes_abs(uint_lanes a) {
    return (uint_lanes)_mm256_abs_epi32((__m256i)a);
}

static inline uint_lanes lanes_permute(uint_lanes values, uint_lanes index) {
    return (uint_lanes)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)index);
}

static inline uint_lanes lanes_lookup(const lanes_table *table, uint_lanes index) {
    const uint_lanes *parts = table->parts;
    uint_lanes low =
        lanes_select(index << 28, lanes_permute(parts[1], index), lanes_permute(parts[0], index));
    uint_lanes high =
        lanes_select(index << 28, lanes_permute(parts[3], index), lanes_permute(parts[2], index));
    return lanes_select(index << 27, high, low);
}

static inline uint_lanes lanes_gather(const uint32_t *words, uint_lanes index) {
    return (uint_lanes)_mm256_i32gather_epi32((const int *)words, (__m256i)index, 4);
}

/* Plain loads beat a gather on most processors that stop at AVX2. */
static inline uint_lanes lanes_gather_bytes(const uint8_t *bytes, uint_lanes index) {
    __m128i found = _mm_cvtsi32_si128(bytes[index[0]]);
    found = _mm_insert_epi8(found, (char)bytes[index[1]], 1);
    found = _mm_insert_epi8(found, (char)bytes[index[2]], 2);
    found = _mm_insert_epi8(found, (char)bytes[index[3]], 3);
    found = _mm_insert_epi8(found, (char)bytes[index[4]], 4);
    found = _mm_insert_epi8(found, (char)bytes[index[5]], 5);
    found = _mm_insert_epi8(found, (char)bytes[index[6]], 6);
    found = _mm_insert_epi8(found, (char)bytes[index[7]], 7);
    return (uint_lanes)_mm256_cvtepu8_epi32(found);
}

/* For each byte, the positions of its bits that are set. pext would find them too, but takes
 * hundreds of cycles on processors before Zen 3. */
extern const uint64_t avx2_bit_positions[256];

static inline uint_lanes lanes_compress(uint_lanes values, uint32_t wanted) {
    __m128i order = _mm_loadl_epi64((const __m128i *)(const void *)&avx2_bit_positions[wanted]);
    return lanes_permute(values, (uint_lanes)_mm256_cvtepu8_epi32(order));
}

static inline __m128i avx2_low(uint_lanes a) {
    return _mm256_castsi256_si128((__m256i)a);
}

static inline __m128i avx2_high(uint_lanes a) {
    return _mm256_extracti128_si256((__m256i)a, 1);
}

static inline uint_lanes lanes_load_u16(const uint16_t *from) {
    return (uint_lanes)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(const void *)from));
}

static inline void lanes_store_u16(uint16_t *to, uint_lanes values) {
    __m128i narrow = _mm_packus_epi32(avx2_low(values), avx2_high(values));
    memcpy(to, &narrow, sizeof narrow);
}

static inline float_lanes float_lanes_min(float_lanes a, float_lanes b) {
    return _mm256_min_ps(a, b);
}

static inline float_lanes float_lanes_max(float_lanes a, float_lanes b) {
    return _mm256_max_ps(a, b);
}

static inline float_lanes float_lanes_sqrt(float_lanes a) {
    return _mm256_sqrt_ps(a);
}

/* Packing works within each half of a register, so it leaves the quarters as 0, 2, 1, 3. */
static inline __m256i avx2_order_quarters(__m256i packed) {
    return _mm256_permute4x64_epi64(packed, 0xd8);
}

static inline lane_mask double_lanes_at_most(double_lanes a, double_lanes b) {
    __m256i low = (__m256i)_mm256_cmp_pd(a.low, b.low, _CMP_LE_OQ);
    __m256i high = (__m256i)_mm256_cmp_pd(a.high, b.high, _CMP_LE_OQ);
    return (lane_mask)avx2_order_quarters(_mm256_packs_epi32(low, high));
}

static inline double_lanes double_lanes_min(double_lanes a, double_lanes b) {
    return (double_lanes){_mm256_min_pd(a.low, b.low), _mm256_min_pd(a.high, b.high)};
}

static inline double_lanes double_lanes_max(double_lanes a, double_lanes b) {
    return (double_lanes){_mm256_max_pd(a.low, b.low), _mm256_max_pd(a.high, b.high)};
}

static inline double_lanes lanes_to_double(uint_lanes a) {
    return (double_lanes){_mm256_cvtepi32_pd(avx2_low(a)), _mm256_cvtepi32_pd(avx2_high(a))};
}

/* A NaN, or what is too low to fit, converts to INT32_MIN, so the lower clamp can come after. */
static inline uint_lanes double_lanes_to_index(double_lanes place, int32_t low, int32_t high) {
    place = double_lanes_min(double_lanes_splat(high), place);
    __m256i whole =
        _mm256_set_m128i(_mm256_cvttpd_epi32(place.high), _mm256_cvttpd_epi32(place.low));
    return lanes_max_signed((uint_lanes)whole, lanes_splat(low));
}

/* A masked store is microcoded on AMD's processors. */
static inline void double_lanes_store_if(double *to, lane_mask mask, double_lanes value) {
    double_lanes old = double_lanes_load(to);
    __m256d low = (__m256d)_mm256_cvtepi32_epi64(avx2_low(mask));
    __m256d high = (__m256d)_mm256_cvtepi32_epi64(avx2_high(mask));
    _mm256_storeu_pd(to, _mm256_blendv_pd(old.low, value.low, low));
    _mm256_storeu_pd(to + 4, _mm256_blendv_pd(old.high, value.high, high));
}

static inline __m256i avx2_load(const void *values, size_t index) {
    return _mm256_loadu_si256((const __m256i *)values + index);
}

static inline uint32_t lanes_differ_u16x32(const uint16_t *a, const uint16_t *b) {
    __m256i low = _mm256_cmpeq_epi16(avx2_load(a, 0), avx2_load(b, 0));
    __m256i high = _mm256_cmpeq_epi16(avx2_load(a, 1), avx2_load(b, 1));
    return ~(uint32_t)_mm256_movemask_epi8(avx2_order_quarters(_mm256_packs_epi16(low, high)));
}

static inline uint32_t lanes_nonzero_u32x32(const uint32_t *values) {
    uint32_t zero = 0;
    for (int i = 0; i < 32; i += LANES) {
        zero |= lanes_bits(lanes_is_zero(lanes_load(values + i))) << i;
    }
    return ~zero;
}

#endif
