/* Counting and finding bits. Bit 0 is the least significant. */
#ifndef PLATFORM_BITS_H
#define PLATFORM_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline int bits_count32(uint32_t bits) {
    return __builtin_popcount(bits);
}

static inline int bits_count64(uint64_t bits) {
    return __builtin_popcountll(bits);
}

/* The index of the lowest or the highest bit that is set. There must be one. */
static inline int bits_lowest32(uint32_t bits) {
    return __builtin_ctz(bits);
}

static inline int bits_lowest64(uint64_t bits) {
    return __builtin_ctzll(bits);
}

static inline int bits_highest32(uint32_t bits) {
    return 31 - __builtin_clz(bits);
}

static inline int bits_highest64(uint64_t bits) {
    return 63 - __builtin_clzll(bits);
}

/* False if the product does not fit. */
static inline bool checked_multiply(size_t a, size_t b, size_t *product) {
    return !__builtin_mul_overflow(a, b, product);
}

#endif
