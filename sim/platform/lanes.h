/* Vector lanes (SIMD): one interface, with a form for each instruction set in platform/lanes.
 *
 * A kernel's body is written once, in a header. For each instruction set, a small file that is
 * built with that set's flags defines LANES_AVX2 or LANES_AVX512 and includes the body. A file that
 * defines neither gets what every processor of its kind has: NEON, SSE2 or plain C.
 *
 * C's operators work lane by lane on uint_lanes, int_lanes and float_lanes, a cast between them
 * keeps the bits, and v[i] is one lane. Masks take &, | and ^. Nothing needs aligned memory.
 * Arithmetic rounds as scalar arithmetic does, so a lane's bits do not depend on the form. */
#ifndef PLATFORM_LANES_H
#define PLATFORM_LANES_H

#include "platform/bits.h"

#include <string.h>

#if defined(LANES_AVX512)
enum { LANES = 16 };
#elif defined(LANES_AVX2)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

typedef uint32_t uint_lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t int_lanes __attribute__((vector_size(4 * LANES)));
typedef float float_lanes __attribute__((vector_size(4 * LANES)));

/* As many doubles take two registers. */
typedef double double_half __attribute__((vector_size(4 * LANES)));
typedef struct double_lanes {
    double_half low, high;
} double_lanes;

/* Twice as many 16-bit ones fill a register. */
enum { SHORT_LANES = 2 * LANES };
typedef int16_t short_lanes __attribute__((vector_size(4 * LANES)));
typedef uint16_t ushort_lanes __attribute__((vector_size(4 * LANES)));

/* A flag for each lane: a bit where there are mask registers, or else all ones or all zeros. */
#ifdef LANES_AVX512
typedef uint16_t lane_mask;
#else
typedef uint_lanes lane_mask;
#endif

/* 32 words that stay in registers, to be looked up by a shuffle and not by a gather. */
enum { LANES_TABLE = 32 };
typedef struct lanes_table {
    uint_lanes parts[LANES_TABLE / LANES];
} lanes_table;

/* Masks. Comparisons are signed, and lane 0 is bit 0. */
static inline lane_mask lanes_greater(uint_lanes a, uint_lanes b);
static inline lane_mask lanes_equal(uint_lanes a, uint_lanes b);
static inline lane_mask lanes_is_zero(uint_lanes a);
static inline uint32_t lanes_bits(lane_mask mask);
static inline bool lanes_any(lane_mask mask);
static inline uint_lanes lanes_select(lane_mask mask, uint_lanes yes, uint_lanes no);
static inline uint_lanes lanes_add_if(lane_mask mask, uint_lanes a, uint_lanes b); /* or else a */
static inline uint_lanes lanes_or_if(lane_mask mask, uint_lanes a, uint_lanes b);  /* or else a */

/* Integers. */
static inline uint_lanes lanes_min_signed(uint_lanes a, uint_lanes b);
static inline uint_lanes lanes_max_signed(uint_lanes a, uint_lanes b);
static inline uint_lanes lanes_max_unsigned(uint_lanes a, uint_lanes b);
static inline uint_lanes lanes_abs(uint_lanes a);
static inline uint_lanes lanes_bit_at(uint_lanes index); /* 1 << index % 32 */
static inline short_lanes short_lanes_min(short_lanes a, short_lanes b);
static inline short_lanes short_lanes_max(short_lanes a, short_lanes b);

/* Look-ups. The first two take their index modulo LANES and 32. The last may read 3 bytes past one
 * that it wants. */
static inline uint_lanes lanes_permute(uint_lanes values, uint_lanes index);
static inline uint_lanes lanes_lookup(const lanes_table *table, uint_lanes index);
static inline uint_lanes lanes_gather(const uint32_t *words, uint_lanes index);
static inline uint_lanes lanes_gather_bytes(const uint8_t *bytes, uint_lanes index);

/* Left-packing: the lanes whose bits are `wanted` come first, in order. The rest are undefined. */
static inline uint_lanes lanes_compress(uint_lanes values, uint32_t wanted);

/* To be stored, every lane must be below 65536. */
static inline uint_lanes lanes_load_u16(const uint16_t *from);
static inline void lanes_store_u16(uint16_t *to, uint_lanes values);

/* Floats. min is exactly a < b ? a : b, and max a > b ? a : b, even for zeros and NaNs. */
static inline lane_mask float_lanes_less(float_lanes a, float_lanes b);
static inline float_lanes float_lanes_min(float_lanes a, float_lanes b);
static inline float_lanes float_lanes_max(float_lanes a, float_lanes b);
static inline float_lanes float_lanes_sqrt(float_lanes a);

/* Doubles. Of two zeros, or with a NaN, min and max may give either: they are for bounds. */
static inline lane_mask double_lanes_at_most(double_lanes a, double_lanes b);
static inline double_lanes double_lanes_min(double_lanes a, double_lanes b);
static inline double_lanes double_lanes_max(double_lanes a, double_lanes b);
static inline double_lanes lanes_to_double(uint_lanes a); /* signed */

/* Clamps to 0 <= low <= high, and truncates. A NaN gives `low`. */
static inline uint_lanes double_lanes_to_index(double_lanes place, int32_t low, int32_t high);

/* The other lanes may be read and written back, so no other thread may be using them. */
static inline void double_lanes_store_if(double *to, lane_mask mask, double_lanes value);

/* Rows of 32 values, whatever LANES is, into a bit each. */
static inline uint32_t lanes_differ_u16x32(const uint16_t *a, const uint16_t *b);
static inline uint32_t lanes_nonzero_u16x32(const uint16_t *values);
static inline uint32_t lanes_nonzero_u32x32(const uint32_t *values);

/* The rest is the same in every form. */

static inline uint_lanes lanes_load(const uint32_t *from) {
    uint_lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void lanes_store(uint32_t *to, uint_lanes value) {
    memcpy(to, &value, sizeof value);
}

static inline uint_lanes lanes_splat(int32_t value) {
    return (uint_lanes){0} + (uint32_t)value;
}

static inline short_lanes short_lanes_load(const void *from) {
    short_lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void short_lanes_store(void *to, short_lanes value) {
    memcpy(to, &value, sizeof value);
}

static inline short_lanes short_lanes_splat(int16_t value) {
    return (short_lanes){0} + value;
}

/* 0, 1, 2 and so on. */
static inline uint_lanes lanes_iota(void) {
    static const uint32_t counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return lanes_load(counting);
}

/* The bits of the lanes that hold one of the `left` items that remain in a list. */
static inline uint32_t lanes_first(size_t left) {
    return (UINT32_C(1) << (left < LANES ? left : LANES)) - 1;
}

/* How many of LANES bits are set. Four are counted in a table, since popcount may be a call. */
static inline size_t lanes_count(uint32_t bits) {
    return LANES == 4 ? (size_t)(UINT64_C(0x4332322132212110) >> 4 * bits & 15)
                      : (size_t)bits_count32(bits);
}

/* Adds the wanted lanes to a list that has room for all LANES, and returns how many they are.
 * Compressing straight to memory is microcoded on some processors. */
static inline size_t lanes_append(uint32_t *end, uint_lanes values, uint32_t wanted) {
    lanes_store(end, lanes_compress(values, wanted));
    return lanes_count(wanted);
}

/* The 16-bit value at each index, with the next above it. */
static inline uint_lanes lanes_gather_pairs(const uint16_t *values, uint_lanes index) {
    uint_lanes pairs = {0};
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t pair;
        memcpy(&pair, values + index[lane], sizeof pair);
        pairs[lane] = pair;
    }
    return pairs;
}

static inline uint_lanes lanes_shift_signed(uint_lanes value, int bits) {
    return (uint_lanes)((int_lanes)value >> bits);
}

/* Both are signed. The second truncates, and its result must fit. */
static inline float_lanes lanes_to_float(uint_lanes value) {
    return __builtin_convertvector((int_lanes)value, float_lanes);
}

static inline uint_lanes float_lanes_to_int(float_lanes value) {
    return (uint_lanes) __builtin_convertvector(value, int_lanes);
}

/* The number of the lowest bit that is set, from the exponent of a float. It must be below 31. */
static inline uint_lanes lanes_lowest_bit(uint_lanes value) {
    return ((uint_lanes)lanes_to_float(value & -value) >> 23) - 127;
}

/* The bits that any lane has. */
static inline uint32_t lanes_union(uint_lanes value) {
    for (uint32_t apart = LANES / 2; apart > 0; apart /= 2) {
        value |= lanes_permute(value, lanes_iota() ^ apart);
    }
    return value[0];
}

static inline float_lanes float_lanes_load(const float *from) {
    float_lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void float_lanes_store(float *to, float_lanes value) {
    memcpy(to, &value, sizeof value);
}

/* Subtracting zero keeps the sign of -0, which adding it would lose. */
static inline float_lanes float_lanes_splat(float value) {
    return value - (float_lanes){0};
}

static inline float_lanes float_lanes_select(lane_mask mask, float_lanes yes, float_lanes no) {
    return (float_lanes)lanes_select(mask, (uint_lanes)yes, (uint_lanes)no);
}

static inline double_lanes double_lanes_load(const double *from) {
    double_half low, high;
    memcpy(&low, from, sizeof low);
    memcpy(&high, from + LANES / 2, sizeof high);
    return (double_lanes){low, high};
}

static inline double_lanes double_lanes_splat(double value) {
    return (double_lanes){value - (double_half){0}, value - (double_half){0}};
}

static inline double_lanes double_lanes_add(double_lanes a, double_lanes b) {
    return (double_lanes){a.low + b.low, a.high + b.high};
}

static inline double_lanes double_lanes_sub(double_lanes a, double_lanes b) {
    return (double_lanes){a.low - b.low, a.high - b.high};
}

static inline double_lanes double_lanes_mul(double_lanes a, double_lanes b) {
    return (double_lanes){a.low * b.low, a.high * b.high};
}

static inline double_lanes double_lanes_abs(double_lanes a) {
    typedef int64_t words __attribute__((vector_size(sizeof(double_half))));
    return (double_lanes){(double_half)((words)a.low & INT64_MAX),
                          (double_half)((words)a.high & INT64_MAX)};
}

/* The least and the greatest of the lanes. */
static inline double double_lanes_least(double_lanes a) {
    double_half half = double_lanes_min(a, (double_lanes){a.high, a.low}).low;
    double least = half[0];
    for (int i = 1; i < LANES / 2; i++) {
        least = half[i] < least ? half[i] : least;
    }
    return least;
}

static inline double double_lanes_greatest(double_lanes a) {
    double_half half = double_lanes_max(a, (double_lanes){a.high, a.low}).low;
    double greatest = half[0];
    for (int i = 1; i < LANES / 2; i++) {
        greatest = half[i] > greatest ? half[i] : greatest;
    }
    return greatest;
}

/* LANES_PLAIN asks for plain C on any processor, so that it can be tested. */
#if defined(LANES_AVX512)
#include "platform/lanes/avx512.h"
#elif defined(LANES_AVX2)
#include "platform/lanes/avx2.h"
#elif defined(__aarch64__) && !defined(LANES_PLAIN)
#include "platform/lanes/neon.h"
#else
#include "platform/lanes/baseline.h"
#endif

#endif
