/* A stable sort of 64-bit words in linear time, for millions of them: least-significant-digit radix
 * sort, a byte at a time. */
#ifndef CONTAINERS_RADIX_SORT_H
#define CONTAINERS_RADIX_SORT_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* Sorts by the bits from `lowest_bit` up, which is a multiple of 16. Words that are alike in those
 * keep their order. `spare` has room for `count`. */
static inline void radix_sort(uint64_t *words, uint64_t *spare, size_t count, int lowest_bit) {
    assert(lowest_bit % 16 == 0); /* an even number of passes ends in `words` */
    uint64_t *from = words, *to = spare;
    for (int shift = lowest_bit; shift < 64; shift += 8) {
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++) {
            starts[(from[i] >> shift & 255) + 1]++;
        }
        for (size_t digit = 1; digit < 256; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            to[starts[from[i] >> shift & 255]++] = from[i];
        }
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
}

#endif
