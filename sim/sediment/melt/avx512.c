/* The melt's vector kernel on AVX-512: sixteen rays at a time, and a window in two registers. */
#include "sediment/melt/beam.h"

#include <immintrin.h>

enum { LANES = 16 };
typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));
typedef __mmask16 choice;

typedef struct window {
    lanes rows[SEDIMENT_WINDOW / LANES];
} window;

static inline choice greater(lanes a, lanes b) {
    return _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b);
}

static inline choice is_zero(lanes a) {
    return _mm512_testn_epi32_mask((__m512i)a, (__m512i)a);
}

static inline uint32_t bits_of(choice chosen) {
    return chosen;
}

static inline lanes either(choice chosen, lanes yes, lanes no) {
    return (lanes)_mm512_mask_mov_epi32((__m512i)no, chosen, (__m512i)yes);
}

static inline lanes add_if(choice chosen, lanes a, lanes b) {
    return (lanes)_mm512_mask_add_epi32((__m512i)a, chosen, (__m512i)a, (__m512i)b);
}

static inline lanes or_if(choice chosen, lanes a, lanes b) {
    return (lanes)_mm512_mask_or_epi32((__m512i)a, chosen, (__m512i)a, (__m512i)b);
}

static inline lanes unsigned_max(lanes a, lanes b) {
    return (lanes)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

static inline lanes magnitude(lanes a) {
    return (lanes)_mm512_abs_epi32((__m512i)a);
}

static inline lanes bit_at(lanes index) {
    return (lanes)_mm512_rolv_epi32(_mm512_set1_epi32(1), (__m512i)index);
}

static inline lanes row_at(const window *w, lanes index) {
    return (lanes)_mm512_permutex2var_epi32((__m512i)w->rows[0], (__m512i)index,
                                            (__m512i)w->rows[1]);
}

static inline size_t keep(uint32_t *out, lanes values, uint32_t wanted) {
    /* Compressing straight to memory is microcoded on some processors. */
    _mm512_storeu_si512(
        out, _mm512_mask_compress_epi32((__m512i)values, (choice)wanted, (__m512i)values));
    return (size_t)__builtin_popcount(wanted);
}

static inline uint64_t nonzero_rows(const uint16_t rows[64]) {
    __m512i low = _mm512_loadu_si512(rows), high = _mm512_loadu_si512(rows + 32);
    return _mm512_test_epi16_mask(low, low) | (uint64_t)_mm512_test_epi16_mask(high, high) << 32;
}

#include "sediment/melt/lanes.h"

const sediment_kernel sediment_avx512_kernel = SEDIMENT_VECTOR_KERNEL;
