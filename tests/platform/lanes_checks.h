/* Holds every operation of one form of the lanes to scalar C. It is built once for each form. */
#ifndef TESTS_PLATFORM_LANES_CHECKS_H
#define TESTS_PLATFORM_LANES_CHECKS_H

#include "lanes_forms.h"
#include "platform/lanes.h"

#include <varve/subsystem.h>

#define HOLDS(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return #condition;                                                                     \
        }                                                                                          \
    } while (0)

/* Half are edge cases, so that ties are common. */
static uint32_t some_word(uint64_t seed, uint64_t i) {
    static const uint32_t edges[] = {0,          0,          1,          UINT32_MAX,
                                     0x80000000, 0x7fffffff, 0x7f800000, 0x10000};
    uint64_t random = varve_mix(seed, i);
    return random & 1 ? edges[random >> 1 & 7] : (uint32_t)(random >> 32);
}

static double some_double(uint64_t seed, uint64_t i) {
    static const double edges[] = {0, -0.0, 3, 1000, 1e300, -1e300, 0x1p31, -HUGE_VAL};
    uint64_t random = varve_mix(seed, i);
    return random & 1 ? edges[random >> 1 & 7] : varve_random_between(seed, i, -100, 1100);
}

static uint_lanes some_lanes(uint64_t seed) {
    uint32_t words[LANES];
    for (size_t i = 0; i < LANES; i++) {
        words[i] = some_word(seed, i);
    }
    return lanes_load(words);
}

static bool is_set(lane_mask mask, int lane) {
    return lanes_bits(mask) >> lane & 1;
}

static const char *check_integers(uint_lanes a, uint_lanes b) {
    lane_mask mask = lanes_greater(a, b);
    HOLDS(lanes_any(mask) == (lanes_bits(mask) != 0) && !lanes_any(mask ^ lanes_greater(a, b)));
    for (int i = 0; i < LANES; i++) {
        bool greater = (int32_t)a[i] > (int32_t)b[i];
        HOLDS(is_set(mask, i) == greater);
        HOLDS(is_set(lanes_equal(a, b), i) == (a[i] == b[i]));
        HOLDS(is_set(lanes_is_zero(a), i) == (a[i] == 0));
        HOLDS(lanes_select(mask, ~a, b)[i] == (greater ? ~a[i] : b[i]));
        HOLDS(lanes_add_if(mask, a, b)[i] == (greater ? a[i] + b[i] : a[i]));
        HOLDS(lanes_or_if(mask, a, b)[i] == (greater ? a[i] | b[i] : a[i]));
        HOLDS(lanes_min_signed(a, b)[i] == (greater ? b[i] : a[i]));
        HOLDS(lanes_max_signed(a, b)[i] == (greater ? a[i] : b[i]));
        HOLDS(lanes_max_unsigned(a, b)[i] == (a[i] > b[i] ? a[i] : b[i]));
        HOLDS(lanes_abs(a)[i] == (a[i] >> 31 ? -a[i] : a[i]));
        HOLDS(lanes_bit_at(a)[i] == 1U << a[i] % 32);
        HOLDS(lanes_shift_signed(a, 31)[i] == -(a[i] >> 31));
        int16_t x = (int16_t)a[i], y = (int16_t)b[i];
        HOLDS(short_lanes_min(short_lanes_splat(x), short_lanes_splat(y))[i % 8] ==
              (x < y ? x : y));
        HOLDS(short_lanes_max(short_lanes_splat(x), short_lanes_splat(y))[2 * i + 1] ==
              (x > y ? x : y));
        HOLDS(lanes_iota()[i] == (uint32_t)i && lanes_splat(-2)[i] == UINT32_MAX - 1);
    }
    return NULL;
}

static const char *check_memory(uint64_t seed, uint_lanes a, uint_lanes b) {
    uint32_t words[33], kept[LANES], wanted = (uint32_t)varve_mix(seed, 99) & lanes_first(99);
    uint16_t row[32], other[32], narrow[LANES];
    for (size_t i = 0; i < 32; i++) {
        words[i] = some_word(seed, i);
        row[i] = (uint16_t)words[i];
        other[i] = (uint16_t)some_word(~seed, i);
    }
    words[32] = 0;
    for (int i = 0; i < 32; i++) {
        HOLDS((lanes_differ_u16x32(row, other) >> i & 1) == (row[i] != other[i]));
        HOLDS((lanes_nonzero_u16x32(row) >> i & 1) == (row[i] != 0));
        HOLDS((lanes_nonzero_u32x32(words) >> i & 1) == (words[i] != 0));
    }
    lanes_table table;
    memcpy(&table, words, sizeof table);
    const uint8_t *bytes = (const uint8_t *)words;
    size_t count = lanes_append(kept, a, wanted), next = 0;
    lanes_store_u16(narrow, b >> 16);
    for (int i = 0; i < LANES; i++) {
        HOLDS(lanes_lookup(&table, a)[i] == words[a[i] % 32]);
        HOLDS(lanes_gather(words, a & 31)[i] == words[a[i] % 32]);
        HOLDS(lanes_gather_bytes(bytes, a & 127)[i] == bytes[a[i] % 128]);
        HOLDS(lanes_gather_pairs(row, a & 15)[i] ==
              (row[a[i] % 16] | (uint32_t)row[a[i] % 16 + 1] << 16));
        HOLDS(narrow[i] == b[i] >> 16);
        HOLDS(lanes_load_u16(narrow)[i] == narrow[i]);
        HOLDS(lanes_permute(b, a)[i] == b[a[i] % LANES]);
        HOLDS(lanes_lowest_bit(a | 1U << 30)[i] == (uint32_t)bits_lowest32(a[i] | 1U << 30));
        HOLDS(lanes_union(a & (uint_lanes)(lanes_iota() == (uint32_t)i)) == a[i]);
        if (wanted >> i & 1) {
            HOLDS(kept[next++] == a[i]);
        }
    }
    HOLDS(count == next);
    return NULL;
}

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The words are taken as floats, so there are NaNs, infinities and both zeros among them. */
static const char *check_floats(uint_lanes first, uint_lanes second) {
    float_lanes a = (float_lanes)first, b = (float_lanes)second;
    float stored[LANES];
    float_lanes_store(stored, a);
    for (int i = 0; i < LANES; i++) {
        HOLDS(((uint_lanes)float_lanes_load(stored))[i] == first[i]);
        HOLDS(is_set(float_lanes_less(a, b), i) == (a[i] < b[i]));
        HOLDS(((uint_lanes)float_lanes_min(a, b))[i] == (a[i] < b[i] ? first[i] : second[i]));
        HOLDS(((uint_lanes)float_lanes_max(a, b))[i] == (a[i] > b[i] ? first[i] : second[i]));
        HOLDS(!(a[i] >= 0) || bits_of(float_lanes_sqrt(a)[i]) == bits_of(sqrtf(a[i])));
        HOLDS(isnan(a[i]) || bits_of(float_lanes_splat(a[i])[LANES - 1]) == first[i]);
        float whole = (float)(int32_t)first[i];
        HOLDS(lanes_to_float(first)[i] == whole);
        HOLDS((int32_t)float_lanes_to_int(lanes_to_float(first) / 7)[i] == (int32_t)(whole / 7));
    }
    return NULL;
}

static double lane_of(double_lanes a, int i) {
    return i < LANES / 2 ? a.low[i] : a.high[i - LANES / 2];
}

static const char *check_doubles(uint64_t seed, uint_lanes whole) {
    double x[LANES], y[LANES], stored[LANES], least = HUGE_VAL, greatest = -HUGE_VAL;
    for (size_t i = 0; i < LANES; i++) {
        stored[i] = x[i] = some_double(seed, i);
        y[i] = varve_clamp(some_double(~seed, i), 0.5, 1000);
        least = varve_min(least, x[i]);
        greatest = varve_max(greatest, x[i]);
    }
    double_lanes a = double_lanes_load(x), b = double_lanes_load(y);
    HOLDS(double_lanes_least(a) == least && double_lanes_greatest(a) == greatest);
    double_lanes_store_if(stored, double_lanes_at_most(a, b), double_lanes_splat(-7));
    for (int i = 0; i < LANES; i++) {
        HOLDS(stored[i] == (x[i] <= y[i] ? -7 : x[i]));
        HOLDS(lane_of(double_lanes_add(a, b), i) == x[i] + y[i]);
        HOLDS(lane_of(double_lanes_sub(a, b), i) == x[i] - y[i]);
        HOLDS(lane_of(double_lanes_mul(a, b), i) == x[i] * y[i]);
        HOLDS(lane_of(double_lanes_abs(a), i) == fabs(x[i]));
        HOLDS(lane_of(double_lanes_min(a, b), i) == fmin(x[i], y[i]));
        HOLDS(lane_of(double_lanes_max(a, b), i) == fmax(x[i], y[i]));
        HOLDS(lane_of(lanes_to_double(whole), i) == (int32_t)whole[i]);
        HOLDS(double_lanes_to_index(a, 3, 1000)[i] == (uint32_t)varve_clamp(x[i], 3, 1000));
    }
    /* Not a constant, whose conversion a compiler may fold in another way than the processor's. */
    volatile double no_number = NAN;
    uint_lanes index = double_lanes_to_index(double_lanes_splat(no_number), 3, 1000);
    HOLDS(index[0] == 3 && index[LANES - 1] == 3);
    return NULL;
}

static const char *check_lanes(uint64_t seed) {
    uint_lanes a = some_lanes(varve_mix(seed, 1)), b = some_lanes(varve_mix(seed, 2));
    const char *fault = check_integers(a, b);
    fault = fault ? fault : check_memory(seed, a, b);
    fault = fault ? fault : check_floats(a, b);
    return fault ? fault : check_doubles(seed, a);
}

#endif
