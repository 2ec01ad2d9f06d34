/* The melt's vector kernel on AVX2: eight rays at a time, and a window in four registers. */
#include "sediment/melt/beam.h"

#include <immintrin.h>

enum { LANES = 8 };
typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));
typedef lanes choice;

typedef struct window {
    lanes rows[SEDIMENT_WINDOW / LANES];
} window;

static inline choice greater(lanes a, lanes b) {
    return (choice)_mm256_cmpgt_epi32((__m256i)a, (__m256i)b);
}

static inline uint32_t bits_of(choice chosen) {
    return (uint32_t)_mm256_movemask_ps((__m256)chosen);
}

/* Looks only at the sign of `chosen`. */
static inline lanes either(choice chosen, lanes yes, lanes no) {
    return (lanes)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)chosen);
}

static inline lanes unsigned_max(lanes a, lanes b) {
    return (lanes)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

static inline lanes magnitude(lanes a) {
    return (lanes)_mm256_abs_epi32((__m256i)a);
}

static inline lanes shuffle(lanes rows, lanes index) {
    return (lanes)_mm256_permutevar8x32_epi32((__m256i)rows, (__m256i)index);
}

static inline lanes row_at(const window *w, lanes index) {
    lanes low = either(index << 28, shuffle(w->rows[1], index), shuffle(w->rows[0], index));
    lanes high = either(index << 28, shuffle(w->rows[3], index), shuffle(w->rows[2], index));
    return either(index << 27, high, low);
}

#include "sediment/melt/narrow.h"

static inline size_t keep(uint32_t *out, lanes values, uint32_t wanted) {
    /* pext would do this in one go, but takes hundreds of cycles on processors before Zen 3. */
    uint32_t count = (uint32_t)__builtin_popcount(wanted & 15);
    uint64_t order = kept_lanes(wanted & 15) | (uint64_t)(kept_lanes(wanted >> 4) + 0x04040404)
                                                   << 8 * count;
    lanes index = (lanes)_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)order));
    _mm256_storeu_si256((__m256i *)out, (__m256i)shuffle(values, index));
    return (size_t)__builtin_popcount(wanted);
}

static inline uint64_t nonzero_rows(const uint16_t rows[64]) {
    uint64_t zero = 0;
    for (int first = 0; first < 64; first += 32) {
        const __m256i *at = (const __m256i *)(rows + first);
        __m256i low = _mm256_cmpeq_epi16(_mm256_loadu_si256(at), _mm256_setzero_si256());
        __m256i high = _mm256_cmpeq_epi16(_mm256_loadu_si256(at + 1), _mm256_setzero_si256());
        __m256i flags = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xd8);
        zero |= (uint64_t)(uint32_t)_mm256_movemask_epi8(flags) << first;
    }
    return ~zero;
}

#include "sediment/melt/lanes.h"

const sediment_kernel sediment_avx2_kernel = SEDIMENT_VECTOR_KERNEL;
