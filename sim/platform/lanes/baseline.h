/* platform/lanes.h in plain C, for any processor: four lanes. Every x86-64 has SSE2, which is used
 * where a compiler would not find it. */
#ifndef PLATFORM_LANES_BASELINE_H
#define PLATFORM_LANES_BASELINE_H

#include "platform/lanes/vector_masks.h"

static inline lane_mask lanes_greater(uint_lanes a, uint_lanes b) {
    return (lane_mask)((int_lanes)a > (int_lanes)b);
}

static inline bool lanes_any(lane_mask mask) {
    return lanes_bits(mask) != 0;
}

static inline uint_lanes lanes_select(lane_mask mask, uint_lanes yes, uint_lanes no) {
    return (yes & mask) | (no & ~mask);
}

static inline uint_lanes lanes_min_signed(uint_lanes a, uint_lanes b) {
    return lanes_select(lanes_greater(a, b), b, a);
}

static inline uint_lanes lanes_max_signed(uint_lanes a, uint_lanes b) {
    return lanes_select(lanes_greater(a, b), a, b);
}

static inline uint_lanes lanes_max_unsigned(uint_lanes a, uint_lanes b) {
    return lanes_select((lane_mask)(a > b), a, b);
}

static inline uint_lanes lanes_abs(uint_lanes a) {
    return lanes_max_signed(a, -a);
}

static inline uint_lanes lanes_permute(uint_lanes values, uint_lanes index) {
    index &= 3;
    return (uint_lanes){values[index[0]], values[index[1]], values[index[2]], values[index[3]]};
}

static inline uint_lanes lanes_lookup(const lanes_table *table, uint_lanes index) {
    uint_lanes found = {0};
    for (int i = 0; i < LANES; i++) {
        found[i] = table->parts[index[i] % LANES_TABLE / LANES][index[i] % LANES];
    }
    return found;
}

static inline uint_lanes lanes_gather(const uint32_t *words, uint_lanes index) {
    return (uint_lanes){words[index[0]], words[index[1]], words[index[2]], words[index[3]]};
}

static inline uint_lanes lanes_gather_bytes(const uint8_t *bytes, uint_lanes index) {
    return (uint_lanes){bytes[index[0]], bytes[index[1]], bytes[index[2]], bytes[index[3]]};
}

static inline uint_lanes lanes_compress(uint_lanes values, uint32_t wanted) {
    uint32_t order = lanes_positions(wanted);
    return (uint_lanes){values[order & 3], values[order >> 8 & 3], values[order >> 16 & 3],
                        values[order >> 24]};
}

static inline uint_lanes lanes_load_u16(const uint16_t *from) {
    return (uint_lanes){from[0], from[1], from[2], from[3]};
}

static inline void lanes_store_u16(uint16_t *to, uint_lanes values) {
    for (int i = 0; i < LANES; i++) {
        to[i] = (uint16_t)values[i];
    }
}

static inline double baseline_double(double_lanes a, int lane) {
    return lane < 2 ? a.low[lane] : a.high[lane - 2];
}

static inline lane_mask double_lanes_at_most(double_lanes a, double_lanes b) {
    lane_mask mask = {0};
    for (int i = 0; i < LANES; i++) {
        mask[i] = baseline_double(a, i) <= baseline_double(b, i) ? UINT32_MAX : 0;
    }
    return mask;
}

static inline double_lanes double_lanes_min(double_lanes a, double_lanes b) {
    for (int i = 0; i < LANES / 2; i++) {
        a.low[i] = a.low[i] < b.low[i] ? a.low[i] : b.low[i];
        a.high[i] = a.high[i] < b.high[i] ? a.high[i] : b.high[i];
    }
    return a;
}

static inline double_lanes double_lanes_max(double_lanes a, double_lanes b) {
    for (int i = 0; i < LANES / 2; i++) {
        a.low[i] = a.low[i] > b.low[i] ? a.low[i] : b.low[i];
        a.high[i] = a.high[i] > b.high[i] ? a.high[i] : b.high[i];
    }
    return a;
}

static inline double_lanes lanes_to_double(uint_lanes a) {
    int_lanes whole = (int_lanes)a;
    return (double_lanes){{whole[0], whole[1]}, {whole[2], whole[3]}};
}

static inline uint_lanes double_lanes_to_index(double_lanes place, int32_t low, int32_t high) {
    place = double_lanes_max(place, double_lanes_splat(low));
    place = double_lanes_min(place, double_lanes_splat(high));
    return (uint_lanes)(int_lanes){(int32_t)place.low[0], (int32_t)place.low[1],
                                   (int32_t)place.high[0], (int32_t)place.high[1]};
}

static inline void double_lanes_store_if(double *to, lane_mask mask, double_lanes value) {
    for (int i = 0; i < LANES; i++) {
        to[i] = mask[i] ? baseline_double(value, i) : to[i];
    }
}

#if defined(__SSE2__) && !defined(LANES_PLAIN)
#include <emmintrin.h>

static inline short_lanes short_lanes_min(short_lanes a, short_lanes b) {
    return (short_lanes)_mm_min_epi16((__m128i)a, (__m128i)b);
}

static inline short_lanes short_lanes_max(short_lanes a, short_lanes b) {
    return (short_lanes)_mm_max_epi16((__m128i)a, (__m128i)b);
}

static inline uint32_t lanes_bits(lane_mask mask) {
    return (uint32_t)_mm_movemask_ps((__m128)mask);
}

static inline float_lanes float_lanes_min(float_lanes a, float_lanes b) {
    return _mm_min_ps(a, b);
}

static inline float_lanes float_lanes_max(float_lanes a, float_lanes b) {
    return _mm_max_ps(a, b);
}

static inline float_lanes float_lanes_sqrt(float_lanes a) {
    return _mm_sqrt_ps(a);
}

static inline __m128i sse2_load(const void *values, size_t index) {
    return _mm_loadu_si128((const __m128i *)values + index);
}

static inline uint32_t lanes_differ_u16x32(const uint16_t *a, const uint16_t *b) {
    uint32_t alike = 0;
    for (size_t i = 0; i < 4; i += 2) {
        __m128i low = _mm_cmpeq_epi16(sse2_load(a, i), sse2_load(b, i));
        __m128i high = _mm_cmpeq_epi16(sse2_load(a, i + 1), sse2_load(b, i + 1));
        alike |= (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << 8 * i;
    }
    return ~alike;
}

/* Packing saturates, so only a zero gives a zero. */
static inline uint32_t lanes_nonzero_u32x32(const uint32_t *values) {
    uint16_t narrow[32];
    for (size_t i = 0; i < 4; i++) {
        _mm_storeu_si128((__m128i *)(void *)narrow + i,
                         _mm_packs_epi32(sse2_load(values, 2 * i), sse2_load(values, 2 * i + 1)));
    }
    return lanes_nonzero_u16x32(narrow);
}

#else

static inline short_lanes short_lanes_min(short_lanes a, short_lanes b) {
    return b ^ ((a ^ b) & (a < b));
}

static inline short_lanes short_lanes_max(short_lanes a, short_lanes b) {
    return b ^ ((a ^ b) & (a > b));
}

static inline uint32_t lanes_bits(lane_mask mask) {
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
}

static inline float_lanes float_lanes_min(float_lanes a, float_lanes b) {
    return float_lanes_select(float_lanes_less(a, b), a, b);
}

static inline float_lanes float_lanes_max(float_lanes a, float_lanes b) {
    return float_lanes_select(float_lanes_less(b, a), a, b);
}

static inline float_lanes float_lanes_sqrt(float_lanes a) {
    for (int i = 0; i < LANES; i++) {
        a[i] = __builtin_sqrtf(a[i]);
    }
    return a;
}

/* Weights from a table, unlike shifts, let a compiler vectorise this. */
static inline uint32_t lanes_differ_u16x32(const uint16_t *a, const uint16_t *b) {
    static const uint16_t weights[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                       256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t alike = 0;
    for (size_t first = 0; first < 32; first += 16) {
        uint16_t half = 0;
        for (size_t i = 0; i < 16; i++) {
            half |= a[first + i] == b[first + i] ? weights[i] : 0;
        }
        alike |= (uint32_t)half << first;
    }
    return ~alike;
}

static inline uint32_t lanes_nonzero_u32x32(const uint32_t *values) {
    uint16_t narrow[32];
    for (size_t i = 0; i < 32; i++) {
        narrow[i] = values[i] != 0;
    }
    return lanes_nonzero_u16x32(narrow);
}

#endif

#endif
