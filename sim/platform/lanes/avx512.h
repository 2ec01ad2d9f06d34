/* platform/lanes.h on AVX-512 (F, BW, DQ and VL): sixteen lanes. */
#ifndef PLATFORM_LANES_AVX512_H
#define PLATFORM_LANES_AVX512_H

#include <immintrin.h>

static inline lane_mask lanes_greater(uint_lanes a, uint_lanes b) {
    return _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b);
}

static inline lane_mask lanes_equal(uint_lanes a, uint_lanes b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

static inline lane_mask lanes_is_zero(uint_lanes a) {
    return _mm512_testn_epi32_mask((__m512i)a, (__m512i)a);
}

static inline uint32_t lanes_bits(lane_mask mask) {
    return mask;
}

static inline bool lanes_any(lane_mask mask) {
    return mask != 0;
}

static inline uint_lanes lanes_select(lane_mask mask, uint_lanes yes, uint_lanes no) {
    return (uint_lanes)_mm512_mask_mov_epi32((__m512i)no, mask, (__m512i)yes);
}

static inline uint_lanes lanes_add_if(lane_mask mask, uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm512_mask_add_epi32((__m512i)a, mask, (__m512i)a, (__m512i)b);
}

static inline uint_lanes lanes_or_if(lane_mask mask, uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm512_mask_or_epi32((__m512i)a, mask, (__m512i)a, (__m512i)b);
}

static inline uint_lanes lanes_min_signed(uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

static inline uint_lanes lanes_max_signed(uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

static inline uint_lanes lanes_max_unsigned(uint_lanes a, uint_lanes b) {
    return (uint_lanes)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

static inline short_lanes short_lanes_min(short_lanes a, short_lanes b) {
    return (short_lanes)_mm512_min_epi16((__m512i)a, (__m512i)b);
}

static inline short_lanes short_lanes_max(short_lanes a, short_lanes b) {
    return (short_lanes)_mm512_max_epi16((__m512i)a, (__m512i)b);
}

static inline uint_lanes lanes_abs(uint_lanes a) {
    return (uint_lanes)_mm512_abs_epi32((__m512i)a);
}

static inline uint_lanes lanes_bit_at(uint_lanes index) {
    return (uint_lanes)_mm512_rolv_epi32(_mm512_set1_epi32(1), (__m512i)index);
}

static inline uint_lanes lanes_permute(uint_lanes values, uint_lanes index) {
    return (uint_lanes)_mm512_permutexvar_epi32((__m512i)index, (__m512i)values);
}

static inline uint_lanes lanes_lookup(const lanes_table *table, uint_lanes index) {
    return (uint_lanes)_mm512_permutex2var_epi32((__m512i)table->parts[0], (__m512i)index,
                                                 (__m512i)table->parts[1]);
}

/* Without optimisation, gcc's gathers are macros that convert their own masks. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"

static inline uint_lanes lanes_gather(const uint32_t *words, uint_lanes index) {
    return (uint_lanes)_mm512_i32gather_epi32((__m512i)index, words, 4);
}

static inline uint_lanes lanes_gather_bytes(const uint8_t *bytes, uint_lanes index) {
    return (uint_lanes)_mm512_i32gather_epi32((__m512i)index, bytes, 1) & UINT8_MAX;
}

#pragma GCC diagnostic pop

static inline uint_lanes lanes_compress(uint_lanes values, uint32_t wanted) {
    return (uint_lanes)_mm512_mask_compress_epi32((__m512i)values, (lane_mask)wanted,
                                                  (__m512i)values);
}

static inline uint_lanes lanes_load_u16(const uint16_t *from) {
    __m256i narrow = _mm256_loadu_si256((const __m256i *)(const void *)from);
    return (uint_lanes)_mm512_cvtepu16_epi32(narrow);
}

static inline void lanes_store_u16(uint16_t *to, uint_lanes values) {
    __m256i narrow = _mm512_cvtepi32_epi16((__m512i)values);
    memcpy(to, &narrow, sizeof narrow);
}

static inline lane_mask float_lanes_less(float_lanes a, float_lanes b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

static inline float_lanes float_lanes_min(float_lanes a, float_lanes b) {
    return _mm512_min_ps(a, b);
}

static inline float_lanes float_lanes_max(float_lanes a, float_lanes b) {
    return _mm512_max_ps(a, b);
}

static inline float_lanes float_lanes_sqrt(float_lanes a) {
    return _mm512_sqrt_ps(a);
}

static inline lane_mask double_lanes_at_most(double_lanes a, double_lanes b) {
    return _mm512_kunpackb(_mm512_cmp_pd_mask(a.high, b.high, _CMP_LE_OQ),
                           _mm512_cmp_pd_mask(a.low, b.low, _CMP_LE_OQ));
}

static inline double_lanes double_lanes_min(double_lanes a, double_lanes b) {
    return (double_lanes){_mm512_min_pd(a.low, b.low), _mm512_min_pd(a.high, b.high)};
}

static inline double_lanes double_lanes_max(double_lanes a, double_lanes b) {
    return (double_lanes){_mm512_max_pd(a.low, b.low), _mm512_max_pd(a.high, b.high)};
}

static inline double_lanes lanes_to_double(uint_lanes a) {
    return (double_lanes){_mm512_cvtepi32_pd(_mm512_castsi512_si256((__m512i)a)),
                          _mm512_cvtepi32_pd(_mm512_extracti64x4_epi64((__m512i)a, 1))};
}

/* With a NaN, this set's max gives its second operand. */
static inline uint_lanes double_lanes_to_index(double_lanes place, int32_t low, int32_t high) {
    place = double_lanes_max(place, double_lanes_splat(low));
    place = double_lanes_min(place, double_lanes_splat(high));
    return (uint_lanes)_mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvttpd_epi32(place.low)),
                                          _mm512_cvttpd_epi32(place.high), 1);
}

static inline void double_lanes_store_if(double *to, lane_mask mask, double_lanes value) {
    _mm512_mask_storeu_pd(to, (__mmask8)mask, value.low);
    _mm512_mask_storeu_pd(to + 8, (__mmask8)(mask >> 8), value.high);
}

static inline uint32_t lanes_differ_u16x32(const uint16_t *a, const uint16_t *b) {
    __m512i difference = _mm512_xor_si512(_mm512_loadu_si512(a), _mm512_loadu_si512(b));
    return _mm512_test_epi16_mask(difference, difference);
}

static inline uint32_t lanes_nonzero_u16x32(const uint16_t *values) {
    __m512i row = _mm512_loadu_si512(values);
    return _mm512_test_epi16_mask(row, row);
}

static inline uint32_t lanes_nonzero_u32x32(const uint32_t *values) {
    return ~(lanes_bits(lanes_is_zero(lanes_load(values))) |
             lanes_bits(lanes_is_zero(lanes_load(values + 16))) << 16);
}

#endif
